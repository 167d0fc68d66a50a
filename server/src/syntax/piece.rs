//! Cuts a unit piece by piece, so that a header which many units read alike is cut once.
//!
//! Invariant: the items are those that cutting the whole unit would give. A piece stands alone only
//! if it ends between two items and has no damage, and the last piece has all the damage.

use std::sync::Arc;

use super::cut::{Damage, Item, MAX_ITEMS, cut};
use super::facts::Facts;
use crate::preprocess::Preprocessed;
use crate::source::{Table, mix};

/// The items of a run of tokens. Indices count from its start.
pub(super) struct Piece {
    pub(super) items: Vec<(Item, Facts)>,
    pub(super) damage: Vec<Damage>,
}

/// Each piece, with its first token.
pub(super) fn pieces(source: &Preprocessed, known: &Table<Piece>) -> Vec<(usize, Arc<Piece>)> {
    // Where a piece may end, with the digest of the passage that ends there.
    let mut ends = Vec::new();
    for (tokens, digest) in source.passages.iter().filter(|(tokens, _)| !tokens.is_empty()) {
        let is_adjacent = ends.last().map_or(0, |(end, _)| *end) == tokens.start;
        ends.extend((!is_adjacent).then_some((tokens.start, None)));
        ends.push((tokens.end, Some(*digest)));
    }
    if ends.last().is_none_or(|(end, _)| *end < source.tokens.len()) {
        ends.push((source.tokens.len(), None));
    }
    let (mut all, mut start, mut rest, mut count) = (Vec::new(), 0, &ends[..], 1);
    let mut items = 0;
    while let Some(&(end, _)) = rest.get(count - 1).filter(|_| items <= MAX_ITEMS) {
        let make = || {
            let (items, damage) = cut(source, start..end);
            Piece { items: items.into_iter().map(|it| (it, Facts::default())).collect(), damage }
        };
        let piece = match rest[..count].iter().try_fold(0, |key, (_, it)| Some(mix(key, (*it)?))) {
            Some(key) => known
                .find(key)
                .unwrap_or_else(|| known.keep(key, make(), (end - start) / 2, source.tokens.len())),
            None => Arc::new(make()),
        };
        if piece.damage.is_empty() || count == rest.len() {
            items += piece.items.len();
            all.push((start, piece));
            (start, rest, count) = (end, &rest[count..], 1);
        } else {
            count = rest.len().min(2 * count);
        }
    }
    all
}
