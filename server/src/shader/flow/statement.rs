//! Runs statements, each only where it can be reached.

use std::mem::{replace, take};

use super::Flow;
use super::graph::{Edge, Origin};
use super::identity::Salt;
use super::state::{Local, RESULT, State};
use super::value::{Typed, Value};
use crate::shader::names::Entity;
use crate::shader::types::{Length, Type};
use crate::syntax::{self, BinaryOperator, Case, Expression, Qualifiers, Statement, TypeName};

impl Flow<'_, '_> {
    pub(super) fn execute(&mut self, statement: &Statement) {
        if self.frame.state.reached {
            self.deeper(|this| this.run_statement(statement));
        }
    }

    fn run_statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Block(statements) => {
                self.scoped(|this| statements.iter().for_each(|statement| this.execute(statement)))
            }
            Statement::For(parts) => {
                let run = |this: &mut Self| parts.iter().for_each(|part| this.execute(part));
                // Until HLSL 2021, the counter lives on after its loop.
                if self.is_before_2021() { run(self) } else { self.scoped(run) }
            }
            Statement::Expression(expression) => {
                // A lone unknown name is a macro, and may stand for a `return`.
                if self.evaluate(expression).ty == Type::Unknown
                    && matches!(expression, Expression::Name(_))
                {
                    self.doubt_path();
                    self.frame.jumps.returns += 1;
                }
            }
            Statement::Locals(name, locals) => self.declare_locals(name, locals),
            Statement::Typedef(name, locals) => {
                self.frame.scope = self.names.new_scope(self.frame.scope);
                for local in locals {
                    let ty = self.local_type(name, local);
                    self.names.bind(self.frame.scope, local.name, Entity::Type(ty));
                }
            }
            Statement::If(condition, then, otherwise) => {
                let condition = self.condition(condition);
                self.branch(condition, |this, holds| {
                    if let Some(arm) = if holds { Some(then) } else { otherwise.as_ref() } {
                        this.scoped(|this| this.execute(arm));
                    }
                });
            }
            Statement::Loop(repeated) if self.is_experiment() => self.repeat_exactly(repeated),
            Statement::Loop(repeated) => self.repeat(repeated),
            Statement::Switch(selector, cases) => self.scoped(|this| this.switch(selector, cases)),
            Statement::Return(value) => self.leave_function(value.as_ref()),
            Statement::Break => {
                self.frame.jumps.breaks += 1;
                self.frame.broken.push(take(&mut self.frame.state));
            }
            Statement::Continue => {
                self.frame.jumps.continues += 1;
                self.frame.continued.push(take(&mut self.frame.state));
            }
            Statement::Discard => self.discard(),
            Statement::Opaque(names) => self.opaque(names),
        }
    }

    /// The effect of leaving the shader. Its term tells it from the effects in another arm.
    pub(super) fn discard(&mut self) {
        let marker = self.graph.unknown(Origin::Load, Edge::NONE, Salt::Discard.mix(0));
        self.effect(marker.edge);
        self.record(marker.identity, &[]);
        self.end_run();
    }

    pub(super) fn scoped(&mut self, run: impl FnOnce(&mut Self)) {
        let (locals, scope) = (self.frame.locals.len(), self.frame.scope);
        run(self);
        self.frame.forget_locals(locals);
        self.frame.scope = scope;
    }

    fn local_type(&mut self, name: &TypeName, local: &syntax::Local) -> Type {
        let element = self.resolve(name);
        local.dimensions.iter().rev().fold(element, |element, dimension| {
            let length = dimension
                .as_ref()
                .and_then(|length| self.evaluate(length).value.first().as_constant());
            self.names.types.array_of(element, length.map_or(Length::Unknown, Length::of))
        })
    }

    fn declare_locals(&mut self, name: &TypeName, locals: &[syntax::Local]) {
        let persists =
            name.qualifiers.has(Qualifiers::STATIC) && !name.qualifiers.has(Qualifiers::CONST);
        for local in locals {
            self.steps += self.frame.locals.len() / 32;
            let ty = self.local_type(name, local);
            let mut value =
                local.value.as_ref().map_or(Value::UNDEFINED, |value| self.initializer(value, ty));
            if persists {
                value = Value::Whole(self.forget_value(&value));
            }
            let ty = self.with_length_of(ty, &value);
            self.hold_in_variable(&value);
            self.frame.declare(Local { name: Some(local.name), ty, persists }, value);
        }
    }

    pub(super) fn leave_function(&mut self, value: Option<&Expression>) {
        let value = value.map(|value| self.initializer(value, self.frame.locals[RESULT].ty));
        self.frame.jumps.returns += 1;
        let mut state = take(&mut self.frame.state);
        if state.reached {
            let parameters =
                self.frame.instance.map_or(0, |id| self.names.instance(id).parameters.len());
            state.variables.resize(parameters + 2, Value::UNDEFINED);
            state.variables[RESULT] = value.unwrap_or(Value::UNDEFINED);
            self.frame.returned.push(state);
        }
    }

    fn switch(&mut self, selector: &Expression, cases: &[Case]) {
        let selector = self.evaluate(selector);
        let (approach, outer_broken) = (self.frame.approach(), take(&mut self.frame.broken));
        let mut entries = Vec::with_capacity(cases.len());
        for case in cases {
            entries.push(case.label.as_ref().map(|label| self.enter_case(&selector, label)));
        }
        let mut unmatched = take(&mut self.frame.state);
        for (case, entry) in cases.iter().zip(entries) {
            let fallen = take(&mut self.frame.state);
            self.frame.state = self.merge(fallen, entry.unwrap_or_else(|| take(&mut unmatched)));
            case.body.iter().for_each(|statement| self.execute(statement));
        }
        let mut exits = replace(&mut self.frame.broken, outer_broken);
        exits.push(replace(&mut self.frame.state, unmatched));
        self.merge_jumps(exits);
        self.frame.jumps.breaks = approach.jumps.breaks;
        self.frame.rejoin(approach);
    }

    /// Returns the state in which the case is entered, and goes on where it is not.
    fn enter_case(&mut self, selector: &Typed, label: &Expression) -> State {
        let value = self.evaluate(label);
        let differs = self.operate(BinaryOperator::NotEqual, selector, &value).value.first();
        self.note_turning(label, differs);
        self.fork(differs)
    }
}
