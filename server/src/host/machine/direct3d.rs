//! The calls of Direct3D that make root signatures, pipelines and devices, or name a root parameter.

use super::Machine;
use super::record::Notes;
use super::types::Type;
use super::value::{Key, Operand, Value};
use crate::binding::Class;
use crate::host::cpp::Item;
use crate::host::reading::{Api, DraftPipeline, DraftShader, Handle};
use crate::options::Stage;
use crate::pipeline::{Command, Given, RootArgument};
use crate::source::{Symbol, Tokens};

const MAX_RECORDS: usize = 10_000;
const STAGE_FIELDS: [(&str, Stage); 8] = [
    ("VS", Stage::Vertex),
    ("HS", Stage::Hull),
    ("DS", Stage::Domain),
    ("GS", Stage::Geometry),
    ("AS", Stage::Amplification),
    ("MS", Stage::Mesh),
    ("PS", Stage::Pixel),
    ("CS", Stage::Compute),
];

impl Machine<'_> {
    /// `method` is the text of `object->name`, where the call is one of a method.
    pub(super) fn call_direct3d(
        &mut self,
        name: &str,
        method: Option<&Tokens>,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Option<Operand> {
        match (name, method, arguments) {
            (
                "D3D12SerializeRootSignature" | "D3DX12SerializeVersionedRootSignature",
                _,
                [description, _, out, _],
            )
            | ("D3D12SerializeVersionedRootSignature", _, [description, out, _]) => {
                let description = self.pointee(&self.load(description));
                let signature = self.read_signature(&description, name.contains("Versioned"), at);
                self.store_through(out, signature);
            }
            ("CreateRootSignature", Some(_), [_, blob, _, .., out]) if arguments.len() > 3 => {
                let signature = match self.load(blob) {
                    handle @ (Value::Layout(_) | Value::Stored(_)) => handle,
                    // It may stand where another run leaves one that we did read.
                    _ => Value::Choice([Value::UNKNOWN].into()),
                };
                self.store_through(out, signature);
            }
            (
                "CreateGraphicsPipelineState" | "CreateComputePipelineState",
                Some(_),
                [description, _, _],
            ) => {
                let description = self.pointee(&self.load(description));
                self.add_described_pipeline(&description);
            }
            ("CreatePipelineState", Some(_), [description, _, _])
                if matches!(
                    self.pointee(&self.load(description)).field("pPipelineStateSubobjectStream"),
                    Value::Pointer(_)
                ) =>
            {
                self.add_streamed_pipeline(&self.pointee(&self.load(description)));
            }
            ("CreateStateObject", Some(_), [description, _, _]) => {
                self.add_state_object(&self.pointee(&self.load(description)));
            }
            ("D3DCompileFromFile", None, [path, defines, _, entry, profile, flags, _, out, _]) => {
                let compiled =
                    self.compile_call([path, entry, profile], Some([defines, flags]), at);
                self.store_through(out, compiled);
            }
            (
                "D3D11CreateDevice" | "D3D11CreateDeviceAndSwapChain",
                None,
                [_, _, _, _, first, count, ..],
            ) => {
                self.add_device(first, count, at);
                return Some(self.call_foreign(name, None, arguments, at));
            }
            (_, Some(method), [first, ..]) => {
                let (list, suffix) = ["SetGraphicsRoot", "SetComputeRoot"]
                    .iter()
                    .find_map(|it| Some((it, name.strip_prefix(it)?)))?;
                self.set_root(list, suffix, method, (first, arguments), at);
                return None;
            }
            _ => return None,
        }
        Some(Value::Zero.into())
    }

    pub(super) fn store_through(&mut self, pointer: &Operand, value: Value) {
        if let Value::Pointer(place) = self.load(pointer) {
            self.store(&Operand::at(place, Type::Unknown), value);
        }
    }

    pub(super) fn add_pipeline(
        &mut self,
        api: Api,
        layout: &Value,
        locals: Vec<Handle>,
        mut shaders: Vec<DraftShader>,
    ) {
        self.run.layout_work += 1;
        shaders.retain(|shader| shader.code != Handle::Unknown);
        if self.run.steps_left > 0
            && !shaders.is_empty()
            && self.reading.pipelines.len() < MAX_RECORDS
        {
            let layout = self.handle(layout);
            self.reading.pipelines.push(DraftPipeline { api, layout, locals, shaders });
        }
    }

    pub(super) fn add_command(&mut self, layout: &Value, command: Command) {
        if self.run.steps_left > 0 && self.reading.commands.len() < MAX_RECORDS {
            self.reading.commands.push((self.handle(layout), command));
        }
    }

    fn shader(&self, bytecode: &Value, stage: Option<Stage>) -> DraftShader {
        let code = match bytecode {
            Value::Foreign(_) => bytecode.clone(),
            _ => bytecode.field("pShaderBytecode"),
        };
        DraftShader { code: self.code_handle(&code), stage, entries: Vec::new() }
    }

    fn add_described_pipeline(&mut self, description: &Value) {
        let shaders =
            STAGE_FIELDS.map(|(field, stage)| self.shader(&description.field(field), Some(stage)));
        if let Value::Object(_) = description {
            self.add_pipeline(
                Api::Direct3d12,
                &description.field("pRootSignature"),
                Vec::new(),
                shaders.into(),
            );
        }
    }

    /// A stream is a struct of the project's, whose fields say by their types what they are.
    fn add_streamed_pipeline(&mut self, description: &Value) {
        let pointer = description.field("pPipelineStateSubobjectStream");
        let (stream, Value::Pointer(place)) = (self.pointee(&pointer), pointer) else { return };
        let class = self.memory.cells[place.cell].ty.class();
        let Some(class) = class.filter(|it| place.path.is_empty() && it.unit != super::PRELUDE)
        else {
            return self.add_described_pipeline(&stream);
        };
        let (unit, mut layout, mut shaders) =
            (self.units[class.unit].clone(), Value::UNKNOWN, Vec::new());
        for member in &unit.outline.scope(class.id).members {
            let Item::Variable { name, declaration, .. } = member else { continue };
            let Type::Foreign(ty) = self.variable(class, *name, declaration).declared.ty else {
                continue;
            };
            let value = stream.member(Key::Field(unit.code.symbol(*name)));
            match ty.strip_prefix("CD3DX12_PIPELINE_STATE_STREAM_") {
                Some("ROOT_SIGNATURE") => layout = value,
                suffix => {
                    let stage = STAGE_FIELDS.iter().find(|(field, _)| Some(*field) == suffix);
                    shaders.extend(stage.map(|(_, stage)| self.shader(&value, Some(*stage))));
                }
            }
        }
        self.add_pipeline(Api::Direct3d12, &layout, Vec::new(), shaders);
    }

    fn add_state_object(&mut self, description: &Value) {
        let (mut notes, mut globals, mut locals, mut shaders) =
            (Notes::default(), Vec::new(), Vec::new(), Vec::new());
        for subobject in self.elements(description, ["NumSubobjects", "pSubobjects"], &mut notes) {
            let part = self.pointee(&subobject.field("pDesc"));
            match subobject.field("Type").integer() {
                Some(1) => globals.push(part.field("pGlobalRootSignature")),
                Some(2) => locals.push(self.handle(&part.field("pLocalRootSignature"))),
                Some(5) => {
                    let mut notes = Notes::default();
                    let exports = self.elements(&part, ["NumExports", "pExports"], &mut notes);
                    let name = |export: &Value| {
                        let renamed = export.field("ExportToRename");
                        if renamed.is_null() { export.field("Name") } else { renamed }
                            .text()
                            .map(str::to_owned)
                    };
                    let entries = Vec::from_iter(exports.iter().filter_map(name));
                    if !entries.is_empty() || part.field("NumExports").is_null() {
                        shaders.push(DraftShader {
                            entries,
                            ..self.shader(&part.field("DXILLibrary"), None)
                        });
                    }
                }
                Some(_) => {}
                None => locals.push(Handle::Unknown),
            }
        }
        if let [global] = &globals[..] {
            self.add_pipeline(Api::Direct3d12, global, locals, shaders);
        }
    }

    fn add_device(&mut self, first: &Operand, count: &Operand, at: &Tokens) {
        let mut list = Value::Zero;
        list.set(&[Key::Field(Symbol::of("first"))], self.convert(first, &Type::Unknown));
        list.set(&[Key::Field(Symbol::of("count"))], self.load(count));
        let levels = self.elements(&list, ["count", "first"], &mut Notes::default());
        let number = |level: &Value| {
            let Value::Foreign(name) = level else { return None };
            let (major, minor) = name.text.strip_prefix("D3D_FEATURE_LEVEL_")?.split_once('_')?;
            Some(
                u32::from(major.parse::<u8>().ok()?) << 12
                    | u32::from(minor.parse::<u8>().ok()?) << 8,
            )
        };
        let (site, numbers) =
            (self.call_site(at), levels.iter().map(number).collect::<Option<Vec<_>>>());
        // With no list, Direct3D tries the levels from 11_0 down.
        let value = if list.field("first").is_null() {
            Some(0xb000)
        } else {
            numbers.and_then(|it| it.into_iter().max())
        };
        let highest = levels.iter().find(|level| number(level) == value);
        let site = self.place_of(&highest.and_then(Value::origin), &site);
        self.reading.feature_levels.push(Given { value, site });
    }

    /// The signature in force is known only from where the same function sets it on the same list.
    fn set_root(
        &mut self,
        kind: &str,
        suffix: &str,
        method: &Tokens,
        (first, arguments): (&Operand, &[Operand]),
        at: &Tokens,
    ) {
        let lists = self
            .run
            .command_lists
            .get_or_insert_with(|| self.memory.allocate(Value::UNKNOWN, Type::Unknown));
        let slot = lists.child(Key::Field(Symbol::of(kind)));
        let receiver = crate::source::digest(self.unit().code.tokens(method.start..method.end - 1));
        let list =
            Value::Integer(crate::source::mix(receiver, self.frame().number.into()) as i64, None);
        let [signature_key, list_key, name_key] = [0, 1, 2].map(Key::Index);
        if suffix == "Signature" {
            let signature = self.convert(first, &Type::Unknown.pointer());
            let name = Value::Integer(self.unit().code.symbol(method.start).bits() as i64, None);
            for (key, value) in [(signature_key, signature), (list_key, list), (name_key, name)] {
                self.memory.write(&slot.child(key), value);
            }
            return;
        }
        let number = |index: usize| u32::try_from(self.load(arguments.get(index)?).integer()?).ok();
        let argument = match suffix {
            "DescriptorTable" => RootArgument::Table,
            "ConstantBufferView" => RootArgument::Descriptor(Class::ConstantBuffer),
            "ShaderResourceView" => RootArgument::Descriptor(Class::ShaderResource),
            "UnorderedAccessView" => RootArgument::Descriptor(Class::UnorderedAccess),
            "32BitConstant" => {
                RootArgument::Constants { end: number(2).and_then(|it| it.checked_add(1)) }
            }
            "32BitConstants" => RootArgument::Constants {
                end: number(1).zip(number(3)).and_then(|(a, b)| a.checked_add(b)),
            },
            _ => return,
        };
        let data = arguments.get(2).filter(|_| suffix == "32BitConstants" && number(3) == Some(0));
        let data = data.and_then(|it| self.brace_of(&it.ty.element()));
        let in_force = self.memory.read(&slot);
        if let Some(index) = number(0).filter(|_| in_force.member(list_key).is_same(&list)) {
            let site = self.call_site(at);
            self.add_command(
                &in_force.member(signature_key),
                Command::SetRoot { index, argument, site, data },
            );
        }
    }

    /// A call that we do not follow may set another signature on a command list that it is handed.
    pub(super) fn lose_signatures_of(&mut self, call: &Tokens) {
        self.lose_slots_of(call);
        let Some(lists) = self.run.command_lists.clone() else { return };
        let unit = self.unit();
        let Value::Object(in_force) = self.memory.read(&lists) else { return };
        for (kind, state) in &in_force.members {
            let name = state.member(Key::Index(2)).integer();
            let is_list = |at: usize| Some(unit.code.symbol(at).bits() as i64) == name;
            if (call.start + 1..call.end).any(is_list) {
                self.memory.write(&lists.child(*kind), Value::UNKNOWN);
            }
        }
    }
}
