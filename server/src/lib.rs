//! A language server and command-line checker for HLSL resource bindings.
//!
//! The product is the binary; this library is no public interface. Each module uses only those
//! listed before it, and everything up to `ide` is synchronous and does no I/O.

mod source;

mod options;

mod preprocess;

mod syntax;

mod binding;

mod rootsig;

mod data;

mod shader;

mod target;

mod pipeline;

mod host;

mod analysis;

mod rules;

mod permute;

mod ide;

mod project;

mod lsp;

mod cli;

#[cfg(any(test, feature = "fuzzing"))]
mod fixture;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(test)]
mod generated;
#[cfg(test)]
mod layers;

/// Runs the command line of this process.
#[doc(hidden)]
pub fn run() -> std::process::ExitCode {
    cli::run()
}
