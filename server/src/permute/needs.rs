//! The faults that an analysis would have if only more were used, and the switches that could do it.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::graph::{Graph, Reach};
use super::switches::SwitchSet;
use crate::analysis::Unit;
use crate::binding::{Audience, Claim, Class, RegisterRange, Slot, overlaps};
use crate::options::Options;
use crate::pipeline::Fit;
use crate::rules;
use crate::shader::{EntryId, ResourceId, Use};
use crate::source::Symbol;
use crate::target::{DeclaredRegister, PlacedBy};

/// How many overlapping pairs of one unit are looked at.
const MAX_PAIRS: usize = 10_000;

/// A place that a declaration asks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Wish {
    name: Symbol,
    /// For Vulkan, the space is the set and the class means nothing.
    slot: Slot,
    is_vulkan: bool,
}

impl Wish {
    pub(super) fn all(unit: &Unit) -> Vec<(ResourceId, Self)> {
        let wish = |id: ResourceId, slot, is_vulkan| {
            (id, Self { name: Symbol::of(&unit.shader.resources[id].name), slot, is_vulkan })
        };
        let registers = unit
            .shader
            .resources
            .keys()
            .filter_map(|id| Some(wish(id, unit.declared_register(id)?.slot()?, false)));
        let bindings = unit.descriptors.iter().filter_map(|descriptor| {
            let place = descriptor.place.filter(|_| descriptor.placed_by != PlacedBy::Order)?;
            let range = RegisterRange::single(place.binding);
            let slot = Slot { class: Class::ShaderResource, space: place.set, range };
            Some(wish(descriptor.resource()?, slot, true))
        });
        registers.chain(bindings).collect()
    }

    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        self.name != other.name
            && self.is_vulkan == other.is_vulkan
            && self.slot.overlaps(other.slot)
    }
}

/// The entry points that are compiled together, and the code that they may reach.
pub(super) struct Users<'a> {
    pub(super) graph: &'a Graph<'a>,
    pub(super) unit: &'a Unit,
    pub(super) entries: Vec<EntryId>,
    /// The branches that the unit read.
    pub(super) read: &'a [bool],
    possible: OnceCell<Reach<'a>>,
    actual: OnceCell<Reach<'a>>,
}

impl<'a> Users<'a> {
    pub(super) fn all(graph: &'a Graph<'a>, unit: &'a Unit, read: &'a [bool]) -> Vec<Self> {
        let entries = Vec::from_iter(unit.shader.entries.keys());
        let together = if unit.shader.is_library { entries.len().max(1) } else { 1 };
        let users = |entries: &[EntryId]| Self {
            graph,
            unit,
            entries: entries.to_vec(),
            read,
            possible: OnceCell::new(),
            actual: OnceCell::new(),
        };
        entries.chunks(together).map(users).collect()
    }

    fn reach(&self, branches: &[bool]) -> Reach<'a> {
        let source = &self.unit.source;
        let names = self.entries.iter().flat_map(|entry| {
            let declaration = &self.unit.shader.entries[*entry].declaration;
            // A hull shader names its second function in a string.
            let attributes = declaration.first_token..declaration.name_token;
            let quoted = attributes.map(|at| Symbol::of(source.text_at(at).trim_matches('"')));
            quoted.chain([source.tokens[declaration.name_token].symbol])
        });
        self.graph.reach(&Vec::from_iter(names), branches)
    }

    /// The code that some permutation may reach.
    pub(super) fn possible(&self) -> &Reach<'a> {
        self.possible.get_or_init(|| self.reach(&self.graph.possible))
    }

    /// The code that is reached as the unit was read.
    pub(super) fn actual(&self) -> &Reach<'a> {
        self.actual.get_or_init(|| self.reach(self.read))
    }

    pub(super) fn uses(&self, resource: ResourceId) -> bool {
        let entries = &self.unit.shader.entries;
        self.entries.iter().any(|entry| entries[*entry].usage.of(resource) != Use::No)
    }

    pub(super) fn may_use(&self, resource: ResourceId) -> bool {
        self.uses(resource) || self.possible().has_any(&self.names_of(resource))
    }

    /// The names by which code uses a resource. A macro may paste one together from its arguments.
    pub(super) fn names_of(&self, resource: ResourceId) -> Vec<Symbol> {
        let (source, shader) = (&self.unit.source, &self.unit.shader);
        let members = shader.resources[resource].members.iter().map(|member| member.global);
        let globals = members.chain([shader.resources[resource].global]);
        let tokens = globals.map(|global| &source.tokens[shader.globals[global].name_token]);
        let tokens = tokens.flat_map(|token| source.pieces(token).into_iter().chain([*token]));
        tokens.map(|token| token.symbol).collect()
    }

    /// The switches of which one must be set before the resource is used.
    fn openers(&self, resource: ResourceId) -> SwitchSet {
        let names = self.names_of(resource);
        if self.uses(resource) || !self.possible().has_any(&names) {
            SwitchSet::default()
        } else if self.actual().has_any(&names) {
            // The code names it and drops the result, for a reason that may lie anywhere.
            self.possible().switches(self.graph)
        } else {
            self.possible().gates(self.graph, &names, self.read)
        }
    }

    /// The switches that may bring about a fault with the declarations as they are.
    pub(super) fn promising_switches(&self, options: &Options) -> SwitchSet {
        let (mut wishes, rivals) = (Wish::all(self.unit), self.vulkan_rivals(options));
        wishes.retain(|(resource, wish)| !wish.is_vulkan || rivals.contains(resource));
        let claim = |(_, wish): &(_, Wish)| Claim { slot: wish.slot, audience: Audience::ALL };
        let claims = Vec::from_iter(wishes.iter().map(claim));
        let mut suspects = Vec::from_iter(self.unit.shader.resources.keys());
        suspects.retain(|resource| self.is_misplaced(*resource));
        for overlap in overlaps(&claims).take(MAX_PAIRS) {
            let [(one, wish), (other, rival)] =
                [overlap.earlier, overlap.later].map(|it| wishes[it]);
            if wish.clashes_with(&rival) && self.may_use(one) && self.may_use(other) {
                suspects.extend([one, other]);
            }
        }
        suspects.sort_unstable();
        suspects.dedup();
        let moved = self.has_floating_registers().then(|| self.possible().switches(self.graph));
        suspects.into_iter().map(|resource| self.openers(resource)).chain(moved).collect()
    }

    /// The resources that share a Vulkan binding and may not. Bindless arrays share theirs on purpose.
    fn vulkan_rivals(&self, options: &Options) -> FxHashSet<ResourceId> {
        let mut by_place = BTreeMap::<_, Vec<_>>::new();
        for descriptor in self.unit.descriptors.iter().filter(|it| it.place.is_some()) {
            by_place.entry(descriptor.place).or_default().push(descriptor);
        }
        let rivals = by_place.into_values().filter(|it| it.len() > 1).flat_map(|sharers| {
            let conflicts = rules::conflicts_among(self.unit, options, &sharers);
            sharers.into_iter().zip(conflicts).filter(|(_, conflicts)| *conflicts)
        });
        rivals.filter_map(|(descriptor, _)| descriptor.resource()).collect()
    }

    /// Whether any use, or the end of one, could move a resource out of the root signature.
    pub(super) fn has_floating_registers(&self) -> bool {
        let is_automatic = |resource: &ResourceId| {
            matches!(
                self.unit.declared_register(*resource),
                Some(DeclaredRegister::Automatic { .. })
            )
        };
        self.entries.iter().any(|entry| self.unit.interfaces[*entry].layout.is_some())
            && self.unit.shader.resources.keys().filter(is_automatic).any(|it| self.may_use(it))
    }

    /// Whether its register is one that the root signature or the profile lacks.
    fn is_misplaced(&self, resource: ResourceId) -> bool {
        let Some(slot) = self.unit.slot(resource, None) else { return false };
        self.entries.iter().any(|entry| {
            let declaration = &self.unit.shader.entries[*entry].declaration;
            let layout = self.unit.interfaces[*entry].layout.as_ref();
            let fit = layout.map(|layout| layout.fit_registers(slot, declaration.stage));
            matches!(fit, Some(Fit::Unbound { .. } | Fit::Hidden(_)))
                || self.unit.fxc().is_some_and(|target| {
                    let slots = target.slots(slot.class, declaration.stage);
                    slots.is_some_and(|slots| slot.range.upper() >= slots)
                        || slot.range.lower() < target.first_slot(slot.class, declaration)
                })
        })
    }
}
