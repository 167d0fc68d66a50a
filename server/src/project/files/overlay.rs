//! Other contents for some files, laid over the disk: a past commit, or a configuration on trial.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::disk::Contents;
use super::listing::{Listing, NEAR_LEVELS, Reach};
use crate::source::IncludeError;

/// A file that is [`IncludeError::NotFound`] here is taken away.
#[derive(Clone, Default)]
pub(crate) struct Overlay(pub(crate) BTreeMap<PathBuf, Contents>);

impl Overlay {
    pub(crate) fn removes(&self, path: &Path) -> bool {
        matches!(self.0.get(path), Some(Err(IncludeError::NotFound)))
    }

    /// The files that only the overlay has.
    fn restored(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys().filter(|path| !self.removes(path) && !path.exists())
    }

    /// Those files and their missing folders, by their paths in lower case.
    pub(super) fn restored_by_spelling(&self) -> FxHashMap<String, PathBuf> {
        let paths = self.restored().flat_map(|it| it.ancestors().take_while(|it| !it.exists()));
        paths.map(|path| (folded(path), path.to_owned())).collect()
    }

    pub(super) fn amend(&self, mut listing: Listing, folder: &Path, reach: Reach) -> Listing {
        let depth = match reach {
            Reach::Sources | Reach::Everything => usize::MAX,
            Reach::Near => NEAR_LEVELS + 1,
            Reach::Folder | Reach::Entries => 1,
        };
        let is_listed = |path: &&PathBuf| {
            path.strip_prefix(folder).is_ok_and(|below| {
                below.iter().count() <= depth
                    && below.iter().all(|part| !part.as_encoded_bytes().starts_with(b"."))
            })
        };
        for path in self.0.keys().filter(|path| self.removes(path)) {
            listing.files.remove(path);
        }
        listing.files.extend(self.restored().filter(is_listed).cloned());
        listing
    }
}

pub(super) fn folded(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}
