//! Tells which items an edit has changed, where it has changed only the bodies of functions.

use std::hash::BuildHasher;
use std::mem::discriminant;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::piece::Piece;
use super::{Extent, Outline};

/// What is left of an outline to compare a later one with.
pub(crate) struct ItemDigests {
    /// Each with the indices of its items.
    pieces: Vec<(Range<usize>, Arc<Piece>)>,
    wholes: Vec<u64>,
    heads: Vec<u64>,
}

impl ItemDigests {
    pub(crate) fn of(outline: &Outline<'_>) -> Self {
        let items = 0..outline.items.len();
        Self {
            pieces: pieces(outline),
            wholes: items.clone().map(|it| outline.digest(it, Extent::Whole)).collect(),
            heads: items.map(|it| heads(outline, it)).collect(),
        }
    }

    /// Those of the later outline, and the items whose bodies differ. `None` if anything else does.
    pub(crate) fn after(mut self, later: &Outline<'_>) -> Option<(Self, Vec<usize>)> {
        Some(()).filter(|()| later.items.len() == self.wholes.len())?;
        let earlier = std::mem::replace(&mut self.pieces, pieces(later));
        let is_new = |(items, piece): &&(Range<usize>, Arc<Piece>)| {
            let same = earlier.get(earlier.partition_point(|(it, _)| it.end <= items.start));
            same.is_none_or(|(then, old)| then != items || !Arc::ptr_eq(old, piece))
        };
        let mut edited = Vec::new();
        for item in self.pieces.iter().filter(is_new).flat_map(|(items, _)| items.clone()) {
            let whole = later.digest(item, Extent::Whole);
            if std::mem::replace(&mut self.wholes[item], whole) != whole {
                edited.push(Some(item).filter(|_| heads(later, item) == self.heads[item])?);
            }
        }
        Some((self, edited))
    }
}

fn pieces(outline: &Outline<'_>) -> Vec<(Range<usize>, Arc<Piece>)> {
    let mut end = 0;
    let numbered = outline.pieces.iter().map(|(_, piece)| {
        let start = end;
        end = outline.items.len().min(start + piece.items.len());
        (start..end, Arc::clone(piece))
    });
    numbered.collect()
}

fn heads(outline: &Outline<'_>, index: usize) -> u64 {
    let item = &outline.items[index];
    FxBuildHasher.hash_one((
        outline.digest(index, Extent::Heads),
        discriminant(&item.kind),
        item.name,
    ))
}
