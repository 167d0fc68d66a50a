//! Finds claims that share a register and an audience.

use std::collections::BTreeMap;

use super::{Slot, SlotIndex};

/// Who sees a claim, such as the stages of a pipeline. Claims that no one sees together may share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Audience(u32);

impl Audience {
    pub(crate) const ALL: Self = Self(u32::MAX);

    /// The audience of one member, numbered below 32.
    pub(crate) fn one(member: u32) -> Self {
        Self(1 << member)
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub(crate) slot: Slot,
    pub(crate) audience: Audience,
}

/// Two indices into the claims, with `earlier < later`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Overlap {
    pub(crate) earlier: usize,
    pub(crate) later: usize,
}

/// Every overlapping pair, lazily, ordered by class, space and the first register they share.
///
/// A sweep upwards keeps the claims that are still open. They are kept by audience, so each one
/// that is looked at either yields a pair or is closed for good.
pub(crate) fn overlaps(claims: &[Claim]) -> impl Iterator<Item = Overlap> {
    let mut order: Vec<usize> = (0..claims.len()).collect();
    order.sort_by_key(|&index| claims[index].slot);
    let mut open = BTreeMap::<Audience, Vec<usize>>::new();
    order.into_iter().flat_map(move |index| {
        let Claim { slot, audience } = claims[index];
        let mut pairs = Vec::new();
        for (_, others) in open.iter_mut().filter(|(other, _)| other.meets(audience)) {
            others.retain(|&other| claims[other].slot.overlaps(slot));
            let pair = |&other| Overlap { earlier: index.min(other), later: index.max(other) };
            pairs.extend(others.iter().map(pair));
        }
        open.entry(audience).or_default().push(index);
        pairs
    })
}

/// One pair for each claim that overlaps an earlier one, in the order of the claims.
pub(crate) fn first_overlaps(claims: &[Claim]) -> Vec<Overlap> {
    let mut seen = BTreeMap::<Audience, SlotIndex>::new();
    let mut pairs = Vec::new();
    for (later, &Claim { slot, audience }) in claims.iter().enumerate() {
        let met = seen.iter().filter(|(other, _)| other.meets(audience));
        let earlier = met.filter_map(|(_, slots)| slots.overlapping(slot)).min();
        pairs.extend(earlier.map(|earlier| Overlap { earlier, later }));
        seen.entry(audience).or_default().insert(slot, later);
    }
    pairs
}
