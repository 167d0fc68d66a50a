//! What `layout` says, in the shape of its JSON. Every key here is a promise to users.

use serde::Serialize;

use crate::binding::Slot;

#[derive(Serialize)]
pub(super) struct Layout {
    /// The shader that a header is shown in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) includer: Option<String>,
    /// Every shader that it could be shown in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) includers: Vec<String>,
    pub(super) entries: Vec<Entry>,
}

#[derive(Serialize)]
pub(super) struct Entry {
    pub(super) name: Option<String>,
    pub(super) stage: Option<&'static str>,
    /// `dxc` or `fxc`.
    pub(super) compiler: String,
    /// Such as `5_0`. `None` where no profile names it.
    pub(super) model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) variant: Option<String>,
    pub(super) bindings: Vec<Binding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) push_constants: Vec<PushConstants>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) heap_accesses: Vec<HeapAccess>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) root_signature: Option<RootSignature>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) local_root_signature: Option<RootSignature>,
}

#[derive(Serialize)]
pub(super) struct Binding {
    pub(super) name: String,
    #[serde(flatten)]
    pub(super) place: Place,
    pub(super) used: bool,
    #[serde(rename = "use")]
    pub(super) certainty: Certainty,
    #[serde(flatten)]
    pub(super) facts: Option<Facts>,
}

#[derive(Serialize)]
pub(super) struct PushConstants {
    pub(super) name: String,
    #[serde(rename = "type")]
    pub(super) type_name: String,
    pub(super) size: Option<u64>,
    pub(super) members: Vec<Member>,
}

#[derive(Serialize)]
pub(super) struct HeapAccess {
    pub(super) heap: &'static str,
    /// The name of the file, without its folder.
    pub(super) file: String,
    pub(super) line: u32,
    #[serde(rename = "type")]
    pub(super) type_name: Option<String>,
    #[serde(rename = "use")]
    pub(super) certainty: Certainty,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Certainty {
    No,
    Possible,
    Certain,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Place {
    Direct3d {
        class: char,
        space: u32,
        register: Option<u32>,
        count: Option<u32>,
        implicit: bool,
        /// A missing define hides its register or its length.
        unknown: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        root_parameter: Option<Feed>,
        #[serde(skip_serializing_if = "Option::is_none")]
        dxil: Option<Dxil>,
    },
    Vulkan {
        set: Option<u32>,
        binding: Option<u32>,
        descriptor_type: String,
        /// `None` when unbounded.
        descriptor_count: Option<u32>,
        spirv: Spirv,
    },
}

/// What the declaration says, on either target.
#[derive(Serialize)]
pub(super) struct Facts {
    #[serde(rename = "type")]
    pub(super) type_name: String,
    pub(super) kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) element_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) element_count: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sample_count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) feedback_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sampler_type: Option<&'static str>,
    pub(super) rasterizer_ordered: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) coherence: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) stride: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) alignment: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) counter: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) size: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) members: Vec<Member>,
}

#[derive(Default, Serialize)]
pub(super) struct Member {
    pub(super) name: String,
    #[serde(rename = "type")]
    pub(super) type_name: String,
    /// From the start of the buffer or element. Within an array, that in its first element.
    pub(super) offset: Option<u64>,
    pub(super) size: Option<u64>,
    /// Its offset for the other API, where that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) other_offset: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) stride: Option<u64>,
    /// The first bit and the width.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) bits: Option<[u8; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) members: Vec<Member>,
}

#[derive(Serialize)]
pub(super) struct Feed {
    /// `None` for a static sampler.
    pub(super) index: Option<usize>,
    pub(super) table_offset: Option<u64>,
    pub(super) local: bool,
    #[serde(skip)]
    pub(super) description: String,
}

#[derive(Serialize)]
pub(super) struct Dxil {
    pub(super) id: u32,
    pub(super) class: u8,
    pub(super) kind: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) component_type: Option<u32>,
    pub(super) operation: &'static str,
    pub(super) opcode: u32,
    /// Lower bound, upper bound or -1, space and class.
    pub(super) res_bind: Option<[i64; 4]>,
    pub(super) properties: Option<[u32; 2]>,
    pub(super) load_types: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Spirv {
    #[serde(rename = "type")]
    pub(super) type_name: String,
    pub(super) storage_class: &'static str,
    pub(super) writable: bool,
    #[serde(flatten)]
    pub(super) image: Option<SpirvImage>,
}

#[derive(Serialize)]
pub(super) struct SpirvImage {
    pub(super) dimension: &'static str,
    pub(super) depth: u8,
    pub(super) arrayed: bool,
    pub(super) multisampled: bool,
    pub(super) sampled: u8,
    pub(super) format: &'static str,
}

#[derive(Serialize)]
pub(super) struct RootSignature {
    pub(super) cost: u64,
    pub(super) parameters: Vec<Parameter>,
    pub(super) static_samplers: Vec<Range>,
}

#[derive(Serialize)]
pub(super) struct Parameter {
    pub(super) index: usize,
    pub(super) kind: String,
    pub(super) visibility: &'static str,
    pub(super) cost: u64,
    pub(super) ranges: Vec<Range>,
}

#[derive(Serialize)]
pub(super) struct Range {
    pub(super) class: char,
    pub(super) space: u32,
    pub(super) register: u32,
    pub(super) count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) table_offset: Option<u64>,
    #[serde(skip)]
    pub(super) slot: Slot,
}
