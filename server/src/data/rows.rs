//! A layout as the rows of a table: each member, those inside it, and the gaps between them.

use super::{DataLayout, DataMember};

pub(crate) struct Row<'a> {
    /// How many structs it is inside of, less one.
    pub(crate) depth: usize,
    /// From the start of the buffer. Within an array, that in its first element.
    pub(crate) offset: u64,
    pub(crate) size: u64,
    /// `None` for a gap.
    pub(crate) member: Option<&'a DataMember>,
    /// The member's offset under the other packing.
    pub(crate) other_offset: Option<u64>,
}

impl DataLayout {
    /// At most `limit` rows, in the order of their offsets. `other` is the same data under another
    /// packing.
    pub(crate) fn rows<'a>(&'a self, other: &Self, limit: usize) -> Vec<Row<'a>> {
        let mut rows = Vec::new();
        self.add_rows(other, [0, 0], 0, limit, &mut rows);
        rows.truncate(limit);
        rows
    }

    fn add_rows<'a>(
        &'a self,
        other: &Self,
        starts: [u64; 2],
        depth: usize,
        limit: usize,
        rows: &mut Vec<Row<'a>>,
    ) {
        let mut members = Vec::from_iter(self.members().iter().zip(other.members()));
        members.sort_by_key(|(member, _)| member.offset);
        let gap = |start: u64, end: u64| {
            let offset = starts[0].saturating_add(start);
            (start < end).then(|| Row {
                depth,
                offset,
                size: end - start,
                member: None,
                other_offset: None,
            })
        };
        let mut end = 0;
        for (member, twin) in members {
            if rows.len() >= limit {
                return;
            }
            rows.extend(gap(end, member.offset));
            let inner =
                [starts[0].saturating_add(member.offset), starts[1].saturating_add(twin.offset)];
            let (offset, size, other_offset) = (inner[0], member.layout.size, Some(inner[1]));
            rows.push(Row { depth, offset, size, member: Some(member), other_offset });
            let element = member.layout.innermost();
            element.add_rows(twin.layout.innermost(), inner, depth + 1, limit, rows);
            end = end.max(member.end());
        }
        rows.extend(gap(end, self.size).filter(|_| end > 0 && self.is_whole()));
    }
}
