//! The rules. Each has a file, except that `source` and `rootsig_text` hold those that only pass on
//! what an earlier step found. A rule's doc comment is the page that users read, and a test runs the
//! example in it.
//!
//! Invariant: a finding is an error only where DXC is known to reject the shader with these flags.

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

mod cbuffer_loose_const;
mod cbuffer_packoffset;
mod cbuffer_size;
mod context;
mod counter_direction;
mod finding;

mod likely_flags;
mod register_exhausted;
mod register_ignored;
mod register_overlap;
mod register_shared;
mod register_syntax;
mod register_unstable;
mod register_wrong_class;
mod rootsig_constants_size;
mod rootsig_cost;
mod rootsig_heap_flag;
mod rootsig_root_descriptor;
mod rootsig_runtime;
mod rootsig_text;
mod rootsig_unbound;
mod rootsig_unused;
mod rootsig_visibility;
mod source;
#[cfg(test)]
mod tests;
mod vk_binding_conflict;
mod vk_invalid;
mod vk_push_constant_size;

pub(crate) use finding::{Finding, Rule, Severity};

pub(crate) use register_overlap::REGISTER_OVERLAP;
pub(crate) use register_shared::REGISTER_SHARED;
pub(crate) use register_unstable::{REGISTER_UNSTABLE, check_across};
pub(crate) use register_wrong_class::REGISTER_WRONG_CLASS;
pub(crate) use rootsig_constants_size::ROOTSIG_CONSTANTS_SIZE;

pub(crate) use rootsig_root_descriptor::ROOTSIG_ROOT_DESCRIPTOR;
pub(crate) use rootsig_runtime::ROOTSIG_RUNTIME;
pub(crate) use rootsig_unbound::ROOTSIG_UNBOUND;
pub(crate) use rootsig_visibility::ROOTSIG_VISIBILITY;
pub(crate) use source::{SOURCE_LIMIT, SOURCE_SYNTAX};
pub(crate) use vk_binding_conflict::{VK_BINDING_CONFLICT, conflicts_among};

use self::context::Context;
use self::finding::each_once;
use crate::analysis::{Analysis, FileRole};

pub(crate) static RULES: &[&Rule] = &[
    &REGISTER_OVERLAP,
    &REGISTER_SHARED,
    &REGISTER_WRONG_CLASS,
    &register_syntax::REGISTER_SYNTAX,
    &register_exhausted::REGISTER_EXHAUSTED,
    &register_ignored::REGISTER_IGNORED,
    &REGISTER_UNSTABLE,
    &rootsig_text::ROOTSIG_SYNTAX,
    &rootsig_text::ROOTSIG_INVALID,
    &rootsig_text::ROOTSIG_OVERLAP,
    &ROOTSIG_UNBOUND,
    &ROOTSIG_VISIBILITY,
    &rootsig_root_descriptor::ROOTSIG_ROOT_DESCRIPTOR,
    &rootsig_cost::ROOTSIG_COST,
    &ROOTSIG_CONSTANTS_SIZE,
    &rootsig_heap_flag::ROOTSIG_HEAP_FLAG,
    &ROOTSIG_RUNTIME,
    &rootsig_unused::ROOTSIG_UNUSED,
    &counter_direction::COUNTER_DIRECTION,
    &cbuffer_packoffset::CBUFFER_PACKOFFSET,
    &cbuffer_size::CBUFFER_SIZE,
    &cbuffer_loose_const::CBUFFER_LOOSE_CONST,
    &VK_BINDING_CONFLICT,
    &vk_invalid::VK_INVALID,
    &vk_push_constant_size::VK_PUSH_CONSTANT_SIZE,
    &source::SOURCE_INCLUDE,
    &source::SOURCE_PREPROCESSOR,
    &SOURCE_SYNTAX,
    &SOURCE_LIMIT,
    &source::SOURCE_PROFILE,
];

type Check = fn(&mut Context<'_>);

const ON_BOTH_TARGETS: &[Check] = &[
    source::check,
    register_syntax::check,
    register_wrong_class::check,
    register_ignored::check,
    cbuffer_packoffset::check,
    cbuffer_size::check,
    cbuffer_loose_const::check,
    vk_binding_conflict::check,
];

const ON_DIRECT3D: &[Check] = &[
    register_overlap::check,
    register_shared::check,
    register_exhausted::check,
    register_unstable::check,
    rootsig_text::check,
    rootsig_unbound::check,
    rootsig_visibility::check,
    rootsig_root_descriptor::check,
    rootsig_cost::check,
    rootsig_constants_size::check,
    rootsig_heap_flag::check,
    rootsig_runtime::check,
    rootsig_unused::check,
    counter_direction::check,
];

const ON_VULKAN: &[Check] = &[vk_invalid::check, vk_push_constant_size::check];

/// Those whose faults no includer could mend.
const ON_LONE_HEADERS: &[Check] = &[
    source::check,
    register_syntax::check,
    register_wrong_class::check,
    register_ignored::check,
    rootsig_text::check,
];

/// Runs every rule at its own severity.
pub(crate) fn check(analysis: &Analysis) -> Vec<Finding> {
    let checks = match (analysis.role, &analysis.options.vulkan) {
        (FileRole::LoneHeader, _) => [ON_LONE_HEADERS, &[]],
        (FileRole::Shader, None) => [ON_BOTH_TARGETS, ON_DIRECT3D],
        (FileRole::Shader, Some(_)) => [ON_BOTH_TARGETS, ON_VULKAN],
    };
    let mut findings = Vec::new();
    for unit in &analysis.units {
        let mut context = Context::new(analysis, unit);
        checks.into_iter().flatten().for_each(|check| check(&mut context));
        context.doubt_guessed_stages();
        findings.append(&mut context.findings);
    }
    each_once(findings)
}
