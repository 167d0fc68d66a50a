//! What running one file has shown. Handles that came from other functions are not resolved yet.

use std::sync::Arc;

use super::cpp::Unit;
use crate::binding::Class;
use crate::options::Stage;
use crate::pipeline::{Command, DescriptorBinding, Given, PushRange};
use crate::source::{Location, SourceFile, Symbol};

pub(crate) struct Reading {
    pub(crate) file: Arc<SourceFile>,
    /// Every file that was read for it.
    pub(crate) inputs: Vec<Arc<SourceFile>>,
    pub(super) layouts: Vec<Draft>,
    pub(super) pipelines: Vec<DraftPipeline>,
    /// The handles that each run has left in members and globals.
    pub(super) stores: Vec<(Slot, Handle)>,
    pub(super) commands: Vec<(Handle, Command)>,
    /// Only where supplies were asked for.
    pub(super) supplies: Vec<DraftSupply>,
    /// Each buffer that is filled from a struct, with the `{` of that struct.
    pub(super) fills: Vec<(Handle, Location)>,
    pub(crate) compiles: Vec<Arc<Compile>>,
    /// The highest feature level that each Direct3D 11 device is asked for, as `0xb000` for 11_0.
    pub(crate) feature_levels: Vec<Given<Option<u32>>>,
}

pub(super) struct Draft {
    /// Where it is finished, at the caller of any helper.
    pub(super) site: Location,
    /// The call of the API.
    pub(super) creation: Location,
    pub(super) content: Content,
    /// The first thing that was not understood.
    pub(super) gap: Option<Location>,
    /// The variables and fields that its handle was put in.
    pub(super) names: Vec<Symbol>,
}

pub(super) enum Content {
    /// The text of a root signature, each piece with the C++ that it stands for.
    Signature {
        pieces: Vec<(String, Location)>,
        remarks: Remarks,
    },
    SetLayout(Given<Vec<DescriptorBinding>>),
    PipelineLayout {
        sets: Given<Vec<Handle>>,
        push_constants: Vec<PushRange>,
    },
    Resource(Resource),
}

/// A buffer of Direct3D 11, or a view of a Vulkan image.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Resource {
    pub(crate) stride: Option<Given<u32>>,
    /// Without `VK_FORMAT_`.
    pub(crate) format: Option<Given<String>>,
}

/// Where the host puts a resource.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SupplyPlace {
    Register {
        stage: Stage,
        class: Class,
        number: u32,
    },
    /// A binding of some set. `None` if the number is unknown.
    StorageImage(Option<u32>),
}

#[derive(PartialEq)]
pub(super) struct DraftSupply {
    pub(super) place: SupplyPlace,
    pub(super) resource: Handle,
    /// The shader of the place's stage at the draw or dispatch.
    pub(super) shader: Handle,
}

/// What is known of a root signature besides its text.
#[derive(Clone, Default)]
pub(crate) struct Remarks {
    /// The filter of a static sampler is unknown, and so whether it compares.
    pub(crate) lacks_filters: bool,
    /// The count of parameters, if their array has more.
    pub(crate) short_parameters: Option<Location>,
    /// The count of static samplers, if it is 0 or their array has more.
    pub(crate) short_samplers: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Api {
    Direct3d12,
    Vulkan,
}

pub(super) struct DraftPipeline {
    pub(super) api: Api,
    pub(super) layout: Handle,
    /// The local root signatures of a state object.
    pub(super) locals: Vec<Handle>,
    pub(super) shaders: Vec<DraftShader>,
}

pub(super) struct DraftShader {
    pub(super) code: Handle,
    /// A library has none.
    pub(super) stage: Option<Stage>,
    /// Empty for all, or where the bytecode has just one.
    pub(super) entries: Vec<String>,
}

/// A member of an object of a class, or with no owner a global.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub(super) owner: Option<u64>,
    pub(super) path: u64,
    /// The name of the global, or of the outermost member.
    pub(super) name: Option<Symbol>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Handle {
    /// An index into [`Reading::layouts`].
    Layout(usize),
    Code(Bytecode),
    /// One of these, as chosen at run time.
    Choice(Vec<Bytecode>),
    /// Whatever the first of these that is ever written holds.
    Stored(Vec<Slot>),
    Unknown,
}

/// How the host names a compiled shader.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Bytecode {
    /// An array from a generated header.
    Variable(String),
    /// The end of the path of a compiled file.
    File(String),
    Source(Arc<Compile>),
}

/// A shader that the host compiles itself. What we could not read is `None`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Compile {
    /// The end of its path.
    pub(crate) path: String,
    pub(crate) entry: Option<String>,
    pub(crate) profile: Option<String>,
    pub(crate) defines: Option<Vec<(String, String)>>,
    /// The `D3DCOMPILE_` flags.
    pub(crate) flags: Option<u32>,
    pub(crate) site: Location,
}

impl Reading {
    /// How much has been recorded of layouts and their use.
    pub(super) fn count(&self) -> usize {
        self.layouts.len() + self.pipelines.len() + self.commands.len() + self.compiles.len()
    }

    pub(super) fn of(unit: &Unit) -> Self {
        let (inputs, layouts, pipelines, stores, commands) = Default::default();
        let (supplies, fills, compiles, feature_levels) = Default::default();
        let file = Arc::clone(&unit.file);
        let mut reading = Self {
            file,
            inputs,
            layouts,
            pipelines,
            stores,
            commands,
            supplies,
            fills,
            compiles,
            feature_levels,
        };
        reading.note_inputs(unit);
        reading
    }

    /// The names of the members and globals whose handles it uses, but does not make.
    pub(crate) fn imports(&self) -> impl Iterator<Item = Symbol> {
        let is_foreign = |slots: &&[Slot]| !self.stores.iter().any(|(it, _)| slots.contains(it));
        self.used_slots().filter(is_foreign).filter_map(|slots| slots.first()?.name)
    }

    /// The names of those whose handles it makes, and that other files are likely to use.
    pub(crate) fn exports(&self) -> impl Iterator<Item = Symbol> {
        let is_used = |(slot, handle): &&(Slot, Handle)| {
            slot.owner.is_some()
                && (self.used_slots().any(|slots| slots.contains(slot))
                    || self.used_handles().any(|it| it == handle))
        };
        self.stores.iter().filter(move |it| !is_used(it)).filter_map(|(slot, _)| slot.name)
    }

    fn used_handles(&self) -> impl Iterator<Item = &Handle> {
        let in_pipelines = self.pipelines.iter().flat_map(|it| {
            it.shaders.iter().map(|shader| &shader.code).chain([&it.layout]).chain(&it.locals)
        });
        let sets = self.layouts.iter().flat_map(|draft| match &draft.content {
            Content::PipelineLayout { sets, .. } => &sets.value[..],
            Content::Signature { .. } | Content::SetLayout(_) | Content::Resource(_) => &[],
        });
        in_pipelines.chain(sets).chain(self.commands.iter().map(|(handle, _)| handle))
    }

    fn used_slots(&self) -> impl Iterator<Item = &[Slot]> {
        self.used_handles().filter_map(|handle| match handle {
            Handle::Stored(slots) => Some(&slots[..]),
            _ => None,
        })
    }

    pub(super) fn note_inputs(&mut self, unit: &Unit) {
        self.inputs.extend(unit.code.included().chain([&unit.file]).cloned());
        self.inputs.sort_by_key(Arc::as_ptr);
        self.inputs.dedup_by(|a, b| Arc::ptr_eq(a, b));
    }
}
