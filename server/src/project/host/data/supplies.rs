//! What the host is seen to hand to a binding: a struct's bytes, a buffer's stride, a view's format.
//!
//! Invariant: a binding that may get anything else besides says nothing.

use std::collections::BTreeSet;

use super::program::HostProgram;
use super::shelf::Library;
use crate::data::BufferKind;
use crate::host::{Api, Host, HostPipeline, HostShader, Supply, SupplyPlace};
use crate::pipeline::{BufferData, Command, ShaderInterface, UsedBinding};
use crate::project::Checked;
use crate::project::host::resolve::Resolver;
use crate::rules::{Finding, check_format, check_stride};
use crate::source::Location;

/// A file without any of these supplies nothing that we follow.
const WORDS: [&str; 4] =
    ["CreateBuffer", "SetConstantBuffers", "SetShaderResources", "STORAGE_IMAGE"];

/// An entry point, and the C++ of its program.
#[derive(Clone, Copy)]
pub(super) struct Supplied<'a> {
    pub(super) shader: &'a Checked,
    pub(super) interface: &'a ShaderInterface,
    pub(super) program: &'a HostProgram,
}

fn only<T: PartialEq>(mut all: impl Iterator<Item = Option<T>>) -> Option<T> {
    let first = all.next()??;
    all.all(|it| it.as_ref() == Some(&first)).then_some(first)
}

impl Library<'_> {
    /// Empty unless one of the program's own files has the word.
    fn supplies_with(&self, word: &str, program: &HostProgram) -> Host {
        let mut files = Vec::from_iter(program.own_files());
        let is_wanted = files.iter().any(|it| it.file.text().contains(word));
        files.retain(|it| is_wanted && WORDS.iter().any(|word| it.file.text().contains(word)));
        self.supplies(&files)
    }

    /// What is in a register when the entry point runs. With `is_guessed`, a draw whose shader is
    /// unknown counts too, if no draw is known to be the entry point's.
    fn in_register<'h>(
        &self,
        host: &'h Host,
        of: Supplied<'_>,
        binding: &UsedBinding,
        is_guessed: bool,
    ) -> Vec<&'h Supply> {
        let Some(slot) = binding
            .slot()
            .filter(|it| it.space == 0 && (binding.proven || !binding.resource.is_implicit))
        else {
            return Vec::new();
        };
        let stage = of.interface.stage;
        let place = SupplyPlace::Register { stage, class: slot.class, number: slot.range.lower() };
        let resolver = Resolver::new(self.project, &self.code.scan.tree);
        let is_own = |supply: &&Supply| {
            let Some(code) = supply.shader.clone() else { return false };
            let shader =
                HostShader { code, stage: Some(stage), entries: Vec::new(), is_alternative: false };
            let (file, api) = (supply.file.clone(), Api::Direct3d12);
            let pipeline =
                HostPipeline { file, api, layout: None, locals: None, shaders: Vec::new() };
            let all = Vec::from_iter(
                of.shader.variants.iter().flat_map(|it| &it.interfaces).map(|it| &**it),
            );
            resolver.link(&shader, &pipeline).is_some_and(|link| {
                link.file == of.shader.root
                    && link.entry_points(&all).contains(&*of.interface.entry)
            })
        };
        let there = host.supplies.iter().filter(|it| it.place == place);
        let own = Vec::from_iter(there.clone().filter(is_own));
        // A program that names other shaders may mean one of those.
        let is_alone =
            || of.program.own_files().flat_map(|it| &it.shaders).all(|it| *it == of.shader.root);
        match own.is_empty() && is_guessed && is_alone() {
            true => there.filter(|it| it.shader.is_none()).collect(),
            false => own,
        }
    }

    pub(super) fn check_strides(&self, of: Supplied<'_>) -> Vec<Finding> {
        let bindings = of.interface.bindings.iter();
        let buffers = bindings.filter_map(|it| Some((it, it.resource.data.as_ref()?)));
        let mut buffers = buffers.filter(|(_, it)| it.kind == BufferKind::Element).peekable();
        let Some(host) = buffers
            .peek()
            .map(|_| self.supplies_with("D3D11_RESOURCE_MISC_BUFFER_STRUCTURED", of.program))
        else {
            return Vec::new();
        };
        let check = |(binding, buffer): (&UsedBinding, &BufferData)| {
            let all = self.in_register(&host, of, binding, true).into_iter();
            let findings =
                all.map(|it| check_stride(buffer, it.resource.as_ref()?.stride.as_ref()?));
            findings.collect::<Option<Vec<_>>>()?.into_iter().next()
        };
        buffers.filter_map(check).collect()
    }

    pub(super) fn check_formats(&self, of: Supplied<'_>) -> Vec<Finding> {
        let mut images =
            of.interface.descriptors.iter().filter(|it| it.storage_format.is_some()).peekable();
        // A flag that no build of ours has may take the formats away, or shift the bindings.
        let is_in_doubt =
            self.code.scan.with(|it| it.shifts_bindings || it.drops_formats).next().is_some();
        let Some(host) = images
            .peek()
            .filter(|_| !is_in_doubt)
            .map(|_| self.supplies_with("STORAGE_IMAGE", of.program))
        else {
            return Vec::new();
        };
        let findings = images.filter_map(|image| {
            let may_reach = |it: &&Supply| {
                matches!(it.place, SupplyPlace::StorageImage(number) if number.is_none_or(|it| it == image.place.binding))
            };
            let findings = host.supplies.iter().filter(may_reach).map(|supply| {
                let view = supply.resource.as_ref().filter(|_| supply.place != SupplyPlace::StorageImage(None))?;
                check_format(image, view.format.as_ref()?)
            });
            findings.collect::<Option<Vec<_>>>()?.into_iter().next()
        });
        findings.collect()
    }

    /// The `{` of the one struct that is copied into a constant buffer or into push constants.
    pub(super) fn upload(&self, of: Supplied<'_>, buffer: &BufferData) -> Option<Location> {
        let is_its = |it: &&UsedBinding| {
            it.resource.data.as_ref().is_some_and(|it| std::ptr::eq(it, buffer))
        };
        let binding = of.interface.bindings.iter().find(is_its);
        self.upload_of_constants(of, binding).or_else(|| {
            let binding = binding.filter(|_| buffer.kind == BufferKind::Constants)?;
            let host = self.supplies_with("SetConstantBuffers", of.program);
            only(
                self.in_register(&host, of, binding, false)
                    .into_iter()
                    .map(|it| it.contents.clone()),
            )
        })
    }

    /// Root constants, or with no `binding` push constants. A layout that several shaders of a stage
    /// share may be given other data for each.
    fn upload_of_constants(
        &self,
        of: Supplied<'_>,
        binding: Option<&UsedBinding>,
    ) -> Option<Location> {
        let (code, stage) = (self.code, of.interface.stage);
        let id =
            only(code.by_shader.get(&of.shader.root)?.iter().map(|it| code.pipelines[*it].layout))?;
        let links =
            code.pipelines.iter().filter(|it| it.layout == Some(id)).flat_map(|it| &it.links);
        let shaders = BTreeSet::from_iter(
            links.filter(|it| it.stage == Some(stage)).map(|it| (&it.file, &it.entries)),
        );
        let layout =
            Some(code.model.layout(id)).filter(|it| it.gap.is_none() && shaders.len() == 1)?;
        let parameter = match binding {
            Some(binding) => {
                Some(layout.layout.fit(binding, stage).covering()?.clause().parameter()?)
            }
            None => None,
        };
        let commands = code.model.commands.iter().filter(|(own, _)| *own == id);
        only(commands.filter_map(|(_, command)| match command {
            Command::SetRoot { index, data, .. } if parameter == Some(*index as usize) => {
                Some(data.clone())
            }
            Command::Push { stages, data, .. } if parameter.is_none() && stages.has(stage) => {
                Some(data.clone())
            }
            _ => None,
        }))
    }
}
