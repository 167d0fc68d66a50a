//! Finds the entry points, among all builds of a file, that a link stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{HostCode, Link, Pick, twins};
use crate::data::Packing;
use crate::host::{Api, HostLayout, best};
use crate::options::{Options, Stage};
use crate::pipeline::ShaderInterface;
use crate::project::results::VariantResult;
use crate::project::{Checked, Variant};

/// What tells a build from the others of its file, to a link.
#[derive(Default)]
pub(in crate::project) struct Traits {
    defines: Vec<(String, String)>,
    pub(super) is_spirv: bool,
    pub(super) packing: Packing,
}

impl Traits {
    pub(in crate::project) fn of(options: &Options) -> Self {
        Self {
            defines: options.defines.clone(),
            is_spirv: options.toolchain.vulkan().is_some(),
            packing: Packing::of(options),
        }
    }

    pub(super) fn defines_all(&self, wanted: &[(String, String)]) -> bool {
        wanted.iter().all(|it| self.defines.contains(it))
    }
}

/// An entry point of a pipeline.
pub(super) struct Running<'a> {
    pub(super) shader: &'a Checked,
    pub(super) variant: &'a Variant,
    pub(super) stage: Stage,
    /// What it needs in each build that may be the one meant. There is at least one.
    pub(super) candidates: Vec<&'a ShaderInterface>,
}

/// The results of shaders, by their files.
pub(super) struct Programs<'a>(BTreeMap<&'a Path, &'a Checked>);

impl<'a> Programs<'a> {
    pub(super) fn new(programs: &'a [Arc<Checked>]) -> Self {
        Self(programs.iter().map(|it| (it.root.as_path(), &**it)).collect())
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &'a Checked> {
        self.0.values().copied()
    }

    pub(super) fn has(&self, file: &Path) -> bool {
        self.0.contains_key(file)
    }

    pub(super) fn running(&self, link: &Link, api: Api) -> Vec<Running<'a>> {
        let Some(&shader) = self.0.get(link.file.as_path()) else { return Vec::new() };
        let has_spirv = shader.variants.iter().any(|it| it.traits.is_spirv);
        let builds = shader
            .variants
            .iter()
            .filter(|it| it.traits.is_spirv == (api == Api::Vulkan && has_spirv));
        let all = Vec::from_iter(
            builds.flat_map(|build| build.interfaces.iter().map(move |it| (build, &**it))),
        );
        let meant = link.entry_points(&Vec::from_iter(all.iter().map(|(_, it)| *it)));
        let mut groups = BTreeMap::<_, Vec<(&VariantResult, &ShaderInterface)>>::new();
        for (index, (build, interface)) in all.into_iter().enumerate() {
            if meant.contains(&*interface.entry) && link.suits(interface) {
                let apart = matches!(link.pick, Pick::Each(_)).then_some(index);
                let stage = link.stage.unwrap_or(interface.stage);
                groups
                    .entry((&build.group, &interface.entry, stage, apart))
                    .or_default()
                    .push((build, interface));
            }
        }
        let running = groups.into_iter().map(|((variant, _, stage, _), mut builds)| {
            if let Pick::Defining(wanted) = &link.pick {
                builds = best(builds, |(build, _)| {
                    let fewest = std::cmp::Reverse(build.traits.defines.len());
                    build.traits.defines_all(wanted).then_some(fewest)
                });
            }
            Running {
                shader,
                variant,
                stage,
                candidates: builds.into_iter().map(|(_, it)| it).collect(),
            }
        });
        running.collect()
    }
}

impl Link {
    pub(super) fn suits(&self, interface: &ShaderInterface) -> bool {
        match (self.stage, &self.pick) {
            (Some(stage), _) => interface.stage == stage || interface.stage_is_guess,
            (None, Pick::Each(_)) => interface.stage != Stage::Export,
            (None, _) => interface.stage.is_ray_tracing() || interface.stage == Stage::Node,
        }
    }

    /// The names of those that it means, among all that its file has.
    pub(super) fn entry_points<'a>(&self, all: &[&'a ShaderInterface]) -> BTreeSet<&'a str> {
        let names = |is_wanted: &dyn Fn(&ShaderInterface) -> bool| {
            BTreeSet::from_iter(
                all.iter().filter(|it| self.suits(it) && is_wanted(it)).map(|it| &*it.entry),
            )
        };
        let is_named = |it: &ShaderInterface| self.entries.contains(&it.entry);
        let Some(stage) = self.stage else {
            return names(&|it| self.entries.is_empty() || is_named(it));
        };
        let named = names(&is_named);
        // A flag can rename the entry point of a SPIR-V module to `main`.
        if !named.is_empty() || self.entries.iter().any(|it| it != "main") {
            return named;
        }
        let ways = [names(&|it| it.stage == stage), names(&|it| it.entry == "main")];
        ways.into_iter().find(|it| it.len() == 1).unwrap_or_default()
    }
}

/// A shader as `pipelines` lists it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Member {
    pub(crate) file: PathBuf,
    pub(crate) stage: Option<Stage>,
    /// `None` if the file is known, but not which of its entry points is meant.
    pub(crate) entry: Option<String>,
}

/// A layout with all its shaders, or shaders that run together under an unknown one.
pub(crate) struct Listed<'a> {
    pub(crate) api: Api,
    pub(crate) layout: Option<&'a HostLayout>,
    pub(crate) members: BTreeSet<Member>,
}

impl Member {
    fn of(running: &Running<'_>) -> Self {
        let entry = Some(running.candidates[0].entry.clone());
        Self { file: running.shader.root.clone(), stage: Some(running.stage), entry }
    }
}

impl HostCode {
    /// Every layout in the order of its place, and then the pipelines that have none.
    pub(crate) fn list(&self, programs: &[Arc<Checked>]) -> Vec<Listed<'_>> {
        let programs = Programs::new(programs);
        let listed = |(id, it): (_, _)| {
            (id, Listed { api: HostLayout::api(it), layout: Some(it), members: BTreeSet::new() })
        };
        let (mut layouts, mut others) =
            (BTreeMap::from_iter(self.model.layouts().map(listed)), Vec::<Listed<'_>>::new());
        let mut add_other = |api, members: BTreeSet<Member>| {
            if members.len() > 1 && others.iter().all(|it| it.members != members) {
                others.push(Listed { api, layout: None, members });
            }
        };
        for pipeline in &self.pipelines {
            let members = BTreeSet::from_iter(pipeline.links.iter().flat_map(|link| {
                let found =
                    Vec::from_iter(programs.running(link, pipeline.api).iter().map(Member::of));
                let bare = found.is_empty().then(|| Member {
                    file: link.file.clone(),
                    stage: link.stage,
                    entry: None,
                });
                found.into_iter().chain(bare)
            }));
            for id in pipeline.layout.iter().chain(pipeline.locals.iter().flatten()) {
                layouts.entry(*id).and_modify(|it| it.members.extend(members.iter().cloned()));
            }
            if pipeline.layout.is_none() {
                add_other(pipeline.api, members);
            }
        }
        for stages in twins::all(self, &programs) {
            add_other(Api::Vulkan, stages.iter().map(Member::of).collect());
        }
        let mut layouts = Vec::from_iter(layouts.into_values());
        layouts.sort_by_key(|it| it.layout.map(|it| (it.site.file.path(), it.site.range.start())));
        layouts.into_iter().chain(others).collect()
    }

    /// How many entry points of the `wanted` shaders were held against no layout, and how many there are.
    pub(crate) fn count_unchecked(
        &self,
        programs: &[Arc<Checked>],
        wanted: impl Fn(&Path) -> bool,
    ) -> (usize, usize) {
        let programs = Programs::new(programs);
        let mut is_checked = BTreeMap::<_, bool>::new();
        for shader in programs.all().filter(|it| wanted(&it.root)) {
            for interface in shader
                .variants
                .iter()
                .flat_map(|it| &it.interfaces)
                .filter(|it| it.stage != Stage::Export)
            {
                *is_checked.entry((&shader.root, &interface.entry)).or_default() |=
                    interface.layout.is_some();
            }
        }
        for pipeline in &self.pipelines {
            let Some((layout, locals)) = self.layouts_of(pipeline) else { continue };
            if locals.into_iter().chain([layout]).all(|it| it.gap.is_none()) {
                for it in
                    pipeline.links.iter().flat_map(|link| programs.running(link, pipeline.api))
                {
                    is_checked
                        .entry((&it.shader.root, &it.candidates[0].entry))
                        .and_modify(|it| *it = true);
                }
            }
        }
        (is_checked.values().filter(|it| !**it).count(), is_checked.len())
    }
}

impl Checked {
    /// Its entry points under `-spirv`, each with its variant.
    pub(super) fn spirv_interfaces(&self) -> impl Iterator<Item = (&Variant, &ShaderInterface)> {
        let builds = self.variants.iter().filter(|it| it.traits.is_spirv);
        builds.flat_map(|build| build.interfaces.iter().map(move |it| (&build.group, &**it)))
    }
}
