//! What runs on summaries share: within one unit, and between units.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use typed_index_collections::TiSlice;

use super::Summary;
use crate::shader::flow::Detail;
use crate::shader::flow::memo::{Key, numbers};
use crate::shader::flow::routine::Routines;
use crate::shader::flow::uniformity::Outcomes;
use crate::shader::names::{Earlier, Grounds, Meanings, Names};
use crate::shader::{Resource, ResourceId};
use crate::source::{Symbol, Table};

/// A keystroke may analyse its file for several stages or releases.
const EDITED_UNITS: usize = 4;

#[derive(Default)]
pub(in crate::shader::flow) struct SummaryCache {
    /// Under both of their keys.
    pub(super) summaries: Table<Summary>,
    pub(in crate::shader::flow) routines: Routines,
    pub(in crate::shader::flow) spreads: Outcomes,
    /// The digests of the units of the latest keystrokes, newest first.
    edited: Mutex<VecDeque<(Key, Earlier)>>,
    /// The name of each function that was run.
    #[cfg(test)]
    pub(in crate::shader::flow) runs: Mutex<Vec<Symbol>>,
}

/// What the flows of one unit share.
pub(in crate::shader::flow) struct Summarizer {
    pub(in crate::shader::flow) cache: Arc<SummaryCache>,
    pub(in crate::shader::flow) meanings: Meanings,
    /// Set for a keystroke, whose digests are kept for the next one.
    edited: Option<(Key, Grounds)>,
    pub(super) resources: FxHashMap<Symbol, ResourceId>,
    /// The steps of all the summaries that were made.
    pub(super) steps: usize,
}

impl Summarizer {
    pub(in crate::shader::flow) fn new(
        cache: Arc<SummaryCache>,
        names: &mut Names<'_>,
        resources: &TiSlice<ResourceId, Resource>,
        key: Key,
        detail: Detail,
    ) -> Option<Box<Self>> {
        let (meanings, edited) = if detail == Detail::Hurried {
            let mut kept = cache.edited.lock();
            let earlier = kept.iter().position(|(it, _)| *it == key).and_then(|it| kept.remove(it));
            drop(kept);
            let (meanings, grounds) = Meanings::after(earlier.map(|it| it.1), names, key.flags)?;
            (meanings, Some((key, grounds)))
        } else {
            (Meanings::new(names, key.flags)?, None)
        };
        Some(Box::new(Self { cache, meanings, edited, resources: numbers(resources), steps: 0 }))
    }

    pub(super) fn is_hurried(&self) -> bool {
        self.edited.is_some()
    }

    /// Ends a run that did not give up.
    pub(in crate::shader::flow) fn finish(self, names: &Names<'_>) {
        if let Some((key, grounds)) = self.edited {
            let mut kept = self.cache.edited.lock();
            kept.truncate(EDITED_UNITS - 1);
            kept.push_front((key, self.meanings.into_earlier(grounds, names)));
        }
    }
}
