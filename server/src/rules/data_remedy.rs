//! Edits that make two layouts of the same data agree: padding, or another order.
//!
//! Invariant: only declarations that are typed out, each for one member, are touched.

use std::ops::Range;

use text_size::TextRange;

use super::finding::Remedy;
use crate::data::{DataLayout, DataMember, Likeness, Pairs, ROW};
use crate::source::Location;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Hlsl,
    Cpp,
    /// A header that both compile, where only scalars mean the same to both.
    Both,
}

/// Part of some padding.
pub(super) enum Piece {
    Vector(u64),
    Rows(u64),
}

impl Piece {
    pub(super) fn declare(&self, name: &str) -> String {
        match self {
            Self::Vector(1) => format!("float {name};"),
            Self::Vector(count) => format!("float{count} {name};"),
            Self::Rows(count) => format!("float4 {name}[{count}];"),
        }
    }
}

/// The HLSL members that fill these bytes, of which none crosses a row.
pub(super) fn vectors(bytes: Range<u64>) -> Option<Vec<Piece>> {
    let (mut pieces, mut at) = (Vec::new(), bytes.start);
    while at < bytes.end {
        let (left, rows) = (bytes.end - at, (bytes.end - at) / ROW);
        let size = if at % ROW == 0 && rows > 1 { rows * ROW } else { left.min(ROW - at % ROW) };
        pieces.push(if size > ROW { Piece::Rows(rows) } else { Piece::Vector(size / 4) });
        at += size;
    }
    (bytes.start.is_multiple_of(4) && bytes.end.is_multiple_of(4)).then_some(pieces)
}

impl Language {
    fn place(self) -> &'static str {
        match self {
            Self::Hlsl => " in HLSL",
            Self::Cpp => " in C++",
            Self::Both => "",
        }
    }

    fn padding(self, bytes: Range<u64>, mut name: impl FnMut() -> String) -> Option<Vec<String>> {
        let size = bytes.end - bytes.start;
        Some(match self {
            Self::Hlsl => vectors(bytes)?.iter().map(|it| it.declare(&name())).collect(),
            Self::Cpp if size == 4 => vec![format!("float {};", name())],
            Self::Cpp if bytes.start % 4 + size % 4 == 0 => {
                vec![format!("float {}[{}];", name(), size / 4)]
            }
            Self::Cpp => vec![format!("char {}[{size}];", name())],
            Self::Both if bytes.start % 4 + size % 4 > 0 || size > 2 * ROW => return None,
            Self::Both => (0..size / 4).map(|_| format!("float {};", name())).collect(),
        })
    }
}

/// One edit that makes all of these, which must lie in one file and in order.
fn spliced(title: String, edits: &[(Location, String)]) -> Option<Remedy> {
    let ((first, _), (last, _)) = edits.first().zip(edits.last())?;
    let (mut text, mut copied) = (String::new(), first.range.start());
    for (place, new) in edits {
        let kept = first.file.text().get(usize::from(copied)..place.range.start().into());
        text.extend([kept.filter(|_| place.is_in(&first.file))?, new]);
        copied = place.range.end();
    }
    let location = Location::new(&first.file, first.range.cover(last.range));
    Some(Remedy { title, location, text })
}

/// What parts a new declaration from the one at this place: its line's end and indentation.
fn separator(declaration: &Location) -> &str {
    let before =
        declaration.file.text().get(..declaration.range.start().into()).unwrap_or_default();
    let line_end = before.trim_end_matches([' ', '\t']);
    let code = line_end.strip_suffix("\r\n").or_else(|| line_end.strip_suffix('\n'));
    code.map_or(" ", |code| &before[code.len()..])
}

/// Pads `own` until each member is where its namesake in `other` is. With `stride`, the struct is
/// also padded at its end.
pub(super) fn pad(
    own: &DataLayout,
    other: &DataLayout,
    language: Language,
    stride: Option<u64>,
) -> Option<Remedy> {
    let (pairs, members) = (Pairs::of(own, other), own.members());
    let text = members.first()?.site.file.text();
    let mut names = (0..).map(|it| format!("padding{it}")).filter(|it| !text.contains(it));
    let mut padding = |bytes| language.padding(bytes, || names.next().unwrap_or_default());
    let (mut edits, mut shift, mut end) = (Vec::new(), 0, 0);
    for (member, partner) in members.iter().zip(&pairs.partners) {
        let offset = member.offset.checked_add(shift)?;
        let wanted = partner.map_or(offset, |(index, _)| other.members()[index].offset);
        if wanted != offset && wanted != end {
            let declaration = member.declaration.as_ref().filter(|_| end < wanted)?;
            let start = Location {
                range: TextRange::empty(declaration.range.start()),
                ..declaration.clone()
            };
            let lines = padding(end..wanted)?.into_iter().map(|it| it + separator(declaration));
            edits.push((start, lines.collect()));
        }
        (shift, end) =
            (wanted.checked_sub(member.offset)?, wanted.checked_add(member.layout.size)?);
    }
    if let Some(stride) = stride.filter(|stride| end < *stride) {
        let last = members.last()?.declaration.as_ref()?;
        let place = Location { range: TextRange::empty(last.range.end()), ..last.clone() };
        let lines = padding(end..stride)?.into_iter().map(|it| separator(last).to_owned() + &it);
        edits.push((place, lines.collect()));
    }
    spliced(format!("Insert padding{}", language.place()), &edits)
}

/// Puts the declarations of these members into each other's places, in the order that is given.
fn permuted(title: String, order: &[&DataMember]) -> Option<Remedy> {
    let declarations =
        order.iter().map(|it| it.declaration.as_ref()).collect::<Option<Vec<_>>>()?;
    let mut places = declarations.clone();
    places.sort_by_key(|it| it.range.start());
    let moved = places.into_iter().zip(declarations).filter(|(place, new)| place != new);
    spliced(
        title,
        &Vec::from_iter(moved.map(|(place, new)| (place.clone(), new.text().to_owned()))),
    )
}

/// Gives the members of `own` the order of their namesakes in `other`.
pub(super) fn reorder(own: &DataLayout, other: &DataLayout, language: Language) -> Option<Remedy> {
    let named = own.members().iter().zip(Pairs::of(own, other).partners);
    let named =
        named.filter_map(|(member, it)| Some((it.filter(|it| it.1 == Likeness::Same)?.0, member)));
    let mut named = Vec::from_iter(named);
    named.sort_by_key(|(position, _)| *position);
    let order = Vec::from_iter(named.into_iter().map(|(_, member)| member));
    permuted(format!("Reorder the members{}", language.place()), &order)
}

/// Orders the members of one declaration so that each fills a row: whole rows first, then each
/// vector of three with a scalar, then the rest by size.
pub(super) fn fill_rows(record: &DataLayout) -> Option<Remedy> {
    let of_size = |is_wanted: fn(u64) -> bool| {
        record.members().iter().filter(move |it| is_wanted(it.layout.size))
    };
    let mut scalars = of_size(|size| size == 4);
    let mut order = Vec::from_iter(of_size(|size| size >= ROW));
    of_size(|size| size == 12).for_each(|it| order.extend([it].into_iter().chain(scalars.next())));
    order.extend(of_size(|size| size == 8).chain(scalars));
    order.extend(of_size(|size| size < ROW && ![4, 8, 12].contains(&size)));
    permuted("Reorder the members so that they fill rows".to_owned(), &order)
}

/// Declares a `bool` as a type that has four bytes in both languages.
pub(super) fn widen(member: &DataMember) -> Option<Remedy> {
    let declaration = member.declaration.as_ref()?;
    let rest = declaration.text().strip_prefix("bool").filter(|it| it.starts_with([' ', '\t']))?;
    let title = format!("Declare `{}` as an `int`", member.name);
    Some(Remedy { title, location: declaration.clone(), text: format!("int{rest}") })
}
