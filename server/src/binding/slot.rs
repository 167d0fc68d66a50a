//! Where something is bound: a class, a space and a run of registers that is never empty.

use std::fmt;
use std::num::NonZeroU32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Class {
    ConstantBuffer,
    ShaderResource,
    UnorderedAccess,
    Sampler,
}

impl Class {
    pub(crate) const ALL: [Self; 4] =
        [Self::ConstantBuffer, Self::ShaderResource, Self::UnorderedAccess, Self::Sampler];

    pub(crate) fn letter(self) -> char {
        match self {
            Self::ConstantBuffer => 'b',
            Self::ShaderResource => 't',
            Self::UnorderedAccess => 'u',
            Self::Sampler => 's',
        }
    }

    /// The class of a lower-case register letter.
    pub(crate) fn from_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|class| class.letter() == letter)
    }

    pub(crate) fn abbreviation(self) -> &'static str {
        match self {
            Self::ConstantBuffer => "CBV",
            Self::ShaderResource => "SRV",
            Self::UnorderedAccess => "UAV",
            Self::Sampler => "Sampler",
        }
    }
}

/// How many registers something takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Count {
    Bounded(NonZeroU32),
    Unbounded,
}

impl Count {
    pub(crate) const ONE: Self = Self::Bounded(NonZeroU32::MIN);

    /// The number of registers, or `None` if unbounded.
    pub(crate) fn get(self) -> Option<u32> {
        match self {
            Self::Bounded(count) => Some(count.get()),
            Self::Unbounded => None,
        }
    }
}

/// An inclusive run of registers: `Texture2D a[4] : register(t2)` holds `2..=5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RegisterRange {
    lower: u32,
    count: Count,
}

impl RegisterRange {
    /// Returns `None` if the run would pass the last register.
    pub(crate) fn new(lower: u32, count: Count) -> Option<Self> {
        let fits = count.get().is_none_or(|count| lower.checked_add(count - 1).is_some());
        fits.then_some(Self { lower, count })
    }

    pub(crate) fn single(register: u32) -> Self {
        Self { lower: register, count: Count::ONE }
    }

    pub(crate) fn lower(self) -> u32 {
        self.lower
    }

    /// The last register held. An unbounded range holds all of them from its first up.
    pub(crate) fn upper(self) -> u32 {
        self.count.get().map_or(u32::MAX, |count| self.lower + (count - 1))
    }

    pub(crate) fn count(self) -> Count {
        self.count
    }

    pub(crate) fn is_unbounded(self) -> bool {
        self.count == Count::Unbounded
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.lower <= other.upper() && other.lower <= self.upper()
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.lower <= other.lower && other.upper() <= self.upper()
    }
}

/// Ordered by class, then space, then first register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot {
    pub(crate) class: Class,
    pub(crate) space: u32,
    pub(crate) range: RegisterRange,
}

impl Slot {
    /// Whether the registers of both are numbered in the same class and space.
    pub(crate) fn shares_lane(self, other: Self) -> bool {
        self.class == other.class && self.space == other.space
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.shares_lane(other) && self.range.overlaps(other.range)
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = self.class.letter();
        write!(formatter, "{letter}{}", self.range.lower)?;
        match self.range.count {
            Count::ONE => {}
            Count::Bounded(_) => write!(formatter, "..{letter}{}", self.range.upper())?,
            Count::Unbounded => formatter.write_str("..")?,
        }
        match self.space {
            0 => Ok(()),
            space => write!(formatter, " in space{space}"),
        }
    }
}
