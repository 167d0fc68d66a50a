//! What a rule is, and what it reports.

use crate::source::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Severity {
    /// Harmless today.
    Hint,
    /// It compiles but misbehaves, or it is an error that we cannot prove.
    Warning,
    /// DXC rejects it with these flags.
    Error,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Rule {
    pub(crate) name: &'static str,
    /// The highest severity that its findings have unless the user sets one.
    pub(crate) severity: Severity,
    /// Its page, in Markdown. Each line starts with the space that follows `///`.
    pub(crate) documentation: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    /// Plain text on one line, with names between backticks.
    pub(crate) message: String,
    pub(crate) location: Location,
    pub(crate) related: Vec<Related>,
    /// What tells this fault from another of the same rule at the same place, whatever the entry
    /// point, includer or variant. Findings equal in all three are reported once.
    pub(crate) subject: String,
    /// The resource and the entry point that it is about, by name, so that a fix can be made from
    /// any analysis of the same file.
    pub(crate) resource: Option<String>,
    pub(crate) entry: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Related {
    pub(crate) location: Location,
    pub(crate) message: String,
}
