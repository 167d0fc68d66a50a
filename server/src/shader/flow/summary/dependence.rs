//! Reduces a function's graph to the arguments and resources that each of its results leads to.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use typed_index_collections::TiSlice;

use crate::shader::flow::Source;
use crate::shader::flow::graph::{Edge, Graph};
use crate::shader::flow::value::ScalarValue;
use crate::shader::{Resource, ResourceId};
use crate::source::Symbol;

/// How many words the sets of all nodes may take together.
const MAX_WORDS: usize = 8 << 20;
/// How many earlier sets are tried as the base of a new one.
const MAX_BASES: usize = 64;

/// A position among the sets of one [`Dependences`].
pub(super) type SetId = usize;

#[derive(PartialEq)]
pub(super) struct Dependences {
    leaves: Vec<Source<Symbol>>,
    /// Each is an earlier set, and some more leaves. Results mostly build on each other, so a call
    /// adds few nodes to its caller's graph.
    sets: Vec<(Option<SetId>, Box<[u32]>)>,
}

/// For each node that a root leads to, a bit for each leaf that the node leads to.
struct Reach {
    words: usize,
    bits: Vec<u64>,
    /// The row of each node. Row 0 is empty.
    rows: Vec<u32>,
}

impl Reach {
    /// Also returns the leaves, in an order that does not depend on the code.
    fn of(
        graph: &mut Graph,
        roots: &[Edge],
        resources: &TiSlice<ResourceId, Resource>,
    ) -> Option<(Self, Vec<Source<Symbol>>)> {
        let (mut rows, mut open) = (vec![0; graph.len()], roots.to_vec());
        let mut nodes = vec![Edge::NONE];
        while let Some(edge) = open.pop() {
            if edge.node() != 0 && std::mem::replace(&mut rows[edge.node()], 1) == 0 {
                nodes.push(edge);
                open.extend(graph.node(edge).operands);
            }
        }
        nodes.sort_unstable_by_key(|edge| edge.node());
        nodes.iter().enumerate().for_each(|(row, edge)| rows[edge.node()] = row as u32);
        let name = |id: ResourceId| Some(Symbol::of(&resources[id].name));
        let leaf =
            |(row, edge): (usize, &Edge)| Some((row, graph.as_source(*edge)?.with_resource(name)?));
        let mut leaves = Vec::from_iter(nodes.iter().enumerate().filter_map(leaf));
        leaves.sort_by_key(|(_, leaf)| match leaf {
            Source::Argument(index) => (*index, 0),
            other => (u32::MAX, FxBuildHasher.hash_one(other)),
        });
        let words = leaves.len().div_ceil(64).max(1);
        let mut bits = vec![0_u64; Some(nodes.len() * words).filter(|it| *it <= MAX_WORDS)?];
        for (leaf, (row, _)) in leaves.iter().enumerate() {
            bits[row * words + leaf / 64] |= 1 << (leaf % 64);
        }
        // Only a loop's node leads to later ones, so there is a pass for each level of loops.
        let mut is_due = true;
        while std::mem::take(&mut is_due) {
            let (mut has_loop, mut has_grown) = (false, false);
            for (row, edge) in nodes.iter().enumerate().skip(1) {
                let [left, right] = graph.node(*edge).operands.map(|it| rows[it.node()] as usize);
                has_loop |= left.max(right) > row;
                for word in 0..words {
                    let more = bits[left * words + word] | bits[right * words + word];
                    has_grown |= more & !bits[row * words + word] != 0;
                    bits[row * words + word] |= more;
                }
            }
            graph.work += bits.len() / 4;
            is_due = has_loop && has_grown;
            Some(()).filter(|()| graph.work <= crate::shader::flow::MAX_STEPS)?;
        }
        Some((Self { words, bits, rows }, leaves.into_iter().map(|(_, leaf)| leaf).collect()))
    }

    fn row(&self, edge: Edge) -> &[u64] {
        &self.bits[self.rows[edge.node()] as usize * self.words..][..self.words]
    }
}

impl Dependences {
    /// Also returns the set of each root. `None` if the graph is too large.
    pub(super) fn of(
        graph: &mut Graph,
        roots: &[Edge],
        resources: &TiSlice<ResourceId, Resource>,
    ) -> Option<(Self, Vec<SetId>)> {
        let (reach, leaves) = Reach::of(graph, roots, resources)?;
        let mut distinct = Vec::from_iter(roots.iter().map(|root| reach.row(*root)));
        let size = |set: &[u64]| set.iter().map(|word| word.count_ones()).sum::<u32>();
        distinct.sort_by_cached_key(|set| (size(set), *set));
        distinct.dedup();
        let with_base = |(id, set): (SetId, &&[u64])| {
            let is_within = |it: &SetId| distinct[*it].iter().zip(*set).all(|(a, b)| a & !b == 0);
            let base = (0..id).rev().take(MAX_BASES).find(is_within);
            let mut more = Vec::new();
            for (index, word) in set.iter().enumerate() {
                let mut rest = word & !base.map_or(0, |base| distinct[base][index]);
                while rest != 0 {
                    more.push(index as u32 * 64 + rest.trailing_zeros());
                    rest &= rest - 1;
                }
            }
            (base, more.into())
        };
        let sets = distinct.iter().enumerate().map(with_base).collect();
        let ids = FxHashMap::from_iter(distinct.iter().copied().zip(0..));
        let of_roots = roots.iter().map(|root| ids.get(reach.row(*root)).copied());
        Some((Self { leaves, sets }, of_roots.collect::<Option<_>>()?))
    }

    pub(super) fn len(&self) -> usize {
        self.leaves.len() + self.sets.iter().map(|(_, more)| more.len() + 4).sum::<usize>()
    }

    /// Each set as an edge of the caller's graph. `None` if the unit lacks one of the resources.
    pub(super) fn edges(
        &self,
        graph: &mut Graph,
        arguments: &[ScalarValue],
        resources: &FxHashMap<Symbol, ResourceId>,
    ) -> Option<Vec<Edge>> {
        let mut leaves = Vec::with_capacity(self.leaves.len());
        for leaf in &self.leaves {
            leaves.push(match *leaf {
                Source::Argument(index) => arguments.get(index as usize)?.edge,
                other => graph.source(other.with_resource(|it| resources.get(&it).copied())?),
            });
        }
        let mut edges: Vec<Edge> = Vec::with_capacity(self.sets.len());
        for (base, more) in &self.sets {
            let base = base.map_or(Edge::NONE, |base| edges[base]);
            edges.push(more.iter().fold(base, |all, it| graph.union(all, leaves[*it as usize])));
        }
        Some(edges)
    }
}
