//! The files as the fixes so far leave them, in memory.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use similar::TextDiff;
use text_size::{TextRange, TextSize};

use super::bytes::spliced;
use crate::cli::report::printable;
use crate::cli::save::{self, Replacement};
use crate::ide::Edit;
use crate::project::{decode, describe, edited, paths};
use crate::source::SourceFile;

#[derive(Default)]
pub(super) struct Draft(BTreeMap<PathBuf, Bytes>);

struct Bytes {
    saved: Vec<u8>,
    edited: Vec<u8>,
}

impl Draft {
    /// Makes all of the edits or none. Returns the files with their new text, or else the file that
    /// stood in the way, and why.
    pub(super) fn apply(
        &mut self,
        edits: &[Edit],
    ) -> Result<Vec<Arc<SourceFile>>, (PathBuf, anyhow::Error)> {
        let files = BTreeMap::from_iter(
            edits.iter().map(|it| (it.location.file.path(), &it.location.file)),
        );
        let outcomes = files
            .iter()
            .map(|(&path, file)| self.edit(file, edits).map_err(|it| (path.to_owned(), it)));
        let outcomes = outcomes.collect::<Result<Vec<_>, _>>()?;
        let keep = |(bytes, file): (Bytes, Arc<SourceFile>)| {
            self.0.insert(file.path().to_owned(), bytes);
            file
        };
        Ok(outcomes.into_iter().map(keep).collect())
    }

    fn edit(&self, file: &SourceFile, edits: &[Edit]) -> anyhow::Result<(Bytes, Arc<SourceFile>)> {
        let (path, known) = (file.path(), self.0.get(file.path()));
        let read = |bytes: &[u8]| decode(path, bytes).map_err(|error| anyhow!(describe(&error)));
        let saved = known.map_or_else(|| fs::read(path), |it| Ok(it.saved.clone()))?;
        let before = known.map_or(&saved, |it| &it.edited);
        ensure!(read(before)?.text() == file.text(), "it has changed since it was read");

        let own = edits.iter().filter(|edit| edit.location.is_in(file));
        let mut own =
            Vec::from_iter(own.map(|it| (std::ops::Range::from(it.location.range), &*it.text)));
        own.sort_by_key(|(range, _)| (range.start, range.end));
        let unspellable = "its encoding cannot hold the new text";
        let bytes = spliced(before, &own).context(unspellable)?;
        let (after, whole) = (read(&bytes)?, TextRange::up_to(TextSize::of(file.text())));
        ensure!(edited(file, whole, edits).as_deref() == Some(after.text()), unspellable);
        Ok((Bytes { saved, edited: bytes }, after))
    }

    pub(super) fn file_count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn save(&self) -> anyhow::Result<()> {
        let files = self.0.iter().map(|(path, it)| Replacement {
            path,
            old: Some(&it.saved),
            new: &it.edited,
        });
        save::replace_all(&Vec::from_iter(files))
    }

    /// A unified diff. For files in UTF-8 it is exact, so that `git apply` takes it.
    pub(super) fn diff(&self, folder: &Path) -> String {
        let text = |bytes: &[u8]| match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(_) => encoding_rs::UTF_8.decode(bytes).0.into_owned(),
        };
        let diff = |(path, bytes): (&PathBuf, &Bytes)| {
            let name = printable(&paths::relative(path, folder));
            let (old, new) = (text(&bytes.saved), text(&bytes.edited));
            let diff = TextDiff::from_lines(&old, &new);
            diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string()
        };
        self.0.iter().map(diff).collect()
    }
}
