//! The numbers by which tokens name the files that spell them.
//!
//! Invariant: in one unit a path has one number, and a number one path. It comes from the file's name
//! unless another file has taken it, so that units which read one header nearly always agree on it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ledger::BUILT;
use crate::source::{SourceFile, Symbol, mix};

#[derive(Default)]
pub(super) struct Numbering {
    /// In the order in which they were first read.
    pub(super) files: Vec<Arc<SourceFile>>,
    by_path: FxHashMap<Symbol, u16>,
    positions: FxHashMap<u16, usize>,
}

fn path_of(file: &SourceFile) -> Symbol {
    Symbol::of_bytes(file.path().as_os_str().as_encoded_bytes())
}

impl Numbering {
    /// The limit on includes leaves most numbers free.
    pub(super) fn number(&mut self, file: &Arc<SourceFile>) -> u16 {
        let path = path_of(file);
        *self.by_path.entry(path).or_insert_with(|| {
            let name = file.path().file_name().unwrap_or_default().as_encoded_bytes();
            let others = (0..).map(|attempt| mix(path.bits(), attempt));
            let mut choices = [Symbol::of_bytes(name).bits()].into_iter().chain(others);
            let is_free = |it: &u16| *it != BUILT && !self.positions.contains_key(it);
            let number = choices.find_map(|it| Some(it as u16).filter(is_free)).unwrap_or_default();
            self.positions.insert(number, self.files.len());
            self.files.push(Arc::clone(file));
            number
        })
    }

    pub(super) fn number_of(&self, file: &SourceFile) -> Option<u16> {
        self.by_path.get(&path_of(file)).copied()
    }

    /// The file's index in [`Self::files`].
    pub(super) fn position(&self, number: u16) -> Option<usize> {
        self.positions.get(&number).copied()
    }

    pub(super) fn file(&self, number: u16) -> Option<&Arc<SourceFile>> {
        self.files.get(self.position(number)?)
    }
}
