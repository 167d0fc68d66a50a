//! The disk, as a cache: each file is read once, and a sweep tells what has changed since.

mod disk;
mod lease;
mod listing;
mod lookup;
mod overlay;
pub(crate) mod paths;
mod stamp;

pub(super) use disk::{Contents, Disk, same_text};
pub(crate) use disk::{decode, describe, read_once, source_file};
pub(super) use lease::Lease;
pub(super) use listing::{Fault, Listing, NEAR_LEVELS, Reach};
pub(crate) use overlay::Overlay;
pub(super) use stamp::Stamp;
