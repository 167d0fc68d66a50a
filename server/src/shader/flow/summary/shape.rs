//! What a summary knows of the values that go into a function and come out of it.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use typed_index_collections::TiSlice;

use super::dependence::SetId;
use crate::shader::flow::graph::{Edge, Origin};
use crate::shader::flow::identity::Salt;
use crate::shader::flow::value::{Known, ScalarValue, Value};
use crate::shader::flow::{Flow, Source};
use crate::shader::{Resource, ResourceId};
use crate::source::{Symbol, mix};

/// All that decides, beside its dependences, what a number or a handle makes used.
#[derive(Clone, Copy)]
pub(super) enum Nature {
    Constant(f64),
    Varying,
    Foldable,
    Poison,
    Undefined,
    /// The handle of the resource with this name.
    Counted(Symbol),
}

impl Nature {
    fn of(scalar: ScalarValue, resources: &TiSlice<ResourceId, Resource>) -> Self {
        match scalar.known {
            Known::Constant(value) => Self::Constant(value),
            Known::Varying(_) => Self::Varying,
            Known::Foldable if scalar.is_poison() => Self::Poison,
            Known::Foldable => Self::Foldable,
            Known::Undefined => Self::Undefined,
            Known::Counted(resource) => Self::Counted(Symbol::of(&resources[resource].name)),
        }
    }
}

/// The values that a function is given.
#[derive(Default)]
pub(super) struct Inputs {
    /// Their structure and natures.
    pub(super) digest: u64,
    /// Their numbers and handles, in order.
    pub(super) scalars: Vec<ScalarValue>,
}

impl Inputs {
    pub(super) fn add(&mut self, resources: &TiSlice<ResourceId, Resource>, value: &Value) {
        match value {
            Value::Whole(scalar) => {
                let (kind, detail) = match Nature::of(*scalar, resources) {
                    Nature::Constant(value) => (0, value.to_bits()),
                    Nature::Varying => (1, 0),
                    Nature::Foldable => (2, 0),
                    Nature::Poison => (3, 0),
                    Nature::Undefined => (4, 0),
                    Nature::Counted(name) => (5, name.bits()),
                };
                let kind = 2 * kind + u64::from(may_depend(*scalar));
                self.digest = mix(self.digest.wrapping_add(kind), detail);
                self.scalars.push(*scalar);
            }
            Value::Parts(parts) => {
                self.digest = mix(self.digest.wrapping_add(12), parts.len() as u64);
                parts.iter().for_each(|part| self.add(resources, part));
            }
            Value::Every(element) => {
                self.digest = mix(self.digest.wrapping_add(13), 0);
                self.add(resources, element);
            }
        }
    }
}

/// The numbers and handles that stand for the [`Inputs`] while a function is summarised.
#[derive(Default)]
pub(super) struct StandIns {
    count: usize,
    by_edge: FxHashMap<Edge, (usize, ScalarValue)>,
}

/// What a [`Change`] refers to, in the caller's terms.
pub(super) struct Given<'a> {
    pub(super) scalars: &'a [ScalarValue],
    pub(super) sets: &'a [Edge],
}

fn may_depend(scalar: ScalarValue) -> bool {
    scalar.edge != Edge::NONE || !matches!(scalar.known, Known::Constant(_) | Known::Undefined)
}

/// How a value comes out of a function. `D` says what a number depends on.
pub(super) enum Change<D> {
    /// As it went in. The caller keeps its very value, so that a branch around the call leaves no mark.
    None,
    /// The number or handle at this place among the [`Inputs`], for the same reason.
    Input(usize),
    Whole(Nature, D),
    Parts(Box<[Self]>),
    Every(Box<Self>),
}

impl Change<Edge> {
    pub(super) fn list(&self, edges: &mut Vec<Edge>) {
        match self {
            Self::None | Self::Input(_) => {}
            Self::Whole(_, edge) => edges.push(*edge),
            Self::Parts(parts) => parts.iter().for_each(|part| part.list(edges)),
            Self::Every(element) => element.list(edges),
        }
    }

    /// Takes a set for each edge, in the order of [`Self::list`].
    pub(super) fn with(&self, sets: &mut impl Iterator<Item = SetId>) -> Option<Change<SetId>> {
        Some(match self {
            Self::None => Change::None,
            Self::Input(index) => Change::Input(*index),
            Self::Whole(nature, _) => Change::Whole(*nature, sets.next()?),
            Self::Parts(parts) => {
                Change::Parts(parts.iter().map(|part| part.with(sets)).collect::<Option<_>>()?)
            }
            Self::Every(element) => Change::Every(Box::new(element.with(sets)?)),
        })
    }
}

/// What the element of an array came from, if that is one value.
fn element_of(value: &Value) -> &Value {
    match value {
        Value::Every(element) => element,
        Value::Whole(_) => value,
        Value::Parts(_) => &Value::UNDEFINED,
    }
}

impl Flow<'_, '_> {
    /// A value of the same shape whose numbers depend on nothing but themselves as arguments.
    pub(super) fn stand_in(&mut self, value: &Value, made: &mut StandIns) -> Value {
        value.map(&mut |scalar| {
            let edge = match may_depend(scalar) {
                true => self.graph.source(Source::Argument(made.count as u32)),
                false => Edge::NONE,
            };
            let stand_in = self.scalar_of(Nature::of(scalar, self.resources), edge);
            let stand_in = stand_in.unwrap_or(ScalarValue::FOLDABLE);
            made.by_edge
                .extend(may_depend(scalar).then_some((stand_in.edge, (made.count, stand_in))));
            made.count += 1;
            stand_in
        })
    }

    fn scalar_of(&mut self, nature: Nature, edge: Edge) -> Option<ScalarValue> {
        self.steps += 1;
        let identity = Salt::Summary.mix(self.steps as u64);
        Some(match nature {
            Nature::Constant(value) => ScalarValue { edge, ..ScalarValue::constant(value) },
            Nature::Varying => self.graph.fresh(Origin::Load, edge, identity),
            Nature::Foldable => self.stamped(ScalarValue::foldable(edge)),
            Nature::Poison => self.stamped(ScalarValue::poisoned(edge)),
            Nature::Undefined => ScalarValue { edge, ..ScalarValue::UNDEFINED },
            Nature::Counted(name) => {
                let known = Known::Counted(*self.summarizer.as_ref()?.resources.get(&name)?);
                ScalarValue { known, ..ScalarValue::varying(edge, Salt::Resource.mix(name.bits())) }
            }
        })
    }

    pub(super) fn change(&mut self, old: &Value, new: &Value, made: &StandIns) -> Change<Edge> {
        self.steps += 1;
        match new {
            _ if old.is_same(new) || self.is_exhausted() => Change::None,
            Value::Whole(scalar) => match made.by_edge.get(&scalar.edge) {
                Some((index, stand_in)) if stand_in == scalar => Change::Input(*index),
                _ => Change::Whole(Nature::of(*scalar, self.resources), scalar.edge),
            },
            Value::Parts(parts) => {
                let parts = parts.iter().enumerate();
                Change::Parts(parts.map(|(at, it)| self.change(&old.part(at), it, made)).collect())
            }
            Value::Every(element) => {
                Change::Every(Box::new(self.change(element_of(old), element, made)))
            }
        }
    }

    pub(super) fn changed(
        &mut self,
        old: &Value,
        change: &Change<SetId>,
        given: &Given<'_>,
    ) -> Option<Value> {
        Some(match change {
            Change::None => old.clone(),
            Change::Input(index) => Value::Whole(*given.scalars.get(*index)?),
            Change::Whole(nature, set) => Value::Whole(self.scalar_of(*nature, given.sets[*set])?),
            Change::Parts(parts) => {
                let parts = parts.iter().enumerate();
                let parts = parts.map(|(index, it)| self.changed(&old.part(index), it, given));
                Value::Parts(parts.collect::<Option<_>>()?)
            }
            Change::Every(element) => {
                Value::Every(Rc::new(self.changed(element_of(old), element, given)?))
            }
        })
    }
}
