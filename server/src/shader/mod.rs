//! What a unit declares and what its entry points use, whatever the target.
//!
//! Invariant: what could not be read is unknown. It is never taken for zero, absent or unused.

mod data;
mod elements;
mod entry;
mod flow;
mod fold;
mod global;
mod id;
mod names;
mod packing;
mod register;
mod resource;
mod resource_type;
mod subobject;
mod types;
mod uptake;

pub(crate) use elements::Elements;
pub(crate) use entry::{EntryDeclaration, stage_in_name};
pub(crate) use flow::{Detail, Heap, Usage, Use, VaryingIndex};
pub(crate) use global::{Global, Role, VulkanAttributeKind};
pub(crate) use id::{EntryId, GlobalId, ResourceId};
pub(crate) use register::{Audience, Register, Unreadable, WrittenSlot};
pub(crate) use resource::{Member, Origin, Resource};
pub(crate) use resource_type::{Coherence, Flavor, Kind, ResourceType};
pub(crate) use subobject::{Subobject, SubobjectKind};
pub(crate) use types::{Length, Normalized, Numeric, Type, Types};
pub(crate) use uptake::Uptake;

use std::cell::RefCell;

use typed_index_collections::TiVec;

use self::names::Names;
use crate::options::Options;
use crate::preprocess::{PassageCache, Preprocessed, Problem, ProblemKind};
use crate::source::{Cancel, Cancelled};
use crate::syntax::{Declarator, Outline, ParseCache, passes};

/// What is worth keeping between threads, edits and units. It bounds its own size.
#[derive(Default)]
pub(crate) struct Cache {
    pub(crate) passages: PassageCache,
    parsed: ParseCache,
    traced: flow::FlowCache,
}

#[derive(Default)]
pub(crate) struct Shader {
    pub(crate) types: Types,
    pub(crate) globals: TiVec<GlobalId, Global>,
    pub(crate) resources: TiVec<ResourceId, Resource>,
    pub(crate) entries: TiVec<EntryId, Entry>,
    /// The entry points are compiled together and share one table.
    pub(crate) is_library: bool,
    /// Passes compile the entry points, and the effect framework then binds by name.
    pub(crate) is_effect: bool,
    /// For FXC, the token of each `register` in a function's body.
    pub(crate) local_registers: Vec<usize>,
    pub(crate) subobjects: Vec<Subobject>,
    pub(crate) problems: Vec<Problem>,
}

pub(crate) struct Entry {
    pub(crate) declaration: EntryDeclaration,
    pub(crate) usage: Usage,
    pub(crate) varying_indices: Vec<VaryingIndex>,
}

impl Shader {
    /// Without a `detail`, only the declarations are read.
    pub(crate) fn read(
        source: &Preprocessed,
        options: &Options,
        detail: Option<Detail>,
        cache: &Cache,
        cancel: &Cancel,
        uptake: Option<&RefCell<Uptake>>,
    ) -> Result<Self, Cancelled> {
        let outline = Outline::new(source, &cache.parsed);
        let mut names = Names::new(&outline, options);
        let (candidates, is_library) =
            if detail.is_some() { entry::find(&mut names) } else { (Vec::new(), false) };
        let (resources, too_large) =
            resource::collect(&mut names.globals, &names.types, source, options);
        if let Some(global) = too_large {
            let message = format!(
                "structs hold more resources than the limit of {}, so these are not checked",
                resource::MAX_LEAVES
            );
            outline.report(ProblemKind::Limit, names.globals[global].name_token, message);
        }
        cancel.check()?;
        let detail = detail.unwrap_or(Detail::Exact);
        let functions = Vec::from_iter(candidates.iter().map(|it| it.function));
        let entries =
            flow::trace(&mut names, &resources, candidates, detail, &cache.traced, cancel);
        cancel.check()?;
        if let Some(uptake) = uptake {
            let is_rough = entries.iter().all(|entry| entry.usage.is_rough);
            uptake.borrow_mut().add(&mut names, &functions, is_rough);
        }
        let is_effect = names.is_for_fxc() && !passes(source).is_empty();
        let local_registers =
            if names.is_for_fxc() { outline.local_registers() } else { Vec::new() };
        let Names { types, globals, subobjects, .. } = names;
        Ok(Self {
            types,
            globals,
            resources,
            entries: entries.into(),
            is_library,
            is_effect,
            local_registers,
            subobjects,
            problems: outline.take_problems(),
        })
    }

    pub(crate) fn global_of(&self, resource: ResourceId) -> &Global {
        &self.globals[self.resources[resource].global]
    }

    /// The type as HLSL writes it, without array dimensions.
    pub(crate) fn type_name(&self, resource: &Resource) -> String {
        match (resource.origin, resource.ty.kind) {
            (Origin::Block | Origin::Globals, Kind::TextureBuffer) => "tbuffer".to_owned(),
            (Origin::Block | Origin::Globals, _) => "cbuffer".to_owned(),
            _ => self.types.resource_name(&resource.ty),
        }
    }

    /// The name token, type and offset of each member of a constant or texture buffer.
    pub(crate) fn members(&self, resource: &Resource) -> Vec<(usize, Type, Option<u64>)> {
        let in_block = resource.members.iter().map(|member| {
            let global = &self.globals[member.global];
            (global.name_token, global.ty, member.offset)
        });
        let fields =
            if resource.ty.kind.is_block() { self.types.fields(resource.ty.element) } else { &[] };
        let offsets = self.types.field_offsets(fields);
        in_block
            .chain(
                fields
                    .iter()
                    .enumerate()
                    .filter(|(_, field)| field.name != Declarator::UNNAMED)
                    .map(|(index, field)| {
                        (field.name_token, field.ty, offsets.get(index).copied())
                    }),
            )
            .collect()
    }

    /// The globals that are marked `vk::push_constant`, each with the type of its data.
    pub(crate) fn push_constants(&self) -> impl Iterator<Item = (&Global, Type)> {
        let is_marked = |it: &&Global| it.attribute(VulkanAttributeKind::PushConstant).is_some();
        let data = |ty| self.types.resource(ty).map_or(ty, |buffer| buffer.element);
        self.globals.iter().filter(is_marked).map(move |global| (global, data(global.ty)))
    }

    /// The end of the last member of a constant or texture buffer, in bytes.
    pub(crate) fn buffer_size(&self, resource: &Resource) -> Option<u64> {
        let end =
            |member: &Member| {
                let global = &self.globals[member.global];
                Some(member.offset?.saturating_add(
                    self.types.measure(global.ty).filter(|_| !global.doubtful)?.size,
                ))
            };
        match resource.origin {
            Origin::Block | Origin::Globals => {
                resource.members.iter().try_fold(0, |size, member| Some(end(member)?.max(size)))
            }
            _ => Some(
                self.types
                    .measure(resource.ty.element)
                    .filter(|_| resource.ty.kind.is_block())?
                    .size,
            ),
        }
    }
}
