//! The `layout` command: the binding table of each entry point, and on stderr any reason to doubt it.

mod collect;
mod members;
mod model;
mod tables;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub(super) use self::tables::Rows;
use super::report::{CheckFormat, Report, printable_json};
use super::survey::{Analyzed, Survey};
use super::{BuildArguments, LayoutFormat, note, print};
use crate::analysis::Analysis;
use crate::project::paths;
use crate::rules::Finding;

/// Whether the finding says that the source was not read as the compiler would read it.
pub(super) fn casts_doubt(finding: &Finding) -> bool {
    ["source-", "build-"].iter().any(|family| finding.rule.name.starts_with(family))
}

pub(super) fn run(
    file: PathBuf,
    includer: Option<&Path>,
    format: LayoutFormat,
    rows: Rows,
    build: BuildArguments,
) -> anyhow::Result<()> {
    let survey = Survey::new(&[file], build)?;
    let folder = survey.current_folder.clone();
    let Analyzed { analyses, findings, includer, includers } = survey.analyze_file(includer)?;
    let name = |path: &PathBuf| paths::relative(path, &folder);
    let layout = model::Layout {
        includer: includer.as_ref().map(name),
        includers: includers.iter().map(name).collect(),
        ..model::Layout::of(&analyses)
    };
    print(&render(&layout, format, rows))?;
    let mut doubts = Vec::from_iter(findings.into_iter().map(|reported| reported.finding));
    doubts.retain(casts_doubt);
    note(&Report { findings: &doubts, folder: &folder }.render(CheckFormat::Text));
    // Freeing megabytes piece by piece would only delay the exit.
    std::mem::forget(analyses);
    Ok(())
}

/// The layout of one file's builds, as `--format json` has it.
pub(super) fn json(analyses: &[(Option<String>, Analysis)]) -> serde_json::Value {
    serde_json::to_value(model::Layout::of(analyses)).unwrap_or_default()
}

fn render(layout: &model::Layout, format: LayoutFormat, rows: Rows) -> String {
    match format {
        LayoutFormat::Json => {
            printable_json(&serde_json::to_string_pretty(layout).unwrap_or_default()) + "\n"
        }
        LayoutFormat::Text => tables::text(layout, rows),
        LayoutFormat::Markdown => tables::markdown(layout, rows),
    }
}
