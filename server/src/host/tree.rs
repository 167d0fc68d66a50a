//! The files of a workspace by name. No include path is known, so of the files that could be meant
//! the nearest is taken, and none if two are as near.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Tree {
    /// By the part of the name before its first dot, in lower case.
    by_stem: FxHashMap<String, Vec<PathBuf>>,
}

pub(crate) fn stem_of(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    name.split('.').next().unwrap_or_default().to_lowercase()
}

/// The parts of a relative path after its last `..`, in lower case.
pub(crate) fn parts_of(spelled: &str) -> Vec<String> {
    let parts = spelled.rsplit(['/', '\\']).take_while(|part| *part != "..");
    parts.filter(|part| !matches!(*part, "" | ".")).map(str::to_lowercase).collect()
}

/// How many of the parts, which come last first, the path ends in.
pub(crate) fn shared_tail(path: &Path, parts: &[String]) -> usize {
    let pairs = path.iter().rev().zip(parts);
    pairs.take_while(|(own, part)| own.to_string_lossy().to_lowercase() == **part).count()
}

pub(crate) fn shared_head(a: &Path, b: &Path) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// All the items that have the highest score.
pub(crate) fn best<T, S: Ord>(
    items: impl IntoIterator<Item = T>,
    score: impl Fn(&T) -> S,
) -> Vec<T> {
    let (mut best, mut highest) = (Vec::new(), None);
    for item in items {
        let own = Some(score(&item));
        if own > highest {
            best.clear();
        }
        if own >= highest {
            best.push(item);
            highest = own;
        }
    }
    best
}

impl Tree {
    pub(crate) fn new<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let mut tree = Self::default();
        for path in paths {
            let stem = stem_of(&path.file_name().unwrap_or_default().to_string_lossy());
            tree.by_stem.entry(stem).or_default().push(path.clone());
        }
        tree
    }

    pub(crate) fn namesakes(&self, name: &str) -> &[PathBuf] {
        self.by_stem.get(&stem_of(name)).map_or(&[], Vec::as_slice)
    }

    /// Like [`Self::include`], but a copy of an SDK's header is none.
    pub(crate) fn header(&self, name: &str, includer: &Path, root: &Path) -> Option<&Path> {
        self.include(name, includer, root).filter(|path| !super::vocabulary::is_api_header(path))
    }

    /// The file that `includer` means by a name, in a unit that starts at `root`.
    fn include(&self, name: &str, includer: &Path, root: &Path) -> Option<&Path> {
        let mut beside = includer.parent()?.to_owned();
        for component in Path::new(&name.replace('\\', "/")).components() {
            if component == Component::ParentDir {
                beside.pop();
            } else {
                beside.push(component)
            }
        }
        if let Some(exact) = self.namesakes(name).iter().find(|it| it.as_os_str() == beside) {
            return Some(exact);
        }
        let parts = parts_of(name);
        let fitting =
            self.namesakes(name).iter().filter(|path| shared_tail(path, &parts) == parts.len());
        let nearness = |path: &&PathBuf| {
            let is_beside = path.as_os_str().eq_ignore_ascii_case(&beside);
            (
                is_beside,
                shared_head(path, root),
                shared_head(path, includer),
                path.parent() == root.parent(),
            )
        };
        if let [only] = best(fitting, nearness)[..] { Some(only) } else { None }
    }
}
