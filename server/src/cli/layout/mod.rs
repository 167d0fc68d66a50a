//! Prints the binding table of each entry point.

mod collect;
mod model;
mod tables;
#[cfg(test)]
mod tests;

use super::LayoutFormat;
use crate::analysis::Analysis;

pub(super) fn render(analyses: &[(Option<String>, Analysis)], format: LayoutFormat) -> String {
    let layout = model::Layout::of(analyses);
    match format {
        LayoutFormat::Json => serde_json::to_string_pretty(&layout).unwrap_or_default() + "\n",
        LayoutFormat::Text => tables::text(&layout),
        LayoutFormat::Markdown => tables::markdown(&layout),
    }
}
