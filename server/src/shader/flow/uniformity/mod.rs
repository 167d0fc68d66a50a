//! Finds the indices of descriptors that differ between the lanes of a wave, and are not marked so.
//!
//! It walks an entry point again after the flow of values, whose `trail` tells it which function
//! each call means and which brackets pick a descriptor.
//!
//! Invariant: what is not understood counts as uniform, so that nothing is reported on a guess.

mod expression;
mod inputs;
mod site;
mod spread;
mod statement;
mod trail;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

pub(super) use trail::{Trail, Trails};

use self::site::Site;
use self::spread::{Degree, Level, Spread};
use self::statement::{Exits, State};
use super::routine::Routine;
use super::{Flow, MAX_DEPTH};
use crate::preprocess::Preprocessed;
use crate::shader::entry::Candidate;
use crate::shader::names::Names;
use crate::source::{Symbol, Table, Tokens, mix, word};
use crate::syntax::Expression;

/// For one entry point. What lies past it is not looked at.
const MAX_STEPS: usize = 2_000_000;
const MAX_INDICES: usize = 256;

/// An index that lacks `NonUniformResourceIndex`.
#[derive(Clone, Debug)]
pub(crate) struct VaryingIndex {
    /// The token of the array's or the heap's name.
    pub(crate) array: usize,
    pub(crate) index: Tokens,
    /// Otherwise it may be the same for a whole draw or wave.
    pub(crate) is_sure: bool,
    /// How a message names the input that it comes from.
    pub(crate) input: String,
}

/// A [`VaryingIndex`] that holds no token.
#[derive(Clone, Debug)]
pub(super) struct Varying {
    site: Site,
    is_sure: bool,
    input: String,
}

/// The result of a call, and then its object and each of its arguments as it leaves them.
type Outcome = (Spread, Vec<Spread>);

/// The outcomes of calls that report nothing, up to the first write of a static, for other units.
#[derive(Default)]
pub(super) struct Outcomes(Table<Outcome>);

struct Walker<'w, 'a> {
    names: &'w Names<'a>,
    trails: &'w Trails,
    /// The trail of `function`.
    trail: &'w Trail,
    function: &'w Routine,
    state: State,
    exits: Exits,
    /// What was last written to each static variable, whichever branch did it.
    statics: FxHashMap<Symbol, Spread>,
    /// Counts the writes to those, and those to any variable.
    static_writes: u32,
    writes: u32,
    /// Counts the reports, and the calls whose known outcome may have come with one.
    reports: u32,
    outcomes: FxHashMap<(usize, u64), (Outcome, bool)>,
    shared: Option<&'w Table<Outcome>>,
    digests: FxHashMap<usize, Option<u64>>,
    inputs: Vec<String>,
    found: Vec<((&'w Routine, *const Expression), Level)>,
    steps: usize,
    depth: usize,
}

impl Flow<'_, '_> {
    pub(super) fn varying_indices(
        &mut self,
        trails: &Trails,
        candidate: &Candidate,
    ) -> Vec<Varying> {
        let group = candidate.group.as_ref().map(|it| self.group_size(it)).unwrap_or_default();
        let instance = self.names.instantiate_function(candidate.function, &[], &[]);
        let Some(function) = self.routine(instance) else {
            return Vec::new();
        };
        let (state, exits, statics, outcomes, digests, found) = Default::default();
        let (static_writes, writes, reports, steps, depth) = Default::default();
        let mut walker = Walker {
            names: self.names,
            trails,
            trail: trails.of(&function),
            function: &function,
            state,
            exits,
            statics,
            static_writes,
            writes,
            reports,
            outcomes,
            shared: self.summarizer.as_ref().map(|it| &it.cache.spreads.0),
            digests,
            inputs: inputs::of_intrinsics(),
            found,
            steps,
            depth,
        };
        let arguments = walker.arguments(candidate, instance, group);
        walker.invoke(&function, &Spread::default(), &arguments);
        let Walker { found, inputs, .. } = walker;
        if found.is_empty() {
            return Vec::new();
        }
        let indices =
            found.iter().map(|((routine, index), _)| (*routine, self.start_of(routine), *index));
        let sites = Site::of_all(self.names.source, indices);
        let varying = sites.into_iter().zip(found).filter_map(|(site, (_, level))| {
            let input = inputs.get(level.input)?.clone();
            Some(Varying { site: site?, is_sure: level.degree == Degree::Surely, input })
        });
        varying.collect()
    }
}

pub(super) fn locate(source: &Preprocessed, all: &[Varying]) -> Vec<VaryingIndex> {
    if all.is_empty() {
        return Vec::new();
    }
    let places = Site::locate_all(source, &Vec::from_iter(all.iter().map(|it| &it.site)));
    let located = places.into_iter().zip(all).filter_map(|(place, it)| {
        let (array, index) = place?;
        Some(VaryingIndex { array, index, is_sure: it.is_sure, input: it.input.clone() })
    });
    located.collect()
}

impl<'w> Walker<'w, '_> {
    fn deeper<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += 1;
        if self.depth == MAX_DEPTH {
            self.steps = MAX_STEPS;
        }
        if self.steps >= MAX_STEPS {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn report(&mut self, index: &Expression, level: Level) {
        let level = if self.state.is_narrowed { level.doubted() } else { level };
        if level.degree == Degree::Uniform || level.is_marked || self.steps >= MAX_STEPS {
            return;
        }
        self.reports += 1;
        let code = (self.function, std::ptr::from_ref(index));
        let is_same =
            |(routine, known): (&Routine, _)| std::ptr::eq(routine, code.0) && known == code.1;
        match self.found.iter().position(|(known, _)| is_same(*known)) {
            Some(known) => self.found[known].1 = self.found[known].1.join(level),
            None if self.found.len() < MAX_INDICES => self.found.push((code, level)),
            None => {}
        }
    }

    fn invoke(&mut self, callee: &'w Routine, object: &Spread, arguments: &[Spread]) -> Outcome {
        let given = Vec::from_iter([object].into_iter().chain(arguments).map(Spread::unstamped));
        self.steps += given.iter().map(Spread::size).sum::<usize>() / 4;
        let (static_writes, reports) = (self.static_writes, self.reports);
        let shape = FxBuildHasher.hash_one((&given, static_writes, self.state.is_narrowed));
        if let Some((known, has_reported)) = self.outcomes.get(&(callee.address(), shape)) {
            self.reports += u32::from(*has_reported);
            return known.clone();
        }
        let shared = self.shared.filter(|_| static_writes == 0).and_then(|table| {
            Some((table, mix(self.trails.digest(callee.address(), &mut self.digests)?, shape)))
        });
        if let Some(known) = shared.and_then(|(table, key)| table.find(key)) {
            return Outcome::clone(&known);
        }
        let outcome = self.walk(callee, given);
        if self.static_writes == static_writes && self.steps < MAX_STEPS {
            let has_reported = self.reports != reports;
            if let Some((table, key)) = shared.filter(|_| !has_reported) {
                let size = outcome.0.size() + outcome.1.iter().map(Spread::size).sum::<usize>();
                table.keep(key, outcome.clone(), size, self.names.source.tokens.len());
            }
            self.outcomes.insert((callee.address(), shape), (outcome.clone(), has_reported));
        }
        outcome
    }

    fn walk(&mut self, callee: &'w Routine, given: Vec<Spread>) -> Outcome {
        let Ok(body) = &*callee.body else { return Outcome::default() };
        let names = [word::THIS].into_iter().chain(callee.parameters.iter().map(|it| it.0));
        let values = given.into_iter().chain(std::iter::repeat(Spread::default()));
        let state = State::start(names.zip(values).collect(), self.state.is_narrowed);
        let caller = (
            std::mem::replace(&mut self.function, callee),
            std::mem::replace(&mut self.trail, self.trails.of(callee)),
            std::mem::replace(&mut self.state, state),
            std::mem::take(&mut self.exits),
        );
        let (result, left) = self.run_body(body);
        (self.function, self.trail, self.state, self.exits) = caller;
        // The numbers of this walk's assignments would mean others in another walk.
        (result.unstamped(), left)
    }
}
