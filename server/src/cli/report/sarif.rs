//! `--format sarif`: a SARIF 2.1.0 log with one run.

use serde_json::{Value, json};
use url::Url;

use super::Report;
use crate::cli::manual;
use crate::rules::{Finding, RULES, Rule, Severity};
use crate::source::Location;

const BASE: &str = "%SRCROOT%";

pub(super) fn render(report: Report<'_>) -> String {
    let base = Url::from_directory_path(report.folder).map(String::from).unwrap_or_default();
    let results = report.findings.iter().map(|finding| result(report, &base, finding));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(RULES.iter().map(|it| rule(it))),
            }},
            "originalUriBaseIds": { BASE: { "uri": base } },
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(results),
        }],
    });
    format!("{log:#}\n")
}

fn rule(rule: &Rule) -> Value {
    let documentation = manual::self_contained(rule);
    json!({
        "id": rule.name,
        "shortDescription": { "text": manual::summary(rule) },
        "help": { "text": documentation, "markdown": documentation },
        "defaultConfiguration": { "level": level(rule.severity) },
    })
}

fn result(report: Report<'_>, base: &str, finding: &Finding) -> Value {
    let related = finding.related.iter().enumerate().map(|(id, related)| {
        json!({
            "id": id,
            "message": message(&related.message),
            "physicalLocation": physical_location(report, base, &related.location),
        })
    });
    json!({
        "ruleId": finding.rule.name,
        "level": level(finding.severity),
        "message": message(&finding.message),
        "locations": [{ "physicalLocation": physical_location(report, base, &finding.location) }],
        "relatedLocations": Value::from_iter(related),
    })
}

fn physical_location(report: Report<'_>, base: &str, location: &Location) -> Value {
    let place = report.place(location);
    let uri = Url::from_file_path(location.file.path()).map(String::from).unwrap_or_default();
    let uri = uri.replace('[', "%5B").replace(']', "%5D").replace('|', "%7C").replace('^', "%5E");
    let artifact = match uri.strip_prefix(base) {
        // A colon would make the start of a relative reference read as a scheme.
        Some(relative) => json!({ "uri": relative.replace(':', "%3A"), "uriBaseId": BASE }),
        None => json!({ "uri": uri }),
    };
    json!({
        "artifactLocation": artifact,
        "region": {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.end_line,
            "endColumn": place.end_column,
        },
    })
}

/// Even in SARIF's plain text, `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](") })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}
