//! Reports the `allow` comments of a file as idle, each with the edit that takes it away.

use std::sync::Arc;

use text_size::{TextLen, TextRange};

use super::mention::Mention;
use super::{Comment, comments};
use crate::project::rule_named;
use crate::rules::{Finding, Remedy, Rule, SUPPRESSION_UNUSED, Severity};
use crate::source::{Location, SourceFile};

/// The rule of a note which says that a comment is needed. No user sees one.
pub(in crate::project) static SILENCED: Rule =
    Rule { name: "silenced", severity: Severity::Hint, documentation: "" };

pub(super) fn note(name: Location) -> Finding {
    Finding::new(&SILENCED, name, String::new())
}

pub(in crate::project) fn is_about_a_comment(finding: &Finding) -> bool {
    [SILENCED.name, SUPPRESSION_UNUSED.name].contains(&finding.rule.name)
}

/// A finding for each rule that a comment allows. `is_judged` says whether the rules have looked at
/// some code: `Some(false)` if they did so in part, so that the comment may well be needed.
pub(in crate::project) fn idle_in(
    file: &Arc<SourceFile>,
    is_judged: impl Fn(&Location) -> Option<bool>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for comment in comments(file) {
        let Some(is_sure) = is_judged(&Location::new(file, comment.code)) else { continue };
        let mentions = Vec::from_iter(Mention::all_in(&file.text()[comment.range]));
        for mention in mentions.iter().filter(|mention| mention.scope().is_some()) {
            let rules =
                mention.placed_rules().map(|(it, range)| (it, range + comment.range.start()));
            let rules = Vec::from_iter(rules);
            for (index, &(rule, range)) in rules.iter().enumerate() {
                if !rule_named(rule).is_ok_and(|it| it != &SUPPRESSION_UNUSED) {
                    continue;
                }
                let removed = match (rules[..index].last(), rules.get(index + 1)) {
                    (Some((_, before)), _) => TextRange::new(before.end(), range.end()),
                    (None, Some((_, after))) => TextRange::new(range.start(), after.start()),
                    (None, None) if mentions.len() == 1 && mention.opens_comment => {
                        with_its_blanks(file, &comment)
                    }
                    (None, None) => mention.range + comment.range.start(),
                };
                let name = Location::new(file, range);
                findings.push(if is_sure { report(name, removed) } else { note(name) });
            }
        }
    }
    findings
}

fn report(name: Location, removed: TextRange) -> Finding {
    let rule = name.text();
    let message = format!("this comment allows `{rule}`, which no build reports here; remove it");
    let remedy = Remedy {
        title: format!("Stop allowing `{rule}`"),
        location: Location::new(&name.file, removed),
        text: String::new(),
    };
    Finding { remedies: vec![remedy], ..Finding::new(&SUPPRESSION_UNUSED, name, message) }
}

/// The comment and the blanks before it, or its whole line if it stands alone there.
fn with_its_blanks(file: &SourceFile, comment: &Comment) -> TextRange {
    let text = file.text();
    let end = comment.range.start() + text[comment.range].trim_end_matches('\r').text_len();
    let before = text[TextRange::up_to(comment.range.start())].trim_end_matches([' ', '\t']);
    let after = text[usize::from(end)..].trim_start_matches([' ', '\t']);
    let ending = ["\r\n", "\n"].into_iter().find(|it| after.starts_with(it));
    // A line break after a backslash ends a macro, and so has to stay.
    let is_alone = before.is_empty()
        || before.ends_with('\n') && !before.trim_end_matches(['\r', '\n']).ends_with('\\');
    match ending {
        Some(ending) if is_alone => TextRange::new(
            before.text_len(),
            text.text_len() - after.text_len() + ending.text_len(),
        ),
        Some(_) => TextRange::new(before.text_len(), end),
        None => TextRange::new(comment.range.start(), end),
    }
}
