//! Finds what a path names as Windows would, in any letter case, on every system.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use dashmap::DashMap;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::lease::{Lease, Leases};
use super::overlay::folded;
use super::paths;
use super::stamp::Stamp;
use crate::project::Changes;

#[derive(Default)]
pub(in crate::project) struct Lookups {
    answers: DashMap<PathBuf, Answer, FxBuildHasher>,
    /// Held while an answer is worked out and stored, so that none outlives the folders it came from.
    folders: Mutex<Folders>,
    /// What only an overlay has, by its path in lower case.
    restored: FxHashMap<String, PathBuf>,
}

struct Answer {
    found: Option<PathBuf>,
    /// Keeps watched the folders that the answer came from.
    _leases: Vec<Lease>,
}

impl Lookups {
    pub(super) fn restoring(restored: FxHashMap<String, PathBuf>) -> Self {
        Self { restored, ..Self::default() }
    }

    /// The canonical path of what is at `spelled`, which must be absolute and normalised.
    pub(in crate::project) fn find(&self, spelled: &Path) -> Option<PathBuf> {
        if let Some(answer) = self.answers.get(spelled) {
            return answer.found.clone();
        }
        let mut folders = self.folders.lock();
        let mut answer = folders.answer(spelled);
        answer.found = answer.found.or_else(|| self.restored.get(&folded(spelled)).cloned());
        self.answers.entry(spelled.to_owned()).or_insert(answer).found.clone()
    }

    pub(super) fn asked(&self) -> Vec<PathBuf> {
        self.answers.iter().map(|answer| answer.key().clone()).collect()
    }

    pub(in crate::project) fn missed(&self) -> Vec<PathBuf> {
        let missed = self.answers.iter().filter(|answer| answer.found.is_none());
        missed.map(|answer| answer.key().clone()).collect()
    }

    #[cfg(test)]
    pub(super) fn watched_folders(&self) -> usize {
        self.folders.lock().known.len()
    }

    pub(super) fn sweep(&self, leases: &Leases, changes: &mut Changes) {
        self.answers.retain(|spelled, _| leases.cover(spelled));
        let folders = &mut *self.folders.lock();
        folders.leases.expire();
        folders.known.retain(|path, _| folders.leases.cover(path));
        let count = folders.known.len();
        folders.known.retain(|path, folder| folder.stamp.still_holds(path));
        if folders.known.len() == count && !changes.is_structural() {
            return;
        }
        for spelled in self.asked() {
            let answer = folders.answer(&spelled);
            let found = answer.found.clone();
            if self.answers.insert(spelled.clone(), answer).is_none_or(|old| old.found != found) {
                changes.note_created_or_deleted(&spelled);
            }
        }
    }
}

/// Every folder in which a change could alter an answer.
#[derive(Default)]
struct Folders {
    known: FxHashMap<PathBuf, Folder>,
    leases: Leases,
}

struct Folder {
    stamp: Stamp,
    /// The folder's entries by lower-case name. They are listed only once a name is missed.
    entries: Option<FxHashMap<String, OsString>>,
}

impl Folders {
    /// Deeper than any real path. It bounds the work that a made-up one can cause.
    const MAX_DEPTH: usize = 256;

    fn answer(&mut self, spelled: &Path) -> Answer {
        let mut leases = Vec::new();
        Answer { found: self.find(spelled, &mut leases), _leases: leases }
    }

    fn find(&mut self, spelled: &Path, leases: &mut Vec<Lease>) -> Option<PathBuf> {
        if spelled.components().count() > Self::MAX_DEPTH {
            return None;
        }
        let parent = spelled.parent();
        if let Ok(found) = paths::resolve(spelled) {
            parent.map(|parent| self.watch(parent, leases));
            return Some(found);
        }
        // Some drives, such as RAM disks, resolve no path at all.
        let Some(parent) = parent else { return spelled.exists().then(|| spelled.to_owned()) };
        let parent = self.find(parent, leases)?;
        let entries = self.watch(&parent, leases).entries.get_or_insert_with(|| list(&parent));
        let found = parent.join(entries.get(&paths::folded_name(spelled))?);
        // A link that leads nowhere is still there, and reading it will say what is wrong.
        Some(paths::resolve(&found).unwrap_or(found))
    }

    fn watch(&mut self, folder: &Path, leases: &mut Vec<Lease>) -> &mut Folder {
        leases.push(self.leases.take(folder));
        let unlisted = || Folder { stamp: Stamp::of(folder), entries: None };
        self.known.entry(folder.to_owned()).or_insert_with(unlisted)
    }
}

fn list(folder: &Path) -> FxHashMap<String, OsString> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    // Of two names that differ only in case, the same one must win each time.
    names.sort_unstable();
    names.into_iter().map(|name| (paths::folded_name(name.as_ref()), name)).collect()
}
