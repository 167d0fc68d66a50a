//! Chooses the inputs of the next experiment from those of earlier ones.
//!
//! A run that took a new turn is a lead. The next run repeats a lead but for some inputs: those
//! that were read just before a condition which has gone only one way so far, or before a resource.
//!
//! Invariant: no choice depends on an address, so the same text gets the same runs.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::draws::{Draws, Given};
use super::experiment::{Progress, Run, Turning};
use crate::shader::ResourceId;
use crate::source::mix;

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
}

/// The random numbers of one trial, each known by a salt.
#[derive(Clone, Copy)]
pub(super) struct Dice(pub(super) u64);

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
        let aimed = (plan < 4).then(|| self.towards_resource(open, dice)).flatten();
        let aimed = aimed.or_else(|| (plan < 6).then(|| self.past_guard(dice)).flatten());
        let chosen = aimed.as_ref().map_or(dice.below(self.leads.len(), 4), |(lead, _)| *lead);
        let Some(lead) = self.leads.get(chosen).filter(|_| plan < 7) else {
            return Given::default();
        };
        let is_kept = |(at, (identity, _)): &(usize, &(u64, u64))| match &aimed {
            Some((_, redrawn)) => !redrawn.contains(at),
            None if dice.below(2, 5) == 0 => dice.below(8, *identity) != 0,
            None => *at < lead.frontier,
        };
        lead.draws.iter().enumerate().filter(is_kept).map(|(_, draw)| *draw).collect()
    }

    /// A lead that read an open resource, and the inputs to draw afresh.
    fn towards_resource(&self, open: &[ResourceId], dice: Dice) -> Option<(usize, Range<usize>)> {
        let meetings = self.leads.iter().enumerate().rev().flat_map(|(position, lead)| {
            let met = lead.met.iter().filter(|(it, _)| open.binary_search(it).is_ok());
            met.map(|(_, drawn)| *drawn).max().map(|drawn| (position, drawn))
        });
        // The latest leads have gone deepest.
        let age = dice.below(1 << 16, 4).trailing_zeros() as usize;
        let (lead, drawn) = meetings.cycle().nth(age)?;
        Some((lead, dice.before(drawn, 8)..usize::MAX))
    }

    /// The lead of the guard that has cost least, and the inputs to draw afresh.
    fn past_guard(&mut self, dice: Dice) -> Option<(usize, Range<usize>)> {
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
        Some((guard.lead, start..if dice.below(2, 6) == 0 { usize::MAX } else { end }))
    }
}
