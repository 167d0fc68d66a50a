//! The globs of a configuration. Matching a path takes as long among thousands of them as among ten.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use globset::{Glob, GlobBuilder, GlobMatcher};
use rustc_hash::FxHashMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern {
    glob: Glob,
    /// Compiled when a path first gets past the [`Sieve`].
    matcher: OnceLock<GlobMatcher>,
    /// The pattern starts with `!`, and takes back what earlier patterns matched.
    pub(super) is_negated: bool,
}

impl Pattern {
    /// Whether the list selects this relative path. The last pattern that matches decides.
    pub(super) fn select<'a>(
        patterns: impl IntoIterator<Item = &'a Self, IntoIter: DoubleEndedIterator>,
        path: &str,
    ) -> bool {
        patterns.into_iter().rfind(|it| it.matches(path)).is_some_and(|it| !it.is_negated)
    }

    /// Whether a pattern ends in the path's own extension, and so does not select it by the way.
    pub(super) fn name_extension_of(patterns: &[Self], path: &str) -> bool {
        let extension = |path: &str| Path::new(path).extension().map(|it| it.to_ascii_lowercase());
        extension(path).is_some()
            && patterns.iter().any(|it| extension(it.glob.glob()) == extension(path))
    }

    /// Whether the glob matches this relative path or one of its folders.
    pub(super) fn matches(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let matcher = self.matcher.get_or_init(|| self.glob.compile_matcher());
        folders.chain([path]).any(|path| matcher.is_match(path))
    }

    /// Pieces of text that every path which matches holds, in lower case.
    fn literals(&self) -> impl Iterator<Item = String> {
        let text = self.glob.glob();
        let head = text.split(['[', '{']).next().unwrap_or_default();
        let tail = text.rsplit([']', '}']).next().filter(|_| head.len() < text.len());
        let pieces = [head].into_iter().chain(tail).flat_map(|it| it.split(['*', '?', '/']));
        pieces.filter(|it| !it.is_empty()).map(str::to_ascii_lowercase)
    }
}

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    fn try_from(written: String) -> Result<Self, globset::Error> {
        let is_negated = written.starts_with('!');
        let written = written[usize::from(is_negated)..].replace('\\', "/");
        // As in `.gitignore`, a pattern that names no folder holds in every folder.
        let glob = match written.trim_end_matches('/') {
            "" => "",
            name if !name.contains('/') => &format!("**/{name}"),
            path => path.trim_start_matches("./").trim_start_matches('/'),
        };
        let glob = GlobBuilder::new(glob).literal_separator(true).case_insensitive(true).build()?;
        Ok(Self { glob, matcher: OnceLock::new(), is_negated })
    }
}

impl JsonSchema for Pattern {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Pattern".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

/// Rules out most lists of patterns for a path, by the rarest literal text of each pattern.
/// `GlobSet` would try every pattern that has the path's extension.
#[derive(Debug)]
pub(super) struct Sieve {
    search: Option<AhoCorasick>,
    /// For each text of the search, the lists that need it.
    owners: Vec<Vec<usize>>,
    /// The lists that no text rules out.
    always: Vec<usize>,
}

impl Sieve {
    pub(super) fn new<'a>(lists: impl Iterator<Item = &'a [Pattern]> + Clone) -> Self {
        let mut counts = FxHashMap::<String, usize>::default();
        for literal in lists.clone().flatten().flat_map(Pattern::literals) {
            *counts.entry(literal).or_default() += 1;
        }
        let mut by_text = BTreeMap::<String, Vec<usize>>::new();
        for (index, list) in lists.enumerate() {
            for pattern in list {
                let rarest = pattern.literals().min_by_key(|it| (counts[it], Reverse(it.len())));
                by_text.entry(rarest.unwrap_or_default()).or_default().push(index);
            }
        }
        let mut always = by_text.remove("").unwrap_or_default();
        let search = AhoCorasick::builder().ascii_case_insensitive(true).build(by_text.keys()).ok();
        always.extend(by_text.values().flatten().filter(|_| search.is_none()));
        Self { search, owners: by_text.into_values().collect(), always }
    }

    /// The indices of the lists in which some pattern may match the path, in order.
    pub(super) fn candidates(&self, path: &str) -> Vec<usize> {
        let found = self.search.iter().flat_map(|search| search.find_overlapping_iter(path));
        let owners = found.flat_map(|it| &self.owners[it.pattern().as_usize()]);
        let mut lists = Vec::from_iter(owners.chain(&self.always).copied());
        lists.sort_unstable();
        lists.dedup();
        lists
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sieve_lets_every_match_through() {
        let pieces =
            ["a", "B", "ab", ".h", "/", "*", "?", "**/", "/**", "[ab]", "[]a]", "{a,b/c}", "é"];
        let letters = ["a", "A", "b", "c", ".h", "/", "]", "é"];
        let (mut random, mut matches) = (fastrand::Rng::with_seed(1), 0);
        let mut text = |from: &[&str], most: usize| {
            String::from_iter((0..random.usize(1..=most)).map(|_| from[random.usize(..from.len())]))
        };
        let patterns =
            Vec::from_iter((0..200).filter_map(|_| Pattern::try_from(text(&pieces, 4)).ok()));
        let sieve = Sieve::new(patterns.iter().map(std::slice::from_ref));
        for path in (0..200).map(|_| text(&letters, 6)) {
            let candidates = sieve.candidates(&path);
            for (index, pattern) in patterns.iter().enumerate().filter(|(_, it)| it.matches(&path))
            {
                assert!(candidates.contains(&index), "{} on {path}", pattern.glob);
                matches += 1;
            }
        }
        assert!(matches > 1000);
    }

    #[test]
    fn the_sieve_goes_by_what_tells_patterns_apart() {
        let pattern =
            |number| Pattern::try_from(format!("shaders/effects/*_{number}x.hlsl")).unwrap();
        let patterns = Vec::from_iter((0..1000).map(pattern));
        let sieve = Sieve::new(patterns.iter().map(std::slice::from_ref));
        assert_eq!(sieve.candidates("shaders/effects/blur_417X.hlsl"), [417]);
    }

    #[test]
    fn patterns_read_like_gitignore() {
        for (pattern, path, expected) in [
            ("post/*CS.hlsl", "post/blurCS.hlsl", true),
            ("post/*CS.hlsl", "post/old/blurCS.hlsl", false),
            ("post/*CS.hlsl", "old/post/blurCS.hlsl", false),
            (r".\Post\*cs.hlsl", "post/blurCS.hlsl", true),
            ("*CS.hlsl", "post/blurCS.hlsl", true),
            ("/*CS.hlsl", "post/blurCS.hlsl", false),
            ("third_party/", "a/third_party/b/c.hlsl", true),
            ("third_party/**", "third_party/b/c.hlsl", true),
        ] {
            let glob = Pattern::try_from(pattern.to_owned()).unwrap();
            assert_eq!(glob.matches(path), expected, "{pattern} on {path}");
        }
    }

    #[test]
    fn the_last_pattern_that_matches_decides() {
        let patterns = ["lib", "!lib/ours/", "*.old.hlsl", "!"];
        let patterns = patterns.map(|it| Pattern::try_from(it.to_owned()).unwrap());
        let paths = ["a.hlsl", "lib/a.hlsl", "lib/ours/a.hlsl", "lib/ours/a.old.hlsl"];
        assert_eq!(paths.map(|it| Pattern::select(&patterns, it)), [false, true, false, true]);
    }
}
