//! Joins the readings of all files: finds the handles that one function leaves for another, and
//! keeps each layout and pipeline once.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reading::{
    Api, Bytecode, Content, Draft, DraftPipeline, Handle, Reading, Remarks, Resource, Slot,
    SupplyPlace,
};
use crate::options::{RootSignatureVersion, Stage};
use crate::pipeline::{Command, Given, PipelineLayout, SetLayouts};
use crate::preprocess::JoinedText;
use crate::rootsig::{RootSignature, Scope};
use crate::source::{Location, Symbol};
use crate::target::{Signature, SignatureOrigin};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LayoutId(usize);

/// All that the host code of a workspace is known to make.
#[derive(Default)]
pub(crate) struct Host {
    layouts: Vec<HostLayout>,
    pub(crate) pipelines: Vec<HostPipeline>,
    pub(crate) commands: Vec<(LayoutId, Command)>,
    pub(crate) supplies: Vec<Supply>,
}

/// A resource that the host hands to shaders. What is unknown is `None`.
pub(crate) struct Supply {
    /// The file whose functions do so.
    pub(crate) file: std::path::PathBuf,
    pub(crate) place: SupplyPlace,
    pub(crate) resource: Option<Resource>,
    /// The `{` of the one struct that the buffer is filled from.
    pub(crate) contents: Option<Location>,
    pub(crate) shader: Option<Bytecode>,
}

pub(crate) struct HostLayout {
    /// Where it is finished, at the caller of any helper.
    pub(crate) site: Location,
    pub(crate) layout: PipelineLayout,
    /// The first thing that was not understood. Nothing is judged by a layout that has one.
    pub(crate) gap: Option<Location>,
    pub(crate) remarks: Remarks,
    /// The variables and fields that hold its handle.
    pub(crate) names: Vec<Symbol>,
    /// It is only a helper, run without a caller.
    is_generic: bool,
}

#[derive(PartialEq)]
pub(crate) struct HostPipeline {
    /// The file whose functions make it, which tells among namesakes which shaders are meant.
    pub(crate) file: std::path::PathBuf,
    pub(crate) api: Api,
    pub(crate) layout: Option<LayoutId>,
    /// The local root signatures of a state object. `None` if one of them is unknown.
    pub(crate) locals: Option<Vec<LayoutId>>,
    pub(crate) shaders: Vec<HostShader>,
}

#[derive(PartialEq)]
pub(crate) struct HostShader {
    pub(crate) code: Bytecode,
    /// A library has none.
    pub(crate) stage: Option<Stage>,
    /// Empty for all, or where the bytecode has just one.
    pub(crate) entries: Vec<String>,
    /// It is one of several for its stage, and so need not run with the other shaders.
    pub(crate) is_alternative: bool,
}

/// A handle, and the reading that its indices refer to.
type Held<'a> = (usize, &'a Handle);

struct Assembler<'a> {
    readings: &'a [Arc<Reading>],
    stores: FxHashMap<Slot, Vec<Held<'a>>>,
    ids: FxHashMap<(usize, usize), LayoutId>,
    host: Host,
}

impl Host {
    pub(crate) fn assemble(readings: &[Arc<Reading>]) -> Self {
        let mut assembler = Assembler {
            readings,
            stores: FxHashMap::default(),
            ids: FxHashMap::default(),
            host: Self::default(),
        };
        for (number, reading) in readings.iter().enumerate() {
            for (slot, handle) in &reading.stores {
                assembler.stores.entry(*slot).or_default().push((number, handle));
            }
        }
        assembler.layouts();
        for (number, reading) in readings.iter().enumerate() {
            reading.pipelines.iter().for_each(|pipeline| assembler.pipeline(number, pipeline));
            for (handle, command) in &reading.commands {
                let layout = assembler.layout_of((number, handle));
                assembler.host.commands.extend(layout.map(|layout| (layout, command.clone())));
            }
        }
        assembler.supplies();
        assembler.host
    }

    pub(crate) fn layout(&self, id: LayoutId) -> &HostLayout {
        &self.layouts[id.0]
    }

    pub(crate) fn layouts(&self) -> impl Iterator<Item = (LayoutId, &HostLayout)> {
        self.layouts
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.is_generic)
            .map(|(index, it)| (LayoutId(index), it))
    }
}

impl HostLayout {
    pub(crate) fn api(&self) -> Api {
        match self.layout {
            PipelineLayout::Direct3d12 { .. } => Api::Direct3d12,
            PipelineLayout::Vulkan(_) => Api::Vulkan,
        }
    }
}

fn place_key(site: &Location) -> (&std::path::Path, u32, u32) {
    (site.file.path(), site.range.start().into(), site.range.end().into())
}

impl<'a> Assembler<'a> {
    /// What a stored handle may be. What the same file leaves there comes before what others do.
    fn resolve(&self, (reading, handle): Held<'a>) -> Vec<Held<'a>> {
        let Handle::Stored(slots) = handle else { return vec![(reading, handle)] };
        let mut all =
            slots.iter().find_map(|slot| self.stores.get(slot)).cloned().unwrap_or_default();
        if all.iter().any(|(writer, _)| *writer == reading) {
            all.retain(|(writer, _)| *writer == reading);
        }
        all
    }

    /// The one thing that all of what a handle may be comes to.
    fn only<T: PartialEq>(
        &self,
        held: Held<'a>,
        read: impl Fn(Held<'a>) -> Option<T>,
    ) -> Option<T> {
        let mut all = self.resolve(held).into_iter().map(read);
        let first = all.next()??;
        all.all(|other| other.as_ref() == Some(&first)).then_some(first)
    }

    fn layout_of(&self, held: Held<'a>) -> Option<LayoutId> {
        self.only(held, |(reading, handle)| match handle {
            Handle::Layout(index) => self.ids.get(&(reading, *index)).copied(),
            _ => None,
        })
    }

    fn layouts(&mut self) {
        let drafts = || {
            let numbered = self.readings.iter().enumerate();
            numbered.flat_map(|(number, it)| {
                it.layouts.iter().enumerate().map(move |(index, draft)| (number, index, draft))
            })
        };
        let helpers = FxHashSet::from_iter(
            drafts()
                .filter(|(.., it)| it.site != it.creation)
                .map(|(.., it)| place_key(&it.creation)),
        );
        let completed = FxHashSet::from_iter(
            drafts().filter(|(.., it)| it.gap.is_none()).map(|(.., it)| place_key(&it.site)),
        );
        let mut known = BTreeMap::new();
        for (number, index, draft) in drafts() {
            let Some(mut made) = self.layout(number, draft) else { continue };
            let site = place_key(&draft.site);
            made.is_generic =
                draft.gap.is_some() && (helpers.contains(&site) || completed.contains(&site));
            let layouts = &mut self.host.layouts;
            let key = (site, made.gap.is_some(), made.layout.fingerprint());
            let id = *known.entry(key).or_insert_with(|| {
                layouts.push(made);
                LayoutId(layouts.len() - 1)
            });
            let names = &mut layouts[id.0].names;
            names.extend(&draft.names);
            names.sort_unstable();
            names.dedup();
            self.ids.insert((number, index), id);
        }
    }

    /// `None` for a set layout, which counts only as a part of a pipeline layout.
    fn layout(&self, reading: usize, draft: &'a Draft) -> Option<HostLayout> {
        let (site, mut gap, mut remarks) =
            (draft.site.clone(), draft.gap.clone(), Remarks::default());
        let layout = match &draft.content {
            Content::SetLayout(_) | Content::Resource(_) => return None,
            Content::Signature { pieces, remarks: own } => {
                remarks = own.clone();
                PipelineLayout::Direct3d12 {
                    global: Some(Arc::new(signature(pieces, &site))),
                    local: None,
                }
            }
            Content::PipelineLayout { sets, push_constants } => {
                let set = |handle: &'a Handle| {
                    let found = self.only((reading, handle), |(reading, handle)| {
                        let Handle::Layout(index) = handle else { return None };
                        let set = &self.readings[reading].layouts[*index];
                        let Content::SetLayout(bindings) = &set.content else { return None };
                        Some((bindings, &set.gap))
                    });
                    let missing = found.map_or(Some(&sets.site), |(_, gap)| gap.as_ref());
                    gap = gap.take().or(missing.cloned());
                    found.map_or_else(
                        || Given { value: Vec::new(), site: sets.site.clone() },
                        |(it, _)| it.clone(),
                    )
                };
                let sets =
                    Given { value: sets.value.iter().map(set).collect(), site: sets.site.clone() };
                PipelineLayout::Vulkan(Arc::new(SetLayouts {
                    sets,
                    push_constants: push_constants.clone(),
                    site: site.clone(),
                }))
            }
        };
        Some(HostLayout { site, layout, gap, remarks, names: Vec::new(), is_generic: false })
    }

    fn resource_of(&self, held: Held<'a>) -> Option<(usize, usize)> {
        self.only(held, |(reading, handle)| match handle {
            Handle::Layout(index) => Some((reading, *index)),
            _ => None,
        })
    }

    fn supplies(&mut self) {
        let mut contents = FxHashMap::<_, Option<&Location>>::default();
        for (number, reading) in self.readings.iter().enumerate() {
            for (handle, data) in &reading.fills {
                let Some(buffer) = self.resource_of((number, handle)) else { continue };
                let known = contents.entry(buffer).or_insert(Some(data));
                *known = known.filter(|it| *it == data);
            }
        }
        for (number, reading) in self.readings.iter().enumerate() {
            for draft in &reading.supplies {
                let id = self.resource_of((number, &draft.resource));
                let resource = id.and_then(|(reading, index)| {
                    match &self.readings[reading].layouts[index].content {
                        Content::Resource(resource) => Some(resource.clone()),
                        _ => None,
                    }
                });
                let shader = self.only((number, &draft.shader), |(_, handle)| match handle {
                    Handle::Code(code) => Some(code.clone()),
                    _ => None,
                });
                let (file, place) = (reading.file.path().to_owned(), draft.place);
                let contents = id.and_then(|id| *contents.get(&id)?).cloned();
                self.host.supplies.push(Supply { file, place, resource, contents, shader });
            }
        }
    }

    fn pipeline(&mut self, reading: usize, draft: &'a DraftPipeline) {
        let layout = self.layout_of((reading, &draft.layout));
        let locals = draft.locals.iter().map(|local| self.layout_of((reading, local))).collect();
        let file = self.readings[reading].file.path().to_owned();
        // Whatever picks among shaders may pick among layouts too, unless there is just one.
        let own = (0..self.readings[reading].layouts.len())
            .filter_map(|index| self.ids.get(&(reading, index)));
        let is_only_layout = layout.is_none_or(|layout| {
            own.into_iter().all(|id| {
                *id == layout
                    || !self.host.layout(*id).site.is_in(&self.host.layout(layout).site.file)
            })
        });
        let mut shaders = Vec::new();
        for shader in &draft.shaders {
            let (codes, is_alternative) =
                match self.only((reading, &shader.code), |(_, it)| Some(it)) {
                    Some(Handle::Code(code)) => (std::slice::from_ref(code), false),
                    Some(Handle::Choice(codes)) if is_only_layout => (&codes[..], true),
                    _ => continue,
                };
            shaders.extend(codes.iter().map(|code| HostShader {
                code: code.clone(),
                stage: shader.stage,
                entries: shader.entries.clone(),
                is_alternative,
            }));
        }
        let pipeline = HostPipeline { file, api: draft.api, layout, locals, shaders };
        let mut same_file =
            self.host.pipelines.iter().rev().take_while(|it| it.file == pipeline.file);
        if !same_file.any(|known| *known == pipeline) {
            self.host.pipelines.push(pipeline);
        }
    }
}

fn signature(pieces: &[(String, Location)], site: &Location) -> Signature {
    let text = JoinedText::of_pieces(pieces);
    Signature {
        fingerprint: Symbol::of(&text.text),
        parsed: RootSignature::parse(&text.text, RootSignatureVersion::V1_1, Scope::Either),
        text,
        origin: SignatureOrigin::Code,
        name: None,
        site: site.clone(),
        sure: false,
        is_replaced: false,
    }
}
