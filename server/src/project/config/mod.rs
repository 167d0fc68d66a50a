//! Finds the configuration for a folder.
//!
//! The nearest `hlsl-bindings.toml` applies alone. Without one, the editor's settings apply on top
//! of any `shadertoolsconfig.json`. A broken `hlsl-bindings.toml` is recorded as a problem, and its
//! last good version stays in force.

mod file;
mod globs;
mod layers;
mod pattern;
mod resolved;
mod settings;
mod shader_tools;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use text_size::TextRange;

use file::ConfigFile;
pub(crate) use file::FILE_NAME as CONFIG_FILE_NAME;
pub(super) use layers::Layers;
pub(super) use resolved::{Config, IncludeRoot};
pub(crate) use settings::Settings;
use shader_tools::ShaderTools;

use super::baseline::{self, BaselineChoice, Baselines};
use super::describe;
use super::files::Disk;
use crate::options::Compiler;
use crate::source::{IncludeError, Location, SourceFile};

pub(crate) fn is_config_file(path: &Path) -> bool {
    let names = [file::FILE_NAME, shader_tools::FILE_NAME, baseline::FILE_NAME];
    path.file_name().is_some_and(|name| names.iter().any(|it| name == *it))
        || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rsp"))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ConfigProblem {
    pub(crate) message: String,
    /// Editor settings and the command line have no place to point at.
    pub(crate) location: Option<Location>,
}

impl fmt::Display for ConfigProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Location { file, range }) = &self.location {
            let line = file.lines().try_line_col(range.start()).map_or(0, |place| place.line);
            write!(formatter, "{}:{}: ", file.path().display(), line + 1)?;
        }
        formatter.write_str(&self.message)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct EditorSettings {
    pub(crate) general: Arc<Settings>,
    /// The settings of the workspace folders that have their own.
    pub(crate) by_folder: BTreeMap<PathBuf, Arc<Settings>>,
}

struct Attempt {
    source: Arc<SourceFile>,
    problem: Option<ConfigProblem>,
    /// The file's contents from this attempt to read it, or else from the last one that succeeded.
    good: Option<Arc<ConfigFile>>,
}

#[derive(Default)]
pub(crate) struct Configs {
    ignore_files: bool,
    /// The compiler's flags from the command line, which come last, and the folder that they start from.
    command_line: (Vec<String>, PathBuf),
    /// `--compiler`, which wins over the configuration.
    compiler: Option<Compiler>,
    /// `--variant`
    wanted_variant: Option<String>,
    /// Only the builds are wanted, and not the findings in their `#if` permutations.
    pub(super) skips_permutations: bool,
    baseline: BaselineChoice,
    /// The baselines of the folders that have been asked about.
    pub(super) baselines: Baselines,
    editor: EditorSettings,
    /// The latest attempt at each `hlsl-bindings.toml`.
    files: Arc<Mutex<FxHashMap<PathBuf, Attempt>>>,
    by_folder: DashMap<PathBuf, Arc<Config>, FxBuildHasher>,
    problems: Mutex<BTreeMap<String, ConfigProblem>>,
}

impl Configs {
    pub(crate) fn for_command_line(
        flags: Vec<String>,
        compiler: Option<Compiler>,
        current: PathBuf,
        ignore_files: bool,
    ) -> Self {
        Self { ignore_files, command_line: (flags, current), compiler, ..Self::default() }
    }

    pub(crate) fn only_variant(self, wanted_variant: Option<String>) -> Self {
        Self { wanted_variant, ..self }
    }

    pub(crate) fn skipping_permutations(self, skips_permutations: bool) -> Self {
        Self { skips_permutations, ..self }
    }

    pub(crate) fn with_baseline(self, baseline: BaselineChoice) -> Self {
        Self { baseline, ..self }
    }

    pub(super) fn wanted_variant(&self) -> Option<&str> {
        self.wanted_variant.as_deref()
    }

    /// Forgets everything but the last good version of each file.
    pub(super) fn reloaded(&self, editor: EditorSettings) -> Self {
        Self { editor, files: Arc::clone(&self.files), ..Self::default() }
    }

    pub(super) fn get(&self, folder: &Path, workspace: Option<&Path>, disk: &Disk) -> Arc<Config> {
        if let Some(known) = self.by_folder.get(folder) {
            return Arc::clone(&known);
        }
        let mut config =
            if self.ignore_files { Config::default() } else { self.find(folder, workspace, disk) };
        config.read_response_files(disk).into_iter().for_each(|problem| self.report(problem));
        let baseline = match &self.baseline {
            BaselineChoice::Named(path) => Some(path.clone()),
            BaselineChoice::Found if !self.ignore_files => baseline_of(&config, folder, disk),
            BaselineChoice::Found | BaselineChoice::None => None,
        };
        if let Some(Err(problem)) = baseline.map(|path| self.baselines.load(&path, disk)) {
            self.report(problem);
        }
        Arc::clone(&self.by_folder.entry(folder.to_owned()).or_insert(Arc::new(config)))
    }

    pub(super) fn layers<'a>(&'a self, config: &'a Config, shader: &Path) -> Vec<Layers<'a>> {
        config.layers(shader, self)
    }

    /// `--no-config`
    pub(super) fn ignores_files(&self) -> bool {
        self.ignore_files
    }

    /// The folders of the configurations whose globs a new or deleted file may come to match or miss.
    pub(super) fn recount_globs(&self, disk: &Disk) -> Vec<PathBuf> {
        let configs = Vec::from_iter(self.by_folder.iter().map(|it| Arc::clone(it.value())));
        configs
            .iter()
            .filter(|it| it.recount_globs(disk))
            .map(|it| it.folder().to_owned())
            .collect()
    }

    pub(super) fn problems(&self) -> Vec<ConfigProblem> {
        self.problems.lock().values().cloned().collect()
    }

    fn report(&self, problem: ConfigProblem) {
        self.problems.lock().insert(problem.to_string(), problem);
    }

    fn find(&self, folder: &Path, workspace: Option<&Path>, disk: &Disk) -> Config {
        let folders = || folder.ancestors().filter(|folder| folder.is_absolute());
        for folder in folders() {
            let path = folder.join(file::FILE_NAME);
            if let Some(file) = self.load(&path, disk) {
                return Config::from_file(folder, file);
            }
        }
        let (mut inherited, mut faults) = (Vec::new(), Vec::new());
        for folder in folders() {
            match ShaderTools::load(&folder.join(shader_tools::FILE_NAME), disk) {
                Ok(file) => inherited.extend(file.map(|it| (folder, it))),
                Err(fault) => faults.push(*fault),
            }
            if inherited.last().is_some_and(|(_, file)| file.root) {
                break;
            }
        }
        let settings = workspace.and_then(|folder| self.editor.by_folder.get(folder));
        let settings = Arc::clone(settings.unwrap_or(&self.editor.general));
        Config::from_settings(workspace.unwrap_or(folder), settings, &inherited).with_faults(faults)
    }

    fn load(&self, path: &Path, disk: &Disk) -> Option<Arc<ConfigFile>> {
        let contents = disk.read(path);
        let mut attempts = self.files.lock();
        let last = attempts.remove(path);
        let last_good = last.as_ref().and_then(|last| last.good.clone());
        let (source, parsed) = match contents {
            Err(IncludeError::NotFound) => return None,
            Err(error) => {
                let source = SourceFile::new(path, "");
                let location = Some(Location::new(&source, TextRange::default()));
                let message = format!("cannot be read: {}", describe(&error));
                (source, Err(ConfigProblem { message, location }))
            }
            Ok(source) => match last.filter(|last| Arc::ptr_eq(&last.source, &source)) {
                Some(same) => (source, same.problem.map_or(Ok(same.good), Err)),
                None => (Arc::clone(&source), ConfigFile::parse(&source).map(Arc::new).map(Some)),
            },
        };
        let problem = parsed.as_ref().err().cloned();
        let good = parsed.unwrap_or(last_good);
        problem.iter().for_each(|problem| self.report(problem.clone()));
        attempts.insert(path.to_owned(), Attempt { source, problem, good: good.clone() });
        good
    }
}

/// The baseline that the configuration names, or else the nearest one with the usual name.
pub(super) fn baseline_of(config: &Config, folder: &Path, disk: &Disk) -> Option<PathBuf> {
    config.baseline().or_else(|| {
        let folders = folder.ancestors().filter(|folder| folder.is_absolute());
        let mut paths = folders.map(|folder| folder.join(baseline::FILE_NAME));
        paths.find(|path| !matches!(disk.read(path), Err(IncludeError::NotFound)))
    })
}
