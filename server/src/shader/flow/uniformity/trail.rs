//! What the flow of values has found out about the code, so that a second pass needs no types.
//!
//! Code is known by its address and that of the routine that it is run as, since the instances of a
//! template share one body.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::shader::flow::Flow;
use crate::shader::flow::routine::Routine;
use crate::shader::flow::value::{ScalarValue, Typed};
use crate::shader::names::{InstanceId, Storage, VariableId};
use crate::shader::types::{Length, Type};
use crate::source::{Symbol, mix};
use crate::syntax::Expression;

type Code = (usize, usize);
/// `None` where several functions may be meant.
type Callee = Option<Arc<Routine>>;

fn code(routine: &Routine, expression: *const Expression) -> Code {
    (routine.address(), expression.addr())
}

#[derive(Default)]
pub(in crate::shader::flow) struct Trail {
    /// By a call's arguments and name.
    calls: FxHashMap<(Code, Symbol), Callee>,
    /// The indices into arrays of descriptors, or into heaps, that are not constant.
    indices: FxHashSet<Code>,
    /// The names such as `a` and `xy` that a routine has used for a struct's field.
    fields: FxHashSet<(usize, Symbol)>,
    /// The static variables that a routine has named.
    statics: FxHashSet<(usize, Symbol)>,
    /// The value of each condition, if it was always the same constant.
    conditions: FxHashMap<Code, Option<bool>>,
}

/// The trail of an entry point's own flow, and those of the summaries below it.
pub(in crate::shader::flow) struct Trails {
    own: Trail,
    summarized: FxHashMap<usize, Summarized>,
}

/// The trails of one routine, which has a summary for each shape of its arguments.
#[derive(Default)]
struct Summarized {
    /// The sum of the summaries' keys.
    keys: u64,
    trails: SmallVec<[Arc<Trail>; 2]>,
    merged: OnceCell<Box<Trail>>,
}

impl Trails {
    pub(in crate::shader::flow) fn new(own: Trail) -> Self {
        Self { own, summarized: FxHashMap::default() }
    }

    /// Adds the trail of the summary with this key.
    pub(in crate::shader::flow) fn add(&mut self, trail: Arc<Trail>, routine: &Routine, key: u64) {
        let known = self.summarized.entry(routine.address()).or_default();
        known.keys = known.keys.wrapping_add(key);
        known.trails.push(trail);
    }

    pub(super) fn of(&self, routine: &Routine) -> &Trail {
        match self.summarized.get(&routine.address()) {
            None => &self.own,
            Some(Summarized { trails, .. }) if trails.len() == 1 => &trails[0],
            Some(Summarized { trails, merged, .. }) => merged.get_or_init(|| {
                let mut all = Box::<Trail>::default();
                trails.iter().for_each(|it| all.merge(it));
                all
            }),
        }
    }

    /// Stands for all that they say of a routine and its callees, if summaries say it all.
    pub(super) fn digest(
        &self,
        routine: usize,
        known: &mut FxHashMap<usize, Option<u64>>,
    ) -> Option<u64> {
        if let Some(digest) = known.get(&routine) {
            return *digest;
        }
        let Summarized { keys, trails, .. } = self.summarized.get(&routine)?;
        known.insert(routine, None);
        let mut callees = trails.iter().flat_map(|it| it.calls.values().flatten());
        let add =
            |sum: u64, it: &Arc<Routine>| Some(sum.wrapping_add(self.digest(it.address(), known)?));
        let digest = callees.try_fold(0, add).map(|sum| mix(*keys, sum));
        known.insert(routine, digest);
        digest
    }
}

impl Trail {
    pub(in crate::shader::flow) fn has_indices(&self) -> bool {
        !self.indices.is_empty()
    }

    pub(super) fn picks_descriptor(&self, function: &Routine, index: &Expression) -> bool {
        self.indices.contains(&code(function, index))
    }

    /// `None` stands for a call of no function of the unit.
    pub(super) fn callee(
        &self,
        function: &Routine,
        name: Symbol,
        arguments: &[Expression],
    ) -> Option<&Callee> {
        self.calls.get(&(code(function, arguments.as_ptr()), name))
    }

    pub(super) fn names_field(&self, function: &Routine, name: Symbol) -> bool {
        self.fields.contains(&(function.address(), name))
    }

    pub(super) fn names_static(&self, function: &Routine, name: Symbol) -> bool {
        self.statics.contains(&(function.address(), name))
    }

    pub(super) fn constant(&self, function: &Routine, condition: &Expression) -> Option<bool> {
        *self.conditions.get(&code(function, condition))?
    }

    fn merge(&mut self, own: &Self) {
        own.calls.iter().for_each(|(call, callee)| self.add_call(*call, callee));
        own.conditions.iter().for_each(|(code, value)| self.add_condition(*code, *value));
        self.indices.extend(&own.indices);
        self.fields.extend(&own.fields);
        self.statics.extend(&own.statics);
    }

    /// The trail of one summary, for the routines that have taken the place of its own and its callees'.
    pub(in crate::shader::flow) fn for_successors(
        &self,
        own: &Routine,
        callees: &FxHashMap<usize, Arc<Routine>>,
    ) -> Self {
        let own = own.address();
        let callee = |old: &Arc<Routine>| Arc::clone(callees.get(&old.address()).unwrap_or(old));
        let calls = self.calls.iter();
        let calls =
            calls.map(|(((_, at), name), it)| (((own, *at), *name), it.as_ref().map(callee)));
        Self {
            calls: calls.collect(),
            indices: self.indices.iter().map(|(_, at)| (own, *at)).collect(),
            fields: self.fields.iter().map(|(_, name)| (own, *name)).collect(),
            statics: self.statics.iter().map(|(_, name)| (own, *name)).collect(),
            conditions: self.conditions.iter().map(|((_, at), it)| ((own, *at), *it)).collect(),
        }
    }

    fn add_call(&mut self, call: (Code, Symbol), callee: &Callee) {
        let address = |it: &Callee| it.as_deref().map(Routine::address);
        let known = self.calls.entry(call).or_insert_with(|| callee.clone());
        if address(known) != address(callee) {
            *known = None;
        }
    }

    fn add_condition(&mut self, code: Code, value: Option<bool>) {
        let known = self.conditions.entry(code).or_insert(value);
        *known = known.filter(|_| *known == value);
    }
}

impl Flow<'_, '_> {
    fn trail_here(&mut self) -> Option<(&mut Trail, &Routine)> {
        self.trail.as_mut().zip(self.frame.routine.as_deref())
    }

    pub(in crate::shader::flow) fn note_call(
        &mut self,
        name: Symbol,
        arguments: &[Expression],
        candidates: &[InstanceId],
    ) {
        let callee = match *candidates {
            _ if self.trail.is_none() || !self.frame.state.reached => return,
            [] => return,
            [only] => self.routine(only),
            _ => None,
        };
        if let Some((trail, routine)) = self.trail_here() {
            trail.add_call((code(routine, arguments.as_ptr()), name), &callee);
        }
    }

    pub(in crate::shader::flow) fn note_condition(
        &mut self,
        condition: &Expression,
        value: ScalarValue,
    ) {
        if let Some((trail, routine)) = self.trail_here() {
            trail.add_condition(code(routine, condition), value.as_constant().map(|it| it != 0.0));
        }
    }

    pub(in crate::shader::flow) fn note_field(&mut self, name: Symbol) {
        if let Some((trail, routine)) = self.trail_here() {
            trail.fields.insert((routine.address(), name));
        }
    }

    pub(in crate::shader::flow) fn note_static(&mut self, id: VariableId) {
        let variable = self.names.variable(id);
        let name = Some(variable.name).filter(|_| variable.storage == Storage::Static);
        if let Some((name, (trail, routine))) = name.zip(self.trail_here()) {
            trail.statics.insert((routine.address(), name));
        }
    }

    /// `array` is `None` for a heap.
    pub(in crate::shader::flow) fn note_index(
        &mut self,
        array: Option<Type>,
        written: &Expression,
        index: &Typed,
    ) {
        let types = &self.names.types;
        let holds_descriptors = |ty: Type| {
            types.array(ty).is_some_and(|(_, length)| length != Length::Known(1))
                && matches!(types.innermost(ty).0, Type::Resource(_))
        };
        if self.frame.state.reached
            && array.is_none_or(holds_descriptors)
            && index.value.first().as_constant().is_none()
            && let Some((trail, routine)) = self.trail_here()
        {
            trail.indices.insert(code(routine, written));
        }
    }
}
