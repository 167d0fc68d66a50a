//! The token that flows from the lexer to the parsers.

use std::ops::Range;

use text_size::TextRange;

use super::{Symbol, mix, word};

const ASSIGNMENTS: [Symbol; 11] = [
    word::ASSIGN,
    Symbol::of("+="),
    Symbol::of("-="),
    Symbol::of("*="),
    Symbol::of("/="),
    Symbol::of("%="),
    Symbol::of("&="),
    Symbol::of("|="),
    Symbol::of("^="),
    Symbol::of("<<="),
    Symbol::of(">>="),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Name,
    Number,
    String,
    Character,
    Punctuation,
    /// A quote that its line does not close, or a character that HLSL has no use for.
    Stray,
}

/// What stands between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    None,
    Space,
    /// The token is the first on an indented line.
    Indent,
    /// The token is in the first column.
    Margin,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) symbol: Symbol,
    /// Its bytes in the file that spells it.
    pub(crate) range: TextRange,
    /// The macro call that produced it, as the preprocessor numbers them; 0 where it was typed.
    pub(crate) expansion: u32,
    /// The file that spells it, as the preprocessor numbers them.
    pub(crate) file: u16,
    pub(crate) kind: TokenKind,
    pub(crate) gap: Gap,
}

/// A run of tokens, by their indices.
pub(crate) type Tokens = Range<usize>;

impl Token {
    pub(crate) fn is_name(&self) -> bool {
        self.kind == TokenKind::Name
    }

    /// Whether it is `=`, `+=` or the like.
    pub(crate) fn assigns(&self) -> bool {
        ASSIGNMENTS.contains(&self.symbol)
    }

    pub(crate) fn opens_bracket(&self) -> bool {
        matches!(self.symbol, word::OPEN_PAREN | word::OPEN_BRACKET | word::OPEN_BRACE)
    }

    pub(crate) fn starts_line(&self) -> bool {
        matches!(self.gap, Gap::Indent | Gap::Margin)
    }
}

/// A hash that is equal for runs of the same spellings, wherever they stand.
pub(crate) fn digest(tokens: &[Token]) -> u64 {
    tokens.iter().fold(0, |hash, token| mix(hash, token.symbol.bits()))
}
