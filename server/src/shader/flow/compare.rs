//! Comparisons and logical operators, which make the conditions that code branches on.

use super::Flow;
use super::bounds::{Bounds, Cover, Mixture};
use super::facts::{Fact, Test, mirrored};
use super::graph::{Edge, Kind};
use super::identity::{self, Salt};
use super::paths::{PathId, Turn};
use super::rivals::Rivalry;
use super::value::{Known, Part, ScalarValue};
use crate::shader::fold;
use crate::source::mix;
use crate::syntax::BinaryOperator::{self, *};
use crate::syntax::Scalar;

fn condition(edge: Edge, identity: u64) -> ScalarValue {
    ScalarValue {
        edge,
        known: Known::Varying(Bounds::TRUTH),
        identity,
        part: Part::WHOLE,
        stamp: 0,
    }
}

/// The result where at most one outcome of a condition is known to be possible.
fn one_sided(edge: Edge, [can_hold, can_fail]: [bool; 2]) -> ScalarValue {
    if can_hold || can_fail {
        ScalarValue::expected(edge, can_hold)
    } else {
        ScalarValue::foldable(edge)
    }
}

impl Flow<'_, '_> {
    /// A number as a condition to branch on.
    pub(super) fn truth(&mut self, mut scalar: ScalarValue, ty: Scalar) -> ScalarValue {
        match scalar.known {
            Known::Varying(_) if self.facts.tests.contains_key(&scalar.identity) => return scalar,
            Known::Varying(bounds) if ty == Scalar::Bool => scalar = scalar.within(bounds.even()),
            Known::Foldable if scalar.keeps(true) || scalar.keeps(false) => return scalar,
            _ => {}
        }
        self.compare(NotEqual, scalar, ScalarValue::constant(0.0), ty)
    }

    /// `!operand`, where the operand is a condition.
    pub(super) fn not(&mut self, operand: ScalarValue) -> ScalarValue {
        match operand.known {
            Known::Constant(value) => ScalarValue::constant(f64::from(value == 0.0)),
            Known::Varying(_) => {
                let identity = identity::difference(1, operand.identity);
                // The operand of `!!c` is described in terms of `c`, so `c` must keep its own test.
                self.facts.tests.entry(identity).or_insert(Test::Not(operand.identity));
                condition(self.graph.edge_of(operand).negated(), identity)
            }
            _ => one_sided(operand.edge, [operand.keeps(false), operand.keeps(true)]),
        }
    }

    /// `&&` or `||` of two conditions that are not both constant.
    pub(super) fn logical_operator(
        &mut self,
        operator: BinaryOperator,
        operands @ [left, right]: [ScalarValue; 2],
    ) -> ScalarValue {
        // The value of one operand with which the other one decides.
        let neutral = operator == And;
        let edges = operands.map(|operand| self.graph.edge_of(operand));
        for (one, other) in [(left, right), (right, left)] {
            match one.as_constant() {
                Some(value) if (value != 0.0) == neutral => return other,
                Some(_) => return ScalarValue::constant(f64::from(!neutral)),
                None if !one.known.is_varying() && one.keeps(neutral) => {
                    return ScalarValue { edge: self.graph.union(one.edge, other.edge), ..other };
                }
                None => {}
            }
        }
        if !left.known.is_varying() || !right.known.is_varying() {
            let is_decided =
                operands.iter().any(|one| !one.known.is_varying() && one.keeps(!neutral));
            let outcomes = [is_decided && !neutral, is_decided && neutral];
            return one_sided(self.graph.union(edges[0], edges[1]), outcomes);
        }
        let identities = operands.map(|operand| operand.identity);
        let identity = mix(identity::sum(identities[0], identities[1]), operator as u64);
        self.facts.tests.insert(identity, Test::Both(neutral, identities));
        let separate = self.graph.without_rivals(edges, Rivalry::Always);
        if separate.is_some() {
            let both = self.graph.union(edges[0], edges[1]);
            let outcomes = [true, false].map(|holds| self.can_hold(identity, holds, PathId::START));
            if outcomes != [true; 2] {
                return one_sided(both, outcomes);
            }
            // A test of a range, such as `x > 0 && x < 1`, is one test of `x`.
            let subjects = identities.map(|one| self.comparison_of(one).map(|fact| fact.subject));
            if subjects[0].is_some() && subjects[0] == subjects[1] {
                return condition(both, identity);
            }
        }
        let paths = [right, left].map(|other| self.path_where(other, neutral));
        let choice = Kind::Choice { fork: PathId::START, paths };
        condition(self.graph.add(choice, separate.unwrap_or(edges)), identity)
    }

    /// The comparison that a condition is, or is the negation of.
    pub(super) fn comparison_of(&self, condition: u64) -> Option<&Fact> {
        let tests = &self.facts.tests;
        let inner =
            if let Test::Not(operand) = tests.get(&condition)? { *operand } else { condition };
        if let Test::Compare(fact) = tests.get(&inner)? { Some(fact) } else { None }
    }

    /// Whether the condition can certainly have this value after the conditions on `path`.
    pub(super) fn can_hold(&mut self, condition: u64, holds: bool, path: PathId) -> bool {
        self.pinned_if(condition, holds, path, u64::MAX).is_some()
    }

    /// The numbers that the condition leaves one value, or `None` if it might contradict the path.
    /// `filter` has the condition's terms.
    pub(super) fn pinned_if(
        &mut self,
        condition: u64,
        holds: bool,
        path: PathId,
        filter: u64,
    ) -> Option<Edge> {
        if self.graph.is_rough {
            return Some(Edge::NONE);
        }
        let mut pinned = None;
        for prefers_second in [false, true] {
            self.facts.prefers_second = prefers_second;
            if pinned.is_none() && self.assuming().condition(condition, holds) {
                let own =
                    self.facts.pinned().fold(Edge::NONE, |all, one| self.graph.union(all, one));
                pinned = self.assuming().path(PathId::START, path, filter).then_some(own);
            }
            self.facts.truncate(0);
        }
        self.facts.prefers_second = false;
        pinned
    }

    /// A path that has only this varying condition.
    fn path_where(&mut self, condition: ScalarValue, holds: bool) -> PathId {
        let twin = PathId::START;
        let turn = Turn::Arm { condition: condition.identity, holds, twin, is_assumed: true };
        self.paths.extend(&self.graph, PathId::START, turn, condition.edge, true)
    }

    /// The dependences of an operand that the varying `sibling` could erase, as `x & m` loses `x`
    /// for some `m`. They count only where the conditions leave the sibling its freedom.
    pub(super) fn unless_erased(
        &mut self,
        edge: Edge,
        sibling: ScalarValue,
        operator: BinaryOperator,
        ty: Scalar,
    ) -> Edge {
        let zero = ScalarValue::constant(0.0);
        let mut guard =
            if operator == Multiply { self.compare(NotEqual, sibling, zero, ty) } else { zero };
        if !guard.known.is_varying() {
            // As a subject of its own, it is at odds with every other test of the same terms.
            let edge = self.graph.edge_of(sibling);
            let subject = ScalarValue::varying(edge, Salt::Operand.mix(sibling.identity));
            guard = self.compare(NotEqual, subject, zero, Scalar::Int);
        }
        let path = self.path_where(guard, true);
        self.guarded(edge, path)
    }

    pub(super) fn compare(
        &mut self,
        relation: BinaryOperator,
        left: ScalarValue,
        right: ScalarValue,
        ty: Scalar,
    ) -> ScalarValue {
        let edges = [left, right].map(|side| self.graph.edge_of(side));
        let fact = match (left.known, right.known) {
            (Known::Constant(first), Known::Constant(second)) => {
                return ScalarValue::folded(fold::binary(relation, first, second, ty))
                    .made_from([left, right]);
            }
            (first, Known::Varying(_)) if !first.is_varying() => {
                return self.compare(mirrored(relation), right, left, ty);
            }
            (Known::Varying(bounds), Known::Constant(value)) => {
                fold::convert(value, ty).filter(|value| value.is_finite()).map(|value| Fact {
                    subject: left.identity,
                    edge: edges[0].weak_if(bounds.mixture == Mixture::Patchy),
                    bounds: bounds.as_type(ty),
                    ty,
                    relation,
                    value,
                    unsigned_sides: None,
                })
            }
            (Known::Varying(_), Known::Varying(_) | Known::Foldable) => {
                self.difference(relation, [left, right], edges, ty)
            }
            _ => None,
        };
        let Some(fact) = fact else {
            return ScalarValue::foldable(self.graph.union(edges[0], edges[1]));
        };
        let outcomes = [true, false].map(|holds| fact.when(holds).witness().is_some());
        if outcomes != [true; 2] {
            return one_sided(fact.edge, outcomes);
        }
        if right.as_constant() == Some(0.0) && self.facts.tests.contains_key(&left.identity) {
            return if fact.when(true).witness() == Some(0.0) { self.not(left) } else { left };
        }
        // `a >= b` is `!(a < b)`, and has that identity.
        let holds = matches!(fact.relation, Less | Greater | Equal);
        let fact = fact.when(holds);
        let identity = mix(mix(fact.subject, fact.relation as u64), fact.value.to_bits());
        self.facts.tests.insert(identity, Test::Compare(fact));
        let result = condition(self.graph.lossy(fact.edge), identity);
        if holds { result } else { self.not(result) }
    }

    /// The comparison of a varying number with one that is not constant, if it can go either way.
    fn difference(
        &mut self,
        relation: BinaryOperator,
        [left, right]: [ScalarValue; 2],
        edges: [Edge; 2],
        ty: Scalar,
    ) -> Option<Fact> {
        if identity::offset(left.identity, right.identity).is_some() {
            return None;
        }
        let [a, b] = [left, right].map(|side| side.known.bounds().map(|all| all.as_type(ty)));
        let is_equality = matches!(relation, Equal | NotEqual);
        let is_free = |side: Bounds| side.is_wide() || ty.is_float() && !side.is_narrow();
        let (a, b) = (a?, b.unwrap_or(Bounds::UNKNOWN));
        let is_open = match (is_free(a), is_free(b)) {
            // A constant that we do not know may be 0, and no unsigned number is below that.
            _ if right.known == Known::Foldable => a.is_wide() && (is_equality || a.low < 0.0),
            (false, false) => {
                let has_values = a.cover != Cover::Unknown && b.cover != Cover::Unknown;
                let overlap = has_values && a.low < b.high && b.low < a.high;
                overlap && (!is_equality || a.is_interval() && b.is_interval())
            }
            _ => true,
        };
        // Beside a free number, every part of the other side can tip the scales.
        let kept = |edge: Edge, side: Bounds, other: Bounds| {
            edge.weak_if(side.mixture == Mixture::Patchy && !is_free(other))
        };
        let operands = [kept(edges[0], a, b), kept(edges[1], b, a).negated()];
        let rivalry = if ty.is_float() { Rivalry::Sum } else { Rivalry::Always };
        let separate = self.graph.without_rivals(operands, rivalry);
        let [first, second] = separate.unwrap_or(operands);
        let edge = self.graph.union(first, second);
        let survives_rivals = separate.is_none()
            || ty.is_float() && !a.is_stepped && !b.is_stepped && self.graph.filters(edge).strong != 0
            || self.graph.has_free_term(edge)
            // Different sums of whole terms, as `-r` and `r` are, differ by some term.
            || !ty.is_float() && !is_equality && edges.iter().all(|edge| self.graph.filters(*edge).is_plain);
        let forward = identity::difference(left.identity, right.identity);
        let (subject, relation, sides) = match identity::negative(forward) {
            backward if backward < forward => (backward, mirrored(relation), [right, left]),
            _ => (forward, relation, [left, right]),
        };
        let signed = if ty.is_float() { ty } else { Scalar::Int };
        let is_stepped = a.is_stepped && b.is_stepped;
        (is_open && survives_rivals).then(|| Fact {
            subject,
            edge,
            bounds: Bounds::ANY.stepped_if(is_stepped).as_type(signed),
            ty: signed,
            relation,
            value: 0.0,
            unsigned_sides: ty.is_unsigned().then(|| sides.map(|side| side.identity)),
        })
    }
}
