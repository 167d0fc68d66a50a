//! One permutation, and the little that is kept of its analysis.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use text_size::TextSize;

use super::Subject;
use super::graph::{Graph, Item};
use super::needs::{Users, Wish};
use super::slots::Load;
use super::switches::{Switch, SwitchSet};
use crate::analysis::{Analysis, Unit};
use crate::binding::Class;
use crate::preprocess::Problem;
use crate::rules::{self, Finding, Severity};
use crate::shader::Role;
use crate::source::{Shape, Symbol};
use crate::target::Placement;

/// The switches that are set, in order, each with the index of its choice.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Case(Vec<(usize, usize)>);

impl Case {
    pub(super) fn choices(&self) -> &[(usize, usize)] {
        &self.0
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn sets(&self, switch: usize) -> bool {
        self.0.iter().any(|(set, _)| *set == switch)
    }

    pub(super) fn without(&self, switch: usize) -> Self {
        Self(self.0.iter().copied().filter(|(set, _)| *set != switch).collect())
    }

    /// The choice replaces any other of its switch.
    pub(super) fn with(&self, choice: (usize, usize)) -> Self {
        let mut case = self.without(choice.0);
        case.0.push(choice);
        case.0.sort_unstable();
        case
    }

    /// Such as "`FOG` and `LIGHTS=2`".
    pub(super) fn describe(&self, switches: &[Switch]) -> String {
        let labels = self.0.iter().map(|(switch, choice)| switches[*switch].label(*choice));
        match Vec::from_iter(labels).as_slice() {
            [others @ .., last] if !others.is_empty() => {
                format!("{} and {last}", others.join(", "))
            }
            labels => labels.concat(),
        }
    }

    pub(super) fn defines(&self, switches: &[Switch]) -> Vec<(String, String)> {
        let define =
            |(index, switch): (usize, &Switch)| match self.0.iter().find(|it| it.0 == index) {
                Some((_, choice)) => switch.choices[*choice].define.clone(),
                None => switch.usual.clone().map(|name| (name, "1".to_owned())),
            };
        switches.iter().enumerate().filter_map(define).collect()
    }
}

/// What makes findings of several permutations one and the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    At(PathBuf, TextSize, &'static str),
    /// An entry point runs out of slots, whichever resource is then the one too many.
    Exhausted(String, Class),
}

impl Fault {
    pub(super) fn of(finding: &Finding, units: &[Unit]) -> Self {
        let exhausted = |unit: &Unit| {
            let (name, entry) = (finding.resource.as_ref()?, finding.entry.as_ref()?);
            let id = unit.shader.entries.position(|it| it.declaration.name == *entry)?;
            let allocation = unit.allocation_of(id)?;
            let mut used = allocation.used.iter().map(|id| (*id, &unit.shader.resources[*id]));
            let (_, resource) = used.find(|(id, resource)| {
                resource.name == *name
                    && matches!(allocation.placement(*id), Some(Placement::Exhausted { .. }))
            })?;
            Some(Self::Exhausted(entry.clone(), resource.ty.class()))
        };
        let location = &finding.location;
        let at =
            || Self::At(location.file.path().into(), location.range.start(), finding.rule.name);
        let limits = units.iter().filter(|_| finding.rule == &rules::REGISTER_LIMIT);
        limits.filter_map(exhausted).next().unwrap_or_else(at)
    }
}

/// The findings that count in a permutation: overlaps, limits, unbound resources, and whatever else
/// the compiler rejects about a binding.
pub(super) fn faults(mut findings: Vec<Finding>) -> Vec<Finding> {
    let sought = [
        &rules::REGISTER_OVERLAP,
        &rules::REGISTER_LIMIT,
        &rules::REGISTER_RENDER_TARGET,
        &rules::ROOTSIG_UNBOUND,
        &rules::ROOTSIG_VISIBILITY,
        &rules::VK_BINDING_CONFLICT,
    ];
    findings.retain(|finding| match finding.severity {
        Severity::Error => !finding.rule.name.starts_with("build-"),
        Severity::Warning => sought.contains(&finding.rule),
        Severity::Hint => false,
    });
    findings
}

/// What is amiss with no switch set. A permutation is not dropped for the same.
pub(super) struct Baseline {
    problems: Vec<Problem>,
    slips: FxHashSet<Slip>,
    wishes: FxHashSet<Wish>,
}

/// A sign that the text does not compile, which the analysis itself passes over.
#[derive(PartialEq, Eq, Hash)]
enum Slip {
    CallsUndeclared,
    Undeclared(Symbol),
    DeclaredTwice(Symbol),
}

impl Baseline {
    pub(super) fn new(subject: &Subject<'_>, graph: &Graph<'_>) -> Self {
        let problems = subject.units.iter().flat_map(Unit::problems);
        let wishes = subject.units.iter().flat_map(Wish::all);
        Self {
            problems: problems.filter(|it| it.location.text() != "error").cloned().collect(),
            slips: subject.units.iter().flat_map(|it| slips(graph, it, &graph.usual)).collect(),
            wishes: wishes.map(|(_, wish)| wish).collect(),
        }
    }
}

fn slips(graph: &Graph<'_>, unit: &Unit, read: &[bool]) -> Vec<Slip> {
    let (mut slips, mut declared) = (Vec::new(), FxHashSet::default());
    for global in &unit.shader.globals {
        let name = Symbol::of(&global.name);
        // A block's name does not collide with a variable's.
        if !declared.insert((name, global.role == Role::Block)) {
            slips.push(Slip::DeclaredTwice(name));
        }
    }
    for entry in &unit.shader.entries {
        let name = Symbol::of(&entry.declaration.name);
        let functions = graph.owners(name).filter(|it| it.sketch.kind == Shape::Function);
        let is_twice = functions.filter(|it| it.is_declared_in(read)).count() > 1;
        slips.extend(is_twice.then_some(Slip::DeclaredTwice(name)));
        slips.extend(entry.usage.calls_undeclared().then_some(Slip::CallsUndeclared));
    }
    for users in Users::all(graph, unit, read) {
        let is_hidden = |name: &Symbol| {
            let is_resource =
                |it: Item<'_>| it.sketch.kind == Shape::Variable && !it.is_declared_in(read);
            let mut owners = graph.owners(*name).peekable();
            owners.peek().is_some()
                && owners.all(is_resource)
                && !declared.contains(&(*name, false))
        };
        slips.extend(users.actual().names().filter(is_hidden).map(Slip::Undeclared));
    }
    slips
}

pub(super) struct Outcome {
    pub(super) compiles: bool,
    pub(super) faults: BTreeMap<Fault, Finding>,
    /// The names that its conditions asked for in vain. No other switch can change it.
    pub(super) missed: FxHashSet<Symbol>,
    /// The places that are only asked for with these switches.
    wishes: Vec<Wish>,
    /// The switches that may bring a fault when set as well.
    pub(super) promising: SwitchSet,
    pub(super) has_floating_registers: bool,
    pub(super) load: Load,
}

impl Outcome {
    /// Without `looks_ahead`, no switch is called promising.
    pub(super) fn new(
        Analysis { units, options, .. }: &Analysis,
        findings: Vec<Finding>,
        graph: &Graph<'_>,
        baseline: &Baseline,
        looks_ahead: bool,
    ) -> Self {
        let read = graph.read_by(units);
        let users =
            units.iter().filter(|_| looks_ahead).flat_map(|it| Users::all(graph, it, &read));
        let users = Vec::from_iter(users);
        let load = Load::of(units);
        let is_read =
            units.iter().flat_map(Unit::problems).all(|it| baseline.problems.contains(it));
        // Slips take time to find, and matter only to a fault or to a count of slots.
        let matters = !findings.is_empty() || load != Load::default();
        let mut slips = units.iter().filter(|_| matters).flat_map(|it| slips(graph, it, &read));
        let wishes = units.iter().flat_map(Wish::all).map(|(_, wish)| wish);
        Self {
            compiles: is_read && slips.all(|slip| baseline.slips.contains(&slip)),
            faults: findings.into_iter().rev().map(|it| (Fault::of(&it, units), it)).collect(),
            missed: units.iter().flat_map(|unit| &unit.source.missed).copied().collect(),
            wishes: wishes.filter(|wish| !baseline.wishes.contains(wish)).collect(),
            promising: users.iter().map(|it| it.promising_switches(options)).collect(),
            has_floating_registers: users.iter().any(Users::has_floating_registers),
            load,
        }
    }

    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        self.wishes.iter().any(|own| other.wishes.iter().any(|it| own.clashes_with(it)))
    }
}
