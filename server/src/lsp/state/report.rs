//! Decides when the client hears of what. Every diagnostic goes out from here.

use std::path::Path;
use std::time::{Duration, Instant};

use super::State;
use crate::lsp::capabilities::Abilities;
use crate::lsp::outbox::{Outbox, Outgoing, Progress};
use crate::lsp::publish::{Occasion, Publisher};
use crate::project::{ConfigProblem, Reported};

/// While many shaders are being checked, results for closed files go out in batches this far
/// apart. A header's findings are merged from all its includers, too much work to do for each.
const BATCH_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Reporting {
    outbox: Outbox,
    publisher: Publisher,
    problems: Vec<ConfigProblem>,
    index: Index,
    last_flush: Instant,
    /// Hints and lenses that the client shows may be wrong.
    pub(super) views_changed: bool,
}

/// A check of the whole workspace, which is worth a progress bar.
#[derive(Clone, Copy)]
struct Index {
    /// One begins when the workspace has next been listed.
    expected: bool,
    /// How many files the one under way began with.
    total: Option<usize>,
}

impl Reporting {
    pub(super) fn new(outbox: Outbox, abilities: Abilities) -> Self {
        Self {
            publisher: Publisher::new(outbox.clone(), abilities.pulls_diagnostics),
            outbox,
            problems: Vec::new(),
            index: Index { expected: false, total: None },
            last_flush: Instant::now(),
            views_changed: false,
        }
    }

    pub(super) fn expect_index(&mut self) {
        self.index.expected = true;
    }
}

impl State {
    pub(in crate::lsp) fn publisher(&self) -> &Publisher {
        &self.reporting.publisher
    }

    /// The findings that stand in the file's present text.
    pub(in crate::lsp) fn findings_in(&self, path: &Path) -> Vec<Reported> {
        let mut findings = self.results.findings_in(path);
        if let Some(document) = self.documents.get(path) {
            // A comparison made ahead of its turn may rest on shaders that read an older text.
            findings.retain(|it| {
                it.origin.is_some() || it.finding.location.file.text() == document.file.text()
            });
        }
        findings
    }

    /// Publishes the document's version, if that is still owed.
    pub(in crate::lsp) fn publish_version(&mut self, path: &Path) {
        if self.documents.get_mut(path).is_some_and(|it| std::mem::take(&mut it.unpublished)) {
            self.publish(path, Occasion::NewVersion);
        }
    }

    /// Called after each background job.
    pub(in crate::lsp) fn flush_if_due(&mut self) {
        if self.reporting.views_changed || self.reporting.last_flush.elapsed() >= BATCH_INTERVAL {
            self.flush();
            self.report_progress();
        }
    }

    pub(super) fn flush(&mut self) {
        for path in self.results.take_touched() {
            // A new version is published whole, once its own unit has been checked.
            if !self.documents.get(&path).is_some_and(|document| document.unpublished) {
                self.publish(&path, Occasion::Elsewhere);
            }
        }
        self.reporting.publisher.finish();
        if std::mem::take(&mut self.reporting.views_changed) {
            self.reporting.outbox.send(Outgoing::RefreshViews);
        }
        self.reporting.last_flush = Instant::now();
    }

    pub(super) fn announce_listing(&mut self) {
        if std::mem::take(&mut self.reporting.index.expected) {
            self.reporting.index.total = Some(self.schedule.remaining());
            self.report_progress();
        }
    }

    /// Called when no work is left. Only then have all problems of the configuration come to light.
    pub(super) fn report_settled(&mut self) {
        if self.reporting.index.expected {
            return self.flush();
        }
        let old = std::mem::replace(&mut self.reporting.problems, self.project.problems());
        let new = &self.reporting.problems;
        for problem in new.iter().filter(|problem| !old.contains(problem)) {
            self.reporting.outbox.send(Outgoing::Error(problem.to_string()));
        }
        for location in old.iter().chain(new).flat_map(|problem| &problem.location) {
            self.results.touch(location.file.path());
        }
        self.flush();
        if self.reporting.index.total.take().is_some() {
            self.reporting.outbox.send(Outgoing::Progress(Progress::Finished));
        }
    }

    fn report_progress(&self) {
        if let Some(total) = self.reporting.index.total {
            let done = total.saturating_sub(self.schedule.remaining());
            self.reporting.outbox.send(Outgoing::Progress(Progress::Running { done, total }));
        }
    }

    fn publish(&mut self, path: &Path, occasion: Occasion) {
        let findings = self.findings_in(path);
        let findings = findings.iter().map(|it| self.converter.diagnostic(&it.finding));
        let problems =
            self.reporting.problems.iter().filter_map(|it| self.converter.problem_in(path, it));
        let diagnostics = problems.chain(findings).collect();
        self.reporting.publisher.update(path, diagnostics, occasion, &self.converter);
    }
}
