//! What the annotations and pragmas of a unit say about the layout of its structs.

use super::code::{Code, keyword};
use crate::preprocess::{Preprocessed, integer_literal};
use crate::source::{Symbol, Token, Tokens, word};

/// No type is aligned more than this by itself, so this packing changes nothing.
const UNPACKED: u64 = 16;

/// Each annotation is listed with the token that followed it.
#[derive(Default)]
pub(super) struct Annotations {
    /// Where the operands start among the unit's tokens, once they have been put there.
    pub(super) code_end: Option<usize>,
    operands: Vec<Token>,
    /// The operand of each `alignas` and its kin. One that cannot be followed has none.
    alignments: Vec<(usize, Tokens)>,
    /// The packing from each pragma on. `None` if it is unknown.
    packings: Vec<(usize, Option<u64>)>,
    pushed: Vec<(String, Option<u64>)>,
}

impl Annotations {
    pub(super) fn add(
        &mut self,
        at: usize,
        name: Symbol,
        operand: &[Token],
        source: &Preprocessed,
    ) {
        if !matches!(name, keyword::ALIGNAS | keyword::DECLSPEC | keyword::ATTRIBUTE) {
            return;
        }
        let position = |text: &str| operand.iter().position(|it| it.symbol == Symbol::of(text));
        let alignment = match position("align").or_else(|| position("aligned")) {
            _ if name == keyword::ALIGNAS => Some(operand),
            Some(start) => {
                let end = operand.len() - usize::from(name == keyword::ATTRIBUTE);
                operand.get(start + 1..end)
            }
            None => position("packed").or_else(|| position("empty_bases")).map(|_| &[][..]),
        };
        if let Some(tokens) = alignment {
            let start = self.operands.len();
            self.operands.extend(tokens);
            self.alignments.push((at, start..self.operands.len()));
            self.operands
                .extend(operand.first().map(|it| Token { symbol: word::SEMICOLON, ..*it }));
        } else if name == keyword::DECLSPEC {
            let text = String::from_iter(operand.iter().map(|it| source.text(it)));
            self.add_pragma(at, &text.replace(['"', ' '], ""));
        }
    }

    pub(super) fn add_pragma(&mut self, at: usize, text: &str) {
        let Some(list) = text.strip_prefix("pack(").and_then(|it| it.strip_suffix(')')) else {
            return;
        };
        let mut packing = self.packings.last().map_or(Some(UNPACKED), |(_, it)| *it);
        let words = Vec::from_iter(list.split(','));
        let (label, size) = match words[..] {
            ["show"] => return,
            [""] => ("", Some("16")),
            ["push" | "pop"] => ("", None),
            ["push" | "pop", label, size] => (label, Some(size)),
            ["pop", label] if integer_literal(label).is_none() => (label, None),
            // A name after `push` may be a label, or a macro for a number.
            ["push", other] => (other, Some(other)),
            [.., size] => ("", Some(size)),
            [] => return,
        };
        if words[0] == "push" {
            self.pushed.push((label.to_owned(), packing));
        } else if words[0] == "pop"
            && let Some(last) = self.pushed.iter().rposition(|it| label.is_empty() || it.0 == label)
        {
            packing = self.pushed[last].1;
            self.pushed.truncate(last);
        }
        let stated = size.map(|it| integer_literal(it).filter(|it| it.is_power_of_two()));
        self.packings.push((at, stated.unwrap_or(packing)));
    }

    /// Puts the operands after the code, so that they can be evaluated like any other tokens.
    pub(super) fn append_operands(&mut self, tokens: &mut Vec<Token>) {
        self.code_end = Some(tokens.len());
        tokens.append(&mut self.operands);
    }
}

impl Code {
    /// The operands of the `alignas` that stood before one of these tokens.
    pub(crate) fn alignments(&self, range: Tokens) -> Vec<Tokens> {
        let (all, end) = (&self.annotations.alignments, self.len());
        let inside = all[all.partition_point(|(at, _)| *at < range.start)..].iter();
        let inside = inside.take_while(|(at, _)| *at < range.end);
        inside.map(|(_, operand)| end + operand.start..end + operand.end).collect()
    }

    /// The most that `#pragma pack` lets a member be aligned here. `None` if that is unknown.
    pub(crate) fn packing_at(&self, token: usize) -> Option<u64> {
        let all = &self.annotations.packings;
        let last = all[..all.partition_point(|(at, _)| *at <= token)].last();
        let packing = last.map_or(Some(UNPACKED), |(_, it)| *it)?;
        Some(if packing >= UNPACKED { u64::MAX } else { packing })
    }
}
