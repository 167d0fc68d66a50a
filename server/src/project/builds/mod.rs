//! Works out how each shader is built: from the configuration, logs, project files or its text.
//!
//! Invariant: [`choose`] is the only place where the sources of builds are weighed.

mod build;
mod choose;
mod discovery;
mod doubt;
mod names;
mod readers;
mod response;
pub(super) mod rows;
mod unity;

pub(crate) use build::{Build, BuildOrigin, Certainty, Compile, Outputs};
pub(super) use discovery::Discovery;
pub(super) use doubt::{misses_its_entry, weigh};
pub(super) use readers::is_project_file;
pub(crate) use response::{response_file_name, with_response_files};
pub(super) use unity::is_shader_lab;
