//! The project as it was at a revision: the present disk, with the files that differed laid over it.
//!
//! So what git does not hold, such as a generated header or an SDK, is the same on both sides, and
//! absolute paths mean what they did. Nothing is written.

mod git;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use self::git::{EntryKind, Repository, TreeEntry};
use super::builds::is_project_file;
use super::files::{Contents, Disk};
use super::{Changes, Checked, Overlay, Project, decode, file_kind, is_config_file, paths};
use crate::host::HostFileKind;
use crate::source::{IncludeError, MAX_FILE_BYTES};

/// What project files and configurations may name, besides shaders and C++.
const INPUT_EXTENSIONS: [&str; 9] =
    ["props", "targets", "cmake", "in", "json", "txt", "log", "user", "cfg"];

#[derive(Default)]
pub(crate) struct Past {
    pub(crate) overlay: Overlay,
    pub(crate) changes: Changes,
}

impl Past {
    /// Of the repository around `folder`. `read` are the files that today's shaders are made of,
    /// and `named` those that must lie in it.
    pub(crate) fn at(
        revision: &str,
        folder: &Path,
        read: &BTreeSet<PathBuf>,
        mut named: impl Iterator<Item = PathBuf>,
    ) -> anyhow::Result<Self> {
        let (repository, mut past) = (Repository::around(folder)?, Self::default());
        if let Some(stray) = named.find(|path| !path.starts_with(&repository.root)) {
            let (stray, root) = (stray.parent().unwrap_or(&stray), &repository.root);
            bail!("`{}` is outside the repository `{}`", stray.display(), root.display());
        }
        let tree = repository.tree(&repository.resolve(revision)?)?;
        past.compare(&repository, &tree, read)?;
        Ok(past)
    }

    fn compare(
        &mut self,
        repository: &Repository,
        tree: &[TreeEntry],
        read: &BTreeSet<PathBuf>,
    ) -> anyhow::Result<()> {
        let now = repository.work_tree()?;
        let skipped = BTreeSet::from_iter(&now.skipped);
        let matters = |path: &PathBuf| read.contains(path) || may_be_read(path);
        let old = tree.iter().filter(|it| {
            matches!(it.kind, EntryKind::File { bytes: ..=MAX_FILE_BYTES })
                && matters(&it.path)
                && !skipped.contains(&it.path)
        });
        repository.read_blobs(&Vec::from_iter(old), |path, bytes| {
            let ((_, present), then) = (Disk::peek(path), decode(path, bytes));
            if !same_lines(&then, &present) {
                // Windows may know the file in other letters than git does.
                let path = paths::canonical(path);
                self.note(&path, decode(&path, bytes), present.is_ok());
            }
        })?;

        let known = BTreeSet::from_iter(tree.iter().map(|it| &it.path));
        for path in &now.present {
            let is_read =
                || read.range(path.clone()..).next().is_some_and(|it| it.starts_with(path));
            if is_read() && path.join(".git").exists() {
                self.compare_submodule(path, tree, read)?;
            } else if !known.contains(path) && matters(path) && path.is_file() && !path.is_symlink()
            {
                self.note(path, Err(IncludeError::NotFound), true);
            }
        }
        Ok(())
    }

    fn compare_submodule(
        &mut self,
        folder: &Path,
        outer: &[TreeEntry],
        read: &BTreeSet<PathBuf>,
    ) -> anyhow::Result<()> {
        let repository = Repository { root: folder.to_owned() };
        let link = outer.iter().find(|it| it.path == folder && it.kind == EntryKind::Submodule);
        let tree =
            link.map(|link| repository.tree(&link.object)).transpose().with_context(|| {
                format!("the submodule `{}` lacks its old commit, so fetch that", folder.display())
            })?;
        self.compare(&repository, &tree.unwrap_or_default(), read)
    }

    fn note(&mut self, path: &Path, then: Contents, is_there: bool) {
        self.changes.files.insert(path.to_owned());
        if then.is_ok() != is_there {
            self.changes.note_created_or_deleted(path);
        }
        self.overlay.0.entry(path.to_owned()).or_insert(then);
    }
}

/// Assets are left out, since reading them all would take long.
fn may_be_read(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    !file_kind::names_another_format(path)
        || HostFileKind::of(path).is_some()
        || is_project_file(path)
        || is_config_file(path)
        || INPUT_EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it))
}

/// git may have changed the line ends or the encoding on checkout.
fn same_lines(then: &Contents, now: &Contents) -> bool {
    match (then, now) {
        (Ok(then), Ok(now)) => then.text().lines().eq(now.text().lines()),
        (Err(_), Err(_)) => true,
        _ => false,
    }
}

impl Project {
    /// Whether a result of `other` holds here too, where only `changes` set the two apart.
    pub(crate) fn agrees_with(&self, other: &Self, checked: &Checked, changes: &Changes) -> bool {
        let (root, config) = (&checked.root, self.config_of(&checked.root));
        let builds = |project: &Self| {
            let builds = project.all_builds_of(root).into_iter();
            builds.map(|it| (it.name, it.options, it.certainty))
        };
        !checked.is_affected_by(changes)
            && config.files() == checked.config.files()
            && config.files().iter().all(|file| !changes.files.contains(file))
            && builds(self).eq(builds(other))
    }
}
