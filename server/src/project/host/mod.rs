//! The host's C++ in a workspace: finds it, has it read, and ties its pipelines to shader files.
//!
//! Invariant: what a [`HostCode`] says depends on no shader's result, so an edit to either side redoes only
//! that side and the comparison. A link that is in doubt is left out.
//!
//! `scan` finds the files that are worth reading, `focus` picks among them, `resolve` and `stated`
//! make links, `compiles` makes builds, `members` finds the entry points that a link means,
//! `compare` runs the rules, `data` those about the contents of buffers, and `shown` serves the editor.

mod compare;
mod compiles;
mod data;
mod focus;
mod index;
mod members;
mod resolve;
mod scan;
mod shown;
mod stated;
mod twins;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub(crate) use focus::Focus;
pub(super) use members::Traits;
pub(crate) use members::{Listed, Member};

use self::resolve::Resolver;
use self::scan::Scan;
use super::builds::Compile;
use super::files::Lease;
use super::{Changes, Project, survive};
use crate::host::{Api, Host, HostFileKind, HostLayout, LayoutId, Reading};
use crate::options::Stage;
use crate::rules::Finding;
use crate::source::{Cancel, Cancelled, Location, SourceFile};

/// Runs some work for each of the paths, perhaps on several threads.
pub(crate) type Spread<'a> = &'a dyn Fn(&[PathBuf], &(dyn Fn(&Path) + Sync));

/// The [`Spread`] that starts no thread.
pub(crate) fn in_turn(paths: &[PathBuf], work: &(dyn Fn(&Path) + Sync)) {
    paths.iter().for_each(|path| work(path));
}

/// All that is known of the host at one moment.
#[derive(Default)]
pub(crate) struct HostCode {
    scan: Arc<Scan>,
    readings: BTreeMap<PathBuf, Arc<Reading>>,
    /// Keeps the C++ that was read watched.
    leases: FxHashMap<PathBuf, Lease>,
    model: Host,
    /// What comparisons have read besides.
    shelf: Arc<data::Shelf>,
    pipelines: Vec<Pipeline>,
    /// For each shader, the indices of its pipelines.
    by_shader: BTreeMap<PathBuf, BTreeSet<usize>>,
    compiles: BTreeMap<PathBuf, Vec<Compile>>,
    /// What is wrong with `[[pipeline]]` blocks, and the C++ on which reading panicked.
    faults: Vec<Finding>,
}

/// Shaders that are given one layout.
struct Pipeline {
    /// The C++ that makes it, or the configuration that states it.
    origin: PathBuf,
    api: Api,
    layout: Option<LayoutId>,
    /// The local root signatures of a state object. `None` if one of them is unknown.
    locals: Option<Vec<LayoutId>>,
    links: Vec<Link>,
}

/// A shader of a pipeline.
#[derive(Clone, PartialEq)]
struct Link {
    file: PathBuf,
    /// A library has no stage, nor has a shader that the configuration names.
    stage: Option<Stage>,
    /// The entry points. Empty if the host names none.
    entries: Vec<String>,
    pick: Pick,
    /// The shader is one of several for its stage, and so need not run with the other shaders.
    is_alternative: bool,
}

/// Which of a file's builds a link means.
#[derive(Clone, PartialEq)]
enum Pick {
    /// One of them, so a finding must hold in all.
    Any,
    /// One that has these macros, and as few others as any.
    Defining(Vec<(String, String)>),
    /// Each of them, as the configuration states here.
    Each(Option<Location>),
}

impl HostCode {
    pub(super) fn compiles_of(&self, shader: &Path) -> Vec<Compile> {
        self.compiles.get(shader).cloned().unwrap_or_default()
    }

    /// The layout and the local signatures of a pipeline, if they are all known.
    fn layouts_of(&self, pipeline: &Pipeline) -> Option<(&HostLayout, Vec<&HostLayout>)> {
        let locals = pipeline.locals.as_ref()?.iter().map(|id| self.model.layout(*id));
        Some((self.model.layout(pipeline.layout?), locals.collect()))
    }

    /// Whether no focus has left anything unread.
    pub(crate) fn is_whole(&self) -> bool {
        self.scan.worth_reading().all(|path| self.readings.contains_key(path))
    }

    /// Whether a layout or a struct may rest on the file.
    pub(crate) fn reads(&self, file: &Path) -> bool {
        self.leases.contains_key(file) || self.shelf.holds(file)
    }
}

impl Project {
    pub(crate) fn host(&self) -> &Arc<HostCode> {
        &self.host
    }

    /// Whether the file is C++ and nothing else, to go by its name.
    pub(crate) fn is_host_source(&self, path: &Path) -> bool {
        HostFileKind::of(path) == Some(HostFileKind::Source)
            && self.kind(path) != super::FileKind::Root
    }

    /// Whether the file is a header that C++ includes, and that shows no sign of HLSL.
    pub(crate) fn is_host_header(&self, path: &Path) -> bool {
        HostFileKind::of(path) == Some(HostFileKind::Header)
            && self.read(path).is_ok_and(|file| !super::file_kind::is_plainly_hlsl(&file))
            && data::DataCheck::new(self, &self.host).is_included(path)
    }

    /// Whether a change to the file's text calls for another reading of the host.
    pub(crate) fn bears_on_host(&self, path: &Path) -> bool {
        HostFileKind::of(path).is_some() || self.host.reads(path)
    }

    /// Reads what has changed in the C++ of the editor's folders, on this thread.
    pub(crate) fn reread_host(
        &self,
        relists: bool,
        cancel: &Cancel,
    ) -> Result<HostCode, Cancelled> {
        self.read_host(self.editor_folders(), None, relists, &in_turn, cancel)
    }

    /// Reads the C++ below these folders, or with a `focus` the part that bears on some files. What
    /// has not changed since the present [`HostCode`] is kept. With `relists`, files may have come
    /// or gone.
    pub(crate) fn read_host(
        &self,
        folders: &[PathBuf],
        focus: Option<&Focus>,
        relists: bool,
        spread: Spread<'_>,
        cancel: &Cancel,
    ) -> Result<HostCode, Cancelled> {
        if self.configs.ignores_files() {
            return Ok(HostCode::default());
        }
        let scan = Scan::renewed(&self.host.scan, self, folders, relists, spread);
        let leases = Mutex::new(FxHashMap::default());
        let open = |path: &Path| {
            leases.lock().entry(path.to_owned()).or_insert_with(|| self.disk.leases.take(path));
            self.read(path).ok()
        };
        let is_current =
            |file: &Arc<SourceFile>| open(file.path()).is_some_and(|now| Arc::ptr_eq(&now, file));
        let may_keep = scan.resolves_like(&self.host.scan);
        let program = scan.program(&open, cancel);
        let (readings, faults) = (Mutex::new(BTreeMap::new()), Mutex::new(Vec::new()));
        let read = |path: &Path| {
            let known = self
                .host
                .readings
                .get(path)
                .filter(|it| may_keep && it.inputs.iter().all(is_current));
            let fresh = || {
                let file = open(path)?;
                let _span = tracing::debug_span!("host", path = %path.display()).entered();
                let outcome = survive(path.display(), || program.read(&file));
                faults.lock().extend(outcome.is_none().then(|| super::check::failure_of(path)));
                outcome?.ok().map(Arc::new)
            };
            tracing::trace!(is_kept = known.is_some(), "host code");
            if let Some(reading) = known.cloned().or_else(fresh) {
                readings.lock().insert(path.to_owned(), reading);
            }
        };
        match focus {
            None => spread(&Vec::from_iter(scan.worth_reading().cloned()), &read),
            Some(focus) => focus.read(self, &scan, &|files| {
                spread(files, &read);
                let readings = readings.lock();
                files.iter().filter_map(|file| readings.get(file).cloned()).collect()
            }),
        }
        cancel.check()?;
        drop(program);
        let readings = readings.into_inner();
        let model = Host::assemble(&Vec::from_iter(readings.values().cloned()));
        let mut code = HostCode {
            scan,
            readings,
            leases: leases.into_inner(),
            model,
            shelf: if may_keep { Arc::clone(&self.host.shelf) } else { Arc::default() },
            faults: faults.into_inner(),
            ..HostCode::default()
        };
        self.link(&mut code);
        Ok(code)
    }

    fn link(&self, code: &mut HostCode) {
        let resolver = Resolver::new(self, &code.scan.tree);
        let mut pipelines = Vec::from_iter(code.model.pipelines.iter().map(|it| Pipeline {
            origin: it.file.clone(),
            api: it.api,
            layout: it.layout,
            locals: it.locals.clone(),
            links: it.shaders.iter().filter_map(|shader| resolver.link(shader, it)).collect(),
        }));
        let (stated, faults) = stated::pipelines(self, code);
        pipelines.extend(stated);
        let compiles = compiles::all(code, &pipelines, &resolver);
        for (index, pipeline) in pipelines.iter().enumerate() {
            for link in &pipeline.links {
                code.by_shader.entry(link.file.clone()).or_default().insert(index);
            }
        }
        (code.pipelines, code.compiles) = (pipelines, compiles);
        code.faults.extend(faults);
    }

    /// Takes a new reading. The changes name the shaders whose builds are different now.
    pub(crate) fn set_host(&mut self, code: HostCode) -> Changes {
        let (old, mut changes) = (&self.host.compiles, Changes::default());
        for shader in BTreeSet::from_iter(old.keys().chain(code.compiles.keys())) {
            let [old, new] = [old, &code.compiles].map(|all| {
                Vec::from_iter(
                    all.get(shader).into_iter().flatten().map(|it| (&it.arguments, &it.certainty)),
                )
            });
            if old != new {
                changes.note_rebuilt(shader);
            }
        }
        self.host = Arc::new(code);
        changes
    }
}
