//! The members of a buffer, with their offsets and the padding between them.

use std::sync::Arc;

use crate::data::{BufferKind, DataLayout, Packing, ROW, Row};
use crate::ide::declared::Declared;
use crate::ide::wording::counted;

const SHOWN_ROWS: usize = 24;
const COUNTED_ROWS: usize = 2000;

/// A buffer's data for the shown target, and for the other.
pub(super) struct Packed {
    packing: Packing,
    kind: BufferKind,
    pub(super) own: Arc<DataLayout>,
    other: Arc<DataLayout>,
}

/// `type name[dimensions]`
pub(super) fn declaration(type_name: &str, name: &str) -> String {
    let element_end = type_name.rfind('>').unwrap_or(0);
    let dimensions =
        type_name[element_end..].find('[').map_or(type_name.len(), |at| element_end + at);
    format!("{} {name}{}", &type_name[..dimensions], &type_name[dimensions..])
}

impl Packed {
    pub(super) fn of(buffer: Declared<'_>, packing: Packing) -> Option<Self> {
        let data = buffer.unit.buffer_data(buffer.index)?;
        let [own, other] = [packing, packing.other()].map(|it| data.packed(it));
        Some(Self { packing, kind: data.kind, own, other })
    }

    /// Such as "16 for Vulkan", where the other target has the member elsewhere.
    fn elsewhere(&self, row: &Row<'_>) -> Option<String> {
        let offset = row.other_offset.filter(|it| *it != row.offset)?;
        Some(format!("{offset} for {}", self.packing.other().name()))
    }

    /// Such as "offset 20 (c1.y), 8 bytes".
    pub(super) fn place_of(&self, name: &str) -> Option<String> {
        let rows = self.own.rows(&self.other, COUNTED_ROWS);
        let is_named =
            |row: &&Row<'_>| row.depth == 0 && row.member.is_some_and(|it| it.name == name);
        let row @ Row { offset, size, .. } = rows.iter().find(is_named)?;
        let component = ["x", "y", "z", "w"][(offset % ROW / 4) as usize];
        let register =
            (self.kind != BufferKind::Element).then(|| format!(" (c{}.{component})", offset / ROW));
        let other = self.elsewhere(row).map(|it| format!("; at {it}"));
        let [register, other] = [register, other].map(Option::unwrap_or_default);
        Some(format!("offset {offset}{register}, {}{other}", counted(*size, "byte")))
    }

    /// A line for each member and each gap, starting with its offset.
    pub(super) fn table(&self) -> Vec<String> {
        let rows = self.own.rows(&self.other, COUNTED_ROWS);
        let line = |row: &Row<'_>| {
            let text = match row.member {
                Some(member) => declaration(&member.layout.type_name, &member.name),
                None => format!("// {} of padding", counted(row.size, "byte")),
            };
            let other = self.elsewhere(row).map(|it| format!(" // {it}")).unwrap_or_default();
            format!("{:>5}  {}{text}{other}", row.offset, "  ".repeat(row.depth))
        };
        let mut lines = Vec::from_iter(rows.iter().take(SHOWN_ROWS).map(line));
        let more = rows.iter().skip(SHOWN_ROWS).filter(|it| it.member.is_some()).count();
        lines.extend((more > 0).then(|| format!("       // and {more} more")));
        lines.extend((!self.own.is_whole()).then(|| "    ?  // the rest is unknown".to_owned()));
        lines
    }
}
