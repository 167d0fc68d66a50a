//! The handlers of the protocol's methods.
//!
//! Invariant: a handler has done all that it does to the state before its first `await`, and none
//! awaits the client. Handlers are interleaved, so the first keeps edits in order, and the second
//! lets the server end while the client is silent.

use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::capabilities::Abilities;
use super::connection::Connection;
use super::state::{Selection, State};
use super::view::{self, Scope, Shown};
use super::workers::Workers;
use super::{binding_map, features, host, widely, workspace};

pub(super) struct Backend {
    client: Client,
    /// Set by `initialize`. tower-lsp passes on nothing else before that.
    connection: OnceLock<Arc<Connection>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DocumentParams {
    text_document: TextDocumentIdentifier,
}

impl Backend {
    pub(super) fn new(client: Client) -> Self {
        Self { client, connection: OnceLock::new() }
    }

    pub(super) async fn binding_map(&self, params: DocumentParams) -> Result<Option<Value>> {
        self.workers()?.state().watch_maps();
        self.ask(&params.text_document, binding_map::of).await
    }

    pub(super) async fn is_input(&self, params: DocumentParams) -> Result<bool> {
        let state = self.workers()?.state();
        let path = state.documents.path_of(&params.text_document.uri);
        Ok(state.results.includers(&path).next().is_some() || state.project.host().reads(&path))
    }

    pub(super) async fn project_map(&self, _: Value) -> Result<Option<Value>> {
        workspace::map(self.workers()?).await
    }

    pub(super) async fn select(&self, selection: Selection) {
        self.with_workers(|workers| workers.update(|state| state.select(selection)));
    }

    fn workers(&self) -> Result<&Workers> {
        self.connection.get().map(|it| &*it.workers).ok_or_else(Error::invalid_request)
    }

    fn with_workers(&self, work: impl FnOnce(&Workers)) {
        _ = self.workers().map(work);
    }

    fn with_new_version(&self, change: impl FnOnce(&mut State) -> Option<std::path::PathBuf>) {
        self.with_workers(|workers| {
            let changed = change(&mut workers.state());
            match changed {
                Some(path) => workers.publish_first(path),
                None => workers.wake_background(),
            }
        });
    }

    async fn ask<T: Send + 'static>(
        &self,
        document: &TextDocumentIdentifier,
        answer: impl FnOnce(&Shown<'_>) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        view::ask(self.workers()?, &document.uri, Scope::Document, answer).await
    }

    async fn ask_at<T: Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        answer: impl FnOnce(&Shown<'_>, Position) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.ask(&place.text_document, move |shown| answer(shown, place.position)).await
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let abilities = Abilities::of(&params.capabilities);
        let connection =
            Connection::start(self.client.clone(), abilities, params).map_err(|error| Error {
                message: format!("cannot start a thread: {error}").into(),
                ..Error::internal_error()
            })?;
        self.connection.get_or_init(|| connection);
        let name = env!("CARGO_PKG_NAME").to_owned();
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        Ok(InitializeResult {
            capabilities: abilities.offer(),
            server_info: Some(ServerInfo { name, version }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.connection.get().into_iter().for_each(Connection::begin);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.with_new_version(|state| state.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.with_new_version(|state| state.edit(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.with_workers(|workers| {
            workers.update(|state| state.close(&params.text_document.uri));
            workers.sweep_now([params.text_document.uri]);
        });
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.with_workers(|workers| workers.sweep_now([params.text_document.uri]));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.with_workers(|workers| workers.sweep_now(params.changes.into_iter().map(|it| it.uri)));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if let Some(connection) = self.connection.get() {
            connection.change_settings(&params.settings);
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        if let Some(connection) = self.connection.get() {
            connection.change_folders(params.event);
        }
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } =
            params.text_document_position_params;
        let answer = move |shown: &Shown<'_>| features::hover(shown, position);
        view::ask(self.workers()?, &text_document.uri, Scope::Position(position), answer).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.ask(&params.text_document, move |shown| {
            Some(features::inlay_hints(shown, params.range))
        })
        .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let on_layouts = host::lenses(self.workers()?, &params.text_document.uri);
        let on_entries = self.ask(&params.text_document, features::lenses).await?;
        Ok(on_entries.into_iter().chain(on_layouts).reduce(|all, more| [all, more].concat()))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.ask_at(params.text_document_position, features::completions).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.ask_at(params.text_document_position_params, features::definitions).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        widely::references(self.workers()?, params).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.ask_at(params.text_document_position_params, features::highlights).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.ask(&params.text_document, features::symbols).await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<Vec<SymbolInformation>>> {
        workspace::symbols(self.workers()?, params.query).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let workers = self.workers()?;
        match host::is_host(workers, &params.text_document.uri) {
            true => host::actions(workers, params).await,
            false => widely::actions(workers, params).await,
        }
    }
}
