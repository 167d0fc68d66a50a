//! Files, places in them, and the one trait through which the analysis gets them.
//!
//! Invariant: a [`Location`] keeps the text that it was found in, so it stays right however the
//! file changes afterwards.

mod cancel;
mod file;
mod includes;

pub(crate) use cancel::{Cancel, Cancelled};
pub(crate) use file::{Location, SourceFile};
pub(crate) use includes::{Files, Include, IncludeError, MAX_FILE_BYTES};
