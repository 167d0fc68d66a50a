//! The few words by which host code shows that it has to do with shaders.

use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::{MAX_HEADER_BYTES, MAX_SOURCE_BYTES};
use crate::source::{SourceFile, Symbol};

pub(super) const COMPILED: [&str; 5] = [".cso", ".spv", ".spirv", ".dxil", ".dxbc"];
pub(super) const SOURCES: [&str; 2] = [".hlsl", ".fx"];

/// A file that holds none of these, and no shader's name, is not read for its own sake.
const MARKS: [&str; 14] = [
    "ROOT_SIGNATURE",
    "RootSignature",
    "D3D12_DESCRIPTOR_RANGE",
    "D3D12_ROOT_",
    "D3D12_SHADER_",
    "PIPELINE_STATE_DESC",
    "PIPELINE_STATE_STREAM",
    "STATE_OBJECT_DESC",
    "D3DCompile",
    "DescriptorSetLayout",
    "PipelineLayout",
    "VK_SHADER_STAGE_",
    "ShaderStageFlag",
    "PipelineCreateInfo",
];

const DEVICES: [&str; 3] = ["D3D11CreateDevice", "D3D12CreateDevice", "D3D11On12CreateDevice"];
/// DXC's flags that give a register another Vulkan binding than its number.
const SHIFTS: [&str; 7] = [
    "fvk-b-shift",
    "fvk-s-shift",
    "fvk-t-shift",
    "fvk-u-shift",
    "fvk-bind-",
    "-vkbr",
    "auto-binding-space",
];
/// The last is ShaderMake's way to give one of the others.
const PACKINGS: [&str; 4] =
    ["fvk-use-dx-layout", "fvk-use-scalar-layout", "fvk-use-gl-layout", "vulkanMemoryLayout"];

const NO_FORMATS: &str = "fspv-use-unknown-image-format";
pub(super) const ALIGNED_VECTORS: &str = "GLM_FORCE_DEFAULT_ALIGNED_GENTYPES";

/// What a quick search of a file's text shows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Signs {
    /// It is C++ that may make a layout or a pipeline, or hand a shader to code that does.
    pub(crate) is_worth_reading: bool,
    pub(crate) makes_device: bool,
    pub(crate) shifts_bindings: bool,
    pub(crate) packs_tightly: bool,
    pub(crate) drops_formats: bool,
    pub(crate) aligns_vectors: bool,
}

impl Signs {
    pub(crate) fn of(file: &SourceFile) -> Self {
        static SEARCH: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
            let names = COMPILED.iter().chain(&SOURCES).map(|extension| format!("{extension}\""));
            let words =
                [&MARKS[..], &DEVICES, &SHIFTS, &PACKINGS, &[NO_FORMATS, ALIGNED_VECTORS]].concat();
            AhoCorasick::new(names.chain(words.into_iter().map(str::to_owned))).ok()
        });
        let (mut signs, path, text) = (Self::default(), file.path(), file.text());
        for found in SEARCH.iter().flat_map(|search| search.find_iter(text)) {
            match &text[found.range()] {
                word if SHIFTS.contains(&word) => signs.shifts_bindings = true,
                word if PACKINGS.contains(&word) => signs.packs_tightly = true,
                NO_FORMATS => signs.drops_formats = true,
                ALIGNED_VECTORS => signs.aligns_vectors = !path.iter().any(|it| it == "glm"),
                word if DEVICES.contains(&word) => {
                    signs.makes_device = true;
                    signs.is_worth_reading |= word == DEVICES[0];
                }
                _ => signs.is_worth_reading = true,
            }
        }
        if signs != Self::default() {
            let kind = HostFileKind::of(path).filter(|_| !is_api_header(path));
            signs.makes_device &= kind.is_some();
            signs.is_worth_reading &= match kind {
                Some(HostFileKind::Source) => text.len() <= MAX_SOURCE_BYTES,
                Some(HostFileKind::Header) => text.len() <= MAX_HEADER_BYTES,
                None => false,
            };
        }
        signs
    }
}

fn without_ending<'a>(name: &'a str, endings: &[&str]) -> Option<&'a str> {
    endings.iter().find_map(|ending| {
        let (stem, tail) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        tail.eq_ignore_ascii_case(ending).then_some(stem)
    })
}

/// `a/b` for `a/b.cso`.
pub(crate) fn compiled_stem(name: &str) -> Option<&str> {
    without_ending(name, &COMPILED)
}

pub(super) fn is_source_name(name: &str) -> bool {
    without_ending(name, &SOURCES).is_some()
}

pub(super) fn is_shader_name(name: &str) -> bool {
    compiled_stem(name).is_some() || is_source_name(name)
}

macro_rules! is_one_of {
    ($symbol:expr, $($name:literal)*) => { const { [$(Symbol::of($name)),*] }.contains(&$symbol) };
}

/// The calls that matter although they need not name one of the prelude's types.
pub(super) fn is_api_call(name: Symbol) -> bool {
    is_one_of!(name, "D3D12SerializeRootSignature" "D3D12SerializeVersionedRootSignature"
        "D3DX12SerializeVersionedRootSignature" "CreateRootSignature" "CreateGraphicsPipelineState"
        "CreateComputePipelineState" "CreatePipelineState" "CreateStateObject" "D3DCompileFromFile"
        "D3D11CreateDevice" "D3D11CreateDeviceAndSwapChain" "vkCreateDescriptorSetLayout"
        "vkCreatePipelineLayout" "vkCreateGraphicsPipelines" "vkCreateComputePipelines")
}

/// Fields that only the descriptions of layouts and pipelines have.
pub(super) fn is_layout_field(name: Symbol) -> bool {
    is_one_of!(name, "ParameterType" "RangeType" "NumParameters" "ShaderRegister" "pShaderBytecode"
        "pRootSignature" "Desc_1_0" "Desc_1_1" "descriptorType" "stageFlags" "module" "pSetLayouts")
}

/// The calls of a command list that name a layout.
pub(super) fn is_binding_call(name: Symbol) -> bool {
    is_one_of!(name, "SetGraphicsRootSignature" "SetComputeRootSignature" "vkCmdPushConstants")
}

/// What follows the stage in the names of Direct3D 11's calls that fill a stage's slots. The classes
/// come in the order `b`, `t`, `u`.
pub(super) const SLOT_SETTERS: [&str; 4] =
    ["SetConstantBuffers", "SetShaderResources", "SetUnorderedAccessViews", "SetShader"];
pub(super) const DRAWS: [&str; 9] = [
    "Draw",
    "DrawIndexed",
    "DrawInstanced",
    "DrawIndexedInstanced",
    "DrawInstancedIndirect",
    "DrawIndexedInstancedIndirect",
    "DrawAuto",
    "Dispatch",
    "DispatchIndirect",
];

/// The calls that make or fill a buffer or an image, or hand one to shaders.
pub(super) fn is_supply_call(name: &str) -> bool {
    matches!(
        name,
        "CreateBuffer"
            | "UpdateSubresource"
            | "Map"
            | "vkCreateImageView"
            | "vkUpdateDescriptorSets"
    ) || name.starts_with("Create") && name.ends_with("Shader")
        || name.get(2..).is_some_and(|suffix| SLOT_SETTERS.contains(&suffix))
}

/// Whether the header is a copy of an SDK's, for which the prelude stands.
pub(super) fn is_api_header(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = name.split('.').next().unwrap_or_default();
    let is_in = |folder: &str| path.parent().is_some_and(|it| it.iter().any(|it| it == folder));
    let is_generated_vulkan = stem.strip_prefix("vulkan_").is_some_and(|rest| {
        ["core", "raii", "structs", "enums", "handles", "funcs", "win32", "beta"].contains(&rest)
    });
    let is_system = ["d3d11", "d3d12", "d3dcommon", "d3dcompiler", "dxcapi", "directxmath", "volk"];
    is_system.contains(&stem.trim_end_matches(['_', '3', '4'])) && name.ends_with(".h")
        || stem.starts_with("d3dx12")
        || stem.starts_with("dxgi1_")
        || stem == "vulkan" && is_in("vulkan")
        || is_generated_vulkan
        || is_in("glm")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum HostFileKind {
    Source,
    Header,
}

impl HostFileKind {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "cpp" | "cc" | "cxx" | "c" => Some(Self::Source),
            "h" | "hpp" | "hxx" | "hh" | "inl" => Some(Self::Header),
            _ => None,
        }
    }
}
