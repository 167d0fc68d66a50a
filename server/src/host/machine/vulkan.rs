//! The calls of Vulkan that make layouts and pipelines, or push constants.
//!
//! A creation is known by the struct that it is handed, so that the C functions, tables of function
//! pointers, and the methods and RAII classes of Vulkan-Hpp are all read alike.

use super::record::Notes;
use super::types::Type;
use super::value::{Key, Operand, Value};
use super::{Machine, PRELUDE};
use crate::host::reading::{Api, Content, DraftShader};
use crate::pipeline::{BindingType, Command, DescriptorBinding, Given, PushRange, StageFlags};
use crate::source::{Location, Symbol, Tokens};

#[derive(Clone, Copy)]
enum Creation {
    SetLayout,
    PipelineLayout,
    Module,
    Pipeline,
    ComputePipeline,
}

const CREATIONS: [(Symbol, Creation); 6] = [
    (Symbol::of("VkDescriptorSetLayoutCreateInfo"), Creation::SetLayout),
    (Symbol::of("VkPipelineLayoutCreateInfo"), Creation::PipelineLayout),
    (Symbol::of("VkShaderModuleCreateInfo"), Creation::Module),
    (Symbol::of("VkGraphicsPipelineCreateInfo"), Creation::Pipeline),
    (Symbol::of("VkRayTracingPipelineCreateInfoKHR"), Creation::Pipeline),
    (Symbol::of("VkComputePipelineCreateInfo"), Creation::ComputePipeline),
];

impl Machine<'_> {
    pub(super) fn call_vulkan(
        &mut self,
        name: &str,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Option<Operand> {
        if let ("vkCmdPushConstants", [_, layout, stages, offset, size, data]) = (name, arguments) {
            let [stages, offset, size] =
                [stages, offset, size].map(|it| self.load(it).integer().map(|it| it as u32));
            let (layout, site) =
                (self.convert(layout, &Type::Unknown.pointer()), self.call_site(at));
            self.add_command(
                &layout,
                Command::Push {
                    stages: StageFlags(stages?),
                    offset: offset?,
                    size: size?,
                    site,
                    data: self.brace_of(&data.ty.element()).filter(|_| offset == Some(0)),
                },
            );
            return Some(Value::Zero.into());
        }
        let is_class =
            matches!(name, "DescriptorSetLayout" | "PipelineLayout" | "ShaderModule" | "Pipeline");
        if !is_class && !name.contains("Create") && !name.starts_with("create") {
            return None;
        }
        let (creation, info) =
            match arguments.iter().find_map(|it| Some((self.creation(&it.ty)?, it))) {
                Some((creation, info)) => {
                    let pointer = self.convert(info, &Type::Unknown);
                    (creation, self.pointee(&pointer))
                }
                None => self.creation_from_braces(name, arguments)?,
            };
        let made = match creation {
            Creation::SetLayout => self.read_set_layout(&info, at),
            Creation::PipelineLayout => self.read_pipeline_layout(&info, at),
            Creation::Module => match self.code_behind(&info.field("pCode")) {
                code if self.bytecode(&code).is_some()
                    || matches!(code, Value::Choice(_) | Value::Stored(_)) =>
                {
                    code
                }
                _ => Value::Unknown(self.here(at)),
            },
            Creation::Pipeline | Creation::ComputePipeline => {
                // Of several that are made in one call, the first stands for all.
                let info = if info.member(Key::Length).integer() > Some(0) {
                    info.member(Key::Index(0))
                } else {
                    info
                };
                let stages = match creation {
                    Creation::Pipeline => {
                        self.elements(&info, ["stageCount", "pStages"], &mut Notes::default())
                    }
                    _ => vec![info.field("stage")],
                };
                let shaders = stages.iter().filter_map(|stage| self.shader_stage(stage)).collect();
                self.add_pipeline(Api::Vulkan, &info.field("layout"), Vec::new(), shaders);
                Value::UNKNOWN
            }
        };
        let out = arguments.last().filter(|it| {
            self.creation(&it.ty).is_none() && matches!(self.load(it), Value::Pointer(_))
        });
        Some(match out {
            Some(out) => {
                self.store_through(out, made);
                Value::Zero.into()
            }
            None => made.into(),
        })
    }

    fn creation(&mut self, ty: &Type) -> Option<Creation> {
        let class = ty.class().or_else(|| ty.element().class()).filter(|it| it.unit == PRELUDE)?;
        let name = self.lineage(class).last().and_then(|base| self.scope(*base).name);
        CREATIONS.iter().find(|(known, _)| Some(*known) == name).map(|(_, creation)| *creation)
    }

    /// `device.createPipelineLayout({{}, layouts})`, where only the method's name tells the type.
    fn creation_from_braces(
        &mut self,
        name: &str,
        arguments: &[Operand],
    ) -> Option<(Creation, Value)> {
        let braces = arguments.iter().find(|it| matches!(self.load(it), Value::Braces(_)))?;
        let name =
            format!("{}CreateInfo", name.trim_start_matches("create").trim_end_matches("Unique"));
        let namespace = self.units[PRELUDE]
            .outline
            .child(crate::host::cpp::Outline::GLOBAL, crate::source::word::VK)?;
        let ty = Type::Class(super::ScopeRef {
            unit: PRELUDE,
            id: self.units[PRELUDE].outline.child(namespace, Symbol::of(&name))?,
        });
        Some((self.creation(&ty)?, self.convert(braces, &ty)))
    }

    fn shader_stage(&self, stage: &Value) -> Option<DraftShader> {
        let flags = StageFlags(stage.field("stage").integer()? as u32);
        let entries = Vec::from_iter(stage.field("pName").text().map(str::to_owned));
        Some(DraftShader {
            code: self.code_handle(&stage.field("module")),
            stage: Some(flags.stages().next()?),
            entries,
        })
    }

    pub(super) fn given<T>(&self, value: T, written: &Value, site: &Location) -> Given<T> {
        Given { value, site: self.place_of(&written.origin(), site) }
    }

    fn read_set_layout(&mut self, info: &Value, at: &Tokens) -> Value {
        let mut notes = Notes::default();
        let written = self.elements(info, ["bindingCount", "pBindings"], &mut notes);
        written.iter().for_each(|binding| _ = notes.mark(&binding.field("binding")));
        let site = self.finishing_site(&mut notes, at);
        let mut binding = |written: &Value| {
            let [number, ty, count, stages] =
                ["binding", "descriptorType", "descriptorCount", "stageFlags"]
                    .map(|it| written.field(it));
            let known_type = notes.number(&ty).and_then(BindingType::from_value);
            if known_type.is_none() {
                notes.miss(&ty);
            }
            // A field that was left at zero is reported with the type, which is always written.
            let site = &self.place_of(&ty.origin(), &site);
            Some(DescriptorBinding {
                number: self.given(notes.number(&number)?, &number, site),
                ty: self.given(known_type?, &ty, site),
                count: self.given(notes.number(&count)?, &count, site),
                stages: self.given(StageFlags(notes.number(&stages)?), &stages, site),
            })
        };
        let bindings =
            Given { value: written.iter().filter_map(&mut binding).collect(), site: site.clone() };
        self.add_layout(Content::SetLayout(bindings), &notes, site, at)
    }

    fn read_pipeline_layout(&mut self, info: &Value, at: &Tokens) -> Value {
        let mut notes = Notes::default();
        let sets = self.elements(info, ["setLayoutCount", "pSetLayouts"], &mut notes);
        let ranges =
            self.elements(info, ["pushConstantRangeCount", "pPushConstantRanges"], &mut notes);
        for range in &ranges {
            ["stageFlags", "offset", "size"].iter().for_each(|it| _ = notes.mark(&range.field(it)));
        }
        let site = self.finishing_site(&mut notes, at);
        let mut range = |written: &Value| {
            let [stages, offset, size] =
                ["stageFlags", "offset", "size"].map(|it| written.field(it));
            Some(PushRange {
                stages: self.given(StageFlags(notes.number(&stages)?), &stages, &site),
                offset: self.given(notes.number(&offset)?, &offset, &site),
                size: self.given(notes.number(&size)?, &size, &site),
            })
        };
        let push_constants = ranges.iter().filter_map(&mut range).collect();
        let sets = self.given(
            sets.iter().map(|it| self.handle(it)).collect(),
            &info.field("setLayoutCount"),
            &site,
        );
        self.add_layout(Content::PipelineLayout { sets, push_constants }, &notes, site, at)
    }
}
