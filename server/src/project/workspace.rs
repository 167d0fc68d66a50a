//! One consistent view of the user's files: open buffers over the disk, with their configuration.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::atlas::DeclarationPool;
use super::builds::{Discovery, is_project_file, is_shader_lab};
use super::config::{Config, Configs};
use super::files::{Contents, Disk, Fault, Lease, Overlay, Reach, same_text};
use super::outlast::Shifts;
use super::{
    Changes, ConfigProblem, EditorSettings, FileKind, HostCode, file_kind, is_config_file,
};
use crate::analysis::Cache;
use crate::rules::{BUILD_UNREAD, Finding};
use crate::source::{IncludeError, Location, MAX_FILE_BYTES, SourceFile};

/// Where to look for the includers of a header, and for an include that is on no search path.
#[derive(Clone, Debug)]
pub(crate) enum Workspace {
    Editor { folders: Vec<PathBuf> },
    CommandLine { current: PathBuf, named_folders: Vec<PathBuf> },
}

/// A clone is a cheap snapshot: later edits and settings do not reach it.
#[derive(Clone)]
pub(crate) struct Project {
    pub(super) disk: Arc<Disk>,
    pub(super) cache: Arc<Cache>,
    pub(super) declarations: Arc<DeclarationPool>,
    pub(super) shifts: Arc<Shifts>,
    pub(super) configs: Arc<Configs>,
    pub(super) discovery: Arc<Discovery>,
    pub(super) host: Arc<HostCode>,
    workspace: Arc<Workspace>,
    /// Keeps the editor's folders watched.
    _folder_leases: Arc<[Lease]>,
    buffers: Arc<FxHashMap<PathBuf, Arc<SourceFile>>>,
}

impl Project {
    pub(crate) fn new(workspace: Workspace, configs: Configs) -> Self {
        Self {
            disk: Arc::default(),
            cache: Arc::default(),
            declarations: Arc::default(),
            shifts: Arc::default(),
            configs: Arc::new(configs),
            discovery: Arc::default(),
            host: Arc::default(),
            workspace: Arc::new(workspace),
            _folder_leases: Arc::default(),
            buffers: Arc::default(),
        }
    }

    /// For a project that has read nothing yet.
    pub(crate) fn overlaid(self, overlay: Overlay) -> Self {
        // The search for C++ goes past the disk's cache, but heeds buffers.
        let files = overlay.0.values().flatten().map(|it| (it.path().to_owned(), Arc::clone(it)));
        Self { buffers: Arc::new(files.collect()), disk: Arc::new(Disk::overlaid(overlay)), ..self }
    }

    pub(crate) fn is_excluded(&self, path: &Path) -> bool {
        self.config_of(path).excludes(path)
    }

    /// The same view, with another memory of what was parsed and traced.
    pub(crate) fn with_cache(&self, cache: &Arc<Cache>) -> Self {
        Self { cache: Arc::clone(cache), ..self.clone() }
    }

    pub(crate) fn read(&self, path: &Path) -> Contents {
        match self.buffers.get(path) {
            Some(file) if file.text().len() > MAX_FILE_BYTES => Err(IncludeError::TooLarge),
            Some(file) => Ok(Arc::clone(file)),
            None if path.is_absolute() => self.disk.read(path),
            None => Err(IncludeError::NotFound),
        }
    }

    pub(super) fn buffers(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.buffers.values()
    }

    pub(super) fn is_open(&self, path: &Path) -> bool {
        self.buffers.contains_key(path)
    }

    /// Lays a buffer over the file at `path`, or with `None` lifts it. Text equal to what was there
    /// is no change, so that opening a header does not have all its includers checked again.
    pub(crate) fn set_buffer(&mut self, path: &Path, buffer: Option<Arc<SourceFile>>) -> Changes {
        let before = self.read(path);
        // The file that was there may already have been cut into tokens.
        let known = |file: &SourceFile| before.clone().ok().filter(|it| it.text() == file.text());
        let buffer = buffer.map(|file| known(&file).unwrap_or(file));
        let buffers = Arc::make_mut(&mut self.buffers);
        match buffer {
            Some(file) => buffers.insert(path.to_owned(), file),
            None => buffers.remove(path),
        };
        let after = self.read(path);
        let mut changes = Changes::default();
        if !same_text(&before, &after) {
            changes.files.insert(path.to_owned());
        }
        if before.is_ok() != after.is_ok() {
            changes.note_created_or_deleted(path);
        }
        changes
    }

    /// Looks for changes on disk. The files in `written` are read even if they look unchanged.
    /// Only one thread may do so.
    pub(crate) fn sweep(&self, written: &BTreeSet<PathBuf>) -> Changes {
        let mut changes = self.disk.sweep(written);
        self.discovery.refresh(&self.disk, &mut changes);
        if changes.is_structural() {
            self.configs.recount_globs(&self.disk).iter().for_each(|it| changes.note_rebuilt(it));
        }
        changes
    }

    /// Reads all configuration afresh.
    pub(crate) fn reconfigure(&mut self, folders: Vec<PathBuf>, settings: EditorSettings) {
        self.disk.forget_configurations();
        self.discovery.forget();
        self._folder_leases = folders.iter().map(|folder| self.disk.leases.take(folder)).collect();
        self.workspace = Arc::new(Workspace::Editor { folders });
        self.configs = Arc::new(self.configs.reloaded(settings));
    }

    /// What is wrong with the configuration that has been needed so far.
    pub(crate) fn problems(&self) -> Vec<ConfigProblem> {
        self.configs.problems()
    }

    /// The same, and what is wrong with these configuration files even if no shader needs them.
    pub(crate) fn problems_with(&self, files: &BTreeSet<PathBuf>) -> Vec<ConfigProblem> {
        files.iter().for_each(|file| drop(self.config_of(file)));
        self.problems()
    }

    pub(crate) fn kind(&self, path: &Path) -> FileKind {
        let config = self.config_of(path);
        let is_hlsl = || self.read(path).is_ok_and(|file| file_kind::is_plainly_hlsl(&file));
        match config.kind(path) {
            FileKind::Root if self.is_unity_include(path, &config) => FileKind::Header,
            FileKind::Root => FileKind::Root,
            _ if file_kind::may_be_shader_lab(path)
                && self.read(path).is_ok_and(|it| is_shader_lab(&it)) =>
            {
                FileKind::Root
            }
            _ if file_kind::names_a_stage(path) && is_hlsl() || self.is_compiled(path, &config) => {
                FileKind::Root
            }
            kind => kind,
        }
    }

    /// The roots and headers below `folder` that are neither ignored nor excluded.
    pub(crate) fn shaders_in(&self, folder: &Path) -> BTreeMap<PathBuf, FileKind> {
        let listing = self.disk.listing(folder, Reach::Sources);
        // Asking for the configuration of every folder of a large tree would be slow, so first
        // gather the extensions that any configuration adds.
        let config_files = listing.files().iter().filter(|path| is_config_file(path));
        let mut configs: Vec<_> = config_files.map(|path| self.config_of(path)).collect();
        configs.push(self.config_in(folder));
        let added = BTreeSet::from_iter(configs.iter().flat_map(|config| config.extensions()));
        let added = Vec::from_iter(added);

        let is_shader = |kind| matches!(kind, FileKind::Root | FileKind::Header);
        let may_be_shader = |path: &&PathBuf| {
            is_shader(FileKind::of(path, &added))
                || file_kind::names_a_stage(path)
                || file_kind::may_be_shader_lab(path)
        };
        let mut candidates = BTreeSet::from_iter(listing.files().iter().filter(may_be_shader));
        let project_files =
            listing.files().iter().filter(|path| is_project_file(path) || is_config_file(path));
        let compiled = self.compiled_files(candidates.iter().copied().chain(project_files));
        candidates.extend(compiled.iter().filter(|path| listing.files().contains(*path)));
        for config in configs.iter().filter(|config| config.has_rows()) {
            candidates.extend(
                listing.files().iter().filter(|path| config.has_row_for_extension_of(path)),
            );
        }
        let shaders = candidates.into_iter().filter_map(|path| {
            let kind = self.kind(path);
            // Unity fills this folder with other people's packages.
            let is_fetched = path
                .strip_prefix(folder)
                .is_ok_and(|it| it.iter().any(|part| part == "PackageCache"));
            (is_shader(kind) && !is_fetched && !self.config_of(path).excludes(path))
                .then(|| (path.clone(), kind))
        });
        shaders.collect()
    }

    /// Whether a file that was named, as in a list of changed files, can be passed over.
    pub(crate) fn is_plainly_no_shader(&self, path: &Path) -> bool {
        let is_glsl = || self.read(path).is_ok_and(|file| file_kind::is_plainly_glsl(&file));
        self.kind(path) == FileKind::Other
            && (file_kind::names_another_format(path)
                || file_kind::names_a_stage(path) && is_glsl())
    }

    /// Says what [`Self::shaders_in`] could not look at, though it may be or hold a shader.
    pub(crate) fn unlisted_in(&self, folder: &Path) -> Vec<Finding> {
        let listing = self.disk.listing(folder, Reach::Sources);
        let report = |(path, fault): &(PathBuf, Fault)| {
            let config = self.config_in(if path == folder { folder } else { path.parent()? });
            let message = match (fault, config.kind(path)) {
                _ if config.excludes(path) => return None,
                (Fault::Unlisted(reason), _) => format!("this folder was not checked: {reason}"),
                (Fault::DanglingLink, FileKind::Root | FileKind::Header) => {
                    "this file was not checked: it is a link to a file that does not exist"
                        .to_owned()
                }
                (Fault::DanglingLink, FileKind::SharedHeader | FileKind::Other) => return None,
            };
            let location = Location::new(&SourceFile::new(path, ""), Default::default());
            config.apply_levels(vec![Finding::new(&BUILD_UNREAD, location, message)]).pop()
        };
        listing.faults().iter().filter_map(report).collect()
    }

    /// The folders of the workspace as `file` sees it, its own first.
    pub(crate) fn workspace_of(&self, file: &Path) -> Vec<PathBuf> {
        let project_root = || {
            let configured = self.config_of(file).file_folder().map(Path::to_owned);
            let is_git_root = |folder: &&Path| {
                !matches!(self.disk.read(&folder.join(".git")), Err(IncludeError::NotFound))
            };
            configured
                .or_else(|| self.folder_of(file)?.ancestors().find(is_git_root).map(Path::to_owned))
        };
        let (own, others) = match &*self.workspace {
            Workspace::Editor { folders } => {
                (innermost(folders, file).map(Path::to_owned).or_else(project_root), &folders[..])
            }
            Workspace::CommandLine { current, named_folders } => match project_root() {
                Some(root) => (Some(root), &[][..]),
                None => {
                    let named =
                        innermost(named_folders, file).filter(|it| !it.starts_with(current));
                    (named.map(Path::to_owned), std::slice::from_ref(current))
                }
            },
        };
        let others = others.iter().filter(|&folder| Some(folder) != own.as_ref());
        own.iter().chain(others).cloned().collect()
    }

    /// A document with no file counts as lying in the first folder of the workspace.
    pub(super) fn folder_of<'a>(&'a self, file: &'a Path) -> Option<&'a Path> {
        if file.is_absolute() {
            return file.parent();
        }
        self.editor_folders().first().map(PathBuf::as_path)
    }

    pub(super) fn config_of(&self, file: &Path) -> Arc<Config> {
        self.config_in(self.folder_of(file).unwrap_or(Path::new("")))
    }

    pub(super) fn config_in(&self, folder: &Path) -> Arc<Config> {
        self.configs.get(folder, innermost(self.editor_folders(), folder), &self.disk)
    }

    pub(super) fn editor_folders(&self) -> &[PathBuf] {
        match &*self.workspace {
            Workspace::Editor { folders } => folders,
            Workspace::CommandLine { .. } => &[],
        }
    }
}

fn innermost<'a>(folders: &'a [PathBuf], path: &Path) -> Option<&'a Path> {
    folders.iter().filter(|folder| path.starts_with(folder)).max().map(PathBuf::as_path)
}
