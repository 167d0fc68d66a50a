//! The places where a shader indexes a descriptor heap, and the type that it reads each as.

use super::graph::{Edge, Origin};
use super::value::{Typed, Value};
use super::{Flow, Source, Use};
use crate::preprocess::{Landmark, Preprocessed};
use crate::shader::types::Type;
use crate::source::{Symbol, Tokens, mix};
use crate::syntax::{Expression, Path, Walk};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Heap {
    Resources,
    Samplers,
    /// On Vulkan, the counters of the buffers in the resource heap.
    Counters,
}

impl Heap {
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Resources => "ResourceDescriptorHeap",
            Self::Samplers => "SamplerDescriptorHeap",
            Self::Counters => "counter.var.ResourceDescriptorHeap",
        }
    }

    pub(super) fn named(name: Symbol) -> Option<Self> {
        const RESOURCES: Symbol = Symbol::of(Heap::Resources.name());
        const SAMPLERS: Symbol = Symbol::of(Heap::Samplers.name());
        match name {
            RESOURCES => Some(Self::Resources),
            SAMPLERS => Some(Self::Samplers),
            _ => None,
        }
    }
}

/// A mention of a heap in code that the entry point reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HeapAccess {
    pub(crate) heap: Heap,
    /// The heap's name in the source.
    pub(crate) token: usize,
    /// The type that the descriptor is read as, in HLSL's spelling.
    pub(crate) ty: Option<String>,
    /// `No` where nothing needs the descriptor.
    pub(crate) level: Use,
}

/// The tokens that name a heap, in order.
pub(super) fn heap_tokens(source: &Preprocessed) -> Vec<usize> {
    let names = [Landmark::ResourceHeap, Landmark::SamplerHeap];
    let mut tokens =
        Vec::from_iter(names.into_iter().flat_map(|name| source.tokens.places_of(name)));
    tokens.sort_unstable();
    tokens
}

/// A name in a parsed body or initialiser, by its address, and a token that it may stand at.
/// Parses are shared by content, so they hold no tokens themselves.
#[derive(Clone, Copy)]
pub(super) struct HeapSite {
    name: *const Path,
    token: usize,
}

impl Flow<'_, '_> {
    fn heap_tokens_in(&self, text: &Tokens) -> &[usize] {
        let [start, end] =
            [text.start, text.end].map(|at| self.heap_tokens.partition_point(|token| *token < at));
        &self.heap_tokens[start..end]
    }

    /// Pairs the heap names in `code` with those in the text that it was parsed from.
    pub(super) fn heap_sites(&self, text: &Tokens, code: &impl Walk) -> Vec<HeapSite> {
        let (tokens, mut names) = (self.heap_tokens_in(text), Vec::new());
        if !tokens.is_empty() {
            code.walk(&mut |expression| {
                if let Expression::Name(path) = expression {
                    names.extend(Heap::named(path.last.name).map(|_| std::ptr::from_ref(path)));
                }
            });
        }
        names.into_iter().zip(tokens).map(|(name, &token)| HeapSite { name, token }).collect()
    }

    /// The dependences of code that is not followed and names the heaps in this text.
    pub(super) fn mention_heaps(&mut self, text: &Tokens) -> Edge {
        let tokens = self.heap_tokens_in(text).to_vec();
        tokens.into_iter().fold(Edge::NONE, |all, token| {
            let access = self.access_heap(token);
            self.graph.union(all, access)
        })
    }

    fn access_heap(&mut self, token: usize) -> Edge {
        let Some(heap) = Heap::named(self.names.source.tokens[token].symbol) else {
            return Edge::NONE;
        };
        self.frame.notes.heap_reads.push((token, None));
        let [whole, site] =
            [Source::Heap(heap), Source::HeapAccess(token)].map(|source| self.graph.source(source));
        self.graph.union(whole, site)
    }

    /// `name[index]`, if `name` is a descriptor heap.
    pub(super) fn heap_element(&mut self, name: &Path, index: &Typed) -> Option<Typed> {
        let heap = Heap::named(name.last.name)?;
        let sites = self.frame.heap_sites.iter().filter(|site| std::ptr::eq(site.name, name));
        let tokens: Vec<_> = sites.map(|site| site.token).collect();
        let mut edge = self.graph.source(Source::Heap(heap));
        for token in &tokens {
            let access = self.access_heap(*token);
            edge = self.graph.union(edge, access);
        }
        let position = self.gather(&index.value);
        let edge = self.graph.union(edge, position);
        let identity = mix(name.last.name.bits(), index.value.first().identity);
        let handle = self.graph.unknown(Origin::Load, edge, identity);
        self.heap_handles.insert(handle.edge, tokens);
        Some(Typed::whole(handle, Type::Unknown))
    }

    /// Notes the type that a descriptor from a heap is read as.
    pub(super) fn note_heap_read(&mut self, value: &Value, ty: Type) {
        let tokens = self.heap_handles.get(&value.first().edge).into_iter().flatten();
        self.frame.notes.heap_reads.extend(tokens.map(|token| (*token, Some(ty))));
    }

    /// One access for each token and type. `level` tells how a token's descriptor is used.
    pub(super) fn heap_accesses(
        &self,
        reads: &[(usize, Option<Type>)],
        level: impl Fn(usize) -> Use,
    ) -> Vec<HeapAccess> {
        let types = &self.names.types;
        let mut seen = rustc_hash::FxHashSet::default();
        let access = |&(token, ty): &(usize, Option<Type>)| {
            Some(HeapAccess {
                heap: Heap::named(self.names.source.tokens[token].symbol)?,
                token,
                ty: ty.and_then(|ty| types.resource(ty)).map(|ty| types.resource_name(&ty)),
                level: level(token),
            })
        };
        let mut all: Vec<_> =
            reads.iter().filter(|read| seen.insert(**read)).filter_map(access).collect();
        all.sort_by_key(|access| (access.token, access.ty.is_none()));
        all.dedup_by(|later, earlier| later.token == earlier.token && later.ty.is_none());
        all
    }
}
