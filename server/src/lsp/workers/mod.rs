//! The threads that do the work.
//!
//! - The foreground thread checks the shown build of the document being edited, and answers
//!   requests. It does nothing else, so the workspace can never hold up a keystroke.
//! - Background threads read the host's C++, check all other builds and files, and then compare them.
//! - The watcher polls the disk, since some editors report no changes on it.
//!
//! Invariant: a panic costs the step that it happens in, and never the thread.

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::mem::take;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use url::Url;

use super::recent::{Analyzed, Context};
use super::state::{Job, State};
use super::uri;
use crate::analysis::{Detail, STACK_BYTES};
use crate::project::{in_turn, survive};
use crate::source::Cancel;

const MOST_BACKGROUND_THREADS: usize = 4;
const SHORTEST_POLL: Duration = Duration::from_millis(300);
const LONGEST_POLL: Duration = Duration::from_secs(30);
/// The watcher rests this many times as long as a sweep takes.
const REST_RATIO: u32 = 50;

pub(super) type Guard<'a> = MutexGuard<'a, State>;

/// Work for the foreground thread, about the document at `path`.
struct Task {
    path: PathBuf,
    run: Box<Work>,
}

type Work = dyn FnOnce(&Path, &mut Guard<'_>) + Send;

#[derive(Default)]
struct Watch {
    sweep_wanted: bool,
    /// The files that the client says were written, which are read whatever their stamps say.
    written: Vec<Url>,
    last_cost: Duration,
}

pub(super) struct Workers {
    state: Mutex<State>,
    state_changed: Condvar,
    tasks: Mutex<VecDeque<Task>>,
    task_added: Condvar,
    watch: Mutex<Watch>,
    sweep_requested: Condvar,
}

impl Workers {
    pub(super) fn start(state: State) -> io::Result<Arc<Self>> {
        let workers = Arc::new(Self {
            state: Mutex::new(state),
            state_changed: Condvar::new(),
            tasks: Mutex::default(),
            task_added: Condvar::new(),
            watch: Mutex::default(),
            sweep_requested: Condvar::new(),
        });
        let spawn = |name: &str, builder: thread::Builder, step: fn(&Self)| {
            let workers = Arc::clone(&workers);
            builder.name(name.to_owned()).spawn(move || {
                loop {
                    step(&workers);
                }
            })
        };
        let analysing = || thread::Builder::new().stack_size(STACK_BYTES);
        spawn("foreground", analysing(), Self::foreground_step)?;
        spawn("watcher", thread::Builder::new(), Self::watcher_step)?;
        spawn("background", analysing(), Self::background_step)?;
        // One core is left to the foreground. If the system refuses more threads, one will do.
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        for _ in 1..(cores - 1).min(MOST_BACKGROUND_THREADS) {
            _ = spawn("background", analysing(), Self::background_step);
        }
        Ok(workers)
    }

    pub(super) fn state(&self) -> Guard<'_> {
        self.state.lock()
    }

    /// Applies a change, and has the background follow it up.
    pub(super) fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state());
        self.wake_background();
    }

    pub(super) fn wake_background(&self) {
        self.state_changed.notify_all();
    }

    /// Has a new version checked and published ahead of all else. The background is woken after.
    pub(super) fn publish_first(&self, path: PathBuf) {
        let run = Box::new(|path: &Path, state: &mut Guard<'_>| {
            drop(bring_up_to_date(state, path, Detail::Hurried))
        });
        self.tasks.lock().push_front(Task { path, run });
        self.task_added.notify_one();
    }

    pub(super) fn in_foreground(
        &self,
        path: PathBuf,
        run: impl FnOnce(&Path, &mut Guard<'_>) + Send + 'static,
    ) {
        self.tasks.lock().push_back(Task { path, run: Box::new(run) });
        self.task_added.notify_one();
    }

    pub(super) fn sweep_now(&self, written: impl IntoIterator<Item = Url>) {
        let mut watch = self.watch.lock();
        watch.sweep_wanted = true;
        watch.written.extend(written);
        self.sweep_requested.notify_one();
    }

    fn foreground_step(&self) {
        let mut tasks = self.tasks.lock();
        self.task_added.wait_while(&mut tasks, |tasks| tasks.is_empty());
        let Some(Task { path, run }) = tasks.pop_front() else { return };
        drop(tasks);
        let mut state = self.state();
        survive(path.display(), || run(&path, &mut state));
        self.release(state);
    }

    fn background_step(&self) {
        let mut state = self.state();
        // The host goes first, since it tells how shaders are built.
        if let Some((project, relists)) = state.start_reading_host() {
            let read = move || project.reread_host(relists, &Cancel::default()).ok();
            let code = MutexGuard::unlocked(&mut state, || survive("the host's code", read));
            state.finish_reading_host(code.flatten());
        } else if let Some(root) = state.next_root() {
            if survive(root.display(), || check_queued(&mut state, &root)).is_none() {
                state.give_up(&root);
            }
        } else if let Some(revision) = state.start_comparison() {
            survive("a comparison of shaders", || {
                let (project, programs) = (state.project.clone(), state.results.programs());
                let across =
                    MutexGuard::unlocked(&mut state, || project.compare(&programs, None, &in_turn));
                state.finish_comparison(revision, across);
            });
        } else {
            return self.state_changed.wait(&mut state);
        }
        self.release(state);
    }

    /// Unlocks, wakes the background, and only then frees what is no longer needed.
    fn release(&self, mut state: Guard<'_>) {
        let retired = state.recent.take_retired();
        MutexGuard::unlock_fair(state);
        self.state_changed.notify_all();
        drop(retired);
    }

    fn watcher_step(&self) {
        let cost = survive("a sweep of the disk", || self.sweep()).unwrap_or_default();
        survive("a listing of the workspace", || self.list_members());

        let mut watch = self.watch.lock();
        // One slow sweep, after a branch switch or on a busy machine, says little about the next.
        let usual_cost = std::mem::replace(&mut watch.last_cost, cost).min(cost);
        let rest = (usual_cost * REST_RATIO).clamp(SHORTEST_POLL, LONGEST_POLL);
        self.sweep_requested.wait_while_for(&mut watch, |watch| !watch.sweep_wanted, rest);
        watch.sweep_wanted = false;
    }

    /// Returns how long the disk took.
    fn sweep(&self) -> Duration {
        let written = take(&mut self.watch.lock().written);
        let written = BTreeSet::from_iter(written.iter().map(uri::canonical_path));
        let project = self.state().project.clone();
        // C++ that has shown no sign of a layout is not polled.
        if written.iter().any(|it| project.bears_on_host(it) && !project.host().reads(it)) {
            self.update(|state| state.outdate_host(true));
        }
        let start = Instant::now();
        let changes = project.sweep(&written);
        let cost = start.elapsed();
        drop(project);
        if !changes.is_empty() {
            self.update(|state| state.notice_on_disk(changes));
        }
        cost
    }

    fn list_members(&self) {
        let mut state = self.state();
        while take(&mut state.needs_listing) {
            let (project, folders) = (state.project.clone(), state.folder_paths());
            let members = MutexGuard::unlocked(&mut state, || {
                folders.iter().flat_map(|folder| project.shaders_in(folder).into_keys()).collect()
            });
            if !state.needs_listing {
                state.set_members(members);
                self.state_changed.notify_all();
            }
        }
    }
}

fn check_queued(state: &mut Guard<'_>, root: &Path) {
    if let Some(job) = state.take_up(root) {
        run(state, job);
        state.flush_if_due();
    }
}

/// Analyses the build that shows the document until its result fits the present text, and publishes
/// the version. The lock is released meanwhile. `None` if no build shows the document.
pub(super) fn bring_up_to_date(
    state: &mut Guard<'_>,
    path: &Path,
    detail: Detail,
) -> Option<(Context, Analyzed)> {
    let (mut may_wait, mut needs_comparison) = (true, false);
    loop {
        let Some(context) = state.context_of(state.documents.get(path)?) else {
            if !state.waits_for_host(path) {
                state.publish_version(path);
            }
            return None;
        };
        // What is said of a host tells how certain a use is, and is about to be said again.
        let is_compared =
            state.results.is_party_across(path) && state.project.host().feeds(&context.root);
        let detail = if is_compared { Detail::Exact } else { detail };
        let Some(analysis) = state.recent.get(&context, detail) else {
            needs_comparison = analyze_now(state, &context, detail);
            continue;
        };
        // Findings that come from other shaders or builds would blink at each keystroke if they
        // came later.
        if take(&mut needs_comparison) && state.results.is_party_across(path) {
            let (project, programs) = (state.project.clone(), state.results.programs());
            let across = MutexGuard::unlocked(state, || project.compare(&programs, None, &in_turn));
            state.preview_comparison(across);
        } else if take(&mut may_wait) && state.would_blink(path, &context.root) {
            let job = state.start_short_turn(&context.root);
            needs_comparison = run(state, job);
        } else {
            state.publish_version(path);
            return Some((context, analysis));
        }
    }
}

/// Returns `false` if the inputs changed meanwhile.
pub(super) fn analyze_now(state: &mut Guard<'_>, context: &Context, detail: Detail) -> bool {
    let job = state.start_showing(context, detail);
    run(state, job)
}

fn run(state: &mut Guard<'_>, job: Job) -> bool {
    let outcome = MutexGuard::unlocked(state, || job.run());
    state.commit(outcome)
}
