//! What an optimiser could find out about a number that varies.
//!
//! Bounds that are too tight only cost certainty, so rounding and wrapping are not modelled.

use crate::syntax::BinaryOperator::{self, *};
use crate::syntax::Scalar;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub(super) low: f32,
    pub(super) high: f32,
    /// The bits of an integer that are known to be 0, and to be 1.
    pub(super) zeros: u32,
    pub(super) ones: u32,
    /// It skips values between its bounds.
    pub(super) sparse: bool,
    /// Its bits come from several numbers, so a mask may leave some of them out.
    pub(super) packed: bool,
    /// It varies only with the rounds of a loop that DXC may unroll.
    pub(super) counter: bool,
}

impl Bounds {
    pub(super) const ANY: Self = Self::between(f32::NEG_INFINITY, f32::INFINITY);
    pub(super) const UNIT: Self = Self::between(0.0, 1.0);

    pub(super) const fn between(low: f32, high: f32) -> Self {
        Self { low, high, zeros: 0, ones: 0, sparse: false, packed: false, counter: false }
    }

    pub(super) fn of_constant(value: f64) -> Self {
        let bits = value as i64 as u32;
        let (zeros, ones) = if value.fract() == 0.0 { (!bits, bits) } else { (0, 0) };
        Self {
            zeros,
            ones,
            sparse: true,
            counter: true,
            ..Self::between(value as f32, value as f32)
        }
    }

    pub(super) fn hull(self, other: Self) -> Self {
        let has_gap = self.high.min(other.high) + 1.0 < self.low.max(other.low);
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            sparse: self.sparse && other.sparse || has_gap,
            packed: self.packed || other.packed,
            counter: self.counter && other.counter,
        }
    }

    /// Whether only one value is left.
    pub(super) fn is_decided(self) -> bool {
        self.low >= self.high || self.zeros | self.ones == u32::MAX
    }

    /// Whether an optimiser could tell that the number is never `value`, or always.
    pub(super) fn decides_equality(self, value: f64) -> bool {
        let (probe, narrow) = (Self::of_constant(value), value as f32);

        self.is_decided()
            || !(self.low..=self.high).contains(&narrow)
            || probe.ones & self.zeros != 0
            || probe.zeros & self.ones != 0
            || self.may_skip(narrow)
    }

    pub(super) fn may_skip(self, value: f32) -> bool {
        self.sparse && self.low < value && value < self.high
    }

    /// As a number of the type has them, with the high bits that its bounds leave clear.
    pub(super) fn as_type(mut self, ty: Scalar) -> Self {
        if ty.is_unsigned() && self.low < 0.0 {
            (self.low, self.high) = (0.0, f32::INFINITY);
        }
        if !ty.is_float() && self.low >= 0.0 && self.high < i32::MAX as f32 {
            self.zeros |= !u32::MAX.unbounded_shr((self.high as u32).leading_zeros());
        }
        self
    }

    /// The bounds of `a operator b`, worked out in `ty`.
    pub(super) fn of_result(operator: BinaryOperator, a: Self, b: Self, ty: Scalar) -> Self {
        let (a, b) = (a.as_type(ty), b.as_type(ty));
        let (low, high) = Some(range(operator, a, b, ty))
            .filter(|(low, high)| low <= high)
            .unwrap_or((Self::ANY.low, Self::ANY.high));
        let is_wide = matches!(ty, Scalar::Int64 | Scalar::Uint64);
        let (zeros, ones) =
            if ty.is_float() || is_wide { (0, 0) } else { bits(operator, a, b, ty) };
        let is_constant = |side: Self| side.low == side.high;
        let joins = matches!(operator, BitOr | BitXor)
            || operator == Add && (a.zeros | b.zeros == u32::MAX || is_wide);
        Self {
            low,
            high,
            zeros,
            ones,
            sparse: a.sparse && b.sparse
                || a.counter && b.counter && !matches!(operator, Add | Subtract),
            packed: !ty.is_float()
                && (a.packed
                    || b.packed
                    || joins
                        && !is_constant(a)
                        && !is_constant(b)
                        && (a.zeros | b.zeros != 0 || is_wide)),
            counter: a.counter && b.counter,
        }
    }
}

fn range(operator: BinaryOperator, a: Bounds, b: Bounds, ty: Scalar) -> (f32, f32) {
    let scaled = |factor: f32, round: fn(f32) -> f32| {
        let (first, second) = (round(a.low * factor), round(a.high * factor));
        (first.min(second), first.max(second))
    };
    let (is_integer, by_constant) = (!ty.is_float(), b.low == b.high);
    match operator {
        And | Or => (0.0, 1.0),
        Add if !ty.is_unsigned() || (a.high + b.high).is_finite() || a.counter && b.counter => {
            (a.low + b.low, a.high + b.high)
        }
        Subtract if !ty.is_unsigned() || a.low >= b.high => (a.low - b.high, a.high - b.low),
        Multiply if by_constant => scaled(b.low, |value| value),
        Divide if by_constant && is_integer => scaled(1.0 / b.low, f32::trunc),
        ShiftRight if by_constant => scaled((-b.low).exp2(), f32::floor),
        Remainder if b.low > 0.0 && is_integer => {
            (if a.low >= 0.0 { 0.0 } else { 1.0 - b.high }, b.high - 1.0)
        }
        BitAnd if a.low >= 0.0 && b.low >= 0.0 => (0.0, a.high.min(b.high)),
        BitAnd if a.low >= 0.0 || b.low >= 0.0 => (0.0, if a.low >= 0.0 { a.high } else { b.high }),
        BitOr if a.low >= 0.0 && b.low >= 0.0 => (a.low.max(b.low), a.high + b.high),
        _ => (Bounds::ANY.low, Bounds::ANY.high),
    }
}

/// The bits of the result that are known to be 0, and to be 1.
fn bits(operator: BinaryOperator, a: Bounds, b: Bounds, ty: Scalar) -> (u32, u32) {
    let lowest = |count: u32| !u32::MAX.unbounded_shl(count);
    let constant = Some(b.ones).filter(|_| b.low == b.high);
    let power = constant.filter(|constant| constant.is_power_of_two() && a.low >= 0.0);
    let right = |shift: u32| {
        (
            (a.zeros >> shift) | if ty.is_unsigned() { !(u32::MAX >> shift) } else { 0 },
            a.ones >> shift,
        )
    };
    match (operator, constant, power) {
        (BitAnd, ..) => (a.zeros | b.zeros, a.ones & b.ones),
        (BitOr, ..) => (a.zeros & b.zeros, a.ones | b.ones),
        (BitXor, ..) => (a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros),
        (ShiftLeft, Some(shift), _) => {
            (a.zeros << (shift & 31) | lowest(shift & 31), a.ones << (shift & 31))
        }
        (ShiftRight, Some(shift), _) => right(shift & 31),
        (Divide, _, Some(power)) => right(power.trailing_zeros()),
        (Remainder, _, Some(power)) => (a.zeros | !(power - 1), a.ones & (power - 1)),
        (Multiply, ..) => (lowest(a.zeros.trailing_ones() + b.zeros.trailing_ones()), 0),
        (Add | Subtract, ..) => {
            let known =
                lowest((a.zeros | a.ones).trailing_ones().min((b.zeros | b.ones).trailing_ones()));
            let sum = if operator == Add {
                a.ones.wrapping_add(b.ones)
            } else {
                a.ones.wrapping_sub(b.ones)
            };
            (!sum & known, sum & known)
        }
        _ => (0, 0),
    }
}
