//! Compares a build with what it was before an edit.

use std::collections::BTreeSet;
use std::mem::discriminant;

use rustc_hash::FxHashMap;

use crate::ide::Action;
use crate::pipeline::{Feed, Fit, ShaderInterface, UsedBinding};
use crate::project::results::VariantResult;
use crate::project::suppress::is_about_a_comment;
use crate::rootsig::{Clause, ClauseSource, RootSignature};
use crate::rules::{self, Finding, Severity};
use crate::source::Symbol;

#[derive(Debug, thiserror::Error)]
pub(super) enum Harm {
    #[error("its edits overlap, or their text has changed")]
    EditsClash,
    #[error("it changes a macro that is used elsewhere too")]
    SharedMacro,
    #[error("the analysis failed")]
    Failed,
    #[error("the finding stays in some build")]
    FindingStays,
    #[error("it brings a finding: {0}")]
    NewFinding(String),
    #[error("the host's layout could no longer be read")]
    HostUnread,
    #[error("it changes the entry points, or what they use")]
    UsesChange,
    #[error("`{0}` would be bound elsewhere")]
    Moves(String),
    #[error("a root parameter or a table offset would move")]
    SignatureShifts,
}

/// The implicit resources that get other registers in a build that did not compile. No host can rely
/// on what they had, so that is told and not refused.
pub(super) type Shifts = BTreeSet<String>;

/// What a harmless edit does besides its purpose.
#[derive(Clone, Default)]
pub(super) struct Effect {
    pub(super) shifts: Shifts,
    pub(super) on_signatures: Reshaping,
}

/// From the least to the most that a host may have to follow.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reshaping {
    /// At most flags and visibility change.
    #[default]
    None,
    /// There are more parameters, descriptors or constants.
    Growth,
    /// A parameter is of another kind.
    NewKind,
}

impl Effect {
    pub(super) fn add(&mut self, other: Self) {
        self.shifts.extend(other.shifts);
        self.on_signatures = self.on_signatures.max(other.on_signatures);
    }
}

pub(super) fn describe(shifts: &Shifts) -> String {
    const NAMED: usize = 3;
    let names = Vec::from_iter(shifts.iter().take(NAMED).map(|name| format!("`{name}`")));
    let more = if shifts.len() > NAMED { " and more" } else { "" };
    format!("changes the implicit register of {}{more}", names.join(", "))
}

pub(super) fn compare(
    old: &VariantResult,
    new: &VariantResult,
    action: &Action,
    mended: Option<&Finding>,
) -> Result<Effect, Harm> {
    if new.failed {
        return Err(Harm::Failed);
    }
    compare_findings(&old.findings, &new.findings, mended)?;
    compare_descriptors(old, new, action)?;
    let was_broken =
        mended.is_some() && old.findings.iter().any(|it| it.severity == Severity::Error);
    let (mut shifts, mut on_signatures) = (Shifts::new(), Reshaping::None);
    for (old, new) in paired(&old.interfaces, &new.interfaces, |it| (&it.entry, it.stage))? {
        let mut after = signatures(new);
        for old in signatures(old) {
            let is_sound = |new: &&RootSignature| action.keeps_feeds || only_grew(old, new);
            let new = after.next().filter(is_sound).ok_or(Harm::SignatureShifts)?;
            on_signatures = on_signatures.max(reshaping(old, new));
        }
        for (was, is) in paired(&old.bindings, &new.bindings, |it| &it.resource.name)? {
            let name = &was.resource.name;
            let is_named = action
                .moves
                .iter()
                .any(|it| it.name == *name && it.name_site == was.resource.name_site);
            let feed = source(old, was);
            if is_named && action.keeps_feeds && feed.is_some() && feed != source(new, is) {
                return Err(Harm::SignatureShifts);
            } else if is_named
                || was.slot() == is.slot() && (feed.is_none() || feed == source(new, is))
            {
                continue;
            } else if !was.resource.is_implicit || !was_broken || was.slot() == is.slot() {
                return Err(Harm::Moves(name.clone()));
            }
            // One that had no register at all is only getting one.
            shifts.extend(was.slot().map(|_| name.clone()));
        }
    }
    Ok(Effect { shifts, on_signatures })
}

fn reshaping(old: &RootSignature, new: &RootSignature) -> Reshaping {
    let shape = |clause: &Clause| (clause.slot, clause.source);
    let mut parameters = old.parameters.iter().zip(&new.parameters);
    if parameters.any(|(old, new)| discriminant(&old.kind) != discriminant(&new.kind)) {
        Reshaping::NewKind
    } else if old.clauses.iter().map(shape).eq(new.clauses.iter().map(shape)) {
        Reshaping::None
    } else {
        Reshaping::Growth
    }
}

fn signatures(interface: &ShaderInterface) -> impl Iterator<Item = &RootSignature> {
    interface.layout.iter().flat_map(|layout| layout.signatures()).map(|it| &it.parsed)
}

/// Fails unless both lists have the same keys in the same order.
fn paired<'a, T, K: PartialEq>(
    old: &'a [T],
    new: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> Result<impl Iterator<Item = (&'a T, &'a T)>, Harm> {
    let agree = old.iter().map(&key).eq(new.iter().map(&key));
    agree.then(|| old.iter().zip(new)).ok_or(Harm::UsesChange)
}

/// Vulkan's bindings, counters and unused resources included.
fn compare_descriptors(
    old: &VariantResult,
    new: &VariantResult,
    action: &Action,
) -> Result<(), Harm> {
    let moved = Vec::from_iter(action.moves.iter().map(|it| Some(Symbol::of(&it.name))));
    let now = BTreeSet::from_iter(&new.footprint.bindings);
    let mut kept =
        old.footprint.bindings.iter().filter(|(_, it)| it.is_some() && !moved.contains(it));
    match kept.find(|binding| !now.contains(binding)) {
        Some((place, _)) => Err(Harm::Moves(format!("binding {}", place.binding))),
        None => Ok(()),
    }
}

/// Whether every parameter has its index and every range its offset, as the host knows them.
fn only_grew(old: &RootSignature, new: &RootSignature) -> bool {
    let is_kept = |old: &Clause| {
        let at =
            |clause: &Clause| (clause.parameter(), table_offset(clause), clause.slot.range.lower());
        new.clauses.iter().any(|new| {
            at(new) == at(old)
                && new.slot.shares_lane(old.slot)
                && new.slot.range.contains(old.slot.range)
        })
    };
    old.clauses.iter().all(is_kept)
}

fn table_offset(clause: &Clause) -> Option<u64> {
    if let ClauseSource::Table { offset, .. } = clause.source { offset } else { Some(0) }
}

/// How the host supplies a binding that is served: the kind of clause, and its position.
fn source(interface: &ShaderInterface, binding: &UsedBinding) -> Option<impl PartialEq + use<>> {
    let Fit::Fed(feed @ Feed { is_local, .. }) =
        interface.layout.as_ref()?.fit(binding, interface.stage)
    else {
        return None;
    };
    Some((is_local, discriminant(&feed.clause().source), feed.position(binding.slot()?)))
}

/// Findings are counted by what they are about, since an edit changes their places and words.
pub(super) fn compare_findings<'a>(
    old: impl IntoIterator<Item = &'a Finding>,
    new: impl IntoIterator<Item = &'a Finding>,
    mended: Option<&Finding>,
) -> Result<(), Harm> {
    let about = |it: &'a Finding| {
        let file = it.resource.is_none().then(|| it.location.file.path());
        (it.rule.name, &it.resource, it.subject.flag, file)
    };
    let mut allowed = FxHashMap::<_, Vec<_>>::default();
    for finding in old {
        let is_to_go = mended.is_some_and(|mended| is_instance(finding, mended));
        allowed.entry(about(finding)).or_default().extend((!is_to_go).then_some(finding.severity));
    }
    // What a resource moves off is unused, as is what only another variant reads.
    let is_harmless = |it: &Finding| it.rule == &rules::ROOTSIG_UNUSED || is_about_a_comment(it);
    let mut new = Vec::from_iter(new.into_iter().filter(|it| !is_harmless(it)));
    new.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    for finding in new {
        let severities = allowed.entry(about(finding)).or_default();
        let Some(index) = severities.iter().position(|old| *old >= finding.severity) else {
            return Err(Harm::NewFinding(finding.message.clone()));
        };
        severities.swap_remove(index);
    }
    Ok(())
}

/// Whether a build's finding is the one that the user sees, whichever of its places shows it.
pub(super) fn is_instance(finding: &Finding, shown: &Finding) -> bool {
    let mut places = finding.related.iter().map(|it| &it.location).chain([&finding.location]);
    finding.rule.name == shown.rule.name
        && (&finding.resource, finding.subject.flag) == (&shown.resource, shown.subject.flag)
        && places.any(|place| *place == shown.location)
}
