//! Chooses a shader's builds: the first source that says anything about the file wins, and the
//! configuration's flags then apply on top.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::readers::Reading;
use super::rows::MAX_BUILDS;
use super::{Build, Certainty, Compile, is_shader_lab, names, unity};
use crate::options::{Engine, UnityProgram};
use crate::project::config::{Config, Layers};
use crate::project::includes::Resolver;
use crate::project::{Project, paths};
use crate::rules::Finding;
use crate::source::SourceFile;

impl Project {
    /// The builds to check. Only `--variant` can leave a file with none.
    pub(in crate::project) fn builds(&self, root: &Arc<SourceFile>, config: &Config) -> Vec<Build> {
        let mut builds = self.all_builds(root, config);
        if let Some(wanted) = self.configs.wanted_variant() {
            // The name of a variant does not also stand for a word, such as an entry point's name.
            let is_variant = builds.iter().any(|build| build.variant.as_deref() == Some(wanted));
            builds.retain(|it| {
                if is_variant {
                    it.variant.as_deref() == Some(wanted)
                } else {
                    it.answers_to(wanted)
                }
            });
        }
        builds
    }

    /// All builds of a file, whatever `--variant` says.
    pub(crate) fn all_builds_of(&self, root: &Path) -> Vec<Build> {
        self.read(root).map_or(Vec::new(), |file| self.all_builds(&file, &self.config_of(root)))
    }

    fn all_builds(&self, root: &Arc<SourceFile>, config: &Config) -> Vec<Build> {
        let variants = self.configs.layers(config, root.path());
        let is_told = self.configs.ignores_files() || variants.iter().any(Layers::have_profile);
        let builds = variants.iter().flat_map(|layers| {
            // ShaderLab is no HLSL, so no flag can stand in for its passes.
            let is_told = is_told && !is_shader_lab(root);
            let mut builds =
                if is_told { Vec::new() } else { self.known_builds(root, config, layers) };
            if builds.is_empty() {
                builds.push(self.with_engine(layers.alone(), root, config));
            }
            names::assign(&mut builds);
            builds
        });
        builds.collect()
    }

    /// A shader that no build names still belongs to the engine of the project around it.
    fn with_engine(&self, mut build: Build, root: &SourceFile, config: &Config) -> Build {
        if config.engine().is_none() && !self.configs.ignores_files() {
            let readings = self.project_files_near(root.path());
            let mut compiles =
                readings.iter().flat_map(|it| it.compiles.values()).flatten().peekable();
            let is_sdl =
                compiles.peek().is_some() && compiles.all(|it| it.engine == Engine::SdlGpu);
            build.options.engine = match () {
                () if is_shader_lab(root) || self.is_in_unity_project(root.path()) => Engine::Unity,
                () if is_sdl => Engine::SdlGpu,
                () => Engine::None,
            };
        }
        if is_shader_lab(root) {
            // Its programs, if it has any, are surface shaders, whose code Unity writes.
            let program = UnityProgram { blocks: Some(Vec::new()), ..UnityProgram::default() };
            build.options.unity_program = Some(Arc::new(program));
        }
        build
    }

    /// The builds from the first source that has any. A new source is one more line in the list.
    fn known_builds(
        &self,
        root: &Arc<SourceFile>,
        config: &Config,
        layers: &Layers<'_>,
    ) -> Vec<Build> {
        let path = root.path();
        let sources: [&dyn Fn() -> Vec<Compile>; _] = [
            // `[[build]]`
            &|| config.rows_for(path),
            // `commands`
            &|| compiles_of(path, &self.logs(config)),
            // Project files and scripts
            &|| compiles_of(path, &self.project_files_near(path)),
            // Unity's pragmas
            &|| {
                let build = layers.alone();
                let files = Resolver::new(self, root, config.include_map(), &build);
                unity::compiles(root, &files).unwrap_or_default()
            },
            // Compile calls in the host
            &|| self.host.compiles_of(path),
        ];
        let builds = sources
            .iter()
            .map(|source| each_once(source().iter().filter_map(|it| layers.over(it))));
        builds.into_iter().find(|builds| !builds.is_empty()).unwrap_or_default()
    }

    /// The faults of the logs and project files that may have had something to say about a shader.
    pub(in crate::project) fn damage_around(&self, shader: &Path, config: &Config) -> Vec<Finding> {
        if self.configs.layers(config, shader).iter().any(Layers::have_profile) {
            return Vec::new();
        }
        let name = paths::folded_name(shader);
        let concerns_it = |reading: &Arc<Reading>| {
            let text = reading.damage.as_ref().map(|damage| damage.location.file.text());
            text.is_some_and(|text| {
                reading.path.parent().is_some_and(|it| shader.starts_with(it))
                    || text.to_lowercase().contains(&name)
            })
        };
        let project_files = self.project_files_near(shader).into_iter().filter(concerns_it);
        self.logs(config)
            .into_iter()
            .chain(project_files)
            .filter_map(|it| it.damage.clone())
            .collect()
    }

    /// Whether a build names the file, which makes it a shader whatever its extension.
    pub(in crate::project) fn is_compiled(&self, file: &Path, config: &Config) -> bool {
        let readings = self.logs(config).into_iter().chain(self.project_files_near(file));
        let is_certain = |it: &Compile| it.certainty == Certainty::Certain;
        let mut compiles =
            readings.map(|it| it.compiles.get(file).is_some_and(|all| all.iter().any(is_certain)));
        config.has_row_for_extension_of(file)
            || compiles.any(|is_named| is_named) && self.read(file).is_ok()
    }

    /// The files that the logs, and the project files near any of `neighbours`, compile.
    pub(in crate::project) fn compiled_files<'a>(
        &self,
        neighbours: impl Iterator<Item = &'a PathBuf>,
    ) -> BTreeSet<PathBuf> {
        let (mut folders, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut files = BTreeSet::new();
        for file in neighbours.filter(|file| folders.insert(file.parent())) {
            let readings =
                self.logs(&self.config_of(file)).into_iter().chain(self.project_files_near(file));
            for reading in readings.filter(|reading| seen.insert(reading.path.clone())) {
                files.extend(reading.compiles.keys().cloned());
            }
        }
        files
    }

    /// Every compile that the logs and the project files near a file know of.
    pub(in crate::project) fn compiles_near(&self, file: &Path, mut visit: impl FnMut(&Compile)) {
        let readings =
            self.logs(&self.config_of(file)).into_iter().chain(self.project_files_near(file));
        readings.for_each(|reading| reading.compiles.values().flatten().for_each(&mut visit));
    }

    fn logs(&self, config: &Config) -> Vec<Arc<Reading>> {
        config
            .logs()
            .iter()
            .map(|log| self.discovery.log(&self.disk, config.folder(), log))
            .collect()
    }

    fn project_files_near(&self, file: &Path) -> Vec<Arc<Reading>> {
        let Some(folder) =
            file.parent().filter(|_| file.is_absolute() && !self.configs.ignores_files())
        else {
            return Vec::new();
        };
        let workspace = self.workspace_of(file).into_iter().find(|it| folder.starts_with(it));
        self.discovery.near(&self.disk, workspace.as_deref().unwrap_or(folder), folder)
    }
}

/// A script or `.cfg` that another file runs is better known from there than read alone.
fn compiles_of(shader: &Path, readings: &[Arc<Reading>]) -> Vec<Compile> {
    let naming = Vec::from_iter(readings.iter().filter(|it| it.compiles.contains_key(shader)));
    let is_run = |reading: &Reading| {
        naming
            .iter()
            .any(|it| it.invoked.contains(&reading.path) && !reading.invoked.contains(&it.path))
    };
    let own = naming.iter().filter(|reading| !is_run(reading));
    own.flat_map(|reading| reading.compiles.get(shader)).flatten().cloned().collect()
}

/// Builds with the same flags are one, with the origin of the surest and the outputs of all.
fn each_once(builds: impl Iterator<Item = Build>) -> Vec<Build> {
    let mut distinct = Vec::<Build>::new();
    let mut indices = rustc_hash::FxHashMap::<_, Vec<usize>>::default();
    for build in builds {
        let alike = indices
            .entry((build.options.entry.clone(), build.options.defines.clone()))
            .or_default();
        match alike.iter().find(|&&index| distinct[index].options == build.options) {
            Some(&index) => {
                let known = &mut distinct[index];
                known.outputs.add(&build.outputs);
                if build.certainty < known.certainty {
                    (known.origin, known.certainty) = (build.origin, build.certainty);
                }
            }
            None if distinct.len() == MAX_BUILDS => {
                distinct[MAX_BUILDS - 1].is_last_allowed = true;
                break;
            }
            None => {
                alike.push(distinct.len());
                distinct.push(build);
            }
        }
    }
    distinct
}
