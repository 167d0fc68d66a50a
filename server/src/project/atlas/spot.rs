//! One way to name a place under both APIs.

use std::fmt;

use crate::binding::{Class, RegisterRange, Slot};
use crate::options::SetBinding;

/// What is numbered together: a class of registers in a space, or the bindings of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum LaneId {
    Registers { space: u32, class: Class },
    Set(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Spot {
    pub(super) lane: LaneId,
    pub(super) range: RegisterRange,
}

impl From<Slot> for Spot {
    fn from(Slot { class, space, range }: Slot) -> Self {
        Self { lane: LaneId::Registers { space, class }, range }
    }
}

impl From<SetBinding> for Spot {
    fn from(SetBinding { set, binding }: SetBinding) -> Self {
        Self { lane: LaneId::Set(set), range: RegisterRange::single(binding) }
    }
}

impl LaneId {
    pub(super) fn letter(self) -> Option<char> {
        if let Self::Registers { class, .. } = self { Some(class.letter()) } else { None }
    }

    /// The number of the space or of the set.
    pub(super) fn space(self) -> u32 {
        let (Self::Registers { space, .. } | Self::Set(space)) = self;
        space
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lane, self.range) {
            (LaneId::Registers { space, class }, range) => {
                write!(formatter, "{}, space{space}", Slot { class, space: 0, range })
            }
            (LaneId::Set(set), range) => write!(formatter, "set {set}, binding {}", range.lower()),
        }
    }
}
