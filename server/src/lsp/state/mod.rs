//! All that the server knows, behind one lock. Nothing here analyses, or waits for a thread or for
//! the client. It does ask the disk for a new document's path, saved text and configuration.
//!
//! This file takes in what happens outside: edits, changes on disk, settings. [`jobs`] hands out
//! the work that follows and takes in its results, [`host`] does so for the C++, [`selection`] says which build shows a
//! document, and [`report`] tells the client.

mod host;
mod jobs;
mod report;
mod selection;
mod snapshot;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem};
use url::Url;

pub(super) use jobs::Job;
use report::Reporting;
pub(super) use selection::Selection;
pub(super) use snapshot::Wide;

use super::capabilities::Abilities;
use super::convert::Converter;
use super::document::{Document, Documents};
use super::outbox::Outbox;
use super::recent::Recent;
use super::schedule::{Priority, Schedule};
use super::uri::Folder;
use crate::analysis::{Cache, FileRole};
use crate::project::{
    Changes, Configs, EditorSettings, Project, Results, Since, Variant, Verdicts, Workspace,
    is_config_file,
};

pub(super) struct State {
    pub(super) project: Project,
    /// For the builds that are shown. In a shared cache, the background would push them out.
    foreground_cache: Arc<Cache>,
    pub(super) documents: Documents,
    /// They apply as they are saved, so their text in the editor is not followed.
    open_configurations: BTreeSet<PathBuf>,
    selected_variant: Variant,
    pub(super) results: Results,
    /// Shared with requests that are being answered, so copied on write.
    pub(super) converter: Arc<Converter>,
    settings: EditorSettings,
    /// The shaders and headers of the workspace.
    members: BTreeSet<PathBuf>,
    /// The members have to be listed again.
    pub(super) needs_listing: bool,
    /// They have been listed at least once.
    is_listed: bool,
    schedule: Schedule,
    host: host::Freshness,
    /// The roots whose results rest on something that has changed since.
    outdated: FxHashMap<PathBuf, Since>,
    pub(super) recent: Recent,
    /// Counts changes of the inputs and the results.
    revision: u64,
    /// The revision at which shaders were last compared with each other.
    compared: Option<u64>,
    /// The outcomes of trying edits, and the revision at which they hold.
    verdicts: (u64, Arc<Verdicts>),
    reporting: Reporting,
}

impl State {
    pub(super) fn new(abilities: Abilities, outbox: Outbox) -> Self {
        let converter = Converter { abilities, folders: Vec::new(), open: Default::default() };
        Self {
            project: Project::new(Workspace::Editor { folders: Vec::new() }, Configs::default()),
            foreground_cache: Arc::default(),
            documents: Documents::default(),
            open_configurations: BTreeSet::new(),
            selected_variant: None,
            results: Results::default(),
            converter: Arc::new(converter),
            settings: EditorSettings::default(),
            members: BTreeSet::new(),
            needs_listing: true,
            is_listed: false,
            schedule: Schedule::default(),
            host: host::Freshness::default(),
            outdated: FxHashMap::default(),
            recent: Recent::default(),
            revision: 0,
            compared: None,
            verdicts: Default::default(),
            reporting: Reporting::new(outbox),
        }
    }

    /// Returns the document's path, unless it is a configuration.
    pub(super) fn open(&mut self, item: TextDocumentItem) -> Option<PathBuf> {
        self.revision += 1;
        let path = self.documents.path_of(&item.uri);
        if is_config_file(&path) {
            self.open_configurations.insert(path);
            return None;
        }
        let path = self.documents.open(item);
        self.follow_opening_or_closing(&path);
        self.results.touch(&path);
        Some(path)
    }

    pub(super) fn edit(&mut self, params: DidChangeTextDocumentParams) -> Option<PathBuf> {
        let path = self.documents.path_of(&params.text_document.uri);
        let document = self.documents.get_mut(&path)?;
        document.edit(params.content_changes, self.converter.abilities.encoding);
        (document.version, document.unpublished) = (params.text_document.version, true);
        self.sync_buffer(&path);
        Some(path)
    }

    pub(super) fn close(&mut self, uri: &Url) {
        self.revision += 1;
        let path = self.documents.path_of(uri);
        if self.open_configurations.remove(&path) {
            // Outside the workspace, its problems may be of no more concern.
            if self.has_problem_in(&path)
                && !self.folder_paths().iter().any(|it| path.starts_with(it))
            {
                self.reload_configuration();
            }
            return;
        }
        self.documents.close(&path);
        self.follow_opening_or_closing(&path);
        self.results.touch(&path);
    }

    fn follow_opening_or_closing(&mut self, path: &Path) {
        self.sync_buffer(path);
        self.reconsider(path);
        // Headers are shown through an open includer if there is one.
        let mut included = self.results.get(path).into_iter().flat_map(|it| it.included_files());
        self.reporting.views_changed |= included.any(|file| self.documents.contains(file));
    }

    pub(super) fn configure(&mut self, folders: Vec<Folder>, settings: EditorSettings) {
        Arc::make_mut(&mut self.converter).folders = folders;
        self.settings = settings;
        self.reload_configuration();
    }

    pub(super) fn folder_paths(&self) -> Vec<PathBuf> {
        self.converter.folders.iter().map(|folder| folder.path.clone()).collect()
    }

    pub(super) fn notice_on_disk(&mut self, mut changes: Changes) {
        #[cfg(test)]
        changes.files.iter().for_each(|file| crate::project::tripwire("sweep", file));
        changes.files.retain(|file| !self.documents.contains(file));
        self.needs_listing |= changes.is_structural();
        if !changes.is_empty() {
            self.invalidate(&changes);
        }
        if changes.files.iter().any(|it| is_config_file(it) || self.results.baselines().holds(it)) {
            self.reload_configuration();
        }
    }

    pub(super) fn set_members(&mut self, members: BTreeSet<PathBuf>) {
        let old = std::mem::replace(&mut self.members, members);
        for path in old.symmetric_difference(&self.members).cloned().collect::<Vec<_>>() {
            self.reconsider(&path);
        }
        self.revision += 1;
        self.is_listed = true;
        self.announce_listing();
    }

    fn reload_configuration(&mut self) {
        self.project.reconfigure(self.folder_paths(), self.settings.clone());
        self.results.set_baselines(self.project.baselines(self.results.roots()));
        let open = self.documents.iter().map(|(path, _)| path);
        let roots = self.results.roots().chain(self.schedule.running()).chain(&self.members);
        for root in roots.chain(open).cloned().collect::<BTreeSet<_>>() {
            self.outdate(&root, Priority::Shader, None);
        }
        self.needs_listing = true;
        self.outdate_host(true);
        self.reporting.expect_index();
        self.revision += 1;
    }

    /// Makes the project and the converter see the document as it now is, or its absence.
    fn sync_buffer(&mut self, path: &Path) {
        let document = self.documents.get(path);
        let open = &mut Arc::make_mut(&mut self.converter).open;
        match document {
            Some(document) => {
                open.insert(path.to_owned(), (document.uri.clone(), document.version))
            }
            None => open.remove(path),
        };
        let changes = self.project.set_buffer(path, document.map(|it| Arc::clone(&it.file)));
        self.invalidate(&changes);
    }

    fn invalidate(&mut self, changes: &Changes) {
        if changes.is_structural() || changes.files.iter().any(|it| self.project.bears_on_host(it))
        {
            let is_on_disk = changes.files.iter().any(|it| !self.documents.contains(it));
            self.outdate_host(changes.is_structural() || is_on_disk);
        }
        self.outdate_shaders(changes);
    }

    fn outdate_shaders(&mut self, changes: &Changes) {
        self.schedule.note(changes);
        for file in &changes.files {
            for root in self.results.withdraw(file) {
                self.outdate(&root, Priority::Missed, Some(changes));
            }
            if self.schedule.is_running(file) {
                self.outdate(file, Priority::Shader, None);
            }
        }
        for root in self.results.affected_by(changes) {
            self.outdate(&root, Priority::Shader, Some(changes));
        }
    }

    /// Without `changes`, anything may be different.
    fn outdate(&mut self, root: &Path, priority: Priority, changes: Option<&Changes>) {
        self.revision += 1;
        if self.results.get(root).is_some() {
            let since = self.outdated.entry(root.to_owned()).or_insert(Since::Nothing);
            match changes {
                Some(changes) => since.add(root, changes),
                None => *since = Since::Anything,
            }
        }
        let is_shown = self.recent.forget(root) || self.documents.contains(root);
        self.schedule.enqueue(root, if is_shown { Priority::Shown } else { priority });
    }

    /// Queues a file that should have a result of its own and has none, or the reverse.
    fn reconsider(&mut self, path: &Path) {
        let has_result = self.results.get(path).is_some();
        match self.wanted_role(path) {
            Some(_) if has_result || self.schedule.is_running(path) => {}
            None if !has_result => self.schedule.forget(path),
            Some(FileRole::LoneHeader) => self.schedule.enqueue(path, Priority::LoneHeader),
            Some(FileRole::Shader) | None => self.schedule.enqueue(path, Priority::Shader),
        }
    }

    /// As what the file is to be checked on its own, if at all.
    fn wanted_role(&self, path: &Path) -> Option<FileRole> {
        let is_ours = self.members.contains(path)
            || self.documents.get(path).is_some_and(|it| self.is_hlsl(it));
        let role = is_ours.then(|| self.role_of(path));
        role.filter(|&role| role == FileRole::Shader || !self.results.is_in_a_shader(path))
    }

    fn is_hlsl(&self, document: &Document) -> bool {
        document.is_hlsl(self.project.kind(document.file.path()))
    }

    fn role_of(&self, path: &Path) -> FileRole {
        if self.project.kind(path).is_header() { FileRole::LoneHeader } else { FileRole::Shader }
    }
}
