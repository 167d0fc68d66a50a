//! Arithmetic on single numbers, and which operands DXC certainly needs for it.
//!
//! An operand stays strong only in the forms that are listed here. Every other form gives a
//! foldable result.

use super::Flow;
use super::bounds::{BitField, Bounds, Cover, Mixture};
use super::graph::Edge;
use super::rivals::Rivalry;
use super::value::{Known, Part, ScalarValue};
use super::{concrete, identity};
use crate::shader::fold;
use crate::source::mix;
use crate::syntax::BinaryOperator::{self, *};
use crate::syntax::{Scalar, UnaryOperator};

/// A run-time operand.
#[derive(Clone, Copy)]
struct Operand {
    scalar: ScalarValue,
    edge: Edge,
    bounds: Bounds,
}

/// What an operation gives, or `None` if DXC might work it out.
type Outcome = Option<(Edge, Bounds)>;

fn commutes(operator: BinaryOperator) -> bool {
    matches!(operator, Add | Multiply | BitAnd | BitOr | BitXor)
}

/// Whether each operand can be worked out from the result and the other operand.
fn is_lossless(operator: BinaryOperator) -> bool {
    matches!(operator, Add | Subtract | BitXor)
}

fn has_32_bits(ty: Scalar) -> bool {
    matches!(ty, Scalar::Int | Scalar::Uint | Scalar::LiteralInt)
}

impl Flow<'_, '_> {
    pub(super) fn unary(
        &mut self,
        operator: UnaryOperator,
        operand: ScalarValue,
        ty: Scalar,
    ) -> ScalarValue {
        let minus_one = ScalarValue::constant(-1.0);
        match (operand.known, operator) {
            (Known::Constant(value), UnaryOperator::Negate) if self.is_experiment() => {
                concrete::binary(Multiply, value, -1.0, ty)
            }
            (Known::Constant(value), _) => ScalarValue::folded(fold::unary(operator, value, ty)),
            (_, UnaryOperator::Not) => {
                let condition = self.truth(operand, ty);
                self.not(condition)
            }
            (_, UnaryOperator::Negate) => self.binary(Multiply, operand, minus_one, ty),
            (_, UnaryOperator::Complement) => self.binary(BitXor, operand, minus_one, ty),
        }
    }

    /// `ty` is the type that the operator works in.
    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: ScalarValue,
        right: ScalarValue,
        mut ty: Scalar,
    ) -> ScalarValue {
        if let (Some(first), Some(second)) = (left.as_constant(), right.as_constant()) {
            if fold::is_overlong_shift(operator, second, ty) {
                return ScalarValue::poisoned(Edge::NONE);
            }
            if self.is_experiment() || self.run.is_some() && !ty.is_float() {
                return concrete::binary(operator, first, second, ty).made_from([left, right]);
            }
            let [left, right] = [left, right].map(|side| self.rounded(side, ty).as_constant());
            let result =
                left.zip(right).and_then(|(left, right)| fold::binary(operator, left, right, ty));
            let poison = ScalarValue::poisoned(Edge::NONE);
            return self.rounded(result.map_or(poison, ScalarValue::constant), ty);
        }
        let may_be_zero =
            !right.known.is_varying() && right.as_constant().is_none_or(|it| it == 0.0);
        // A branch may have shown the divisor to be 0.
        let may_be_zero = may_be_zero
            || matches!(operator, Divide | Remainder) && !ty.is_float() && {
                let pinned = self.paths.link(self.frame.state.path).pinned;
                self.graph.share_a_term(pinned, right.edge)
            };
        let is_harmless = ty.is_float() && left.known.is_varying() && right.as_constant().is_none();
        if !operator.is_comparison()
            && !operator.is_logical()
            && (left.is_poison() || right.is_poison())
            || matches!(operator, Divide | Remainder) && may_be_zero && !is_harmless
        {
            return ScalarValue::poisoned(self.graph.union(left.edge, right.edge));
        }
        let may_erase = !is_lossless(operator) && !operator.is_logical();
        let [left, right] =
            if may_erase { self.with_pins_folded([left, right]) } else { [left, right] };
        match operator {
            _ if operator.is_comparison() => return self.compare(operator, left, right, ty),
            And | Or => {
                let conditions = [left, right].map(|side| self.truth(side, ty));
                return self.logical_operator(operator, conditions);
            }
            _ if commutes(operator) && right.known.is_varying() && !left.known.is_varying() => {
                return self.binary(operator, right, left, ty);
            }
            // A number of unknown type passes for a float, but these operators show that it is none.
            ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor if ty.is_float() => ty = Scalar::Uint,
            _ => {}
        }
        if let Some(result) = absorbed(operator, left.as_constant(), right.as_constant(), ty) {
            return if self.strict && ty.is_float() {
                ScalarValue::foldable(self.graph.union(left.edge, right.edge))
            } else {
                ScalarValue::constant(result)
            };
        }
        let constant = |side: ScalarValue| signed_constant(side.as_constant()?, ty);
        let neutral = if matches!(operator, Multiply | Divide) { 1.0 } else { 0.0 };
        if constant(right) == Some(neutral) && !matches!(operator, Remainder | BitAnd)
            || constant(right) == Some(-1.0) && operator == BitAnd
        {
            return left;
        }
        let outcome = match (self.operand(left, ty), self.operand(right, ty)) {
            (Some(a), Some(b)) if ty.is_float() => self.floats(operator, [a, b], ty),
            (Some(a), Some(b)) => self.integers(operator, [a, b], ty),
            (Some(one), None) | (None, Some(one)) => {
                let is_first = left.known.is_varying();
                let other = if is_first { right } else { left };
                match constant(other) {
                    Some(value) if ty.is_float() => {
                        self.float_and_constant(operator, one, value, is_first, ty)
                    }
                    Some(value) => self.integer_and_constant(operator, one, value, is_first, ty),
                    None => self.with_foldable(operator, one, other, is_first, ty),
                }
            }
            (None, None) => None,
        };
        let Some((edge, bounds)) = outcome else {
            let edges = [left, right].map(|side| self.graph.edge_of(side));
            return ScalarValue::foldable(self.graph.union(edges[0], edges[1]));
        };
        let identity = identity_of(operator, [left, right], ty);
        ScalarValue { edge, known: Known::Varying(bounds), identity, part: Part::WHOLE, stamp: 0 }
    }

    /// Below a test such as `i == 0`, DXC may put the constant in the place of `i`, and that can
    /// erase the other run-time operand.
    fn with_pins_folded(&mut self, operands: [ScalarValue; 2]) -> [ScalarValue; 2] {
        let pinned = self.paths.link(self.frame.state.path).pinned;
        if pinned == Edge::NONE || !operands.iter().all(|it| it.known.is_varying()) {
            return operands;
        }
        operands.map(|operand| {
            let edge = self.graph.edge_of(operand);
            let is_pinned =
                self.graph.filters(edge).is_plain && self.graph.share_a_term(pinned, edge);
            if is_pinned { ScalarValue::foldable(edge) } else { operand }
        })
    }

    fn operand(&mut self, scalar: ScalarValue, ty: Scalar) -> Option<Operand> {
        let bounds = scalar.known.bounds().filter(|_| scalar.known.is_varying())?;
        let bounds = if ty.is_float() { bounds } else { bounds.as_type(ty) };
        Some(Operand { scalar, edge: self.graph.edge_of(scalar), bounds })
    }

    /// The other operand may be any constant, so only a form that no constant erases stays.
    fn with_foldable(
        &mut self,
        operator: BinaryOperator,
        operand: Operand,
        other: ScalarValue,
        is_first: bool,
        ty: Scalar,
    ) -> Outcome {
        let divides = operator == Divide && ty.is_float() && is_first;
        if other.known != Known::Foldable || !is_lossless(operator) && !divides {
            return None;
        }
        let keeps_sign = operator == Add || operator == Subtract && is_first;
        let edges = [
            if keeps_sign { operand.edge } else { operand.edge.negated() },
            self.graph.lossy(other.edge.weak()),
        ];
        let bounds = match operand.bounds {
            bounds if bounds.is_wide() || ty.is_float() && !bounds.is_narrow() => {
                Bounds::ANY.stepped_if(bounds.is_stepped).mixed(bounds.mixture)
            }
            _ => Bounds::UNKNOWN,
        };
        self.sum(edges, bounds, ty)
    }

    /// Joins the operands of a lossless operation. `bounds` holds unless a term may cancel.
    fn sum(&mut self, edges: [Edge; 2], bounds: Bounds, ty: Scalar) -> Outcome {
        let rivalry = if ty.is_float() { Rivalry::Sum } else { Rivalry::Always };
        let Some([left, right]) = self.graph.without_rivals(edges, rivalry) else {
            // With no strong term to keep it varying, a sum whose weak terms cancel may be constant.
            let [left, right] = edges.map(|edge| self.graph.filters(edge));
            let may_vanish = left.strong | right.strong == 0
                && left.negated | right.negated != 0
                && self.graph.share_a_term(edges[0], edges[1]);
            return (!may_vanish).then(|| (self.graph.union(edges[0], edges[1]), bounds));
        };
        let edge = self.graph.union(left, right);
        let bounds = if self.graph.has_free_term(edge) {
            Bounds::ANY.mixed(Mixture::Packed)
        } else if ty.is_float() && !bounds.is_narrow() {
            Bounds::ANY.stepped_if(true)
        } else {
            Bounds::UNKNOWN
        };
        (self.graph.filters(edge).strong != 0).then_some((edge, bounds))
    }

    fn float_and_constant(
        &mut self,
        operator: BinaryOperator,
        Operand { edge, bounds, scalar }: Operand,
        constant: f64,
        is_first: bool,
        ty: Scalar,
    ) -> Outcome {
        let apply = |value: f64| match operator {
            Add => value + constant,
            Subtract if is_first => value - constant,
            Subtract => constant - value,
            Multiply => value * constant,
            _ => value / constant,
        };
        let is_linear = operator != Remainder && (operator != Divide || is_first);
        if !constant.is_finite() || constant == 0.0 && matches!(operator, Divide | Remainder) {
            return None;
        }
        if is_linear {
            let edge = if apply(1.0) < apply(0.0) { edge.negated() } else { edge };
            return Some((edge, bounds.mapped(apply, matches!(operator, Add | Subtract))));
        }
        let edge = match operator {
            Divide => self.divisor(Operand { edge, bounds, scalar }),
            _ => self.graph.lossy(edge),
        };
        if !bounds.is_narrow() {
            return Some((edge, Bounds::ANY.stepped_if(bounds.is_stepped)));
        }
        let mut operands = [bounds, Bounds::ends(constant, constant)];
        operands.rotate_left(usize::from(!is_first));
        let (range, matters) = Bounds::tried(operator, operands, ty);
        (matters != [false; 2]).then(|| (edge.weak_if(bounds.mixture != Mixture::Even), range))
    }

    /// The dependences of a divisor. A sum cancels only as a whole, so `c / (1 + c)` keeps `c`.
    fn divisor(&mut self, Operand { scalar, edge, bounds }: Operand) -> Edge {
        let is_whole = bounds.is_sum && !self.note_sum(scalar, Divide);
        if is_whole { self.graph.lossy(edge) } else { edge.inverted() }
    }

    /// Notes that a sum is multiplied or divided by. Returns whether it has been used the other way.
    fn note_sum(&mut self, sum: ScalarValue, operator: BinaryOperator) -> bool {
        let key = sum.identity.min(identity::negative(sum.identity));
        *self.sum_roles.entry(key).or_insert(operator) != operator
    }

    fn floats(&mut self, operator: BinaryOperator, [a, b]: [Operand; 2], ty: Scalar) -> Outcome {
        let both_stepped = a.bounds.is_stepped && b.bounds.is_stepped;
        let (range, matters) = if a.bounds.is_narrow() && b.bounds.is_narrow() {
            let (range, matters) = Bounds::tried(operator, [a.bounds, b.bounds], ty);
            (range.mixed(Mixture::Patchy), matters)
        } else if is_lossless(operator) {
            (Bounds::ANY.stepped_if(both_stepped), [true; 2])
        } else {
            let is_square = operator == Multiply && a.scalar.identity == b.scalar.identity;
            let range = if is_square { Bounds::between(0.0, f64::INFINITY) } else { Bounds::ANY };
            (range.stepped_if(a.bounds.is_stepped || b.bounds.is_stepped), [true; 2])
        };
        if is_lossless(operator) {
            let second = if operator == Subtract { b.edge.negated() } else { b.edge };
            return self.sum([a.edge, second], range.as_sum(), ty);
        }
        let mut always = both_stepped || operator == Remainder;
        for factor in [a, b].into_iter().take(if operator == Multiply { 2 } else { 1 }) {
            always |= factor.bounds.is_sum && self.note_sum(factor.scalar, Multiply);
        }
        let second = if operator == Multiply { b.edge } else { self.divisor(b) };
        let rivalry = if always { Rivalry::Always } else { Rivalry::Product };
        let separate = self.graph.without_rivals([a.edge, second], rivalry);
        let mut edges = separate.unwrap_or([a.edge, second]);
        for (side, sibling) in [b, a].into_iter().enumerate() {
            edges[side] = edges[side].weak_if(!matters[side]);
            if sibling.bounds.is_stepped {
                edges[side] = self.unless_erased(edges[side], sibling.scalar, Multiply, ty);
            }
        }
        let edge = self.graph.product(edges[0], edges[1]);
        let edge = if operator == Remainder { self.graph.lossy(edge) } else { edge };
        let is_kept = separate.is_none() || self.graph.filters(edge).strong != 0 && !both_stepped;
        (is_kept && matters != [false; 2]).then_some((edge, range))
    }

    fn integer_and_constant(
        &mut self,
        operator: BinaryOperator,
        Operand { edge, bounds, scalar }: Operand,
        constant: f64,
        is_first: bool,
        ty: Scalar,
    ) -> Outcome {
        let value = fold::convert(constant, ty)?;
        let exact = match operator {
            Subtract if is_first => bounds.with_integer(Add, -constant, ty),
            Subtract if bounds.is_wide() => Some(bounds),
            Add | Multiply | BitXor => bounds.with_integer(operator, constant, ty),
            _ if is_first => bounds.with_integer(operator, value, ty),
            _ => None,
        };
        let is_odd_factor = operator == Multiply && constant % 2.0 != 0.0;
        let keeps_all = is_lossless(operator) || is_odd_factor;
        // The bounds are those of 32 bits, which agree with other widths only for small constants.
        let is_small = matches!(operator, BitAnd | Divide | Remainder) && constant.abs() < 256.0
            || operator == ShiftRight && (0.0..16.0).contains(&constant);
        if !has_32_bits(ty) && !keeps_all && !is_small {
            let is_whole = bounds.is_wide() && bounds.mixture == Mixture::Even;
            let is_long = matches!(ty, Scalar::Int64 | Scalar::Uint64);
            return (is_whole && is_long && is_first && value != 0.0)
                .then(|| (self.graph.lossy(edge), Bounds::UNKNOWN));
        }
        let mut range = match exact {
            Some(range) => range,
            None => {
                let mut operands = [bounds, Bounds::ends(value, value)];
                operands.rotate_left(usize::from(!is_first));
                let (range, matters) = Bounds::tried(operator, operands, ty);
                Some(range.mixed(bounds.mixture)).filter(|_| keeps_all || matters != [false; 2])?
            }
        };
        let whole = BitField { of: scalar.identity as u8, shift: 0 };
        let field = bounds.field.or(bounds.is_wide().then_some(whole)).filter(|_| exact.is_some());
        range.field = field.and_then(|field| match operator {
            BitAnd => Some(field),
            ShiftRight => Some(field.shift + (constant as i64 & 31) as u8)
                .filter(|shift| *shift < 32)
                .map(|shift| BitField { shift, ..field }),
            _ => None,
        });
        let is_sum = keeps_all && (operator != BitXor || constant == -1.0);
        let edge = edge.weak_if(!keeps_all && bounds.mixture != Mixture::Even);
        Some((if is_sum { edge.negated() } else { self.graph.lossy(edge) }, range))
    }

    fn integers(&mut self, operator: BinaryOperator, [a, b]: [Operand; 2], ty: Scalar) -> Outcome {
        let wide = [a, b].map(|operand| operand.bounds.is_wide());
        let mixture = a.bounds.mixture.max(b.bounds.mixture);
        let tried = || Bounds::tried(operator, [a.bounds, b.bounds], ty);
        if is_lossless(operator) {
            let bounds = match wide {
                [true, true] => Bounds::ANY
                    .stepped_if(a.bounds.is_stepped && b.bounds.is_stepped)
                    .mixed(mixture),
                [false, false] => tried().0.mixed(Mixture::Patchy),
                _ => {
                    let free = if wide[0] { a.bounds } else { b.bounds };
                    Bounds::ANY.stepped_if(free.is_stepped).mixed(free.mixture.max(Mixture::Packed))
                }
            };
            let (edge, bounds) = self.sum([a.edge, b.edge], bounds, ty)?;
            let marker = if operator == BitXor { self.graph.lossy(Edge::NONE) } else { Edge::NONE };
            return Some((self.graph.union(edge, marker).negated(), bounds));
        }
        let is_followed = has_32_bits(ty) || wide == [true; 2];
        if !is_followed || self.graph.without_rivals([a.edge, b.edge], Rivalry::Always).is_some() {
            return None;
        }
        let (bounds, matters) = match wide {
            [true, true] => (Bounds::ANY.stepped_if(true).mixed(mixture), [true; 2]),
            _ => {
                let (range, matters) = tried();
                (range.mixed(Mixture::Patchy), matters)
            }
        };
        let [first, second] = [(0, a, b), (1, b, a)].map(|(side, operand, sibling)| {
            // A sibling that takes every value lets every bit through.
            let passes_whole = sibling.bounds.is_wide() && commutes(operator);
            let is_kept =
                matters[side] && (operand.bounds.mixture == Mixture::Even || passes_whole);
            self.unless_erased(operand.edge.weak_if(!is_kept), sibling.scalar, operator, ty)
        });
        let edge = self.graph.union(first, second).negated();
        (matters != [false; 2] && bounds.cover != Cover::Unknown).then_some((edge, bounds))
    }
}

/// A constant in the operator's type, where `0xffffffff` is the -1 that it acts as in a sum.
fn signed_constant(value: f64, ty: Scalar) -> Option<f64> {
    fold::convert(value, if ty == Scalar::Uint { Scalar::Int } else { ty })
}

fn identity_of(operator: BinaryOperator, operands: [ScalarValue; 2], ty: Scalar) -> u64 {
    let constants = operands.map(|side| signed_constant(side.as_constant()?, ty));
    let [left, right] =
        [0, 1].map(|side| constants[side].map_or(operands[side].identity, identity::of_constant));
    let times = |factor: f64| identity::product(left, identity::of_constant(factor));
    match (operator, constants[1]) {
        (Add, _) => identity::sum(left, right),
        (Subtract, _) => identity::difference(left, right),
        (Multiply, _) => identity::product(left, right),
        (Divide, Some(divisor)) if ty.is_float() => times(1.0 / divisor),
        (ShiftLeft, Some(shift)) => times(f64::from(shift as i32 & 31).exp2()),
        (BitXor, Some(-1.0)) => identity::difference(right, left),
        _ if commutes(operator) => mix(mix(left.min(right), operator as u64), left.max(right)),
        _ => mix(mix(left, operator as u64), right),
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
        Multiply | BitAnd if constant == 0.0 => Some(0.0),
        Divide | Remainder | ShiftLeft | ShiftRight if constant == 0.0 && left.is_some() => {
            Some(0.0)
        }
        Remainder if constant == 1.0 && right.is_some() && !ty.is_float() => Some(0.0),
        BitOr => all_ones.filter(|ones| *ones == constant),
        _ => None,
    }
}
