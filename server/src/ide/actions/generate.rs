//! Writes a root signature for entry points that have none, as a macro above the first of them. It
//! serves them in every variant and in every shader that includes them.

use text_size::{TextRange, TextSize};

use super::{Action, Proposal};
use crate::ide::View;
use crate::ide::declared::EntryPoint;
use crate::ide::rewrite::{Edit, Line, start_of_declaration};
use crate::pipeline::Place;
use crate::rootsig::{Need, generate};
use crate::shader::Length;
use crate::source::{Location, Symbol, word};

impl<'a> View<'a> {
    /// One for this entry point, and one for all the graphics stages in the file, since a pipeline
    /// has a single root signature.
    pub(super) fn generate_signatures(self, entry: EntryPoint<'a>) -> Vec<Proposal> {
        let lacks_one = |entry: &EntryPoint<'_>| {
            entry.declaration().root_signature.is_none() && entry.global_signature().is_none()
        };
        if self.is_vulkan() || entry.stage().is_library_only() || !lacks_one(&entry) {
            return Vec::new();
        }
        let own =
            self.attach_signature(&[entry], &format!("{}_RS", entry.name().to_ascii_uppercase()));
        let own = own.map(|edits| {
            Action::new(format!("Generate a root signature for `{}`", entry.name()), edits)
        });
        let is_stage = |other: &EntryPoint<'_>| {
            other.stage().is_graphics() && lacks_one(other) && self.heading(*other).is_some()
        };
        let stages: Vec<_> = self.entry_points().filter(is_stage).collect();
        let is_pipeline =
            entry.stage().is_graphics() && stages.iter().any(|it| it.stage() != entry.stage());
        let shared = is_pipeline.then(|| self.attach_signature(&stages, "GRAPHICS_RS")).flatten();
        let title =
            format!("Generate one root signature for all {} graphics entry points", stages.len());
        vec![Proposal::of(own), Proposal::of(shared.map(|edits| Action::new(title, edits)))]
    }

    fn attach_signature(self, entries: &[EntryPoint<'a>], name: &str) -> Option<Vec<Edit>> {
        let places = entries.iter().map(|entry| self.start_and_attribute_place(*entry));
        let mut places: Vec<_> = places.collect::<Option<_>>()?;
        places.sort_unstable();
        places.dedup();
        let (name, elements) = (self.unused_name(name)?, self.elements(entries)?);
        let insert =
            |offset, text| Edit::before(Location::new(self.file, TextRange::empty(offset)), text);
        let next_line = |offset| {
            let line = Line::at(self.file, offset);
            format!("{}{}", line.ending, line.indentation)
        };

        let top = self.above_comment(self.outside_branches(places.first()?.0, places.last()?.1));
        let (line, break_at_top) = (Line::at(self.file, top), next_line(top));
        let literals = elements.join(&format!(", \" \\{break_at_top}    \""));
        let definition = format!(
            "{}#define {name} \\{break_at_top}    \"{literals}\"{}{break_at_top}",
            if line.text_start() == top { "" } else { &break_at_top },
            line.ending,
        );
        let mut edits = vec![insert(top, definition)];
        for (_, offset) in places {
            let attribute = format!("[RootSignature({name})]{}", next_line(offset));
            match edits.last_mut().filter(|last| last.location.range.start() == offset) {
                Some(last) => last.text += &attribute,
                None => edits.push(insert(offset, attribute)),
            }
        }
        Some(edits)
    }

    /// Where an entry point starts, and the first place for an attribute that no `#if` can switch
    /// off without the name.
    fn start_and_attribute_place(self, entry: EntryPoint<'a>) -> Option<(TextSize, TextSize)> {
        let (unit, declaration) = (entry.unit, entry.declaration());
        let start_at = |token: usize| {
            let start = start_of_declaration(unit, token, declaration.name_token)?;
            start.is_in(self.file).then(|| start.range.start())
        };
        let (start, name) = (start_at(declaration.first_token)?, self.heading(entry)?.end());
        let (mut depth, mut after_attributes) = (0, Vec::new());
        for index in declaration.first_token..declaration.name_token {
            match unit.source.tokens[index].symbol {
                word::OPEN_BRACKET => depth += 1,
                word::CLOSE_BRACKET if depth == 1 => {
                    depth = 0;
                    after_attributes.extend(start_at(index + 1));
                }
                word::CLOSE_BRACKET => depth -= 1,
                _ => {}
            }
        }
        let mut places = [start].into_iter().chain(after_attributes);
        Some((start, places.find(|place| self.outside_branches(*place, name) == *place)?))
    }

    /// `first`, or the `#if` of the outermost branch that holds it and ends before `last`.
    fn outside_branches(self, first: TextSize, last: TextSize) -> TextSize {
        let lexed = self.file.lexed();
        let offset =
            |directive: usize| lexed.tokens[lexed.directives[directive].tokens.start].range.start();
        // Going backwards, an `#else` leads on to the branch that it ends.
        (0..lexed.directives.len()).rev().fold(first, |place, index| {
            let end = lexed.directives[index].branch_end.map(offset);
            let holds_it =
                offset(index) < place && end.is_some_and(|it| (place..last).contains(&it));
            if holds_it { offset(index) } else { place }
        })
    }

    /// The start of the comment lines that stand right above the token at `offset`, if any.
    fn above_comment(self, offset: TextSize) -> TextSize {
        let tokens = &self.file.lexed().tokens;
        let before = &tokens[..tokens.partition_point(|token| token.range.start() < offset)];
        let gap = TextRange::new(before.last().map_or(0.into(), |it| it.range.end()), offset);
        let (mut rest, mut top) = (&self.file.text()[gap], None);
        let mut starts_line = before.is_empty();
        loop {
            let text = rest.trim_start();
            let breaks = rest[..rest.len() - text.len()].matches('\n').count();
            starts_line |= breaks > 0;
            if starts_line && (top.is_none() || breaks > 1) {
                top = Some(offset - TextSize::of(text));
            }
            rest = match text.strip_prefix("/*") {
                _ if text.is_empty() => return top.unwrap_or(offset),
                Some(body) => body.split_once("*/").map_or("", |(_, after)| after),
                None => text.trim_start_matches(|it| it != '\n'),
            };
        }
    }

    fn unused_name(self, wanted: &str) -> Option<String> {
        let is_unused = |name: &String| {
            let symbol = Symbol::of(name);
            let own = self.file.lexed().tokens.iter();
            let mut tokens = own.chain(self.units().flat_map(|unit| unit.source.tokens.iter()));
            tokens.all(|token| token.symbol != symbol)
                && !self.units().any(|unit| unit.source.is_macro(symbol))
        };
        [wanted.to_owned()]
            .into_iter()
            .chain((2..10).map(|number| format!("{wanted}{number}")))
            .find(is_unused)
    }

    /// `None` unless all that the entry points use in any build is known, with its registers.
    fn elements(self, entries: &[EntryPoint<'a>]) -> Option<Vec<String>> {
        let mut shown = entries.iter().flat_map(|entry| entry.bindings());
        if entries.iter().any(|entry| !entry.unit.is_complete)
            || self.other_footprints().any(|footprint| footprint.is_partial)
            || shown.any(|binding| binding.declared.resource().length == Length::Unknown)
        {
            return None;
        }
        let (mut needs, mut flags) = (Vec::new(), Vec::new());
        let interfaces = self.all_interfaces().map(|(_, interface)| interface);
        for interface in
            interfaces.filter(|it| entries.iter().any(|own| own.interface().site == it.site))
        {
            for binding in &interface.bindings {
                let slot = match binding.place {
                    Place::Register(slot) => slot,
                    Place::Binding(_) => continue,
                    Place::Unknown => return None,
                };
                needs.push(Need {
                    slot,
                    resource: Symbol::of(&binding.resource.name),
                    stage: interface.stage,
                });
            }
            for &flag in &interface.needed_flags {
                flags.extend(Some(flag).filter(|flag| !flags.contains(flag)));
            }
        }
        Some(generate(&needs, &flags))
    }
}
