//! Says which reads of a resource give the same value, however each is spelled.
//!
//! Invariant: two reads that DXC may find equal get one identity. So do some that it keeps apart,
//! which can only make a use less certain.

use super::Flow;
use super::graph::{Origin, Term};
use super::methods::Method;
use super::value::{ScalarValue, Typed, Value};
use crate::shader::types::Type;
use crate::source::{Symbol, mix};
use crate::syntax::{Expression, Scalar};

/// DXC clamps a constant bias to about this.
const MAX_BIAS: f64 = 15.0;
/// A struct with more numbers is not taken apart.
const MAX_NUMBERS: u64 = 1024;

/// One call of a resource's method, or one subscript.
#[derive(Clone, Copy)]
pub(super) struct Access<'v> {
    pub(super) method: Method,
    /// The method's name. An access that may give something else each time has a number of its own.
    pub(super) key: u64,
    pub(super) arguments: &'v [Typed],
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
        let element =
            self.access(handle, Access { method: Method::Load(1), key: 0, arguments, raw: None });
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
        let layout =
            if let Some(Type::Record(number)) = raw { (number % 0xffff) as u16 + 1 } else { 0 };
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
        Access { method, key, arguments, .. }: Access<'_>,
    ) -> u64 {
        let is = |name: &str| key == Symbol::of(name).bits();
        let has_bias = is("SampleBias") || is("SampleCmpBias");
        let key = match () {
            () if is("Gather") => Symbol::of("GatherRed").bits(),
            () if is("GatherCmp") => Symbol::of("GatherCmpRed").bits(),
            () => key,
        };
        // A gather with four offsets shares each component with a gather that has one.
        let is_offset = |it: &&Typed| method == Method::Gather && it.width() == 2;
        let offsets = arguments.iter().skip(2).filter(is_offset).count();
        let arguments = &arguments[..arguments.len() - offsets];
        let wanted = if matches!(method, Method::Load(_)) { Scalar::Uint } else { Scalar::Float };
        let mut running = mix(handle.identity, key);
        let mut address = running;
        for (position, argument) in arguments.iter().enumerate() {
            let is_bias = has_bias && position >= 2;
            let Some(numeric) = argument.ty.as_numeric() else {
                argument.value.for_each(&mut |it| running = mix(running, it.identity));
                address = running;
                continue;
            };
            for index in 0..argument.width() {
                let number = self.convert_scalar(argument.component(index), numeric.scalar, wanted);
                let number = self.made_up(number, wanted);
                let is_clamped =
                    is_bias && number.as_constant().is_some_and(|it| it.abs() > MAX_BIAS);
                running = mix(running, if is_clamped { 0 } else { number.identity });
                address = if number.as_constant() == Some(0.0) { address } else { running };
            }
        }
        address
    }

    /// In an experiment, a struct from a raw buffer, with each field read at its own address.
    pub(super) fn raw_fields(&mut self, handle: ScalarValue, access: Access<'_>) -> Option<Value> {
        let ty = access.raw.filter(|it| self.is_experiment() && matches!(it, Type::Record(_)))?;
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
            None => {
                let arguments =
                    &[Typed::whole(ScalarValue::constant(address), Type::scalar(Scalar::Uint))];
                let access = Access { method: Method::Load(1), key: 0, arguments, raw: None };
                return Value::Whole(self.access(handle, access));
            }
        };
        let part = |(ty, offset): (Type, u64)| self.field_at(handle, address + offset as f64, ty);
        Value::Parts(parts.into_iter().map(part).collect())
    }
}
