//! One run of an entry point on made-up numbers, and the record of what it does.
//!
//! Invariant: only exactly known numbers are recorded, and only up to the first branch that the run
//! cannot decide.

use std::mem::{replace, take};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Flow;
use super::call::Arguments;
use super::draws::{Drawer, Purpose, Recipe};
use super::intrinsic_table::Intrinsic;
use super::paths::PathId;
use super::value::{ScalarValue, Typed, Value};
use crate::shader::ResourceId;
use crate::shader::names::{InstanceId, Storage, VariableId};
use crate::source::mix;
use crate::syntax::{Expression, Loop};

const MAX_ROUNDS: u32 = 300;
/// A loop that an input keeps going for longer than this has most likely drawn a huge bound.
const FEW_ROUNDS: u32 = 16;

/// What a run is asked to do.
#[derive(Default)]
pub(super) struct Plan {
    /// Only whole numbers are made up.
    pub(super) is_partial: bool,
    /// The resource that holds other numbers than in the run that this one is compared with.
    pub(super) changed: Option<ResourceId>,
    /// That resource holds only zeros, which erase a factor that others would merely change.
    pub(super) is_blank: bool,
    /// The run ends where it first finds that an input bounds a long loop.
    pub(super) is_impatient: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Progress {
    #[default]
    Running,
    /// The trace is whole.
    Ended,
    /// The run met a branch that it cannot decide.
    Undecided,
    OutOfSteps,
}

/// A condition with the value that it had.
#[derive(Clone, Copy)]
pub(super) struct Turning {
    /// The address of its expression.
    pub(super) condition: usize,
    pub(super) holds: bool,
    /// The latest inputs, which are those drawn since an earlier turning, are `since..drawn`.
    pub(super) since: usize,
    pub(super) drawn: usize,
    /// Its [`ScalarValue::stamp`].
    pub(super) input: u32,
}

#[derive(Default)]
pub(super) struct Run {
    pub(super) plan: Plan,
    pub(super) progress: Progress,
    pub(super) drawer: Drawer,
    /// What the run did outside itself. `None` stands for a number that is not known.
    trace: Vec<Option<u64>>,
    /// The run left out something that the shader does.
    has_gap: bool,
    /// How many inputs had been drawn when each resource was first read.
    pub(super) met: FxHashMap<ResourceId, usize>,
    /// The first time that each condition had each value, in order.
    pub(super) turnings: Vec<Turning>,
    turned: FxHashSet<(usize, bool)>,
    /// The function and the address of each loop that ran. Functions of one text share their syntax.
    loops: FxHashSet<(Option<InstanceId>, usize)>,
    /// A digest of all that was written to each group-shared variable.
    shared: FxHashMap<VariableId, u64>,
    moments: u64,
    /// The identity of the contents that are all zero.
    pub(super) blank: Option<u64>,
    /// The bits of the floats that stand for those of no ordinary size.
    pub(super) stand_ins: FxHashMap<u32, u32>,
}

impl Run {
    pub(super) fn new(plan: Plan, recipe: Recipe) -> Self {
        Self { plan, drawer: Drawer::new(recipe), ..Self::default() }
    }

    /// Whether the trace could tell this run from another.
    pub(super) fn shows_anything(&self) -> bool {
        self.progress == Progress::Ended || !self.trace.is_empty()
    }

    /// Whether it ended, and at most one number that it put out is not known: its result, if it has none.
    pub(super) fn is_legible(&self) -> bool {
        self.progress == Progress::Ended && self.trace.iter().filter(|it| it.is_none()).count() <= 1
    }

    /// Whether all that the shader did is known.
    pub(super) fn is_whole(&self) -> bool {
        self.progress == Progress::Ended && !self.has_gap && self.trace.iter().all(Option::is_some)
    }

    /// Whether each of the runs went through a loop that the other did not.
    pub(super) fn takes_other_loops_than(&self, other: &Self) -> bool {
        !self.loops.is_subset(&other.loops) && !other.loops.is_subset(&self.loops)
    }

    pub(super) fn differs_from(&self, other: &Self) -> bool {
        let mut pairs = self.trace.iter().zip(&other.trace);
        let is_exceeded = |one: &Self, by: &Self| {
            one.progress == Progress::Ended && one.trace.len() < by.trace.len()
        };
        pairs.any(|(one, other)| one.zip(*other).is_some_and(|(one, other)| one != other))
            || is_exceeded(self, other)
            || is_exceeded(other, self)
    }
}

impl Flow<'_, '_> {
    /// Whether every number is made up.
    pub(super) fn is_experiment(&self) -> bool {
        self.run.as_ref().is_some_and(|run| !run.plan.is_partial)
    }

    /// Whether an experiment has nothing more to record.
    pub(super) fn has_stopped(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.progress != Progress::Running)
    }

    /// A number that no other call has, for a result that may differ each time.
    pub(super) fn moment(&mut self) -> u64 {
        self.run.iter_mut().for_each(|run| run.moments += 1);
        self.last_moment()
    }

    /// For a result that changes only at a [`Self::moment`]. An experiment must not count steps,
    /// since dead code takes steps too.
    pub(super) fn last_moment(&self) -> u64 {
        self.run
            .as_ref()
            .filter(|run| !run.plan.is_partial)
            .map_or(self.steps as u64, |run| run.moments)
    }

    /// The identity of what a resource holds, which an experiment may change.
    pub(super) fn contents_of(&mut self, resource: Option<ResourceId>, identity: u64) -> u64 {
        let Some((run, resource)) = self.run.as_mut().zip(resource) else { return identity };
        run.met.entry(resource).or_insert(run.drawer.draws.len());
        if run.plan.changed != Some(resource) {
            return identity;
        }
        let changed = mix(identity, run.drawer.recipe.seed);
        run.blank = run.blank.or(run.plan.is_blank.then_some(changed));
        changed
    }

    /// In some runs every whole number that the stage is given is 0, as for the first thread, which
    /// passes most range checks and often has work of its own.
    pub(super) fn make_up_argument(&mut self, input: &mut Typed) {
        let is_whole = input.ty.as_numeric().is_some_and(|it| !it.scalar.is_float());
        if is_whole && self.run.as_mut().is_some_and(|run| run.drawer.draw(0).0 >> 8 & 1 == 0) {
            input.value = Value::Whole(ScalarValue::constant(0.0));
        }
        *input = self.with_numbers(input.clone());
    }

    /// Whether the value is an input for which a number stands elsewhere in this run.
    pub(super) fn has_stand_in(&self, scalar: ScalarValue) -> bool {
        self.run.as_ref().is_some_and(|run| run.drawer.has_drawn(scalar.identity))
            && self.is_input(scalar)
    }

    pub(super) fn note_turning(&mut self, condition: &Expression, value: ScalarValue) {
        let Some((run, number)) = self.run.as_mut().zip(value.as_constant()) else { return };
        let (condition, holds) = (std::ptr::from_ref(condition).addr(), number != 0.0);
        if run.turned.insert((condition, holds)) {
            let drawn = run.drawer.draws.len();
            let since = run
                .turnings
                .last()
                .map_or(0, |it| if it.drawn < drawn { it.drawn } else { it.since });
            run.turnings.push(Turning { condition, holds, since, drawn, input: value.stamp });
        }
    }

    /// A clamp to 0 can cut a term off just as a branch can, so it counts as a condition.
    pub(super) fn note_clamp(
        &mut self,
        intrinsic: Intrinsic,
        arguments: Arguments<'_>,
        result: &Typed,
    ) {
        let is_zero = |it: &Typed| it.value.first().as_constant() == Some(0.0);
        let is_clamp = match intrinsic {
            Intrinsic::Saturate | Intrinsic::Step => true,
            Intrinsic::Maximum => arguments.values.iter().any(is_zero),
            _ => false,
        };
        if let Some(first) = arguments.written.first().filter(|_| is_clamp) {
            self.note_turning(first, result.value.first());
        }
    }

    /// Records that the shader does something, named by `deed`, with these values.
    pub(super) fn record(&mut self, deed: u64, values: &[Typed]) {
        if !self.is_experiment() || !self.frame.state.reached || self.is_exhausted() {
            return;
        }
        let numbers = Vec::from_iter(values.iter().flat_map(|value| self.exact_numbers(value)));
        let is_decided = self.frame.state.path == PathId::START;
        if let Some(run) = &mut self.run {
            match is_decided {
                true => run.trace.extend([Some(deed)].into_iter().chain(numbers)),
                false => run.progress = Progress::Undecided,
            }
        }
    }

    /// Keeps this run from counting as evidence that a resource changes nothing.
    pub(super) fn note_gap(&mut self) {
        self.run.iter_mut().for_each(|run| run.has_gap = true);
    }

    /// Ends an experiment at a `discard` or the like.
    pub(super) fn end_run(&mut self) {
        if self.is_experiment()
            && !self.is_exhausted()
            && self.frame.state.reached
            && let Some(run) = &mut self.run
        {
            run.progress = Progress::Ended;
        }
    }

    /// Notes a write to a static variable, in case other threads can read it.
    pub(super) fn record_static(&mut self, id: VariableId, stored: &Typed, place: u64) {
        if !self.is_experiment() || self.names.variable(id).storage != Storage::GroupShared {
            return;
        }
        let numbers = self.exact_numbers(stored);
        let is_decided = self.frame.state.path == PathId::START && self.frame.state.reached;
        if let Some(run) = self.run.as_mut().filter(|_| is_decided) {
            let digest = run.shared.entry(id).or_default();
            *digest = numbers.into_iter().flatten().fold(mix(*digest, place), mix);
        }
    }

    /// The identity of a group-shared variable once the other threads have written to it.
    pub(super) fn shared_identity(&self, id: VariableId) -> u64 {
        match self.run.as_ref().filter(|run| !run.plan.is_partial) {
            Some(run) => mix(
                self.names.variable(id).identity(),
                run.shared.get(&id).copied().unwrap_or_default(),
            ),
            None => self.steps as u64,
        }
    }

    /// The identity of each number and handle in a value, or `None` for one that is not known.
    fn exact_numbers(&mut self, typed: &Typed) -> Vec<Option<u64>> {
        let Some(pieces) = self.pieces_of(typed) else {
            let Value::Whole(whole) = typed.value else { return vec![None] };
            return vec![self.is_input(whole).then_some(whole.identity)];
        };
        let identity = |(scalar, ty): (ScalarValue, Option<_>)| {
            let scalar = ty.map_or(scalar, |ty| self.made_up(scalar, ty));
            (scalar.as_constant().is_some() || self.is_input(scalar)).then_some(scalar.identity)
        };
        pieces.into_iter().map(identity).collect()
    }

    /// Runs a loop round by round.
    pub(super) fn repeat_exactly(&mut self, repeated: &Loop) {
        let outer = (take(&mut self.frame.broken), take(&mut self.frame.continued));
        let (approach, mut tests) = (self.frame.approach(), repeated.tests_first);
        for round in 0.. {
            if !self.frame.state.reached || self.is_exhausted() {
                break;
            }
            let goes_on = self.loop_condition(repeated.condition.as_ref().filter(|_| tests));
            match goes_on
                .as_constant()
                .filter(|_| self.frame.broken.is_empty() && round < MAX_ROUNDS)
            {
                Some(0.0) => break,
                Some(_) => tests = true,
                None => self.run.iter_mut().for_each(|run| run.progress = Progress::Undecided),
            }
            if let Some(run) = &mut self.run {
                run.loops.insert((self.frame.instance, std::ptr::from_ref(repeated).addr()));
                if round == FEW_ROUNDS
                    && run.drawer.learn(goes_on, Purpose::Count)
                    && run.plan.is_impatient
                {
                    run.progress = Progress::Undecided;
                }
            }
            self.run_round(repeated);
        }
        let exits = replace(&mut self.frame.broken, outer.0);
        self.frame.continued = outer.1;
        self.merge_jumps(exits);
        self.leave_loop(approach);
    }
}
