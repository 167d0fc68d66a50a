//! Follows a function once for each shape of its arguments, and keeps what its results depend on for
//! other calls, edits, entry points, builds and shaders.
//!
//! A summary knows constants and dependences, which say what is used. It does not know how values
//! are combined, which says how certainly. So a run on summaries is [rough](super::Detail::Rough).
//!
//! Invariant: a summary depends on its key alone. Where that cannot be promised, the run gives up.

mod dependence;
mod shape;

use std::mem::take;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiSlice;

use self::dependence::{Dependences, SetId};
use self::shape::{Change, Given, Inputs, StandIns};
use super::call::Outcome;
use super::routine::{Routine, Routines};
use super::uniformity::{Outcomes, Trail};
use super::value::{Typed, Value};
use super::{Flow, MAX_DEPTH, MAX_INLINING_STEPS, MAX_STEPS};
use crate::data::Reads;
use crate::shader::names::{Entity, FILE_SCOPE, InstanceId, Meanings, Names, VariableId};
use crate::shader::{Resource, ResourceId};
use crate::source::{Symbol, Table, mix};

#[derive(Default)]
pub(super) struct SummaryCache {
    summaries: Table<Summary>,
    pub(super) routines: Routines,
    pub(super) spreads: Outcomes,
}

/// What one function does with arguments of one shape. Resources and statics are known by name.
pub(super) struct Summary {
    key: u64,
    routine: Arc<Routine>,
    dependences: Dependences,
    result: Change<SetId>,
    /// For `this`, each parameter, and each static that was written before the call.
    changes: Vec<Change<SetId>>,
    /// The statics that the function is the first to write.
    statics: Vec<(Symbol, Change<SetId>)>,
    /// What its side effects depend on, if it has any.
    effect: Option<SetId>,
    /// How many levels deep it goes, so that the limit does not depend on what is kept.
    depth: usize,
    /// These two leave out its callees'.
    reads: Reads,
    trail: Option<Trail>,
    callees: Vec<Arc<Summary>>,
}

/// What the flows of one unit share while they run on summaries.
pub(super) struct Summarizer {
    pub(super) cache: Arc<SummaryCache>,
    pub(super) meanings: Meanings,
    resources: FxHashMap<Symbol, ResourceId>,
    /// The steps of all the summaries that were made.
    steps: usize,
}

impl Summarizer {
    /// `flags` stands for the options that change what code does.
    pub(super) fn new(
        cache: Arc<SummaryCache>,
        names: &mut Names<'_>,
        resources: &TiSlice<ResourceId, Resource>,
        flags: u64,
    ) -> Option<Box<Self>> {
        let (meanings, resources) = (Meanings::new(names, flags)?, super::memo::numbers(resources));
        Some(Box::new(Self { cache, meanings, resources, steps: 0 }))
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

    /// A call by its summary. `given` has `this`, and then a value for each parameter.
    pub(super) fn call_summary(&mut self, id: InstanceId, given: &[Value]) -> Outcome {
        self.try_summary(id, given).unwrap_or_else(|| {
            self.give_up();
            Outcome { result: Typed::UNKNOWN, outputs: Vec::new(), this: None }
        })
    }

    fn try_summary(&mut self, id: InstanceId, given: &[Value]) -> Option<Outcome> {
        let (routine, statics) = (self.routine(id)?, self.frame.state.statics.clone());
        let mut inputs = Inputs::default();
        given.iter().for_each(|value| inputs.add(self.resources, value));
        let mut key = routine.digest;
        for (variable, value) in &statics {
            key = mix(key, self.name_of_static(*variable)?.bits());
            inputs.add(self.resources, value);
        }
        self.steps += inputs.scalars.len() / 2;
        let key = mix(key, inputs.digest);
        let known = self.summarizer.as_ref()?.cache.summaries.find(key);
        tracing::trace!(is_kept = known.is_some(), "function");
        let summary = match known {
            Some(known) => known,
            None => {
                let summary = self.summarize(id, key, routine, given)?;
                let weight = summary.routine.length / 2 + summary.dependences.len() / 8;
                let summaries = &self.summarizer.as_ref()?.cache.summaries;
                summaries.keep(key, summary, weight, self.names.source.tokens.len())
            }
        };

        self.deepest =
            Some(self.deepest.max(self.depth + summary.depth)).filter(|it| *it <= MAX_DEPTH)?;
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
            let Entity::Variable(variable) = self.names.member(FILE_SCOPE, *name)? else {
                return None;
            };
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
        self.called.push(summary);
        Some(outcome)
    }

    /// `None` unless the name alone says which variable is meant.
    fn name_of_static(&mut self, id: VariableId) -> Option<Symbol> {
        let name = self.names.variable(id).name;
        matches!(self.names.member(FILE_SCOPE, name)?, Entity::Variable(it) if it == id)
            .then_some(name)
    }

    /// Runs the function in a flow of its own.
    fn summarize(
        &mut self,
        id: InstanceId,
        key: u64,
        routine: Arc<Routine>,
        given: &[Value],
    ) -> Option<Summary> {
        let mut inner = Flow::new(self.names, self.resources, self.strict, self.cancel);
        (inner.depth, inner.trail) = (self.depth, self.trail.as_ref().map(|_| Trail::default()));
        inner.deepest = self.depth;
        inner.use_summaries(self.summarizer.take());
        (inner.routines, inner.running) = (take(&mut self.routines), take(&mut self.running));
        let summary = inner.run_on_inputs(id, key, routine, given, &self.frame.state.statics);
        let steps = inner.steps + inner.graph.work;
        (self.routines, self.running) = (inner.routines, inner.running);
        self.summarizer = inner.summarizer;
        let summarizer = self.summarizer.as_mut()?;
        summarizer.steps += steps;
        summary.filter(|_| summarizer.steps <= MAX_INLINING_STEPS)
    }

    fn run_on_inputs(
        &mut self,
        id: InstanceId,
        key: u64,
        routine: Arc<Routine>,
        given: &[Value],
        statics: &[(VariableId, Value)],
    ) -> Option<Summary> {
        let mut made = StandIns::default();
        let values = given.iter().chain(statics.iter().map(|(_, value)| value));
        let before = Vec::from_iter(values.map(|value| self.stand_in(value, &mut made)));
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
        let mut callees = take(&mut self.called);
        callees.sort_unstable_by_key(|it| it.key);
        callees.dedup_by_key(|it| it.key);
        Some(Summary {
            key,
            routine,
            dependences,
            effect: effect.and_then(|_| sets.next()),
            result: result.with(&mut sets)?,
            changes: changes.iter().map(|it| it.with(&mut sets)).collect::<Option<_>>()?,
            statics: written
                .iter()
                .map(|(name, it)| Some((*name, it.with(&mut sets)?)))
                .collect::<Option<_>>()?,
            depth: self.deepest - self.depth,
            reads: take(&mut self.reads),
            trail: self.trail.take(),
            callees,
        })
    }

    /// Whether the flow has met nothing that summaries leave out: an initialiser with a side effect,
    /// or the order in which Vulkan numbers counters.
    pub(super) fn is_expressible(&self) -> bool {
        let orders_counters = self.names.options.toolchain.has_separate_counters()
            && self.frame.notes.has_counter_needs();
        self.initial_effects.is_empty()
            && !self.names.outline.has_problems()
            && self.initial_writes.is_empty()
            && !orders_counters
            && !self.is_exhausted()
    }

    /// Adds what was read and followed in the summaries that this flow has called.
    pub(super) fn absorb_summaries(&mut self) {
        let Some(cache) = self.summarizer.as_ref().map(|it| &it.cache) else { return };
        let (mut open, mut seen) = (take(&mut self.called), FxHashSet::default());
        while let Some(summary) = open.pop() {
            if !seen.insert(summary.key) {
                continue;
            }
            // A summary that only its caller's has asked for is still wanted.
            cache.summaries.find(summary.key);
            self.reads.extend(&summary.reads);
            if let Some((all, own)) = self.trail.as_mut().zip(summary.trail.as_ref()) {
                all.absorb(own, &summary.routine, summary.key);
            }
            open.extend(summary.callees.iter().cloned());
        }
    }
}
