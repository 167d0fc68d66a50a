use rustc_hash::FxHashSet;

use super::Context;
use crate::binding::Class;
use crate::options::{Release, Stage, VulkanOptions};
use crate::shader::VulkanAttributeKind::{self, *};
use crate::shader::{Entry, Flavor, Global, Heap, Kind, Origin, Role, Type, Usage, Use};
use crate::syntax::{Scalar, Shape};
use crate::target::{self, Descriptor, DescriptorRole, PlacedBy};

declare_rule! {
    /// With `-spirv`, DXC rejects this attribute, this type or the `-fvk-bind-register` mapping.
    ///
    /// ```hlsl
    /// [[vk::binding(1)]] float4 tint; // It joins `$Globals`, so it has no binding of its own.
    /// ```
    ///
    /// ```sh
    /// hlsl-bindings check example.hlsl -- -spirv
    /// ```
    ///
    /// The message names the restriction. [Vulkan](vulkan.md#what-dxc-rejects) lists them all.
    VK_INVALID = "vk-invalid", Error
}

const NARROW_TEXELS: &str = "has 16-bit texels, which Vulkan does not allow";
const NESTED_ARRAY: &str =
    "is an array of arrays, which needs `-fspv-flatten-resource-arrays` or DXC 1.9.2607";

pub(super) fn check(context: &mut Context<'_>, flags: &VulkanOptions) {
    let unit = context.unit;
    let mut has_push_constants = false;
    for global in &unit.shader.globals {
        let mut faults: Vec<_> = global
            .attributes
            .iter()
            .filter_map(|attribute| {
                Some((attribute.tokens.start + 2, misused(context, global, attribute.kind)?))
            })
            .collect();
        if let Some(attribute) = global.attribute(PushConstant)
            && std::mem::replace(&mut has_push_constants, true)
        {
            faults.push((
                attribute.tokens.start + 2,
                "is a second block of push constants, and a shader can have only one",
            ));
        }
        let upper_case = global
            .readable_registers()
            .next()
            .and_then(|register| register.slot)
            .filter(|slot| slot.is_upper_case);
        if let Some(slot) = upper_case
            .filter(|_| !global.resources.is_empty() && global.attribute(Binding).is_none())
        {
            faults.push((
                slot.token,
                "has an upper-case register letter, on which DXC crashes with `-spirv`",
            ));
        }
        faults.extend(
            unsupported(context, global).map(|message| (global.type_tokens.start, message)),
        );
        for (token, message) in faults {
            context
                .report(&VK_INVALID, token, format!("`{}` {message}", global.name))
                .error_if(!global.doubtful);
        }
    }
    check_late_types(context);
    let usage = Usage::union(unit.shader.entries.iter().map(|entry| &entry.usage));
    let mut combined = FxHashSet::default();
    for descriptor in &unit.descriptors {
        let is_second = matches!(descriptor.role, DescriptorRole::Combined { texture, .. } if usage.of(texture) == Use::Certain)
            && !combined.insert(descriptor.place);
        check_heap(context, flags, descriptor);
        let fault = unmapped(context, flags, descriptor)
            .or_else(|| unusable(context, flags, descriptor, &usage));
        let fault = fault.or(is_second
            .then_some(("is the second `vk::combinedImageSampler` texture on its binding", true)));
        if let Some(((message, proven), resource)) = fault.zip(descriptor.resource()) {
            let global = unit.shader.global_of(resource);
            let options = &context.analysis.options;
            let finding = context
                .report(&VK_INVALID, global.name_token, format!("`{}` {message}", descriptor.name))
                .error_if(proven && !global.doubtful);
            finding.subject.restriction = Some(message);
            if message == NESTED_ARRAY {
                finding.in_releases(options, ..Release::V1_9_2607);
            }
        }
    }
}

/// Reports the types that only some releases let a shader declare.
fn check_late_types(context: &mut Context<'_>) {
    let (shader, options) = (&context.unit.shader, &context.analysis.options);
    for (index, resource) in shader.resources.iter_enumerated() {
        let (global, name) = (shader.global_of(index), &resource.name);
        let token = global.type_tokens.start;
        if resource.ty.has_sampler && *options.releases().end() < Release::V1_9_2607 {
            let message = format!("`{}` needs {}", resource.ty.name(), Release::V1_9_2607);
            context.report(&VK_INVALID, token, message).error_if(!global.doubtful);
        } else if resource.ty.kind.is_feedback()
            && resource.origin == Origin::Variable
            && !resource.is_array
            && shader.entries.iter().all(|entry| entry.usage.of(index) == Use::No)
        {
            let release = Release::V1_8_2407;
            let message = format!(
                "`{name}` is a feedback texture, which {release} and later reject even unused"
            );
            context
                .report(&VK_INVALID, token, message)
                .error_if(!global.doubtful)
                .in_releases(options, release..);
        }
    }
}

/// With `-fvk-bind-register`, a heap needs a flag of its own.
fn check_heap(context: &mut Context<'_>, flags: &VulkanOptions, descriptor: &Descriptor) {
    let DescriptorRole::Heap(heap) = descriptor.role else { return };
    let level = |entry: &&Entry| entry.usage.heap(heap);
    let user = context.unit.shader.entries.iter().max_by_key(level);
    if let Some(entry) = user
        && !flags.mappings.is_empty()
        && descriptor.placed_by != PlacedBy::Flag
    {
        let kind = if heap == Heap::Resources { "resource" } else { "sampler" };
        let message = format!(
            "`{}` needs `-fvk-bind-{kind}-heap` when `-fvk-bind-register` is given",
            descriptor.name
        );
        context
            .report(&VK_INVALID, entry.declaration.name_token, message)
            .error_if(level(&entry) == Use::Certain);
    }
}

fn misused(
    context: &Context<'_>,
    global: &Global,
    attribute: VulkanAttributeKind,
) -> Option<&'static str> {
    let types = &context.unit.shader.types;
    let element = Some(types.innermost(global.ty).0).filter(|element| *element != Type::Unknown)?;
    let (resource, is_array) = (types.resource(element), element != global.ty);
    let is_kind = |test: fn(Kind) -> bool| resource.is_some_and(|resource| test(resource.kind));
    let is_constant_buffer = is_kind(|kind| kind == Kind::ConstantBuffer) && !is_array;
    let (is_misused, message) = match attribute {
        PushConstant | ShaderRecord if global.attribute(Binding).is_some() => {
            (true, "is not a descriptor, so it cannot have `vk::binding`")
        }
        // DXC takes the resource types that have no template arguments for structs.
        PushConstant
            if !is_array
                && is_kind(|kind| {
                    matches!(kind, Kind::Sampler | Kind::RawBuffer | Kind::AccelerationStructure)
                }) =>
        {
            return None;
        }
        PushConstant => (
            global.role == Role::Block || !is_constant_buffer && types.record(global.ty).is_none(),
            "must be a struct or a `ConstantBuffer` to hold push constants",
        ),
        ShaderRecord => (
            !is_kind(|kind| kind == Kind::ConstantBuffer),
            "must be a `cbuffer` or a `ConstantBuffer` to be a shader record",
        ),
        ConstantId if global.role == Role::Static => {
            (true, "is a specialization constant, so it cannot be `static`")
        }
        ConstantId if !global.has_value => {
            (true, "is a specialization constant, so it needs a default value")
        }
        ConstantId => (
            global.ty.as_numeric().is_none_or(|numeric| numeric.shape != Shape::Scalar),
            "must be a scalar to be a specialization constant",
        ),
        InputAttachmentIndex => (
            is_array || !is_kind(Kind::is_subpass),
            "must be a single `SubpassInput` to have `vk::input_attachment_index`",
        ),
        CombinedImageSampler => (
            is_array
                || resource.is_none_or(|it| it.class() == Class::UnorderedAccess || it.has_sampler)
                || !is_kind(|kind| kind.is_texture() || kind == Kind::Sampler),
            "must be a single read-only texture or sampler to have `vk::combinedImageSampler`",
        ),
        Binding => (
            global.role == Role::Loose
                && types.contents(element).resources == 0
                && global.buffer.is_some(),
            "is placed in `$Globals`, so it cannot have `vk::binding`; use `-fvk-bind-globals`",
        ),
        CounterBinding => (
            resource.is_none_or(|resource| {
                !resource.can_have_counter() || resource.flavor == Flavor::RasterizerOrdered
            }),
            "has no counter, so it cannot have `vk::counter_binding`",
        ),
        ImageFormat
            if resource.is_some_and(|resource| {
                resource.kind.is_texture() && resource.flavor == Flavor::Plain
            }) =>
        {
            (true, "is a sampled texture, so it cannot have `vk::image_format`")
        }
        ImageFormat => (
            !is_kind(|kind| kind.is_texture() || kind == Kind::TypedBuffer),
            "must be a writable texture or a typed buffer to have `vk::image_format`",
        ),
        OtherStorage | Other => return None,
    };
    is_misused.then_some(message)
}

/// What SPIR-V has no type for, used or not.
fn unsupported(context: &Context<'_>, global: &Global) -> Option<&'static str> {
    let shader = &context.unit.shader;
    let element = shader.types.innermost(global.ty).0;
    let (held, contents) =
        (&shader.resources[global.resources.clone()], shader.types.contents(element));
    if global.role == Role::Loose && shader.types.record(element).is_some() && !held.is_empty() {
        if contents.numbers > 0 {
            return Some("is a struct of both resources and data, which Vulkan cannot bind");
        }
        let is_buffer = |kind: Kind| matches!(kind, Kind::StructuredBuffer | Kind::RawBuffer);
        return held.iter().any(|resource| is_buffer(resource.ty.kind)).then_some(
            "is a struct that holds a structured or raw buffer, which Vulkan cannot bind",
        );
    }
    let (ty, format) = (
        held.first()?.ty,
        target::ImageFormat::written(&context.unit.source, shader, global.resources.start),
    );
    let is_nested = shader.types.array(global.ty).is_some_and(|(inner, _)| inner != element);
    if is_nested && ty.can_have_counter() && ty.flavor != Flavor::RasterizerOrdered {
        return Some("is an array of arrays of buffers with counters, which DXC cannot translate");
    }
    let is_translated = !(ty.kind.is_multisampled() && ty.flavor == Flavor::Writable);
    let scalar = ty.element.as_numeric().filter(|_| ty.kind.is_typed() && is_translated)?.scalar;
    match scalar {
        Scalar::Bool if ty.flavor != Flavor::Plain => {
            Some("has `bool` texels, which a storage image cannot have")
        }
        _ if scalar.is_float() && shader.types.scalar_size(scalar) == 2 && ty.kind.is_texture() => {
            Some(NARROW_TEXELS)
        }
        _ => format
            .is_some_and(|format| !format.suits(scalar) && element == global.ty)
            .then_some("has a `vk::image_format` that does not suit the type of its texels"),
    }
}

/// What DXC rejects once the variable survives, and whether it certainly does.
fn unusable(
    context: &Context<'_>,
    flags: &VulkanOptions,
    descriptor: &Descriptor,
    usage: &Usage,
) -> Option<(&'static str, bool)> {
    let shader = &context.unit.shader;
    let DescriptorRole::Resource(index) = descriptor.role else { return None };
    let (resource, global, level) =
        (&shader.resources[index], shader.global_of(index), usage.of(index));
    if global.attribute(CombinedImageSampler).is_some()
        && misused(context, global, CombinedImageSampler).is_none()
    {
        let message = "has `vk::combinedImageSampler`, but no marked texture and sampler share its set and binding";
        return Some((message, descriptor.place.is_some() && context.unit.is_complete));
    }
    let scalar = resource
        .ty
        .element
        .as_numeric()
        .filter(|_| resource.ty.kind.is_typed())
        .map(|texel| texel.scalar);
    let is_other_stage = |Entry { declaration, usage, .. }: &Entry| {
        declaration.stage != Stage::Pixel
            && !declaration.stage_is_guess
            && usage.of(index) == Use::Certain
    };
    let dimensions = std::iter::successors(shader.types.array(global.ty), |(element, _)| {
        shader.types.array(*element)
    })
    .count();
    let message = match scalar {
        _ if level == Use::No || flags.universal => return None,
        _ if resource.ty.kind.is_subpass() && shader.entries.iter().any(is_other_stage) => {
            "is an input attachment, which only a pixel shader can read"
        }
        _ if resource.ty.kind.is_feedback() => "is a feedback texture, which Vulkan does not have",
        _ if resource.ty.kind.is_multisampled() && resource.ty.flavor == Flavor::Writable => {
            "is a writable multisampled texture, which DXC cannot translate"
        }
        Some(Scalar::Double) => "has `double` texels, which Vulkan does not allow",
        Some(scalar)
            if shader.types.scalar_size(scalar) == 2 && unsupported(context, global).is_none() =>
        {
            NARROW_TEXELS
        }
        _ if dimensions > 1
            && resource.origin == Origin::Variable
            && unsupported(context, global).is_none() =>
        {
            NESTED_ARRAY
        }
        _ => return None,
    };
    Some((message, level == Use::Certain && !context.analysis.options.skip_validation))
}

/// `-fvk-bind-register` must account for everything that is declared.
fn unmapped(
    context: &Context<'_>,
    flags: &VulkanOptions,
    descriptor: &Descriptor,
) -> Option<(&'static str, bool)> {
    let shader = &context.unit.shader;
    let index = descriptor
        .resource()
        .filter(|_| !flags.mappings.is_empty() && descriptor.placed_by != PlacedBy::Flag)?;
    let global = shader.global_of(index);
    let message = match descriptor.role {
        _ if global.has_unreadable_register() => return None,
        DescriptorRole::Counter(_) => "is a counter, which `-fvk-bind-register` cannot place",
        _ if shader.resources[index].origin == Origin::Globals => {
            "needs `-fvk-bind-globals` when `-fvk-bind-register` is given"
        }
        _ if global.readable_registers().all(|register| register.slot.is_none()) => {
            "needs a `register` when `-fvk-bind-register` is given"
        }
        _ => "has no `-fvk-bind-register` mapping for its register",
    };
    Some((message, true))
}
