//! A set of names that takes little room, and may seem to have a name that it lacks.

use crate::source::Symbol;

/// Enough for few false hits among some thousand macros, and small enough to stay in the cache.
const WORDS: usize = 512;

#[derive(Clone, Debug)]
pub(crate) struct NameFilter(Box<[u64; WORDS]>);

impl Default for NameFilter {
    fn default() -> Self {
        Self(Box::new([0; WORDS]))
    }
}

/// The word and the bit that stand for a name.
fn place(name: Symbol) -> (usize, u64) {
    ((name.bits() >> 6) as usize % WORDS, 1 << (name.bits() % 64))
}

impl NameFilter {
    #[inline]
    pub(crate) fn may_have(&self, name: Symbol) -> bool {
        let (word, bit) = place(name);
        self.0[word] & bit != 0
    }

    pub(crate) fn insert(&mut self, name: Symbol) {
        let (word, bit) = place(name);
        self.0[word] |= bit;
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.0.iter_mut().zip(*other.0).for_each(|(own, more)| *own |= more);
    }
}
