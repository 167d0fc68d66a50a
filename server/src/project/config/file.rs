//! Reads `hlsl-bindings.toml`, keeping the places that findings and problems point at.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use text_size::{TextRange, TextSize};
use toml::Spanned;

use super::globs::IdleGlobs;
use super::pattern::Pattern;
use super::{ConfigProblem, Settings};
use crate::source::{Location, SourceFile};

pub(crate) const FILE_NAME: &str = "hlsl-bindings.toml";

#[derive(Debug)]
pub(super) struct ConfigFile {
    pub(super) settings: Arc<Settings>,
    source: Arc<SourceFile>,
    places: Places,
    /// Where the first list with some arguments starts.
    lists: FxHashMap<Vec<String>, Range<usize>>,
    pub(super) idle_globs: IdleGlobs,
}

/// A second reading of the file. `Spanned` cannot be in [`Settings`], which JSON also fills.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Places {
    args: Vec<Spanned<String>>,
    files: Vec<Spanned<String>>,
    root_signature: Option<Spanned<String>>,
    build: Vec<Spanned<Places>>,
    layout: Option<Spanned<String>>,
    pipeline: Vec<Places>,
    shader: Vec<Places>,
    variant: Vec<Places>,
}

impl ConfigFile {
    pub(super) fn parse(source: &Arc<SourceFile>) -> Result<Self, ConfigProblem> {
        let problem = |error: toml::de::Error| {
            let location = locate(source, error.span().unwrap_or_default());
            let fault = error.message().trim().replace('\n', "; ");
            let message = match likely_cause(&fault, &location) {
                Some(cause) => format!("{fault}; {cause}"),
                None => fault,
            };
            ConfigProblem { message, location: Some(location) }
        };
        let settings = Arc::new(toml::from_str(source.text()).map_err(problem)?);
        let places: Places = toml::from_str(source.text()).map_err(problem)?;
        let lists = places.blocks().rev().filter_map(|Places { args, .. }| {
            Some((args.iter().map(|it| it.get_ref().clone()).collect(), args.first()?.span()))
        });
        let (lists, source) = (lists.collect(), Arc::clone(source));
        Ok(Self { settings, source, places, lists, idle_globs: IdleGlobs::default() })
    }

    pub(super) fn folder(&self) -> &Path {
        self.source.path().parent().unwrap_or(self.source.path())
    }

    /// The globs of all blocks, each with its place.
    pub(super) fn globs(&self) -> impl Iterator<Item = (&Pattern, Location)> {
        let (settings, places) = (&self.settings, &self.places);
        let patterns = settings.shader.iter().flat_map(|it| &it.files);
        let patterns = patterns.chain(settings.build.iter().flat_map(|it| &it.files));
        let patterns = patterns.chain(settings.variant.iter().flat_map(|it| &it.files));
        let blocks = places.shader.iter().chain(places.build.iter().map(Spanned::get_ref));
        let blocks = blocks.chain(&places.variant);
        patterns.zip(blocks.flat_map(|it| &it.files).map(|it| locate(&self.source, it.span())))
    }

    /// Where the root signature of the `[[shader]]` block with this index stands, inside its quotes.
    pub(super) fn root_signature_place(&self, block: usize) -> Option<Location> {
        let value = self.places.shader.get(block)?.root_signature.as_ref()?;
        let written = self.source.text().get(value.span())?;
        let quotes =
            if written.starts_with("'''") || written.starts_with(r#"""""#) { 3 } else { 1 };
        let inside = written.get(quotes..written.len().checked_sub(quotes)?)?;
        // TOML drops a line break that directly follows the opening quotes.
        let inside = inside.strip_prefix("\r\n").or(inside.strip_prefix('\n')).unwrap_or(inside);
        let end = value.span().end - quotes;
        Some(locate(&self.source, end - inside.len()..end))
    }

    /// Where `flag` is first written.
    pub(super) fn flag_place(&self, flag: &str) -> Option<Location> {
        let mut arguments = self.places.blocks().flat_map(|block| &block.args);
        let argument = arguments.find(|it| it.get_ref().get(1..) == flag.get(1..))?;
        Some(locate(&self.source, argument.span()))
    }

    /// Where the first list with these arguments starts.
    pub(super) fn arguments_place(&self, arguments: &[String]) -> Option<Location> {
        Some(locate(&self.source, self.lists.get(arguments)?.clone()))
    }

    pub(super) fn build_place(&self, block: usize) -> Option<Location> {
        Some(locate(&self.source, self.places.build.get(block)?.span()))
    }

    pub(super) fn pipeline_place(&self, block: usize) -> Option<Location> {
        Some(locate(&self.source, self.places.pipeline.get(block)?.layout.as_ref()?.span()))
    }
}

impl Places {
    fn blocks(&self) -> impl DoubleEndedIterator<Item = &Self> {
        let Self { build, shader, variant, .. } = self;
        [self].into_iter().chain(shader).chain(variant).chain(build.iter().map(Spanned::get_ref))
    }
}

/// Names common slips that the parser's own words do not give away.
fn likely_cause(fault: &str, place: &Location) -> Option<&'static str> {
    let file = &place.file;
    let line =
        &file.text()[file.lines().line(file.lines().try_line_col(place.range.start())?.line)?];
    if line.contains('\u{a0}') {
        Some("the line holds a no-break space")
    } else if line.contains(['\u{2018}', '\u{2019}', '\u{201c}', '\u{201d}']) {
        Some("the line holds typographic quotes")
    } else if line.contains('\\') && (fault.contains("escape") || fault.contains("unicode")) {
        Some("write a path with forward slashes, or in single quotes")
    } else if !fault.contains("expected a sequence") {
        None
    } else if line.trim_start().starts_with("[shader]") {
        Some("write `[[shader]]`, with double brackets")
    } else if line.trim_start().starts_with("[build]") {
        Some("write `[[build]]`, with double brackets")
    } else if line.trim_start().starts_with("[pipeline]") {
        Some("write `[[pipeline]]`, with double brackets")
    } else if line.trim_start().starts_with("[variant]") {
        Some("write `[[variant]]`, with double brackets")
    } else if line.trim_start().starts_with("args") {
        Some(r#"write a list with one argument to a string, as in `["-I", "include"]`"#)
    } else if fault.contains("string") {
        Some("write a list, in square brackets")
    } else {
        None
    }
}

fn locate(source: &Arc<SourceFile>, span: Range<usize>) -> Location {
    let offset = |at| TextSize::try_from(at).unwrap_or_default();
    Location::new(source, TextRange::new(offset(span.start), offset(span.end.max(span.start))))
}
