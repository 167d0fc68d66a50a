//! Finds the faults that show only with some of a shader's `#if` switches set.
//!
//! Invariant: a finding is reported only from a real analysis of the permutation that it names, and
//! is never an error, since nobody may build that permutation.

mod case;
mod graph;
mod needs;
mod report;
mod search;
mod slots;
mod switches;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::case::{Case, Fault};
use self::graph::{Graph, Tree};
use self::search::{MAX_CASES, Search};
use self::switches::{MAX_SWITCHES, Switch};
use crate::analysis::{Analysis, Environment, Unit, analyze};
use crate::options::Options;
use crate::rules::{self, Finding, SOURCE_LIMIT, Severity};
use crate::source::{Cancelled, Include, Location, Symbol, TokenKind};

/// How many switches a fault may need at once and still be sure to be found.
const DEPTH: usize = 2;
/// How many includes in a row are followed through branches that are switched off.
const MAX_HIDDEN_INCLUDES: usize = 16;
/// How many permutations are tried to switch one branch on.
const MAX_REVEALS: usize = 48;

/// A shader as it is with no switch set.
struct Subject<'a> {
    usual: &'a Analysis,
    units: &'a [Unit],
    options: &'a Options,
    environment: Environment<'a>,
}

/// The faults that `usual` lacks and some permutation has.
pub(crate) fn findings(
    usual: &Analysis,
    environment: Environment<'_>,
) -> Result<Vec<Finding>, Cancelled> {
    let subject = Subject::new(usual, environment);
    let (tree, mut switches, has_more) = subject.explore();
    if switches.is_empty() {
        return Ok(Vec::new());
    }
    let graph = Graph::new(&tree, &switches, subject.units);
    // A register that we made up would overlap by our own fault.
    for switch in graph.numbering_switches().iter() {
        switches[switch].choices.retain(|choice| !choice.has_any_value);
    }
    let mut search = Search::new(&subject, &graph, &switches);
    search.run()?;
    let mut findings = search.report()?;
    if let Some(uptake) = environment.uptake {
        let narrow =
            |file: &Arc<_>| uptake.borrow_mut().narrow(file, &graph.unfollowed_bodies(file));
        tree.files.iter().for_each(narrow);
    }
    if search.is_cut_short || has_more {
        let message = format!(
            "this shader's switches pass the limit of {MAX_SWITCHES} switches or {MAX_CASES} permutations, so some are not checked; list its builds in `[[build]]`"
        );
        let start = Location::new(&usual.root, Default::default());
        findings.push(Finding {
            severity: Severity::Hint,
            ..Finding::new(&SOURCE_LIMIT, start, message)
        });
    }
    Ok(findings)
}

/// The permutation with the fewest switches that reads the text at `place`, and how to name it.
pub(crate) fn reveal(
    usual: &Analysis,
    place: &Location,
    environment: Environment<'_>,
) -> Result<Option<(Analysis, String)>, Cancelled> {
    let subject = Subject::new(usual, environment);
    let (tree, switches, _) = subject.explore();
    let guard = Graph::new(&tree, &switches, subject.units).guard_at(place);
    let mut open = VecDeque::from([Case::default()]);
    for _ in 0..MAX_REVEALS {
        let Some(case) = open.pop_front() else { break };
        if case.len() > 0 {
            let analysis = subject.analyze(&case.defines(&switches))?;
            if !analysis.hides(place) {
                return Ok(Some((analysis, case.describe(&switches))));
            }
        }
        let later = guard.iter().filter(|switch| case.choices().iter().all(|set| set.0 < *switch));
        for switch in later {
            open.extend(
                (0..switches[switch].choices.len()).map(|choice| case.with((switch, choice))),
            );
        }
    }
    Ok(None)
}

impl<'a> Subject<'a> {
    fn new(usual: &'a Analysis, environment: Environment<'a>) -> Self {
        Self { usual, units: &usual.units, options: &usual.options, environment }
    }

    /// Whether the text itself lists the switches, as Unity's pragmas do.
    fn declares_switches(&self) -> bool {
        self.options.unity_program.is_some()
    }

    /// All the files that some permutation reads, their switches, and whether those are too many.
    fn explore(&self) -> (Tree, Vec<Switch>, bool) {
        let mut tree = Tree::of(self.units);
        let fixed =
            FxHashSet::from_iter(self.options.defines.iter().map(|(name, _)| Symbol::of(name)));
        for round in 0.. {
            let mut switches = match &self.options.unity_program {
                Some(program) => switches::declared(&program.keyword_sets),
                None => switches::infer(&tree.files, &fixed),
            };
            let has_more = switches.len() > MAX_SWITCHES;
            switches.truncate(MAX_SWITCHES);
            let hidden = match switches.is_empty() || round == MAX_HIDDEN_INCLUDES {
                true => Vec::new(),
                false => Graph::new(&tree, &switches, self.units).unfollowed_includes(),
            };
            let known = tree.files.len();
            hidden.into_iter().for_each(|include| self.follow(&mut tree, include));
            if tree.files.len() == known {
                return (tree, switches, has_more);
            }
        }
        (tree, Vec::new(), false)
    }

    fn follow(&self, tree: &mut Tree, (includer, index): (usize, usize)) {
        let file = Arc::clone(&tree.files[includer]);
        let first = file.lexed().tokens[file.sketch().includes[index].0];
        let rest = file.text()[first.range.start().into()..].get(1..).unwrap_or_default();
        let name = rest.split(['"', '>', '\n']).next().unwrap_or_default();
        let includers = [Arc::clone(&self.usual.root), Arc::clone(&file)];
        let include =
            Include { name, angled: first.kind != TokenKind::String, includers: &includers };
        let found =
            (!first.is_name()).then(|| self.environment.files.include(&include).ok()).flatten();
        let number = found.map(|found| tree.add(&found));
        tree.includes.insert((includer, index), number);
    }

    fn analyze(&self, defines: &[(String, String)]) -> Result<Analysis, Cancelled> {
        let options =
            Options { switched: defines.to_vec(), contested: Vec::new(), ..self.options.clone() };
        analyze(&self.usual.root, self.usual.role, &options, self.environment)
    }

    fn faults(&self) -> Vec<Fault> {
        case::faults(rules::check(self.usual))
            .iter()
            .map(|finding| Fault::of(finding, self.units))
            .collect()
    }

    fn entry_names(&self) -> impl Iterator<Item = Symbol> {
        self.usual
            .entries()
            .map(|(unit, entry)| Symbol::of(&unit.shader.entries[entry].declaration.name))
    }
}
