//! `--format github`: workflow commands that GitHub Actions turns into annotations.

use super::{Place, Report, printable};
use crate::rules::{Finding, Severity};

pub(super) fn render(report: Report<'_>) -> String {
    report.findings.iter().map(|finding| command(report, finding)).collect()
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
