//! Finds declarations in the whole workspace, by their names or by where they are bound.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::declared::Declaration;
use super::{LaneId, Spot};
use crate::binding::RegisterRange;
use crate::project::Snapshot;
use crate::source::Location;

/// An editor shows a few dozen, and asks again at the next key.
const MAX_MATCHES: usize = 2000;

pub(crate) struct Match {
    /// The name and the place. Editors filter again, so it spells what was asked for.
    pub(crate) label: String,
    pub(crate) type_name: String,
    pub(crate) site: Location,
}

/// `t3`, `space1`, `set 0` and `binding 2` name a place. Any other word is a part of a name.
#[derive(Default)]
struct Query {
    register: Option<(char, u32)>,
    space: Option<u32>,
    set: Option<u32>,
    binding: Option<u32>,
    words: Vec<String>,
    whole: String,
}

impl Snapshot {
    pub(crate) fn search(&self, query: &str) -> Vec<Match> {
        let (query, mut lists, mut found) = (Query::parse(query), FxHashSet::default(), Vec::new());
        for build in self.shaders.iter().flat_map(|checked| &checked.variants) {
            let new = build.declarations.iter().filter(|it| lists.insert(Arc::as_ptr(it)));
            found.extend(
                new.flat_map(|it| it.iter()).filter(|it| query.admits(&it.name, it.spot)).cloned(),
            );
            for binding in build.interfaces.iter().flat_map(|it| &it.bindings) {
                let (resource, spot) = (&binding.resource, binding.slot().map(Spot::from));
                if resource.is_implicit && spot.is_some() && query.admits(&resource.name, spot) {
                    let (name, type_name) = (resource.name.clone(), resource.type_name.clone());
                    found.push(Declaration {
                        name,
                        type_name,
                        site: resource.name_site.clone(),
                        spot,
                    });
                }
            }
        }
        let identity = |it: &Declaration| {
            (it.name.clone(), it.site.file.path().to_owned(), it.site.range.start())
        };
        found.sort_by_cached_key(|it| (identity(it), std::cmp::Reverse(it.spot)));
        found.dedup_by(|next, kept| {
            identity(next) == identity(kept) && next.spot.is_none_or(|it| Some(it) == kept.spot)
        });
        found.into_iter().take(MAX_MATCHES).map(|it| query.describe(it)).collect()
    }
}

impl Query {
    fn parse(text: &str) -> Self {
        let mut query = Self { whole: text.trim().to_lowercase(), ..Self::default() };
        let whole = query.whole.clone();
        let mut words = whole.split([' ', ',', ':']).filter(|it| !it.is_empty()).peekable();
        while let Some(word) = words.next() {
            let (letters, digits) =
                word.split_at(word.find(|it: char| it.is_ascii_digit()).unwrap_or(word.len()));
            let is_apart = matches!(word, "space" | "set" | "binding");
            let next = words.next_if(|next| is_apart && next.parse::<u32>().is_ok());
            match (letters, next.unwrap_or(digits).parse().ok()) {
                ("b" | "t" | "u" | "s", number @ Some(_)) => {
                    query.register = letters.chars().next().zip(number)
                }
                ("space", number @ Some(_)) => query.space = number,
                ("set", number @ Some(_)) => query.set = number,
                ("binding", number @ Some(_)) => query.binding = number,
                _ => query.words.push(word.to_owned()),
            }
        }
        query
    }

    fn admits(&self, name: &str, spot: Option<Spot>) -> bool {
        let spells = |word: &String| {
            let mut letters = name.chars().flat_map(char::to_lowercase);
            word.chars().all(|wanted| letters.any(|letter| letter == wanted))
        };
        name.eq_ignore_ascii_case(&self.whole) || self.is_at(spot) && self.words.iter().all(spells)
    }

    fn is_at(&self, spot: Option<Spot>) -> bool {
        let holds =
            |number| spot.is_some_and(|it| it.range.contains(RegisterRange::single(number)));
        let lane = spot.map(|it| it.lane);
        let is_set = matches!(lane, Some(LaneId::Set(_)));
        self.register.is_none_or(|(letter, number)| {
            lane.and_then(LaneId::letter) == Some(letter) && holds(number)
        }) && self.space.is_none_or(|space| !is_set && lane.map(LaneId::space) == Some(space))
            && self.set.is_none_or(|set| lane == Some(LaneId::Set(set)))
            && self.binding.is_none_or(|binding| is_set && holds(binding))
    }

    fn describe(&self, Declaration { name, type_name, site, spot }: Declaration) -> Match {
        let inside = self.register.filter(|(_, number)| {
            self.is_at(spot) && spot.is_some_and(|it| it.range.lower() != *number)
        });
        let inside =
            inside.map(|(letter, number)| format!("{letter}{number} of ")).unwrap_or_default();
        let label = spot.map_or_else(|| name.clone(), |spot| format!("{name}: {inside}{spot}"));
        Match { label, type_name, site }
    }
}
