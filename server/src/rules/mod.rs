//! The rules, a file each. A rule's doc comment is the page that users read.

mod finding;

pub(crate) use finding::{Finding, Related, Rule, Severity};

use crate::analysis::Analysis;

pub(crate) static RULES: &[&Rule] = &[];

/// Runs every rule at its own severity.
pub(crate) fn check(_analysis: &Analysis) -> Vec<Finding> {
    Vec::new()
}

/// The few kilobytes of an analysis that other units need: which registers it takes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Footprint {}

impl Footprint {
    pub(crate) fn of(_analysis: &Analysis) -> Self {
        Self {}
    }
}

/// Runs the rules that compare the shaders of one variant with each other.
pub(crate) fn check_across(_footprints: &[&Footprint]) -> Vec<Finding> {
    Vec::new()
}
