//! An edit that has not been tried yet, with all that it owns up to changing.

use std::collections::BTreeSet;

use crate::ide::rewrite::Edit;
use crate::ide::wording::{code, listed};
use crate::source::{Location, SourceFile};

/// Ways to one end, best first. The first that does no harm is offered.
pub(crate) struct Proposal {
    pub(crate) candidates: Vec<Action>,
    pub(crate) purpose: Purpose,
    pub(crate) rank: Rank,
}

/// A finding is known by its index among those that were given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Mend(usize),
    Silence(usize),
    Refactor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rank {
    /// The first such fix of a finding is the preferred one.
    Usual,
    /// It is tried only if no earlier fix of the finding could be preferred.
    Fallback,
    /// It is never preferred, since only the user can tell whether it is meant.
    Doubtful,
}

#[derive(Clone)]
pub(crate) struct Action {
    pub(in crate::ide) heading: String,
    /// What else changes.
    pub(crate) notes: Vec<String>,
    pub(crate) edits: Vec<Edit>,
    /// The only resources that may get another register or binding.
    pub(crate) moves: Vec<Move>,
    /// Root signatures are renumbered along, so that each resource keeps its parameter and offset.
    pub(crate) keeps_feeds: bool,
}

#[derive(Clone)]
pub(crate) struct Move {
    pub(crate) name: String,
    pub(crate) name_site: Location,
}

impl Proposal {
    pub(in crate::ide) fn of(candidates: impl IntoIterator<Item = Action>) -> Self {
        Self {
            candidates: Vec::from_iter(candidates),
            purpose: Purpose::Refactor,
            rank: Rank::Usual,
        }
    }

    pub(super) fn ranked(self, rank: Rank) -> Self {
        Self { rank, ..self }
    }

    pub(super) fn serving(self, purpose: Purpose) -> Self {
        Self { purpose, ..self }
    }
}

impl Purpose {
    pub(crate) fn finding(self) -> Option<usize> {
        match self {
            Self::Mend(index) | Self::Silence(index) => Some(index),
            Self::Refactor => None,
        }
    }
}

impl Action {
    pub(in crate::ide) fn new(heading: String, edits: Vec<Edit>) -> Self {
        Self { heading, notes: Vec::new(), edits, moves: Vec::new(), keeps_feeds: false }
    }

    pub(crate) fn title(&self) -> String {
        match self.notes.is_empty() {
            true => self.heading.clone(),
            false => format!("{} ({})", self.heading, self.notes.join("; ")),
        }
    }

    /// Takes over what another action does, but not its heading.
    pub(super) fn and(mut self, other: Self) -> Self {
        self.edits.extend(other.edits);
        self.notes.extend(other.notes);
        self
    }

    pub(in crate::ide) fn name_other_files(&mut self, shown: &SourceFile) {
        let others = self.edits.iter().filter(|edit| !edit.location.is_in(shown));
        let paths = BTreeSet::from_iter(others.map(|edit| edit.location.file.path()));
        let names = paths.iter().filter_map(|path| path.file_name());
        let names = listed(names.map(|name| code(&name.to_string_lossy())));
        self.notes.extend((!names.is_empty()).then(|| format!("edits {names}")));
    }
}
