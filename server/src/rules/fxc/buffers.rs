//! `cbuffer-packoffset` and `cbuffer-size` under FXC.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::data::ROW;
use crate::rules::cbuffer_size::MAX_BUFFER_BYTES;
use crate::rules::{CBUFFER_PACKOFFSET, CBUFFER_SIZE, Context};
use crate::shader::{
    Audience, Global, GlobalId, Kind, Length, Origin, ResourceId, Role, Type, Types, Use,
};
use crate::target::{Binder, FxcTarget};

const COMPONENT_BYTES: u64 = 4;

/// The faults that lie between members. One that a `packoffset` has by itself is the same in DXC.
pub(in crate::rules) fn check_offsets(context: &mut Context<'_>, target: FxcTarget) {
    if target.binder == Binder::Other {
        return;
    }
    let shader = &context.unit.shader;
    let mut blocks = BTreeMap::<GlobalId, Vec<&Global>>::new();
    for global in &shader.globals {
        if let Role::InBlock(block) = global.role {
            blocks.entry(block).or_default().push(global);
        }
    }
    blocks.values().for_each(|members| check_mixed(context, members));
    shader.resources.keys().for_each(|buffer| check_overlaps(context, buffer));
}

/// The token that places a member of a block. For FXC, a resource's register does so too.
fn placing_token(global: &Global) -> Option<usize> {
    let registers = global.readable_registers().filter(|it| it.audience == Audience::ThisBuild);
    let register = registers.filter_map(|it| it.slot).find(|slot| "stu".contains(slot.letter));
    global.packoffset.as_ref().map(|it| it.tokens.start).or(register.map(|slot| slot.token))
}

fn check_mixed(context: &mut Context<'_>, members: &[&Global]) {
    let is_unplaced = |global: &&&Global| {
        placing_token(global).is_none()
            && !global.has_unreadable_register()
            && global.readable_registers().all(|it| it.audience != Audience::Unknown)
    };
    let placed = members.iter().find_map(|global| Some((global, placing_token(global)?)));
    let Some(((placed, token), unplaced)) = placed.zip(members.iter().find(is_unplaced)) else {
        return;
    };
    let (name, other) = (&placed.name, &unplaced.name);
    let (marked, linked, message, note) = match placed.packoffset {
        Some(_) => (
            unplaced.name_token,
            token,
            format!(
                "`{other}` has no `packoffset` while `{name}` does, and FXC needs all members placed or none"
            ),
            format!("`{name}` is placed here"),
        ),
        None => (
            token,
            unplaced.name_token,
            format!(
                "FXC takes this register for an offset, which `{other}` lacks; declare `{name}` outside the block"
            ),
            format!("`{other}` is not placed"),
        ),
    };
    let linked = context.unit.source.site_at(linked);
    // A semantic may be a macro for an offset that is not defined.
    let is_sure = !placed.doubtful && !unplaced.doubtful && !unplaced.has_semantic;
    context.report(&CBUFFER_PACKOFFSET, marked, message).error_if(is_sure).note(linked, note);
}

fn check_overlaps(context: &mut Context<'_>, id: ResourceId) {
    let (unit, shader) = (context.unit, &context.unit.shader);
    let buffer = &shader.resources[id];
    let is_checked = buffer.ty.kind == Kind::ConstantBuffer;
    let is_used = shader.entries.iter().any(|entry| entry.usage.of(id) == Use::Certain);
    let mut owners = FxHashMap::<u64, &Global>::default();
    for member in buffer.members.iter().filter(|member| member.placed) {
        let (global, Some(start)) = (&shader.globals[member.global], member.offset) else {
            continue;
        };
        if start >= MAX_BUFFER_BYTES && is_checked && buffer.origin == Origin::Block {
            let message = format!(
                "`{}` is placed past the last row of a constant buffer, c4095",
                global.name
            );
            context
                .report(&CBUFFER_PACKOFFSET, offset_token(global), message)
                .error_if(!global.doubtful);
        }
        let mut claim = |byte| {
            Some((byte, *owners.entry(byte).or_insert(global)))
                .filter(|(_, owner)| owner.name_token != global.name_token)
        };
        let Some((byte, other)) = find_in_components(&shader.types, global.ty, start, &mut claim)
        else {
            continue;
        };
        let message = format!(
            "`{}` overlaps `{}` at byte {byte} of `{}`",
            global.name, other.name, buffer.name
        );
        context
            .report(&CBUFFER_PACKOFFSET, offset_token(global), message)
            .error_if(is_checked && is_used && !global.doubtful && !other.doubtful)
            .note(
                unit.source.site_at(offset_token(other)),
                format!("`{}` is placed here", other.name),
            );
    }
}

fn offset_token(global: &Global) -> usize {
    let register =
        global.readable_registers().filter_map(|it| it.slot).rfind(|it| it.letter == 'c');
    let written = global.packoffset.as_ref().map(|it| it.tokens.start + 2);
    written.or(register.map(|slot| slot.token)).unwrap_or(global.name_token)
}

/// Visits the offset of each component of a value at `start`, up to the end of a buffer. Padding is
/// free for other members, and FXC counts a `double` as one component.
fn find_in_components<T>(
    types: &Types,
    ty: Type,
    start: u64,
    visit: &mut impl FnMut(u64) -> Option<T>,
) -> Option<T> {
    let measure = types.measure(ty).filter(|it| it.size > 0 && start < MAX_BUFFER_BYTES)?;
    match types.innermost(ty) {
        (Type::Numeric(_), _) if measure.alignment != COMPONENT_BYTES => visit(start),
        (element, Length::Known(length)) if element != ty => {
            let stride = types.measure(element)?.size.checked_next_multiple_of(ROW)?;
            let starts = (0..length.into())
                .map(|index: u64| start.saturating_add(index.saturating_mul(stride)));
            starts
                .take_while(|start| *start < MAX_BUFFER_BYTES)
                .find_map(|start| find_in_components(types, element, start, visit))
        }
        (Type::Numeric(_), _) => {
            let rows = measure.size.div_ceil(ROW);
            let in_row = |row| {
                (0..measure.stride / rows)
                    .step_by(COMPONENT_BYTES as usize)
                    .map(move |byte| start + row * ROW + byte)
            };
            (0..rows).flat_map(in_row).find_map(visit)
        }
        _ => {
            let fields = types.fields(ty);
            let mut placed = fields.iter().zip(types.field_offsets(fields));
            placed.find_map(|(field, offset)| {
                find_in_components(types, field.ty, start.saturating_add(offset), visit)
            })
        }
    }
}

/// FXC measures only a buffer's first member, without its padding, and whether it is used or not.
pub(in crate::rules) fn check_sizes(context: &mut Context<'_>, target: FxcTarget) {
    let (unit, shader) = (context.unit, &context.unit.shader);
    let buffers =
        shader.resources.iter_enumerated().filter(|(_, it)| it.ty.kind == Kind::ConstantBuffer);
    for (id, buffer) in buffers.filter(|_| target.binder != Binder::Other) {
        let first = match buffer.origin {
            Origin::Block => buffer.members.first().map(|member| shader.globals[member.global].ty),
            Origin::Variable => Some(buffer.ty.element),
            _ => None,
        };
        let is_rejected = first
            .and_then(|ty| shader.types.measure(ty))
            .is_some_and(|it| it.stride > MAX_BUFFER_BYTES);
        let is_used = shader.entries.iter().any(|entry| entry.usage.of(id) != Use::No);
        if let Some(size) = shader
            .buffer_size(buffer)
            .filter(|size| *size > MAX_BUFFER_BYTES && (is_used || is_rejected))
        {
            let (global, title) = (shader.global_of(id), unit.title(id));
            let message =
                format!("{title} takes {size} bytes, and the limit is {MAX_BUFFER_BYTES}");
            context
                .report(&CBUFFER_SIZE, global.name_token, message)
                .error_if(is_rejected && !global.doubtful);
        }
    }
}
