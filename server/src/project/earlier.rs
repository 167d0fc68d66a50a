//! What a new check of a root takes over from the last one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::builds::Build;
use super::results::{Standing, VariantResult};
use super::{Changes, Checked, Project, Variant};

/// The last result for a root, for a new check to start from.
pub(crate) struct Earlier {
    pub(crate) checked: Arc<Checked>,
    pub(crate) since: Since,
}

/// What has happened to the inputs of a root since its last result.
#[derive(Clone)]
pub(crate) enum Since {
    /// Only its builds that were due still are.
    Nothing,
    /// These included files were edited, which concerns only the builds that read one.
    Edits(BTreeSet<PathBuf>),
    Anything,
}

impl Since {
    pub(crate) fn add(&mut self, root: &Path, changes: &Changes) {
        match self {
            _ if changes.is_structural() || changes.files.contains(root) => *self = Self::Anything,
            Self::Nothing => *self = Self::Edits(changes.files.clone()),
            Self::Edits(files) => files.extend(changes.files.iter().cloned()),
            Self::Anything => {}
        }
    }

    /// Notes the changes on an outdated result, for [`Project::outlast`].
    fn mark(&self, result: &mut VariantResult) {
        match self {
            Self::Nothing => {}
            Self::Edits(files) => {
                result.edited.extend(files.iter().filter(|it| result.inputs.contains(it)).cloned())
            }
            Self::Anything => result.uptake = None,
        }
    }

    fn spares(&self, result: &VariantResult, build: &Build) -> bool {
        match self {
            Self::Nothing => true,
            // Unity's builds come from pragmas, which a header may have.
            Self::Edits(files) => {
                build.options.unity_program.is_none()
                    && files.iter().all(|file| !result.inputs.contains(file))
            }
            Self::Anything => false,
        }
    }
}

/// What stands for each build until it is run. An outdated result keeps its includes, and its
/// findings in files that did not change, so that nothing blinks while the builds take their turns.
pub(super) fn carry_over(
    project: &Project,
    builds: &[Build],
    earlier: Option<&Earlier>,
) -> Vec<VariantResult> {
    let results = earlier.iter().flat_map(|earlier| &earlier.checked.variants);
    let by_name = FxHashMap::from_iter(results.map(|result| (&result.variant, result)));
    let carry = |(index, build): (usize, &Build)| {
        let held = earlier.and_then(|earlier| {
            earlier.checked.variants.get(index).filter(|it| earlier.since.spares(it, build))
        });
        match held.filter(|held| held.variant == build.name) {
            Some(held) => held.clone(),
            None => {
                let old = by_name.get(&build.name).copied();
                outdated(project, old.zip(earlier.map(|it| &it.since)), &build.name)
            }
        }
    };
    builds.iter().enumerate().map(carry).collect()
}

pub(super) fn outdated(
    project: &Project,
    old: Option<(&VariantResult, &Since)>,
    variant: &Variant,
) -> VariantResult {
    let Some((old, since)) = old else {
        let variant = variant.clone();
        return VariantResult { variant, standing: Standing::Due, ..VariantResult::default() };
    };
    let mut result = old.clone();
    since.mark(&mut result);
    result.findings.retain(|finding| {
        let then = &finding.location.file;
        project.read(then.path()).is_ok_and(|now| Arc::ptr_eq(&now, then))
    });
    let is_missed = old.standing == Standing::Missed || result.findings.len() < old.findings.len();
    VariantResult { standing: if is_missed { Standing::Missed } else { Standing::Due }, ..result }
}
