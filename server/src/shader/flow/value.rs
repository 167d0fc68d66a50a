//! Abstract values, as fine-grained as DXC's: each component and field on its own.

use std::rc::Rc;

use super::bounds::Bounds;
use super::graph::Edge;
use super::identity::{self, Salt};
use crate::shader::ResourceId;
use crate::shader::types::Type;
use crate::source::mix;

/// One number or handle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ScalarValue {
    pub(super) edge: Edge,
    /// Where `edge` is a term that has fields or components: which of them this is.
    pub(super) part: Part,
    pub(super) known: Known,
    /// Equal for two results of the same computation, which DXC would find to be one.
    pub(super) identity: u64,
    /// Tells foldable results apart, which all have one identity although they may differ.
    /// For a number of an experiment, it says which input has the largest part in it.
    pub(super) stamp: u32,
}

/// The first four indices on the way from an aggregate down to a piece of it, a byte for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Part(u32);

impl Part {
    pub(super) const WHOLE: Self = Self(0);

    fn used_bits(self) -> u32 {
        (u32::BITS - self.0.leading_zeros()).next_multiple_of(8)
    }

    fn at(index: usize) -> Self {
        Self((index % 255) as u32 + 1)
    }

    /// The piece `inner` of this piece.
    pub(super) fn join(self, inner: Self) -> Self {
        Self(self.0 | inner.0.unbounded_shl(self.used_bits()))
    }

    /// Whether one of the two pieces may hold the other.
    pub(super) fn overlaps(self, other: Self) -> bool {
        (self.0 ^ other.0).trailing_zeros() >= self.used_bits().min(other.used_bits())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Known {
    Constant(f64),
    /// Known only at run time, so DXC cannot fold it.
    Varying(Bounds),
    /// Unknown here, but DXC might work it out. So no use that hangs on it is certain.
    Foldable,
    /// Never written, so DXC may take it for any value.
    Undefined,
    /// The handle of this resource, which can have a counter, or a texture behind it.
    Counted(ResourceId),
}

impl Known {
    /// The bounds of a constant or a varying number.
    pub(super) fn bounds(self) -> Option<Bounds> {
        match self {
            Self::Constant(value) => Some(Bounds::ends(value, value)),
            Self::Varying(bounds) => Some(bounds),
            Self::Counted(_) => Some(Bounds::ANY),
            Self::Foldable | Self::Undefined => None,
        }
    }

    pub(super) fn is_varying(self) -> bool {
        matches!(self, Self::Varying(_) | Self::Counted(_))
    }
}

/// The identities of foldable conditions that are expected to be false, and true.
const EXPECTED: [u64; 2] = [Salt::Foldable.mix(0), Salt::Foldable.mix(1)];

impl ScalarValue {
    pub(super) const UNDEFINED: Self = Self::alone(Known::Undefined, Salt::Foldable.mix(2));
    pub(super) const FOLDABLE: Self = Self::alone(Known::Foldable, Salt::Foldable.mix(3));
    const POISON: Self = Self::alone(Known::Foldable, Salt::Foldable.mix(4));

    /// A value that depends on nothing.
    const fn alone(known: Known, identity: u64) -> Self {
        Self { edge: Edge::NONE, part: Part::WHOLE, known, identity, stamp: 0 }
    }

    pub(super) fn constant(value: f64) -> Self {
        Self::alone(Known::Constant(value), identity::of_constant(value))
    }

    pub(super) fn folded(value: Option<f64>) -> Self {
        value.map_or(Self::FOLDABLE, Self::constant)
    }

    /// A run-time number that can take any value.
    pub(super) fn varying(edge: Edge, identity: u64) -> Self {
        Self { edge, ..Self::alone(Known::Varying(Bounds::ANY), identity) }
    }

    /// A run-time number none of whose values is known.
    pub(super) fn vague(edge: Edge, identity: u64) -> Self {
        Self::varying(edge, identity).within(Bounds::UNKNOWN)
    }

    pub(super) fn within(self, bounds: Bounds) -> Self {
        Self { known: Known::Varying(bounds), ..self }
    }

    /// A result that DXC may work out, and whose operands it may then drop.
    pub(super) fn foldable(edge: Edge) -> Self {
        Self { edge: edge.weak().negated(), ..Self::FOLDABLE }
    }

    /// A result that may be a NaN or undefined, and so may erase even what is added to it.
    pub(super) fn poisoned(edge: Edge) -> Self {
        Self { edge: edge.weak().negated(), ..Self::POISON }
    }

    /// This number of an experiment, marked as coming from the largest operand that an input went into.
    pub(super) fn made_from<const N: usize>(self, operands: [Self; N]) -> Self {
        let sizes = operands.iter().filter(|it| it.stamp != 0);
        let sizes = sizes.filter_map(|it| Some((it.as_constant()?.abs() as u64, it.stamp)));
        Self { stamp: sizes.max().map_or(0, |(_, stamp)| stamp), ..self }
    }

    pub(super) fn is_poison(self) -> bool {
        self.known == Known::Undefined || self.identity == Self::POISON.identity
    }

    /// A condition that can certainly have the value `holds`, and perhaps no other.
    pub(super) fn expected(edge: Edge, holds: bool) -> Self {
        Self { identity: EXPECTED[usize::from(holds)], ..Self::foldable(edge) }
    }

    /// The same value, on which no use is certain.
    pub(super) fn weak(self) -> Self {
        Self { edge: self.edge.weak(), ..self }
    }

    /// Whether DXC is sure to keep what runs when this condition has the value `holds`.
    pub(super) fn keeps(self, holds: bool) -> bool {
        self.known.is_varying()
            || self.known == Known::Foldable && self.identity == EXPECTED[usize::from(holds)]
    }

    pub(super) fn as_constant(self) -> Option<f64> {
        if let Known::Constant(value) = self.known { Some(value) } else { None }
    }

    /// A field, an element or a component of an aggregate that this value stands for whole.
    pub(super) fn piece(self, index: usize) -> Self {
        if !self.known.is_varying() {
            return self;
        }
        let identity = mix(self.identity, index as u64);
        Self { identity, part: self.part.join(Part::at(index)), ..self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// A scalar, or an aggregate whose parts all have the same dependences.
    Whole(ScalarValue),
    /// The components of a vector, those of a matrix by rows, fields, or elements.
    Parts(Rc<[Value]>),
    /// An array whose elements are not told apart.
    Every(Rc<Value>),
}

impl Value {
    pub(super) const UNDEFINED: Self = Self::Whole(ScalarValue::UNDEFINED);
    pub(super) const FOLDABLE: Self = Self::Whole(ScalarValue::FOLDABLE);

    pub(super) fn part(&self, index: usize) -> Self {
        match self {
            Self::Whole(scalar) => Self::Whole(scalar.piece(index)),
            Self::Parts(parts) => parts.get(index).cloned().unwrap_or(Self::FOLDABLE),
            Self::Every(element) => element.map(&mut |scalar| scalar.piece(index)),
        }
    }

    /// A component of a vector or matrix that has `count`. A lone one stands for all.
    pub(super) fn component(&self, index: usize, count: usize) -> ScalarValue {
        match self {
            Self::Whole(scalar) if count == 1 => *scalar,
            _ => self.part(if count == 1 { 0 } else { index }).first(),
        }
    }

    pub(super) fn first(&self) -> ScalarValue {
        match self {
            Self::Whole(scalar) => *scalar,
            Self::Parts(parts) => parts.first().map_or(ScalarValue::UNDEFINED, Self::first),
            Self::Every(element) => element.first(),
        }
    }

    pub(super) fn from_components(
        count: usize,
        mut component: impl FnMut(usize) -> ScalarValue,
    ) -> Self {
        match count {
            1 => Self::Whole(component(0)),
            _ => Self::Parts((0..count).map(|index| Self::Whole(component(index))).collect()),
        }
    }

    pub(super) fn map(&self, change: &mut impl FnMut(ScalarValue) -> ScalarValue) -> Self {
        match self {
            Self::Whole(scalar) => Self::Whole(change(*scalar)),
            Self::Parts(parts) => Self::Parts(parts.iter().map(|part| part.map(change)).collect()),
            Self::Every(element) => Self::Every(Rc::new(element.map(change))),
        }
    }

    pub(super) fn for_each(&self, visit: &mut impl FnMut(ScalarValue)) {
        match self {
            Self::Whole(scalar) => visit(*scalar),
            Self::Parts(parts) => parts.iter().for_each(|part| part.for_each(visit)),
            Self::Every(element) => element.for_each(visit),
        }
    }

    pub(super) fn has_foldable_number(&self) -> bool {
        let mut found = false;
        self.for_each(&mut |scalar| found |= scalar.known == Known::Foldable);
        found
    }

    /// Whether a walk over it would meet more than `limit` values. Shared parts count each time.
    pub(super) fn is_larger_than(&self, limit: usize) -> bool {
        self.room_left(limit).is_none()
    }

    fn room_left(&self, room: usize) -> Option<usize> {
        let room = room.checked_sub(1)?;
        match self {
            Self::Whole(_) => Some(room),
            Self::Parts(parts) => parts.iter().try_fold(room, |room, part| part.room_left(room)),
            Self::Every(element) => element.room_left(room),
        }
    }

    /// A quick test that may miss equal values.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Whole(left), Self::Whole(right)) => left == right,
            (Self::Parts(left), Self::Parts(right)) => Rc::ptr_eq(left, right),
            (Self::Every(left), Self::Every(right)) => Rc::ptr_eq(left, right),
            _ => false,
        }
    }

    /// Combines two values part by part, and keeps the parts that are the same in both.
    pub(super) fn zip(
        &self,
        other: &Self,
        steps: &mut usize,
        combine: &mut impl FnMut(ScalarValue, ScalarValue) -> ScalarValue,
    ) -> Self {
        *steps += 1;
        match (self, other) {
            _ if self.is_same(other) || *steps > super::MAX_STEPS => self.clone(),
            (Self::Whole(left), Self::Whole(right)) => Self::Whole(combine(*left, *right)),
            (Self::Parts(parts), _) | (_, Self::Parts(parts)) => Self::Parts(
                (0..parts.len())
                    .map(|index| self.part(index).zip(&other.part(index), steps, combine))
                    .collect(),
            ),
            _ => Self::Every(Rc::new(self.element().zip(other.element(), steps, combine))),
        }
    }

    fn element(&self) -> &Self {
        if let Self::Every(element) = self { element } else { self }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Typed {
    pub(super) value: Value,
    pub(super) ty: Type,
}

impl Typed {
    pub(super) const UNKNOWN: Self = Self { value: Value::FOLDABLE, ty: Type::Unknown };

    pub(super) fn whole(scalar: ScalarValue, ty: Type) -> Self {
        Self { value: Value::Whole(scalar), ty }
    }

    /// How many components it has as a number.
    pub(super) fn width(&self) -> usize {
        self.ty.as_numeric().map_or(1, |numeric| numeric.shape.components())
    }

    pub(super) fn component(&self, index: usize) -> ScalarValue {
        self.value.component(index, self.width())
    }
}
