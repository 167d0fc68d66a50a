//! Decides which of a shader's findings the user gets to see.
//!
//! Invariant: the limit comes last and drops the least severe, so it never changes the exit code.

use std::cmp::Reverse;

use crate::project::config::Config;
use crate::project::suppress;
use crate::rules::{Finding, SOURCE_LIMIT};

/// How many findings one shader may have.
const MAX_FINDINGS: usize = 1000;

pub(in crate::project) fn sift(findings: Vec<Finding>, config: &Config) -> Vec<Finding> {
    let (of_comments, mut findings): (Vec<_>, Vec<_>) =
        wanted(findings, config).into_iter().partition(suppress::is_about_a_comment);
    if findings.len() > MAX_FINDINGS {
        findings.sort_by_key(|finding| (Reverse(finding.severity), finding.rule != &SOURCE_LIMIT));
        let left_out = findings.split_off(MAX_FINDINGS);
        let message = format!(
            "this shader has more findings than the limit of {MAX_FINDINGS}, so {} are left out",
            left_out.len()
        );
        let notice = Finding::new(&SOURCE_LIMIT, left_out[0].location.clone(), message);
        findings.extend(wanted(vec![notice], config));
    }
    findings.extend(of_comments);
    findings
}

/// Applies suppression comments and the configured levels.
pub(in crate::project) fn wanted(findings: Vec<Finding>, config: &Config) -> Vec<Finding> {
    config.apply_levels(suppress::apply(findings))
}
