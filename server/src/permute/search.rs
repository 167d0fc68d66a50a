//! Analyses the permutations that could show a fault, each once.
//!
//! A fault with two resources depends on the switches that change their declarations, and on those
//! that bring them into use. So the search tries the switches of each declaration, then the pairs
//! whose declarations clash, and from each result the switches that could use a clashing resource.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::case::{Baseline, Case, Outcome};
use super::graph::Graph;
use super::switches::{Switch, SwitchSet};
use super::{DEPTH, Subject};
use crate::rules;
use crate::source::{Cancelled, Shape, Symbol, Traits};

/// How many permutations of one shader are analysed, and how many tokens they may have together.
pub(super) const MAX_CASES: usize = 2000;
pub(super) const MAX_TOKENS: usize = 20_000_000;

pub(super) struct Search<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) graph: &'a Graph<'a>,
    pub(super) switches: &'a [Switch],
    baseline: Baseline,
    pub(super) outcomes: BTreeMap<Case, Rc<Outcome>>,
    tokens: usize,
    /// A permutation was left out for one of the limits.
    pub(super) is_cut_short: bool,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        subject: &'a Subject<'a>,
        graph: &'a Graph<'a>,
        switches: &'a [Switch],
    ) -> Self {
        let baseline = Baseline::new(subject, graph);
        let usual = Outcome::new(subject.usual, Vec::new(), graph, &baseline, true);
        let outcomes = BTreeMap::from([(Case::default(), Rc::new(usual))]);
        Self { subject, graph, switches, baseline, outcomes, tokens: 0, is_cut_short: false }
    }

    /// `None` past the limits.
    pub(super) fn outcome(&mut self, case: &Case) -> Result<Option<Rc<Outcome>>, Cancelled> {
        if let Some(known) = self.outcomes.get(case) {
            return Ok(Some(Rc::clone(known)));
        }
        if self.outcomes.len() > MAX_CASES || self.tokens > MAX_TOKENS {
            self.is_cut_short = true;
            return Ok(None);
        }
        let analysis = self.subject.analyze(&case.defines(self.switches))?;
        let (analysis, findings) = rules::confirm(analysis, self.subject.environment)?;
        self.tokens += analysis.units.iter().map(|unit| unit.source.tokens.len()).sum::<usize>();
        let (findings, looks_ahead) = (super::case::faults(findings), case.len() < DEPTH);
        let outcome =
            Rc::new(Outcome::new(&analysis, findings, self.graph, &self.baseline, looks_ahead));
        self.outcomes.insert(case.clone(), Rc::clone(&outcome));
        Ok(Some(outcome))
    }

    /// The cases that add one choice of one of these switches, where that can change the text.
    pub(super) fn steps(&self, case: &Case, switches: SwitchSet) -> Vec<Case> {
        let Some(outcome) = self.outcomes.get(case) else { return Vec::new() };
        let is_asked = |switch: &usize| {
            let names = &self.switches[*switch].names;
            self.subject.declares_switches() || names.iter().any(|it| outcome.missed.contains(it))
        };
        let open = switches.iter().filter(|switch| !case.sets(*switch)).filter(is_asked);
        let choices =
            |switch: usize| (0..self.switches[switch].choices.len()).map(move |it| (switch, it));
        open.flat_map(choices).map(|choice| case.with(choice)).collect()
    }

    /// Tries the steps from a case, and returns them.
    pub(super) fn extend(&mut self, case: &Case, by: SwitchSet) -> Result<Vec<Case>, Cancelled> {
        let steps = self.steps(case, by);
        for step in &steps {
            self.outcome(step)?;
        }
        Ok(steps)
    }

    pub(super) fn run(&mut self) -> Result<(), Cancelled> {
        let usual = Case::default();
        let (groups, of_signatures) = self.declaring_switches();
        let declaring = SwitchSet::from_iter(groups.iter().copied());
        self.extend(&usual, declaring.with(self.outcomes[&usual].promising))?;

        let singles = self.outcomes.iter().filter(|(case, _)| case.len() == 1);
        let singles = Vec::from_iter(singles.map(|(case, it)| (case.clone(), Rc::clone(it))));
        for (case, outcome) in &singles {
            let switch = case.choices()[0].0;
            let mut partners = outcome.promising;
            for group in groups.iter().filter(|group| group.has(switch)) {
                partners = partners.with(*group);
            }
            if of_signatures.has(switch) || outcome.has_floating_registers {
                partners = partners.with(declaring);
            }
            // Another switch may provide what this one lacks, or end an `#error`.
            if !outcome.compiles && !outcome.faults.is_empty() {
                partners = (0..self.switches.len()).map(SwitchSet::only).collect();
            }
            self.extend(case, partners)?;
            for (other, rival) in singles.iter().filter(|(other, _)| !other.sets(switch)) {
                if outcome.clashes_with(rival) {
                    self.outcome(&case.with(other.choices()[0]))?;
                }
            }
        }
        self.fill_slots()
    }

    /// For each declaration that a switch can add or move, the switches that it depends on. Also
    /// those of the root signatures.
    fn declaring_switches(&self) -> (BTreeSet<SwitchSet>, SwitchSet) {
        let (graph, options) = (self.graph, self.subject.options);
        let named = Vec::from_iter(options.root_signature_define.as_deref().map(Symbol::of));
        let mut of_signatures = graph.meaning(&named).switches;
        let mut has_signature = !named.is_empty() || options.host_root_signature.is_some();
        let items = graph.items.iter().filter(|item| item.sketch.kind != Shape::Macro);
        let heads = Vec::from_iter(items.map(|item| (item, graph.meaning_of(item.head()))));
        for (_, meaning) in heads.iter().filter(|(_, it)| it.traits.has(Traits::SIGNATURE)) {
            of_signatures = of_signatures.with(meaning.switches);
            has_signature = true;
        }
        let entries = FxHashSet::from_iter(self.subject.entry_names());
        let mut groups = BTreeSet::from_iter(graph.unknown_includes().chain([of_signatures]));
        for (item, meaning) in heads.iter().filter(|(_, meaning)| !meaning.switches.is_empty()) {
            let is_new =
                item.head().any(|(branch, _)| graph.possible[branch] && !graph.usual[branch]);
            let is_moved =
                item.head().any(|(_, piece)| !graph.meaning(&piece.mentions).switches.is_empty());
            let counts = match item.sketch.kind {
                _ if meaning.traits.has(Traits::REGISTER) => is_new || is_moved,
                Shape::Function => {
                    let is_entry = match self.subject.declares_switches() {
                        true => item.sketch.names.iter().any(|name| entries.contains(name)),
                        false => {
                            meaning.traits.has(Traits::ENTRY)
                                || entries.is_empty() && item.file == 0
                        }
                    };
                    is_entry && !item.is_declared_in(&graph.usual)
                }
                Shape::Variable => has_signature && (is_new || is_moved),
                Shape::Macro | Shape::Constant | Shape::Member => false,
            };
            groups.extend(counts.then_some(meaning.switches));
        }
        (groups, of_signatures)
    }
}
