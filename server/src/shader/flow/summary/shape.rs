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
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nature {
    /// The bits of its value.
    Constant(u64),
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
            Known::Constant(value) => Self::Constant(value.to_bits()),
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

/// The marks for the kinds of [`Value`] that have parts. The lower ones are for a number or a handle.
const PARTS: u8 = 12;
const EVERY: u8 = 13;
const HAS_DETAIL: u8 = 16;

/// Calls `visit` with a mark and a detail for the value and each of its parts, and with each scalar.
fn describe(
    resources: &TiSlice<ResourceId, Resource>,
    value: &Value,
    visit: &mut impl FnMut(u8, u64, Option<ScalarValue>),
) {
    match value {
        Value::Whole(scalar) => {
            let (kind, detail) = match Nature::of(*scalar, resources) {
                Nature::Constant(bits) => (0, bits),
                Nature::Varying => (1, 0),
                Nature::Foldable => (2, 0),
                Nature::Poison => (3, 0),
                Nature::Undefined => (4, 0),
                Nature::Counted(name) => (5, name.bits()),
            };
            visit(2 * kind + u8::from(may_depend(*scalar)), detail, Some(*scalar));
        }
        Value::Parts(parts) => {
            visit(PARTS, parts.len() as u64, None);
            parts.iter().for_each(|part| describe(resources, part, visit));
        }
        Value::Every(element) => {
            visit(EVERY, 0, None);
            describe(resources, element, visit);
        }
    }
}

impl Inputs {
    pub(super) fn add(&mut self, resources: &TiSlice<ResourceId, Resource>, value: &Value) {
        describe(resources, value, &mut |mark, detail, scalar| {
            self.digest = mix(self.digest.wrapping_add(mark.into()), detail);
            self.scalars.extend(scalar);
        });
    }
}

/// All that [`Inputs::digest`] stands for, so that a call can be made again without its caller.
#[derive(Default)]
pub(super) struct Shape {
    marks: Vec<u8>,
    details: Vec<u64>,
}

impl Shape {
    pub(super) fn add(&mut self, resources: &TiSlice<ResourceId, Resource>, value: &Value) {
        describe(resources, value, &mut |mark, detail, _| {
            self.marks.push(if detail == 0 { mark } else { mark | HAS_DETAIL });
            self.details.extend((detail != 0).then_some(detail));
        });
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
#[derive(PartialEq)]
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

    /// Values that have this shape.
    pub(super) fn values_of(&mut self, shape: &Shape) -> Option<Vec<Value>> {
        let mut details = shape.details.iter().copied();
        let with_detail = |mark: &u8| {
            let detail = (mark & HAS_DETAIL != 0).then(|| details.next()).flatten();
            (mark & !HAS_DETAIL, detail.unwrap_or(0))
        };
        let (mut marks, mut values) = (shape.marks.iter().map(with_detail).peekable(), Vec::new());
        while marks.peek().is_some() {
            values.push(self.value_by(&mut marks)?);
        }
        Some(values)
    }

    fn value_by(&mut self, marks: &mut impl Iterator<Item = (u8, u64)>) -> Option<Value> {
        let (mark, detail) = marks.next()?;
        let nature = match mark / 2 {
            _ if mark == PARTS => {
                return (0..detail)
                    .map(|_| self.value_by(marks))
                    .collect::<Option<_>>()
                    .map(Value::Parts);
            }
            _ if mark == EVERY => return Some(Value::Every(Rc::new(self.value_by(marks)?))),
            0 => Nature::Constant(detail),
            1 => Nature::Varying,
            2 => Nature::Foldable,
            3 => Nature::Poison,
            4 => Nature::Undefined,
            _ => Nature::Counted(Symbol::from_bits(detail)),
        };
        let edge = if mark % 2 == 0 { Edge::NONE } else { self.graph.source(Source::Argument(0)) };
        self.scalar_of(nature, edge).map(Value::Whole)
    }

    fn scalar_of(&mut self, nature: Nature, edge: Edge) -> Option<ScalarValue> {
        self.steps += 1;
        let identity = Salt::Summary.mix(self.steps as u64);
        Some(match nature {
            Nature::Constant(bits) => {
                ScalarValue { edge, ..ScalarValue::constant(f64::from_bits(bits)) }
            }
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
