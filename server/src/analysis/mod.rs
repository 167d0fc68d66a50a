//! Runs the front end and a target over one root file with one set of flags.

mod effect;
mod footprint;
mod interfaces;
mod likely_flags;
mod lookup;
mod push_constants;
mod slot_limits;
#[cfg(test)]
mod tests;
mod unit;
mod versions;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub(crate) use footprint::Footprint;
pub(crate) use slot_limits::SlotLimits;
pub(crate) use unit::Unit;

use crate::binding::{Audience, Claim, first_overlaps};
use crate::options::{Options, Profile, Stage};
use crate::pipeline::ShaderInterface;
use crate::preprocess::Preprocessed;
pub(crate) use crate::shader::{Cache, Detail, Uptake};
use crate::shader::{EntryId, Shader, stage_in_name};
use crate::source::{Cancel, Cancelled, Files, Location, SourceFile, Token};

/// The stack that a thread needs to analyse input up to the limits.
pub(crate) const STACK_BYTES: usize = 64 << 20;

/// What an analysis needs from its surroundings.
#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub(crate) files: &'a dyn Files,
    pub(crate) cache: &'a Cache,
    pub(crate) cancel: &'a Cancel,
    pub(crate) detail: Detail,
    /// Gathers what every analysis in this environment takes from its files.
    pub(crate) uptake: Option<&'a RefCell<Uptake>>,
}

impl Environment<'_> {
    pub(crate) fn exact(self) -> Self {
        Self { detail: Detail::Exact, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileRole {
    /// A file that the compiler is given.
    Shader,
    /// A header that nothing includes. It gets only the rules that need no context.
    LoneHeader,
}

/// All that is known about one root file under one set of flags. It takes megabytes for a large
/// shader, so keep it only while it is shown.
pub(crate) struct Analysis {
    pub(crate) root: Arc<SourceFile>,
    pub(crate) role: FileRole,
    pub(crate) options: Options,
    /// One, unless no profile is given and the text depends on the stage. Then one for each stage.
    /// An effect has one for each profile of its passes.
    pub(crate) units: Vec<Unit>,
    /// The resources that any entry point of the file uses, even one that the flags leave out.
    pub(crate) used_names: FxHashSet<String>,
    /// Where the text asks for DXC's version: the same file under each answer that differs.
    pub(crate) other_versions: Vec<Self>,
}

pub(crate) fn analyze(
    root: &Arc<SourceFile>,
    role: FileRole,
    options: &Options,
    environment: Environment<'_>,
) -> Result<Analysis, Cancelled> {
    let shown = analyze_version(root, role, options, environment)?;
    Ok(Analysis { other_versions: versions::others(&shown, environment)?, ..shown })
}

fn analyze_version(
    root: &Arc<SourceFile>,
    role: FileRole,
    options: &Options,
    environment: Environment<'_>,
) -> Result<Analysis, Cancelled> {
    let guess = stage_in_name(&root.path().file_name().unwrap_or_default().to_string_lossy())
        .unwrap_or(Stage::Pixel);
    let source = Unit::preprocess(root, guess, options, environment)?;
    let effect = effect::read(&source, role, options, environment)?;
    let (options, units) = match effect {
        Some(effect) => effect,
        None => (options.clone(), units(root, source, role, options, environment)?),
    };
    let mut used_names: FxHashSet<_> =
        units.iter().flat_map(|unit| used_names(&unit.shader)).collect();
    let leaves_out_entries =
        options.entry.is_some() || matches!(options.profile, Some(Profile::Shader(..)));
    for unit in units.iter().filter(|unit| leaves_out_entries && declares_overlap_in_root(unit)) {
        let all_entries =
            Options { profile: None, entry: None, contested: Vec::new(), ..options.clone() };
        used_names.extend(self::used_names(&Shader::read(
            &unit.source,
            &all_entries,
            Some(Detail::Exact),
            environment.cache,
            environment.cancel,
            environment.uptake,
        )?));
    }
    Ok(Analysis {
        root: Arc::clone(root),
        role,
        options,
        units,
        used_names,
        other_versions: Vec::new(),
    })
}

fn units(
    root: &Arc<SourceFile>,
    source: Preprocessed,
    role: FileRole,
    options: &Options,
    environment: Environment<'_>,
) -> Result<Vec<Unit>, Cancelled> {
    if options.profile.is_some() || !source.reads_stage || role == FileRole::LoneHeader {
        return Ok(vec![Unit::new(source, role, None, options, environment)?]);
    }
    let mut units = Vec::new();
    for stage in Stage::WITH_PROFILE.into_iter().chain([Stage::Export]) {
        let unit = Unit::new(
            Unit::preprocess(root, stage, options, environment)?,
            role,
            Some(stage),
            options,
            environment,
        )?;
        units.extend(Some(unit).filter(|unit| !unit.shader.entries.is_empty()));
    }
    if units.is_empty() {
        units.push(Unit::new(source, role, None, options, environment)?);
    }
    Ok(units)
}

fn used_names(shader: &Shader) -> impl Iterator<Item = String> {
    shader
        .entries
        .iter()
        .flat_map(|entry| entry.usage.resources())
        .map(|resource| shader.resources[resource].name.clone())
}

fn declares_overlap_in_root(unit: &Unit) -> bool {
    let declared = unit.direct3d.iter().flat_map(|direct3d| &direct3d.declared);
    let in_root =
        declared.filter(|it| it.token().is_some_and(|token| unit.source.is_in_root(token)));
    let claims: Vec<_> = in_root
        .filter_map(|declared_register| declared_register.slot())
        .map(|slot| Claim { slot, audience: Audience::ALL })
        .collect();
    !first_overlaps(&claims).is_empty()
}

impl Analysis {
    pub(crate) fn interfaces(&self) -> impl Iterator<Item = &Arc<ShaderInterface>> {
        self.units.iter().flat_map(|unit| &unit.interfaces)
    }

    /// Whether some entry point was analysed roughly.
    pub(crate) fn is_rough(&self) -> bool {
        self.entries().any(|(unit, entry)| unit.shader.entries[entry].usage.is_rough)
            || self.other_versions.iter().any(Self::is_rough)
    }

    /// Whether the place lies in a branch that every unit has switched off.
    pub(crate) fn hides(&self, place: &Location) -> bool {
        let covers = |(file, tokens): (&SourceFile, &[Token])| {
            let ends = tokens.first().zip(tokens.last());
            place.is_in(file)
                && ends.is_some_and(|(first, last)| {
                    first.range.cover(last.range).contains_range(place.range)
                })
        };
        self.units.iter().all(|unit| unit.source.inactive_branches().any(covers))
    }

    /// Every entry point, with its unit.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&Unit, EntryId)> {
        self.units
            .iter()
            .flat_map(|unit| unit.shader.entries.keys().map(move |entry| (unit, entry)))
    }
}
