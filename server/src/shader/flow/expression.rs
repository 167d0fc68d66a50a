//! Evaluates expressions to abstract values.

use super::Flow;
use super::call::{Arguments, Receiver};
use super::graph::{Edge, Origin};
use super::place::Step;
use super::value::{Known, ScalarValue, Typed, Value};
use crate::shader::fold;
use crate::shader::names::Entity;
use crate::shader::types::{Length, Type};
use crate::source::{Symbol, mix};
use crate::syntax::{
    BinaryOperator, Expression, Literal, Path, Scalar, Segment, Swizzle, UnaryOperator,
};

pub(super) fn scalar_type(typed: &Typed) -> Scalar {
    typed.ty.as_numeric().map_or(Scalar::Float, |numeric| numeric.scalar)
}

fn literal(Literal { value, scalar }: Literal) -> Typed {
    Typed::whole(ScalarValue::constant(value), Type::scalar(scalar))
}

impl Flow<'_, '_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Typed {
        let typed = self.deeper(|this| this.value_of(expression)).unwrap_or(Typed::UNKNOWN);
        let is_new = matches!(
            expression,
            Expression::Call(..) | Expression::Cast(..) | Expression::Index(_)
        );
        let value = match typed.ty {
            Type::Numeric(_) if is_new && typed.value.has_foldable_number() => {
                typed.value.map(&mut |scalar| self.stamped(scalar))
            }
            _ => typed.value,
        };
        let Some(run) = &mut self.run else { return Typed { value, ..typed } };
        run.drawer.move_to(std::ptr::from_ref(expression).addr());
        self.with_numbers(Typed { value, ..typed })
    }

    /// The type of an expression that is not run.
    pub(super) fn type_of(&mut self, expression: &Expression) -> Type {
        let (state, jumps) = (std::mem::take(&mut self.frame.state), self.frame.jumps);
        let notes = std::mem::take(&mut self.frame.notes);
        let ty = self.evaluate(expression).ty;
        (self.frame.state, self.frame.jumps, self.frame.notes) = (state, jumps, notes);
        ty
    }

    fn value_of(&mut self, expression: &Expression) -> Typed {
        match expression {
            Expression::Literal(Literal { value, scalar }) => Typed::whole(
                self.rounded(ScalarValue::constant(*value), *scalar),
                Type::scalar(*scalar),
            ),
            Expression::Unknown => Typed::UNKNOWN,
            Expression::Name(path) => self.name(path),
            Expression::Unary(operator, operand) => {
                let operand = self.evaluate(operand);
                self.operate_on(*operator, &operand)
            }
            Expression::Binary(operator, operands) => self.binary_expression(*operator, operands),
            Expression::Assign(operator, operands) => self.assignment(*operator, operands),
            Expression::Postfix(operator, target) => self.postfix(*operator, target),
            Expression::Conditional(parts) => self.conditional(parts),
            Expression::Comma(parts) => {
                self.evaluate(&parts[0]);
                self.evaluate(&parts[1])
            }
            Expression::Call(callee, arguments) => self.call(callee, arguments),
            Expression::Method(object, name, arguments) => self.method(object, name, arguments),
            Expression::Member(base, name, swizzle) => self.member(base, *name, swizzle.as_ref()),
            Expression::Index(parts) => self.index(parts),
            Expression::Cast(name, operand) => {
                let ty = name.as_ref().map_or(Type::Unknown, |name| self.resolve(name));
                Typed { value: self.initializer(operand, ty), ty }
            }
            Expression::List(_) => {
                Typed { value: self.initializer(expression, Type::Unknown), ty: Type::Unknown }
            }
        }
    }

    /// The value of an expression or a braced list, as a `ty`.
    pub(super) fn initializer(&mut self, expression: &Expression, ty: Type) -> Value {
        if !matches!(expression, Expression::List(_)) {
            let value = self.evaluate(expression);
            self.note_copy(&value);
            return self.convert(&value, ty);
        }
        // Inner braces mean nothing in HLSL.
        let (mut items, mut open) = (Vec::new(), vec![expression]);
        while let Some(item) = open.pop() {
            match item {
                Expression::List(inner) => open.extend(inner.iter().rev()),
                _ => items.push(self.evaluate(item)),
            }
        }
        self.assemble(&items, ty)
    }

    /// A condition to branch on.
    pub(super) fn condition(&mut self, expression: &Expression) -> ScalarValue {
        let value = self.evaluate(expression);
        let condition = self.as_condition(&value);
        self.note_condition(expression, condition);
        self.note_turning(expression, condition);
        condition
    }

    pub(super) fn as_condition(&mut self, value: &Typed) -> ScalarValue {
        match (value.ty, &value.value) {
            (Type::Numeric(numeric), _) => self.truth(value.component(0), numeric.scalar),
            (_, Value::Whole(scalar)) => {
                let scalar = if self.is_experiment() {
                    self.made_up(*scalar, Scalar::Bool)
                } else {
                    *scalar
                };
                self.truth(scalar, Scalar::Float)
            }
            (_, other) => self.forget_value(other),
        }
    }

    fn name(&mut self, path: &Path) -> Typed {
        if let Some((slot, step, ty)) = self.local(path) {
            let value = self.frame.variable(slot);
            return Typed {
                value: if let Some(step) = step { self.read_step(&value, step) } else { value },
                ty,
            };
        }
        match self.lookup(path) {
            // What looked like template arguments were comparisons.
            Some(Entity::Variable(id)) if path.last.arguments.is_some() => {
                let value = self.global_value(id);
                Typed::whole(self.forget_value(&value), Type::Unknown)
            }
            Some(Entity::Variable(id)) => {
                Typed { value: self.global_value(id), ty: self.names.variable(id).ty }
            }
            Some(Entity::Constant(Some(value))) => literal(value),
            _ => Typed::UNKNOWN,
        }
    }

    pub(super) fn operate_on(&mut self, operator: UnaryOperator, operand: &Typed) -> Typed {
        let from = scalar_type(operand);
        let to =
            if operator == UnaryOperator::Not { Scalar::Bool } else { fold::common(from, from) };
        self.each_component([operand], to, |this, [scalar]| {
            let scalar = this.convert_scalar(scalar, from, to);
            this.unary(operator, scalar, to)
        })
    }

    pub(super) fn operate(
        &mut self,
        operator: BinaryOperator,
        left: &Typed,
        right: &Typed,
    ) -> Typed {
        if let Type::Record(_) = left.ty {
            let arguments = Arguments { written: &[], values: std::slice::from_ref(right) };
            return self.call_member(
                &Segment { name: operator.method(), arguments: None },
                Receiver { value: left, expression: None },
                arguments,
            );
        }
        let types = [left, right].map(scalar_type);
        let (working, result) = fold::operation_types(operator, types[0], types[1]);
        self.each_component([left, right], result, |this, mut operands| {
            if operator.is_logical() {
                operands = [0, 1].map(|side| this.truth(operands[side], types[side]));
            } else if working.is_float() {
                operands = [0, 1].map(|side| match operands[side].known {
                    Known::Varying(_) => this.convert_scalar(operands[side], types[side], working),
                    _ => operands[side],
                });
            }
            this.binary(operator, operands[0], operands[1], working)
        })
    }

    fn binary_expression(
        &mut self,
        operator: BinaryOperator,
        [left, right]: &[Expression; 2],
    ) -> Typed {
        let left = self.evaluate(left);
        if !operator.is_logical() || left.width() > 1 || matches!(left.ty, Type::Record(_)) {
            let right = self.evaluate(right);
            return self.operate(operator, &left, &right);
        }
        self.logical(operator, &left, right)
    }

    fn assignment(
        &mut self,
        operator: Option<BinaryOperator>,
        [target, source]: &[Expression; 2],
    ) -> Typed {
        let mut value = self.evaluate(source);
        let place = self.place(target);
        if let Some(operator) = operator {
            let old = self.read(&place);
            value = self.operate(operator, &old, &value);
        }
        self.write(&place, &value)
    }

    fn postfix(&mut self, operator: BinaryOperator, target: &Expression) -> Typed {
        let place = self.place(target);
        let old = self.read(&place);
        let new = self.operate(
            operator,
            &old,
            &literal(Literal { value: 1.0, scalar: Scalar::LiteralInt }),
        );
        self.write(&place, &new);
        old
    }

    fn member(&mut self, base: &Expression, name: Symbol, swizzle: Option<&Swizzle>) -> Typed {
        let base = self.evaluate(base);
        if let Some((step, ty)) = self.member_step(base.ty, name, swizzle) {
            return Typed { value: self.read_step(&base.value, step), ty };
        }
        if let Some((_, length)) = self.names.types.array(base.ty) {
            // `.Length`, the only member that an array has.
            let length =
                if let Length::Known(length) = length { Some(length.into()) } else { None };
            return Typed::whole(ScalarValue::folded(length), Type::scalar(Scalar::Uint));
        }
        let scope = self.names.record_scope(base.ty);
        match scope.and_then(|scope| self.names.member(scope, name)) {
            Some(Entity::Variable(id)) => {
                Typed { value: self.global_value(id), ty: self.names.variable(id).ty }
            }
            _ => self.unknown_part(&base, Edge::NONE, name.bits()),
        }
    }

    fn index(&mut self, [object, index]: &[Expression; 2]) -> Typed {
        if let Some((texture, level)) = self.texture_level(object) {
            let position = self.evaluate(index);
            return self.load(&texture, &position, Some(&level));
        }
        let (base, mut position) = (self.evaluate(object), self.evaluate(index));
        if self.names.types.array(base.ty).is_some()
            && position.ty.as_numeric().is_some_and(|it| it.scalar.is_float())
        {
            let ty = Type::scalar(Scalar::Uint);
            let value = self.convert(&position, ty);
            position = self.with_numbers(Typed { value, ty });
        }
        if let (Expression::Name(name), Type::Unknown) = (object, base.ty)
            && let Some(handle) = self.heap_element(name, &position)
        {
            self.note_index(None, index, &position);
            return handle;
        }
        self.note_index(Some(base.ty), index, &position);
        match (base.ty, self.index_step(base.ty, position.component(0))) {
            // If DXC unrolls the loop that filled the array, it knows which element is which.
            (_, Some((step @ Step::Part { .. }, ty)))
                if matches!(base.value, Value::Every(_)) && !self.is_group_shared(object) =>
            {
                Typed { value: self.read_step(&base.value, step).map(&mut ScalarValue::weak), ty }
            }
            (_, Some((step, ty))) => Typed { value: self.read_step(&base.value, step), ty },
            (Type::Resource(_), _) => self.load(&base, &position, None),
            (Type::Record(_), _) => {
                let arguments =
                    Arguments { written: std::slice::from_ref(index), values: &[position] };
                self.call_operator(
                    "operator[]",
                    Receiver { value: &base, expression: Some(object) },
                    arguments,
                )
            }
            _ => {
                let edge = self.gather(&position.value);
                self.unknown_part(&base, edge, position.value.first().identity)
            }
        }
    }

    /// Part of a value whose type is unknown. If all its parts are alike, that is enough.
    pub(super) fn unknown_part(&mut self, base: &Typed, index: Edge, key: u64) -> Typed {
        let whole = self.gather(&base.value);
        let edge = self.graph.union(whole, index);
        let part = match &base.value {
            Value::Whole(scalar) if scalar.known.is_varying() => {
                self.graph.unknown(Origin::Load, edge, mix(scalar.identity, key))
            }
            _ => ScalarValue::foldable(edge),
        };
        Typed::whole(part, Type::Unknown)
    }
}
