//! The `export` command: a shader's registers, root parameters and structs as C++ or Rust.
//!
//! Invariant: the text depends on the shader and its build alone, so that CI can compare it, and every
//! offset in it is asserted, so that a compiler which disagrees says so.

mod cpp;
mod model;
mod rust;
mod structs;

use std::path::PathBuf;

use anyhow::Context;
use clap::ValueEnum;

use self::model::Module;
use super::report::{CheckFormat, Report};
use super::survey::{Analyzed, Survey};
use super::{BuildArguments, note, print};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Language {
    Cpp,
    Rust,
}

pub(super) fn run(file: PathBuf, language: Language, build: BuildArguments) -> anyhow::Result<()> {
    let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let survey = Survey::new(&[file], build)?;
    let (folder, host) = (survey.current_folder.clone(), survey.project().host().clone());
    let Analyzed { mut analyses, findings, .. } = survey.analyze_file(None)?;
    analyses.iter_mut().for_each(|(_, analysis)| host.lay_out(analysis));
    let module = Module::of(&name, &analyses).with_context(|| format!("cannot export `{name}`"))?;
    print(&match language {
        Language::Cpp => cpp::render(&module),
        Language::Rust => rust::render(&module),
    })?;
    let mut doubts = Vec::from_iter(findings.into_iter().map(|reported| reported.finding));
    doubts.retain(super::layout::casts_doubt);
    note(&Report { findings: &doubts, folder: &folder }.render(CheckFormat::Text));
    Ok(())
}
