//! The whole analyses of the few builds that were shown last.
//!
//! Each takes megabytes, and an editor may open a whole workspace to replace a word in it. One that
//! was dropped is made again when a request needs it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::{Analysis, Detail};
use crate::project::Variant;

/// More than the editors that fit on a screen.
const CAPACITY: usize = 8;

/// The build through which a document is shown: its own, or for a header that of an includer.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Context {
    pub(super) root: PathBuf,
    pub(super) variant: Variant,
}

/// `None` for a build that has no analysis, since its file cannot be read or analysing it panicked.
pub(super) type Analyzed = Option<Arc<Analysis>>;

#[derive(Default)]
pub(super) struct Recent {
    /// All up to date, and the one used last first.
    kept: VecDeque<(Context, Analyzed)>,
    /// Freeing an analysis takes a while, so workers do it unlocked.
    retired: Vec<Arc<Analysis>>,
}

impl Recent {
    pub(super) fn get(&mut self, context: &Context, detail: Detail) -> Option<Analyzed> {
        let will_do = |it: &Analyzed| detail != Detail::Exact || !it.iter().any(|it| it.is_rough());
        let place = self.kept.iter().position(|(kept, it)| kept == context && will_do(it))?;
        let found = self.kept.remove(place)?;
        self.kept.push_front(found.clone());
        Some(found.1)
    }

    pub(super) fn keep(&mut self, context: Context, analysis: Analyzed) {
        self.retire_where(|kept| *kept == context);
        self.kept.push_front((context, analysis));
        if self.kept.len() > CAPACITY {
            let oldest = self.kept.pop_back();
            self.retire(oldest.and_then(|(_, analysis)| analysis));
        }
    }

    /// Returns whether there was any.
    pub(super) fn forget(&mut self, root: &Path) -> bool {
        let count = self.kept.len();
        self.retire_where(|kept| kept.root == root);
        self.kept.len() < count
    }

    pub(super) fn retire(&mut self, analysis: Analyzed) {
        self.retired.extend(analysis);
    }

    pub(super) fn take_retired(&mut self) -> Vec<Arc<Analysis>> {
        std::mem::take(&mut self.retired)
    }

    fn retire_where(&mut self, is_unwanted: impl Fn(&Context) -> bool) {
        self.kept.retain_mut(|(context, analysis)| {
            self.retired.extend(analysis.take_if(|_| is_unwanted(context)));
            !is_unwanted(context)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_build_that_was_used_longest_ago_is_dropped() {
        let context =
            |number: usize| Context { root: "a".into(), variant: Some(number.to_string()) };
        let mut recent = Recent::default();
        (0..CAPACITY).for_each(|number| recent.keep(context(number), None));
        recent.get(&context(0), Detail::Exact);
        recent.keep(context(CAPACITY), None);
        assert_eq!(
            [0, 1, 2].map(|it| recent.get(&context(it), Detail::Exact).is_some()),
            [true, false, true]
        );
        assert!(recent.forget(Path::new("a")) && recent.get(&context(0), Detail::Exact).is_none());
    }
}
