//! `check --fix` and `--diff`: applies the preferred fix of one finding after another, in memory,
//! until none is left. Each is tried on the project as the earlier ones have left it.

mod bytes;
mod draft;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{bail, ensure};

use self::draft::Draft;
use super::report::{counted, printable};
use super::save;
use super::survey::{Survey, internal_error};
use crate::project::{Focus, Identity, Offer, Reported, is_config_file, paths};
use crate::rules::{Finding, SUPPRESSION_UNUSED, Severity};
use crate::source::SourceFile;

/// Every fix takes a finding away, so only a fault of ours could need this many for each.
const MAX_FIXES_PER_FINDING: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Policy {
    pub(super) allows_unsafe: bool,
    pub(super) heeds_hints: bool,
    /// The files will be written, so they must be writable.
    pub(super) will_save: bool,
}

#[derive(Default)]
pub(super) struct Fixes {
    draft: Draft,
    /// A line for each fix.
    made: Vec<String>,
    /// How many more `--unsafe-fixes` would make.
    withheld: usize,
    /// The files that a fix would have changed, each with the reason why it did not.
    obstacles: BTreeMap<PathBuf, String>,
    folder: PathBuf,
}

/// What the fixes of one run have in common.
struct Run {
    policy: Policy,
    focus: Focus,
    workspace: Vec<PathBuf>,
    /// Only some builds are known, so what an edit does to a file that was not named is not.
    is_narrowed: bool,
}

impl Fixes {
    pub(super) fn find(mut named: Survey, policy: Policy) -> anyhow::Result<Self> {
        named.check_targets()?;
        let mut fixes = Self { folder: named.current_folder.clone(), ..Self::default() };
        let (focus, workspace, is_narrowed) =
            (named.focus(), named.workspace(), named.is_narrowed());
        let run = Run { policy, focus, workspace, is_narrowed };
        let budget = MAX_FIXES_PER_FINDING * run.findings(&mut named).len();
        if budget == 0 {
            return Ok(fixes);
        }
        let mut survey = named.widened()?.unwrap_or(named);
        loop {
            let before = fixes.made.len();
            fixes.pass(&mut survey, &run, budget);
            if let Some(path) = survey.failure() {
                bail!(internal_error(path));
            } else if fixes.made.len() == before {
                return Ok(fixes);
            }
            ensure!(fixes.made.len() < budget, "the fixes do not come to an end; please report it");
        }
    }

    /// Tries each finding once.
    fn pass(&mut self, survey: &mut Survey, run: &Run, budget: usize) {
        let mut failed = BTreeMap::<_, usize>::new();
        (self.withheld, self.obstacles) = Default::default();
        while self.made.len() < budget {
            let (snapshot, mut seen) = (survey.snapshot(), BTreeMap::<_, usize>::new());
            let next = run.findings(survey).into_iter().find_map(|reported| {
                // Findings that look alike keep their order, so the failed ones are the first.
                let finding = &reported.finding;
                let key = (finding.location.file.path().to_owned(), Identity::of(finding).key());
                let rank = seen.entry(key.clone()).and_modify(|it| *it += 1).or_insert(1);
                let failures = failed.entry(key).or_default();
                (*rank > *failures).then_some(())?;
                let offer =
                    snapshot.repair(&reported).filter(|it| self.admits(it, finding, survey, run));
                let files = offer.and_then(|offer| self.make(&offer, finding));
                *failures += usize::from(files.is_none());
                files
            });
            let Some(files) = next else { return };
            survey.edit(files.into_iter());
        }
    }

    fn admits(&mut self, offer: &Offer, finding: &Finding, survey: &Survey, run: &Run) -> bool {
        let files = BTreeSet::from_iter(offer.edits.iter().map(|it| it.location.file.path()));
        let is_known = |file: &&Path| !run.is_narrowed || run.focus.holds(file);
        if !(offer.is_safe && files.iter().all(is_known)) {
            // A hint is harmless today, which a move might not be.
            let is_worth_it = finding.severity > Severity::Hint;
            if !is_worth_it || !run.policy.allows_unsafe {
                self.withheld += usize::from(is_worth_it);
                return false;
            }
        }
        let obstacles = files.into_iter().filter_map(|file| {
            Some((file.to_owned(), format!("{:#}", run.check_editable(file, survey).err()?)))
        });
        let obstacles = Vec::from_iter(obstacles);
        self.obstacles.extend(obstacles.iter().cloned());
        obstacles.is_empty()
    }

    fn make(&mut self, offer: &Offer, finding: &Finding) -> Option<Vec<Arc<SourceFile>>> {
        let applied = self.draft.apply(&offer.edits);
        let files =
            applied.map_err(|(file, why)| self.obstacles.insert(file, format!("{why:#}"))).ok()?;
        let (file, start) = (&finding.location.file, finding.location.range.start());
        let line = file.lines().try_line_col(start).map_or(0, |it| it.line) + 1;
        let name = paths::relative(file.path(), &self.folder);
        self.made.push(format!("{name}:{line}: {}: {}", finding.rule.name, offer.title));
        Some(files)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.made.is_empty()
    }

    pub(super) fn save(&self) -> anyhow::Result<()> {
        self.draft.save()
    }

    pub(super) fn diff(&self) -> String {
        self.draft.diff(&self.folder)
    }

    /// `verb` is "Fixed" or "Would fix".
    pub(super) fn account(&self, verb: &str) -> String {
        let obstacles = self.obstacles.iter().map(|(file, reason)| {
            format!("Left `{}` alone: {reason}.", paths::relative(file, &self.folder))
        });
        let (findings, files) =
            (counted(self.made.len(), "finding"), counted(self.draft.file_count(), "file"));
        let mut total = if self.is_empty() {
            format!("{verb} nothing.")
        } else {
            format!("{verb} {findings} in {files}.")
        };
        if self.withheld > 0 {
            total += &format!(
                " `--unsafe-fixes` would fix {} more, which the host may have to follow.",
                self.withheld
            );
        }
        let lines = self.made.iter().cloned().chain(obstacles).chain([total]);
        lines.map(|line| printable(&line) + "\n").collect()
    }
}

impl Run {
    /// The gravest first, since their fixes often mend others too.
    fn findings(&self, survey: &mut Survey) -> Vec<Reported> {
        let mut findings = survey.findings_for(&self.focus);
        findings.retain(|Reported { finding, .. }| {
            (self.policy.heeds_hints || finding.severity > Severity::Hint)
                && !(self.is_narrowed && finding.rule == &SUPPRESSION_UNUSED)
        });
        findings.sort_by_key(|it| std::cmp::Reverse(it.finding.severity));
        findings
    }

    fn check_editable(&self, file: &Path, survey: &Survey) -> anyhow::Result<()> {
        let is_named = self.focus.named.iter().any(|named| named == file);
        ensure!(
            self.workspace.iter().any(|it| file.starts_with(it)),
            "it is outside the workspace"
        );
        ensure!(is_named || !survey.project().is_excluded(file), "it is excluded");
        ensure!(!is_config_file(file), "it only describes the host's root signature");
        if self.policy.will_save { save::check_writable(file) } else { Ok(()) }
    }
}
