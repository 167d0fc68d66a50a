use super::Context;
use crate::shader::{Global, Member, Origin, Resource, Role, Type, Unreadable};
use crate::syntax::Shape;

declare_rule! {
    /// Members of a constant buffer are placed on each other or across a row, or a `packoffset` is
    /// malformed.
    ///
    /// ```hlsl
    /// cbuffer Light { float3 direction : packoffset(c0); float2 range : packoffset(c0.w); };
    /// ```
    ///
    /// A row is 16 bytes. A vector must fit in its row, and an array, a struct or a matrix must
    /// start one. Loose constants that overlap by `register(cN)` are an error only with `-spirv`.
    /// An overlap that DXC misses is a warning, as is placing some members but not others.
    CBUFFER_PACKOFFSET = "cbuffer-packoffset", Error
}

pub(super) fn check(context: &mut Context<'_>) {
    let shader = &context.unit.shader;
    for global in &shader.globals {
        if let Some((token, message)) = misplaced(global) {
            context
                .report(&CBUFFER_PACKOFFSET, token, message)
                .error_if(!global.doubtful && !matches!(global.role, Role::Static | Role::Typedef));
        }
    }
    for buffer in
        shader.resources.iter().filter(|buffer| buffer.members.iter().any(|member| member.placed))
    {
        check_overlaps(context, buffer);
        let is_unplaced = |member: &&Member| {
            buffer.origin == Origin::Block && shader.globals[member.global].packoffset.is_none()
        };
        if let Some(global) =
            buffer.members.iter().find(is_unplaced).map(|member| &shader.globals[member.global])
        {
            let message = format!(
                "`{}` has no `packoffset` while other members do, so it goes after them all",
                global.name
            );
            context.report(&CBUFFER_PACKOFFSET, global.name_token, message).error_if(false);
        }
    }
}

fn misplaced(global: &Global) -> Option<(usize, String)> {
    let (annotation, name) = (global.packoffset.as_ref()?, &global.name);
    let component = match &annotation.value {
        _ if !matches!(global.role, Role::InBlock(_)) => {
            return Some((
                annotation.tokens.start,
                "only a member of a `cbuffer` can have a `packoffset`".to_owned(),
            ));
        }
        Err(Unreadable::Malformed { token, message }) => return Some((*token, message.clone())),
        Err(Unreadable::Undefined { .. }) => return None,
        Ok(offset) => Some(u64::from(offset.component)).filter(|component| *component > 0)?,
    };
    let message = match global.ty {
        Type::Numeric(numeric) if !matches!(numeric.shape, Shape::Matrix { .. }) => {
            // DXC counts components here, so it lets a `double` cross.
            (component + numeric.shape.components() as u64 > 4)
                .then(|| format!("`{name}` would cross from one 16-byte row into the next"))?
        }
        Type::Numeric(_) | Type::Array(_) | Type::Record(_) => {
            format!("`{name}` must start a row, so its offset cannot name a component")
        }
        _ => return None,
    };
    Some((annotation.tokens.end - 2, message))
}

fn check_overlaps(context: &mut Context<'_>, buffer: &Resource) {
    let (shader, source) = (&context.unit.shader, &context.unit.source);
    let extent = |member: &Member| {
        let (global, start) =
            (&shader.globals[member.global], member.offset.filter(|_| member.placed)?);
        Some((start, start.saturating_add(shader.types.measure(global.ty)?.size), global))
            .filter(|(start, end, _)| start < end)
    };
    let offset_token = |global: &Global| match &global.packoffset {
        Some(annotation) => annotation.tokens.start + 2,
        None => global
            .readable_registers()
            .filter_map(|register| register.slot)
            .next_back()
            .map_or(global.name_token, |slot| slot.token),
    };
    let mut extents: Vec<_> = buffer.members.iter().filter_map(extent).collect();
    extents.sort_by_key(|(start, ..)| *start);
    let mut furthest: Option<(u64, u64, &Global)> = None;
    for (start, end, global) in extents {
        if let Some((other_start, _, other)) = furthest.filter(|(_, reach, _)| start < *reach) {
            let (earlier, later) = if other.name_token < global.name_token {
                (other, global)
            } else {
                (global, other)
            };
            // For Direct3D, DXC misses equal offsets and measures members without their padding.
            let unpadded = shader
                .types
                .measure(other.ty)
                .filter(|measure| measure.alignment == 4 || other.ty.as_numeric().is_some());
            let is_noticed = other_start < start
                && unpadded.is_some_and(|measure| start - other_start < measure.stride);
            let is_rejected = buffer.origin == Origin::Block && is_noticed
                || context.analysis.options.vulkan.is_some();
            context
                .report(
                    &CBUFFER_PACKOFFSET,
                    offset_token(later),
                    format!(
                        "`{}` overlaps `{}` at byte {start} of `{}`",
                        later.name, earlier.name, buffer.name
                    ),
                )
                .error_if(is_rejected && !earlier.doubtful && !later.doubtful)
                .note(
                    source.site_at(offset_token(earlier)),
                    format!("`{}` is placed here", earlier.name),
                );
        }
        furthest = furthest.filter(|(_, reach, _)| *reach >= end).or(Some((start, end, global)));
    }
}
