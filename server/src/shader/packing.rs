//! Where data lies: in the 16-byte rows of a constant buffer, and in a structured buffer.
//!
//! In rows, `float, float3, float2, float3` sit at 0, 4, 16 and 32. The tail of an array or struct
//! is not padded, so after `float a; float b[2];` the next float is at 36.

use std::ops::Range;

use super::types::{Field, Length, Numeric, Type, Types};
use crate::data::{ROW, round_up};
use crate::syntax::{Scalar, Shape};

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Measure {
    /// In a constant buffer.
    pub(crate) size: u64,
    /// In a structured buffer, where the rules are C's.
    pub(crate) stride: u64,
    /// That of the widest component.
    pub(crate) alignment: u64,
}

/// The size of `count` items that each start a row.
fn rows_of(size: u64, count: u64) -> u64 {
    count
        .checked_sub(1)
        .map_or(0, |before| round_up(size, ROW).saturating_mul(before).saturating_add(size))
}

impl Numeric {
    /// How many vectors it is stored as, and their length.
    pub(super) fn vectors(self) -> (u64, u64) {
        match self.shape {
            Shape::Matrix { rows, columns } if self.row_major == Some(true) => {
                (rows.into(), columns.into())
            }
            Shape::Matrix { rows, columns } => (columns.into(), rows.into()),
            shape => (1, shape.components() as u64),
        }
    }
}

impl Types {
    pub(crate) fn scalar_size(&self, scalar: Scalar) -> u64 {
        match scalar {
            Scalar::Double | Scalar::Int64 | Scalar::Uint64 => 8,
            Scalar::Int16 | Scalar::Uint16 => 2,
            _ if self.native_16_bit
                && (scalar == Scalar::Half || scalar.is_minimum_precision()) =>
            {
                2
            }
            _ => 4,
        }
    }

    /// `None` where a part is of unknown type or length.
    pub(crate) fn measure(&self, ty: Type) -> Option<Measure> {
        match ty {
            Type::Numeric(numeric) => {
                let (alignment, (vectors, length)) =
                    (self.scalar_size(numeric.scalar), numeric.vectors());
                let is_widened =
                    self.dxc_row_major.is_some() && matches!(numeric.shape, Shape::Matrix { .. });
                let width = if is_widened { alignment.max(4) } else { alignment };
                Some(Measure {
                    size: rows_of(length * width, vectors),
                    stride: vectors * length * alignment,
                    alignment,
                })
            }
            Type::Array(_) => {
                let (element, Length::Known(length)) = self.innermost(ty) else { return None };
                let element = self.measure(element)?;
                let stride = element.stride.saturating_mul(length.into());
                Some(Measure { size: rows_of(element.size, length.into()), stride, ..element })
            }
            Type::Resource(_) => Some(Measure { size: 0, stride: 0, alignment: 1 }),
            _ => self.record(ty)?.measure,
        }
    }

    /// The offsets of a struct's fields in a constant buffer, as far as they are known.
    pub(crate) fn field_offsets(&self, fields: &[Field]) -> Vec<u64> {
        let (mut packer, mut bit_fields) = (RowPacker::new(self, 0), BitFields::default());
        let mut last = 0;
        let place = |field: &Field| {
            if !bit_fields.joins_previous(self, field) {
                last = packer.place(field.ty)?;
            }
            Some(last)
        };
        fields.iter().map_while(place).collect()
    }

    /// The offsets of a struct's fields in a structured buffer, as far as they are known.
    pub(super) fn element_offsets(&self, fields: &[Field]) -> Vec<u64> {
        let (mut packer, mut bit_fields) = (TightPacker::default(), BitFields::default());
        let mut last = 0;
        let place = |field: &Field| {
            if !bit_fields.joins_previous(self, field) {
                last = packer.place(self.measure(field.ty)?);
            }
            packer.close_if(field.ends_base);
            Some(last)
        };
        fields.iter().map_while(place).collect()
    }

    /// The bits of its integer that each field has.
    pub(super) fn field_bits(&self, fields: &[Field]) -> Vec<Option<Range<u8>>> {
        let mut bit_fields = BitFields::default();
        let bits = |field: &Field| {
            bit_fields.joins_previous(self, field);
            let end = (bit_fields.unit - bit_fields.free) as u8;
            field.bits.map(|width| end.saturating_sub(width as u8)..end)
        };
        fields.iter().map(bits).collect()
    }
}

/// Places members one after another as C does.
#[derive(Default)]
struct TightPacker {
    end: u64,
    alignment: u64,
}

impl TightPacker {
    fn place(&mut self, measure: Measure) -> u64 {
        let offset = round_up(self.end, measure.alignment);
        self.end = offset.saturating_add(measure.stride);
        self.alignment = self.alignment.max(measure.alignment);
        offset
    }

    fn close_if(&mut self, ends_struct: bool) {
        self.end = round_up(self.end, if ends_struct { self.alignment.max(1) } else { 1 });
    }
}

/// Places members one after another in the rows of a constant buffer.
pub(super) struct RowPacker<'a> {
    types: &'a Types,
    end: u64,
    /// Whether the last member had minimum precision.
    minimum_precision: bool,
}

impl<'a> RowPacker<'a> {
    pub(super) fn new(types: &'a Types, start: u64) -> Self {
        Self { types, end: start, minimum_precision: false }
    }

    /// Directly in a block, though not in a struct, minimum and full precision share no row.
    pub(super) fn place_in_block(&mut self, ty: Type) -> Option<u64> {
        let is_minimum = !self.types.native_16_bit
            && self
                .types
                .innermost(ty)
                .0
                .as_numeric()
                .is_some_and(|numeric| numeric.scalar.is_minimum_precision());
        if std::mem::replace(&mut self.minimum_precision, is_minimum) != is_minimum {
            self.end = round_up(self.end, ROW);
        }
        self.place_as(ty, ty.as_numeric())
    }

    fn place(&mut self, ty: Type) -> Option<u64> {
        let by_flag =
            |it: Numeric| Numeric { row_major: self.types.dxc_row_major.or(it.row_major), ..it };
        self.place_as(ty, ty.as_numeric().map(by_flag))
    }

    /// `numeric` is the type that decides whether it starts a row.
    fn place_as(&mut self, ty: Type, numeric: Option<Numeric>) -> Option<u64> {
        let Measure { size, alignment, .. } = self.types.measure(ty)?;
        if size == 0 {
            if self.types.empty_struct_starts_row
                && matches!(ty, Type::Record(_))
                && self.types.contents(ty).resources == 0
            {
                self.end = round_up(self.end, ROW);
            }
            return Some(self.end);
        }
        let mut offset = round_up(self.end, alignment);
        let fits = |(vectors, length)| vectors == 1 && offset % ROW + length * alignment <= ROW;
        if !numeric.map(Numeric::vectors).is_some_and(fits) {
            offset = round_up(offset, ROW);
        }
        self.end = offset.saturating_add(size);
        Some(offset)
    }
}

/// Tracks the bits left in the integer that bit fields are being packed into.
#[derive(Default)]
struct BitFields {
    unit: u64,
    free: u64,
    follows_base: bool,
}

impl BitFields {
    fn joins_previous(&mut self, types: &Types, field: &Field) -> bool {
        let unit = field.ty.as_numeric().map_or(0, |numeric| 8 * types.scalar_size(numeric.scalar));
        let bits = field.bits.map(u64::from);
        let is_open = !std::mem::replace(&mut self.follows_base, field.ends_base);
        let joins =
            bits.is_some_and(|bits| bits == 0 || is_open && unit == self.unit && bits <= self.free);
        let room = if joins { self.free } else { unit };
        // A width of 0 takes no room, and closes the integer.
        let free = bits.filter(|bits| *bits > 0).map_or(0, |bits| room.saturating_sub(bits));
        (self.unit, self.free) = (unit, free);
        joins
    }
}

pub(super) fn measure_record(types: &Types, fields: &[Field]) -> Option<Measure> {
    let (mut packer, mut bit_fields) = (RowPacker::new(types, 0), BitFields::default());
    let mut tight = TightPacker::default();
    for field in fields {
        if !bit_fields.joins_previous(types, field) {
            packer.place(field.ty)?;
            tight.place(types.measure(field.ty)?);
        }
        tight.close_if(field.ends_base);
    }
    tight.close_if(true);
    Some(Measure { size: packer.end, stride: tight.end, alignment: tight.alignment.max(1) })
}
