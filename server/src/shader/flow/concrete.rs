//! The numbers of an experiment: made-up inputs, and arithmetic that fast math cannot tell from its own.
//!
//! Invariant: a result that rounding or undefined behaviour could decide is not known.

use super::Flow;
use super::bounds::Bounds;
use super::draws::number;
use super::graph::{Edge, Kind};
use super::identity;
use super::value::{Known, ScalarValue, Typed, Value};
use crate::shader::fold;
use crate::shader::types::Type;
use crate::source::{Symbol, mix};
use crate::syntax::BinaryOperator::{self, *};
use crate::syntax::Scalar;

/// Above this, a float that is added and taken away again may swallow the other summand.
const LARGEST_SUMMAND: f64 = 1e11;

/// A float without the bits in which rounding errors lie. The nudge keeps it from a tie, which
/// sums of floats often are.
fn coarse(value: f64) -> f64 {
    f64::from((value * (1.0 + 3.1e-10)) as f32)
}

/// A constant whose identity is blind to the last bits of a float.
fn exact(value: Option<f64>, ty: Scalar) -> ScalarValue {
    // Adding 0 drops the sign of a zero, as fast math may.
    let Some(value) = value.filter(|value| value.is_finite()).map(|value| value + 0.0) else {
        return ScalarValue::poisoned(Edge::NONE);
    };
    let rounded = if ty.is_float() { coarse(value) } else { value };
    ScalarValue { identity: identity::of_constant(rounded), ..ScalarValue::constant(value) }
}

/// `ty` is the type that the operator works in.
pub(super) fn binary(operator: BinaryOperator, left: f64, right: f64, ty: Scalar) -> ScalarValue {
    let value = match operator {
        Add | Subtract | Multiply | Divide if ty.is_float() => {
            fold::binary(operator, left, right, Scalar::Double).and_then(|result| {
                let size = left.abs().max(right.abs());
                match result.abs() / size {
                    _ if matches!(operator, Multiply | Divide) || left == 0.0 || right == 0.0 => {
                        Some(result)
                    }
                    share if share < 1e-14 && size < LARGEST_SUMMAND => Some(0.0),
                    share if share < 1e-5 => None,
                    _ => Some(result),
                }
            })
        }
        _ if ty.is_float() => fold::binary(operator, coarse(left), coarse(right), Scalar::Float),
        // The optimiser takes it that signed numbers do not overflow.
        Add | Subtract | Multiply | Divide if !ty.is_unsigned() => {
            let [left, right] = [left, right].map(|side| fold::convert(side, ty));
            left.zip(right)
                .and_then(|(left, right)| fold::binary(operator, left, right, Scalar::Int64))
                .filter(|&result| fold::convert(result, ty) == Some(result))
        }
        _ => fold::binary(operator, left, right, ty),
    };
    exact(value, ty)
}

pub(super) fn convert(value: f64, from: Scalar, to: Scalar) -> ScalarValue {
    let converted = match (from.is_float(), to.is_float()) {
        (true, true) => Some(value),
        (true, false) if to != Scalar::Bool => {
            let whole = coarse(value).trunc();
            fold::convert(whole, to).filter(|fitted| *fitted == whole)
        }
        _ => fold::convert(value, to),
    };
    exact(converted, to)
}

/// A function of one number. Outside its domain, any answer that is always the same will do.
pub(super) fn map(name: u64, fold: Option<fn(f64) -> f64>, value: f64, ty: Scalar) -> ScalarValue {
    let is = |spelling: &str| name == Symbol::of(spelling).bits();
    let bits = value as i64 as u32;
    let found = |position: u32| if bits == 0 { u32::MAX } else { position };
    let result = match fold {
        _ if is("countbits") => Some(bits.count_ones().into()),
        _ if is("reversebits") => Some(bits.reverse_bits().into()),
        _ if is("firstbitlow") => Some(found(bits.trailing_zeros()).into()),
        _ if is("firstbithigh") => (value >= 0.0).then(|| found(bits.max(1).ilog2()).into()),
        _ if is("isnan") || is("isinf") => Some(0.0),
        _ if is("isfinite") => Some(1.0),
        _ if is("f16tof32") => Some(from_half(bits)),
        _ if is("f32tof16") => Some(to_half(value).into()),
        Some(fold) if ty.is_float() => {
            // Only a function that jumps must see its operand as the shader does.
            let jumps = ["floor", "ceil", "trunc", "round", "frac"].into_iter().any(is);
            let value = if jumps { coarse(value) } else { value };
            [value, value.abs(), value.abs().fract()]
                .into_iter()
                .map(fold)
                .find(|it| it.is_finite())
        }
        Some(fold) => Some(fold(value)),
        None => None,
    };
    exact(result.and_then(|it| if ty.is_float() { Some(it) } else { fold::convert(it, ty) }), ty)
}

/// The bit patterns of infinities and NaNs are read as large numbers.
fn from_half(bits: u32) -> f64 {
    let (exponent, fraction) = (f64::from(bits >> 10 & 31), f64::from(bits & 1023) / 1024.0);
    let size = (fraction + exponent.min(1.0)) * (exponent.max(1.0) - 15.0).exp2();
    if bits & 0x8000 == 0 { size } else { -size }
}

fn to_half(value: f64) -> u32 {
    let size = coarse(value.abs());
    let exponent = size.log2().floor().clamp(-14.0, 16.0);
    let steps = (size / (exponent - 10.0).exp2()).round_ties_even();
    (((exponent + 14.0) * 1024.0 + steps) as u32).min(0x7fff) | u32::from(value < 0.0) << 15
}

pub(super) fn smoothstep(operands: &[f64]) -> f64 {
    let [low, high, value] = operands else { return f64::NAN };
    let amount = ((value - low) / (high - low)).clamp(0.0, 1.0);
    amount * amount * (3.0 - 2.0 * amount)
}

impl Flow<'_, '_> {
    /// Whether the value comes straight from memory or from outside, and so can be made up.
    pub(super) fn is_input(&self, scalar: ScalarValue) -> bool {
        let is_whole = matches!(scalar.known, Known::Varying(Bounds::ANY) | Known::Counted(_));
        let is_leaf = matches!(self.graph.node(scalar.edge).kind, Kind::Term(..) | Kind::Source(_));
        is_whole && is_leaf && !scalar.edge.is_weak()
    }

    /// In an experiment, the number that stands for an input of type `ty`.
    pub(super) fn made_up(&mut self, scalar: ScalarValue, ty: Scalar) -> ScalarValue {
        let is_input = self.is_input(scalar);
        match (&mut self.run, scalar.known) {
            (None, _) => scalar,
            (Some(run), _) if run.plan.is_partial && (ty.is_float() || !is_input) => scalar,
            (Some(run), _) if is_input => {
                let (bits, stamp) = run.drawer.draw(scalar.identity);
                let contents = self.graph.node(scalar.edge).term().zip(run.blank);
                let is_blank = contents.is_some_and(|(term, blank)| term.is_read_from(blank));
                let value = if is_blank { 0.0 } else { number(bits, ty) };
                ScalarValue { stamp, ..exact(fold::convert(value, ty), ty) }
            }
            (_, Known::Constant(value)) => exact(Some(value), ty).made_from([scalar]),
            (_, Known::Undefined) => scalar,
            _ => ScalarValue::poisoned(Edge::NONE),
        }
    }

    /// In an experiment, a number or a vector with its inputs made up.
    pub(super) fn with_numbers(&mut self, typed: Typed) -> Typed {
        match typed.ty {
            Type::Numeric(numeric)
                if self.is_experiment() || self.run.is_some() && !numeric.scalar.is_float() =>
            {
                Typed {
                    value: Value::from_components(typed.width(), |index| {
                        self.made_up(typed.component(index), numeric.scalar)
                    }),
                    ty: typed.ty,
                }
            }
            _ => typed,
        }
    }

    /// `asfloat`, `asuint` or `asint` of a number of the other kind.
    pub(super) fn same_bits(&mut self, value: f64, from: Scalar, to: Scalar) -> ScalarValue {
        let has_32_bits = |ty| {
            matches!(
                ty,
                Scalar::Int
                    | Scalar::Uint
                    | Scalar::Float
                    | Scalar::LiteralInt
                    | Scalar::LiteralFloat
            )
        };
        let Some(run) = self.run.as_mut().filter(|_| has_32_bits(from) && has_32_bits(to)) else {
            return ScalarValue::FOLDABLE;
        };
        if from.is_float() {
            let bits = (coarse(value) as f32 + 0.0).to_bits();
            return exact(
                fold::convert((*run.stand_ins.get(&bits).unwrap_or(&bits)).into(), to),
                to,
            );
        }
        let bits = value as i64 as u32;
        let float = f32::from_bits(bits);
        if bits == 0 || (1e-9..1e9).contains(&float.abs()) {
            return exact(Some(float.into()), to);
        }
        // Most made-up integers would be floats that are too small or too large to compute with.
        let stand_in = number(mix(bits.into(), 0) >> 2, to) as f32;
        run.stand_ins.insert(stand_in.to_bits(), bits);
        exact(Some(stand_in.into()), to)
    }

    /// In an experiment, what an operation on these gives is not known unless they all are.
    pub(super) fn unless_unknown(&self, edge: Edge, operands: &[Typed]) -> Edge {
        let mut is_known = true;
        for operand in operands.iter().filter(|_| self.is_experiment()) {
            operand
                .value
                .for_each(&mut |it| is_known &= it.as_constant().is_some() || self.is_input(it));
        }
        edge.weak_if(!is_known)
    }
}
