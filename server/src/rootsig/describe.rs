//! What there is to say about the element under a cursor.

use std::ops::Range;

use text_size::{TextRange, TextSize};

use super::model::RootSignature;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Description {
    /// The innermost element: in a table, the range.
    pub(crate) range: TextRange,
    /// What it is, such as "root CBV", "SRV range" or "static sampler".
    pub(crate) label: String,
    /// The parameter that it is, or is part of.
    pub(crate) parameter: Option<usize>,
    /// The DWORDs of that parameter, or 0.
    pub(crate) cost: u64,
    /// The name and value of each argument that it leaves out.
    pub(crate) defaults: Vec<(&'static str, &'static str)>,
    /// Indices into [`RootSignature::clauses`].
    pub(crate) clauses: Range<usize>,
}

impl RootSignature {
    pub(crate) fn describe(&self, offset: TextSize) -> Option<Description> {
        let outer = self.syntax.child_at(offset)?;
        let element = outer.child_at(offset).unwrap_or(outer);
        let parameter = self.parameters.iter().position(|parameter| parameter.range == outer.range);
        let unsaid = (element.kind.keys().iter())
            .filter(|&&key| key.since() <= self.version && element.argument(key).is_none());
        let clauses_before =
            |end| self.clauses.partition_point(|clause| clause.range.start() < end);
        Some(Description {
            range: element.range,
            label: element.kind.label(),
            parameter,
            cost: parameter.map_or(0, |index| self.parameters[index].cost()),
            defaults: unsaid.filter_map(|key| Some((key.name(), key.default()?))).collect(),
            clauses: clauses_before(element.range.start())..clauses_before(element.range.end()),
        })
    }
}
