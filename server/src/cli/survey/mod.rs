//! Works out which files the paths on the command line stand for, and checks them.
//!
//! Of the rest of the workspace, only what bears on them is read: a header's includers, the host's
//! C++ that feeds them, and the shaders that they run with.
//!
//! `earlier` surveys the same paths at a revision, and `whole` serves what must know the workspace.

mod earlier;
mod whole;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, bail};

use self::earlier::Reusable;
use super::{BuildArguments, parallel, usage};
use crate::analysis::{Analysis, FileRole};
use crate::options::{self, Flags};
use crate::project::{
    Balance, BaselineChoice, Checked, Configs, FileKind, Focus, HostCode, Listed, Overlay, Project,
    Reported, Results, Snapshot, Variant, Workspace, describe, paths, read_once,
    with_response_files,
};
use crate::rules::{Finding, fold_causes};
use crate::source::{Cancel, IncludeError, Shortlist};

/// One file under each of its builds.
pub(super) struct Analyzed {
    pub(super) analyses: Vec<(Variant, Analysis)>,
    pub(super) findings: Vec<Reported>,
    /// For a header, the shader that was analysed, and all that include it.
    pub(super) includer: Option<PathBuf>,
    pub(super) includers: Vec<PathBuf>,
}

pub(super) struct Survey {
    pub(super) current_folder: PathBuf,
    project: Project,
    targets: BTreeMap<PathBuf, Target>,
    folders: Vec<PathBuf>,
    /// The C++ sources that were named.
    hosts: Vec<PathBuf>,
    /// How many of the named files are plainly no shaders.
    pub(super) passed_over: usize,
    /// `-T` on the command line says that the compiler is given these very files.
    profile_given: bool,
    results: Results,
    request: Request,
    reusable: Option<Reusable>,
}

/// All that a survey is made from, so that another like it can be made.
#[derive(Clone)]
pub(super) struct Request {
    pub(super) named: Vec<PathBuf>,
    pub(super) build: BuildArguments,
    pub(super) baseline: BaselineChoice,
    pub(super) overlay: Overlay,
    /// Findings do not matter, so the slow search for more of them is left out.
    pub(super) skips_permutations: bool,
}

impl Request {
    pub(super) fn new(named: Vec<PathBuf>, build: BuildArguments) -> Self {
        Self {
            named,
            build,
            baseline: BaselineChoice::None,
            overlay: Overlay::default(),
            skips_permutations: false,
        }
    }

    /// For a command that prints no findings.
    pub(super) fn for_bindings(named: Vec<PathBuf>, build: BuildArguments) -> Self {
        Self { skips_permutations: true, ..Self::new(named, build) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Root,
    /// It is checked inside every includer in the workspace.
    NamedHeader,
    /// It was found in a folder, and the roots found with it are context enough.
    ListedHeader,
}

impl Survey {
    pub(super) fn new(named: &[PathBuf], build: BuildArguments) -> anyhow::Result<Self> {
        Self::of(Request::new(named.to_vec(), build))
    }

    pub(super) fn of(request: Request) -> anyhow::Result<Self> {
        let (named, build) = (&request.named, with_flags_read(request.build.clone())?);
        let current = env::current_dir().context("cannot find the current folder")?;
        let current = paths::canonical(&current);
        let mut flags = Flags::default();
        flags.read(&build.flags, &current).map_err(usage::flag_fault)?;

        let (mut folders, mut files) = (Vec::new(), Vec::new());
        for spelled in named {
            let metadata = fs::metadata(spelled).map_err(|it| usage::path_fault(spelled, &it))?;
            let path = paths::canonical(&current.join(spelled));
            if metadata.is_dir() { folders.push(path) } else { files.push((spelled, path)) }
        }
        let project = Project::new(
            Workspace::CommandLine { current: current.clone(), named_folders: folders.clone() },
            Configs::for_command_line(
                build.flags,
                build.compiler,
                current.clone(),
                build.no_config,
            )
            .only_variant(build.variant.clone())
            .skipping_permutations(request.skips_permutations)
            .with_baseline(request.baseline.clone()),
        )
        .overlaid(request.overlay.clone());

        // Listing the shaders takes one thread, so the others read the folders' C++ meanwhile.
        let read_early = || {
            let focus = Focus { named: folders.clone(), shaders: Vec::new() };
            host_of(&project, &focus, &workspace_around(&project, &folders, &folders))
        };
        let list = || Vec::from_iter(folders.iter().flat_map(|folder| project.shaders_in(folder)));
        let (listed, early_host) = match files.is_empty() && !build.no_config {
            true => parallel::beside(list, read_early),
            false => (list(), None),
        };
        let mut targets = BTreeMap::new();
        for (path, kind) in listed {
            targets
                .insert(path, if kind.is_header() { Target::ListedHeader } else { Target::Root });
        }
        // `-T` says that the compiler is given the file, whatever its name.
        let is_host = |(_, path): &mut (_, PathBuf)| {
            !build.no_config && !flags.has_profile() && project.is_host_source(path)
        };
        let hosts = Vec::from_iter(files.extract_if(.., is_host).map(|(_, path)| path));
        let named_files = files.len();
        files.retain(|(_, path)| flags.has_profile() || !project.is_plainly_no_shader(path));
        let passed_over = named_files - files.len();
        for (spelled, path) in files {
            match project.read(&path) {
                Ok(_) | Err(IncludeError::TooLarge) => {}
                Err(error) => bail!("{}: {}", cannot_read(spelled), describe(&error)),
            }
            let is_header = project.kind(&path).is_header() && !flags.has_profile();
            targets.insert(path, if is_header { Target::NamedHeader } else { Target::Root });
        }
        let mut survey = Self {
            current_folder: current,
            project,
            targets,
            folders,
            hosts,
            passed_over,
            profile_given: flags.has_profile(),
            results: Results::default(),
            request,
            reusable: None,
        };
        survey.results.set_baselines(survey.project.baselines(survey.targets.keys()));
        let is_host_read = early_host.as_ref().is_some_and(HostCode::is_whole);
        early_host.into_iter().for_each(|code| _ = survey.project.set_host(code));
        if !is_host_read {
            survey.read_host();
        }
        survey.check_configuration()?;
        if let Some(wanted) = &build.variant {
            survey.keep_variant(wanted)?;
        }
        Ok(survey)
    }

    /// Like [`Self::new`], but naming nothing has a meaning, and finding nothing is a failure.
    pub(super) fn of_shaders(named: Vec<PathBuf>, build: BuildArguments) -> anyhow::Result<Self> {
        Self::of_some(Request::new(named, build))
    }

    pub(super) fn of_some(mut request: Request) -> anyhow::Result<Self> {
        if request.named.is_empty() {
            request.named = implied_paths(&with_flags_read(request.build.clone())?)?;
        }
        let survey = Self::of(request)?;
        if survey.file_count() == 0 && survey.passed_over == 0 && survey.unlisted().is_empty() {
            let paths = survey.request.named.iter().map(|path| format!("`{}`", path.display()));
            let paths = Vec::from_iter(paths);
            bail!(
                "no shader in {}: looked for .hlsl, .fx, .usf and .compute files that are neither \
             ignored nor excluded; `extensions` in hlsl-bindings.toml adds others",
                paths.join(", ")
            );
        }
        Ok(survey)
    }

    pub(super) fn project(&self) -> &Project {
        &self.project
    }

    pub(super) fn roots(&self) -> Vec<PathBuf> {
        self.select(|_, target| target == Target::Root)
    }

    pub(super) fn request(&self) -> &Request {
        &self.request
    }

    pub(super) fn results(&self) -> &Results {
        &self.results
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot::new(&self.project, &self.results).with_host_in(self.workspace())
    }

    /// The files that were named or found in a folder, and a name for one in each named folder.
    pub(super) fn anchors(&self) -> impl Iterator<Item = PathBuf> {
        let in_folders = self.folders.iter().map(|folder| folder.join("_"));
        in_folders.chain(self.hosts.iter().chain(self.targets.keys()).cloned())
    }

    pub(super) fn focus(&self) -> Focus {
        let files = self.targets.keys().chain(&self.hosts);
        let apart = files.filter(|file| self.folders.iter().all(|it| !file.starts_with(it)));
        let includers = self.targets.keys().flat_map(|it| self.results.includers(it));
        let includers = includers.map(|it| &it.root).filter(|it| !self.targets.contains_key(*it));
        Focus {
            named: apart.chain(&self.folders).cloned().collect(),
            shaders: self.roots().into_iter().chain(includers.cloned()).collect(),
        }
    }

    /// The folders of the workspace around all that was named.
    pub(super) fn workspace(&self) -> Vec<PathBuf> {
        workspace_around(&self.project, &self.focus().named, &self.folders)
    }

    /// Returns the shaders that have to be checked again.
    fn read_host(&mut self) -> BTreeSet<PathBuf> {
        let code = host_of(&self.project, &self.focus(), &self.workspace());
        let mut shaders = self.results.affected_by(&self.project.set_host(code));
        let is_rough = |it: &&PathBuf| self.results.get(it).is_some_and(Checked::is_rough);
        shaders.extend(self.project.host().shaders().filter(is_rough).cloned());
        shaders
    }

    /// The layouts and pipelines that the named files are part of. The findings come first.
    pub(super) fn pipelines(&self) -> Vec<Listed<'_>> {
        let (mut listed, focus) =
            (self.project.host().list(&self.results.programs()), self.focus());
        listed.retain(|it| {
            it.layout.is_some_and(|layout| focus.holds(layout.site.file.path()))
                || it.members.iter().any(|member| focus.holds(&member.file))
        });
        listed
    }

    /// How many entry points were held against no layout, and how many there are.
    pub(super) fn unchecked_entry_points(&self) -> (usize, usize) {
        let is_target = |path: &Path| self.targets.contains_key(path);
        self.project.host().count_unchecked(&self.results.programs(), is_target)
    }

    /// Leaves out the roots that have no build for `--variant`. If none has, that is a slip.
    fn keep_variant(&mut self, wanted: &str) -> anyhow::Result<()> {
        let (roots, mut names) = (self.roots(), BTreeSet::new());
        for root in &roots {
            let builds = self.project.all_builds_of(root);
            if !builds.iter().any(|build| build.answers_to(wanted)) {
                self.targets.remove(root);
            }
            names.extend(builds.into_iter().filter_map(|build| build.variant.or(build.name)));
        }
        if !roots.is_empty() && self.roots().is_empty() {
            let known = (!names.is_empty()).then(|| {
                format!("; there are {}", Shortlist::new(names.iter().cloned(), names.len()))
            });
            bail!("no build is named `{wanted}`{}", known.unwrap_or_default());
        }
        Ok(())
    }

    pub(super) fn file_count(&self) -> usize {
        self.targets.len() + self.hosts.len()
    }

    /// The findings of the roots, wherever they lie, and those that lie in or link the other targets.
    pub(super) fn findings(&mut self) -> anyhow::Result<Vec<Reported>> {
        self.check_targets()?;
        Ok(fold_causes(self.unfolded(), |_| None))
    }

    /// The same as they stand after [`Self::check_targets`], with every finding of a shared cause.
    pub(super) fn unfolded(&mut self) -> Vec<Reported> {
        self.results.settle();
        let parties = self.targets.keys().cloned().collect();
        let mut findings = self.results.unfolded_about(&self.files_of_concern(), &parties);
        let unlisted = self.unlisted().into_iter().filter(|it| self.balance_of(it).hidden == 0);
        findings.extend(unlisted.map(|finding| Reported { finding, origin: None }));
        findings
    }

    fn files_of_concern(&self) -> BTreeSet<PathBuf> {
        let (mut files, focus) = (BTreeSet::from_iter(self.targets.keys().cloned()), self.focus());
        for checked in self.targets.keys().filter_map(|path| self.results.get(path)) {
            files.extend(checked.findings().map(|it| it.location.file.path().to_owned()));
            files
                .extend(checked.commented_files().filter(|it| focus.holds(it)).map(Path::to_owned));
            files.extend(
                checked.included_files().filter(|it| self.results.had_findings_across(it)).cloned(),
            );
        }
        files
    }

    /// How many findings the baselines hide, and how many of theirs are gone from what was named.
    pub(super) fn balance(&self) -> Balance {
        let (mut all, focus, unlisted) = (Balance::default(), self.focus(), self.unlisted());
        for file in self.results.baselines().files() {
            let balance = match unlisted.iter().find(|it| it.location.file.path() == file) {
                Some(finding) => self.balance_of(finding),
                None => self.results.balance_in(&file),
            };
            all.hidden += balance.hidden;
            all.gone += if focus.holds(&file) && !self.is_narrowed() { balance.gone } else { 0 };
        }
        all
    }

    fn balance_of(&self, alone: &Finding) -> Balance {
        self.results.baselines().compare(alone.location.file.path(), &[alone]).1
    }

    /// Whether the command line picks among the project's builds, or sets them aside.
    pub(super) fn is_narrowed(&self) -> bool {
        self.profile_given || self.request.build.no_config || self.request.build.variant.is_some()
    }

    fn unlisted(&self) -> Vec<Finding> {
        self.folders.iter().flat_map(|folder| self.project.unlisted_in(folder)).collect()
    }

    /// A file on which the analysis panicked.
    pub(super) fn failure(&self) -> Option<&Path> {
        let mut results = self.results.roots().filter_map(|root| self.results.get(root));
        results.find(|checked| checked.has_failed()).map(|checked| checked.root.as_path())
    }

    /// Analyses the one file that was named. A header is read through `wanted`, or else through its
    /// first includer.
    pub(super) fn analyze_file(mut self, wanted: Option<&Path>) -> anyhow::Result<Analyzed> {
        anyhow::ensure!(
            self.passed_over + self.hosts.len() == 0,
            "that file is no shader; if it is, give its `-T`"
        );
        let only = self.targets.first_key_value().filter(|_| self.folders.is_empty());
        let (file, &target) = only.context("`layout` takes a file, not a folder")?;
        let (mut root, mut role) = (file.clone(), FileRole::Shader);
        if let Err(error) = self.project.read(file) {
            bail!("{}: {}", cannot_read(file), describe(&error));
        }
        let mut includers = Vec::new();
        if target != Target::Root || wanted.is_some() {
            let header = root.clone();
            self.targets.insert(header.clone(), Target::NamedHeader);
            let wanted = wanted.map(|it| paths::canonical(&self.current_folder.join(it)));
            self.targets.extend(wanted.iter().map(|it| (it.clone(), Target::Root)));
            self.check_targets()?;
            let contexts =
                self.results.contexts(&header).map(|(it, ..)| (it.root.clone(), it.role));
            let mut contexts = Vec::from_iter(contexts.filter(|(root, _)| *root != header));
            contexts.dedup();
            includers.extend(contexts.iter().map(|(root, _)| root.clone()));
            let is_wanted = |(root, _): &(PathBuf, _)| wanted.as_ref().is_none_or(|it| it == root);
            (root, role) = match (contexts.into_iter().find(is_wanted), &wanted) {
                (Some(context), _) => context,
                (None, None) => (header, FileRole::LoneHeader),
                (None, Some(wanted)) => {
                    let name = |path| paths::relative(path, &self.current_folder);
                    bail!("`{}` does not include `{}`", name(wanted), name(&header));
                }
            };
        }
        let mut analyses = Vec::new();
        let keep = |variant, analysis| analyses.push((variant, analysis));
        let checked = self.project.check(&root, role, &Cancel::default(), keep).ok();
        let checked =
            checked.filter(|it| !it.has_failed()).with_context(|| internal_error(&root))?;
        self.check_configuration()?;
        std::mem::forget(self);
        let mut alone = Results::default();
        alone.set(&root, Some(checked));
        let files = alone.take_touched();
        let findings = alone.findings_about(&files, &BTreeSet::new());
        let includer = includers.contains(&root).then_some(root);
        Ok(Analyzed { analyses, findings, includer, includers })
    }

    pub(super) fn check_targets(&mut self) -> anyhow::Result<()> {
        let roots = self.roots();
        self.check(&roots, FileRole::Shader, |_| true);
        self.check_configuration()?;

        let parts = self.select(|path, target| self.needs_includers(path, target));
        let folders = BTreeMap::from_iter(parts.iter().map(|part| (part.parent(), part)));
        let folders =
            BTreeSet::from_iter(folders.values().flat_map(|it| self.project.workspace_of(it)));
        let mut others =
            BTreeMap::from_iter(folders.iter().flat_map(|it| self.project.shaders_in(it)));
        others.retain(|path, _| !self.targets.contains_key(path));
        let (other_roots, other_headers): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|(_, kind)| *kind == FileKind::Root);
        let other_roots = Vec::from_iter(other_roots.into_iter().map(|(path, _)| path));
        self.check(&other_roots, FileRole::Shader, |checked| {
            parts.iter().any(|it| checked.includes(it))
        });

        let is_lone =
            |path: &Path| !self.results.is_in_a_shader(path) && !self.project.is_host_header(path);
        let mut lone = self.select(|path, target| target != Target::Root && is_lone(path));
        if parts.iter().any(|part| is_lone(part)) {
            lone.extend(other_headers.into_iter().map(|(path, _)| path).filter(|it| is_lone(it)));
        }
        let targets = self.targets.clone();
        self.check(&lone, FileRole::LoneHeader, |checked| {
            targets.contains_key(&checked.root) || parts.iter().any(|it| checked.includes(it))
        });
        self.compare();
        self.check_configuration()
    }

    fn compare(&mut self) {
        let focus = self.focus();
        // A header's includers were not known when the host was first read.
        if focus.shaders.len() > self.roots().len() {
            let rebuilt = Vec::from_iter(self.read_host());
            self.check(&rebuilt, FileRole::Shader, |_| true);
        }
        let mut partners = self.project.partners(&focus, &self.results.programs());
        partners.retain(|it| self.results.get(it).is_none());
        self.check(&Vec::from_iter(partners), FileRole::Shader, |_| true);
        let across =
            self.project.compare(&self.results.programs(), Some(&focus), &parallel::spread);
        self.results.set_across(across);
    }

    fn needs_includers(&self, path: &Path, target: Target) -> bool {
        let is_doubtful = |own: &Checked| {
            !own.is_program() && own.findings().next().is_some() && self.results.is_reported(own)
        };
        match target {
            Target::Root => !self.profile_given && self.results.get(path).is_some_and(is_doubtful),
            Target::NamedHeader => true,
            Target::ListedHeader => !self.results.is_in_a_shader(path),
        }
    }

    fn select(&self, wanted: impl Fn(&Path, Target) -> bool) -> Vec<PathBuf> {
        let targets = self.targets.iter().filter(|&(path, &target)| wanted(path, target));
        targets.map(|(path, _)| path.clone()).collect()
    }

    fn check(&mut self, roots: &[PathBuf], role: FileRole, keep: impl Fn(&Checked) -> bool) {
        let results = parallel::map(roots, |root| {
            if let Some(known) = self.reusable.as_ref().and_then(|it| it.get(self, root, role)) {
                return Some(known);
            }
            let mut last = None;
            let check = self.project.begin_check(root, role, None).for_findings();
            let checked = check.run_all(&Cancel::default(), |_, it| last = Some(it));
            if roots.len() == 1 && self.results.get(root).is_none() {
                // Freeing megabytes piece by piece would only delay the exit.
                std::mem::forget(last);
            }
            checked.ok().map(Arc::new)
        });
        for checked in results.into_iter().flatten().filter(|it| keep(it)) {
            self.results.set_shared(&checked.root, Some(&checked));
        }
    }

    pub(super) fn check_configuration(&self) -> anyhow::Result<()> {
        self.project.problems().first().map_or(Ok(()), |problem| bail!("{problem}"))
    }
}

/// `folders` are those of the `named` paths that are folders.
fn workspace_around(project: &Project, named: &[PathBuf], folders: &[PathBuf]) -> Vec<PathBuf> {
    let around = |path: &PathBuf| {
        let inside = if folders.contains(path) { path.join("_") } else { path.clone() };
        let around = project.workspace_of(&inside).into_iter();
        around.chain(inside.parent().map(Path::to_owned)).find(|it| inside.starts_with(it))
    };
    Vec::from_iter(BTreeSet::from_iter(named.iter().filter_map(around)))
}

fn host_of(project: &Project, focus: &Focus, workspace: &[PathBuf]) -> HostCode {
    let code =
        project.read_host(workspace, Some(focus), true, &parallel::spread, &Cancel::default());
    code.unwrap_or_default()
}

fn with_flags_read(build: BuildArguments) -> anyhow::Result<BuildArguments> {
    let current = env::current_dir().context("cannot find the current folder")?;
    let flags =
        with_response_files(&build.flags, &current, read_once).map_err(anyhow::Error::msg)?;
    Ok(BuildArguments { flags, ..build })
}

/// The files that a pasted command line compiles, or else the current folder.
fn implied_paths(build: &BuildArguments) -> anyhow::Result<Vec<PathBuf>> {
    let sources = options::sources(&build.flags).map_err(usage::flag_fault)?;
    Ok(if sources.is_empty() { vec![".".into()] } else { sources.iter().map(Into::into).collect() })
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read `{}`", path.display())
}

pub(super) fn internal_error(path: &Path) -> String {
    format!("internal error on `{}`; please report it", path.display())
}
