//! Finds the few files of a workspace that have to do with layouts, by one search of each text.
//!
//! The other files are neither kept nor polled, since there may be tens of thousands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Spread;
use super::index::Index;
use crate::host::{HostFileKind, Program, Signs, Tree};
use crate::project::builds::is_project_file;
use crate::project::files::{Disk, Reach, Stamp};
use crate::project::{FileKind, Project, is_config_file, paths};
use crate::source::{Cancel, SourceFile, Symbol, mix};

/// Files that may run the compiler with flags that no reader of ours follows.
const SCRIPTS: [&str; 12] =
    ["py", "cmake", "lua", "mk", "props", "targets", "bzl", "bazel", "gn", "gni", "build", "ninja"];

#[derive(Clone, Default)]
pub(super) struct Scan {
    pub(super) tree: Arc<Tree>,
    /// A hash of the paths that an `#include` may find.
    includable: u64,
    pub(super) configurations: Vec<PathBuf>,
    /// The files that show any sign.
    signs: BTreeMap<PathBuf, Signs>,
    stamps: Arc<FxHashMap<PathBuf, Stamp>>,
    pub(super) index: Arc<Index>,
}

fn is_script(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    is_project_file(path)
        || SCRIPTS.iter().any(|it| extension.eq_ignore_ascii_case(it))
        || paths::folded_name(path) == "makefile"
}

impl Scan {
    /// Without `relists`, only the files that are open, or have shown a sign, are looked at again.
    pub(super) fn renewed(
        earlier: &Self,
        project: &Project,
        folders: &[PathBuf],
        relists: bool,
        spread: Spread<'_>,
    ) -> Arc<Self> {
        let mut scan =
            if relists { Self::listed(earlier, project, folders, spread) } else { earlier.clone() };
        for file in project.buffers().filter(|it| scan.stamps.contains_key(it.path())) {
            // The text on disk comes back when the buffer closes, so no sign is taken away.
            let signs = Signs::of(file);
            if signs.is_worth_reading {
                scan.signs.insert(file.path().to_owned(), signs);
            }
        }
        Arc::new(scan)
    }

    fn listed(earlier: &Self, project: &Project, folders: &[PathBuf], spread: Spread<'_>) -> Self {
        let listings =
            Vec::from_iter(folders.iter().map(|it| project.disk.listing(it, Reach::Sources)));
        let mut files = Vec::from_iter(listings.iter().flat_map(|listing| listing.files()));
        if listings.len() > 1 {
            files.sort_unstable();
            files.dedup();
        }
        let is_host = |path: &Path| HostFileKind::of(path).is_some();
        let configurations =
            files.iter().copied().filter(|it| is_config_file(it)).cloned().collect();
        if !files.iter().any(|it| is_host(it)) {
            return Self { configurations, ..Self::default() };
        }
        let searched = Vec::from_iter(
            files.iter().copied().filter(|it| is_host(it) || is_script(it)).cloned(),
        );
        let found = Mutex::new((BTreeMap::new(), FxHashMap::default(), BTreeMap::new()));
        spread(&searched, &|path| {
            let (stamp, signs, keys) =
                match earlier.stamps.get(path).filter(|it| it.still_holds(path)) {
                    Some(stamp) => {
                        (*stamp, earlier.signs.get(path).copied(), earlier.index.keys_of(path))
                    }
                    None => {
                        let (stamp, contents) = Disk::peek(path);
                        let file = contents.ok();
                        let signs =
                            file.as_deref().map(Signs::of).filter(|it| *it != Signs::default());
                        (stamp, signs, file.filter(|_| is_host(path)).map(|it| Index::keys_in(&it)))
                    }
                };
            let is_wanted =
                (signs.is_some() || keys.is_some()) && !project.config_of(path).excludes(path);
            let mut found = found.lock();
            found.0.extend(signs.filter(|_| is_wanted).map(|it| (path.to_owned(), it)));
            found.1.insert(path.to_owned(), stamp);
            found.2.extend(keys.filter(|_| is_wanted).map(|it| (path.to_owned(), it)));
        });
        let (signs, stamps, keys) = found.into_inner();
        let includable =
            files.iter().filter(|it| is_host(it) || FileKind::of(it, &[""; 0]) != FileKind::Other);
        Self {
            includable: includable
                .fold(0, |hash, it| mix(hash, Symbol::of(&it.to_string_lossy()).bits())),
            tree: Arc::new(Tree::new(files)),
            configurations,
            signs,
            index: Arc::new(Index::new(keys)),
            stamps: Arc::new(stamps),
        }
    }

    /// Whether every include and every function's body is found where it was.
    pub(super) fn resolves_like(&self, earlier: &Self) -> bool {
        let aligns = |it: &Signs| it.aligns_vectors;
        self.includable == earlier.includable
            && self.worth_reading().eq(earlier.worth_reading())
            && self.with(aligns).eq(earlier.with(aligns))
    }

    pub(super) fn worth_reading(&self) -> impl Iterator<Item = &PathBuf> {
        self.with(|signs| signs.is_worth_reading)
    }

    pub(super) fn with(&self, sign: fn(&Signs) -> bool) -> impl Iterator<Item = &PathBuf> {
        self.signs.iter().filter(move |(_, signs)| sign(signs)).map(|(path, _)| path)
    }

    pub(super) fn program<'a>(
        &'a self,
        open: &'a (dyn Fn(&Path) -> Option<Arc<SourceFile>> + Sync),
        cancel: &'a Cancel,
    ) -> Program<'a> {
        let mut program = Program::new(&self.tree, open, cancel);
        program.aligns_vectors = self.with(|it| it.aligns_vectors).any(|it| is_script(it));
        program
    }

    /// The files that make a device and are nearest to a shader, and so are its program's.
    pub(super) fn devices_near(&self, shader: &Path) -> Vec<&PathBuf> {
        crate::host::best(self.with(|it| it.makes_device), |it| {
            crate::host::shared_head(it, shader)
        })
    }
}
