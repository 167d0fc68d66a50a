//! The text of a baseline: JSON with one finding on each line, in an order that no edit of a shader
//! changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jsonc_parser::errors::ParseError;
use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde::{Deserialize, Serialize};
use text_size::{TextRange, TextSize};

use super::Identity;
use crate::project::{ConfigProblem, paths};
use crate::rules::{Finding, Severity};
use crate::source::{Location, SourceFile};

const VERSION: u32 = 1;

/// The findings that a team has put off.
#[derive(Default)]
pub(crate) struct Baseline {
    files: BTreeMap<PathBuf, Recorded>,
}

/// The findings of one file, by their keys and levels.
pub(super) type Recorded = BTreeMap<(String, Severity), Entry>;

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Deserialize)]
struct Body {
    findings: Vec<Entry>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    /// From the baseline's folder.
    file: String,
    rule: String,
    #[serde(with = "Level")]
    level: Severity,
    about: String,
    code: String,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub(super) count: u32,
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "Severity", rename_all = "lowercase")]
enum Level {
    Hint,
    Warning,
    Error,
}

fn one() -> u32 {
    1
}

fn is_one(count: &u32) -> bool {
    *count == 1
}

impl Baseline {
    pub(crate) fn of(findings: &[Finding]) -> Self {
        let mut baseline = Self::default();
        for finding in findings {
            let Identity { rule, about, code } = Identity::of(finding);
            let (file, level) = (String::new(), finding.severity);
            let entry = Entry { file, rule, level, about, code, count: 1 };
            baseline.add(finding.location.file.path().to_owned(), entry);
        }
        baseline
    }

    pub(crate) fn parse(source: &Arc<SourceFile>) -> Result<Self, ConfigProblem> {
        let problem = |offset: usize, message: String| {
            let range = TextRange::empty(TextSize::try_from(offset).unwrap_or_default());
            ConfigProblem { message, location: Some(Location::new(source, range)) }
        };
        let malformed = |error: ParseError| match source.text().find("\n<<<<<<<") {
            Some(before) => problem(before + 1, "the baseline holds a merge conflict".to_owned()),
            None => problem(error.range().start, format!("this is no baseline: {}", error.kind())),
        };
        // Deleting or merging lines leaves commas astray. A comment would be lost at the next writing.
        let options = ParseOptions { allow_comments: false, ..ParseOptions::default() };
        let Header { version } =
            parse_to_serde_value(source.text(), &options).map_err(malformed)?;
        if version != VERSION {
            let message = format!(
                "the baseline has version {version}, and this release reads version {VERSION}"
            );
            return Err(problem(0, message));
        }
        let Body { findings } = parse_to_serde_value(source.text(), &options).map_err(malformed)?;
        let (mut baseline, folder) = (Self::default(), folder_of(source.path()));
        for entry in findings {
            baseline.add(paths::normalize(&folder.join(entry.file.replace('\\', "/"))), entry);
        }
        Ok(baseline)
    }

    fn add(&mut self, file: PathBuf, entry: Entry) {
        let Entry { rule, level, about, code, count, .. } = entry.clone();
        let key = (Identity { rule, about, code }.key(), level);
        let known = self.files.entry(file).or_default().entry(key);
        known.and_modify(|it| it.count = it.count.saturating_add(count)).or_insert(entry);
    }

    /// Takes over what an earlier baseline records of the files that were not looked at in full.
    pub(crate) fn keep_from(&mut self, earlier: Self, is_kept: impl Fn(&Path) -> bool) {
        for (file, recorded) in earlier.files.into_iter().filter(|(file, _)| is_kept(file)) {
            let own = self.files.entry(file).or_default();
            for (key, entry) in recorded {
                let count = entry.count;
                own.entry(key).and_modify(|it| it.count = it.count.max(count)).or_insert(entry);
            }
        }
    }

    pub(super) fn files(&self) -> &BTreeMap<PathBuf, Recorded> {
        &self.files
    }

    pub(crate) fn count(&self) -> u64 {
        self.files.values().flat_map(Recorded::values).map(|it| u64::from(it.count)).sum()
    }

    /// The text for a file at `path`.
    pub(crate) fn text(&self, path: &Path) -> serde_json::Result<String> {
        let mut entries = Vec::new();
        for (file, recorded) in &self.files {
            let file = paths::relative(file, folder_of(path));
            entries.extend(recorded.values().map(|it| Entry { file: file.clone(), ..it.clone() }));
        }
        // Paths sort differently on Windows, and their spelling here does not.
        entries.sort_by(|a, b| a.file.cmp(&b.file));
        let lines = entries.iter().map(|it| Ok(format!("\n    {}", serde_json::to_string(it)?)));
        let lines = lines.collect::<serde_json::Result<Vec<_>>>()?.join(",");
        Ok(format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{lines}\n  ]\n}}\n"))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
