//! The graph of what each value was computed from.
//!
//! DXC rearranges arithmetic freely, but treats a load, an input or the result of a function such
//! as `sin` as one unknown. Such a value is a [`Term`], and the nodes above the terms show how a
//! value combines them. Every dependence is in the graph; one that DXC might remove is weak.

use rustc_hash::FxHashMap;

use super::Source;
use super::paths::PathId;
use super::value::{Part, ScalarValue};
use crate::shader::ResourceId;
use crate::source::mix;

/// A dependence on a node, with marks that hold for all that lies below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Edge(u32);

impl Edge {
    pub(super) const NONE: Self = Self(0);
    const WEAK: u32 = 1;
    const NEGATED: u32 = 2;
    const INVERTED: u32 = 4;
    const MARKS: u32 = 7;

    pub(super) fn node(self) -> usize {
        (self.0 >> 3) as usize
    }

    pub(super) fn marks(self) -> u32 {
        self.0 & Self::MARKS
    }

    fn marked(self, marks: u32) -> Self {
        if self == Self::NONE { self } else { Self(self.0 | marks) }
    }

    /// This edge as seen through `outer`, which leads to it.
    pub(super) fn below(self, outer: Self) -> Self {
        self.marked(outer.marks())
    }

    /// Whether DXC's optimiser might remove the dependence.
    pub(super) fn is_weak(self) -> bool {
        self.0 & Self::WEAK != 0
    }

    pub(super) fn weak(self) -> Self {
        self.marked(Self::WEAK)
    }

    pub(super) fn weak_if(self, weak: bool) -> Self {
        if weak { self.weak() } else { self }
    }

    /// Whether the terms may count negatively, so that adding them again may cancel them.
    pub(super) fn is_negated(self) -> bool {
        self.0 & Self::NEGATED != 0
    }

    pub(super) fn negated(self) -> Self {
        self.marked(Self::NEGATED)
    }

    /// Whether the terms stand in a divisor, so that multiplying by them may cancel them.
    pub(super) fn is_inverted(self) -> bool {
        self.0 & Self::INVERTED != 0
    }

    pub(super) fn inverted(self) -> Self {
        self.marked(Self::INVERTED | Self::NEGATED)
    }
}

/// An unknown that DXC's arithmetic does not look into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term {
    /// The resource, the input or the function call that it comes from.
    family: u32,
    /// Tells a resource's loads apart by their arguments. Zero if DXC may find it equal to any.
    address: u32,
    part: Part,
    /// Keeps two reads of one address from passing for one value, where only DXC knows if they are.
    spelling: u16,
    /// Zero unless it is read from a raw buffer in pieces, which lie at other reads' addresses.
    layout: u16,
}

impl Term {
    pub(super) fn new(identity: u64) -> Self {
        Self::load(identity, Some(0))
    }

    pub(super) fn load(handle: u64, address: Option<u64>) -> Self {
        let address = address.map_or(0, |address| mix(address, 0) as u32 | 1);
        Self { family: mix(handle, 0) as u32, address, part: Part::WHOLE, spelling: 0, layout: 0 }
    }

    pub(super) fn spelled(self, spelling: u64, layout: u16) -> Self {
        Self { spelling: spelling as u16, layout, ..self }
    }

    /// Whether it is read from the handle or the buffer that has this identity.
    pub(super) fn is_read_from(self, identity: u64) -> bool {
        self.family == Self::new(identity).family
    }

    pub(super) fn has_address(self) -> bool {
        self.address != 0
    }

    /// Whether the two may be the same number, or one may hold the other.
    pub(super) fn overlaps(self, other: Self) -> bool {
        let is_same_place = self.address == other.address;
        let may_meet = match self.part.overlaps(other.part) {
            _ if self.layout != other.layout => true,
            true => is_same_place || !self.has_address() || !other.has_address(),
            false => self.layout != 0 && !(is_same_place && self.has_address()),
        };
        self.family == other.family && may_meet
    }

    /// The term's bit in a node's [`Filters`].
    pub(super) fn filter(self) -> u64 {
        1 << (self.family % 64)
    }
}

/// Where a term's value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// Memory, or the shader's inputs.
    Load,
    /// An intrinsic that DXC keeps as a call, with all its operands.
    Function,
    /// Another thread, which took its own way through the branches.
    OtherThread,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Source(Source),
    /// Its first operand is what the term is computed from.
    Term(Term, Origin),
    /// A sum, or the operands of an effect: both are needed.
    Union,
    /// A product of floats.
    Product,
    /// An operation that may leave out some values or bits of its operand, such as a mask.
    Lossy,
    /// Each operand counts only on its own path from `fork`.
    Choice {
        fork: PathId,
        paths: [PathId; 2],
    },
    /// A variable that a loop changes. The second operand gathers what later rounds bring.
    Loop,
    /// An expression too large to search, which may hold any term.
    Tangle,
}

/// Bloom filters of the terms in an expression. They only spare searches and decide nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Filters {
    pub(super) all: u64,
    pub(super) strong: u64,
    pub(super) negated: u64,
    pub(super) has_inverted: bool,
    /// Only sums and products lead to the terms, so equal values have equal identities.
    pub(super) is_plain: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) kind: Kind,
    pub(super) operands: [Edge; 2],
    /// The node that this one is a partly weakened copy of, or else this node.
    pub(super) original: u32,
    filters: Filters,
}

pub(super) struct Graph {
    nodes: Vec<Node>,
    sources: FxHashMap<Source, Edge>,
    terms: FxHashMap<(Term, Origin, Edge), Edge>,
    pub(super) visits: Visits,
    /// Only dependences matter, so no search looks for terms that may cancel.
    pub(super) is_rough: bool,
    /// Nodes made and visited.
    pub(super) work: usize,
}

/// A number for each node that the current search has met.
#[derive(Default)]
pub(super) struct Visits {
    entries: Vec<(u32, u32)>,
    search: u32,
}

impl Visits {
    pub(super) fn start(&mut self) {
        self.search += 1;
    }

    /// Zero until the search changes it.
    pub(super) fn of(&mut self, edge: Edge) -> &mut u32 {
        if self.entries.len() <= edge.node() {
            self.entries.resize(2 * edge.node() + 64, (0, 0));
        }
        let entry = &mut self.entries[edge.node()];
        if entry.0 != self.search {
            *entry = (self.search, 0);
        }
        &mut entry.1
    }

    /// Whether the search meets the node for the first time in this state, which is below 32.
    pub(super) fn is_first(&mut self, edge: Edge, state: u32) -> bool {
        let seen = self.of(edge);
        std::mem::replace(seen, *seen | 1 << state) & 1 << state == 0
    }
}

impl Default for Graph {
    fn default() -> Self {
        let filters = Filters { is_plain: true, ..Filters::default() };
        let nothing = Node { kind: Kind::Union, operands: [Edge::NONE; 2], original: 0, filters };
        Self {
            nodes: vec![nothing],
            sources: FxHashMap::default(),
            terms: FxHashMap::default(),
            visits: Visits::default(),
            is_rough: false,
            work: 0,
        }
    }
}

impl Node {
    /// A resource's handle is a term too, since a branch may choose between two.
    pub(super) fn term(&self) -> Option<Term> {
        match self.kind {
            Kind::Term(term, _) => Some(term),
            Kind::Source(_) => Some(Term::new(self.original.into())),
            _ => None,
        }
    }
}

impl Graph {
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn node(&self, edge: Edge) -> &Node {
        &self.nodes[edge.node()]
    }

    pub(super) fn filters(&self, edge: Edge) -> Filters {
        let filters = self.node(edge).filters;
        Filters {
            all: filters.all,
            strong: if edge.is_weak() { 0 } else { filters.strong },
            negated: if edge.is_negated() { filters.all } else { filters.negated },
            has_inverted: filters.has_inverted || edge.is_inverted(),
            is_plain: filters.is_plain && !edge.is_weak() && !edge.is_inverted(),
        }
    }

    fn filters_of(&self, node: &Node) -> Filters {
        if let Some(bit) = node.term().map(Term::filter) {
            return Filters { all: bit, strong: bit, is_plain: true, ..Filters::default() };
        }
        if node.kind == Kind::Tangle {
            return Filters { all: !0, negated: !0, has_inverted: true, ..Filters::default() };
        }
        let [left, right] = node.operands.map(|operand| self.filters(operand));
        let (all, negated) = (left.all | right.all, left.negated | right.negated);
        Filters {
            all,
            strong: left.strong | right.strong,
            negated,
            has_inverted: left.has_inverted || right.has_inverted,
            is_plain: left.is_plain
                && right.is_plain
                && matches!(node.kind, Kind::Union | Kind::Product),
        }
    }

    pub(super) fn add(&mut self, kind: Kind, operands: [Edge; 2]) -> Edge {
        self.add_copy(kind, operands, self.nodes.len() as u32)
    }

    pub(super) fn add_copy(&mut self, kind: Kind, operands: [Edge; 2], original: u32) -> Edge {
        self.work += 1;
        let mut node = Node { kind, operands, original, filters: Filters::default() };
        node.filters = self.filters_of(&node);
        self.nodes.push(node);
        Edge((self.nodes.len() as u32 - 1) << 3)
    }

    pub(super) fn source(&mut self, source: Source) -> Edge {
        if let Some(edge) = self.sources.get(&source) {
            return *edge;
        }
        let edge = self.add(Kind::Source(source), [Edge::NONE; 2]);
        self.sources.insert(source, edge);
        edge
    }

    pub(super) fn as_source(&self, edge: Edge) -> Option<Source> {
        if let Kind::Source(source) = self.node(edge).kind { Some(source) } else { None }
    }

    /// The resource whose own handle this is.
    pub(super) fn as_resource(&self, edge: Edge) -> Option<ResourceId> {
        match self.node(edge).kind {
            Kind::Source(Source::Resource(index)) => Some(index),
            _ => None,
        }
    }

    pub(super) fn term(&mut self, term: Term, origin: Origin, operands: Edge) -> Edge {
        if let Some(edge) = self.terms.get(&(term, origin, operands)) {
            return *edge;
        }
        let edge = self.add(Kind::Term(term, origin), [operands, Edge::NONE]);
        self.terms.insert((term, origin, operands), edge);
        edge
    }

    /// A run-time value that is a term of its own.
    pub(super) fn unknown(&mut self, origin: Origin, operands: Edge, identity: u64) -> ScalarValue {
        ScalarValue::varying(self.term(Term::new(identity), origin, operands), identity)
    }

    /// Like [`Self::unknown`], for an identity that no other value has.
    pub(super) fn fresh(&mut self, origin: Origin, operands: Edge, identity: u64) -> ScalarValue {
        let edge = self.add(Kind::Term(Term::new(identity), origin), [operands, Edge::NONE]);
        ScalarValue::varying(edge, identity)
    }

    /// A value's dependences. Where it is a field or a component of a term, that part is the term.
    pub(super) fn edge_of(&mut self, scalar: ScalarValue) -> Edge {
        match *self.node(scalar.edge) {
            Node { kind: Kind::Term(term, origin), operands, .. } if scalar.part != Part::WHOLE => {
                let term = Term { part: term.part.join(scalar.part), ..term };
                self.term(term, origin, operands[0]).below(scalar.edge)
            }
            _ => scalar.edge,
        }
    }

    pub(super) fn union(&mut self, left: Edge, right: Edge) -> Edge {
        match (left, right) {
            (Edge::NONE, only) | (only, Edge::NONE) => only,
            _ if left.node() == right.node() => {
                Edge((left.0 | right.0) & !Edge::WEAK | left.0 & right.0)
            }
            _ => self.add(Kind::Union, [left, right]),
        }
    }

    /// A negative factor changes the sign of the other one's terms.
    pub(super) fn product(&mut self, left: Edge, right: Edge) -> Edge {
        let is_signed = self.filters(left).negated | self.filters(right).negated != 0;
        let product = self.add(Kind::Product, [left, right]);
        if is_signed { product.negated() } else { product }
    }

    pub(super) fn lossy(&mut self, operand: Edge) -> Edge {
        self.add(Kind::Lossy, [operand.negated(), Edge::NONE])
    }

    /// Adds what a later round of a loop brings to a [`Kind::Loop`] node.
    pub(super) fn feed_back(&mut self, edge: Edge, more: Edge) {
        let mut node = *self.node(edge);
        node.operands[1] = self.union(node.operands[1], more.weak());
        node.filters = self.filters_of(&node);
        self.nodes[edge.node()] = node;
    }

    /// Each source that `root` leads to, and whether it does so over strong edges alone.
    pub(super) fn sources(&mut self, root: Edge) -> Vec<(Source, bool)> {
        self.visits.start();
        let (mut strong, mut weak, mut found) = (Vec::new(), Vec::new(), Vec::new());
        if root.is_weak() { &mut weak } else { &mut strong }.push(root);
        while let Some(edge) = strong.pop().or_else(|| weak.pop()) {
            if !self.visits.is_first(edge, 0) {
                continue;
            }
            self.work += 1;
            let node = self.node(edge);
            if let Kind::Source(source) = node.kind {
                found.push((source, !edge.is_weak()));
            }
            for operand in node.operands.into_iter().filter(|operand| *operand != Edge::NONE) {
                let operand = operand.weak_if(edge.is_weak());
                if operand.is_weak() { &mut weak } else { &mut strong }.push(operand);
            }
        }
        found
    }
}
