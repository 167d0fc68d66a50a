//! Identities: numbers that are equal for values that DXC would find to be the same.
//!
//! A sum or a product has the sum or product of its operands' identities, modulo a prime, so that
//! the order and the brackets of an expression do not matter.

use crate::source::mix;

const PRIME: u64 = (1 << 61) - 1;

/// Keeps apart the identities that are made from small numbers of different kinds.
#[derive(Clone, Copy)]
pub(super) enum Salt {
    Variable = 1,
    Resource,
    Input,
    Loop,
    Length,
    Reduction,
    Dot,
    Cross,
    Operand,
    Foldable,
    Barrier,
    Discard,
    Bits,
    Sign,
    Summary,
}

impl Salt {
    pub(super) const fn mix(self, number: u64) -> u64 {
        mix(number, self as u64)
    }
}

fn reduced(number: u128) -> u64 {
    let folded = (number & u128::from(PRIME)) + (number >> 61);
    (folded % (1 << 64)) as u64 % PRIME
}

pub(super) fn of_constant(value: f64) -> u64 {
    if value == 0.0 {
        return 0;
    }
    let (bits, fraction) = (value.to_bits(), (1 << 52) - 1);
    // 2 to the power of 61 is 1 modulo the prime, so the exponent counts modulo 61.
    let exponent = ((bits >> 52 & 0x7ff) as i64 - 1075).rem_euclid(61);
    let size = reduced(u128::from(bits & fraction | 1 << 52) << exponent);
    if value < 0.0 { negative(size) } else { size }
}

pub(super) fn negative(identity: u64) -> u64 {
    (PRIME - identity % PRIME) % PRIME
}

pub(super) fn sum(left: u64, right: u64) -> u64 {
    reduced(u128::from(left) + u128::from(right))
}

pub(super) fn difference(left: u64, right: u64) -> u64 {
    sum(left, negative(right))
}

pub(super) fn product(left: u64, right: u64) -> u64 {
    reduced(u128::from(left % PRIME) * u128::from(right % PRIME))
}

/// The whole number that `later` is greater than `earlier` by, if they differ by a constant.
pub(super) fn offset(earlier: u64, later: u64) -> Option<i64> {
    let (up, down) = (difference(later, earlier), difference(earlier, later));
    (up.min(down) <= u32::MAX.into()).then(|| if up < down { up as i64 } else { -(down as i64) })
}
