//! What the methods of resources and of the other built-in objects read and write.

use super::access::Access;
use super::call::{Arguments, Receiver};
use super::graph::{Edge, Origin};
use super::intrinsic_table::query_result;
use super::parameters::{input_count, parameters};
use super::value::{Known, ScalarValue, Typed, Value};
use super::{Flow, Heap, Source};
use crate::shader::names::Argument;
use crate::shader::resource_type::{Flavor, Kind, ResourceType};
use crate::shader::types::Type;
use crate::source::{Symbol, mix};
use crate::syntax::{Expression, Scalar, Segment, Shape};

const APPEND: Symbol = Symbol::of("Append");
const PROCEED: Symbol = Symbol::of("Proceed");
const TRACE_RAY_INLINE: Symbol = Symbol::of("TraceRayInline");

/// What a method of a resource does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// The number is how many words a raw buffer gives.
    Load(u8),
    Sample,
    /// Samples, and gives one number.
    Compare,
    Gather,
    Dimensions,
    /// The number is how many words it writes, where the name says.
    Store(Option<u8>),
    /// The number is how many arguments it reads. One more takes the old value.
    Atomic(usize),
    Increment,
    Decrement,
    Append,
    Consume,
    /// Reads the handle, as `GetSamplePosition` does.
    Query,
}

impl Flow<'_, '_> {
    pub(super) fn method(
        &mut self,
        object: &Expression,
        name: &Segment,
        written: &[Expression],
    ) -> Typed {
        let receiver = self.evaluate(object);
        let values: Vec<_> = written.iter().map(|argument| self.evaluate(argument)).collect();
        let arguments = Arguments { written, values: &values };
        let resource = self.names.types.resource(receiver.ty);
        match (receiver.ty, resource, super::intrinsic_table::method(name.name)) {
            (Type::Object, ..) => self.object_method(&receiver, name.name, arguments),
            (_, Some(block), _) if block.kind.is_block() => {
                let contents = Typed { ty: block.element, ..receiver };
                self.call_member(name, Receiver { value: &contents, expression: None }, arguments)
            }
            (_, Some(resource), Some(method)) => {
                self.resource_method(method, resource, receiver.value.first(), name, arguments)
            }
            _ => self.call_member(
                name,
                Receiver { value: &receiver, expression: Some(object) },
                arguments,
            ),
        }
    }

    /// Streams and ray queries keep state that DXC does not look into.
    fn object_method(&mut self, object: &Typed, name: Symbol, arguments: Arguments<'_>) -> Typed {
        let (operands, identity) = self.combine(object.value.first(), arguments.values);
        let edge = self.graph.unknown(Origin::Load, operands, mix(identity, name.bits())).edge;
        if matches!(name, APPEND | TRACE_RAY_INLINE) {
            self.effect(edge);
            self.record(name.bits(), arguments.values);
        } else {
            self.possible_effect(edge)
        }
        let moment = if name == PROCEED { self.moment() } else { self.last_moment() };
        let identity = mix(if self.is_experiment() { name.bits() } else { identity }, moment);
        Typed::whole(self.graph.unknown(Origin::Load, edge, identity), query_result(name))
    }

    /// The dependences and the identity of an operation on all of these.
    pub(super) fn combine(&mut self, first: ScalarValue, others: &[Typed]) -> (Edge, u64) {
        others.iter().fold((first.edge, first.identity), |(edge, mut identity), other| {
            other.value.for_each(&mut |scalar| identity = mix(identity, scalar.identity));
            let more = self.gather(&other.value);
            (self.graph.union(edge, more), identity)
        })
    }

    /// The first `count` components of a coordinate. HLSL drops the rest.
    pub(super) fn truncated(&mut self, coordinate: &Typed, count: usize) -> Typed {
        match coordinate.ty.as_numeric().filter(|numeric| numeric.shape.components() > count) {
            Some(numeric) => {
                let ty = Type::numeric(numeric.scalar, Shape::Vector(count as u8));
                Typed { value: self.convert(coordinate, ty), ty }
            }
            None => coordinate.clone(),
        }
    }

    /// In Vulkan even a load from a rasterizer ordered resource has a side effect.
    pub(super) fn interlock(&mut self, resource: ResourceType, access: Edge) {
        if resource.flavor == Flavor::RasterizerOrdered
            && self.names.options.toolchain.interlocks_ordered_loads()
        {
            self.possible_effect(access);
        }
    }

    fn resource_method(
        &mut self,
        method: Method,
        resource: ResourceType,
        handle: ScalarValue,
        name: &Segment,
        arguments: Arguments<'_>,
    ) -> Typed {
        self.frame.notes.touched.extend(self.graph.as_resource(handle.edge));
        let parameters = &parameters(method, name.name, resource);
        let inputs = input_count(method, resource.kind, parameters.len(), arguments.values.len());
        let mut values = arguments.values[..inputs].to_vec();
        for (value, parameter) in values.iter_mut().zip(parameters) {
            if let Some((width, _)) = parameter {
                *value = self.truncated(value, *width);
            }
        }
        if let (Method::Store(Some(words)), Some(stored)) = (method, values.get_mut(1)) {
            *stored = self.truncated(stored, words.into());
        }
        // A compiler may drop the later components of a gradient or an offset.
        let samples = matches!(method, Method::Sample | Method::Compare | Method::Gather);
        for extra in values.iter_mut().skip(2).filter(|_| samples) {
            if let Value::Parts(parts) = &extra.value {
                let later = parts.iter().skip(1).map(|it| it.map(&mut ScalarValue::weak));
                extra.value = Value::Parts(parts.iter().take(1).cloned().chain(later).collect());
            }
        }
        // Each of four offsets serves one component of the result.
        if method == Method::Gather && inputs > parameters.len() + 1 {
            for offset in &mut values[parameters.len()..] {
                offset.value = offset.value.map(&mut ScalarValue::weak);
            }
        }
        if let (Method::Append, Some(element)) = (method, values.first_mut()) {
            element.value = self.convert(element, resource.element);
        }
        let key = match method {
            Method::Load(_) => 0,
            Method::Atomic(_) | Method::Increment | Method::Decrement | Method::Consume => {
                self.moment()
            }
            _ => name.name.bits(),
        };
        let ty = self.result_type(method, resource, name);
        let raw = Some(ty).filter(|_| resource.kind == Kind::RawBuffer);
        let access = Access { method, key, arguments: &values, parameters, raw };
        let (mut result, fields) = (self.access(handle, access), self.raw_fields(handle, access));
        let edge = result.edge;
        self.interlock(resource, edge);
        if matches!(
            method,
            Method::Store(_)
                | Method::Atomic(_)
                | Method::Increment
                | Method::Decrement
                | Method::Append
                | Method::Consume
        ) {
            let counter = self.counter(method, handle);
            let only_counts = self.names.options.toolchain.has_separate_counters()
                && matches!(method, Method::Increment | Method::Decrement | Method::Consume);
            let effect = self.graph.union(if only_counts { Edge::NONE } else { edge }, counter);
            self.effect(effect);
            let target = Typed::whole(handle, Type::Unknown);
            let operands = [target].into_iter().filter(|_| !only_counts).chain(values);
            self.record(name.name.bits(), &Vec::from_iter(operands));
            if only_counts && method != Method::Consume {
                let moment = self.moment();
                result = self.graph.unknown(Origin::Load, Edge::NONE, moment);
            }
        }
        for (index, (target, old)) in
            arguments.written.iter().zip(arguments.values).enumerate().skip(inputs)
        {
            let is_stride = method == Method::Dimensions
                && resource.kind == Kind::StructuredBuffer
                && index == 1;
            let stride =
                self.names.types.measure(resource.element).map(|measure| measure.stride as f64);
            let mut value =
                if is_stride { ScalarValue::folded(stride) } else { result.piece(index + 4) };
            // DXC 1.8 does not write the status of a `RWTexture2DMS`.
            if matches!(method, Method::Load(_))
                && resource.kind.is_multisampled()
                && resource.flavor != Flavor::Plain
            {
                value = self
                    .forget_value(&Value::Parts([Value::Whole(value), old.value.clone()].into()));
            }
            self.assign_to(target, &Typed { value: Value::Whole(value), ty: old.ty });
        }
        // A part of a value of no known type would pass for a term that no other read can cancel.
        if raw == Some(Type::Unknown) {
            result = ScalarValue::foldable(edge);
        }
        Typed { value: fields.unwrap_or(Value::Whole(result)), ty }
    }

    fn counter(&mut self, method: Method, handle: ScalarValue) -> Edge {
        let source = match method {
            Method::Increment | Method::Append => Source::Increment,
            Method::Decrement | Method::Consume => Source::Decrement,
            _ => return Edge::NONE,
        };
        let Known::Counted(resource) = handle.known else { return self.heap_counter(handle.edge) };
        self.frame.notes.counter_needs.push(resource);
        self.graph.source(source(resource)).weak_if(handle.edge.is_weak())
    }

    /// The counter of a buffer that is no declared one.
    fn heap_counter(&mut self, handle: Edge) -> Edge {
        if !self.heap_handles.contains_key(&handle) {
            return Edge::NONE;
        }
        self.graph.source(Source::Heap(Heap::Counters))
    }

    fn result_type(&mut self, method: Method, resource: ResourceType, name: &Segment) -> Type {
        match method {
            Method::Load(words) if resource.kind == Kind::RawBuffer => {
                match self.template_arguments(name)[..] {
                    [Argument::Type(ty)] => ty,
                    _ => Type::numeric(
                        Scalar::Uint,
                        if words == 1 { Shape::Scalar } else { Shape::Vector(words) },
                    ),
                }
            }
            Method::Load(_) | Method::Sample | Method::Consume => resource.element,
            Method::Compare => Type::scalar(Scalar::Float),
            Method::Gather => resource
                .element
                .as_numeric()
                .map_or(Type::Unknown, |texel| Type::numeric(texel.scalar, Shape::Vector(4))),
            Method::Increment | Method::Decrement => Type::scalar(Scalar::Uint),
            Method::Query => Type::Unknown,
            Method::Dimensions | Method::Store(_) | Method::Atomic(_) | Method::Append => {
                Type::Void
            }
        }
    }
}
