//! The disk, remembered: each question is put to it once, until a sweep finds a new answer
//! or that nobody needs it any more.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::lease::Leases;
use super::listing::{Listing, Reach};
use super::lookup::Lookups;
use super::overlay::Overlay;
use super::stamp::{Stamp, inspect};
use crate::project::{Changes, is_config_file};
use crate::source::{IncludeError, MAX_FILE_BYTES, SourceFile};

pub(in crate::project) type Contents = Result<Arc<SourceFile>, IncludeError>;

#[derive(Default)]
pub(in crate::project) struct Disk {
    files: DashMap<PathBuf, (Stamp, Contents), FxBuildHasher>,
    listings: DashMap<(PathBuf, Reach), Arc<OnceLock<Arc<Listing>>>, FxBuildHasher>,
    pub(in crate::project) lookups: Lookups,
    pub(in crate::project) leases: Leases,
    overlay: Overlay,
}

impl Disk {
    /// It is not meant to be swept.
    pub(in crate::project) fn overlaid(overlay: Overlay) -> Self {
        let lookups = Lookups::restoring(overlay.restored_by_spelling());
        Self { overlay, lookups, ..Self::default() }
    }

    pub(in crate::project) fn read(&self, path: &Path) -> Contents {
        if let Some(laid_over) = self.overlay.0.get(path) {
            return laid_over.clone();
        }
        if let Some(known) = self.files.get(path) {
            return known.1.clone();
        }
        let loaded = load(path);
        self.files.entry(path.to_owned()).or_insert(loaded).1.clone()
    }

    /// Reads a file without remembering it.
    pub(in crate::project) fn peek(path: &Path) -> (Stamp, Contents) {
        load(path)
    }

    pub(in crate::project) fn listing(&self, folder: &Path, reach: Reach) -> Arc<Listing> {
        // The cell lets a second thread wait for the walk without locking the whole map.
        let cell = Arc::clone(&self.listings.entry((folder.to_owned(), reach)).or_default());
        let walk = || self.overlay.amend(Listing::walk(folder, reach), folder, reach);
        Arc::clone(cell.get_or_init(|| Arc::new(walk())))
    }

    /// A listing that holds at least the sources near `folder`: a whole one if that has been made.
    pub(in crate::project) fn listing_near(&self, folder: &Path) -> Arc<Listing> {
        let whole =
            |above: &Path| self.listings.get(&(above.to_owned(), Reach::Sources))?.get().cloned();
        // A listing has nothing below a folder that is ignored.
        let known =
            folder.ancestors().filter_map(whole).find(|it| it.files_below(folder).next().is_some());
        known.unwrap_or_else(|| self.listing(folder, Reach::Near))
    }

    /// Every path that was asked for, whether or not a file was there.
    pub(in crate::project) fn paths_read(&self) -> Vec<PathBuf> {
        self.files.iter().map(|it| it.key().clone()).collect()
    }

    pub(in crate::project) fn listings(&self) -> Vec<Arc<Listing>> {
        self.listings.iter().filter_map(|it| it.get().cloned()).collect()
    }

    /// Stops watching configuration files, until they are read again.
    pub(in crate::project) fn forget_configurations(&self) {
        self.files.retain(|path, _| !is_config_file(path));
    }

    /// Forgets what is not leased, and compares the rest with the disk: the files in `written` by
    /// their text, and the others by their stamps. Only one thread may sweep.
    pub(in crate::project) fn sweep(&self, written: &BTreeSet<PathBuf>) -> Changes {
        let mut changes = Changes::default();
        self.leases.expire();
        self.files.retain(|path, _| self.leases.cover(path) || is_config_file(path));
        self.listings.retain(|(folder, _), _| self.leases.cover(folder));
        self.sweep_files(written, &mut changes);
        self.sweep_listings(&mut changes);
        self.lookups.sweep(&self.leases, &mut changes);
        changes
    }

    fn sweep_files(&self, written: &BTreeSet<PathBuf>, changes: &mut Changes) {
        let known: Vec<_> = self.files.iter().map(|it| (it.key().clone(), it.clone())).collect();
        for (path, (stamp, old)) in known {
            if !written.contains(&path) && stamp.still_holds(&path) {
                continue;
            }
            let (stamp, mut contents) = load(&path);
            if same_text(&old, &contents) {
                contents = old;
            } else {
                changes.files.insert(path.clone());
                if old.is_ok() != contents.is_ok() {
                    changes.note_created_or_deleted(&path);
                }
            }
            self.files.insert(path, (stamp, contents));
        }
    }

    fn sweep_listings(&self, changes: &mut Changes) {
        let walked =
            self.listings.iter().filter_map(|it| Some((it.key().clone(), it.get()?.clone())));
        for ((folder, reach), old) in walked.collect::<Vec<_>>() {
            if old.is_current() {
                continue;
            }
            let new = Listing::walk(&folder, reach);
            for path in old.files().symmetric_difference(new.files()) {
                changes.note_created_or_deleted(path);
            }
            self.listings.insert((folder, reach), Arc::new(Arc::new(new).into()));
        }
    }
}

/// Reads a file that is not watched.
pub(crate) fn read_once(path: &Path) -> Contents {
    Disk::default().read(path)
}

pub(in crate::project) fn same_text(a: &Contents, b: &Contents) -> bool {
    a.as_ref().map(|file| file.text()) == b.as_ref().map(|file| file.text())
}

/// Makes a file of `text`. A lone carriage return ends a line for DXC and for editors, so it
/// becomes a line feed, which moves no offset.
pub(crate) fn source_file(path: &Path, text: &str) -> Arc<SourceFile> {
    let mut lines = String::with_capacity(text.len());
    for (index, piece) in text.split('\r').enumerate() {
        if index > 0 {
            lines.push(if piece.starts_with('\n') { '\r' } else { '\n' });
        }
        lines.push_str(piece);
    }
    SourceFile::new(path, lines)
}

/// Why a file could not be read, as the end of a sentence.
pub(crate) fn describe(error: &IncludeError) -> String {
    match error {
        IncludeError::NotFound
        | IncludeError::NotOnSearchPath { .. }
        | IncludeError::NoPackage(_) => "there is no such file".to_owned(),
        IncludeError::Ambiguous(_) => "several files have that name".to_owned(),
        IncludeError::Unreadable(reason) => reason.clone(),
        IncludeError::TooLarge => format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20),
    }
}

fn load(path: &Path) -> (Stamp, Contents) {
    let (metadata, marks) = match inspect(path) {
        Ok(found) => found,
        Err(error) => return (Stamp::Absent, Err(unreadable(&error))),
    };
    let refuse = |reason: &str| Err(IncludeError::Unreadable(reason.to_owned()));
    // Opening a named pipe or a device could block for ever.
    let contents = if metadata.is_dir() {
        refuse("it is a folder")
    } else if !metadata.is_file() {
        refuse("it is not a regular file")
    } else if metadata.len() > MAX_FILE_BYTES as u64 {
        Err(IncludeError::TooLarge)
    } else {
        match read_bytes(path, metadata.len()) {
            Ok(bytes) => decode(path, &bytes),
            // On Windows, whoever is saving the file may hold it locked: try again next sweep.
            Err(error) => return (Stamp::Unsettled, Err(unreadable(&error))),
        }
    };
    (marks.into(), contents)
}

fn read_bytes(path: &Path, expected_length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected_length as usize + 1);
    File::open(path)?.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Contents {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    // Tools that write a C string out leave its terminator behind.
    let text = text.strip_suffix('\0').unwrap_or(&text);
    if text.contains('\0') {
        let reason = "it is binary, or UTF-16 without a byte order mark";
        return Err(IncludeError::Unreadable(reason.to_owned()));
    }
    Ok(source_file(path, text))
}

fn unreadable(error: &io::Error) -> IncludeError {
    match error.kind() {
        // No file has a name that the system forbids, as Windows does `<` and `?`.
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::InvalidFilename => {
            IncludeError::NotFound
        }
        _ => IncludeError::Unreadable(error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::analysis::FileRole;
    use crate::project::{Configs, Project, Workspace};
    use crate::source::Cancel;

    const NONE: BTreeSet<PathBuf> = BTreeSet::new();

    #[test]
    fn only_lone_carriage_returns_are_replaced() {
        assert_eq!(source_file(Path::new("a"), "a\rb\r\nc\r\r\n\r").text(), "a\nb\r\nc\n\r\n\n");
    }

    #[test]
    fn a_sweep_sees_a_rewrite_with_the_same_time_and_length() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.hlsl");
        fs::write(&path, "t0").unwrap();
        let modified = fs::metadata(&path).unwrap().modified().unwrap();
        let disk = Disk::default();
        let _lease = disk.leases.take(&path);
        assert_eq!(disk.read(&path).unwrap().text(), "t0");

        fs::write(&path, "t1").unwrap();
        File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
        assert_eq!(disk.read(&path).unwrap().text(), "t0");
        assert_eq!(Vec::from_iter(disk.sweep(&NONE).files), std::slice::from_ref(&path));
        assert_eq!(disk.read(&path).unwrap().text(), "t1");
        assert!(disk.sweep(&NONE).is_empty());
    }

    #[test]
    fn a_file_that_is_said_to_be_written_is_read_whatever_its_stamp() {
        // Our own source is old enough to have a stamp that holds.
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/main.rs");
        let stamp = Stamp::Settled(inspect(&path).unwrap().1);
        let disk = Disk::default();
        let _lease = disk.leases.take(&path);
        disk.files.insert(path.clone(), (stamp, Ok(source_file(&path, "earlier"))));
        assert!(disk.sweep(&NONE).is_empty());
        let written = BTreeSet::from([path]);
        assert_eq!(disk.sweep(&written).files, written);
    }

    #[test]
    fn nothing_is_polled_in_a_folder_that_left_the_workspace() {
        let folder = tempfile::tempdir().unwrap();
        let folder = dunce::canonicalize(folder.path()).unwrap();
        let root = folder.join("a.hlsl");
        fs::write(&root, "#include \"absent.h\"").unwrap();
        let mut project = Project::new(Workspace::Editor { folders: vec![] }, Configs::default());
        project.reconfigure(vec![folder.clone()], Default::default());
        project.shaders_in(&folder);
        let result = project.check(&root, FileRole::Shader, &Cancel::default(), |_, _| {}).ok();
        let polled = |Project { disk, .. }: &Project| {
            disk.sweep(&NONE);
            [disk.files.len(), disk.listings.len(), disk.lookups.watched_folders()].map(|it| it > 0)
        };
        assert_eq!(polled(&project), [true; 3]);
        project.reconfigure(Vec::new(), Default::default());
        drop(result);
        assert_eq!(polled(&project), [false; 3]);
    }

    #[test]
    fn a_sweep_forgets_what_no_result_names() {
        let folder = tempfile::tempdir().unwrap();
        let folder = dunce::canonicalize(folder.path()).unwrap();
        let [root, old, new] = ["a.hlsl", "old.h", "new.h"].map(|name| folder.join(name));
        [&old, &new].into_iter().for_each(|path| fs::write(path, "").unwrap());
        let mut project = Project::new(Workspace::Editor { folders: vec![] }, Configs::default());
        let mut result = None;
        for name in ["old.h", "n", "ne", "x/new.h", "new.h"] {
            project.set_buffer(&root, Some(source_file(&root, &format!("#include \"{name}\""))));
            result = project.check(&root, FileRole::Shader, &Cancel::default(), |_, _| {}).ok();
        }
        let disk = &project.disk;
        let remembered = || {
            disk.sweep(&NONE);
            ([&old, &new].map(|path| disk.files.contains_key(path)), disk.lookups.asked())
        };
        assert_eq!(remembered(), ([false, true], vec![new.clone()]));
        drop(result);
        assert_eq!(remembered(), ([false, false], vec![]));
    }
}
