//! Response files: `@flags.rsp` stands for the words in that file.

use std::path::Path;

use super::readers::windows_words;
use crate::options::Flags;
use crate::project::files::Contents;
use crate::project::{describe, paths};

pub(super) fn words(text: &str) -> impl Iterator<Item = String> {
    text.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(windows_words)
}

pub(crate) fn response_file_name(argument: &str) -> Option<&str> {
    Some(argument.trim().strip_prefix('@')?.trim_matches('"'))
}

/// The arguments with each response file's words in its place, or else what is wrong with one.
pub(crate) fn with_response_files(
    arguments: &[String],
    folder: &Path,
    read: impl Fn(&Path) -> Contents,
) -> Result<Vec<String>, String> {
    let mut all = Vec::new();
    for argument in arguments {
        let Some(name) = response_file_name(argument) else {
            all.push(argument.clone());
            continue;
        };
        let fault =
            |reason: String| format!("in the response file `{}`: {reason}", name.escape_debug());
        let file = read(&paths::normalize(&folder.join(name.replace('\\', "/"))));
        let own = Vec::from_iter(words(file.map_err(|error| fault(describe(&error)))?.text()));
        if own.iter().any(|word| word.starts_with('@')) {
            return Err(fault("it names another one, which the compilers do not read".to_owned()));
        }
        Flags::default().read(&own, folder).map_err(|error| fault(error.to_string()))?;
        all.extend(own);
    }
    Ok(all)
}
