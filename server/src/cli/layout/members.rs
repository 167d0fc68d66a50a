//! The members of a buffer, as a tree for JSON and as a table's rows.

use std::iter::Peekable;

use super::model::Member;
use crate::data::{Packing, Row};
use crate::pipeline::BufferData;

/// Structs within structs can multiply without end, so no buffer lists more members than this.
const MAX_ROWS: usize = 10_000;

pub(super) fn tree(buffer: &BufferData, packing: Packing) -> Vec<Member> {
    let [own, other] = [packing, packing.other()].map(|it| buffer.packed(it));
    level(&mut own.rows(&other, MAX_ROWS).into_iter().peekable(), 0)
}

fn level<'a>(rows: &mut Peekable<impl Iterator<Item = Row<'a>>>, depth: usize) -> Vec<Member> {
    let mut members = Vec::new();
    while let Some(row) = rows.next_if(|row| row.depth == depth) {
        let inner = level(rows, depth + 1);
        members.extend(row.member.filter(|it| !it.name.is_empty()).map(|member| Member {
            name: member.name.clone(),
            type_name: member.layout.type_name.clone(),
            offset: Some(row.offset),
            size: Some(row.size),
            other_offset: row.other_offset.filter(|it| *it != row.offset),
            stride: member.layout.steps().map(|(_, stride)| stride),
            bits: member.bits.as_ref().map(|bits| [bits.start, bits.end - bits.start]),
            members: inner,
        }));
    }
    members
}

/// The cells for each member, those inside it, and the gaps: offset, size, name, type, and the
/// offset for the other API.
pub(super) fn rows(members: &[Member], path: &str, start: u64) -> Vec<[String; 5]> {
    let number = |value: Option<u64>| value.map_or("?".to_owned(), |value| value.to_string());
    let (mut all, mut end) = (Vec::new(), start);
    for member in members {
        if let Some(offset) = member.offset.filter(|offset| end < *offset) {
            let [offset, size] = [end, offset - end].map(|it| it.to_string());
            all.push([offset, size, "(padding)".to_owned(), String::new(), String::new()]);
        }
        let name = format!("{path}{}", member.name);
        let bits = member.bits.map(|[first, width]| format!(" : {width} from bit {first}"));
        let inner = format!("{name}{}.", if member.stride.is_some() { "[0]" } else { "" });
        all.push([
            number(member.offset),
            number(member.size),
            name,
            member.type_name.clone() + &bits.unwrap_or_default(),
            member.other_offset.map(|it| it.to_string()).unwrap_or_default(),
        ]);
        all.extend(rows(&member.members, &inner, member.offset.unwrap_or(0)));
        end = member
            .offset
            .zip(member.size)
            .map_or(u64::MAX, |(at, size)| at.saturating_add(size).max(end));
    }
    all
}
