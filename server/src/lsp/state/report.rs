//! Decides when the client hears of what. Every diagnostic goes out from here.

use std::path::Path;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::NumberOrString;

use super::State;
use crate::lsp::outbox::{Outbox, Outgoing, Progress};
use crate::lsp::publish::{Occasion, Publisher};
use crate::project::{ConfigProblem, Reported};
use crate::rules::SOURCE_SYNTAX;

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
    /// So may binding maps, even if those are not.
    pub(super) maps_changed: bool,
    /// The client has asked for a map since it was last told that they changed.
    maps_watched: bool,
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
    pub(super) fn new(outbox: Outbox) -> Self {
        Self {
            publisher: Publisher::new(outbox.clone()),
            outbox,
            problems: Vec::new(),
            index: Index { expected: false, total: None },
            last_flush: Instant::now(),
            views_changed: false,
            maps_changed: false,
            maps_watched: false,
        }
    }

    pub(super) fn expect_index(&mut self) {
        self.index.expected = true;
    }

    fn refresh_maps(&mut self) {
        self.maps_changed = false;
        if std::mem::take(&mut self.maps_watched) {
            self.outbox.send(Outgoing::RefreshMaps);
        }
    }
}

impl State {
    pub(in crate::lsp) fn watch_maps(&mut self) {
        self.reporting.maps_watched = true;
    }

    /// The findings that stand in the file's present text.
    pub(in crate::lsp) fn findings_in(&self, path: &Path) -> Vec<Reported> {
        let Some(document) = self.documents.get(path) else {
            return self.results.findings_in_closed(path);
        };
        let mut findings = self.results.findings_in_open(path);
        // A finding from comparing shaders, or from another file, may rest on an older text.
        // One that says why the file was not read has no text.
        findings.retain(|it| {
            let (then, now) = (it.finding.location.file.text(), document.file.text());
            then.is_empty() || std::ptr::eq(then, now) || then == now
        });
        findings
    }

    /// Publishes the document's version, if that is still owed.
    pub(in crate::lsp) fn publish_version(&mut self, path: &Path) {
        if self.documents.get_mut(path).is_some_and(|it| std::mem::take(&mut it.unpublished)) {
            self.results.settle();
            self.publish(path, Occasion::NewVersion);
            if self.results.get(path).is_some() || self.results.includers(path).next().is_some() {
                self.reporting.refresh_maps();
            }
        }
    }

    /// Whether publishing now would take away a finding that another build of `root` may bring back.
    pub(in crate::lsp) fn would_blink(&self, path: &Path, root: &Path) -> bool {
        let is_early = self.documents.get(path).is_some_and(|document| document.unpublished);
        self.results.get(root).filter(|it| is_early && it.has_due_builds()).is_some_and(|checked| {
            let findings = self.findings_in(path);
            let messages = FxHashSet::from_iter(findings.iter().map(|it| &it.finding.message));
            // Faults of syntax come and go with typing, and only a build that had one brings it back.
            let syntax = Some(NumberOrString::String(SOURCE_SYNTAX.name.to_owned()));
            let mut gone = self
                .reporting
                .publisher
                .on_show(path)
                .iter()
                .filter(|it| !messages.contains(&it.message));
            gone.any(|it| it.code != syntax || checked.has_missed_builds())
        })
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
        if self.reporting.views_changed || self.reporting.maps_changed {
            self.reporting.refresh_maps();
        }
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
        let problems = self.project.problems_with(&self.open_configurations);
        let old = std::mem::replace(&mut self.reporting.problems, problems);
        let new = &self.reporting.problems;
        // A file is announced when it breaks, and not while the user is looking at it or mending it.
        let mut known = FxHashSet::from_iter(old.iter().filter_map(file_of));
        known.extend(self.open_configurations.iter().map(|path| path.as_path()));
        for problem in new {
            if file_of(problem).map_or_else(|| !old.contains(problem), |file| known.insert(file)) {
                self.reporting.outbox.send(Outgoing::Error(self.converter.announcement(problem)));
            }
        }
        for location in old.iter().chain(new).flat_map(|problem| &problem.location) {
            self.results.touch(location.file.path());
        }
        self.flush();
        if self.reporting.index.total.take().is_some() {
            self.reporting.outbox.send(Outgoing::Progress(Progress::Finished));
        }
    }

    pub(super) fn has_problem_in(&self, file: &Path) -> bool {
        self.reporting.problems.iter().any(|problem| file_of(problem) == Some(file))
    }

    fn report_progress(&self) {
        if let Some(total) = self.reporting.index.total {
            let done = total.saturating_sub(self.schedule.remaining());
            self.reporting.outbox.send(Outgoing::Progress(Progress::Running { done, total }));
        }
    }

    fn publish(&mut self, path: &Path, occasion: Occasion) {
        let findings = self.findings_in(path);
        let failure = self.documents.get(path).and_then(|_| self.results.failure_around(path));
        let findings = failure.iter().chain(findings.iter().map(|it| &it.finding));
        let findings = findings.map(|finding| self.converter.diagnostic(finding));
        let problems =
            self.reporting.problems.iter().filter_map(|it| self.converter.problem_in(path, it));
        let diagnostics = problems.chain(findings).collect();
        self.reporting.publisher.update(path, diagnostics, occasion, &self.converter);
    }
}

fn file_of(problem: &ConfigProblem) -> Option<&Path> {
    problem.location.as_ref().map(|location| location.file.path())
}
