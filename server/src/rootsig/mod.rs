//! The root signature language: parsing, validation, coverage, edits and help while typing.
//!
//! It works on the joined and unescaped text, and every range is in bytes of that text. It knows
//! nothing of shaders or findings. Any text gives a [`RootSignature`]; text that DXC accepts gives
//! one with no fault other than [`FaultKind::Runtime`].
//!
//! `lexer` and `parser` make the tree of `syntax`, by the tables in `vocabulary`. `build` turns it
//! into the `model` and `validate` judges it. The other modules answer questions about the result.

mod build;
mod complete;
mod coverage;
mod describe;
mod edit;
mod fault;
mod generate;
mod late;
mod lexer;
mod literal;
mod model;
mod parser;
mod relocate;
mod syntax;
#[cfg(test)]
mod tests;
mod validate;
mod vocabulary;

pub(crate) use complete::expected_at;
pub(crate) use coverage::Coverage;
pub(crate) use edit::{Cover, TextEdit};
pub(crate) use fault::FaultKind;
pub(crate) use generate::{Need, generate};
pub(crate) use late::LateValue;
pub(crate) use model::{
    Clause, ClauseSource, MAX_COST, Parameter, ParameterKind, RootSignature, Scope,
};
pub(crate) use relocate::Relocation;
pub(crate) use vocabulary::{RootFlag, Visibility};
