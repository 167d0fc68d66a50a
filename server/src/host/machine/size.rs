//! `sizeof`, for a 64-bit build. A type with anything unusual in it has no known size.

use super::Machine;
use super::names::Found;
use super::types::Type;
use super::value::{Operand, Value};
use crate::host::cpp::{Expression, ExpressionKind};
use crate::source::{Symbol, Tokens, word};

const MAX_BYTES: u64 = 1 << 32;

impl Machine<'_> {
    /// The type that a `sizeof` is asked about.
    fn measured_type(&mut self, expression: &Tokens) -> Type {
        let unit = self.unit();
        let operand = unit.code.inside(expression.start + 1);
        let name = unit.code.type_name(operand.clone());
        let is_type =
            unit.code.outermost(name.end..operand.end).all(|it| unit.code.symbol(it) == word::STAR)
                && !name.is_empty()
                && !matches!(self.find(&name), Found::Variable(_));
        if is_type { self.read_type(operand).ty } else { self.evaluate_tokens(&operand).ty }
    }

    pub(super) fn size_expression(&mut self, at: &Tokens) -> Operand {
        let ty = self.measured_type(at);
        match self.size_of(&ty) {
            Some(size) => Value::Integer(size, self.here(at)).into(),
            None => self.unknown(at),
        }
    }

    /// The size of an array by that of its element, which is known even if neither size is.
    pub(super) fn divide_sizes(
        &mut self,
        sign: Symbol,
        sides: &[Expression; 2],
        at: &Tokens,
    ) -> Option<Operand> {
        let is_size = |it: &Expression| {
            matches!(it.kind, ExpressionKind::Atom)
                && self.unit().code.symbol(it.tokens.start) == word::SIZEOF
        };
        if !matches!(sign, word::SLASH | word::PERCENT) || !sides.iter().all(is_size) {
            return None;
        }
        let [whole, part] = [0, 1].map(|side| self.measured_type(&sides[side].tokens));
        let Type::Array(element, Some(length)) = whole else { return None };
        let is_element = match (&*element, &part) {
            (Type::Class(a), Type::Class(b)) => a == b,
            (Type::Foreign(a), Type::Foreign(b)) => a == b,
            _ => false,
        };
        let value = if sign == word::SLASH { length } else { 0 };
        is_element.then(|| Value::Integer(value, self.here(at)).into())
    }

    pub(super) fn size_of(&mut self, ty: &Type) -> Option<i64> {
        let layout = self.measure(ty)?.layout;
        (layout.is_whole() && layout.size < MAX_BYTES).then_some(layout.size as i64)
    }
}
