//! Rewrites a function body into the plain part of C that tree-sitter-hlsl reads without doubt.
//!
//! That grammar is C++'s. It cannot know which names are types, and it lacks statement attributes.
//! So each type becomes `int` and every other name one short word, with its scopes and template
//! arguments, and attributes are left out. The lowering reads the real tokens back by row.

use super::brackets::Brackets;
use super::numeric::builtin_numeric;
use super::path::{Qualifiers, template_arguments_end};
use crate::preprocess::Preprocessed;
use crate::source::{Symbol, Token, TokenKind, Tokens, word};

const STATEMENTS_WITH_ATTRIBUTES: [Symbol; 5] =
    [word::FOR, word::WHILE, word::DO, word::IF, word::SWITCH];

/// What the tokens are, and so what must stand around them to make a function.
#[derive(Clone, Copy)]
pub(super) enum Frame {
    Block,
    Statements,
    Expression,
}

#[derive(Default)]
pub(super) struct Respelled {
    pub(super) text: String,
    /// The tokens behind each row.
    pub(super) rows: Vec<Tokens>,
}

impl Respelled {
    /// The frame takes the first and the last row. The blocks of `left_out`, in order, are emptied.
    pub(super) fn new<'t>(
        source: &Preprocessed,
        tokens: &[Token],
        frame: Frame,
        left_out: impl Iterator<Item = &'t Tokens>,
    ) -> Self {
        let (before, mut previous, after) = match frame {
            Frame::Block => ("void f()", word::CLOSE_PAREN, ""),
            Frame::Statements => ("void f(){", word::OPEN_BRACE, "}"),
            Frame::Expression => ("void f(){x=", word::OPEN_PAREN, ";}"),
        };
        let speller = Speller { tokens, brackets: Brackets::pair(tokens) };
        let mut respelled = Self::default();
        respelled.push(before, 0..0);
        let (mut at, mut left_out, mut added_block_end) = (0, left_out.peekable(), None);
        let mut added_parenthesis_ends = Vec::new();
        while let Some(token) = tokens.get(at) {
            let (end, spelling) = match left_out.next_if(|block| block.start <= at) {
                Some(block) if block.start == at => (block.end, Spelling::As("{;}")),
                _ => speller.piece(at, previous),
            };
            // The grammar wants braces around the declaration in `if (a) float b;`.
            if spelling == TYPE
                && matches!(previous, word::CLOSE_PAREN | word::ELSE | word::DO)
                && added_block_end.is_none()
            {
                respelled.push("{", at..at);
                added_block_end = Some(speller.statement_end(at));
            }
            match spelling {
                Spelling::Omitted => {}
                Spelling::Unchanged => respelled.push(&source.text(token), at..end),
                Spelling::As(text) => respelled.push(text, at..end),
            }
            // The grammar reads `(a = 1, b)` only as `((a = 1), b)`.
            if token.symbol == word::OPEN_PAREN
                && previous != word::FOR
                && let Some(comma) = speller.comma_after_assignment(end)
            {
                respelled.push("(", end..end);
                added_parenthesis_ends.push(comma);
            }
            if spelling != Spelling::Omitted {
                previous = tokens[end - 1].symbol;
            }
            at = end;
            while added_parenthesis_ends.pop_if(|end| *end <= at).is_some() {
                respelled.push(")", at..at);
            }
            if added_block_end.take_if(|end| *end <= at).is_some() {
                respelled.push("}", at..at);
            }
        }
        respelled.push(after, at..at);
        respelled
    }

    fn push(&mut self, text: &str, tokens: Tokens) {
        self.text += text;
        self.text.push('\n');
        self.rows.push(tokens);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    Omitted,
    Unchanged,
    As(&'static str),
}

const TYPE: Spelling = Spelling::As("int");

struct Speller<'a> {
    tokens: &'a [Token],
    brackets: Brackets,
}

impl Speller<'_> {
    fn is(&self, index: usize, symbol: Symbol) -> bool {
        self.tokens.get(index).is_some_and(|token| token.symbol == symbol)
    }

    fn is_name(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(Token::is_name)
    }

    /// The end of the piece that starts at `at`, and how to write it.
    fn piece(&self, at: usize, previous: Symbol) -> (usize, Spelling) {
        let token = &self.tokens[at];
        let starts_statement =
            matches!(previous, word::SEMICOLON | word::OPEN_BRACE | word::CLOSE_BRACE);
        let spelling = match token.symbol {
            word::OPEN_BRACKET => match self.brackets.closer(at) {
                Some(close) if starts_statement || self.precedes_statement(close + 1) => {
                    return (close + 1, Spelling::Omitted);
                }
                _ => Spelling::Unchanged,
            },
            word::COLON if self.is(at + 1, word::REGISTER) => {
                return (self.brackets.closer(at + 2).unwrap_or(at) + 1, Spelling::Omitted);
            }
            _ if starts_statement && self.declares_type(at) => {
                return (self.statement_end(at), Spelling::As(";"));
            }
            // Or `f() { {} }` could be a variable with its value.
            word::OPEN_BRACE if starts_statement && self.is(at + 1, word::CLOSE_BRACE) => {
                Spelling::As("{;")
            }
            word::TEMPLATE => Spelling::Omitted,
            word::IF
            | word::ELSE
            | word::FOR
            | word::WHILE
            | word::DO
            | word::SWITCH
            | word::CASE
            | word::DEFAULT
            | word::BREAK
            | word::CONTINUE
            | word::RETURN
            | word::DISCARD
            | word::TYPEDEF => Spelling::Unchanged,
            // These have the precedence of the originals, but cannot be part of a type.
            word::STAR => Spelling::As("/"),
            word::LESS | word::GREATER => Spelling::As("<="),
            // A macro such as `UNROLL` that is not defined can only be an attribute.
            _ if token.is_name() && self.precedes_statement(self.call_end(at)) => {
                return (self.call_end(at), Spelling::Omitted);
            }
            _ if token.is_name() || token.symbol == word::SCOPE => {
                return self.name(at, previous, starts_statement);
            }
            _ if token.kind == TokenKind::String
                && at > 0
                && self.tokens[at - 1].kind == token.kind =>
            {
                Spelling::Omitted
            }
            _ if token.kind == TokenKind::Punctuation => Spelling::Unchanged,
            _ if token.kind == TokenKind::Stray => Spelling::As("@"),
            _ => Spelling::As("0"),
        };
        (at + 1, spelling)
    }

    /// The first comma of the list that starts here, if an assignment stands before it.
    fn comma_after_assignment(&self, mut at: usize) -> Option<usize> {
        let (end, mut assigns) = (self.brackets.closer(at.checked_sub(1)?)?, false);
        while at < end && !self.is(at, word::COMMA) {
            assigns |= self.tokens[at].assigns();
            at = self.brackets.closer(at).unwrap_or(at) + 1;
        }
        (assigns && at < end).then_some(at)
    }

    /// Whether the statement defines a struct or an enum, or is a `using`. Those are left opaque.
    fn declares_type(&self, mut at: usize) -> bool {
        while self.tokens.get(at).is_some_and(|token| {
            token.symbol == word::TYPEDEF || Qualifiers::of(token.symbol).is_some()
        }) {
            at += 1;
        }
        let has_members = || {
            (1..=2).any(|ahead| {
                self.is(at + ahead, word::OPEN_BRACE) || self.is(at + ahead, word::COLON)
            })
        };
        self.is(at, word::USING)
            || self.is(at, word::ENUM)
            || (self.is(at, word::STRUCT) || self.is(at, word::CLASS)) && has_members()
    }

    fn precedes_statement(&self, mut at: usize) -> bool {
        // A few attributes may stand in a row; a long run of brackets is a run of indices.
        for _ in 0..4 {
            match self.brackets.closer(at).filter(|_| self.is(at, word::OPEN_BRACKET)) {
                Some(close) => at = close + 1,
                None => break,
            }
        }
        STATEMENTS_WITH_ATTRIBUTES.iter().any(|keyword| self.is(at, *keyword))
    }

    /// The index after a name and its arguments, if it has any.
    fn call_end(&self, name: usize) -> usize {
        self.brackets
            .closer(name + 1)
            .filter(|_| self.is(name + 1, word::OPEN_PAREN))
            .unwrap_or(name)
            + 1
    }

    fn statement_end(&self, mut at: usize) -> usize {
        while at + 1 < self.tokens.len() && !self.is(at, word::SEMICOLON) {
            at = self.brackets.closer(at).unwrap_or(at + 1);
        }
        at + 1
    }

    fn after_qualifiers(&self, mut at: usize) -> usize {
        while self.tokens.get(at).is_some_and(|token| {
            token.symbol == word::STRUCT || Qualifiers::of(token.symbol).is_some()
        }) {
            at += 1;
        }
        at
    }

    fn name(&self, start: usize, previous: Symbol, starts_statement: bool) -> (usize, Spelling) {
        let first = self.after_qualifiers(start);
        let in_for = previous == word::OPEN_PAREN && start >= 2 && self.is(start - 2, word::FOR);
        let may_declare = starts_statement
            || in_for
            || first > start
            || matches!(previous, word::TYPEDEF | word::COLON);
        // `unsigned` is a type by itself.
        let names_type = || {
            self.is_name(first + 1)
                || self.is(first, word::SCOPE)
                || [word::LESS, word::SCOPE, word::CLOSE_PAREN]
                    .iter()
                    .any(|next| self.is(first + 1, *next))
                || self
                    .tokens
                    .get(first)
                    .is_some_and(|token| builtin_numeric(token.symbol).is_some())
        };
        if first > start && !names_type() {
            return (first, TYPE);
        }
        let path_end = self.path_end(first, may_declare).min(self.tokens.len());
        let end = self.after_qualifiers(path_end);
        let spelling = if self.is_name(end) {
            TYPE
        } else if previous == word::OPEN_PAREN && self.is(end, word::CLOSE_PAREN) {
            if self.is_cast(start, first, end) { TYPE } else { Spelling::As("this") }
        } else if self.is(end, word::OPEN_PAREN) && previous != word::DOT {
            // Or `f(x);` could declare `x`.
            Spelling::As("this")
        } else {
            Spelling::As("x")
        };
        (end, spelling)
    }

    fn path_end(&self, mut at: usize, may_declare: bool) -> usize {
        loop {
            at += usize::from(self.is(at, word::SCOPE));
            at += usize::from(self.is(at, word::TEMPLATE)) + 1;
            if self.is(at, word::LESS)
                && let Some(end) = template_arguments_end(self.tokens, at)
            {
                let continues = [word::OPEN_PAREN, word::CLOSE_PAREN, word::SCOPE]
                    .iter()
                    .any(|next| self.is(end, *next));
                if continues || may_declare && self.is_name(end) {
                    at = end;
                }
            }
            if !self.is(at, word::SCOPE) {
                return at;
            }
        }
    }

    /// Whether the name from `start` to `end`, which is alone in parentheses, casts what follows.
    fn is_cast(&self, start: usize, first: usize, end: usize) -> bool {
        let before = start.checked_sub(2).map(|index| &self.tokens[index]);
        let is_argument = before.is_some_and(|token| {
            token.is_name()
                && !matches!(token.symbol, word::RETURN | word::ELSE | word::DO | word::CASE)
        });
        let Some(next) = self.tokens.get(end + 1).filter(|_| !is_argument) else { return false };
        next.kind != TokenKind::Punctuation
            || matches!(next.symbol, word::OPEN_PAREN | word::NOT | word::TILDE | word::SCOPE)
            || !matches!(next.symbol, word::CLOSE_PAREN | word::SEMICOLON)
                && builtin_numeric(self.tokens[first].symbol).is_some()
    }
}
