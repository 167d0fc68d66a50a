//! The `check` command.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;

use super::manual::severity_name;
use super::report::{CheckFormat, Report};
use super::survey::{Survey, internal_error};
use super::{BuildArguments, console, inputs, note, print};
use crate::rules::{Finding, Severity};

pub(super) fn run(
    named: Vec<PathBuf>,
    format: CheckFormat,
    strict: bool,
    list_inputs: Option<PathBuf>,
    build: BuildArguments,
) -> anyhow::Result<ExitCode> {
    let also_read = inputs::response_files(&build.flags);
    let mut survey = Survey::of_shaders(named, build)?;
    let findings: Vec<_> = survey.findings()?.into_iter().map(|it| it.finding).collect();
    let report = Report { findings: &findings, folder: &survey.current_folder }.render(format);
    if format == CheckFormat::Msvc { console::print(&report) } else { print(&report) }?;
    if let Some(list) = list_inputs {
        inputs::write(survey.project(), &also_read, &list)?;
    }
    let summary = summary(&survey, &findings);
    match format {
        CheckFormat::Text => print(&summary)?,
        CheckFormat::Github | CheckFormat::Msvc | CheckFormat::Gcc => note(&summary),
        CheckFormat::Json | CheckFormat::Sarif => {}
    }
    if let Some(path) = survey.failure() {
        bail!(internal_error(path));
    }
    // Freeing every file piece by piece would only delay the exit.
    std::mem::forget(survey);

    let failing = if strict { Severity::Warning } else { Severity::Error };
    Ok(ExitCode::from(u8::from(findings.iter().any(|finding| finding.severity >= failing))))
}

fn summary(survey: &Survey, findings: &[Finding]) -> String {
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let totals = [Severity::Error, Severity::Warning, Severity::Hint].map(|severity| {
        let count = findings.iter().filter(|finding| finding.severity == severity).count();
        (count > 0).then(|| counted(count, severity_name(severity)))
    });
    let totals: Vec<_> = totals.into_iter().flatten().collect();
    let totals = if totals.is_empty() { "no findings".to_owned() } else { totals.join(", ") };
    let passed_over = match survey.passed_over {
        0 => String::new(),
        1 => " Passed over 1 file that is no shader.".to_owned(),
        count => format!(" Passed over {count} files that are no shaders."),
    };
    let unchecked = match survey.unchecked_entry_points() {
        (0, _) => String::new(),
        (count, all) => format!(
            "No layout is known for {count} of {}; see `hlsl-bindings pipelines`.\n",
            counted(all, "entry point")
        ),
    };
    format!("{unchecked}Checked {}: {totals}.{passed_over}\n", counted(survey.file_count(), "file"))
}
