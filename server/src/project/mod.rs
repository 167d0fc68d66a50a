//! Everything between the disk and the analysis: configuration, includes, and which findings stand
//! once all shaders and variants have had their say.
//!
//! Invariant: the command line and the server both get findings from [`Project::check`] and
//! [`Results`], so they cannot disagree. Every path here is absolute and canonical, except that a
//! document with no file has its URI for a path.

mod changes;
mod check;
mod config;
mod disk;
mod includes;
mod kind;
mod listing;
mod lookup;
mod merge;
pub(crate) mod paths;
mod results;
mod sift;
mod stamp;
mod suppress;
mod workspace;

pub(crate) use changes::Changes;
pub(crate) use check::{Analyses, Checked, Variant, survive};
pub(crate) use config::{ConfigProblem, Configs, EditorSettings, Settings, is_config_file};
pub(crate) use disk::{describe, source_file};
pub(crate) use kind::Kind;
pub(crate) use merge::Reported;
pub(crate) use results::{Across, Results, check_across};
pub(crate) use workspace::{Project, Workspace};
