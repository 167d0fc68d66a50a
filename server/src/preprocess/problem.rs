//! Why a part of the input could not be read.

use crate::source::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProblemKind {
    Include,
    Preprocessor,
    Syntax,
    Limit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub(crate) kind: ProblemKind,
    pub(crate) location: Location,
    pub(crate) message: String,
}
