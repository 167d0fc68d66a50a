//! Takes from the summaries below an entry point what their functions would have left behind.
//!
//! It visits only those that have something to give, so that its time need not grow with the code.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;

use super::Call;
use crate::shader::flow::Flow;
use crate::shader::flow::uniformity::Trails;

impl Flow<'_, '_> {
    /// Adds what was read and reports the malformed bodies. Returns the trails, if an index in them
    /// picks a descriptor.
    pub(in crate::shader::flow) fn absorb_summaries(&mut self) -> Option<Trails> {
        let called = self.take_calls();
        called.iter().for_each(|it| self.reads.extend(&it.callee.reads));
        let own = self.trail.as_mut().map(std::mem::take);
        let own =
            own.filter(|it| it.has_indices() || called.iter().any(|it| it.callee.has_indices));
        let mut trails = own.map(Trails::new);
        let Some(summarizer) = &self.summarizer else { return trails };
        let (table, mut seen) = (&summarizer.cache.summaries, FxHashSet::default());
        let (now, mut open) = (table.sweeps() + 1, Vec::from_iter(&called));
        while let Some(Call { callee: summary, .. }) = open.pop() {
            let is_due = summary.wanted.load(Relaxed) != now;
            let gives = is_due || trails.is_some() || summary.has_malformed_body;
            if !gives || !seen.insert(summary.keys.whole) {
                continue;
            }
            // A summary that only its caller's has asked for is still wanted.
            if is_due {
                summary.wanted.store(now, Relaxed);
                table.find(summary.keys.whole);
                table.find(summary.keys.by_heading);
            }
            let routine = &summary.routine;
            if let Some((all, own)) = trails.as_mut().zip(summary.trail.as_ref()) {
                all.add(Arc::clone(own), routine, summary.keys.whole);
            }
            if let Some(start) = routine.body.is_err().then(|| self.start_of(routine)).flatten() {
                self.names.outline.body(start..start + routine.length);
            }
            open.extend(&summary.calls);
        }
        trails
    }
}
