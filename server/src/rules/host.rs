//! Runs the rules that rest on the host's C++.
//!
//! Invariant: none of these findings is an error, and none rests on a layout that has a gap or on a
//! register that is only a guess.

use std::sync::Arc;

use super::{
    Check, Finding, Findings, Severity, host_invalid, host_push_constants, host_root_index,
    host_sets, host_signature, pipeline_stages,
};
use crate::host::HostLayout;
use crate::options::Stage;
use crate::pipeline::{Command, Given, PipelineLayout, ShaderInterface};
use crate::source::{Symbol, mix};

/// What a pipeline offers its shaders.
#[derive(Clone, Copy)]
pub(crate) struct Offer<'a> {
    pub(crate) layout: &'a HostLayout,
    /// The local root signatures of a state object, of which any may be an export's.
    pub(crate) locals: &'a [&'a HostLayout],
}

/// What the entry point needs at places that are known, when it runs as this stage.
pub(crate) fn placed_part(interface: &ShaderInterface, stage: Stage) -> ShaderInterface {
    let mut part = ShaderInterface { stage, likely_target: None, ..interface.clone() };
    part.bindings.retain(|it| it.proven || !it.resource.is_implicit);
    part
}

fn warnings(check: impl FnOnce(&mut Findings)) -> Vec<Finding> {
    let mut findings = Findings::default();
    check(&mut findings);
    findings.iter_mut().for_each(|finding| _ = finding.at_most(Severity::Warning));
    findings.each_once()
}

/// The faults that a layout has by itself.
pub(crate) fn check_layout(host: &HostLayout) -> Vec<Finding> {
    warnings(|findings| match &host.layout {
        _ if host.gap.is_some() => {}
        PipelineLayout::Vulkan(layout) => host_invalid::check(layout, findings),
        layout @ PipelineLayout::Direct3d12 { .. } => {
            for check in super::CHECKS {
                if let Check::Signature(check) = check {
                    layout.signatures().for_each(|signature| check(signature, findings));
                }
            }
        }
    })
}

pub(crate) fn check_command(host: &HostLayout, command: &Command) -> Vec<Finding> {
    warnings(|findings| match (&host.layout, command) {
        _ if host.gap.is_some() => {}
        (PipelineLayout::Vulkan(layout), Command::Push { stages, offset, size, site, .. }) => {
            let bytes = u64::from(*offset)..u64::from(*offset) + u64::from(*size);
            host_push_constants::check_push(layout, *stages, &bytes, site, findings);
        }
        (layout, Command::SetRoot { index, argument, site, .. }) => {
            for signature in layout.signatures() {
                host_root_index::check(signature, *index, *argument, site, findings);
            }
        }
        (PipelineLayout::Direct3d12 { .. }, Command::Push { .. }) => {}
    })
}

/// Holds the [`placed_part`] of an entry point against a layout. A finding about a resource lies
/// in the shader, and links the C++.
pub(crate) fn check_shader(offer: Offer<'_>, interface: &ShaderInterface) -> Vec<Finding> {
    let has_gap = offer.locals.iter().chain([&offer.layout]).any(|it| it.gap.is_some());
    warnings(|findings| match &offer.layout.layout {
        _ if has_gap => {}
        PipelineLayout::Direct3d12 { .. } => host_signature::check(offer, interface, findings),
        PipelineLayout::Vulkan(layout) => {
            host_sets::check(layout, interface, findings);
            host_push_constants::check(layout, interface, findings);
        }
    })
}

/// Compares two stages that run together, under `host` if their layout is known.
pub(crate) fn check_stages(pair: [&ShaderInterface; 2], host: Option<&HostLayout>) -> Vec<Finding> {
    let layout = host.filter(|it| it.gap.is_none()).map(|it| &it.layout);
    warnings(|findings| pipeline_stages::check(pair, layout, findings))
}

/// Makes a warning of the hint that a UAV needs feature level 11_1, since the host asks for less.
pub(crate) fn beyond_level(hint: &Finding, level: &Given<u32>) -> Finding {
    let name = format!("{}_{}", level.value >> 12, level.value >> 8 & 0xf);
    let mut finding = Finding { severity: Severity::Warning, ..hint.clone() };
    finding.message += &format!(", but the host asks for {name} at most");
    finding.note(level.site.clone(), "the device's feature level");
    finding
}

/// Moves a finding of [`check_shader`] to the C++ argument that it links first.
pub(crate) fn point_at_host(
    finding: &mut Finding,
    is_host: impl Fn(&Arc<crate::source::SourceFile>) -> bool,
) {
    let first = finding.related.iter().position(|it| is_host(&it.location.file));
    let Some(index) = first.filter(|_| !is_host(&finding.location.file)) else { return };
    // Namesakes in several shaders stay apart, so that each shader shows its own.
    let place = Symbol::of(&finding.location.file.path().to_string_lossy());
    let own = finding.subject.signature.map_or(0, Symbol::bits);
    finding.subject.signature = Some(Symbol::of(&mix(own, place.bits()).to_string()));
    let label = finding.resource.as_ref().map(|name| format!("`{name}` is declared here"));
    finding.move_to_related(index, label.as_deref().unwrap_or("in the shader"));
}

/// Moves a finding about a buffer's data to the C++ that it links first. Shaders that have the
/// buffer from one header share the finding.
pub(crate) fn point_at_struct(
    finding: &mut Finding,
    is_host: impl Fn(&Arc<crate::source::SourceFile>) -> bool,
) {
    let first = finding.related.iter().position(|it| is_host(&it.location.file));
    // A format is for the shader to state.
    let stays = is_host(&finding.location.file) || finding.rule == &super::VK_IMAGE_FORMAT;
    let Some(index) = first.filter(|_| !stays) else { return };
    finding.subject.signature = Some(Symbol::of(&finding.location.file.path().to_string_lossy()));
    let label = format!("`{}` in the shader", finding.location.text());
    finding.move_to_related(index, &label);
}
