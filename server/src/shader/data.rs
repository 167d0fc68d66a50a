//! The data of a shader's buffers as a [`DataLayout`], packed as Direct3D does it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::types::{Field, Length, Numeric, Type};
use super::{Global, Kind, Origin, Resource, Shader};
use crate::data::{
    BufferKind, DataLayout, DataMember, Form, Number, NumberKind, ROW, Reads, StatedOffset,
    round_up,
};
use crate::preprocess::{Preprocessed, integer_literal};
use crate::source::{Location, Symbol, Token, Tokens, word};
use crate::syntax::{Declarator, Scalar, Shape};

/// How far the ends of a declaration are looked for.
const MAX_DECLARATION: usize = 64;

impl Resource {
    /// `None` unless it holds data that HLSL lays out.
    pub(crate) fn buffer_kind(&self) -> Option<BufferKind> {
        match self.ty.kind {
            Kind::ConstantBuffer => Some(BufferKind::Constants),
            Kind::TextureBuffer => Some(BufferKind::TextureConstants),
            Kind::StructuredBuffer => Some(BufferKind::Element),
            _ => None,
        }
    }
}

impl Shader {
    pub(crate) fn data_of(
        &self,
        source: &Preprocessed,
        buffer: &Resource,
    ) -> Option<Arc<DataLayout>> {
        let mut builder = Builder::new(self, source, buffer.buffer_kind()?);
        match buffer.origin {
            Origin::Block | Origin::Globals => Some(builder.block(buffer)),
            _ => builder.layout(buffer.ty.element),
        }
    }

    /// The data of a global that is marked `vk::push_constant`.
    pub(crate) fn pushed_data(
        &self,
        source: &Preprocessed,
        global: &Global,
    ) -> Option<Arc<DataLayout>> {
        let mut builder = Builder::new(self, source, BufferKind::PushConstants);
        if let Some(buffer) = self.types.resource(global.ty) {
            return builder.layout(buffer.element);
        }
        // DXC leaves out the bases of a struct that is not inside a `ConstantBuffer`.
        let (whole, fields) = (builder.layout(global.ty)?, self.types.fields(global.ty));
        let Some(last) = fields.iter().rposition(|it| it.ends_base) else { return Some(whole) };
        let (type_name, form) = (whole.type_name.clone(), builder.record(&fields[last + 1..]));
        Some(Arc::new(DataLayout { type_name, form, ..*whole }))
    }
}

struct Builder<'a> {
    shader: &'a Shader,
    source: &'a Preprocessed,
    has_rows: bool,
    known: FxHashMap<Type, Option<Arc<DataLayout>>>,
}

impl<'a> Builder<'a> {
    fn new(shader: &'a Shader, source: &'a Preprocessed, kind: BufferKind) -> Self {
        Self { shader, source, has_rows: kind != BufferKind::Element, known: FxHashMap::default() }
    }

    fn block(&mut self, buffer: &Resource) -> Arc<DataLayout> {
        let (mut members, mut is_whole) = (Vec::new(), true);
        for member in &buffer.members {
            let global: &Global = &self.shader.globals[member.global];
            let key = Reads::key(None, Symbol::of(&global.name));
            let offset = member.offset.filter(|_| !global.doubtful);
            let made = offset.and_then(|it| self.member(global.name_token, global.ty, it, key));
            is_whole = made.as_ref().is_some_and(|it| it.layout.is_whole());
            members.extend(made.map(|it| {
                let everywhere = offset.filter(|_| member.placed);
                DataMember { stated: StatedOffset { everywhere, ..it.stated }, ..it }
            }));
            if !is_whole {
                break;
            }
        }
        let size = members.iter().map(DataMember::end).max().unwrap_or(0);
        let form = Form::Record { members, is_whole };
        Arc::new(DataLayout { type_name: buffer.name.clone(), size, form })
    }

    fn layout(&mut self, ty: Type) -> Option<Arc<DataLayout>> {
        if let Some(known) = self.known.get(&ty) {
            return known.clone();
        }
        let types = &self.shader.types;
        let size = types.measure(ty).map(|it| if self.has_rows { it.size } else { it.stride });
        let form = match (ty, types.array(ty)) {
            (Type::Numeric(numeric), _) => Some(self.numbers(numeric)),
            (_, Some((element, Length::Known(length)))) => {
                self.layout(element).filter(|it| it.is_whole()).map(|element| Form::Array {
                    stride: self.stride(element.size),
                    length: length.into(),
                    element,
                })
            }
            (Type::Resource(_), _) => Some(Form::Opaque),
            // A struct without a size may have lost a member anywhere.
            (Type::Record(_), _) => size.map(|_| self.record(types.fields(ty))),
            _ => None,
        };
        let type_name = types.name(ty);
        let layout =
            form.zip(size).map(|(form, size)| Arc::new(DataLayout { type_name, size, form }));
        self.known.insert(ty, layout.clone());
        layout
    }

    fn stride(&self, size: u64) -> u64 {
        if self.has_rows { round_up(size, ROW) } else { size }
    }

    fn numbers(&self, numeric: Numeric) -> Form {
        let kind = match numeric.scalar {
            Scalar::Bool => NumberKind::Boolean,
            scalar if scalar.is_float() => NumberKind::Float,
            scalar if scalar.is_unsigned() => NumberKind::Unsigned,
            _ => NumberKind::Signed,
        };
        let bytes = self.shader.types.scalar_size(numeric.scalar);
        let number = Number { kind, bytes: bytes as u8 };
        match numeric.shape {
            Shape::Matrix { rows, columns } => Form::Matrix {
                number,
                rows,
                columns,
                is_row_major: numeric.row_major == Some(true),
                stride: self.stride(numeric.vectors().1 * bytes),
            },
            shape => Form::Vector(number, shape.components() as u8),
        }
    }

    fn record(&mut self, fields: &[Field]) -> Form {
        let types = &self.shader.types;
        let offsets =
            if self.has_rows { types.field_offsets(fields) } else { types.element_offsets(fields) };
        let (mut members, mut is_whole) = (Vec::new(), true);
        for ((field, offset), bits) in fields.iter().zip(offsets).zip(types.field_bits(fields)) {
            if field.bits == Some(0) {
                continue;
            }
            let key = Reads::key(Some(field.owner), field.name);
            let made = self.member(field.name_token, field.ty, offset, key);
            is_whole = made.as_ref().is_some_and(|it| it.layout.is_whole());
            members.extend(made.map(|it| DataMember {
                name: if field.name == Declarator::UNNAMED { String::new() } else { it.name },
                bits,
                ends_base: field.ends_base,
                ..it
            }));
            if !is_whole {
                break;
            }
        }
        Form::Record { members, is_whole }
    }

    fn member(&mut self, name: usize, ty: Type, offset: u64, key: Symbol) -> Option<DataMember> {
        let tokens = self.declaration_around(name);
        let for_vulkan = match tokens.as_ref().and_then(|it| self.vulkan_offset(it.start..name)) {
            Some([literal]) => Some(integer_literal(&self.source.text(literal))?),
            Some(_) => return None,
            None => None,
        };
        Some(DataMember {
            name: self.source.text_at(name).into_owned(),
            offset,
            layout: self.layout(ty)?,
            bits: None,
            site: self.source.site_at(name),
            declaration: tokens.and_then(|it| self.lone_declaration(it)),
            key,
            stated: StatedOffset { everywhere: None, for_vulkan },
            ends_base: false,
        })
    }

    /// With its `;`.
    fn declaration_around(&self, name: usize) -> Option<Tokens> {
        let tokens = &self.source.tokens;
        let ends = |it: &Token| {
            matches!(it.symbol, word::SEMICOLON | word::OPEN_BRACE | word::CLOSE_BRACE)
        };
        let before = tokens.before(name).take(MAX_DECLARATION).position(ends);
        let after = tokens.from(name).take(MAX_DECLARATION).position(ends)?;
        Some(name - before.or((name <= MAX_DECLARATION).then_some(name))?..name + after + 1)
    }

    fn lone_declaration(&self, range: Tokens) -> Option<Location> {
        let tokens = &self.source.tokens[range.clone()];
        let (first, last) = tokens.first().zip(tokens.last())?;
        let is_alone =
            last.symbol == word::SEMICOLON && tokens.iter().all(|it| it.symbol != word::COMMA);
        // The type may be a macro, as it often is in a header that C++ reads too.
        let is_typed = self.source.is_typed(last)
            && self.source.site(first).is_in(&self.source.site(last).file);
        (is_alone && is_typed).then(|| self.source.site_of(range))
    }

    /// The argument of a `vk::offset` among these tokens.
    fn vulkan_offset(&self, range: Tokens) -> Option<&'a [Token]> {
        const OFFSET: Symbol = Symbol::of("offset");
        let tokens = &self.source.tokens[range];
        let is_attribute = |it: &[Token]| it[0].symbol == word::SCOPE && it[1].symbol == OFFSET;
        let rest = tokens.get(tokens.windows(2).position(is_attribute)? + 3..)?;
        rest.split(|it| it.symbol == word::CLOSE_PAREN).next()
    }
}
