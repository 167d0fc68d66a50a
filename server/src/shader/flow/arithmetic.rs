//! Operators on single numbers: what they yield, and which operands DXC could do without.

use rustc_hash::FxHashMap;

use super::Flow;
use super::bounds::Bounds;
use super::value::{Known, ScalarValue};
use crate::shader::fold;
use crate::source::mix;
use crate::syntax::BinaryOperator::{self, *};
use crate::syntax::{Scalar, UnaryOperator};

/// Older facts are not consulted, which keeps long chains of `else if` linear.
const MAX_FACTS: usize = 64;

/// Something that the branches taken so far say of the value with this identity.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fact {
    subject: u64,
    relation: BinaryOperator,
    value: f32,
}

/// What a condition was computed as.
#[derive(Clone, Copy)]
pub(super) enum Test {
    Compare(Fact),
    Not(u64),
    /// When the condition has the value `bool`, so have both operands.
    Both(bool, [u64; 2]),
}

fn negated(relation: BinaryOperator) -> BinaryOperator {
    match relation {
        Less => GreaterEqual,
        LessEqual => Greater,
        Greater => LessEqual,
        GreaterEqual => Less,
        Equal => NotEqual,
        _ => Equal,
    }
}

fn mirrored(relation: BinaryOperator) -> BinaryOperator {
    match relation {
        Less => Greater,
        LessEqual => GreaterEqual,
        Greater => Less,
        GreaterEqual => LessEqual,
        same => same,
    }
}

/// Adds all that follows from a condition having this value.
pub(super) fn assume(
    tests: &FxHashMap<u64, Test>,
    facts: &mut Vec<Fact>,
    condition: u64,
    holds: bool,
) {
    let (mut open, mut next) = (vec![(condition, holds)], 0);
    while let Some(&(subject, holds)) = open.get(next).filter(|_| next < MAX_FACTS / 4) {
        next += 1;
        facts.push(Fact { subject, relation: Equal, value: f32::from(holds) });
        match tests.get(&subject) {
            Some(Test::Compare(fact)) => facts.push(Fact {
                relation: if holds { fact.relation } else { negated(fact.relation) },
                ..*fact
            }),
            Some(Test::Not(operand)) => open.push((*operand, !holds)),
            Some(Test::Both(when, operands)) if *when == holds => {
                open.extend(operands.map(|operand| (operand, holds)))
            }
            _ => {}
        }
    }
    if facts.len() > 2 * MAX_FACTS {
        facts.drain(..MAX_FACTS);
    }
}

impl Flow<'_, '_> {
    /// The bounds of a value on the current path, and whether it is known to differ from `probe`.
    fn narrowed(
        &self,
        subject: u64,
        mut bounds: Bounds,
        is_integer: bool,
        probe: f32,
    ) -> (Bounds, bool) {
        let mut excluded = false;
        for Fact { relation, value, .. } in
            self.frame.state.facts.iter().filter(|fact| fact.subject == subject)
        {
            let (below, above) = if is_integer {
                (value - 1.0, value + 1.0)
            } else {
                (value.next_down(), value.next_up())
            };
            let (low, high) = match relation {
                Less => (bounds.low, below),
                LessEqual => (bounds.low, *value),
                Greater => (above, bounds.high),
                GreaterEqual => (*value, bounds.high),
                Equal => (*value, *value),
                _ => (
                    if bounds.low == *value { above } else { bounds.low },
                    if bounds.high == *value { below } else { bounds.high },
                ),
            };
            excluded |= *relation == NotEqual && *value == probe;
            (bounds.low, bounds.high) = (bounds.low.max(low), bounds.high.min(high));
        }
        (bounds, excluded)
    }

    /// The bounds of a varying integer on the current path.
    pub(super) fn reach(&self, index: ScalarValue) -> Option<Bounds> {
        let Known::Varying(bounds) = index.known else { return None };
        Some(self.narrowed(index.identity, Bounds { sparse: false, ..bounds }, true, 0.0).0)
    }

    /// Whether an integer can have only one value on the current path, as `i` under `if (i == 2)`.
    fn is_fixed(&self, scalar: ScalarValue) -> bool {
        self.reach(scalar).is_none_or(|reach| reach.low >= reach.high)
    }

    /// The value, or a foldable one if the branches taken so far leave it no choice.
    pub(super) fn on_this_path(&self, scalar: ScalarValue) -> ScalarValue {
        let Known::Varying(bounds) = scalar.known else { return scalar };
        let (bounds, _) = self.narrowed(scalar.identity, bounds, false, 0.0);
        if bounds.low >= bounds.high {
            ScalarValue::expected(scalar.edge, bounds.low != 0.0)
        } else {
            scalar
        }
    }

    /// Only a loop's plain counter, inside the loop, is known to take every value of its bounds.
    fn may_be_unrolled(&self, bounds: Bounds) -> bool {
        bounds.counter && (bounds.sparse || self.frame.loops == 0)
    }

    /// A number as a condition to branch on.
    pub(super) fn truth(&mut self, scalar: ScalarValue, ty: Scalar) -> ScalarValue {
        match scalar.known {
            Known::Varying(bounds) if self.may_be_unrolled(bounds) => {
                ScalarValue::foldable(scalar.edge)
            }
            _ if ty == Scalar::Bool => self.on_this_path(scalar),
            _ => self.compare(NotEqual, scalar, ScalarValue::constant(0.0), ty),
        }
    }

    pub(super) fn unary(
        &mut self,
        operator: UnaryOperator,
        operand: ScalarValue,
        ty: Scalar,
    ) -> ScalarValue {
        let operand =
            if operator == UnaryOperator::Not { self.on_this_path(operand) } else { operand };
        let identity = mix(operand.identity, !(operator as u64));
        let bounds = match (operand.known, operator) {
            (Known::Constant(value), _) => {
                return ScalarValue::folded(fold::unary(operator, value, ty));
            }
            (Known::Varying(bounds), UnaryOperator::Not) => {
                self.tests.insert(identity, Test::Not(operand.identity));
                Bounds { counter: bounds.counter, ..Bounds::UNIT }
            }
            (Known::Varying(bounds), UnaryOperator::Negate) => {
                Bounds { low: -bounds.high, high: -bounds.low, zeros: 0, ones: 0, ..bounds }
            }
            (Known::Varying(bounds), UnaryOperator::Complement) => Bounds {
                low: Bounds::ANY.low,
                high: Bounds::ANY.high,
                zeros: bounds.ones,
                ones: bounds.zeros,
                ..bounds
            },
            _ => return ScalarValue::foldable(operand.edge),
        };
        let inverts = if operator == UnaryOperator::Negate { Multiply } else { BitXor };
        self.algebra.note(&self.graph, identity, inverts, [operand, ScalarValue::constant(-1.0)]);
        ScalarValue { known: Known::Varying(bounds), identity, ..operand }
    }

    /// `ty` is the type that the operator works in.
    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: ScalarValue,
        right: ScalarValue,
        ty: Scalar,
    ) -> ScalarValue {
        if let (Some(_), Some(_)) = (left.as_constant(), right.as_constant()) {
            let [left, right] = [left, right].map(|side| self.rounded(side, ty).as_constant());
            let result =
                left.zip(right).and_then(|(left, right)| fold::binary(operator, left, right, ty));
            return self.rounded(ScalarValue::folded(result), ty);
        }
        if operator.is_comparison() {
            return self.compare(operator, left, right, ty);
        }
        let edge = self.graph.union(left.edge, right.edge);
        if let Some(result) = absorbed(operator, left.as_constant(), right.as_constant(), ty) {
            return if self.strict && ty.is_float() {
                ScalarValue::foldable(edge)
            } else {
                ScalarValue::constant(result)
            };
        }
        let commutes = matches!(operator, Add | Multiply | BitAnd | BitOr | BitXor | And | Or);
        let (first, second) = if commutes {
            (left.identity.min(right.identity), left.identity.max(right.identity))
        } else {
            (left.identity, right.identity)
        };
        let identity = mix(mix(first, operator as u64), second);
        let (Some(a), Some(b)) = (left.known.bounds(), right.known.bounds()) else {
            let other_is_harmless = matches!(operator, Add | Subtract | BitXor)
                || operator == Divide && ty.is_float() && left.known.is_varying();
            let is_defined = left.known != Known::Undefined && right.known != Known::Undefined;
            let varies = (left.known.is_varying() || right.known.is_varying())
                && other_is_harmless
                && is_defined;
            let result = ScalarValue::varying(edge, identity);
            return if varies {
                self.noted(result, operator, [left, right], ty)
            } else {
                ScalarValue::foldable(edge)
            };
        };
        if left.identity == right.identity
            && matches!(operator, Subtract | Divide | Remainder | BitXor)
        {
            return ScalarValue::foldable(edge);
        }
        let neutral = |scalar: ScalarValue| {
            scalar.as_constant()
                == Some(if matches!(operator, Multiply | Divide | And) { 1.0 } else { 0.0 })
        };
        if neutral(right) && !matches!(operator, Remainder | BitAnd) {
            return left;
        }
        if neutral(left) && commutes {
            return right;
        }
        if operator.is_logical() {
            self.tests
                .insert(identity, Test::Both(operator == And, [left.identity, right.identity]));
        }
        let (a, b) = if commutes && left.as_constant().is_some() { (b, a) } else { (a, b) };
        let mut bounds = Bounds::of_result(operator, a, b, ty);
        if operator == Multiply && left.identity == right.identity && ty.is_float() {
            bounds.low = bounds.low.max(0.0);
        }
        if bounds.is_decided() || !ty.is_float() && self.is_fixed(left) && self.is_fixed(right) {
            return ScalarValue::foldable(edge);
        }
        let picks_bits = matches!(operator, BitAnd | ShiftLeft | ShiftRight | Remainder | Divide)
            && a.packed
            && b.low == b.high;
        let result =
            ScalarValue { edge: edge.weak_if(picks_bits), known: Known::Varying(bounds), identity };
        self.noted(result, operator, [left, right], ty)
    }

    /// The result of an operation, which is no longer certain if a term cancels in it.
    fn noted(
        &mut self,
        result: ScalarValue,
        operator: BinaryOperator,
        [left, right]: [ScalarValue; 2],
        ty: Scalar,
    ) -> ScalarValue {
        let cancels = match (operator, right.as_constant()) {
            (ShiftLeft, Some(shift)) => {
                let factor = ScalarValue::constant(shift.exp2());
                self.algebra.note(&self.graph, result.identity, Multiply, [left, factor])
            }
            // The quotient is rounded, so nothing cancels through it later.
            (Divide, _) if !ty.is_float() => self.algebra.would_cancel(Divide, [left, right]),
            (ShiftLeft | ShiftRight | Remainder, _) => false,
            _ => self.algebra.note(&self.graph, result.identity, operator, [left, right]),
        };
        if cancels { result.cancelled() } else { result }
    }

    fn compare(
        &mut self,
        relation: BinaryOperator,
        left: ScalarValue,
        right: ScalarValue,
        ty: Scalar,
    ) -> ScalarValue {
        match (left.known, right.known) {
            (Known::Constant(left), Known::Constant(right)) => {
                return ScalarValue::folded(fold::binary(relation, left, right, ty));
            }
            (first, second)
                if second.is_varying()
                    && (!first.is_varying() || left.identity > right.identity) =>
            {
                return self.compare(mirrored(relation), right, left, ty);
            }
            _ => {}
        }
        let edge = self.graph.union(left.edge, right.edge);
        let Known::Varying(mut bounds) = left.known else { return ScalarValue::foldable(edge) };
        bounds = bounds.as_type(ty);
        let is_extreme = |value: f64| match ty {
            Scalar::Int => value.abs() >= f64::from(i32::MAX),
            _ => {
                value.is_infinite()
                    || ty.is_unsigned() && fold::convert(value, ty) == fold::convert(-1.0, ty)
            }
        };
        if right.as_constant().is_some_and(is_extreme) && !matches!(relation, Equal | NotEqual) {
            return ScalarValue::foldable(edge);
        }
        // Two varying numbers are compared by their difference.
        let (subject, exact) = match right.known {
            Known::Constant(value) => (left.identity, fold::convert(value, ty).unwrap_or(value)),
            Known::Varying(other)
                if left.identity != right.identity
                    && !self.algebra.decides(relation, [left, right]) =>
            {
                let other = other.as_type(ty);
                bounds = Bounds {
                    counter: bounds.counter && other.counter,
                    ..Bounds::between(bounds.low - other.high, bounds.high - other.low)
                };
                (mix(left.identity, right.identity), 0.0)
            }
            Known::Foldable if ty.is_float() && bounds == Bounds::ANY => {
                (mix(left.identity, edge.node() as u64), 0.0)
            }
            _ => return ScalarValue::foldable(edge),
        };
        let value = exact as f32;
        // Asked before the narrowing, which may move a bound into a gap.
        if matches!(relation, Equal | NotEqual) && bounds.may_skip(value) {
            return ScalarValue::foldable(edge);
        }
        let (bounds @ Bounds { low, high, counter, .. }, excluded) =
            self.narrowed(subject, bounds, !ty.is_float(), value);
        let is_open = match relation {
            Less | GreaterEqual => low < value && value <= high,
            LessEqual | Greater => low <= value && value < high,
            _ => !excluded && !bounds.decides_equality(exact),
        };
        if !is_open {
            let holds = match relation {
                Less | LessEqual => high < value || relation == LessEqual && high == value,
                Greater | GreaterEqual => low > value || relation == GreaterEqual && low == value,

                _ => (relation == Equal) == (low == value && high == value && !excluded),
            };
            // Bounds that contradict each other mean that this point is never reached.
            return if low <= high {
                ScalarValue::expected(edge, holds)
            } else {
                ScalarValue::foldable(edge)
            };
        }
        if self.may_be_unrolled(bounds) {
            return ScalarValue::foldable(edge);
        }
        let identity = mix(mix(subject, relation as u64), value.to_bits().into());
        self.tests.insert(identity, Test::Compare(Fact { subject, relation, value }));
        ScalarValue { edge, known: Known::Varying(Bounds { counter, ..Bounds::UNIT }), identity }
    }
}

/// The result where one constant operand decides it alone.
fn absorbed(
    operator: BinaryOperator,
    left: Option<f64>,
    right: Option<f64>,
    ty: Scalar,
) -> Option<f64> {
    let constant = fold::convert(left.or(right)?, ty)?;
    let all_ones = fold::convert(-1.0, ty).filter(|_| !ty.is_float());
    match operator {
        Multiply | BitAnd | And if constant == 0.0 => Some(0.0),
        Divide | Remainder | ShiftLeft | ShiftRight if constant == 0.0 && left.is_some() => {
            Some(0.0)
        }
        Remainder if constant == 1.0 && right.is_some() && !ty.is_float() => Some(0.0),
        Or if constant != 0.0 => Some(1.0),
        BitOr => all_ones.filter(|ones| *ones == constant),
        _ => None,
    }
}
