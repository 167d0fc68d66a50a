//! Tells cheaply whether a file or folder may have changed since it was read.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// The coarsest clock of a common file system.
const CLOCK_TICK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::project) enum Stamp {
    Absent,
    /// Written so lately that a second write could leave the same time and length.
    Unsettled,
    Settled(Marks),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::project) struct Marks {
    length: u64,
    /// An archive sets this to what it recorded, so it may stay while the text changes.
    modified: Option<SystemTime>,
    /// A time that unpacking an archive does not set.
    replaced: Option<SystemTime>,
    /// The file's number on its drive. Windows gives a replacement even the old time of creation.
    identity: u64,
}

impl Stamp {
    /// A stamp must be taken before reading, so that a write in between shows as a change.
    pub(super) fn of(path: &Path) -> Self {
        inspect(path).map_or(Self::Absent, |(_, marks)| marks.into())
    }

    pub(in crate::project) fn still_holds(self, path: &Path) -> bool {
        self != Self::Unsettled && self == Self::of(path)
    }
}

impl From<Marks> for Stamp {
    fn from(marks: Marks) -> Self {
        let age = |time: SystemTime| time.elapsed().unwrap_or_else(|ahead| ahead.duration());
        if [marks.modified, marks.replaced].into_iter().flatten().any(|it| age(it) < CLOCK_TICK) {
            Self::Unsettled
        } else {
            Self::Settled(marks)
        }
    }
}

#[cfg(unix)]
pub(super) fn inspect(path: &Path) -> io::Result<(Metadata, Marks)> {
    use std::os::unix::fs::MetadataExt;

    let metadata = fs::metadata(path)?;
    let replaced = || {
        let seconds = Duration::from_secs(metadata.ctime().try_into().ok()?);
        let nanoseconds = Duration::from_nanos(metadata.ctime_nsec().try_into().ok()?);
        SystemTime::UNIX_EPOCH.checked_add(seconds)?.checked_add(nanoseconds)
    };
    let (length, modified) = (metadata.len(), metadata.modified().ok());
    let marks = Marks { length, modified, replaced: replaced(), identity: metadata.ino() };
    Ok((metadata, marks))
}

/// A file that is overwritten in place may keep all its marks; only the client's word shows that.
#[cfg(windows)]
pub(super) fn inspect(path: &Path) -> io::Result<(Metadata, Marks)> {
    use std::os::windows::fs::OpenOptionsExt;

    /// `FILE_FLAG_BACKUP_SEMANTICS`
    const OPENS_FOLDERS: u32 = 0x0200_0000;

    // A handle with no access neither waits for a program that saves the file, nor hinders it.
    let file = fs::File::options().access_mode(0).custom_flags(OPENS_FOLDERS).open(path)?;
    let (metadata, identity) =
        (file.metadata()?, winapi_util::file::information(&file)?.file_index());
    let (length, modified) = (metadata.len(), metadata.modified().ok());
    let marks = Marks { length, modified, replaced: metadata.created().ok(), identity };
    Ok((metadata, marks))
}
