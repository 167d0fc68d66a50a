use rustc_hash::FxHashMap;

use super::Context;
use crate::binding::{Class, Slot};
use crate::options::ShaderModel;
use crate::shader::{Length, Origin, Use};
use crate::target::{Placement, Request, Table};

declare_rule! {
    /// A resource without a register fits nowhere, or an array runs past the last register.
    ///
    /// ```hlsl
    /// Texture2D materials[]; // Takes every register from t0 up.
    /// Texture2D shadow;
    /// float4 main() : SV_Target { return materials[0].Load(0) + shadow.Load(0); }
    /// ```
    ///
    /// Give each unbounded array a space of its own. `-flegacy-resource-reservation` allows no
    /// unbounded array at all.
    REGISTER_EXHAUSTED = "register-exhausted", Error
}

pub(super) fn check(context: &mut Context<'_>) {
    let unit = context.unit;
    if context.analysis.options.legacy_resource_reservation {
        let unbounded = unit.shader.resources.iter().enumerate().filter(|(_, resource)| {
            resource.length == Length::Unbounded
                && resource.origin == Origin::Variable
                && !resource.ty.kind.is_block()
        });
        for (resource, _) in unbounded {
            let message = format!(
                "{} is unbounded, which `-flegacy-resource-reservation` does not allow",
                unit.title(resource)
            );
            let is_compiled = unit.tables.iter().any(|table| {
                !table.is_library
                    || table.usage.of(resource) == Use::Certain
                        && context.analysis.options.auto_binding_space.is_some()
            });
            context
                .report_resource(&REGISTER_EXHAUSTED, resource, message)
                .error_if(is_compiled && !unit.shader.global_of(resource).doubtful);
        }
    }
    for table in &unit.tables {
        let highest = highest_in_each_space(table);
        table.used.iter().for_each(|resource| check_resource(context, table, &highest, *resource));
    }
}

/// For each class and space, the resource that reaches furthest and its registers.
type Highest = FxHashMap<(Class, u32), (usize, Slot)>;

fn highest_in_each_space(table: &Table) -> Highest {
    let mut highest = Highest::default();
    for (resource, slot) in table.used.iter().filter_map(|it| Some((*it, table.slot(*it)?))) {
        let known = highest.entry((slot.class, slot.space)).or_insert((resource, slot));
        if known.1.range.upper() <= slot.range.upper() {
            *known = (resource, slot);
        }
    }
    highest
}

fn check_resource(context: &mut Context<'_>, table: &Table, highest: &Highest, resource: usize) {
    let unit = context.unit;
    let (is_certain, class) =
        (table.usage.of(resource) == Use::Certain, unit.shader.resources[resource].ty.class());
    match (unit.requests[resource], table.placement(resource)) {
        (Request::Overflow { .. }, _) => {
            let is_rejected = unit.model < ShaderModel(6)
                && !table.is_library
                && !context.analysis.options.skip_validation;
            let message =
                format!("{} runs past the last register, {}", unit.title(resource), u32::MAX);
            context
                .report_resource(&REGISTER_EXHAUSTED, resource, message)
                .error_if(is_rejected && is_certain);
        }
        (Request::Automatic { space }, Some(Placement::Exhausted { sure })) => {
            let message = format!(
                "{} finds no free `{}` registers in space {space} when {} is compiled",
                unit.title(resource),
                class.letter(),
                context.users(table)
            );
            match highest.get(&(class, space)) {
                Some(&(other, taken)) => context
                    .report_pair(&REGISTER_EXHAUSTED, resource, (other, taken), message)
                    .error_if(sure && is_certain && table.is_proven(other)),
                None => {
                    context.report_resource(&REGISTER_EXHAUSTED, resource, message).error_if(false)
                }
            };
        }
        _ => {}
    }
}
