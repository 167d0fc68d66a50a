//! Which C++ files may name a header, a shader or a struct. It only narrows a search: whoever asks
//! reads those files as they are now.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::host::{Mentions, stem_of};
use crate::source::{SourceFile, Symbol};

type Keys = Arc<[u32]>;

#[derive(Default)]
pub(super) struct Index {
    /// In the order of their paths.
    files: Vec<(PathBuf, Keys)>,
    /// Each key with the position of a file that has it, sorted.
    by_key: OnceLock<Vec<(u32, u32)>>,
}

fn key(name: &str) -> u32 {
    Symbol::of(&name.to_lowercase()).bits() as u32
}

impl Index {
    pub(super) fn new(files: BTreeMap<PathBuf, Keys>) -> Self {
        Self { files: files.into_iter().collect(), by_key: OnceLock::new() }
    }

    /// A path counts by its stem, and by that without its last word, which may be an entry point's.
    pub(super) fn keys_in(file: &SourceFile) -> Keys {
        let Mentions { includes, shaders, structs } = Mentions::of(file.text());
        let mut keys = Vec::from_iter(structs.into_iter().map(key));
        for stem in includes.into_iter().chain(shaders).map(stem_of) {
            keys.extend(
                stem.rsplit_once('_').map(|(start, _)| key(start)).into_iter().chain([key(&stem)]),
            );
        }
        keys.sort_unstable();
        keys.dedup();
        keys.into()
    }

    fn position(&self, path: &Path) -> usize {
        self.files.partition_point(|(it, _)| **it < *path)
    }

    pub(super) fn keys_of(&self, path: &Path) -> Option<Keys> {
        let (_, keys) = self.files.get(self.position(path)).filter(|(it, _)| it == path)?;
        Some(Arc::clone(keys))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(super) fn naming(&self, name: &str) -> impl Iterator<Item = &PathBuf> + use<'_> {
        let all = self.by_key.get_or_init(|| {
            let pairs = (0..)
                .zip(&self.files)
                .flat_map(|(file, (_, keys))| keys.iter().map(move |key| (*key, file)));
            let mut all = Vec::from_iter(pairs);
            all.sort_unstable();
            all
        });
        let wanted = key(name);
        let found = all[all.partition_point(|(key, _)| *key < wanted)..].iter();
        found
            .take_while(move |(key, _)| *key == wanted)
            .map(|(_, file)| &self.files[*file as usize].0)
    }

    /// The C++ of the nearest folder around a file that has any.
    pub(super) fn around<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let below = |folder: &'a Path| {
            let rest = self.files[self.position(folder)..].iter().map(|(path, _)| path);
            rest.take_while(move |path| path.starts_with(folder))
        };
        file.ancestors().map(below).find(|it| it.clone().next().is_some()).into_iter().flatten()
    }
}
