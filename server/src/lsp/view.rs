//! Gathers what a request needs under the lock, so that it can be answered outside it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::MutexGuard;
use text_size::{TextRange, TextSize};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{Position, Range};
use url::Url;

use super::convert::Converter;
use super::recent::{Analyzed, Context};
use super::state::{State, Wide};
use super::workers::{Guard, Workers, analyze_now, bring_up_to_date};
use crate::analysis::Detail;
use crate::ide::{OtherBuild, View};
use crate::project::{BuildOrigin, Reported, Variant};
use crate::rules::Finding;
use crate::source::{Location, SourceFile};

/// A document inside its up-to-date analysis.
pub(super) struct Shown<'a> {
    pub(super) view: View<'a>,
    pub(super) converter: &'a Converter,
    pub(super) variant: &'a Variant,
    /// Where the shown build comes from, in a few words.
    pub(super) origin: String,
    /// The switches that were set to reach the position of the request, in words.
    pub(super) revealed_by: Option<String>,
    /// Those of the shown shader that read the document.
    pub(super) variants: &'a [String],
    /// The shaders that read the document, unless it is shown on its own.
    pub(super) includers: &'a [PathBuf],
    /// All that stand in the document. Only gathered for a request with a focus.
    pub(super) findings: &'a [Finding],
    /// Only gathered for [`Scope::Workspace`].
    pub(super) wide: Option<&'a Wide>,
}

/// What a request has to see.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    Document,
    /// Where the position lies in a branch that is switched off, the document is seen through a
    /// permutation that reads it.
    Position(Position),
    /// With a `focus`, the document is seen through a variant and includer that has the finding on
    /// those lines, since only there can it be mended.
    Workspace {
        focus: Option<Range>,
    },
}

impl Shown<'_> {
    pub(super) fn offset(&self, position: Position) -> TextSize {
        self.converter.abilities.encoding.offset(self.view.file, position)
    }

    pub(super) fn text_range(&self, range: Range) -> TextRange {
        self.converter.abilities.encoding.text_range(self.view.file, range)
    }

    pub(super) fn range(&self, range: TextRange) -> Range {
        self.converter.abilities.encoding.range(self.view.file, range)
    }
}

/// Answers a request about an open document from its current text.
pub(super) async fn ask<T: Send + 'static>(
    workers: &Workers,
    uri: &Url,
    scope: Scope,
    answer: impl FnOnce(&Shown<'_>) -> Option<T> + Send + 'static,
) -> Result<Option<T>> {
    let file = {
        let state = workers.state();
        state.documents.get(&state.documents.path_of(uri)).map(|it| Arc::clone(&it.file))
    };
    let Some(file) = file else { return Ok(None) };
    let (sender, receiver) = oneshot::channel();
    workers.in_foreground(file.path().to_owned(), move |_, state| {
        // The receiver is gone if the client has cancelled the request.
        if !sender.is_closed() {
            _ = sender.send(show(state, &file, scope, answer));
        }
    });
    // The sender is gone if answering panicked.
    receiver.await.unwrap_or_else(|_| Err(Error::internal_error()))
}

fn show<T>(
    state: &mut Guard<'_>,
    file: &Arc<SourceFile>,
    scope: Scope,
    answer: impl FnOnce(&Shown<'_>) -> Option<T>,
) -> Result<Option<T>> {
    let path = file.path();
    let focus = if let Scope::Workspace { focus } = scope { focus } else { None };
    let Some((context, analysis)) = analyze(state, path, focus) else { return Ok(None) };
    // The request's positions belong to the text that it was made for.
    let document = state.documents.get(path).filter(|it| it.file.text() == file.text());
    let entry = document.ok_or_else(Error::content_modified)?.selected_entry.clone();
    let (Some(analysis), Ok(file)) = (analysis, state.project.read(path)) else { return Ok(None) };

    let (mut others, mut variants, mut includers) = (Vec::new(), Vec::new(), Vec::<PathBuf>::new());
    let mut origin = BuildOrigin::default();
    for (checked, variant, build) in state.results.contexts(path) {
        let is_shown_root = checked.root.as_os_str() == context.root.as_os_str();
        match is_shown_root && *variant == context.variant {
            true => origin.clone_from(&build.origin),
            false => others.push(build.kept(checked, state.project.host())),
        }
        if is_shown_root {
            variants.extend(variant.clone());
        }
        if includers.last().is_none_or(|last| last.as_os_str() != checked.root.as_os_str()) {
            includers.push(checked.root.clone());
        }
    }
    if context.root == path {
        includers.clear();
    }
    let findings = focus.map(|_| state.findings_in(path)).unwrap_or_default();
    let converter = Arc::clone(&state.converter);
    let wide = matches!(scope, Scope::Workspace { .. }).then(|| state.wide());
    let switched = focus.and_then(|focus| gravest_at(state, path, focus));
    let switched = switched.map(|it| it.finding.switched).filter(|it| !it.is_empty());
    let project = state.project.clone();
    Ok(MutexGuard::unlocked(state, || {
        let (permuted, revealed_by) = match (scope, switched) {
            (Scope::Position(position), _) => {
                let offset = converter.abilities.encoding.offset(&file, position);
                let place = Some(Location::new(&file, TextRange::empty(offset)));
                let hidden = place.filter(|place| analysis.hides(place));
                hidden.and_then(|it| project.reveal(&analysis, &context.variant, &it)).unzip()
            }
            (_, Some(switched)) => (project.switch(&analysis, &context.variant, switched), None),
            (_, None) => (None, None),
        };
        others.extend(permuted.is_some().then(|| OtherBuild::of(&analysis)));
        answer(&Shown {
            origin: origin.describe(context.root.parent().unwrap_or(&context.root)),
            revealed_by,
            view: View {
                analysis: permuted.as_ref().unwrap_or(&analysis),
                file: &file,
                entry: entry.as_deref(),
                others: &others,
            },
            converter: &converter,
            variant: &context.variant,
            includers: &includers,
            variants: &variants,
            wide: wide.as_ref(),
            findings: &Vec::from_iter(findings.into_iter().map(|reported| reported.finding)),
        })
    }))
}

fn analyze(
    state: &mut Guard<'_>,
    path: &Path,
    focus: Option<Range>,
) -> Option<(Context, Analyzed)> {
    loop {
        let (usual, analysis) = bring_up_to_date(state, path, Detail::Exact)?;
        let Some(context) = focus.and_then(|focus| context_of_finding(state, path, focus, &usual))
        else {
            return Some((usual, analysis));
        };
        match state.recent.get(&context, Detail::Exact) {
            Some(analysis) => return Some((context, analysis)),
            None => _ = analyze_now(state, &context, Detail::Exact),
        }
    }
}

/// Where the gravest finding on the lines of `focus` arises, in the `usual` variant if possible.
fn context_of_finding(
    state: &State,
    path: &Path,
    focus: Range,
    usual: &Context,
) -> Option<Context> {
    let gravest = gravest_at(state, path, focus)?;
    let (root, variants) = gravest.origin?;
    if !gravest.finding.switched.is_empty() {
        return (root != usual.root).then(|| Context { root, variant: usual.variant.clone() });
    }
    let variant = variants.iter().find(|&variant| *variant == usual.variant).or(variants.first())?;
    Some(Context { root, variant: variant.clone() })
}

fn gravest_at(state: &State, path: &Path, focus: Range) -> Option<Reported> {
    let findings = state.findings_in(path).into_iter().filter(|reported| {
        let range = state.converter.range(&reported.finding.location);
        range.start.line <= focus.end.line && focus.start.line <= range.end.line
    });
    findings.max_by_key(|reported| reported.finding.severity)
}
