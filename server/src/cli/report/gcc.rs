//! `--format gcc`: lines that editors and IDEs other than Visual Studio link to their place.

use super::{Place, Report, printable};
use crate::rules::Severity;
use crate::source::Location;

pub(super) fn render(report: Report<'_>) -> String {
    // Paths are absolute, since the IDE does not know in which folder the build ran us.
    let line = |location: &Location, text: &str| {
        let Place { line, column, .. } = report.place(location);
        printable(&format!("{}:{line}:{column}: {text}", location.file.path().display())) + "\n"
    };
    let mut output = String::new();
    for finding in report.findings {
        let category = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Hint => "note",
        };
        let text = format!("{category}: {} [{}]", finding.message, finding.rule.name);
        output += &line(&finding.location, &text);
        for related in &finding.related {
            output += &line(&related.location, &format!("note: {}", related.message));
        }
    }
    output
}
