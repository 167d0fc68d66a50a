//! What a finding is known by from one commit to the next.
//!
//! Invariant: an identity holds no line number, no comment and no word of the message. So it outlives
//! inserted lines, other indentation and a new release of this tool.

use text_size::TextRange;

use crate::rules::Finding;
use crate::source::Location;

/// How many characters of a line or of the marked text are kept.
const MAX_LETTERS: usize = 120;

pub(crate) struct Identity {
    pub(super) rule: String,
    /// The resources that the finding names, or else the text that it marks.
    pub(super) about: String,
    /// The code on its line.
    pub(super) code: String,
}

impl Identity {
    pub(crate) fn of(finding: &Finding) -> Self {
        let Finding { rule, location, resource, subject, .. } = finding;
        let names =
            [resource.as_deref(), subject.other.as_deref(), subject.flag.map(|it| it.name())];
        let names = Vec::from_iter(names.into_iter().flatten()).join(", ");
        let lines = location.file.lines();
        let line = lines.try_line_col(location.range.start()).and_then(|it| lines.line(it.line));
        // A finding about the whole file stands at its start, whatever is written there.
        let line = line.filter(|_| location.range != TextRange::default()).unwrap_or_default();
        let marked = || code_in(location, line.intersect(location.range).unwrap_or_default());
        Self {
            rule: rule.name.to_owned(),
            about: if names.is_empty() { marked() } else { names },
            code: code_in(location, line),
        }
    }

    /// Equal for findings that count as the same.
    pub(crate) fn key(&self) -> String {
        format!("{}\0{}\0{}", self.rule, self.about, self.code).replace(' ', "")
    }
}

/// A part of the place's file, without its comments and with one blank for each gap.
fn code_in(place: &Location, part: TextRange) -> String {
    let tokens = &place.file.lexed().tokens;
    let later = &tokens[tokens.partition_point(|token| token.range.end() <= part.start())..];
    let (mut code, mut end, mut count) = (String::new(), None, 0);
    for piece in later.iter().map_while(|token| token.range.intersect(part)) {
        if end.replace(piece.end()).is_some_and(|end| end < piece.start()) {
            code.push(' ');
        }
        for letter in place.file.text()[piece].chars() {
            count += usize::from(!letter.is_whitespace());
            if count > MAX_LETTERS {
                return code.trim().to_owned();
            }
            code.push(if letter.is_whitespace() { ' ' } else { letter });
        }
    }
    code.trim().to_owned()
}
