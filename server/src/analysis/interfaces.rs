//! Makes the part of a unit that outlives it: the interface of each entry point.

use std::cell::OnceCell;
use std::sync::Arc;

use text_size::TextRange;
use typed_index_collections::TiVec;

use super::Unit;
use crate::data::Packing;
use crate::options::Options;
use crate::pipeline::{
    BufferData, BufferMember, DescriptorSummary, Numbering, PipelineLayout, Place, ResourceSummary,
    ShaderInterface, StorageFormat, UsedBinding,
};
use crate::rootsig::RootFlag;
use crate::shader::{
    Entry, EntryId, Flavor, Heap, Length, Origin, ResourceId, Use, VulkanAttributeKind,
};
use crate::source::Symbol;
use crate::target::{
    DeclaredRegister, Descriptor, DescriptorRole, DescriptorType, PlacedBy, Signatures, SpirvType,
};

impl Unit {
    pub(super) fn make_interfaces(
        &self,
        options: &Options,
    ) -> TiVec<EntryId, Arc<ShaderInterface>> {
        let implicit =
            self.shader.resources.iter_enumerated().filter(|(id, _)| self.is_implicit(*id));
        let mut implicit_names = Vec::from_iter(implicit.map(|(_, it)| Symbol::of(&it.name)));
        implicit_names.sort_unstable();
        let implicit_names = Arc::from(implicit_names);
        let summaries = Vec::from_iter(self.descriptors.iter().map(|_| OnceCell::new()));
        let unshifted_span = self.unshifted_span(options);
        let interface = |(id, entry): (EntryId, &Entry)| {
            let all = self.descriptors.iter().zip(&summaries);
            let used = all.filter(|(descriptor, _)| descriptor.use_in(&entry.usage) != Use::No);
            let descriptors = used.filter_map(|(descriptor, summary)| {
                summary
                    .get_or_init(|| self.summarize_descriptor(descriptor, options).map(Arc::new))
                    .clone()
            });
            let push_constants =
                options.toolchain.vulkan().and_then(|_| self.push_block(id, Packing::of(options)));
            let interface = self.interface(id, descriptors.collect(), &implicit_names);
            Arc::new(ShaderInterface { push_constants, unshifted_span, ..interface })
        };
        self.shader.entries.iter_enumerated().map(interface).collect()
    }

    /// With `-spirv` and no `-fvk-*-shift`, the highest register number, which shifts must clear.
    pub(crate) fn unshifted_span(&self, options: &Options) -> Option<u32> {
        options.toolchain.vulkan().filter(|flags| flags.shifts.is_empty())?;
        let numbers = self.descriptors.iter().filter_map(|descriptor| match descriptor.placed_by {
            PlacedBy::Register { number, .. } => Some(number),
            _ => None,
        });
        Some(numbers.max().unwrap_or(0))
    }

    fn interface(
        &self,
        id: EntryId,
        descriptors: Vec<Arc<DescriptorSummary>>,
        implicit_names: &Arc<[Symbol]>,
    ) -> ShaderInterface {
        let entry @ Entry { declaration, usage, .. } = &self.shader.entries[id];
        let signatures = self.direct3d.as_ref().map(|direct3d| &direct3d.signatures);
        let layout = signatures.and_then(|signatures| layout(signatures, id));
        let global = layout.as_ref().and_then(PipelineLayout::global_signature);
        ShaderInterface {
            host_layouts: Vec::new(),
            entry: declaration.name.clone(),
            stage: declaration.stage,
            stage_is_guess: declaration.stage_is_guess,
            site: self.source.site_at(declaration.name_token),
            bindings: usage.resources().into_iter().map(|it| self.binding(it, id)).collect(),
            needed_flags: needed_flags(entry),
            is_enforced: signatures.is_some_and(|signatures| signatures.applied[id].enforced)
                && global.is_some_and(|signature| signature.sure),
            layout,
            is_in_library: self.allocation_of(id).is_some_and(|allocation| allocation.is_library),
            likely_target: self.likely_flags.target,
            descriptors,
            push_constants: None,
            reads: Arc::clone(&usage.members),
            unshifted_span: None,
            implicit_names: Arc::clone(implicit_names),
        }
    }

    /// A resource under an entry point. One that it does not use has no register.
    pub(crate) fn binding(&self, resource: ResourceId, entry: EntryId) -> UsedBinding {
        let usage = &self.shader.entries[entry].usage;
        let (place, proven) = match self.allocation_of(entry) {
            Some(allocation) => {
                let (slot, proven) = allocation.needed(resource);
                (slot.map(Place::Register), proven)
            }
            None => {
                let place = self.descriptor_of(resource).and_then(|descriptor| descriptor.place);
                (place.map(Place::Binding), usage.of(resource) == Use::Certain && self.is_complete)
            }
        };
        let summary = self.summaries[resource].get_or_init(|| Arc::new(self.summarize(resource)));
        UsedBinding {
            resource: Arc::clone(summary),
            place: place.unwrap_or(Place::Unknown),
            usage: usage.of(resource),
            counter: usage.counter(resource),
            proven,
        }
    }

    fn summarize(&self, id: ResourceId) -> ResourceSummary {
        let (shader, resource, token) =
            (&self.shader, &self.shader.resources[id], self.register_token(id));
        let member = |(name_token, ty, offset): (usize, _, Option<u64>)| BufferMember {
            name: self.source.tokens.get(name_token).map_or(Symbol::of(""), |it| it.symbol),
            end: offset.zip(shader.types.measure(ty)).map(|(at, it)| at.saturating_add(it.size)),
            holds_array: shader.types.contents(ty).has_array,
        };
        let members = Vec::from_iter(shader.members(resource).into_iter().map(member));
        ResourceSummary {
            name: resource.name.clone(),
            title: self.title(id),
            type_name: shader.type_name(resource),
            name_site: self.name_location(id),
            site: self.source.site_at(token),
            spelling: self.source.spelling_elsewhere(token),
            kind: resource.ty.kind,
            compares: resource.ty.flavor == Flavor::Comparison,
            is_unbounded: resource.length == Length::Unbounded,
            is_implicit: self.is_implicit(id)
                && !self.is_bound_by_name
                && resource.origin != Origin::SamplerTexture,
            bytes: shader.buffer_size(resource),
            holds_array: members.iter().any(|it| it.holds_array),
            members,
            data: self.buffer_data(id),
            likely_width: self.likely_flags.for_size_of_buffer(shader, resource),
        }
    }

    pub(crate) fn buffer_data(&self, id: ResourceId) -> Option<BufferData> {
        let resource = &self.shader.resources[id];
        Some(BufferData {
            kind: resource.buffer_kind()?,
            layout: self.shader.data_of(&self.source, resource)?,
            name: resource.name.clone(),
            site: self.name_location(id),
            is_width_in_doubt: self
                .likely_flags
                .for_size_of_buffer(&self.shader, resource)
                .is_some(),
        })
    }

    fn storage_format(&self, descriptor: &Descriptor, ty: SpirvType) -> Option<StorageFormat> {
        let is_storage = ty.descriptor_type() == DescriptorType::StorageImage;
        let name = ty.image().filter(|it| is_storage && it.format != "Unknown")?.format;
        let global = self.shader.global_of(descriptor.resource()?);
        let stated =
            global.attribute(VulkanAttributeKind::ImageFormat).and_then(|it| it.arguments.first());
        let mut site = self.source.site_of(stated.map_or(&global.tokens, |it| &it.0).clone());
        if stated.is_none() {
            site.range = TextRange::empty(site.range.start());
        }
        Some(StorageFormat { name, site, is_stated: stated.is_some() })
    }

    /// `None` for a descriptor whose place is unknown.
    pub(crate) fn summarize_descriptor(
        &self,
        descriptor: &Descriptor,
        options: &Options,
    ) -> Option<DescriptorSummary> {
        let (source, shader) = (&self.source, &self.shader);
        let resource = descriptor.resource().map(|id| &shader.resources[id]);
        let is_whole =
            resource.is_some_and(|it| matches!(it.origin, Origin::Variable | Origin::Block));
        let token = self.descriptor_token(descriptor);
        let ty = SpirvType::of(descriptor, source, shader, options);
        Some(DescriptorSummary {
            storage_format: self.storage_format(descriptor, ty),
            name: descriptor.name.clone(),
            site: source.site_at(token),
            spelling: source.spelling_elsewhere(token),
            place: descriptor.place?,
            ty: ty.descriptor_type(),
            type_name: resource.map(|resource| shader.type_name(resource)).unwrap_or_default(),
            is_array: resource.is_none_or(|resource| resource.is_array) || descriptor.parts > 1,
            count: match (descriptor.role, resource.map(|it| it.length)) {
                (DescriptorRole::Counter(_), _) => 1,
                (_, Some(Length::Known(length))) if is_whole => length,
                _ => 1,
            },
            numbering: match (descriptor.role, descriptor.placed_by) {
                (DescriptorRole::Heap(_), _) => Numbering::Heap,
                (DescriptorRole::Counter(_), _) => Numbering::Derived,
                (_, PlacedBy::Attribute { .. }) if is_whole => Numbering::Attribute,
                (_, PlacedBy::Register { letter, number, .. }) if is_whole => {
                    Numbering::Register { letter, number }
                }
                _ => Numbering::Derived,
            },
        })
    }

    /// The token that gives a descriptor its number, or else its name. A heap has neither, so the
    /// first entry point's name stands for it.
    pub(crate) fn descriptor_token(&self, descriptor: &Descriptor) -> usize {
        match (descriptor.placed_by, descriptor.resource()) {
            (PlacedBy::Attribute { token } | PlacedBy::Register { token, .. }, _) => token,
            (_, Some(resource)) => self.shader.global_of(resource).name_token,
            (_, None) => {
                self.shader.entries.first().map_or(0, |entry| entry.declaration.name_token)
            }
        }
    }

    pub(super) fn is_implicit(&self, resource: ResourceId) -> bool {
        matches!(self.declared_register(resource), Some(DeclaredRegister::Automatic { .. }))
    }
}

fn layout(signatures: &Signatures, entry: EntryId) -> Option<PipelineLayout> {
    let applied = signatures.applied[entry];
    let [global, local] =
        [applied.global, applied.local].map(|index| signatures.all.get(index?).cloned());
    (global.is_some() || local.is_some()).then_some(PipelineLayout::Direct3d12 { global, local })
}

fn needed_flags(Entry { declaration, usage, .. }: &Entry) -> Vec<RootFlag> {
    let flags = [
        (RootFlag::AllowInputAssemblerInputLayout, declaration.reads_vertex_buffers),
        (RootFlag::CbvSrvUavHeapDirectlyIndexed, usage.heap(Heap::Resources) != Use::No),
        (RootFlag::SamplerHeapDirectlyIndexed, usage.heap(Heap::Samplers) != Use::No),
    ];
    flags.into_iter().filter_map(|(flag, is_needed)| is_needed.then_some(flag)).collect()
}
