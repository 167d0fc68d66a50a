//! Parse results by the content of their tokens, shared between threads, edits and units.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::body::{Expression, Statement};
use super::lower_body::{Lowered, Statements};
use super::lower_declarations::Parsed;
use crate::source::{Token, digest};

/// Between two sweeps a table takes in at least this many tokens, as many as it kept, and twice the
/// unit. With less, a large unit would lose its first bodies before it came back to them.
const SWEEP_TOKENS: usize = 100_000;

/// It bounds its own size: what nobody asked for between two sweeps is dropped.
#[derive(Default)]
pub(crate) struct ParseCache {
    pub(super) items: Table<Parsed>,
    pub(super) bodies: Table<Lowered<Statement>>,
    pub(super) runs: Table<Lowered<Statements>>,
    pub(super) expressions: Table<Lowered<Expression>>,
}

pub(super) struct Table<T> {
    entries: DashMap<u64, Entry<T>, FxBuildHasher>,
    added: AtomicUsize,
    kept: AtomicUsize,
}

struct Entry<T> {
    value: Arc<T>,
    tokens: usize,
    wanted: AtomicBool,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entries: DashMap::default(), added: AtomicUsize::new(0), kept: AtomicUsize::new(0) }
    }
}

impl<T> Table<T> {
    /// `unit_length` counts the tokens of the unit that `tokens` are part of.
    pub(super) fn get(
        &self,
        tokens: &[Token],
        unit_length: usize,
        parse: impl FnOnce(&[Token]) -> T,
    ) -> Arc<T> {
        let key = digest(tokens);
        if let Some(entry) = self.entries.get(&key) {
            entry.wanted.store(true, Relaxed);
            return Arc::clone(&entry.value);
        }
        let value = Arc::new(parse(tokens));
        if self.added.fetch_add(tokens.len(), Relaxed)
            > SWEEP_TOKENS.max(self.kept.load(Relaxed)).max(2 * unit_length)
        {
            self.sweep();
        }
        self.entries.insert(
            key,
            Entry {
                value: Arc::clone(&value),
                tokens: tokens.len(),
                wanted: AtomicBool::new(false),
            },
        );
        value
    }

    fn sweep(&self) {
        self.added.store(0, Relaxed);
        self.entries.retain(|_, entry| entry.wanted.swap(false, Relaxed));
        self.kept.store(self.entries.iter().map(|entry| entry.tokens).sum(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::lex;

    #[test]
    fn a_large_unit_is_parsed_once_and_dropped_when_nobody_asks() {
        let unit = |name: &str| {
            lex(&String::from_iter((0..3 * SWEEP_TOKENS).map(|number| format!("{name}{number} "))))
                .tokens
        };
        let table = Table::default();
        let parses = |unit: &[Token]| {
            let mut count = 0;
            for start in (0..unit.len()).step_by(1000) {
                table.get(&unit[start..start + 1000], unit.len(), |_| count += 1);
            }
            count
        };
        let first = unit("a");
        assert_eq!([parses(&first), parses(&first)], [300, 0]);
        for other in ["b", "c", "d", "e", "f"] {
            parses(&unit(other));
        }
        assert_eq!(parses(&first), 300);
    }
}
