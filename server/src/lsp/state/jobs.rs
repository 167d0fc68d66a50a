//! Hands out work and takes in its results.
//!
//! A file may have hundreds of builds, so a job checks only as many as fit in its time, and its
//! root is queued again for the rest. Until then those keep what still holds of their last results.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::State;
use crate::analysis::{Detail, FileRole};
use crate::lsp::document::Document;
use crate::lsp::recent::{Analyzed, Context};
use crate::lsp::schedule::{Priority, Ticket};
use crate::project::{Across, Checked, Earlier, HostCode, Project, Since, Variant};
use crate::source::Cancelled;

/// How long a job goes on to further builds while something else waits for its first result.
const SHORT_TURN: Duration = Duration::from_millis(25);
/// Long enough that starting a job and taking in its result cost little beside it.
const LONG_TURN: Duration = Duration::from_millis(250);

/// Some builds of one root file to check, on a snapshot.
pub(in crate::lsp) struct Job {
    ticket: Ticket,
    project: Project,
    role: FileRole,
    earlier: Option<Earlier>,
    goal: Goal,
}

enum Goal {
    /// The whole analysis of this build, even if its findings are known.
    Show(Variant, Detail),
    /// The builds that are due, for a time.
    Advance { first: Variant, turn: Duration },
}

pub(in crate::lsp) struct Outcome {
    ticket: Ticket,
    /// The one whose layouts the shown analysis has.
    host: Arc<HostCode>,
    result: Result<Progress, Cancelled>,
}

struct Progress {
    checked: Checked,
    shown: Option<(Variant, Analyzed)>,
}

impl Job {
    pub(in crate::lsp) fn run(self) -> Outcome {
        Outcome { result: self.check(), host: Arc::clone(self.project.host()), ticket: self.ticket }
    }

    fn check(&self) -> Result<Progress, Cancelled> {
        let Ticket { root, cancel } = &self.ticket;
        let mut check = self.project.begin_check(root, self.role, self.earlier.as_ref());
        let mut shown = None;
        match &self.goal {
            Goal::Show(wanted, detail) => {
                check = check.with_detail(*detail);
                let build = check.nearest_build(wanted);
                let mut analysis = check.run(build, cancel)?;
                check.leave_rough_builds_due();
                analysis.iter_mut().for_each(|it| self.project.host().lay_out(it));
                shown = Some((check.variant(build).clone(), analysis.map(Arc::new)));
            }
            Goal::Advance { first, turn } => {
                let start = Instant::now();
                for build in check.due_builds(first) {
                    check.advance(build, cancel)?;
                    if start.elapsed() >= *turn {
                        break;
                    }
                }
            }
        }
        Ok(Progress { checked: check.finish(), shown })
    }
}

impl State {
    /// Starts on the one build that a document is shown through.
    pub(in crate::lsp) fn start_showing(&mut self, context: &Context, detail: Detail) -> Job {
        let project = self.project.with_cache(&self.foreground_cache);
        self.start_job(&context.root, project, Goal::Show(context.variant.clone(), detail))
    }

    /// Starts on as many further builds as someone who is typing would not notice.
    pub(in crate::lsp) fn start_short_turn(&mut self, root: &Path) -> Job {
        self.start_turn(root, SHORT_TURN)
    }

    fn start_turn(&mut self, root: &Path, turn: Duration) -> Job {
        let goal = Goal::Advance { first: self.selected_variant.clone(), turn };
        self.start_job(root, self.project.clone(), goal)
    }

    fn start_job(&mut self, root: &Path, project: Project, goal: Goal) -> Job {
        // Whatever can panic comes before the ticket is taken.
        let role = self.role_of(root);
        let earlier = self.results.share(root);
        let since = self.outdated.get(root).cloned().unwrap_or(Since::Nothing);
        let earlier = earlier.map(|checked| Earlier { checked, since });
        Job { ticket: self.schedule.start(root), project, role, earlier, goal }
    }

    /// Whether the root has a result, and nothing that it read has changed. Builds may still be due.
    fn is_up_to_date(&self, root: &Path) -> bool {
        self.results.get(root).is_some() && !self.outdated.contains_key(root)
    }

    fn is_shown_through(&self, document: &Document, root: &Path) -> bool {
        self.context_of(document).is_some_and(|context| context.root == root)
    }

    pub(in crate::lsp) fn next_root(&self) -> Option<PathBuf> {
        self.schedule.next().map(Path::to_owned)
    }

    /// Starts on a root from the queue, or drops its result if it needs none any more.
    pub(in crate::lsp) fn take_up(&mut self, root: &Path) -> Option<Job> {
        #[cfg(test)]
        crate::project::tripwire("scheduling", root);
        // A header that is open and shown alone is kept, even if its findings do not count.
        let shows_itself = |document| self.is_shown_through(document, root);
        if self.wanted_role(root).is_some() || self.documents.get(root).is_some_and(shows_itself) {
            let turn = if self.is_up_to_date(root) { LONG_TURN } else { SHORT_TURN };
            return Some(self.start_turn(root, turn));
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

    /// Returns `false` if the outcome was superseded while it was made.
    pub(in crate::lsp) fn commit(&mut self, outcome: Outcome) -> bool {
        let Ok(Progress { checked, shown }) = outcome.result else { return false };
        if !self.schedule.accept(&outcome.ticket, &checked) {
            self.recent.retire(shown.and_then(|(_, analysis)| analysis));
            return false;
        }
        let root = outcome.ticket.root;
        #[cfg(test)]
        crate::project::tripwire("commit", &root);
        let is_new = !self.is_up_to_date(&root);
        let was_partial = self.results.get(&root).is_some_and(Checked::has_due_builds);
        let is_partial = checked.has_due_builds();
        let read = checked.included_files().chain([&root]).filter(|it| self.documents.contains(it));
        let read = Vec::from_iter(read.cloned());
        self.store(&root, Some(checked));
        let host = self.project.host();
        let is_laid_out = Arc::ptr_eq(host, &outcome.host)
            || host.shaders().chain(outcome.host.shaders()).all(|it| *it != root);
        if let Some((variant, analysis)) = shown.filter(|_| is_laid_out) {
            self.recent.keep(Context { root: root.clone(), variant }, analysis);
        }

        let read = read.iter().filter_map(|path| self.documents.get(path));
        let showing: Vec<_> = read.filter(|it| self.is_shown_through(it, &root)).collect();
        // After an edit the client asks again by itself, but only for the document edited.
        let is_unasked = showing.iter().any(|document| !document.unpublished);
        self.reporting.views_changed |= is_new && is_unasked;
        // A header's map lists the variants that read it.
        self.reporting.maps_changed |=
            was_partial && showing.iter().any(|it| it.file.path() != root);
        if is_partial {
            let priority = if showing.is_empty() { Priority::MoreBuilds } else { Priority::Missed };
            self.schedule.enqueue(&root, priority);
        } else if !self.documents.contains(&root) {
            // The job may have taken the root out of the queue in which it waited to be dropped.
            self.reconsider(&root);
        }
        true
    }

    fn store(&mut self, root: &Path, checked: Option<Checked>) {
        self.revision += 1;
        self.outdated.remove(root);
        if checked.is_none() {
            self.recent.forget(root);
        }
        if self.results.get(root).into_iter().chain(&checked).any(Checked::has_failed) {
            self.documents.iter().for_each(|(path, _)| self.results.touch(path));
        }
        for file in self.results.set(root, checked) {
            self.reporting.views_changed |=
                self.documents.get(&file).is_some_and(|it| !it.unpublished);
            self.reconsider(&file);
        }
    }

    /// When all roots are checked and something has changed: the revision to compare them at.
    pub(in crate::lsp) fn start_comparison(&mut self) -> Option<u64> {
        let is_due = self.schedule.remaining() == 0
            && self.is_host_current()
            && self.compared != Some(self.revision);
        is_due.then(|| *self.compared.insert(self.revision))
    }

    /// If anything changed meanwhile, another comparison follows.
    pub(in crate::lsp) fn finish_comparison(&mut self, revision: u64, across: Across) {
        if revision != self.revision {
            return;
        }
        self.results.set_across(across);
        self.release_host_documents();
        self.report_settled();
    }

    /// Takes a comparison that was made ahead of its turn, which a regular one will confirm.
    pub(in crate::lsp) fn preview_comparison(&mut self, across: Across) {
        self.results.set_across(across);
        self.revision += 1;
    }
}
