//! The open documents.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem};
use url::Url;

use super::text::{Encoding, changed};
use super::uri;
use crate::project::{FileKind, source_file};
use crate::source::SourceFile;

pub(super) struct Document {
    pub(super) uri: Url,
    pub(super) version: i32,
    language: String,
    /// As the client has it. `file` differs from it only in lone carriage returns.
    text: String,
    pub(super) file: Arc<SourceFile>,
    /// This version has not had its diagnostics yet.
    pub(super) unpublished: bool,
    pub(super) selected_entry: Option<String>,
    pub(super) selected_includer: Option<PathBuf>,
}

impl Document {
    fn new(path: &Path, item: TextDocumentItem) -> Self {
        Self {
            uri: item.uri,
            version: item.version,
            language: item.language_id,
            file: source_file(path, &item.text),
            text: item.text,
            unpublished: true,
            selected_entry: None,
            selected_includer: None,
        }
    }

    /// Whether it may be checked alone. C++ is open only for the sake of shaders that include it.
    pub(super) fn is_hlsl(&self, kind: FileKind) -> bool {
        match kind {
            FileKind::Root | FileKind::Header => true,
            FileKind::SharedHeader => self.language == "hlsl",
            FileKind::Other => !matches!(&*self.language, "c" | "cpp"),
        }
    }

    pub(super) fn edit(
        &mut self,
        changes: Vec<TextDocumentContentChangeEvent>,
        encoding: Encoding,
    ) {
        self.text = changed(&self.text, changes, encoding);
        self.file = source_file(self.file.path(), &self.text);
    }
}

#[derive(Default)]
pub(super) struct Documents {
    by_path: BTreeMap<PathBuf, Document>,
    paths: FxHashMap<Url, PathBuf>,
}

impl Documents {
    /// Returns the document's path.
    pub(super) fn open(&mut self, item: TextDocumentItem) -> PathBuf {
        let mut path = self.path_of(&item.uri);
        // A second buffer on one file, through a link, has its own text and so needs its own path.
        if self.get(&path).is_some_and(|other| other.uri != item.uri) {
            path = uri::spelled_path(&item.uri);
        }
        self.paths.insert(item.uri.clone(), path.clone());
        let uri = item.uri.clone();
        let replaced = self.by_path.insert(path.clone(), Document::new(&path, item));
        if let Some(other) = replaced.filter(|it| it.uri != uri) {
            self.paths.remove(&other.uri);
        }
        path
    }

    pub(super) fn close(&mut self, path: &Path) {
        if let Some(document) = self.by_path.remove(path) {
            self.paths.remove(&document.uri);
        }
    }

    /// Does not ask the disk about an open document.
    pub(super) fn path_of(&self, uri: &Url) -> PathBuf {
        self.paths.get(uri).cloned().unwrap_or_else(|| uri::canonical_path(uri))
    }

    pub(super) fn get(&self, path: &Path) -> Option<&Document> {
        self.by_path.get(path)
    }

    pub(super) fn get_mut(&mut self, path: &Path) -> Option<&mut Document> {
        self.by_path.get_mut(path)
    }

    pub(super) fn contains(&self, path: &Path) -> bool {
        self.by_path.contains_key(path)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&PathBuf, &Document)> {
        self.by_path.iter()
    }
}
