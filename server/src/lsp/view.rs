//! Gathers what a request needs under the lock, so that it can be answered outside it.

use std::path::Path;
use std::sync::Arc;

use parking_lot::MutexGuard;
use text_size::{TextRange, TextSize};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{Position, Range};
use url::Url;

use super::convert::Converter;
use super::state::{Context, State};
use super::workers::{Guard, Workers, bring_up_to_date, check_now};
use crate::ide::View;
use crate::project::{Analyses, Variant};
use crate::rules::Finding;
use crate::source::SourceFile;

/// A document inside its up-to-date analysis.
pub(super) struct Shown<'a> {
    pub(super) view: View<'a>,
    pub(super) converter: &'a Converter,
    pub(super) variant: &'a Variant,
    /// Those in which the document is read.
    pub(super) variants: &'a [String],
    /// All that stand in the document. Only gathered for a request with a focus.
    pub(super) findings: &'a [Finding],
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
///
/// With a `focus`, the document is seen through a variant and includer that has the finding on
/// those lines, since only there can it be mended.
pub(super) async fn ask<T: Send + 'static>(
    workers: &Workers,
    uri: &Url,
    focus: Option<Range>,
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
            _ = sender.send(show(state, &file, focus, answer));
        }
    });
    // The sender is gone if answering panicked.
    receiver.await.unwrap_or_else(|_| Err(Error::internal_error()))
}

fn show<T>(
    state: &mut Guard<'_>,
    file: &Arc<SourceFile>,
    focus: Option<Range>,
    answer: impl FnOnce(&Shown<'_>) -> Option<T>,
) -> Result<Option<T>> {
    let path = file.path();
    let Some((context, analyses)) = analyze(state, path, focus) else { return Ok(None) };
    // The request's positions belong to the text that it was made for.
    let document = state.documents.get(path).filter(|it| it.file.text() == file.text());
    let entry = document.ok_or_else(Error::content_modified)?.selected_entry.clone();
    let in_variant = analyses.iter().find(|(variant, _)| *variant == context.variant);
    let (Some((variant, analysis)), Ok(file)) =
        (in_variant.or(analyses.first()), state.project.read(path))
    else {
        return Ok(None);
    };

    let (mut others, mut variants) = (Vec::new(), Vec::new());
    for (checked, other, footprint) in state.results.contexts(path) {
        if other != variant || checked.root != context.root {
            others.push(Arc::clone(footprint));
        }
        if let Some(name) = other.as_ref().filter(|name| !variants.contains(*name)) {
            variants.push(name.clone());
        }
    }
    let findings = focus.map(|_| state.findings_in(path)).unwrap_or_default();
    let converter = Arc::clone(&state.converter);
    Ok(MutexGuard::unlocked(state, || {
        answer(&Shown {
            view: View { analysis, file: &file, entry: entry.as_deref(), others: &others },
            converter: &converter,
            variant,
            variants: &variants,
            findings: &Vec::from_iter(findings.into_iter().map(|reported| reported.finding)),
        })
    }))
}

fn analyze(
    state: &mut Guard<'_>,
    path: &Path,
    focus: Option<Range>,
) -> Option<(Context, Arc<Analyses>)> {
    loop {
        let (usual, analyses) = bring_up_to_date(state, path)?;
        let Some(context) = focus.and_then(|focus| context_of_finding(state, path, focus, &usual))
        else {
            return Some((usual, analyses));
        };
        let analyses = state.current_analyses(&context.root);
        if let Some(analyses) = analyses.or_else(|| check_now(state, &context.root)) {
            return Some((context, analyses));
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
    let findings = state.findings_in(path).into_iter().filter(|reported| {
        let range = state.converter.range(&reported.finding.location);
        range.start.line <= focus.end.line && focus.start.line <= range.end.line
    });
    let (root, variants) = findings.max_by_key(|reported| reported.finding.severity)?.origin?;
    let variant = variants.iter().find(|&variant| *variant == usual.variant).or(variants.first())?;
    Some(Context { root, variant: variant.clone() })
}
