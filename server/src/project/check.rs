//! Checks one root file in every variant.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use text_size::TextRange;

use super::config::Config;
use super::includes::{Inputs, Resolver};
use super::{Changes, Project, describe, sift};
use crate::analysis::{self, Analysis, Footprint, Host, Role};
use crate::options::{Options, Profile};
use crate::rules::{self, Finding, SOURCE_LIMIT, SOURCE_SYNTAX};
use crate::source::{Cancel, Cancelled, IncludeError, Location, SourceFile};

/// A variant's name, or `None` when no variant is configured.
pub(crate) type Variant = Option<String>;

pub(crate) type Analyses = Vec<(Variant, Analysis)>;

/// The little that is worth keeping of a root file that is not open.
pub(crate) struct Checked {
    pub(crate) root: PathBuf,
    pub(crate) role: Role,
    /// The analysis panicked, so findings are missing.
    pub(crate) failed: bool,
    pub(super) config: Arc<Config>,
    pub(super) units: Vec<Unit>,
}

/// One root file under the flags of one variant.
#[derive(Default)]
pub(super) struct Unit {
    pub(super) variant: Variant,
    pub(super) findings: Vec<Finding>,
    pub(super) footprint: Arc<Footprint>,
    pub(super) inputs: Inputs,
    /// It has an entry point, or is compiled as a root signature.
    is_program: bool,
}

impl Checked {
    pub(crate) fn includes(&self, file: &Path) -> bool {
        self.units.iter().any(|unit| unit.inputs.contains(file))
    }

    pub(crate) fn is_affected_by(&self, changes: &Changes) -> bool {
        changes.files.contains(&self.root)
            || self.units.iter().any(|unit| unit.inputs.are_affected_by(changes))
    }

    /// Whether it stands on its own even if another file includes it.
    pub(crate) fn is_program(&self) -> bool {
        self.role == Role::Shader && self.units.iter().any(|unit| unit.is_program)
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.units.iter().flat_map(|unit| &unit.findings)
    }

    pub(crate) fn included_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.units.iter().flat_map(|unit| unit.inputs.files())
    }
}

impl Project {
    pub(crate) fn check(
        &self,
        path: &Path,
        role: Role,
        cancel: &Cancel,
    ) -> Result<(Checked, Analyses), Cancelled> {
        let _span = tracing::debug_span!("check", path = %path.display()).entered();
        let config = self.config_of(path);
        let mut checked =
            Checked { root: path.to_owned(), role, failed: false, config, units: Vec::new() };
        let mut analyses = Vec::new();
        let root = match self.read(path) {
            Ok(root) => root,
            Err(error) => {
                let findings = checked.config.apply_levels(unread(path, &error));
                checked.units.push(Unit { findings, ..Unit::default() });
                return Ok((checked, analyses));
            }
        };
        for (variant, options) in self.configs.variants(&checked.config, path) {
            let files =
                Resolver::new(self, &root, checked.config.include_map(), &options.include_folders);
            let host = Host { files: &files, cache: &self.cache, cancel };
            let outcome =
                survive(path, || run(&root, role, &options, &checked.config, host)).transpose()?;
            checked.failed |= outcome.is_none();
            let (mut unit, analysis) =
                outcome.map_or((Unit::default(), None), |(unit, analysis)| (unit, Some(analysis)));
            unit.inputs = files.into_inputs();
            unit.variant.clone_from(&variant);
            checked.units.push(unit);
            analyses.extend(analysis.map(|analysis| (variant, analysis)));
        }
        Ok((checked, analyses))
    }
}

fn run(
    root: &Arc<SourceFile>,
    role: Role,
    options: &Options,
    config: &Config,
    host: Host<'_>,
) -> Result<(Unit, Analysis), Cancelled> {
    let analysis = analysis::analyze(root, role, options, host)?;
    host.cancel.check()?;
    let unit = Unit {
        findings: sift::sift(rules::check(&analysis), config),
        footprint: Arc::new(Footprint::of(&analysis)),
        is_program: matches!(options.profile, Some(Profile::RootSignature(_)))
            || has_entry_point(&analysis),
        ..Unit::default()
    };
    Ok((unit, analysis))
}

fn has_entry_point(analysis: &Analysis) -> bool {
    analysis.entries().next().is_some()
}

/// Runs `work` on `path`, and if it panics loses only its result.
pub(crate) fn survive<T>(path: &Path, work: impl FnOnce() -> T) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    outcome.inspect_err(|_| tracing::error!("internal error on {}", path.display())).ok()
}

/// Says that a root file was skipped. One that has just been deleted needs no word.
fn unread(path: &Path, error: &IncludeError) -> Vec<Finding> {
    let rule = match error {
        IncludeError::NotFound => return Vec::new(),
        IncludeError::TooLarge => &SOURCE_LIMIT,
        _ => &SOURCE_SYNTAX,
    };
    let location = Location::new(&SourceFile::new(path, ""), TextRange::default());
    vec![Finding::new(rule, location, format!("this file was not checked: {}", describe(error)))]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_one_result() {
        let results =
            ["1", "x", "3"].map(|it| survive(Path::new(it), || it.parse::<u8>().unwrap()));
        assert_eq!(results, [Some(1), None, Some(3)]);
    }
}
