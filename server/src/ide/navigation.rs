//! Definitions and references: between uses, declarations and root signature clauses, and into
//! included files.

use rustc_hash::FxHashSet;
use text_size::{TextRange, TextSize};

use super::View;
use super::declared::Declared;
use super::mentions::{Target, field_after, mentions};
use super::signature::written_at;
use crate::analysis::Unit;
use crate::shader::Global;
use crate::source::Location;

impl<'a> View<'a> {
    /// A use leads to its declaration, that to its clause, and a clause to what it serves.
    pub(crate) fn definitions(self, offset: TextSize) -> Vec<Location> {
        if let Some(file) = self.included_at(offset) {
            return vec![file];
        }
        if let Some((_, served)) = self.clause_at(offset) {
            return distinct(served);
        }
        if let Some(named) = self.signature_macro_at(offset) {
            return vec![named.definition];
        }
        match self.target_at(offset) {
            Some(target) if target.is_declaration => {
                distinct(target.resources().flat_map(|declared| self.clauses_of(declared)))
            }
            Some(target) => Vec::from_iter(name_location(&target)),
            None => Vec::new(),
        }
    }

    /// The declaration's name comes first. Highlights are those in the file.
    pub(crate) fn references(self, offset: TextSize) -> Vec<Location> {
        if let Some((clause, served)) = self.clause_at(offset) {
            return distinct(clause.into_iter().chain(served));
        }
        let Some(target) = self.target_at(offset) else { return Vec::new() };
        let mut places = Vec::from_iter(name_location(&target));
        for global in &target.globals {
            let declaration = target.unit.source.site_at(global.name_token);
            for unit in self.units() {
                places.extend(uses(unit, &target, global, &declaration));
            }
        }
        for declared in target.resources().filter(|_| target.member.is_none()) {
            places.push(declared.register_location());
            places.extend(self.clauses_of(declared));
        }
        distinct(places)
    }

    fn included_at(self, offset: TextSize) -> Option<Location> {
        let mut includes = self.units().flat_map(|unit| &unit.source.includes);
        let (_, file) = includes
            .find(|(path, _)| path.range.contains_inclusive(offset) && path.is_in(self.file))?;
        Some(Location::new(file, TextRange::default()))
    }

    /// The part of a root signature under the cursor, and the registers of what it serves.
    fn clause_at(self, offset: TextSize) -> Option<(Option<Location>, Vec<Location>)> {
        let (signature, inside) = self.signature_at(offset)?;
        let part = signature.parsed.describe(inside)?;
        let range = match &signature.parsed.clauses[part.clauses.clone()] {
            [clause] => clause.register_range,
            _ => part.range,
        };
        let served = self
            .served(signature, &part.clauses)
            .into_iter()
            .map(|it| it.binding.resource.site.clone());
        Some((written_at(signature, range), served.collect()))
    }

    fn clauses_of(self, declared: Declared<'a>) -> impl Iterator<Item = Location> {
        self.likely_users(declared).into_iter().filter_map(|user| {
            let feed = user.fit().covering()?;
            written_at(feed.signature, feed.clause().register_range)
        })
    }
}

fn name_location(target: &Target<'_>) -> Option<Location> {
    let token = target.member.or(target.globals.first().map(|global| global.name_token))?;
    Some(target.unit.source.site_at(token))
}

/// Where a unit names the global that is declared at `declaration`, or the target's field of it.
fn uses(
    unit: &Unit,
    target: &Target<'_>,
    global: &Global,
    declaration: &Location,
) -> Vec<Location> {
    let (source, symbol_at) =
        (&unit.source, |token: usize| target.unit.source.tokens[token].symbol);
    let field = target.member.filter(|member| *member != global.name_token).map(symbol_at);
    let found = mentions(unit, symbol_at(global.name_token)).into_iter();
    let found = found.filter(|(_, meant)| source.site_at(meant.name_token) == *declaration);
    let tokens = found.filter_map(|(token, _)| match field {
        Some(field) => field_after(source.tokens.whole(), token).filter(|it| it.symbol == field),
        None => source.tokens.get(token),
    });
    tokens.map(|token| source.spelling(token).unwrap_or_else(|| source.site(token))).collect()
}

fn distinct(places: impl IntoIterator<Item = Location>) -> Vec<Location> {
    let mut seen = FxHashSet::default();
    places
        .into_iter()
        .filter(|place| seen.insert((place.file.path().to_owned(), place.range)))
        .collect()
}
