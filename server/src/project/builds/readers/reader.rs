//! What every reader needs: the disk, a budget of work, and a place for what it finds.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use globset::{GlobBuilder, GlobMatcher};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use text_size::{TextRange, TextSize};

use super::unknown;
use crate::project::builds::{BuildOrigin, Certainty, Compile};
use crate::project::files::{Contents, Disk, Lease, Reach};
use crate::project::{Changes, paths};
use crate::rules::{BUILD_PROJECT_FILE, Finding};
use crate::source::{Location, SourceFile};

/// How much text one project file may have evaluated, with loops and calls counted each time.
/// Unit tests reach the limit sooner, to stay quick.
const MAX_WORK_BYTES: usize = if cfg!(test) { 1 << 20 } else { 64 << 20 };
/// What a statement costs besides its text.
const STEP_BYTES: usize = 128;

/// What one project file says, and what that depends on.
#[derive(Default)]
pub(in crate::project::builds) struct Reading {
    pub(in crate::project::builds) path: PathBuf,
    pub(in crate::project::builds) compiles: BTreeMap<PathBuf, Vec<Compile>>,
    /// The first fault that kept a part from being read.
    pub(in crate::project::builds) damage: Option<Finding>,
    /// The scripts and `.cfg` files that it runs. It knows their arguments, and they do not.
    pub(in crate::project::builds) invoked: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
    /// The file name of every path that was looked for, in lower case.
    names: BTreeSet<String>,
    lists_folders: bool,
    leases: FxHashSet<Lease>,
}

impl Reading {
    pub(in crate::project::builds) fn is_affected_by(&self, changes: &Changes) -> bool {
        !self.files.is_disjoint(&changes.files)
            || !self.names.is_disjoint(&changes.names)
            || self.lists_folders && changes.is_structural()
    }
}

/// A path of a command, found on the disk.
pub(super) struct Located {
    pub(super) path: PathBuf,
    /// The folder in which the command must have run.
    pub(super) base: PathBuf,
    /// Only the end of the path could be matched.
    pub(super) is_guess: bool,
}

pub(super) struct Reader {
    disk: Arc<Disk>,
    workspace: PathBuf,
    origin: fn(Location) -> BuildOrigin,
    /// A log does not say where each command ran, so the whole workspace may be searched.
    searches_workspace: bool,
    work_left: usize,
    wildcard_matches: BTreeSet<PathBuf>,
    /// While set, compiles are dropped: the text is only read for the variables that it sets.
    pub(super) is_muted: bool,
    reading: Reading,
}

impl Reader {
    pub(super) fn new(
        disk: &Arc<Disk>,
        workspace: &Path,
        origin: fn(Location) -> BuildOrigin,
        searches_workspace: bool,
    ) -> Self {
        Self {
            disk: Arc::clone(disk),
            workspace: workspace.to_owned(),
            origin,
            searches_workspace,
            work_left: MAX_WORK_BYTES,
            wildcard_matches: BTreeSet::new(),
            is_muted: false,
            reading: Reading::default(),
        }
    }

    pub(super) fn finish(mut self, path: &Path) -> Reading {
        let last = self.reading.compiles.values().flatten().last();
        let place = last.and_then(|compile| compile.origin.place()).cloned();
        if let Some(place) = place.filter(|_| self.work_left == 0) {
            self.note_damage(&place.file, 0, "evaluating it takes more work than the limit");
        }
        Reading { path: path.to_owned(), ..self.reading }
    }

    /// Counts a step on this much text. Returns whether the reader may go on.
    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        self.work_left = self.work_left.saturating_sub(STEP_BYTES + bytes);
        self.work_left > 0
    }

    pub(super) fn has_compiles(&self) -> bool {
        !self.reading.compiles.is_empty()
    }

    pub(super) fn origin(&self, place: &Location) -> BuildOrigin {
        (self.origin)(place.clone())
    }

    pub(super) fn add(&mut self, mut compile: Compile) {
        if self.wildcard_matches.contains(&compile.file) {
            compile.certainty = compile.certainty.max(Certainty::Wildcard);
        }
        if !self.is_muted && self.spend(8 * STEP_BYTES) && !compile.file.is_dir() {
            self.reading.compiles.entry(compile.file.clone()).or_default().push(compile);
        }
    }

    pub(super) fn note_invoked(&mut self, file: &SourceFile) {
        self.reading.invoked.insert(file.path().to_owned());
    }

    pub(super) fn note_damage(&mut self, file: &Arc<SourceFile>, offset: usize, fault: &str) {
        let fault = fault.replace(char::is_control, " ");
        let message = format!("the builds in this file cannot all be read: {fault}");
        let place = locate(file, offset..offset);
        self.reading.damage.get_or_insert(Finding::new(&BUILD_PROJECT_FILE, place, message));
    }

    /// Reads a canonical path, with every kind of space as the plain one that its author saw.
    pub(super) fn load(&mut self, path: &Path) -> Contents {
        self.reading.leases.insert(self.disk.leases.take(path));
        self.reading.files.insert(path.to_owned());
        let file = self.disk.read(path)?;
        Ok(match paths::plain_spaces(file.text()) {
            Cow::Borrowed(_) => file,
            Cow::Owned(text) => SourceFile::new(path, text),
        })
    }

    /// Reads the file that a script in `folder` spells so.
    pub(super) fn open(&mut self, folder: &Path, spelled: &str) -> Option<Arc<SourceFile>> {
        let path = self.find(folder, spelled)?;
        self.load(&path).ok().filter(|file| self.spend(file.text().len()))
    }

    /// Finds a file or folder as Windows would. A guess in the spelling is taken for true.
    pub(super) fn find(&mut self, folder: &Path, spelled: &str) -> Option<PathBuf> {
        let path = join(folder, spelled).filter(|_| self.spend(4 * STEP_BYTES))?;
        self.reading.leases.insert(self.disk.leases.take(&path));
        self.reading.names.insert(paths::folded_name(&path));
        self.disk.lookups.find(&path)
    }

    /// Whether something is there. What is not may yet be made by the build.
    pub(super) fn exists(&mut self, folder: &Path, spelled: &str) -> unknown::Truth {
        self.find(folder, unknown::sure(spelled)?).map(|_| true)
    }

    /// `folder` and those above it, as far as the workspace reaches.
    pub(super) fn folders_up_from(&self, folder: &Path) -> Vec<PathBuf> {
        let above = folder.ancestors().skip(1).take_while(|it| it.starts_with(&self.workspace));
        [folder].into_iter().chain(above).map(Path::to_owned).collect()
    }

    /// Finds a path of a command that ran in `folder` or, as scripts often do, in one above it.
    /// Of a path that starts unknown, or on another machine, the longest end that exists is taken.
    pub(super) fn locate(&mut self, folder: &Path, spelled: &str) -> Option<Located> {
        let bases = self.folders_up_from(folder);
        let mut search = |spelled: &str, is_guess| {
            bases.iter().find_map(|base| {
                Some(Located { path: self.find(base, spelled)?, base: base.clone(), is_guess })
            })
        };
        let end = unknown::known_end(spelled);
        if let Some(found) = search(spelled, false) {
            return Some(found);
        }
        let is_absolute = end.starts_with('/') || end.get(1..3) == Some(":/");
        let starts = end.match_indices('/').map(|(slash, _)| slash + 1).filter(|_| is_absolute);
        let starts = unknown::has_hole(spelled).then_some(0).into_iter().chain(starts);
        let mut ends = starts.map(|start| &end[start..]).filter(|end| !end.is_empty());
        ends.find_map(|end| search(end, true)).or_else(|| self.search_workspace(&end))
    }

    fn search_workspace(&mut self, end: &str) -> Option<Located> {
        if !self.searches_workspace {
            return None;
        }
        self.reading.leases.insert(self.disk.leases.take(&self.workspace));
        let end = Path::new(end.trim_start_matches(['.', '/']));
        let [path] = self
            .disk
            .listing(&self.workspace, Reach::Sources)
            .ending_in(end)
            .to_vec()
            .try_into()
            .ok()?;
        let base = path.ancestors().nth(end.iter().count())?.to_owned();
        Some(Located { path, base, is_guess: false })
    }

    /// The files of the workspace that match, in order. With `recursive`, also in folders below.
    pub(super) fn glob(
        &mut self,
        folder: &Path,
        pattern: &str,
        recursive: bool,
    ) -> Option<Vec<PathBuf>> {
        let pattern = unknown::plain(pattern).replace('\\', "/");
        let fixed = &pattern[..pattern.find(['*', '?']).unwrap_or(pattern.len())];
        let (fixed, rest) = pattern.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
        let start = self.find(folder, fixed).filter(|it| it.starts_with(&self.workspace))?;
        let glob = match rest.rsplit_once('/') {
            _ if unknown::has_hole(rest) => return None,
            Some((folders, name)) if recursive => format!("{folders}/**/{name}"),
            None if recursive => format!("**/{rest}"),
            _ => rest.to_owned(),
        };
        let reach = if glob.contains('/') { Reach::Sources } else { Reach::Folder };
        let glob = matcher(&glob)?;
        self.reading.lists_folders = true;
        self.reading.leases.insert(self.disk.leases.take(&start));
        let listing = self.disk.listing(&start, reach);
        let is_match =
            |path: &&PathBuf| path.strip_prefix(&start).is_ok_and(|it| glob.is_match(it));
        let matches = Vec::from_iter(listing.files().iter().filter(is_match).cloned());
        self.wildcard_matches.extend(matches.iter().cloned());
        self.spend(16 * STEP_BYTES + 16 * listing.files().len()).then_some(matches)
    }
}

/// Compiling a glob takes far longer than using it, and the projects of a solution repeat theirs.
fn matcher(glob: &str) -> Option<Arc<GlobMatcher>> {
    const CAPACITY: usize = 64;
    static KNOWN: LazyLock<Mutex<FxHashMap<String, Arc<GlobMatcher>>>> =
        LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock();
    if !known.contains_key(glob) {
        let built = GlobBuilder::new(glob).literal_separator(true).case_insensitive(true).build();
        if known.len() == CAPACITY {
            known.clear();
        }
        known.insert(glob.to_owned(), Arc::new(built.ok()?.compile_matcher()));
    }
    known.get(glob).cloned()
}

/// `None` if the spelling has a hole, or names another network share, to which Windows would log in.
pub(super) fn join(folder: &Path, spelled: &str) -> Option<PathBuf> {
    let spelled = unknown::plain(spelled).replace('\\', "/");
    let path = paths::normalize(&folder.join(&spelled));
    let is_elsewhere = spelled.starts_with("//") && path.iter().next() != folder.iter().next();
    (!unknown::has_hole(&spelled) && !is_elsewhere).then_some(path)
}

pub(super) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// A path as scripts handle it.
pub(super) fn spell(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

pub(super) fn folder_of(file: &SourceFile) -> &Path {
    file.path().parent().unwrap_or(file.path())
}

/// The folder with its last slash, the stem, and the extension with its dot.
pub(super) fn path_parts(path: &str) -> (&str, &str, &str) {
    let (folder, name) = path.split_at(path.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    (folder, stem, extension)
}

pub(super) fn locate(file: &Arc<SourceFile>, span: std::ops::Range<usize>) -> Location {
    let offset = |at| TextSize::try_from(at).unwrap_or_default();
    Location::new(file, TextRange::new(offset(span.start), offset(span.end.max(span.start))))
}

/// The lines of a file without their ends, each with its place.
pub(super) fn lines(file: &Arc<SourceFile>) -> impl Iterator<Item = (&str, Location)> {
    file.text().split_inclusive('\n').scan(0, |start, line| {
        let text = line.trim_end();
        let place = locate(file, *start..*start + text.len());
        *start += line.len();
        Some((text, place))
    })
}
