//! What an editor shows and offers, in our own types.

use std::sync::Arc;

use text_size::{TextRange, TextSize};

use crate::analysis::Analysis;
use crate::rules::{Finding, Footprint};
use crate::source::{Location, SourceFile};

/// One file, seen inside one analysis that read it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) analysis: &'a Analysis,
    pub(crate) file: &'a Arc<SourceFile>,
    /// The entry point that the user picked, if any.
    pub(crate) entry: Option<&'a str>,
    /// The other variants and includers that read the file. A suggested register is free in all.
    pub(crate) others: &'a [Arc<Footprint>],
}

pub(crate) struct Hover {
    pub(crate) range: TextRange,
    pub(crate) markdown: String,
}

pub(crate) struct InlayHint {
    pub(crate) offset: TextSize,
    pub(crate) label: String,
}

pub(crate) struct Lens {
    pub(crate) range: TextRange,
    pub(crate) title: String,
    pub(crate) entry: String,
}

pub(crate) struct Completion {
    pub(crate) label: String,
    pub(crate) detail: Option<String>,
    pub(crate) kind: CompletionKind,
    pub(crate) replaces: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CompletionKind {
    Register,
    Keyword,
    Value,
}

pub(crate) struct DocumentSymbol {
    pub(crate) name: String,
    pub(crate) detail: String,
    pub(crate) range: TextRange,
    pub(crate) name_range: TextRange,
}

pub(crate) struct Action {
    pub(crate) title: String,
    pub(crate) edits: Vec<Edit>,
    /// The finding that it mends, as an index into those given. Without one it is a refactoring.
    pub(crate) mends: Option<usize>,
    pub(crate) preferred: bool,
}

pub(crate) struct Edit {
    pub(crate) location: Location,
    pub(crate) text: String,
}

pub(crate) struct BindingMap {
    pub(crate) vulkan: bool,
    pub(crate) entries: Vec<(String, crate::options::Stage)>,
    pub(crate) entry: Option<String>,
    pub(crate) lanes: Vec<Lane>,
    /// Resources whose register is unknown or unassigned.
    pub(crate) unplaced: Vec<MapResource>,
    /// The root signature's parameters, if the entry point has one.
    pub(crate) parameters: Option<Vec<MapParameter>>,
}

pub(crate) struct Lane {
    /// The register letter, or `None` for a Vulkan set.
    pub(crate) class: Option<char>,
    pub(crate) space: u32,
    pub(crate) bindings: Vec<MapBinding>,
    pub(crate) free: Vec<MapRange>,
    pub(crate) root_ranges: Vec<MapRootRange>,
}

#[derive(Clone, Copy)]
pub(crate) struct MapRange {
    pub(crate) first: u32,
    /// `None` when unbounded.
    pub(crate) last: Option<u32>,
}

pub(crate) struct MapResource {
    pub(crate) name: String,
    pub(crate) type_name: String,
    pub(crate) used: bool,
    pub(crate) location: Location,
}

pub(crate) struct MapBinding {
    pub(crate) resource: MapResource,
    pub(crate) range: MapRange,
    pub(crate) implicit: bool,
    pub(crate) overlapping: bool,
}

pub(crate) struct MapRootRange {
    pub(crate) range: MapRange,
    /// `None` for a static sampler.
    pub(crate) parameter: Option<usize>,
    /// Such as "parameter 2, table offset 3" or "static sampler".
    pub(crate) label: String,
    pub(crate) location: Option<Location>,
}

pub(crate) struct MapParameter {
    /// Such as "DescriptorTable".
    pub(crate) label: String,
    /// In DWORDs.
    pub(crate) cost: u64,
    pub(crate) location: Option<Location>,
}

impl View<'_> {
    pub(crate) fn hover(self, _offset: TextSize) -> Option<Hover> {
        None
    }
    pub(crate) fn inlay_hints(self) -> Vec<InlayHint> {
        Vec::new()
    }
    pub(crate) fn lenses(self) -> Vec<Lens> {
        Vec::new()
    }
    /// Best first.
    pub(crate) fn completions(self, _offset: TextSize) -> Vec<Completion> {
        Vec::new()
    }
    pub(crate) fn definitions(self, _offset: TextSize) -> Vec<Location> {
        Vec::new()
    }
    /// The declaration's name comes first. Highlights are those in the file.
    pub(crate) fn references(self, _offset: TextSize) -> Vec<Location> {
        Vec::new()
    }
    pub(crate) fn symbols(self) -> Vec<DocumentSymbol> {
        Vec::new()
    }
    /// `findings` are all that are published for the file.
    pub(crate) fn actions(self, _selection: TextRange, _findings: &[Finding]) -> Vec<Action> {
        Vec::new()
    }
    pub(crate) fn binding_map(self) -> Option<BindingMap> {
        None
    }
}
