//! What only FXC has: arrays that are bound by element, `tex2D`, interfaces and `uniform` parameters.

use rustc_hash::FxHashMap;

use super::access::Access;
use super::call::{Arguments, Receiver};
use super::graph::{self, Edge};
use super::methods::Method;
use super::place::Step;
use super::value::{Known, ScalarValue, Typed, Value};
use super::{Flow, Source, Usage, Use};
use crate::shader::entry::Uniform;
use crate::shader::resource::Origin;
use crate::shader::types::{Length, Type};
use crate::shader::{Elements, ResourceId};
use crate::source::mix;
use crate::syntax::{Scalar, Segment, Shape};

impl Usage {
    /// The used parts of each array, in order. Only FXC's are told apart.
    pub(crate) fn elements(&self) -> FxHashMap<ResourceId, Vec<(Elements, Use)>> {
        let mut arrays = FxHashMap::<_, Vec<_>>::default();
        let parts = self.sources.iter().filter_map(|(source, level)| match *source {
            Source::Elements(array, elements) => Some((array, elements, *level)),
            _ => None,
        });
        let mut parts = Vec::from_iter(parts);
        parts.sort_unstable();
        for (array, elements, level) in parts {
            arrays.entry(array).or_default().push((elements, level));
        }
        arrays
    }

    pub(crate) fn may_use_several_elements(&self, array: ResourceId) -> bool {
        let parts = self.sources.keys().map(|source| match source {
            Source::Elements(own, elements) if *own == array => elements.count.min(2),
            _ => 0,
        });
        parts.sum::<u32>() > 1
    }
}

impl Flow<'_, '_> {
    /// What the handle of a resource stands for: all of an array's elements, or else just itself.
    pub(super) fn whole_of(&self, id: ResourceId) -> Source {
        let resource = &self.resources[id];
        let count = match resource.length {
            _ if !resource.is_array || !self.names.is_for_fxc() => return Source::Resource(id),
            Length::Known(length @ 1..) => length,
            Length::Unbounded => u32::MAX,
            Length::Known(0) | Length::Unknown => return Source::Resource(id),
        };
        Source::Elements(id, Elements { first: 0, count, is_final: false, varies: false })
    }

    pub(super) fn texture_behind(&self, sampler: ResourceId) -> Option<ResourceId> {
        let next = sampler.plus(1);
        self.resources
            .get(next)
            .is_some_and(|it| it.origin == Origin::SamplerTexture)
            .then_some(next)
    }

    /// The handle of an array, narrowed to the elements that an index picks.
    pub(super) fn picked_elements(&mut self, value: &Value, step: Step) -> Option<Value> {
        let Value::Whole(handle) = value else { return None };
        let Some(Source::Elements(array, all @ Elements { is_final: false, .. })) =
            self.graph.as_source(handle.edge)
        else {
            return None;
        };
        let picked = match step {
            Step::Part { index, .. } if all.count == u32::MAX => {
                Elements { first: index.try_into().ok()?, count: 1, is_final: true, ..all }
            }
            Step::Part { index, of } if index < of => {
                let count = all.count / u32::try_from(of).ok()?;
                Elements {
                    first: all.first + index as u32 * count,
                    count,
                    is_final: count == 1,
                    ..all
                }
            }
            Step::Any(index) => {
                Elements { is_final: true, varies: index.known.is_varying(), ..all }
            }
            _ => return None,
        };
        let edge =
            self.graph.source(Source::Elements(array, picked)).weak_if(handle.edge.is_weak());
        Some(Value::Whole(ScalarValue { edge, ..*handle }))
    }

    /// `tex2D(sampler, at)` and its kin, which also read the texture behind the sampler.
    pub(super) fn sample_through(&mut self, sampler: &Typed, others: &[Typed]) -> Typed {
        let handle = sampler.value.first();
        let texture = match handle.known {
            Known::Counted(sampler) => self.texture_behind(sampler),
            _ => None,
        };
        self.sampled.extend(texture.filter(|_| self.frame.state.reached));
        let source = self.graph.source(texture.map_or(Source::Undeclared, Source::Resource));
        let edge = self.graph.union(handle.edge, source.weak_if(handle.edge.is_weak()));
        // Which components of a coordinate count depends on the function.
        let others: Vec<_> = others
            .iter()
            .map(|it| Typed::whole(self.first_and_perhaps_rest(&it.value), it.ty))
            .collect();
        Typed::whole(
            self.access(
                ScalarValue { edge, ..handle },
                Access {
                    method: Method::Sample,
                    key: 0,
                    arguments: &others,
                    parameters: &[],
                    raw: None,
                },
            ),
            Type::numeric(Scalar::Float, Shape::Vector(4)),
        )
    }

    fn first_and_perhaps_rest(&mut self, value: &Value) -> ScalarValue {
        let (first, rest) = (value.first(), self.gather(value).weak());
        ScalarValue { edge: self.graph.union(first.edge, rest), ..first }
    }

    /// The host picks the class of a global, so that method of each is compiled, on any instance
    /// that the host binds. A local may hold an object whose class FXC knows.
    pub(super) fn call_through_interface(
        &mut self,
        name: &Segment,
        receiver: Receiver<'_>,
        arguments: Arguments<'_>,
    ) -> Option<Typed> {
        let classes = self.names.implementers(receiver.value.ty);
        self.steps +=
            (self.names.outline.items.len() + classes.len() * self.names.globals.len()) / 8;
        let is_global = receiver.expression.is_some_and(|it| !self.is_local_place(it));
        let object = self.gather(&receiver.value.value);
        self.call_any_class(&classes, (is_global, object), name, arguments)
    }

    fn call_any_class(
        &mut self,
        classes: &[Type],
        (is_global, object): (bool, Edge),
        name: &Segment,
        arguments: Arguments<'_>,
    ) -> Option<Typed> {
        let (first, others) = match *classes {
            [] => return None,
            [ty] => {
                let value = Typed::whole(self.any_instance(ty, object), ty);
                return Some(self.call_member(
                    name,
                    Receiver { value: &value, expression: None },
                    arguments,
                ));
            }
            _ => classes.split_at(classes.len() / 2),
        };
        let chosen = match is_global {
            true => {
                let identity = mix(self.steps as u64, classes.len() as u64);
                let class = self.graph.unknown(graph::Origin::Load, Edge::NONE, identity);
                self.truth(class, Scalar::Uint)
            }
            false => ScalarValue::FOLDABLE,
        };
        let ([left, right], choice) = self.branch(chosen, |this, holds| {
            this.call_any_class(
                if holds { first } else { others },
                (is_global, object),
                name,
                arguments,
            )
        });
        let (left, right) = (left??, right??);
        Some(Typed { value: self.join_values(&left.value, &right.value, choice), ty: left.ty })
    }

    fn any_instance(&mut self, class: Type, object: Edge) -> ScalarValue {
        let (globals, types) = (&self.names.globals, &self.names.types);
        let instances: Vec<_> =
            globals.keys().filter(|it| types.innermost(globals[*it].ty).0 == class).collect();
        let values = instances.into_iter().map(|global| self.bound_value(global, 0)).collect();
        let bound = self.gather(&Value::Parts(values));
        ScalarValue::foldable(self.graph.union(bound, object))
    }

    pub(super) fn uniform_value(&mut self, uniform: &Uniform, ty: Type, identity: u64) -> Value {
        match uniform {
            Uniform::Bound(global) => self.bound_value(*global, identity),
            Uniform::Given(tokens) => self.evaluate_tokens(tokens.clone(), ty),
        }
    }
}
