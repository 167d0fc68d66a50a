//! Parses function bodies and expressions with tree-sitter-hlsl.

use std::cell::Cell;
use std::sync::Arc;

use tree_sitter::Node;

use super::body::{
    BinaryOperator, Case, Expression, Local, Loop, Statement, Swizzle, UnaryOperator,
};
use super::numeric::{Literal, Scalar};
use super::path::{Path, PathReader, TypeName};
use super::respell::{Frame, Respelled};
use super::tree::{self, Grammar, named_children};
use crate::preprocess::Preprocessed;
use crate::source::{Symbol, Token, TokenKind, Tokens, word};

/// Counts operators in a chain and `else if` too, so it is well above the limit on brackets.
pub(super) const MAX_NESTING: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unparsed {
    /// Near this token, counted from the first one given.
    Malformed(usize),
    TooDeep,
    /// The unit has had all the code parsed that it may.
    TooLong,
}

impl Unparsed {
    /// The same, counted from so many tokens earlier.
    pub(super) fn after(self, tokens: usize) -> Self {
        match self {
            Self::Malformed(token) => Self::Malformed(tokens + token),
            Self::TooDeep | Self::TooLong => self,
        }
    }
}

pub(crate) type Lowered<T> = Result<T, Unparsed>;

#[derive(Debug, Default)]
pub(super) struct Statements {
    pub(super) list: Vec<Arc<Statement>>,
    /// How deeply they nest.
    height: usize,
}

impl Statements {
    pub(super) fn extend(&mut self, more: &Self) {
        self.list.extend_from_slice(&more.list);
        self.height = self.height.max(more.height);
    }
}

/// A block that is parsed already.
pub(super) struct LongBlock {
    pub(super) tokens: Tokens,
    pub(super) statements: Statements,
}

/// Parses a block with its braces.
pub(super) fn block(source: &Preprocessed, tokens: &[Token]) -> Lowered<Statements> {
    lower(source, tokens, Frame::Block, &[], |lowering, body| lowering.outermost(body))
}

/// Parses statements that no braces enclose.
pub(super) fn run(
    source: &Preprocessed,
    tokens: &[Token],
    long_blocks: &[LongBlock],
) -> Lowered<Statements> {
    lower(source, tokens, Frame::Statements, long_blocks, |lowering, body| lowering.outermost(body))
}

pub(super) fn expression(source: &Preprocessed, tokens: &[Token]) -> Lowered<Expression> {
    if let [_] = tokens {
        return Ok(leaf(source, tokens).unwrap_or(Expression::Unknown));
    }
    lower(source, tokens, Frame::Expression, &[], |lowering, body| {
        let assignment = lowering.child(lowering.child(body, 0)?, 0)?;
        lowering.expression(lowering.child(assignment, 1)?, 0)
    })
}

/// An expression that a declaration needs at once, such as an array's length.
pub(super) fn constant(source: &Preprocessed, tokens: &[Token]) -> Expression {
    expression(source, tokens).unwrap_or(Expression::Unknown)
}

pub(super) fn path_reader<'a>(
    source: &'a Preprocessed,
    tokens: &'a [Token],
) -> PathReader<'a, impl Fn(&[Token]) -> Expression> {
    PathReader::new(tokens, |value: &[Token]| constant(source, value))
}

fn lower<T>(
    source: &Preprocessed,
    tokens: &[Token],
    frame: Frame,
    long_blocks: &[LongBlock],
    read: impl FnOnce(&Lowering<'_>, Node<'_>) -> Lowered<T>,
) -> Lowered<T> {
    let respelled =
        Respelled::new(source, tokens, frame, long_blocks.iter().map(|block| &block.tokens));
    let lowering =
        Lowering { source, tokens, respelled: &respelled, long_blocks, height: Cell::new(0) };
    let tree = tree::parse(Grammar::Bodies, &respelled.text).ok_or(Unparsed::Malformed(0))?;
    if let Some(row) = tree::first_error(tree.root_node()) {
        return Err(lowering.malformed_at(row));
    }
    match named_children(tree.root_node())[..] {
        [function] => read(&lowering, lowering.field(function, "body")?),
        _ => Err(Unparsed::Malformed(0)),
    }
}

fn leaf(source: &Preprocessed, tokens: &[Token]) -> Option<Expression> {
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

struct Lowering<'a> {
    source: &'a Preprocessed,
    tokens: &'a [Token],
    respelled: &'a Respelled,
    long_blocks: &'a [LongBlock],
    height: Cell<usize>,
}

impl Lowering<'_> {
    fn malformed_at(&self, row: usize) -> Unparsed {
        let token = self.respelled.rows.get(row).map_or(usize::MAX, |tokens| tokens.start);
        Unparsed::Malformed(token.min(self.tokens.len().saturating_sub(1)))
    }

    fn malformed(&self, node: Node<'_>) -> Unparsed {
        self.malformed_at(node.start_position().row)
    }

    /// The tokens behind the row that the node starts on.
    fn tokens(&self, node: Node<'_>) -> &[Token] {
        self.respelled
            .rows
            .get(node.start_position().row)
            .map_or(&[], |tokens| &self.tokens[tokens.clone()])
    }

    fn field<'t>(&self, node: Node<'t>, name: &str) -> Lowered<Node<'t>> {
        node.child_by_field_name(name).ok_or_else(|| self.malformed(node))
    }

    fn child<'t>(&self, node: Node<'t>, index: u32) -> Lowered<Node<'t>> {
        node.named_child(index).ok_or_else(|| self.malformed(node))
    }

    fn type_name(&self, node: Node<'_>) -> Lowered<TypeName> {
        path_reader(self.source, self.tokens(node)).type_name().ok_or_else(|| self.malformed(node))
    }

    fn reach(&self, depth: usize) -> Lowered<()> {
        self.height.set(self.height.get().max(depth));
        if depth > MAX_NESTING { Err(Unparsed::TooDeep) } else { Ok(()) }
    }

    fn outermost(&self, block: Node<'_>) -> Lowered<Statements> {
        let list = self.statements(&named_children(block), 0)?;
        Ok(Statements { list, height: self.height.get() })
    }

    fn statements(&self, nodes: &[Node<'_>], depth: usize) -> Lowered<Vec<Arc<Statement>>> {
        nodes.iter().map(|node| self.statement(*node, depth + 1).map(Arc::new)).collect()
    }

    fn block(&self, node: Node<'_>, depth: usize) -> Lowered<Vec<Arc<Statement>>> {
        let start = self.respelled.rows.get(node.start_position().row).map(|tokens| tokens.start);
        match self.long_blocks.binary_search_by_key(&start, |block| Some(block.tokens.start)) {
            Ok(index) => {
                let Statements { list, height } = &self.long_blocks[index].statements;
                self.reach(depth + height).map(|()| list.clone())
            }
            Err(_) => self.statements(&named_children(node), depth),
        }
    }

    fn statement(&self, node: Node<'_>, depth: usize) -> Lowered<Statement> {
        self.reach(depth)?;
        let inner = |name: &str| self.statement(self.field(node, name)?, depth + 1);
        let optional =
            |part: Option<Node<'_>>| part.map(|part| self.expression(part, depth + 1)).transpose();
        let condition = || self.expression(self.field(node, "condition")?, depth + 1);
        Ok(match node.kind() {
            "compound_statement" => Statement::Block(self.block(node, depth)?.into()),
            "expression_statement" => match optional(node.named_child(0))? {
                Some(expression) => Statement::Expression(expression),
                None => Statement::Opaque(
                    self.tokens(node)
                        .iter()
                        .filter(|token| token.is_name())
                        .map(|token| token.symbol)
                        .collect(),
                ),
            },
            "declaration" => Statement::Locals(
                self.type_name(self.field(node, "type")?)?,
                self.locals(node, depth)?,
            ),
            "type_definition" => Statement::Typedef(
                self.type_name(self.field(node, "type")?)?,
                self.locals(node, depth)?,
            ),
            "if_statement" => {
                let otherwise = node
                    .child_by_field_name("alternative")
                    .map(|clause| self.statement(self.child(clause, 0)?, depth + 1));
                Statement::If(
                    condition()?,
                    Box::new(inner("consequence")?),
                    otherwise.transpose()?.map(Box::new),
                )
            }
            kind @ ("for_statement" | "while_statement" | "do_statement") => {
                let repeated = Statement::Loop(Box::new(Loop {
                    condition: optional(node.child_by_field_name("condition"))?,
                    tests_first: kind != "do_statement",
                    step: optional(node.child_by_field_name("update"))?,
                    body: inner("body")?,
                }));
                match node.child_by_field_name("initializer") {
                    Some(start) if start.kind() == "declaration" => {
                        Statement::Block(Box::new([inner("initializer")?, repeated].map(Arc::new)))
                    }
                    Some(start) => Statement::Block(Box::new(
                        [Statement::Expression(self.expression(start, depth + 1)?), repeated]
                            .map(Arc::new),
                    )),
                    None => repeated,
                }
            }
            "switch_statement" => {
                Statement::Switch(condition()?, self.cases(self.field(node, "body")?, depth)?)
            }
            "return_statement" => Statement::Return(optional(node.named_child(0))?),
            "break_statement" => Statement::Break,
            "continue_statement" => Statement::Continue,
            "discard_statement" => Statement::Discard,
            _ => return Err(self.malformed(node)),
        })
    }

    fn cases(&self, block: Node<'_>, depth: usize) -> Lowered<Box<[Case]>> {
        let mut cases: Vec<(Option<Expression>, Vec<Node<'_>>)> = Vec::new();
        for node in named_children(block) {
            if node.kind() == "case_statement" {
                let label = node
                    .child_by_field_name("value")
                    .map(|label| self.expression(label, depth + 1))
                    .transpose()?;
                let body = named_children(node).split_off(usize::from(label.is_some()));
                cases.push((label, body));
            } else {
                cases.last_mut().ok_or_else(|| self.malformed(node))?.1.push(node);
            }
        }
        cases
            .into_iter()
            .map(|(label, body)| Ok(Case { label, body: self.statements(&body, depth)?.into() }))
            .collect()
    }

    fn locals(&self, declaration: Node<'_>, depth: usize) -> Lowered<Box<[Local]>> {
        let local = |mut node: Node<'_>| {
            let mut value = None;
            if node.kind() == "init_declarator" {
                value = Some(self.expression(self.field(node, "value")?, depth + 1)?);
                node = self.field(node, "declarator")?;
            }
            let mut dimensions = Vec::new();
            while node.kind() == "array_declarator" {
                dimensions.push(
                    node.child_by_field_name("size")
                        .map(|size| self.expression(size, depth + 1))
                        .transpose()?,
                );
                node = self.field(node, "declarator")?;
            }
            dimensions.reverse();
            match self.tokens(node) {
                [name] if node.child_count() == 0 => {
                    Ok(Local { name: name.symbol, dimensions: dimensions.into(), value })
                }
                _ => Err(self.malformed(node)),
            }
        };
        let mut cursor = declaration.walk();
        let declarators = declaration.children_by_field_name("declarator", &mut cursor);
        declarators
            .filter(|node| node.is_named() && node.kind() != "semantics")
            .map(local)
            .collect()
    }

    fn expression(&self, node: Node<'_>, depth: usize) -> Lowered<Expression> {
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
