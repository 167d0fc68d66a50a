//! Turns a change to tokens into edits of what the user wrote.
//!
//! Invariant: an edit changes one thing. Text that reaches the compiler twice, as the body of a
//! macro with two calls does, is never edited.

use text_size::{TextRange, TextSize};

use super::declared::Declared;
use super::wording::{first_register, register_arguments};
use crate::analysis::Unit;
use crate::binding::Slot;
use crate::shader::Global;
use crate::source::{Gap, Location, SourceFile, Symbol, Token, TokenKind, word};
use crate::target::Signature;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub(crate) location: Location,
    pub(crate) text: String,
    pub(crate) reach: Reach,
}

/// What an edit can change in a build that reads it. The less, the fewer builds it is tried on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    /// The root signatures that hold the edited literal, which only come to offer more.
    Signatures,
    /// The shaders under the root signatures that hold the edited literal.
    SignatureUsers,
    /// One declaration that no macro is involved in, which comes to name this slot.
    Declaration(Slot),
    Anything,
}

impl Edit {
    pub(super) fn replace(location: Location, text: String) -> Self {
        Self { location, text, reach: Reach::Anything }
    }

    pub(super) fn before(place: Location, text: String) -> Self {
        Self::replace(Location { range: TextRange::empty(place.range.start()), ..place }, text)
    }

    pub(super) fn after(place: Location, text: String) -> Self {
        Self::replace(Location { range: TextRange::empty(place.range.end()), ..place }, text)
    }

    /// The macro that the edit gives another number or register.
    pub(crate) fn redefined_macro(&self, moves_a_resource: bool) -> Option<Symbol> {
        let [name, body @ ..] = definition_around(&self.location)? else { return None };
        let is_value = body.len() == 1 || moves_a_resource;
        (is_value && !matches!(self.reach, Reach::Signatures | Reach::SignatureUsers))
            .then_some(name.symbol)
    }
}

/// Where a token is written, if that text makes nothing else. The body of a macro with parameters
/// is a pattern for other declarations, even where this unit has only one.
fn sole_spelling(unit: &Unit, token: &Token) -> Option<Location> {
    let location = unit.source.spelling(token).filter(|_| !unit.is_repeated(token))?;
    let feeds = |signature: &Signature| signature.text.offset_of(&location).is_some();
    let is_pattern = matches!(definition_around(&location), Some([_, open, ..])
        if open.symbol == word::OPEN_PAREN && open.gap == Gap::None);
    (!is_pattern && !unit.signatures().any(feeds)).then_some(location)
}

/// Makes a token read `text`. Of one pasted from letters and a number, only what differs is edited.
pub(super) fn respell(unit: &Unit, token: usize, text: &str) -> Option<Vec<Edit>> {
    let pieces = unit.source.pieces(&unit.source.tokens[token]);
    let (letters, number) = text.split_at(text.find(|digit: char| digit.is_ascii_digit())?);
    let wanted = match pieces[..] {
        [whole] => vec![(whole, text)],
        [left, right] if left.is_name() && right.kind == TokenKind::Number => {
            vec![(left, letters), (right, number)]
        }
        _ => return None,
    };
    let changed = wanted.into_iter().filter(|(piece, text)| unit.source.text(piece) != *text);
    changed
        .map(|(piece, text)| Some(Edit::replace(sole_spelling(unit, &piece)?, text.to_owned())))
        .collect()
}

/// Makes a resource's declaration name a slot.
pub(super) fn set_register(declared: Declared<'_>, slot: Slot) -> Option<Vec<Edit>> {
    let (source, global) = (&declared.unit.source, declared.global());
    let is_typed =
        source.tokens[global.name_token..global.end].iter().all(|it| source.is_typed(it));
    let reach = if is_typed { Reach::Declaration(slot) } else { Reach::Anything };
    Some(register_edits(declared, slot)?.into_iter().map(|edit| Edit { reach, ..edit }).collect())
}

/// Writes a slot in place of the macros in a typed `register(...)`, which others may share.
pub(super) fn replace_register(declared: Declared<'_>, slot: Slot) -> Option<Edit> {
    let source = &declared.unit.source;
    let annotation = declared.global().registers.first()?;
    let has_macros = !source.tokens[annotation.tokens.clone()].iter().all(|it| source.is_typed(it));
    write_register_anew(declared, slot).filter(|_| has_macros)
}

/// Writes a slot in place of all that a typed `register(...)` holds, and so names no `space0`.
pub(super) fn write_register_anew(declared: Declared<'_>, slot: Slot) -> Option<Edit> {
    let (unit, source) = (declared.unit, &declared.unit.source);
    let [annotation] = &declared.global().registers[..] else { return None };
    let [_, open, inside @ .., close] = &source.tokens[annotation.tokens.clone()] else {
        return None;
    };
    let is_suitable = declared.is_written()
        && annotation.value.as_ref().is_ok_and(|register| register.profile.is_none())
        && [open, close]
            .into_iter()
            .all(|token| source.is_typed(token) && !unit.is_repeated(token));
    let written = |token: &Token| source.call(token).unwrap_or_else(|| source.site(token));
    let (first, last) = (written(inside.first()?), written(inside.last()?));
    let place = Location::new(&first.file, first.range.cover(last.range));
    (is_suitable && last.is_in(&first.file) && !place.text().contains(['\n', '#']))
        .then(|| Edit::replace(place, register_arguments(slot)))
}

fn register_edits(declared: Declared<'_>, slot: Slot) -> Option<Vec<Edit>> {
    let (unit, global) = (declared.unit, declared.global());
    if !declared.is_written() || global.has_unreadable_register() {
        return None;
    }
    let annotation = match &global.registers[..] {
        [] => {
            let text = format!(" : register({})", register_arguments(slot));
            return Some(vec![Edit::after(end_of_declarator(unit, global)?, text)]);
        }
        [annotation] => annotation,
        _ => return None,
    };
    let register = annotation.value.as_ref().ok()?;
    let spelled = |token: usize| sole_spelling(unit, &unit.source.tokens[token]);
    let mut edits = match register.slot {
        Some(written) => respell(unit, written.token, &first_register(slot))?,
        None if register.profile.is_some() => return None,
        None => {
            let open = spelled(annotation.tokens.start + 1)?;
            vec![Edit::after(open, format!("{}, ", first_register(slot)))]
        }
    };
    match register.space {
        Some((space, _)) if space == slot.space => {}
        Some((_, token)) => edits.extend(respell(unit, token, &format!("space{}", slot.space))?),
        None if slot.space == 0 => {}
        None => {
            let close = spelled(annotation.tokens.end - 1)?;
            edits.push(Edit::before(close, format!(", space{}", slot.space)));
        }
    }
    Some(edits)
}

/// The last text of a declarator, if what ends it is typed right after. Anything in between is a
/// directive or an empty macro, which may hold a register in another variant.
fn end_of_declarator(unit: &Unit, global: &Global) -> Option<Location> {
    let source = &unit.source;
    let next = source.tokens.get(global.end).filter(|next| source.is_typed(next))?;
    let last = &source.tokens[global.end - 1];
    let last = source.call(last).unwrap_or_else(|| source.site(last));
    let typed = &last.file.lexed().tokens;
    let following =
        typed.get(typed.partition_point(|token| token.range.start() < last.range.end()))?;
    let is_adjacent = following.range == next.range && source.site(next).is_in(&last.file);
    (is_adjacent && !unit.is_repeated(next)).then_some(last)
}

/// The text that a declaration starts with, if an attribute before it would apply to it.
pub(super) fn start_of_declaration(unit: &Unit, first: usize, name: usize) -> Option<Location> {
    let (source, tokens) = (&unit.source, unit.source.tokens.whole());
    let own = source.call(&tokens[first]).or_else(|| sole_spelling(unit, &tokens[first]))?;
    let holds_own = |call: &Location| call.is_in(&own.file) && call.range.contains_range(own.range);
    // The first token may be an argument of the macro call that makes the rest.
    let nearby = tokens[first..].iter().take(name + 2 - first);
    let start = nearby.filter_map(|token| source.call(token)).find(holds_own).unwrap_or(own);
    let previous = first.checked_sub(1).map(|previous| source.site_at(previous));
    let is_shared =
        previous.is_some_and(|it| it.is_in(&start.file) && start.range.contains_range(it.range));
    (!is_shared).then_some(start)
}

/// The tokens after the `#define` whose line holds a place.
pub(super) fn definition_around(place: &Location) -> Option<&[Token]> {
    let (lexed, offset) = (place.file.lexed(), place.range.start());
    let started = lexed
        .directives
        .partition_point(|it| lexed.tokens[it.tokens.start].range.start() <= offset);
    let [_, keyword, rest @ ..] = &lexed.tokens[lexed.directives[..started].last()?.tokens.clone()]
    else {
        return None;
    };
    (keyword.symbol == word::DEFINE && offset <= rest.last()?.range.end()).then_some(rest)
}

/// The line of a file that holds an offset, for writing another like it.
pub(super) struct Line<'a> {
    /// Without its ending.
    pub(super) range: TextRange,
    pub(super) indentation: &'a str,
    pub(super) ending: &'static str,
}

impl<'a> Line<'a> {
    pub(super) fn at(file: &'a SourceFile, offset: TextSize) -> Self {
        let text = file.text();
        let before = text.get(..offset.into()).unwrap_or(text);
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let is_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        Self {
            range: TextRange::at(TextSize::of(&text[..start]), TextSize::of(line)),
            indentation: &line[..line.len() - line.trim_start_matches([' ', '\t']).len()],
            ending: if is_crlf { "\r\n" } else { "\n" },
        }
    }

    /// Where its indentation ends.
    pub(super) fn text_start(&self) -> TextSize {
        self.range.start() + TextSize::of(self.indentation)
    }
}
