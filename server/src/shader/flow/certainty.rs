//! Follows the effects of an entry point back to the resources that they use.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::facts::Assuming;
use super::graph::{Edge, Kind, Origin};
use super::paths::{PathId, Turn};
use super::{Flow, Source, Use};

/// How often the second search may enter a node again, each time under fewer conditions.
const MAX_REVISITS: u32 = 3;

/// An output or a side effect.
#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub(super) path: PathId,
    /// Weak if DXC may drop the effect even where the path is taken.
    pub(super) operands: Edge,
}

/// A node that the search is about to enter.
struct Visit {
    edge: Edge,
    /// How many facts held where the edge starts.
    facts: usize,
    /// The fork and the path whose conditions must hold too.
    way: [PathId; 2],
}

impl Flow<'_, '_> {
    pub(super) fn assuming(&mut self) -> Assuming<'_> {
        Assuming { facts: &mut self.facts, graph: &mut self.graph, paths: &self.paths }
    }

    /// Each source that the effects depend on, and how certainly.
    pub(super) fn uses(&mut self, effects: &[Effect]) -> Vec<(Source, Use)> {
        let root = self.root_of(effects);
        let sources = self.graph.sources(root);
        if self.summarizer.is_some() {
            return sources.into_iter().map(|(source, _)| (source, Use::Certain)).collect();
        }
        let mut unproven: FxHashSet<_> =
            sources.iter().filter(|(_, is_strong)| *is_strong).map(|(source, _)| *source).collect();
        for is_second in [false, true] {
            self.facts.prefers_second = is_second;
            self.prove(root, &mut unproven, is_second);
        }
        self.facts.prefers_second = false;
        let level = |(source, is_strong): (Source, bool)| {
            let is_certain = is_strong && !unproven.contains(&source);
            (source, if is_certain { Use::Certain } else { Use::Possible })
        };
        sources.into_iter().map(level).collect()
    }

    /// The operands of the effects, and the conditions that decide which of them happen.
    pub(super) fn root_of(&mut self, effects: &[Effect]) -> Edge {
        let mut root = Edge::NONE;
        // For each link, the operands of the effects that lie behind it.
        let mut behind = BTreeMap::new();
        for &Effect { path, operands } in effects {
            let operands = operands.weak_if(!self.paths.is_sure(PathId::START, path));
            let guarded = self.guarded(operands, path);
            root = self.graph.union(root, guarded);
            let known = behind.entry(path).or_default();
            *known = self.graph.union(*known, operands);
        }
        let mut done = BTreeMap::new();
        while let Some((path, operands)) = behind.pop_last() {
            let link = self.paths.link(path);
            let before = if let Turn::Either(ways) = link.turn { ways } else { [link.parent; 2] };
            for earlier in before.into_iter().filter(|_| path != PathId::START) {
                let known = behind.entry(earlier).or_default();
                *known = self.graph.union(*known, operands);
            }
            done.insert(path, operands);
        }
        for (&path, &operands) in &done {
            let link = *self.paths.link(path);
            // DXC moves an effect that both arms have out of the branch.
            let decides = matches!(link.turn, Turn::Arm { twin, .. } if {
                let others = done.get(&twin).copied().unwrap_or_default();
                self.paths.is_sure(PathId::START, path)
                    && self.graph.has_private_term(operands, [others, Edge::NONE])
            });
            let guarded = self.guarded(link.condition.weak_if(!decides), link.parent);
            root = self.graph.union(root, guarded);
        }
        root
    }

    /// The dependences of something that counts only where `path` is taken.
    pub(super) fn guarded(&mut self, edge: Edge, path: PathId) -> Edge {
        if edge == Edge::NONE || edge.is_weak() || path == PathId::START {
            return edge;
        }
        let choice = Kind::Choice { fork: PathId::START, paths: [path, PathId::START] };
        self.graph.add(choice, [edge, Edge::NONE])
    }

    /// Removes from `unproven` each source that strong edges lead to under conditions that can hold
    /// together. A node is entered only a few times, so some such ways are missed.
    fn prove(&mut self, root: Edge, unproven: &mut FxHashSet<Source>, is_second: bool) {
        // For each node, how often it was entered and under how few facts.
        let mut entered = rustc_hash::FxHashMap::<usize, (u32, usize)>::default();
        let unconditional = |edge| Visit { edge, facts: 0, way: [PathId::START; 2] };
        let (mut open, mut roots) = (Vec::new(), vec![unconditional(root)]);
        while let Some(Visit { edge, facts, way }) = open.pop().or_else(|| roots.pop()) {
            if unproven.is_empty() || self.is_exhausted() {
                break;
            }
            let may_enter = |(count, fewest): &(u32, usize)| {
                is_second && *count <= MAX_REVISITS && facts < *fewest
            };
            if !entered.get(&edge.node()).is_none_or(may_enter) {
                continue;
            }
            self.graph.work += 1;
            self.facts.truncate(facts);
            if !self.assuming().path(way[0], way[1], u64::MAX) {
                continue;
            }
            let (node, facts) = (*self.graph.node(edge), self.facts.len());
            if node.term().is_some_and(|_| self.is_pinned(edge)) {
                continue;
            }
            let entry = entered.entry(edge.node()).or_default();
            *entry = (entry.0 + 1, facts);
            for side in if is_second { [0, 1] } else { [1, 0] } {
                let edge = node.operands[side];
                match node.kind {
                    Kind::Source(source) => drop(unproven.remove(&source)),
                    _ if edge == Edge::NONE || edge.is_weak() => {}
                    Kind::Term(_, Origin::OtherThread) => roots.push(unconditional(edge)),
                    Kind::Product if self.is_pinned(node.operands[1 - side]) => {}
                    Kind::Choice { fork, paths } => {
                        open.push(Visit { edge, facts, way: [fork, paths[side]] })
                    }
                    _ => open.push(Visit { facts, ..unconditional(edge) }),
                }
            }
        }
        self.facts.truncate(0);
    }

    /// Whether the facts may let DXC put a constant in place of a term of the expression.
    fn is_pinned(&mut self, edge: Edge) -> bool {
        if self.facts.pinned_filter() & self.graph.filters(edge).all == 0 {
            return false;
        }
        let graph = &mut self.graph;
        self.facts
            .pinned()
            .any(|pinned| graph.filters(pinned).is_plain && graph.share_a_term(pinned, edge))
    }
}
