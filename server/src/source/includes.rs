//! How the analysis asks for an included file. It never touches the disk itself.

use std::path::PathBuf;
use std::sync::Arc;

use super::SourceFile;

/// A larger file is refused unread.
pub(crate) const MAX_FILE_BYTES: usize = 16 << 20;

/// One `#include` directive.
pub(crate) struct Include<'a> {
    /// The text between the quotes or angle brackets.
    pub(crate) name: &'a str,
    pub(crate) angled: bool,
    /// The files being read, from the root to the one that holds the directive.
    pub(crate) includers: &'a [Arc<SourceFile>],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum IncludeError {
    NotFound,
    /// The search path has no such file, and several files of the workspace end in this name.
    Ambiguous(Vec<PathBuf>),
    /// Something is there but cannot be read as text, for this reason: "it is a folder".
    Unreadable(String),
    /// The file is above [`MAX_FILE_BYTES`].
    TooLarge,
}

/// Finds included files for one unit. Every spelling of a file gives the same path.
pub(crate) trait Files {
    fn include(&self, include: &Include<'_>) -> Result<Arc<SourceFile>, IncludeError>;
}
