//! Finds the terms that both operands of an operation hold, since those may cancel.
//!
//! Nothing here works out whether they do. A term stays strong only where it plainly cannot
//! cancel, and a search that grows too large counts as a cancellation of everything.

use super::graph::{Edge, Graph, Kind, Origin, Term};

/// The nodes that one search for terms may visit.
const MAX_VISITS: usize = 2000;
/// The nodes that [`Graph::carried`] may visit.
const MAX_CARRY_VISITS: usize = 64;

/// One appearance of a term in an expression.
#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub(super) term: Term,
    /// The term's node, with all the marks on the way to it.
    pub(super) edge: Edge,
    /// Only sums and products lead to it, so it can give the expression any value.
    pub(super) is_free: bool,
}

/// When a term that both operands hold may cancel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rivalry {
    /// In a sum of floats: if it is negated anywhere.
    Sum,
    /// In a product of floats: if it stands in a divisor anywhere.
    Product,
    /// With integers, bits and conditions: always.
    Always,
}

impl Rivalry {
    fn holds(self, pair: [&Occurrence; 2]) -> bool {
        match self {
            // A load at a loop's counter, times a weight from a table, is no rival of the same
            // resource's other loads. Otherwise no blur would be certain.
            _ if pair.iter().any(|one| one.edge.is_weak() && !one.term.has_address())
                && pair[0].edge.node() != pair[1].edge.node() =>
            {
                false
            }
            Self::Sum => pair.iter().any(|one| one.edge.is_negated()),
            Self::Product => pair.iter().any(|one| one.edge.is_inverted()),
            Self::Always => true,
        }
    }
}

/// One operand while its rivals are weakened.
struct Weakening {
    rivalry: Rivalry,
    /// The terms that the other operand holds too, and those of them that may cancel.
    shared: Vec<Term>,
    rivals: Vec<Term>,
    filter: u64,
    /// The results for the nodes met so far, numbered from 1 in the graph's visits.
    done: Vec<(Edge, bool)>,
}

impl Graph {
    /// Calls `found` on each occurrence in the nodes that `enters` accepts, until it returns true.
    /// Returns whether it did, or `None` if the expression is too large.
    fn search(
        &mut self,
        root: Edge,
        enters: impl Fn(&Self, Edge) -> bool,
        mut found: impl FnMut(Occurrence) -> bool,
    ) -> Option<bool> {
        self.visits.start();
        let (mut open, mut next, limit) = (Vec::new(), Some((root, true)), self.work + MAX_VISITS);
        while let Some((edge, is_free)) = next.take().or_else(|| open.pop()) {
            if !enters(self, edge) || !self.visits.is_first(edge, edge.marks() * 2 + is_free as u32)
            {
                continue;
            }
            self.work += 1;
            let node = self.node(edge);
            if node.kind == Kind::Tangle || self.work > limit {
                return None;
            }
            if let Some(term) = node.term() {
                if found(Occurrence { term, edge, is_free }) {
                    return Some(true);
                }
                continue;
            }
            let is_free = is_free && matches!(node.kind, Kind::Union | Kind::Product);
            let [left, right] = node.operands.map(|operand| (operand.below(edge), is_free));
            if enters(self, left.0) {
                open.push(left);
            }
            next = Some(right);
        }
        Some(false)
    }

    /// The occurrences of the terms that pass `filter`, or `None` if the expression is too large.
    pub(super) fn occurrences(&mut self, root: Edge, filter: u64) -> Option<Vec<Occurrence>> {
        let mut all = Vec::new();
        let enters = |graph: &Self, edge| graph.filters(edge).all & filter != 0;
        self.search(root, enters, |occurrence| {
            all.push(occurrence);
            false
        })?;
        Some(all)
    }

    /// Whether the expression may hold the term.
    pub(super) fn mentions(&mut self, root: Edge, term: Term) -> bool {
        let enters = |graph: &Self, edge| graph.filters(edge).all & term.filter() != 0;
        self.search(root, enters, |other| other.term.overlaps(term)) != Some(false)
    }

    /// Whether the two expressions may have a term in common.
    pub(super) fn share_a_term(&mut self, small: Edge, large: Edge) -> bool {
        let filter = self.filters(small).all & self.filters(large).all;
        filter != 0
            && !self.is_rough
            && self
                .occurrences(small, filter)
                .is_none_or(|all| all.iter().any(|one| self.mentions(large, one.term)))
    }

    /// Whether the expression certainly depends on a term that can give it any value.
    pub(super) fn has_free_term(&mut self, root: Edge) -> bool {
        let enters = |graph: &Self, edge| {
            let node = graph.node(edge);
            graph.filters(edge).strong != 0
                && (node.term().is_some() || matches!(node.kind, Kind::Union | Kind::Product))
        };
        self.search(root, enters, |_| true) == Some(true)
    }

    /// Whether the expression certainly depends on a term that none of `others` holds.
    pub(super) fn has_private_term(&mut self, root: Edge, others: [Edge; 2]) -> bool {
        const CANDIDATES: usize = 8;
        let [first, second] = others.map(|other| self.filters(other).all);
        if self.is_rough || self.filters(root).strong & !(first | second) != 0 {
            return true;
        }
        let mut candidates = Vec::new();
        let enters = |graph: &Self, edge: Edge| {
            graph.filters(edge).strong != 0 && edge.node() != others[0].node()
        };
        self.search(root, enters, |occurrence| {
            candidates.push(occurrence.term);
            candidates.len() == CANDIDATES
        });
        candidates.into_iter().any(|term| others.iter().all(|other| !self.mentions(*other, term)))
    }

    /// What is left of `earlier`, if `later` needs it on every path, as `x * a + b` needs `x`.
    pub(super) fn carried(&mut self, earlier: Edge, later: Edge) -> Option<Edge> {
        if earlier == Edge::NONE || earlier.is_weak() || self.is_rough {
            return None;
        }
        let (original, mut open) = (self.node(earlier).original, vec![later]);
        for _ in 0..MAX_CARRY_VISITS {
            let edge = open.pop()?;
            let node = *self.node(edge);
            self.work += 1;
            match node.kind {
                _ if edge.is_weak() || edge.node() < earlier.node() => {}
                _ if node.original == original => return Some(edge.below(earlier)),
                Kind::Union | Kind::Product | Kind::Loop | Kind::Term(_, Origin::Function) => {
                    let can_hold = |operand: &Edge| operand.node() >= earlier.node();
                    open.extend(node.operands.into_iter().rev().filter(can_hold));
                }
                _ => {}
            }
        }
        None
    }

    /// The operands with every term that may cancel between them made weak. `None` if none may.
    pub(super) fn without_rivals(
        &mut self,
        operands: [Edge; 2],
        rivalry: Rivalry,
    ) -> Option<[Edge; 2]> {
        let [left, right] = operands.map(|operand| self.filters(operand));
        let shared = left.all & right.all;
        let may_cancel = match rivalry {
            Rivalry::Sum => shared & (left.negated | right.negated) & (left.strong | right.strong),
            Rivalry::Product if !left.has_inverted && !right.has_inverted => 0,
            Rivalry::Product | Rivalry::Always => shared,
        };
        if may_cancel == 0 || self.is_rough {
            return None;
        }
        let Some([first, second]) = self.shared_occurrences(operands, shared) else {
            return Some(operands.map(|all| self.add(Kind::Tangle, [all.weak(), Edge::NONE])));
        };
        let mut sides = [(); 2].map(|()| Weakening {
            rivalry,
            shared: Vec::new(),
            rivals: Vec::new(),
            filter: shared,
            done: Vec::new(),
        });
        self.work += first.len() * second.len() / 16;
        for one in &first {
            for other in second.iter().filter(|other| other.term.overlaps(one.term)) {
                let is_rival = rivalry.holds([one, other]);
                sides[0].note(one.term, is_rival);
                sides[1].note(other.term, is_rival);
            }
        }
        if sides[0].rivals.is_empty() {
            return None;
        }
        Some([0, 1].map(|side| {
            self.visits.start();
            self.weakened(operands[side], &mut sides[side]).0
        }))
    }

    /// The right operand is usually the smaller, so its terms narrow the search in the left one.
    fn shared_occurrences(
        &mut self,
        [left, right]: [Edge; 2],
        filter: u64,
    ) -> Option<[Vec<Occurrence>; 2]> {
        let second = self.occurrences(right, filter)?;
        let filter = second.iter().fold(0, |filter, one| filter | one.term.filter());
        Some([self.occurrences(left, filter)?, second])
    }

    /// Also returns whether the result certainly depends on a term that the other operand lacks.
    fn weakened(&mut self, edge: Edge, side: &mut Weakening) -> (Edge, bool) {
        let (filters, node) = (self.filters(edge), *self.node(edge));
        if filters.strong & side.filter == 0 {
            return (edge, filters.strong != 0);
        }
        if let Some(term) = node.term() {
            let kept = if side.rivals.contains(&term) { edge.weak().negated() } else { edge };
            return (kept, !side.shared.contains(&term));
        }
        if let Some(index) = self.visits.of(edge).checked_sub(1) {
            let (copy, is_private) = side.done[index as usize];
            return (if copy == Edge::NONE { edge } else { copy.below(edge) }, is_private);
        }
        let [(mut left, left_is_private), (mut right, right_is_private)] =
            node.operands.map(|operand| self.weakened(operand, side));
        // The other summand has no match for `y * a` if it lacks `a`, so `y` stays.
        if node.kind == Kind::Product && side.rivalry == Rivalry::Sum {
            left = if right_is_private { node.operands[0] } else { left };
            right = if left_is_private { node.operands[1] } else { right };
        }
        let copy = match node.kind {
            _ if [left, right] == node.operands => Edge::NONE,
            // Later rounds are fed back to the original node alone.
            Kind::Loop => self.add_copy(node.kind, [left, edge.weak()], node.original),
            _ => self.add_copy(node.kind, [left, right], node.original),
        };
        side.done.push((copy, left_is_private || right_is_private));
        *self.visits.of(edge) = side.done.len() as u32;
        self.weakened(edge, side)
    }
}

impl Weakening {
    fn note(&mut self, term: Term, is_rival: bool) {
        if self.shared.last() != Some(&term) {
            self.shared.push(term);
        }
        if is_rival && self.rivals.last() != Some(&term) {
            self.rivals.push(term);
        }
    }
}
