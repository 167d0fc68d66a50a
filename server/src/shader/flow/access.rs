//! Says which reads of a resource give the same value, however each is spelled.
//!
//! Invariant: two reads that DXC may find equal get one identity. So do some that it keeps apart,
//! which can only make a use less certain.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::Flow;
use super::graph::{Origin, Term};
use super::methods::Method;
use super::value::{ScalarValue, Typed, Value};
use crate::shader::resource_type::{Flavor, ResourceType};
use crate::shader::types::Type;
use crate::source::{Symbol, mix};
use crate::syntax::{Expression, Scalar, Shape};

/// DXC clamps a constant bias to about this.
const MAX_BIAS: f64 = 15.0;
/// A struct with more numbers is not taken apart.
const MAX_NUMBERS: u64 = 1024;

/// DXC reads a raw buffer in pieces of at most this many bytes.
const PIECE_BYTES: u64 = 16;

/// The width and the type of each of a method's first parameters. `None` is for a sampler.
type Parameters = SmallVec<[Option<(usize, Scalar)>; 8]>;

/// One call of a resource's method, or one subscript.
#[derive(Clone, Copy)]
pub(super) struct Access<'v> {
    pub(super) method: Method,
    /// The method's name. An access that may give something else each time has a number of its own.
    pub(super) key: u64,
    pub(super) arguments: &'v [Typed],
    /// The types that DXC passes them as, as far as those are known.
    pub(super) parameters: &'v [Option<(usize, Scalar)>],
    /// The type that a raw buffer is read as.
    pub(super) raw: Option<Type>,
}

/// The parameters of a method that reads. A gather's offsets come after the last.
pub(super) fn parameters(method: Method, name: Symbol, resource: ResourceType) -> Parameters {
    let kind = resource.kind;
    let (place, axes) = (kind.coordinates(), kind.axes());
    let (number, gradient) = (Some((1, Scalar::Float)), Some((axes, Scalar::Float)));
    let offset = Some((axes, Scalar::Uint));
    let is = |names: &[&str]| names.iter().any(|it| name == Symbol::of(it));
    let (place, numbers): (usize, &[_]) = match method {
        Method::Load(_) if kind.is_multisampled() => {
            return smallvec![Some((place, Scalar::Uint)), Some((1, Scalar::Uint)), offset];
        }
        Method::Load(_) => {
            let has_level = kind.is_texture() && resource.flavor == Flavor::Plain;
            return smallvec![Some((place + usize::from(has_level), Scalar::Uint)), offset];
        }
        Method::Sample | Method::Compare | Method::Gather => match () {
            () if is(&["CalculateLevelOfDetail", "CalculateLevelOfDetailUnclamped"]) => (axes, &[]),
            () if is(&["SampleGrad"]) => (place, &[gradient; 2]),
            () if is(&["SampleCmpGrad"]) => (place, &[number, gradient, gradient]),
            () if is(&["SampleCmpLevel", "SampleCmpBias"]) => (place, &[number; 2]),
            () if is(&[
                "Sample",
                "Gather",
                "GatherRed",
                "GatherGreen",
                "GatherBlue",
                "GatherAlpha",
                "GatherRaw",
            ]) =>
            {
                (place, &[])
            }
            () => (place, &[number]),
        },
        _ => return Parameters::new(),
    };
    let mut all: Parameters = smallvec![None, Some((place, Scalar::Float))];
    all.extend_from_slice(numbers);
    if method != Method::Gather {
        all.extend([offset, number].into_iter().skip(usize::from(kind.is_cube())));
    }
    all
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
        let identity = if self.graph.is_rough { spelling } else { self.address(handle, access) };
        let mut is_known = true;
        for argument in arguments {
            argument.value.for_each(&mut |scalar| is_known &= scalar.known.bounds().is_some());
        }
        let in_pieces = raw.filter(|it| !self.is_one_piece(*it));
        let layout = in_pieces.map_or(0, |it| (FxBuildHasher.hash_one(it) % 0xffff) as u16 + 1);
        let term = Term::load(handle.identity, is_known.then_some(identity));
        let edge = self.graph.term(term.spelled(spelling, layout), Origin::Load, edge);
        let is_handle_known = !self.is_experiment() || self.is_input(handle);
        ScalarValue::varying(
            self.unless_unknown(edge, arguments).weak_if(!is_handle_known),
            identity,
        )
    }

    /// Each number counts as the type that DXC passes it as. Zeros at the end may be left out.
    fn address(
        &mut self,
        handle: ScalarValue,
        Access { method, key, arguments, parameters, .. }: Access<'_>,
    ) -> u64 {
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
                let written = argument.component(index.min(argument.width() - 1));
                let number = self.convert_scalar(written, numeric.scalar, wanted);
                let number = self.made_up(number, wanted);
                let is_clamped =
                    is_bias && number.as_constant().is_some_and(|it| it.abs() > MAX_BIAS);
                running = mix(running, if is_clamped { 0 } else { number.identity });
                address = if number.as_constant() == Some(0.0) { address } else { running };
            }
        }
        address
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
        let address = access.arguments.first()?.value.first().as_constant();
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
