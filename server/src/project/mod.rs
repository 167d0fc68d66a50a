//! Everything between the disk and the analysis: configuration, includes, and which findings stand
//! once all shaders and variants have had their say.
//!
//! Invariant: the command line and the server both get findings from a [`check::Check`] and
//! [`Results`], so they cannot disagree. Every path here is absolute and canonical, except that a
//! document with no file has its URI for a path.

mod advice;
pub(crate) mod atlas;
mod baseline;
mod builds;
mod changes;
mod check;
mod config;
mod earlier;
mod file_kind;
mod files;
mod host;
mod includes;
mod inputs;
mod outlast;
mod packages;
mod past;
mod permutations;
mod repair;
mod results;
mod rule_name;
mod search_path;
mod snapshot;
mod suppress;
mod trial;
mod workspace;

pub(crate) use advice::Lack;
pub(crate) use baseline::{Balance, Baseline, BaselineChoice, Baselines, Identity};
pub(crate) use builds::{Build, BuildOrigin, response_file_name, with_response_files};
pub(crate) use changes::Changes;
pub(crate) use check::survive;
pub(crate) use config::{
    CONFIG_FILE_NAME, ConfigProblem, Configs, EditorSettings, Settings, is_config_file,
};
pub(crate) use earlier::{Earlier, Since};
pub(crate) use file_kind::FileKind;
pub(crate) use files::{Overlay, decode, describe, paths, read_once, source_file};
pub(crate) use host::{Focus, HostCode, Listed, Member, in_turn};
pub(crate) use past::Past;
pub(crate) use results::{Across, Checked, Reported, Results, Variant};
pub(crate) use rule_name::rule_named;
pub(crate) use snapshot::Snapshot;
pub(crate) use trial::{Offer, Verdicts, edited};
pub(crate) use workspace::{Project, Workspace};

/// Lets a test make one step fail, by naming a file `panic-in-STEP`.
#[cfg(test)]
pub(crate) fn tripwire(step: &str, path: &std::path::Path) {
    assert_ne!(path.file_stem(), Some(format!("panic-in-{step}").as_ref()));
}
