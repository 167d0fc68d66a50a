//! The syntax of C++, as far as it can be had without a compiler or an SDK.
//!
//! A unit is preprocessed and cut into declarations by its brackets. tree-sitter-cpp then parses
//! one statement at a time, and only those that are run, so a construct that it cannot read costs
//! that statement alone. No tree-sitter node leaves this module.

mod annotations;
mod code;
mod fields;
mod outline;
mod parse;
mod placement;
mod respell;
mod signature;
mod statement;

use std::sync::Arc;

pub(super) use code::{Code, PathSegment, keyword};
pub(super) use fields::Field;
pub(super) use outline::{Function, Item, Outline, Scope, ScopeId, ScopeKind};
pub(super) use parse::{Declarator, Expression, ExpressionKind, Initializer, Simple, parse};
pub(super) use respell::{Goal, scalar_size};
pub(super) use signature::Parameter;
pub(super) use statement::Statement;

use crate::source::{Cancel, Cancelled, Files, SourceFile};

/// One file with all that it includes.
pub(super) struct Unit {
    pub(super) file: Arc<SourceFile>,
    pub(super) code: Code,
    pub(super) outline: Outline,
}

impl Unit {
    pub(super) fn read(
        file: &Arc<SourceFile>,
        files: &dyn Files,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        let code = Code::read(file, files, cancel)?;
        Ok(Self { file: Arc::clone(file), outline: Outline::of(&code), code })
    }
}
