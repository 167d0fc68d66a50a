//! Reads the compiler's command lines out of a build log or a `compile_commands.json`.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::command::{self, Site, Tool};
use super::reader::{Reader, folder_of, lines, locate};
use super::scan;
use crate::source::SourceFile;

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: String,
    #[serde(default)]
    command: String,
    arguments: Option<Vec<String>>,
}

pub(super) fn read(reader: &mut Reader, file: &Arc<SourceFile>) {
    if file.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) {
        if let Err(error) = read_database(reader, file) {
            let start =
                lines(file).nth(error.line().saturating_sub(1)).map(|it| it.1.range.start());
            reader.note_damage(file, start.unwrap_or_default().into(), &error.to_string());
        }
    } else {
        for (line, place) in lines(file).filter(|(line, _)| mentions_a_compiler(line)) {
            let site = Site { folder: folder_of(file).to_owned(), place, doubt: None };
            let without_colours = anstream::adapter::strip_str(line).to_string();
            run_line(reader, &words(&without_colours), site);
        }
    }
    if !reader.has_compiles() {
        let fault =
            "no command of `dxc`, `fxc` or `shadercross` in it compiles a file that is there";
        reader.note_damage(file, 0, fault);
    }
}

fn read_database(reader: &mut Reader, file: &Arc<SourceFile>) -> serde_json::Result<()> {
    for raw in serde_json::from_str::<Vec<&RawValue>>(file.text())? {
        let text = raw.get();
        if !mentions_a_compiler(text) {
            continue;
        }
        let span = scan::span_in(file.text(), text);
        let Ok(entry) = serde_json::from_str::<Entry>(text) else {
            reader.note_damage(file, span.start, "this is no entry of a compilation database");
            continue;
        };
        let folder = reader.locate(folder_of(file), &entry.directory).map(|found| found.path);
        let folder = folder.unwrap_or_else(|| folder_of(file).to_owned());
        let site = Site { folder, place: locate(file, span), doubt: None };
        run_line(reader, &entry.arguments.unwrap_or_else(|| words(&entry.command)), site);
    }
    Ok(())
}

fn mentions_a_compiler(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ["dxc", "fxc", "shadercross"].iter().any(|name| text.contains(name))
}

/// A log does not say which system wrote it, but on Windows a backslash is part of a path.
fn words(line: &str) -> Vec<String> {
    let has_windows_path = line
        .split('\\')
        .skip(1)
        .any(|rest| rest.starts_with(|it: char| it.is_alphanumeric() || it == '.'));
    let posix = shlex::split(line).filter(|_| !has_windows_path);
    posix.unwrap_or_else(|| scan::windows_words(line))
}

/// Skips what a build tool puts before a command: a counter, a time, or `cd folder &&`.
fn run_line(reader: &mut Reader, words: &[String], mut site: Site) {
    for words in words.split(|word| word == "&&" || word == ";") {
        let is_tool = |word: &String| word.rsplit('>').next().and_then(Tool::named).is_some();
        if let Some(start) = words.iter().position(is_tool) {
            let mut words = words[start..].to_vec();
            words[0] = words[0].rsplit('>').next().unwrap_or_default().to_owned();
            command::run(reader, &words, site.clone());
        } else if let [.., last] = words
            && words.iter().any(|word| word == "cd")
            && let Some(found) = reader.locate(&site.folder, last)
        {
            site.folder = found.path;
        } else if let Some(quoted) =
            words.last().filter(|word| word.contains(' ') && words.len() > 1)
        {
            // As in `cmd.exe /C "cd /D folder && dxc ..."`.
            run_line(reader, &scan::windows_words(quoted), site.clone());
        }
    }
}
