//! The layouts of the types that come with the language, Windows, DirectXMath, SimpleMath and GLM.

use std::sync::Arc;

use super::Machine;
use super::measure::Measured;
use crate::data::{DataLayout, Form, Number, NumberKind};
use crate::host::vocabulary::ALIGNED_VECTORS;
use crate::source::Symbol;

const FLOAT: Number = Number { kind: NumberKind::Float, bytes: 4 };
const SIGNED: Number = Number { kind: NumberKind::Signed, bytes: 4 };
const UNSIGNED: Number = Number { kind: NumberKind::Unsigned, bytes: 4 };
const HALF: Number = Number { kind: NumberKind::Float, bytes: 2 };
const DOUBLE: Number = Number { kind: NumberKind::Float, bytes: 8 };

/// So many vectors of so many numbers, each of which starts at a multiple of the last.
struct Shape(Number, u8, u8, u64);

impl Shape {
    /// With `is_required`, `#pragma pack` does not lower the alignment.
    fn measured(self, name: &str, is_required: bool) -> Measured {
        let Self(number, rows, columns, alignment) = self;
        let stride = (u64::from(columns) * u64::from(number.bytes)).next_multiple_of(alignment);
        let form = match rows {
            1 => Form::Vector(number, columns),
            _ => Form::Matrix { number, rows, columns, is_row_major: true, stride },
        };
        let layout =
            DataLayout { type_name: name.to_owned(), size: stride * u64::from(rows), form };
        Measured {
            required: if is_required { alignment } else { 0 },
            ..Measured::new(layout, alignment)
        }
    }
}

fn digit(text: &str) -> Option<u8> {
    text.parse().ok().filter(|it| (2..=4).contains(it))
}

fn of_directx(name: &str) -> Option<Measured> {
    let opaque = |size, alignment| {
        Measured::new(
            DataLayout { type_name: name.to_owned(), size, form: Form::Opaque },
            alignment,
        )
    };
    let (stem, is_aligned) = name.strip_suffix('A').map_or((name, false), |stem| (stem, true));
    let shape = match name {
        "XMVECTOR" | "XMVECTORF32" | "XMVECTORI32" | "XMVECTORU32" | "__m128" | "__m128i" => {
            return Some(Measured { required: 16, ..opaque(16, 16) });
        }
        "XMMATRIX" => return Some(Shape(FLOAT, 4, 4, 16).measured(name, true)),
        "XMCOLOR" => return Some(opaque(4, 4)),
        "D3D12_GPU_DESCRIPTOR_HANDLE" | "D3D12_CPU_DESCRIPTOR_HANDLE" => return Some(opaque(8, 8)),
        "float" | "FLOAT" => Shape(FLOAT, 1, 1, 4),
        "double" | "DOUBLE" => Shape(DOUBLE, 1, 1, 8),
        "HALF" => Shape(HALF, 1, 1, 2),
        "XMHALF2" => Shape(HALF, 1, 2, 4),
        "XMHALF4" => Shape(HALF, 1, 4, 8),
        _ => {
            let families = [("XMFLOAT", FLOAT), ("XMINT", SIGNED), ("XMUINT", UNSIGNED)];
            let (size, number) =
                families.iter().find_map(|(it, number)| Some((stem.strip_prefix(it)?, *number)))?;
            let (rows, columns) =
                size.split_once('X').map_or((Some(1), size), |(rows, it)| (digit(rows), it));
            Shape(number, rows?, digit(columns)?, 4)
        }
    };
    let measured = shape.measured(name, false);
    Some(if is_aligned { measured.aligned_to(16) } else { measured })
}

fn of_simple_math(name: &str) -> Option<Measured> {
    let shape = match name {
        "Matrix" => Shape(FLOAT, 4, 4, 4),
        "Quaternion" | "Plane" | "Color" => Shape(FLOAT, 1, 4, 4),
        _ => Shape(FLOAT, 1, digit(name.strip_prefix("Vector")?)?, 4),
    };
    Some(shape.measured(name, false))
}

fn of_glm(name: &str, is_default_aligned: bool) -> Option<Measured> {
    let (stem, is_aligned) = match (name.strip_prefix("aligned_"), name.strip_prefix("packed_")) {
        (Some(stem), _) => (stem, true),
        (_, Some(stem)) => (stem, false),
        _ => (name, is_default_aligned),
    };
    let prefixes =
        [("", FLOAT), ("f", FLOAT), ("f32", FLOAT), ("d", DOUBLE), ("i", SIGNED), ("i32", SIGNED)];
    let mut prefixes = prefixes.into_iter().chain([("u", UNSIGNED), ("u32", UNSIGNED)]);
    let (number, count, length) = prefixes.find_map(|(prefix, number)| {
        let rest = stem.strip_prefix(prefix)?;
        let (count, length) = match (rest, rest.strip_prefix("vec")) {
            ("quat", _) => (1, 4),
            ("int" | "int32", _) if prefix == "u" => (1, 1),
            (_, Some(length)) => (1, digit(length)?),
            _ => {
                let size = rest.strip_prefix("mat")?;
                let (columns, rows) = size.split_once('x').unwrap_or((size, size));
                (digit(columns)?, digit(rows)?)
            }
        };
        Some((number, count, length))
    })?;
    let numbers = if is_aligned { u64::from(length).next_power_of_two() } else { 1 };
    Some(Shape(number, count, length, numbers * u64::from(number.bytes)).measured(name, is_aligned))
}

impl Measured {
    fn aligned_to(self, alignment: u64) -> Self {
        let DataLayout { type_name, size, form } = &*self.layout;
        let (type_name, size) = (type_name.clone(), size.next_multiple_of(alignment));
        let layout = Arc::new(DataLayout { type_name, size, form: form.clone() });
        Self { layout, alignment, required: alignment, size_as_base: size }
    }
}

impl Machine<'_> {
    /// Many libraries have a `Vector3` or a `vec3`, so those count only where theirs is named.
    pub(super) fn measure_foreign(&mut self, name: &str) -> Option<Measured> {
        let is_aligned =
            self.program.aligns_vectors || self.unit().code.is_macro(Symbol::of(ALIGNED_VECTORS));
        of_directx(name)
            .or_else(|| of_simple_math(name).filter(|_| self.mentions("SimpleMath")))
            .or_else(|| of_glm(name, is_aligned).filter(|_| self.mentions("glm")))
    }

    fn mentions(&mut self, name: &'static str) -> bool {
        let (unit, symbol) = (self.current.scope.unit, Symbol::of(name));
        let code = &self.units[unit].code;
        let search = || code.tokens(0..code.len()).iter().any(|it| it.symbol == symbol);
        *self.caches.mentions.entry((unit, name)).or_insert_with(search)
    }
}
