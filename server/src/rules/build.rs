//! Faults of the build and not of the text: it names what is not there, or leaves nothing to check.

use super::{Context, Severity};
use crate::options::{Profile, Stage};
use crate::preprocess::{Preprocessed, ProblemKind};
use crate::source::{Location, SourceFile, Symbol, Token, word};

declare_rule! {
    /// The entry point that `-E` or `-T` asks for is not in the file, so no use is checked.
    ///
    /// ```hlsl
    /// float4 shade() : SV_Target { return 0; }
    /// ```
    ///
    /// ```sh
    /// hlsl-bindings check example.hlsl -- -T ps_6_0 -E Shade
    /// ```
    ///
    /// Mend the flag, or limit it to the files that it is meant for with `[[shader]]`. It is an
    /// error only where both flags are given, and the name stands nowhere in a shader that was read
    /// in full.
    BUILD_ENTRY = "build-entry", Error
}

declare_rule! {
    /// A condition hides a file's whole text, or its entry points, so nothing was analysed.
    ///
    /// ```hlsl
    /// #ifdef WITH_FOG
    /// float4 main() : SV_Target { return 0; }
    /// #endif
    /// ```
    ///
    /// Pass the defines that your build uses with `-D`. It is not reported if another build of the
    /// file has an entry point.
    BUILD_EMPTY = "build-empty", Warning
}

declare_rule! {
    /// A flag does not do what it was given for.
    ///
    /// ```hlsl
    /// #define MAIN_RS "CBV(b0)"
    /// float4 tint;
    /// float4 main() : SV_Target { return tint; }
    /// ```
    ///
    /// ```sh
    /// hlsl-bindings check example.hlsl -- -rootsig-define MAIN_SIGNATURE
    /// ```
    ///
    /// The compiler passes over a `-rootsig-define` whose macro is not defined, and builds the shader
    /// with no root signature. Several flags in one string, such as `"-DA=1 -DB=2"`, are one flag to it.
    BUILD_FLAG = "build-flag", Warning
}

declare_rule! {
    /// A shader, a link to one or a folder cannot be read, so it was not checked.
    ///
    /// The message gives the system's reason. Mend the permissions or the link, save the file as
    /// UTF-8, or name the path in `exclude`.
    BUILD_UNREAD = "build-unread", Warning
}

const MAIN: Symbol = Symbol::of("main");
const ENTRY_ATTRIBUTES: [Symbol; 2] = [Symbol::of("numthreads"), Symbol::of("shader")];

pub(super) fn check(context: &mut Context<'_>) {
    let (unit, options) = (context.unit, &context.analysis.options);
    let start = Location::new(&context.analysis.root, Default::default());
    // What a missing header or define may have hidden is reported with that.
    let is_read = unit.problems().all(|problem| problem.kind == ProblemKind::Entry);
    if let Some(Profile::RootSignature(_)) = options.profile {
        if is_read && unit.direct3d.is_some() && unit.source.signature_macro.is_none() {
            let message = match &options.entry {
                Some(name) => {
                    format!("the root signature macro `{name}` is not defined; check `-E`")
                }
                None => "`-E` must name the macro that holds the root signature".to_owned(),
            };
            context.report_at(&BUILD_ENTRY, start, message).error_if(options.entry.is_some());
        }
    } else if options.unity_program.as_ref().is_some_and(|it| it.blocks == Some(Vec::new())) {
        let message =
            "nothing was analysed, since no pass has a `#pragma vertex` or `#pragma fragment`";
        context.report_at(&BUILD_EMPTY, start, message.to_owned()).at_most(Severity::Hint);
    } else if unit.shader.entries.is_empty() {
        check_entry(context, start, is_read);
    } else if let Some(name) = &options.root_signature_define
        && is_read
        && unit.direct3d.is_some()
        && !unit.source.is_macro(Symbol::of(name))
        && unit
            .interfaces
            .iter()
            .any(|it| it.layout.is_none() && !it.is_in_library && !it.bindings.is_empty())
    {
        let message = format!(
            "`-rootsig-define` names `{name}`, which is not defined here, so no root signature is checked"
        );
        context.report_at(&BUILD_FLAG, start, message);
    }
}

/// Says why a shader has no entry point, unless it is only there to be included.
fn check_entry(context: &mut Context<'_>, start: Location, is_read: bool) {
    let (unit, options) = (context.unit, &context.analysis.options);
    let missing = unit.problems().find(|problem| problem.kind == ProblemKind::Entry);
    let hider = hiding_condition(&unit.source, options.entry.as_deref(), missing.is_some());
    match (hider.filter(|_| is_read), missing, options.profile) {
        (Some(condition), ..) => {
            let words =
                Vec::from_iter(condition.text().split_whitespace().filter(|it| *it != "\\"));
            let message = format!(
                "nothing was analysed, since `{}` hides the shader; pass your build's defines with `-D` after `--`, or in `args` of `hlsl-bindings.toml`",
                words.join(" ")
            );
            match condition.is_in(&start.file) {
                true => context.report_at(&BUILD_EMPTY, condition, message),
                false => {
                    context.report_at(&BUILD_EMPTY, start, message).note(condition, "the condition")
                }
            };
        }
        (None, Some(problem), profile) => {
            let name = options.entry.as_deref().and_then(|name| name.rsplit("::").next());
            let is_absent = name.is_some_and(|name| !mentions(&unit.source, Symbol::of(name)));
            let is_shader = unit.source.tokens.whole().windows(2).any(|pair| {
                starts_entry_point(pair) || is_system_value(pair, &unit.source.text(&pair[1]))
            });
            context
                .report_at(&BUILD_ENTRY, start, problem.message.clone())
                .error_if(is_read && profile.is_some() && is_absent && is_shader);
        }
        (None, None, Some(Profile::Shader(stage, _))) if is_read => {
            context.report_at(&BUILD_ENTRY, start, no_entry_of(stage)).error_if(false);
        }
        (None, None, _) => {}
    }
}

fn no_entry_of(stage: Stage) -> String {
    format!(
        "`-T` asks for a {} shader, but this file has no entry point; add `-E`, or leave the file out",
        stage.name()
    )
}

/// The condition that hides what looks like an entry point, or else all the text of the root file.
/// With `is_wanted`, the flags ask for an entry point, and only one of that name explains its absence.
fn hiding_condition(
    source: &Preprocessed,
    name: Option<&str>,
    is_wanted: bool,
) -> Option<Location> {
    let wanted = name.map(Symbol::of).or(is_wanted.then_some(MAIN));
    let hides_entry = |file: &SourceFile, branch: &[Token]| {
        branch.windows(2).any(|pair| match wanted {
            Some(name) => pair[0].symbol == name && pair[1].symbol == word::OPEN_PAREN,
            None => {
                starts_entry_point(pair)
                    || is_system_value(pair, &file.text()[pair[1].range])
                        && file.path() == source.root().path()
            }
        })
    };
    let is_all_hidden = (0..source.tokens.len()).all(|token| !source.is_in_root(token));
    let hides_text = |branch: &[Token]| {
        let starts_code = |token: &Token| token.starts_line() && token.symbol != word::HASH;
        branch.iter().any(|token| starts_code(token) || token.symbol == word::INCLUDE)
    };
    let hiders = source.hiding_conditions().filter(|(condition, branch)| {
        hides_entry(&condition.file, branch)
            || is_all_hidden && condition.is_in(source.root()) && hides_text(branch)
    });
    hiders
        .max_by_key(|(condition, branch)| (condition.is_in(source.root()), branch.len()))
        .map(|(it, _)| it)
}

fn starts_entry_point(pair: &[Token]) -> bool {
    pair[0].symbol == MAIN && pair[1].symbol == word::OPEN_PAREN
        || pair[0].symbol == word::OPEN_BRACKET && ENTRY_ATTRIBUTES.contains(&pair[1].symbol)
}

fn is_system_value(pair: &[Token], second: &str) -> bool {
    pair[0].symbol == word::COLON
        && second.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("SV_"))
}

/// Whether the name stands anywhere in the unit, even in a branch that is switched off.
fn mentions(source: &Preprocessed, name: Symbol) -> bool {
    let inactive = source.inactive_branches().flat_map(|(_, tokens)| tokens);
    source.is_macro(name) || source.tokens.iter().chain(inactive).any(|token| token.symbol == name)
}
