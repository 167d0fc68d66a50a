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

pub(super) use trail::Trail;

use self::site::Site;
use self::spread::{Degree, Level, Spread};
use self::statement::{Exits, State};
use super::MAX_DEPTH;
use crate::preprocess::Preprocessed;
use crate::shader::entry::Candidate;
use crate::shader::names::{InstanceId, Names};
use crate::source::{Symbol, Tokens, word};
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

struct Walker<'w, 'a> {
    names: &'w mut Names<'a>,
    trail: &'w Trail,
    function: InstanceId,
    state: State,
    exits: Exits,
    /// What was last written to each static variable, whichever branch did it.
    statics: FxHashMap<Symbol, Spread>,
    /// Counts the writes to those, and those to any variable.
    static_writes: u32,
    writes: u32,
    outcomes: FxHashMap<(InstanceId, u64), Outcome>,
    inputs: Vec<String>,
    found: Vec<((InstanceId, *const Expression), Level)>,
    steps: usize,
    depth: usize,
}

/// `group` is the size of a thread group along each axis, where that is known.
pub(super) fn find(
    names: &mut Names<'_>,
    trail: &Trail,
    candidate: &Candidate,
    group: [Option<f64>; 3],
) -> Vec<Varying> {
    if !trail.has_indices() {
        return Vec::new();
    }
    let function = names.instantiate_function(candidate.function, &[], &[]);
    let (state, exits, statics, outcomes, inputs, found) = Default::default();
    let (static_writes, writes, steps, depth) = Default::default();
    let mut walker = Walker {
        names,
        trail,
        function,
        state,
        exits,
        statics,
        static_writes,
        writes,
        outcomes,
        inputs,
        found,
        steps,
        depth,
    };
    let arguments = walker.arguments(candidate, function, group);
    walker.invoke(function, &Spread::default(), &arguments);
    let Walker { found, inputs, .. } = walker;
    if found.is_empty() {
        return Vec::new();
    }
    let sites = Site::of_all(names, &Vec::from_iter(found.iter().map(|(code, _)| *code)));
    let varying = sites.into_iter().zip(found).filter_map(|(site, (_, level))| {
        let input = inputs.get(level.input)?.clone();
        Some(Varying { site: site?, is_sure: level.degree == Degree::Surely, input })
    });
    varying.collect()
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

impl Walker<'_, '_> {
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
        let code = (self.function, std::ptr::from_ref(index));
        match self.found.iter().position(|(known, _)| *known == code) {
            Some(known) => self.found[known].1 = self.found[known].1.join(level),
            None if self.found.len() < MAX_INDICES => self.found.push((code, level)),
            None => {}
        }
    }

    fn invoke(&mut self, callee: InstanceId, object: &Spread, arguments: &[Spread]) -> Outcome {
        let unstamped = |it: &Spread| it.map(&|level| Level { stamp: 0, ..level });
        let given = Vec::from_iter([object].into_iter().chain(arguments).map(unstamped));
        self.steps += given.iter().map(Spread::size).sum::<usize>() / 4;
        let (static_writes, is_narrowed) = (self.static_writes, self.state.is_narrowed);
        let key = (callee, FxBuildHasher.hash_one((&given, static_writes, is_narrowed)));
        if let Some(known) = self.outcomes.get(&key) {
            return known.clone();
        }
        let body = self.names.body(callee);
        let Some(Ok(body)) = body.as_deref() else { return Outcome::default() };
        let parameters = self.names.instance(callee).parameters.iter();
        let names =
            [word::THIS].into_iter().chain(parameters.map(|it| it.name.unwrap_or(word::COLON)));
        let values = given.into_iter().chain(std::iter::repeat(Spread::default()));
        let state = State::start(names.zip(values).collect(), is_narrowed);
        let caller = (
            std::mem::replace(&mut self.function, callee),
            std::mem::replace(&mut self.state, state),
            std::mem::take(&mut self.exits),
        );
        let outcome = self.run_body(body);
        (self.function, self.state, self.exits) = caller;
        if self.static_writes == static_writes {
            self.outcomes.insert(key, outcome.clone());
        }
        outcome
    }
}
