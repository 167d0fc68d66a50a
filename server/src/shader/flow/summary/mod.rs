//! Follows a function once for each shape of its arguments, and keeps what its results depend on for
//! other calls, edits, entry points, builds and shaders.
//!
//! A summary knows constants and dependences, which say what is used. It does not know how values
//! are combined, which says how certainly. So a run on summaries is [rough](super::Detail::Rough).
//!
//! Invariant: a summary depends on its key alone. Where that cannot be promised, the run gives up.

mod absorb;
mod dependence;
mod renew;
mod shape;
mod summarizer;

use std::mem::take;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use rustc_hash::FxHashMap;

pub(super) use summarizer::{Summarizer, SummaryCache};

use self::dependence::{Dependences, SetId};
use self::renew::Renewal;
use self::shape::{Change, Given, Inputs, Shape, StandIns};
use super::call::Outcome;
use super::routine::Routine;
use super::uniformity::Trail;
use super::value::{Typed, Value};
use super::{Flow, MAX_DEPTH, MAX_INLINING_STEPS, MAX_STEPS};
use crate::data::Reads;
use crate::shader::names::{Entity, FILE_SCOPE, InstanceId, VariableId};
use crate::source::{Symbol, mix};

/// What one function does with arguments of one shape. Resources and statics are known by name.
pub(super) struct Summary {
    keys: Keys,
    routine: Arc<Routine>,
    /// Shared with the summaries that it was renewed from.
    own: Arc<OwnWork>,
    /// Without its callees'.
    trail: Option<Arc<Trail>>,
    /// In the order in which they are first made.
    calls: Vec<Call>,
    /// How many levels deep it goes, so that the limit does not depend on what is kept.
    depth: usize,
    /// These three count its callees in, so that an entry point need not visit those.
    reads: Arc<Reads>,
    has_indices: bool,
    has_malformed_body: bool,
    /// One more than the number of sweeps when the cache was last asked for it and its callees.
    wanted: AtomicUsize,
}

#[derive(Clone, Copy)]
struct Keys {
    /// For the function with all that it may name.
    whole: u64,
    /// For its own body. This finds the latest summary of that body, whatever its callees did then.
    by_heading: u64,
}

/// What running the body found.
struct OwnWork {
    /// Of `this`, the parameters, and then the statics that were written before the call.
    shape: Shape,
    statics: Vec<Symbol>,
    behaviour: Behaviour,
    /// The statics whose first values it took, each with the digest of the heads that declare it.
    /// A callee may have named them where the body does not.
    first_values: Vec<(Symbol, u64)>,
    /// These two leave out its callees'.
    reads: Arc<Reads>,
    depth: usize,
}

/// All that a caller sees of a call.
#[derive(PartialEq)]
struct Behaviour {
    dependences: Dependences,
    result: Change<SetId>,
    /// For `this`, each parameter, and each static that was written before the call.
    changes: Vec<Change<SetId>>,
    /// The statics that the function is the first to write.
    statics: Vec<(Symbol, Change<SetId>)>,
    /// What its side effects depend on, if it has any.
    effect: Option<SetId>,
}

pub(super) struct Call {
    callee: Arc<Summary>,
    /// How many levels below the start of its caller it is made, at most.
    depth: usize,
}

/// What a function is called with. `given` has `this`, and then a value for each parameter.
#[derive(Clone, Copy)]
struct Passed<'v> {
    given: &'v [Value],
    statics: &'v [(VariableId, Value)],
}

impl Passed<'_> {
    fn values(&self) -> impl Iterator<Item = &Value> {
        self.given.iter().chain(self.statics.iter().map(|(_, value)| value))
    }
}

impl Summary {
    fn new(
        keys: Keys,
        routine: Arc<Routine>,
        own: Arc<OwnWork>,
        trail: Option<Trail>,
        calls: Vec<Call>,
    ) -> Self {
        let depth = calls.iter().map(|it| it.depth + it.callee.depth).fold(own.depth, usize::max);
        let callees = || calls.iter().map(|it| &it.callee);
        Self {
            reads: Reads::union(callees().map(|it| &it.reads).chain([&own.reads])),
            has_indices: trail.iter().any(Trail::has_indices) || callees().any(|it| it.has_indices),
            has_malformed_body: routine.body.is_err() || callees().any(|it| it.has_malformed_body),
            wanted: AtomicUsize::new(0),
            trail: trail.map(Arc::new),
            keys,
            routine,
            own,
            calls,
            depth,
        }
    }
}

impl Flow<'_, '_> {
    pub(super) fn use_summaries(&mut self, summarizer: Option<Box<Summarizer>>) {
        (self.graph.is_rough, self.summarizer) = (summarizer.is_some(), summarizer);
    }

    /// Ends a run on summaries that has met what they cannot express. Other runs go on.
    pub(super) fn give_up(&mut self) {
        if self.summarizer.is_some() {
            self.steps = MAX_STEPS + 1;
        }
    }

    /// Whether this is a run on summaries for a keystroke, which often leaves a body malformed.
    pub(super) fn is_hurried(&self) -> bool {
        self.summarizer.as_ref().is_some_and(|it| it.is_hurried())
    }

    /// A call by its summary. `given` has `this`, and then a value for each parameter.
    pub(super) fn call_summary(&mut self, id: InstanceId, given: &[Value]) -> Outcome {
        self.try_summary(id, given).unwrap_or_else(|| {
            self.give_up();
            Outcome { result: Typed::UNKNOWN, outputs: Vec::new(), this: None }
        })
    }

    /// The summary for a call, whether it is kept, renewed or made.
    fn summary_for(
        &mut self,
        id: InstanceId,
        passed: Passed<'_>,
    ) -> Option<(Arc<Summary>, Inputs)> {
        let (routine, mut inputs) = (self.routine(id)?, Inputs::default());
        passed.values().for_each(|value| inputs.add(self.resources, value));
        let mut shape = inputs.digest;
        for (variable, _) in passed.statics {
            shape = mix(shape, self.name_of_static(*variable)?.bits());
        }
        self.steps += inputs.scalars.len() / 2;
        let (meaning, heading) = routine.keys()?;
        let keys =
            Keys { whole: mix(meaning.digest, shape), by_heading: mix(heading.digest, shape) };
        let known = self.summarizer.as_ref()?.cache.summaries.find(keys.whole);
        tracing::trace!(is_kept = known.is_some(), "function");
        let summary = match known {
            Some(known) => known,
            None => {
                let summary = match self.renew(id, keys, &routine)? {
                    Renewal::Done(renewed) => renewed,
                    Renewal::MustRun => self.summarize(id, keys, routine, passed)?,
                };
                let steps = &mut self.summarizer.as_mut()?.steps;
                *steps =
                    Some(*steps + summary.reads.len()).filter(|it| *it <= MAX_INLINING_STEPS)?;
                let entries = summary.own.behaviour.dependences.len() + summary.reads.len();
                let weight = summary.routine.length / 2 + entries / 8;
                let (summaries, unit) =
                    (&self.summarizer.as_ref()?.cache.summaries, self.names.source.tokens.len());
                summaries.keep(
                    keys.by_heading,
                    summaries.keep(keys.whole, summary, weight, unit),
                    0,
                    unit,
                )
            }
        };
        (self.depth + summary.depth <= MAX_DEPTH).then_some((summary, inputs))
    }

    fn try_summary(&mut self, id: InstanceId, given: &[Value]) -> Option<Outcome> {
        let statics = self.frame.state.statics.clone();
        let (callee, inputs) = self.summary_for(id, Passed { given, statics: &statics })?;
        let summary = &callee.own.behaviour;
        let resources = &self.summarizer.as_ref()?.resources;
        let sets = summary.dependences.edges(&mut self.graph, &inputs.scalars, resources)?;
        summary.effect.iter().for_each(|set| self.effect(sets[*set]));
        let terms = Given { scalars: &inputs.scalars, sets: &sets };
        let (of_given, of_statics) = summary.changes.split_at_checked(given.len())?;
        for ((variable, old), change) in statics.iter().zip(of_statics) {
            let value = self.changed(old, change, &terms)?;
            self.set_static(*variable, value);
        }
        for (name, change) in &summary.statics {
            let variable = self.static_named(*name)?;
            let old = self.global_value(variable);
            let value = self.changed(&old, change, &terms)?;
            self.set_static(variable, value);
        }
        let value = self.changed(&Value::UNDEFINED, &summary.result, &terms)?;
        let result = Typed { value, ty: self.names.instance(id).result };
        let mut outcome = Outcome { result, outputs: Vec::new(), this: None };
        for (slot, (old, change)) in given.iter().zip(of_given).enumerate() {
            if !matches!(change, Change::None) {
                let value = self.changed(old, change, &terms)?;
                outcome.put_out(slot, value, &self.names.instance(id).parameters);
            }
        }
        self.called.push(Call { callee, depth: self.depth });
        Some(outcome)
    }

    /// `None` unless the name alone says which variable is meant.
    fn name_of_static(&mut self, id: VariableId) -> Option<Symbol> {
        let name = self.names.variable(id).name;
        (self.static_named(name)? == id).then_some(name)
    }

    fn static_named(&mut self, name: Symbol) -> Option<VariableId> {
        if let Entity::Variable(id) = self.names.member(FILE_SCOPE, name)? {
            Some(id)
        } else {
            None
        }
    }

    /// Runs the function in a flow of its own.
    fn summarize(
        &mut self,
        id: InstanceId,
        keys: Keys,
        routine: Arc<Routine>,
        passed: Passed<'_>,
    ) -> Option<Summary> {
        #[cfg(test)]
        self.summarizer.as_ref()?.cache.runs.lock().push(routine.name);
        let mut inner = Flow::new(self.names, self.resources, self.strict, self.cancel);
        (inner.depth, inner.trail) = (self.depth, self.trail.as_ref().map(|_| Trail::default()));
        inner.deepest = self.depth;
        inner.use_summaries(self.summarizer.take());
        (inner.routines, inner.running) = (take(&mut self.routines), take(&mut self.running));
        let summary = inner.run_on_inputs(id, keys, routine, passed);
        let steps = inner.steps + inner.graph.work;
        (self.routines, self.running) = (inner.routines, inner.running);
        self.summarizer = inner.summarizer;
        let summarizer = self.summarizer.as_mut()?;
        summarizer.steps += steps;
        summary
    }

    fn run_on_inputs(
        &mut self,
        id: InstanceId,
        keys: Keys,
        routine: Arc<Routine>,
        passed @ Passed { given, statics }: Passed<'_>,
    ) -> Option<Summary> {
        let (mut made, mut shape) = (StandIns::default(), Shape::default());
        passed.values().for_each(|value| shape.add(self.resources, value));
        let before = Vec::from_iter(passed.values().map(|value| self.stand_in(value, &mut made)));
        let variables = statics.iter().map(|(variable, _)| *variable);
        self.frame.state.statics = variables.zip(before[given.len()..].iter().cloned()).collect();
        let outcome = self.run_function(id, before[..given.len()].to_vec());

        let mut after = before.clone();
        outcome.this.into_iter().for_each(|this| after[0] = this);
        outcome.outputs.into_iter().for_each(|(index, it)| after[index + 1] = it.value);
        let mut written = Vec::new();
        for (variable, value) in take(&mut self.frame.state.statics) {
            match statics.iter().position(|(known, _)| *known == variable) {
                Some(index) => after[given.len() + index] = value,
                None => {
                    let (name, old) = (self.name_of_static(variable)?, self.global_value(variable));
                    written.push((name, self.change(&old, &value, &made)));
                }
            }
        }
        let result = self.change(&Value::UNDEFINED, &outcome.result.value, &made);
        let changes = Vec::from_iter(
            before.iter().zip(&after).map(|(old, new)| self.change(old, new, &made)),
        );
        let effects = take(&mut self.effects);
        let effect = (!effects.is_empty()).then(|| self.root_of(&effects));
        if !self.is_expressible() {
            return None;
        }

        let mut roots = Vec::from_iter(effect);
        let all = [&result].into_iter().chain(&changes).chain(written.iter().map(|(_, it)| it));
        all.for_each(|change| change.list(&mut roots));
        let (dependences, sets) = Dependences::of(&mut self.graph, &roots, self.resources)?;
        let mut sets = sets.into_iter();
        let behaviour = Behaviour {
            dependences,
            effect: effect.and_then(|_| sets.next()),
            result: result.with(&mut sets)?,
            changes: changes.iter().map(|it| it.with(&mut sets)).collect::<Option<_>>()?,
            statics: written
                .iter()
                .map(|(name, it)| Some((*name, it.with(&mut sets)?)))
                .collect::<Option<_>>()?,
        };
        let mut first_values = Vec::new();
        for (variable, _) in &self.statics.found {
            let name = self.names.variable(*variable).name;
            first_values
                .push((name, self.summarizer.as_mut()?.meanings.of_heads_named(self.names, name)?));
        }
        let own = OwnWork {
            first_values,
            shape,
            statics: statics.iter().map(|(it, _)| self.names.variable(*it).name).collect(),
            behaviour,
            reads: Arc::new(take(&mut self.reads)),
            depth: self.deepest - self.depth,
        };
        let calls = self.take_calls();
        Some(Summary::new(keys, routine, Arc::new(own), self.trail.take(), calls))
    }

    /// The calls that this flow has made, each once.
    fn take_calls(&mut self) -> Vec<Call> {
        let (mut calls, mut positions) = (Vec::<Call>::new(), FxHashMap::default());
        for Call { callee, depth } in take(&mut self.called) {
            let (depth, next) = (depth - self.depth, calls.len());
            match calls.get_mut(*positions.entry(callee.keys.whole).or_insert(next)) {
                Some(first) => first.depth = first.depth.max(depth),
                None => calls.push(Call { callee, depth }),
            }
        }
        calls
    }

    /// Whether the flow has met nothing that summaries leave out: an initialiser with a side effect,
    /// or the order in which Vulkan numbers counters.
    pub(super) fn is_expressible(&self) -> bool {
        let orders_counters = self.names.options.toolchain.has_separate_counters()
            && self.frame.notes.has_counter_needs();
        let has_problems = match self.is_hurried() {
            true => self.names.outline.has_grave_problems(),
            false => self.names.outline.has_problems(),
        };
        self.initial_effects.is_empty()
            && !has_problems
            && self.initial_writes.is_empty()
            && !orders_counters
            && !self.is_exhausted()
    }
}
