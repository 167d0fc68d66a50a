//! `--format msvc`: lines that Visual Studio and MSBuild put in the Error List.

use super::{Place, Report, printable};
use crate::rules::Severity;
use crate::source::Location;

pub(super) fn render(report: Report<'_>) -> String {
    // Paths are absolute, since MSBuild would start relative ones from the project's folder.
    let line = |location: &Location, label: &str, message: &str| {
        let Place { line, column, .. } = report.place(location);
        let path = location.file.path().display();
        printable(&format!("{path}({line},{column}): {label}: {message}")) + "\n"
    };
    let mut output = String::new();
    for finding in report.findings {
        let rule = finding.rule.name;
        let label = match finding.severity {
            Severity::Error => format!("error {rule}"),
            Severity::Warning => format!("warning {rule}"),
            // MSBuild knows no third category, and takes any other line for plain output.
            Severity::Hint => format!("warning {rule}: hint"),
        };
        output += &line(&finding.location, &label, &finding.message);
        output.extend(finding.related.iter().map(|it| line(&it.location, "note", &it.message)));
    }
    output
}
