//! The macros that are defined at one point of a unit.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::NameFilter;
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

#[derive(Default)]
pub(super) struct Macros {
    definitions: FxHashMap<Symbol, Rc<Macro>>,
    /// Each name that was ever defined. Every token is looked up and few are macros.
    filter: NameFilter,
}

impl Macros {
    #[inline]
    pub(super) fn get(&self, name: Symbol) -> Option<&Rc<Macro>> {
        if self.filter.may_have(name) { self.definitions.get(&name) } else { None }
    }

    #[inline]
    pub(super) fn contains(&self, name: Symbol) -> bool {
        self.get(name).is_some()
    }

    pub(super) fn insert(&mut self, definition: Rc<Macro>) {
        self.filter.insert(definition.name.symbol);
        self.definitions.insert(definition.name.symbol, definition);
    }

    /// The name counts as once defined, since a passage does not say whether it defined it first.
    pub(super) fn remove(&mut self, name: Symbol) {
        self.filter.insert(name);
        self.definitions.remove(&name);
    }

    /// The names that are defined now, and those that ever were.
    pub(super) fn into_names(self) -> (FxHashSet<Symbol>, NameFilter) {
        (self.definitions.into_keys().collect(), self.filter)
    }
}
