//! How the analysis asks for an included file. It never touches the disk itself.

use std::fmt;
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
    /// A search path is given, so the workspace was not searched. Its `missing` folders do not exist.
    NotOnSearchPath {
        missing: Option<Shortlist>,
    },
    /// The search path has no such file, and several files of the workspace end in this name.
    Ambiguous(Shortlist),
    /// Something is there but cannot be read as text, for this reason: "it is a folder".
    Unreadable(String),
    /// The file is above [`MAX_FILE_BYTES`].
    TooLarge,
    /// It lies in a package of Unity's that is not on the disk.
    NoPackage(String),
}

/// Paths as the user should see them. Only the first few are printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Shortlist {
    shown: Vec<String>,
    others: usize,
}

impl Shortlist {
    /// `count` is how many `paths` has, of which few are asked for.
    pub(crate) fn new(paths: impl IntoIterator<Item = String>, count: usize) -> Self {
        let shown = Vec::from_iter(paths.into_iter().take(3));
        Self { others: count.saturating_sub(shown.len()), shown }
    }
}

impl fmt::Display for Shortlist {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}`", self.shown.join("`, `"))?;
        if self.others == 0 { Ok(()) } else { write!(formatter, " and {} more", self.others) }
    }
}

/// Finds included files for one unit. Every spelling of a file gives the same path.
pub(crate) trait Files {
    fn include(&self, include: &Include<'_>) -> Result<Arc<SourceFile>, IncludeError>;
}
