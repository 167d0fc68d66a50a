use rustc_hash::FxHashSet;

use super::{Context, Severity};
use crate::binding::Class;
use crate::data::ROW;
use crate::options::Toolchain;
use crate::preprocess::Landmark;
use crate::shader::{Global, GlobalId, Register, Role, Shader, Type, WrittenSlot};
use crate::source::word;

declare_rule! {
    /// The compiler accepts the annotation, but it binds nothing, or not what it says.
    ///
    /// ```hlsl
    /// float4 fogColor : register(b4); // Not a buffer at b4, but byte 64 of `$Globals`.
    /// ```
    ///
    /// Put numbers in a `cbuffer` and give that the register. DXC also drops a subscript as in
    /// `t8[4]`, takes the last of several registers whatever their profiles, and ignores a register
    /// on a static, a local, a parameter or a member of a `cbuffer`. The last is a hint where the
    /// member lies at that offset anyway, as in code that is also built for Direct3D 9.
    REGISTER_IGNORED = "register-ignored", Warning
}

pub(super) fn check(context: &mut Context<'_>) {
    if let Some(target) = context.unit.fxc() {
        return super::fxc::ignored::check(context, target);
    }
    let unit = context.unit;
    for (id, global) in
        unit.shader.globals.iter_enumerated().filter(|(_, global)| global.role != Role::Field)
    {
        for register in global.readable_registers() {
            if let Some((token, message)) =
                register.slot.and_then(|slot| ignored(context, global, register, slot))
            {
                let is_harmless =
                    register.slot.is_some_and(|slot| agrees_with_offset(&unit.shader, id, slot));
                context
                    .report(&REGISTER_IGNORED, token, message)
                    .about(&global.name)
                    .at_most(if is_harmless { Severity::Hint } else { Severity::Warning });
            }
        }
    }
    // In a unit that was read in full, a register that no global has is on a local or a parameter.
    let on_globals: FxHashSet<_> = unit
        .shader
        .globals
        .iter()
        .flat_map(|global| &global.registers)
        .map(|annotation| annotation.tokens.start)
        .collect();
    let follows_colon = |at: &usize| *at > 0 && unit.source.tokens[at - 1].symbol == word::COLON;
    for token in
        unit.source.tokens.places_of(Landmark::Register).filter(follows_colon).filter(|token| {
            !on_globals.contains(token) && unit.is_complete && !unit.shader.entries.is_empty()
        })
    {
        context.report(
            &REGISTER_IGNORED,
            token,
            "only a global variable can be bound, so this register does nothing".to_owned(),
        );
    }
}

/// Whether a member of a block lies just where its `register(cN)` would put it for Direct3D 9.
fn agrees_with_offset(shader: &Shader, id: GlobalId, slot: WrittenSlot) -> bool {
    let global = &shader.globals[id];
    let members = global.buffer.map_or(&[][..], |buffer| &shader.resources[buffer].members);
    let member =
        members.binary_search_by_key(&id, |member| member.global).map(|index| members[index]);
    matches!(global.role, Role::InBlock(_))
        && slot.letter == 'c'
        && member.is_ok_and(|member| member.offset == Some(ROW * u64::from(slot.number)))
}

fn ignored(
    context: &Context<'_>,
    global: &Global,
    register: &Register,
    slot: WrittenSlot,
) -> Option<(usize, String)> {
    let (shader, source) = (&context.unit.shader, &context.unit.source);
    let is_vulkan = match context.analysis.options.toolchain {
        Toolchain::Dxil | Toolchain::Fxc => false,
        Toolchain::Spirv(_) => true,
    };
    let (name, written, element) =
        (&global.name, source.text_at(slot.token), shader.types.innermost(global.ty).0);
    if let Some(subscript) = &register.subscript {
        return Some((
            subscript.start + 1,
            format!("DXC drops this subscript, so `{name}` is bound to {written} itself"),
        ));
    }
    let mut slots = global.readable_registers().filter_map(|register| register.slot);
    let winner = if is_vulkan { slots.next() } else { slots.next_back() }?;
    let holds = |class: Class| {
        shader.resources[global.resources.clone()]
            .iter()
            .any(|resource| resource.ty.class() == class)
    };
    let is_numeric_letter = matches!(slot.letter, 'b' | 'c' | 'i');
    let message = match (global.role, element) {
        (_, Type::Unknown) => return None,
        (_, Type::Numeric(_)) if !is_numeric_letter => return None,
        (Role::Static | Role::Typedef, _) => {
            format!("`{name}` is not bound by the host, so {written} does nothing")
        }
        (Role::InBlock(_), Type::Numeric(_)) => {
            format!("`{name}` is in a block, so {written} does nothing; use `packoffset`")
        }
        (Role::InBlock(_), _) if !is_vulkan => {
            format!("`{name}` is in a block, where DXC often loses {written}; declare it outside")
        }
        (Role::Loose, Type::Numeric(_)) if is_vulkan && slot.letter != 'c' => {
            format!("`{name}` is no buffer, so {written} does nothing")
        }
        (Role::Loose, Type::Numeric(_) | Type::Record(_))
            if !is_vulkan
                && slot.letter != 'c'
                && is_numeric_letter
                && global.buffer.is_some()
                && !global.bypasses_descriptors() =>
        {
            format!(
                "`{name}` is no buffer, so {written} only places it at byte {} of `$Globals`",
                16 * u64::from(slot.number)
            )
        }
        (Role::Loose, Type::Record(_))
            if !is_vulkan
                && !is_numeric_letter
                && (slot.is_upper_case || !Class::from_letter(slot.letter).is_some_and(holds)) =>
        {
            format!("{written} applies to no member of `{name}`")
        }
        (_, Type::Resource(_)) if slot.number == u32::MAX && !is_vulkan => {
            format!("DXC takes {written} for no register, and picks one for `{name}`")
        }
        (_, Type::Resource(_)) if register.profile.is_some() && winner.number != slot.number => {
            format!(
                "DXC ignores profiles, so `{name}` gets {} in every stage",
                source.text_at(winner.token)
            )
        }
        _ => return None,
    };
    Some((slot.token, message))
}
