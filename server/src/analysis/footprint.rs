//! The few kilobytes of an analysis that other shaders need: what it takes, and where.

use super::{Analysis, SlotLimits, Unit};
use crate::binding::{Class, Count, RegisterRange, Slot};
use crate::options::SetBinding;
use crate::preprocess::integer_literal;
use crate::shader::ResourceId;
use crate::source::{SourceFile, Symbol, Tokens, word};

/// Each place comes with the name of its resource, or `None` if an inactive branch spells it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Footprint {
    pub(crate) registers: Vec<(Slot, Option<Symbol>)>,
    pub(crate) bindings: Vec<(SetBinding, Option<Symbol>)>,
    /// Some declaration could not be read, so it may take more.
    pub(crate) is_partial: bool,
    pub(crate) limits: Option<SlotLimits>,
}

impl Footprint {
    pub(crate) fn of(analysis: &Analysis) -> Self {
        let mut footprint = Self::default();
        for unit in &analysis.units {
            footprint.add_active(unit);
            footprint.is_partial |= !unit.is_complete;
            for (file, branch) in unit.source.inactive_ranges() {
                footprint.add_inactive(file, branch);
            }
        }
        footprint.limits =
            analysis.units.iter().filter_map(SlotLimits::of).reduce(|all, next| all.and(&next));
        footprint.registers.sort_unstable();
        footprint.registers.dedup();
        footprint
    }

    fn add_active(&mut self, unit: &Unit) {
        let name = |resource: ResourceId| Some(Symbol::of(&unit.shader.resources[resource].name));
        if let Some(direct3d) = &unit.direct3d {
            let declared = direct3d.declared.iter_enumerated();
            self.registers.extend(declared.filter_map(|(id, it)| Some((it.slot()?, name(id)))));
            for allocation in &direct3d.allocations {
                // A written register is listed above, once for all entry points.
                let used =
                    allocation.used.iter().filter(|id| direct3d.declared[**id].slot().is_none());
                self.registers
                    .extend(used.filter_map(|&id| Some((allocation.slot(id)?, name(id)))));
            }
        }
        // What Direct3D did not place still has its register: under Vulkan, or with an unknown type.
        for global in unit.shader.globals.iter().filter(|global| {
            unit.direct3d.is_none() || global.resources.is_empty() && global.buffer.is_none()
        }) {
            let count = unit
                .shader
                .resources
                .get(global.resources.clone())
                .and_then(|resources| resources.first())
                .map_or(Count::ONE, |resource| resource.count());
            let slots = global.readable_registers().filter_map(|register| {
                slot(
                    register.slot?.letter,
                    register.slot?.number,
                    register.space.map(|(space, _)| space),
                    count,
                )
            });
            self.registers.extend(slots.map(|slot| (slot, Some(Symbol::of(&global.name)))));
        }
        self.bindings.extend(unit.descriptors.iter().filter_map(|descriptor| {
            Some((descriptor.place?, Some(Symbol::of(&descriptor.name))))
        }));
    }

    fn add_inactive(&mut self, file: &SourceFile, branch: &Tokens) {
        let (tokens, placements) = (&file.lexed().tokens[branch.clone()], &file.lexed().placements);
        let text = |index: usize| tokens.get(index).map_or("", |token| &file.text()[token.range]);
        let number =
            |text: &str| integer_literal(text).and_then(|number| u32::try_from(number).ok());
        let later = placements[placements.partition_point(|at| *at < branch.start)..].iter();
        let inside = later.take_while(|at| **at < branch.end).map(|at| at - branch.start);
        for index in inside.filter(|index| text(index + 1) == "(") {
            let (first, second) =
                (text(index + 2), if text(index + 3) == "," { text(index + 4) } else { "" });
            if tokens[index].symbol == word::BINDING {
                self.bindings.extend(number(first).map(|binding| {
                    (SetBinding { set: number(second).unwrap_or(0), binding }, None)
                }));
                continue;
            }
            let count = match [2, 3, 4].map(|back| index.checked_sub(back).map_or("", text)) {
                ["]", "[", _] => Count::Unbounded,
                ["]", length, "["] => number(length)
                    .and_then(std::num::NonZeroU32::new)
                    .map_or(Count::ONE, Count::Bounded),
                _ => Count::ONE,
            };
            let space = second.strip_prefix("space").and_then(|digits| digits.parse().ok());
            let written =
                first.chars().next().zip(first.get(1..).and_then(|digits| digits.parse().ok()));
            self.registers.extend(
                written
                    .and_then(|(letter, number)| {
                        slot(letter.to_ascii_lowercase(), number, space, count)
                    })
                    .map(|slot| (slot, None)),
            );
        }
    }
}

fn slot(letter: char, number: u32, space: Option<u32>, count: Count) -> Option<Slot> {
    Some(Slot {
        class: Class::from_letter(letter)?,
        space: space.unwrap_or(0),
        range: RegisterRange::new(number, count)?,
    })
}
