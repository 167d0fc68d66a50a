use std::ops::Range;

use super::Findings;
use crate::pipeline::{PushRange, SetLayouts, ShaderInterface, StageFlags};
use crate::source::Location;

declare_rule! {
    /// A shader reads, or the host pushes, constants that the pipeline layout has no range for.
    ///
    /// ```hlsl
    /// struct Draw { float4 tint; uint slot; };
    /// [[vk::push_constant]] Draw draw;
    /// [[vk::binding(0)]] RWStructuredBuffer<float4> result;
    /// [numthreads(1, 1, 1)] void main() { result[draw.slot] = draw.tint; }
    /// ```
    ///
    /// ```cpp
    /// VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, 16}; // `slot` ends at 20.
    /// ```
    ///
    /// Widen the range, or add the stage to it. Only members that are read count. `vkCmdPushConstants`
    /// must name every stage of the ranges that its bytes touch, and no other.
    HOST_PUSH_CONSTANTS = "host-push-constants", Warning
}

fn holds(range: &PushRange, bytes: &Range<u64>) -> bool {
    range.bytes().start <= bytes.start && bytes.end <= range.bytes().end
}

pub(super) fn check(layout: &SetLayouts, interface: &ShaderInterface, findings: &mut Findings) {
    let Some(block) = &interface.push_constants else { return };
    let (entry, name, ranges) = (&interface.entry, &block.name, &layout.push_constants);
    let (message, place, note) = match ranges.iter().find(|it| it.stages.value.has(interface.stage))
    {
        None => {
            let flag = StageFlags::name_of(interface.stage);
            let message = format!(
                "`{entry}` reads the push constants `{name}`, but no range of the host's has `{flag}`"
            );
            match ranges.first() {
                Some(range) => (message, &range.stages.site, "the range's stages"),
                None => (message, &layout.site, "the pipeline layout"),
            }
        }
        Some(range) => {
            let mut members = block.members.iter();
            let Some((member, bytes)) = members.rfind(|(_, bytes)| !holds(range, bytes)) else {
                return;
            };
            let given = range.bytes();
            let message = format!(
                "`{entry}` reads `{name}.{member}` at bytes {bytes:?}, but the host's range is {given:?}"
            );
            match bytes.start < given.start {
                true => (message, &range.offset.site, "the range's offset"),
                false => (message, &range.size.site, "the range's size"),
            }
        }
    };
    findings
        .add(&HOST_PUSH_CONSTANTS, block.site.clone(), message)
        .about(name)
        .under(entry)
        .note(place.clone(), note)
        .remedies
        .extend(
            ranges
                .first()
                .filter(|it| it.stages.site == *place)
                .and_then(|range| super::host_remedy::add_stage(&range.stages, interface.stage)),
        );
}

/// Checks a call of `vkCmdPushConstants`.
pub(super) fn check_push(
    layout: &SetLayouts,
    stages: StageFlags,
    bytes: &Range<u64>,
    site: &Location,
    findings: &mut Findings,
) {
    let ranges = &layout.push_constants;
    let touched =
        ranges.iter().filter(|it| it.bytes().start < bytes.end && bytes.start < it.bytes().end);
    let left_out = touched
        .flat_map(|range| range.stages.value.stages().map(move |it| (it, range)))
        .find(|(stage, _)| !stages.has(*stage));
    let range_of = |stage| ranges.iter().find(|it| it.stages.value.has(stage));
    let unserved =
        stages.stages().find(|stage| range_of(*stage).is_none_or(|it| !holds(it, bytes)));
    let (message, place) = match (unserved, left_out) {
        (Some(stage), _) => (
            format!(
                "this pushes bytes {bytes:?} for `{}`, but no range of the layout holds them for that stage",
                StageFlags::name_of(stage)
            ),
            range_of(stage)
                .map(|it| &it.size.site)
                .or(ranges.first().map(|it| &it.stages.site))
                .unwrap_or(&layout.site),
        ),
        (None, Some((stage, range))) => (
            format!(
                "this pushes bytes {bytes:?} without `{}`, which their range has",
                StageFlags::name_of(stage)
            ),
            &range.stages.site,
        ),
        (None, None) => return,
    };
    findings
        .add(&HOST_PUSH_CONSTANTS, site.clone(), message)
        .note(place.clone(), "in the pipeline layout");
}
