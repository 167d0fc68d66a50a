//! Parse results by the content of their tokens, shared between threads, edits and units.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::body::{Expression, Statement};
use super::lower_body::Unparsed;
use super::lower_declarations::Parsed;
use crate::source::{Token, mix};

/// A table may take in this many tokens, or as many as it kept, before it is swept again.
const SWEEP_TOKENS: usize = 100_000;

/// It bounds its own size: what nobody asked for between two sweeps is dropped.
#[derive(Default)]
pub(crate) struct ParseCache {
    pub(super) items: Table<Parsed>,
    pub(super) bodies: Table<Result<Statement, Unparsed>>,
    pub(super) expressions: Table<Result<Expression, Unparsed>>,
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
    pub(super) fn get(&self, tokens: &[Token], parse: impl FnOnce() -> T) -> Arc<T> {
        let key = tokens.iter().fold(0, |hash, token| mix(hash, token.symbol.bits()));
        if let Some(entry) = self.entries.get(&key) {
            entry.wanted.store(true, Relaxed);
            return Arc::clone(&entry.value);
        }
        let value = Arc::new(parse());
        if self.added.fetch_add(tokens.len(), Relaxed) > SWEEP_TOKENS.max(self.kept.load(Relaxed)) {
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
