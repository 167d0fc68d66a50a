//! Visits the expressions of parsed code in the order of its text.

use super::body::{Expression, Statement};

pub(crate) trait Walk {
    /// An index is visited where its `[` stands, and any other expression before its parts.
    fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expression));
}

impl Walk for Expression {
    fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expression)) {
        if let Self::Index(pair) = self {
            pair[0].walk(visit);
        }
        visit(self);
        let operands = match self {
            Self::Name(_) | Self::Literal(_) | Self::Unknown => &[],
            Self::Unary(_, operand)
            | Self::Postfix(_, operand)
            | Self::Member(operand, ..)
            | Self::Cast(_, operand) => std::slice::from_ref(&**operand),
            Self::Index(pair) => &pair[1..],
            Self::Binary(_, pair) | Self::Assign(_, pair) | Self::Comma(pair) => &pair[..],
            Self::Conditional(parts) => &parts[..],
            Self::Call(_, operands) | Self::List(operands) => operands,
            Self::Method(object, _, arguments) => {
                object.walk(visit);
                arguments
            }
        };
        operands.iter().for_each(|operand| operand.walk(visit));
    }
}

impl Walk for Statement {
    fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expression)) {
        match self {
            Self::Block(statements) => statements.iter().for_each(|inner| inner.walk(visit)),
            Self::For(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::Expression(value) | Self::Return(Some(value)) => value.walk(visit),
            Self::Locals(_, locals) => {
                locals.iter().flat_map(|local| &local.value).for_each(|value| value.walk(visit));
            }
            Self::If(condition, then, otherwise) => {
                condition.walk(visit);
                [then].into_iter().chain(otherwise).for_each(|arm| arm.walk(visit));
            }
            Self::Loop(repeated) => {
                let (before, after) = match repeated.tests_first {
                    true => (repeated.condition.as_ref(), None),
                    false => (None, repeated.condition.as_ref()),
                };
                before.into_iter().chain(&repeated.step).for_each(|part| part.walk(visit));
                repeated.body.walk(visit);
                after.into_iter().for_each(|condition| condition.walk(visit));
            }
            Self::Switch(selector, cases) => {
                selector.walk(visit);
                cases.iter().flat_map(|case| &case.body).for_each(|inner| inner.walk(visit));
            }
            _ => {}
        }
    }
}
