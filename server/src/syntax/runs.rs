//! Splits a long block into runs of whole statements, so that an edit reparses one run.
//!
//! Where a run ends depends on its last statement alone, so an edit leaves the other runs as they
//! were. Long blocks inside a run are split in turn.

use super::brackets::Brackets;
use crate::source::{Token, Tokens, digest, word};

/// A block of fewer tokens is parsed whole.
const LONG_BLOCK: usize = 120;
/// Each run costs a call of the parser, so single statements would slow a first check down.
const STATEMENTS_PER_RUN: u64 = 4;

pub(super) struct Run {
    pub(super) tokens: Tokens,
    /// The long blocks directly inside it, with their braces, counted from its first token.
    pub(super) long_blocks: Vec<Tokens>,
}

/// The runs between the braces of `block`. `None` if it is short, or its braces do not enclose it.
pub(super) fn split(block: &[Token]) -> Option<Vec<Run>> {
    let brackets = (block.len() >= LONG_BLOCK).then(|| Brackets::pair(block))?;
    let end = brackets.closer(0).filter(|close| close + 1 == block.len())?;
    let (mut runs, mut long_blocks) = (Vec::new(), Vec::new());
    let (mut run_start, mut statement_start, mut at) = (1, 1, 1);
    let mut in_switch_head = false;
    while at < end {
        let symbol = block[at].symbol;
        let next = brackets.closer(at).unwrap_or(at) + 1;
        let is_block = symbol == word::OPEN_BRACE && next > at + 1 && starts_block(&block[at - 1]);
        // The cases of a `switch` mean nothing without it.
        if is_block && !in_switch_head && next - at >= LONG_BLOCK {
            long_blocks.push(at - run_start..next - run_start);
        }
        in_switch_head = symbol == word::SWITCH || in_switch_head && symbol == word::OPEN_PAREN;
        at = next;

        let may_go_on = matches!(block[at].symbol, word::ELSE | word::WHILE | word::SEMICOLON);
        let ends_statement = (is_block || symbol == word::SEMICOLON) && !may_go_on;
        let ends_run = || digest(&block[statement_start..at]).is_multiple_of(STATEMENTS_PER_RUN);
        if at == end || ends_statement && ends_run() {
            runs.push(Run { tokens: run_start..at, long_blocks: std::mem::take(&mut long_blocks) });
            run_start = at;
        }
        if ends_statement {
            statement_start = at;
        }
    }
    Some(runs)
}

/// Whether a brace after this token holds statements, and not values or members.
fn starts_block(previous: &Token) -> bool {
    matches!(
        previous.symbol,
        word::CLOSE_PAREN
            | word::ELSE
            | word::DO
            | word::SEMICOLON
            | word::OPEN_BRACE
            | word::CLOSE_BRACE
    )
}
