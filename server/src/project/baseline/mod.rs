//! Baselines: the findings that a team has recorded, so that only new ones are reported.
//!
//! Invariant: a baseline hides no more findings than it records, and none that has become graver.
//! Where more look alike than it records, the new one cannot be told from the others, so all show.

mod file;
mod identity;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::RwLock;

pub(crate) use self::file::Baseline;
use self::file::Recorded;
pub(crate) use self::identity::Identity;
use super::config::baseline_of;
use super::files::{Disk, Lease};
use super::{ConfigProblem, Project, describe};
use crate::rules::{Finding, Severity};
use crate::source::IncludeError;

pub(super) const FILE_NAME: &str = "hlsl-bindings.baseline.json";

#[derive(Clone, Default)]
pub(crate) enum BaselineChoice {
    /// The one that the configuration names, or else the nearest.
    #[default]
    Found,
    Named(PathBuf),
    None,
}

/// The baselines in force, by their paths. A clone sees those that are loaded later too.
#[derive(Clone, Default)]
pub(crate) struct Baselines(Arc<RwLock<BTreeMap<PathBuf, (Baseline, Lease)>>>);

/// How the findings of some files compare with what is recorded.
#[derive(Default)]
pub(crate) struct Balance {
    pub(crate) hidden: u64,
    /// Recorded, but not found any more.
    pub(crate) gone: u64,
}

impl Baselines {
    /// One that cannot be read hides nothing, but stays watched.
    pub(super) fn load(&self, path: &Path, disk: &Disk) -> Result<(), ConfigProblem> {
        if self.holds(path) {
            return Ok(());
        }
        let lease = disk.leases.take(path);
        let unread = |error| {
            let advice = match error {
                IncludeError::NotFound => "; `check --write-baseline` writes it",
                _ => "",
            };
            let (path, reason) = (path.display(), describe(&error));
            let message = format!("cannot read the baseline `{path}`: {reason}{advice}");
            ConfigProblem { message, location: None }
        };
        let parsed = disk.read(path).map_err(unread).and_then(|file| Baseline::parse(&file));
        let outcome = parsed.as_ref().map(drop).map_err(Clone::clone);
        self.0.write().insert(path.to_owned(), (parsed.unwrap_or_default(), lease));
        outcome
    }

    pub(crate) fn holds(&self, path: &Path) -> bool {
        self.0.read().contains_key(path)
    }

    /// The files in which something is recorded.
    pub(crate) fn files(&self) -> BTreeSet<PathBuf> {
        self.0.read().values().flat_map(|(it, _)| it.files().keys().cloned()).collect()
    }

    /// For each finding of a file, whether it is hidden, and how many recorded ones are gone. The
    /// same fault may be listed several times.
    pub(crate) fn compare(&self, file: &Path, findings: &[&Finding]) -> (Vec<bool>, Balance) {
        let all = self.0.read();
        // Of two baselines that record the file, the nearer one holds.
        let recording = all.iter().filter_map(|(path, (it, _))| {
            let nearness = path.iter().zip(file).take_while(|(a, b)| a == b).count();
            Some((nearness, it.files().get(file)?))
        });
        match recording.max_by_key(|(nearness, _)| *nearness) {
            Some((_, recorded)) => compare(recorded, findings),
            None => (vec![false; findings.len()], Balance::default()),
        }
    }
}

fn compare(recorded: &Recorded, findings: &[&Finding]) -> (Vec<bool>, Balance) {
    let mut faults = BTreeMap::<_, (String, Severity)>::new();
    for finding in findings {
        let new = || (Identity::of(finding).key(), finding.severity);
        let (_, gravest) = faults.entry(finding.key()).or_insert_with(new);
        *gravest = finding.severity.max(*gravest);
    }
    let mut found = BTreeMap::<_, u64>::new();
    faults.values().for_each(|fault| *found.entry(fault.clone()).or_default() += 1);
    // How many are found and how many are recorded, at a level or above.
    let counts = |(key, level): &(String, Severity)| -> (u64, u64) {
        let graver = (key.clone(), *level)..=(key.clone(), Severity::Error);
        let allowed = recorded.range(graver.clone()).map(|(_, entry)| u64::from(entry.count));
        (found.range(graver).map(|(_, count)| count).sum(), allowed.sum())
    };
    let is_hidden = |fault| matches!(counts(fault), (found, allowed) if found <= allowed);
    let keys = BTreeSet::from_iter(recorded.keys().map(|(key, _)| (key.clone(), Severity::Hint)));
    let balance = Balance {
        hidden: faults.values().filter(|fault| is_hidden(fault)).count() as u64,
        gone: keys.iter().map(counts).map(|(found, allowed)| allowed.saturating_sub(found)).sum(),
    };
    (findings.iter().map(|it| faults.get(&it.key()).is_some_and(is_hidden)).collect(), balance)
}

impl Project {
    /// The baselines in force, those of `roots` among them.
    pub(crate) fn baselines<'a>(&self, roots: impl Iterator<Item = &'a PathBuf>) -> Baselines {
        roots.for_each(|root| drop(self.config_of(root)));
        self.configs.baselines.clone()
    }

    /// The baseline that is found for a file, whether or not it is in force.
    pub(crate) fn baseline_of(&self, file: &Path) -> Option<PathBuf> {
        baseline_of(&self.config_of(file), self.folder_of(file)?, &self.disk)
    }

    /// Where a first baseline for a file is to be written.
    pub(crate) fn usual_baseline(&self, file: &Path) -> Option<PathBuf> {
        Some(self.workspace_of(file).first()?.join(FILE_NAME))
    }
}
