//! The variables of the function being run, and the record of what it does outside itself.

use std::sync::Arc;

use super::Flow;
use super::certainty::Effect;
use super::graph::Edge;
use super::heaps::HeapSite;
use super::paths::{PathId, Turn};
use super::routine::Routine;
use super::value::{ScalarValue, Value};
use crate::shader::ResourceId;
use crate::shader::names::{InstanceId, ScopeId, VariableId};
use crate::shader::types::Type;
use crate::source::Symbol;

/// The first two variables of every frame.
pub(super) const RESULT: usize = 0;
pub(super) const THIS: usize = 1;

/// All that is known at one point of a function. The default is a point that is never reached.
#[derive(Clone, Default)]
pub(super) struct State {
    pub(super) reached: bool,
    /// The branches that lead here from the start of the entry point.
    pub(super) path: PathId,
    pub(super) variables: Vec<Value>,
    /// The static variables that have been written since the start of the entry point.
    pub(super) statics: Vec<(VariableId, Value)>,
}

#[derive(Clone, Copy)]
pub(super) struct Local {
    pub(super) name: Option<Symbol>,
    pub(super) ty: Type,
    /// What is written to it may be seen outside, as with a static local.
    pub(super) persists: bool,
}

/// How many of each jump have been met, which tells whether a statement was left by one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Jumps {
    pub(super) returns: usize,
    pub(super) breaks: usize,
    pub(super) continues: usize,
}

/// The way into a statement, which is also the way out if no jump leaves it.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    path: PathId,
    pub(super) jumps: Jumps,
}

pub(super) struct Frame {
    /// `None` for the frame that calls an entry point or runs an initialiser.
    pub(super) instance: Option<InstanceId>,
    /// The same function, where the flow keeps a trail or makes summaries.
    pub(super) routine: Option<Arc<Routine>>,
    pub(super) scope: ScopeId,
    pub(super) locals: Vec<Local>,
    /// A default argument is being evaluated, which cannot name the locals.
    pub(super) hides_locals: bool,
    pub(super) state: State,
    /// The states at the `return`, `break` and `continue` statements so far.
    pub(super) returned: Vec<State>,
    pub(super) broken: Vec<State>,
    pub(super) continued: Vec<State>,
    pub(super) jumps: Jumps,
    /// This frame calls an entry point whose every write to an output is a store.
    pub(super) stores_outputs: bool,
    pub(super) heap_sites: Vec<HeapSite>,
    pub(super) notes: Notes,
}

/// The static variables as an entry point or an initialiser finds them.
pub(super) struct Statics {
    /// Where the code stands, which decides the initialisers that have run before it.
    pub(super) scope: ScopeId,
    /// Other exports of the library may write and read them.
    pub(super) are_shared: bool,
    /// The first value of each one that has been touched.
    pub(super) found: Vec<(VariableId, Value)>,
}

impl Statics {
    pub(super) fn at(scope: ScopeId) -> Self {
        Self { scope, are_shared: false, found: Vec::new() }
    }

    /// The value of a static variable in `state`, if the variable has been touched.
    pub(super) fn value_in<'s>(&'s self, state: &'s State, id: VariableId) -> Option<&'s Value> {
        let mut all = state.statics.iter().chain(&self.found);
        all.find(|(other, _)| *other == id).map(|(_, value)| value)
    }
}

/// What a function meets, in order, since some of DXC's numbering follows that order.
#[derive(Default)]
pub(super) struct Notes {
    pub(super) touched: Vec<ResourceId>,

    pub(super) counter_needs: Vec<ResourceId>,
    /// The token of each heap's name, and again with each type that the descriptor is read as.
    pub(super) heap_reads: Vec<(usize, Option<Type>)>,
    callees: Vec<Notes>,
}

impl Notes {
    pub(super) fn add_callee(&mut self, callee: Self) {
        let Self { touched, counter_needs, heap_reads, callees } = &callee;
        if touched.len() + counter_needs.len() + heap_reads.len() + callees.len() > 0 {
            self.callees.push(callee);
        }
    }

    pub(super) fn has_counter_needs(&self) -> bool {
        !self.counter_needs.is_empty() || self.callees.iter().any(Self::has_counter_needs)
    }

    /// A function's own notes come before those of its callees.
    pub(super) fn flattened(self) -> Self {
        let (mut all, mut queue) = (Self::default(), std::collections::VecDeque::from([self]));
        while let Some(notes) = queue.pop_front() {
            all.touched.extend(notes.touched);
            all.counter_needs.extend(notes.counter_needs);
            all.heap_reads.extend(notes.heap_reads);
            queue.extend(notes.callees);
        }
        all
    }
}

impl Frame {
    pub(super) fn root(scope: ScopeId) -> Self {
        let unnamed = Local { name: None, ty: Type::Unknown, persists: false };
        Self {
            instance: None,
            routine: None,
            scope,
            locals: vec![unnamed; 2],
            hides_locals: false,
            state: State {
                reached: true,
                variables: vec![Value::UNDEFINED; 2],
                ..State::default()
            },
            returned: Vec::new(),
            broken: Vec::new(),
            continued: Vec::new(),
            jumps: Jumps::default(),
            stores_outputs: false,
            heap_sites: Vec::new(),
            notes: Notes::default(),
        }
    }

    pub(super) fn declare(&mut self, local: Local, value: Value) {
        // A `case` may be entered past a declaration.
        self.state.variables.resize(self.locals.len(), Value::UNDEFINED);
        self.state.variables.push(value);
        self.locals.push(local);
    }

    pub(super) fn forget_locals(&mut self, keep: usize) {
        self.locals.truncate(keep);
        self.state.variables.truncate(keep);
    }

    pub(super) fn variable(&self, slot: usize) -> Value {
        self.state.variables.get(slot).cloned().unwrap_or(Value::UNDEFINED)
    }

    pub(super) fn approach(&self) -> Approach {
        Approach { path: self.state.path, jumps: self.jumps }
    }

    /// After a statement that no jump left, its conditions no longer matter.
    pub(super) fn rejoin(&mut self, approach: Approach) {
        if self.jumps == approach.jumps {
            self.state.path = approach.path;
        }
    }
}

impl Flow<'_, '_> {
    /// Records that something outside the shader depends on `operands` and on getting here.
    pub(super) fn effect(&mut self, operands: Edge) {
        if self.frame.state.reached {
            self.effects.push(Effect { path: self.frame.state.path, operands });
        }
    }

    /// An effect that DXC may or may not keep.
    pub(super) fn possible_effect(&mut self, operands: Edge) {
        self.effect(operands.weak());
    }

    /// Notes that a variable takes this value, which some flags let outlive its last use.
    pub(super) fn hold_in_variable(&mut self, value: &Value) {
        if self.names.options.keeps_variables() {
            let edge = self.gather(value);
            self.possible_effect(edge);
        }
    }

    /// From here on, the code is such that DXC may never reach it.
    pub(super) fn doubt_path(&mut self) {
        let path = &mut self.frame.state.path;
        *path = self.paths.extend(&self.graph, *path, Turn::Straight, Edge::NONE, false);
    }

    /// The dependences of all of a value's parts.
    pub(super) fn gather(&mut self, value: &Value) -> Edge {
        let (mut all, mut last) = (Edge::NONE, Edge::NONE);
        value.for_each(&mut |scalar| {
            self.steps += 1;
            if std::mem::replace(&mut last, scalar.edge) != scalar.edge {
                all = self.graph.union(all, scalar.edge);
            }
        });
        all
    }

    /// Keeps only the dependences. DXC might fold the result, so no use through it is certain.
    pub(super) fn forget_value(&mut self, value: &Value) -> ScalarValue {
        ScalarValue::foldable(self.gather(value))
    }

    /// Lists in `state` every static variable that `other` has written.
    pub(super) fn align_statics(&mut self, state: &mut State, other: &State) {
        self.steps += other.statics.len() * self.statics.found.len() / 8;
        for (id, _) in &other.statics {
            if state.statics.iter().all(|(written, _)| written != id) {
                let found = self.statics.value_in(state, *id).cloned().unwrap_or(Value::UNDEFINED);
                state.statics.push((*id, found));
            }
        }
    }
}
