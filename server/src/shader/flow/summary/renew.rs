//! Carries a summary over an edit of a function below it, without running its own function.
//!
//! The old summary's calls are made again in their order. While each callee behaves as it did, the
//! function would have made the next call too, and would have ended the same.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Call, Keys, Passed, Summary};
use crate::shader::flow::Flow;
use crate::shader::flow::routine::Routine;
use crate::shader::names::InstanceId;

pub(super) enum Renewal<T = Summary> {
    Done(T),
    MustRun,
}

impl Flow<'_, '_> {
    /// `None` if a callee has no summary any more, so that running the function would fail too.
    pub(super) fn renew(
        &mut self,
        id: InstanceId,
        keys: Keys,
        routine: &Arc<Routine>,
    ) -> Option<Renewal> {
        let old = self.summarizer.as_ref()?.cache.summaries.find(keys.by_heading);
        // The trail knows code by its address. A malformed body rests on the bodies that it names.
        let old = old.filter(|_| routine.body.is_ok());
        let Some(old) = old.filter(|it| Arc::ptr_eq(&it.routine.body, &routine.body)) else {
            return Some(Renewal::MustRun);
        };
        for (name, then) in &old.own.first_values {
            if self.summarizer.as_mut()?.meanings.of_heads_named(self.names, *name)? != *then {
                return Some(Renewal::MustRun);
            }
        }
        let (mut calls, mut successors) = (Vec::new(), FxHashMap::default());
        for Call { callee: then, depth } in &old.calls {
            self.running.push(id);
            self.depth += depth;
            let now = self.call_again(then);
            self.depth -= depth;
            self.running.pop();
            let Renewal::Done(callee) = now? else { return Some(Renewal::MustRun) };
            successors.insert(then.routine.address(), Arc::clone(&callee.routine));
            calls.push(Call { callee, depth: *depth });
        }
        tracing::trace!(is_kept = true, "caller");
        let trail = old.trail.as_ref().map(|it| it.for_successors(routine, &successors));
        Some(Renewal::Done(Summary::new(
            keys,
            Arc::clone(routine),
            Arc::clone(&old.own),
            trail,
            calls,
        )))
    }

    /// The summary that the same call gets now, if it behaves the same.
    fn call_again(&mut self, then: &Arc<Summary>) -> Option<Renewal<Arc<Summary>>> {
        let (meanings, (meaning, heading)) =
            (&self.summarizer.as_ref()?.meanings, then.routine.keys()?);
        if meanings.is_current(meaning) {
            return Some(Renewal::Done(Arc::clone(then)));
        }
        // A function that has come to call its caller is left to the run, which gives up.
        let id = meanings.successor(self.names, heading).filter(|it| !self.running.contains(it));
        let statics = then.own.statics.iter().map(|name| self.static_named(*name));
        let Some((id, statics)) = id.zip(statics.collect::<Option<Vec<_>>>()) else {
            return Some(Renewal::MustRun);
        };
        let mut given = self.values_of(&then.own.shape)?;
        let values = given.split_off(given.len() - statics.len());
        let statics = Vec::from_iter(statics.into_iter().zip(values));
        let (now, _) = self.summary_for(id, Passed { given: &given, statics: &statics })?;
        let is_same = Arc::ptr_eq(&now.own, &then.own) || now.own.behaviour == then.own.behaviour;
        Some(if is_same { Renewal::Done(now) } else { Renewal::MustRun })
    }
}
