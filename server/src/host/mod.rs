//! Reads the layouts and pipelines that a program's C++ makes, with no compiler and no SDK.
//!
//! Invariant: a layout is called complete only if every value that decides what it binds is known,
//! and a shader is paired with it only if the code hands both to one pipeline. Nothing here knows
//! an engine: only the APIs' own types are built in, and wrappers are followed through their bodies.
//! Nothing here does I/O.
//!
//! `cpp` parses, `machine` runs each file into a [`Reading`], and `assemble` joins the readings.

mod assemble;
mod cpp;
mod machine;
mod mentions;
mod reading;
mod sketch;
#[cfg(test)]
mod tests;
mod tree;
mod vocabulary;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;

pub(crate) use assemble::{Host, HostLayout, HostPipeline, HostShader, LayoutId, Supply};
pub(crate) use mentions::Mentions;
pub(crate) use reading::{Api, Bytecode, Compile, Reading, SupplyPlace};
pub(crate) use sketch::{StructSketch, is_uploaded};
pub(crate) use tree::{Tree, best, parts_of, shared_head, shared_tail, stem_of};
pub(crate) use vocabulary::{HostFileKind, Signs, compiled_stem};

use self::cpp::Unit;
use self::machine::Purpose;
use crate::data::DataLayout;
use crate::source::{Cancel, Cancelled, Files, Include, IncludeError, Location, SourceFile};

/// Larger headers are whole libraries, or generated tables.
const MAX_HEADER_BYTES: usize = 512 << 10;
const MAX_SOURCE_BYTES: usize = 2 << 20;

pub(crate) struct HostStruct {
    /// Its `{`, by which it is known.
    pub(crate) brace: Location,
    pub(crate) layout: Arc<DataLayout>,
}

#[derive(Default)]
pub(crate) struct Structs {
    pub(crate) all: Vec<HostStruct>,
    /// Every file that was read for them.
    pub(crate) inputs: Vec<Arc<SourceFile>>,
}

/// The C++ of a workspace, for as long as it does not change.
pub(crate) struct Program<'a> {
    tree: &'a Tree,
    open: &'a (dyn Fn(&Path) -> Option<Arc<SourceFile>> + Sync),
    cancel: &'a Cancel,
    /// A build script defines the macro by which GLM aligns its vectors.
    pub(crate) aligns_vectors: bool,
    /// The units that others have asked for a function's body.
    companions: DashMap<PathBuf, Arc<OnceLock<Option<Arc<Unit>>>>>,
}

impl<'a> Program<'a> {
    pub(crate) fn new(
        tree: &'a Tree,
        open: &'a (dyn Fn(&Path) -> Option<Arc<SourceFile>> + Sync),
        cancel: &'a Cancel,
    ) -> Self {
        Self { tree, open, cancel, aligns_vectors: false, companions: DashMap::new() }
    }

    pub(crate) fn read(&self, file: &Arc<SourceFile>) -> Result<Reading, Cancelled> {
        let known = self.companions.get(file.path()).and_then(|slot| slot.get()?.clone());
        let unit = known.map_or_else(|| Unit::read(file, self, self.cancel).map(Arc::new), Ok)?;
        machine::read(unit, Purpose::Layouts, self)
    }

    /// Runs the functions that make buffers and images, and hand them to shaders.
    pub(crate) fn read_supplies(&self, file: &Arc<SourceFile>) -> Result<Reading, Cancelled> {
        machine::read(Arc::new(Unit::read(file, self, self.cancel)?), Purpose::Supplies, self)
    }

    /// The structs of `file`, which is `root` or is included by it.
    pub(crate) fn structs(
        &self,
        root: &Arc<SourceFile>,
        file: &Path,
    ) -> Result<Structs, Cancelled> {
        if root.text().len() > MAX_SOURCE_BYTES {
            return Ok(Structs::default());
        }
        machine::structs(&Arc::new(Unit::read(root, self, self.cancel)?), file, self)
    }

    /// The nearest source files that are named after a header, if they are worth reading.
    fn companions(&self, header: &SourceFile) -> Vec<Arc<Unit>> {
        let name = header.path().file_name().unwrap_or_default().to_string_lossy();
        let sources = self
            .tree
            .namesakes(&name)
            .iter()
            .filter(|it| HostFileKind::of(it) == Some(HostFileKind::Source));
        let nearest = tree::best(sources, |it| {
            (tree::shared_head(it, header.path()), it.parent() == header.path().parent())
        });
        let [only] = nearest[..] else { return Vec::new() };
        let slot = Arc::clone(&self.companions.entry(only.clone()).or_default());
        let read = || {
            let file = (self.open)(only).filter(|it| Signs::of(it).is_worth_reading)?;
            Unit::read(&file, self, self.cancel).ok().map(Arc::new)
        };
        Vec::from_iter(slot.get_or_init(read).clone())
    }
}

impl Files for Program<'_> {
    fn include(&self, include: &Include<'_>) -> Result<Arc<SourceFile>, IncludeError> {
        let ends = include.includers.first().zip(include.includers.last());
        let path =
            ends.and_then(|(root, last)| self.tree.header(include.name, last.path(), root.path()));
        let file = path.and_then(self.open);
        file.filter(|file| file.text().len() <= MAX_HEADER_BYTES).ok_or(IncludeError::NotFound)
    }
}
