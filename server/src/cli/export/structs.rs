//! Turns layouts into plain structs with every gap written out, which C++ and Rust lay out alike.

use rustc_hash::FxHashMap;

use super::model::Names;
use crate::data::{DataLayout, DataMember, Form, Number, NumberKind};

const BYTE: Number = Number { kind: NumberKind::Unsigned, bytes: 1 };
/// No compiler takes a larger struct.
const MAX_BYTES: u64 = 1 << 31;

#[derive(Clone, PartialEq)]
pub(super) struct FieldType {
    pub(super) element: Element,
    /// Outermost first.
    pub(super) lengths: Vec<u64>,
    size: u64,
    alignment: u64,
}

#[derive(Clone, PartialEq)]
pub(super) enum Element {
    Number(Number),
    Struct(String),
}

#[derive(PartialEq)]
pub(super) struct Field {
    pub(super) name: String,
    pub(super) ty: FieldType,
    pub(super) offset: u64,
    /// What the field is in HLSL, where its type does not show it.
    pub(super) remark: Option<String>,
}

pub(super) struct Struct {
    pub(super) name: String,
    pub(super) fields: Vec<Field>,
    pub(super) size: u64,
    /// The most that a field may be aligned, where HLSL packs it more tightly than C would.
    pub(super) packing: Option<u64>,
    /// The name that it asked for.
    wanted: String,
    alignment: u64,
}

#[derive(Default)]
pub(super) struct Structs {
    pub(super) all: Vec<Struct>,
    pub(super) names: Names,
    /// For the buffer that is being added.
    known: FxHashMap<*const DataLayout, Option<FieldType>>,
}

impl FieldType {
    fn number(number: Number) -> Self {
        let size = number.bytes.into();
        Self { element: Element::Number(number), lengths: Vec::new(), size, alignment: size }
    }

    fn times(mut self, length: u64) -> Self {
        self.lengths.insert(0, length);
        Self { size: self.size.saturating_mul(length), ..self }
    }
}

/// The fields of one struct, in the order of their offsets.
#[derive(Default)]
struct Fields {
    all: Vec<Field>,
    names: Names,
    end: u64,
}

impl Fields {
    fn pad_to(&mut self, offset: u64) -> Option<()> {
        let size = offset.checked_sub(self.end)?;
        if size > 0 {
            let (name, ty) = (
                self.names.take(&format!("padding_at_{}", self.end)),
                FieldType::number(BYTE).times(size),
            );
            self.all.push(Field { name, ty, offset: self.end, remark: None });
        }
        self.end = offset;
        Some(())
    }

    fn add(
        &mut self,
        name: &str,
        ty: FieldType,
        offset: u64,
        remark: Option<String>,
    ) -> Option<()> {
        self.pad_to(offset)?;
        self.end = offset.checked_add(ty.size)?;
        self.all.push(Field { name: self.names.take(name), ty, offset, remark });
        Some(())
    }
}

impl Structs {
    /// `None` if the layout is not whole, or cannot be written as a struct.
    pub(super) fn add(&mut self, layout: &DataLayout) -> Option<()> {
        self.known.clear();
        match layout.form {
            Form::Record { is_whole, .. } if layout.size > 0 || !is_whole => {
                self.record(layout).map(drop)
            }
            _ => Some(()),
        }
    }

    fn finish(&mut self, wanted: &str, mut fields: Fields, size: u64) -> Option<FieldType> {
        fields.pad_to(Some(size).filter(|it| *it < MAX_BYTES)?)?;
        let (fields, mut packing) = (fields.all, u64::MAX);
        let natural = fields.iter().map(|it| it.ty.alignment).max().unwrap_or(1);
        for (offset, alignment) in
            fields.iter().map(|it| (it.offset, it.ty.alignment)).chain([(size, natural)])
        {
            if offset % alignment != 0 {
                packing = packing.min(1 << offset.trailing_zeros());
            }
        }
        let is_same = |it: &Struct| it.wanted == wanted && it.size == size && it.fields == fields;
        let index = self.all.iter().position(is_same).unwrap_or_else(|| {
            let (name, alignment) = (self.names.take(wanted), natural.min(packing));
            let packing = (packing < natural).then_some(packing);
            self.all.push(Struct {
                name,
                fields,
                size,
                packing,
                wanted: wanted.to_owned(),
                alignment,
            });
            self.all.len() - 1
        });
        let Struct { name, alignment, .. } = &self.all[index];
        Some(FieldType {
            element: Element::Struct(name.clone()),
            lengths: Vec::new(),
            size,
            alignment: *alignment,
        })
    }

    fn record(&mut self, layout: &DataLayout) -> Option<FieldType> {
        if let Some(known) = self.known.get(&std::ptr::from_ref(layout)) {
            return known.clone();
        }
        let made = self
            .fields(layout)
            .and_then(|fields| self.finish(&layout.type_name, fields, layout.size));
        self.known.insert(layout, made.clone());
        made
    }

    fn fields(&mut self, layout: &DataLayout) -> Option<Fields> {
        let mut members = Vec::from_iter(layout.members().iter().filter(|it| it.layout.size > 0));
        members.sort_by_key(|it| it.offset);
        let units =
            Vec::from_iter(members.chunk_by(|a, b| a.offset == b.offset && b.bits.is_some()));
        let mut fields = Fields::default();
        for (index, unit) in units.iter().enumerate() {
            let end = units.get(index + 1).map_or(layout.size, |next| next[0].offset);
            let DataMember { name, offset, layout, bits, .. } = unit[0];
            let describe =
                |it: &&DataMember| Some(format!("{} has bits {:?}", it.name, it.bits.clone()?));
            match bits {
                Some(_) => {
                    let remark = Vec::from_iter(unit.iter().filter_map(describe)).join(", ");
                    fields.add(
                        &format!("{name} bits"),
                        FieldType::number(layout.number()?),
                        *offset,
                        Some(remark),
                    )?;
                }
                None => self.add_member(&mut fields, name, layout, *offset..end)?,
            }
        }
        layout.is_whole().then_some(fields)
    }

    /// Another member may start in the padding of an array's last element, which then stands apart.
    fn add_member(
        &mut self,
        fields: &mut Fields,
        name: &str,
        layout: &DataLayout,
        room: std::ops::Range<u64>,
    ) -> Option<()> {
        let is_plain = matches!(layout.form, Form::Record { .. })
            || matches!(layout.form, Form::Vector(number, _) if number.kind != NumberKind::Boolean && number.bytes > 2);
        let mut remark = (!is_plain).then(|| layout.type_name.clone());
        if let Form::Matrix { is_row_major, .. } = layout.innermost().form {
            remark = remark
                .map(|it| format!("{it}, by {}", if is_row_major { "rows" } else { "columns" }));
        }
        let whole = self.padded(layout)?;
        let Some((length, stride)) =
            layout.steps().filter(|_| room.start.saturating_add(whole.size) > room.end)
        else {
            return fields.add(name, whole, room.start, remark);
        };
        let (mut first, last) = (whole, room.start + (length - 1) * stride);
        if length > 1 {
            (first.lengths[0], first.size) = (length - 1, last - room.start);
            fields.add(
                name,
                first,
                room.start,
                remark.map(|it| format!("{it}, but for the last")),
            )?;
        }
        let name = if length > 1 { format!("{name} last") } else { name.to_owned() };
        match layout.form {
            Form::Array { ref element, .. } => {
                self.add_member(fields, &name, element, last..room.end)
            }
            Form::Matrix { number, rows, columns, is_row_major, .. } => {
                let count = if is_row_major { columns } else { rows };
                fields.add(&name, FieldType::number(number).times(count.into()), last, None)
            }
            _ => None,
        }
    }

    /// The type with every element of an array or a matrix padded to its stride.
    fn padded(&mut self, layout: &DataLayout) -> Option<FieldType> {
        match layout.form {
            Form::Vector(number, 1) => Some(FieldType::number(number)),
            Form::Vector(number, count) => Some(FieldType::number(number).times(count.into())),
            Form::Matrix { number, .. } => {
                let (count, stride) = layout.steps()?;
                Some(FieldType::number(number).times(stride / u64::from(number.bytes)).times(count))
            }
            Form::Array { ref element, length, stride } => {
                let mut one = self.padded(element)?;
                if one.size != stride {
                    let mut fields = Fields::default();
                    self.add_member(&mut fields, "value", element, 0..stride)?;
                    one = self.finish(&format!("{} padded", element.type_name), fields, stride)?;
                }
                Some(one.times(length))
            }
            Form::Record { .. } => self.record(layout),
            Form::Opaque => None,
        }
    }
}
