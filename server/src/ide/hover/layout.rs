//! The members of a constant buffer, with their offsets and the padding between them.

use crate::analysis::Unit;
use crate::ide::declared::Declared;
use crate::ide::wording::counted;
use crate::shader::{ROW, Type};

const MAX_MEMBERS: usize = 12;

pub(super) struct Member {
    pub(super) name_token: usize,
    ty: Type,
    offset: Option<u64>,
    size: Option<u64>,
}

/// In the order of their offsets.
pub(super) fn members(buffer: Declared<'_>) -> Vec<Member> {
    let shader = &buffer.unit.shader;
    let member = |(name_token, ty, offset)| Member {
        name_token,
        ty,
        offset,
        size: shader.types.measure(ty).map(|measure| measure.size),
    };
    let mut members: Vec<_> = shader.members(buffer.resource()).into_iter().map(member).collect();
    members.sort_by_key(|member| member.offset.unwrap_or(u64::MAX));
    members
}

/// `type name[dimensions]`
pub(super) fn declaration(type_name: &str, name: &str) -> String {
    let element_end = type_name.rfind('>').unwrap_or(0);
    let dimensions =
        type_name[element_end..].find('[').map_or(type_name.len(), |at| element_end + at);
    format!("{} {name}{}", &type_name[..dimensions], &type_name[dimensions..])
}

impl Member {
    pub(super) fn declaration(&self, unit: &Unit) -> String {
        declaration(&unit.shader.types.name(self.ty), &unit.source.text_at(self.name_token))
    }

    /// Such as "offset 20 (c1.y), 8 bytes".
    pub(super) fn place(&self) -> String {
        let Some(offset) = self.offset else { return "unknown offset".to_owned() };
        let component = ["x", "y", "z", "w"][(offset % ROW / 4) as usize];
        let size = self.size.map(|size| format!(", {}", counted(size, "byte")));
        format!("offset {offset} (c{}.{component}){}", offset / ROW, size.unwrap_or_default())
    }

    fn end(&self) -> Option<u64> {
        self.offset?.checked_add(self.size?)
    }
}

/// A line for each member and each gap, starting with its offset.
pub(super) fn table(buffer: Declared<'_>) -> Vec<String> {
    let members = members(buffer);
    let (mut lines, mut end) = (Vec::new(), Some(0));
    for member in members.iter().take(MAX_MEMBERS) {
        if let Some((end, offset)) = end.zip(member.offset).filter(|(end, offset)| end < offset) {
            lines.push(format!("{end:>5}  // {} of padding", counted(offset - end, "byte")));
        }
        let offset = member.offset.map_or("?".to_owned(), |offset| offset.to_string());
        lines.push(format!("{offset:>5}  {}", member.declaration(buffer.unit)));
        end = member.end().map(|own| own.max(end.unwrap_or(0)));
    }
    if members.len() > MAX_MEMBERS {
        lines.push(format!("       // and {} more", members.len() - MAX_MEMBERS));
    }
    lines
}
