//! Finds the shader file that the host's name for some bytecode stands for.
//!
//! A build that gives that very name to its output decides. Otherwise the name is matched with those
//! of the shaders, and the nearest to the C++ is taken. If two are as good, neither is.

use std::path::{Path, PathBuf};

use super::{Link, Pick};
use crate::host::{
    Api, Bytecode, HostFileKind, HostPipeline, HostShader, Tree, best, compiled_stem, parts_of,
    shared_head, shared_tail, stem_of,
};
use crate::options::{Flags, Options, Profile, Stage};
use crate::project::file_kind::names_a_stage;
use crate::project::paths::folded_name;
use crate::project::{FileKind, Project};
use crate::shader::stage_in_name;

/// What headers put before a shader's name to make that of its array.
const ARRAY_PREFIXES: [&str; 5] = ["", "g_", "g_p", "s_", "k"];
/// The extensions that a shader in another language may have after its name.
const OTHER_LANGUAGES: [&str; 3] = ["glsl", "slang", "wgsl"];

pub(super) struct Resolver<'a> {
    project: &'a Project,
    tree: &'a Tree,
}

enum Found {
    One(PathBuf),
    Several,
    Nothing,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(project: &'a Project, tree: &'a Tree) -> Self {
        Self { project, tree }
    }

    pub(super) fn link(&self, shader: &HostShader, pipeline: &HostPipeline) -> Option<Link> {
        let host = &pipeline.file;
        let link = |file, entry: Option<String>, pick| Link {
            file,
            stage: shader.stage,
            entries: entry.map_or_else(|| shader.entries.clone(), |it| vec![it]),
            pick,
            is_alternative: shader.is_alternative,
        };
        let name = match &shader.code {
            Bytecode::Source(compile) => {
                let pick = compile.defines.clone().map_or(Pick::Any, Pick::Defining);
                let entry = compile.entry.clone().filter(|_| shader.stage.is_some());
                return Some(link(self.source(&compile.path, host)?, entry, pick));
            }
            Bytecode::File(name) | Bytecode::Variable(name) => name,
        };
        let builds = self.builds_named(name, pipeline, shader.stage);
        if let Some((file, options)) = builds.first() {
            let is_same =
                |(other, own): &(PathBuf, Options)| other == file && own.entry == options.entry;
            let mut defines = options.defines.clone();
            defines.retain(|define| builds.iter().all(|(_, it)| it.defines.contains(define)));
            let entry = options
                .entry
                .clone()
                .filter(|_| !matches!(options.profile, Some(Profile::Library(_))));
            return (builds.iter().all(is_same) && !self.is_another_programs(file, name, host))
                .then(|| link(file.clone(), entry, Pick::Defining(defines)));
        }
        let stems = match &shader.code {
            Bytecode::Variable(_) => {
                Vec::from_iter(ARRAY_PREFIXES.iter().filter_map(|it| name.strip_prefix(it)))
            }
            _ => Vec::from_iter(compiled_stem(name)),
        };
        // The end of a name may be the stage, or the entry point.
        let parted = stems
            .iter()
            .filter_map(|it| it.rsplit_once(['_', '.']))
            .filter(|(_, end)| !end.contains(['/', '\\']));
        for (stem, end) in stems.iter().map(|it| (*it, "")).chain(parted) {
            match self.compiled_from(stem, host, pipeline.api) {
                Found::One(file) => {
                    let is_stage = end.bytes().all(|it| it.is_ascii_alphabetic())
                        && stage_in_name(&end.to_lowercase()).is_some();
                    let entry = (!end.is_empty() && !is_stage).then(|| end.to_owned());
                    return Some(link(file, entry, Pick::Any));
                }
                Found::Several => return None,
                Found::Nothing => {}
            }
        }
        None
    }

    /// The shader that `host` means by the path of a source, of bytecode, or of a generated header.
    pub(super) fn mentioned(&self, spelled: &str, host: &Path) -> Option<PathBuf> {
        let compiled = compiled_stem(spelled);
        let is_source = |it: &PathBuf| self.project.kind(it) == FileKind::Root;
        if let Some(source) = compiled.is_none().then(|| self.source(spelled, host)).flatten() {
            return Some(source).filter(is_source);
        }
        let api =
            if spelled.to_lowercase().ends_with(".spv") { Api::Vulkan } else { Api::Direct3d12 };
        let stem = compiled.or_else(|| Some(spelled.rsplit_once('.')?.0))?;
        let parted = stem.rsplit_once(['_', '.']).filter(|(_, end)| !end.contains(['/', '\\']));
        for stem in [stem].into_iter().chain(parted.map(|(start, _)| start)) {
            match self.compiled_from(stem, host, api) {
                Found::One(file) => return Some(file),
                Found::Several => return None,
                Found::Nothing => {}
            }
        }
        None
    }

    /// The nearest builds that give their output this name.
    fn builds_named(
        &self,
        name: &str,
        pipeline: &HostPipeline,
        stage: Option<Stage>,
    ) -> Vec<(PathBuf, Options)> {
        let (host, parts) = (&pipeline.file, parts_of(name));
        let Some(last) = parts.first() else { return Vec::new() };
        let is_named = |output: &&String| {
            let cut =
                output.len().checked_sub(last.len()).and_then(|at| output.split_at_checked(at));
            cut.is_some_and(|(folder, name)| {
                (folder.is_empty() || folder.ends_with(['/', '\\'])) && name.to_lowercase() == *last
            })
        };
        let mut named = Vec::new();
        self.project.compiles_near(host, |compile| {
            let outputs = compile.outputs.files.iter().chain(&compile.outputs.variables);
            named.extend(outputs.filter(is_named).map(|output| (output.clone(), compile.clone())));
        });
        let fitting = named.iter().filter_map(|(output, compile)| {
            let mut flags = Flags::default();
            flags.read(&compile.arguments, &compile.folder).ok()?;
            let options = flags.into_options();
            let is_for_api = options.toolchain.vulkan().is_some() == (pipeline.api == Api::Vulkan);
            let is_for_stage =
                !matches!(options.profile, Some(Profile::Shader(own, _)) if Some(own) != stage);
            let maker = compile.origin.place().map_or(&*compile.file, |it| it.file.path());
            let score = (
                shared_head(maker, host),
                shared_tail(Path::new(output), &parts),
                maker.parent() == host.parent(),
            );
            (is_for_api && is_for_stage).then(|| (score, (compile.file.clone(), options)))
        });
        best(fitting, |(score, _)| *score).into_iter().map(|(_, build)| build).collect()
    }

    /// The shader that a compile call in `host` names.
    pub(super) fn source(&self, spelled: &str, host: &Path) -> Option<PathBuf> {
        let parts = parts_of(spelled);
        let named =
            self.tree.namesakes(spelled).iter().map(|path| (path, shared_tail(path, &parts)));
        match nearest(&Vec::from_iter(named.filter(|(_, tail)| *tail > 0)), host) {
            Found::One(file) => Some(file),
            Found::Several | Found::Nothing => None,
        }
    }

    /// The shader whose path ends in `stem`, with or without its extension.
    fn compiled_from(&self, stem: &str, host: &Path, api: Api) -> Found {
        let parts = parts_of(stem);
        let tail = |path: &Path| {
            shared_tail(path, &parts).max(shared_tail(&path.with_extension(""), &parts))
        };
        let named = self.tree.namesakes(stem).iter().map(|path| (path, tail(path)));
        let (shaders, others): (Vec<_>, Vec<_>) = named
            .filter(|(_, tail)| *tail > 0)
            .partition(|(path, _)| self.project.kind(path) == FileKind::Root);
        let mut rivals =
            others.iter().filter(|(it, _)| api == Api::Vulkan && is_other_language(it));
        let file = match nearest(&shaders, host) {
            Found::One(file) => file,
            Found::Nothing if rivals.next().is_none() => return Found::Nothing,
            Found::Nothing | Found::Several => return Found::Several,
        };
        // SPIR-V may be made from a namesake in another language, while the HLSL is for Direct3D.
        let is_for_vulkan = || self.project.read(&file).is_ok_and(|it| it.text().contains("vk::"));
        let wins = |(other, its_tail): &(&PathBuf, usize)| {
            let is_likelier =
                shared_head(other, host) > shared_head(&file, host) || !names_a_stage(&file);
            *its_tail > tail(&file) || *its_tail == tail(&file) && is_likelier && !is_for_vulkan()
        };
        if rivals.any(wins) || self.is_another_programs(&file, stem, host) {
            Found::Several
        } else {
            Found::One(file)
        }
    }

    /// Whether the shader lies in a folder that is named after another program of the workspace,
    /// while `host` may as well mean a file elsewhere: a namesake, or one in a folder of its own.
    fn is_another_programs(&self, shader: &Path, spelled: &str, host: &Path) -> bool {
        let (parts, own_name) = (parts_of(spelled), stem_of(&folded_name(host)));
        let is_program = |name: &str| {
            self.tree.namesakes(name).iter().any(|it| {
                HostFileKind::of(it) == Some(HostFileKind::Source)
                    && it.parent().is_some_and(|folder| folded_name(folder) == name)
            })
        };
        let is_own = |name: &String| {
            own_name.contains(name)
                || parts.contains(name)
                || host.ancestors().any(|it| folded_name(it) == *name)
        };
        let mut folders = shader.ancestors().skip(1).take_while(|it| !host.starts_with(it));
        let Some(folder) = folders.find(|it| is_program(&folded_name(it))) else { return false };
        let is_rival = |path: &PathBuf| {
            !path.starts_with(folder)
                && (is_other_language(path) || self.project.kind(path) == FileKind::Root)
        };
        !is_own(&folded_name(folder))
            && (parts.iter().skip(1).any(|it| *it == own_name)
                || self.tree.namesakes(&folded_name(shader)).iter().any(is_rival))
    }
}

fn is_other_language(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    names_a_stage(path) || OTHER_LANGUAGES.iter().any(|it| extension == *it)
}

/// Takes files, each with how many parts of a spelled path it ends in. One must be both the nearest
/// to the C++ and the best match.
fn nearest(files: &[(&PathBuf, usize)], host: &Path) -> Found {
    let nearness = |path: &Path| (shared_head(path, host), path.parent() == host.parent());
    let by_tail = best(files.iter(), |(path, tail)| (*tail, nearness(path)));
    let by_nearness =
        best(files.iter(), |(path, tail)| (shared_head(path, host), *tail, nearness(path)));
    match (&by_tail[..], &by_nearness[..]) {
        ([], _) => Found::Nothing,
        ([(one, _)], [(other, _)]) if one == other => Found::One((*one).clone()),
        _ => Found::Several,
    }
}
