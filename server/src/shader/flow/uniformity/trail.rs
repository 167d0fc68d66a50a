//! What the flow of values has found out about the code, so that a second pass needs no types.
//!
//! Code is known by its address and the function that it is run as, since the instances of a
//! template share one body.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::shader::flow::Flow;
use crate::shader::flow::value::{ScalarValue, Typed};
use crate::shader::names::InstanceId;
use crate::shader::types::{Length, Type};
use crate::source::Symbol;
use crate::syntax::Expression;

type Code = (Option<InstanceId>, *const Expression);

#[derive(Default)]
pub(in crate::shader::flow) struct Trail {
    /// By a call's arguments and name. `None` where several functions may be meant.
    calls: FxHashMap<(Code, Symbol), Option<InstanceId>>,
    /// The indices into arrays of descriptors, or into heaps, that are not constant.
    indices: FxHashSet<Code>,
    /// The names such as `a` and `xy` that a function has used for a struct's field.
    fields: FxHashSet<(Option<InstanceId>, Symbol)>,
    /// The value of each condition, if it was always the same constant.
    conditions: FxHashMap<Code, Option<bool>>,
}

impl Trail {
    pub(super) fn has_indices(&self) -> bool {
        !self.indices.is_empty()
    }

    pub(super) fn picks_descriptor(&self, function: InstanceId, index: &Expression) -> bool {
        self.indices.contains(&(Some(function), index))
    }

    /// The outer `None` stands for a call of no function of the unit.
    pub(super) fn callee(
        &self,
        function: InstanceId,
        name: Symbol,
        arguments: &[Expression],
    ) -> Option<Option<InstanceId>> {
        self.calls.get(&((Some(function), arguments.as_ptr()), name)).copied()
    }

    pub(super) fn names_field(&self, function: InstanceId, name: Symbol) -> bool {
        self.fields.contains(&(Some(function), name))
    }

    pub(super) fn constant(&self, function: InstanceId, condition: &Expression) -> Option<bool> {
        *self.conditions.get(&(Some(function), condition))?
    }
}

impl Flow<'_, '_> {
    pub(in crate::shader::flow) fn note_call(
        &mut self,
        name: Symbol,
        arguments: &[Expression],
        candidates: &[InstanceId],
    ) {
        let Some((trail, first)) = self.trail.as_mut().zip(candidates.first()) else { return };
        let only = Some(*first).filter(|_| candidates.len() == 1);
        let known = trail.calls.entry(((self.frame.instance, arguments.as_ptr()), name));
        known.and_modify(|known| *known = known.filter(|_| *known == only)).or_insert(only);
    }

    pub(in crate::shader::flow) fn note_condition(
        &mut self,
        code: &Expression,
        value: ScalarValue,
    ) {
        let Some(trail) = &mut self.trail else { return };
        let constant = value.as_constant().map(|it| it != 0.0);
        let known = trail.conditions.entry((self.frame.instance, code));
        known.and_modify(|known| *known = known.filter(|_| *known == constant)).or_insert(constant);
    }

    pub(in crate::shader::flow) fn note_field(&mut self, name: Symbol) {
        self.trail.iter_mut().for_each(|it| _ = it.fields.insert((self.frame.instance, name)));
    }

    /// `array` is `None` for a heap.
    pub(in crate::shader::flow) fn note_index(
        &mut self,
        array: Option<Type>,
        code: &Expression,
        index: &Typed,
    ) {
        let types = &self.names.types;
        let holds_descriptors = |ty: Type| {
            types.array(ty).is_some_and(|(_, length)| length != Length::Known(1))
                && matches!(types.innermost(ty).0, Type::Resource(_))
        };
        if let Some(trail) = &mut self.trail
            && self.frame.state.reached
            && array.is_none_or(holds_descriptors)
            && index.value.first().as_constant().is_none()
        {
            trail.indices.insert((self.frame.instance, code));
        }
    }
}
