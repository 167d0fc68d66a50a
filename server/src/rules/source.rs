//! Says which parts of the input could not be read.

use super::{Context, Findings, Severity, SharedCause};
use crate::analysis::FileRole;
use crate::options::Engine;
use crate::preprocess::{Problem, ProblemKind};
use crate::shader::{Global, Length, Role, Type, Unreadable};
use crate::source::{Location, Tokens, word};
use crate::target::Binder;

declare_rule! {
    /// An included file is missing or cannot be read, so results are partial.
    ///
    /// ```hlsl
    /// #include "/Engine/Private/Common.ush"
    /// ```
    ///
    /// Add its folder with `-I`, or its virtual root to `include-map`. Until then, nothing that the
    /// file could have defined leads to an error.
    SOURCE_INCLUDE = "source-include", Warning
}

declare_rule! {
    /// A directive or a macro call is malformed, or a binding needs a macro that is not defined.
    ///
    /// ```hlsl
    /// Texture2D albedo : register(ALBEDO_SLOT);
    /// ```
    ///
    /// Pass the defines that your build uses with `-D`. An undefined name is never read as zero or
    /// as an implicit register: the binding counts as unknown.
    SOURCE_PREPROCESSOR = "source-preprocessor", Warning
}

declare_rule! {
    /// A declaration or a function cannot be parsed, so results are partial.
    ///
    /// ```hlsl
    /// Texture2D albedo : register(t0)
    /// Texture2D normals : register(t1);
    /// ```
    ///
    /// The rest of the file is still checked. This is no compiler, so it does not notice every
    /// syntax error, and does not parse functions that no entry point reaches. The rule also marks a
    /// suppression comment that has a slip in it.
    SOURCE_SYNTAX = "source-syntax", Warning
}

declare_rule! {
    /// The input is past one of the [limits](limits.md), so results are partial.
    ///
    /// ```hlsl
    /// #include __FILE__
    /// ```
    ///
    /// The limits are far above what engines need, so look for runaway recursion.
    SOURCE_LIMIT = "source-limit", Warning
}

declare_rule! {
    /// The profile binds in ways that are not modelled, so few of its registers are checked.
    ///
    /// ```hlsl
    /// float4 main() : COLOR { return 0; }
    /// ```
    ///
    /// ```sh
    /// hlsl-bindings check example.hlsl -- -T ps_3_0
    /// ```
    ///
    /// Under Direct3D 9's profiles only the written registers of samplers are compared, and in FXC's
    /// libraries only written registers. No finding is an error.
    SOURCE_PROFILE = "source-profile", Hint
}

pub(super) fn check(context: &mut Context<'_>) {
    let unit = context.unit;
    // What a lone header lacks, its includer may well provide.
    let has_context = context.analysis.role == FileRole::Shader;
    // Unity's code is written in the macros of its headers, so without them little of it parses.
    let is_header =
        |it: &Problem| matches!(it.kind, ProblemKind::Include | ProblemKind::EngineHeader);
    let lacks_engine =
        context.analysis.options.engine == Engine::Unity && unit.problems().any(is_header);
    for problem in unit.problems() {
        let rule = match problem.kind {
            ProblemKind::Include => &SOURCE_INCLUDE,
            ProblemKind::EngineHeader => &SOURCE_INCLUDE,
            ProblemKind::Limit => &SOURCE_LIMIT,
            ProblemKind::Entry => continue,
            _ if !has_context || lacks_engine => continue,
            ProblemKind::Preprocessor => &SOURCE_PREPROCESSOR,
            ProblemKind::Syntax => &SOURCE_SYNTAX,
        };
        let cause = match problem.kind {
            ProblemKind::Include | ProblemKind::EngineHeader => {
                Some(SharedCause::Include(problem.message.clone()))
            }
            _ => problem.undefined.clone().map(SharedCause::Define),
        };
        let is_usual = problem.kind == ProblemKind::EngineHeader;
        context
            .report_at(rule, problem.location.clone(), problem.message.clone())
            .caused_by(cause)
            .at_most(if is_usual { Severity::Hint } else { Severity::Warning });
    }
    if !has_context || lacks_engine {
        return;
    }
    unit.shader.globals.iter().for_each(|global| check_names(context, global));
    let start = Location::new(&context.analysis.root, Default::default());
    if let Some(target) = unit.fxc().filter(|it| it.binder == Binder::Other) {
        let message = if target.model.major < 4 {
            "Direct3D 9's profiles are not modelled, so only the registers of samplers are checked"
        } else {
            "FXC's libraries are not modelled, so only written registers are checked"
        };
        context.report_at(&SOURCE_PROFILE, start, message.to_owned());
    }
}

/// Says that the rules stopped short, which only thousands of entry points can bring about.
pub(super) fn report_too_many(context: &mut Context<'_>) {
    if context.findings.is_full() {
        let message = format!(
            "the entry points have more findings between them than the limit of {}, so the rest is not checked",
            Findings::LIMIT
        );
        context.report_at(
            &SOURCE_LIMIT,
            Location::new(&context.analysis.root, Default::default()),
            message,
        );
    }
}

fn check_names(context: &mut Context<'_>, global: &Global) {
    let (source, types, name) = (&context.unit.source, &context.unit.shader.types, &global.name);
    let faults = global.registers.iter().filter_map(|annotation| annotation.value.as_ref().err());
    let mut undefined: Vec<_> = faults
        .chain(global.packoffset.iter().filter_map(|annotation| annotation.value.as_ref().err()))
        .filter_map(|fault| {
            if let Unreadable::Undefined { token, name } = fault {
                Some((*token, name.clone()))
            } else {
                None
            }
        })
        .collect();
    let is_called = |token: &usize| source.text_at(token + 1) == "(";
    undefined.extend(
        global
            .unknown_annotation
            .filter(is_called)
            .map(|token| (token, source.text_at(token).into_owned())),
    );
    for (token, missing) in undefined {
        let message = format!("`{missing}` is not defined, so where `{name}` is bound is unknown");
        context
            .report(&SOURCE_PREPROCESSOR, token, message)
            .caused_by(Some(SharedCause::Define(missing)));
    }
    let (element, length) = types.innermost(global.ty);
    if length == Length::Unknown
        && types.contents(element).resources > 0
        && global.role == Role::Loose
    {
        let message = format!(
            "the length of `{name}` is not a known constant, so only its first register is checked"
        );
        let cause = missing_define(context, global.name_token + 2..global.end);
        context.report(&SOURCE_PREPROCESSOR, global.name_token + 2, message).caused_by(cause);
    }
    if element == Type::Unknown
        && !global.registers.is_empty()
        && !global.doubtful
        && source.problems.is_empty()
    {
        let message = format!(
            "`{}` is not a known type, so `{name}` is not checked",
            source.text_of(global.type_tokens.clone())
        );
        let cause = missing_define(context, global.type_tokens.clone());
        context.report(&SOURCE_SYNTAX, global.type_tokens.start, message).caused_by(cause);
    }
}

/// The first name among these tokens, as the macro that may be missing.
fn missing_define(context: &Context<'_>, tokens: Tokens) -> Option<SharedCause> {
    let source = &context.unit.source;
    let mut part = source.tokens.slice(tokens)?.iter().take_while(|it| it.symbol != word::COLON);
    Some(SharedCause::Define(source.text(part.find(|token| token.is_name())?).into_owned()))
}
