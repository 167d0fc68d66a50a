//! Turns tree-sitter's expressions into ours.

use tree_sitter::Node;

use super::{Lowered, Lowering, path_reader};
use crate::preprocess::Preprocessed;
use crate::source::{Symbol, Token, TokenKind, word};
use crate::syntax::body::{BinaryOperator, Expression, Swizzle, UnaryOperator};
use crate::syntax::numeric::{Literal, Scalar};
use crate::syntax::path::Path;
use crate::syntax::tree::named_children;

/// A literal or a name.
pub(super) fn leaf(source: &Preprocessed, tokens: &[Token]) -> Option<Expression> {
    let token = tokens.first()?;
    let literal =
        |text: &str| Literal::parse(text).map_or(Expression::Unknown, Expression::Literal);
    Some(match (token.kind, token.symbol) {
        (_, word::TRUE | word::FALSE) => Expression::Literal(Literal {
            value: f64::from(token.symbol == word::TRUE),
            scalar: Scalar::Bool,
        }),
        (TokenKind::Number, _) => {
            // In `1.xxx` the swizzle is lexed as part of the number.
            let text = source.text(token);
            match text
                .rsplit_once('.')
                .and_then(|(number, name)| Some((number, name, Swizzle::parse(name)?)))
            {
                Some((number, name, swizzle)) => {
                    Expression::Member(Box::new(literal(number)), Symbol::of(name), Some(swizzle))
                }
                None => literal(&text),
            }
        }
        (TokenKind::Name | TokenKind::Punctuation, _) => {
            Expression::Name(path_reader(source, tokens).type_name()?.path)
        }
        _ => Expression::Unknown,
    })
}

impl Lowering<'_> {
    pub(super) fn expression(&self, node: Node<'_>, depth: usize) -> Lowered<Expression> {
        self.reach(depth)?;
        if node.child_count() == 0 {
            return leaf(self.source, self.tokens(node)).ok_or_else(|| self.malformed(node));
        }
        let lower = |part: Node<'_>| self.expression(part, depth + 1);
        let part = |index: u32| lower(self.child(node, index)?);
        let all = |list: Node<'_>| {
            named_children(list).into_iter().map(lower).collect::<Lowered<Box<[_]>>>()
        };
        let operator = || {
            let token = self
                .tokens(self.field(node, "operator")?)
                .first()
                .ok_or_else(|| self.malformed(node))?;
            Ok(self.source.text(token))
        };
        let binary = |text: &str| BinaryOperator::parse(text).ok_or_else(|| self.malformed(node));
        Ok(match node.kind() {
            "parenthesized_expression" | "condition_clause" | "subscript_argument_list" => part(0)?,
            "binary_expression" => {
                Expression::Binary(binary(&operator()?)?, Box::new([part(0)?, part(1)?]))
            }
            "assignment_expression" => {
                let operator = BinaryOperator::parse(operator()?.trim_end_matches('='));
                Expression::Assign(operator, Box::new([part(0)?, part(1)?]))
            }
            "unary_expression" => match &*operator()? {
                "-" => Expression::Unary(UnaryOperator::Negate, Box::new(part(0)?)),
                "!" => Expression::Unary(UnaryOperator::Not, Box::new(part(0)?)),
                "~" => Expression::Unary(UnaryOperator::Complement, Box::new(part(0)?)),
                _ => part(0)?,
            },
            "update_expression" => {
                let step = if operator()? == "++" {
                    BinaryOperator::Add
                } else {
                    BinaryOperator::Subtract
                };
                if self.child(node, 0)?.start_byte() == node.start_byte() {
                    Expression::Postfix(step, Box::new(part(0)?))
                } else {
                    let one =
                        Expression::Literal(Literal { value: 1.0, scalar: Scalar::LiteralInt });
                    Expression::Assign(Some(step), Box::new([part(0)?, one]))
                }
            }
            "conditional_expression" => {
                Expression::Conditional(Box::new([part(0)?, part(1)?, part(2)?]))
            }
            "comma_expression" => Expression::Comma(Box::new([part(0)?, part(1)?])),
            "subscript_expression" => Expression::Index(Box::new([part(0)?, part(1)?])),
            "field_expression" => {
                let name =
                    self.tokens(self.child(node, 1)?).last().ok_or_else(|| self.malformed(node))?;
                Expression::Member(
                    Box::new(part(0)?),
                    name.symbol,
                    Swizzle::parse(&self.source.text(name)),
                )
            }
            "call_expression" => {
                let (callee, arguments) = (self.child(node, 0)?, all(self.child(node, 1)?)?);
                if callee.kind() == "field_expression" {
                    let name = self.type_name(self.child(callee, 1)?)?.path.last;
                    return Ok(Expression::Method(
                        Box::new(lower(self.child(callee, 0)?)?),
                        Box::new(name),
                        arguments,
                    ));
                }
                match lower(callee)? {
                    Expression::Name(path) => Expression::Call(Box::new(path), arguments),
                    object => Expression::Method(
                        Box::new(object),
                        Box::new(Path::of(Symbol::of("operator()")).last),
                        arguments,
                    ),
                }
            }
            "cast_expression" => {
                let target = self.child(node, 0)?;
                let name =
                    (target.child_count() == 1).then(|| self.type_name(target)).transpose()?;
                Expression::Cast(name.map(Box::new), Box::new(part(1)?))
            }
            "initializer_list" | "argument_list" => Expression::List(all(node)?),
            _ => return Err(self.malformed(node)),
        })
    }
}
