//! Runs the service on stdin and stdout, and ends with the exit code that LSP prescribes.
//!
//! Left to itself, tower-lsp ignores `exit` while stdin is open, refuses `"params": null`, and
//! treats a malformed frame like a regular end.

use std::io;
use std::pin::Pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::io::{AsyncRead, ReadBuf, Stdin};
use tower::ServiceExt;
use tower_lsp::jsonrpc::Request;
use tower_lsp::{ClientSocket, LspService, Server};

use super::backend::Backend;

/// Requests wait their turn in our own queue. If they filled tower-lsp's, edits would wait too.
const CONCURRENT_MESSAGES: usize = 4096;

#[derive(Default)]
struct Lifecycle {
    shut_down: bool,
    /// The client has said `exit` or closed stdin.
    left: bool,
}

pub(super) async fn run(service: LspService<Backend>, socket: ClientSocket) -> ExitCode {
    let lifecycle = Arc::new(Mutex::new(Lifecycle::default()));
    let input = Input { stdin: tokio::io::stdin(), lifecycle: Arc::clone(&lifecycle) };
    let observed = Arc::clone(&lifecycle);
    let service = service.map_request(move |request| mend(request, &mut observed.lock()));
    let server = Server::new(input, tokio::io::stdout(), socket);
    server.concurrency_level(CONCURRENT_MESSAGES).serve(service).await;

    let Lifecycle { shut_down, left } = *lifecycle.lock();
    if !left {
        tracing::error!("stopping, since the input cannot be followed after a malformed message");
    }
    if shut_down && left { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn mend(request: Request, lifecycle: &mut Lifecycle) -> Request {
    let (method, id, mut params) = request.into_parts();
    match &*method {
        "initialize" => params.iter_mut().for_each(respell_diagnostic_capability),
        "shutdown" => {
            lifecycle.shut_down |= !lifecycle.left;
            params = None;
        }
        "exit" => {
            // Ending the input instead lets the answers that are under way go out first.
            lifecycle.left = true;
            return Request::build("$/exit").finish();
        }
        _ => {}
    }
    let mut request = Request::build(method);
    if let Some(id) = id {
        request = request.id(id);
    }
    if let Some(params) = params {
        request = request.params(params);
    }
    request.finish()
}

/// lsp-types 0.94 looks for `workspace.diagnostics` under the name `diagnostic`.
fn respell_diagnostic_capability(params: &mut Value) {
    if let Some(Value::Object(workspace)) = params.pointer_mut("/capabilities/workspace")
        && let Some(capability) = workspace.remove("diagnostics")
    {
        workspace.insert("diagnostic".to_owned(), capability);
    }
}

/// Stdin, up to the point where the client leaves.
struct Input {
    stdin: Stdin,
    lifecycle: Arc<Mutex<Lifecycle>>,
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if !self.lifecycle.lock().left {
            let filled = buffer.filled().len();
            ready!(Pin::new(&mut self.stdin).poll_read(context, buffer))?;
            self.lifecycle.lock().left = buffer.filled().len() == filled;
        }
        Poll::Ready(Ok(()))
    }
}
