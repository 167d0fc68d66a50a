//! Prints findings, a file for each format. Names and paths stay plain text in all of them.

mod gcc;
mod github;
mod json;
mod msvc;
mod sarif;
mod statistics;
mod text;

use std::path::Path;

use clap::ValueEnum;
use line_index::WideEncoding;
use text_size::TextSize;

use super::manual::severity_name;
use crate::project::paths;
use crate::rules::Finding;
use crate::source::{Location, SourceFile};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum CheckFormat {
    /// Source excerpts, for people
    #[default]
    Text,
    /// An array of findings
    Json,
    /// SARIF 2.1, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// Lines that Visual Studio and MSBuild recognise
    Msvc,
    /// Lines like those of GCC and Clang, which other IDEs recognise
    Gcc,
}

#[derive(Clone, Copy)]
pub(super) struct Report<'a> {
    pub(super) findings: &'a [Finding],
    /// Paths below it are printed relative to it.
    pub(super) folder: &'a Path,
}

/// A location as people count: from 1, in characters, with the end just past the last one.
struct Place {
    file: String,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

impl Report<'_> {
    pub(super) fn render(self, format: CheckFormat) -> String {
        match format {
            CheckFormat::Text => text::render(self),
            CheckFormat::Json => printable_json(&json::render(self)),
            CheckFormat::Sarif => printable_json(&sarif::render(self)),
            CheckFormat::Github => github::render(self),
            CheckFormat::Msvc => msvc::render(self),
            CheckFormat::Gcc => gcc::render(self),
        }
    }

    /// The number of findings of each rule. Any format but JSON gives text.
    pub(super) fn statistics(self, format: CheckFormat) -> String {
        let counts = statistics::count(self.findings);
        if format == CheckFormat::Json {
            statistics::json(&counts)
        } else {
            statistics::text(&counts)
        }
    }

    fn place(self, Location { file, range }: &Location) -> Place {
        let (line, column) = line_and_column(file, range.start());
        let (end_line, end_column) = line_and_column(file, range.end());
        let file = if file.path().starts_with(self.folder) {
            paths::relative(file.path(), self.folder)
        } else {
            file.path().display().to_string()
        };
        Place { file, line, column, end_line, end_column }
    }
}

fn line_and_column(file: &SourceFile, offset: TextSize) -> (u32, u32) {
    let lines = file.lines();
    let place = lines.try_line_col(offset).and_then(|it| lines.to_wide(WideEncoding::Utf32, it));
    place.map_or((1, 1), |place| (place.line + 1, place.col + 1))
}

/// "1 file", "2 files".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Replaces control characters, with which a name could forge a line or drive the terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(is_control, "\u{fffd}")
}

/// Escapes the control characters that JSON allows in a string.
pub(super) fn printable_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for letter in json.chars() {
        match letter {
            '\u{7f}'.. if is_control(letter) => escaped += &format!("\\u{:04x}", u32::from(letter)),
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// Also the characters that end a line or reorder it.
fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
