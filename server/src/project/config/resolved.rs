//! The configuration that holds in one folder, whichever files and settings it came from.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{self, ConfigFile};
use super::pattern::Pattern;
use super::settings::{Level, PipelineBlock};
use super::shader_tools::{self, ShaderTools};
use super::{ConfigProblem, Configs, Layers, Settings};
use crate::options::{Compiler, Engine, FlagError, HostRootSignature};
use crate::project::builds::{BuildOrigin, Compile, with_response_files};
use crate::project::files::Disk;
use crate::project::{FileKind, Variant, paths};
use crate::rules::Finding;
use crate::source::Location;

/// A virtual include root, such as Unreal's `/Engine`.
#[derive(Clone, Debug)]
pub(in crate::project) struct IncludeRoot {
    prefix: String,
    folder: PathBuf,
}

impl IncludeRoot {
    pub(super) fn new(prefix: &str, base: &Path, folder: &str) -> Self {
        let prefix = prefix.replace('\\', "/").trim_end_matches('/').to_owned() + "/";
        Self { prefix, folder: base.join(folder.replace('\\', "/")) }
    }

    pub(in crate::project) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(in crate::project) fn prefix(&self) -> &str {
        self.prefix.trim_end_matches('/')
    }

    pub(in crate::project) fn resolve(&self, include: &str) -> Option<PathBuf> {
        let (start, rest) = include.split_at_checked(self.prefix.len())?;
        start.eq_ignore_ascii_case(&self.prefix).then(|| self.folder.join(rest))
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::project) struct Config {
    /// Where relative paths and globs start.
    folder: PathBuf,
    settings: Arc<Settings>,
    file: Option<Arc<ConfigFile>>,
    /// The files that it was read from.
    files: Vec<PathBuf>,
    /// The flags that `shadertoolsconfig.json` amounts to.
    inherited: Vec<String>,
    /// The virtual include roots, longest prefix first.
    include_map: Vec<IncludeRoot>,
    /// The words that each argument such as `@flags.rsp` stands for.
    responses: BTreeMap<String, Vec<String>>,
    /// What is wrong with files that were passed over.
    faults: Vec<Finding>,
    /// The `[[shader]]` blocks of the shader whose findings get their levels. See [`Self::for_shader`].
    shader_blocks: Vec<usize>,
}

impl Config {
    pub(super) fn from_file(folder: &Path, file: Arc<ConfigFile>) -> Self {
        let config = Self::from_settings(folder, Arc::clone(&file.settings), &[]);
        Self { file: Some(file), files: vec![folder.join(file::FILE_NAME)], ..config }
    }

    /// `shader_tools` are those files with their folders, nearest first.
    pub(super) fn from_settings(
        folder: &Path,
        settings: Arc<Settings>,
        shader_tools: &[(&Path, ShaderTools)],
    ) -> Self {
        let defines = shader_tools.iter().rev().flat_map(|(_, file)| file.define_flags());
        let includes = shader_tools.iter().flat_map(|(folder, file)| file.include_flags(folder));
        let own =
            settings.include_map.iter().map(|(prefix, to)| IncludeRoot::new(prefix, folder, to));
        let inherited = shader_tools.iter().flat_map(|(folder, file)| file.include_map(folder));
        let mut include_map: Vec<_> = own.chain(inherited).collect();
        include_map.sort_by_key(|root| Reverse(root.prefix.len()));
        let inherited = defines.chain(includes).collect();
        let files = shader_tools.iter().map(|(it, _)| it.join(shader_tools::FILE_NAME)).collect();
        Self {
            folder: folder.to_owned(),
            settings,
            files,
            inherited,
            include_map,
            ..Self::default()
        }
    }

    pub(super) fn with_faults(self, faults: Vec<Finding>) -> Self {
        Self { faults, ..self }
    }

    pub(super) fn read_response_files(&mut self, disk: &Disk) -> Vec<ConfigProblem> {
        let (settings, mut problems) = (Arc::clone(&self.settings), Vec::new());
        let lists = [&settings.args].into_iter().chain(settings.shader.iter().map(|it| &it.args));
        let lists = lists.chain(settings.variant.iter().map(|it| &it.args));
        let lists = lists.chain(settings.build.iter().flat_map(|it| &it.args.0));
        for argument in lists.flat_map(|list| &list.0).filter(|it| it.trim().starts_with('@')) {
            match with_response_files(std::slice::from_ref(argument), &self.folder, |it| {
                disk.read(it)
            }) {
                Ok(words) => _ = self.responses.insert(argument.clone(), words),
                Err(message) => {
                    problems.push(ConfigProblem { message, location: self.flag_place(argument) })
                }
            }
        }
        problems
    }

    /// The arguments with the words of their response files.
    pub(super) fn spelled_out(&self, arguments: &[String]) -> Vec<String> {
        let words = |it| self.responses.get(it).map_or(std::slice::from_ref(it), Vec::as_slice);
        arguments.iter().flat_map(words).cloned().collect()
    }

    /// What is wrong with the configuration, but does not keep it from being used.
    pub(in crate::project) fn faults(&self, disk: &Disk) -> Vec<Finding> {
        let idle = self.file.iter().flat_map(|file| file.idle_globs(disk));
        self.faults.iter().cloned().chain(idle).collect()
    }

    pub(super) fn recount_globs(&self, disk: &Disk) -> bool {
        self.file.as_ref().is_some_and(|file| file.recount_globs(disk))
    }

    pub(in crate::project) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder of the `hlsl-bindings.toml` that this came from.
    pub(in crate::project) fn file_folder(&self) -> Option<&Path> {
        self.file.as_ref().map(|_| self.folder())
    }

    pub(in crate::project) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub(in crate::project) fn include_map(&self) -> &[IncludeRoot] {
        &self.include_map
    }

    pub(in crate::project) fn extensions(&self) -> Vec<&str> {
        self.settings.extensions.iter().map(|extension| extension.0.as_str()).collect()
    }

    pub(in crate::project) fn kind(&self, path: &Path) -> FileKind {
        FileKind::of(path, &self.extensions())
    }

    pub(in crate::project) fn excludes(&self, path: &Path) -> bool {
        !self.settings.exclude.is_empty()
            && self.settings.excludes(&paths::relative(path, &self.folder))
    }

    /// The same, but the `rules` of a shader's blocks also hold for its findings in other files.
    pub(in crate::project) fn for_shader(self: Arc<Self>, shader: &Path) -> Arc<Self> {
        let mut shader_blocks = self.settings.shader_blocks(&paths::relative(shader, &self.folder));
        shader_blocks.retain(|index| !self.settings.shader[*index].rules.is_empty());
        if shader_blocks.is_empty() {
            self
        } else {
            Arc::new(Self { shader_blocks, ..Self::clone(&self) })
        }
    }

    /// The reverse of [`Self::for_shader`].
    pub(in crate::project) fn for_any_shader(&self) -> Self {
        Self { shader_blocks: Vec::new(), ..self.clone() }
    }

    pub(in crate::project) fn apply_levels(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.retain_mut(|finding| match self.level_of(finding) {
            Some(level) => level.severity().inspect(|&it| finding.severity = it).is_some(),
            None => true,
        });
        findings
    }

    fn level_of(&self, finding: &Finding) -> Option<Level> {
        let rule = finding.rule.name;
        let file = paths::relative(finding.location.file.path(), &self.folder);
        let mut blocks = [self.settings.shader_blocks(&file), self.shader_blocks.clone()].concat();
        blocks.sort_unstable();
        let own =
            blocks.iter().rev().find_map(|index| self.settings.shader[*index].rules.get(rule));
        own.or_else(|| self.settings.rules.get(rule)).copied()
    }

    /// The file that `baseline` names.
    pub(super) fn baseline(&self) -> Option<PathBuf> {
        let name = self.settings.baseline.as_ref()?.replace('\\', "/");
        Some(paths::canonical(&self.folder.join(name)))
    }

    /// What applies to `shader` in each variant.
    pub(super) fn layers<'a>(&'a self, shader: &Path, configs: &'a Configs) -> Vec<Layers<'a>> {
        let relative = paths::relative(shader, &self.folder);
        let mut common = vec![self.settings.args.0.as_slice()];
        let mut host_root_signature = None;
        for index in self.settings.shader_blocks(&relative) {
            let block = &self.settings.shader[index];
            common.push(&block.args.0);
            if let Some(text) = block.root_signature.clone() {
                let location = self.file.as_ref().and_then(|it| it.root_signature_place(index));
                host_root_signature = Some(HostRootSignature { text, location });
            }
        }
        let (command_line, current) = &configs.command_line;
        let layers = |variant: Variant, own: &'a [String]| {
            let configured = common.iter().copied().chain([own]).map(|it| (it, self.folder()));
            let flags = configured.chain([(command_line.as_slice(), current.as_path())]).collect();
            let host_root_signature = host_root_signature.clone();
            Layers { configs, config: self, variant, flags, host_root_signature }
        };
        let variants = self.settings.variant.iter();
        let own =
            variants.filter(|it| it.files.is_empty() || Pattern::select(&it.files, &relative));
        let own = Vec::from_iter(own.map(|it| layers(Some(it.name.clone()), &it.args.0)));
        if own.is_empty() { vec![layers(None, &[])] } else { own }
    }

    /// The compiles that the `[[build]]` blocks give `shader`.
    pub(in crate::project) fn rows_for(&self, shader: &Path) -> Vec<Compile> {
        let relative = paths::relative(shader, &self.folder);
        let compiles = self.settings.build_blocks(&relative).into_iter().flat_map(|index| {
            let origin =
                BuildOrigin::Configured(self.file.as_ref().and_then(|it| it.build_place(index)));
            self.settings.build[index].args.0.iter().map(move |arguments| Compile {
                folder: self.folder.clone(),
                ..Compile::new(shader, arguments.0.clone(), origin.clone())
            })
        });
        compiles.collect()
    }

    /// Each `[[pipeline]]`, with the place of its `layout` if it stands in a file.
    pub(in crate::project) fn pipelines(
        &self,
    ) -> impl Iterator<Item = (&PipelineBlock, Option<Location>)> {
        let place = |index| self.file.as_ref()?.pipeline_place(index);
        self.settings.pipeline.iter().enumerate().map(move |(index, block)| (block, place(index)))
    }

    pub(in crate::project) fn has_rows(&self) -> bool {
        !self.settings.build.is_empty()
    }

    /// Whether a `[[build]]` selects the file and spells out its extension.
    pub(in crate::project) fn has_row_for_extension_of(&self, file: &Path) -> bool {
        self.has_rows() && {
            let relative = paths::relative(file, &self.folder);
            let mut blocks = self.settings.build_blocks(&relative).into_iter();
            blocks.any(|index| {
                Pattern::name_extension_of(&self.settings.build[index].files, &relative)
            })
        }
    }

    /// The files that `commands` names.
    pub(in crate::project) fn logs(&self) -> Vec<PathBuf> {
        let path = |name: &String| paths::normalize(&self.folder.join(name.replace('\\', "/")));
        self.settings.commands.iter().map(path).collect()
    }

    pub(in crate::project) fn inherited(&self) -> &[String] {
        &self.inherited
    }

    pub(in crate::project) fn engine(&self) -> Option<Engine> {
        self.settings.engine
    }

    pub(super) fn compiler(&self) -> Option<Compiler> {
        self.settings.compiler
    }

    pub(super) fn place_of(&self, arguments: &[String]) -> Option<Location> {
        self.file.as_ref()?.arguments_place(arguments)
    }

    /// Where the file first has `flag`.
    pub(in crate::project) fn flag_place(&self, flag: &str) -> Option<Location> {
        self.file.as_ref()?.flag_place(flag)
    }

    pub(super) fn problem(&self, error: &FlagError) -> ConfigProblem {
        ConfigProblem { message: error.to_string(), location: self.flag_place(&error.flag) }
    }
}
