//! Says in one line what is wrong with a command line, and what was likely meant.

use std::path::Path;
use std::{env, io};

use anyhow::anyhow;
use clap::CommandFactory;
use clap::error::{ContextKind, ErrorKind};

use crate::options::FlagError;

/// The long options of all commands.
fn own_options() -> impl Iterator<Item = String> {
    let command = super::Command::command();
    let arguments = command.get_subcommands().flat_map(clap::Command::get_arguments);
    Vec::from_iter(arguments.filter_map(|it| Some(format!("--{}", it.get_long()?)))).into_iter()
}

pub(super) fn is_help(error: &clap::Error) -> bool {
    !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
}

/// The fault and any tip, without the usage that clap adds.
pub(super) fn one_line(error: &clap::Error) -> String {
    if let Some(flag) = misplaced_flag(error) {
        return match own_options().find(|option| option[1..] == flag) {
            Some(option) => format!("unexpected argument `{flag}`: did you mean `{option}`?"),
            None => format!("unexpected argument `{flag}`; DXC's flags go after `--`"),
        };
    }
    let text = error.to_string();
    let paragraphs = text.trim_start_matches("error: ").split("\n\n");
    let wanted =
        paragraphs.take_while(|it| !it.starts_with("Usage") && !it.starts_with("For more"));
    let lines = wanted.map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.collect::<Vec<_>>().join("; ")
}

/// We have next to no short options, so a word with one dash is most likely meant for DXC.
fn misplaced_flag(error: &clap::Error) -> Option<String> {
    let start = error.get(ContextKind::InvalidArg)?.to_string();
    let is_short = start.starts_with('-') && !start.starts_with("--");
    // clap reports only the first letter of `-spirv`.
    let mut words = env::args_os().map(|word| word.to_string_lossy().into_owned());
    let word = words.find(|word| word.starts_with(&start))?;
    (error.kind() == ErrorKind::UnknownArgument && is_short).then_some(word)
}

pub(super) fn flag_fault(error: FlagError) -> anyhow::Error {
    match own_options().filter(|option| error.flag.starts_with(option)).max() {
        Some(option) => anyhow!("`{option}` goes before `--`; only DXC's flags go after it"),
        None => error.into(),
    }
}

pub(super) fn path_fault(path: &Path, error: &io::Error) -> anyhow::Error {
    let word = path.to_string_lossy();
    // A wildcard arrives if it was quoted or matched nothing. `\\?\` starts a long path on Windows.
    let advice = if word.trim_start_matches(r"\\?\").contains(['*', '?']) {
        "; a wildcard must match a file, and stand outside quotes"
    } else if word.strip_prefix('/').is_some_and(|rest| !rest.contains(['/', '.'])) {
        "; DXC's flags go after `--`"
    } else {
        ""
    };
    anyhow!("cannot read `{word}`: {error}{advice}")
}
