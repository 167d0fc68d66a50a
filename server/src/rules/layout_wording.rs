//! Puts the first difference between two layouts into words, with its cause.

use super::layout::{LAYOUT_OFFSET, LAYOUT_STRIDE, LAYOUT_TYPE};
use super::{Finding, Rule};
use crate::data::{DataLayout, Difference, Fault, Form, Number, NumberKind, Pairs, ROW};

fn describe(Number { kind, bytes }: Number) -> String {
    let kind = match kind {
        NumberKind::Boolean => "truth value",
        NumberKind::Signed | NumberKind::Unsigned => "integer",
        NumberKind::Float => "float",
    };
    format!("a {}-bit {kind}", 8 * u32::from(bytes))
}

/// Why the first member that differs is where it is. `sides` names the two parties.
fn cause(difference: &Difference<'_>, sides: [&str; 2], has_rows: bool) -> String {
    let Difference { first_moved, last_agreeing, extra, .. } = difference;
    let Some(moved) = first_moved else { return String::new() };
    let [own, others] = difference.records.map(DataLayout::members);
    if !Pairs::of(difference.records[0], difference.records[1]).keep_order()
        && own.len() == others.len()
    {
        return ": the members are in another order".to_owned();
    }
    let later = usize::from(moved[1].offset > moved[0].offset);
    let unlike = match extra {
        [Some(own), Some(other)] => Some([*own, *other]).filter(|_| own.offset == other.offset),
        _ => *last_agreeing,
    };
    if let Some([own, other]) = unlike.filter(|it| it[later].end() > it[1 - later].end()) {
        let [size, other_size] = [own, other].map(|it| it.layout.size);
        return format!(
            ": `{}` takes {other_size} bytes {}, and {size} {}",
            own.name, sides[1], sides[0]
        );
    }
    let (member, side) = (moved[later], sides[later]);
    if let Some(only) = extra[later] {
        return format!(": `{}` comes before it only {side}", only.name);
    }
    let reason = match member.layout.form {
        _ if member.stated.everywhere.is_some() => "is placed by hand",
        Form::Vector(..)
            if later == 0 && has_rows && moved[1].offset % ROW + member.layout.size > ROW =>
        {
            "may not cross a row"
        }
        Form::Array { .. } | Form::Matrix { .. } | Form::Record { .. }
            if later == 0 && has_rows =>
        {
            "starts a new row"
        }
        _ => "is aligned to more bytes",
    };
    match std::ptr::eq(moved[0], difference.member) && later == 0 {
        true => format!(", where it {reason}"),
        false => format!(": {side}, `{}` {reason}", member.name),
    }
}

/// `sides` reads as "in HLSL" and "in C++".
pub(super) fn word(
    difference: &Difference<'_>,
    sides: [&str; 2],
    has_rows: bool,
) -> (&'static Rule, String) {
    let (Difference { path, member, partner, start, .. }, [own, other]) = (difference, sides);
    let offset = start.saturating_add(member.offset);
    match difference.fault {
        Fault::Offset => {
            let theirs = start.saturating_add(partner.map_or(0, |it| it.offset));
            let cause = cause(difference, sides, has_rows);
            (
                &LAYOUT_OFFSET,
                format!("`{path}` is at byte {theirs} {other}, but at {offset} {own}{cause}"),
            )
        }
        Fault::Unwritten => (
            &LAYOUT_OFFSET,
            format!("`{path}` is at byte {offset} {own}, where there is only padding {other}"),
        ),
        Fault::Stride([stride, theirs]) => {
            let parts = if matches!(member.layout.form, Form::Matrix { .. }) {
                "vectors"
            } else {
                "elements"
            };
            let cause =
                if has_rows && stride > theirs { ", where each starts a new row" } else { "" };
            (
                &LAYOUT_STRIDE,
                format!(
                    "the {parts} of `{path}` are {theirs} bytes apart {other}, but {stride} {own}{cause}"
                ),
            )
        }
        Fault::NarrowBool => (
            &LAYOUT_TYPE,
            format!(
                "`{path}` is a `bool` of one byte {other}, but the shader reads the padding after it too"
            ),
        ),
        Fault::Number([number, theirs]) => (
            &LAYOUT_TYPE,
            format!("`{path}` is {} {other}, but {} {own}", describe(theirs), describe(number)),
        ),
    }
}

/// Links the members that explain a difference, each place once.
pub(super) fn link(finding: &mut Finding, difference: &Difference<'_>, sides: [&str; 2]) {
    let Difference { member, partner, first_moved, last_agreeing, extra, start, .. } = difference;
    let groups =
        [[Some(*member), *partner], first_moved.map_or([None; 2], |it| it.map(Some)), *extra];
    let groups = groups
        .into_iter()
        .map(|it| (it, ""))
        .chain(last_agreeing.map(|it| (it.map(Some), "; up to here they agree")));
    for (group, remark) in groups {
        for (member, side) in
            group.into_iter().zip(sides).filter_map(|(it, side)| Some((it?, side)))
        {
            if member.site != finding.location
                && finding.related.iter().all(|it| it.location != member.site)
            {
                let bytes = start.saturating_add(member.offset)..start.saturating_add(member.end());
                finding.note(
                    member.site.clone(),
                    format!("`{}` has bytes {bytes:?} {side}{remark}", member.name),
                );
            }
        }
    }
}
