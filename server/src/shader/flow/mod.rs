//! Decides which resources an entry point uses once DXC has dropped the dead code.
//!
//! The entry point is run on abstract values, with every call inlined as DXC does it. Each value
//! has an edge into a graph of what it was computed from. A resource is possibly used when an
//! output or a side effect leads back to it. It is certainly used only if, on one such way:
//!
//! - every operation has a form that cannot erase its operand (`arithmetic`, `compare`, `bounds`),
//! - no rival way from the same term meets it so that the two could cancel (`rivals`), and
//! - the conditions of the branches can hold together (`paths`, `facts`, `certainty`).
//!
//! All that costs time in proportion to the inlined code. So a rough run goes first where it can: it
//! works on a `summary` of each function, which edits and shaders share, and finds only what may be used.
//!
//! Where a finding hangs on a use that is only possible, the `laboratory` may still prove it.
//!
//! Invariant: whatever is not shown to be certain is possible. No identity of the optimiser's is
//! copied here in order to rule a use out.

mod access;
mod arithmetic;
mod bounds;
mod call;
mod certainty;
mod compare;
mod concrete;
mod conditional;
mod convert;
mod draws;
mod experiment;
mod expression;
mod facts;
mod fxc;
mod globals;
mod graph;
mod heaps;
mod identity;
mod intrinsic_table;
mod intrinsics;
mod join;
mod laboratory;
mod leads;
mod loops;
mod memo;
mod mentions;
mod methods;
mod names;
mod parameters;
mod paths;
mod place;
mod rivals;
mod routine;
mod state;
mod statement;
mod summary;
#[cfg(test)]
mod tests;
mod threads;
mod toolchain;
mod uniformity;
mod usage;
mod value;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiSlice;

pub(crate) use heaps::Heap;
pub(crate) use memo::FlowCache;
pub(crate) use uniformity::VaryingIndex;
pub(crate) use usage::{Usage, Use};

use self::certainty::Effect;
use self::experiment::Run;
use self::facts::Facts;
use self::graph::{Edge, Graph, Origin};
use self::heaps::HeapAccess;
use self::identity::Salt;
use self::laboratory::{BRIEF_STEPS, Laboratory};
use self::paths::Paths;
use self::routine::Routine;
use self::state::{Frame, Statics};
use self::summary::{Call, Summarizer};
use self::uniformity::Trail;
use self::usage::Source;
use self::value::{Typed, Value};
use super::entry::{Candidate, ThreadGroup, Uniform};
use super::names::{FILE_SCOPE, InstanceId, Names, ScopeId, VariableId};
use super::types::Type;
use super::{Entry, EntryDeclaration, Resource};
use crate::data::Reads;
use crate::options::Stage;
use crate::preprocess::{Landmark, ProblemKind};
use crate::shader::ResourceId;
use crate::source::Cancel;
use crate::syntax::BinaryOperator;

/// Operations on values and the graph that one unit may take.
const MAX_STEPS: usize = 20_000_000;
/// Past this many steps, a function that has been inlined before is not followed again.
const MAX_INLINING_STEPS: usize = 12_000_000;
/// The graph only grows, so past this many nodes the next entry point starts a new one.
const MAX_KEPT_NODES: usize = 500_000;
/// Calls, statements and expressions inside each other.
const MAX_DEPTH: usize = 3000;

/// How much a run has to find out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    Exact,
    /// It is enough to know what may be used, which can be a little more than an exact run finds.
    /// Each use then passes for certain, and their order is lost.
    Rough,
    /// For a keystroke, which an exact run follows up. Like [`Self::Rough`], but half-typed code has
    /// summaries too, and experiments end early, which leaves what they have not shown a possible use.
    Hurried,
}

struct Flow<'p, 'a> {
    names: &'p mut Names<'a>,
    resources: &'p TiSlice<ResourceId, Resource>,
    cancel: &'p Cancel,
    graph: Graph,
    paths: Paths,
    facts: Facts,
    frame: Frame,
    /// The functions that are being run, outermost first.
    running: Vec<InstanceId>,
    inlined: FxHashSet<InstanceId>,
    /// Whether a call was not followed because of [`MAX_INLINING_STEPS`].
    has_skipped_call: bool,
    statics: Statics,
    effects: Vec<Effect>,
    /// The values that globals are declared with.
    initial: FxHashMap<VariableId, Value>,
    /// What the initialisers of other globals then write to them, and where those stand, in order.
    initial_writes: FxHashMap<VariableId, Vec<(ScopeId, Value)>>,
    /// The other side effects of the initialisers.
    initial_effects: Vec<Effect>,
    initial_heap_reads: Vec<(usize, Option<Type>)>,
    /// Whether each sum of floats, by its identity, was first multiplied or divided by.
    sum_roles: FxHashMap<u64, BinaryOperator>,
    /// The identities of the values that a branch may make a constant of -1 or less.
    negative_choices: FxHashSet<u64>,
    /// The textures that `tex2D` and its kin have read, in the order of the inlined code.
    sampled: Vec<ResourceId>,
    /// The tokens that name a descriptor heap, in order.
    heap_tokens: Vec<usize>,
    /// The tokens that each descriptor from a heap was read at.
    heap_handles: FxHashMap<Edge, Vec<usize>>,
    reads: Reads,
    /// Kept only where the unit has descriptors that an index picks.
    trail: Option<Trail>,
    routines: FxHashMap<InstanceId, Arc<Routine>>,
    /// Set while calls go by their summaries, and the summaries that this flow has called.
    summarizer: Option<Box<Summarizer>>,
    called: Vec<Call>,
    /// Whether `x * 0` may keep `x`.
    strict: bool,
    /// Set while the code is run on made-up numbers.
    run: Option<Box<Run>>,
    steps: usize,
    depth: usize,
    deepest: usize,
}

type Work<'w> = &'w dyn Fn(&mut Names<'_>) -> Vec<Usage>;

pub(super) fn trace(
    names: &mut Names<'_>,
    resources: &TiSlice<ResourceId, Resource>,
    candidates: Vec<Candidate>,
    detail: Detail,
    cache: &FlowCache,
    cancel: &Cancel,
) -> Vec<Entry> {
    if candidates.is_empty() {
        return Vec::new();
    }
    let strict = has_strict_floats(names);
    names.outline.excuse_syntax();
    let key = memo::Key::of(names, resources, &candidates, strict, detail);
    let remembered = |names: &mut Names<'_>, key: Option<memo::Key>, detail, work: Work<'_>| {
        let recalled = key.and_then(|key| cache.recall(key, detail, names, resources));
        tracing::trace!(is_kept = recalled.is_some(), "data flow");
        recalled.unwrap_or_else(|| {
            let usages = work(names);
            if let Some(key) =
                key.filter(|_| !names.outline.has_problems() && cancel.check().is_ok())
            {
                cache.remember(key, names, resources, &usages);
            }
            usages
        })
    };
    let by_form = |names: &mut Names<'_>, detail| {
        remembered(names, key, detail, &|names| {
            let may_be_rough = detail != Detail::Exact && suits_summaries(names, &candidates);
            let summarizer = key.filter(|_| may_be_rough).and_then(|key| {
                Summarizer::new(Arc::clone(&cache.summaries), names, resources, key, detail)
            });
            let mut run =
                |summarizer| run(names, resources, &candidates, strict, summarizer, cancel);
            summarizer.and_then(|it| run(Some(it))).or_else(|| run(None)).unwrap_or_default()
        })
    };
    let usages = match &names.options.contested[..] {
        [] => by_form(names, detail),
        contested => {
            let detail = if detail == Detail::Hurried { detail } else { Detail::Exact };
            remembered(names, key.map(|it| it.contesting(contested)), detail, &|names| {
                let mut usages = by_form(names, Detail::Exact);
                let mut laboratory = Laboratory { names, resources, cancel, detail, steps: 0 };
                for (candidate, usage) in candidates.iter().zip(&mut usages) {
                    laboratory.settle(candidate, usage);
                }
                usages
            })
        }
    };
    candidates
        .into_iter()
        .zip(usages)
        .map(|(candidate, usage)| Entry {
            declaration: candidate.declaration,
            varying_indices: uniformity::locate(names.source, &usage.varying),
            usage,
        })
        .collect()
}

fn has_strict_floats(names: &Names<'_>) -> bool {
    let (options, source) = (names.options, names.source);
    let is_written = |semantic: &String| {
        source.tokens.iter().any(|token| source.text(token).eq_ignore_ascii_case(semantic))
    };
    options.strict_floats
        || source.tokens.has(Landmark::Precise)
        || options.toolchain.vulkan().is_none() && options.precise_outputs.iter().any(is_written)
}

/// Summaries know nothing of FXC's elements, of statics that others may write, or of Vulkan's heaps.
fn suits_summaries(names: &Names<'_>, candidates: &[Candidate]) -> bool {
    let options = names.options;
    !names.is_for_fxc()
        && !options.backward_compatible
        && candidates.iter().all(|it| it.declaration.stage != Stage::Export)
        && (options.toolchain.vulkan().is_none() || heaps::heap_tokens(names.source).is_empty())
}

/// Whether an index may pick a descriptor somewhere in the unit.
fn has_descriptor_arrays(names: &Names<'_>, resources: &TiSlice<ResourceId, Resource>) -> bool {
    resources.iter().any(|resource| resource.is_array || resource.name.ends_with(']'))
        || !heaps::heap_tokens(names.source).is_empty()
}

/// `None` if the `summarizer` gives up.
fn run(
    names: &mut Names<'_>,
    resources: &TiSlice<ResourceId, Resource>,
    candidates: &[Candidate],
    strict: bool,
    mut summarizer: Option<Box<Summarizer>>,
    cancel: &Cancel,
) -> Option<Vec<Usage>> {
    let (mut usages, mut spent, mut reads) = (Vec::new(), 0, Reads::default());
    while usages.len() < candidates.len() {
        let mut flow = Flow::new(names, resources, strict, cancel);
        flow.use_summaries(summarizer.take());
        if flow.summarizer.is_none() {
            flow.heap_tokens = heaps::heap_tokens(flow.names.source);
        }
        flow.trail = has_descriptor_arrays(flow.names, resources).then(Trail::default);
        flow.reads = reads;
        flow.initialize_statics();
        flow.steps += spent;
        let most_nodes = flow.graph.len() + MAX_KEPT_NODES;
        while let Some(candidate) = candidates.get(usages.len())
            && flow.graph.len() <= most_nodes
        {
            usages.push(flow.entry(candidate)?);
        }
        (spent, reads, summarizer) = (flow.steps + flow.graph.work, flow.reads, flow.summarizer);
    }
    summarizer.into_iter().for_each(|it| it.finish(names));
    let reads = Arc::new(reads);
    usages.iter_mut().for_each(|usage| usage.members = Arc::clone(&reads));
    Some(usages)
}

fn first_of_each(resources: Vec<ResourceId>) -> impl Iterator<Item = ResourceId> {
    let mut seen = FxHashSet::default();
    resources.into_iter().filter(move |resource| seen.insert(*resource))
}

impl<'p, 'a> Flow<'p, 'a> {
    fn new(
        names: &'p mut Names<'a>,
        resources: &'p TiSlice<ResourceId, Resource>,
        strict: bool,
        cancel: &'p Cancel,
    ) -> Self {
        Self {
            heap_tokens: Vec::new(),
            heap_handles: FxHashMap::default(),
            sampled: Vec::new(),
            reads: Reads::default(),
            trail: None,
            routines: FxHashMap::default(),
            summarizer: None,
            called: Vec::new(),
            names,
            resources,
            cancel,
            graph: Graph::default(),
            paths: Paths::default(),
            facts: Facts::default(),
            frame: Frame::root(FILE_SCOPE),
            running: Vec::new(),
            inlined: FxHashSet::default(),
            has_skipped_call: false,
            statics: Statics::at(FILE_SCOPE),
            effects: Vec::new(),
            initial: FxHashMap::default(),
            initial_writes: FxHashMap::default(),
            initial_effects: Vec::new(),
            initial_heap_reads: Vec::new(),
            sum_roles: FxHashMap::default(),
            negative_choices: FxHashSet::default(),
            strict,
            run: None,
            steps: 0,
            depth: 0,
            deepest: 0,
        }
    }

    fn initialize_statics(&mut self) {
        for variable in self.names.eager_statics.clone() {
            self.initial_value(variable);
        }
    }

    /// Makes the frame from which an entry point is called.
    fn start(&mut self, declaration: &EntryDeclaration) {
        self.frame = Frame::root(FILE_SCOPE);
        self.statics =
            Statics { are_shared: declaration.stage == Stage::Export, ..Statics::at(FILE_SCOPE) };
        self.frame.stores_outputs =
            declaration.stage.is_graphics() && self.names.options.toolchain.stores_each_output();
    }

    fn entry(&mut self, candidate: &Candidate) -> Option<Usage> {
        let Candidate { function, patch_constants, clip_planes, uniforms, group, declaration } =
            candidate;
        let mut usage = Usage { is_rough: self.summarizer.is_some(), ..Usage::default() };
        let mut heap_reads = Vec::new();
        let steps_before = self.steps;
        let others = patch_constants.map(|function| (function, &[][..]));
        for (function, uniforms) in [(*function, &uniforms[..])].into_iter().chain(others) {
            self.start(declaration);
            let instance = self.names.instantiate_function(function, &[], &[]);
            self.run_as_entry(instance, uniforms, group.as_ref());
            clip_planes.iter().for_each(|planes| self.mention_tokens(planes.clone()));
            if usage.is_rough && !self.is_expressible() {
                return None;
            }
            let name = &declaration.name;
            let message = if self.is_exhausted() {
                (self.frame, self.effects) = (Frame::root(FILE_SCOPE), Vec::new());
                self.mention_tokens(self.names.instance(instance).body.clone().unwrap_or_default());
                Some(format!(
                    "following the values of `{name}` passed the limit of {MAX_STEPS} steps or {MAX_DEPTH} levels, so all that it names counts as possibly used"
                ))
            } else {
                self.has_skipped_call.then(|| format!(
                    "inlining the calls of `{name}` passed the limit of {MAX_INLINING_STEPS} steps, so all that further calls name counts as possibly used"
                ))
            };
            if let Some(message) = message {
                self.names.outline.report(ProblemKind::Limit, declaration.name_token, message);
            }
            self.has_skipped_call = false;
            let mut effects = std::mem::take(&mut self.effects);
            effects.extend(&self.initial_effects);
            self.uses(&effects).into_iter().for_each(|(source, level)| usage.raise(source, level));
            let notes = std::mem::take(&mut self.frame.notes).flattened();
            usage.first_touched.extend(first_of_each(notes.touched));
            usage.counter_needs.extend(first_of_each(notes.counter_needs));
            usage.first_sampled.extend(first_of_each(std::mem::take(&mut self.sampled)));
            heap_reads.extend(
                notes.heap_reads.into_iter().chain(self.initial_heap_reads.iter().copied()),
            );
        }
        // An experiment does not run a hull shader's patch function, or read its clip planes.
        usage.is_brief = !self.is_exhausted()
            && self.steps - steps_before <= BRIEF_STEPS
            && patch_constants.is_none()
            && clip_planes.is_none();
        usage.heap_accesses =
            self.heap_accesses(&heap_reads, |token| usage.source(Source::HeapAccess(token)));
        usage.sources.retain(|source, _| !matches!(source, Source::HeapAccess(_)));
        if let Some(trails) = self.absorb_summaries().filter(|_| !self.is_exhausted()) {
            usage.varying = self.varying_indices(&trails, candidate);
        }
        Some(usage).filter(|it| !it.is_rough || self.is_expressible())
    }

    /// Calls the function with inputs that are only known at run time, and keeps all that it puts out.
    fn run_as_entry(
        &mut self,
        instance: InstanceId,
        uniforms: &[(usize, Uniform)],
        group: Option<&ThreadGroup>,
    ) {
        let parameters = self.names.instance(instance).parameters.clone();
        let input = |(index, ty)| Typed {
            value: Value::Whole(self.graph.unknown(
                Origin::Load,
                Edge::NONE,
                Salt::Input.mix(index),
            )),
            ty,
        };
        let mut arguments: Vec<_> =
            (1..).zip(parameters.iter().map(|parameter| parameter.ty)).map(input).collect();
        arguments.iter_mut().for_each(|argument| self.make_up_argument(argument));
        if let Some(group) = group.filter(|_| self.names.is_for_fxc()) {
            self.bound_by_group(&mut arguments, group);
        }
        for (position, uniform) in uniforms {
            if let Some(argument) = arguments.get_mut(*position) {
                argument.value =
                    self.uniform_value(uniform, argument.ty, argument.value.first().identity);
            }
        }
        let given = self.pass(instance, None, &arguments);
        let outcome = self.run_function(instance, given);
        for (index, output) in outcome.outputs.into_iter().chain([(usize::MAX, outcome.result)]) {
            let edge = self.gather(&output.value);
            self.effect(edge);
            self.record(index as u64, &[output]);
        }
        if self.statics.are_shared {
            for (_, value) in std::mem::take(&mut self.frame.state.statics) {
                let edge = self.gather(&value);
                self.possible_effect(edge);
            }
        }
    }

    fn is_exhausted(&self) -> bool {
        self.steps + self.graph.work > MAX_STEPS || self.has_stopped()
    }

    /// Runs `work` one level deeper, unless a limit is passed. Then nothing computed so far is used.
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.steps += 4;
        if self.depth == MAX_DEPTH || self.cancel.check().is_err() {
            self.steps = MAX_STEPS + 1;
        }
        if self.is_exhausted() {
            return None;
        }
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }
}
