//! The values of global variables.

use std::mem::{replace, take};

use super::graph::{self, Edge};
use super::identity::Salt;
use super::state::{Frame, Statics};
use super::value::{Known, ScalarValue, Value};
use super::{Flow, Source};
use crate::data::Reads;
use crate::shader::names::{ScopeId, Storage, VariableId};
use crate::shader::resource::Origin;
use crate::shader::types::Type;
use crate::shader::{GlobalId, ResourceId};
use crate::source::{Symbol, Tokens};

impl Flow<'_, '_> {
    pub(super) fn global_value(&mut self, id: VariableId) -> Value {
        let can_change = match self.names.variable(id).storage {
            Storage::Constant => false,
            Storage::Bound(_) => self.names.options.backward_compatible,
            Storage::Static | Storage::GroupShared => true,
        };
        if !can_change {
            return self.initial_value(id);
        }
        self.steps += self.statics.found.len() / 8;
        self.note_static(id);
        if let Some(value) = self.statics.value_in(&self.frame.state, id) {
            return value.clone();
        }
        let mut value = self.value_before(self.statics.scope, id);
        if self.statics.are_shared {
            value = Value::Whole(self.forget_value(&value));
        }
        self.statics.found.push((id, value.clone()));
        value
    }

    pub(super) fn set_static(&mut self, id: VariableId, value: Value) {
        let statics = &mut self.frame.state.statics;
        match statics.iter_mut().find(|(other, _)| *other == id) {
            Some((_, slot)) => *slot = value,
            None => statics.push((id, value)),
        }
    }

    /// The value of a global once the initialisers up to that of `scope` have run.
    fn value_before(&mut self, scope: ScopeId, id: VariableId) -> Value {
        let mut writes = self.initial_writes.get(&id).into_iter().flatten();
        let written =
            writes.rfind(|(site, _)| scope.follows(*site)).map(|(_, value)| value.clone());
        written.unwrap_or_else(|| self.initial_value(id))
    }

    pub(super) fn initial_value(&mut self, id: VariableId) -> Value {
        if let Some(value) = self.initial.get(&id) {
            return value.clone();
        }
        // An initialiser that mentions its own variable must find some value.
        self.initial.insert(id, Value::FOLDABLE);
        let variable = self.names.variable(id);
        let (ty, scope, identity) =
            (variable.ty, variable.scope, Salt::Variable.mix(variable.identity()));
        let value = match (variable.storage, variable.value.clone()) {
            (Storage::Bound(global), _) => self.bound_value(global, identity),
            (Storage::GroupShared, _) => {
                Value::Whole(self.graph.unknown(graph::Origin::Load, Edge::NONE, identity))
            }
            (_, None) => Value::Whole(ScalarValue::constant(0.0)),
            (_, Some(tokens)) => {
                let reader = (
                    replace(&mut self.frame, Frame::root(scope)),
                    replace(&mut self.statics, Statics::at(scope)),
                    take(&mut self.effects),
                );
                let value = self.evaluate_tokens(tokens, ty);
                let frame = replace(&mut self.frame, reader.0);
                self.statics = reader.1;
                self.initial_effects.extend(replace(&mut self.effects, reader.2));
                let notes = frame.notes.flattened();
                self.initial_heap_reads.extend(notes.heap_reads);
                self.frame.notes.counter_needs.extend(notes.counter_needs);
                for (other, value) in
                    frame.state.statics.into_iter().filter(|(other, _)| *other != id)
                {
                    self.initial_writes.entry(other).or_default().push((scope, value));
                }
                let ty = self.with_length_of(ty, &value);
                self.names.set_type(id, ty);
                value
            }
        };
        self.initial.insert(id, value.clone());
        value
    }

    /// The value of an initialiser or a default argument, as a `ty`.
    pub(super) fn evaluate_tokens(&mut self, tokens: Tokens, ty: Type) -> Value {
        let is_doubtful =
            self.names.source.is_doubtful(&(tokens.start.saturating_sub(1)..tokens.end + 1));
        let value = match &*self.names.outline.expression(tokens.clone()) {
            Ok(expression) => {
                let sites = self.heap_sites(&tokens, expression);
                let outer = replace(&mut self.frame.heap_sites, sites);
                let value = self.initializer(expression, ty);
                self.frame.heap_sites = outer;
                value
            }
            Err(_) => {
                let edge = self.mentioned(Vec::new(), vec![tokens]);
                Value::Whole(ScalarValue::foldable(edge))
            }
        };
        if is_doubtful { Value::Whole(self.forget_value(&value)) } else { value }
    }

    pub(super) fn bound_value(&mut self, global: GlobalId, identity: u64) -> Value {
        let global = &self.names.globals[global];
        let (ty, resources, doubtful) = (global.ty, global.resource_ids(), global.doubtful);
        let (buffer, name) = (global.buffer, Symbol::of(&global.name));
        self.reads.add(Reads::key(None, name));
        let mut data =
            buffer.map_or(Edge::NONE, |buffer| self.graph.source(Source::Resource(buffer)));
        if self.names.options.unity_program.is_some() {
            let member = self.graph.source(Source::Constant(name));
            data = self.graph.union(data, member);
        }
        let identity = self.contents_of(buffer, identity);
        let data = self.graph.unknown(graph::Origin::Load, data, identity);
        let mut leaves = resources
            .clone()
            .filter(|index| matches!(self.resources[*index].origin, Origin::Leaf { .. }))
            .collect::<Vec<_>>()
            .into_iter();
        let contents = self.names.types.contents(ty);
        let value = match resources.clone().next() {
            None if !contents.open && contents.numbers == 0 => Value::UNDEFINED,
            None => Value::Whole(data),
            Some(only) if leaves.len() == 0 => Value::Whole(self.handle(only)),
            Some(_) => {
                let block =
                    self.names.types.resource(ty).filter(|_| leaves.len() < resources.len());
                self.holder(block.map_or(ty, |block| block.element), data, &mut leaves)
            }
        };
        if doubtful { value.map(&mut ScalarValue::weak) } else { value }
    }

    fn handle(&mut self, resource: ResourceId) -> ScalarValue {
        // The name, unlike the number, stays when other resources are declared or removed.
        let name = Symbol::of(&self.resources[resource].name);
        let identity = self.contents_of(Some(resource), Salt::Resource.mix(name.bits()));
        let handle = ScalarValue::varying(self.graph.source(self.whole_of(resource)), identity);
        if self.resources[resource].ty.can_have_counter() || self.texture_behind(resource).is_some()
        {
            ScalarValue { known: Known::Counted(resource), ..handle }
        } else {
            handle
        }
    }

    /// A struct or an array whose resources are these leaves and whose numbers are `data`.
    fn holder(
        &mut self,
        ty: Type,
        data: ScalarValue,
        leaves: &mut impl Iterator<Item = ResourceId>,
    ) -> Value {
        if self.names.types.contents(ty).resources == 0 {
            return Value::Whole(data);
        }
        if let Type::Resource(_) = ty {
            return leaves.next().map_or(Value::FOLDABLE, |leaf| Value::Whole(self.handle(leaf)));
        }
        let Some((_, length)) = self.part_type(ty, 0) else {
            let element = self.names.types.array(ty).map_or(Type::Void, |(element, _)| element);
            return Value::Every(self.holder(element, data, leaves).into());
        };
        let mut part = |index| {
            self.holder(
                self.part_type(ty, index).map_or(Type::Void, |(part, _)| part),
                data.piece(index),
                leaves,
            )
        };
        Value::Parts((0..length).map(&mut part).collect())
    }
}
