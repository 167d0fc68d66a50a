//! The headers, shaders and structs that a C++ file names, found by one search of its text.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::vocabulary::{COMPILED, SOURCES};

const INCLUDE: &str = "include";
const STRUCT: &str = "struct";
const MIRRORS: &str = "mirrors(";
/// No path is longer.
const MAX_NAME: usize = 260;

#[derive(Default)]
pub(crate) struct Mentions<'a> {
    pub(crate) includes: Vec<&'a str>,
    /// The paths of shaders and of their bytecode.
    pub(crate) shaders: Vec<&'a str>,
    /// The structs that it may define, and the buffers that its comments name.
    pub(crate) structs: Vec<&'a str>,
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'a> Mentions<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        static SEARCH: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
            let endings = COMPILED.iter().chain(&SOURCES).map(|extension| format!("{extension}\""));
            AhoCorasick::new(endings.chain([INCLUDE, STRUCT, MIRRORS].map(str::to_owned))).ok()
        });
        let mut all = Self::default();
        for found in SEARCH.iter().flat_map(|search| search.find_iter(text)) {
            let (before, rest) = (&text[..found.start()], &text[found.end()..]);
            let near =
                (MAX_NAME..MAX_NAME + 4).find_map(|length| rest.get(..length)).unwrap_or(rest);
            match &text[found.range()] {
                INCLUDE if before.trim_end_matches([' ', '\t']).ends_with('#') => {
                    let name = near.trim_start().strip_prefix(['"', '<']);
                    all.includes.extend(name.and_then(|it| it.split(['"', '>', '\n']).next()));
                }
                INCLUDE => {}
                STRUCT if before.ends_with(is_in_name) || near.starts_with(is_in_name) => {}
                STRUCT => {
                    let head = near.split(['{', ':', ';', '/']).next().unwrap_or_default();
                    all.structs.extend(
                        head.rsplit(|it| !is_in_name(it)).find(|it| !matches!(*it, "" | "final")),
                    );
                }
                MIRRORS => all.structs.extend(near.split(')').next().map(str::trim)),
                _ => {
                    let quote = before.bytes().rev().take(MAX_NAME).position(|it| it == b'"');
                    all.shaders
                        .extend(quote.map(|length| &text[before.len() - length..found.end() - 1]));
                }
            }
        }
        all
    }
}
