//! Widens a survey to its workspace, for what cannot be judged from a few shaders: that a comment is
//! idle, and that an edit does no harm.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::earlier::places;
use super::{Request, Survey};
use crate::analysis::FileRole;
use crate::project::{Changes, Focus, Reported, Results};
use crate::rules::{Finding, Key, SUPPRESSION_UNUSED};
use crate::source::SourceFile;

/// The findings of some shaders.
pub(super) struct Faults<'a>(FxHashSet<(&'a Path, Key<'a>)>);

impl<'a> Faults<'a> {
    pub(super) fn of<'r>(
        results: &'a Results,
        roots: impl IntoIterator<Item = &'r PathBuf>,
    ) -> Self {
        let shaders = roots.into_iter().filter_map(|root| results.get(root));
        let findings = shaders.flat_map(|checked| checked.findings());
        Self(findings.map(|it| (it.location.file.path(), it.key())).collect())
    }

    pub(super) fn hold(&self, finding: &Finding) -> bool {
        self.0.contains(&(finding.location.file.path(), finding.key()))
    }
}

impl Survey {
    /// A checked survey of the workspace and of what was named. `None` if this one is that already,
    /// or if the flags given are not meant for other shaders.
    pub(in crate::cli) fn widened(&self) -> anyhow::Result<Option<Self>> {
        let mut folders = self.workspace();
        folders.retain(|folder| !self.folders.iter().any(|named| folder.starts_with(named)));
        if folders.is_empty() || self.is_narrowed() {
            return Ok(None);
        }
        let named = [self.request.named.clone(), folders].concat();
        let mut whole = Self::of(Request { named, ..self.request.clone() })?;
        whole.check_targets().map(|()| Some(whole))
    }

    /// Those of the findings that a survey of `focus` alone is about.
    pub(in crate::cli) fn findings_for(&mut self, focus: &Focus) -> Vec<Reported> {
        let mut findings = self.unfolded();
        let faults = Faults::of(&self.results, &focus.shaders);
        findings
            .retain(|it| places(&it.finding).any(|it| focus.holds(it)) || faults.hold(&it.finding));
        findings
    }

    /// Drops the reports of idle comments that a build outside this survey may need.
    pub(in crate::cli) fn confirm_idle_comments(&self, findings: &mut Vec<Reported>) {
        let (focus, is_idle) =
            (self.focus(), |it: &Reported| it.finding.rule == &SUPPRESSION_UNUSED);
        let is_judged = |file: &Path| focus.holds(file) && !self.is_narrowed();
        findings.retain(|it| !is_idle(it) || is_judged(it.finding.location.file.path()));
        if !findings.iter().any(is_idle) {
            return;
        }
        // A configuration that is broken elsewhere leaves the question open.
        let Some(whole) = self.widened().transpose() else { return };
        let confirmed = whole.map(|mut it| it.unfolded()).unwrap_or_default();
        let is_confirmed = |own: &Finding| {
            confirmed.iter().any(|it| is_idle(it) && it.finding.location == own.location)
        };
        findings.retain(|it| !is_idle(it) || is_confirmed(&it.finding));
    }

    /// Gives some files another text, in memory, and checks again what that affects.
    pub(in crate::cli) fn edit(&mut self, files: impl Iterator<Item = Arc<SourceFile>>) {
        let mut changes = Changes::default();
        for file in files {
            changes.extend(&self.project.set_buffer(file.path(), Some(Arc::clone(&file))));
        }
        let mut affected = BTreeSet::new();
        if changes.files.iter().any(|file| self.project.host().reads(file)) {
            affected = self.read_host();
        }
        affected.extend(self.results.affected_by(&changes));
        for role in [FileRole::Shader, FileRole::LoneHeader] {
            let has_role =
                |root: &&PathBuf| self.results.get(root).is_some_and(|it| it.role == role);
            self.check(&Vec::from_iter(affected.iter().filter(has_role).cloned()), role, |_| true);
        }
        self.compare();
    }
}
