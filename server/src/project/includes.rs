//! Resolves the includes of one unit, and records what the answers depended on.
//!
//! The order is DXC's: for quotes, the folder of each file being read from the innermost outwards,
//! then `-I`; for angle brackets, `-I`. Before that comes the include map. After it come two
//! guesses at what the build does: the includers' folders for angle brackets too, and, when no
//! search path is configured at all, the one file of the workspace whose path ends in the name.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::config::IncludeRoot;
use super::disk::Contents;
use super::listing::Reach;
use super::{Changes, Project, paths};
use crate::source::{Files, Include, IncludeError, SourceFile};

/// What a result depends on, besides its root file and the configuration.
#[derive(Debug, Default)]
pub(super) struct Inputs {
    /// The files that were included, or were there but could not be read. Sorted.
    files: Box<[PathBuf]>,
    /// The file name of every include, found or not, since a new file can also hide an old one.
    names: BTreeSet<String>,
}

impl Inputs {
    pub(super) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub(super) fn contains(&self, file: &Path) -> bool {
        self.files.binary_search_by(|it| it.as_os_str().cmp(file.as_os_str())).is_ok()
    }

    pub(super) fn are_affected_by(&self, changes: &Changes) -> bool {
        changes.files.iter().any(|file| self.contains(file))
            || !changes.names.is_disjoint(&self.names)
    }
}

pub(super) struct Resolver<'a> {
    project: &'a Project,
    root: &'a Path,
    include_map: &'a [IncludeRoot],
    include_folders: &'a [PathBuf],
    workspace: OnceCell<Vec<PathBuf>>,
    /// Also keeps a file the same throughout the unit while the disk changes.
    seen: RefCell<FxHashMap<PathBuf, Contents>>,
    names: RefCell<BTreeSet<String>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(
        project: &'a Project,
        root: &'a Arc<SourceFile>,
        include_map: &'a [IncludeRoot],
        include_folders: &'a [PathBuf],
    ) -> Self {
        Self {
            project,
            root: root.path(),
            include_map,
            include_folders,
            workspace: OnceCell::new(),
            seen: RefCell::new(FxHashMap::from_iter([(root.path().into(), Ok(Arc::clone(root)))])),
            names: RefCell::default(),
        }
    }

    pub(super) fn into_inputs(self) -> Inputs {
        let seen = self.seen.into_inner().into_keys();
        let mut files: Box<[_]> = seen.filter(|file| file != self.root).collect();
        files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        Inputs { files, names: self.names.into_inner() }
    }

    fn read(&self, path: PathBuf) -> Contents {
        let mut seen = self.seen.borrow_mut();
        seen.entry(path).or_insert_with_key(|path| self.project.read(path)).clone()
    }

    fn read_spelled(&self, spelled: &Path) -> Contents {
        let spelled = paths::normalize(spelled);
        match self.project.disk.lookups.find(&spelled) {
            Some(path) => self.read(path),
            None if self.project.is_open(&spelled) => self.read(spelled),
            None => Err(IncludeError::NotFound),
        }
    }

    fn search_workspace(&self, name: &Path) -> Contents {
        let parts = name.components().skip_while(|part| !matches!(part, Component::Normal(_)));
        let tail = paths::normalize(&parts.collect::<PathBuf>());
        let folders = self.workspace.get_or_init(|| self.project.workspace_of(self.root));
        let (own, others) = folders.split_at(folders.len().min(1));
        for reach in [Reach::Sources, Reach::Everything] {
            for folders in [own, others] {
                let listings = folders.iter().map(|it| self.project.disk.listing(it, reach));
                let matches = BTreeSet::from_iter(listings.flat_map(|it| it.ending_in(&tail)));
                if matches.len() > 1 {
                    return Err(IncludeError::Ambiguous(matches.into_iter().collect()));
                } else if let Some(only) = matches.into_iter().next() {
                    return self.read(only);
                }
            }
        }
        Err(IncludeError::NotFound)
    }
}

impl Files for Resolver<'_> {
    fn include(&self, include: &Include<'_>) -> Contents {
        let name = include.name.replace('\\', "/");
        self.names.borrow_mut().insert(paths::folded_name(Path::new(&name)));

        let beside = |wanted: bool| {
            let includers = include.includers.iter().rev().filter(move |_| wanted);
            includers.filter_map(|file| self.project.folder_of(file.path()))
        };
        let folders = beside(!include.angled)
            .chain(self.include_folders.iter().map(PathBuf::as_path))
            .chain(beside(include.angled));
        let mapped = self.include_map.iter().filter_map(|root| root.resolve(&name));

        let mut refusal = None;
        for candidate in mapped.chain(folders.map(|folder| folder.join(&name))) {
            match self.read_spelled(&candidate) {
                Err(IncludeError::NotFound) => {}
                // DXC looks further when, say, a folder has the name.
                Err(error @ IncludeError::Unreadable(_)) => refusal = refusal.or(Some(error)),
                found => return found,
            }
        }
        match refusal {
            Some(error) => Err(error),
            None if self.include_map.is_empty() && self.include_folders.is_empty() => {
                self.search_workspace(Path::new(&name))
            }
            None => Err(IncludeError::NotFound),
        }
    }
}
