//! The declarations of one top-level item. Token indices count from the item's first token.

use super::body::Expression;
use super::path::{Path, Qualifiers, TemplateArgument, TypeName};
use crate::source::{Symbol, Tokens, word};

#[derive(Debug)]
pub(crate) enum Declaration {
    /// Also a struct or an enum with no variable after it.
    Variables(Specifiers, Vec<Declarator>),
    /// Also `using Name = Type;`.
    Typedef(Specifiers, Vec<Declarator>),
    Function(Function),
    Buffer(Buffer),
    Namespace(Option<Symbol>, Vec<Declaration>),
    UsingNamespace(Path),
    Using(Path),
}

/// What stands before the declared names.
#[derive(Debug)]
pub(crate) struct Specifiers {
    /// Those of the whole declaration.
    pub(crate) tokens: Tokens,
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) template: Option<Vec<TemplateParameter>>,
    pub(crate) qualifiers: Qualifiers,
    pub(crate) specifier: TypeSpecifier,
    pub(crate) type_tokens: Tokens,
    /// The parser had to guess at some of the declaration.
    pub(crate) damaged: bool,
}

#[derive(Debug)]
pub(crate) enum TypeSpecifier {
    Named(TypeName),
    Record(Record),
    Enumeration(Enumeration),
    Missing,
}

#[derive(Debug)]
pub(crate) struct Record {
    /// With template arguments where it is a specialisation.
    pub(crate) name: Option<Path>,
    pub(crate) name_token: usize,
    pub(crate) bases: Vec<Path>,
    /// `None` where the struct is only named.
    pub(crate) members: Option<Vec<Declaration>>,
}

#[derive(Debug)]
pub(crate) struct Enumeration {
    pub(crate) name: Option<Symbol>,
    pub(crate) base: Option<Path>,
    pub(crate) scoped: bool,
    pub(crate) values: Vec<(Symbol, Option<Expression>)>,
}

#[derive(Debug)]
pub(crate) struct Declarator {
    pub(crate) name: Path,
    pub(crate) name_token: usize,
    /// Outermost first. `None` stands for `[]`.
    pub(crate) dimensions: Vec<Option<Expression>>,
    pub(crate) annotations: Vec<Annotation>,
    /// The index after the last dimension or annotation.
    pub(crate) end: usize,
    pub(crate) value: Option<Tokens>,
}

impl Declarator {
    /// The name of a bit field that has none. Its `name_token` is its colon.
    pub(crate) const UNNAMED: Symbol = word::COLON;
}

/// What follows a colon: a semantic, a bit field's width, or a call such as `register(t0)`.
#[derive(Debug)]
pub(crate) struct Annotation {
    /// All but the colon.
    pub(crate) tokens: Tokens,
}

#[derive(Debug)]
pub(crate) struct Attribute {
    pub(crate) tokens: Tokens,
    pub(crate) namespace: Option<Symbol>,
    pub(crate) name_token: usize,
    pub(crate) arguments: Vec<Tokens>,
}

#[derive(Debug)]
pub(crate) struct TemplateParameter {
    pub(crate) name: Option<Symbol>,
    pub(crate) default: Option<TemplateArgument>,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) specifiers: Specifiers,
    /// An operator is named as in `operator[]`.
    pub(crate) name: Path,
    pub(crate) name_token: usize,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) annotations: Vec<Annotation>,
    /// With its braces.
    pub(crate) body: Option<Tokens>,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub(crate) specifiers: Specifiers,
    pub(crate) declarator: Option<Declarator>,
}

/// A `cbuffer` or a `tbuffer`.
#[derive(Debug)]
pub(crate) struct Buffer {
    pub(crate) specifiers: Specifiers,
    pub(crate) is_texture_buffer: bool,
    pub(crate) declarator: Declarator,
    pub(crate) members: Vec<Declaration>,
}
