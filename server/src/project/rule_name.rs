//! Finds a rule by the name that a user typed.

use crate::rules::{RULES, Rule};

const MOST_SLIPS: usize = 3;

/// The error is a message that names the rule that was likely meant.
pub(crate) fn rule_named(name: &str) -> Result<&'static Rule, String> {
    let shown = name.escape_debug();
    match nearest_rule(name) {
        Some(rule) if rule.name == name => Ok(rule),
        Some(rule) => Err(format!("there is no rule `{shown}`: did you mean `{}`?", rule.name)),
        None => Err(format!("there is no rule `{shown}`; `hlsl-bindings explain` lists them")),
    }
}

pub(super) fn nearest_rule(name: &str) -> Option<&'static Rule> {
    let name = name.to_lowercase();
    let alike = RULES.iter().filter(|rule| rule.name.len().abs_diff(name.len()) <= MOST_SLIPS);
    let distances = alike.map(|&rule| (strsim::osa_distance(&name, rule.name), rule));
    let (distance, rule) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= MOST_SLIPS).then_some(rule)
}
