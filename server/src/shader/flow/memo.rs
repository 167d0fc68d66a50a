//! Skips the data flow when an edit changed nothing that it looked at.
//!
//! A run is remembered with every name that was looked up for it. It still holds while each of
//! those names is declared by the same text as before, or is still not declared. Registers are left
//! out of that text, so the edits that this tool is about never rerun the analysis. Defines count
//! only through that text, so builds of one file share a run where their defines change none of it.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::{TiSlice, TiVec};

use super::heaps::heap_tokens;
use super::summary::SummaryCache;
use super::{Detail, HeapAccess, Usage};
use crate::shader::entry::Candidate;
use crate::shader::names::Names;
use crate::shader::{Resource, ResourceId};
use crate::source::{Symbol, mix};
use crate::syntax::Extent;

/// Enough for every build and permutation of an engine, which an edit of its main header all reach.
const CAPACITY: usize = 2048;
/// How many fingerprints one search may work out, since each takes a pass over the unit.
const MAX_FINGERPRINTS: usize = 3;

#[derive(Default)]
pub(crate) struct FlowCache {
    /// The runs that were last made or used, newest first.
    runs: Mutex<VecDeque<Arc<Memo>>>,
    pub(super) summaries: Arc<SummaryCache>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key {
    /// The options that change what code uses.
    pub(super) flags: u64,
    /// The root file, its entry points, and those flags.
    subject: u64,
    /// The defines. A build keeps only its latest run, so that typing evicts no other build's.
    build: u64,
}

struct Memo {
    key: Key,
    looked_up: FxHashSet<Symbol>,
    fingerprint: u64,
    /// The resources that `usages` numbers.
    resources: TiVec<ResourceId, Symbol>,
    /// The tokens that named a heap in the declarations of `looked_up`.
    heap_tokens: Vec<usize>,
    usages: Vec<Usage>,
}

impl Memo {
    fn is_rough(&self) -> bool {
        self.usages.iter().any(|usage| usage.is_rough)
    }
}

impl Key {
    /// `None` where the tokens do not tell the whole story, or a name does not identify a resource.
    pub(super) fn of(
        names: &Names<'_>,
        resources: &TiSlice<ResourceId, Resource>,
        candidates: &[Candidate],
        strict: bool,
        detail: Detail,
    ) -> Option<Self> {
        let has_problems = match detail {
            Detail::Hurried => names.outline.has_grave_problems(),
            Detail::Exact | Detail::Rough => names.outline.has_problems(),
        };
        let is_plain = names.source.problems.is_empty()
            && !names.source.has_doubts()
            && !has_problems
            && numbers(resources).len() == resources.len();
        let entries: Vec<_> = candidates
            .iter()
            .map(|candidate| {
                (
                    &candidate.declaration.name,
                    candidate.declaration.stage,
                    candidate.given(names.source),
                )
            })
            .collect();
        let options = names.options;
        let flattens = resources.iter().any(|resource| resource.name.ends_with(']'));
        let flags = (
            std::mem::discriminant(&options.toolchain),
            options.language_version,
            [options.native_16_bit_types, options.row_major, options.backward_compatible],
            [strict, flattens, options.keeps_variables(), options.unity_program.is_some()],
            super::has_descriptor_arrays(names, resources),
        );
        let digest = |text: String| Symbol::of(&text).bits();
        let flags = digest(format!("{flags:?}"));
        is_plain.then(|| Self {
            flags,
            subject: digest(format!("{:?}", (names.source.root(), entries, flags))),
            build: digest(format!("{:?}", (&options.defines, &options.switched, options.profile))),
        })
    }

    /// For the run after experiments on these resources.
    pub(super) fn contesting(self, resources: &[String]) -> Self {
        let names = resources.iter().map(|it| Symbol::of(it).bits());
        Self { subject: names.fold(self.subject, mix), ..self }
    }
}

pub(super) fn numbers(resources: &TiSlice<ResourceId, Resource>) -> FxHashMap<Symbol, ResourceId> {
    resources
        .iter_enumerated()
        .map(|(index, resource)| (Symbol::of(&resource.name), index))
        .collect()
}

impl FlowCache {
    pub(super) fn recall(
        &self,
        key: Key,
        detail: Detail,
        names: &mut Names<'_>,
        resources: &TiSlice<ResourceId, Resource>,
    ) -> Option<Vec<Usage>> {
        let memo = self.find(key, detail, names)?;
        names.count_as_looked_up(&memo.looked_up);
        let now = numbers(resources);
        let has_heaps = memo.usages.iter().any(|usage| !usage.heap_accesses.is_empty());
        let tokens =
            if has_heaps { declared_heap_tokens(names, &memo.looked_up) } else { Vec::new() };
        let moved = |token| tokens.get(memo.heap_tokens.binary_search(&token).ok()?).copied();
        let renumbered = |usage: &Usage| {
            usage.renumbered(|index| now.get(&memo.resources[index]).copied(), moved)
        };
        memo.usages.iter().map(renumbered).collect()
    }

    /// A run that still holds: the build's own, or else that of another build of the same subject.
    fn find(&self, key: Key, detail: Detail, names: &Names<'_>) -> Option<Arc<Memo>> {
        let is_related = |memo: &&Arc<Memo>| {
            memo.key.subject == key.subject && (detail != Detail::Exact || !memo.is_rough())
        };
        let mut related: Vec<_> = self.runs.lock().iter().filter(is_related).cloned().collect();
        related.sort_by_key(|memo| (memo.key != key, memo.is_rough()));
        let mut known: Vec<(&FxHashSet<Symbol>, u64)> = Vec::new();
        let found = related.iter().find(|memo| {
            if known.len() < MAX_FINGERPRINTS
                && known.iter().all(|(list, _)| **list != memo.looked_up)
            {
                known.push((&memo.looked_up, fingerprint(names, &memo.looked_up)));
            }
            known.iter().any(|(list, hash)| *hash == memo.fingerprint && **list == memo.looked_up)
        })?;
        let mut memos = self.runs.lock();
        if let Some(position) = memos.iter().position(|memo| Arc::ptr_eq(memo, found)) {
            memos.remove(position);
            memos.push_front(Arc::clone(found));
        }
        Some(Arc::clone(found))
    }

    pub(super) fn remember(
        &self,
        key: Key,
        names: &Names<'_>,
        resources: &TiSlice<ResourceId, Resource>,
        usages: &[Usage],
    ) {
        let looked_up = names.names_looked_up().clone();
        let has_heaps = usages.iter().any(|usage| !usage.heap_accesses.is_empty());
        let memo = Memo {
            key,
            fingerprint: fingerprint(names, &looked_up),
            heap_tokens: if has_heaps {
                declared_heap_tokens(names, &looked_up)
            } else {
                Vec::new()
            },
            looked_up,
            resources: resources.iter().map(|resource| Symbol::of(&resource.name)).collect(),
            usages: usages.to_vec(),
        };
        let mut memos = self.runs.lock();
        memos.retain(|older| older.key != key || !older.is_rough() && memo.is_rough());
        memos.truncate(CAPACITY - 1);
        memos.push_front(Arc::new(memo));
    }
}

fn fingerprint(names: &Names<'_>, looked_up: &FxHashSet<Symbol>) -> u64 {
    names
        .items_declaring(looked_up)
        .into_iter()
        .fold(0, |hash, item| mix(hash, names.outline.digest(item, Extent::Whole)))
}

/// While the fingerprint is the same, these tokens may move but keep their number and order.
fn declared_heap_tokens(names: &Names<'_>, looked_up: &FxHashSet<Symbol>) -> Vec<usize> {
    let items = names.items_declaring(looked_up);
    let mut tokens = heap_tokens(names.source);
    tokens.retain(|token| {
        let next = items.partition_point(|item| names.outline.items[*item].tokens.end <= *token);
        items.get(next).is_some_and(|item| names.outline.items[*item].tokens.contains(token))
    });
    tokens
}

impl Usage {
    fn renumbered(
        &self,
        number: impl Fn(ResourceId) -> Option<ResourceId>,
        moved: impl Fn(usize) -> Option<usize>,
    ) -> Option<Self> {
        let list = |indices: &[ResourceId]| {
            indices.iter().map(|index| number(*index)).collect::<Option<_>>()
        };
        Some(Self {
            sources: self
                .sources
                .iter()
                .map(|(old, level)| Some((old.with_resource(&number)?, *level)))
                .collect::<Option<_>>()?,
            is_brief: self.is_brief,
            is_rough: self.is_rough,
            members: Arc::clone(&self.members),
            varying: self.varying.clone(),
            first_touched: list(&self.first_touched)?,
            first_sampled: list(&self.first_sampled)?,
            counter_needs: list(&self.counter_needs)?,
            heap_accesses: self
                .heap_accesses
                .iter()
                .map(|access| Some(HeapAccess { token: moved(access.token)?, ..access.clone() }))
                .collect::<Option<_>>()?,
        })
    }
}
