//! The files and all their results at one moment, for work that spans many shaders and takes a while.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::{TextRange, TextSize};

use super::results::VariantResult;
use super::{Checked, Earlier, Project, Results};
use crate::ide::{OtherBuild, View};
use crate::source::{Cancel, Cancelled, Location, SourceFile, Symbol};

pub(crate) struct Snapshot {
    pub(super) project: Project,
    /// The results that stand.
    pub(super) shaders: Vec<Arc<Checked>>,
    /// Where the host's C++ is looked for.
    pub(super) host_folders: Vec<PathBuf>,
}

impl Snapshot {
    pub(crate) fn new(project: &Project, results: &Results) -> Self {
        let shaders = results.roots().filter_map(|root| results.share(root));
        let shaders = shaders.filter(|checked| results.is_reported(checked)).collect();
        Self { project: project.clone(), shaders, host_folders: project.editor_folders().to_vec() }
    }

    /// The command line has no folders of an editor to go by.
    pub(crate) fn with_host_in(self, host_folders: Vec<PathBuf>) -> Self {
        Self { host_folders, ..self }
    }

    /// Every build of every shader.
    pub(crate) fn builds(&self) -> Vec<OtherBuild> {
        let shaders = self.shaders.iter();
        shaders
            .flat_map(|it| it.variants.iter().map(|build| build.kept(it, &self.project.host)))
            .collect()
    }

    /// Every build that reads a file.
    pub(crate) fn readers(&self, file: &SourceFile) -> Vec<OtherBuild> {
        let shaders = self.shaders.iter();
        shaders
            .flat_map(|it| {
                it.readers_of(file.path()).map(|build| build.kept(it, &self.project.host))
            })
            .collect()
    }

    /// Adds to the references that one build has `found` those of all the others that read the file.
    /// A build is analysed only if it reads a spelling of the name that is not accounted for yet.
    pub(crate) fn references(
        &self,
        file: &Arc<SourceFile>,
        offset: TextSize,
        mut found: Vec<Location>,
        cancel: &Cancel,
    ) -> Result<Vec<Location>, Cancelled> {
        // The shown build finds nothing in a branch that it switches off.
        let tokens = &file.lexed().tokens;
        let at_cursor =
            tokens.iter().find(|it| it.is_name() && it.range.contains_inclusive(offset));
        let declared = found.first().map(|name| Symbol::of(name.text()));
        let Some(name) = declared.or(at_cursor.map(|token| token.symbol)) else { return Ok(found) };
        let mut spellings = FxHashMap::<&Path, Vec<TextRange>>::default();
        let mut seen = FxHashSet::from_iter(found.iter().map(key));
        for checked in &self.shaders {
            let earlier =
                Earlier { checked: Arc::clone(checked), since: crate::project::Since::Nothing };
            let mut check = None;
            for result in checked.readers_of(file.path()) {
                let has_more = files_of(checked, result).any(|path| {
                    let spelled =
                        spellings.entry(path).or_insert_with(|| self.spellings(path, name));
                    spelled.iter().any(|range| !seen.contains(&(path.to_owned(), *range)))
                });
                if !has_more {
                    continue;
                }
                let check = check.get_or_insert_with(|| {
                    self.project.begin_check(&checked.root, checked.role, Some(&earlier))
                });
                let build = check.nearest_build(&result.variant);
                let Some(analysis) = check.run(build, cancel)? else { continue };
                let view = View { analysis: &analysis, file, entry: None, others: &[] };
                found.extend(view.references(offset).into_iter().filter(|it| seen.insert(key(it))));
            }
        }
        Ok(found)
    }

    fn spellings(&self, path: &Path, name: Symbol) -> Vec<TextRange> {
        let Ok(file) = self.project.read(path) else { return Vec::new() };
        file.lexed().tokens.iter().filter(|it| it.symbol == name).map(|it| it.range).collect()
    }
}

/// The root and all that one of its builds includes.
pub(super) fn files_of<'a>(
    checked: &'a Checked,
    result: &'a VariantResult,
) -> impl Iterator<Item = &'a Path> {
    result.inputs.files().iter().chain([&checked.root]).map(|path| path.as_path())
}

fn key(place: &Location) -> (PathBuf, TextRange) {
    (place.file.path().to_owned(), place.range)
}
