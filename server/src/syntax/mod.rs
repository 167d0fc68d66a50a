//! Tokens in, plain data out. No tree-sitter node leaves this module.
//!
//! Parsing a whole unit takes far longer than a keystroke allows. So the tokens are cut into
//! top-level items by their brackets, an item is parsed when something asks for its name, a body
//! when it is reached, and both are cached by content. The data holds no absolute positions.

mod blocks;
mod body;
mod brackets;
mod cache;
mod cut;
mod declaration;
mod edited;
mod effect;
mod entry;
mod facts;
mod lower_body;
mod lower_declarations;
mod numeric;
mod outline;
mod path;
mod piece;
mod respell;
mod runs;
mod tree;
mod walk;

pub(crate) use body::{
    BinaryOperator, Case, Expression, Local, Loop, Statement, Swizzle, UnaryOperator,
};
pub(crate) use cache::ParseCache;
pub(crate) use cut::{Item, ItemKind};
pub(crate) use declaration::{
    Annotation, Attribute, Buffer, Declaration, Declarator, Enumeration, Function, Parameter,
    Record, Specifiers, TemplateParameter, TypeSpecifier,
};
pub(crate) use edited::ItemDigests;
pub(crate) use effect::{PassShader, passes};
pub(crate) use entry::{has_entry_name, stands_out};
pub(crate) use facts::Extent;
pub(crate) use lower_body::Unparsed;
pub(crate) use numeric::{Literal, Scalar, Shape, builtin_numeric};
pub(crate) use outline::Outline;
pub(crate) use path::{Path, Qualifiers, Segment, TemplateArgument, TypeName};
pub(crate) use walk::Walk;
