//! Reads the C++ that a comparison turns out to need, and keeps it while its files stay the same.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::host::{Host, HostFileKind, Mentions, Program, Reading, StructSketch, Structs};
use crate::project::Project;
use crate::project::files::Lease;
use crate::project::host::HostCode;
use crate::project::host::resolve::Resolver;
use crate::source::{Cancel, SourceFile, Symbol};

type Table<K, V> = DashMap<K, V, FxBuildHasher>;

#[derive(Default)]
pub(in crate::project::host) struct Shelf {
    leases: Table<PathBuf, Lease>,
    files: Table<PathBuf, Arc<HostFile>>,
    /// By the file that is read, and the one whose structs are wanted.
    structs: Table<[PathBuf; 2], Arc<Structs>>,
    supplies: Table<PathBuf, Arc<Reading>>,
}

/// What the text of one file says by itself.
pub(super) struct HostFile {
    pub(super) file: Arc<SourceFile>,
    pub(super) includes: Vec<PathBuf>,
    /// The shaders whose source or bytecode it names.
    pub(super) shaders: BTreeSet<PathBuf>,
    /// A comment in it may state a pair.
    pub(super) has_comment: bool,
    sketches: OnceLock<Vec<Sketched>>,
}

pub(super) struct Sketched {
    pub(super) sketch: StructSketch,
    /// Those of its members' names, sorted.
    pub(super) keys: Vec<Symbol>,
}

impl Shelf {
    /// Whether a pair or a layout may rest on the file. One that was only looked at does not count.
    pub(in crate::project::host) fn holds(&self, file: &Path) -> bool {
        let is_among = |inputs: &[Arc<SourceFile>]| inputs.iter().any(|it| it.path() == file);
        let says_anything = |it: &HostFile| !it.shaders.is_empty() || !it.structs().is_empty();
        self.leases.contains_key(file)
            && (self.files.get(file).is_none_or(|it| says_anything(&it))
                || self.structs.iter().any(|it| is_among(&it.inputs))
                || self.supplies.iter().any(|it| is_among(&it.inputs)))
    }
}

impl HostFile {
    pub(super) fn structs(&self) -> &[Sketched] {
        let sketched = |sketch: StructSketch| {
            let mut keys = Vec::from_iter(sketch.members.iter().filter_map(|it| it.key()));
            keys.sort_unstable();
            Sketched { sketch, keys }
        };
        self.sketches
            .get_or_init(|| StructSketch::all_in(&self.file).into_iter().map(sketched).collect())
    }

    pub(super) fn is_source(&self) -> bool {
        HostFileKind::of(self.file.path()) == Some(HostFileKind::Source)
    }
}

/// The shelf as one comparison sees it.
pub(super) struct Library<'a> {
    pub(super) project: &'a Project,
    pub(super) code: &'a HostCode,
    opened: Table<PathBuf, Option<Arc<SourceFile>>>,
}

impl<'a> Library<'a> {
    pub(super) fn new(project: &'a Project, code: &'a HostCode) -> Self {
        Self { project, code, opened: Table::default() }
    }

    fn open(&self, path: &Path) -> Option<Arc<SourceFile>> {
        if let Some(known) = self.opened.get(path) {
            return known.clone();
        }
        self.code
            .shelf
            .leases
            .entry(path.to_owned())
            .or_insert_with(|| self.project.disk.leases.take(path));
        self.opened.entry(path.to_owned()).or_insert(self.project.read(path).ok()).clone()
    }

    /// What the table has for the key if its inputs are still the same, or else a new value.
    fn kept<K: Hash + Eq, V>(
        &self,
        table: &Table<K, Arc<V>>,
        key: K,
        inputs: impl Fn(&V) -> &[Arc<SourceFile>],
        make: impl FnOnce() -> Option<V>,
    ) -> Option<Arc<V>> {
        let is_current = |file: &Arc<SourceFile>| {
            self.open(file.path()).is_some_and(|now| Arc::ptr_eq(&now, file))
        };
        let known = table.get(&key).map(|it| Arc::clone(&it));
        let known = known.filter(|it| inputs(it).iter().all(is_current));
        tracing::trace!(is_kept = known.is_some(), "host data");
        known.or_else(|| {
            let made = Arc::new(make()?);
            table.insert(key, Arc::clone(&made));
            Some(made)
        })
    }

    pub(super) fn file(&self, path: &Path) -> Option<Arc<HostFile>> {
        let (tree, resolver) =
            (&*self.code.scan.tree, Resolver::new(self.project, &self.code.scan.tree));
        self.kept(
            &self.code.shelf.files,
            path.to_owned(),
            |it| std::slice::from_ref(&it.file),
            || {
                let file = self.open(path)?;
                let Mentions { includes, mut shaders, .. } = Mentions::of(file.text());
                let mut headers = Vec::new();
                for name in includes {
                    match tree.header(name, path, path) {
                        Some(header) => headers.push(header.to_owned()),
                        None => shaders.push(name),
                    }
                }
                let shaders =
                    shaders.into_iter().filter_map(|name| resolver.mentioned(name, path)).collect();
                let has_comment = file.text().contains(super::pair::MARK);
                Some(HostFile {
                    includes: headers,
                    shaders,
                    has_comment,
                    sketches: OnceLock::new(),
                    file,
                })
            },
        )
    }

    fn with_program<T>(&self, work: impl FnOnce(&Program<'_>) -> T) -> T {
        work(&self.code.scan.program(&|path| self.open(path), &Cancel::default()))
    }

    /// The structs of `file` as `root` has them.
    pub(super) fn structs(&self, root: &Path, file: &Path) -> Option<Arc<Structs>> {
        let read = || self.with_program(|it| it.structs(&self.open(root)?, file).ok());
        self.kept(&self.code.shelf.structs, [root, file].map(Path::to_owned), |it| &it.inputs, read)
    }

    pub(super) fn supplies(&self, files: &[&HostFile]) -> Host {
        let reading = |host: &&HostFile| {
            let read = || self.with_program(|it| it.read_supplies(&host.file).ok());
            self.kept(&self.code.shelf.supplies, host.file.path().to_owned(), |it| &it.inputs, read)
        };
        Host::assemble(&Vec::from_iter(files.iter().filter_map(reading)))
    }
}
