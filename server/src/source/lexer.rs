//! Cuts a file into C preprocessing tokens and finds its directives.
//!
//! Invariant: any text lexes. A backslash before a line end joins the lines, even inside a token,
//! whose range then covers the joint while its symbol does not.

use std::borrow::Cow;

use text_size::{TextRange, TextSize};

use super::{Gap, Symbol, Token, TokenKind, Tokens, word};

/// The tokens of the largest file would take gigabytes while their list grows.
pub(crate) const MAX_FILE_TOKENS: usize = 4_000_000;

#[derive(Default)]
pub(crate) struct Lexed {
    pub(crate) tokens: Vec<Token>,
    pub(crate) directives: Vec<Directive>,
    /// The tokens that are `register` or `binding`, in order.
    pub(crate) placements: Vec<usize>,
    /// It has a NUL character, so it is no text, and has no tokens.
    pub(crate) is_binary: bool,
    /// It has more than [`MAX_FILE_TOKENS`], and only the first are kept.
    pub(crate) is_cut_short: bool,
    /// The `/*` of a comment that never ends.
    pub(crate) open_comment: Option<TextRange>,
}

pub(crate) struct Directive {
    /// From the `#` to the end of the line.
    pub(crate) tokens: Tokens,
    /// For the start of a conditional branch, the directive that ends it.
    pub(crate) branch_end: Option<usize>,
}

pub(crate) fn lex(text: &str) -> Lexed {
    if text.contains('\0') {
        return Lexed { is_binary: true, ..Lexed::default() };
    }
    let mut lexer = Lexer { bytes: text.as_bytes(), at: 0, open_comment: None };
    let mut tokens = Vec::with_capacity(text.len() / 6);
    let mut lines: Vec<Tokens> = Vec::new();
    let (mut in_directive, mut placements) = (false, Vec::new());
    while let Some(gap) = lexer.skip_gap(tokens.is_empty())
        && tokens.len() < MAX_FILE_TOKENS
    {
        let start = lexer.at;
        let plain = lexer.plain_token();
        let kind = plain.unwrap_or_else(|| lexer.token());
        let spelling = &lexer.bytes[start..lexer.at];
        let symbol = if plain.is_none() && spelling.contains(&b'\\') {
            Symbol::of(&join_lines(text.get(start..lexer.at).unwrap_or_default()))
        } else {
            Symbol::of_bytes(spelling)
        };
        let token =
            Token { symbol, range: range(start, lexer.at), expansion: 0, file: 0, kind, gap };
        if token.starts_line() {
            in_directive = symbol == word::HASH;
            if in_directive {
                lines.push(tokens.len()..tokens.len());
            }
        }
        if matches!(symbol, word::REGISTER | word::BINDING) {
            placements.push(tokens.len());
        }
        tokens.push(token);
        if in_directive && let Some(line) = lines.last_mut() {
            line.end = tokens.len();
        }
    }
    let is_cut_short = tokens.len() == MAX_FILE_TOKENS && lexer.at < text.len();
    tokens.shrink_to_fit();
    Lexed {
        directives: link_branches(&tokens, lines),
        tokens,
        placements,
        open_comment: lexer.open_comment,
        is_binary: false,
        is_cut_short,
    }
}

/// The text without its line continuations.
pub(crate) fn join_lines(text: &str) -> Cow<'_, str> {
    if !text.contains(['\n', '\r']) {
        return Cow::Borrowed(text);
    }
    let mut joined = String::new();
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        let skipped = continuation(rest.as_bytes()).unwrap_or_else(|| {
            joined.push(character);
            character.len_utf8()
        });
        rest = &rest[skipped..];
    }
    Cow::Owned(joined)
}

/// The length of the line continuation that `bytes` starts with. DXC allows blanks inside it.
pub(crate) fn continuation(bytes: &[u8]) -> Option<usize> {
    let rest = bytes.strip_prefix(b"\\")?;
    let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match rest[blanks..] {
        [b'\r', b'\n', ..] => Some(blanks + 3),
        [b'\r' | b'\n', ..] => Some(blanks + 2),
        _ => None,
    }
}

fn range(start: usize, end: usize) -> TextRange {
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}

/// Lets the preprocessor skip a false branch, and so a guarded header, in one step.
fn link_branches(tokens: &[Token], lines: Vec<Tokens>) -> Vec<Directive> {
    let mut directives: Vec<Directive> = Vec::with_capacity(lines.len());
    let mut open = Vec::new();
    for (index, line) in lines.into_iter().enumerate() {
        let name = tokens[line.clone()].get(1).map(|token| token.symbol);
        directives.push(Directive { tokens: line, branch_end: None });
        match name {
            Some(word::IF | word::IFDEF | word::IFNDEF) => open.push(index),
            Some(word::ELIF | word::ELSE | word::ENDIF) => {
                let Some(start) = open.pop() else { continue };
                directives[start].branch_end = Some(index);
                if name != Some(word::ENDIF) {
                    open.push(index);
                }
            }
            _ => {}
        }
    }
    directives
}

const NO_BREAK_SPACE: [u8; 2] = [0xc2, 0xa0];

struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
    open_comment: Option<TextRange>,
}

impl Lexer<'_> {
    /// The next byte after any line continuations, and the position that follows it.
    fn peek_from(&self, mut at: usize) -> Option<(u8, usize)> {
        loop {
            let byte = *self.bytes.get(at)?;
            match (byte == b'\\').then(|| continuation(&self.bytes[at..])).flatten() {
                Some(length) => at += length,
                None => return Some((byte, at + 1)),
            }
        }
    }

    fn eat(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let (byte, next) = self.peek_from(self.at).filter(|(byte, _)| wanted(*byte))?;
        self.at = next;
        Some(byte)
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        loop {
            self.at += self.bytes[self.at..]
                .iter()
                .take_while(|byte| wanted(**byte) && **byte != b'\\')
                .count();
            if self.eat(&wanted).is_none() {
                return;
            }
        }
    }

    fn eat_byte(&mut self, wanted: u8) -> bool {
        self.eat(|byte| byte == wanted).is_some()
    }

    /// Moves to the next token, if there is one.
    fn skip_gap(&mut self, first: bool) -> Option<Gap> {
        let mut gap = if first { Gap::Margin } else { Gap::None };
        loop {
            let (byte, next) = self.peek_from(self.at)?;
            let start = next - 1;
            self.at = next;
            match byte {
                b'\n' | b'\r' => {
                    gap = Gap::Margin;
                    continue;
                }
                b' ' | b'\t' | 0x0b | 0x0c | 0x1a => {}
                b'/' if self.eat_byte(b'/') => {
                    let rest = &self.bytes[self.at..];
                    self.at += memchr::memchr3(b'\n', b'\r', b'\\', rest).unwrap_or(rest.len());
                    self.skip_while(|byte| !matches!(byte, b'\n' | b'\r'));
                }
                b'/' if self.eat_byte(b'*') => self.skip_block_comment(start),
                // A byte order mark, and the no-break space that comes with text from web pages.
                0xef if self.bytes[next..].starts_with(&[0xbb, 0xbf]) => self.at += 2,
                0xc2 if self.bytes[start..].starts_with(&NO_BREAK_SPACE) => self.at += 1,
                _ => {
                    self.at = start;
                    return Some(gap);
                }
            }
            gap = if matches!(gap, Gap::Margin | Gap::Indent) { Gap::Indent } else { Gap::Space };
        }
    }

    fn skip_block_comment(&mut self, start: usize) {
        while let Some(byte) = self.eat(|_| true) {
            if byte == b'*' && self.eat_byte(b'/') {
                return;
            }
        }
        self.open_comment = Some(range(start, start + 1));
    }

    /// The fast path for most tokens: a name in ASCII, or punctuation that nothing can join.
    fn plain_token(&mut self) -> Option<TokenKind> {
        let rest = &self.bytes[self.at..];
        let (length, kind) = match rest.first()? {
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' => (1, TokenKind::Punctuation),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                let end = rest.iter().position(|it| !it.is_ascii_alphanumeric() && *it != b'_')?;
                (
                    Some(end).filter(|_| !matches!(rest[end], b'\\' | b'$' | 0x80..))?,
                    TokenKind::Name,
                )
            }
            _ => return None,
        };
        self.at += length;
        Some(kind)
    }

    fn token(&mut self) -> TokenKind {
        let in_name =
            |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
        let Some(first) = self.eat(|_| true) else { return TokenKind::Stray };
        let starts_fraction = first == b'.' && self.eat(|byte| byte.is_ascii_digit()).is_some();
        if first.is_ascii_digit() || starts_fraction {
            while !self.is_at_no_break_space()
                && let Some(byte) = self.eat(|byte| in_name(byte) || byte == b'.')
            {
                if matches!(byte, b'e' | b'E') {
                    self.eat(|byte| matches!(byte, b'+' | b'-'));
                } else if byte == b'.' {
                    // `1.#INF`
                    self.eat_pair(b'#', b'I');
                }
            }
            return TokenKind::Number;
        }
        if in_name(first) {
            loop {
                self.skip_while(|byte| in_name(byte) && byte != NO_BREAK_SPACE[0]);
                if self.is_at_no_break_space() || !self.eat_byte(NO_BREAK_SPACE[0]) {
                    return TokenKind::Name;
                }
            }
        }
        match first {
            b'"' => return self.quoted(first, TokenKind::String),
            b'\'' => return self.quoted(first, TokenKind::Character),
            b'<' | b'>' => {
                self.eat_byte(first);
                self.eat_byte(b'=');
            }
            b'+' | b'-' | b'&' | b'|' => _ = self.eat_byte(first) || self.eat_byte(b'='),
            b'*' | b'/' | b'%' | b'^' | b'!' | b'=' => _ = self.eat_byte(b'='),
            b':' | b'#' => _ = self.eat_byte(first),
            b'.' => self.eat_pair(b'.', b'.'),
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'?' | b'~' => {}
            _ => return TokenKind::Stray,
        }
        TokenKind::Punctuation
    }

    fn is_at_no_break_space(&self) -> bool {
        let next = self.peek_from(self.at);
        next.is_some_and(|(_, after)| self.bytes[after - 1..].starts_with(&NO_BREAK_SPACE))
    }

    fn eat_pair(&mut self, first: u8, second: u8) {
        let start = self.at;
        if !(self.eat_byte(first) && self.eat_byte(second)) {
            self.at = start;
        }
    }

    fn quoted(&mut self, quote: u8, kind: TokenKind) -> TokenKind {
        let on_line = |byte: u8| !matches!(byte, b'\n' | b'\r');
        while let Some(byte) = self.eat(on_line) {
            if byte == quote {
                return kind;
            }
            if byte == b'\\' {
                self.eat(on_line);
            }
        }
        TokenKind::Stray
    }
}
