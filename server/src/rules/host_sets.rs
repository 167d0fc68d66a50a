//! The four rules that hold a shader's descriptors against the host's Vulkan set layouts.

use super::{Finding, Findings, Rule, host_remedy};
use crate::options::SetBinding;
use crate::pipeline::{
    BindingType, DescriptorSummary, SetFit, SetLayouts, ShaderInterface, StageFlags,
};
use crate::shader::Use;

declare_rule! {
    /// A shader uses a Vulkan set or binding that the host's pipeline layout lacks.
    ///
    /// ```hlsl
    /// [[vk::binding(1)]] RWStructuredBuffer<uint> result;
    /// [numthreads(1, 1, 1)] void main() { result[0] = 0; }
    /// ```
    ///
    /// ```cpp
    /// VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    /// ```
    ///
    /// Add the binding, or move the resource. If your build shifts registers, pass its
    /// `-fvk-t-shift` and the like in `args`.
    HOST_UNBOUND = "host-unbound", Warning
}

declare_rule! {
    /// The type of a binding in the host's set layout cannot serve the resource on it.
    ///
    /// ```hlsl
    /// [[vk::binding(0)]] RWStructuredBuffer<uint> result; // A storage buffer.
    /// [numthreads(1, 1, 1)] void main() { result[0] = 0; }
    /// ```
    ///
    /// ```cpp
    /// VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    /// ```
    ///
    /// Change the type, also where the set is written and in its pool. Read-only structured buffers
    /// are storage buffers too, and a texture and a sampler on one binding need
    /// `COMBINED_IMAGE_SAMPLER`.
    HOST_DESCRIPTOR_TYPE = "host-descriptor-type", Warning
}

declare_rule! {
    /// The `stageFlags` of a binding in the host's set layout lack a stage that uses it.
    ///
    /// ```hlsl
    /// [[vk::binding(0)]] RWStructuredBuffer<uint> result;
    /// [numthreads(1, 1, 1)] void main() { result[0] = 0; }
    /// ```
    ///
    /// ```cpp
    /// VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL_GRAPHICS};
    /// ```
    ///
    /// Add the stage's flag.
    HOST_STAGE_FLAGS = "host-stage-flags", Warning
}

declare_rule! {
    /// A binding in the host's set layout has fewer descriptors than the array on it.
    ///
    /// ```hlsl
    /// [[vk::binding(0)]] RWTexture2D<float> levels[4];
    /// [numthreads(1, 1, 1)] void main(uint3 id : SV_GroupID) { levels[id.z][id.xy] = 0; }
    /// ```
    ///
    /// ```cpp
    /// VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    /// ```
    ///
    /// Raise `descriptorCount` to the array's length. An unbounded array needs only one.
    HOST_DESCRIPTOR_COUNT = "host-descriptor-count", Warning
}

/// How many bindings are linked as those that may have been meant.
const MAX_SUSPECTS: usize = 2;

pub(super) fn check(layout: &SetLayouts, interface: &ShaderInterface, findings: &mut Findings) {
    let (entry, stage) = (&interface.entry, interface.stage);
    let mut reported = Vec::new();
    for descriptor in &interface.descriptors {
        let (name, SetBinding { set, binding }) = (&descriptor.name, descriptor.place);
        let fit = layout.fit(descriptor, stage);
        // A texture and its sampler share their binding, and so its fault.
        if matches!(fit, SetFit::Fed) || reported.contains(&descriptor.place) {
            continue;
        }
        reported.push(descriptor.place);
        let mut uses = interface.bindings.iter().filter(|it| it.resource.name == *name);
        let verb = if uses.any(|it| it.usage == Use::Possible) { "may use" } else { "uses" };
        let uses = format!("`{entry}` {verb} `{name}` at set {set}, binding {binding}");
        let (rule, message, place, note) = match fit {
            SetFit::Fed => continue,
            SetFit::Unbound => {
                report_unbound(layout, interface, descriptor, &uses, findings);
                continue;
            }
            SetFit::WrongType(given) => {
                let needed = BindingType::needed_at(descriptor.place, &interface.descriptors)
                    .or_else(|| BindingType::serving(&[descriptor.ty]))
                    .map_or("", |it| it.name);
                let message = format!(
                    "{uses}, which needs {needed}, but the host gives it {}",
                    given.ty.value.name
                );
                (&HOST_DESCRIPTOR_TYPE, message, &given.ty.site, "the binding's type")
            }
            SetFit::Hidden(given) => {
                let message = format!(
                    "{uses}, whose flags in the host lack `{}`",
                    StageFlags::name_of(stage)
                );
                (&HOST_STAGE_FLAGS, message, &given.stages.site, "the binding's stages")
            }
            SetFit::TooFew(given) => {
                let message = format!(
                    "{uses}, an array of {}, but the host gives it {}",
                    descriptor.count, given.count.value
                );
                (&HOST_DESCRIPTOR_COUNT, message, &given.count.site, "the binding's count")
            }
        };
        let finding = report(findings, rule, descriptor, interface, message);
        finding.remedies.extend(match fit {
            SetFit::Hidden(given) => host_remedy::add_stage(&given.stages, stage),
            SetFit::TooFew(given) => host_remedy::raise_count(&given.count, descriptor.count),
            _ => None,
        });
        finding
            .note(place.clone(), note)
            .note(layout.sets.site.clone(), "the sets of the pipeline layout");
    }
}

fn report<'f>(
    findings: &'f mut Findings,
    rule: &'static Rule,
    descriptor: &DescriptorSummary,
    interface: &ShaderInterface,
    message: String,
) -> &'f mut Finding {
    let finding = findings.add(rule, descriptor.site.clone(), message);
    finding.subject.restriction =
        Some(interface.stage.name()).filter(|_| rule == &HOST_STAGE_FLAGS);
    finding.spelled_at(descriptor.spelling.clone()).about(&descriptor.name).under(&interface.entry)
}

fn report_unbound(
    layout: &SetLayouts,
    interface: &ShaderInterface,
    descriptor: &DescriptorSummary,
    uses: &str,
    findings: &mut Findings,
) {
    let Some(set) = layout.sets.value.get(descriptor.place.set as usize) else {
        let sets = match layout.sets.value.len() {
            0 => "no set".to_owned(),
            1 => "only set 0".to_owned(),
            count => format!("only sets 0 to {}", count - 1),
        };
        let message = format!("{uses}, but the host's pipeline layout has {sets}");
        report(findings, &HOST_UNBOUND, descriptor, interface, message)
            .note(layout.sets.site.clone(), "the sets of the pipeline layout");
        return;
    };
    let message = format!("{uses}, which the host's set layout lacks");
    let finding = report(findings, &HOST_UNBOUND, descriptor, interface, message);
    let mut suspects = Vec::from_iter(set.value.iter().filter(|given| {
        let place = SetBinding { binding: given.number.value, ..descriptor.place };
        let is_twice = set.value.iter().filter(|it| it.number.value == place.binding).count() > 1;
        given.ty.value.serves(descriptor.ty)
            && (is_twice || interface.descriptors.iter().all(|it| it.place != place))
    }));
    suspects.sort_by_key(|it| {
        (!it.stages.value.has(interface.stage), it.number.value.abs_diff(descriptor.place.binding))
    });
    for given in suspects.into_iter().take(MAX_SUSPECTS) {
        finding.note(
            given.number.site.clone(),
            format!("binding {} has a type that would serve it", given.number.value),
        );
    }
    finding
        .note(set.site.clone(), "the set layout")
        .note(layout.sets.site.clone(), "the sets of the pipeline layout");
}
