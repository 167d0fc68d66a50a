//! One version of one file, with what is worth computing only once for it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use line_index::LineIndex;
use text_size::TextRange;

use super::sketch::{Sketch, sketch};
use super::{Lexed, Symbol, Tokens, lex, mix};

pub(crate) const TOOL: &str = "hlsl-bindings";

/// Immutable text under a normalised path. Two files with equal paths are the same file.
pub(crate) struct SourceFile {
    path: PathBuf,
    text: String,
    lines: OnceLock<LineIndex>,
    lexed: OnceLock<Lexed>,
    sketch: OnceLock<Sketch>,
    digest: OnceLock<u64>,
    names_tool: OnceLock<bool>,
}

impl SourceFile {
    pub(crate) fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text: text.into(),
            lines: OnceLock::new(),
            lexed: OnceLock::new(),
            sketch: OnceLock::new(),
            digest: OnceLock::new(),
            names_tool: OnceLock::new(),
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn lexed(&self) -> &Lexed {
        self.lexed.get_or_init(|| lex(&self.text))
    }

    /// A hash of the text.
    pub(crate) fn digest(&self) -> u64 {
        let fold = |hash, bytes: &[u8; 8]| mix(hash, u64::from_le_bytes(*bytes));
        *self.digest.get_or_init(|| {
            let (words, rest) = self.text.as_bytes().as_chunks();
            words.iter().fold(Symbol::of_bytes(rest).bits(), fold)
        })
    }

    /// Whether it may have a comment that is meant for us.
    pub(crate) fn names_tool(&self) -> bool {
        *self.names_tool.get_or_init(|| self.text.contains(TOOL))
    }

    pub(crate) fn sketch(&self) -> &Sketch {
        self.sketch.get_or_init(|| sketch(self))
    }

    /// The bytes that a run of its tokens covers. `None` for an empty run.
    pub(crate) fn range_of(&self, tokens: &Tokens) -> Option<TextRange> {
        let tokens = self.lexed().tokens.get(tokens.clone())?;
        Some(tokens.first()?.range.cover(tokens.last()?.range))
    }

    pub(crate) fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(formatter)
    }
}

/// A run of bytes in a file.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub(crate) file: Arc<SourceFile>,
    pub(crate) range: TextRange,
}

impl Location {
    pub(crate) fn new(file: &Arc<SourceFile>, range: TextRange) -> Self {
        Self { file: Arc::clone(file), range }
    }

    pub(crate) fn text(&self) -> &str {
        self.file.text().get(std::ops::Range::from(self.range)).unwrap_or_default()
    }

    pub(crate) fn is_in(&self, file: &SourceFile) -> bool {
        std::ptr::eq(&*self.file, file) || self.file.path() == file.path()
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range && self.is_in(&other.file)
    }
}

impl Eq for Location {}
