//! Spreads work over the cores, with a count of what is done on a terminal.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::note;
use crate::analysis::STACK_BYTES;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// The results come in no fixed order. The calling thread works too, so one item starts no thread.
pub(super) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let drain = |on_taken: &mut dyn FnMut(usize)| {
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return results };
            on_taken(index);
            results.push(work(item));
        }
    };
    let threads = match items.len() {
        0 | 1 => 1,
        count => thread::available_parallelism().map_or(1, NonZeroUsize::get).min(count),
    };
    thread::scope(|scope| {
        // Where the system refuses a thread, the others do its share.
        let spawn = |_| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, || drain(&mut |_| {})).ok()
        };
        let others: Vec<_> = (1..threads).map_while(spawn).collect();
        let mut progress = Progress::new(items.len());
        let mut results = drain(&mut |index| progress.show(index));
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}

pub(super) fn spread(paths: &[PathBuf], work: &(dyn Fn(&Path) + Sync)) {
    map(paths, |path| work(path));
}

/// Does `own` on this thread and `other` on another. `other` is left undone if the system refuses one.
pub(super) fn beside<A, B: Send>(
    own: impl FnOnce() -> A,
    other: impl FnOnce() -> B + Send,
) -> (A, Option<B>) {
    thread::scope(|scope| {
        let other = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, other).ok();
        (own(), other.map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
    })
}

struct Progress {
    total: usize,
    last_shown: Instant,
    visible: bool,
}

impl Progress {
    fn new(total: usize) -> Self {
        Self { total, last_shown: Instant::now(), visible: false }
    }

    fn show(&mut self, done: usize) {
        if self.last_shown.elapsed() >= PROGRESS_INTERVAL && io::stderr().is_terminal() {
            note(&format!("{CLEAR_LINE}Checking {done}/{}", self.total));
            (self.last_shown, self.visible) = (Instant::now(), true);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.visible {
            note(CLEAR_LINE);
        }
    }
}
