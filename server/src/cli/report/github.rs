//! `--format github`: workflow commands that GitHub Actions turns into annotations.

use super::{Place, Report, counted, printable, severity_name};
use crate::rules::{Finding, Severity};

/// How many annotations of each level GitHub shows for one step.
const MAX_SHOWN: usize = 10;

pub(super) fn render(report: Report<'_>) -> String {
    let commands = report.findings.iter().map(|finding| command(report, finding));
    overflow(report.findings).into_iter().chain(commands).collect()
}

/// Says that not all findings are shown. It comes first, so that it is shown itself.
fn overflow(findings: &[Finding]) -> Option<String> {
    let levels = [Severity::Error, Severity::Warning, Severity::Hint];
    let counts =
        levels.map(|level| (findings.iter().filter(|it| it.severity == level).count(), level));
    let excess = counts.into_iter().filter(|(count, _)| *count > MAX_SHOWN);
    let excess = Vec::from_iter(excess.map(|(count, level)| counted(count, severity_name(level))));
    (!excess.is_empty()).then(|| {
        format!(
            "::notice title=hlsl-bindings::There are {}, and GitHub shows only {MAX_SHOWN} annotations of each level. This step's log has them all.\n",
            excess.join(" and ")
        )
    })
}

fn command(report: Report<'_>, finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "notice",
    };
    let Place { file, line, column, end_line, end_column } = report.place(&finding.location);
    // GitHub takes columns only within one line.
    let columns = if line == end_line {
        format!(",col={column},endColumn={end_column}")
    } else {
        String::new()
    };
    // The log shows nothing but the message, so it repeats the place.
    let mut message = escape(&format!("{file}:{line}:{column}: {}", finding.message));
    for related in &finding.related {
        let Place { file, line, column, .. } = report.place(&related.location);
        message += "%0A";
        message += &escape(&format!("  at {file}:{line}:{column}: {}", related.message));
    }
    let file = escape(&file).replace(':', "%3A").replace(',', "%2C");
    let title = finding.rule.name;
    format!(
        "::{level} title={title},file={file},line={line},endLine={end_line}{columns}::{message}\n"
    )
}

fn escape(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}
