//! Joins string literals into one text, and maps places in that text back into the literals.

use std::ffi::OsStr;

use text_size::{TextRange, TextSize};

use super::Preprocessed;
use crate::source::{Gap, Location, Token, TokenKind, continuation, placed};

#[derive(Clone, Default)]
pub(crate) struct JoinedText {
    pub(crate) text: String,
    /// In the order of the text, and covering all of it.
    runs: Vec<Run>,
    /// The indices of the verbatim runs, in the order of their places.
    by_place: Vec<usize>,
    /// The names that `#` quoted and that are no macros. A define might have changed them.
    pub(crate) undefined: Vec<(TextRange, Token)>,
}

#[derive(Clone)]
struct Run {
    range: TextRange,
    location: Location,
    /// The location holds this text byte for byte, so offsets carry over.
    verbatim: bool,
    /// It stands between quotes. A bare token may be a macro that registers are made from too.
    quoted: bool,
}

// The tokens of `undefined` are read only beside their unit, which is never moved.
placed!(JoinedText { runs; text, by_place, undefined });
placed!(Run { location; range, verbatim, quoted });

impl JoinedText {
    /// Text that stands at `location` as it is, or that `location` merely stands for.
    pub(crate) fn at(text: &str, location: Location) -> Self {
        let mut joined = Self::default();
        joined.push(text, location, true);
        joined.indexed()
    }

    /// Text that was written out from other code, each piece with what it stands for.
    pub(crate) fn of_pieces(pieces: &[(String, Location)]) -> Self {
        let mut joined = Self::default();
        for (text, location) in pieces {
            let range = TextRange::at(TextSize::of(&joined.text), TextSize::of(text));
            let location = location.clone();
            joined.runs.push(Run { range, location, verbatim: false, quoted: false });
            joined.text += text;
        }
        joined
    }

    /// Tokens other than string literals count with their own text, as in `-D RS=CBV(b0)`.
    pub(crate) fn of(source: &Preprocessed, tokens: &[Token]) -> Self {
        let mut joined = Self::default();
        for token in tokens {
            let pieces = source.pieces(token);
            let was_quoted = source.spelling(token).is_none()
                && pieces.iter().all(|piece| piece.kind != TokenKind::String);
            if token.kind == TokenKind::String && !was_quoted {
                joined.push_literal(source, token);
            } else {
                for (index, piece) in pieces.iter().enumerate() {
                    let location = source.spelling(piece).unwrap_or_else(|| source.site(piece));
                    if index > 0 && piece.gap != Gap::None && token.kind == TokenKind::String {
                        joined.push(
                            " ",
                            Location {
                                range: TextRange::empty(location.range.start()),
                                ..location.clone()
                            },
                            false,
                        );
                    }
                    let text = source.text(piece);
                    if piece.is_name()
                        && !source.is_macro(piece.symbol)
                        && pieces.len() == 1
                        && token.kind == TokenKind::String
                    {
                        joined.undefined.push((
                            TextRange::at(TextSize::of(&joined.text), TextSize::of(&*text)),
                            *piece,
                        ));
                    }
                    joined.push(&text, location, false);
                }
            }
        }
        joined.cut_at_null();
        joined.indexed()
    }

    /// DXC reads no further than a null character.
    fn cut_at_null(&mut self) {
        let Some(length) = self.text.find('\0') else { return };
        self.text.truncate(length);
        let end = TextSize::of(&self.text);
        // Only an escape spells it, and that is a run of its own.
        self.runs.retain(|run| run.range.end() <= end);
        self.undefined.retain(|(range, _)| range.end() <= end);
    }

    fn indexed(mut self) -> Self {
        self.by_place = (0..self.runs.len()).filter(|index| self.runs[*index].verbatim).collect();
        self.by_place.sort_by_key(|index| end_of(&self.runs[*index].location));
        self
    }

    /// The verbatim runs from the first that ends at or after the end of a place.
    fn runs_from(&self, place: &Location) -> impl Iterator<Item = &Run> {
        let run = |index: &usize| &self.runs[*index];
        let before =
            self.by_place.partition_point(|index| end_of(&run(index).location) < end_of(place));
        self.by_place[before..].iter().map(run)
    }

    fn push(&mut self, text: &str, location: Location, quoted: bool) {
        let range = TextRange::at(TextSize::of(&self.text), TextSize::of(text));
        self.runs.push(Run { range, verbatim: location.text() == text, location, quoted });
        self.text += text;
    }

    fn push_literal(&mut self, source: &Preprocessed, token: &Token) {
        let raw = source.raw_text(token);
        let spelling = source.spelling(token);
        let locate = |start: usize, end: usize| match &spelling {
            Some(whole) => {
                let inside = TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32));
                Location::new(&whole.file, inside + whole.range.start())
            }
            None => source.site(token),
        };
        let (mut at, end) = (1, raw.len() - 1);
        loop {
            let stop = raw[at..end].find('\\').map_or(end, |offset| at + offset);
            self.push(&raw[at..stop], locate(at, stop), spelling.is_some());
            if stop == end {
                return;
            }
            at = stop
                + continuation(&raw.as_bytes()[stop..]).unwrap_or_else(|| {
                    let (character, length) = unescape(&raw[stop + 1..end]);
                    self.push(
                        character.encode_utf8(&mut [0; 4]),
                        locate(stop, stop + 1 + length),
                        false,
                    );
                    1 + length
                });
        }
    }

    /// The text to show for a range. One that spans several files or macros shows its start.
    pub(crate) fn locate(&self, range: TextRange) -> Option<Location> {
        let index = self.runs.partition_point(|run| run.range.end() <= range.start());
        let first = self.runs.get(index).or(self.runs.last())?;
        let mut location = first.locate(range);
        for run in
            self.runs.iter().skip(index + 1).take_while(|run| run.range.start() < range.end())
        {
            let next = run.locate(range);
            let between =
                location.file.text().get(location.range.end().into()..next.range.start().into());
            if next.is_in(&location.file) && between.is_some_and(|text| !text.contains('#')) {
                location.range = location.range.cover(next.range);
            }
        }
        Some(location)
    }

    /// The text to replace for a range, if it is written in one piece and only once.
    pub(crate) fn locate_edit(&self, range: TextRange) -> Option<Location> {
        let before = self.runs.partition_point(|run| run.range.end() < range.end());
        let mut holders =
            self.runs[before..].iter().take_while(|run| run.range.contains_range(range));
        let run = holders.find(|run| run.verbatim && run.quoted)?;
        let second = self.runs_from(&run.location).nth(1);
        second.is_none_or(|other| other.location != run.location).then(|| run.locate(range))
    }

    /// The offset in the text of a position in a file.
    pub(crate) fn offset_of(&self, position: &Location) -> Option<TextSize> {
        let offset = position.range.start();
        let run =
            self.runs_from(&Location::new(&position.file, TextRange::empty(offset))).next()?;
        let inside = offset.checked_sub(run.location.range.start())?;
        run.location.is_in(&position.file).then(|| run.range.start() + inside)
    }
}

fn end_of(location: &Location) -> (&OsStr, TextSize) {
    (location.file.path().as_os_str(), location.range.end())
}

impl Run {
    fn locate(&self, range: TextRange) -> Location {
        match self.range.intersect(range).filter(|_| self.verbatim) {
            Some(inside) => Location::new(
                &self.location.file,
                inside - self.range.start() + self.location.range.start(),
            ),
            None => self.location.clone(),
        }
    }
}

/// The character that an escape stands for, given the text after its backslash, and its length.
fn unescape(text: &str) -> (char, usize) {
    let number = |start: usize, radix: u32, most: usize| {
        let length =
            text[start..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        (
            u8::from_str_radix(&text[start..start + length], radix).map_or('?', char::from),
            start + length,
        )
    };
    match text.chars().next() {
        Some('0'..='7') => number(0, 8, 3),
        Some('x') => number(1, 16, 2),
        Some('n') => ('\n', 1),
        Some('r') => ('\r', 1),
        Some('t') => ('\t', 1),
        Some(other) => (other, other.len_utf8()),
        None => ('\\', 0),
    }
}
