//! Tells which folders of a long search path may hold an include, without asking the disk about each.
//!
//! Invariant: no folder is left out in which the include would be found.

use std::path::{Component, Path};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::Listing;
use super::{Project, paths};
use crate::source::Symbol;

/// Folders are known by their place on the path.
#[derive(Default)]
pub(super) struct SearchPath {
    length: usize,
    by_entry: FxHashMap<Symbol, Vec<usize>>,
    /// The folders that could not be listed.
    unlisted: Vec<usize>,
    /// The names of open files, which need not be on the disk.
    open: FxHashSet<String>,
}

impl SearchPath {
    /// Up to this many folders are sooner tried than listed.
    pub(super) const WORTHWHILE: usize = 32;

    /// A folder that does not exist has no listing.
    pub(super) fn new(
        folders: impl Iterator<Item = Option<Arc<Listing>>>,
        project: &Project,
    ) -> Self {
        let open = project.buffers().map(|it| paths::folded_name(it.path())).collect();
        let mut path = Self { open, ..Self::default() };
        for (place, listing) in folders.enumerate() {
            path.length += 1;
            let Some(listing) = listing else { continue };
            path.unlisted.extend((!listing.faults().is_empty()).then_some(place));
            for name in listing.names() {
                path.by_entry.entry(Symbol::of(name)).or_default().push(place);
            }
        }
        path
    }

    /// The entry that a folder must have for the include to be found in it. `None` if the include
    /// leaves the folder, or may use one of the short names that Windows does not list.
    pub(super) fn first_name(include: &Path) -> Option<String> {
        let is_plain = include.components().all(|it| matches!(it, Component::Normal(_)));
        let first = paths::folded_name(include.iter().next().filter(|_| is_plain)?.as_ref());
        (!first.contains('~')).then_some(first)
    }

    pub(super) fn holders(&self, first_name: &str, include: &Path) -> Vec<usize> {
        if self.open.contains(&paths::folded_name(include)) {
            return Vec::from_iter(0..self.length);
        }
        let listed = self.by_entry.get(&Symbol::of(first_name)).into_iter().flatten();
        let mut places = Vec::from_iter(listed.chain(&self.unlisted).copied());
        places.sort_unstable();
        places
    }
}
