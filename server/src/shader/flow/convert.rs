//! Conversions between types, which decide what components survive.

use super::bounds::{Bounds, Cover, Mixture};
use super::graph::{Origin, Term};
use super::value::{Known, ScalarValue, Typed, Value};
use super::{Flow, concrete};
use crate::shader::fold;
use crate::shader::types::{Length, Numeric, Type};
use crate::source::mix;
use crate::syntax::{Scalar, Shape};

/// An aggregate with more numbers is not taken apart.
const MAX_NUMBERS: u64 = 4096;

impl Flow<'_, '_> {
    /// A constant as a 16-bit float holds it, if `ty` is one.
    pub(super) fn rounded(&mut self, scalar: ScalarValue, ty: Scalar) -> ScalarValue {
        let is_narrow = ty == Scalar::Min16Float
            || ty == Scalar::Half && self.names.options.native_16_bit_types;
        match scalar.known {
            // Rounding could make a result hang on a term that the compiler cancels.
            Known::Constant(_) if is_narrow && self.is_experiment() => {
                self.note_gap();
                scalar
            }
            Known::Constant(value) if is_narrow => {
                ScalarValue { edge: scalar.edge, ..ScalarValue::folded(fold::to_16_bits(value)) }
            }
            _ => scalar,
        }
    }

    /// Marks a foldable result as the one that was just computed.
    pub(super) fn stamped(&self, scalar: ScalarValue) -> ScalarValue {
        match scalar.known {
            Known::Foldable => ScalarValue { stamp: self.steps as u32, ..scalar },
            _ => scalar,
        }
    }

    pub(super) fn convert_scalar(
        &mut self,
        scalar: ScalarValue,
        from: Scalar,
        to: Scalar,
    ) -> ScalarValue {
        let scalar = self.made_up(scalar, from);
        match scalar.known {
            _ if from == to => scalar,
            Known::Constant(value) if self.is_experiment() => {
                self.rounded(concrete::convert(value, from, to).made_from([scalar]), to)
            }
            Known::Constant(value) => {
                let converted = ScalarValue::folded(fold::convert(value, to));
                let is_cut = from.is_float() && !to.is_float() && to != Scalar::Bool;
                if is_cut && converted.as_constant() != Some(value.trunc()) {
                    return ScalarValue::poisoned(scalar.edge);
                }
                self.rounded(ScalarValue { edge: scalar.edge, ..converted }, to)
            }
            Known::Varying(_) if to == Scalar::Bool => self.truth(scalar, from),
            Known::Varying(bounds) if from.is_float() && !to.is_float() => {
                // An address is signed for some methods and unsigned for others, and has one identity.
                let signed = if to == Scalar::Uint { Scalar::Int } else { to };
                let (edge, identity) =
                    (self.graph.edge_of(scalar), mix(scalar.identity, signed as u64));
                // A negative constant that a branch may give has no unsigned value, so DXC takes
                // the other arm and drops the condition.
                let may_be_undefined = matches!(to, Scalar::Uint | Scalar::Uint16 | Scalar::Uint64)
                    && self.negative_choices.contains(&scalar.identity);
                let edge = edge.weak_if(may_be_undefined);
                if !bounds.is_stepped && !bounds.is_integral {
                    let term = Term::new(identity).spelled(to as u64, 0);
                    return ScalarValue::varying(
                        self.graph.term(term, Origin::Function, edge),
                        identity,
                    );
                }
                // DXC converts each constant that the float may be, and undoes `(int)(float)i`.
                let range = match bounds.cover {
                    Cover::Ends => Bounds::ends(bounds.low.trunc(), bounds.high.trunc()),
                    _ if bounds.is_narrow() && !bounds.is_integral => {
                        Bounds::between(bounds.low.trunc(), bounds.high.trunc())
                    }
                    _ if bounds.is_narrow() => bounds,
                    _ => Bounds::ANY,
                };
                if bounds.cover == Cover::Unknown || range.low == range.high {
                    return ScalarValue::foldable(edge);
                }
                let identity = if bounds.is_integral { scalar.identity } else { identity };
                let edge = self
                    .graph
                    .lossy(edge.weak_if(bounds.mixture == Mixture::Patchy && !bounds.is_integral));
                let range = range.stepped_if(bounds.is_stepped).mixed(bounds.mixture);
                ScalarValue::varying(edge, identity).within(range.as_type(to))
            }
            // The high bits are cut off, and they may be all that there is of an operand.
            Known::Varying(bounds)
                if to > Scalar::LiteralInt && to < Scalar::Int && from >= Scalar::Int
                    || to < Scalar::Int64 && from >= Scalar::Int64 && !from.is_float() =>
            {
                let is_low = bounds.is_interval() && bounds.high - bounds.low >= 1.0;
                match bounds.mixture {
                    Mixture::Even if is_low => scalar,
                    _ if is_low => scalar.weak(),
                    _ => ScalarValue::foldable(scalar.edge),
                }
            }
            Known::Varying(bounds) if to.is_float() && !from.is_float() => {
                scalar.within(bounds.as_float(from))
            }
            _ => scalar,
        }
    }

    pub(super) fn convert(&mut self, from: &Typed, to: Type) -> Value {
        if from.ty == Type::Unknown && matches!(to, Type::Resource(_)) {
            self.note_heap_read(&from.value, to);
        }
        let types = &self.names.types;
        match (from.ty, to, &from.value) {
            _ if from.ty == to => from.value.clone(),
            (Type::Numeric(source), Type::Numeric(target), _) => {
                self.convert_numeric(&from.value, source, target)
            }
            (_, Type::Unknown, Value::Whole(scalar)) if scalar.known.is_varying() => {
                from.value.clone()
            }
            (_, Type::Unknown, value)
            | (Type::Unknown, _, value @ (Value::Parts(_) | Value::Every(_))) => {
                Value::Whole(self.forget_value(value))
            }
            (_, _, Value::Whole(scalar))
                if scalar.as_constant().is_none_or(|value| value == 0.0) =>
            {
                from.value.clone()
            }
            // An array of another length is one whose length we could not tell.
            _ if types
                .array(from.ty)
                .zip(types.array(to))
                .is_some_and(|(source, target)| source.0 == target.0) =>
            {
                from.value.clone()
            }
            _ if types.resource(from.ty).is_some_and(|block| block.element == to) => {
                from.value.clone()
            }
            _ => self.assemble(std::slice::from_ref(from), to),
        }
    }

    fn convert_numeric(&mut self, value: &Value, from: Numeric, to: Numeric) -> Value {
        let (width, wanted) = (from.shape.components(), to.shape.components());
        match value {
            _ if from.scalar == to.scalar && from.shape == to.shape => value.clone(),
            Value::Whole(scalar)
                if self.graph.is_rough && width > 1 && wanted > 1
                    || width == 1 && wanted == 1
                    || !scalar.known.is_varying() =>
            {
                Value::Whole(self.convert_scalar(*scalar, from.scalar, to.scalar))
            }
            _ => Value::from_components(wanted, |index| {
                let source = match (from.shape, to.shape) {
                    (Shape::Matrix { columns: stride, .. }, Shape::Matrix { columns, .. }) => {
                        index / usize::from(columns) * usize::from(stride)
                            + index % usize::from(columns)
                    }
                    _ => index,
                };
                self.convert_scalar(value.component(source, width), from.scalar, to.scalar)
            }),
        }
    }

    /// Makes a value of a type from the numbers and handles of others, as constructors and lists do.
    pub(super) fn assemble(&mut self, sources: &[Typed], mut to: Type) -> Value {
        let count = |ty: Type| {
            let contents = self.names.types.contents(ty);
            Some(contents.numbers.saturating_add(contents.resources))
                .filter(|count| !contents.open && *count <= MAX_NUMBERS)
        };
        let given = sources
            .iter()
            .map(|source| count(source.ty))
            .sum::<Option<u64>>()
            .filter(|given| *given <= MAX_NUMBERS);
        let mut wanted = count(to);
        if let (Some((element, Length::Unbounded | Length::Unknown)), Some(given)) =
            (self.names.types.array(to), given)
            && let Some(length) = count(element).and_then(|each| given.checked_div(each))
        {
            (to, wanted) =
                (self.names.types.array_of(element, Length::Known(length as u32)), Some(given));
        }
        if given.zip(wanted).is_none_or(|(given, wanted)| given < wanted && given != 1) {
            let all = Value::Parts(sources.iter().map(|source| source.value.clone()).collect());
            return Value::Whole(self.forget_value(&all));
        }
        let mut pieces = Vec::new();
        for source in sources {
            self.take_apart(&source.value, source.ty, &mut pieces);
        }
        self.put_together(to, &mut pieces.into_iter().cycle())
    }

    /// The type of a variable whose length is left to its initialiser.
    pub(super) fn with_length_of(&mut self, ty: Type, value: &Value) -> Type {
        match (self.names.types.array(ty), value) {
            (Some((element, Length::Unbounded | Length::Unknown)), Value::Parts(parts)) => {
                self.names.types.array_of(element, Length::Known(parts.len() as u32))
            }
            _ => ty,
        }
    }

    /// How many parts a struct or an array of known length has, and the type of one.
    pub(super) fn part_type(&self, ty: Type, index: usize) -> Option<(Type, usize)> {
        match self.names.types.array(ty) {
            Some((element, Length::Known(length))) => {
                (index < length as usize).then_some((element, length as usize))
            }
            _ => self
                .names
                .types
                .fields(ty)
                .get(index)
                .map(|field| (field.ty, self.names.types.fields(ty).len())),
        }
    }

    fn is_empty(&self, ty: Type) -> bool {
        let contents = self.names.types.contents(ty);
        contents.numbers == 0 && contents.resources == 0
    }

    /// The numbers, with their types, and the handles of a value that is small and of a known type.
    pub(super) fn pieces_of(
        &mut self,
        typed: &Typed,
    ) -> Option<Vec<(ScalarValue, Option<Scalar>)>> {
        let contents = self.names.types.contents(typed.ty);
        (!contents.open && contents.numbers.saturating_add(contents.resources) <= MAX_NUMBERS).then(
            || {
                let mut pieces = Vec::new();
                self.take_apart(&typed.value, typed.ty, &mut pieces);
                pieces
            },
        )
    }

    fn take_apart(
        &mut self,
        value: &Value,
        ty: Type,
        pieces: &mut Vec<(ScalarValue, Option<Scalar>)>,
    ) {
        self.steps += 1;
        match ty {
            Type::Numeric(Numeric { scalar, shape, .. }) => {
                pieces.extend(
                    (0..shape.components())
                        .map(|index| (value.component(index, shape.components()), Some(scalar))),
                );
            }
            Type::Resource(_) => pieces.push((value.first(), None)),
            _ if self.is_empty(ty) => {}
            _ => {
                let mut index = 0;
                while let Some((part, _)) = self.part_type(ty, index) {
                    self.take_apart(&value.part(index), part, pieces);
                    index += 1;
                }
            }
        }
    }

    fn put_together(
        &mut self,
        ty: Type,
        pieces: &mut impl Iterator<Item = (ScalarValue, Option<Scalar>)>,
    ) -> Value {
        self.steps += 1;
        match ty {
            Type::Numeric(Numeric { scalar: to, shape, .. }) => {
                Value::from_components(shape.components(), |_| match pieces.next() {
                    Some((scalar, from)) => self.convert_scalar(scalar, from.unwrap_or(to), to),
                    None => ScalarValue::UNDEFINED,
                })
            }
            Type::Resource(_) => {
                Value::Whole(pieces.next().map_or(ScalarValue::UNDEFINED, |(scalar, _)| scalar))
            }
            _ if self.is_empty(ty) => Value::UNDEFINED,
            _ => {
                let length = self.part_type(ty, 0).map_or(0, |(_, length)| length);
                Value::Parts(
                    (0..length)
                        .map(|index| {
                            self.put_together(
                                self.part_type(ty, index).map_or(Type::Void, |(part, _)| part),
                                pieces,
                            )
                        })
                        .collect(),
                )
            }
        }
    }

    /// Whether one operation may stand for those on all its components. An exact run takes a vector
    /// apart, since only then does `f(v).x` get the identity of `f(v.x)`, and is seen to cancel it.
    pub(super) fn stays_whole(&self, typed: &Typed) -> bool {
        let may_stay =
            |it: &ScalarValue| self.graph.is_rough || typed.width() == 1 || !it.known.is_varying();
        matches!(&typed.value, Value::Whole(scalar) if may_stay(scalar))
    }

    /// Applies `operate` to the operands' components in step, as operators and most intrinsics do.
    pub(super) fn each_component<const N: usize>(
        &mut self,
        operands: [&Typed; N],
        result: Scalar,
        mut operate: impl FnMut(&mut Self, [ScalarValue; N]) -> ScalarValue,
    ) -> Typed {
        let shapes = operands.map(|operand| operand.ty.as_numeric().map(|numeric| numeric.shape));
        if shapes.contains(&None) {
            // Without a type only a lone run-time value can be followed; a constant's meaning is unknown.
            let scalars = operands.map(|operand| match &operand.value {
                Value::Whole(scalar) if scalar.known.is_varying() => *scalar,
                other => self.forget_value(other),
            });
            return Typed::whole(operate(self, scalars), Type::Unknown);
        }
        let wide = shapes
            .iter()
            .flatten()
            .filter(|shape| shape.components() > 1)
            .min_by_key(|shape| shape.components());
        let shape = wide.copied().or(shapes[0]).unwrap_or(Shape::Scalar);
        let mut operate = |this: &mut Self, scalars: [ScalarValue; N]| {
            let mut scalar = operate(this, scalars);
            if scalar.as_constant().is_none() && scalars.iter().any(|it| it.is_poison()) {
                scalar = ScalarValue::poisoned(scalar.edge);
            }
            match this.rounded(scalar, result) {
                number if this.run.is_some() && number.as_constant().is_some() => {
                    number.made_from(scalars)
                }
                other => this.stamped(other),
            }
        };
        // A whole vector's components are taken to differ, so it cannot be made of scalars alone.
        let varies = |operand: &&Typed| operand.value.first().known.is_varying();
        let only_scalars_vary = wide.is_some()
            && operands.iter().any(varies)
            && operands.iter().all(|operand| operand.width() == 1 || !varies(operand));
        let value =
            if !only_scalars_vary && operands.iter().all(|operand| self.stays_whole(operand)) {
                Value::Whole(operate(self, operands.map(|operand| operand.value.first())))
            } else {
                Value::from_components(shape.components(), |index| {
                    operate(self, operands.map(|operand| operand.component(index)))
                })
            };
        Typed { value, ty: Type::numeric(result, shape) }
    }
}
