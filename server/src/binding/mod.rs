//! The binding engine: register ranges, who overlaps whom, what is free and what covers what.
//!
//! It knows no HLSL, so declarations, root signatures and Vulkan sets all use it. No input needs
//! sorting, no arithmetic wraps at the last register, and nothing takes more than O(n log n) plus
//! its output.

mod index;
mod occupancy;
mod overlap;
mod slot;
#[cfg(test)]
mod tests;

pub(crate) use index::SlotIndex;
pub(crate) use occupancy::Occupancy;
pub(crate) use overlap::{Audience, Claim, Overlap, first_overlaps, overlaps};
pub(crate) use slot::{Class, Count, RegisterRange, Slot};
