//! Says which reads of a resource give the same value, however each is spelled.
//!
//! Invariant: two reads that DXC may find equal get one identity. So do some that it keeps apart,
//! which can only make a use less certain.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Flow;
use super::graph::{Origin, Term};
use super::methods::Method;
use super::parameters::Parameter;
use super::value::{ScalarValue, Typed, Value};
use crate::shader::types::Type;
use crate::source::{Symbol, mix};
use crate::syntax::{Expression, Scalar, Shape};

/// DXC clamps a constant bias to about this.
const MAX_BIAS: f64 = 15.0;
/// A struct with more numbers is not taken apart.
const MAX_NUMBERS: u64 = 1024;

/// DXC reads a raw buffer in pieces of at most this many bytes.
const PIECE_BYTES: u64 = 16;

/// One call of a resource's method, or one subscript.
#[derive(Clone, Copy)]
pub(super) struct Access<'v> {
    pub(super) method: Method,
    /// The method's name. An access that may give something else each time has a number of its own.
    pub(super) key: u64,
    pub(super) arguments: &'v [Typed],
    /// The types that DXC passes them as, as far as those are known.
    pub(super) parameters: &'v [Parameter],
    /// The type that a raw buffer is read as.
    pub(super) raw: Option<Type>,
}

impl Flow<'_, '_> {
    /// `resource[index]`, or with a level `resource.mips[level][index]`.
    pub(super) fn load(&mut self, resource: &Typed, index: &Typed, level: Option<&Typed>) -> Typed {
        let Some(ty) = self.names.types.resource(resource.ty) else { return Typed::UNKNOWN };
        let (handle, index) =
            (resource.value.first(), self.truncated(index, ty.kind.coordinates()));
        self.frame.notes.touched.extend(self.graph.as_resource(handle.edge));
        let all = [index, level.cloned().unwrap_or(Typed::UNKNOWN)];
        let arguments = &all[..1 + usize::from(level.is_some())];
        let parameters = &[ty.kind.coordinates(), 1].map(|width| Some((width, Scalar::Uint)));
        let access = Access { method: Method::Load(1), key: 0, arguments, parameters, raw: None };
        let element = self.access(handle, access);
        self.interlock(ty, element.edge);
        Typed::whole(element, ty.element)
    }

    /// The texture and the level of `texture.mips[level]` or `texture.sample[level]`.
    pub(super) fn texture_level(&mut self, object: &Expression) -> Option<(Typed, Typed)> {
        const LEVELS: [Symbol; 2] = [Symbol::of("mips"), Symbol::of("sample")];
        let Expression::Index(parts) = object else { return None };
        let Expression::Member(texture, name, _) = &parts[0] else { return None };
        let ty = LEVELS.contains(name).then(|| self.type_of(texture))?;
        self.names.types.resource(ty).filter(|it| it.kind.is_texture())?;
        Some((self.evaluate(texture), self.evaluate(&parts[1])))
    }

    /// The term for what a resource gives.
    pub(super) fn access(&mut self, handle: ScalarValue, access: Access<'_>) -> ScalarValue {
        let Access { key, arguments, raw, .. } = access;
        let (edge, spelling) =
            self.combine(ScalarValue { identity: mix(handle.identity, key), ..handle }, arguments);
        let address =
            if self.graph.is_rough { Some(spelling) } else { self.address(handle, access) };
        let (identity, mut is_known) = (address.unwrap_or(spelling), address.is_some());
        for argument in arguments {
            argument.value.for_each(&mut |scalar| is_known &= scalar.known.bounds().is_some());
        }
        let in_pieces = raw.filter(|it| !self.is_one_piece(*it));
        let layout = in_pieces.map_or(0, |it| (FxBuildHasher.hash_one(it) % 0xffff) as u16 + 1);
        let term = Term::load(handle.identity, is_known.then_some(identity));
        let edge = self.graph.term(term.spelled(spelling, layout), Origin::Load, edge);
        let is_handle_known = !self.is_experiment() || self.is_input(handle);
        ScalarValue::varying(
            self.unless_unknown(edge, arguments).weak_if(!is_handle_known || address.is_none()),
            identity,
        )
    }

    /// Each number counts as the type that DXC passes it as. Zeros at the end may be left out.
    /// `None` if a constant does not fit its type.
    fn address(
        &mut self,
        handle: ScalarValue,
        Access { method, key, arguments, parameters, .. }: Access<'_>,
    ) -> Option<u64> {
        let is = |name: &str| key == Symbol::of(name).bits();
        let has_bias = is("SampleBias") || is("SampleCmpBias");
        let key = match () {
            () if is("Gather") => Symbol::of("GatherRed").bits(),
            () if is("GatherCmp") => Symbol::of("GatherCmpRed").bits(),
            () => key,
        };
        // A gather with four offsets shares each component with a gather that has one.
        let count = if method == Method::Gather { parameters.len() } else { usize::MAX };
        let mut running = mix(handle.identity, key);
        let mut address = running;
        for (position, argument) in arguments.iter().take(count).enumerate() {
            let is_bias = has_bias && position >= 2;
            let Some(numeric) = argument.ty.as_numeric() else {
                argument.value.for_each(&mut |it| running = mix(running, it.identity));
                address = running;
                continue;
            };
            let parameter = parameters.get(position).copied().flatten();
            let (width, wanted) = parameter.unwrap_or((argument.width(), Scalar::Float));
            for index in 0..width {
                let written = argument.component(index.min(argument.width().saturating_sub(1)));
                let number = self.passed(written, numeric.scalar, wanted)?;
                let is_clamped =
                    is_bias && number.as_constant().is_some_and(|it| it.abs() > MAX_BIAS);
                running = mix(running, if is_clamped { 0 } else { number.identity });
                address = if number.as_constant() == Some(0.0) { address } else { running };
            }
        }
        Some(address)
    }

    /// A whole number comes out unsigned, so that a subscript and a `Load` of the same bits agree.
    fn passed(
        &mut self,
        written: ScalarValue,
        mut from: Scalar,
        wanted: Scalar,
    ) -> Option<ScalarValue> {
        let mut number = written;
        if from.is_float() && wanted == Scalar::Int {
            (number, from) = (self.convert_scalar(number, from, wanted), wanted);
        }
        let to = if wanted == Scalar::Int { Scalar::Uint } else { wanted };
        let number = self.convert_scalar(number, from, to);
        Some(self.made_up(number, to))
            .filter(|it| it.as_constant().is_some() || written.as_constant().is_none())
    }

    /// Whether DXC reads a value of this type from a raw buffer at one address, and as that type.
    fn is_one_piece(&self, ty: Type) -> bool {
        let is_converted = |it: Scalar| it == Scalar::Bool || it.is_minimum_precision();
        ty.as_numeric()
            .is_some_and(|it| !matches!(it.shape, Shape::Matrix { .. }) && !is_converted(it.scalar))
            && self.names.types.measure(ty).is_some_and(|it| it.stride <= PIECE_BYTES)
    }

    /// In an experiment, a value from a raw buffer, with each of its pieces read at its own address.
    pub(super) fn raw_fields(&mut self, handle: ScalarValue, access: Access<'_>) -> Option<Value> {
        let ty = access.raw.filter(|it| self.is_experiment() && !self.is_one_piece(*it))?;
        let written = access.arguments.first()?;
        let address = written.ty.as_numeric().and_then(|it| {
            self.passed(written.component(0), it.scalar, Scalar::Uint)?.as_constant()
        });
        let address = address.filter(|_| self.names.types.contents(ty).numbers <= MAX_NUMBERS);
        Some(address.map_or(Value::FOLDABLE, |it| self.field_at(handle, it, ty)))
    }

    fn field_at(&mut self, handle: ScalarValue, address: f64, ty: Type) -> Value {
        self.steps += 1;
        let types = &self.names.types;
        let parts: Vec<(Type, u64)> = match self.part_type(ty, 0) {
            _ if self.is_exhausted() => return Value::FOLDABLE,
            Some((element, length)) if types.array(ty).is_some() => {
                let Some(measure) = types.measure(element).filter(|it| it.stride > 0) else {
                    return Value::FOLDABLE;
                };
                (0..length as u64).map(|it| (element, it * measure.stride)).collect()
            }
            Some(_) => {
                let fields = types.fields(ty);
                fields.iter().map(|it| it.ty).zip(types.element_offsets(fields)).collect()
            }
            // Which piece holds which part of a matrix depends on the release.
            None if !self.is_one_piece(ty) => return Value::FOLDABLE,
            None => {
                let address = ScalarValue::constant((address as i64 as u32).into());
                let arguments = &[Typed::whole(address, Type::scalar(Scalar::Uint))];
                let parameters = &[Some((1, Scalar::Uint))];
                let access =
                    Access { method: Method::Load(1), key: 0, arguments, parameters, raw: None };
                return Value::Whole(self.access(handle, access));
            }
        };
        let part = |(ty, offset): (Type, u64)| self.field_at(handle, address + offset as f64, ty);
        Value::Parts(parts.into_iter().map(part).collect())
    }
}
