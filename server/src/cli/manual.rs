//! What is said about a rule, for readers who have the binary and not the pages under `docs/`.

use crate::rules::{Rule, Severity};

/// The pages that rules link to.
const PAGES: [(&str, &str); 3] = [
    ("host-code.md", include_str!("../../../docs/host-code.md")),
    ("limits.md", include_str!("../../../docs/limits.md")),
    ("vulkan.md", include_str!("../../../docs/vulkan.md")),
];

pub(super) fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "hint",
    }
}

/// The rule's Markdown as it stands in `docs/rules.md`.
pub(super) fn documentation(rule: &Rule) -> String {
    let lines = rule.documentation.lines().map(|line| line.strip_prefix(' ').unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// The rule's Markdown without links, followed by the sections that they led to.
pub(super) fn self_contained(rule: &Rule) -> String {
    let documentation = documentation(rule);
    let (mut text, targets) = unlink(&documentation);
    for section in targets.into_iter().filter_map(section) {
        text += &format!("\n\n## {}", unlink(&section).0.trim());
    }
    text
}

/// The first paragraph, on one line and without links.
pub(super) fn summary(rule: &Rule) -> String {
    unlink(documentation(rule).split("\n\n").next().unwrap_or_default()).0.replace('\n', " ")
}

/// As many of the first paragraphs as fit in `limit` bytes, without examples and tables.
pub(super) fn prose(rule: &Rule, limit: usize) -> String {
    let text = unlink(&documentation(rule)).0;
    let paragraphs = text.split("```").step_by(2).flat_map(|it| it.split("\n\n")).map(str::trim);
    let mut prose = String::new();
    for paragraph in paragraphs.filter(|it| !it.is_empty() && !it.starts_with('|')) {
        if prose.len() + paragraph.len() >= limit {
            break;
        }
        prose += &(paragraph.replace('\n', " ") + " ");
    }
    prose.trim_end().to_owned()
}

/// Leaves only the words of each link to a page, and returns the targets.
fn unlink(markdown: &str) -> (String, Vec<&str>) {
    let mut pieces = markdown.split("](");
    let (mut text, mut targets) = (pieces.next().unwrap_or_default().to_owned(), Vec::new());
    for piece in pieces {
        let link = piece.split_once(')').filter(|(target, _)| target.contains(".md"));
        if let Some((opening, (target, rest))) = text.rfind('[').zip(link) {
            text.remove(opening);
            text += rest;
            targets.push(target);
        } else {
            text.extend(["](", piece]);
        }
    }
    (text, targets)
}

/// From the words of the heading that `target` names to the next heading.
fn section(target: &str) -> Option<String> {
    let (name, anchor) = target.split_once('#').unwrap_or((target, ""));
    let page = PAGES.iter().find(|page| page.0 == name)?.1.replace('\r', "");
    let is_named = |section: &&str| {
        let heading = section.lines().next().unwrap_or_default();
        anchor.is_empty() || heading.to_lowercase().replace(' ', "-") == anchor
    };
    page.trim_start_matches("# ").split("\n## ").find(is_named).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::RULES;

    #[test]
    fn no_link_is_left_and_each_section_is_found() {
        for rule in RULES {
            assert!(!self_contained(rule).contains(".md"), "{}", rule.name);
            for target in unlink(&documentation(rule)).1 {
                assert!(section(target).is_some(), "`PAGES` lacks {target}");
            }
        }
    }
}
