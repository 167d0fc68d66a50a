//! The types of one unit. Equal types are equal values.
//!
//! Invariant: what a type adds up to is worked out once, when it is made, and saturates. So no
//! question about a type takes longer than the text that declares it.

use rustc_hash::FxHashMap;

use super::packing::{Measure, measure_record};
use super::resource_type::ResourceType;
use crate::options::{Options, Toolchain};
use crate::source::Symbol;
use crate::syntax::{Scalar, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// Nothing may be concluded from it.
    Unknown,
    Void,
    Numeric(Numeric),
    Record(u32),
    Array(u32),
    Resource(u32),
    /// A built-in object that takes no register, such as a stream, a ray query or an effect state.
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Numeric {
    pub(crate) scalar: Scalar,
    pub(crate) shape: Shape,
    /// How a matrix is stored, once a qualifier or the declaration has decided it.
    pub(crate) row_major: Option<bool>,
    pub(crate) normalized: Option<Normalized>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Normalized {
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Known(u32),
    Unbounded,
    Unknown,
}

#[derive(Debug, Default)]
pub(crate) struct Record {
    pub(crate) name: String,
    /// Those of its bases come first.
    pub(crate) fields: Vec<Field>,
    pub(super) base: Option<Type>,

    contents: Contents,
    pub(super) measure: Option<Measure>,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: Symbol,
    pub(crate) name_token: usize,
    pub(crate) ty: Type,
    /// The token that names its semantic.
    pub(super) semantic: Option<usize>,
    /// The width of a bit field.
    pub(super) bits: Option<u32>,
    /// It is the last field of a base.
    pub(super) ends_base: bool,
    /// The name of the struct that declares it.
    pub(super) owner: Symbol,
}

/// What a value of a type is made of.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Contents {
    pub(crate) numbers: u64,
    pub(crate) resources: u64,
    /// It has a part of unknown type or length, which the counts leave out.
    pub(crate) open: bool,
    pub(crate) has_array: bool,
    /// It has a `half` or a type of minimum precision, which `-enable-16bit-types` narrows.
    pub(crate) has_half: bool,
    pub(super) depth: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Types {
    records: Vec<Record>,
    arrays: Vec<(Type, Length, Contents)>,
    resources: Vec<ResourceType>,
    array_numbers: FxHashMap<(Type, Length), u32>,
    resource_numbers: FxHashMap<ResourceType, u32>,
    /// `-enable-16bit-types`
    pub(super) native_16_bit: bool,
    /// In a constant buffer, what follows a struct with no members starts a new row.
    pub(super) empty_struct_starts_row: bool,
    /// For DXC, whether `-Zpr` is given. It places a struct's matrix by that alone, whatever its
    /// qualifier, and it gives a matrix's 16-bit numbers four bytes each of the row that they end.
    pub(super) dxc_row_major: Option<bool>,
}

/// A type that nests deeper is unknown, which bounds every recursion over types.
pub(super) const MAX_DEPTH: u32 = 256;

impl Type {
    pub(super) fn numeric(scalar: Scalar, shape: Shape) -> Self {
        Self::Numeric(Numeric { scalar, shape, row_major: None, normalized: None })
    }

    pub(super) fn scalar(scalar: Scalar) -> Self {
        Self::numeric(scalar, Shape::Scalar)
    }

    /// The type as a variable would hold it: a literal's becomes `int` or `float`.
    pub(super) fn settled(self) -> Self {
        let Self::Numeric(Numeric { scalar, shape, .. }) = self else { return self };
        match scalar {
            Scalar::LiteralInt => Self::numeric(Scalar::Int, shape),
            Scalar::LiteralFloat => Self::numeric(Scalar::Float, shape),
            _ => Self::numeric(scalar, shape),
        }
    }

    pub(crate) fn as_numeric(self) -> Option<Numeric> {
        match self {
            Self::Numeric(numeric) => Some(numeric),
            _ => None,
        }
    }
}

impl Types {
    pub(super) fn new(options: &Options) -> Self {
        let empty_struct_starts_row = match options.toolchain {
            Toolchain::Dxil | Toolchain::Spirv(_) => false,
            Toolchain::Fxc => true,
        };
        Self {
            native_16_bit: options.native_16_bit_types,
            empty_struct_starts_row,
            dxc_row_major: (options.toolchain != Toolchain::Fxc).then_some(options.row_major),
            ..Self::default()
        }
    }

    pub(super) fn array_of(&mut self, element: Type, length: Length) -> Type {
        let inner = self.contents(element);
        if inner.depth >= MAX_DEPTH {
            return Type::Unknown;
        }
        let times = if let Length::Known(length) = length { length.into() } else { 1 };
        let contents = Contents {
            numbers: inner.numbers.saturating_mul(times),
            resources: inner.resources.saturating_mul(times),
            open: inner.open || !matches!(length, Length::Known(_)),
            has_array: true,
            has_half: inner.has_half,
            depth: inner.depth + 1,
        };
        Type::Array(*self.array_numbers.entry((element, length)).or_insert_with(|| {
            self.arrays.push((element, length, contents));
            self.arrays.len() as u32 - 1
        }))
    }

    pub(super) fn resource_of(&mut self, resource: ResourceType) -> Type {
        Type::Resource(*self.resource_numbers.entry(resource).or_insert_with(|| {
            self.resources.push(resource);
            self.resources.len() as u32 - 1
        }))
    }

    /// A struct that is only named so far. Its members may mention it.
    pub(super) fn start_record(&mut self, name: String) -> u32 {
        self.records.push(Record {
            name,
            contents: Contents { open: true, ..Contents::default() },
            ..Record::default()
        });
        self.records.len() as u32 - 1
    }

    pub(super) fn finish_record(
        &mut self,
        number: u32,
        mut fields: Vec<Field>,
        base: Option<Type>,
        damaged: bool,
    ) {
        let mut contents = Contents { open: damaged, ..Contents::default() };
        for field in &mut fields {
            // A struct that holds itself, or one that is not complete, would have no end.
            let is_unfinished = self
                .record(self.innermost(field.ty).0)
                .is_some_and(|inner| inner.contents.depth == 0);
            if is_unfinished || self.contents(field.ty).depth >= MAX_DEPTH {
                field.ty = Type::Unknown;
            }
            let inner = self.contents(field.ty);
            contents.numbers = contents.numbers.saturating_add(inner.numbers);
            contents.resources = contents.resources.saturating_add(inner.resources);
            contents.open |= inner.open;
            contents.has_array |= inner.has_array;
            contents.has_half |= inner.has_half;
            contents.depth = contents.depth.max(inner.depth);
        }
        contents.depth += 1;
        let measure = measure_record(self, &fields).filter(|_| !damaged);
        let record = &mut self.records[number as usize];
        *record =
            Record { name: std::mem::take(&mut record.name), fields, base, contents, measure };
    }

    pub(crate) fn record(&self, ty: Type) -> Option<&Record> {
        if let Type::Record(number) = ty { self.records.get(number as usize) } else { None }
    }

    pub(crate) fn array(&self, ty: Type) -> Option<(Type, Length)> {
        let Type::Array(number) = ty else { return None };
        self.arrays.get(number as usize).map(|(element, length, _)| (*element, *length))
    }

    pub(crate) fn resource(&self, ty: Type) -> Option<ResourceType> {
        if let Type::Resource(number) = ty {
            self.resources.get(number as usize).copied()
        } else {
            None
        }
    }

    pub(crate) fn fields(&self, ty: Type) -> &[Field] {
        self.record(ty).map_or(&[], |record| &record.fields)
    }

    /// The element of an array of any rank, and how many there are. Anything else is its own element.
    pub(crate) fn innermost(&self, mut ty: Type) -> (Type, Length) {
        let mut total = Length::Known(1);
        while let Some((element, length)) = self.array(ty) {
            total = match (total, length) {
                (Length::Known(outer), Length::Known(inner)) => {
                    outer.checked_mul(inner).map_or(Length::Unknown, Length::Known)
                }
                (Length::Unbounded, _) | (_, Length::Unbounded) => Length::Unbounded,
                _ => Length::Unknown,
            };
            ty = element;
        }
        (ty, total)
    }

    pub(crate) fn contents(&self, ty: Type) -> Contents {
        match ty {
            Type::Numeric(numeric) => Contents {
                numbers: numeric.shape.components() as u64,
                has_half: numeric.scalar == Scalar::Half || numeric.scalar.is_minimum_precision(),
                ..Contents::default()
            },
            Type::Resource(_) => Contents { resources: 1, ..Contents::default() },
            Type::Record(number) => self.records[number as usize].contents,
            Type::Array(number) => self.arrays[number as usize].2,
            Type::Unknown | Type::Void | Type::Object => {
                Contents { open: true, ..Contents::default() }
            }
        }
    }

    /// The type as HLSL writes it.
    pub(crate) fn name(&self, mut ty: Type) -> String {
        let mut dimensions = String::new();
        while let Some((element, length)) = self.array(ty) {
            dimensions += &match length {
                Length::Known(length) => format!("[{length}]"),
                Length::Unbounded => "[]".to_owned(),
                Length::Unknown => "[?]".to_owned(),
            };
            ty = element;
        }
        let name = match (ty, self.record(ty), self.resource(ty)) {
            (Type::Numeric(numeric), ..) => {
                let prefix = match numeric.normalized {
                    Some(Normalized::Signed) => "snorm ",
                    Some(Normalized::Unsigned) => "unorm ",
                    None => "",
                };
                format!("{prefix}{}", numeric.shape.name(numeric.scalar.name()))
            }
            (_, Some(record), _) => record.name.clone(),
            (_, _, Some(resource)) => self.resource_name(&resource),
            _ => "?".to_owned(),
        };
        name + &dimensions
    }

    pub(crate) fn resource_name(&self, resource: &ResourceType) -> String {
        match (self.innermost(resource.element).0, resource.parameter) {
            (Type::Unknown | Type::Resource(_), _) => resource.name(),
            (_, 0) => format!("{}<{}>", resource.name(), self.name(resource.element)),
            (_, samples) => {
                format!("{}<{}, {samples}>", resource.name(), self.name(resource.element))
            }
        }
    }
}

impl Length {
    pub(super) fn of(value: f64) -> Self {
        if (0.0..=f64::from(u32::MAX)).contains(&value) {
            Self::Known(value as u32)
        } else {
            Self::Unknown
        }
    }
}
