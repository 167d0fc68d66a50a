//! Code actions: fixes for the findings at the cursor, then refactorings of what it is on.
//!
//! Nothing here is offered as it is. A [`Proposal`] lists ways to one end, best first, and
//! `project` tries them on every build that they touch.

mod engine;
mod generate;
mod mover;
mod proposal;
mod register;
mod signature;
mod suppress;
mod vulkan;

use std::sync::Arc;

use text_size::TextRange;

pub(crate) use self::proposal::{Action, Move, Proposal, Purpose, Rank};
use super::declared::{Declared, EntryPoint};
use super::rewrite::{Edit, Line};
use super::{OtherBuild, View};
use crate::rules::{self, Finding};
use crate::source::SourceFile;

/// A selection may hold hundreds of findings, and a menu cannot.
const MAX_FINDINGS: usize = 8;

/// Gives the builds that read a file. A header has more of them than the shader that shows it.
pub(crate) type Readers<'a> = &'a dyn Fn(&SourceFile) -> Vec<OtherBuild>;

/// A selection, and what it is on.
struct Cursor<'a> {
    selection: TextRange,
    /// The whole lines that it touches.
    lines: TextRange,
    declared: Vec<Declared<'a>>,
    entries: Vec<EntryPoint<'a>>,
}

impl<'a> View<'a> {
    /// `findings` are all that are published for the file.
    pub(crate) fn proposals(
        self,
        selection: TextRange,
        findings: &[Finding],
        readers: Readers<'_>,
    ) -> Vec<Proposal> {
        let cursor = self.cursor(selection);
        let concerned = self.findings_at(&cursor, findings);
        let mut proposals = Vec::new();
        for &(index, finding) in &concerned {
            let mut fixes = self.fixes(finding, cursor.declared.first().copied(), readers);
            fixes.extend(remedies(finding));
            proposals.extend(fixes.into_iter().map(|it| it.serving(Purpose::Mend(index))));
        }
        for &(index, finding) in &concerned {
            let allow = Proposal::of([suppress::allow(finding)]);
            proposals.push(allow.serving(Purpose::Silence(index)));
        }
        if let Some(&declared) = cursor.declared.first() {
            proposals.extend(self.pin_registers(declared));
            proposals.extend(self.pin_bindings(declared));
            // Their findings lie in the signature, which may be in another file.
            let is_absent = |rule| concerned.iter().all(|(_, finding)| !is(finding, rule));
            let users = self.all_users(declared);
            if is_absent(&rules::ROOTSIG_CONSTANTS_SIZE) {
                proposals.push(Proposal::of(self.raise_constants(&users)));
            }
            if is_absent(&rules::ROOTSIG_VISIBILITY) {
                proposals.push(Proposal::of(self.reveal(&users)));
            }
        }
        if let Some(&entry) = cursor.entries.first() {
            proposals.extend(self.generate_signatures(entry));
        }
        finished(proposals, self.file)
    }

    fn cursor(self, selection: TextRange) -> Cursor<'a> {
        let lines = Line::at(self.file, selection.start())
            .range
            .cover(Line::at(self.file, selection.end()).range);
        let mut declared = nearest(selection, lines, self.declarations());
        // Of `Texture2D a, b;`, the one whose own declarator the cursor is on.
        let is_on = |it: &Declared<'_>| {
            let declarator = self.extent(it.unit, it.global().name_token..it.global().end);
            declarator.is_some_and(|range| range.intersect(selection).is_some())
        };
        if declared.iter().any(is_on) {
            declared.retain(is_on);
        }
        declared.truncate(MAX_FINDINGS);
        let headings = self.entry_points().filter_map(|it| Some((self.heading(it)?, it)));
        Cursor { selection, lines, declared, entries: nearest(selection, lines, headings) }
    }

    /// The findings that the cursor is on or is a party to, with their indices. The marked and the
    /// gravest come first.
    fn findings_at<'f>(
        self,
        cursor: &Cursor<'a>,
        findings: &'f [Finding],
    ) -> Vec<(usize, &'f Finding)> {
        let &Cursor { selection, lines, ref declared, ref entries } = cursor;
        let heads = declared.iter().filter_map(|it| self.head(it.unit, it.global()));
        let mut reach: Vec<_> =
            heads.chain(entries.iter().filter_map(|it| self.heading(*it))).collect();
        reach.extend(declared.is_empty().then_some(lines));
        let is_marked = |finding: &Finding| finding.location.range.intersect(selection).is_some();
        let concerns = |finding: &Finding| {
            is_marked(finding)
                || reach.iter().any(|range| range.contains(finding.location.range.start()))
                || declared.iter().any(|it| finding.resource.as_deref() == Some(it.name()))
        };
        let concerned = findings.iter().enumerate().filter(|(_, finding)| concerns(finding));
        let mut concerned: Vec<_> = concerned.take(MAX_FINDINGS).collect();
        if let Some(declared) = declared.first().filter(|_| concerned.is_empty()) {
            let names_it = |(_, finding): &(usize, &Finding)| {
                is_overlap(finding) && is_party(finding, *declared)
            };
            concerned.extend(findings.iter().enumerate().find(names_it));
        }
        concerned
            .sort_by_key(|(_, finding)| (!is_marked(finding), std::cmp::Reverse(finding.severity)));
        concerned
    }

    /// The text of each declaration in the file, once for each resource that it is or belongs to.
    fn declarations(self) -> Vec<(TextRange, Declared<'a>)> {
        let (mut all, mut declaration) = (Vec::new(), self.declaration_finder());
        for declared in self.declared_here() {
            let (unit, global) = (declared.unit, declared.global());
            let loose = declared.resource().members.iter().filter(|_| !declared.is_written());
            let globals =
                loose.skip(1).map(|member| &unit.shader.globals[member.global]).chain([global]);
            all.extend(globals.filter_map(|global| Some((declaration(unit, global)?, declared))));
        }
        all
    }

    fn fixes(
        self,
        finding: &Finding,
        at_cursor: Option<Declared<'a>>,
        readers: Readers<'_>,
    ) -> Vec<Proposal> {
        if is(finding, &rules::VK_BINDING_CONFLICT) {
            return vec![Proposal::of(self.rebind(finding, at_cursor, readers))];
        }
        if is(finding, &rules::HOST_UNBOUND) || is(finding, &rules::HOST_DESCRIPTOR_TYPE) {
            let declared = self.resource_of(finding);
            return Vec::from_iter(declared.map(|it| self.move_to_host_binding(it, readers)));
        }
        if let Some(flag) = finding.subject.flag {
            let added = self.entry_of(finding).and_then(|entry| self.add_flag(entry, flag));
            return vec![Proposal::of(added)];
        }
        let Some(declared) = self.resource_of(finding) else { return Vec::new() };
        if is(finding, &rules::ENGINE_SPACE) {
            return vec![self.move_to_engine_space(declared)];
        } else if is_overlap(finding) {
            return self.separate(declared, finding, at_cursor, readers);
        }
        let others = self.readers_of(declared, readers);
        let view = View { others: &others, ..self };
        let mover = view.mover(declared, at_cursor);
        let users = view.all_users(declared);
        let moves = || mover.iter().flat_map(|mover| mover.moves_within_signature());
        let signature_fix = if is(finding, &rules::REGISTER_WRONG_CLASS) {
            return mover.iter().flat_map(|mover| mover.correct_letter()).collect();
        } else if is_past_a_limit(finding) {
            return mover.iter().flat_map(|mover| mover.moves()).collect();
        } else if is(finding, &rules::REGISTER_UNSTABLE) {
            return mover.iter().flat_map(|mover| mover.settle()).collect();
        } else if is(finding, &rules::ROOTSIG_CONSTANTS_SIZE) {
            // Each includer of the signature may have a buffer of its own by this name.
            let namesakes =
                view.all_uses().filter(|it| it.binding.resource.name == declared.name());
            return vec![Proposal::of(view.raise_constants(&Vec::from_iter(namesakes)))];
        } else if is(finding, &rules::ROOTSIG_VISIBILITY) {
            let shown = Proposal::of(view.reveal(&users).into_iter().chain(view.covers(&users)));
            return [shown].into_iter().chain(moves()).collect();
        } else if is(finding, &rules::ROOTSIG_UNBOUND) {
            Proposal::of(view.covers(&users))
        } else if is(finding, &rules::ROOTSIG_ROOT_DESCRIPTOR)
            || is(finding, &rules::ROOTSIG_RUNTIME)
        {
            Proposal::of(view.make_tables(&users))
        } else {
            return Vec::new();
        };
        let (first, last): (Vec<_>, Vec<_>) = moves().partition(|it| it.rank != Rank::Fallback);
        first.into_iter().chain([signature_fix]).chain(last).collect()
    }

    /// The other builds that read a declaration.
    fn readers_of(self, declared: Declared<'a>, readers: Readers<'_>) -> Vec<OtherBuild> {
        let place = declared.location();
        if place.is_in(self.file) { self.others.to_vec() } else { readers(&place.file) }
    }

    fn entry_of(self, finding: &Finding) -> Option<EntryPoint<'a>> {
        self.entry_points().find(|entry| finding.entry.as_deref() == Some(entry.name()))
    }

    /// Namespaces and stages can each have a resource of one name; the marked one is meant.
    fn resource_of(self, finding: &Finding) -> Option<Declared<'a>> {
        let units = self.entry_of(finding).map(|entry| entry.unit).into_iter().chain(self.units());
        let named = units
            .flat_map(Declared::all)
            .filter(|it| finding.resource.as_deref() == Some(it.name()));
        named.min_by_key(|it| (it.register_location() != finding.location, !is_party(finding, *it)))
    }
}

/// The proposals for a selection in C++ that no shader includes.
pub(crate) fn host_proposals(
    file: &Arc<SourceFile>,
    selection: TextRange,
    findings: &[Finding],
) -> Vec<Proposal> {
    let lines =
        Line::at(file, selection.start()).range.cover(Line::at(file, selection.end()).range);
    let is_concerned = |(_, it): &(usize, &Finding)| it.location.range.intersect(lines).is_some();
    let concerned = findings.iter().enumerate().filter(is_concerned).take(MAX_FINDINGS);
    let mends = |(index, it)| remedies(it).map(move |it| it.serving(Purpose::Mend(index)));
    let silences =
        |(index, it)| Proposal::of([suppress::allow(it)]).serving(Purpose::Silence(index));
    finished(concerned.clone().flat_map(mends).chain(concerned.map(silences)).collect(), file)
}

fn remedies(finding: &Finding) -> impl Iterator<Item = Proposal> {
    finding.remedies.iter().cloned().map(|remedy| {
        Proposal::of([Action::new(remedy.title, vec![Edit::replace(remedy.location, remedy.text)])])
    })
}

fn finished(mut proposals: Vec<Proposal>, shown: &SourceFile) -> Vec<Proposal> {
    for proposal in &mut proposals {
        proposal.candidates.retain(|action| !action.edits.is_empty());
        proposal.candidates.iter_mut().for_each(|action| action.name_other_files(shown));
    }
    proposals.retain(|proposal| !proposal.candidates.is_empty());
    proposals
}

fn is(finding: &Finding, rule: &rules::Rule) -> bool {
    finding.rule.name == rule.name
}

/// Whether the finding is that two resources want the same registers.
fn is_overlap(finding: &Finding) -> bool {
    [&rules::REGISTER_OVERLAP, &rules::REGISTER_SHARED, &rules::REGISTER_EXHAUSTED]
        .into_iter()
        .any(|rule| is(finding, rule))
}

/// Whether the finding is that a profile cannot have a resource where it is.
fn is_past_a_limit(finding: &Finding) -> bool {
    [&rules::REGISTER_LIMIT, &rules::REGISTER_RENDER_TARGET, &rules::REGISTER_FEATURE_LEVEL]
        .into_iter()
        .any(|rule| is(finding, rule))
}

/// Whether the finding marks or links the resource's register.
fn is_party(finding: &Finding, declared: Declared<'_>) -> bool {
    let register = declared.register_location();
    finding.location == register || finding.related.iter().any(|it| it.location == register)
}

/// The items that the selection touches, or else those on its lines.
fn nearest<T: Copy>(
    selection: TextRange,
    lines: TextRange,
    items: impl IntoIterator<Item = (TextRange, T)>,
) -> Vec<T> {
    let mut items: Vec<_> =
        items.into_iter().filter(|(range, _)| range.intersect(lines).is_some()).collect();
    if items.iter().any(|(range, _)| range.intersect(selection).is_some()) {
        items.retain(|(range, _)| range.intersect(selection).is_some());
    }
    items.into_iter().map(|(_, item)| item).collect()
}
