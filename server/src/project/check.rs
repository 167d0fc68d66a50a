//! Checks one root file, build by build.
//!
//! Invariant: no panic leaves a [`Check`], and a file that was not checked never looks clean.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use text_size::TextRange;

use super::builds::rows::MAX_BUILDS;
use super::builds::{self, Build};
use super::config::Config;
use super::earlier::{Earlier, Since, carry_over, outdated};
use super::files::Lease;
use super::host::Traits;
use super::includes::{Inputs, Resolver};
use super::results::{Standing, VariantResult, sift};
use super::{Checked, Project, Variant, describe, paths, suppress};
use crate::analysis::{self, Analysis, Detail, Environment, FileRole, Footprint, Uptake};
use crate::options::{self, Options, Profile};
use crate::rules::{self, BUILD_FLAG, BUILD_UNREAD, Finding, Rule, SOURCE_LIMIT, SOURCE_SYNTAX};
use crate::source::{Cancel, Cancelled, IncludeError, Location, SourceFile};

/// How many of the latest distinct values a new one is compared with, to be shared if equal.
const SHARED_VALUES: usize = 16;

/// A check of one root that is under way. Its builds are known by their index.
pub(crate) struct Check<'a> {
    project: &'a Project,
    path: &'a Path,
    role: FileRole,
    config: Arc<Config>,
    root_lease: Lease,
    detail: Detail,
    /// Whether its results are to outlast the edits that they can.
    keeps_uptake: bool,
    /// `None` if the root was not read. The only result then says why.
    builds: Option<(Arc<SourceFile>, Vec<Build>)>,
    /// The faults of the configuration, project files and logs that concern the root.
    damage: Vec<Finding>,
    results: Vec<VariantResult>,
    /// What the builds' permutations add. As a piece of work, it has the index after the last build.
    permutations: Option<VariantResult>,
    /// Most builds of a file read the same headers and take the same registers.
    inputs: VecDeque<Arc<Inputs>>,
    footprints: VecDeque<Arc<Footprint>>,
}

impl Project {
    /// Checks every build. Each analysis takes megabytes, and is the caller's to keep or drop.
    pub(crate) fn check(
        &self,
        path: &Path,
        role: FileRole,
        cancel: &Cancel,
        on_analysis: impl FnMut(Variant, Analysis),
    ) -> Result<Checked, Cancelled> {
        self.begin_check(path, role, None).run_all(cancel, on_analysis)
    }

    /// Finds the builds of a root, and analyses none yet.
    pub(crate) fn begin_check<'a>(
        &'a self,
        path: &'a Path,
        role: FileRole,
        earlier: Option<&Earlier>,
    ) -> Check<'a> {
        let mut check = Check {
            project: self,
            path,
            role,
            config: Arc::default(),
            root_lease: self.disk.leases.take(path),
            detail: Detail::Exact,
            keeps_uptake: false,
            builds: None,
            damage: Vec::new(),
            results: Vec::new(),
            permutations: None,
            inputs: VecDeque::new(),
            footprints: VecDeque::new(),
        };
        if survive(path.display(), || check.find_builds(earlier)).is_none() {
            check.results = vec![failure(path)];
        }
        check
    }
}

impl Check<'_> {
    /// Asks only for the findings, so that an analysis may be rough where they allow it. The rules
    /// about a host say how certain a use is, so a shader that has one stays exact.
    pub(crate) fn for_findings(self) -> Self {
        let has_host = self.project.host().feeds(self.path);
        if has_host { self } else { self.with_detail(Detail::Rough) }
    }

    /// A result that is not exact must be followed by one that is, before the host is compared.
    pub(crate) fn with_detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// Brings a build that is due up to date, with an analysis only if it uses what has changed.
    pub(crate) fn advance(&mut self, index: usize, cancel: &Cancel) -> Result<(), Cancelled> {
        self.keeps_uptake = true;
        if let Some(result) = self.results.get_mut(index).or(self.permutations.as_mut()) {
            let kept = survive(self.path.display(), || self.project.outlast(result)).flatten();
            tracing::trace!(is_kept = kept.is_some(), "build");
            if let Some(kept) = kept {
                *result = kept;
                return Ok(());
            }
        }
        self.run(index, cancel).map(drop)
    }

    /// `None` unless results are to outlast edits. Unity's cannot, since a header's pragmas make builds.
    fn new_uptake(&self) -> Option<RefCell<Uptake>> {
        let is_unity = self.builds().first().is_some_and(|it| it.options.unity_program.is_some());
        (self.keeps_uptake && !is_unity).then(RefCell::default)
    }

    /// Has the builds with a rough result run again, since hover says how certainly other shaders
    /// use a resource.
    pub(crate) fn leave_rough_builds_due(&mut self) {
        self.results
            .iter_mut()
            .filter(|it| it.is_rough && it.standing == Standing::Current)
            .for_each(|it| it.standing = Standing::Due);
    }

    pub(crate) fn run_all(
        mut self,
        cancel: &Cancel,
        mut on_analysis: impl FnMut(Variant, Analysis),
    ) -> Result<Checked, Cancelled> {
        let count = self.results.len();
        for build in self.due_builds(&None).into_iter().filter(|build| *build < count) {
            let analysis = self.run(build, cancel)?;
            if build + 1 == count {
                self.run_permutations(analysis.as_ref(), cancel)?;
            }
            analysis.into_iter().for_each(|it| on_analysis(self.variant(build).clone(), it));
        }
        Ok(self.finish())
    }

    fn find_builds(&mut self, earlier: Option<&Earlier>) {
        let Self { project, path, .. } = *self;
        self.config = project.config_of(path).for_shader(path);
        #[cfg(test)]
        super::tripwire("configuration", path);
        match project.read(path) {
            Ok(root) => {
                let builds = project.builds(&root, &self.config);
                self.damage = project.damage_around(path, &self.config);
                self.damage.extend(self.config.faults(&project.disk));
                self.results = carry_over(project, &builds, earlier);
                let is_permuted = self.role == FileRole::Shader
                    && !project.configs.ignores_files()
                    && !project.configs.skips_permutations
                    && builds.iter().any(Build::has_permutations);
                self.permutations = is_permuted.then(|| {
                    let old = earlier.and_then(|it| it.checked.permutations.as_ref());
                    match old {
                        Some(held)
                            if earlier.is_some_and(|it| matches!(it.since, Since::Nothing)) =>
                        {
                            held.clone()
                        }
                        _ => outdated(project, old.zip(earlier.map(|it| &it.since)), &None),
                    }
                });
                self.builds = Some((root, builds));
            }
            Err(error) => {
                let findings = self.config.apply_levels(Vec::from_iter(unread(path, &error)));
                self.results =
                    vec![VariantResult { findings, is_unread: true, ..VariantResult::default() }];
            }
        }
    }

    pub(crate) fn builds(&self) -> &[Build] {
        self.builds.as_ref().map_or(&[], |(_, builds)| builds)
    }

    pub(crate) fn variant(&self, build: usize) -> &Variant {
        &self.results[build].variant
    }

    /// The build of this name, or else the first.
    pub(crate) fn nearest_build(&self, wanted: &Variant) -> usize {
        self.results.iter().position(|result| result.variant == *wanted).unwrap_or(0)
    }

    /// The builds that are still to be run: `first` unless it has a rough result, then those whose
    /// findings are missed.
    pub(crate) fn due_builds(&self, first: &Variant) -> Vec<usize> {
        let (first, standing) = (self.nearest_build(first), |it: usize| self.results[it].standing);
        let mut due = Vec::from_iter(0..self.results.len());
        due.retain(|&build| standing(build) != Standing::Current);
        let is_urgent = |build: usize| build == first && !self.results[build].is_rough;
        due.sort_by_key(|&build| {
            (!is_urgent(build), standing(build) != Standing::Missed, build != first)
        });
        let permutations = self.permutations.as_ref().filter(|it| it.standing != Standing::Current);
        due.extend(permutations.map(|_| self.permutations_index()));
        due
    }

    pub(super) fn permutations_index(&self) -> usize {
        self.results.len()
    }

    fn run_permutations(
        &mut self,
        known: Option<&Analysis>,
        cancel: &Cancel,
    ) -> Result<(), Cancelled> {
        let uptake = self.new_uptake();
        if let Some((builds, result)) = self.builds.as_ref().zip(self.permutations.as_mut()) {
            let work =
                || self.project.check_permutations(builds, &self.config, known, uptake, cancel);
            *result = survive(self.path.display(), work)
                .transpose()?
                .unwrap_or_else(|| failure(self.path));
        }
        Ok(())
    }

    /// Records the build's findings. It has no analysis if that panicked or the root was not read.
    pub(crate) fn run(
        &mut self,
        index: usize,
        cancel: &Cancel,
    ) -> Result<Option<Analysis>, Cancelled> {
        if index == self.permutations_index() {
            return self.run_permutations(None, cancel).map(|()| None);
        }
        let Some((root, builds)) = &self.builds else { return Ok(None) };
        let (path, config, build) = (self.path, &self.config, &builds[index]);
        let _span = tracing::debug_span!("check", path = %path.display()).entered();
        let files = Resolver::new(self.project, root, config.include_map(), build);
        let (cache, uptake) = (&*self.project.cache, self.new_uptake());
        let environment = Environment {
            files: &files,
            cache,
            cancel,
            detail: self.detail,
            uptake: uptake.as_ref(),
        };
        let outcome = survive(path.display(), || {
            #[cfg(test)]
            super::tripwire("analysis", path);
            let mut analysis = analysis::analyze(root, self.role, &build.options, environment)?;
            if builds::misses_its_entry(build, &analysis) {
                let options = Options { profile: None, entry: None, ..build.options.clone() };
                analysis = analysis::analyze(root, self.role, &options, environment)?;
            }
            cancel.check()?;
            let (analysis, findings) = rules::judge(analysis, environment)?;
            log(&analysis, build, config);
            #[cfg(test)]
            super::tripwire("rules", path);
            Ok((conclude(&analysis, findings, build, config, &files, &self.damage), Some(analysis)))
        });
        let (result, analysis) = outcome.transpose()?.unwrap_or_else(|| (failure(path), None));
        self.results[index] = VariantResult {
            variant: build.name.clone(),
            group: build.variant.clone(),
            origin: build.origin.clone(),
            traits: Arc::new(Traits::of(&build.options)),
            inputs: share(Arc::new(files.into_inputs()), &mut self.inputs),
            footprint: share(Arc::clone(&result.footprint), &mut self.footprints),
            declarations: analysis.iter().flat_map(|it| self.project.declarations.of(it)).collect(),
            uptake: uptake.filter(|_| analysis.is_some()).map(|it| Arc::new(it.into_inner())),
            ..result
        };
        Ok(analysis)
    }

    /// Gives the configured root signatures another text, since a configuration is read only as saved.
    pub(super) fn edit_configured_signatures(
        &mut self,
        edit: impl Fn(&Location) -> Option<String>,
    ) {
        let builds = self.builds.iter_mut().flat_map(|(_, builds)| builds);
        for signature in builds.filter_map(|build| build.options.host_root_signature.as_mut()) {
            let written = signature.location.as_ref().filter(|it| it.text() == signature.text);
            if let Some(text) = written.and_then(&edit) {
                signature.text = text;
            }
        }
    }

    pub(crate) fn finish(self) -> Checked {
        Checked::new(
            self.path,
            self.role,
            self.config,
            self.results,
            self.permutations,
            self.root_lease,
        )
    }
}

fn share<T: PartialEq>(new: Arc<T>, known: &mut VecDeque<Arc<T>>) -> Arc<T> {
    if let Some(equal) = known.iter().find(|it| **it == new) {
        return Arc::clone(equal);
    }
    known.truncate(SHARED_VALUES - 1);
    known.push_front(Arc::clone(&new));
    new
}

fn conclude(
    analysis: &Analysis,
    mut findings: Vec<Finding>,
    build: &Build,
    config: &Config,
    files: &Resolver<'_>,
    damage: &[Finding],
) -> VariantResult {
    builds::weigh(&mut findings, build);
    findings.extend_from_slice(damage);
    let start = || Location::new(&analysis.root, TextRange::default());
    if build.is_last_allowed {
        let message = format!(
            "this shader has more builds than the limit of {MAX_BUILDS}, so the rest are not checked; to choose some, add `[[build]]` blocks"
        );
        findings.push(Finding::new(&SOURCE_LIMIT, start(), message));
    }
    let footprint = Footprint::of(analysis);
    let is_program = matches!(build.options.profile, Some(Profile::RootSignature(_)))
        || analysis.entries().next().is_some();
    let is_judged =
        |code: &Location| (is_program && !analysis.hides(code)).then_some(!footprint.is_partial);
    for file in files.sources() {
        findings.extend(suppress::slips(&file));
        findings.extend(suppress::idle_in(&file, is_judged));
    }
    findings.extend(options::run_together(&build.arguments).map(|error| {
        let location = config.flag_place(&error.flag).unwrap_or_else(start);
        Finding::new(&BUILD_FLAG, location, error.to_string())
    }));
    VariantResult {
        findings: sift(findings, config),
        footprint: Arc::new(footprint),
        interfaces: analysis.interfaces().cloned().collect(),
        is_program,
        is_rough: analysis.is_rough(),
        ..VariantResult::default()
    }
}

/// Says what a user needs to see why a shader was read as it was.
fn log(analysis: &Analysis, build: &Build, config: &Config) {
    let entries = analysis.entries().map(|(unit, entry)| {
        let declaration = &unit.shader.entries[entry].declaration;
        format!("{} ({})", declaration.name, declaration.stage.name())
    });
    tracing::debug!(
        configuration = ?config.files(),
        variant = build.name,
        flags = ?build.arguments,
        entry_points = ?Vec::from_iter(entries),
    );
}

/// Runs `work`, and if it panics loses only its result.
pub(crate) fn survive<T>(subject: impl Display, work: impl FnOnce() -> T) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    outcome.inspect_err(|_| tracing::error!("internal error on {subject}")).ok()
}

/// The result of an analysis that panicked. No level or comment silences its finding.
fn failure(path: &Path) -> VariantResult {
    VariantResult { findings: vec![failure_of(path)], failed: true, ..VariantResult::default() }
}

pub(super) fn failure_of(path: &Path) -> Finding {
    not_checked(&SOURCE_SYNTAX, path, "internal error; please report it")
}

/// Says in an included file that the shader around it is a [`failure`].
pub(super) fn failure_around(file: &Path, root: &Path) -> Finding {
    let root = paths::relative(root, file.parent().unwrap_or(file));
    not_checked(&SOURCE_SYNTAX, file, &format!("internal error in `{root}`; please report it"))
}

/// Says that a root file was skipped. One that has just been deleted needs no word.
fn unread(path: &Path, error: &IncludeError) -> Option<Finding> {
    let rule = match error {
        IncludeError::NotFound => return None,
        IncludeError::TooLarge => &SOURCE_LIMIT,
        _ => &BUILD_UNREAD,
    };
    Some(not_checked(rule, path, &describe(error)))
}

fn not_checked(rule: &'static Rule, path: &Path, reason: &str) -> Finding {
    let location = Location::new(&SourceFile::new(path, ""), TextRange::default());
    Finding::new(rule, location, format!("this file was not checked: {reason}"))
}
