//! `register-ignored` under FXC.

use rustc_hash::FxHashMap;

use crate::data::ROW;
use crate::rules::{Context, REGISTER_IGNORED, Severity};
use crate::shader::{Audience, Global, GlobalId, Register, Role, Type, WrittenSlot};
use crate::syntax::Scalar;
use crate::target::{Binder, FxcTarget};

pub(in crate::rules) fn check(context: &mut Context<'_>, target: FxcTarget) {
    let shader = &context.unit.shader;
    let members = shader.resources.iter().flat_map(|buffer| &buffer.members);
    let offsets: FxHashMap<GlobalId, _> = members.map(|it| (it.global, it.offset)).collect();
    for (id, global) in shader.globals.iter_enumerated().filter(|_| target.binder != Binder::Other)
    {
        for register in global.readable_registers() {
            let Some(slot) = register.slot else { continue };
            let ignored = match shader.types.innermost(global.ty).0 {
                _ if matches!(global.role, Role::Field | Role::Typedef) => None,
                Type::Resource(_) if global.role != Role::Static => {
                    on_resource(context, target, global, register, slot)
                        .map(|it| (it, Severity::Warning))
                }
                _ if register.audience != Audience::ThisBuild => None,
                _ => on_data(context, global, slot, offsets.get(&id).copied().flatten()),
            };
            if let Some((message, severity)) = ignored {
                context
                    .report(&REGISTER_IGNORED, slot.token, message)
                    .about(&global.name)
                    .at_most(severity);
            }
        }
    }
}

fn on_resource(
    context: &Context<'_>,
    target: FxcTarget,
    global: &Global,
    register: &Register,
    slot: WrittenSlot,
) -> Option<String> {
    let (source, name) = (&context.unit.source, &global.name);
    let written = source.text_at(slot.token);
    let first =
        global.readable_registers().filter_map(|it| it.slot).find(|it| it.letter == slot.letter)?;
    match target.binder {
        Binder::Slots if global.role == Role::Block => (register.added != 0).then(|| {
            format!("FXC drops the subscript on a block, so `{name}` is bound to {written} itself")
        }),
        Binder::Slots => register
            .has_suffix
            .then(|| format!("FXC reads {written} as {}{}", slot.letter, slot.number)),
        _ if slot.number == u32::MAX => {
            Some(format!("FXC takes {written} for no register, and picks one for `{name}`"))
        }
        _ => (first.number != slot.number
            && global.readable_registers().any(|it| it.profile.is_some()))
        .then(|| {
            format!(
                "FXC ignores profiles at 5.1, so `{name}` gets {} in every stage",
                source.text_at(first.token)
            )
        }),
    }
}

/// A register that is only kept for Direct3D 9's profiles, and misleads no one, is a hint.
fn on_data(
    context: &Context<'_>,
    global: &Global,
    slot: WrittenSlot,
    offset: Option<u64>,
) -> Option<(String, Severity)> {
    let (name, written) = (&global.name, context.unit.source.text_at(slot.token));
    let element = context.unit.shader.types.innermost(global.ty).0;
    let is_for_old_profiles = match (slot.letter, element.as_numeric().map(|it| it.scalar)) {
        ('b', Some(Scalar::Bool)) | ('i', Some(Scalar::Int | Scalar::Uint)) => true,
        (letter, _) => letter == 'c' && offset == Some(ROW * u64::from(slot.number)),
    };
    let message = match global.role {
        _ if matches!(element, Type::Unknown | Type::Object) || !global.resources.is_empty() => {
            return None;
        }
        Role::Static => format!("`{name}` is not bound by the host, so {written} does nothing"),
        Role::InBlock(_) => {
            format!("`{name}` is in a block, so {written} does nothing; use `packoffset`")
        }
        _ if slot.letter == 'c' => return None,
        _ => format!("`{name}` is no buffer and no resource, so {written} does nothing"),
    };
    Some((message, if is_for_old_profiles { Severity::Hint } else { Severity::Warning }))
}
