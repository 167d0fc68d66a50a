//! Requests whose answers take other shaders into account: code actions and references.
//!
//! Editors ask for code actions at every move of the cursor. So the foreground thread only works out
//! what might be offered, which is mostly nothing. The rest runs on a thread of its own, and stops
//! when the client cancels.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    CodeActionParams, CodeActionResponse, CodeActionTriggerKind, Location, Range, ReferenceParams,
};
use url::Url;

use super::features;
use super::state::Wide;
use super::view::{self, Scope, Shown};
use super::workers::Workers;
use crate::analysis::STACK_BYTES;
use crate::ide::Purpose;
use crate::project::survive;
use crate::source::{Cancel, Cancelled};

pub(super) const POLL: Duration = Duration::from_millis(10);

type Work<T> = Box<dyn FnOnce(&Cancel) -> std::result::Result<Option<T>, Cancelled> + Send>;

/// What the foreground leaves to do.
struct Plan<T> {
    /// The files whose readers must all be known. With none, the work is trivial.
    files: Vec<PathBuf>,
    work: Work<T>,
}

pub(super) async fn actions(
    workers: &Workers,
    params: CodeActionParams,
) -> Result<Option<CodeActionResponse>> {
    let CodeActionParams { text_document, range, context, .. } = params;
    let plan = move |shown: &Shown<'_>, wide: &Wide| {
        let readers = |file: &_| wide.snapshot.readers(file);
        let mut proposals = shown.view.proposals(shown.text_range(range), shown.findings, &readers);
        // Trying these takes long, and every declaration has some, so they wait to be asked for.
        if context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC)
            && features::is_wanted(Purpose::Refactor, context.only.as_deref())
        {
            proposals.extend(
                shown.view.refactorings(shown.text_range(range), || wide.snapshot.builds()),
            );
        }
        proposals.retain(|it| features::is_wanted(it.purpose, context.only.as_deref()));
        let tried = proposals.iter().filter(|it| !matches!(it.purpose, Purpose::Silence(_)));
        let edits = tried.flat_map(|it| &it.candidates).flat_map(|action| &action.edits);
        let mut files = Vec::from_iter(edits.map(|edit| edit.location.file.path().to_owned()));
        files.sort_unstable();
        files.dedup();
        let findings = if proposals.is_empty() { Vec::new() } else { shown.findings.to_vec() };
        let Wide { snapshot, verdicts, converter, .. } = wide.clone();
        let work: Work<_> = Box::new(move |cancel| {
            let offers = snapshot.offers(&proposals, &findings, &verdicts, cancel)?;
            Ok(Some(features::actions(&converter, offers, &findings)))
        });
        Plan { files, work }
    };
    answer(workers, &text_document.uri, Some(range), plan).await
}

pub(super) async fn references(
    workers: &Workers,
    params: ReferenceParams,
) -> Result<Option<Vec<Location>>> {
    let (place, skipped) =
        (params.text_document_position, usize::from(!params.context.include_declaration));
    let position = place.position;
    let plan = move |shown: &Shown<'_>, wide: &Wide| {
        let (file, offset) = (Arc::clone(shown.view.file), shown.offset(position));
        let (found, is_alone) = (shown.view.references(offset), shown.view.others.is_empty());
        // A shader's own text is seldom included, so that is not worth a wait.
        let is_header = shown.view.analysis.root.path() != file.path()
            || shown.view.analysis.entries().next().is_none();
        let files = Vec::from_iter((is_header || !is_alone).then(|| file.path().to_owned()));
        let (Wide { snapshot, converter, .. }, is_wide) = (wide.clone(), !files.is_empty());
        let work: Work<_> = Box::new(move |cancel| {
            let all =
                if is_wide { snapshot.references(&file, offset, found, cancel)? } else { found };
            Ok(features::non_empty(
                all.iter().skip(skipped).filter_map(|it| converter.location(it)),
            ))
        });
        Plan { files, work }
    };
    answer(workers, &place.text_document.uri, None, plan).await
}

async fn answer<T: Send + 'static>(
    workers: &Workers,
    uri: &Url,
    focus: Option<Range>,
    plan: impl Fn(&Shown<'_>, &Wide) -> Plan<T> + Clone + Send + 'static,
) -> Result<Option<T>> {
    let mut asked_about = None;
    loop {
        let plan = plan.clone();
        let asked = view::ask(workers, uri, Scope::Workspace { focus }, move |shown| {
            Some((
                plan(shown, shown.wide?),
                Arc::clone(shown.view.file),
                Arc::clone(&shown.wide?.pending),
            ))
        });
        let Some((Plan { files, work }, file, pending)) = asked.await? else { return Ok(None) };
        if asked_about.get_or_insert_with(|| Arc::clone(&file)).text() != file.text() {
            return Err(Error::content_modified());
        }
        if files.is_empty() {
            return work(&Cancel::default()).map_err(|Cancelled| Error::request_cancelled());
        }
        if !pending.may_read(&files) {
            return on_own_thread(work).await;
        }
        while workers.state().pending().may_read(&files) {
            tokio::time::sleep(POLL).await;
        }
    }
}

pub(super) async fn on_own_thread<T: Send + 'static>(work: Work<T>) -> Result<Option<T>> {
    /// A request that the client cancels is dropped.
    struct CancelOnDrop(Cancel);

    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.raise();
        }
    }

    let ((sender, receiver), guard) = (oneshot::channel(), CancelOnDrop(Cancel::default()));
    let cancel = guard.0.clone();
    let builder = thread::Builder::new().name("request".to_owned()).stack_size(STACK_BYTES);
    // If the thread does not start or the work panics, the sender is gone.
    _ = builder
        .spawn(move || survive("a request", || work(&cancel)).map(|it| sender.send(it)).is_some());
    let outcome = receiver.await.map_err(|_| Error::internal_error())?;
    outcome.map_err(|Cancelled| Error::request_cancelled())
}
