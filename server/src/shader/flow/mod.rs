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
//! Where a finding hangs on a use that is only possible, the `laboratory` may still prove it.
//!
//! Invariant: whatever is not shown to be certain is possible. No identity of the optimiser's is
//! copied here in order to rule a use out.

mod arithmetic;
mod bounds;
mod call;
mod certainty;
mod compare;
mod concrete;
mod conditional;
mod convert;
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
mod loops;
mod memo;
mod methods;
mod names;
mod paths;
mod place;
mod rivals;
mod state;
mod statement;
#[cfg(test)]
mod tests;
mod threads;
mod toolchain;
mod uniformity;
mod value;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiSlice;

pub(crate) use heaps::Heap;
pub(crate) use memo::FlowCache;
pub(crate) use uniformity::VaryingIndex;

use self::certainty::Effect;
use self::experiment::Run;
use self::facts::Facts;
use self::graph::{Edge, Graph, Origin};
use self::heaps::HeapAccess;
use self::identity::Salt;
use self::laboratory::{BRIEF_STEPS, Laboratory};
use self::paths::Paths;
use self::state::{Frame, Statics};
use self::uniformity::{Trail, Varying};
use self::value::{Typed, Value};
use super::entry::{Candidate, ThreadGroup, Uniform};
use super::names::{FILE_SCOPE, InstanceId, Names, ScopeId, VariableId};
use super::types::Type;
use super::{Elements, Entry, EntryDeclaration, Resource};
use crate::data::Reads;
use crate::options::Stage;
use crate::preprocess::ProblemKind;
use crate::shader::ResourceId;
use crate::source::{Cancel, Symbol, word};
use crate::syntax::BinaryOperator;

/// Operations on values and the graph that one unit may take.
const MAX_STEPS: usize = 20_000_000;
/// Past this many steps, a function that has been inlined before is not followed again.
const MAX_INLINING_STEPS: usize = 12_000_000;
/// The graph only grows, so past this many nodes the next entry point starts a new one.
const MAX_KEPT_NODES: usize = 500_000;
/// Calls, statements and expressions inside each other.
const MAX_DEPTH: usize = 3000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    #[default]
    No,
    Possible,
    Certain,
}

/// What one entry point does with each resource of the unit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    /// Only what is used, so that many entry points and many resources do not multiply.
    sources: FxHashMap<Source, Use>,
    /// Resources in the order that methods are first called on them.
    pub(crate) first_touched: Vec<ResourceId>,
    /// The textures behind samplers, in the order that `tex2D` and its kin first read them.
    pub(crate) first_sampled: Vec<ResourceId>,
    /// The buffers that Vulkan gives a counter, in the order that it finds them.
    pub(crate) counter_needs: Vec<ResourceId>,
    /// In the order of the source.
    pub(crate) heap_accesses: Vec<HeapAccess>,
    /// Whether the entry point is short enough for experiments to test its certain uses too.
    is_brief: bool,
    /// Shared by the entry points of a unit.
    pub(crate) members: Arc<Reads>,
    varying: Vec<Varying>,
}

/// A leaf of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Source {
    Resource(ResourceId),
    /// A part of an array, which makes the array used too.
    Elements(ResourceId, Elements),
    Increment(ResourceId),
    Decrement(ResourceId),
    /// A member of a constant buffer, by its name. Only Unity's rules ask for these.
    Constant(Symbol),
    Heap(Heap),
    /// The descriptor that is read at this token.
    HeapAccess(usize),
    /// Whatever a name that is not declared may stand for.
    Undeclared,
}

impl Usage {
    fn source(&self, source: Source) -> Use {
        self.sources.get(&source).copied().unwrap_or_default()
    }

    pub(crate) fn of(&self, resource: ResourceId) -> Use {
        self.source(Source::Resource(resource))
    }

    /// Whether the member of a constant buffer may be read. Known only for Unity's programs.
    pub(crate) fn reads(&self, member: &str) -> bool {
        self.source(Source::Constant(Symbol::of(member))) != Use::No
    }

    pub(crate) fn increments(&self, resource: ResourceId) -> Use {
        self.source(Source::Increment(resource))
    }

    pub(crate) fn decrements(&self, resource: ResourceId) -> Use {
        self.source(Source::Decrement(resource))
    }

    pub(crate) fn counter(&self, resource: ResourceId) -> Use {
        self.increments(resource).max(self.decrements(resource))
    }

    pub(crate) fn heap(&self, heap: Heap) -> Use {
        self.source(Source::Heap(heap))
    }

    /// Whether the entry point calls something that is not declared, which may use any resource.
    pub(crate) fn calls_undeclared(&self) -> bool {
        self.source(Source::Undeclared) != Use::No
    }

    /// The resources that are certainly or possibly used, in order.
    pub(crate) fn resources(&self) -> Vec<ResourceId> {
        let used = |source: &Source| {
            if let Source::Resource(index) = source { Some(*index) } else { None }
        };
        let mut resources: Vec<_> = self.sources.keys().filter_map(used).collect();
        resources.sort_unstable();
        resources
    }

    /// What the entry points of a library do between them.
    pub(crate) fn union<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        let mut union = Self::default();
        for usage in all {
            usage.sources.iter().for_each(|(source, level)| union.raise(*source, *level));
            union.first_touched.extend(&usage.first_touched);
            union.counter_needs.extend(&usage.counter_needs);
            union.heap_accesses.extend(usage.heap_accesses.iter().cloned());
        }
        union
    }

    /// Whether an experiment could change what [`Self::of`] says of the resource.
    pub(crate) fn is_open_to_experiment(&self, resource: ResourceId) -> bool {
        self.of(resource) == Use::Possible || self.of(resource) == Use::Certain && self.is_brief
    }

    fn doubt(&mut self, resource: ResourceId) {
        let is_its = |source: &Source| matches!(source, Source::Resource(it) | Source::Elements(it, _) if *it == resource);
        let levels = self.sources.iter_mut().filter(|(source, _)| is_its(source));
        levels.for_each(|(_, level)| *level = Use::Possible);
    }

    fn raise(&mut self, source: Source, level: Use) {
        if let Source::Elements(array, _) = source {
            self.raise(Source::Resource(array), level);
        }
        let known = self.sources.entry(source).or_default();
        *known = level.max(*known);
    }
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
    /// Whether `x * 0` may keep `x`.
    strict: bool,
    /// Set while the code is run on made-up numbers.
    run: Option<Box<Run>>,
    steps: usize,
    depth: usize,
}

pub(super) fn trace(
    names: &mut Names<'_>,
    resources: &TiSlice<ResourceId, Resource>,
    candidates: Vec<Candidate>,
    cache: &FlowCache,
    cancel: &Cancel,
) -> Vec<Entry> {
    if candidates.is_empty() {
        return Vec::new();
    }
    let strict = has_strict_floats(names);
    let key = memo::Key::of(names, resources, &candidates, strict);
    let recalled = key.and_then(|key| cache.recall(key, names, resources));
    tracing::trace!(is_kept = recalled.is_some(), "data flow");
    let usages = recalled.unwrap_or_else(|| {
        let usages = run(names, resources, &candidates, strict, cancel);
        if let Some(key) = key.filter(|_| !names.outline.has_problems() && cancel.check().is_ok()) {
            cache.remember(key, names, resources, &usages);
        }
        usages
    });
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
        || source.has_name(word::PRECISE)
        || options.toolchain.vulkan().is_none() && options.precise_outputs.iter().any(is_written)
}

fn run(
    names: &mut Names<'_>,
    resources: &TiSlice<ResourceId, Resource>,
    candidates: &[Candidate],
    strict: bool,
    cancel: &Cancel,
) -> Vec<Usage> {
    let (mut usages, mut spent, mut reads) = (Vec::new(), 0, Reads::default());
    while usages.len() < candidates.len() {
        let mut flow = Flow::new(names, resources, strict, cancel);
        flow.heap_tokens = heaps::heap_tokens(flow.names.source);
        let has_arrays =
            resources.iter().any(|resource| resource.is_array || resource.name.ends_with(']'));
        flow.trail = (has_arrays || !flow.heap_tokens.is_empty()).then(Trail::default);
        flow.reads = reads;
        flow.initialize_statics();
        flow.steps += spent;
        let most_nodes = flow.graph.len() + MAX_KEPT_NODES;
        while let Some(candidate) = candidates.get(usages.len())
            && flow.graph.len() <= most_nodes
        {
            usages.push(flow.entry(candidate));
        }
        (spent, reads) = (flow.steps + flow.graph.work, flow.reads);
    }
    let reads = Arc::new(reads);
    usages.iter_mut().for_each(|usage| usage.members = Arc::clone(&reads));
    let mut laboratory = Laboratory { names, resources, cancel, steps: 0 };
    for (candidate, usage) in candidates.iter().zip(&mut usages) {
        laboratory.settle(candidate, usage);
    }
    usages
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

    fn entry(&mut self, candidate: &Candidate) -> Usage {
        let Candidate { function, patch_constants, clip_planes, uniforms, group, declaration } =
            candidate;
        let (mut usage, mut heap_reads) = (Usage::default(), Vec::new());
        let steps_before = self.steps;
        let others = patch_constants.map(|function| (function, &[][..]));
        for (function, uniforms) in [(*function, &uniforms[..])].into_iter().chain(others) {
            self.start(declaration);
            let instance = self.names.instantiate_function(function, &[], &[]);
            self.run_as_entry(instance, uniforms, group.as_ref());
            clip_planes.iter().for_each(|planes| self.mention_tokens(planes.clone()));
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
        if let Some(trail) = self.trail.take().filter(|_| !self.is_exhausted()) {
            let size = group.as_ref().map(|group| self.group_size(group)).unwrap_or_default();
            usage.varying = uniformity::find(self.names, &trail, candidate, size);
            self.trail = Some(Trail::default());
        }
        usage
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
        let outcome = self.invoke(instance, None, &arguments);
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
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }
}
