//! `--statistics`: how many findings each rule has at each level, the most frequent first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::severity_name;
use crate::rules::{Finding, Severity};

type Counts = Vec<((&'static str, Severity), usize)>;

pub(super) fn count(findings: &[Finding]) -> Counts {
    let mut counts = BTreeMap::new();
    findings.iter().for_each(|it| *counts.entry((it.rule.name, it.severity)).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

pub(super) fn text(counts: &Counts) -> String {
    let width = counts.first().map_or(0, |(_, most)| most.to_string().len());
    let rows = counts.iter().map(|&((rule, severity), count)| {
        format!("{count:width$}  {:7}  {rule}\n", severity_name(severity))
    });
    rows.collect()
}

pub(super) fn json(counts: &Counts) -> String {
    let rows = counts.iter().map(|&((rule, severity), count)| {
        json!({ "code": rule, "severity": severity_name(severity), "count": count })
    });
    format!("{:#}\n", Value::from_iter(rows))
}
