//! `--format sarif`: a SARIF 2.1.0 log with one run.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use url::Url;

use super::Report;
use crate::cli::manual;
use crate::project::Identity;
use crate::rules::{Finding, RULES, Rule, Severity};
use crate::source::{Location, Symbol};

const BASE: &str = "%SRCROOT%";
/// GitHub takes no longer description.
const MAX_DESCRIPTION: usize = 1000;
/// How many related places a message links.
const MAX_LINKS: usize = 10;

pub(super) fn render(report: Report<'_>) -> String {
    let base = Url::from_directory_path(report.folder).map(String::from).unwrap_or_default();
    let mut seen = BTreeMap::<_, u32>::new();
    let results = report.findings.iter().map(|finding| {
        let hash = Symbol::of(&Identity::of(finding).key()).bits();
        let occurrence = seen.entry((finding.location.file.path(), hash)).or_default();
        *occurrence += 1;
        let mut result = result(report, &base, finding);
        // GitHub reads no other key.
        result["partialFingerprints"] =
            json!({ "primaryLocationLineHash": format!("{hash:016x}:{occurrence}") });
        result
    });
    let results = Value::from_iter(results);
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
            "results": results,
        }],
    });
    format!("{log:#}\n")
}

fn rule(rule: &Rule) -> Value {
    let documentation = manual::self_contained(rule);
    json!({
        "id": rule.name,
        "shortDescription": { "text": manual::summary(rule) },
        "fullDescription": { "text": manual::prose(rule, MAX_DESCRIPTION) },
        "help": { "text": documentation, "markdown": documentation },
        "defaultConfiguration": { "level": level(rule.severity) },
    })
}

fn result(report: Report<'_>, base: &str, finding: &Finding) -> Value {
    let numbered = || (1..).zip(&finding.related);
    let related = numbered().map(|(id, related): (u32, _)| {
        json!({
            "id": id,
            "message": { "text": plain(&related.message) },
            "physicalLocation": physical_location(report, base, &related.location),
        })
    });
    // GitHub shows only the related places that the message links.
    let links =
        numbered().take(MAX_LINKS).map(|(id, it)| format!("\n[{}]({id})", plain(&it.message)));
    let message = plain(&finding.message) + &String::from_iter(links);
    json!({
        "ruleId": finding.rule.name,
        "level": level(finding.severity),
        "message": { "text": message },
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
fn plain(text: &str) -> String {
    text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}
