//! `--format json`: an array with one finding on each line.

use serde_json::{Value, json};

use super::{Report, severity_name};
use crate::source::Location;

pub(super) fn render(report: Report<'_>) -> String {
    let located = |location: &Location, message: &str| {
        let place = report.place(location);
        json!({
            "message": message,
            "file": place.file,
            "line": place.line,
            "column": place.column,
            "end_line": place.end_line,
            "end_column": place.end_column,
        })
    };
    let lines = report.findings.iter().map(|finding| {
        let mut object = located(&finding.location, &finding.message);
        object["code"] = finding.rule.name.into();
        object["severity"] = severity_name(finding.severity).into();
        object["related"] =
            Value::from_iter(finding.related.iter().map(|it| located(&it.location, &it.message)));
        object.to_string()
    });
    format!("[{}]\n", lines.collect::<Vec<_>>().join(",\n "))
}
