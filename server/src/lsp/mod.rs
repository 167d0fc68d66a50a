//! The language server.
//!
//! The protocol thread applies each edit to the [`state::State`] before it awaits anything, so
//! edits keep their order. All analysis happens on the [`workers`], on a snapshot and outside the
//! lock. What the client is told is queued under the lock and sent in that order, so old findings
//! never overtake new ones.

mod backend;
mod binding_map;
mod capabilities;
mod connection;
mod convert;
mod document;
mod features;
mod frame;
mod host;
mod outbox;
mod plain_text;
mod publish;
mod recent;
mod schedule;
mod settings;
mod state;
mod text;
mod transport;
mod uri;
mod view;
mod widely;
mod workers;
mod workspace;

use std::process::ExitCode;

use anyhow::Context;
use tower_lsp::LspService;

use backend::Backend;

/// Serves one client on stdin and stdout until it leaves.
pub(crate) fn serve() -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.context("cannot start the server")?;
    let (service, socket) = LspService::build(Backend::new)
        .custom_method("hlslBindings/bindingMap", Backend::binding_map)
        .custom_method("hlslBindings/isInput", Backend::is_input)
        .custom_method("hlslBindings/projectMap", Backend::project_map)
        .custom_method("hlslBindings/select", Backend::select)
        .finish();
    runtime.block_on(transport::run(service, socket)).context("cannot start a thread")
}
