//! Finds the entry points: those that the flags name, or else those that look like one.

mod effect;
mod facts;
mod outputs;
#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use facts::stage_in_name;

use self::facts::Facts;
use self::outputs::PixelOutputs;
use super::GlobalId;
use super::names::{Entity, FILE_SCOPE, FunctionId, Names};
use crate::options::{Linkage, Profile, ShaderModel, Stage};
use crate::preprocess::{Landmark, Preprocessed, ProblemKind};
use crate::source::{Symbol, Tokens, word};
use crate::syntax::{Item, ItemKind, Qualifiers, stands_out};

pub(super) struct Candidate {
    pub(super) function: FunctionId,
    pub(super) patch_constants: Option<FunctionId>,
    /// The `[clipplanes]` attribute, which names constants that the shader then reads.
    pub(super) clip_planes: Option<Tokens>,
    /// The parameters that no earlier stage supplies, by their positions.
    pub(super) uniforms: Vec<(usize, Uniform)>,
    pub(super) group: Option<ThreadGroup>,
    pub(super) declaration: EntryDeclaration,
}

/// What `[numthreads]` says about a compute shader's inputs.
pub(super) struct ThreadGroup {
    pub(super) size: Vec<Tokens>,
    /// The token of each parameter's semantic.
    pub(super) semantics: Vec<Option<usize>>,
}

impl Candidate {
    /// The text of the arguments that a pass gives it.
    pub(super) fn given(&self, source: &Preprocessed) -> Vec<String> {
        let given = self.uniforms.iter().filter_map(|(_, uniform)| match uniform {
            Uniform::Bound(_) => None,
            Uniform::Given(tokens) => Some(source.text_of(tokens.clone())),
        });
        given.collect()
    }
}

/// Where FXC takes an entry point's parameter from.
#[derive(Debug)]
pub(super) enum Uniform {
    /// The host binds it.
    Bound(GlobalId),
    /// A pass gives it this value.
    Given(Tokens),
}

/// What is written on an entry point.
#[derive(Debug)]
pub(crate) struct EntryDeclaration {
    pub(crate) name: String,
    pub(crate) stage: Stage,
    /// Only a name suggests the stage, or nothing at all.
    pub(crate) stage_is_guess: bool,
    pub(crate) name_token: usize,
    /// Its first attribute, or else its type.
    pub(crate) first_token: usize,
    /// The argument of its last `[RootSignature]`.
    pub(crate) root_signature: Option<Tokens>,
    /// A vertex shader reads something that the input assembler must supply.
    pub(crate) reads_vertex_buffers: bool,
    /// Those of a pixel shader.
    pub(crate) outputs: PixelOutputs,
}

/// The entry points in the order of the text, and whether they are compiled together as a library.
pub(super) fn find(names: &mut Names<'_>) -> (Vec<Candidate>, bool) {
    let options = names.options;
    let (mut found, is_library) = match (options.profile, options.entry.as_deref()) {
        _ if options.is_effect => (effect::of_passes(names), false),
        (Some(Profile::RootSignature(_)), _) => (Vec::new(), false),
        (Some(Profile::Library(model)), _) => (library_roots(names, model), true),
        (Some(Profile::Shader(stage, _)), None) => (of_stage(names, stage), false),
        (profile, Some(name)) => {
            let entry = named(
                names,
                name,
                if let Some(Profile::Shader(stage, _)) = profile { Some(stage) } else { None },
            );
            if entry.is_none() {
                names.outline.report_for_file(
                    ProblemKind::Entry,
                    format!("the entry point `{name}` is not defined here; check `-E`"),
                );
            }
            (Vec::from_iter(entry), false)
        }
        (None, None) => {
            let entries = inferred(names);
            let is_library = entries.iter().any(|entry| entry.declaration.stage.is_library_only());
            (entries, is_library)
        }
    };
    found.sort_by_key(|entry| entry.declaration.name_token);
    if names.is_for_fxc() && !options.is_effect && !is_library {
        for candidate in &mut found {
            let bound = names.bind_parameters(candidate.function).into_iter();
            candidate.uniforms =
                bound.map(|(position, it)| (position, Uniform::Bound(it))).collect();
        }
    }
    (found, is_library)
}

/// `main`, which DXC takes without `-E`, or else all that look like entry points of the stage.
fn of_stage(names: &mut Names<'_>, stage: Stage) -> Vec<Candidate> {
    if let Some(main) = named(names, "main", Some(stage)) {
        return vec![main];
    }
    let mut entries = inferred(names);
    // A file with no entry point of any stage is there to be included.
    let is_shader = !entries.is_empty();
    entries.retain(|entry| entry.declaration.stage == stage);
    if is_shader && entries.is_empty() {
        let message = format!(
            "neither `main` nor another `{}` entry point is defined here; check `-T`, or add `-E`",
            stage.prefix()
        );
        names.outline.report_for_file(ProblemKind::Entry, message);
    }
    entries
}

fn defined(names: &mut Names<'_>, name: &str) -> Option<FunctionId> {
    let symbol = Symbol::of(name.rsplit("::").next()?);
    let mut scopes = vec![FILE_SCOPE];
    if names.lookup_name(FILE_SCOPE, symbol).is_none() {
        scopes = names.namespaces();
    }
    let Entity::Functions(overloads) =
        scopes.into_iter().find_map(|scope| names.member(scope, symbol))?
    else {
        return None;
    };
    let has_body = |id: &FunctionId| {
        names.declarations_of(*id).iter().any(|(function, _)| function.body.is_some())
    };
    names.overloads(overloads).iter().copied().rfind(has_body)
}

fn named(names: &mut Names<'_>, name: &str, stage: Option<Stage>) -> Option<Candidate> {
    let function = defined(names, name)?;
    let facts = Facts::of(names, function)?;
    let stage = stage
        .or(facts.stage_by_attributes(names))
        .or_else(|| facts.stage_by_signature(names))
        .unwrap_or(Stage::Pixel);
    Some(facts.into_candidate(names, stage))
}

/// The functions of the items that `wanted` picks, given the token of their name too.
fn functions(names: &mut Names<'_>, wanted: impl Fn(&Item, usize) -> bool) -> Vec<Facts> {
    let outline = names.outline;
    for (index, item) in outline.items.iter().enumerate() {
        if let ItemKind::Function { name } = item.kind
            && wanted(item, name)
        {
            names.member(names.item_scopes[index], outline.source.tokens[name].symbol);
        }
    }
    let declared = names.free_functions();
    declared.into_iter().filter_map(|id| Facts::of(names, id)).collect()
}

fn library_roots(names: &mut Names<'_>, model: ShaderModel) -> Vec<Candidate> {
    let (options, source) = (names.options, names.source);
    let exports_all = options
        .default_linkage
        .map_or(model == ShaderModel::OFFLINE, |linkage| linkage == Linkage::External);
    let is_marked = |tokens: &Tokens, name: usize| {
        source.tokens[tokens.start..name]
            .iter()
            .any(|token| matches!(token.symbol, word::OPEN_BRACKET | word::EXPORT))
    };
    let mut roots = Vec::new();
    for facts in functions(names, |item, name| {
        exports_all || !options.exports.is_empty() || is_marked(&item.tokens, name)
    }) {
        let is_listed = options.exports.contains(&facts.name);
        let is_hidden = facts.qualifiers.has(Qualifiers::STATIC.with(Qualifiers::INLINE));
        let is_export = (facts.qualifiers.has(Qualifiers::EXPORT)
            || (exports_all || is_listed) && !is_hidden)
            && !options.export_shaders_only;
        let stage = facts.declared_stage(names).or(is_export.then_some(Stage::Export));
        if let Some(stage) = stage.filter(|_| options.exports.is_empty() || is_listed) {
            roots.push(facts.into_candidate(names, stage));
        }
    }
    roots
}

fn inferred(names: &mut Names<'_>) -> Vec<Candidate> {
    let source = names.source;
    let mut all = functions(names, |item, name| item.stands_out || source.is_in_root(name));
    all.retain(|Facts { first_token, name_token, .. }| {
        source.is_in_root(*name_token)
            || stands_out(source, &source.tokens[*first_token], &source.tokens[*name_token])
    });
    let patch_functions: FxHashSet<_> =
        all.iter().filter_map(|facts| facts.text_argument(names, "patchconstantfunc")).collect();
    let (mut certain, mut likely) = (Vec::new(), Vec::new());
    for facts in all.into_iter().filter(|facts| !patch_functions.contains(&facts.name)) {
        let is_export = facts.qualifiers.has(Qualifiers::EXPORT);
        match facts.stage_by_attributes(names).or(is_export.then_some(Stage::Export)) {
            Some(stage) => certain.push((facts, stage)),
            None => likely.extend(facts.stage_by_signature(names).map(|stage| (facts, stage))),
        }
    }
    drop_called(names, &mut likely);
    certain
        .into_iter()
        .chain(likely)
        .map(|(facts, stage)| facts.into_candidate(names, stage))
        .collect()
}

/// A function that is called is a helper, whatever its semantics.
fn drop_called(names: &mut Names<'_>, functions: &mut Vec<(Facts, Stage)>) {
    let tokens = &names.source.tokens;
    // A technique names its shaders as if it called them.
    if functions.iter().all(|(facts, _)| facts.name == "main") || tokens.has(Landmark::Pass) {
        return;
    }
    // A name that is called stands before a parenthesis more often than it is declared.
    let mut calls: FxHashMap<Symbol, isize> = FxHashMap::default();
    for (facts, _) in functions.iter() {
        *calls.entry(Symbol::of(&facts.name)).or_default() -=
            names.declarations_of(facts.function).len() as isize;
    }
    names.sought.extend(calls.keys());
    tokens.iter().reduce(|name, next| {
        if next.symbol == word::OPEN_PAREN {
            calls.entry(name.symbol).and_modify(|count| *count += 1);
        }
        next
    });
    functions.retain(|(facts, _)| calls[&Symbol::of(&facts.name)] <= 0);
}
