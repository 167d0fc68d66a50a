//! The structs and constants that HLSL declares itself.

use super::{Entity, FILE_SCOPE, Names};
use crate::shader::types::{Field, Type};
use crate::source::Symbol;
use crate::syntax::{Literal, Scalar, Shape};

const STRUCTS: [(&str, &[(&str, Shape)]); 2] = [
    (
        "RayDesc",
        &[
            ("Origin", Shape::Vector(3)),
            ("TMin", Shape::Scalar),
            ("Direction", Shape::Vector(3)),
            ("TMax", Shape::Scalar),
        ],
    ),
    ("BuiltInTriangleIntersectionAttributes", &[("barycentrics", Shape::Vector(2))]),
];

const CONSTANTS: [(&str, u32); 20] = [
    ("RAY_FLAG_NONE", 0),
    ("RAY_FLAG_FORCE_OPAQUE", 0x1),
    ("RAY_FLAG_FORCE_NON_OPAQUE", 0x2),
    ("RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH", 0x4),
    ("RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", 0x8),
    ("RAY_FLAG_CULL_BACK_FACING_TRIANGLES", 0x10),
    ("RAY_FLAG_CULL_FRONT_FACING_TRIANGLES", 0x20),
    ("RAY_FLAG_CULL_OPAQUE", 0x40),
    ("RAY_FLAG_CULL_NON_OPAQUE", 0x80),
    ("RAY_FLAG_SKIP_TRIANGLES", 0x100),
    ("RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    ("COMMITTED_NOTHING", 0),
    ("COMMITTED_TRIANGLE_HIT", 1),
    ("COMMITTED_PROCEDURAL_PRIMITIVE_HIT", 2),
    ("CANDIDATE_NON_OPAQUE_TRIANGLE", 0),
    ("CANDIDATE_PROCEDURAL_PRIMITIVE", 1),
    ("HIT_KIND_TRIANGLE_FRONT_FACE", 0xfe),
    ("HIT_KIND_TRIANGLE_BACK_FACE", 0xff),
    ("SAMPLER_FEEDBACK_MIN_MIP", 0),
    ("SAMPLER_FEEDBACK_MIP_REGION_USED", 1),
];

impl Names<'_> {
    pub(super) fn declare_builtins(&mut self) {
        let start = FILE_SCOPE.seen_from_item(0);
        for (name, fields) in STRUCTS {
            let field = |(name, shape): &(&str, Shape)| Field {
                name: Symbol::of(name),
                name_token: usize::MAX,
                ty: Type::numeric(Scalar::Float, *shape),
                semantic: None,
                bits: None,
                ends_base: false,
                owner: Symbol::of(""),
            };
            let number = self.new_record(name.to_owned(), start, None);
            self.types.finish_record(number, fields.iter().map(field).collect(), None, false);
            self.bind(start, Symbol::of(name), Entity::Type(Type::Record(number)));
        }
        for (name, value) in CONSTANTS {
            self.bind(
                start,
                Symbol::of(name),
                Entity::Constant(Some(Literal { value: value.into(), scalar: Scalar::Uint })),
            );
        }
    }
}
