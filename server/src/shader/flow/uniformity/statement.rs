//! Walks statements. A variable that a branch assigns varies as its condition does.

use std::mem::{replace, take};

use super::spread::{Degree, Level, Spread};
use super::{Outcome, Walker};
use crate::source::{Symbol, word};
use crate::syntax::{BinaryOperator, Case, Expression, Loop, Statement};

/// The variable that holds a function's result.
const RESULT: Symbol = word::RETURN;

/// The default is a point that is never reached.
#[derive(Clone, Default)]
pub(super) struct State {
    is_reached: bool,
    pub(super) locals: Vec<(Symbol, Spread)>,
    /// A condition on the way here may have left only lanes that agree.
    pub(super) is_narrowed: bool,
    /// The conditions on the way here from the start of the function.
    control: Level,
}

/// The states that wait at the end of a function, of a loop or `switch`, and of a loop's body.
#[derive(Default)]
pub(super) struct Exits {
    returned: State,
    broken: State,
    continued: State,
}

impl State {
    pub(super) fn start(mut locals: Vec<(Symbol, Spread)>, is_narrowed: bool) -> Self {
        locals.push((RESULT, Spread::default()));
        Self { is_reached: true, locals, is_narrowed, control: Level::default() }
    }

    fn merge(&mut self, other: Self, condition: Level) {
        if !self.is_reached {
            *self = other;
        } else if other.is_reached {
            self.locals.truncate(other.locals.len());
            for ((_, own), (_, theirs)) in self.locals.iter_mut().zip(&other.locals) {
                *own = own.merge(theirs, condition);
            }
            self.is_narrowed &= other.is_narrowed;
            self.control = self.control.join(other.control);
        }
    }

    /// Joins the lanes that have jumped to one place.
    fn gather(&mut self, other: Self) {
        let condition = self.control.join(other.control);
        self.merge(other, condition);
    }
}

impl Walker<'_, '_> {
    pub(super) fn run_body(&mut self, body: &Statement) -> Outcome {
        let count = self.state.locals.len();
        self.execute(body);
        self.exits.returned.gather(take(&mut self.state));
        let locals = take(&mut self.exits.returned).locals.into_iter().take(count);
        let mut values = Vec::from_iter(locals.map(|(_, value)| value));
        (values.pop().unwrap_or_default(), values)
    }

    fn execute(&mut self, statement: &Statement) {
        if self.state.is_reached {
            self.deeper(|this| this.run_statement(statement));
        }
    }

    fn scoped(&mut self, work: impl FnOnce(&mut Self)) {
        let count = self.state.locals.len();
        work(self);
        self.state.locals.truncate(count);
    }

    fn run_statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Block(all) => self.scoped(|this| all.iter().for_each(|it| this.execute(it))),
            Statement::For(parts) => {
                self.scoped(|this| parts.iter().for_each(|it| this.execute(it)))
            }
            Statement::Expression(expression) => _ = self.evaluate(expression),
            Statement::Locals(_, locals) => {
                for local in locals {
                    let value =
                        local.value.as_ref().map(|it| self.evaluate(it)).unwrap_or_default();
                    self.state.locals.push((local.name, value));
                }
            }
            Statement::If(condition, then, otherwise) => {
                self.branch(condition, |this, holds| {
                    if let Some(arm) = if holds { Some(then) } else { otherwise.as_ref() } {
                        this.scoped(|this| this.execute(arm));
                    }
                });
            }
            Statement::Loop(repeated) => self.repeat(repeated),
            Statement::Switch(selector, cases) => self.switch(selector, cases),
            Statement::Return(value) => {
                if let Some(value) = value {
                    let value = self.evaluate(value);
                    let value = self.stamped(&value);
                    let result = self.state.locals.iter_mut().find(|(name, _)| *name == RESULT);
                    result.into_iter().for_each(|(_, result)| *result = value.clone());
                }
                self.exits.returned.gather(take(&mut self.state));
            }
            Statement::Break => self.exits.broken.gather(take(&mut self.state)),
            Statement::Continue => self.exits.continued.gather(take(&mut self.state)),
            Statement::Discard | Statement::Typedef(..) | Statement::Opaque(_) => {}
        }
    }

    /// Returns the level of the condition.
    pub(super) fn branch(
        &mut self,
        code: &Expression,
        mut arm: impl FnMut(&mut Self, bool),
    ) -> Level {
        let condition = self.evaluate(code).whole();
        if let Some(holds) = self.trail.constant(self.function, code) {
            arm(self, holds);
            return Level::default();
        }
        self.steps += self.state.locals.len() / 4;
        let (before, outer) = (self.state.clone(), self.state.control);
        let mut run = |this: &mut Self, holds: bool| {
            this.state.control = outer.join(condition);
            if condition.narrows_if == Some(holds) {
                this.state.is_narrowed = true;
                this.equate(code);
            }
            arm(this, holds);
        };
        run(self, true);
        let first = replace(&mut self.state, before);
        run(self, false);
        let both_go_on = first.is_reached && self.state.is_reached;
        self.state.merge(first, condition);
        if both_go_on {
            self.state.control = outer;
        }
        condition
    }

    /// Where a variable is found equal to a uniform value, it is uniform.
    fn equate(&mut self, condition: &Expression) {
        let Expression::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, sides) = condition
        else {
            return;
        };
        let values = [0, 1].map(|side| self.evaluate(&sides[side]));
        for side in (0..2).filter(|side| values[1 - side].whole().degree == Degree::Uniform) {
            let uniform = values[side].map(&|it| Level { degree: Degree::Uniform, ..it });
            self.write(&sides[side], uniform);
        }
    }

    /// Lanes that are still in a loop have all gone round as often, so its condition makes nothing
    /// vary inside it.
    fn repeat(&mut self, repeated: &Loop) {
        let outer = (take(&mut self.exits.broken), take(&mut self.exits.continued));
        let (control, is_narrowed) = (self.state.control, self.state.is_narrowed);
        let mut left = State::default();
        for _ in 0..2 {
            self.steps += self.state.locals.len() / 4;
            let condition = repeated.condition.as_ref().map(|it| self.evaluate(it).whole());
            left.merge(self.state.clone(), condition.unwrap_or_default().doubted());
            self.scoped(|this| this.execute(&repeated.body));
            let continued = take(&mut self.exits.continued);
            self.state.gather(continued);
            (self.state.control, self.state.is_narrowed) = (control, is_narrowed);
            repeated.step.iter().for_each(|step| _ = self.evaluate(step));
        }
        let broken = replace(&mut self.exits.broken, outer.0);
        let condition = broken.control.doubted();
        self.state.merge(left, Level::default());
        self.state.merge(broken, condition);
        (self.state.control, self.state.is_narrowed) = (control, is_narrowed);
        self.exits.continued = outer.1;
    }

    fn switch(&mut self, selector: &Expression, cases: &[Case]) {
        let condition = self.evaluate(selector).whole();
        let (outer, before) = (take(&mut self.exits.broken), take(&mut self.state));
        let is_narrowed = before.is_narrowed || condition.degree != Degree::Uniform;
        let entered =
            State { control: before.control.join(condition), is_narrowed, ..before.clone() };
        for case in cases {
            self.steps += entered.locals.len() / 4;
            self.state.merge(entered.clone(), condition);
            case.body.iter().for_each(|it| self.execute(it));
        }
        let broken = replace(&mut self.exits.broken, outer);
        self.state.gather(broken);
        if cases.iter().all(|it| it.label.is_some()) {
            self.state.merge(entered, condition);
        }
        self.state.locals.truncate(before.locals.len());
        (self.state.control, self.state.is_narrowed) = (before.control, before.is_narrowed);
    }
}
