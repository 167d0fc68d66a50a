//! The rules. A new one takes a file and a line of the table below. A rule's doc comment is the page
//! that users read, and a test runs the example in it.
//!
//! Invariant: a finding is an error only where the compiler is known to reject the shader with these flags.

macro_rules! declare_rule {
    ($(#[doc = $line:literal])* $constant:ident = $name:literal, $severity:ident) => {
        $(#[doc = $line])*
        pub(crate) static $constant: super::Rule = super::Rule {
            name: $name,
            severity: super::Severity::$severity,
            documentation: concat!($($line, "\n"),*),
        };
    };
}

/// Declares each module of rules, and makes the table of its rules and its checks.
macro_rules! rules {
    ($($module:ident: [$($rule:ident),+] $(, $scope:ident($check:ident))*;)*) => {
        $(mod $module; pub(crate) use $module::{$($rule),+};)*

        /// In the order of the manual.
        pub(crate) static RULES: &[&Rule] = &[$($(&$rule),+),*];
        const CHECKS: &[Check] = &[$($(Check::$scope($module::$check),)*)*];
    };
}

rules! {
    register_overlap: [REGISTER_OVERLAP], Direct3d(check);
    register_shared: [REGISTER_SHARED], Direct3d(check);
    register_wrong_class: [REGISTER_WRONG_CLASS], Declarations(check), Direct3d(check_stage);
    register_syntax: [REGISTER_SYNTAX], Declarations(check);
    register_exhausted: [REGISTER_EXHAUSTED], Direct3d(check);
    register_limit: [REGISTER_LIMIT, REGISTER_RENDER_TARGET, REGISTER_FEATURE_LEVEL], Direct3d(check);
    register_ignored: [REGISTER_IGNORED], Declarations(check);
    register_unstable: [REGISTER_UNSTABLE], Direct3d(check);
    register_sampler_texture: [REGISTER_SAMPLER_TEXTURE], Direct3d(check);
    rootsig_text: [ROOTSIG_SYNTAX, ROOTSIG_INVALID, ROOTSIG_OVERLAP], Signature(check), Direct3d(check_placement), Direct3d(check_late_words);
    rootsig_unbound: [ROOTSIG_UNBOUND], Pairing(check);
    rootsig_visibility: [ROOTSIG_VISIBILITY], Pairing(check);
    rootsig_root_descriptor: [ROOTSIG_ROOT_DESCRIPTOR], Pairing(check);
    rootsig_cost: [ROOTSIG_COST], Signature(check);
    rootsig_constants_size: [ROOTSIG_CONSTANTS_SIZE], Pairing(check);
    rootsig_heap_flag: [ROOTSIG_HEAP_FLAG], Pairing(check);
    rootsig_sampler: [ROOTSIG_SAMPLER], Pairing(check);
    rootsig_runtime: [ROOTSIG_RUNTIME], Signature(check_text), Pairing(check);
    rootsig_unused: [ROOTSIG_UNUSED], Direct3d(check);
    counter_direction: [COUNTER_DIRECTION], Direct3d(check);
    cbuffer_packoffset: [CBUFFER_PACKOFFSET], Shader(check);
    cbuffer_size: [CBUFFER_SIZE], Shader(check);
    cbuffer_loose_const: [CBUFFER_LOOSE_CONST], Shader(check);
    cbuffer_padding_array: [CBUFFER_PADDING_ARRAY], Shader(check);
    index_nonuniform: [INDEX_NONUNIFORM], Shader(check);
    vk_binding_conflict: [VK_BINDING_CONFLICT], Shader(check);
    vk_shift_overrun: [VK_SHIFT_OVERRUN], Vulkan(check);
    vk_invalid: [VK_INVALID], Vulkan(check);
    vk_array_flattened: [VK_ARRAY_FLATTENED], Vulkan(check);
    vk_push_constant_size: [VK_PUSH_CONSTANT_SIZE], Vulkan(check);
    vk_image_format: [VK_IMAGE_FORMAT];
    layout: [LAYOUT_OFFSET, LAYOUT_STRIDE, LAYOUT_TYPE, LAYOUT_TARGET];
    host_sets: [HOST_UNBOUND, HOST_DESCRIPTOR_TYPE, HOST_STAGE_FLAGS, HOST_DESCRIPTOR_COUNT];
    host_push_constants: [HOST_PUSH_CONSTANTS];
    host_invalid: [HOST_INVALID];
    host_root_index: [HOST_ROOT_INDEX];
    host_link: [HOST_LINK];
    pipeline_binding_conflict: [PIPELINE_BINDING_CONFLICT], Shader(check);
    engine_sdl: [ENGINE_SPACE, ENGINE_ORDER], Shader(check);
    engine_unity: [ENGINE_MATERIAL_PROPERTY, ENGINE_MATERIAL_BLOCK], Shader(check);
    build: [BUILD_ENTRY, BUILD_EMPTY, BUILD_FLAG, BUILD_UNREAD], Shader(check);
    build_project_file: [BUILD_PROJECT_FILE, BUILD_GLOB];
    suppression_unused: [SUPPRESSION_UNUSED];
    source: [SOURCE_INCLUDE, SOURCE_PREPROCESSOR, SOURCE_SYNTAX, SOURCE_LIMIT, SOURCE_PROFILE], Declarations(check);
}

mod cause;
mod contest;
mod context;
mod data_remedy;
mod finding;
mod fxc;
pub(crate) mod host;
mod host_remedy;
mod host_signature;
mod layout_wording;
mod pairing;
mod pipeline_stages;
mod release;
#[cfg(test)]
mod tests;

pub(crate) use cause::{SharedCause, fold_causes};
pub(crate) use contest::{confirm, judge};
pub(crate) use engine_unity::MaterialBlocks;
pub(crate) use finding::{Finding, Key, Related, Remedy, Rule, Severity};
pub(crate) use layout::{Mirror, Verdict, check_mirror, check_stride, check_targets};
pub(crate) use register_unstable::check_across;
pub(crate) use vk_binding_conflict::conflicts_among;
pub(crate) use vk_image_format::check_format;

use self::context::Context;
use self::finding::Findings;
use self::pairing::Pairing;
use crate::analysis::{Analysis, FileRole, Unit};
use crate::options::{Engine, VulkanOptions};
use crate::pipeline::{PipelineLayout, ShaderInterface};
use crate::target::{Direct3d, Signature};

/// A check, by what it is given and so by where it applies.
enum Check {
    /// Any unit, even a lone header's, since no includer could mend these faults.
    Declarations(fn(&mut Context<'_>)),
    /// A shader's unit, under any toolchain.
    Shader(fn(&mut Context<'_>)),
    Direct3d(fn(&mut Context<'_>, &Direct3d)),
    Vulkan(fn(&mut Context<'_>, &VulkanOptions)),
    /// A root signature by itself.
    Signature(fn(&Signature, &mut Findings)),
    /// An entry point under a layout. It needs no analysis.
    Pairing(fn(&Pairing<'_>, &mut Findings)),
}

/// Runs every rule at its own severity.
pub(crate) fn check(analysis: &Analysis) -> Vec<Finding> {
    release::across_versions(analysis, check_version)
}

fn check_version(analysis: &Analysis) -> Vec<Finding> {
    let mut findings = Findings::default();
    for unit in &analysis.units {
        findings.extend(check_unit(analysis, unit));
    }
    let mut findings = findings.each_once();
    if analysis.options.engine == Engine::Unity {
        // Unity binds by reflection, and sets globals by name.
        let idle = [&REGISTER_UNSTABLE, &REGISTER_SAMPLER_TEXTURE, &REGISTER_FEATURE_LEVEL];
        findings.retain(|finding| !idle.contains(&finding.rule));
    }
    findings
}

fn check_unit(analysis: &Analysis, unit: &Unit) -> Findings {
    let mut context = Context { analysis, unit, findings: Findings::default() };
    let is_shader = analysis.role == FileRole::Shader;
    let direct3d = unit.direct3d.as_ref().filter(|_| is_shader);
    let vulkan = analysis.options.toolchain.vulkan().filter(|_| is_shader);
    for check in CHECKS {
        match check {
            Check::Declarations(check) => check(&mut context),
            Check::Shader(check) if is_shader => check(&mut context),
            Check::Direct3d(check) => direct3d.iter().for_each(|it| check(&mut context, it)),
            Check::Vulkan(check) => vulkan.iter().for_each(|it| check(&mut context, it)),
            Check::Signature(check) => {
                unit.signatures().for_each(|it| check(it, &mut context.findings));
            }
            Check::Shader(_) | Check::Pairing(_) => {}
        }
    }
    for interface in &unit.interfaces {
        if let Some(layout) = &interface.layout {
            check_pairing(interface, layout, interface.is_enforced, &mut context.findings);
        }
    }
    context.doubt_guessed_stages();
    source::report_too_many(&mut context);
    context.findings
}

/// With `is_enforced`, the compiler makes the same comparison, so that a fault can be an error.
fn check_pairing(
    interface: &ShaderInterface,
    layout: &PipelineLayout,
    is_enforced: bool,
    findings: &mut Findings,
) {
    if findings.is_full() {
        return;
    }
    let Some(pairing) = Pairing::new(interface, layout, is_enforced) else { return };
    let first_new = findings.len();
    for check in CHECKS {
        if let Check::Pairing(check) = check {
            check(&pairing, findings);
        }
    }
    findings[first_new..].iter_mut().for_each(|finding| pairing.move_out_of_configuration(finding));
}
