//! The real binary, driven as users and editors drive it. One target, since linking is slow.

#![cfg(test)]

mod support;

mod bad_input;
mod builds;
mod check;
mod configuration;
mod engines;
mod examples;
mod formats;
mod host;
mod includes;
mod limits;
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
mod server_settings;
mod server_variants;
mod server_workspace;
