//! A call by which the host fills a part of a layout.

use super::StageFlags;
use crate::binding::Class;
use crate::source::Location;

/// `data` is the `{` of the struct that constants are copied from, if they start at offset 0.
#[derive(Clone)]
pub(crate) enum Command {
    /// `SetGraphicsRoot...` or `SetComputeRoot...`
    SetRoot { index: u32, argument: RootArgument, site: Location, data: Option<Location> },
    /// `vkCmdPushConstants`
    Push { stages: StageFlags, offset: u32, size: u32, site: Location, data: Option<Location> },
}

#[derive(Clone, Copy)]
pub(crate) enum RootArgument {
    Table,
    Descriptor(Class),
    /// `end` is the offset plus the count, in constants.
    Constants {
        end: Option<u32>,
    },
}
