//! Values by a digest of what they were made from, shared between threads. A table bounds its own
//! size: what nobody asked for between two sweeps is dropped.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::{Token, digest};

/// Between two sweeps a table takes in at least this many tokens, as many as it kept, and twice the
/// unit. With less, a large unit would lose its first values before it came back to them.
const SWEEP_TOKENS: usize = 100_000;

pub(crate) struct Table<T> {
    entries: DashMap<u64, Entry<T>, FxBuildHasher>,
    added: AtomicUsize,
    kept: AtomicUsize,
    sweeps: AtomicUsize,
}

struct Entry<T> {
    value: Arc<T>,
    tokens: usize,
    wanted: AtomicBool,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        let (entries, added, kept, sweeps) = Default::default();
        Self { entries, added, kept, sweeps }
    }
}

impl<T> Table<T> {
    /// What `parse` makes of the tokens. `unit_length` counts those of the unit that they are part of.
    pub(crate) fn get(
        &self,
        tokens: &[Token],
        unit_length: usize,
        parse: impl FnOnce(&[Token]) -> T,
    ) -> Arc<T> {
        let key = digest(tokens);
        self.find(key).unwrap_or_else(|| self.keep(key, parse(tokens), tokens.len(), unit_length))
    }

    pub(crate) fn find(&self, key: u64) -> Option<Arc<T>> {
        let entry = self.entries.get(&key)?;
        entry.wanted.store(true, Relaxed);
        Some(Arc::clone(&entry.value))
    }

    /// Unlike [`Self::find`], this does not count as asking for the value.
    pub(crate) fn has(&self, key: u64) -> bool {
        self.entries.contains_key(&key)
    }

    /// The value weighs as much as the parse of so many `tokens`.
    pub(crate) fn keep(
        &self,
        key: u64,
        value: impl Into<Arc<T>>,
        tokens: usize,
        unit_length: usize,
    ) -> Arc<T> {
        if self.added.fetch_add(tokens, Relaxed)
            > SWEEP_TOKENS.max(self.kept.load(Relaxed)).max(2 * unit_length)
        {
            self.sweep();
        }
        let value = value.into();
        let wanted = AtomicBool::new(false);
        self.entries.insert(key, Entry { value: Arc::clone(&value), tokens, wanted });
        value
    }

    /// Until this number changes, asking for a value once is enough to keep it.
    pub(crate) fn sweeps(&self) -> usize {
        self.sweeps.load(Relaxed)
    }

    fn sweep(&self) {
        self.added.store(0, Relaxed);
        self.entries.retain(|_, entry| entry.wanted.swap(false, Relaxed));
        self.sweeps.fetch_add(1, Relaxed);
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
