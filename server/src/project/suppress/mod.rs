//! Comments that silence findings.
//!
//! `hlsl-bindings: allow(rule, ...)` after code silences that line. On a line of its own it
//! silences the next line that holds code. `allow-file(rule, ...)` silences the file. A finding
//! that links a line of another file is shown there too, so a comment on that line also counts.
//!
//! Whether a comment is idle shows only when all builds have had their say. So each build reports
//! every comment that it reads as idle, and leaves a [`SILENCED`] note on each that it needs. The
//! notes travel with the findings, and `results` lets them cancel the reports.

mod idle;
mod mention;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::{TextLen, TextRange, TextSize};

use crate::rules::{Finding, SOURCE_SYNTAX};
use crate::source::{Location, SourceFile};
pub(super) use idle::{SILENCED, idle_in, is_about_a_comment};
use mention::{Mention, Scope, TOOL};

/// Replaces the findings that comments silence by a note on each of those comments.
pub(super) fn apply(mut findings: Vec<Finding>) -> Vec<Finding> {
    let (mut by_file, mut needed) = (FxHashMap::default(), Vec::new());
    findings.retain(|finding| {
        let (home, before) = (&finding.location, needed.len());
        let elsewhere = finding.related.iter().map(|it| &it.location);
        let places = [home].into_iter().chain(elsewhere.filter(|it| !it.is_in(&home.file)));
        for place @ Location { file, range } in places {
            let allowed = by_file.entry(Arc::as_ptr(file)).or_insert_with(|| Allowed::of(file));
            if allowed.0.is_empty() {
                continue;
            }
            let line = Some(line_of(file, range.start()));
            for line in [line].into_iter().chain((place == home).then_some(None)) {
                let names = allowed.0.get(&(finding.rule.name.to_owned(), line));
                needed.extend(names.into_iter().flatten().map(|name| Location::new(file, *name)));
            }
        }
        needed.len() == before
    });
    let mut seen = FxHashSet::default();
    needed.retain(|name| seen.insert((Arc::as_ptr(&name.file), name.range)));
    findings.extend(needed.into_iter().map(idle::note));
    findings
}

/// Warns of the comments that were meant to silence something, but cannot.
pub(super) fn slips(file: &Arc<SourceFile>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for comment in comments(file) {
        for mention in Mention::all_in(&file.text()[comment.range]) {
            let location = Location::new(file, mention.range + comment.range.start());
            let warn = |message| Finding::new(&SOURCE_SYNTAX, location.clone(), message);
            findings.extend(mention.slip().map(warn));
        }
    }
    findings
}

/// Where each rule is named, with the line, counted from 0, on which it is allowed; `None` for every
/// line.
#[derive(Default)]
struct Allowed(FxHashMap<(String, Option<u32>), Vec<TextRange>>);

impl Allowed {
    fn of(file: &SourceFile) -> Self {
        let mut allowed = Self::default();
        for comment in comments(file) {
            for mention in Mention::all_in(&file.text()[comment.range]) {
                let line = match mention.scope() {
                    Some(Scope::File) => None,
                    Some(Scope::Line) => Some(line_of(file, comment.code.start())),
                    None => continue,
                };
                for (rule, range) in mention.placed_rules() {
                    let names = allowed.0.entry((rule.to_owned(), line)).or_default();
                    names.push(range + comment.range.start());
                }
            }
        }
        allowed
    }
}

fn line_of(file: &SourceFile, offset: TextSize) -> u32 {
    file.lines().try_line_col(offset).map_or(u32::MAX, |place| place.line)
}

struct Comment {
    range: TextRange,
    /// The code that it is about: the end of that before it on its line, or else the next token.
    code: TextRange,
}

/// The comments that name the tool.
fn comments(file: &SourceFile) -> Vec<Comment> {
    let (text, mut comments) = (file.text(), Vec::new());
    if !file.names_tool() || file.lexed().is_binary {
        return comments;
    }
    let mut code_end = None;
    let tokens = file.lexed().tokens.iter().map(|token| token.range);
    for next in tokens.chain([TextRange::empty(text.text_len())]) {
        let gap = TextRange::new(code_end.unwrap_or_default(), next.start());
        for range in comments_between_tokens(text, gap).filter(|&it| text[it].contains(TOOL)) {
            let line = line_of(file, range.start());
            let before = code_end.filter(|&end| line_of(file, end) == line);
            comments.push(Comment { range, code: before.map_or(next, TextRange::empty) });
        }
        code_end = Some(next.end());
    }
    comments
}

/// Between two tokens, a slash can only open a comment.
fn comments_between_tokens(text: &str, gap: TextRange) -> impl Iterator<Item = TextRange> {
    let mut rest = &text[gap];
    std::iter::from_fn(move || {
        let from_start = &rest[rest.find('/')?..];
        rest = match from_start.strip_prefix("/*") {
            Some(body) => body.split_once("*/").map_or("", |(_, after)| after),
            None => from_start.trim_start_matches(|it| it != '\n'),
        };
        Some(TextRange::new(gap.end() - from_start.text_len(), gap.end() - rest.text_len()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines that hold `YES` are silenced for the rule `a`, and those that hold `NO` are not.
    fn check(text: &str) {
        let allowed = Allowed::of(&SourceFile::new("a.hlsl", text));
        for (number, line) in (0..).zip(text.lines()) {
            if line.contains("YES") || line.contains("NO") {
                let covers = |line| allowed.0.contains_key(&("a".to_owned(), line));
                assert_eq!(covers(None) || covers(Some(number)), line.contains("YES"), "{line}");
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

    fn slips_in(text: &str) -> Vec<(String, String)> {
        let findings = slips(&SourceFile::new("a.hlsl", text));
        findings.into_iter().map(|it| (it.location.text().to_owned(), it.message)).collect()
    }

    #[test]
    fn a_slip_is_marked_with_what_was_meant() {
        let line = "did you mean `hlsl-bindings: allow(register-overlap)`?";
        let file = "did you mean `hlsl-bindings: allow-file(register-overlap)`?";
        for (typed, advice) in [
            (": allow(register-overlp)", "did you mean `register-overlap`?"),
            (": allow(register-shared, all)", "`hlsl-bindings explain` lists them"),
            (": allow()", "did you mean `hlsl-bindings: allow(RULE)`?"),
            (": alow(register-overlap)", line),
            (": disable(register-overlap)", line),
            (": allow register-overlap", line),
            (": allow(register-overlap", line),
            (" allow(register-overlap)", line),
            (": allow_file(register-overlap)", file),
            (": Allow-File(register-overlp)", file),
        ] {
            for (open, close) in [("int é; // ", "\r\nint b();"), ("/* ", " */")] {
                let slips = slips_in(&format!("{open}{TOOL}{typed}{close}"));
                let [(marked, message)] = slips.as_slice() else { panic!("{typed}: {slips:?}") };
                assert_eq!(*marked, format!("{TOOL}{typed}"));
                assert!(message.ends_with(advice), "{typed}: {message}");
            }
        }
    }

    #[test]
    fn prose_and_sound_comments_are_no_slips() {
        for text in [
            "// hlsl-bindings: allow (register-shared, register-overlap,) as it is (for now) fine",
            "// Checked by hlsl-bindings",
            "// See hlsl-bindings.toml (register-shared is off there).",
            "// hlsl-bindings allows register-shared here.",
            "// hlsl-bindings reports register-overlap (rightly).",
            "// hlsl-bindings: allow this for now",
            "// hlsl-bindings: checked (twice)",
            "// Write hlsl-bindings: allow(rule) to silence a finding.",
            "string s = \"// hlsl-bindings: alow(register-overlap)\";",
        ] {
            assert_eq!(slips_in(text), [], "{text}");
        }
    }
}
