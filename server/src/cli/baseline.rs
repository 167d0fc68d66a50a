//! `check --write-baseline`.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, anyhow};

use super::report::{counted, printable, printable_json};
use super::save::{self, Replacement};
use super::survey::Survey;
use crate::project::{Baseline, CONFIG_FILE_NAME, decode, describe, paths};
use crate::rules::Finding;

/// Records the findings of a survey that hid none. Returns what to tell the user.
pub(super) fn write(
    survey: &Survey,
    findings: &[Finding],
    named: Option<PathBuf>,
) -> anyhow::Result<String> {
    let (project, focus) = (survey.project(), survey.focus());
    let anchor = survey.anchors().next().context("there is no shader to record findings of")?;
    let (found, usual) = (project.baseline_of(&anchor), project.usual_baseline(&anchor));
    let found = found.or(usual);
    let path = named.or(found.clone()).context("name the file with `--baseline`")?;
    let name = paths::relative(&path, &survey.current_folder);

    let old = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        read => Some(read.with_context(|| format!("cannot read `{name}`"))?),
    };
    let mut baseline = Baseline::of(findings);
    if let Some(bytes) = old.as_ref().filter(|bytes| !bytes.trim_ascii().is_empty()) {
        let earlier = decode(&path, bytes).map_err(|error| describe(&error));
        let earlier = earlier.and_then(|file| Baseline::parse(&file).map_err(|it| it.message));
        let earlier = earlier.map_err(|why| {
            anyhow!("`{name}` is left as it is; delete it to write a new one: {why}")
        })?;
        baseline.keep_from(earlier, |file| {
            file.exists() && (!focus.holds(file) || survey.is_narrowed())
        });
    }
    let text = printable_json(&baseline.text(&path)?);
    let is_crlf = old.as_ref().is_some_and(|bytes| bytes.contains(&b'\r'));
    let text = if is_crlf { text.replace('\n', "\r\n") } else { text };
    if old.as_deref() != Some(text.as_bytes()) {
        save::replace_all(&[Replacement {
            path: &path,
            old: old.as_deref(),
            new: text.as_bytes(),
        }])?;
    }

    let mut words =
        format!("Recorded {} in `{name}`.", counted(baseline.count() as usize, "finding"));
    if Some(&path) != found.as_ref() {
        words +=
            &format!(" For editors to honour it, name it as `baseline` in {CONFIG_FILE_NAME}.");
    }
    Ok(printable(&words) + "\n")
}
