//! Runs the front end and a target over one root file with one set of flags.

use std::sync::Arc;

use crate::options::Options;
use crate::source::{Cancel, Cancelled, Files, SourceFile};

/// Parsed declarations and bodies by content, shared between threads, edits and units. It bounds
/// its own size.
#[derive(Default)]
pub(crate) struct ParseCache {}

/// What an analysis needs from its surroundings.
#[derive(Clone, Copy)]
pub(crate) struct Host<'a> {
    pub(crate) files: &'a dyn Files,
    pub(crate) cache: &'a ParseCache,
    pub(crate) cancel: &'a Cancel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A file that the compiler is given.
    Shader,
    /// A header that nothing includes. It gets only the rules that need no context.
    LoneHeader,
}

/// All that is known about one root file under one set of flags. It takes megabytes for a large
/// shader, so keep it only for open files.
pub(crate) struct Analysis {
    pub(crate) root: Arc<SourceFile>,
}

/// The stack that a thread needs to analyse input up to the limits.
pub(crate) const STACK_BYTES: usize = 256 << 20;

pub(crate) fn analyze(
    root: &Arc<SourceFile>,
    _role: Role,
    _options: &Options,
    host: Host<'_>,
) -> Result<Analysis, Cancelled> {
    host.cancel.check()?;
    Ok(Analysis { root: Arc::clone(root) })
}
