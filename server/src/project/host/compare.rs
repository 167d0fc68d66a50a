//! Holds the shaders against the host, and against those that they run with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::data::DataCheck;
use super::members::{Programs, Running};
use super::{Focus, HostCode, Link, Pick, Pipeline, Spread, twins};
use crate::host::{HostFileKind, HostLayout};
use crate::options::Stage;
use crate::pipeline::{Fit, Given, ShaderInterface};
use crate::project::results::{check_across, wanted};
use crate::project::{Across, Checked, Project, Variant, paths, suppress, survive};
use crate::rules::host::{self as rules, Offer};
use crate::rules::{Finding, HOST_LINK, REGISTER_FEATURE_LEVEL};
use crate::source::{SourceFile, Symbol, Token, word};

const LEVEL_11_1: u32 = 0xb100;
/// Two stages whose builds make more pairs than this are not compared.
const MAX_PAIRS: usize = 256;

struct Comparison<'a> {
    project: &'a Project,
    code: &'a HostCode,
    programs: Programs<'a>,
    focus: Option<&'a Focus>,
    across: &'a mut Across,
}

impl Project {
    /// All findings that rest on more than one shader, or on the host. With a `focus`, of the latter
    /// only those that one of its files has a part in.
    pub(crate) fn compare(
        &self,
        programs: &[Arc<Checked>],
        focus: Option<&Focus>,
        spread: Spread<'_>,
    ) -> Across {
        let mut across = check_across(programs);
        let programs = Programs::new(programs);
        let mut comparison =
            Comparison { project: self, code: &self.host, programs, focus, across: &mut across };
        survive("the comparison with the host", || comparison.run(spread));
        across
    }

    /// The shaders that run with those of a focus, or under its layouts.
    pub(crate) fn partners(&self, focus: &Focus, programs: &[Arc<Checked>]) -> BTreeSet<PathBuf> {
        let (code, mut partners) = (&self.host, BTreeSet::new());
        for pipeline in &code.pipelines {
            let layouts = pipeline.layout.iter().chain(pipeline.locals.iter().flatten());
            let hosts = layouts.map(|id| code.model.layout(*id).site.file.path());
            let shaders = pipeline.links.iter().map(|link| &link.file);
            let mut files =
                hosts.chain([&*pipeline.origin]).chain(shaders.clone().map(PathBuf::as_path));
            if files.any(|file| focus.holds(file) || focus.shaders.iter().any(|it| it == file)) {
                partners.extend(shaders.cloned());
            }
        }
        if !self.configs.ignores_files() {
            let for_vulkan = programs.iter().filter(|it| it.spirv_interfaces().next().is_some());
            let alone = for_vulkan.filter(|it| focus.named.contains(&it.root));
            partners.extend(alone.flat_map(|it| self.twins_of(&it.root)));
            let (data, hosts) = (DataCheck::new(self, code), focus.named.iter());
            let hosts = hosts.filter(|it| HostFileKind::of(it).is_some());
            partners.extend(hosts.flat_map(|it| data.shaders_of(it)));
        }
        partners.retain(|file| !self.config_of(file).excludes(file));
        partners
    }
}

/// The findings that every one of the lists has.
fn common(mut lists: impl Iterator<Item = Vec<Finding>>) -> Vec<Finding> {
    let mut findings = lists.next().unwrap_or_default();
    while !findings.is_empty()
        && let Some(other) = lists.next()
    {
        findings.retain(|own| {
            other.iter().any(|it| it.location == own.location && it.key() == own.key())
        });
    }
    findings
}

impl Running<'_> {
    fn needs(&self) -> impl Iterator<Item = ShaderInterface> {
        self.candidates.iter().map(|it| rules::placed_part(it, self.stage))
    }
}

impl Comparison<'_> {
    fn run(&mut self, spread: Spread<'_>) {
        let code = self.code;
        self.add(code.faults.clone(), &[], None);
        for reading in code.readings.values() {
            let is_whole = code
                .model
                .layouts()
                .all(|(_, it)| it.gap.is_none() || it.site.file.path() != reading.file.path());
            self.add(suppress::idle_in(&reading.file, |_| Some(is_whole)), &[], None);
        }
        for (_, layout) in code.model.layouts() {
            let mut users = code.pipelines.iter().filter(|it| {
                it.layout.is_some_and(|id| std::ptr::eq(code.model.layout(id), layout))
            });
            let findings = rules::check_layout(layout);
            if !findings.is_empty() {
                let shaders =
                    Vec::from_iter(users.by_ref().flat_map(|it| &it.links).map(|link| &*link.file));
                self.add(findings, &shaders, None);
            }
        }
        for (id, command) in &code.model.commands {
            self.add(rules::check_command(code.model.layout(*id), command), &[], None);
        }
        code.pipelines.iter().for_each(|pipeline| self.check_pipeline(pipeline));
        for stages in twins::all(code, &self.programs) {
            self.check_stages(&stages, None, None);
        }
        Vec::from_iter(self.programs.all()).into_iter().for_each(|shader| self.check_level(shader));
        self.check_data(spread);
    }

    fn check_data(&mut self, spread: Spread<'_>) {
        let shaders = Vec::from_iter(self.programs.all());
        let findings = DataCheck::new(self.project, self.code).check(&shaders, spread);
        for (shader, findings) in shaders.into_iter().zip(findings) {
            for (build, finding) in findings {
                let running = Running {
                    shader,
                    variant: &build.group,
                    stage: Stage::Export,
                    candidates: Vec::new(),
                };
                let is_host = |file: &Arc<SourceFile>| {
                    file.path() != shader.root && !shader.includes(file.path())
                };
                let mut findings = wanted(vec![finding], &shader.config);
                findings.iter_mut().for_each(|finding| rules::point_at_struct(finding, is_host));
                self.add(findings, &[&shader.root], Some(&running));
            }
        }
    }

    fn check_pipeline(&mut self, pipeline: &Pipeline) {
        let (layouts, mut together) = (self.code.layouts_of(pipeline), Vec::new());
        let may_be_packed = self.code.scan.with(|it| it.packs_tightly).next().is_some();
        for link in &pipeline.links {
            let all = self.programs.running(link, pipeline.api);
            if all.is_empty() {
                self.report_missing_entry(link);
            }
            for (running, (layout, locals)) in
                all.iter().filter_map(|it| Some((it, layouts.as_ref()?)))
            {
                let findings = common(running.needs().map(|mut needs| {
                    needs
                        .push_constants
                        .iter_mut()
                        .filter(|_| may_be_packed)
                        .for_each(|it| it.members.clear());
                    self.drop_unread_constants(
                        &mut needs,
                        running.shader,
                        Offer { layout, locals },
                    );
                    rules::check_shader(Offer { layout, locals }, &needs)
                }));
                // A comment may stand on either side.
                let mut findings = wanted(findings, &running.shader.config);
                let is_host = |file: &Arc<SourceFile>| {
                    file.path() != running.shader.root && !running.shader.includes(file.path())
                };
                findings.iter_mut().for_each(|finding| rules::point_at_host(finding, is_host));
                self.add(
                    findings,
                    &[&pipeline.origin, &link.file, layout.site.file.path()],
                    Some(running),
                );
            }
            together.extend(all.into_iter().filter(|_| !link.is_alternative));
        }
        self.check_stages(&together, layouts.map(|(layout, _)| layout), Some(&pipeline.origin));
    }

    /// A host often sizes root constants by a struct whose padding is packed more tightly in C++.
    fn drop_unread_constants(
        &self,
        needs: &mut ShaderInterface,
        shader: &Checked,
        offer: Offer<'_>,
    ) {
        let is_read = |name: Symbol| {
            let files = shader.included_files().chain([&shader.root]);
            files.filter_map(|path| self.project.read(path).ok()).any(|file| {
                let is_declared =
                    |before: &Token| before.is_name() && before.symbol != word::RETURN;
                file.lexed()
                    .tokens
                    .windows(2)
                    .any(|it| it[1].symbol == name && !is_declared(&it[0]))
            })
        };
        for binding in &mut needs.bindings {
            let mut layouts = offer.locals.iter().chain([&offer.layout]);
            if layouts.any(|it| matches!(it.layout.fit(binding, needs.stage), Fit::Unsuitable(..)))
            {
                binding.resource = Arc::new(binding.resource.with_members(is_read));
            }
        }
    }

    fn report_missing_entry(&mut self, link: &Link) {
        if let (Pick::Each(Some(place)), [entry]) = (&link.pick, &link.entries[..])
            && self.programs.has(&link.file)
        {
            let shader =
                paths::relative(&link.file, place.file.path().parent().unwrap_or(&link.file));
            let message =
                format!("no build of `{shader}` for this layout has the entry point `{entry}`");
            self.add(vec![Finding::new(&HOST_LINK, place.clone(), message)], &[&link.file], None);
        }
    }

    fn check_stages(
        &mut self,
        stages: &[Running<'_>],
        layout: Option<&HostLayout>,
        origin: Option<&Path>,
    ) {
        let stages = Vec::from_iter(stages.iter().filter(|it| it.stage.is_graphics()));
        for (index, first) in stages.iter().enumerate() {
            for second in stages[index + 1..].iter().filter(|it| it.variant == first.variant) {
                if first.candidates.len() * second.candidates.len() > MAX_PAIRS {
                    continue;
                }
                let pairs = first.needs().flat_map(|a| {
                    second.needs().map(move |b| rules::check_stages([&a, &b], layout))
                });
                let parties = Vec::from_iter(
                    [&*first.shader.root, &second.shader.root].into_iter().chain(origin),
                );
                self.add(common(pairs), &parties, Some(first));
            }
        }
    }

    fn check_level(&mut self, shader: &Checked) {
        let is_hint = |it: &&Finding| it.rule == &REGISTER_FEATURE_LEVEL;
        if !shader.findings().any(|it| is_hint(&it)) {
            return;
        }
        let Some(level) = self.code.highest_level(&shader.root).filter(|it| it.value < LEVEL_11_1)
        else {
            return;
        };
        let findings =
            shader.findings().filter(is_hint).map(|hint| rules::beyond_level(hint, &level));
        self.add(findings.collect(), &[&shader.root], None);
    }

    /// `parties` are the files that the findings rest on, besides those that they point into.
    fn add(&mut self, findings: Vec<Finding>, parties: &[&Path], running: Option<&Running<'_>>) {
        const NONE: &Variant = &None;
        for finding in findings {
            let places = finding.related.iter().map(|it| &it.location).chain([&finding.location]);
            let mut files = places.map(|it| it.file.path()).chain(parties.iter().copied());
            if self.focus.is_some_and(|focus| !files.any(|file| focus.holds(file))) {
                continue;
            }
            drop(files);
            let config = running.map_or_else(
                || self.project.config_of(finding.location.file.path()),
                |it| Arc::clone(&it.shader.config),
            );
            let variants = running
                .map_or(1, |it| it.shader.variants.chunk_by(|a, b| a.group == b.group).count());
            for finding in wanted(vec![finding], &config) {
                self.across.add(finding, running.map_or(NONE, |it| it.variant), variants);
            }
        }
    }
}

impl HostCode {
    /// The highest Direct3D 11 feature level that the shader's program asks for, if every device that
    /// it makes was read.
    fn highest_level(&self, shader: &Path) -> Option<Given<u32>> {
        let mut all = Vec::new();
        for file in self.scan.devices_near(shader) {
            let reading = self.readings.get(file).filter(|it| !it.feature_levels.is_empty())?;
            if reading.file.text().contains("D3D12CreateDevice") {
                return None;
            }
            for level in &reading.feature_levels {
                all.push(Given { value: level.value?, site: level.site.clone() });
            }
        }
        all.into_iter().max_by_key(|level| level.value)
    }
}
