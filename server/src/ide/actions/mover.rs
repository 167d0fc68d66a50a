//! Finds other registers for a declaration, and the edits that put it there.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::path::Path;

use super::{Action, Move, Proposal, Rank};
use crate::binding::{Class, Count, RegisterRange, Slot};
use crate::ide::View;
use crate::ide::declared::Declared;
use crate::ide::rewrite::{Edit, replace_register, set_register, write_register_anew};
use crate::ide::users::{User, signatures_of};
use crate::ide::vacancy::Vacancy;
use crate::ide::wording::{code, counted, first_register, register_arguments};
use crate::rootsig::Cover;
use crate::shader::{Length, Origin, Role};
use crate::source::Symbol;
use crate::target::{Binder, DeclaredRegister};

/// How many registers one proposal tries. Each try is an analysis.
const MAX_SLOTS: usize = 6;

/// A declaration that is to get a register, with all that decides where it can go.
pub(super) struct Mover<'a> {
    view: View<'a>,
    declared: Declared<'a>,
    /// Itself or, for a struct, all its resources of the class.
    parts: Vec<Declared<'a>>,
    class: Class,
    /// The most that any build gives the parts together.
    count: Count,
    space: u32,
    users: Vec<User<'a>>,
    vacancy: Vacancy,
    /// As `vacancy`, but numbers are also taken by other classes, as they are in Vulkan.
    across_classes: Vacancy,
    /// The cursor is not on the declaration, so titles must name it.
    is_elsewhere: bool,
}

impl<'a> View<'a> {
    pub(super) fn mover(
        self,
        declared: Declared<'a>,
        at_cursor: Option<Declared<'a>>,
    ) -> Option<Mover<'a>> {
        let (global, resource) = (declared.global(), declared.resource());
        let class = resource.ty.class();
        let (parts, count) = match resource.origin {
            Origin::Variable | Origin::Block if resource.length != Length::Unknown => {
                let name = Some(Symbol::of(declared.name()));
                let elsewhere = self.other_footprints().flat_map(|it| &it.registers);
                let counts = elsewhere.filter(|(_, owner)| *owner == name);
                let counts = counts.map(|(slot, _)| slot.range.count());
                (vec![declared], counts.fold(resource.count(), Count::max))
            }
            Origin::Leaf { .. } if global.role == Role::Loose && !declared.is_implicit() => {
                let parts = Declared::of_global(declared.unit, global);
                let parts: Vec<_> =
                    parts.filter(|part| part.resource().ty.class() == class).collect();
                let count = Count::Bounded(NonZeroU32::new(parts.len().try_into().ok()?)?);
                (parts, count)
            }
            _ => return None,
        };
        let space = match declared.declared_register()? {
            DeclaredRegister::Fixed { slot, .. }
            | DeclaredRegister::Overflow { first: slot, .. } => slot.space,
            DeclaredRegister::Automatic { space } => space,
            DeclaredRegister::Unknown => return None,
        };
        let names: Vec<_> = parts.iter().map(|part| part.name()).collect();
        Some(Mover {
            view: self,
            declared,
            class,
            count,
            space: self.engine_space(class).unwrap_or(space),
            users: parts.iter().flat_map(|part| self.all_users(*part)).collect(),
            vacancy: self.registers_without(class, &names),
            across_classes: self.numbers_without(class, &names),
            is_elsewhere: at_cursor.is_none_or(|it| it.location() != declared.location()),
            parts,
        })
    }

    /// Says that a move reaches beyond the shown shader, if it does.
    pub(super) fn note_on_other_shaders(self, users: &[User<'_>]) -> Option<String> {
        let roots = BTreeSet::from_iter(users.iter().map(|user| user.root));
        let is_other = |root: &&&Path| **root != self.analysis.root.path();
        let count = roots.iter().filter(is_other).count() as u64;
        (count > 0).then(|| format!("also in {}", counted(count, "other shader")))
    }
}

impl<'a> Mover<'a> {
    pub(super) fn is_used_by_other_shaders(&self) -> bool {
        self.view.note_on_other_shaders(&self.users).is_some()
    }

    /// The best move that needs no other change, and any better one that extends the signature.
    pub(super) fn moves(&self) -> Vec<Proposal> {
        let written = self.declared.global().readable_registers().find(|it| it.space.is_some());
        let has_no_spaces = self.declared.unit.fxc().is_some_and(|it| it.binder == Binder::Slots);
        if let Some(written) = written.filter(|_| has_no_spaces) {
            return vec![self.without_space(written.slot.map(|slot| slot.number))];
        }
        let (mut plain, onto_static) = self.fed();
        if !self.users.iter().any(User::is_bound) {
            plain.extend(self.free());
        }
        plain.sort_by_key(|slot| self.rank(*slot));
        let best = |slots: &[Slot]| slots.first().map(|slot| self.rank(*slot));
        let free = self.free();
        let rank = if best(&free) < best(&plain) { Rank::Usual } else { Rank::Fallback };
        vec![self.plain(&plain), self.extending(&free).ranked(rank), onto_static]
    }

    /// For a profile that has no spaces. The number stays if it is free.
    fn without_space(&self, number: Option<u32>) -> Proposal {
        let kept = number.and_then(|it| RegisterRange::new(it, self.count));
        let ranges = kept.filter(|it| self.vacancy.space(0).is_free(*it)).into_iter();
        let actions =
            ranges.chain(self.vacancy.fits(0, self.count)).take(MAX_SLOTS).filter_map(|range| {
                let slot = Slot { class: self.class, space: 0, range };
                let heading = format!(
                    "Move {} to {}, with no space",
                    code(self.declared.name()),
                    first_register(slot)
                );
                Some(self.action(heading, vec![write_register_anew(self.declared, slot)?]))
            });
        Proposal::of(actions)
    }

    /// The moves to what the root signatures feed, and failing those, to what they can be made to.
    pub(super) fn moves_within_signature(&self) -> Vec<Proposal> {
        let (fed, onto_static) = self.fed();
        vec![self.plain(&fed), self.extending(&self.free()).ranked(Rank::Fallback), onto_static]
    }

    /// Keeps the number where it is free in the right class.
    pub(super) fn correct_letter(&self) -> Vec<Proposal> {
        if !matches!(self.declared.resource().origin, Origin::Variable | Origin::Block) {
            return Vec::new();
        }
        let kept = self.declared.written_slot().filter(|slot| self.accepts(*slot));
        let changes = kept.into_iter().flat_map(|slot| self.put("Change", slot));
        self.or_else_move(Proposal::of(changes))
    }

    /// Gives an implicit resource a register of its own: one that it has today, if that is free.
    pub(super) fn settle(&self) -> Vec<Proposal> {
        let today = self.users.iter().filter_map(User::slot).filter(|slot| self.accepts(*slot));
        self.or_else_move(self.plain(&distinct(today)))
    }

    fn or_else_move(&self, first: Proposal) -> Vec<Proposal> {
        let moves = self.moves().into_iter();
        let moves = moves.filter(|it| it.rank != Rank::Doubtful || first.candidates.is_empty());
        let moves = Vec::from_iter(moves.map(as_fallback));
        [first].into_iter().chain(moves).collect()
    }

    fn accepts(&self, slot: Slot) -> bool {
        self.vacancy.is_free(slot) && self.users.iter().all(|user| user.can_reach(slot))
    }

    /// What the root signatures feed, best first. A static sampler is kept apart, since a move
    /// onto one changes how the shader samples.
    fn fed(&self) -> (Vec<Slot>, Proposal) {
        let unused = self.users.is_empty().then(|| self.view.likely_users(self.declared));
        let likely = unused.as_ref().unwrap_or(&self.users);
        let vacancies = [&self.vacancy, &self.across_classes].into_iter();
        let mut slots = distinct(vacancies.flat_map(|it| it.fed(self.class, self.count, likely)));
        slots.retain(|slot| slot.space == self.space || !self.vacancy.lacks_spaces());
        slots.sort_by_key(|slot| self.rank(*slot));
        let (mut plain, mut onto_static) = (Vec::new(), Vec::new());
        for slot in slots {
            let feeds = likely.iter().filter_map(|user| user.fit_at(slot).feed());
            let mut samplers = feeds.filter_map(|it| it.signature.parsed.sampling(it.index));
            let Some((filter, address)) = samplers.next() else {
                plain.push(slot);
                continue;
            };
            let sampler = format!(", a static sampler with {} and {}", code(filter), code(address));
            onto_static.extend(self.move_to(slot).into_iter().map(|mut action| {
                action.heading += &sampler;
                action
            }));
        }
        onto_static.truncate(MAX_SLOTS);
        (plain, Proposal::of(onto_static).ranked(Rank::Doubtful))
    }

    /// What is free whatever the root signatures say, best first.
    fn free(&self) -> Vec<Slot> {
        let (class, count) = (self.class, self.count);
        // A new table must keep clear of the clauses that cannot feed the resource.
        let signatures = self.users.iter().flat_map(|user| signatures_of(user.interface));
        let clauses = signatures.flat_map(|it| &it.parsed.clauses).map(|clause| clause.slot);
        let clauses = clauses.filter(|slot| slot.class == class);
        let clauses: Vacancy = clauses.map(|slot| (slot.space, slot.range)).collect();
        let fit = |vacancies: &[&Vacancy], space: u32| {
            Some(Slot { class, space, range: first_fit_in_all(vacancies, space, count)? })
        };
        let choices: [&[&Vacancy]; 3] =
            [&[&self.vacancy], &[&self.vacancy, &clauses], &[&self.across_classes, &clauses]];
        let in_empty_space = |vacancies: &[&Vacancy]| {
            let is_empty = |space: &u32| vacancies.iter().all(|it| it.is_empty(*space));
            fit(
                vacancies,
                self.vacancy.empty_spaces().filter(is_empty).find(|it| *it != self.space)?,
            )
        };
        let in_own_space = choices.into_iter().filter_map(|it| fit(it, self.space));
        let mut slots =
            distinct(in_own_space.chain(choices.into_iter().filter_map(in_empty_space)));
        slots.sort_by_key(|slot| self.rank(*slot));
        slots
    }

    /// An unbounded array wants a space to itself. Anything else would rather stay in its own.
    fn rank(&self, slot: Slot) -> (bool, bool) {
        (
            self.count == Count::Unbounded && !self.vacancy.is_empty(slot.space),
            slot.space != self.space,
        )
    }

    fn plain(&self, slots: &[Slot]) -> Proposal {
        Proposal::of(slots.iter().flat_map(|slot| self.move_to(*slot)).take(2 * MAX_SLOTS))
    }

    fn extending(&self, slots: &[Slot]) -> Proposal {
        let mut candidates = Vec::new();
        for &slot in slots {
            let needs = Vec::from_iter(self.users.iter().map(|user| (user, slot)));
            let moves = self.move_to(slot);
            for (how, extension) in self.view.extensions(&needs) {
                candidates.extend(moves.iter().cloned().map(|mut action| {
                    action.heading += match how {
                        Cover::WiderRange => " and add it to the root signature",
                        _ => " and add a table for it to the root signature",
                    };
                    action.and(extension.clone())
                }));
            }
        }
        Proposal::of(candidates)
    }

    fn move_to(&self, slot: Slot) -> Vec<Action> {
        let is_there =
            self.declared.is_implicit() && self.users.iter().any(|user| user.slot() == Some(slot));
        self.put(if is_there { "Pin" } else { "Move" }, slot)
    }

    /// Edits the register where it is spelled, or else writes it out in place of its macro.
    fn put(&self, verb: &str, slot: Slot) -> Vec<Action> {
        let place = match slot.space {
            0 if self.space != 0 => format!("{}, space0", first_register(slot)),
            _ => register_arguments(slot),
        };
        let heading = match self.is_elsewhere {
            true => format!("{verb} {} to {place}", code(self.declared.name())),
            false => format!("{verb} to {place}"),
        };
        let at_source = set_register(self.declared, slot).map(|edits| (heading.clone(), edits));
        let in_place = replace_register(self.declared, slot).map(|edit| {
            (format!("{heading} in place of {}", code(edit.location.text())), vec![edit])
        });
        let ways = at_source.into_iter().chain(in_place).filter(|(_, edits)| !edits.is_empty());
        ways.map(|(heading, edits)| self.action(heading, edits)).collect()
    }

    fn action(&self, heading: String, edits: Vec<Edit>) -> Action {
        let moved =
            |part: &Declared<'_>| Move { name: part.name().to_owned(), name_site: part.location() };
        Action {
            notes: Vec::from_iter(self.view.note_on_other_shaders(&self.users)),
            moves: self.parts.iter().map(moved).collect(),
            ..Action::new(heading, edits)
        }
    }
}

pub(super) fn as_fallback(proposal: Proposal) -> Proposal {
    if proposal.rank == Rank::Usual { proposal.ranked(Rank::Fallback) } else { proposal }
}

fn first_fit_in_all(vacancies: &[&Vacancy], space: u32, count: Count) -> Option<RegisterRange> {
    let mut fit = RegisterRange::new(0, count)?;
    while let Some(vacancy) = vacancies.iter().find(|it| !it.space(space).is_free(fit)) {
        fit = vacancy.space(space).first_fit(count, fit.lower())?;
    }
    Some(fit)
}

fn distinct(slots: impl Iterator<Item = Slot>) -> Vec<Slot> {
    let mut seen = BTreeSet::new();
    slots.filter(|slot| seen.insert(*slot)).collect()
}
