//! The map of a whole project, in the shape of `map --format json`. Every key is a promise to users.
//!
//! Invariant: it is drawn from the results that stand, and analyses nothing. `declared` is what
//! those keep for it, `collect` fills it, `page` wraps it in HTML, and `search` finds single slots.

mod collect;
mod declared;
mod page;
mod parts;
mod search;
mod spot;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;

pub(super) use self::declared::{DeclarationPool, Declarations};
pub(crate) use self::parts::Part;
use self::spot::{LaneId, Spot};
use crate::binding::RegisterRange;

/// Shaders and layouts are known by their indices.
#[derive(Default, Serialize)]
pub(crate) struct Atlas {
    pub(crate) lanes: Vec<Lane>,
    pub(crate) shaders: Vec<Shader>,
    pub(crate) layouts: Vec<Layout>,
    /// The shaders that were read only in part, and so may take more than is listed.
    pub(crate) partial: BTreeSet<String>,
    /// The file that each name stands for.
    #[serde(skip)]
    pub(crate) files: BTreeMap<String, PathBuf>,
}

#[derive(Serialize)]
pub(crate) struct Lane {
    /// `None` for a Vulkan set.
    pub(crate) class: Option<char>,
    pub(crate) space: u32,
    pub(crate) slots: Vec<Claim>,
    /// What text behind a false `#if` spells.
    pub(crate) switched_off: Vec<Span>,
    pub(crate) free: Vec<Span>,
}

/// Inclusive. `last` is `None` when unbounded.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Span {
    pub(crate) first: u32,
    pub(crate) last: Option<u32>,
}

/// A declaration at one of its places.
#[derive(Serialize)]
pub(crate) struct Claim {
    #[serde(flatten)]
    pub(crate) span: Span,
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) type_name: String,
    #[serde(flatten)]
    pub(crate) site: Site,
    pub(crate) implicit: bool,
    pub(crate) used_by: BTreeSet<usize>,
    pub(crate) fed_by: BTreeSet<Feeder>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Site {
    pub(crate) file: String,
    pub(crate) line: u32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Feeder {
    pub(crate) layout: usize,
    /// Such as "parameter 2, table offset 3".
    pub(crate) position: String,
}

/// An entry point in one build.
#[derive(Serialize)]
pub(crate) struct Shader {
    #[serde(flatten)]
    pub(crate) site: Site,
    pub(crate) entry: String,
    pub(crate) stage: &'static str,
    pub(crate) build: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Layout {
    pub(crate) name: String,
    pub(crate) api: &'static str,
    #[serde(flatten)]
    pub(crate) site: Site,
    pub(crate) complete: bool,
    /// Of a root signature, in DWORDs. A local one has no limit.
    pub(crate) cost: Option<u64>,
    pub(crate) limit: Option<u64>,
    pub(crate) parts: Vec<Part>,
    pub(crate) shaders: BTreeSet<usize>,
}

impl From<RegisterRange> for Span {
    fn from(range: RegisterRange) -> Self {
        Self { first: range.lower(), last: (!range.is_unbounded()).then(|| range.upper()) }
    }
}
