//! Finds the same resource where it is declared again: in another stage's file under the same root
//! signature, or in another branch of the same file.
//!
//! Those builds have no analysis at hand, so only a register that is typed out is edited.

use std::collections::BTreeSet;

use super::signatures::{identity, serving};
use crate::binding::Slot;
use crate::ide::View;
use crate::ide::actions::{Action, Move};
use crate::ide::declared::Declared;
use crate::ide::rewrite::Edit;
use crate::ide::users::User;
use crate::ide::wording::register_arguments;
use crate::source::{Location, word};

impl<'a> View<'a> {
    /// Adds the twins' moves to the action, and returns their users.
    pub(super) fn take_twins_along(
        self,
        declared: Declared<'a>,
        users: &[User<'a>],
        to: Slot,
        action: &mut Action,
    ) -> Vec<User<'a>> {
        let (site, from) = (declared.location(), declared.written_slot());
        let shared = BTreeSet::from_iter(users.iter().flat_map(serving).map(identity));
        let is_twin = |user: &User<'a>| {
            let resource = &user.binding.resource;
            resource.name == declared.name()
                && resource.name_site != site
                && from.is_some_and(|from| user.slot() == Some(from))
                && (resource.name_site.is_in(&site.file)
                    || serving(user).any(|it| shared.contains(&identity(it))))
        };
        let mut twins = Vec::from_iter(self.all_uses().filter(is_twin));
        twins.retain(|User { binding, .. }| {
            let resource = &binding.resource;
            let Some(place) = arguments_at(&resource.site).filter(|_| resource.spelling.is_none())
            else {
                return false;
            };
            if action.moves.iter().all(|it| it.name_site != resource.name_site) {
                action.edits.push(Edit::replace(place, register_arguments(to)));
                action.moves.push(Move {
                    name: resource.name.clone(),
                    name_site: resource.name_site.clone(),
                });
            }
            true
        });
        twins
    }
}

/// All that stands in `register(t0)` or `register(t0, space1)`, given the place of `t0`.
fn arguments_at(register: &Location) -> Option<Location> {
    let tokens = &register.file.lexed().tokens;
    let index = tokens.binary_search_by_key(&register.range.start(), |it| it.range.start()).ok()?;
    let [keyword, _, inside @ ..] = tokens.get(index.checked_sub(2)?..)? else { return None };
    let count = inside.iter().take(4).position(|token| token.symbol == word::CLOSE_PAREN)?;
    let range = register.range.cover(inside[..count].last()?.range);
    (keyword.symbol == word::REGISTER).then(|| Location::new(&register.file, range))
}
