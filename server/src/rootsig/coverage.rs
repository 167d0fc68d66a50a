//! Which clause feeds a resource.

use super::model::RootSignature;
use crate::binding::{RegisterRange, Slot};
use crate::options::Stage;

/// Each variant holds an index into [`RootSignature::clauses`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    Covered(usize),
    /// The clause would cover it but for its visibility.
    Hidden(usize),
    /// `nearest` is of the same class and space, and one that the stage sees if there is any.
    Unbound {
        nearest: Option<usize>,
    },
}

impl RootSignature {
    /// One clause must hold the whole slot, as adjacent ranges do not add up. An unbounded array
    /// needs only its first register. `DENY` flags play no part: see [`Self::denies`].
    pub(crate) fn coverage(&self, slot: Slot, stage: Stage) -> Coverage {
        let first = RegisterRange::single(slot.range.lower());
        let needed = if slot.range.is_unbounded() { Slot { range: first, ..slot } } else { slot };
        let is_hidden = |clause: usize| !self.clauses[clause].visibility.sees(stage);
        let covering = self.by_visibility.values().filter_map(|slots| slots.covering(needed));
        match covering.min_by_key(|&clause| (is_hidden(clause), clause)) {
            Some(clause) if is_hidden(clause) => Coverage::Hidden(clause),
            Some(clause) => Coverage::Covered(clause),
            None => {
                let neighbors =
                    self.by_visibility.values().flat_map(|slots| slots.neighbors(needed));
                let nearest = neighbors.min_by_key(|&clause| {
                    let distance = distance(self.clauses[clause].slot.range, needed.range);
                    (is_hidden(clause), distance, clause)
                });
                Coverage::Unbound { nearest }
            }
        }
    }
}

/// Zero for ranges that overlap.
fn distance(first: RegisterRange, second: RegisterRange) -> u32 {
    first.lower().max(second.lower()).saturating_sub(first.upper().min(second.upper()))
}
