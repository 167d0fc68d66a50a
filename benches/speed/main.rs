//! Measures the real binary on generated projects, or on a folder of your own.
//!
//! ```text
//! cargo bench
//! cargo bench -- FOLDER SHADER [--edit FILE] [--at TEXT] [--register] [--edits N]
//! ```

#![expect(clippy::print_stdout, reason = "the figures are its output")]

mod growth;
mod project;
mod server;
mod timing;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use serde_json::json;

use self::server::{Document, Edit, Server};
use self::timing::{Times, time_check, timed};

const BINARY: &str = env!("CARGO_BIN_EXE_hlsl-bindings");

#[derive(Parser)]
struct Arguments {
    /// The workspace. Without it, projects of several sizes are generated.
    #[arg(requires = "shader")]
    folder: Option<PathBuf>,
    /// The shader to keep open, relative to the folder.
    shader: Option<PathBuf>,
    /// The file to type in, if not the shader.
    #[arg(long)]
    edit: Option<PathBuf>,
    /// Types after the first `{` that follows this text, and not in the file's last function.
    #[arg(long)]
    at: Option<String>,
    /// Changes a register, and no code.
    #[arg(long, conflicts_with = "at")]
    register: bool,
    #[arg(long, default_value_t = 500)]
    edits: usize,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Arguments { folder, shader, edit, at, register, edits, .. } = Arguments::parse();
    let Some((folder, shader)) = folder.zip(shader) else { return growth::measure() };
    // Cargo runs benchmarks in the package's folder, not where it was started.
    let folder =
        dunce::canonicalize(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder))?;
    let kind = if register { Edit::Register } else { at.map_or(Edit::LastFunction, Edit::After) };
    measure(&folder, &folder.join(&shader), &folder.join(edit.unwrap_or(shader)), &kind, edits)
}

fn measure(folder: &Path, shader: &Path, edited: &Path, kind: &Edit, edits: usize) -> Result<()> {
    let checks = |path, runs| (0..runs).map(|_| time_check(folder, path)).collect::<Result<_>>();
    report("check of the shader", &checks(shader, 21)?);
    report("check of the folder", &checks(folder, 3)?);

    let mut server = Server::start(folder)?;
    let mut documents = vec![Document::open(&mut server, shader)?];
    if edited != shader {
        documents.push(Document::open(&mut server, edited)?);
    }
    let document = documents.last_mut().context("a document is open")?;
    report("requests while indexing", &requests_while_indexing(&mut server, document)?);

    let indexed = server.megabytes();
    let (mut memory, mut latencies) = (Vec::new(), Times::default());
    for number in 1..=edits {
        latencies.push(timed(|| document.type_something_new(&mut server, kind))?);
        memory.extend(server.megabytes().filter(|_| number % edits.div_ceil(4) == 0));
    }
    report("edit to diagnostics", &latencies);
    if let Some(indexed) = indexed {
        println!("{:26}{indexed} MB indexed, then {memory:?} MB over {edits} edits", "memory");
    }
    Ok(())
}

fn requests_while_indexing(server: &mut Server, document: &Document) -> Result<Times> {
    let inside_register = document.text.find("register(").map(|at| at + "register(".len());
    let position = document.position(inside_register.unwrap_or(0));
    let params = json!({
        "textDocument": { "uri": document.uri },
        "position": position,
        "range": { "start": position, "end": position },
        "context": { "diagnostics": [], "triggerKind": 1 },
    });
    let mut times = Times::default();
    while !server.has_indexed {
        for method in ["textDocument/hover", "textDocument/completion", "textDocument/codeAction"] {
            times.push(timed(|| server.request(method, &params))?);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(times)
}

fn report(what: &str, times: &Times) {
    let (median, slow, runs) = (times.percentile(50), times.percentile(99), times.count());
    println!("{what:26}median {median:.2} ms, 99th percentile {slow:.2} ms, {runs} runs");
}
