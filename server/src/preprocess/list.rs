//! A unit's tokens, as runs that it shares with the other units which read the same text.
//!
//! Invariant: it reads like one slice. Only a range across two runs costs a copy, and then one in all.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use super::Landmark;
use crate::source::{Token, Tokens};

/// The directory names a run for every so many tokens.
const PAGE: usize = 256;

pub(super) struct Run {
    pub(super) tokens: Vec<Token>,
    landmarks: OnceLock<Box<[(Landmark, u32)]>>,
}

#[derive(Default)]
pub(crate) struct TokenList {
    /// None is empty. Each comes with the index of its first token.
    runs: Vec<(usize, Arc<Run>)>,
    /// The run that holds the first token of each page.
    directory: Vec<u32>,
    in_runs: usize,
    /// The tokens that the preprocessor has put out since the last run. A finished unit has none.
    pub(super) latest: Vec<Token>,
    whole: OnceLock<Vec<Token>>,
}

impl Run {
    pub(super) fn new(tokens: Vec<Token>) -> Arc<Self> {
        Arc::new(Self { tokens, landmarks: OnceLock::new() })
    }

    fn landmarks(&self) -> &[(Landmark, u32)] {
        self.landmarks.get_or_init(|| {
            let all = self.tokens.iter().zip(0..);
            let marked = all.filter(|(token, _)| Landmark::may_be(token.symbol));
            marked.filter_map(|(token, at)| Some((Landmark::of(token.symbol)?, at))).collect()
        })
    }
}

impl TokenList {
    /// Takes away the latest tokens from `start` on.
    pub(super) fn split_off(&mut self, start: usize) -> Vec<Token> {
        self.latest.drain(start - self.in_runs..).collect()
    }

    pub(super) fn append(&mut self, run: Arc<Run>) {
        if !self.latest.is_empty() {
            let latest = self.split_off(self.in_runs);
            self.append(Run::new(latest));
        }
        let start = self.in_runs;
        self.in_runs += run.tokens.len();
        self.directory.resize(self.in_runs.div_ceil(PAGE), self.runs.len() as u32);
        self.runs.extend((start < self.in_runs).then_some((start, run)));
    }

    pub(super) fn finish(&mut self) {
        let mut latest = std::mem::take(&mut self.latest);
        // What was reserved for a usual shader would be most of what a small one takes.
        if latest.len() < latest.capacity() / 4 {
            latest.shrink_to_fit();
        }
        self.append(Run::new(latest));
    }

    pub(crate) fn len(&self) -> usize {
        self.in_runs + self.latest.len()
    }

    /// The position of the run that holds a token.
    fn run_at(&self, index: usize) -> Option<usize> {
        let mut position =
            *self.directory.get(index / PAGE).filter(|_| index < self.in_runs)? as usize;
        while self.runs.get(position + 1).is_some_and(|(start, _)| *start <= index) {
            position += 1;
        }
        Some(position)
    }

    /// The tokens from this one to the end of its run.
    fn rest_of_run(&self, index: usize) -> &[Token] {
        let run = self.run_at(index).map(|position| &self.runs[position]);
        run.map_or(&[], |(start, run)| &run.tokens[index - start..])
    }

    pub(crate) fn get(&self, index: usize) -> Option<&Token> {
        self.rest_of_run(index).first()
    }

    pub(crate) fn slice(&self, range: Tokens) -> Option<&[Token]> {
        let length = range.end.checked_sub(range.start).filter(|_| range.end <= self.in_runs)?;
        self.rest_of_run(range.start).get(..length).or_else(|| self.whole().get(range))
    }

    /// For code that reads far and rarely runs, since this may copy them all.
    pub(crate) fn whole(&self) -> &[Token] {
        match &self.runs[..] {
            [(_, only)] => &only.tokens,
            runs => self.whole.get_or_init(|| {
                Vec::from_iter(runs.iter().map(|(_, run)| &run.tokens[..])).concat()
            }),
        }
    }

    pub(crate) fn into_vec(mut self) -> Vec<Token> {
        if let [(_, only)] = &mut self.runs[..]
            && let Some(own) = Arc::get_mut(only)
        {
            return std::mem::take(&mut own.tokens);
        }
        self.whole().to_vec()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Token> + Clone {
        self.runs.iter().flat_map(|(_, run)| &run.tokens)
    }

    pub(crate) fn from(&self, index: usize) -> impl Iterator<Item = &Token> + Clone {
        (index..self.len()).map_while(|at| self.get(at))
    }

    /// The tokens before this one, nearest first.
    pub(crate) fn before(&self, index: usize) -> impl Iterator<Item = &Token> + Clone {
        (0..index).rev().map_while(|at| self.get(at))
    }

    /// Where a landmark stands, in order.
    pub(crate) fn places_of(&self, wanted: Landmark) -> impl Iterator<Item = usize> {
        self.runs.iter().flat_map(move |(start, run)| {
            let own = run.landmarks().iter().filter(move |(landmark, _)| *landmark == wanted);
            own.map(move |(_, at)| start + *at as usize)
        })
    }

    pub(crate) fn has(&self, wanted: Landmark) -> bool {
        self.places_of(wanted).next().is_some()
    }
}

impl Index<usize> for TokenList {
    type Output = Token;

    fn index(&self, index: usize) -> &Token {
        &self.rest_of_run(index)[0]
    }
}

impl Index<Tokens> for TokenList {
    type Output = [Token];

    fn index(&self, range: Tokens) -> &[Token] {
        self.slice(range.clone()).unwrap_or_else(|| &self.whole()[range])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::lex;

    #[test]
    fn runs_of_any_lengths_read_like_one_slice() {
        let text = String::from_iter((0..1000).map(|it| format!("n{it} register ")));
        let all = lex(&text).tokens;
        let starts = |tokens: &[Token]| Vec::from_iter(tokens.iter().map(|it| it.range.start()));
        for seed in 0..50 {
            let (mut random, mut list) = (fastrand::Rng::with_seed(seed), TokenList::default());
            while list.len() < all.len() {
                let longest = [3, 600][random.usize(..2)];
                let next = &all[list.len()..all.len().min(list.len() + random.usize(..longest))];
                match random.bool() {
                    true => list.latest.extend(next),
                    false => list.append(Run::new(next.to_vec())),
                }
            }
            list.finish();
            for start in 0..=all.len() {
                let range = start..start + random.usize(..300);
                assert_eq!(list.slice(range.clone()).map(starts), all.get(range).map(starts));
                assert_eq!(list.get(start).map(|it| it.range), all.get(start).map(|it| it.range));
            }
            // The fields of built-in structs have this for their token.
            assert_eq!(list.from(usize::MAX).chain(list.before(usize::MAX)).count(), 0);
            assert!(list.places_of(Landmark::Register).eq((1..all.len()).step_by(2)));
        }
    }
}
