//! The command line.
//!
//! The exit code is 0 when all is well, 1 when `check` has findings that fail it or `diff` has
//! changes, and 2 when the job could not be done, with one line on stderr that says why.

mod baseline;
mod builds;
mod check;
mod console;
mod diff;
mod explain;
mod export;
mod fix;
mod init;
mod inputs;
mod layout;
mod manual;
mod map;
mod parallel;
mod pipelines;
mod report;
mod save;
mod survey;
mod table;
mod usage;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::{Args, CommandFactory, Parser, ValueEnum};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::fmt::format::debug_fn;

use crate::analysis::STACK_BYTES;
use crate::options::Compiler;

/// Checks the resource bindings of HLSL shaders: registers, root signatures and Vulkan's sets.
#[derive(Parser)]
#[command(name = "hlsl-bindings", version)]
enum Command {
    /// Runs the language server on stdin and stdout.
    Server {
        /// Changes nothing; some editors always pass it.
        #[arg(long)]
        stdio: bool,
        /// Changes nothing either: the server ends with its client, when stdin closes.
        #[arg(long = "clientProcessId", value_name = "ID")]
        client_process_id: Option<String>,
    },
    /// Reports the faults in shaders.
    Check(check::CheckArguments),
    /// Prints the registers that each entry point uses.
    Layout {
        /// A shader or a header.
        file: PathBuf,
        /// How to print the table.
        #[arg(long, value_enum, default_value_t)]
        format: LayoutFormat,
        /// Lists what is unused too. JSON always does.
        #[arg(long)]
        all: bool,
        /// The shader in which to show a header.
        #[arg(long, value_name = "FILE")]
        includer: Option<PathBuf>,
        #[command(flatten)]
        build: BuildArguments,
    },
    /// Lists how each shader is compiled, and where that is known from.
    Builds {
        /// Files and folders. Without any, the current folder.
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// How to print the list.
        #[arg(long, value_enum, default_value_t)]
        format: ListFormat,
        #[command(flatten)]
        build: BuildArguments,
    },
    /// Lists the layouts that the host's C++ makes, and the shaders that run under each.
    Pipelines {
        /// Files and folders, of shaders or of C++. Without any, the current folder.
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// How to print the list.
        #[arg(long, value_enum, default_value_t)]
        format: ListFormat,
        #[command(flatten)]
        build: BuildArguments,
    },
    /// Shows who declares, uses and feeds each slot of a project, and what is free.
    Map {
        /// Files and folders. Without any, the current folder.
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// How to print the map.
        #[arg(long, value_enum, default_value_t)]
        format: map::MapFormat,
        #[command(flatten)]
        build: BuildArguments,
    },
    /// Lists the bindings, byte offsets and layouts that changed since a git revision.
    Diff {
        /// The revision to compare the work tree with. REV... is where HEAD left REV.
        #[arg(value_name = "REV")]
        revision: String,
        /// Files and folders. Without any, the current folder.
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// How to print the changes.
        #[arg(long, value_enum, default_value_t)]
        format: LayoutFormat,
        #[command(flatten)]
        build: BuildArguments,
    },
    /// Prints the lines of hlsl-bindings.toml that a project lacks, if any.
    Init {
        /// The project's folder.
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
    /// Writes a shader's registers, root parameters and padded structs as C++ or Rust.
    Export {
        /// A shader or a header.
        file: PathBuf,
        /// What to write it in.
        #[arg(long, value_enum)]
        language: export::Language,
        #[command(flatten)]
        build: BuildArguments,
    },
    /// Describes a rule, or lists them all.
    Explain {
        /// A rule's name, such as register-overlap.
        rule: Option<String>,
    },
    /// Prints a script that completes these commands in a shell.
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
}

/// How the shaders are compiled.
#[derive(Args, Clone, Default)]
struct BuildArguments {
    /// Reads no configuration and no project files, so that only the flags given apply.
    #[arg(long)]
    no_config: bool,
    /// dxc-1.8, dxc-1.9 or fxc. Without it, a profile below 6.0 means FXC, and any other DXC.
    #[arg(long, value_name = "NAME")]
    compiler: Option<Compiler>,
    /// Only the builds of this [[variant]] or with this name, or with these words in it.
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// The flags that your build passes to the compiler, such as -T ps_6_6 -E main.
    #[arg(last = true, value_name = "DXC FLAGS")]
    flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum ListFormat {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum LayoutFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

pub(crate) fn run() -> ExitCode {
    let command = match Command::try_parse_from(wild::args_os()) {
        Ok(command) => command,
        Err(error) if usage::is_help(&error) => error.exit(),
        Err(error) => return fail(&usage::one_line(&error)),
    };
    start_logging();
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| command.run());
    let outcome = worker.context("cannot start a thread").and_then(|worker| {
        worker.join().unwrap_or_else(|_| bail!("internal error; please report it"))
    });
    outcome.unwrap_or_else(|error| fail(&format!("{error:#}")))
}

fn fail(reason: &str) -> ExitCode {
    note(&format!("error: {}\n", report::printable(reason)));
    ExitCode::from(2)
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Server { .. } => return crate::lsp::serve(),
            Self::Check(arguments) => return arguments.run(),
            Self::Layout { file, format, all, includer, build } => {
                let rows = if all { layout::Rows::All } else { layout::Rows::Used };
                layout::run(file, includer.as_deref(), format, rows, build)?;
            }
            Self::Builds { paths, format, build } => builds::run(paths, format, build)?,
            Self::Pipelines { paths, format, build } => pipelines::run(paths, format, build)?,
            Self::Map { paths, format, build } => map::run(paths, format, build)?,
            Self::Diff { revision, paths, format, build } => {
                return diff::run(&revision, paths, format, build);
            }
            Self::Init { folder } => init::run(&folder)?,
            Self::Export { file, language, build } => export::run(file, language, build)?,
            Self::Explain { rule } => print(&explain::render(rule.as_deref())?)?,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "hlsl-bindings", &mut script);
                // The script for bash spells a name with a hyphen in two ways, which never meet.
                print(
                    &String::from_utf8_lossy(&script)
                        .replace("hlsl__subcmd__bindings", "hlsl__bindings"),
                )?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn start_logging() {
    let filter = EnvFilter::builder()
        .with_default_directive(LevelFilter::WARN.into())
        .with_env_var("HLSL_BINDINGS_LOG")
        .from_env_lossy();
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(anstream::stderr);
    // A file's name or text must not steer the terminal, or forge a line of the log.
    let fields = debug_fn(|writer, field, value| {
        let value = report::printable(&format!("{value:?}"));
        match field.name() {
            "message" => write!(writer, "{value}"),
            name => write!(writer, "{name}={value}"),
        }
    });
    logs.with_ansi(true).fmt_fields(fields.delimited(" ")).init();
}

/// Writes to stdout, where colours survive only on a terminal.
fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = anstream::stdout().lock();
    written(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

/// A reader that has seen enough and closed the pipe is no failure.
fn written(outcome: io::Result<()>) -> anyhow::Result<()> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(()),
    }
}

/// Writes to stderr. If that fails, there is nowhere left to say so.
fn note(text: &str) {
    _ = anstream::stderr().write_all(text.as_bytes());
}
