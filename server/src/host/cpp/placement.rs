//! Turns the syntax of a shape, which many statements share, into that of one of them.

use super::code::Code;
use super::parse::{Declarator, Expression, ExpressionKind, Initializer, Simple};
use crate::source::Tokens;

pub(super) struct Placement<'a> {
    pub(super) code: &'a Code,
    /// The tokens that each row of the shape stands for.
    pub(super) rows: &'a [Tokens],
}

impl Placement<'_> {
    pub(super) fn simple(&self, shape: &Simple) -> Option<Simple> {
        Some(match shape {
            Simple::Expression(shape) => Simple::Expression(self.expression(shape)?),
            Simple::Declaration { ty, declarators } => Simple::Declaration {
                ty: self.tokens(ty)?,
                declarators: each(declarators, |it| self.declarator(it))?,
            },
        })
    }

    fn tokens(&self, rows: &Tokens) -> Option<Tokens> {
        Some(self.rows.get(rows.start)?.start..self.rows.get(rows.end.checked_sub(1)?)?.end)
    }

    fn declarator(&self, shape: &Declarator) -> Option<Declarator> {
        let length = |it: &Option<Expression>| optional(it.as_ref(), |it| self.expression(it));
        Some(Declarator {
            name: self.code.path(self.rows.get(shape.name)?.clone()).0.last()?.name,
            lengths: each(&shape.lengths, length)?,
            initializer: optional(shape.initializer.as_ref(), |it| self.initializer(it))?,
            ..*shape
        })
    }

    fn initializer(&self, shape: &Initializer) -> Option<Initializer> {
        match shape {
            Initializer::Value(value) => self.expression(value).map(Initializer::Value),
            Initializer::Arguments(all) => {
                each(all, |it| self.expression(it)).map(Initializer::Arguments)
            }
        }
    }

    fn expression(&self, shape: &Expression) -> Option<Expression> {
        use ExpressionKind::*;
        let tokens = self.tokens(&shape.tokens)?;
        let part = |it: &Expression| self.expression(it);
        let boxed = |it: &Expression| part(it).map(Box::new);
        let pair = |[left, right]: &[Expression; 2]| Some(Box::new([part(left)?, part(right)?]));
        let kind = match &shape.kind {
            Atom => Atom,
            Member { object, is_arrow, name } => {
                Member { object: boxed(object)?, is_arrow: *is_arrow, name: self.tokens(name)? }
            }
            Index(sides) => Index(pair(sides)?),
            Call { callee, arguments } => {
                Call { callee: boxed(callee)?, arguments: each(arguments, part)? }
            }
            Unary(sign, operand) => Unary(*sign, boxed(operand)?),
            Step { by, is_prefix, target } => {
                Step { by: *by, is_prefix: *is_prefix, target: boxed(target)? }
            }
            Binary(sign, sides) => Binary(*sign, pair(sides)?),
            Assign(sign, sides) => Assign(*sign, pair(sides)?),
            Conditional(parts) => {
                Conditional(Box::new([part(&parts[0])?, part(&parts[1])?, part(&parts[2])?]))
            }
            // Specifiers have no rows, so the type of a cast in parentheses is all that they enclose.
            Cast { ty, value } if ty.is_empty() => {
                Cast { ty: self.code.inside(tokens.start), value: boxed(value)? }
            }
            Cast { ty, value } => Cast { ty: self.tokens(ty)?, value: boxed(value)? },
            Braces(items) => Braces(each(items, |(designator, item)| {
                let name = optional(*designator, |row| self.rows.get(row)?.end.checked_sub(1))?;
                Some((name, part(item)?))
            })?),
            New { ty, length, initializer } => New {
                ty: self.tokens(ty)?,
                length: optional(length.as_deref(), boxed)?,
                initializer: optional(initializer.as_deref(), |it| {
                    self.initializer(it).map(Box::new)
                })?,
            },
        };
        Some(Expression { tokens, kind })
    }
}

fn each<T>(shapes: &[T], place: impl Fn(&T) -> Option<T>) -> Option<Vec<T>> {
    shapes.iter().map(place).collect()
}

/// The outer `None` is a failure, the inner one a part that is not there.
fn optional<S, T>(shape: Option<S>, place: impl Fn(S) -> Option<T>) -> Option<Option<T>> {
    shape.map_or(Some(None), |it| place(it).map(Some))
}
