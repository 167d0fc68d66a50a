//! Loops. The first round is run as it is, and then a round that stands for all the later ones.
//!
//! A loop is *counted* if its condition is constant after the first round. DXC may unroll such a
//! loop and then knows every round's counter, so what varies only by round is foldable there.

use std::mem::{replace, take};

use super::Flow;
use super::bounds::Bounds;
use super::graph::{Edge, Kind, Origin, Term};
use super::identity::{self, Salt};
use super::join::known_of_either;
use super::paths::{PathId, Turn};
use super::state::{Approach, Jumps, State};
use super::value::{Known, Part, ScalarValue, Value};
use crate::source::mix;
use crate::syntax::{Expression, Loop};

/// What the rounds of one loop have in common.
struct Rounds {
    /// The nodes from this one on were made for the loop.
    first_node: usize,
    /// The conditions on which any round goes on to the next.
    conditions: Edge,
    /// Those of the first round. They are strong if they certainly decide.
    first_conditions: Edge,
    is_counted: bool,
    /// Whether DXC is sure to keep a second round.
    repeats: bool,
    is_first: bool,
    /// Whether the last widening lost something that the round before it relied on.
    needs_another: bool,
}

impl Flow<'_, '_> {
    pub(super) fn repeat(&mut self, repeated: &Loop) {
        let approach = self.frame.approach();
        let outer = (take(&mut self.frame.broken), take(&mut self.frame.continued));
        let first_test = repeated.condition.as_ref().filter(|_| repeated.tests_first);
        let condition = self.loop_condition(first_test);
        let skipped = self.fork(condition);
        let mut start = self.frame.state.clone();
        let (entry, first_node) = (start.path, self.graph.len());
        let (mut ended, mut again, is_counted) = self.round(repeated, None);
        let mut rounds = Rounds {
            first_node,
            conditions: self.graph.add(Kind::Loop, [Edge::NONE; 2]),
            first_conditions: self.conditions_between(entry, again.path),
            is_counted,
            repeats: self.paths.is_sure(entry, again.path),
            is_first: true,
            needs_another: false,
        };
        // The last round's exits stand for those of the first too, unless DXC may drop later rounds.
        let mut exits = if again.reached && !rounds.repeats {
            take(&mut self.frame.broken)
        } else {
            Vec::new()
        };
        exits.extend((again.reached && !rounds.repeats).then(|| ended.clone()));
        let after_first = (self.effects.len(), self.frame.returned.len());
        while again.reached && !self.is_exhausted() {
            let conditions = self.conditions_between(entry, again.path);
            self.graph.feed_back(rounds.conditions, conditions);
            rounds.needs_another = rounds.is_first;
            self.widen(&mut start, &again, &mut rounds);
            if !rounds.needs_another {
                break;
            }
            rounds.is_first = false;
            self.effects.truncate(after_first.0);
            self.frame.returned.truncate(after_first.1);
            self.frame.broken.clear();
            self.start_later_round(&start, first_test, &rounds);
            (ended, again, _) = self.round(repeated, Some(is_counted));
        }
        exits.append(&mut replace(&mut self.frame.broken, outer.0));
        self.frame.continued = outer.1;
        self.frame.state = ended;
        self.merge_jumps(exits);
        let left = take(&mut self.frame.state);
        self.frame.state = self.merge(left, skipped);
        self.leave_loop(approach);
    }

    pub(super) fn leave_loop(&mut self, approach: Approach) {
        self.frame.jumps = Jumps { returns: self.frame.jumps.returns, ..approach.jumps };
        self.frame.rejoin(approach);
    }

    pub(super) fn loop_condition(&mut self, condition: Option<&Expression>) -> ScalarValue {
        condition
            .filter(|_| self.frame.state.reached)
            .map_or(ScalarValue::constant(1.0), |condition| self.condition(condition))
    }

    /// Runs the body and the step.
    pub(super) fn run_round(&mut self, repeated: &Loop) {
        let approach = self.frame.approach();
        self.scoped(|this| this.execute(&repeated.body));
        let continued = take(&mut self.frame.continued);
        self.merge_jumps(continued);
        self.frame.jumps.continues = approach.jumps.continues;
        self.frame.rejoin(approach);
        if let Some(step) = repeated.step.as_ref().filter(|_| self.frame.state.reached) {
            self.evaluate(step);
        }
    }

    /// Runs a round and the test. Returns the states in which the loop ends and goes on, and
    /// whether it is counted, which the first round finds out.
    fn round(&mut self, repeated: &Loop, is_counted: Option<bool>) -> (State, State, bool) {
        self.run_round(repeated);
        let condition = self.loop_condition(repeated.condition.as_ref());
        let ended = match condition.as_constant() {
            None if self.frame.state.reached => self.leave_round(condition, is_counted.is_some()),
            _ => self.fork(condition),
        };
        (ended, take(&mut self.frame.state), is_counted.unwrap_or(!condition.known.is_varying()))
    }

    /// Like [`Self::fork`], but a loop ends in some round whatever its condition said in earlier ones.
    fn leave_round(&mut self, condition: ScalarValue, is_later: bool) -> State {
        let path = self.frame.state.path;
        // `a + 1 < b` is no contradiction of `a < b`, though it tests the same terms.
        let has_constant =
            self.comparison_of(condition.identity).is_some_and(|fact| fact.value != 0.0);
        let agrees_with = if has_constant && !is_later { path } else { PathId::START };
        let repeats = match condition.known {
            Known::Varying(_) => self.can_hold(condition.identity, true, agrees_with),
            _ => condition.keeps(true),
        };
        let ends = is_later || condition.keeps(true) || condition.keeps(false);
        let (arms, edge) = (self.paths.next_pair(), condition.edge.weak_if(!repeats));
        for (arm, is_sure) in [repeats, ends].into_iter().enumerate() {
            let (condition, twin) = (condition.identity, arms[1 - arm]);
            let turn = Turn::Arm { condition, holds: arm == 0, twin, is_assumed: false };
            self.paths.extend(&self.graph, path, turn, edge, is_sure);
        }
        self.split_state(arms)
    }

    fn start_later_round(&mut self, start: &State, test: Option<&Expression>, rounds: &Rounds) {
        let conditions = rounds.conditions.weak();
        let path =
            self.paths.extend(&self.graph, start.path, Turn::Straight, conditions, rounds.repeats);
        self.frame.state = State { path, ..start.clone() };
        if test.is_some() && !rounds.is_counted {
            // Only the test's path is wanted here: its side effects are in `start` already.
            let condition = self.loop_condition(test);
            self.frame.state = State { path, ..start.clone() };
            if condition.known.is_varying() {
                self.frame.state.path = self.arms(condition, PathId::START)[0];
            }
        }
    }

    fn conditions_between(&mut self, ancestor: PathId, path: PathId) -> Edge {
        let links = self.paths.span(ancestor, path);
        links.fold(Edge::NONE, |all, (_, link)| self.graph.union(all, link.condition))
    }

    /// Makes the variables in `start` hold for the round after `again` too.
    fn widen(&mut self, start: &mut State, again: &State, rounds: &mut Rounds) {
        self.align_statics(start, again);
        let mut steps = self.steps;
        let mut widen = |this: &mut Self, value: &mut Value, next: Option<Value>| {
            let next = next.unwrap_or(Value::UNDEFINED);
            *value = value.zip(&next, &mut steps, &mut |old, new| this.widened(old, new, rounds));
        };
        for (slot, value) in start.variables.iter_mut().enumerate() {
            widen(self, value, again.variables.get(slot).cloned());
        }
        for (id, value) in &mut start.statics {
            let next = self.statics.value_in(again, *id).cloned();
            widen(self, value, next);
        }
        self.steps = self.steps.max(steps);
    }

    /// The [`Kind::Loop`] node of a value that an earlier round of this loop has widened.
    fn loop_node(&self, edge: Edge, rounds: &Rounds) -> Option<Edge> {
        let node = self.graph.node(edge);
        let inner = Some(node.operands[1]).filter(|_| node.kind == Kind::Union)?;
        (inner.node() >= rounds.first_node && self.graph.node(inner).kind == Kind::Loop)
            .then_some(inner)
    }

    fn widened(&mut self, old: ScalarValue, new: ScalarValue, rounds: &mut Rounds) -> ScalarValue {
        if new.known == Known::Undefined {
            return old;
        }
        let Some(node) = self.loop_node(old.edge, rounds) else {
            rounds.needs_another = true;
            return self.first_widened(old, new, rounds);
        };
        let brought = self.graph.edge_of(new);
        self.graph.feed_back(node, brought);
        let mut result = old;
        if rounds.is_counted {
            // Unless each round needs the last one's value, unrolling drops the early ones.
            if self.graph.carried(old.edge, brought).is_none() {
                result.edge = old.edge.weak();
                if !new.known.is_varying() {
                    result = ScalarValue::foldable(old.edge);
                }
            }
        } else if let Known::Varying(bounds) = old.known
            && let Some(first_values) = bounds.unless_counter()
            && identity::offset(old.identity, new.identity).is_none_or(|step| step == 0)
        {
            result.known = Known::Varying(first_values);
        }
        rounds.needs_another |= result.known != old.known
            || !self.graph.is_rough && result.edge.is_weak() != old.edge.is_weak();
        result
    }

    /// A variable at the start of a later round, from its values before and after an earlier one.
    fn first_widened(
        &mut self,
        old: ScalarValue,
        new: ScalarValue,
        rounds: &Rounds,
    ) -> ScalarValue {
        let is_sure = rounds.repeats && rounds.is_first;
        let identity =
            Salt::Loop.mix(mix(mix(old.identity, new.identity), rounds.first_node as u64));
        let [before, after] = [old, new].map(|value| self.graph.edge_of(value));
        let first = self.graph.union(before.weak_if(rounds.is_counted), after.weak_if(!is_sure));
        let node = self.graph.add(Kind::Loop, [first, Edge::NONE]);
        // In a loop that is not unrolled, a variable that changes is a new unknown to DXC.
        let changes = is_sure && !rounds.is_counted && self.differ([old, new], Edge::NONE);
        let conditions = self.graph.union(rounds.first_conditions, rounds.conditions.weak());
        let round =
            self.graph.term(Term::new(identity), Origin::Load, conditions).weak_if(!changes);
        let edge = self.graph.add(Kind::Union, [round, node]);
        let known = match (old.known, new.known) {
            (Known::Counted(_), _) if old.known == new.known => old.known,
            (_, Known::Varying(bounds)) if rounds.is_counted && is_sure => {
                Known::Varying(if bounds.is_narrow() { Bounds::UNKNOWN } else { bounds })
            }
            _ if rounds.is_counted => Known::Foldable,
            (Known::Constant(first), Known::Constant(second)) if changes => {
                Known::Varying(Bounds::counter(first, second))
            }
            (Known::Constant(_), Known::Constant(_)) => Known::Foldable,
            (Known::Undefined, _) => known_of_either([Known::Foldable, new.known], [true, is_sure]),
            _ => known_of_either([old.known, new.known], [true, is_sure]),
        };
        if known.is_varying() {
            let identity = if old.identity == new.identity { old.identity } else { identity };
            ScalarValue { edge, known, identity, part: Part::WHOLE, stamp: 0 }
        } else {
            ScalarValue::foldable(edge)
        }
    }
}
