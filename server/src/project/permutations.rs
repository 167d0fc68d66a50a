//! The work on a shader that comes after its builds: their permutations, and comparing Unity's passes.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use super::builds::{Build, BuildOrigin};
use super::config::Config;
use super::includes::Resolver;
use super::results::{VariantResult, sift};
use super::{Project, Variant};
use crate::analysis::{Analysis, Detail, Environment, FileRole, Uptake, analyze};
use crate::options::Options;
use crate::permute;
use crate::rules::{MaterialBlocks, confirm};
use crate::source::{Cancel, Cancelled, Location, SourceFile};

impl Build {
    /// Whether it leaves switches open: no build is known, or Unity compiles every variant.
    pub(super) fn has_permutations(&self) -> bool {
        self.origin == BuildOrigin::Inferred || self.options.unity_program.is_some()
    }
}

impl Project {
    /// `known` is the analysis of the last build, if the caller still has it.
    pub(super) fn check_permutations(
        &self,
        (root, builds): &(Arc<SourceFile>, Vec<Build>),
        config: &Config,
        known: Option<&Analysis>,
        uptake: Option<RefCell<Uptake>>,
        cancel: &Cancel,
    ) -> Result<VariantResult, Cancelled> {
        let (mut findings, mut blocks, mut inputs) =
            (Vec::new(), MaterialBlocks::default(), Vec::new());
        for (index, build) in builds.iter().enumerate().filter(|(_, it)| it.has_permutations()) {
            let files = Resolver::new(self, root, config.include_map(), build);
            let environment = Environment {
                files: &files,
                cache: &self.cache,
                cancel,
                detail: Detail::Rough,
                uptake: uptake.as_ref(),
            };
            let fresh;
            let usual = match known.filter(|_| index + 1 == builds.len()) {
                Some(known) => known,
                None => {
                    let rough = analyze(root, FileRole::Shader, &build.options, environment)?;
                    (fresh, _) = confirm(rough, environment)?;
                    &fresh
                }
            };
            findings.extend(blocks.compare(usual));
            findings.extend(permute::findings(usual, environment)?.into_iter().map(
                |mut finding| {
                    finding
                        .message
                        .extend(build.variant.iter().map(|name| format!(" (variant `{name}`)")));
                    finding
                },
            ));
            inputs.push(files.into_inputs());
        }
        let inputs = Arc::new(inputs.into_iter().collect());
        let uptake = uptake.map(|it| Arc::new(it.into_inner()));
        Ok(VariantResult {
            findings: sift(findings, config),
            inputs,
            uptake,
            ..VariantResult::default()
        })
    }

    /// The permutation of a shown build that reads the text at `place`, and its switches in words.
    pub(crate) fn reveal(
        &self,
        shown: &Analysis,
        variant: &Variant,
        place: &Location,
    ) -> Option<(Analysis, String)> {
        self.within(shown.root.path(), variant, |environment| {
            permute::reveal(shown, place, environment)
        })?
    }

    /// A shown build with other switches set.
    pub(crate) fn switch(
        &self,
        shown: &Analysis,
        variant: &Variant,
        switched: Vec<(String, String)>,
    ) -> Option<Analysis> {
        let options = Options { switched, ..shown.options.clone() };
        self.within(shown.root.path(), variant, |environment| {
            analyze(&shown.root, shown.role, &options, environment)
        })
    }

    fn within<T>(
        &self,
        path: &Path,
        variant: &Variant,
        work: impl FnOnce(Environment<'_>) -> Result<T, Cancelled>,
    ) -> Option<T> {
        let (root, config) = (self.read(path).ok()?, self.config_of(path));
        let builds = self.builds(&root, &config);
        let build = builds.iter().find(|build| build.name == *variant).or(builds.first())?;
        let files = Resolver::new(self, &root, config.include_map(), build);
        work(Environment {
            files: &files,
            cache: &self.cache,
            cancel: &Cancel::default(),
            detail: Detail::Exact,
            uptake: None,
        })
        .ok()
    }
}
