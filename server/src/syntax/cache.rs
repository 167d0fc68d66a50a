//! Parse results by the content of their tokens, shared between threads, edits and units.

use super::body::{Expression, Statement};
use super::lower_body::{Lowered, Statements};
use super::lower_declarations::Parsed;
use super::piece::Piece;
use crate::source::Table;

#[derive(Default)]
pub(crate) struct ParseCache {
    pub(super) pieces: Table<Piece>,
    pub(super) items: Table<Parsed>,
    pub(super) bodies: Table<Lowered<Statement>>,
    pub(super) runs: Table<Lowered<Statements>>,
    pub(super) expressions: Table<Lowered<Expression>>,
}
