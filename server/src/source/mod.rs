//! Files, their tokens, places in them, and the one trait through which the analysis gets them.
//!
//! Invariant: a [`Location`] keeps the text that it was found in, so it stays right however the
//! file changes afterwards.

mod cancel;
mod file;
mod includes;
mod lexer;
mod shift;
mod sketch;
mod symbol;
mod table;
mod token;

pub(crate) use cancel::{Cancel, Cancelled};
pub(crate) use file::{Location, SourceFile, TOOL};
pub(crate) use includes::{Files, Include, IncludeError, MAX_FILE_BYTES, Shortlist};
pub(crate) use lexer::{Lexed, MAX_FILE_TOKENS, continuation, join_lines, lex};
pub(crate) use shift::{Mover, Placed, Shift, placed};
pub(crate) use sketch::{Piece, Shape, SketchItem, Traits, closes_code, opens_code};
pub(crate) use symbol::{Symbol, mix, word};
pub(crate) use table::Table;
pub(crate) use token::{Gap, Token, TokenKind, Tokens, digest};
