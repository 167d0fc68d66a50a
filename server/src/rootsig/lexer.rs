//! Cuts the text into tokens. A malformed word or number stays one token, so it is one fault.

use text_size::{TextLen, TextRange, TextSize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Number,
    Open,
    Close,
    Comma,
    Equals,
    Bar,
    /// A comment, or white space other than spaces. DXC allows neither, but they change no meaning.
    Blank,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: TokenKind,
    pub(super) text: &'a str,
    pub(super) range: TextRange,
}

/// The tokens up to the first null character, where DXC stops reading.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let text = text.split_once('\0').map_or(text, |(before, _)| before);
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(' ');
        let start: TextSize = text.text_len() - rest.text_len();
        let (kind, length) = measure(rest)?;
        let (text, after) = rest.split_at(length);
        rest = after;
        Some(Token { kind, text, range: TextRange::at(start, text.text_len()) })
    })
}

/// The kind and length of the token that `text` starts with.
fn measure(text: &str) -> Option<(TokenKind, usize)> {
    let run = |belongs: fn(char) -> bool| text.find(|next| !belongs(next)).unwrap_or(text.len());
    Some(match text.chars().next()? {
        '(' => (TokenKind::Open, 1),
        ')' => (TokenKind::Close, 1),
        ',' => (TokenKind::Comma, 1),
        '=' => (TokenKind::Equals, 1),
        '|' => (TokenKind::Bar, 1),
        '0'..='9' | '+' | '-' | '.' => {
            (TokenKind::Number, run(|next| is_word(next) || matches!(next, '+' | '-' | '.')))
        }
        '/' if text.starts_with("/*") => (TokenKind::Blank, comment_length(text)),
        first if is_word(first) => (TokenKind::Word, run(is_word)),
        first if first.is_whitespace() => (TokenKind::Blank, run(char::is_whitespace)),
        first => (TokenKind::Other, first.len_utf8()),
    })
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn comment_length(text: &str) -> usize {
    text[2..].find("*/").map_or(text.len(), |inside| inside + "/**/".len())
}
