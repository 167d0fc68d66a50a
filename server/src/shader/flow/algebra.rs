//! Finds the operands that cancel out, as `y` does in `(x + y) - y` and in `x ^ y ^ y`.
//!
//! No identity is spelled out. Each value that is not the result of an operator is a term, and gets
//! an arbitrary sample. A term has cancelled if an operand changes with its sample and the result
//! does not. That also finds some cancellations that DXC does not make.

use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::value::{Known, Salt, ScalarValue};
use crate::source::mix;
use crate::syntax::BinaryOperator::{self, *};

/// How many operations are looked at for one question, and kept in a history.
const MAX_VISITS: usize = 256;
const MAX_HISTORY: usize = 12;

/// Terms cancel only through operators of one family. A result of the other family is a term.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// A sample holds the bits of an `f64`.
    Numbers,
    /// A sample is 64 independent trials.
    Bits,
}

#[derive(Clone, Copy)]
enum Operator {
    Binary(BinaryOperator),
    /// One operand or the other, by a condition.
    Choice,
}

#[derive(Clone, Copy)]
enum Operand {
    Constant(f64),
    Varying {
        identity: u64,
        /// It is another value in each call of the function.
        is_open: bool,
    },
}

#[derive(Clone, Copy)]
struct Operation {
    operator: Operator,
    operands: [Operand; 2],
    result: Sampled,
    cancels: bool,
}

#[derive(Clone, Copy)]
struct Sampled {
    sample: u64,
    /// A Bloom filter of its terms, which spares most operations any search.
    terms: u64,
}

/// The last operations that led to a value, each after its operands.
pub(super) struct History(Box<[Step]>);

struct Step {
    identity: u64,
    is_open: bool,
    operator: Operator,
    operands: [Operand; 2],
    cancels: bool,
}

/// How the values of one function were computed, by their identities. A table for the whole unit
/// would outgrow the processor's cache, so a result takes its [`History`] to the caller.
#[derive(Default)]
pub(super) struct Algebra(FxHashMap<u64, Operation>);

impl Family {
    fn term(self, identity: u64) -> Sampled {
        let hash = Salt::Sample.mix(identity);
        let sample = match self {
            Self::Numbers => 1.0_f64.to_bits() | hash >> 12,
            Self::Bits => hash,
        };
        Sampled { sample, terms: 1 << (hash % 64) }
    }

    fn constant(self, value: f64) -> Sampled {
        let sample = match self {
            Self::Numbers => value.to_bits(),
            Self::Bits if value == -1.0 => u64::MAX,
            Self::Bits => Salt::Sample.mix(value.to_bits()),
        };
        Sampled { sample, terms: 0 }
    }

    fn changed(self, sample: u64) -> u64 {
        match self {
            Self::Numbers => (f64::from_bits(sample) + 1.0).to_bits(),
            Self::Bits => !sample,
        }
    }
}

impl Operator {
    fn family(self) -> Family {
        match self {
            Self::Binary(BitAnd | BitOr | BitXor | And | Or) => Family::Bits,
            _ => Family::Numbers,
        }
    }

    fn apply(self, [left, right]: [u64; 2]) -> u64 {
        let (a, b) = (f64::from_bits(left), f64::from_bits(right));
        match self {
            Self::Binary(BitAnd | And) => left & right,
            Self::Binary(BitOr | Or) => left | right,
            Self::Binary(BitXor) => left ^ right,
            Self::Binary(Add) => (a + b).to_bits(),
            Self::Binary(Multiply) => (a * b).to_bits(),
            Self::Binary(Divide) => (a / b).to_bits(),
            Self::Binary(_) => (a - b).to_bits(),
            // Any blend will do: what both operands share is kept whole, and nothing else is.
            Self::Choice => (a + (b - a) * std::f64::consts::FRAC_1_PI).to_bits(),
        }
    }
}

/// A search for a term that drops out of one operation.
struct Search<'a> {
    algebra: &'a Algebra,
    operator: Operator,
    operands: [Operand; 2],
    before: [Sampled; 2],
    visits: usize,
}

impl Search<'_> {
    fn finds_cancellation(&mut self) -> bool {
        let ([left, right], shared) = (self.operands, self.before[0].terms);
        match self.operator.family() {
            Family::Numbers => self.any_term(right, shared, Self::drops_out),
            // A term that both have can absorb one that only one has, as in `x & (x | y)`.
            Family::Bits => {
                self.any_term(right, shared, |this, term| this.reaches(term).0 == [true; 2])
                    && [left, right]
                        .into_iter()
                        .any(|side| self.any_term(side, u64::MAX, Self::drops_out))
            }
        }
    }

    /// Whether `test` holds for any of the operand's terms that pass the filter.
    fn any_term(
        &mut self,
        operand: Operand,
        filter: u64,
        test: fn(&mut Self, u64) -> bool,
    ) -> bool {
        let (Operand::Varying { identity, .. }, family) = (operand, self.operator.family()) else {
            return false;
        };
        self.visits += 1;
        let passes = self.algebra.sampled(operand, family).terms & filter != 0;
        match self.algebra.operation(identity, family) {
            _ if !passes || self.visits > MAX_VISITS => false,
            Some(inner) => {
                inner.operands.into_iter().any(|inner| self.any_term(inner, filter, test))
            }
            None => test(self, identity),
        }
    }

    /// Which operands change with the term, and to what.
    fn reaches(&mut self, term: u64) -> ([bool; 2], [u64; 2]) {
        let after = self.operands.map(|operand| self.with_changed(term, operand));
        ([0, 1].map(|side| after[side] != self.before[side].sample), after)
    }

    fn drops_out(&mut self, term: u64) -> bool {
        // Constants such as `0.1f` are rounded.
        const TOLERANCE: f64 = 1e-6;
        let (before, (reached, after)) = (self.before.map(|side| side.sample), self.reaches(term));
        let [neither, one, both] =
            [before, [after[0], before[1]], after].map(|samples| self.operator.apply(samples));
        let distance = |sample| (f64::from_bits(sample) - f64::from_bits(neither)).abs();
        match self.operator.family() {
            _ if self.visits > MAX_VISITS => false,
            Family::Numbers => reached == [true; 2] && distance(both) < TOLERANCE * distance(one),
            Family::Bits => reached != [false; 2] && both == neither,
        }
    }

    /// The operand's sample, had the term another.
    fn with_changed(&mut self, term: u64, operand: Operand) -> u64 {
        let family = self.operator.family();
        let Sampled { sample, terms } = self.algebra.sampled(operand, family);
        let Operand::Varying { identity, .. } = operand else { return sample };
        self.visits += 1;
        match self.algebra.operation(identity, family) {
            _ if identity == term => family.changed(sample),
            Some(inner) if terms & family.term(term).terms != 0 && self.visits <= MAX_VISITS => {
                inner.operator.apply(inner.operands.map(|inner| self.with_changed(term, inner)))
            }
            _ => sample,
        }
    }
}

impl Algebra {
    /// Without a graph, nothing counts as open.
    fn operand(&self, scalar: ScalarValue, graph: Option<&Graph>) -> Operand {
        match scalar.known {
            Known::Constant(value) => Operand::Constant(value),
            // It is some constant, unless it is what a cancellation left.
            Known::Foldable | Known::Undefined if !self.0.contains_key(&scalar.identity) => {
                Operand::Constant(std::f64::consts::E)
            }
            _ => Operand::Varying {
                identity: scalar.identity,
                is_open: graph.is_some_and(|graph| graph.is_open(scalar.edge)),
            },
        }
    }

    fn operation(&self, identity: u64, family: Family) -> Option<&Operation> {
        self.0.get(&identity).filter(|operation| operation.operator.family() == family)
    }

    fn sampled(&self, operand: Operand, family: Family) -> Sampled {
        match operand {
            Operand::Constant(value) => family.constant(value),
            Operand::Varying { identity, .. } => self
                .operation(identity, family)
                .map_or_else(|| family.term(identity), |operation| operation.result),
        }
    }

    fn work_out(&self, operator: Operator, operands: [Operand; 2]) -> Operation {
        let before @ [left, right] =
            operands.map(|operand| self.sampled(operand, operator.family()));
        let result = Sampled {
            sample: operator.apply([left.sample, right.sample]),
            terms: left.terms | right.terms,
        };
        let cancels = left.terms & right.terms != 0
            && matches!(operator, Operator::Binary(_))
            && Search { algebra: self, operator, operands, before, visits: 0 }.finds_cancellation();
        Operation { operator, operands, result, cancels }
    }

    fn add(&mut self, identity: u64, operator: Operator, operands: [Operand; 2]) -> bool {
        let operation = self.work_out(operator, operands);
        self.0.entry(identity).or_insert(operation);
        operation.cancels
    }

    /// Records how a value is computed, and returns whether a term cancels there.
    pub(super) fn note(
        &mut self,
        graph: &Graph,
        identity: u64,
        operator: BinaryOperator,
        operands: [ScalarValue; 2],
    ) -> bool {
        let operands = operands.map(|scalar| self.operand(scalar, Some(graph)));
        self.add(identity, Operator::Binary(operator), operands)
    }

    /// Records that a value is one of two, since a term of both can still cancel.
    pub(super) fn note_choice(
        &mut self,
        graph: &Graph,
        chosen: ScalarValue,
        arms: [ScalarValue; 2],
    ) {
        if arms.iter().all(|arm| arm.known.is_varying() && arm.identity != chosen.identity) {
            let arms = arms.map(|scalar| self.operand(scalar, Some(graph)));
            let [left, right] = arms.map(|arm| self.sampled(arm, Family::Numbers).terms);
            if left & right != 0 {
                self.add(chosen.identity, Operator::Choice, arms);
            }
        }
    }

    pub(super) fn would_cancel(
        &self,
        operator: BinaryOperator,
        operands: [ScalarValue; 2],
    ) -> bool {
        let operands = operands.map(|scalar| self.operand(scalar, None));
        self.work_out(Operator::Binary(operator), operands).cancels
    }

    /// Whether a comparison can do without a term, as `x + y > y` and `(x | y) >= x` can.
    pub(super) fn decides(
        &self,
        relation: BinaryOperator,
        sides @ [left, right]: [ScalarValue; 2],
    ) -> bool {
        let is_masked = |result: ScalarValue, source: ScalarValue| {
            let is_source = |operand: &Operand| matches!(operand, Operand::Varying { identity, .. } if *identity == source.identity);
            self.operation(result.identity, Family::Bits)
                .is_some_and(|operation| operation.operands.iter().any(is_source))
        };
        self.would_cancel(Subtract, sides)
            || match relation {
                Equal | NotEqual => self.would_cancel(BitXor, sides),
                _ => is_masked(left, right) || is_masked(right, left),
            }
    }

    pub(super) fn history(&self, identity: u64) -> History {
        let mut steps = Vec::new();
        self.retrace(Operand::Varying { identity, is_open: true }, &mut steps, &mut 0);
        History(steps.into())
    }

    fn retrace(&self, operand: Operand, steps: &mut Vec<Step>, count: &mut usize) {
        if let Operand::Varying { identity, is_open } = operand
            && *count < MAX_HISTORY
            && let Some(&Operation { operator, operands, cancels, .. }) = self.0.get(&identity)
        {
            *count += 1;
            operands.into_iter().for_each(|operand| self.retrace(operand, steps, count));
            steps.push(Step { identity, is_open, operator, operands, cancels });
        }
    }

    /// Some components of a vector whose components are all computed alike.
    pub(super) fn component(&mut self, vector: ScalarValue, key: u64) -> ScalarValue {
        self.derive(vector, &self.history(vector.identity), key, |_, identity, is_open| {
            Operand::Varying { identity: mix(identity, key), is_open }
        })
    }

    /// A function's result in the call that `key` stands for, or without a key in every call.
    /// `given` maps an input to its argument.
    pub(super) fn returned(
        &mut self,
        graph: &Graph,
        (result, history): (ScalarValue, &History),
        key: Option<u64>,
        given: impl Fn(u64) -> Option<ScalarValue>,
    ) -> ScalarValue {
        let Some(key) = key else {
            self.replay(history, |_, identity, _| Operand::Varying { identity, is_open: false });
            return result;
        };
        self.derive(result, history, key, |this, identity, is_open| match given(identity) {
            Some(argument) => this.operand(argument, Some(graph)),
            None if is_open => Operand::Varying { identity: mix(identity, key), is_open },
            None => Operand::Varying { identity, is_open },
        })
    }

    /// [`ScalarValue::derived`], with the operations behind it done again on renamed values.
    fn derive(
        &mut self,
        scalar: ScalarValue,
        history: &History,
        key: u64,
        rename: impl Fn(&Self, u64, bool) -> Operand,
    ) -> ScalarValue {
        if history.0.is_empty() {
            return scalar.derived(key);
        }
        let derived = ScalarValue { identity: mix(scalar.identity, key), ..scalar };
        if self.replay(history, rename) { derived.cancelled() } else { derived }
    }

    /// Returns whether a term cancels in any step where none did before.
    fn replay(&mut self, history: &History, rename: impl Fn(&Self, u64, bool) -> Operand) -> bool {
        let mut cancels = false;
        for step in &history.0 {
            let operands = step.operands.map(|operand| match operand {
                Operand::Varying { identity, is_open } => rename(self, identity, is_open),
                Operand::Constant(_) => operand,
            });
            if let Operand::Varying { identity, .. } = rename(self, step.identity, step.is_open) {
                cancels |= self.add(identity, step.operator, operands) && !step.cancels;
            }
        }
        cancels
    }
}
