//! Finds the entry points: those that the flags name, or else those that look like one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{Entity, FILE_SCOPE, FunctionId, Program};
use super::types::Type;
use crate::options::{Linkage, Profile, ShaderModel, Stage};
use crate::preprocess::ProblemKind;
use crate::source::{Symbol, Tokens, word};
use crate::syntax::{self, Annotation, ItemKind, Qualifiers};

pub(super) struct Candidate {
    pub(super) function: FunctionId,
    pub(super) patch_constants: Option<FunctionId>,
    /// The `[clipplanes]` attribute, which names constants that the shader then reads.
    pub(super) clip_planes: Option<Tokens>,
    pub(super) header: Header,
}

/// What is written on an entry point.
#[derive(Debug)]
pub(crate) struct Header {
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
}

/// The entry points in the order of the text, and whether they are compiled together as a library.
pub(super) fn find(program: &mut Program<'_>) -> (Vec<Candidate>, bool) {
    let options = program.options;
    let (mut found, is_library) = match (options.profile, options.entry.as_deref()) {
        (Some(Profile::RootSignature(_)), _) => (Vec::new(), false),
        (Some(Profile::Library(model)), _) => (library_roots(program, model), true),
        (Some(Profile::Shader(stage, _)), None) => {
            let main = named(program, "main", Some(stage));
            (
                main.map_or_else(
                    || {
                        inferred(program)
                            .into_iter()
                            .filter(|entry| entry.header.stage == stage)
                            .collect()
                    },
                    |main| vec![main],
                ),
                false,
            )
        }
        (profile, Some(name)) => {
            let entry = named(
                program,
                name,
                if let Some(Profile::Shader(stage, _)) = profile { Some(stage) } else { None },
            );
            if entry.is_none() {
                program.outline.report_for_file(
                    ProblemKind::Syntax,
                    format!("the entry point `{name}` is not defined here; check `-E`"),
                );
            }
            (Vec::from_iter(entry), false)
        }
        (None, None) => {
            let entries = inferred(program);
            let is_library = entries.iter().any(|entry| entry.header.stage > Stage::Compute);
            (entries, is_library)
        }
    };
    found.sort_by_key(|entry| entry.header.name_token);
    (found, is_library)
}

fn defined(program: &mut Program<'_>, name: &str) -> Option<FunctionId> {
    let symbol = Symbol::of(name.rsplit("::").next()?);
    let mut scopes = vec![FILE_SCOPE];
    if program.lookup_name(FILE_SCOPE, symbol).is_none() {
        scopes = program.namespaces();
    }
    let Entity::Functions(overloads) =
        scopes.into_iter().find_map(|scope| program.member(scope, symbol))?
    else {
        return None;
    };
    let has_body = |id: &FunctionId| {
        program.declarations_of(*id).iter().any(|(function, _)| function.body.is_some())
    };
    program.overloads(overloads).iter().copied().rfind(has_body)
}

fn named(program: &mut Program<'_>, name: &str, stage: Option<Stage>) -> Option<Candidate> {
    let function = defined(program, name)?;
    let facts = Facts::of(program, function)?;
    let stage = stage
        .or(facts.stage_by_attributes(program))
        .or_else(|| facts.stage_by_signature(program))
        .unwrap_or(Stage::Pixel);
    Some(facts.into_candidate(program, stage))
}

/// The functions of the items that `wanted` picks by their tokens and the token of their name.
fn functions(program: &mut Program<'_>, wanted: impl Fn(&Tokens, usize) -> bool) -> Vec<Facts> {
    let outline = program.outline;
    for (index, item) in outline.items.iter().enumerate() {
        if let ItemKind::Function { name } = item.kind
            && wanted(&item.tokens, name)
        {
            program.member(program.item_scopes[index], outline.source.tokens[name].symbol);
        }
    }
    let declared = program.free_functions();
    declared.into_iter().filter_map(|id| Facts::of(program, id)).collect()
}

fn library_roots(program: &mut Program<'_>, model: ShaderModel) -> Vec<Candidate> {
    let (options, source) = (program.options, program.source);
    let exports_all = options
        .default_linkage
        .map_or(model == ShaderModel::OFFLINE, |linkage| linkage == Linkage::External);
    let is_marked = |tokens: &Tokens, name: usize| {
        source.tokens[tokens.start..name]
            .iter()
            .any(|token| matches!(token.symbol, word::OPEN_BRACKET | word::EXPORT))
    };
    let mut roots = Vec::new();
    for facts in functions(program, |tokens, name| {
        exports_all || !options.exports.is_empty() || is_marked(tokens, name)
    }) {
        let is_listed = options.exports.contains(&facts.name);
        let is_hidden = facts.qualifiers.has(Qualifiers::STATIC.with(Qualifiers::INLINE));
        let is_export = (facts.qualifiers.has(Qualifiers::EXPORT)
            || (exports_all || is_listed) && !is_hidden)
            && !options.export_shaders_only;
        let stage = facts.declared_stage(program).or(is_export.then_some(Stage::Export));
        if let Some(stage) = stage.filter(|_| options.exports.is_empty() || is_listed) {
            roots.push(facts.into_candidate(program, stage));
        }
    }
    roots
}

fn inferred(program: &mut Program<'_>) -> Vec<Candidate> {
    let source = program.source;
    // An entry point in a header has an attribute or a telling name. Its helpers have neither.
    let stands_out = |tokens: &Tokens, name: usize| {
        matches!(source.tokens[tokens.start].symbol, word::OPEN_BRACKET | word::EXPORT)
            || source.is_in_root(name)
            || has_entry_name(&source.text_at(name))
    };
    let mut all = functions(program, stands_out);
    all.retain(|facts| stands_out(&(facts.first_token..facts.name_token), facts.name_token));
    let patch_functions: FxHashSet<_> =
        all.iter().filter_map(|facts| facts.text_argument(program, "patchconstantfunc")).collect();
    let (mut certain, mut likely) = (Vec::new(), Vec::new());
    for facts in all.into_iter().filter(|facts| !patch_functions.contains(&facts.name)) {
        let is_export = facts.qualifiers.has(Qualifiers::EXPORT);
        match facts.stage_by_attributes(program).or(is_export.then_some(Stage::Export)) {
            Some(stage) => certain.push((facts, stage)),
            None => likely.extend(facts.stage_by_signature(program).map(|stage| (facts, stage))),
        }
    }
    drop_called(program, &mut likely);
    certain
        .into_iter()
        .chain(likely)
        .map(|(facts, stage)| facts.into_candidate(program, stage))
        .collect()
}

/// A function that is called is a helper, whatever its semantics.
fn drop_called(program: &Program<'_>, functions: &mut Vec<(Facts, Stage)>) {
    let tokens = &program.source.tokens;
    // A technique names its shaders as if it called them.
    if functions.iter().all(|(facts, _)| facts.name == "main")
        || tokens.iter().any(|token| token.symbol == word::PASS)
    {
        return;
    }
    // A name that is called stands before a parenthesis more often than it is declared.
    let mut calls: FxHashMap<Symbol, isize> = FxHashMap::default();
    for (facts, _) in functions.iter() {
        *calls.entry(Symbol::of(&facts.name)).or_default() -=
            program.declarations_of(facts.function).len() as isize;
    }
    for pair in tokens.windows(2).filter(|pair| pair[1].symbol == word::OPEN_PAREN) {
        calls.entry(pair[0].symbol).and_modify(|count| *count += 1);
    }
    functions.retain(|(facts, _)| calls[&Symbol::of(&facts.name)] <= 0);
}

/// The stage that a name such as `VSMain`, `blur_ps` or `sky.frag` suggests.
pub(crate) fn stage_in_name(name: &str) -> Option<Stage> {
    const WORDS: [(&str, Stage); 8] = [
        ("vert", Stage::Vertex),
        ("vertex", Stage::Vertex),
        ("frag", Stage::Pixel),
        ("pixel", Stage::Pixel),
        ("comp", Stage::Compute),
        ("geom", Stage::Geometry),
        ("tesc", Stage::Hull),
        ("tese", Stage::Domain),
    ];
    let words = || name.split(|letter: char| !letter.is_alphanumeric());
    let by_prefix = Stage::WITH_PROFILE.into_iter().find(|stage| {
        let upper = stage.prefix().to_ascii_uppercase();
        words().any(|word| {
            word == stage.prefix() || word.starts_with(&upper) || word.ends_with(&upper)
        })
    });
    by_prefix.or_else(|| {
        WORDS
            .iter()
            .find(|(known, _)| words().any(|word| word.eq_ignore_ascii_case(known)))
            .map(|(_, stage)| *stage)
    })
}

fn has_entry_name(name: &str) -> bool {
    name.starts_with("main")
        || name.contains("Main")
        || name.ends_with("_main")
        || ["VS", "PS"].iter().any(|stage| name.starts_with(stage) || name.ends_with(stage))
}

/// What a function's declarations say about it.
struct Facts {
    function: FunctionId,
    name: String,
    name_token: usize,
    first_token: usize,
    body: Tokens,
    qualifiers: Qualifiers,
    /// The token of each attribute's name, and its first argument.
    attributes: Vec<(usize, Option<Tokens>)>,
}

/// The semantics of a signature, in upper case.
#[derive(Default)]
struct Semantics {
    inputs: Vec<String>,
    outputs: Vec<String>,
    /// A number is passed without one, as only a helper may.
    incomplete: bool,
}

impl Facts {
    /// `None` for a template, or a function without a body.
    fn of(program: &Program<'_>, id: FunctionId) -> Option<Self> {
        let parts = program.declarations_of(id);
        let &(function, base) = parts.iter().find(|(function, _)| {
            function.body.is_some() && function.specifiers.template.is_none()
        })?;
        let shifted = |tokens: &Tokens, base: usize| base + tokens.start..base + tokens.end;
        let attributes = parts.iter().flat_map(|(function, base)| {
            let describe = |attribute: &syntax::Attribute| {
                (
                    base + attribute.name_token,
                    attribute.arguments.first().map(|tokens| shifted(tokens, *base)),
                )
            };
            function.specifiers.attributes.iter().map(describe).collect::<Vec<_>>()
        });
        Some(Self {
            function: id,
            name: program.source.text_at(base + function.name_token).into_owned(),
            name_token: base + function.name_token,
            first_token: base + function.specifiers.tokens.start,
            body: shifted(function.body.as_ref()?, base),
            qualifiers: parts.iter().fold(Qualifiers::default(), |all, (function, _)| {
                all.with(function.specifiers.qualifiers)
            }),
            attributes: attributes.collect(),
        })
    }

    fn attribute(&self, program: &Program<'_>, name: &str) -> Option<&Option<Tokens>> {
        self.attributes
            .iter()
            .rfind(|(token, _)| program.source.text_at(*token).eq_ignore_ascii_case(name))
            .map(|(_, argument)| argument)
    }

    fn text_argument(&self, program: &Program<'_>, name: &str) -> Option<String> {
        Some(
            program
                .source
                .text_of(self.attribute(program, name)?.clone()?)
                .trim_matches('"')
                .to_owned(),
        )
    }

    fn declared_stage(&self, program: &Program<'_>) -> Option<Stage> {
        Stage::from_name(&self.text_argument(program, "shader")?)
    }

    fn stage_by_attributes(&self, program: &Program<'_>) -> Option<Stage> {
        let has = |name| self.attribute(program, name).is_some();
        let dispatches = || {
            program.source.tokens[self.body.clone()]
                .iter()
                .any(|token| token.symbol == const { Symbol::of("DispatchMesh") })
        };
        self.declared_stage(program).or_else(|| match () {
            () if has("numthreads") && has("outputtopology") => Some(Stage::Mesh),
            () if has("numthreads") => {
                Some(if dispatches() { Stage::Amplification } else { Stage::Compute })
            }
            () if has("maxvertexcount") => Some(Stage::Geometry),
            () if has("patchconstantfunc") => Some(Stage::Hull),
            () if has("domain") => Some(Stage::Domain),
            () => has("earlydepthstencil").then_some(Stage::Pixel),
        })
    }

    /// Vertex and pixel shaders need no attribute, so their semantics and names must tell.
    fn stage_by_signature(&self, program: &mut Program<'_>) -> Option<Stage> {
        let Semantics { inputs, outputs, incomplete } = self.semantics(program);
        let any = |list: &[String], prefixes: &[&str]| {
            list.iter().any(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
        };
        let is_named = self.name == "main" || self.attribute(program, "RootSignature").is_some();
        if !is_named
            && (incomplete
                || outputs.is_empty() && (inputs.is_empty() || !has_entry_name(&self.name)))
        {
            return None;
        }
        if any(&outputs, &["SV_TARGET", "SV_DEPTH", "SV_COVERAGE", "SV_STENCILREF"]) {
            return Some(Stage::Pixel);
        }
        if any(&outputs, &["SV_POSITION"]) || any(&inputs, &["SV_VERTEXID"]) {
            return Some(Stage::Vertex);
        }
        if any(&outputs, &["SV_TESSFACTOR"]) {
            return None;
        }
        let file_name =
            program.source.root().path().file_name().unwrap_or_default().to_string_lossy();
        let by_outputs = if outputs.iter().all(|name| name.starts_with("COLOR")) {
            Stage::Pixel
        } else {
            Stage::Vertex
        };
        stage_in_name(&self.name).or_else(|| stage_in_name(&file_name)).or(Some(by_outputs))
    }

    fn semantics(&self, program: &mut Program<'_>) -> Semantics {
        let mut semantics = Semantics::default();
        let Some((function, base)) = program
            .declarations_of(self.function)
            .into_iter()
            .find(|(function, _)| function.body.is_some())
        else {
            return semantics;
        };
        let written = |annotations: &[Annotation]| {
            annotations
                .iter()
                .find(|annotation| annotation.tokens.len() == 1)
                .map(|annotation| base + annotation.tokens.start)
        };
        let instance = program.instantiate_function(self.function, &[], &[]);
        let instance = program.instance(instance);
        semantics.incomplete = !collect_semantics(
            program,
            instance.result,
            written(&function.annotations),
            &mut semantics.outputs,
            &mut 0,
        );
        for (parameter, syntax) in instance.parameters.iter().zip(&function.parameters) {
            let list =
                if parameter.is_output { &mut semantics.outputs } else { &mut semantics.inputs };
            let semantic =
                syntax.declarator.as_ref().and_then(|declarator| written(&declarator.annotations));
            semantics.incomplete |=
                !collect_semantics(program, parameter.ty, semantic, list, &mut 0);
        }
        semantics
    }

    fn into_candidate(self, program: &mut Program<'_>, stage: Stage) -> Candidate {
        let is_signature =
            |(token, _): &&(usize, _)| program.source.text_at(*token) == "RootSignature";
        let root_signature =
            self.attributes.iter().rfind(is_signature).and_then(|(_, argument)| argument.clone());
        let is_supplied = |name: &String| !name.starts_with("SV_") || name == "SV_POSITION";
        let reads_vertex_buffers =
            stage == Stage::Vertex && self.semantics(program).inputs.iter().any(is_supplied);
        let patch_constants = self
            .text_argument(program, "patchconstantfunc")
            .filter(|_| stage == Stage::Hull)
            .and_then(|name| defined(program, &name));
        let is_decisive = |name: &String| name.starts_with("SV_");
        let stage_is_guess = program.options.profile.is_none()
            && self.stage_by_attributes(program).is_none()
            && !self.semantics(program).outputs.iter().any(is_decisive);
        let clip_planes = self.attribute(program, "clipplanes").cloned().flatten().map(|first| {
            let length = program.source.tokens[first.start..]
                .iter()
                .position(|token| token.symbol == word::CLOSE_PAREN);
            first.start..first.start + length.unwrap_or(0)
        });
        let Self { function, name, name_token, first_token, .. } = self;
        Candidate {
            function,
            patch_constants,
            clip_planes,
            header: Header {
                name,
                stage,
                stage_is_guess,
                name_token,
                first_token,
                root_signature,
                reads_vertex_buffers,
            },
        }
    }
}

/// Returns whether every number in a value of the type has a semantic.
fn collect_semantics(
    program: &Program<'_>,
    ty: Type,
    own: Option<usize>,
    list: &mut Vec<String>,
    visited: &mut usize,
) -> bool {
    // A signature has at most 32 rows, so a type with more parts than this is none.
    const MAX_PARTS: usize = 1024;
    *visited += 1;
    if let Some(token) = own {
        list.push(program.source.text_at(token).to_ascii_uppercase());
        return true;
    }
    let element = program.types.innermost(ty).0;
    !matches!(element, Type::Numeric(_) | Type::Resource(_))
        && program.types.fields(element).iter().all(|field| {
            *visited < MAX_PARTS
                && collect_semantics(program, field.ty, field.semantic, list, visited)
        })
}
