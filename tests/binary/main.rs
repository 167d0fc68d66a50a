//! The real binary, driven as users and editors drive it. One target, since linking is slow.

#![cfg(test)]

mod support;

mod allow_comments;
mod bad_input;
mod baseline;
mod builds;
mod check;
mod configuration;
mod engines;
mod examples;
mod fix;
mod formats;
mod git;
mod host;
mod includes;
mod init;
mod limits;
mod map;
mod reporting;
mod saved_files;
mod silence_and_noise;
#[cfg(windows)]
mod windows;

mod server_disk;
mod server_documents;
mod server_faults;
mod server_features;
mod server_fixes;
mod server_headers;
mod server_incremental;
mod server_refactors;
mod server_settings;
mod server_variants;
mod server_workspace;
