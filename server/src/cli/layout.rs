//! Prints the binding table of each entry point.

use super::LayoutFormat;
use crate::analysis::Analysis;

pub(super) fn render(_analyses: &[(Option<String>, Analysis)], _format: LayoutFormat) -> String {
    String::new()
}
