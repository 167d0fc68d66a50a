//! Fills the layout from an analysis.

use rustc_hash::{FxHashMap, FxHashSet};

use super::members;
use super::model::{
    Binding, Certainty, Dxil, Entry, Facts, Feed, HeapAccess, Layout, Member, Parameter, Place,
    PushConstants, Range, RootSignature, Spirv, SpirvImage,
};
use crate::analysis::{Analysis, Unit};
use crate::binding::Slot;
use crate::data::Packing;
use crate::options::{Stage, Toolchain};
use crate::pipeline::{self, PipelineLayout, UsedBinding};
use crate::rootsig::{Clause, ClauseSource};
use crate::shader::{
    Coherence, EntryId, Flavor, Kind, Length, Origin, Resource, ResourceId, Type, Usage, Use,
};
use crate::target::{
    DeclaredRegister, Descriptor, DescriptorRole, DxilView, Image, Signature, SpirvType, record_ids,
};

impl Layout {
    pub(super) fn of(analyses: &[(Option<String>, Analysis)]) -> Self {
        let mut entries = Vec::new();
        for (variant, analysis) in analyses {
            let views =
                analysis.entries().map(|(unit, entry)| View { analysis, unit, entry: Some(entry) });
            let without_entry =
                analysis.units.first().filter(|_| analysis.entries().next().is_none());
            let views = views.chain(without_entry.map(|unit| View { analysis, unit, entry: None }));
            entries.extend(views.map(|view| view.entry(variant.clone())));
        }
        Self { includer: None, includers: Vec::new(), entries }
    }
}

#[derive(Clone, Copy)]
struct View<'a> {
    analysis: &'a Analysis,
    unit: &'a Unit,
    entry: Option<EntryId>,
}

impl<'a> View<'a> {
    fn entry(self, variant: Option<String>) -> Entry {
        let (unit, nothing) = (self.unit, Usage::default());
        let entry = self.entry.map(|entry| &unit.shader.entries[entry]);
        let usage = entry.map_or(&nothing, |entry| &entry.usage);
        let bindings = match self.analysis.options.toolchain {
            Toolchain::Spirv(_) => unit
                .descriptors
                .iter()
                .map(|descriptor| self.descriptor(descriptor, usage))
                .collect(),
            Toolchain::Dxil | Toolchain::Fxc => {
                let is_dxil = self.analysis.options.toolchain == Toolchain::Dxil;
                let allocation =
                    self.entry.and_then(|entry| unit.allocation_of(entry)).filter(|_| is_dxil);
                let ids: FxHashMap<_, _> = allocation
                    .map(|allocation| record_ids(&unit.shader, &allocation.used))
                    .into_iter()
                    .flatten()
                    .collect();
                unit.shader
                    .resources
                    .keys()
                    .map(|resource| self.register(resource, usage, ids.get(&resource).copied()))
                    .collect()
            }
        };
        let stage = |stage: Stage| {
            if Stage::WITH_PROFILE.contains(&stage) { stage.prefix() } else { stage.name() }
        };
        let [global, local] = self.signatures();
        Entry {
            name: entry.map(|entry| entry.declaration.name.clone()),
            stage: entry.map(|entry| stage(entry.declaration.stage)),
            compiler: self.analysis.options.toolchain.compiler_name().to_lowercase(),
            model: self.has_profile().then(|| unit.model.suffix()),
            variant,
            bindings,
            push_constants: self.push_constants(),
            heap_accesses: self.heap_accesses(usage),
            root_signature: global.map(root_signature),
            local_root_signature: local.map(root_signature),
        }
    }

    fn push_constants(self) -> Vec<PushConstants> {
        let (shader, packing) = (&self.unit.shader, Packing::of(&self.analysis.options));
        let blocks = shader.push_constants().filter(|_| packing != Packing::Direct3d);
        let blocks = blocks.map(|(global, block)| {
            let data = self.unit.pushed_data(global, block);
            PushConstants {
                name: global.name.clone(),
                type_name: shader.types.name(block),
                size: data.as_ref().and_then(|it| it.end(packing)),
                members: data.map(|it| members::tree(&it, packing)).unwrap_or_default(),
            }
        });
        blocks.collect()
    }

    fn heap_accesses(self, usage: &Usage) -> Vec<HeapAccess> {
        let accesses = usage.heap_accesses.iter().map(|access| {
            let site = self.unit.source.site_at(access.token);
            HeapAccess {
                heap: access.heap.name(),
                file: site.file.path().file_name().unwrap_or_default().display().to_string(),
                line: site.file.lines().line_col(site.range.start()).line + 1,
                type_name: access.ty.clone(),
                certainty: certainty(access.level),
            }
        });
        accesses.collect()
    }

    fn has_profile(self) -> bool {
        self.analysis.options.profile.is_some() || self.analysis.options.is_effect
    }

    /// The global and the local one.
    fn signatures(self) -> [Option<&'a Signature>; 2] {
        match (self.entry, self.layout()) {
            (None, _) => [self.unit.signatures().next(), None],
            (_, Some(layout)) => [layout.global_signature(), layout.local_signature()],
            (_, None) => [None, None],
        }
    }

    fn layout(self) -> Option<&'a PipelineLayout> {
        self.unit.interfaces[self.entry?].layout.as_ref()
    }

    fn register(self, index: ResourceId, usage: &Usage, id: Option<u32>) -> Binding {
        let (resource, declared_register, slot) = (
            &self.unit.shader.resources[index],
            self.unit.declared_register(index).unwrap_or(DeclaredRegister::Unknown),
            self.unit.slot(index, self.entry),
        );
        let (space, register) = match (slot, declared_register) {
            (Some(slot), _) | (_, DeclaredRegister::Overflow { first: slot, .. }) => {
                (slot.space, Some(slot.range.lower()))
            }
            (_, DeclaredRegister::Automatic { space }) => (space, None),
            _ => (0, None),
        };
        let place = Place::Direct3d {
            class: resource.ty.class().letter(),
            space,
            register,
            count: count(resource),
            implicit: matches!(declared_register, DeclaredRegister::Automatic { .. }),
            unknown: declared_register == DeclaredRegister::Unknown
                || resource.length == Length::Unknown,
            root_parameter: slot.and_then(|slot| self.feed(index, slot)),
            dxil: id.map(|id| self.dxil(index, id, slot, usage)),
        };
        let level = usage.of(index);
        Binding {
            name: resource.name.clone(),
            place,
            used: level != Use::No,
            certainty: certainty(level),
            facts: Some(self.facts(index, usage)),
        }
    }

    fn feed(self, resource: ResourceId, slot: Slot) -> Option<Feed> {
        let (layout, entry) = (self.layout()?, self.entry?);
        let place = pipeline::Place::Register(slot);
        let binding = UsedBinding { place, ..self.unit.binding(resource, entry) };
        let feed = layout.fit(&binding, self.unit.interfaces[entry].stage).feed()?;
        let before = u64::from(feed.registers_before(slot));
        Some(Feed {
            index: feed.clause().parameter(),
            table_offset: table_offset(feed.clause()).map(|offset| offset + before),
            local: feed.is_local,
            description: format!(
                "{}{}",
                if feed.is_local { "local " } else { "" },
                feed.position(slot)
            ),
        })
    }

    fn dxil(self, index: ResourceId, id: u32, slot: Option<Slot>, usage: &Usage) -> Dxil {
        let (unit, resource) = (self.unit, &self.unit.shader.resources[index]);
        let in_library = self
            .entry
            .and_then(|entry| unit.allocation_of(entry))
            .is_some_and(|allocation| allocation.is_library);
        let view = DxilView::of(
            &unit.shader,
            resource,
            unit.model,
            in_library,
            usage.counter(index) != Use::No,
        );
        let res_bind = |Slot { range, space, .. }| {
            [
                range.lower().into(),
                if range.is_unbounded() { -1 } else { range.upper().into() },
                space.into(),
                view.class.into(),
            ]
        };
        Dxil {
            id,
            class: view.class,
            kind: resource.ty.kind as u8,
            component_type: view.component_type,
            operation: view.operation.0,
            opcode: view.operation.1,
            res_bind: slot.map(res_bind),
            properties: view.properties,
            load_types: view.load_types,
        }
    }

    fn descriptor(self, descriptor: &Descriptor, usage: &Usage) -> Binding {
        let (shader, options) = (&self.unit.shader, &self.analysis.options);
        let ty = SpirvType::of(descriptor, &self.unit.source, shader, options);
        let image = ty.image().map(
            |Image { dimension, depth, arrayed, multisampled, sampled, format, .. }| SpirvImage {
                dimension: dimension.name(),
                depth,
                arrayed,
                multisampled,
                sampled,
                format,
            },
        );
        let resource = descriptor.resource().map(|resource| &shader.resources[resource]);
        let place = Place::Vulkan {
            set: descriptor.place.map(|place| place.set),
            binding: descriptor.place.map(|place| place.binding),
            descriptor_type: format!("VK_DESCRIPTOR_TYPE_{}", ty.descriptor_type().name()),
            descriptor_count: resource.and_then(count).map(|count| count * descriptor.parts),
            spirv: Spirv {
                type_name: ty.to_string(),
                storage_class: ty.storage_class(),
                writable: ty.is_writable(),
                image,
            },
        };
        let preserves = options.unoptimized || options.preserves_bindings();
        let is_kept = preserves
            && self.entry.is_some()
            && resource.is_some_and(|resource| !matches!(resource.origin, Origin::Leaf { .. }));
        let (level, own) = (
            descriptor.use_in(usage),
            descriptor
                .resource()
                .filter(|_| !matches!(descriptor.role, DescriptorRole::Counter(_))),
        );
        let facts = own.map(|resource| self.facts(resource, usage));
        Binding {
            name: descriptor.name.clone(),
            place,
            used: level != Use::No || is_kept,
            certainty: certainty(level),
            facts,
        }
    }

    fn facts(self, index: ResourceId, usage: &Usage) -> Facts {
        let (shader, resource) = (&self.unit.shader, &self.unit.shader.resources[index]);
        let (ty, packing) = (resource.ty, Packing::of(&self.analysis.options));
        let (data, is_structured) =
            (self.unit.buffer_data(index), ty.kind == Kind::StructuredBuffer);
        let packed = data.as_ref().map(|it| it.packed(packing)).filter(|it| it.is_whole());
        let measure = shader.types.measure(ty.element).filter(|_| is_structured);
        let mut members = data.as_ref().map(|it| members::tree(it, packing)).unwrap_or_default();
        let known = FxHashSet::from_iter(members.iter().map(|it| it.name.clone()));
        let unplaced = shader.members(resource).into_iter().map(|(token, ty, _)| Member {
            name: self.unit.source.text_at(token).into_owned(),
            type_name: shader.types.name(ty),
            ..Member::default()
        });
        members.extend(unplaced.filter(|it| packed.is_none() && !known.contains(&it.name)));
        Facts {
            type_name: shader.type_name(resource),
            kind: kind_name(ty.kind),
            element_type: Some(ty.element)
                .filter(|element| *element != Type::Unknown)
                .map(|element| shader.types.name(element)),
            element_count: ty.kind.is_typed().then(|| shader.types.contents(ty.element).numbers),
            sample_count: ty.kind.is_multisampled().then_some(ty.parameter),
            feedback_type: ty.kind.is_feedback().then_some(if ty.parameter == 0 {
                "MIN_MIP"
            } else {
                "MIP_REGION_USED"
            }),
            sampler_type: (ty.kind == Kind::Sampler)
                .then_some(if ty.flavor == Flavor::Comparison { "comparison" } else { "default" }),
            rasterizer_ordered: ty.flavor == Flavor::RasterizerOrdered,
            coherence: ty.coherence.map(|coherence| {
                if coherence == Coherence::Global { "globallycoherent" } else { "reordercoherent" }
            }),
            stride: packed.as_ref().filter(|_| is_structured).map(|it| it.size),
            alignment: measure.filter(|_| packing == Packing::Direct3d).map(|it| it.alignment),
            counter: match (usage.increments(index), usage.decrements(index)) {
                (Use::No, Use::No) => None,
                (_, Use::No) => Some("increment"),
                (Use::No, _) => Some("decrement"),
                _ => Some("both"),
            },
            size: packed.filter(|_| !is_structured).map(|it| it.size),
            members,
        }
    }
}

fn certainty(level: Use) -> Certainty {
    match level {
        Use::No => Certainty::No,
        Use::Possible => Certainty::Possible,
        Use::Certain => Certainty::Certain,
    }
}

/// Spelled out, so that renaming a kind cannot change the JSON.
fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Texture1D => "Texture1D",
        Kind::Texture2D => "Texture2D",
        Kind::Texture2DMS => "Texture2DMS",
        Kind::Texture3D => "Texture3D",
        Kind::TextureCube => "TextureCube",
        Kind::Texture1DArray => "Texture1DArray",
        Kind::Texture2DArray => "Texture2DArray",
        Kind::Texture2DMSArray => "Texture2DMSArray",
        Kind::TextureCubeArray => "TextureCubeArray",
        Kind::TypedBuffer => "TypedBuffer",
        Kind::RawBuffer => "RawBuffer",
        Kind::StructuredBuffer => "StructuredBuffer",
        Kind::ConstantBuffer => "ConstantBuffer",
        Kind::Sampler => "Sampler",
        Kind::TextureBuffer => "TextureBuffer",
        Kind::AccelerationStructure => "AccelerationStructure",
        Kind::FeedbackTexture2D => "FeedbackTexture2D",
        Kind::FeedbackTexture2DArray => "FeedbackTexture2DArray",
        Kind::SubpassInput => "SubpassInput",
        Kind::SubpassInputMS => "SubpassInputMS",
    }
}

fn count(resource: &Resource) -> Option<u32> {
    if let Length::Known(length) = resource.length { Some(length) } else { None }
}

fn table_offset(clause: &Clause) -> Option<u64> {
    if let ClauseSource::Table { offset, .. } = clause.source { offset } else { None }
}

fn root_signature(Signature { parsed, .. }: &Signature) -> RootSignature {
    let range = |clause: &Clause| {
        let slot @ Slot { class, space, range } = clause.slot;
        Range {
            class: class.letter(),
            space,
            register: range.lower(),
            count: range.count().get(),
            table_offset: table_offset(clause),
            slot,
        }
    };
    let parameters = parsed.parameters.iter().enumerate().map(|(index, parameter)| Parameter {
        index,
        kind: parameter.label(),
        visibility: parameter.visibility.name(),
        cost: parameter.cost(),
        ranges: parsed.clauses[parameter.clauses.clone()].iter().map(range).collect(),
    });
    let static_samplers = parsed.clauses.iter().filter(|clause| clause.parameter().is_none());
    RootSignature {
        cost: parsed.cost(),
        parameters: parameters.collect(),
        static_samplers: static_samplers.map(range).collect(),
    }
}
