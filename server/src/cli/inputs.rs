//! `check --list-inputs`: tells a build system when the check must run again.

use std::path::{Path, PathBuf, absolute};
use std::{env, fs};

use anyhow::Context;

use crate::project::{Project, paths, response_file_name};

/// The response files among the compiler's flags, which are read before there is a project.
pub(super) fn response_files(flags: &[String]) -> Vec<PathBuf> {
    flags
        .iter()
        .filter_map(|flag| response_file_name(flag))
        .map(|it| it.replace('\\', "/").into())
        .collect()
}

/// Writes one absolute path on each line. A folder ends in a separator, and `!` marks what is absent.
pub(super) fn write(project: &Project, also_read: &[PathBuf], list: &Path) -> anyhow::Result<()> {
    let program = env::current_exe().context("cannot find this program")?;
    let folders = project.searched_folders().into_iter().map(|folder| folder.join(""));
    let mut files = project.files_read();
    files.extend(also_read.iter().filter_map(|it| Some(paths::canonical(&absolute(it).ok()?))));
    let paths = [program].into_iter().chain(files).chain(folders);
    let lines = paths.map(|path| format!("{}\n", path.display()));
    let absent = project.absent_paths().into_iter().map(|path| format!("!{}\n", path.display()));
    let lines = String::from_iter(lines.chain(absent));
    fs::write(list, lines).with_context(|| format!("cannot write `{}`", list.display()))
}
