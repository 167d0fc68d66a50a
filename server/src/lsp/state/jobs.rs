//! Hands out work and takes in its results.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::State;
use crate::analysis::FileRole;
use crate::lsp::document::Document;
use crate::lsp::schedule::Ticket;
use crate::project::{Across, Analyses, Checked, Project, Variant};
use crate::source::Cancelled;

/// One root file to check, on a snapshot.
pub(in crate::lsp) struct Job {
    ticket: Ticket,
    project: Project,
    role: FileRole,
}

pub(in crate::lsp) struct Outcome {
    ticket: Ticket,
    result: Result<(Checked, Analyses), Cancelled>,
}

impl Job {
    pub(in crate::lsp) fn run(self) -> Outcome {
        let result = self.project.check(&self.ticket.root, self.role, &self.ticket.cancel);
        Outcome { ticket: self.ticket, result }
    }
}

/// The unit through which a document is shown: its own, or for a header that of an includer.
#[derive(Clone, PartialEq, Eq)]
pub(in crate::lsp) struct Context {
    pub(in crate::lsp) root: PathBuf,
    pub(in crate::lsp) variant: Variant,
}

impl State {
    /// Prefers the selected variant, then the document's own unit, then an open includer.
    pub(in crate::lsp) fn context_of(&self, document: &Document) -> Context {
        let path = document.file.path();
        let selected = &document.selected_variant;
        let candidates = || {
            let open = self.documents.iter().map(|(root, _)| root.as_path());
            let preferred =
                [path].into_iter().chain(open).filter_map(|root| self.results.get(root));
            preferred
                .flat_map(|it| self.results.contexts_in(it, path))
                .chain(self.results.contexts(path))
        };
        let chosen =
            candidates().find(|(_, variant, _)| selected.is_none() || *variant == selected);
        match chosen.or_else(|| candidates().next()) {
            Some((checked, variant, _)) => {
                Context { root: checked.root.clone(), variant: variant.clone() }
            }
            None => Context { root: path.to_owned(), variant: selected.clone() },
        }
    }

    pub(in crate::lsp) fn current_analyses(&self, root: &Path) -> Option<Arc<Analyses>> {
        self.analyses.get(root).cloned()
    }

    pub(in crate::lsp) fn start_job(&mut self, root: &Path) -> Job {
        // Whatever can panic comes before the ticket is taken.
        let role = self.role_of(root);
        Job { ticket: self.schedule.start(root), project: self.project.clone(), role }
    }

    pub(in crate::lsp) fn next_root(&self) -> Option<PathBuf> {
        self.schedule.next().map(Path::to_owned)
    }

    /// Starts on a root from the queue, or drops its result if it needs none any more.
    pub(in crate::lsp) fn take_up(&mut self, root: &Path) -> Option<Job> {
        #[cfg(test)]
        crate::project::tripwire("scheduling", root);
        // A header that is open and shown alone is kept, even if its findings do not count.
        let shows_itself = |document| self.context_of(document).root == root;
        if self.wanted_role(root).is_some() || self.documents.get(root).is_some_and(shows_itself) {
            return Some(self.start_job(root));
        }
        self.schedule.forget(root);
        self.store(root, None);
        None
    }

    /// Frees the ticket or the place in the queue of a root on which a worker panicked. Otherwise
    /// the work would never be seen to end, or would be tried again for ever.
    pub(in crate::lsp) fn give_up(&mut self, root: &Path) {
        self.schedule.forget(root);
    }

    /// Returns the analyses, unless they were superseded while they were made.
    pub(in crate::lsp) fn commit(&mut self, outcome: Outcome) -> Option<Arc<Analyses>> {
        let (checked, analyses) = outcome.result.ok()?;
        let analyses = Arc::new(analyses);
        self.retired.push(Arc::clone(&analyses));
        if !self.schedule.accept(&outcome.ticket, &checked) {
            return None;
        }
        let root = outcome.ticket.root;
        #[cfg(test)]
        crate::project::tripwire("commit", &root);
        let read =
            self.documents.iter().filter(|(path, _)| **path == root || checked.includes(path));
        let read: Vec<_> = read.map(|(path, _)| path.clone()).collect();
        self.store(&root, Some(checked));

        let read = read.iter().filter_map(|path| self.documents.get(path));
        let shown: Vec<_> =
            read.filter(|document| self.context_of(document).root == root).collect();
        // After an edit the client asks again by itself, but only for the document edited.
        self.reporting.views_changed |= shown.iter().any(|document| !document.unpublished);
        if !shown.is_empty() {
            self.analyses.insert(root, Arc::clone(&analyses));
        }
        Some(analyses)
    }

    fn store(&mut self, root: &Path, checked: Option<Checked>) {
        self.revision += 1;
        self.retired.extend(self.analyses.remove(root));
        for file in self.results.set(root, checked) {
            self.reporting.views_changed |=
                self.documents.get(&file).is_some_and(|it| !it.unpublished);
            self.reconsider(&file);
        }
    }

    /// When all roots are checked and something has changed: the revision to compare them at.
    pub(in crate::lsp) fn start_comparison(&mut self) -> Option<u64> {
        let is_due = self.schedule.remaining() == 0 && self.compared != Some(self.revision);
        is_due.then(|| *self.compared.insert(self.revision))
    }

    /// If anything changed meanwhile, another comparison follows.
    pub(in crate::lsp) fn finish_comparison(&mut self, revision: u64, across: Across) {
        if revision != self.revision {
            return;
        }
        self.results.set_across(across);
        let shown: Vec<_> = self.documents.iter().map(|(_, it)| self.context_of(it).root).collect();
        let unused = self.analyses.extract_if(|root, _| !shown.contains(root));
        self.retired.extend(unused.map(|(_, analyses)| analyses));
        self.report_settled();
    }

    /// Takes a comparison that was made ahead of its turn, which a regular one will confirm.
    pub(in crate::lsp) fn preview_comparison(&mut self, across: Across) {
        self.results.set_across(across);
        self.revision += 1;
    }
}
