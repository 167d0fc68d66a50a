//! Chooses the inputs of the next experiment from those of earlier ones.
//!
//! A run that took a new turn is a lead. The next run repeats a lead but for some inputs: those
//! that were read just before a condition which has gone only one way so far, or before a resource.
//!
//! Invariant: no choice depends on an address, so the same text gets the same runs.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::draws::{Draws, Given};
use super::experiment::{Progress, Run, Turning};
use crate::shader::ResourceId;
use crate::source::mix;

const MAX_VISITS: usize = 16;

struct Lead {
    draws: Draws,
    /// How many inputs it had drawn at its first new turn, and when it first read each resource.
    frontier: usize,
    met: FxHashMap<ResourceId, usize>,
}

/// A condition, as the latest lead that ended met it.
struct Guard {
    turning: Turning,
    lead: usize,
    has_gone_both_ways: bool,
    /// What the tries to turn it have cost.
    effort: u32,
}

#[derive(Default)]
pub(super) struct Leads {
    leads: Vec<Lead>,
    /// In the order that they were found, and by their addresses.
    guards: Vec<Guard>,
    positions: FxHashMap<usize, usize>,
    /// The latest runs that read an open resource and put out known numbers, whether new or not.
    visits: VecDeque<Lead>,
}

/// The random numbers of one trial, each known by a salt.
#[derive(Clone, Copy)]
pub(super) struct Dice(pub(super) u64);

impl Lead {
    /// `is_kept` is given the position and the identity of each.
    fn inputs(&self, is_kept: impl Fn(usize, u64) -> bool) -> Given {
        let all = self.draws.iter().copied().enumerate();
        all.filter(|(at, (identity, _))| is_kept(*at, *identity)).map(|(_, draw)| draw).collect()
    }
}

impl Dice {
    pub(super) fn below(self, limit: usize, salt: u64) -> usize {
        mix(mix(self.0, salt), self.0) as usize % limit.max(1)
    }

    /// A position at most `2 ^ bits` before `end`, and mostly near it.
    fn before(self, end: usize, bits: usize) -> usize {
        end.saturating_sub(1 + self.below(1 << self.below(bits + 1, 2), 1))
    }
}

impl Leads {
    /// How many inputs the run had drawn at each turn that no lead has taken.
    pub(super) fn news(&self, run: &Run) -> Vec<usize> {
        let is_new = |it: &&Turning| {
            let known = self.positions.get(&it.condition).map(|at| &self.guards[*at]);
            known.is_none_or(|known| !known.has_gone_both_ways && known.turning.holds != it.holds)
        };
        run.turnings.iter().filter(is_new).map(|it| it.drawn).collect()
    }

    pub(super) fn note_visit(&mut self, run: &Run, open: &[ResourceId]) {
        if run.is_legible() && open.iter().any(|it| run.met.contains_key(it)) {
            self.visits.truncate(MAX_VISITS - 1);
            let (draws, met) = (run.drawer.draws.clone(), run.met.clone());
            self.visits.push_front(Lead { draws, frontier: 0, met });
        }
    }

    pub(super) fn add(&mut self, run: Run, frontier: usize) {
        let lead = self.leads.len();
        for turning in run.turnings {
            let next = self.guards.len();
            match self.guards.get_mut(*self.positions.entry(turning.condition).or_insert(next)) {
                Some(guard) => {
                    guard.has_gone_both_ways |= guard.turning.holds != turning.holds;
                    if run.progress == Progress::Ended {
                        (guard.turning, guard.lead) = (turning, lead);
                    }
                }
                None => {
                    self.guards.push(Guard { turning, lead, has_gone_both_ways: false, effort: 0 })
                }
            }
        }
        self.leads.push(Lead { draws: run.drawer.draws, frontier, met: run.met });
    }

    /// The inputs that a trial takes over from a lead. The rest are drawn afresh.
    pub(super) fn vary(&mut self, open: &[ResourceId], dice: Dice) -> Given {
        let plan = dice.below(8, 3);
        let aimed = (plan < 4).then(|| self.inputs_towards(open, dice)).flatten();
        let aimed = aimed.or_else(|| (plan < 6).then(|| self.inputs_past_guard(dice)).flatten());
        aimed.unwrap_or_else(|| {
            let lead = self.leads.get(dice.below(self.leads.len(), 4)).filter(|_| plan < 7);
            let inputs = lead.map(|lead| match dice.below(2, 5) {
                0 => lead.inputs(|_, identity| dice.below(8, identity) != 0),
                _ => lead.inputs(|at, _| at < lead.frontier),
            });
            inputs.unwrap_or_default()
        })
    }

    /// Most of the inputs of a run that read an open resource.
    pub(super) fn inputs_towards(&self, open: &[ResourceId], dice: Dice) -> Option<Given> {
        let visits = self.visits.iter().filter(|_| dice.below(4, 10) < 2);
        let meetings = visits.chain(self.leads.iter().rev()).filter_map(|lead| {
            let met = lead.met.iter().filter(|(it, _)| open.binary_search(it).is_ok());
            Some((lead, met.map(|(_, drawn)| *drawn).max()?))
        });
        // The latest leads have gone deepest.
        let age = dice.below(1 << 16, 4).trailing_zeros() as usize;
        let (lead, drawn) = meetings.cycle().nth(age)?;
        let start = dice.before(drawn, 8);
        let end = if dice.below(4, 6) < 2 { start + (1 << dice.below(6, 7)) } else { usize::MAX };
        Some(lead.inputs(|at, _| !(start..end).contains(&at)))
    }

    /// Most of the inputs that led to the guard which has cost least.
    fn inputs_past_guard(&mut self, dice: Dice) -> Option<Given> {
        let guards = self.guards.iter_mut().enumerate();
        let (_, guard) = guards
            .filter(|(_, it)| !it.has_gone_both_ways && it.turning.input != 0)
            .min_by_key(|(position, it)| (it.effort, Reverse(*position)))?;
        let Turning { since, drawn, input, .. } = guard.turning;
        // A test of a flag turns soon or never, but one of several new numbers may need many tries.
        guard.effort += if drawn - since >= 3 { 1 } else { 3 };
        let end = if dice.below(4, 4) == 0 { input as usize } else { drawn };
        let start = match dice.below(2, 7) {
            0 => dice.before(end.min(since + 1), 2),
            _ => dice.before(end, 5),
        };
        // Drawing all the rest afresh tries the later guards too.
        let end = if dice.below(2, 6) == 0 { usize::MAX } else { end };
        Some(self.leads[guard.lead].inputs(|at, _| !(start..end).contains(&at)))
    }
}
