//! What an entry point needs, what a host offers, and whether the two fit.
//!
//! Invariant: nothing here holds a token index or a type of an analysis, so these values outlive it,
//! and [`PipelineLayout::fit`] is the one place that decides whether a layout serves a binding.

mod command;
mod descriptor;
mod fit;
mod interface;
mod layout;
mod moved;
mod sets;

pub(crate) use command::{Command, RootArgument};
pub(crate) use descriptor::{DescriptorSummary, Numbering, StorageFormat};
pub(crate) use fit::{Feed, Fit, Reason};
pub(crate) use interface::{
    BufferData, BufferMember, Place, PushBlock, ResourceSummary, ShaderInterface, UsedBinding,
};
pub(crate) use layout::PipelineLayout;
pub(crate) use sets::{
    BindingType, DescriptorBinding, Given, PushRange, SetFit, SetLayouts, StageFlags,
};
