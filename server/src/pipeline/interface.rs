//! What one entry point of one build needs from its host. Only what it uses is listed.

use std::sync::Arc;

use super::{DescriptorSummary, PipelineLayout};
use crate::binding::Slot;
use crate::data::{BufferKind, DataLayout, DataMember, Packing, Reads};
use crate::options::{LikelyFlag, SetBinding, Stage};
use crate::rootsig::RootFlag;
use crate::shader::{Kind, Use};
use crate::source::{Location, Symbol};

#[derive(Clone)]
pub(crate) struct ShaderInterface {
    pub(crate) entry: String,
    pub(crate) stage: Stage,
    /// Only a name suggests the stage, or nothing at all.
    pub(crate) stage_is_guess: bool,
    /// The entry point's name.
    pub(crate) site: Location,
    /// In the order of their declarations.
    pub(crate) bindings: Vec<UsedBinding>,
    /// Vulkan's view, with counters and heaps. Without `-spirv`, only what `vk::binding` places.
    pub(crate) descriptors: Vec<Arc<DescriptorSummary>>,
    /// With `-spirv`, the push constants, if the entry point reads any.
    pub(crate) push_constants: Option<PushBlock>,
    /// The members of buffers that some entry point of its unit reads or writes.
    pub(crate) reads: Arc<Reads>,
    /// With `-spirv` and no `-fvk-*-shift`, the highest register number in its unit.
    pub(crate) unshifted_span: Option<u32>,
    /// The root flags that the entry point cannot run without.
    pub(crate) needed_flags: Vec<RootFlag>,
    /// The layout that the shader's text or its configuration gives it.
    pub(crate) layout: Option<PipelineLayout>,
    /// The layouts that the host's C++ gives it. Only an editor's view has them, and there the first
    /// stands in for a `layout` that is missing.
    pub(crate) host_layouts: Vec<PipelineLayout>,
    /// The compiler is sure to hold the entry point against that very layout.
    pub(crate) is_enforced: bool,
    /// The entry point is compiled together with others, which share its registers.
    pub(crate) is_in_library: bool,
    /// A flag that was not given, and under which Direct3D's rules would not apply.
    pub(crate) likely_target: Option<LikelyFlag>,
    /// The sorted names of all resources that its unit declares without a register, used or not.
    pub(crate) implicit_names: Arc<[Symbol]>,
}

#[derive(Clone)]
pub(crate) struct PushBlock {
    pub(crate) name: String,
    pub(crate) site: Location,
    /// The members that are read, each with its bytes, as far as those are known.
    pub(crate) members: Vec<(String, std::ops::Range<u64>)>,
    pub(crate) data: Option<BufferData>,
}

/// What a buffer holds.
#[derive(Clone)]
pub(crate) struct BufferData {
    pub(crate) name: String,
    pub(crate) site: Location,
    pub(crate) kind: BufferKind,
    /// As Direct3D packs it, whatever the build's target.
    pub(crate) layout: Arc<DataLayout>,
    /// A flag that was not given would narrow some of its numbers.
    pub(crate) is_width_in_doubt: bool,
}

impl BufferData {
    pub(crate) fn packed(&self, packing: Packing) -> Arc<DataLayout> {
        self.layout.packed(self.kind, packing)
    }

    /// The end of its last member.
    pub(crate) fn end(&self, packing: Packing) -> Option<u64> {
        let packed = Some(self.packed(packing)).filter(|it| it.is_whole())?;
        Some(packed.members().iter().map(DataMember::end).max().unwrap_or(packed.size))
    }
}

impl ShaderInterface {
    pub(crate) fn buffers(&self) -> impl Iterator<Item = &BufferData> {
        let pushed = self.push_constants.iter().map(|it| &it.data);
        self.bindings.iter().map(|it| &it.resource.data).chain(pushed).flatten()
    }
}

#[derive(Clone)]
pub(crate) struct UsedBinding {
    /// Shared by the entry points of a unit, so that many of them do not multiply the memory.
    pub(crate) resource: Arc<ResourceSummary>,
    pub(crate) place: Place,
    pub(crate) usage: Use,
    pub(crate) counter: Use,
    /// The compiler certainly keeps the resource, and certainly at this place.
    pub(crate) proven: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Register(Slot),
    Binding(SetBinding),
    Unknown,
}

/// What a resource's declaration says, whichever entry point uses it.
#[derive(Clone)]
pub(crate) struct ResourceSummary {
    pub(crate) name: String,
    /// How a message names the resource.
    pub(crate) title: String,
    /// As HLSL writes it, without array dimensions.
    pub(crate) type_name: String,
    pub(crate) name_site: Location,
    /// The resource's register, or else its name.
    pub(crate) site: Location,
    /// The text in a macro's definition that `site` comes from.
    pub(crate) spelling: Option<Location>,
    pub(crate) kind: Kind,
    /// It is a `SamplerComparisonState`.
    pub(crate) compares: bool,
    pub(crate) is_unbounded: bool,
    /// Direct3D's compiler picks its register, and the host may count on the number. An effect's
    /// resources are bound by name, and the texture behind a sampler by the sampler's number.
    pub(crate) is_implicit: bool,
    /// The size of a constant buffer.
    pub(crate) bytes: Option<u64>,
    /// A member of a constant buffer is an array, or has one.
    pub(crate) holds_array: bool,
    pub(crate) members: Vec<BufferMember>,
    pub(crate) data: Option<BufferData>,
    /// A flag that was not given, and under which `bytes` would be smaller.
    pub(crate) likely_width: Option<LikelyFlag>,
}

#[derive(Clone, Copy)]
pub(crate) struct BufferMember {
    pub(crate) name: Symbol,
    /// The offset of the byte after it.
    pub(crate) end: Option<u64>,
    pub(crate) holds_array: bool,
}

impl ResourceSummary {
    /// The buffer as if it had only some of its members, each where it is.
    pub(crate) fn with_members(&self, is_kept: impl Fn(Symbol) -> bool) -> Self {
        let members = Vec::from_iter(self.members.iter().copied().filter(|it| is_kept(it.name)));
        Self {
            bytes: members.iter().try_fold(0, |last, it| Some(it.end?.max(last))),
            holds_array: members.iter().any(|it| it.holds_array),
            members,
            ..self.clone()
        }
    }
}

impl UsedBinding {
    pub(crate) fn slot(&self) -> Option<Slot> {
        if let Place::Register(slot) = self.place { Some(slot) } else { None }
    }
}
