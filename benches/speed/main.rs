//! Measures the real binary on a generated project, or on a folder of your own.
//!
//! ```text
//! cargo bench
//! cargo bench -- FOLDER SHADER [--edit FILE] [--edits N]
//! ```

#![expect(clippy::print_stdout, reason = "the figures are its output")]

mod project;
mod server;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Parser;
use serde_json::json;

use self::server::{Document, Server};

const BINARY: &str = env!("CARGO_BIN_EXE_hlsl-bindings");

#[derive(Parser)]
struct Arguments {
    /// The workspace. Without it, projects of two sizes are generated.
    #[arg(requires = "shader")]
    folder: Option<PathBuf>,
    /// The shader to keep open, relative to the folder.
    shader: Option<PathBuf>,
    /// The file to type in, if not the shader.
    #[arg(long)]
    edit: Option<PathBuf>,
    #[arg(long, default_value_t = 500)]
    edits: usize,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Arguments { folder, shader, edit, edits, .. } = Arguments::parse();
    if let Some((folder, shader)) = folder.zip(shader) {
        // Cargo runs benchmarks in the package's folder, not where it was started.
        let folder =
            dunce::canonicalize(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder))?;
        return measure(
            &folder,
            &folder.join(&shader),
            &folder.join(edit.unwrap_or(shader)),
            edits,
        );
    }
    for (name, size) in project::SIZES {
        let folder = tempfile::tempdir()?;
        let root = dunce::canonicalize(folder.path())?;
        let shader = project::write(&root, size)?;
        println!("\n{name}");
        measure(&root, &shader, &shader, edits.min(100))?;
    }
    Ok(())
}

fn measure(folder: &Path, shader: &Path, edited: &Path, edits: usize) -> Result<()> {
    report("check of the shader", time_check(folder, shader, 21)?);

    report("check of the folder", time_check(folder, folder, 3)?);

    let mut server = Server::start(folder)?;
    let mut documents = vec![Document::open(&mut server, shader)?];
    if edited != shader {
        documents.push(Document::open(&mut server, edited)?);
    }
    let document = documents.last_mut().context("a document is open")?;
    let mut requests = Vec::new();
    while !server.has_indexed {
        let position = document.position(
            document.text.find("register(").map_or(0, |offset| offset + "register(".len()),
        );
        let at = json!({ "textDocument": { "uri": document.uri }, "position": position,
            "range": { "start": position, "end": position }, "context": { "diagnostics": [], "triggerKind": 1 } });
        for method in ["textDocument/hover", "textDocument/completion", "textDocument/codeAction"] {
            requests.push(timed(|| server.request(method, &at))?);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    report("requests while indexing", requests);

    let indexed = server.megabytes();
    let mut memory = Vec::new();
    let mut latencies = Vec::new();
    for number in 1..=edits {
        latencies.push(timed(|| document.type_something_new(&mut server, number))?);
        memory.extend(server.megabytes().filter(|_| number % edits.div_ceil(4) == 0));
    }
    report("edit to diagnostics", latencies);
    if let Some(indexed) = indexed {
        println!("  {:34}{indexed} MB indexed, then {memory:?} MB over {edits} edits", "memory");
    }
    Ok(())
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}

fn time_check(folder: &Path, path: &Path, runs: usize) -> Result<Vec<Duration>> {
    let mut command = Command::new(BINARY);
    command.arg("check").arg(path).current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());

    (0..runs).map(|_| timed(|| Ok(command.status().map(drop)?))).collect()
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |percent: usize| {
        times.get(times.len() * percent / 100).map_or(f64::NAN, |time| time.as_secs_f64() * 1000.0)
    };
    println!(
        "  {what:34}median {:.2} ms, 99th percentile {:.2} ms, {} runs",
        at(50),
        at(99),
        times.len()
    );
}
