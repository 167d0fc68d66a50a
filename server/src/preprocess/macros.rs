//! The macros that are defined at one point of a unit.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{Symbol, Token, Tokens};

pub(super) struct Macro {
    pub(super) definition: Definition,
    /// It was defined in a branch that a missing header could have switched off.
    pub(super) doubtful: bool,
    pub(super) expanding: Cell<bool>,
}

/// What a `#define` says.
#[derive(Clone)]
pub(super) struct Definition {
    pub(super) name: Token,
    pub(super) parameters: Option<Arc<Parameters>>,
    /// The replacement, among the tokens of the file that spells the name. `None` for a builtin.
    pub(super) body: Option<Tokens>,
    /// Hashes of how the tokens after the name are spelled, and of where they stand in the file.
    pub(super) spelling: u64,
    pub(super) place: u64,
}

impl Deref for Macro {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.definition
    }
}

pub(super) struct Parameters {
    pub(super) names: Vec<Symbol>,
    /// The last one takes all remaining arguments.
    pub(super) variadic: bool,
}

/// Enough for few false hits among some thousand macros, and small enough to stay in the cache.
const FILTER_WORDS: usize = 1024;

pub(super) struct Macros {
    definitions: FxHashMap<Symbol, Rc<Macro>>,
    /// A bit for each name that was ever defined. Every token is looked up and few are macros.
    filter: Box<[u64; FILTER_WORDS]>,
}

impl Default for Macros {
    fn default() -> Self {
        Self { definitions: FxHashMap::default(), filter: Box::new([0; FILTER_WORDS]) }
    }
}

/// The word and the bit of the filter that stand for a name.
fn place(name: Symbol) -> (usize, u64) {
    ((name.bits() >> 6) as usize % FILTER_WORDS, 1 << (name.bits() % 64))
}

impl Macros {
    #[inline]
    pub(super) fn get(&self, name: Symbol) -> Option<&Rc<Macro>> {
        let (word, bit) = place(name);
        if self.filter[word] & bit == 0 { None } else { self.definitions.get(&name) }
    }

    #[inline]
    pub(super) fn contains(&self, name: Symbol) -> bool {
        self.get(name).is_some()
    }

    pub(super) fn insert(&mut self, definition: Rc<Macro>) {
        let (word, bit) = place(definition.name.symbol);
        self.filter[word] |= bit;
        self.definitions.insert(definition.name.symbol, definition);
    }

    pub(super) fn remove(&mut self, name: Symbol) {
        self.definitions.remove(&name);
    }

    pub(super) fn into_names(self) -> FxHashSet<Symbol> {
        self.definitions.into_keys().collect()
    }
}
