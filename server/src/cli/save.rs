//! Replaces files so that no failure loses text.
//!
//! Invariant: at every moment each file holds all of its old bytes or all of its new ones. None is
//! replaced before the new bytes of all are on the disk.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use tempfile::{Builder, TempPath};

pub(super) struct Replacement<'a> {
    pub(super) path: &'a Path,
    /// What the file must still hold. `None` if it must not exist.
    pub(super) old: Option<&'a [u8]>,
    pub(super) new: &'a [u8],
}

/// A rename would replace even a read-only file, so that has to be asked first.
pub(super) fn check_writable(path: &Path) -> anyhow::Result<()> {
    ensure!(!fs::metadata(path)?.permissions().readonly(), "it is read-only");
    let mut options = File::options();
    // Windows lets no file be replaced that another program has open.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0);
    options.write(true).open(path)?;
    Ok(())
}

pub(super) fn replace_all(replacements: &[Replacement<'_>]) -> anyhow::Result<()> {
    let untouched = |path: &Path| format!("no file was changed: cannot write `{}`", path.display());
    let staged = replacements.iter().map(|it| it.stage().with_context(|| untouched(it.path)));
    let staged = staged.collect::<anyhow::Result<Vec<_>>>()?;
    for replacement in replacements {
        replacement.check_unchanged().with_context(|| untouched(replacement.path))?;
    }
    for (done, (replacement, copy)) in replacements.iter().zip(staged).enumerate() {
        let path = replacement.path;
        let outcome = replacement
            .check_unchanged()
            .and_then(|()| Ok(copy.persist(path).map_err(|it| it.error)?));
        outcome.with_context(|| {
            format!(
                "only {done} of {} files were changed: cannot write `{}`",
                replacements.len(),
                path.display()
            )
        })?;
    }
    Ok(())
}

impl Replacement<'_> {
    /// Writes the new bytes to a hidden file beside the old one.
    fn stage(&self) -> anyhow::Result<TempPath> {
        let folder = self.path.parent().context("it is no file")?;
        // Unlike the usual temporary file, this one gets the mode and attributes of any new file.
        let create = |path: &Path| File::create_new(path);
        let mut copy =
            Builder::new().prefix(".hlsl-bindings-").suffix(".tmp").make_in(folder, create)?;
        if self.old.is_some() {
            check_writable(self.path)?;
            let metadata = fs::metadata(self.path)?;
            keep_owner(copy.as_file(), &metadata);
            copy.as_file().set_permissions(metadata.permissions())?;
        }
        copy.as_file_mut().write_all(self.new)?;
        copy.as_file().sync_all()?;
        Ok(copy.into_temp_path())
    }

    fn check_unchanged(&self) -> anyhow::Result<()> {
        match (fs::read(self.path), self.old) {
            (Ok(now), Some(old)) if now == old => Ok(()),
            (Err(error), None) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            _ => bail!("it has changed since it was read"),
        }
    }
}

/// Only root may give a file away, and only a member may give it to a group, so either may fail.
#[cfg(unix)]
fn keep_owner(copy: &File, original: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};

    _ = fchown(copy, None, Some(original.gid()));
    _ = fchown(copy, Some(original.uid()), None);
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_replaced_if_one_file_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a", "b"].map(|name| folder.path().join(name));
        fs::write(&paths[0], "old").unwrap();
        fs::write(&paths[1], "saved meanwhile").unwrap();
        let both =
            paths.each_ref().map(|path| Replacement { path, old: Some(b"old"), new: b"new" });
        let error = format!("{:#}", replace_all(&both).unwrap_err());
        assert!(error.starts_with("no file") && error.ends_with("since it was read"), "{error}");
        assert_eq!(
            paths.each_ref().map(|it| fs::read_to_string(it).unwrap()),
            ["old", "saved meanwhile"]
        );
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);

        replace_all(&both[..1]).unwrap();
        assert_eq!(fs::read(&paths[0]).unwrap(), b"new");
    }
}
