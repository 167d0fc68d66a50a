//! Resources and entry points as the features see them: where they are written, and who uses what.
//!
//! An analysis may hold a unit for each stage, and so one declaration several times. These queries
//! span all units and give each declaration once.

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextRange;

use super::View;
use crate::analysis::Unit;
use crate::binding::Slot;
use crate::options::Stage;
use crate::shader::{
    EntryDeclaration, EntryId, Global, Origin, Resource, ResourceId, Role, Usage, Use,
};
use crate::source::{Location, Tokens};
use crate::target::{DeclaredRegister, Descriptor, Placement};

#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub(super) unit: &'a Unit,
    pub(super) index: ResourceId,
}

#[derive(Clone, Copy)]
pub(super) struct EntryPoint<'a> {
    pub(super) unit: &'a Unit,
    pub(super) index: EntryId,
}

/// A resource under an entry point of the same unit.
#[derive(Clone, Copy)]
pub(super) struct Binding<'a> {
    pub(super) declared: Declared<'a>,
    pub(super) entry: EntryPoint<'a>,
}

impl<'a> Declared<'a> {
    pub(super) fn all(unit: &'a Unit) -> impl Iterator<Item = Self> {
        unit.shader.resources.keys().map(move |index| Self { unit, index })
    }

    /// What a declaration is or holds, or else the buffer that it is a member of.
    pub(super) fn of_global(
        unit: &'a Unit,
        global: &Global,
    ) -> impl Iterator<Item = Self> + use<'a> {
        let buffer = global.buffer.filter(|_| global.resources.is_empty());
        global.resource_ids().chain(buffer).map(move |index| Self { unit, index })
    }

    pub(super) fn resource(self) -> &'a Resource {
        &self.unit.shader.resources[self.index]
    }

    pub(super) fn global(self) -> &'a Global {
        self.unit.shader.global_of(self.index)
    }

    pub(super) fn name(self) -> &'a str {
        &self.resource().name
    }

    pub(super) fn location(self) -> Location {
        self.unit.name_location(self.index)
    }

    /// Where its register is written, or else its name.
    pub(super) fn register_location(self) -> Location {
        self.unit.source.site_at(self.unit.register_token(self.index))
    }

    pub(super) fn type_name(self) -> String {
        self.unit.shader.type_name(self.resource())
    }

    /// False for `$Globals`, which borrows the declaration of its first member.
    pub(super) fn is_written(self) -> bool {
        self.resource().origin != Origin::Globals
    }

    /// `None` with `-spirv`.
    pub(super) fn declared_register(self) -> Option<DeclaredRegister> {
        self.unit.declared_register(self.index)
    }

    pub(super) fn is_implicit(self) -> bool {
        matches!(self.declared_register(), Some(DeclaredRegister::Automatic { .. }))
    }

    /// The registers that its declaration names.
    pub(super) fn written_slot(self) -> Option<Slot> {
        self.declared_register()?.slot()
    }

    pub(super) fn descriptor(self) -> Option<&'a Descriptor> {
        self.unit.descriptor_of(self.index)
    }

    pub(super) fn counter(self) -> Option<&'a Descriptor> {
        self.unit.counter_of(self.index)
    }

    /// The same declaration in any unit of the analysis.
    pub(super) fn within(self, unit: &'a Unit) -> Option<Self> {
        if std::ptr::eq(unit, self.unit) {
            return Some(self);
        }
        Some(Self { unit, index: unit.counterpart(self.unit, self.index)? })
    }
}

impl<'a> EntryPoint<'a> {
    pub(super) fn declaration(self) -> &'a EntryDeclaration {
        &self.unit.shader.entries[self.index].declaration
    }

    pub(super) fn usage(self) -> &'a Usage {
        &self.unit.shader.entries[self.index].usage
    }

    pub(super) fn name(self) -> &'a str {
        &self.declaration().name
    }

    pub(super) fn stage(self) -> Stage {
        self.declaration().stage
    }

    /// The resources that it uses.
    pub(super) fn bindings(self) -> impl Iterator<Item = Binding<'a>> {
        let used = self.usage().resources().into_iter();
        used.map(move |index| Binding {
            declared: Declared { unit: self.unit, index },
            entry: self,
        })
    }
}

impl Binding<'_> {
    pub(super) fn level(self) -> Use {
        self.entry.usage().of(self.declared.index)
    }

    pub(super) fn placement(self) -> Option<Placement> {
        self.entry.unit.allocation_of(self.entry.index)?.placement(self.declared.index)
    }

    pub(super) fn slot(self) -> Option<Slot> {
        self.entry.unit.slot(self.declared.index, Some(self.entry.index))
    }
}

impl<'a> View<'a> {
    /// The resources whose names stand in the file.
    pub(super) fn declared_here(self) -> Vec<Declared<'a>> {
        let mut seen = FxHashSet::default();
        let is_new_here = |declared: &Declared<'a>| {
            let location = declared.location();
            location.is_in(self.file) && seen.insert((location.range, declared.name()))
        };
        self.units().flat_map(Declared::all).filter(is_new_here).collect()
    }

    /// The resource under each entry point that uses it, the shown one first.
    pub(super) fn users(self, declared: Declared<'a>) -> Vec<Binding<'a>> {
        let mut users = Vec::new();
        for declared in self.analysis.units.iter().filter_map(|unit| declared.within(unit)) {
            let unit = declared.unit;
            let entries = unit.shader.entries.keys().map(|index| EntryPoint { unit, index });
            let bindings = entries.map(|entry| Binding { declared, entry });
            users.extend(bindings.filter(|binding| binding.level() != Use::No));
        }
        let is_picked = |user: &Binding<'_>| Some(user.entry.name()) == self.entry;
        if let Some(picked) = users.iter().position(is_picked) {
            users[..=picked].rotate_right(1);
        }
        users
    }

    /// The resource under its first user, or else under the shown entry point.
    pub(super) fn shown_binding(self, declared: Declared<'a>) -> Option<Binding<'a>> {
        self.users(declared).first().copied().or_else(|| {
            let entry = self.shown_entry()?;
            Some(Binding { declared: declared.within(entry.unit)?, entry })
        })
    }

    pub(super) fn shown_slot(self, declared: Declared<'a>) -> Option<Slot> {
        declared.written_slot().or_else(|| self.users(declared).first()?.slot())
    }

    /// The text of the file that these tokens come from, with the whole of each macro call.
    pub(super) fn extent(self, unit: &Unit, tokens: Tokens) -> Option<TextRange> {
        let source = &unit.source;
        let places = source.tokens.slice(tokens)?.iter();
        let places = places.map(|token| source.call(token).unwrap_or_else(|| source.site(token)));
        places
            .filter(|place| place.is_in(self.file))
            .map(|place| place.range)
            .reduce(TextRange::cover)
    }

    /// The text of a declaration, without the body if it is a block's.
    pub(super) fn head(self, unit: &Unit, global: &Global) -> Option<TextRange> {
        let end = if global.role == Role::Block { global.end } else { global.tokens.end };
        self.extent(unit, global.tokens.start..end)
    }

    /// Finds the text of a declaration, with the body if it is a block's. One declaration may have
    /// thousands of declarators, so it is measured once.
    pub(super) fn declaration_finder(self) -> impl FnMut(&'a Unit, &Global) -> Option<TextRange> {
        let mut measured = FxHashMap::default();
        move |unit, global| {
            *measured.entry((std::ptr::from_ref(unit), global.tokens.clone())).or_insert_with(
                || {
                    let last =
                        self.extent(unit, global.tokens.end.saturating_sub(1)..global.tokens.end);
                    self.head(unit, global).map(|head| head.cover(last.unwrap_or(head)))
                },
            )
        }
    }

    /// The text of an entry point from its attributes to its name.
    pub(super) fn heading(self, entry: EntryPoint<'_>) -> Option<TextRange> {
        self.extent(entry.unit, entry.declaration().first_token..entry.declaration().name_token + 1)
    }
}
