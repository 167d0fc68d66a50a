//! Parses function bodies and expressions with tree-sitter-hlsl.

mod expression;
mod statement;

use std::cell::Cell;
use std::sync::Arc;

use tree_sitter::Node;

use self::expression::leaf;
use super::body::{Expression, Statement};
use super::path::{PathReader, TypeName};
use super::respell::{Frame, Respelled};
use super::tree::{self, Grammar, named_children};
use crate::preprocess::Preprocessed;
use crate::source::{Token, Tokens};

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
}
