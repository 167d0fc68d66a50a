//! Proves a use by experiment, where the form of the code does not prove it.
//!
//! The entry point is run on made-up numbers, then again with other numbers in one resource. If the
//! two runs do different things, no correct compiler can drop that resource.
//!
//! Chance rarely passes a narrow test of floats. So some runs make up only the whole numbers, and
//! leave the rest to the rules of form: what is certain for some inputs is certain.
//!
//! The rules of form are no proof, though. Where runs are cheap they test those rules too: a
//! resource that is read in run after run, and never changes anything, is only a possible use.
//!
//! Invariant: the same text always gets the same experiments, and their steps are bounded.

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiSlice;

use super::draws::{Given, Purposes, Recipe};
use super::experiment::{Plan, Progress, Run};
use super::leads::{Dice, Leads};
use super::{Detail, Flow, MAX_STEPS, Source, Usage, Use};
use crate::shader::entry::Candidate;
use crate::shader::names::Names;
use crate::shader::{Resource, ResourceId};
use crate::source::Cancel;

/// The steps that all the runs of one unit may take together.
const MAX_TOTAL_STEPS: usize = 24_000_000;
/// The same while someone waits for the result of a keystroke.
const HURRIED_STEPS: usize = 300_000;
/// A search ends after this many steps, or this many trials, that reach no new code.
const PATIENT_STEPS: usize = 6_000_000;
const PATIENT_TRIALS: u64 = 400;
/// The steps that one run may take at first, and at most.
const FIRST_ALLOWANCE: usize = 16_000;
const MAX_ALLOWANCE: usize = 512_000;
/// An entry point that takes no more steps than this can be run hundreds of times in an edit.
pub(super) const BRIEF_STEPS: usize = 8_000;
/// This many whole runs in which a resource was read to no effect overrule the rules of form.
const CONVINCING_RUNS: u32 = 12;

pub(super) struct Laboratory<'p, 'a> {
    pub(super) names: &'p mut Names<'a>,
    pub(super) resources: &'p TiSlice<ResourceId, Resource>,
    pub(super) cancel: &'p Cancel,
    pub(super) detail: Detail,
    pub(super) steps: usize,
}

/// The search for the inputs under which one entry point needs the `open` resources.
#[derive(Default)]
struct Search {
    open: Vec<ResourceId>,
    /// The open resources that the rules of form call certain.
    formal: FxHashSet<ResourceId>,
    /// How many whole runs each resource has been read in to no effect.
    idle_runs: FxHashMap<ResourceId, u32>,
    leads: Leads,
    purposes: Purposes,
    /// The inputs of a run that reached new code, and would go further with more steps or new purposes.
    unfinished: Option<Given>,
    /// The runs that used up their steps in new code. Each doubles the allowance.
    overruns: u32,
    partial_steps: usize,
    /// The laboratory's steps, and the trial, at the last new code.
    last_news: (usize, u64),
}

impl Laboratory<'_, '_> {
    /// Settles how certain the use of each contested resource is.
    pub(super) fn settle(&mut self, candidate: &Candidate, usage: &mut Usage) {
        let contested = &self.names.options.contested;
        let mut doubted = usage.resources();
        doubted.retain(|&id| {
            usage.is_open_to_experiment(id)
                && contested.binary_search(&self.resources[id].name).is_ok()
        });
        let mut search = Search {
            open: doubted.clone(),
            formal: doubted.iter().copied().filter(|&id| usage.of(id) == Use::Certain).collect(),
            last_news: (self.steps, 0),
            ..Search::default()
        };
        for trial in 0.. {
            let is_spent = self.steps > self.budget().min(search.last_news.0 + PATIENT_STEPS)
                || trial > search.last_news.1 + PATIENT_TRIALS;
            if search.open.is_empty() || is_spent || self.cancel.check().is_err() {
                break;
            }
            if trial % 8 == 7 && search.partial_steps <= self.steps / 3 {
                self.try_in_part(candidate, &mut search, trial / 8);
                if !usage.is_brief {
                    search.open.retain(|it| !search.formal.contains(it));
                }
            }
            self.try_exactly(candidate, &mut search, trial);
        }
        // The runs that were left out might have shown a use, or overruled the rules of form.
        if self.detail == Detail::Hurried && self.steps > HURRIED_STEPS && !search.open.is_empty() {
            usage.is_rough = true;
            search.formal.clear();
        }
        for resource in doubted {
            let is_idle = search.idle_runs.get(&resource).is_some_and(|it| *it >= CONVINCING_RUNS);
            let is_shown = search.open.binary_search(&resource).is_err();
            match is_shown || search.formal.contains(&resource) && !is_idle {
                true => usage.raise(Source::Resource(resource), Use::Certain),
                false if usage.of(resource) == Use::Certain => usage.doubt(resource),
                false => {}
            }
        }
    }

    fn budget(&self) -> usize {
        if self.detail == Detail::Hurried { HURRIED_STEPS } else { MAX_TOTAL_STEPS }
    }

    fn try_in_part(&mut self, candidate: &Candidate, search: &mut Search, seed: u64) {
        let (before, plan) = (self.steps, Plan { is_partial: true, ..Plan::default() });
        // Every other run starts from whole numbers that have led to an open resource.
        let given = search.leads.inputs_towards(&search.open, Dice(seed)).filter(|_| seed % 2 == 1);
        let run =
            Run::new(plan, Recipe { seed, given: given.unwrap_or_default(), ..Recipe::default() });
        let (_, uses) = self.run(candidate, run, MAX_ALLOWANCE);
        let is_certain = |&it: &ResourceId| uses.contains(&(Source::Resource(it), Use::Certain));
        search.formal.extend(search.open.iter().copied().filter(is_certain));
        search.partial_steps += self.steps - before;
    }

    fn try_exactly(&mut self, candidate: &Candidate, search: &mut Search, trial: u64) {
        let allowance = MAX_ALLOWANCE.min(FIRST_ALLOWANCE << search.overruns.min(8));
        let (base, _) = self.run(candidate, search.next_run(trial), allowance);
        let news = search.leads.news(&base);
        search.open.retain(|&resource| {
            // New code behind the resource is rare, so it is worth several changes of the resource.
            let attempts = match base.met.get(&resource).filter(|_| base.shows_anything()) {
                Some(met) if base.progress == Progress::Ended && news.last() >= Some(met) => 4,
                Some(_) => 1,
                None => 0,
            };
            let tells = |attempt: u64| {
                if self.steps > self.budget() {
                    return false;
                }
                let is_blank = (trial + attempt).is_multiple_of(2);
                let plan = Plan { changed: Some(resource), is_blank, ..Plan::default() };
                let recipe = Recipe {
                    seed: base.drawer.recipe.seed + (attempt << 32),
                    given: base.drawer.all_drawn(),
                    is_exact: true,
                    purposes: base.drawer.recipe.purposes.clone(),
                };
                let (changed, _) = self.run(candidate, Run::new(plan, recipe), allowance);
                // No compiler merges two loops, so the choice between them stays though they agree.
                changed.differs_from(&base)
                    || search.formal.contains(&resource) && changed.takes_other_loops_than(&base)
            };
            !(0..attempts).any(tells)
        });
        for resource in search.open.iter().filter(|it| base.met.contains_key(it) && base.is_whole())
        {
            *search.idle_runs.entry(*resource).or_default() += 1;
        }
        let known_purposes = search.purposes.len();
        let known = std::mem::replace(&mut search.purposes, base.drawer.learnt.clone());
        search.purposes.extend(known);
        search.leads.note_visit(&base, &search.open);
        let Some(frontier) = news.first() else { return };
        if search.purposes.len() > known_purposes {
            search.unfinished = Some(base.drawer.all_drawn());
        } else if base.progress == Progress::OutOfSteps {
            search.unfinished = (allowance < MAX_ALLOWANCE).then(|| base.drawer.all_drawn());
            // A run that heeded no purposes may have been long for that reason alone.
            search.overruns += u32::from(base.plan.is_impatient);
        } else {
            search.last_news = (self.steps, trial);
            search.leads.add(base, *frontier);
        }
    }

    /// The run, and for a partial one the uses that the rules of form find in it.
    fn run(
        &mut self,
        candidate: &Candidate,
        run: Run,
        allowance: usize,
    ) -> (Run, Vec<(Source, Use)>) {
        let mut flow = Flow::new(self.names, self.resources, false, self.cancel);
        let start = MAX_STEPS - allowance;
        (flow.run, flow.steps) = (Some(Box::new(run)), start);
        flow.initialize_statics();
        flow.start(&candidate.declaration);
        let instance = flow.names.instantiate_function(candidate.function, &[], &[]);
        flow.run_as_entry(instance, &candidate.uniforms, candidate.group.as_ref());
        let (is_exhausted, effects) = (flow.is_exhausted(), std::mem::take(&mut flow.effects));
        let uses =
            if flow.is_experiment() || is_exhausted { Vec::new() } else { flow.uses(&effects) };
        // Setting a run up takes time too, even where the entry point has no code.
        self.steps += allowance.min(flow.steps - start + flow.graph.work) + 100;
        let mut run = flow.run.map(|run| *run).unwrap_or_default();
        if run.progress == Progress::Running {
            run.progress = if is_exhausted { Progress::OutOfSteps } else { Progress::Ended };
        }
        (run, uses)
    }
}

impl Search {
    fn next_run(&mut self, trial: u64) -> Run {
        let dice = Dice(trial);
        // A purpose may be wrong, or its code may need an unusual number too.
        let heeds_purposes = self.unfinished.is_some() || dice.below(8, 8) != 0;
        let recipe = Recipe {
            // Numbers between 0 and 1 get furthest in geometry, so half of the seeds ask for those.
            seed: trial << (2 * usize::from(dice.below(8, 9) < 4)),
            given: self.unfinished.take().unwrap_or_else(|| self.leads.vary(&self.open, dice)),
            is_exact: false,
            purposes: if heeds_purposes { self.purposes.clone() } else { Purposes::default() },
        };
        Run::new(Plan { is_impatient: heeds_purposes, ..Plan::default() }, recipe)
    }
}
