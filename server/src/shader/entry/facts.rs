//! What the attributes, semantics and name of one function say about it as an entry point.

use super::outputs::PixelOutputs;
use super::{Candidate, EntryDeclaration, ThreadGroup, defined};
use crate::options::Stage;
use crate::shader::names::{FunctionId, Names};
use crate::shader::types::Type;
use crate::source::{Symbol, Tokens, word};
use crate::syntax::{self, Annotation, Qualifiers, has_entry_name};

/// The stage that a name such as `VSMain`, `blur_ps` or `sky.frag` suggests.
pub(crate) fn stage_in_name(name: &str) -> Option<Stage> {
    stages_in_name(name).next()
}

fn stages_in_name(name: &str) -> impl Iterator<Item = Stage> {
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
    let by_prefix = Stage::WITH_PROFILE.into_iter().filter(move |stage| {
        let upper = stage.prefix().to_ascii_uppercase();
        words().any(|word| word == stage.prefix() || starts_or_ends_with(word, &upper))
    });
    let by_word = WORDS
        .into_iter()
        .filter(move |(known, _)| words().any(|word| word.eq_ignore_ascii_case(known)));
    by_prefix.chain(by_word.map(|(_, stage)| stage))
}

/// Whether the capitals are a part of their own, as in `CSMain` and `blurCS` but not `CSM`.
fn starts_or_ends_with(word: &str, capitals: &str) -> bool {
    let starts_part = |rest: &str| match rest.as_bytes() {
        [b'A'..=b'Z', after @ ..] => after.first().is_some_and(u8::is_ascii_lowercase),
        _ => true,
    };
    word.strip_prefix(capitals).is_some_and(starts_part)
        || word.strip_suffix(capitals).is_some_and(|rest| !rest.ends_with(char::is_uppercase))
}

/// What a function's declarations say about it.
pub(super) struct Facts {
    pub(super) function: FunctionId,
    pub(super) name: String,
    pub(super) name_token: usize,
    pub(super) first_token: usize,
    body: Tokens,
    pub(super) qualifiers: Qualifiers,
    /// The token of each attribute's name, and its arguments.
    attributes: Vec<(usize, Vec<Tokens>)>,
}

/// The semantics of a signature, in upper case.
#[derive(Default)]
struct Semantics {
    inputs: Vec<String>,
    outputs: Vec<String>,
    /// A number is passed without one, as only a helper may.
    incomplete: bool,
    as_pixel_shader: PixelOutputs,
    /// The token of each parameter's own semantic.
    of_parameters: Vec<Option<usize>>,
}

impl Facts {
    /// `None` for a template, or a function without a body.
    pub(super) fn of(names: &Names<'_>, id: FunctionId) -> Option<Self> {
        let parts = names.declarations_of(id);
        let &(function, base) = parts.iter().find(|(function, _)| {
            function.body.is_some() && function.specifiers.template.is_none()
        })?;
        let shifted = |tokens: &Tokens, base: usize| base + tokens.start..base + tokens.end;
        let attributes = parts.iter().flat_map(|(function, base)| {
            let describe = |attribute: &syntax::Attribute| {
                (
                    base + attribute.name_token,
                    attribute.arguments.iter().map(|tokens| shifted(tokens, *base)).collect(),
                )
            };
            function.specifiers.attributes.iter().map(describe).collect::<Vec<_>>()
        });
        Some(Self {
            function: id,
            name: names.source.text_at(base + function.name_token).into_owned(),
            name_token: base + function.name_token,
            first_token: base + function.specifiers.tokens.start,
            body: shifted(function.body.as_ref()?, base),
            qualifiers: parts.iter().fold(Qualifiers::default(), |all, (function, _)| {
                all.with(function.specifiers.qualifiers)
            }),
            attributes: attributes.collect(),
        })
    }

    fn attribute(&self, names: &Names<'_>, name: &str) -> Option<&[Tokens]> {
        self.attributes
            .iter()
            .rfind(|(token, _)| names.source.text_at(*token).eq_ignore_ascii_case(name))
            .map(|(_, arguments)| &arguments[..])
    }

    fn arguments_of(&self, names: &Names<'_>, name: &str) -> &[Tokens] {
        self.attribute(names, name).unwrap_or_default()
    }

    pub(super) fn text_argument(&self, names: &Names<'_>, name: &str) -> Option<String> {
        Some(
            names
                .source
                .text_of(self.arguments_of(names, name).first()?.clone())
                .trim_matches('"')
                .to_owned(),
        )
    }

    pub(super) fn declared_stage(&self, names: &Names<'_>) -> Option<Stage> {
        Stage::from_name(&self.text_argument(names, "shader")?)
    }

    pub(super) fn stage_by_attributes(&self, names: &Names<'_>) -> Option<Stage> {
        let has = |name| self.attribute(names, name).is_some();
        let dispatches = || {
            names.source.tokens[self.body.clone()]
                .iter()
                .any(|token| token.symbol == const { Symbol::of("DispatchMesh") })
        };
        self.declared_stage(names).or_else(|| match () {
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
    pub(super) fn stage_by_signature(&self, names: &mut Names<'_>) -> Option<Stage> {
        let Semantics { inputs, outputs, incomplete, .. } = self.semantics(names);
        let any = |list: &[String], prefixes: &[&str]| {
            list.iter().any(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
        };
        let is_named = self.name == "main" || self.attribute(names, "RootSignature").is_some();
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
            names.source.root().path().file_name().unwrap_or_default().to_string_lossy();
        let by_outputs = if outputs.iter().all(|name| name.starts_with("COLOR")) {
            Stage::Pixel
        } else {
            Stage::Vertex
        };
        // Every other stage needs an attribute.
        let mut named = stages_in_name(&self.name).chain(stages_in_name(&file_name));
        named.find(|stage| matches!(stage, Stage::Vertex | Stage::Pixel)).or(Some(by_outputs))
    }

    fn semantics(&self, names: &mut Names<'_>) -> Semantics {
        let mut semantics = Semantics::default();
        let Some((function, base)) = names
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
        let instance = names.instantiate_function(self.function, &[], &[]);
        let instance = names.instance(instance);
        semantics.as_pixel_shader.add(names, instance.result, written(&function.annotations));
        semantics.incomplete = !collect_semantics(
            names,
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
            semantics.of_parameters.push(semantic);
            if parameter.is_output {
                semantics.as_pixel_shader.add(names, parameter.ty, semantic);
            }
            // The host or a pass supplies a `uniform` parameter, so it needs no semantic.
            if names.is_for_fxc() && syntax.specifiers.qualifiers.has(Qualifiers::UNIFORM) {
                continue;
            }
            semantics.incomplete |= !collect_semantics(names, parameter.ty, semantic, list, &mut 0);
        }
        semantics
    }

    pub(super) fn into_candidate(self, names: &mut Names<'_>, stage: Stage) -> Candidate {
        let is_signature =
            |(token, _): &&(usize, _)| names.source.text_at(*token) == "RootSignature";
        let root_signature = self
            .attributes
            .iter()
            .rfind(is_signature)
            .and_then(|(_, arguments)| arguments.first().cloned());
        let is_supplied = |name: &String| !name.starts_with("SV_") || name == "SV_POSITION";
        let reads_vertex_buffers =
            stage == Stage::Vertex && self.semantics(names).inputs.iter().any(is_supplied);
        let patch_constants = self
            .text_argument(names, "patchconstantfunc")
            .filter(|_| stage == Stage::Hull)
            .and_then(|name| defined(names, &name));
        let is_decisive = |name: &String| name.starts_with("SV_");
        let stage_is_guess = names.options.profile.is_none()
            && self.stage_by_attributes(names).is_none()
            && !self.semantics(names).outputs.iter().any(is_decisive);
        let clip_planes = self.arguments_of(names, "clipplanes").first().map(|first| {
            let length = names
                .source
                .tokens
                .from(first.start)
                .position(|token| token.symbol == word::CLOSE_PAREN);
            first.start..first.start + length.unwrap_or(0)
        });
        let outputs = if stage == Stage::Pixel {
            self.semantics(names).as_pixel_shader
        } else {
            PixelOutputs::default()
        };
        let group = self.attribute(names, "numthreads").is_some().then(|| ThreadGroup {
            size: self.arguments_of(names, "numthreads").to_vec(),
            semantics: self.semantics(names).of_parameters,
        });
        let Self { function, name, name_token, first_token, .. } = self;
        Candidate {
            function,
            patch_constants,
            clip_planes,
            uniforms: Vec::new(),
            group,
            declaration: EntryDeclaration {
                name,
                stage,
                stage_is_guess,
                name_token,
                first_token,
                root_signature,
                reads_vertex_buffers,
                outputs,
            },
        }
    }
}

/// Returns whether every number in a value of the type has a semantic.
fn collect_semantics(
    names: &Names<'_>,
    ty: Type,
    own: Option<usize>,
    list: &mut Vec<String>,
    visited: &mut usize,
) -> bool {
    // A signature has at most 32 rows, so a type with more parts than this is none.
    const MAX_PARTS: usize = 1024;
    *visited += 1;
    if let Some(token) = own {
        list.push(names.source.text_at(token).to_ascii_uppercase());
        return true;
    }
    let element = names.types.innermost(ty).0;
    !matches!(element, Type::Numeric(_) | Type::Resource(_))
        && names.types.fields(element).iter().all(|field| {
            *visited < MAX_PARTS
                && collect_semantics(names, field.ty, field.semantic, list, visited)
        })
}
