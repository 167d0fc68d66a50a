//! Resolves the includes of one unit, and records what the answers depended on.
//!
//! The order is DXC's: for quotes, the folder of each file being read from the innermost outwards,
//! then `-I`; for angle brackets, `-I`. Before that come the include map
//! and Unity's packages. After it come two
//! guesses at what the build does: the includers' folders for angle brackets too, and, when no
//! search path is configured at all, the one file of the workspace whose path ends in the name,
//! or of several the one that is plainly the shader's own.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::builds::Build;
use super::config::IncludeRoot;
use super::files::{Contents, Lease, Reach};
use super::search_path::SearchPath;
use super::{Changes, Project, paths};
use crate::source::{Files, Include, IncludeError, Shortlist, SourceFile};

/// What a result depends on, besides its root file and the configuration.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Inputs {
    /// The files that were included, or were there but could not be read. Sorted.
    files: Box<[PathBuf]>,
    /// The file name of every include, found or not, since a new file can also hide an old one.
    names: BTreeSet<String>,
    /// Keeps every path that was read or tried watched.
    _leases: FxHashSet<Lease>,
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

impl FromIterator<Self> for Inputs {
    fn from_iter<All: IntoIterator<Item = Self>>(all: All) -> Self {
        let (mut files, mut joined) = (Vec::new(), Self::default());
        for Self { files: own, names, _leases } in all {
            files.extend(own);
            joined.names.extend(names);
            joined._leases.extend(_leases);
        }
        files.sort_unstable_by(|a: &PathBuf, b| a.as_os_str().cmp(b.as_os_str()));
        files.dedup();
        Self { files: files.into(), ..joined }
    }
}

pub(super) struct Resolver<'a> {
    project: &'a Project,
    root: &'a Path,
    include_map: &'a [IncludeRoot],
    include_folders: &'a [PathBuf],
    /// No search path is given, or the one that is may lack a folder.
    searches_workspace: bool,
    workspace: OnceCell<Vec<PathBuf>>,
    search_path: OnceCell<SearchPath>,
    /// The files read so far. Holding them keeps each the same throughout the unit while the disk changes.
    seen: RefCell<FxHashMap<PathBuf, Contents>>,
    names: RefCell<BTreeSet<String>>,
    /// The folder of each of Unity's packages that has been asked for.
    packages: RefCell<FxHashMap<String, Option<PathBuf>>>,
    leases: RefCell<FxHashSet<Lease>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(
        project: &'a Project,
        root: &'a Arc<SourceFile>,
        include_map: &'a [IncludeRoot],
        build: &'a Build,
    ) -> Self {
        let include_folders = &build.options.include_folders;
        let has_search_path = !include_map.is_empty() || !include_folders.is_empty();
        Self {
            project,
            root: root.path(),
            include_map,
            include_folders,
            searches_workspace: !has_search_path || build.certainty.doubt().is_some(),
            workspace: OnceCell::new(),
            search_path: OnceCell::new(),
            seen: RefCell::new(FxHashMap::from_iter([(root.path().into(), Ok(Arc::clone(root)))])),
            names: RefCell::default(),
            packages: RefCell::default(),
            leases: RefCell::default(),
        }
    }

    pub(super) fn into_inputs(self) -> Inputs {
        let seen = self.seen.into_inner().into_keys();
        let mut files: Box<[_]> = seen.filter(|file| file != self.root).collect();
        files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        Inputs { files, names: self.names.into_inner(), _leases: self.leases.into_inner() }
    }

    /// The root and all that was read for it, by path.
    pub(super) fn sources(&self) -> Vec<Arc<SourceFile>> {
        let mut sources = Vec::from_iter(self.seen.borrow().values().flatten().cloned());
        sources.sort_unstable_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
        sources
    }

    fn lease(&self, path: &Path) {
        self.leases.borrow_mut().insert(self.project.disk.leases.take(path));
    }

    fn read(&self, path: PathBuf) -> Contents {
        let mut seen = self.seen.borrow_mut();
        let contents = seen.entry(path).or_insert_with_key(|path| {
            self.lease(path);
            self.project.read(path)
        });
        contents.clone()
    }

    fn find(&self, spelled: &Path) -> Option<PathBuf> {
        self.lease(spelled);
        self.project.disk.lookups.find(spelled)
    }

    fn read_spelled(&self, spelled: &Path) -> Contents {
        let spelled = paths::normalize(spelled);
        match self.find(&spelled) {
            Some(path) => self.read(path),
            None if self.project.is_open(&spelled) => self.read(spelled),
            None => Err(IncludeError::NotFound),
        }
    }

    /// Windows would log in to the share, so a shader's text alone must not choose one.
    fn is_on_foreign_share(&self, name: &str) -> bool {
        let share = |path: &str| {
            let parts =
                path.strip_prefix(['/', '\\'])?.strip_prefix(['/', '\\'])?.split(['/', '\\']);
            Some(Vec::from_iter(parts.take(2).map(str::to_lowercase)))
        };
        let Some(named) = share(name) else { return false };
        let mapped = self.include_map.iter().map(IncludeRoot::folder);
        let mut known =
            self.include_folders.iter().map(PathBuf::as_path).chain(mapped).chain([self.root]);
        known.all(|path| share(&path.to_string_lossy()).as_ref() != Some(&named))
    }

    /// The `-I` folders that may hold `name`, in order.
    fn folders_for(&self, name: &Path) -> Vec<&'a Path> {
        let list = |folder: &PathBuf| {
            let folder = paths::normalize(folder);
            self.names.borrow_mut().insert(paths::folded_name(&folder));
            let found = self.find(&folder)?;
            self.lease(&found);
            Some(self.project.disk.listing(&found, Reach::Entries))
        };
        let index = || SearchPath::new(self.include_folders.iter().map(list), self.project);
        let is_long = self.include_folders.len() > SearchPath::WORTHWHILE;
        match SearchPath::first_name(name).filter(|_| is_long) {
            Some(first) => {
                let holders = self.search_path.get_or_init(index).holders(&first, name);
                self.names.borrow_mut().insert(first);
                holders.into_iter().map(|it| self.include_folders[it].as_path()).collect()
            }
            None => self.include_folders.iter().map(PathBuf::as_path).collect(),
        }
    }

    /// The file that a path of Unity's means, or else the package that is missing for it.
    fn in_unity(&self, name: &str) -> Result<Option<PathBuf>, String> {
        match *name.splitn(3, '/').collect::<Vec<_>>() {
            ["Assets", _, ..] => {
                Ok(self.project.unity_project_of(self.root).map(|it| it.join(name)))
            }
            ["Packages", package, rest] => {
                let mut packages = self.packages.borrow_mut();
                let find = || self.project.unity_package(self.root, package);
                let folder = packages.entry(package.to_owned()).or_insert_with(find);
                folder.as_ref().map(|folder| Some(folder.join(rest))).ok_or(package.to_owned())
            }
            _ => Ok(None),
        }
    }

    fn workspace(&self) -> &[PathBuf] {
        self.workspace.get_or_init(|| self.project.workspace_of(self.root))
    }

    fn search_workspace(&self, name: &Path, includer: &Path) -> Contents {
        let parts = name.components().skip_while(|part| !matches!(part, Component::Normal(_)));
        let tail = paths::normalize(&parts.collect::<PathBuf>());
        let (own, others) = self.workspace().split_at(self.workspace().len().min(1));
        self.workspace().iter().for_each(|folder| self.lease(folder));
        for reach in [Reach::Sources, Reach::Everything] {
            for folders in [own, others] {
                let listings = folders.iter().map(|it| self.project.disk.listing(it, reach));
                let join = |all: Arc<[PathBuf]>, more: Arc<[PathBuf]>| {
                    BTreeSet::from_iter(all.iter().chain(&*more)).into_iter().cloned().collect()
                };
                let matches =
                    listings.map(|it| it.ending_in(&tail)).reduce(join).unwrap_or_default();
                if let Some(chosen) = choose(&matches, &tail, self.root) {
                    return self.read(chosen.clone());
                } else if !matches.is_empty() {
                    let nearest = nearest_first(&matches, includer);
                    return Err(IncludeError::Ambiguous(self.shortlist(nearest, matches.len())));
                }
            }
        }
        Err(IncludeError::NotFound)
    }

    /// The folders in which `name` would have been looked for, were they there.
    fn missing_folders(&self, name: &str) -> Option<Shortlist> {
        let mapped = self.include_map.iter().filter(|root| root.resolve(name).is_some());
        let searched = self.include_folders.iter().map(PathBuf::as_path);
        let (mut missing, mut seen) = (Vec::new(), FxHashSet::default());
        for folder in mapped.map(IncludeRoot::folder).chain(searched).map(paths::normalize) {
            if self.find(&folder).is_none() && seen.insert(folder.clone()) {
                missing.push(folder.clone());
            }
            self.names.borrow_mut().insert(paths::folded_name(&folder));
        }
        (!missing.is_empty()).then(|| self.shortlist(missing.iter(), missing.len()))
    }

    fn shortlist<'p>(&self, found: impl Iterator<Item = &'p PathBuf>, count: usize) -> Shortlist {
        let base = self.workspace().first().map(PathBuf::as_path);
        let base = base.or(self.root.parent()).unwrap_or(self.root);
        Shortlist::new(found.map(|path| paths::relative(path, base)), count)
    }
}

/// The only match, or else the one that a folder above the shader holds under that very name, if
/// that folder has no other. Mere nearness would also choose the header of a sibling project.
fn choose<'a>(matches: &'a [PathBuf], tail: &Path, shader: &Path) -> Option<&'a PathBuf> {
    let mut nearest = nearest_first(matches, shader);
    let only = nearest.next()?;
    let depth = shared_depth(only, shader);
    let has_rival = nearest.next().is_some_and(|it| shared_depth(it, shader) == depth);
    let is_above = only.iter().count() <= depth + tail.iter().count();
    (matches.len() == 1 || is_above && !has_rival).then_some(only)
}

/// The sorted paths, those first that share the most folders with `from`.
fn nearest_first<'a>(sorted: &'a [PathBuf], from: &Path) -> impl Iterator<Item = &'a PathBuf> {
    let middle = sorted.partition_point(|it| it.as_path() < from);
    let mut given = middle..middle;
    from.ancestors().chain([Path::new("")]).flat_map(move |folder| {
        let start = sorted[..given.start].partition_point(|it| !it.starts_with(folder));
        let end = given.end + sorted[given.end..].partition_point(|it| it.starts_with(folder));
        let inner = std::mem::replace(&mut given, start..end);
        sorted[start..inner.start].iter().chain(&sorted[inner.end..end])
    })
}

fn shared_depth(a: &Path, b: &Path) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl Files for Resolver<'_> {
    fn include(&self, include: &Include<'_>) -> Contents {
        let name = include.name.replace('\\', "/");
        self.names.borrow_mut().insert(paths::folded_name(Path::new(&name)));
        if self.is_on_foreign_share(&name) {
            let reason = "it is on another network share; to allow that, add its folder with `-I`";
            return Err(IncludeError::Unreadable(reason.to_owned()));
        }

        let beside = |wanted: bool| {
            let includers = include.includers.iter().rev().filter(move |_| wanted);
            includers.filter_map(|file| self.project.folder_of(file.path()))
        };
        let folders = beside(!include.angled)
            .chain(self.folders_for(Path::new(&name)))
            .chain(beside(include.angled));
        let mapped = self.include_map.iter().filter_map(|root| root.resolve(&name));

        let mut refusal = None;
        let in_unity = self.in_unity(&name);
        let searched = folders.map(|folder| folder.join(&name));
        for candidate in mapped.chain(in_unity.clone().ok().flatten()).chain(searched) {
            match self.read_spelled(&candidate) {
                Err(IncludeError::NotFound) => {}
                // DXC looks further when, say, a folder has the name.
                Err(error @ IncludeError::Unreadable(_)) => refusal = refusal.or(Some(error)),
                found => return found,
            }
        }
        // Only a name in reverse domain order is surely that of a package.
        let package = in_unity.err().filter(|package| package.contains('.'));
        match refusal.or(package.map(IncludeError::NoPackage)) {
            Some(error) => Err(error),
            None if self.searches_workspace => {
                let includer = include.includers.last().map_or(self.root, |file| file.path());
                self.search_workspace(Path::new(&name), includer)
            }
            None => Err(IncludeError::NotOnSearchPath { missing: self.missing_folders(&name) }),
        }
    }
}
