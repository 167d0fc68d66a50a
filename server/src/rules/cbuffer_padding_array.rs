use rustc_hash::FxHashSet;

use super::finding::Remedy;
use super::{Context, data_remedy};
use crate::data::{BufferKind, DataLayout, DataMember, Packing, Reads};

declare_rule! {
    /// Padding in a constant buffer is an array of scalars. Each element then takes a row of 16
    /// bytes, and moves the members after it.
    ///
    /// ```hlsl
    /// cbuffer Brush { float width; float padding[3]; float4 ink; }; // `ink` is at 64, not 16.
    /// float4 main() : SV_Target { return ink * width; }
    /// ```
    ///
    /// Write it as a vector, such as `float3 padding`. Padding that no used member follows is harmless.
    CBUFFER_PADDING_ARRAY = "cbuffer-padding-array", Warning
}

/// An array of padding, and the first used member that it moves.
pub(super) struct Spread<'a> {
    pub(super) padding: &'a DataMember,
    moved: &'a DataMember,
    /// The bytes that it would fill in C++.
    meant: std::ops::Range<u64>,
}

/// The first such padding among the members of one struct.
pub(super) fn spread_in<'a>(record: &'a DataLayout, reads: &Reads) -> Option<Spread<'a>> {
    let members = record.members();
    members.windows(2).enumerate().find_map(|(index, pair)| {
        let (start, padding) = (pair[0].end(), &pair[1]);
        let meant = start..padding.meant_to_fill(start).filter(|_| !reads.has(padding))?;
        let moved = members[index + 2..].iter().find(|it| reads.has(it))?;
        moved.stated.everywhere.is_none().then_some(Spread { padding, moved, meant })
    })
}

pub(super) fn check(context: &mut Context<'_>) {
    let packing = Packing::of(&context.analysis.options);
    let mut seen = FxHashSet::default();
    for interface in &context.unit.interfaces {
        let buffers = interface.buffers().filter(|it| it.kind == BufferKind::Constants);
        for buffer in buffers.filter(|it| seen.insert(&it.name)) {
            let packed = buffer.packed(packing);
            let (mut open, mut known) = (vec![&*packed], FxHashSet::default());
            while let Some(record) = open.pop() {
                let inner = record.members().iter().filter(|it| interface.reads.has(it));
                let inner =
                    inner.map(|it| it.layout.innermost()).filter(|it| !it.members().is_empty());
                open.extend(inner.filter(|it| known.insert(std::ptr::from_ref(*it))));
                if let Some(spread) = spread_in(record, &interface.reads) {
                    report(context, &spread);
                }
            }
        }
    }
}

fn report(context: &mut Context<'_>, Spread { padding, moved, meant }: &Spread<'_>) {
    let message = format!(
        "each element of `{}` takes a row, so it ends at byte {}, not {}, and moves `{}` to byte {}",
        padding.name,
        padding.end(),
        meant.end,
        moved.name,
        moved.offset
    );
    let is_plain = |place: &&crate::source::Location| place.text().contains(&padding.name);
    let remedy = padding.declaration.as_ref().filter(is_plain).and_then(|location| {
        let (pieces, title) =
            (data_remedy::vectors(meant.clone())?, "Write the padding as a vector");
        let name = |index: usize| match index {
            0 => padding.name.clone(),
            _ => format!("{}_{index}", padding.name),
        };
        let pieces = pieces.iter().enumerate().map(|(index, it)| it.declare(&name(index)));
        let text = Vec::from_iter(pieces).join(" ");
        Some(Remedy { title: title.to_owned(), location: location.clone(), text })
    });
    let finding = context.report_at(&CBUFFER_PADDING_ARRAY, padding.site.clone(), message);
    finding.subject.other = Some(padding.name.clone());
    finding.note(moved.site.clone(), format!("`{}` is moved", moved.name)).remedies.extend(remedy);
}
