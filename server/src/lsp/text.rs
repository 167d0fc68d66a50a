//! Positions in a document's text, and changes to it. A position out of range is clamped, never refused.

use std::borrow::Cow;
use std::path::Path;

use line_index::WideEncoding;
use text_size::{TextLen, TextRange, TextSize};
use tower_lsp::lsp_types::{Position, Range, TextDocumentContentChangeEvent};

use crate::project::source_file;
use crate::source::SourceFile;

/// What the columns of positions count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    Wide(WideEncoding),
}

impl Encoding {
    pub(super) fn offset(self, file: &SourceFile, position: Position) -> TextSize {
        let Some(line) = file.lines().line(position.line) else { return file.text().text_len() };
        let mut columns = 0;
        let before = file.text()[line].trim_end_matches(['\r', '\n']).chars().take_while(|&it| {
            columns += self.width(it);
            columns <= position.character as usize
        });
        line.start() + before.map(TextLen::text_len).sum::<TextSize>()
    }

    pub(super) fn text_range(self, file: &SourceFile, range: Range) -> TextRange {
        TextRange::empty(self.offset(file, range.start)).cover_offset(self.offset(file, range.end))
    }

    pub(super) fn position(self, file: &SourceFile, offset: TextSize) -> Position {
        let lines = file.lines();
        let place = lines.try_line_col(offset.min(lines.len()));
        let position = place.and_then(|place| match self {
            Self::Utf8 => Some(Position::new(place.line, place.col)),
            Self::Wide(wide) => lines.to_wide(wide, place).map(|it| Position::new(it.line, it.col)),
        });
        position.unwrap_or_default()
    }

    pub(super) fn range(self, file: &SourceFile, range: TextRange) -> Range {
        Range::new(self.position(file, range.start()), self.position(file, range.end()))
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Wide(WideEncoding::Utf16) => character.len_utf16(),
            Self::Wide(_) => 1,
        }
    }
}

/// The text after each of the changes in turn. One costs only its own lines and the way there from
/// the one before, since "replace all" sends thousands at once.
pub(super) fn changed(
    text: &str,
    changes: Vec<TextDocumentContentChangeEvent>,
    encoding: Encoding,
) -> String {
    // The lines before the last change, and the others from the end backwards.
    let (mut above, mut below) = (Vec::from_iter(lines(text).map(Cow::from)), Vec::new());
    for TextDocumentContentChangeEvent { range, text: new, .. } in changes {
        let Some(Range { start, end }) = range else {
            (above, below) = (lines(&new).map(|it| it.to_owned().into()).collect(), Vec::new());
            continue;
        };
        // The line before comes along, since its `\r` may join a `\n` of the change.
        let first =
            (start.line.min(end.line) as usize).min(above.len() + below.len()).saturating_sub(1);
        below.extend(above.drain(first.min(above.len())..).rev());
        above.extend(below.drain(below.len() - (first - above.len())..).rev());
        let count = (start.line.max(end.line) as usize - first).saturating_add(1);
        let mut part = String::from_iter(below.drain(below.len().saturating_sub(count)..).rev());
        let within = |it: Position| Position::new(it.line - first as u32, it.character);
        let range = Range::new(within(start), within(end));
        let bytes = encoding.text_range(&source_file(Path::new(""), &part), range);
        part.replace_range(std::ops::Range::<usize>::from(bytes), &new);
        above.extend(lines(&part).map(|it| it.to_owned().into()));
    }
    above.into_iter().chain(below.into_iter().rev()).collect()
}

/// Each with its `\n`, `\r\n` or lone `\r`.
fn lines(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\r', b'\n', rest.as_bytes())
            .map_or(rest.len(), |at| at + 1 + usize::from(rest[at..].starts_with("\r\n")));
        let line;
        (line, rest) = rest.split_at(end);
        (!line.is_empty()).then_some(line)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const UTF_16: Encoding = Encoding::Wide(WideEncoding::Utf16);

    #[test]
    fn columns_count_in_the_negotiated_units() {
        let file = SourceFile::new("a", "\n😀漢x");
        let utf_32 = Encoding::Wide(WideEncoding::Utf32);
        for (encoding, column) in [(Encoding::Utf8, 7), (UTF_16, 3), (utf_32, 2)] {
            assert_eq!(encoding.offset(&file, Position::new(1, column)), 8.into());
            assert_eq!(encoding.position(&file, 8.into()), Position::new(1, column));
        }
    }

    #[test]
    fn positions_are_clamped() {
        let file = SourceFile::new("a", "a😀\r\nb");
        let offset = |line, column| u32::from(UTF_16.offset(&file, Position::new(line, column)));
        assert_eq!(offset(0, 2), 1, "inside a character");
        assert_eq!(offset(0, u32::MAX), 5, "past the end of a line");
        assert_eq!(offset(u32::MAX, 0), 8, "past the last line");
    }

    #[test]
    fn many_changes_at_once_give_what_each_would_on_the_whole_text() {
        let mut random = fastrand::Rng::with_seed(1);
        let text = |random: &mut fastrand::Rng, most| {
            let pieces = ["a", "bc", "😀", "\n", "\r", "\r\n"];
            String::from_iter((0..random.usize(..most)).map(|_| random.choice(pieces).unwrap()))
        };
        for _ in 0..2000 {
            let before = text(&mut random, 16);
            let (mut expected, mut changes) = (before.clone(), Vec::new());
            for _ in 0..random.usize(1..6) {
                let mut position = || {
                    let line = if random.u8(..20) == 0 { u32::MAX } else { random.u32(..8) };
                    Position::new(line, random.u32(..4))
                };
                let range =
                    Some(Range::new(position(), position())).filter(|_| random.u8(..12) > 0);
                let (text, file) = (text(&mut random, 5), source_file(Path::new(""), &expected));
                let bytes =
                    range.map_or(0..expected.len(), |it| UTF_16.text_range(&file, it).into());
                expected.replace_range(bytes, &text);
                changes.push(TextDocumentContentChangeEvent { range, range_length: None, text });
            }
            assert_eq!(
                changed(&before, changes.clone(), UTF_16),
                expected,
                "{before:?} {changes:?}"
            );
        }
    }
}
