//! The files below a folder. Hidden files are left out, and links to folders are not followed.

use std::collections::BTreeSet;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::WalkBuilder;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::paths;
use super::stamp::Stamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::project) enum Reach {
    /// What `.gitignore` lets through.
    Sources,
    /// Ignored files too, since generated headers are among them.
    Everything,
    /// The sources in the folder and up to [`NEAR_LEVELS`] folders below it.
    Near,
    /// Every file of the folder itself.
    Folder,
    /// All that the folder itself holds, with hidden files and folders.
    Entries,
}

pub(in crate::project) const NEAR_LEVELS: usize = 3;

/// A search among fewer files is not remembered, so what someone types leaves nothing behind.
const MANY_NAMESAKES: usize = 8;

pub(in crate::project) enum Fault {
    Unlisted(io::ErrorKind),
    DanglingLink,
}

#[derive(Default)]
pub(in crate::project) struct Listing {
    pub(super) files: BTreeSet<PathBuf>,
    /// The folders that could not be listed and the links that lead nowhere, each with the reason.
    faults: Vec<(PathBuf, Fault)>,
    /// The folders and ignore files that decided what is listed.
    stamps: Vec<(PathBuf, Stamp)>,
    by_name: OnceLock<FxHashMap<String, Vec<PathBuf>>>,
    by_tail: Mutex<FxHashMap<PathBuf, Arc<[PathBuf]>>>,
}

impl Listing {
    pub(in crate::project) fn walk(folder: &Path, reach: Reach) -> Self {
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(matches!(reach, Reach::Sources | Reach::Near))
            .hidden(reach != Reach::Entries);
        walk.max_depth(match reach {
            Reach::Sources | Reach::Everything => None,
            Reach::Near => Some(NEAR_LEVELS + 1),
            Reach::Folder | Reach::Entries => Some(1),
        });
        // Outside git, as under Perforce, a `.gitignore` still counts.
        let in_git = folder.ancestors().any(|ancestor| ancestor.join(".git").exists());
        // A user's own ignore rules must not make their run differ from everyone else's.
        walk.git_global(false).ignore(false).require_git(in_git);

        let mut listing = Self::default();
        listing.stamps.push((folder.to_owned(), Stamp::of(folder)));
        for entry in walk.build() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    match path_of(&error).zip(error.io_error()) {
                        Some((path, cause)) => {
                            listing.faults.push((path.to_owned(), Fault::Unlisted(cause.kind())));
                        }
                        None => tracing::warn!("not listed: {error}"),
                    }
                    continue;
                }
            };
            match entry.file_type() {
                _ if reach == Reach::Entries => _ = listing.files.insert(entry.into_path()),
                Some(kind) if kind.is_dir() => listing.watch(entry.into_path()),
                Some(kind) if kind.is_file() => _ = listing.files.insert(entry.into_path()),
                _ if entry.path().is_file() => {
                    listing.files.insert(paths::canonical(entry.path()));
                }
                _ if entry.path_is_symlink() && !entry.path().exists() => {
                    listing.faults.push((entry.into_path(), Fault::DanglingLink));
                }
                _ => {}
            }
        }
        listing.faults.sort_by(|a, b| a.0.cmp(&b.0));
        listing
    }

    fn watch(&mut self, folder: PathBuf) {
        for path in [folder.join(".gitignore"), folder] {
            let stamp = Stamp::of(&path);
            if stamp != Stamp::Absent {
                self.stamps.push((path, stamp));
            }
        }
    }

    pub(in crate::project) fn is_current(&self) -> bool {
        self.stamps.iter().all(|(path, stamp)| stamp.still_holds(path))
    }

    /// The folders and ignore files that decided what is listed.
    pub(in crate::project) fn deciding_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.stamps.iter().map(|(path, _)| path)
    }

    pub(in crate::project) fn faults(&self) -> &[(PathBuf, Fault)] {
        &self.faults
    }

    pub(in crate::project) fn files(&self) -> &BTreeSet<PathBuf> {
        &self.files
    }

    pub(in crate::project) fn files_below(&self, folder: &Path) -> impl Iterator<Item = &PathBuf> {
        let later = self.files.range::<Path, _>((Bound::Included(folder), Bound::Unbounded));
        later.take_while(move |path| path.starts_with(folder))
    }

    fn by_name(&self) -> &FxHashMap<String, Vec<PathBuf>> {
        self.by_name.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for path in &self.files {
                by_name.entry(paths::folded_name(path)).or_default().push(path.clone());
            }
            by_name
        })
    }

    /// In lower case.
    pub(in crate::project) fn names(&self) -> impl Iterator<Item = &String> {
        self.by_name().keys()
    }

    /// The files whose path ends in `tail`, in any letter case. Sorted.
    pub(in crate::project) fn ending_in(&self, tail: &Path) -> Arc<[PathBuf]> {
        let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        let namesakes =
            self.by_name().get(&paths::folded_name(tail)).map_or(&[][..], Vec::as_slice);
        let tail = folded(tail);
        let search = |tail: &PathBuf| {
            namesakes.iter().filter(|path| folded(path).ends_with(tail)).cloned().collect()
        };
        if namesakes.len() < MANY_NAMESAKES {
            return search(&tail);
        }
        Arc::clone(self.by_tail.lock().entry(tail).or_insert_with_key(search))
    }
}

fn path_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_of(err),
        _ => None,
    }
}
