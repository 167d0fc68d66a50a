//! One preprocessed text with its declarations, entry points and bindings.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use typed_index_collections::TiVec;

use super::likely_flags::LikelyFlags;
use super::lookup::Indices;
use super::{Environment, FileRole};
use crate::binding::{Audience, Claim, Slot, first_overlaps};
use crate::options::{Engine, Options, Profile, ShaderModel, Stage, Toolchain};
use crate::pipeline::{ResourceSummary, ShaderInterface};
use crate::preprocess::{Preprocessed, Problem, preprocess};
use crate::shader::{Entry, EntryId, Flavor, Origin, ResourceId, Shader, Type, Use};
use crate::source::{Cancelled, Location, SourceFile};
use crate::target::{
    self, Allocation, DeclaredRegister, Descriptor, Direct3d, FxcTarget, Signature,
};

pub(crate) struct Unit {
    pub(crate) source: Preprocessed,
    pub(crate) shader: Shader,
    pub(crate) model: ShaderModel,
    /// `None` with `-spirv`.
    pub(crate) direct3d: Option<Direct3d>,
    /// Without `-spirv`, only what `vk::binding` places.
    pub(crate) descriptors: Vec<Descriptor>,
    pub(crate) interfaces: TiVec<EntryId, Arc<ShaderInterface>>,
    pub(crate) likely_flags: LikelyFlags,
    /// Whether every declaration was read, so that what is absent here is absent for DXC too.
    pub(crate) is_complete: bool,
    /// The host finds resources by reflection, as with an effect or in Unity.
    pub(super) is_bound_by_name: bool,
    pub(super) summaries: TiVec<ResourceId, OnceLock<Arc<ResourceSummary>>>,
    pub(super) indices: Indices,
}

impl Unit {
    /// With `only`, the entry points of other stages are left out.
    pub(super) fn new(
        source: Preprocessed,
        role: FileRole,
        only: Option<Stage>,
        options: &Options,
        environment: Environment<'_>,
    ) -> Result<Self, Cancelled> {
        let mut shader = match options.profile {
            Some(Profile::RootSignature(_)) => Shader::default(),
            _ => Shader::read(
                &source,
                options,
                (role == FileRole::Shader).then_some(environment.detail),
                environment.cache,
                environment.cancel,
                environment.uptake,
            )?,
        };
        shader.entries.retain(|entry| {
            only.is_none_or(|stage| stage.prefix() == entry.declaration.stage.prefix())
        });
        let is_complete = is_complete(&source, &shader);
        let direct3d = match options.toolchain {
            Toolchain::Dxil => Some(Direct3d::for_dxil(&source, &shader, options, is_complete)),
            Toolchain::Spirv(_) => None,
            Toolchain::Fxc => Some(Direct3d::for_fxc(&source, &shader, options, is_complete)),
        };
        let fxc = direct3d.as_ref().and_then(|direct3d| direct3d.fxc);
        let mut unit = Self {
            model: fxc.map_or_else(|| model(&shader, options), |target| target.model),
            direct3d,
            descriptors: target::descriptors(&shader, options),
            interfaces: TiVec::new(),
            likely_flags: LikelyFlags::new(&source, &shader, options),
            is_complete,
            is_bound_by_name: shader.is_effect || options.engine == Engine::Unity,
            summaries: shader.resources.iter().map(|_| OnceLock::new()).collect(),
            indices: Indices::default(),
            source,
            shader,
        };
        unit.interfaces = unit.make_interfaces(options);
        Ok(unit)
    }

    pub(super) fn preprocess(
        root: &Arc<SourceFile>,
        stage: Stage,
        options: &Options,
        environment: Environment<'_>,
    ) -> Result<Preprocessed, Cancelled> {
        let inferred = if stage.is_library_only() {
            Profile::Library(ShaderModel::DEFAULT)
        } else {
            Profile::Shader(stage, ShaderModel::DEFAULT)
        };
        preprocess(
            root,
            options,
            options.profile.unwrap_or(inferred),
            environment.files,
            &environment.cache.passages,
            environment.cancel,
        )
    }

    pub(crate) fn problems(&self) -> impl Iterator<Item = &Problem> {
        let in_signatures = self.direct3d.iter().flat_map(|it| &it.signatures.problems);
        self.source.problems.iter().chain(&self.shader.problems).chain(in_signatures)
    }

    /// `None` for DXC.
    pub(crate) fn fxc(&self) -> Option<FxcTarget> {
        self.direct3d.as_ref()?.fxc
    }

    /// The registers that a resource may take under FXC's limits, in every entry point that uses it,
    /// or in all if none does. `None` where there is no limit.
    pub(crate) fn usable_registers(&self, id: ResourceId) -> Option<Range<u32>> {
        let (target, resource) = (self.fxc()?, &self.shader.resources[id]);
        let is_used_by = |entry: &Entry| entry.usage.of(id) != Use::No;
        let is_used = self.shader.entries.iter().any(is_used_by);
        let entries = self.shader.entries.iter().filter(|entry| !is_used || is_used_by(entry));
        let ranges = entries.filter_map(|Entry { declaration, .. }| {
            let first = target.first_slot(resource.ty.class(), declaration);
            Some(first..target.slots_for(resource, declaration.stage)?)
        });
        ranges
            .reduce(|all, one| all.start.max(one.start)..all.end.min(one.end))
            .or_else(|| Some(0..target.slots_for(resource, Stage::Compute)?))
    }

    pub(crate) fn declared_register(&self, resource: ResourceId) -> Option<DeclaredRegister> {
        Some(self.direct3d.as_ref()?.declared[resource])
    }

    /// The resources that some entry point uses under Direct3D.
    fn used(&self) -> BTreeSet<ResourceId> {
        let allocations = self.direct3d.iter().flat_map(|direct3d| &direct3d.allocations);
        allocations.flat_map(|it| &it.used).copied().collect()
    }

    pub(crate) fn uses_implicit_register(&self) -> bool {
        self.used().into_iter().any(|resource| self.is_implicit(resource))
    }

    /// Whether two used resources name one register, be it for different entry points.
    pub(crate) fn uses_a_register_twice(&self) -> bool {
        let slots = self.used().into_iter().filter_map(|it| self.declared_register(it)?.slot());
        let claims = Vec::from_iter(slots.map(|slot| Claim { slot, audience: Audience::ALL }));
        !first_overlaps(&claims).is_empty()
    }

    pub(crate) fn allocation_of(&self, entry: EntryId) -> Option<&Allocation> {
        self.direct3d.as_ref()?.allocation_of(entry)
    }

    /// The registers that a resource has under an entry point, or that it names if that does not use it.
    pub(crate) fn slot(&self, resource: ResourceId, entry: Option<EntryId>) -> Option<Slot> {
        entry
            .and_then(|entry| self.allocation_of(entry)?.slot(resource))
            .or_else(|| self.declared_register(resource)?.slot())
    }

    /// Every root signature that the unit writes or is configured with.
    pub(crate) fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.direct3d.iter().flat_map(|direct3d| &direct3d.signatures.all).map(Arc::as_ref)
    }

    pub(crate) fn name_location(&self, resource: ResourceId) -> Location {
        self.source.site_at(self.shader.global_of(resource).name_token)
    }

    /// The token of a resource's register, or else that of its name.
    pub(crate) fn register_token(&self, resource: ResourceId) -> usize {
        self.declared_register(resource)
            .and_then(DeclaredRegister::token)
            .unwrap_or(self.shader.global_of(resource).name_token)
    }

    /// How a message names a resource.
    pub(crate) fn title(&self, resource: ResourceId) -> String {
        match &self.shader.resources[resource] {
            implicit if implicit.origin == Origin::Globals => {
                format!(
                    "`{}`, which holds `{}`,",
                    implicit.name,
                    self.shader.global_of(resource).name
                )
            }
            texture if texture.origin == Origin::SamplerTexture => {
                format!("the texture behind `{}`", texture.name)
            }
            named => format!("`{}`", named.name),
        }
    }
}

fn is_complete(source: &Preprocessed, shader: &Shader) -> bool {
    let is_known = |ty: Type| shader.types.innermost(ty).0 != Type::Unknown;
    source.problems.is_empty()
        && shader.problems.is_empty()
        && shader.globals.iter().all(|global| is_known(global.ty))
}

/// The model of `-T`, or else the default or the later one that the text needs.
fn model(shader: &Shader, options: &Options) -> ShaderModel {
    match options.profile {
        Some(Profile::Shader(_, model) | Profile::Library(model)) => model,
        _ if shader.entries.iter().any(|entry| entry.declaration.stage == Stage::Node) => {
            ShaderModel::new(6, 8)
        }
        _ if shader.resources.iter().any(|resource| {
            resource.ty.kind.is_multisampled() && resource.ty.flavor == Flavor::Writable
        }) =>
        {
            ShaderModel::new(6, 7)
        }
        _ => ShaderModel::DEFAULT,
    }
}
