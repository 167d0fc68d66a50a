//! The taken registers of one class and space, and the gaps between them.
//!
//! The registers are halved again and again, but only where a block is partly taken. Each such
//! block knows its longest free run, so a search skips any number of gaps that are too small.

use std::num::NonZeroU32;
use std::ops::Range;

use super::{Count, RegisterRange};

/// Half-open and in 64 bits, so that the end of the last register can be written down.
type Extent = Range<u64>;

const EVERYTHING: Extent = 0..1 << u32::BITS;

#[derive(Clone, Debug, Default)]
pub(crate) struct Occupancy {
    root: Block,
}

impl Occupancy {
    /// Takes the registers, whether or not some are taken already.
    pub(crate) fn insert(&mut self, range: RegisterRange) {
        self.root.take(&EVERYTHING, &(range.lower().into()..u64::from(range.upper()) + 1));
    }

    pub(crate) fn is_free(&self, range: RegisterRange) -> bool {
        self.next_taken(range.lower()).is_none_or(|taken| taken > range.upper())
    }

    /// The gaps, lowest first. One that reaches the last register is unbounded.
    pub(crate) fn free(&self) -> impl Iterator<Item = RegisterRange> {
        let gap_from = |from| {
            let lower = self.first_fit(Count::ONE, from)?.lower();
            let count = self.next_taken(lower).and_then(|taken| NonZeroU32::new(taken - lower));
            RegisterRange::new(lower, count.map_or(Count::Unbounded, Count::Bounded))
        };
        std::iter::successors(gap_from(0), move |gap| gap_from(gap.upper().checked_add(1)?))
    }

    /// The lowest free run at or above `from`. An unbounded one starts above everything taken.
    pub(crate) fn first_fit(&self, count: Count, from: u32) -> Option<RegisterRange> {
        let lower = match count.get() {
            Some(count) => self.root.find_run(&EVERYTHING, from.into(), count.into(), &mut 0)?,
            None => (EVERYTHING.end - self.root.runs(&EVERYTHING).trailing).max(from.into()),
        };
        RegisterRange::new(lower.try_into().ok()?, count)
    }

    /// The lowest free run inside `within`. An unbounded one need only start there, which is all
    /// that a root signature has to cover.
    pub(crate) fn first_fit_within(
        &self,
        count: Count,
        within: RegisterRange,
    ) -> Option<RegisterRange> {
        let fit = self.first_fit(count, within.lower())?;
        let last_needed = if fit.is_unbounded() { fit.lower() } else { fit.upper() };
        (last_needed <= within.upper()).then_some(fit)
    }

    fn next_taken(&self, from: u32) -> Option<u32> {
        self.root.next_taken(&EVERYTHING, from.into())?.try_into().ok()
    }
}

impl FromIterator<RegisterRange> for Occupancy {
    fn from_iter<Ranges: IntoIterator<Item = RegisterRange>>(ranges: Ranges) -> Self {
        let mut occupancy = Self::default();
        ranges.into_iter().for_each(|range| occupancy.insert(range));
        occupancy
    }
}

#[derive(Clone, Debug, Default)]
enum Block {
    #[default]
    Free,
    Taken,
    Mixed(FreeRuns, Box<[Block; 2]>),
}

/// The lengths of a block's free runs.
#[derive(Clone, Copy, Debug, Default)]
struct FreeRuns {
    leading: u64,
    longest: u64,
    trailing: u64,
}

impl Block {
    fn runs(&self, extent: &Extent) -> FreeRuns {
        let size = extent.end - extent.start;
        match self {
            Self::Free => FreeRuns { leading: size, longest: size, trailing: size },
            Self::Taken => FreeRuns::default(),
            Self::Mixed(runs, _) => *runs,
        }
    }

    fn take(&mut self, extent: &Extent, taken: &Extent) {
        if taken.end <= extent.start || extent.end <= taken.start {
            return;
        }
        let mut blocks = match std::mem::replace(self, Self::Taken) {
            _ if taken.start <= extent.start && extent.end <= taken.end => return,
            Self::Taken => return,
            Self::Free => Box::default(),
            Self::Mixed(_, blocks) => blocks,
        };
        let [low, high] = &mut *blocks;
        let [low_extent, high_extent] = halves(extent);
        low.take(&low_extent, taken);
        high.take(&high_extent, taken);
        let (below, above) = (low.runs(&low_extent), high.runs(&high_extent));
        let middle = below.trailing + above.leading;
        let runs = FreeRuns {
            leading: if matches!(low, Self::Free) { middle } else { below.leading },
            longest: middle.max(below.longest).max(above.longest),
            trailing: if matches!(high, Self::Free) { middle } else { above.trailing },
        };
        if runs.longest > 0 {
            *self = Self::Mixed(runs, blocks);
        }
    }

    /// The start of the first free run of `size` at or above `from`. `carried` is the length of
    /// the free run that ends where this block starts, and is updated for the next block.
    fn find_run(&self, extent: &Extent, from: u64, size: u64, carried: &mut u64) -> Option<u64> {
        if extent.end <= from {
            return None;
        }
        let start = extent.start.max(from);
        let runs = self.runs(&(start..extent.end));
        match self {
            Self::Mixed(_, blocks) if extent.start < from || runs.longest >= size => blocks
                .iter()
                .zip(halves(extent))
                .find_map(|(block, half)| block.find_run(&half, from, size, carried)),
            _ if *carried + runs.leading >= size => Some(start - *carried),
            _ => {
                *carried = runs.trailing + if matches!(self, Self::Free) { *carried } else { 0 };
                None
            }
        }
    }

    fn next_taken(&self, extent: &Extent, from: u64) -> Option<u64> {
        match self {
            _ if extent.end <= from => None,
            Self::Free => None,
            Self::Taken => Some(extent.start.max(from)),
            Self::Mixed(_, blocks) => blocks
                .iter()
                .zip(halves(extent))
                .find_map(|(block, half)| block.next_taken(&half, from)),
        }
    }
}

fn halves(extent: &Extent) -> [Extent; 2] {
    let middle = extent.start.midpoint(extent.end);
    [extent.start..middle, middle..extent.end]
}
