//! A declaration whose register or `vk::binding` is written out, and so can be renumbered.

use text_size::TextRange;

use crate::binding::{Class, RegisterRange, Slot};
use crate::ide::View;
use crate::ide::declared::Declared;
use crate::ide::rewrite::{Edit, replace_register, respell, set_register};
use crate::shader::{Length, Origin, VulkanAttributeKind};
use crate::source::{Symbol, TokenKind};

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub(super) declared: Declared<'a>,
    /// `None` for a `vk::binding`, whose set stands for the space.
    pub(super) class: Option<Class>,
    pub(super) space: u32,
    pub(super) range: RegisterRange,
}

impl<'a> View<'a> {
    /// Those that the selection is on, and all of the file.
    pub(super) fn items(self, selection: TextRange) -> (Vec<Item<'a>>, Vec<Item<'a>>) {
        let all = Vec::from_iter(self.declared_here().into_iter().filter_map(|it| self.item(it)));
        let is_on = |text: Option<TextRange>| {
            let shared = text.and_then(|text| text.intersect(selection));
            shared.is_some_and(|shared| selection.is_empty() || !shared.is_empty())
        };
        let mut selected = all.clone();
        selected.retain(|it| is_on(self.head(it.declared.unit, it.declared.global())));
        // Of `Texture2D a, b;`, those whose own declarators it is on.
        let is_on_declarator = |Item { declared, .. }: &Item<'_>| {
            is_on(self.extent(declared.unit, declared.global().name_token..declared.global().end))
        };
        if selected.iter().any(is_on_declarator) {
            selected.retain(|it| !it.declared.global().has_siblings || is_on_declarator(it));
        }
        (selected, all)
    }

    fn item(self, declared: Declared<'a>) -> Option<Item<'a>> {
        let (global, resource) = (declared.global(), declared.resource());
        if !matches!(resource.origin, Origin::Variable | Origin::Block)
            || resource.length == Length::Unknown
        {
            return None;
        }
        let has_attribute = global.attribute(VulkanAttributeKind::Binding).is_some();
        let slot = declared.written_slot().or_else(|| {
            let register = global
                .readable_registers()
                .next()
                .filter(|_| self.is_vulkan() && !has_attribute)?;
            let range = RegisterRange::new(register.slot?.number, resource.count())?;
            Some(Slot {
                class: resource.ty.class(),
                space: register.space.map_or(0, |it| it.0),
                range,
            })
        });
        if let Some(slot @ Slot { class, space, range }) = slot {
            // An array may be longer in another build.
            let name = Some(Symbol::of(declared.name()));
            let elsewhere = self.other_footprints().flat_map(|it| &it.registers);
            let same = elsewhere.filter(|(it, owner)| *owner == name && it.shares_lane(slot));
            let ranges = same.map(|(it, _)| it.range).filter(|it| it.lower() == range.lower());
            let range = ranges.fold(range, Ord::max);
            return Some(Item { declared, class: Some(class), space, range });
        }
        let place = declared.descriptor()?.place.filter(|_| has_attribute)?;
        Some(Item {
            declared,
            class: None,
            space: place.set,
            range: RegisterRange::single(place.binding),
        })
    }
}

impl Item<'_> {
    pub(super) fn slot(self, space: u32, range: RegisterRange) -> Option<Slot> {
        Some(Slot { class: self.class?, space, range })
    }

    pub(super) fn space_name(self, space: u32) -> String {
        if self.class.is_some() { format!("space{space}") } else { format!("set {space}") }
    }

    pub(super) fn span_name(self, first: u32, last: RegisterRange) -> String {
        let letter = String::from_iter(self.class.map(Class::letter));
        let end =
            if last.is_unbounded() { String::new() } else { format!("{letter}{}", last.upper()) };
        match (self.class, self.space) {
            (Some(_), 0) => format!("{letter}{first}..{end}"),
            (Some(_), space) => format!("{letter}{first}..{end} of space{space}"),
            (None, set) => format!("bindings {first}..{end} of set {set}"),
        }
    }

    /// A macro that gives a register is replaced, since others may share it.
    pub(super) fn edits(self, space: u32, range: RegisterRange) -> Option<Vec<Edit>> {
        let Some(slot) = self.slot(space, range) else { return self.rebind(space, range.lower()) };
        replace_register(self.declared, slot)
            .map(|edit| vec![edit])
            .or_else(|| set_register(self.declared, slot))
    }

    fn rebind(self, set: u32, binding: u32) -> Option<Vec<Edit>> {
        let (unit, global) = (self.declared.unit, self.declared.global());
        let arguments = &global.attribute(VulkanAttributeKind::Binding)?.arguments;
        let number = |index: usize| {
            let (tokens, _) = arguments.get(index).filter(|(tokens, _)| tokens.len() == 1)?;
            (unit.source.tokens[tokens.start].kind == TokenKind::Number).then_some(tokens.start)
        };
        let mut edits = Vec::new();
        if binding != self.range.lower() {
            edits.extend(respell(unit, number(0)?, &binding.to_string())?);
        }
        if set != self.space && arguments.len() > 1 {
            edits.extend(respell(unit, number(1)?, &set.to_string())?);
        } else if set != self.space {
            let last = number(0).filter(|it| unit.source.is_typed(&unit.source.tokens[*it]))?;
            edits.push(Edit::after(unit.source.site_at(last), format!(", {set}")));
        }
        Some(edits)
    }
}
