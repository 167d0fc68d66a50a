//! Carries a unit's digests over an edit of bodies, so that only those of the edited functions and
//! of what leads to them are worked out again.
//!
//! Invariant: a digest that is carried over rests on no text that has changed.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Layer, Meanings, Progress};
use crate::shader::names::Names;
use crate::source::Symbol;
use crate::syntax::{Extent, ItemDigests};

/// Names that were typed once stay looked up, so all is worked out anew after this many edits.
const MAX_EDITS: usize = 256;

/// What the digests of a unit rest on.
pub(in crate::shader) struct Grounds {
    items: ItemDigests,
    /// A hash of the flags, and of what was declared without being asked for.
    setting: u64,
    edits: usize,
}

/// The digests of a unit that is gone.
pub(in crate::shader) struct Earlier {
    meanings: Meanings,
    grounds: Grounds,
    looked_up: FxHashSet<Symbol>,
}

impl Meanings {
    /// Like [`Self::new`], for a unit that is being edited.
    pub(in crate::shader) fn after(
        earlier: Option<Earlier>,
        names: &mut Names<'_>,
        flags: u64,
    ) -> Option<(Self, Grounds)> {
        let setting = (flags, &names.declared_by, &names.pervasive, &names.with_functions);
        let setting = FxBuildHasher.hash_one(setting);
        let earlier =
            earlier.filter(|it| it.grounds.setting == setting && it.grounds.edits < MAX_EDITS);
        let carried = earlier.and_then(|it| it.carried(names, flags));
        tracing::trace!(is_kept = carried.is_some(), "digests");
        carried.or_else(|| {
            let grounds = Grounds { items: ItemDigests::of(names.outline), setting, edits: 0 };
            Some((Self::new(names, flags)?, grounds))
        })
    }

    /// Call this only if no search was given up.
    pub(in crate::shader) fn into_earlier(self, grounds: Grounds, names: &Names<'_>) -> Earlier {
        Earlier { meanings: self, grounds, looked_up: names.looked_up.clone() }
    }
}

impl Earlier {
    fn carried(self, names: &mut Names<'_>, flags: u64) -> Option<(Meanings, Grounds)> {
        let Self { mut meanings, grounds, mut looked_up } = self;
        let (items, edited) = grounds.items.after(names.outline)?;
        meanings.layers[Extent::Whole as usize].forget(&edited);
        // Each unit numbers its types anew.
        meanings.layers.iter_mut().for_each(|it| it.types.clear());
        meanings.links = 0;
        looked_up.extend(&names.looked_up);
        names.looked_up = looked_up;
        meanings.find_common(names, flags)?;
        Some((meanings, Grounds { items, edits: grounds.edits + 1, ..grounds }))
    }
}

impl Layer {
    /// Forgets the digests of these items, and those of all that lead to one.
    fn forget(&mut self, edited: &[usize]) {
        let Self { progress, items, cycles, .. } = self;
        let mut reset = |it: &mut Progress| {
            if let Progress::Done(digest) = std::mem::replace(it, Progress::Unseen) {
                items.remove(&digest);
            }
        };
        edited.iter().for_each(|it| reset(&mut progress[*it]));
        cycles.retain(|cycle| {
            let is_done = |it: &u32| matches!(progress[*it as usize], Progress::Done(_));
            let holds = cycle.members.iter().all(is_done) && cycle.named.iter().all(is_done);
            if !holds {
                cycle.members.iter().for_each(|it| reset(&mut progress[*it as usize]));
            }
            holds
        });
    }
}
