//! Surveys the same paths as they were at a revision.
//!
//! Only the shaders that a change can reach are analysed again. The others lend their results.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::whole::Faults;
use super::{Request, Survey};
use crate::analysis::FileRole;
use crate::project::{CONFIG_FILE_NAME, Changes, Checked, Past, Project, Reported, paths};
use crate::rules::{BUILD_GLOB, Finding};

/// Today's results, for the survey of a revision to draw on.
pub(super) struct Reusable {
    project: Project,
    results: BTreeMap<PathBuf, Arc<Checked>>,
    changes: Changes,
}

pub(in crate::cli) struct Earlier {
    /// It fails if the configuration was broken then.
    pub(in crate::cli) survey: anyhow::Result<Survey>,
    changes: Changes,
}

impl Reusable {
    pub(super) fn get(&self, survey: &Survey, root: &Path, role: FileRole) -> Option<Arc<Checked>> {
        let checked = self.results.get(root).filter(|checked| checked.role == role)?;
        survey
            .project
            .agrees_with(&self.project, checked, &self.changes)
            .then(|| Arc::clone(checked))
    }
}

impl Survey {
    /// This survey must have been checked.
    pub(in crate::cli) fn earlier(&self, revision: &str) -> anyhow::Result<Earlier> {
        let results =
            self.results.roots().filter_map(|it| Some((it.clone(), self.results.share(it)?)));
        let results = BTreeMap::from_iter(results);
        let included = results.values().flat_map(|checked| checked.included_files());
        let read = BTreeSet::from_iter(included.chain(results.keys()).cloned());
        let anchor = self.anchors().next().unwrap_or_else(|| self.current_folder.join("_"));
        let folder = anchor.parent().unwrap_or(&anchor);
        let Past { mut overlay, changes } = Past::at(revision, folder, &read, self.anchors())?;
        // A first configuration describes the project, and does not change it.
        let is_new_configuration =
            |path: &PathBuf| path.ends_with(CONFIG_FILE_NAME) && overlay.removes(path);
        for path in Vec::from_iter(changes.files.iter().filter(|it| is_new_configuration(it))) {
            overlay.0.remove(path);
        }

        let mut named = self.request.named.clone();
        named.retain(|it| !overlay.removes(&paths::canonical(&self.current_folder.join(it))));
        let reusable =
            Reusable { project: self.project.clone(), results, changes: changes.clone() };
        let survey =
            Self::of(Request { named, overlay, ..self.request.clone() }).and_then(|survey| {
                let mut survey = Self { reusable: Some(reusable), ..survey };
                survey.check_targets().map(|()| survey)
            });
        Ok(Earlier { survey: survey.with_context(|| format!("at `{revision}`")), changes })
    }

    /// The roots of either survey whose results are not those of the other.
    pub(in crate::cli) fn roots_apart_from(&self, other: Option<&Self>) -> BTreeSet<PathBuf> {
        let result = |survey: &Self, root| survey.results.get(root).map(std::ptr::from_ref);
        let all = self.results.roots().chain(other.iter().flat_map(|it| it.results.roots()));
        all.filter(|root| result(self, root) != other.and_then(|it| result(it, root)))
            .cloned()
            .collect()
    }

    /// Keeps the findings that are new, that touch a changed file, or that a changed shader has.
    /// Returns how many shaders have changed.
    pub(in crate::cli) fn keep_affected(
        &self,
        findings: &mut Vec<Reported>,
        earlier: Earlier,
    ) -> usize {
        let (Earlier { survey, changes }, mut known) = (earlier, BTreeSet::new());
        let mut then = survey.ok();
        known.extend(then.iter_mut().flat_map(Self::unfolded).map(|it| in_full(&it.finding)));
        let mut roots = self.roots_apart_from(then.as_ref());
        roots.retain(|root| self.results.get(root).is_some());
        let faults = Faults::of(&self.results, &roots);
        findings.retain(|Reported { finding, origin }| {
            let mut files = places(finding);
            files.any(|it| changes.files.contains(it) || origin.is_none() && roots.contains(it))
                || faults.hold(finding)
                || !known.contains(&in_full(finding))
                || finding.rule == &BUILD_GLOB && changes.is_structural()
        });
        roots.len()
    }
}

pub(super) fn places(finding: &Finding) -> impl Iterator<Item = &Path> {
    let related = finding.related.iter().map(|it| &it.location);
    related.chain([&finding.location]).map(|place| place.file.path())
}

fn in_full(finding: &Finding) -> impl Ord + use<> {
    let Finding { rule, severity, message, location, .. } = finding;
    (location.file.path().to_owned(), location.range.start(), rule.name, *severity, message.clone())
}
