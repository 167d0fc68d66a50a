//! Parses a declaration or an expression with tree-sitter-cpp, into plain data.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::code::Code;
use super::placement::Placement;
use super::respell::{Goal, Respelled};
use crate::source::{Symbol, Tokens, word};

/// Longer statements are tables of data.
const MAX_ROWS: usize = 4000;
const MAX_NESTING: usize = 100;
const MAX_KEPT_SHAPES: usize = 16_000;

pub(crate) enum Simple {
    Expression(Expression),
    /// `ty` includes the specifiers.
    Declaration {
        ty: Tokens,
        declarators: Vec<Declarator>,
    },
}

#[derive(Default)]
pub(crate) struct Declarator {
    pub(crate) name: usize,
    pub(crate) pointers: usize,
    pub(crate) is_reference: bool,
    /// The lengths of an array, innermost first.
    pub(crate) lengths: Vec<Option<Expression>>,
    pub(crate) initializer: Option<Initializer>,
}

pub(crate) enum Initializer {
    Value(Expression),
    Arguments(Vec<Expression>),
}

pub(crate) struct Expression {
    pub(crate) tokens: Tokens,
    pub(crate) kind: ExpressionKind,
}

pub(crate) enum ExpressionKind {
    /// A name, a literal, a `sizeof` or a lambda, as its first token says.
    Atom,
    Member {
        object: Box<Expression>,
        is_arrow: bool,
        name: Tokens,
    },
    Index(Box<[Expression; 2]>),
    Call {
        callee: Box<Expression>,
        arguments: Vec<Expression>,
    },
    Unary(Symbol, Box<Expression>),
    Step {
        by: i64,
        is_prefix: bool,
        target: Box<Expression>,
    },
    /// The comma is one too.
    Binary(Symbol, Box<[Expression; 2]>),
    /// The operator is that of `+=`, without the `=`.
    Assign(Option<Symbol>, Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
    Cast {
        ty: Tokens,
        value: Box<Expression>,
    },
    /// The items, each with the token of its designator.
    Braces(Vec<(Option<usize>, Expression)>),
    New {
        ty: Tokens,
        length: Option<Box<Expression>>,
        initializer: Option<Box<Initializer>>,
    },
}

pub(crate) fn parse(code: &Code, range: &Tokens, goal: Goal) -> Option<Simple> {
    let respelled = Respelled::new(code, range, goal);
    if respelled.rows.len() > MAX_ROWS {
        return None;
    }
    if let [_, only, _] = &respelled.rows[..] {
        return Some(Simple::Expression(Expression {
            tokens: only.clone(),
            kind: ExpressionKind::Atom,
        }));
    }
    Placement { code, rows: &respelled.rows }.simple(&*shape_of(&respelled.text, goal)?)
}

/// The syntax that all statements with this respelled text share. It has rows in the place of tokens.
fn shape_of(text: &str, goal: Goal) -> Option<Arc<Simple>> {
    type Shapes = DashMap<(Symbol, Goal), Option<Arc<Simple>>, FxBuildHasher>;
    static SHAPES: LazyLock<Shapes> = LazyLock::new(Shapes::default);
    let key = (Symbol::of(text), goal);
    if let Some(known) = SHAPES.get(&key) {
        return known.clone();
    }
    if SHAPES.len() > MAX_KEPT_SHAPES {
        SHAPES.clear();
    }
    let shape = run_parser(text).and_then(|tree| lower(&tree, goal)).map(Arc::new);
    SHAPES.insert(key, shape.clone());
    shape
}

fn run_parser(text: &str) -> Option<Tree> {
    thread_local! {
        static PARSER: RefCell<Option<Parser>> = const { RefCell::new(None) };
    }
    let mut parser = PARSER.take().or_else(|| {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_cpp::LANGUAGE.into()).ok().map(|()| parser)
    })?;
    // What needs recovery is never used, and recovery is slow.
    let mut progress = |state: &ParseState| match state.has_error() {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let tree = parser.parse_with_options(
        &mut |offset, _| text.as_bytes().get(offset..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut progress)),
    );
    parser.reset();
    PARSER.set(Some(parser));
    tree.filter(|tree| !tree.root_node().has_error())
}

fn lower(tree: &Tree, goal: Goal) -> Option<Simple> {
    let body = tree.root_node().named_child(0)?.child_by_field_name("body")?;
    let statement = body.named_child(0).filter(|_| body.named_child_count() == 1)?;
    if statement.kind() == "declaration" {
        return declaration(statement);
    }
    let whole = statement.named_child(0)?;
    let node = if goal == Goal::Statement { whole } else { whole.child_by_field_name("right")? };
    expression(node, 0).map(Simple::Expression)
}

fn rows(node: Node<'_>) -> Tokens {
    node.start_position().row..node.end_position().row + 1
}

fn declaration(node: Node<'_>) -> Option<Simple> {
    let ty = 0..rows(node.child_by_field_name("type")?).end;
    let mut cursor = node.walk();
    let declarators = node.children_by_field_name("declarator", &mut cursor);
    let declarators = declarators.map(|it| declarator(it)).collect::<Option<_>>()?;
    Some(Simple::Declaration { ty, declarators })
}

fn declarator(mut node: Node<'_>) -> Option<Declarator> {
    let mut declarator = Declarator::default();
    loop {
        match node.kind() {
            "identifier" => {
                declarator.name = rows(node).start;
                return Some(declarator);
            }
            "init_declarator" => {
                let value = node.child_by_field_name("value")?;
                declarator.initializer = Some(initializer(value, 0)?);
            }
            "pointer_declarator" => declarator.pointers += 1,
            "reference_declarator" => declarator.is_reference = true,
            "array_declarator" => declarator.lengths.push(optional(node, "size", 0)?),
            _ => return None,
        }
        node = node.child_by_field_name("declarator").or_else(|| node.named_child(0))?;
    }
}

fn initializer(node: Node<'_>, depth: usize) -> Option<Initializer> {
    let is_respelled =
        |callee: Node<'_>| callee.kind() == "identifier" && callee.start_position().column > 0;
    let arguments = match node.kind() {
        "argument_list" => node,
        "call_expression" if is_respelled(node.child_by_field_name("function")?) => {
            node.child_by_field_name("arguments")?
        }
        _ => return expression(node, depth).map(Initializer::Value),
    };
    list(arguments, depth).map(Initializer::Arguments)
}

fn list(node: Node<'_>, depth: usize) -> Option<Vec<Expression>> {
    node.named_children(&mut node.walk()).map(|it| expression(it, depth)).collect()
}

/// The outer `None` is a failure, the inner one a field that is not there.
fn optional(node: Node<'_>, field: &str, depth: usize) -> Option<Option<Expression>> {
    node.child_by_field_name(field).map_or(Some(None), |it| expression(it, depth).map(Some))
}

fn expression(node: Node<'_>, depth: usize) -> Option<Expression> {
    use ExpressionKind::*;
    let (tokens, depth) = ((depth < MAX_NESTING).then(|| rows(node))?, depth + 1);
    let child = |name: &str| node.child_by_field_name(name);
    let part = |name: &str| expression(child(name)?, depth);
    let boxed = |name: &str| part(name).map(Box::new);
    let sides = || Some(Box::new([part("left")?, part("right")?]));
    let sign = || child("operator").map(|it| it.kind());
    let kind = match node.kind() {
        "identifier" | "number_literal" | "primitive_type" | "type_identifier" => Atom,
        "parenthesized_expression" => return expression(node.named_child(0)?, depth),
        "field_expression" => Member {
            object: boxed("argument")?,
            is_arrow: sign()? == "->",
            name: rows(child("field")?),
        },
        "subscript_expression" => {
            let index = expression(child("indices")?.named_child(0)?, depth)?;
            Index(Box::new([part("argument")?, index]))
        }
        "call_expression" => {
            Call { callee: boxed("function")?, arguments: list(child("arguments")?, depth)? }
        }
        "compound_literal_expression" => Cast { ty: rows(child("type")?), value: boxed("value")? },
        "cast_expression" => Cast { ty: tokens.start..tokens.start, value: boxed("value")? },
        "unary_expression" | "pointer_expression" => Unary(Symbol::of(sign()?), boxed("argument")?),
        "update_expression" => Step {
            by: if sign()? == "++" { 1 } else { -1 },
            is_prefix: node.child(0) == child("operator"),
            target: boxed("argument")?,
        },
        "binary_expression" => Binary(Symbol::of(sign()?), sides()?),
        "comma_expression" => Binary(word::COMMA, sides()?),
        "assignment_expression" => {
            let operator = sign()?.strip_suffix('=').filter(|rest| !rest.is_empty());
            Assign(operator.map(Symbol::of), sides()?)
        }
        "conditional_expression" => {
            Conditional(Box::new([part("condition")?, part("consequence")?, part("alternative")?]))
        }
        "initializer_list" => {
            let mut cursor = node.walk();
            let items = node.named_children(&mut cursor).map(|it| item(it, depth));
            Braces(items.collect::<Option<_>>()?)
        }
        "new_expression" if child("placement").is_none() => New {
            ty: rows(child("type")?),
            length: match child("declarator") {
                Some(declarator) => optional(declarator, "length", depth)?.map(Box::new),
                None => None,
            },
            initializer: match child("arguments") {
                Some(arguments) => Some(Box::new(initializer(arguments, depth)?)),
                None => None,
            },
        },
        _ => return None,
    };
    Some(Expression { tokens, kind })
}

fn item(node: Node<'_>, depth: usize) -> Option<(Option<usize>, Expression)> {
    if node.kind() != "initializer_pair" {
        return Some((None, expression(node, depth)?));
    }
    let designator = node.child_by_field_name("designator")?;
    let is_plain = designator.kind() == "field_designator" && node.named_child_count() == 2;
    let name = is_plain.then(|| rows(designator).end - 1)?;
    Some((Some(name), expression(node.child_by_field_name("value")?, depth)?))
}
