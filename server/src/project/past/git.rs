//! Asks git for names and blobs.
//!
//! Invariant: git runs nothing that a repository names. These commands look at no file's contents in
//! the work tree, so they use no filter, and they write nothing, so they use no hook. The file system
//! monitor and all transports are switched off.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};

use crate::project::paths;

const CANNOT_RUN: &str = "cannot run `git`";
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub(super) struct Repository {
    pub(super) root: PathBuf,
}

pub(super) struct TreeEntry {
    pub(super) path: PathBuf,
    pub(super) object: String,
    pub(super) kind: EntryKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EntryKind {
    File { bytes: usize },
    Link,
    Submodule,
}

/// What git would commit, or could: the tracked files, and the others that are not ignored.
#[derive(Default)]
pub(super) struct WorkTree {
    pub(super) present: Vec<PathBuf>,
    /// A sparse checkout leaves these out.
    pub(super) skipped: Vec<PathBuf>,
}

impl Repository {
    pub(super) fn around(folder: &Path) -> anyhow::Result<Self> {
        let root = Self { root: folder.to_owned() }.line(&["rev-parse", "--show-toplevel"])?;
        Ok(Self { root: paths::canonical(Path::new(&root)) })
    }

    /// The object that a revision names. `REV...` is where `HEAD` branched off from `REV`.
    pub(super) fn resolve(&self, revision: &str) -> anyhow::Result<String> {
        let (name, is_fork) =
            revision.strip_suffix("...").map_or((revision, false), |it| (it, true));
        ensure!(!name.starts_with(['-', '^']), "`{revision}` is no revision");
        let advice = "a shallow clone may have to fetch it";
        let object = self.line(&["rev-parse", "--verify", "--quiet", name]);
        let object =
            object.ok().with_context(|| format!("git knows no revision `{name}`; {advice}"))?;
        if !is_fork {
            return Ok(object);
        }
        let base = self.line(&["merge-base", &object, "HEAD"]).ok();
        base.with_context(|| {
            format!("git knows no commit that `{name}` and `HEAD` share; {advice}")
        })
    }

    pub(super) fn tree(&self, object: &str) -> anyhow::Result<Vec<TreeEntry>> {
        let listing = self.output(&["ls-tree", "-r", "-z", "--long", "--full-tree", object])?;
        let entry = |record: &str| {
            let (facts, path) = record.split_once('\t')?;
            let [mode, _, object, size] = *Vec::from_iter(facts.split_whitespace()) else {
                return None;
            };
            let kind = match mode {
                LINK_MODE => EntryKind::Link,
                SUBMODULE_MODE => EntryKind::Submodule,
                // A partial clone gives no size for a blob that it lacks.
                _ => EntryKind::File { bytes: size.parse().unwrap_or(0) },
            };
            Some(TreeEntry { path: self.path(path), object: object.to_owned(), kind })
        };
        Ok(listing.split_terminator('\0').filter_map(entry).collect())
    }

    pub(super) fn work_tree(&self) -> anyhow::Result<WorkTree> {
        let listing =
            self.output(&["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"])?;
        let mut tree = WorkTree::default();
        for (tag, path) in listing.split_terminator('\0').filter_map(|it| it.split_once(' ')) {
            let path = self.path(path);
            let is_skipped = tag == "S" && !path.exists();
            if is_skipped { tree.skipped.push(path) } else { tree.present.push(path) }
        }
        Ok(tree)
    }

    pub(super) fn read_blobs(
        &self,
        entries: &[&TreeEntry],
        mut take: impl FnMut(&Path, &[u8]),
    ) -> anyhow::Result<()> {
        let mut command = self.command(&["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context(CANNOT_RUN)?;
        let (mut questions, answers) =
            child.stdin.take().zip(child.stdout.take()).context(CANNOT_RUN)?;
        let outcome = std::thread::scope(|scope| {
            // A failure to write shows as a missing answer.
            scope.spawn(move || {
                entries.iter().try_for_each(|it| writeln!(questions, "{}", it.object))
            });
            let mut answers = BufReader::new(answers);
            for TreeEntry { path, .. } in entries {
                let mut header = String::new();
                answers.read_line(&mut header)?;
                let size = header.split_whitespace().nth(2).and_then(|it| it.parse::<usize>().ok());
                let Some(size) = size else {
                    bail!(
                        "git lacks the old `{}`, and a partial clone is not asked to fetch it",
                        path.display()
                    );
                };
                let mut bytes = Vec::new();
                answers.by_ref().take(size as u64 + 1).read_to_end(&mut bytes)?;
                take(path, bytes.get(..size).context("git stopped early")?);
            }
            Ok(())
        });
        child.wait()?;
        outcome
    }

    fn path(&self, below: &str) -> PathBuf {
        paths::normalize(&self.root.join(below))
    }

    fn line(&self, arguments: &[&str]) -> anyhow::Result<String> {
        Ok(self.output(arguments)?.trim_end_matches(['\r', '\n']).to_owned())
    }

    fn output(&self, arguments: &[&str]) -> anyhow::Result<String> {
        let output = self.command(arguments).stdin(Stdio::null()).output().context(CANNOT_RUN)?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "git: {}", complaint.lines().next().unwrap_or("failed"));
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args([OsStr::new("-C"), self.root.as_os_str()]);
        command
            .args(["--no-pager", "--no-optional-locks", "-c", "core.fsmonitor="])
            .args(arguments);
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        // A hook sets these for its own repository and folder.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(variable);
        }
        command
    }
}
