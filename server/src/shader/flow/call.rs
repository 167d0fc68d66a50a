//! Calls of the unit's own functions and methods.

use std::mem::{replace, take};
use std::sync::Arc;

use super::graph::{Edge, Origin};
use super::intrinsic_table::intrinsic;
use super::state::{Frame, Local, RESULT, THIS};
use super::value::{Known, ScalarValue, Typed, Value};
use super::{Flow, MAX_INLINING_STEPS, Source};
use crate::shader::names::{Call, Entity, InstanceId, Parameter};
use crate::shader::resource_type::is_old_sampling;
use crate::shader::types::Type;
use crate::source::{Symbol, Tokens, word};
use crate::syntax::{Expression, Path, Scalar, Segment};

pub(super) struct Outcome {
    pub(super) result: Typed,
    /// The index and new value of each argument that the function changes.
    pub(super) outputs: Vec<(usize, Typed)>,
    pub(super) this: Option<Value>,
}

impl Outcome {
    /// Position 0 is that of `this`, and the parameters follow.
    pub(super) fn put_out(&mut self, position: usize, value: Value, parameters: &[Parameter]) {
        match position.checked_sub(1) {
            Some(index) => self.outputs.push((index, Typed { value, ty: parameters[index].ty })),
            None => self.this = Some(value),
        }
    }
}

/// What a method is called on.
#[derive(Clone, Copy)]
pub(super) struct Receiver<'r> {
    pub(super) value: &'r Typed,
    /// `None` for a temporary.
    pub(super) expression: Option<&'r Expression>,
}

/// The arguments of a call as written and as evaluated.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'c> {
    pub(super) written: &'c [Expression],
    pub(super) values: &'c [Typed],
}

#[derive(Clone, Copy)]
enum Callee<'c> {
    Function(&'c Path),
    Method(&'c Segment),
}

impl Flow<'_, '_> {
    pub(super) fn call(&mut self, callee: &Path, written: &[Expression]) -> Typed {
        if let (word::SIZEOF, [operand]) = (callee.last.name, written) {
            return self.size_of(operand);
        }
        let (intrinsic, declared) = (intrinsic(callee), self.lookup(callee));
        let names_function = intrinsic.is_some() || matches!(declared, Some(Entity::Functions(_)));
        let ty = if names_function { None } else { self.resolve_path(callee) };
        // An unknown name may be a macro that drops its arguments.
        let is_known = intrinsic.is_some()
            || declared.is_some()
            || ty.is_some()
            || self.names.is_for_fxc() && is_old_sampling(callee.last.name);
        let approach = self.frame.approach();
        if !is_known {
            self.doubt_path();
        }
        let values: Vec<_> = written.iter().map(|argument| self.evaluate(argument)).collect();
        self.frame.rejoin(approach);
        let arguments = Arguments { written, values: &values };
        if let Some((slot, None, ty)) = self.local(callee) {
            let object = Typed { value: self.frame.variable(slot), ty };
            let name = Expression::Name(Path::of(callee.last.name));
            return self.call_operator(
                "operator()",
                Receiver { value: &object, expression: Some(&name) },
                arguments,
            );
        }
        if let Some(Entity::Functions(overloads)) = declared {
            let this = Typed { value: self.frame.variable(THIS), ty: self.frame.locals[THIS].ty };
            let name = Expression::Name(Path::of(word::THIS));
            let receiver = Receiver { value: &this, expression: Some(&name) };
            let intrinsic =
                intrinsic.filter(|_| values.iter().all(|value| value.ty.as_numeric().is_some()));
            if let Some(result) = self.call_overloaded(
                overloads,
                Callee::Function(callee),
                receiver,
                arguments,
                intrinsic.is_some(),
            ) {
                return result;
            }
            if intrinsic.is_none() {
                let edge = self.mentioned(vec![callee.last.name], Vec::new());
                self.possible_effect(edge);
            }
        }
        if let Some(intrinsic) = intrinsic {
            let result = self.intrinsic(intrinsic, callee.last.name, arguments);
            self.note_clamp(intrinsic, arguments, &result);
            return result;
        }
        match (ty, &values[..]) {
            (None, [sampler, others @ ..])
                if self.names.is_for_fxc() && is_old_sampling(callee.last.name) =>
            {
                self.sample_through(sampler, others)
            }
            (Some(ty), [only]) => Typed { value: self.convert(only, ty), ty },
            (Some(ty), _) => Typed { value: self.assemble(&values, ty), ty },
            (None, _) => {
                let (named, anything) = (
                    self.mentioned(vec![callee.last.name], Vec::new()),
                    self.graph.source(Source::Undeclared),
                );
                let edge = self.graph.union(named, anything);
                self.unknown_call(edge, arguments)
            }
        }
    }

    fn size_of(&mut self, operand: &Expression) -> Typed {
        let named =
            if let Expression::Name(path) = operand { self.resolve_path(path) } else { None };
        let ty = named.unwrap_or_else(|| self.type_of(operand));
        let size = self.names.types.measure(ty).map(|measure| measure.stride as f64);
        Typed::whole(ScalarValue::folded(size), Type::scalar(Scalar::Uint))
    }

    /// A function that we cannot see may do anything with its arguments, or nothing.
    pub(super) fn unknown_call(&mut self, more: Edge, arguments: Arguments<'_>) -> Typed {
        let given = self.gather(&Value::Parts(
            arguments.values.iter().map(|argument| argument.value.clone()).collect(),
        ));
        let result = ScalarValue::foldable(self.graph.union(given, more));
        self.possible_effect(result.edge);
        for (written, argument) in arguments.written.iter().zip(arguments.values) {
            if self.is_local_place(written) {
                self.assign_to(written, &Typed::whole(result, argument.ty));
            }
        }
        Typed::whole(result, Type::Unknown)
    }

    pub(super) fn is_local_place(&mut self, mut expression: &Expression) -> bool {
        loop {
            expression = match expression {
                Expression::Name(path) => {
                    return self
                        .local(path)
                        .is_some_and(|(.., ty)| self.names.types.contents(ty).resources == 0);
                }
                Expression::Member(base, ..) => base,
                Expression::Index(parts) => &parts[0],
                _ => return false,
            };
        }
    }

    pub(super) fn assign_to(&mut self, target: &Expression, value: &Typed) {
        let place = self.place(target);
        self.write(&place, value);
    }

    pub(super) fn call_operator(
        &mut self,
        name: &str,
        receiver: Receiver<'_>,
        arguments: Arguments<'_>,
    ) -> Typed {
        self.call_member(&Segment { name: Symbol::of(name), arguments: None }, receiver, arguments)
    }

    /// Calls a method of a struct.
    pub(super) fn call_member(
        &mut self,
        name: &Segment,
        receiver: Receiver<'_>,
        arguments: Arguments<'_>,
    ) -> Typed {
        if self.names.is_for_fxc()
            && self.names.is_interface(receiver.value.ty)
            && let Some(result) = self.call_through_interface(name, receiver, arguments)
        {
            return result;
        }
        let scope = self.names.record_scope(receiver.value.ty);
        if let Some(Entity::Functions(overloads)) =
            scope.and_then(|scope| self.names.member(scope, name.name))
            && let Some(result) =
                self.call_overloaded(overloads, Callee::Method(name), receiver, arguments, false)
        {
            return result;
        }
        let (object, members) =
            (self.gather(&receiver.value.value), self.names.record_tokens(receiver.value.ty));
        let mentioned = if members.is_some() {
            self.mentioned(Vec::new(), Vec::from_iter(members))
        } else {
            Edge::NONE
        };
        let edge = self.graph.union(object, mentioned);
        let result = self.unknown_call(edge, arguments);
        if let Some(object) = receiver.expression.filter(|object| self.is_local_place(object)) {
            self.assign_to(object, &Typed { ty: receiver.value.ty, ..result.clone() });
        }
        result
    }

    /// `None` if no overload fits, or if `only_exact` and none fits without conversions.
    fn call_overloaded(
        &mut self,
        overloads: u32,
        callee: Callee<'_>,
        receiver: Receiver<'_>,
        arguments: Arguments<'_>,
        only_exact: bool,
    ) -> Option<Typed> {
        let (name, callee) = match callee {
            Callee::Function(path) => (&path.last, Some(path)),
            Callee::Method(name) => (name, None),
        };
        let given = self.template_arguments(name);
        let types: Vec<_> = arguments.values.iter().map(|argument| argument.ty).collect();
        self.steps += self.names.overloads(overloads).len();
        let call =
            Call { overloads, callee, scope: self.frame.scope, given: &given, types: &types };
        let (mut candidates, is_exact) = self.names.choose(call);
        // HLSL has no recursion, so a function that seems to call itself means another.
        let callers = self.running.split_last().map_or(&[][..], |(_, callers)| callers);
        if self.summarizer.is_some() && candidates.iter().any(|it| callers.contains(it)) {
            self.give_up();
        }
        candidates.retain(|candidate| !self.running.contains(candidate));
        self.steps += self.running.len() / 8;
        if only_exact && !is_exact {
            return None;
        }
        self.note_call(name.name, arguments.written, &candidates);
        self.call_any(&candidates, receiver, arguments)
    }

    fn call_any(
        &mut self,
        candidates: &[InstanceId],
        receiver: Receiver<'_>,
        arguments: Arguments<'_>,
    ) -> Option<Typed> {
        let (first, others) = match candidates {
            [] => return None,
            [only] => return Some(self.call_instance(*only, receiver, arguments)),
            _ => candidates.split_at(candidates.len() / 2),
        };
        let ([left, right], choice) = self.branch(ScalarValue::FOLDABLE, |this, holds| {
            this.call_any(if holds { first } else { others }, receiver, arguments)
        });
        let (left, right) = (left??, right??);
        Some(if left.ty == right.ty {
            Typed { value: self.join_values(&left.value, &right.value, choice), ty: left.ty }
        } else {
            Typed::whole(
                self.forget_value(&Value::Parts([left.value, right.value].into())),
                Type::Unknown,
            )
        })
    }

    fn call_instance(
        &mut self,
        instance: InstanceId,
        receiver: Receiver<'_>,
        arguments: Arguments<'_>,
    ) -> Typed {
        if !self.frame.state.reached {
            return Typed { value: Value::FOLDABLE, ty: self.names.instance(instance).result };
        }
        if self.names.instance(instance).body.is_none() {
            let object = self.gather(&receiver.value.value);
            let result = self.unknown_call(object, arguments).value.first();
            // A library's import is opaque to DXC too.
            let moment = self.moment();
            let result = self.graph.unknown(Origin::Load, result.edge, moment);
            return Typed::whole(result, self.names.instance(instance).result);
        }
        let given = self.pass(instance, Some(&receiver.value.value), arguments.values);
        let outcome = match self.summarizer {
            Some(_) => self.call_summary(instance, &given),
            None => self.run_function(instance, given),
        };
        for (index, value) in &outcome.outputs {
            if let Some(target) = arguments.written.get(*index) {
                self.assign_to(target, value);
            }
        }
        if let Some((value, object)) = outcome.this.zip(receiver.expression) {
            self.assign_to(object, &Typed { value, ty: receiver.value.ty });
        }
        outcome.result
    }

    /// The value of `this`, and then that of each parameter.
    pub(super) fn pass(
        &mut self,
        id: InstanceId,
        this: Option<&Value>,
        arguments: &[Typed],
    ) -> Vec<Value> {
        let instance = self.names.instance(id);
        let (count, scope) = (instance.parameters.len(), instance.scope);
        let mut given = Vec::with_capacity(count + 2);
        given.push(this.filter(|_| instance.owner.is_some()).cloned().unwrap_or(Value::UNDEFINED));
        for index in 0..count {
            let parameter = self.names.instance(id).parameters[index].clone();
            let value = match (arguments.get(index), parameter.default) {
                _ if !parameter.is_input => Value::UNDEFINED,
                (Some(argument), _) => {
                    self.note_copy(argument);
                    self.convert(argument, parameter.ty)
                }
                (None, Some(tokens)) => self.default_argument(tokens, parameter.ty, scope),
                (None, None) => Value::FOLDABLE,
            };
            self.hold_in_variable(&value);
            given.push(value);
        }
        given
    }

    /// Inlines a function. `given` is as [`Self::pass`] makes it.
    pub(super) fn run_function(&mut self, id: InstanceId, given: Vec<Value>) -> Outcome {
        let instance = self.names.instance(id);
        let (tokens, result_type) = (instance.body.clone().unwrap_or_default(), instance.result);
        let mut frame = Frame { instance: Some(id), ..Frame::root(instance.scope) };
        (frame.locals[RESULT].ty, frame.locals[THIS].ty) =
            (result_type, instance.owner.unwrap_or(Type::Unknown));
        let mut given = given.into_iter();
        let this = given.next().unwrap_or(Value::UNDEFINED);
        frame.state.variables[THIS] = this.clone();
        let mut outputs = vec![(THIS, this)];
        for (parameter, value) in instance.parameters.iter().zip(given) {
            outputs.extend(parameter.is_output.then(|| (frame.locals.len(), value.clone())));
            // DXC keeps every store to an output of the stage, even one that is overwritten.
            let persists = parameter.is_output && self.frame.stores_outputs;
            frame.declare(Local { name: parameter.name, ty: parameter.ty, persists }, value);
        }
        let start = self.frame.state.path;
        (frame.state.path, frame.state.statics) = (start, take(&mut self.frame.state.statics));
        let caller = replace(&mut self.frame, frame);
        self.run_body(id, tokens, &outputs);
        let mut callee = replace(&mut self.frame, caller);
        self.frame.state.statics = take(&mut callee.state.statics);
        self.frame.notes.add_callee(take(&mut callee.notes));

        let is_sure = self.paths.is_sure(start, callee.state.path);
        let output = |slot| match callee.variable(slot) {
            value if is_sure => value,
            value => value.map(&mut ScalarValue::weak),
        };
        let result = Typed { value: output(RESULT), ty: result_type };
        let mut outcome = Outcome { result, outputs: Vec::new(), this: None };
        for (slot, _) in
            outputs.iter().filter(|(slot, before)| !callee.variable(*slot).is_same(before))
        {
            outcome.put_out(slot - THIS, output(*slot), &self.names.instance(id).parameters);
        }
        outcome
    }

    /// Runs the function of the current frame. `outputs` are the slots that its caller gets back.
    fn run_body(&mut self, id: InstanceId, tokens: Tokens, outputs: &[(usize, Value)]) {
        let is_skipped = self.run.is_none()
            && self.summarizer.is_none()
            && !self.inlined.insert(id)
            && self.steps + self.graph.work > MAX_INLINING_STEPS;
        self.has_skipped_call |= is_skipped;
        let is_doubtful = self.names.source.is_doubtful(&tokens);
        if is_doubtful {
            self.doubt_path();
        }
        if self.trail.is_some() || self.summarizer.is_some() {
            self.frame.routine = self.routine(id);
        }
        // A malformed body is asked for again, so that this unit reports it too.
        let body = self.frame.routine.as_ref().map(|it| Arc::clone(&it.body));
        let body = body.filter(|it| it.is_ok()).or_else(|| self.names.body(id));
        let statement = body.as_deref().and_then(|body| body.as_ref().ok()).filter(|_| !is_skipped);
        if let Some(statement) = statement {
            self.frame.heap_sites = self.heap_sites(&tokens, statement);
            self.running.push(id);
            self.execute(statement);
            self.running.pop();
        }
        let returned = take(&mut self.frame.returned);
        self.merge_jumps(returned);
        if is_doubtful || statement.is_none() {
            self.assume_anything(tokens, outputs);
        }
    }

    /// Ends a function that was not followed, or not with certainty: it may use all that it names and is given.
    fn assume_anything(&mut self, tokens: Tokens, outputs: &[(usize, Value)]) {
        let variables = Value::Parts(self.frame.state.variables.iter().cloned().collect());
        let (given, named) = (self.gather(&variables), self.mentioned_in_body(tokens));
        let edge = self.graph.union(given, named);
        self.possible_effect(edge);
        for slot in outputs.iter().map(|(slot, _)| *slot).chain([RESULT]) {
            let is_absent = slot == THIS && self.frame.locals[THIS].ty == Type::Unknown;
            if let Some(variable) = self.frame.state.variables.get_mut(slot).filter(|_| !is_absent)
            {
                *variable = Value::Whole(ScalarValue::foldable(edge));
            }
        }
    }

    /// Vulkan gives a counter to every buffer that is passed or copied.
    pub(super) fn note_copy(&mut self, copied: &Typed) {
        if let Value::Whole(ScalarValue { known: Known::Counted(resource), .. }) = copied.value {
            self.frame.notes.counter_needs.push(resource);
        }
    }
}
