//! Refactorings that renumber resources: a move to another space, and closing the gaps in a range.
//!
//! This file chooses the new numbers. `item` edits the declarations, `twins` those of the same
//! resources in other files, and `signatures` the root signatures that serve any of them. Like
//! fixes, the results are only proposals until `project` has tried them.

mod item;
mod signatures;
mod twins;

use std::collections::{BTreeMap, BTreeSet};

use text_size::TextRange;

use self::item::Item;
use super::actions::{Action, Move, Proposal};
use super::vacancy::Vacancy;
use super::wording::{code, counted};
use super::{OtherBuild, View};
use crate::binding::{Class, Count, RegisterRange};
use crate::rootsig::Relocation;

/// How many spaces in use are offered, and how many empty ones are tried.
const MAX_SPACES: usize = 3;

/// An item, with the space and the registers that it is to get.
type Step<'a> = (Item<'a>, u32, RegisterRange);

struct Plan<'a> {
    heading: String,
    steps: Vec<Step<'a>>,
    /// Where the registers go that the steps take without leaving them.
    spares: Vec<Relocation>,
}

impl<'a> View<'a> {
    /// `everyone` gives all builds of the workspace, since any may share a root signature.
    pub(crate) fn refactorings(
        self,
        selection: TextRange,
        everyone: impl FnOnce() -> Vec<OtherBuild>,
    ) -> Vec<Proposal> {
        let (selected, all) = self.items(selection);
        if selected.is_empty() {
            return Vec::new();
        }
        let everyone = everyone();
        let wide = View { others: &everyone, ..self };
        let choices = self.moves(&selected, &all).into_iter().chain(self.closings(&selected, &all));
        let proposals = choices.flat_map(|plans| {
            let (served, plain): (Vec<_>, Vec<_>) =
                plans.iter().filter_map(|it| wide.carry_out(it)).unzip();
            [Proposal::of(served.into_iter().flatten()), Proposal::of(plain)]
        });
        let mut proposals = Vec::from_iter(proposals.filter(|it| !it.candidates.is_empty()));
        let actions = proposals.iter_mut().flat_map(|it| &mut it.candidates);
        actions.for_each(|action| action.name_other_files(self.file));
        proposals
    }

    /// What is taken of each class among the items, besides them.
    fn vacancies(self, items: &[Item<'a>]) -> BTreeMap<Option<Class>, Vacancy> {
        let names = Vec::from_iter(items.iter().map(|it| it.declared.name()));
        let classes = BTreeSet::from_iter(items.iter().map(|it| it.class)).into_iter();
        let vacancy = |class| match class {
            Some(class) => self.registers_without(class, &names),
            None => self.bindings_without(&names),
        };
        classes.map(|class| (class, vacancy(class))).collect()
    }

    /// For each offer, the plans to try.
    fn moves(self, items: &[Item<'a>], all: &[Item<'a>]) -> Vec<Vec<Plan<'a>>> {
        let vacancies = self.vacancies(items);
        if vacancies.values().any(|it| it.lacks_spaces() || it.engine_space.is_some()) {
            return Vec::new();
        }
        let plan = |space: u32| {
            let is_free = |it: &Item<'_>| {
                vacancies.get(&it.class).is_some_and(|taken| taken.space(space).is_free(it.range))
            };
            let steps = Vec::from_iter(
                items.iter().filter(|it| it.space != space).map(|it| (*it, space, it.range)),
            );
            let subject = match &steps[..] {
                [(only, ..)] => code(only.declared.name()),
                many => counted(many.len() as u64, "resource"),
            };
            let heading = format!("Move {subject} to {}", steps.first()?.0.space_name(space));
            items.iter().all(is_free).then_some(Plan { heading, steps, spares: Vec::new() })
        };
        let in_use = BTreeSet::from_iter(all.iter().map(|it| it.space).chain([0]));
        let is_empty = |space: &u32| {
            !in_use.contains(space) && vacancies.values().all(|it| it.is_empty(*space))
        };
        let to_empty =
            Vec::from_iter((1..u32::MAX).filter(is_empty).take(MAX_SPACES).filter_map(plan));
        let to_used =
            in_use.iter().copied().filter_map(plan).take(MAX_SPACES).map(|plan| vec![plan]);
        [to_empty].into_iter().chain(to_used).collect()
    }

    /// Within the selection or, for one item, among all of its class and space in the file.
    fn closings(self, selected: &[Item<'a>], all: &[Item<'a>]) -> Vec<Vec<Plan<'a>>> {
        let lanes = BTreeSet::from_iter(selected.iter().map(|it| (it.space, it.class)));
        let scope = if selected.len() == 1 { all } else { selected };
        let closing = |lane| {
            self.closing(&Vec::from_iter(
                scope.iter().copied().filter(|it| (it.space, it.class) == lane),
            ))
        };
        lanes.into_iter().filter_map(closing).map(|plan| vec![plan]).collect()
    }

    /// Packs the items of one lane from the first of them on, in their order.
    fn closing(self, items: &[Item<'a>]) -> Option<Plan<'a>> {
        let (vacancy, any) = (self.vacancies(items).pop_first()?.1, *items.first()?);
        let ranges = BTreeSet::from_iter(items.iter().map(|it| it.range));
        let (lowest, highest) = (*ranges.first()?, *ranges.last()?);
        let (mut places, mut next) = (BTreeMap::new(), Some(lowest.lower()));
        for &range in &ranges {
            // Ranges that overlap in part have no order to keep.
            let from = next.filter(|next| *next <= range.lower())?;
            let fit = vacancy.space(any.space).first_fit(range.count(), from);
            let place = fit.filter(|fit| fit.lower() < range.lower()).unwrap_or(range);
            places.insert(range, place);
            next = place.upper().checked_add(1);
        }
        let steps = items.iter().filter_map(|it| Some((*it, it.space, *places.get(&it.range)?)));
        let steps = Vec::from_iter(steps.filter(|(item, _, place)| item.range != *place));
        let span = any.span_name(lowest.lower(), highest);
        let spares = any.class.map(|_| spares(any, &places)).unwrap_or_default();
        (!steps.is_empty()).then(|| Plan {
            heading: format!("Close the gaps in {span}"),
            steps,
            spares,
        })
    }

    /// The plan with each way to have the root signatures follow, and the plan alone.
    fn carry_out(self, plan: &Plan<'a>) -> Option<(Vec<Action>, Action)> {
        let mut action = Action::new(plan.heading.clone(), Vec::new());
        let (mut moves, mut users) = (BTreeSet::from_iter(plan.spares.iter().copied()), Vec::new());
        for &(item, space, range) in &plan.steps {
            action.edits.extend(item.edits(space, range)?);
            let (name, name_site) = (item.declared.name().to_owned(), item.declared.location());
            action.moves.push(Move { name, name_site });
            if let Some((from, to)) = item.slot(item.space, item.range).zip(item.slot(space, range))
            {
                moves.insert(Relocation { from, to, is_spare: false });
                let own = self.likely_users(item.declared);
                users.extend(self.take_twins_along(item.declared, &own, to, &mut action));
                users.extend(own);
            }
        }
        let served = self.with_signatures(&action, &users, &Vec::from_iter(moves));
        action.notes.push("the host must follow".to_owned());
        Some((served, action))
    }
}

/// Sends the registers that come to be taken to those that come to be free, so that no two meet.
fn spares(any: Item<'_>, places: &BTreeMap<RegisterRange, RegisterRange>) -> Vec<Relocation> {
    let only_in = |own: Vec<RegisterRange>, others: Vec<RegisterRange>| {
        let taken = Vacancy::from_iter(others.into_iter().map(|range| (0, range)));
        let gaps = Vec::from_iter(taken.space(0).free());
        let shared = own.into_iter().flat_map(|own| {
            let gaps = gaps.iter().filter(move |gap| gap.overlaps(own));
            gaps.map(move |gap| (own.lower().max(gap.lower()), own.upper().min(gap.upper())))
        });
        Vec::from_iter(shared)
    };
    let (old, new) =
        (Vec::from_iter(places.keys().copied()), Vec::from_iter(places.values().copied()));
    let (taken, mut freed) = (only_in(new.clone(), old.clone()), only_in(old, new));
    freed.reverse();
    let mut spares = Vec::new();
    for (mut first, last) in taken {
        while first <= last
            && let Some((to, end)) = freed.pop()
        {
            let more = (last - first).min(end - to);
            let count = Count::Bounded(std::num::NonZeroU32::MIN.saturating_add(more));
            let slot = |lower| any.slot(any.space, RegisterRange::new(lower, count)?);
            spares.extend(slot(first).zip(slot(to)).map(|(from, to)| Relocation {
                from,
                to,
                is_spare: true,
            }));
            freed.extend((more < end - to).then(|| (to + more + 1, end)));
            first = (first + more).saturating_add(1);
        }
    }
    spares
}
