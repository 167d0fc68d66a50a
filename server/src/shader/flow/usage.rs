//! What the flow finds: how an entry point uses each resource.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::heaps::{Heap, HeapAccess};
use super::uniformity::Varying;
use crate::data::Reads;
use crate::shader::{Elements, ResourceId};
use crate::source::Symbol;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    #[default]
    No,
    Possible,
    Certain,
}

/// What one entry point does with each resource of the unit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    /// Only what is used, so that many entry points and many resources do not multiply.
    pub(super) sources: FxHashMap<Source, Use>,
    /// Resources in the order that methods are first called on them.
    pub(crate) first_touched: Vec<ResourceId>,
    /// The textures behind samplers, in the order that `tex2D` and its kin first read them.
    pub(crate) first_sampled: Vec<ResourceId>,
    /// The buffers that Vulkan gives a counter, in the order that it finds them.
    pub(crate) counter_needs: Vec<ResourceId>,
    /// In the order of the source.
    pub(crate) heap_accesses: Vec<HeapAccess>,
    /// Whether the entry point is short enough for experiments to test its certain uses too.
    pub(super) is_brief: bool,
    /// An exact run may differ on how certain the uses are, and on their order. See [`super::Detail`].
    pub(crate) is_rough: bool,
    /// Shared by the entry points of a unit.
    pub(crate) members: Arc<Reads>,
    pub(super) varying: Vec<Varying>,
}

/// A leaf of the graph. `R` stands for a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source<R = ResourceId> {
    Resource(R),
    /// A part of an array, which makes the array used too.
    Elements(R, Elements),
    Increment(R),
    Decrement(R),
    /// A member of a constant buffer, by its name. Only Unity's rules ask for these.
    Constant(Symbol),
    Heap(Heap),
    /// The descriptor that is read at this token.
    HeapAccess(usize),
    /// Whatever a name that is not declared may stand for.
    Undeclared,
    /// While a function is summarised, one of the numbers and handles that it is given.
    Argument(u32),
}

impl<R> Source<R> {
    pub(super) fn with_resource<S>(self, other: impl FnOnce(R) -> Option<S>) -> Option<Source<S>> {
        Some(match self {
            Self::Resource(it) => Source::Resource(other(it)?),
            Self::Elements(it, elements) => Source::Elements(other(it)?, elements),
            Self::Increment(it) => Source::Increment(other(it)?),
            Self::Decrement(it) => Source::Decrement(other(it)?),
            Self::Constant(name) => Source::Constant(name),
            Self::Heap(heap) => Source::Heap(heap),
            Self::HeapAccess(token) => Source::HeapAccess(token),
            Self::Undeclared => Source::Undeclared,
            Self::Argument(index) => Source::Argument(index),
        })
    }
}

impl Usage {
    pub(super) fn source(&self, source: Source) -> Use {
        self.sources.get(&source).copied().unwrap_or_default()
    }

    pub(crate) fn of(&self, resource: ResourceId) -> Use {
        self.source(Source::Resource(resource))
    }

    /// Whether the member of a constant buffer may be read. Known only for Unity's programs.
    pub(crate) fn reads(&self, member: &str) -> bool {
        self.source(Source::Constant(Symbol::of(member))) != Use::No
    }

    pub(crate) fn increments(&self, resource: ResourceId) -> Use {
        self.source(Source::Increment(resource))
    }

    pub(crate) fn decrements(&self, resource: ResourceId) -> Use {
        self.source(Source::Decrement(resource))
    }

    pub(crate) fn counter(&self, resource: ResourceId) -> Use {
        self.increments(resource).max(self.decrements(resource))
    }

    pub(crate) fn heap(&self, heap: Heap) -> Use {
        self.source(Source::Heap(heap))
    }

    /// Whether the entry point calls something that is not declared, which may use any resource.
    pub(crate) fn calls_undeclared(&self) -> bool {
        self.source(Source::Undeclared) != Use::No
    }

    /// The resources that are certainly or possibly used, in order.
    pub(crate) fn resources(&self) -> Vec<ResourceId> {
        let used = |source: &Source| {
            if let Source::Resource(index) = source { Some(*index) } else { None }
        };
        let mut resources: Vec<_> = self.sources.keys().filter_map(used).collect();
        resources.sort_unstable();
        resources
    }

    /// What the entry points of a library do between them.
    pub(crate) fn union<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        let mut union = Self::default();
        for usage in all {
            usage.sources.iter().for_each(|(source, level)| union.raise(*source, *level));
            union.first_touched.extend(&usage.first_touched);
            union.counter_needs.extend(&usage.counter_needs);
            union.heap_accesses.extend(usage.heap_accesses.iter().cloned());
        }
        union
    }

    /// Whether an experiment could change what [`Self::of`] says of the resource.
    pub(crate) fn is_open_to_experiment(&self, resource: ResourceId) -> bool {
        self.of(resource) == Use::Possible || self.of(resource) == Use::Certain && self.is_brief
    }

    pub(super) fn doubt(&mut self, resource: ResourceId) {
        let is_its = |source: &Source| matches!(source, Source::Resource(it) | Source::Elements(it, _) if *it == resource);
        let levels = self.sources.iter_mut().filter(|(source, _)| is_its(source));
        levels.for_each(|(_, level)| *level = Use::Possible);
    }

    pub(super) fn raise(&mut self, source: Source, level: Use) {
        if let Source::Elements(array, _) = source {
            self.raise(Source::Resource(array), level);
        }
        let known = self.sources.entry(source).or_default();
        *known = level.max(*known);
    }
}
