//! Code actions: fixes for the findings at the cursor, then refactorings of what it is on.
//!
//! A fix is worked out from the resource and entry point that its finding names. The first fix of
//! a finding is the preferred one.

mod generate;
mod register;
mod signature;
mod suppress;
mod vulkan;

use text_size::TextRange;

use super::View;
use super::declared::{Binding, Declared, EntryPoint};
use super::rewrite::{Edit, Line};
use crate::rules::{self, Finding};

/// A selection may hold hundreds of findings, and a menu cannot.
const MAX_FINDINGS: usize = 8;

pub(crate) struct Action {
    pub(crate) title: String,
    pub(crate) edits: Vec<Edit>,
    /// The finding that it mends, as an index into those given. Without one it is a refactoring.
    pub(crate) mends: Option<usize>,
    pub(crate) preferred: bool,
}

impl Action {
    fn new(title: String, edits: Vec<Edit>) -> Self {
        Self { title, edits, mends: None, preferred: false }
    }
}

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
    pub(crate) fn actions(self, selection: TextRange, findings: &[Finding]) -> Vec<Action> {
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
        let entries = nearest(
            selection,
            lines,
            self.entry_points().filter_map(|it| Some((self.heading(it)?, it))),
        );

        let cursor = Cursor { selection, lines, declared, entries };

        let mut actions = self.quick_fixes(&cursor, findings);
        if let Some(&declared) = cursor.declared.first() {
            actions.extend(self.pin_registers(declared));
            actions.extend(self.pin_bindings(declared));
            // Their findings lie in the signature, which may be in another file.
            for user in self.users(declared).into_iter().take(MAX_FINDINGS) {
                actions.extend(self.raise_constants(user).into_iter().chain(self.reveal(user)));
            }
        }
        actions.extend(
            cursor.entries.first().into_iter().flat_map(|entry| self.generate_signatures(*entry)),
        );

        let mut distinct = Vec::<Action>::new();
        for action in actions {
            if !action.edits.is_empty() && distinct.iter().all(|kept| kept.edits != action.edits) {
                distinct.push(action);
            }
        }
        distinct
    }

    fn quick_fixes(self, cursor: &Cursor<'a>, findings: &[Finding]) -> Vec<Action> {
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
        concerned
            .sort_by_key(|(_, finding)| (!is_marked(finding), std::cmp::Reverse(finding.severity)));

        let mut actions = Vec::new();
        for &(index, finding) in &concerned {
            actions.extend(mending(index, self.fixes(finding)));
        }
        if let Some(&declared) = declared.first().filter(|_| actions.is_empty()) {
            let register = declared.register_location();
            let names_it = |finding: &Finding| {
                is_overlap(finding) && finding.related.iter().any(|it| it.location == register)
            };
            if let Some(index) = findings.iter().position(names_it) {
                actions.extend(mending(index, self.moves(declared)));
            }
        }
        for &(index, finding) in &concerned {
            actions.push(Action { mends: Some(index), ..suppress::allow(finding) });
        }
        actions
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

    fn fixes(self, finding: &Finding) -> Vec<Action> {
        let is = |rule: &rules::Rule| finding.rule.name == rule.name;
        if is(&rules::VK_BINDING_CONFLICT) {
            return Vec::from_iter(self.rebind(finding));
        }
        if let Some(flag) = finding.subject.flag {
            return Vec::from_iter(
                self.entry_of(finding).and_then(|entry| self.add_flag(entry, flag)),
            );
        }
        let Some(declared) = self.resource_of(finding) else { return Vec::new() };
        let user = self
            .entry_of(finding)
            .and_then(|entry| Some(Binding { declared: declared.within(entry.unit)?, entry }));
        if is_overlap(finding) {
            self.separate(declared, finding)
        } else if is(&rules::REGISTER_WRONG_CLASS) {
            self.correct_letter(declared)
        } else if is(&rules::REGISTER_UNSTABLE) {
            self.settle(declared)
        } else if is(&rules::ROOTSIG_UNBOUND) {
            let cover = user.and_then(|user| self.cover(user));
            self.move_within_signature(declared).into_iter().chain(cover).collect()
        } else if is(&rules::ROOTSIG_VISIBILITY) {
            let is_denied = user.is_some_and(|user| {
                user.entry.signatures().any(|it| it.parsed.denies(user.entry.stage()))
            });
            let moved = self.move_within_signature(declared).filter(|_| !is_denied);
            user.and_then(|user| self.reveal(user)).into_iter().chain(moved).collect()
        } else if is(&rules::ROOTSIG_CONSTANTS_SIZE) {
            Vec::from_iter(user.and_then(|user| self.raise_constants(user)))
        } else if is(&rules::ROOTSIG_ROOT_DESCRIPTOR) || is(&rules::ROOTSIG_RUNTIME) {
            Vec::from_iter(self.move_within_signature(declared))
        } else {
            Vec::new()
        }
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
        named.min_by_key(|it| it.register_location() != finding.location)
    }
}

fn mending(finding: usize, fixes: Vec<Action>) -> impl Iterator<Item = Action> {
    let ranked = fixes.into_iter().enumerate();
    ranked.map(move |(rank, fix)| Action { mends: Some(finding), preferred: rank == 0, ..fix })
}

fn is_overlap(finding: &Finding) -> bool {
    [rules::REGISTER_OVERLAP.name, rules::REGISTER_SHARED.name].contains(&finding.rule.name)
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
