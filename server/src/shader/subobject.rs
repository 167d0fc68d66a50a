//! The ray tracing subobjects that hold root signatures or say whom they serve.

use crate::preprocess::{JoinedText, Preprocessed};
use crate::source::{Tokens, word};

#[derive(Debug)]
pub(crate) struct Subobject {
    pub(crate) name: String,

    pub(crate) kind: SubobjectKind,
}

#[derive(Debug)]
pub(crate) enum SubobjectKind {
    RootSignature {
        local: bool,
        text: Tokens,
    },
    /// With no exports, it makes the subobject the default.
    Association {
        subobject: String,
        exports: Vec<String>,
    },
    HitGroup {
        shaders: Vec<String>,
    },
}

impl Subobject {
    /// `None` unless the variable is one of these subobjects.
    pub(super) fn read(
        source: &Preprocessed,
        type_name: &str,
        name: &str,

        value: Option<Tokens>,
    ) -> Option<Self> {
        let inside = value.map_or(0..0, |value| match source.tokens[value.start].symbol {
            word::OPEN_BRACE if value.len() > 1 => value.start + 1..value.end - 1,
            _ => value,
        });
        let fields = || source.tokens[inside.clone()].split(|token| token.symbol == word::COMMA);
        let mut texts = fields().map(|field| JoinedText::of(source, field).text);
        let kind = match type_name {
            "GlobalRootSignature" | "LocalRootSignature" => SubobjectKind::RootSignature {
                local: type_name == "LocalRootSignature",
                text: inside.start..inside.start + fields().next().map_or(0, <[_]>::len),
            },
            "SubobjectToExportsAssociation" => SubobjectKind::Association {
                subobject: texts.next().unwrap_or_default(),
                exports: texts
                    .next()
                    .unwrap_or_default()
                    .split(';')
                    .map(str::trim)
                    .filter(|name| !name.is_empty())
                    .map(str::to_owned)
                    .collect(),
            },
            "TriangleHitGroup" | "ProceduralPrimitiveHitGroup" => {
                SubobjectKind::HitGroup { shaders: texts.collect() }
            }
            _ => return None,
        };
        Some(Self { name: name.to_owned(), kind })
    }
}
