//! Gives each file one path, and each path a short spelling for messages.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf, Prefix};
use std::{fs, io};

/// Removes `.` and `..` without asking the disk, as Windows does.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}

/// Resolves links and letter case in a path that exists.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).map(without_verbatim_prefix)
}

/// Windows answers with `\\?\`, which other programs cannot open. It goes even from a long path, or
/// that would not start with its own folder; `std::fs` puts it back where it is needed.
fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    let mut components = path.components();
    let Some(Component::Prefix(prefix)) = components.next() else { return path };
    let mut plain = match prefix.kind() {
        Prefix::VerbatimDisk(drive) => PathBuf::from(format!("{}:", char::from(drive))),
        Prefix::VerbatimUNC(server, share) => {
            PathBuf::from(format!(r"\\{}\{}", server.display(), share.display()))
        }
        _ => return path,
    };
    plain.extend(components);
    plain
}

/// Resolves links and letter case in as much of an absolute path as exists.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|ancestor| {
        let mut resolved = resolve(ancestor).ok()?;
        resolved.extend(path.strip_prefix(ancestor).ok()?);
        Some(resolved)
    });
    normalize(resolved.as_deref().unwrap_or(path))
}

/// The way from `folder` to `path` with forward slashes, or `path` itself if there is none.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    let way = folder.ancestors().enumerate().find_map(|(steps_up, ancestor)| {
        let below = path.strip_prefix(ancestor).ok()?;
        let below = below.iter().map(|part| part.to_string_lossy());
        Some(std::iter::repeat_n("..".into(), steps_up).chain(below).collect::<Vec<_>>().join("/"))
    });
    way.filter(|_| path.has_root()).unwrap_or_else(|| path.display().to_string())
}

/// The last part of a path in lower case: what all spellings of an include have in common.
pub(in crate::project) fn folded_name(path: &Path) -> String {
    plain_spaces(&path.file_name().unwrap_or_default().to_string_lossy()).to_lowercase()
}

/// Text from web pages brings spaces that only look like the plain one, such as the no-break space.
pub(in crate::project) fn plain_spaces(text: &str) -> Cow<'_, str> {
    let is_lookalike = |letter: char| !letter.is_ascii() && letter.is_whitespace();
    if text.contains(is_lookalike) { text.replace(is_lookalike, " ").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_removed() {
        assert_eq!(normalize(Path::new("/a/./b/../../../c")), Path::new("/c"));
    }

    #[cfg(windows)]
    #[test]
    fn a_resolved_path_is_spelled_as_other_programs_spell_it() {
        let long = r"\folder".repeat(50);
        for (resolved, plain) in [
            (r"\\?\C:\", r"C:\"),
            (r"\\?\UNC\build\share\a.hlsl", r"\\build\share\a.hlsl"),
            (&format!(r"\\?\D:{long}"), &format!("D:{long}")),
            (r"\\?\Volume{1}\a.hlsl", r"\\?\Volume{1}\a.hlsl"),
        ] {
            assert_eq!(without_verbatim_prefix(resolved.into()).as_os_str(), plain);
        }
    }

    #[test]
    fn relative_paths_climb() {
        let from = |path, folder| relative(Path::new(path), Path::new(folder));
        assert_eq!(from("/a/b/c.hlsl", "/a"), "b/c.hlsl");
        assert_eq!(from("/a/b/c.hlsl", "/a/d/e"), "../../b/c.hlsl");
        assert_eq!(from("untitled:Untitled-1", "/a"), "untitled:Untitled-1");
    }
}
