//! What an editor shows and offers, in our own types.
//!
//! Every answer is read off a finished analysis and what is kept of the other builds; nothing here
//! analyses again. An edit is proposed only where its text stands for one thing, and a register
//! only if it is free wherever the file is compiled.
//!
//! Each feature has a file. They share `declared` (a resource in the shown build), `users` (who uses
//! it in any build), `mentions` (which name means it), `signature` (what feeds it), `vacancy` (where
//! it could go), and `rewrite` and `signature_edit` (how to write that down).

mod actions;
mod completion;
mod declared;
mod hints;
mod host;
mod hover;
mod lenses;
mod map;
mod mentions;
mod navigation;
mod refactor;
mod rewrite;
mod signature;
mod signature_edit;
mod symbols;
#[cfg(test)]
mod tests;
mod users;
mod vacancy;
mod wording;

use std::sync::Arc;

pub(crate) use actions::{Action, Proposal, Purpose, Rank, host_proposals};
pub(crate) use completion::CompletionKind;
pub(crate) use map::{Lane, MapParameter, MapRange, MapResource};
pub(crate) use rewrite::{Edit, Reach};
pub(crate) use users::OtherBuild;

use crate::analysis::{Analysis, Unit};
use crate::source::SourceFile;

/// One file, seen inside one analysis that read it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) analysis: &'a Analysis,
    pub(crate) file: &'a Arc<SourceFile>,
    /// The entry point that the user picked, if any.
    pub(crate) entry: Option<&'a str>,
    /// The other variants and includers that read the file. A suggested register is free in all.
    pub(crate) others: &'a [OtherBuild],
}

impl<'a> View<'a> {
    /// The entry point that the user picked, or else the first.
    fn shown_entry(self) -> Option<declared::EntryPoint<'a>> {
        let picked = self.entry_points().find(|entry| Some(entry.name()) == self.entry);
        picked.or_else(|| self.entry_points().next())
    }

    fn entry_points(self) -> impl Iterator<Item = declared::EntryPoint<'a>> {
        self.analysis.entries().map(|(unit, index)| declared::EntryPoint { unit, index })
    }

    /// That of the shown entry point comes first.
    fn units(self) -> impl Iterator<Item = &'a Unit> {
        let shown = self.shown_entry().map(|entry| entry.unit);
        let is_other = move |unit: &&Unit| shown.is_none_or(|shown| !std::ptr::eq(shown, *unit));
        shown.into_iter().chain(self.analysis.units.iter().filter(is_other))
    }

    fn is_vulkan(self) -> bool {
        self.analysis.options.toolchain.vulkan().is_some()
    }
}
