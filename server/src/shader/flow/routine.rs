//! A function apart from any unit, so that what was found out about it can outlive the unit.
//!
//! Invariant: while summaries are made, one function has one [`Routine`], and so one address for
//! each piece of its code.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::Flow;
use super::summary::Summarizer;
use crate::shader::names::{Heading, InstanceId, Meaning, Names};
use crate::source::{Symbol, word};
use crate::syntax::{Statement, Unparsed};

pub(super) struct Routine {
    pub(super) name: Symbol,
    pub(super) body: Arc<Result<Statement, Unparsed>>,
    pub(super) start: Start,
    /// The number of tokens in its body.
    pub(super) length: usize,
    /// The name of each parameter, and whether the caller gets its value back.
    pub(super) parameters: Vec<(Symbol, bool)>,
    /// The fields of `this`, if it is a method.
    pub(super) fields: Option<Vec<Symbol>>,
}

/// Where a body starts.
pub(super) enum Start {
    Token(usize),
    /// Wherever a unit has this function, for a run on summaries.
    Shared(Meaning, Heading),
}

/// The routines that some summary still holds.
#[derive(Default)]
pub(super) struct Routines {
    known: DashMap<u64, Weak<Routine>, FxBuildHasher>,
    /// How many were alive at the last sweep, and how many have come since.
    kept: AtomicUsize,
    added: AtomicUsize,
}

impl Routine {
    fn new(names: &mut Names<'_>, id: InstanceId, start: Start) -> Option<Self> {
        let (body, instance) = (names.body(id)?, names.instance(id));
        let parts = names.declarations_of(instance.function);
        let (function, base) = parts.into_iter().find(|(it, _)| it.body.is_some())?;
        let parameters = instance.parameters.iter();
        let fields = |ty| Vec::from_iter(names.types.fields(ty).iter().map(|it| it.name));
        Some(Self {
            name: names.source.tokens.get(base + function.name_token)?.symbol,
            body,
            start,
            length: instance.body.as_ref()?.len(),
            parameters: parameters
                .map(|it| (it.name.unwrap_or(word::COLON), it.is_output))
                .collect(),
            fields: instance.owner.map(fields),
        })
    }

    /// `None` where no summaries are made.
    pub(super) fn keys(&self) -> Option<(&Meaning, Heading)> {
        if let Start::Shared(meaning, heading) = &self.start {
            Some((meaning, *heading))
        } else {
            None
        }
    }

    /// Tells the routines of one run apart.
    pub(super) fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Routines {
    fn share(&self, digest: u64, make: impl FnOnce() -> Option<Routine>) -> Option<Arc<Routine>> {
        const FEWEST_BETWEEN_SWEEPS: usize = 1000;
        if let Some(known) = self.known.get(&digest).and_then(|it| it.upgrade()) {
            return Some(known);
        }
        if self.added.fetch_add(1, Relaxed) > self.kept.load(Relaxed).max(FEWEST_BETWEEN_SWEEPS) {
            self.added.store(0, Relaxed);
            self.known.retain(|_, it| it.strong_count() > 0);
            self.kept.store(self.known.len(), Relaxed);
        }
        let new = Arc::new(make()?);
        // Another thread may have been faster.
        let mut entry = self.known.entry(digest).or_default();
        let first = entry.upgrade().unwrap_or(new);
        *entry = Arc::downgrade(&first);
        Some(first)
    }
}

impl Flow<'_, '_> {
    /// The first token of a routine's body in this unit.
    pub(super) fn start_of(&self, routine: &Routine) -> Option<usize> {
        match routine.start {
            Start::Token(token) => Some(token),
            Start::Shared(Meaning { item, offset, .. }, _) => {
                Some(self.summarizer.as_ref()?.meanings.start_of(self.names, item)? + offset)
            }
        }
    }

    /// `None` for a function with no body.
    pub(super) fn routine(&mut self, id: InstanceId) -> Option<Arc<Routine>> {
        if let Some(known) = self.routines.get(&id) {
            return Some(Arc::clone(known));
        }
        let first_token = self.names.instance(id).body.as_ref()?.start;
        let routine = match &mut self.summarizer {
            Some(summarizer) => {
                let Summarizer { meanings, cache, .. } = &mut **summarizer;
                let shared = meanings.of_instance(self.names, id).and_then(|meaning| {
                    cache.routines.share(meaning.digest, || {
                        let heading = meanings.heading(self.names, id)?;
                        Routine::new(self.names, id, Start::Shared(meaning, heading))
                    })
                });
                shared.or_else(|| {
                    self.give_up();
                    None
                })?
            }
            None => Arc::new(Routine::new(self.names, id, Start::Token(first_token))?),
        };
        self.routines.insert(id, Arc::clone(&routine));
        Some(routine)
    }
}
