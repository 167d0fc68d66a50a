//! Evaluates expressions.

use std::rc::Rc;

use super::names::Found;
use super::types::Type;
use super::value::{Held, Key, Operand, Text, Value};
use super::{Closure, Machine};
use crate::host::cpp::{Expression, ExpressionKind, Goal, Outline, Simple, keyword};
use crate::preprocess::integer_literal;
use crate::source::{Symbol, TokenKind, Tokens, word};

const MAX_TEXT_BYTES: usize = 1024;

impl Machine<'_> {
    pub(super) fn value(&mut self, expression: &Expression) -> Value {
        let operand = self.evaluate(expression);
        self.load(&operand)
    }

    pub(super) fn value_of_tokens(&mut self, tokens: &Tokens) -> Value {
        let operand = self.evaluate_tokens(tokens);
        self.load(&operand)
    }

    pub(super) fn evaluate_tokens(&mut self, tokens: &Tokens) -> Operand {
        match self.parsed(tokens, Goal::Expression).as_deref() {
            Some(Simple::Expression(expression)) => self.evaluate(expression),
            _ => self.forget_named(tokens),
        }
    }

    pub(super) fn load(&self, operand: &Operand) -> Value {
        match &operand.held {
            Held::Place(place) => self.memory.read(place),
            Held::Value(value) => value.clone(),
        }
    }

    pub(super) fn unknown(&self, at: &Tokens) -> Operand {
        Value::Unknown(self.here(at)).into()
    }

    pub(super) fn evaluate(&mut self, expression: &Expression) -> Operand {
        self.nested(|this| this.evaluate_kind(expression)).unwrap_or(Value::UNKNOWN.into())
    }

    fn evaluate_kind(&mut self, expression: &Expression) -> Operand {
        let at = &expression.tokens;
        match &expression.kind {
            ExpressionKind::Atom => self.atom(at),
            ExpressionKind::Member { object, is_arrow, name } => {
                let object = self.evaluate(object);
                let object = if *is_arrow { self.follow_arrow(&object, at) } else { object };
                let name = self.unit().code.symbol(name.start);
                self.member(&object, name, at)
            }
            ExpressionKind::Index(parts) => {
                let (mut object, mut index) = (self.evaluate(&parts[0]), self.evaluate(&parts[1]));
                // Macros that count an array write `0[array]`.
                if index.ty.is_sequence() {
                    std::mem::swap(&mut object, &mut index);
                }
                self.operator(&object, word::OPEN_BRACKET, std::slice::from_ref(&index), at)
                    .unwrap_or_else(|| self.index(&object, &self.load(&index)))
            }
            ExpressionKind::Call { callee, arguments } => self.call(callee, arguments, at),
            ExpressionKind::Unary(sign, operand) => {
                let operand = self.evaluate(operand);
                self.unary(*sign, &operand, at)
            }
            ExpressionKind::Step { by, is_prefix, target } => {
                let target = self.evaluate(target);
                let before = Operand::of(self.load(&target), target.ty.clone());
                let after = self.binary(word::PLUS, &before, &Value::Integer(*by, None).into(), at);
                self.assign(&target, &after);
                if *is_prefix { target } else { before }
            }
            ExpressionKind::Binary(sign @ (word::AND | word::OR), sides) => {
                self.logical(*sign == word::OR, sides, at)
            }
            ExpressionKind::Binary(sign, sides) => {
                if let Some(result) = self.divide_sizes(*sign, sides, at) {
                    return result;
                }
                let (left, right) = (self.evaluate(&sides[0]), self.evaluate(&sides[1]));
                match *sign {
                    word::COMMA => right,
                    _ if left.ty.class().is_some() => self.overloaded(&left, *sign, right, at),
                    _ => self.binary(*sign, &left, &right, at),
                }
            }
            ExpressionKind::Assign(sign, sides) => {
                let (mut source, target) = (self.evaluate(&sides[1]), self.evaluate(&sides[0]));
                if let Some(sign) = sign {
                    source = self.binary(*sign, &target, &source, at);
                }
                self.assign(&target, &source);
                target
            }
            ExpressionKind::Conditional(parts) => self.conditional(parts),
            ExpressionKind::Cast { ty, value } => {
                let operand = self.evaluate(value);
                self.cast(ty.clone(), operand)
            }
            ExpressionKind::Braces(items) => {
                let unit = self.unit();
                let name = |token: usize| unit.code.symbol(token);
                let items = items.iter().map(|(at, item)| (at.map(name), self.evaluate(item)));
                Value::Braces(items.collect()).into()
            }
            ExpressionKind::New { ty, length, initializer } => {
                let element = self.read_type(ty.clone()).ty;
                let length = length.as_ref().map(|length| self.value(length).integer());
                let ty = length.map_or(element.clone(), |it| Type::Array(Rc::new(element), it));
                let object = self.temporary(ty, at);
                self.initialize(&object, initializer.as_deref());
                self.pointer_to_new(&object)
            }
        }
    }

    fn atom(&mut self, at: &Tokens) -> Operand {
        let unit = self.unit();
        let (code, first) = (&unit.code, at.start);
        let integer = |value: i64, ty| Operand::of(Value::Integer(value, self.here(at)), ty);
        match (code.symbol(first), code.kind(first)) {
            (_, TokenKind::Number) => match integer_literal(&code.text(first)) {
                Some(value) => integer(value as i64, Type::INT),
                None => self.unknown(at),
            },
            (_, TokenKind::String) => {
                let pieces = at.clone().map(|index| unquoted(&code.text(index)));
                Operand::of(Value::Text(self.text_here(pieces.collect(), at)), Type::Text)
            }
            (word::TRUE, _) => integer(1, Type::Boolean),
            (word::FALSE, _) => integer(0, Type::Boolean),
            (keyword::NULLPTR, _) => integer(0, Type::Unknown),
            (word::THIS, _) => match self.frame().this.clone() {
                Some(this) => self.address_of(&this),
                None => self.unknown(at),
            },
            (word::SIZEOF, _) => self.size_expression(at),
            (word::OPEN_BRACKET, _) => {
                let frame = self.frame();
                Value::Lambda(Rc::new(Closure {
                    tokens: at.clone(),
                    scope: frame.scope,
                    locals: frame.locals.clone(),
                    usings: frame.usings.clone(),
                    this: frame.this.clone(),
                }))
                .into()
            }
            (word::SCOPE, _) | (_, TokenKind::Name) => match self.find(at) {
                Found::Variable(operand) => operand,
                Found::Nothing => {
                    Value::Foreign(self.text_here(code.text(at.end - 1).into_owned(), at)).into()
                }
                Found::Type(_) | Found::Functions(_) => self.unknown(at),
            },
            _ => self.unknown(at),
        }
    }

    fn text_here(&self, text: String, at: &Tokens) -> Rc<Text> {
        Rc::new(Text { text, is_tail: false, origin: self.here(at) })
    }

    pub(super) fn child(&self, object: &Operand, key: Key, ty: Type) -> Operand {
        let held = match &object.held {
            Held::Place(place) => Held::Place(place.child(key)),
            Held::Value(value) => Held::Value(value.member(key)),
        };
        Operand { held, ty, is_const: object.is_const }
    }

    pub(super) fn member(&mut self, object: &Operand, name: Symbol, at: &Tokens) -> Operand {
        let object = &self.inside_wrapper(object).unwrap_or_else(|| object.clone());
        let items = object.ty.class().map(|class| self.members(class, name)).unwrap_or_default();
        match self.meaning(&items, Some(object.clone()), at) {
            Found::Variable(field) => field,
            _ => self.child(object, Key::Field(name), Type::Unknown),
        }
    }

    /// The only field of a wrapper, if a cast has made the wrapper look like that struct of the API's.
    fn inside_wrapper(&mut self, object: &Operand) -> Option<Operand> {
        let class = object.ty.class().filter(|it| it.unit == super::PRELUDE)?;
        let field = super::record::wrapped_field(&self.load(object))?;
        let is_own = !self.members(class, field).is_empty();
        (!is_own).then(|| self.child(object, Key::Field(field), object.ty.clone()))
    }

    pub(super) fn index(&mut self, object: &Operand, index: &Value) -> Operand {
        let is_pointer = matches!(object.ty, Type::Pointer(_));
        let ty = object.ty.element();
        match self.load(object) {
            Value::Pointer(place) => match place.shifted(index.integer()) {
                Some(place) => Operand { is_const: object.is_const, ..Operand::at(place, ty) },
                None => Operand::of(Value::UNKNOWN, ty),
            },
            // `&bytes[0]` is still the file that was read into them.
            bytecode @ (Value::Text(_) | Value::Foreign(_))
                if index.is_null() && object.ty.is_sequence() =>
            {
                bytecode.into()
            }
            _ if is_pointer => Operand::of(Value::UNKNOWN, ty),
            _ => {
                let named = || index.text().map(|text| Key::Field(Symbol::of(text)));
                self.child(
                    object,
                    index.integer().map(Key::Index).or_else(named).unwrap_or(Key::Any),
                    ty,
                )
            }
        }
    }

    pub(super) fn follow_arrow(&mut self, pointer: &Operand, at: &Tokens) -> Operand {
        let inner = self.operator(pointer, keyword::ARROW, &[], at);
        self.dereference(inner.as_ref().unwrap_or(pointer))
    }

    pub(super) fn dereference(&mut self, pointer: &Operand) -> Operand {
        let (ty, is_const) = (pointer.ty.element(), pointer.is_const);
        let place = match (self.load(pointer), pointer.place()) {
            (Value::Pointer(place), _) => place,
            (_, Some(array)) if matches!(pointer.ty, Type::Array(..)) => array.child(Key::Index(0)),
            // The object gets a cell, so that what is written to it can be read back.
            (value @ (Value::Stored(_) | Value::Unknown(_)), Some(holder))
                if ty.class().is_some() && !holder.path.contains(&Key::Any) =>
            {
                let initial = match value {
                    Value::Stored(address) => Value::Stored(address.pointee()),
                    unknown => unknown,
                };
                let place = self.memory.allocate(initial, Type::Unknown);
                self.memory.write(holder, Value::Pointer(place.clone()));
                place
            }
            (Value::Zero | Value::Integer(..), _) => return Operand::of(Value::UNKNOWN, ty),
            // A handle stands for the object behind it.
            (handle, _) => return Operand::of(handle, ty),
        };
        let made_as = &self.memory.cells[place.cell].ty;
        let is_exact = place.path.is_empty() && made_as.class().is_some();
        let ty = if is_exact { made_as.clone() } else { ty };
        Operand { is_const, ..Operand::at(place, ty) }
    }

    pub(super) fn address_of(&mut self, operand: &Operand) -> Operand {
        let value = match &operand.held {
            Held::Place(place) => Value::Pointer(place.clone()),
            Held::Value(bytecode @ (Value::Text(_) | Value::Foreign(_))) => bytecode.clone(),
            Held::Value(value) => {
                Value::Pointer(self.memory.allocate(value.clone(), Type::Unknown))
            }
        };
        Operand { is_const: operand.is_const, ..Operand::of(value, operand.ty.clone().pointer()) }
    }

    fn unary(&mut self, sign: Symbol, operand: &Operand, at: &Tokens) -> Operand {
        let value = self.load(operand);
        let result = match sign {
            word::AMPERSAND => return self.address_of(operand),
            word::STAR => {
                return self
                    .operator(operand, sign, &[], at)
                    .unwrap_or_else(|| self.dereference(operand));
            }
            word::NOT => value.truth().map(|holds| i64::from(!holds)),
            word::MINUS => value.integer().map(i64::wrapping_neg),
            word::TILDE => value.integer().map(|value| !value),
            _ => value.integer(),
        };
        self.number(result, &[value], at)
    }

    /// The result of arithmetic. It counts as written where its operands came from, if they were
    /// handed in by a caller.
    fn number(&self, result: Option<i64>, operands: &[Value], at: &Tokens) -> Operand {
        let mut origins = operands.iter().filter_map(Value::origin);
        let outer = origins.find(|trace| trace.frame != self.frame().number);
        let origin = outer.or_else(|| self.here(at));
        match result {
            Some(result) => Value::Integer(result, origin).into(),
            None => Value::Unknown(origin).into(),
        }
    }

    /// An operator of a class that we cannot follow may change its left side.
    fn overloaded(&mut self, left: &Operand, sign: Symbol, right: Operand, at: &Tokens) -> Operand {
        self.operator(left, sign, &[right], at).unwrap_or_else(|| {
            if matches!(sign, word::SHIFT_LEFT | word::SHIFT_RIGHT) {
                self.forget(left, at);
            }
            self.unknown(at)
        })
    }

    pub(super) fn operator(
        &mut self,
        object: &Operand,
        sign: Symbol,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Option<Operand> {
        let class = object.ty.class()?;
        let items = self.members(class, Outline::operator(sign));
        let Found::Functions(functions) = self.meaning(&items, None, at) else { return None };
        Some(self.call_overloads(&functions, Some(object.clone()), arguments, at))
    }

    pub(super) fn binary(
        &mut self,
        sign: Symbol,
        left: &Operand,
        right: &Operand,
        at: &Tokens,
    ) -> Operand {
        let is_array = matches!(left.ty, Type::Array(..));
        let a = if is_array {
            self.convert(left, &left.ty.element().pointer())
        } else {
            self.load(left)
        };
        let b = self.load(right);
        let equality = |is_equal: bool| Some(i64::from(is_equal == (sign == word::EQUAL)));
        let result = match (sign, &a, &b) {
            (word::PLUS | word::SLASH, _, Value::Text(tail)) => {
                let joint = if sign == word::SLASH { "/" } else { "" };
                let (head, is_tail) = match &a {
                    Value::Text(head) if !tail.is_tail => (&*head.text, head.is_tail),
                    Value::Zero => ("", tail.is_tail),
                    _ => ("", true),
                };
                let text = format!("{head}{joint}{}", tail.text);
                if text.len() > MAX_TEXT_BYTES {
                    return self.unknown(at);
                }
                let text = Text { text, is_tail, origin: tail.origin.clone() };
                return Operand::of(Value::Text(Rc::new(text)), Type::Text);
            }
            (word::PLUS, Value::Pointer(place), _) => {
                let shifted = place.shifted(b.integer()).map_or(Value::UNKNOWN, Value::Pointer);
                return Operand::of(shifted, left.ty.element().pointer());
            }
            _ if a.integer().is_some() && b.integer().is_some() => {
                a.integer().zip(b.integer()).and_then(|(a, b)| arithmetic(sign, a, b))
            }
            (word::EQUAL | word::NOT_EQUAL, ..) => match (a.truth(), b.truth()) {
                (Some(true), Some(false)) | (Some(false), Some(true)) => equality(false),
                _ if matches!(a, Value::Foreign(_)) && a.is_same(&b) => equality(true),
                _ => a.text().zip(b.text()).and_then(|(a, b)| equality(a == b)),
            },
            _ => None,
        };
        self.number(result, &[a, b], at)
    }

    /// `decisive` is the value of one side that settles the result.
    fn logical(&mut self, decisive: bool, sides: &[Expression; 2], at: &Tokens) -> Operand {
        let result = match self.value(&sides[0]).truth() {
            Some(left) if left == decisive => Some(decisive),
            Some(_) => self.value(&sides[1]).truth(),
            None => {
                let skipped = self.memory.state.clone();
                let right = self.value(&sides[1]).truth();
                self.join(&skipped);
                right.filter(|right| *right == decisive)
            }
        };
        self.number(result.map(i64::from), &[], at)
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expression; 3]) -> Operand {
        if let Some(holds) = self.value(condition).truth() {
            return self.evaluate(if holds { then } else { otherwise });
        }
        let before = self.memory.state.clone();
        let first = self.evaluate(then);
        let first_value = self.load(&first);
        let after_first = std::mem::replace(&mut self.memory.state, before);
        let second_value = self.value(otherwise);
        let mut meeting = self.memory.state.meeting(&after_first);
        self.join(&after_first);
        Operand::of(first_value.join(&second_value, &mut meeting), first.ty)
    }
}

fn arithmetic(sign: Symbol, a: i64, b: i64) -> Option<i64> {
    // -1 and 0xffffffff are one number to 32-bit code.
    let is_equal = a == b || (a < 0) != (b < 0) && a as u32 == b as u32;
    Some(match sign {
        word::PLUS => a.wrapping_add(b),
        word::MINUS => a.wrapping_sub(b),
        word::STAR => a.wrapping_mul(b),
        word::SLASH => a.checked_div(b)?,
        word::PERCENT => a.checked_rem(b)?,
        word::SHIFT_LEFT => a.checked_shl(b.try_into().ok()?)?,
        word::SHIFT_RIGHT => a.checked_shr(b.try_into().ok().filter(|_| a >= 0)?)?,
        word::AMPERSAND => a & b,
        word::PIPE => a | b,
        word::CARET => a ^ b,
        word::EQUAL => is_equal.into(),
        word::NOT_EQUAL => (!is_equal).into(),
        word::LESS => (a < b).into(),
        word::GREATER => (a > b).into(),
        word::LESS_EQUAL => (a <= b).into(),
        word::GREATER_EQUAL => (a >= b).into(),
        _ => return None,
    })
}

/// Only paths and names are ever used, so the one escape that matters is the backslash.
fn unquoted(literal: &str) -> String {
    literal.get(1..literal.len().saturating_sub(1)).unwrap_or_default().replace("\\\\", "\\")
}
