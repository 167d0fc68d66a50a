//! Comments that silence findings.
//!
//! `hlsl-bindings: allow(rule, ...)` after code silences that line. On a line of its own it
//! silences the next line that holds code. `allow-file(rule, ...)` silences the file.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::rules::Finding;
use crate::source::SourceFile;

const MARK: &str = "hlsl-bindings:";

pub(super) fn apply(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut by_file = FxHashMap::default();
    findings.retain(|finding| {
        let file = &finding.location.file;
        let allowed = by_file.entry(Arc::as_ptr(file)).or_insert_with(|| Allowed::of(file));
        allowed.0.is_empty()
            || !allowed
                .covers(finding.rule.name, line_of(file, finding.location.range.start().into()))
    });
    findings
}

/// Rules with the line, counted from 0, on which they are allowed; `None` for every line.
#[derive(Default)]
struct Allowed(FxHashSet<(String, Option<u32>)>);

impl Allowed {
    fn of(file: &SourceFile) -> Self {
        let mut allowed = Self::default();
        let text = file.text();
        if !text.contains(MARK) {
            return allowed;
        }
        let mut last_code_line = None;
        let mut waiting = Vec::new();
        for piece in pieces(text) {
            match piece {
                Piece::Code(offset) => {
                    last_code_line = Some(line_of(file, offset));
                    allowed.0.extend(waiting.drain(..).map(|rule| (rule, last_code_line)));
                }
                Piece::Comment(range) => {
                    let line = Some(line_of(file, range.start));
                    for (verb, rule) in directives(&text[range]) {
                        match verb {
                            "allow-file" => _ = allowed.0.insert((rule, None)),
                            "allow" if line == last_code_line => {
                                allowed.0.insert((rule, line));
                            }
                            "allow" => waiting.push(rule),
                            _ => {}
                        }
                    }
                }
            }
        }
        allowed
    }

    fn covers(&self, rule: &str, line: u32) -> bool {
        [None, Some(line)].into_iter().any(|line| self.0.contains(&(rule.to_owned(), line)))
    }
}

fn line_of(file: &SourceFile, offset: usize) -> u32 {
    let place = offset.try_into().ok().and_then(|offset| file.lines().try_line_col(offset));
    place.map_or(u32::MAX, |place| place.line)
}

/// Each `verb(rule, ...)` that follows the mark, as pairs of verb and rule.
fn directives(comment: &str) -> impl Iterator<Item = (&str, String)> {
    let calls =
        comment.split(MARK).skip(1).filter_map(|rest| rest.split_once(')')?.0.split_once('('));
    calls.flat_map(|(verb, rules)| {
        rules.split(',').map(|rule| (verb.trim(), rule.trim().to_owned()))
    })
}

enum Piece {
    /// Starts at this offset: a string literal, or a run of other visible characters.
    Code(usize),
    Comment(Range<usize>),
}

fn pieces(text: &str) -> impl Iterator<Item = Piece> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(|c: char| !c.is_whitespace() && c != '\\')?;
        let rest = &text[start..];
        let comment_length = if rest.starts_with("//") {
            Some(rest.find('\n').unwrap_or(rest.len()))
        } else {
            rest.strip_prefix("/*").map(|body| body.find("*/").map_or(rest.len(), |at| at + 4))
        };
        end = start + comment_length.unwrap_or_else(|| code_length(rest));
        Some(if comment_length.is_some() { Piece::Comment(start..end) } else { Piece::Code(start) })
    })
}

fn code_length(text: &str) -> usize {
    let mut characters = text.char_indices();
    let Some((_, quote @ ('"' | '\''))) = characters.next() else {
        let next = characters.find(|&(_, c)| matches!(c, '/' | '"' | '\'' | '\n'));
        return next.map_or(text.len(), |(offset, _)| offset);
    };
    while let Some((offset, character)) = characters.next() {
        if character == quote || character == '\n' {
            return offset + 1;
        } else if character == '\\' && characters.next().is_some_and(|(_, it)| it == '\r') {
            characters.next();
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines that hold `YES` are silenced for the rule `a`, and those that hold `NO` are not.
    fn check(text: &str) {
        let allowed = Allowed::of(&SourceFile::new("a.hlsl", text));
        for (number, line) in (0..).zip(text.lines()) {
            if line.contains("YES") || line.contains("NO") {
                assert_eq!(allowed.covers("a", number), line.contains("YES"), "{line}");
            }
        }
    }

    #[test]
    fn a_comment_after_code_covers_only_its_line() {
        check("NO\nYES; // hlsl-bindings: allow(b, a) since é\nNO // hlsl-bindings: allow(b)");
    }

    #[test]
    fn a_comment_alone_covers_the_next_code() {
        check("// hlsl-bindings: allow(a)\r\n// hlsl-bindings: allow(b)\r\n\r\nYES\r\nNO");
        check("#define NO \\\n  /* hlsl-bindings: allow(a) */ \\\n  \"YES\" \\\n  \"NO\"");
    }

    #[test]
    fn allow_file_covers_every_line() {
        check("YES\n// hlsl-bindings: allow-file(a)\nYES");
    }

    #[test]
    fn a_string_is_no_comment() {
        check(r#"NO = "\" // hlsl-bindings: allow-file(a)";"#);
        check("YES = '\"'; // hlsl-bindings: allow(a)");
    }
}
