//! The operators that may skip an operand: `&&`, `||` and `?:`.

use super::Flow;

use super::expression::scalar_type;
use super::paths::Choice;
use super::toolchain::Skipping;
use super::value::{ScalarValue, Typed, Value};
use crate::shader::fold;
use crate::shader::types::Type;
use crate::syntax::{BinaryOperator, Expression, Scalar};

impl Flow<'_, '_> {
    pub(super) fn is_before_2021(&self) -> bool {
        self.names.options.language_version.is_some_and(|year| year < 2021)
    }

    /// Like [`Self::branch`], but an operand whose value is not wanted may still be run.
    fn operands<T>(
        &mut self,
        condition: ScalarValue,
        skipping: Skipping,
        mut operand: impl FnMut(&mut Self, bool) -> T,
    ) -> ([Option<T>; 2], Choice) {
        if skipping == Skipping::Always || !self.frame.state.reached {
            return self.branch(condition, operand);
        }
        let values = [true, false].map(|holds| {
            if condition.as_constant().is_none_or(|value| (value != 0.0) == holds) {
                return Some(operand(self, holds));
            }
            let runs = if skipping == Skipping::Never {
                ScalarValue::constant(1.0)
            } else {
                ScalarValue::FOLDABLE
            };
            self.branch(runs, |this, runs| runs.then(|| operand(this, holds)));
            None
        });
        match condition.as_constant() {
            Some(_) => (values, Choice::unconditional([true; 2])),
            None => (values, self.choice_by(condition)),
        }
    }

    /// `&&` or `||` with a scalar on the left.
    pub(super) fn logical(
        &mut self,
        operator: BinaryOperator,
        left: &Typed,
        right: &Expression,
    ) -> Typed {
        let (condition, goes_on) = (self.as_condition(left), operator == BinaryOperator::And);
        let skipping = match self.is_before_2021() {
            true => self.names.options.toolchain.old_logic_skipping(),
            false => Skipping::Always,
        };
        let (arms, _) = self.operands(condition, skipping, |this, holds| {
            (holds == goes_on).then(|| {
                let right = this.evaluate(right);
                if right.width() > 1 {
                    right
                } else {
                    Typed::whole(this.as_condition(&right), Type::scalar(Scalar::Bool))
                }
            })
        });
        let left = Typed::whole(condition, Type::scalar(Scalar::Bool));
        match arms.into_iter().flatten().flatten().next() {
            Some(right) => self.operate(operator, &left, &right),
            None => left,
        }
    }

    pub(super) fn conditional(&mut self, [test, then, otherwise]: &[Expression; 3]) -> Typed {
        let condition = self.evaluate(test);
        if condition.width() > 1 || !self.frame.state.reached {
            let (then, otherwise) = (self.evaluate(then), self.evaluate(otherwise));
            return if then.ty.as_numeric().is_some() || condition.width() > 1 {
                self.select(&condition, &then, &otherwise)
            } else {
                then
            };
        }
        let condition = self.as_condition(&condition);
        self.note_turning(test, condition);
        let skipping = match self.is_before_2021() {
            true => self.names.options.toolchain.old_ternary_skipping(),
            false => Skipping::Always,
        };
        let arm = |this: &mut Self, holds| this.evaluate(if holds { then } else { otherwise });
        match self.operands(condition, skipping, arm) {
            ([Some(then), Some(otherwise)], choice) => self.choose(&then, &otherwise, choice),
            ([Some(taken), None], _) => self.in_common_type(taken, otherwise),
            ([None, Some(taken)], _) => self.in_common_type(taken, then),
            ([None, None], _) => Typed::UNKNOWN,
        }
    }

    /// The value of a `?:` whose condition is constant. The skipped arm's type still counts.
    fn in_common_type(&mut self, taken: Typed, skipped: &Expression) -> Typed {
        if taken.ty.as_numeric().is_none() {
            return taken;
        }
        let (from, skipped) =
            (scalar_type(&taken), Typed { value: Value::UNDEFINED, ty: self.type_of(skipped) });
        match skipped.ty {
            Type::Numeric(other) if skipped.ty != taken.ty => {
                let to = fold::either(from, other.scalar);
                self.each_component([&taken, &skipped], to, |this, [scalar, _]| {
                    this.convert_scalar(scalar, from, to)
                })
            }
            Type::Unknown if !from.is_float() => {
                Typed { value: self.convert(&taken, Type::Unknown), ty: Type::Unknown }
            }
            _ => taken,
        }
    }

    fn choose(&mut self, then: &Typed, otherwise: &Typed, choice: Choice) -> Typed {
        if then.ty.as_numeric().zip(otherwise.ty.as_numeric()).is_none() {
            let ty = if then.ty == Type::Unknown { otherwise.ty } else { then.ty };
            let (then, otherwise) = (self.convert(then, ty), self.convert(otherwise, ty));
            return Typed { value: self.join_values(&then, &otherwise, choice), ty };
        }
        let types = [then, otherwise].map(scalar_type);
        let ty = fold::either(types[0], types[1]);
        self.each_component([then, otherwise], ty, |this, arms| {
            let [then, otherwise] =
                [0, 1].map(|arm| Value::Whole(this.convert_scalar(arms[arm], types[arm], ty)));
            this.join_values(&then, &otherwise, choice).first()
        })
    }

    pub(super) fn select(&mut self, condition: &Typed, then: &Typed, otherwise: &Typed) -> Typed {
        let (condition_type, types) = (scalar_type(condition), [then, otherwise].map(scalar_type));
        let ty = fold::either(types[0], types[1]);
        self.each_component(
            [condition, then, otherwise],
            ty,
            |this, [condition, then, otherwise]| {
                let condition = this.truth(condition, condition_type);
                let then = this.convert_scalar(then, types[0], ty);
                let otherwise = this.convert_scalar(otherwise, types[1], ty);
                match condition.as_constant() {
                    Some(0.0) => otherwise,
                    Some(_) => then,
                    None => {
                        let choice = this.choice_by(condition);
                        this.join_values(&Value::Whole(then), &Value::Whole(otherwise), choice)
                            .first()
                    }
                }
            },
        )
    }
}
