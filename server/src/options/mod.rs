//! What the flags of DXC and FXC say about bindings. Every other flag leaves no trace here.

mod engine;
mod flags;
mod parse;
mod profile;
mod release;
mod toolchain;
mod vulkan;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use engine::{Engine, KeywordSet, UnityProgram};
pub(crate) use flags::{flag_shape, is_meaningful, run_together, sources};
pub(crate) use parse::{FlagError, Flags};
pub(crate) use profile::{Profile, RootSignatureVersion, ShaderModel, Stage};
pub(crate) use release::{DxcVersion, Release};
pub(crate) use toolchain::{Compiler, Toolchain};
pub(crate) use vulkan::{RegisterMapping, SetBinding, Shift, VulkanLayout, VulkanOptions};

use crate::source::Location;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Options {
    /// `-T`. Without it, entry points and their stages are inferred.
    pub(crate) profile: Option<Profile>,
    /// `-T fx_5_0` or the like: the entry points are those that the file's passes compile.
    pub(crate) is_effect: bool,
    /// `-E`
    pub(crate) entry: Option<String>,
    /// `-D`, in order: the name with any parameters, and the replacement (`1` if none is given).
    pub(crate) defines: Vec<(String, String)>,
    /// The defines of a permutation, or Unity's keywords that are on.
    pub(crate) switched: Vec<(String, String)>,
    pub(crate) engine: Engine,
    pub(crate) unity_program: Option<Arc<UnityProgram>>,
    /// `-I`, in order.
    pub(crate) include_folders: Vec<PathBuf>,
    /// `-HV`, as `__HLSL_VERSION` gives it.
    pub(crate) language_version: Option<u32>,
    /// `-enable-16bit-types`
    pub(crate) native_16_bit_types: bool,
    /// `-Zpr`
    pub(crate) row_major: bool,
    /// `-Od`, `-O0`, `-fcgl`, or an `-Oconfig` without the usual passes.
    pub(crate) unoptimized: bool,
    /// `-Gis`
    pub(crate) strict_floats: bool,
    /// The semantics that `-precise-output` names.
    pub(crate) precise_outputs: Vec<String>,
    /// `-Gec`
    pub(crate) backward_compatible: bool,
    /// `-Vd`
    pub(crate) skip_validation: bool,
    /// `-flegacy-macro-expansion`, which is what FXC always does.
    pub(crate) legacy_macro_expansion: bool,
    /// `-flegacy-resource-reservation`
    pub(crate) legacy_resource_reservation: bool,
    /// FXC's `-enable_unbounded_descriptor_tables`
    pub(crate) unbounded_tables: bool,
    /// FXC's `-matchUAVs` or `-mergeUAVs`: implicit `u` registers follow another compiled shader.
    pub(crate) uavs_follow_template: bool,
    /// `-auto-binding-space`
    pub(crate) auto_binding_space: Option<u32>,
    /// `-binding-table-define` or `-import-binding-table`: registers may come from elsewhere.
    pub(crate) binding_table: bool,
    /// The functions that `-exports` keeps, by their names in the source.
    pub(crate) exports: Vec<String>,
    /// `-export-shaders-only`
    pub(crate) export_shaders_only: bool,
    /// `-default-linkage`
    pub(crate) default_linkage: Option<Linkage>,
    /// `-rootsig-define`
    pub(crate) root_signature_define: Option<String>,
    /// `-force-rootsig-ver`
    pub(crate) root_signature_version: RootSignatureVersion,
    /// `-Qstrip_rootsignature`
    pub(crate) strip_root_signature: bool,
    /// The root signature that the host builds, which no flag can give.
    pub(crate) host_root_signature: Option<HostRootSignature>,
    pub(crate) toolchain: Toolchain,
    /// The `compiler` setting. Without a release of DXC here, an error must hold in every release.
    pub(crate) compiler: Option<Compiler>,
    /// Replaces the usual [`Self::dxc_version`], to see what another release makes of the text.
    pub(crate) assumed_version: Option<DxcVersion>,
    /// The resources, by name, whose uses decide between a warning and an error. Those uses
    /// are worth the time of an experiment.
    pub(crate) contested: Vec<String>,
    /// The setting, a profile or a flag chose the toolchain. If not, the text may still call for FXC.
    pub(crate) toolchain_is_chosen: bool,
}

impl Options {
    /// Whether the SPIR-V module lists every resource for the entry point, used or not.
    pub(crate) fn preserves_bindings(&self) -> bool {
        self.toolchain.vulkan().is_some_and(|flags| {
            // Only since SPIR-V 1.4 do descriptors belong to an entry point's interface.
            flags.preserve_bindings || flags.preserve_interface && flags.spirv_minor_version >= 4
        })
    }

    /// Whether a value may stay in the SPIR-V module just because a variable holds it.
    pub(crate) fn keeps_variables(&self) -> bool {
        self.toolchain.vulkan().is_some_and(|flags| {
            // DXC 1.9 drops such values although it describes the variables.
            self.unoptimized || flags.describes_variables && !self.follows(Release::V1_9_2602)
        })
    }

    /// The same flags, given to FXC, whose language is the oldest that DXC knows.
    pub(crate) fn for_fxc(self) -> Self {
        Self {
            toolchain: Toolchain::Fxc,
            legacy_macro_expansion: true,
            language_version: Some(2016),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Linkage {
    Internal,
    External,
}

/// A flag that a shader's text suggests, that was not given, and that would change a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LikelyFlag {
    Spirv,
    Enable16BitTypes,
}

/// The `root-signature` key of the configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HostRootSignature {
    pub(crate) text: String,
    /// Where the value is written, between its quotes. Editor settings have no such place.
    pub(crate) location: Option<Location>,
}
