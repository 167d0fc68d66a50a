//! Renumbers a signature to follow resources that move.
//!
//! Invariant: whatever the host put in a parameter, or at an offset of a table, reaches the same
//! resource as before. A range is cut where only a part of it moves.

use std::num::NonZeroU32;

use text_size::TextRange;

use super::edit::TextEdit;
use super::generate::{count_text, range_text};
use super::model::{Clause, ClauseSource, RootSignature};
use super::syntax::Element;
use super::vocabulary::Key;
use crate::binding::{Count, RegisterRange, Slot};

/// Registers that get other numbers. Those of one change start from ranges that do not overlap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Relocation {
    pub(crate) from: Slot,
    pub(crate) to: Slot,
    /// No resource is there. The registers only make way for those that come.
    pub(crate) is_spare: bool,
}

/// A part of a clause, at its new registers.
#[derive(Clone, Copy)]
struct Piece {
    slot: Slot,
    /// How many of the clause's registers come before it.
    skipped: u32,
    is_moved: bool,
    is_spare: bool,
}

impl Clause {
    /// Its registers after the moves, if they stay together.
    pub(crate) fn relocated(&self, moves: &[Relocation]) -> Option<Slot> {
        if let [whole] = *self.pieces(moves)? { Some(whole.slot) } else { None }
    }

    fn pieces(&self, moves: &[Relocation]) -> Option<Vec<Piece>> {
        let (own, mut pieces) = (self.slot.range, Vec::<Piece>::new());
        let moves = Vec::from_iter(moves.iter().filter(|it| it.from.overlaps(self.slot)));
        let mut next = Some(own.lower());
        while let Some(first) = next.filter(|first| *first <= own.upper()) {
            let holder =
                moves.iter().find(|it| it.from.range.contains(RegisterRange::single(first)));
            let later = moves.iter().map(|it| it.from.range.lower()).filter(|lower| *lower > first);
            let last =
                holder.map(|it| it.from.range.upper()).or(later.min().map(|lower| lower - 1));
            let last = last.unwrap_or(u32::MAX).min(own.upper());
            let (space, lower) = holder.map_or((self.slot.space, Some(first)), |it| {
                (it.to.space, it.to.range.lower().checked_add(first - it.from.range.lower()))
            });
            let (lower, is_spare) = (lower?, holder.is_some_and(|it| it.is_spare));
            let goes_on = |it: &mut Piece| {
                (it.slot.space, it.slot.range.upper().checked_add(1), it.is_spare)
                    == (space, Some(lower), is_spare)
            };
            let before = pieces.pop_if(goes_on);
            let (lower, skipped) = before
                .map_or((lower, first - own.lower()), |it| (it.slot.range.lower(), it.skipped));
            let count = match last == u32::MAX && own.is_unbounded() {
                true => Count::Unbounded,
                false => Count::Bounded(NonZeroU32::MIN.checked_add(last - own.lower() - skipped)?),
            };
            let slot = Slot { space, range: RegisterRange::new(lower, count)?, ..self.slot };
            pieces.push(Piece { slot, skipped, is_moved: holder.is_some(), is_spare });
            next = last.checked_add(1);
        }
        Some(pieces)
    }
}

impl RootSignature {
    /// Gives the clauses the new registers in place of the old.
    pub(crate) fn relocate(&self, moves: &[Relocation]) -> Option<Vec<TextEdit>> {
        let mut edits = Vec::new();
        for clause in &self.clauses {
            let mut pieces = clause.pieces(moves)?;
            // The last piece decides where an appended range after it begins.
            let last = pieces.pop()?;
            pieces.retain(|piece| !piece.is_spare);
            pieces.push(last);
            let (first, element) = (pieces.first()?, self.element_of(clause)?);
            edits.extend(respell(clause, element, first)?);

            let mut more = String::new();
            for (before, piece) in pieces.iter().zip(&pieces[1..]) {
                let follows =
                    before.slot.range.count().get() == Some(piece.skipped - before.skipped);
                more += &self.further_range(clause, piece, !follows)?;
            }
            edits.extend((!more.is_empty()).then(|| TextEdit::insert(clause.range.end(), more)));
        }
        self.if_sound(in_order(edits))
    }

    /// Keeps the old registers for other shaders, and adds ranges that name the same descriptors.
    pub(crate) fn alias(&self, moves: &[Relocation]) -> Option<Vec<TextEdit>> {
        let mut edits = Vec::new();
        for clause in &self.clauses {
            for piece in clause.pieces(moves)?.iter().filter(|it| it.is_moved && !it.is_spare) {
                let table = self.parameters.get(clause.parameter()?)?;
                let last = self.clauses.get(table.clauses.end.checked_sub(1)?)?;
                edits.push(TextEdit::insert(
                    last.range.end(),
                    self.further_range(clause, piece, true)?,
                ));
            }
        }
        self.if_sound(in_order(edits))
    }

    /// The value of the clause's `space`, where it is written.
    pub(crate) fn space_range(&self, clause: &Clause) -> Option<TextRange> {
        Some(self.element_of(clause)?.argument(Key::Space)?.value_range)
    }

    fn element_of(&self, clause: &Clause) -> Option<&Element> {
        let start = clause.register_range.start();
        let outer = self.syntax.child_at(start)?;
        Some(outer.child_at(start).unwrap_or(outer))
    }

    /// With the comma before it.
    fn further_range(&self, clause: &Clause, piece: &Piece, has_offset: bool) -> Option<String> {
        let offset = offset_of(clause, piece)?;
        let offset = if has_offset { format!(", offset = {offset}") } else { String::new() };
        let flags = self.element_of(clause)?.argument(Key::RangeFlags);
        let flags = flags.map(|flags| format!(", {}", &self.text[flags.range])).unwrap_or_default();
        Some(format!(", {}", range_text(piece.slot, &(offset + &flags))))
    }
}

fn offset_of(clause: &Clause, piece: &Piece) -> Option<u64> {
    let ClauseSource::Table { offset, .. } = clause.source else { return None };
    Some(offset? + u64::from(piece.skipped))
}

/// Makes the clause's own text say its first piece.
fn respell(clause: &Clause, element: &Element, piece: &Piece) -> Option<Vec<TextEdit>> {
    let (old, new, mut edits) = (clause.slot, piece.slot, Vec::new());
    if old.range.lower() != new.range.lower() {
        let register = format!("{}{}", new.class.letter(), new.range.lower());
        edits.push(TextEdit::replace(clause.register_range, register));
    }
    let offset = if piece.skipped > 0 { Some(offset_of(clause, piece)?.to_string()) } else { None };
    let values = [
        (
            Key::DescriptorCount,
            (old.range.count() != new.range.count()).then(|| count_text(new.range.count().get())),
        ),
        (Key::Space, (old.space != new.space).then(|| new.space.to_string())),
        (Key::Offset, offset),
    ];
    edits.extend(values.into_iter().filter_map(|(key, value)| {
        Some(match element.argument(key) {
            Some(argument) => TextEdit::replace(argument.value_range, value?),
            None => TextEdit::insert(
                clause.register_range.end(),
                format!(", {} = {}", key.name(), value?),
            ),
        })
    }));
    Some(edits)
}

/// Insertions at one place become one.
fn in_order(mut edits: Vec<TextEdit>) -> Vec<TextEdit> {
    edits.sort_by_key(|edit| edit.range.start());
    edits.dedup_by(|next, kept| {
        let is_joined = next.range.is_empty() && next.range == kept.range;
        kept.text.extend(is_joined.then_some(&*next.text));
        is_joined
    });
    edits
}
