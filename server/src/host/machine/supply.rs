//! The calls by which a host makes buffers and images, fills them, and hands them to shaders:
//! Direct3D 11's slots at each draw, and Vulkan's writes of storage images.

use super::record::Notes;
use super::types::Type;
use super::value::{Key, Operand, Place, Value};
use super::{Machine, PRELUDE, Purpose};
use crate::binding::Class;
use crate::host::reading::{Content, DraftSupply, Handle, Resource, SupplyPlace};
use crate::host::vocabulary::{DRAWS, SLOT_SETTERS};
use crate::options::Stage;
use crate::source::{Location, Symbol, Tokens};

const MAX_SUPPLIES: usize = 4000;
const MAX_SLOTS: i64 = 128;
const STORAGE_IMAGE: i64 = 3;
const STAGES: [Stage; 6] =
    [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel, Stage::Compute];
const CLASSES: [Class; 3] = [Class::ConstantBuffer, Class::ShaderResource, Class::UnorderedAccess];
/// The key of a stage's shader. Those of its slots are the positions in [`CLASSES`].
const SHADER: Key = Key::Index(-1);
/// The key of the name by which the code knows its device context.
const CONTEXT: Key = Key::Index(-1);

impl Machine<'_> {
    /// `method` is the text of `object->name`, where the call is one of a method.
    pub(super) fn call_supply(
        &mut self,
        name: &str,
        method: Option<&Tokens>,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Option<Operand> {
        if self.purpose != Purpose::Supplies {
            return None;
        }
        match (name, arguments) {
            ("CreateBuffer", [description, data, out]) if self.is_described(description) => {
                let stride = self.pointee(&self.load(description)).field("StructureByteStride");
                let value =
                    stride.integer().and_then(|it| u32::try_from(it).ok()).filter(|it| *it > 0);
                let stride = value.map(|value| self.given(value, &stride, &self.call_site(at)));
                self.forget(data, at);
                self.add_resource(Resource { stride, format: None }, out, at);
            }
            ("CreateShaderResourceView" | "CreateUnorderedAccessView", [buffer, _, out])
                if matches!(self.load(out), Value::Pointer(_)) =>
            {
                self.store_through(out, self.load(buffer));
            }
            (_, [code, _, _, out]) if name.starts_with("Create") && name.ends_with("Shader") => {
                let code = self.convert(code, &Type::Unknown);
                self.store_through(out, self.code_behind(&code));
            }
            ("UpdateSubresource", [buffer, _, _, data, _, _]) => {
                self.note_fill(buffer, &data.ty.element())
            }
            // The buffer's handle stands for the memory that it is mapped to.
            ("Map", [buffer, _, _, _, out]) => {
                let mut mapped = Value::UNKNOWN;
                mapped.set(&[Key::Field(Symbol::of("pData"))], self.load(buffer));
                self.store_through(out, mapped);
            }
            ("memcpy", [target, data, _]) => {
                self.note_fill(target, &data.ty.element());
                return None;
            }
            ("vkCreateImageView", [_, info, _, out]) => {
                let written = self.pointee(&self.load(info)).field("format");
                let name = if let Value::Foreign(it) = &written {
                    it.text.strip_prefix("VK_FORMAT_")
                } else {
                    None
                };
                let format =
                    name.map(|it| self.given(it.to_owned(), &written, &self.call_site(at)));
                self.add_resource(Resource { stride: None, format }, out, at);
            }
            ("vkUpdateDescriptorSets", [_, count, first, _, _]) => {
                self.write_descriptors(count, first)
            }
            _ if DRAWS.contains(&name) && method.is_some() => {
                self.draw(name.starts_with("Dispatch"));
                return None;
            }
            _ => self.set_slots(name, method?, arguments)?,
        }
        Some(Value::Zero.into())
    }

    fn is_described(&self, pointer: &Operand) -> bool {
        pointer.ty.element().class().is_some_and(|it| it.unit == PRELUDE)
    }

    fn add_resource(&mut self, resource: Resource, out: &Operand, at: &Tokens) {
        let made =
            self.add_layout(Content::Resource(resource), &Notes::default(), self.call_site(at), at);
        self.store_through(out, made);
    }

    /// The `{` of a struct of the project's.
    pub(super) fn brace_of(&self, ty: &Type) -> Option<Location> {
        let class = ty.class().filter(|it| it.unit != PRELUDE)?;
        let brace = self.scope(class).head.end;
        Some(self.units[class.unit].code.locate(&(brace..brace + 1)))
    }

    /// Notes that memory is written as a `ty`, should it turn out to be a buffer's.
    pub(super) fn note_fill(&mut self, memory: &Operand, ty: &Type) {
        let value = self.load(memory);
        if self.purpose == Purpose::Supplies
            && matches!(value, Value::Layout(_) | Value::Stored(_))
            && let Some(fill) = self.brace_of(ty).map(|it| (self.handle(&value), it))
            && self.reading.fills.len() < MAX_SUPPLIES
        {
            self.reading.fills.push(fill);
        }
    }

    fn supply(&mut self, place: SupplyPlace, resource: &Value, shader: Handle) {
        let supply = DraftSupply { place, resource: self.handle(resource), shader };
        let all = &mut self.reading.supplies;
        if all.len() < MAX_SUPPLIES && !all.contains(&supply) {
            all.push(supply);
        }
    }

    fn write_descriptors(&mut self, count: &Operand, first: &Operand) {
        let mut list = Value::Zero;
        list.set(&[Key::Field(Symbol::of("first"))], self.convert(first, &Type::Unknown));
        list.set(&[Key::Field(Symbol::of("count"))], self.load(count));
        let writes = self.elements(&list, ["count", "first"], &mut Notes::default());
        for write in if writes.is_empty() { vec![Value::UNKNOWN] } else { writes } {
            if write.field("descriptorType").integer().is_none_or(|it| it == STORAGE_IMAGE) {
                let binding = write.field("dstBinding").integer().map(|it| it as u32);
                let view = self.pointee(&write.field("pImageInfo")).field("imageView");
                self.supply(SupplyPlace::StorageImage(binding), &view, Handle::Unknown);
            }
        }
    }

    fn slots(&mut self) -> Place {
        let allocate = || self.memory.allocate(Value::UNKNOWN, Type::Unknown);
        self.run.slots.get_or_insert_with(allocate).clone()
    }

    /// `PSSetShader`, `CSSetUnorderedAccessViews` and their kin.
    fn set_slots(&mut self, name: &str, method: &Tokens, arguments: &[Operand]) -> Option<()> {
        let (prefix, suffix) = name.split_at_checked(2)?;
        let stage = STAGES.iter().position(|it| it.prefix().eq_ignore_ascii_case(prefix))?;
        let class = SLOT_SETTERS.iter().position(|it| *it == suffix)?;
        let (slots, context) = (self.slots(), self.unit().code.symbol(method.start));
        self.memory.write(&slots.child(CONTEXT), Value::Integer(context.bits() as i64, None));
        let of_stage = slots.child(Key::Index(stage as i64));
        match arguments {
            [shader, ..] if class == CLASSES.len() => {
                self.memory.write(&of_stage.child(SHADER), self.load(shader))
            }
            [first, count, handles, ..] => {
                let (of_class, handles) = (
                    of_stage.child(Key::Index(class as i64)),
                    self.convert(handles, &Type::Unknown),
                );
                let [first, count] = [first, count]
                    .map(|it| self.load(it).integer().filter(|it| (0..=MAX_SLOTS).contains(it)));
                let Some((first, count)) = first.zip(count) else {
                    self.memory.write(&of_class, Value::UNKNOWN);
                    return Some(());
                };
                for index in 0..count {
                    let place = if let Value::Pointer(it) = &handles {
                        it.shifted(Some(index))
                    } else {
                        None
                    };
                    let handle = place.map_or(Value::UNKNOWN, |it| self.memory.read(&it));
                    self.memory.write(&of_class.child(Key::Index(first + index)), handle);
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn draw(&mut self, is_compute: bool) {
        let slots = self.slots();
        let stages = (0..).zip(STAGES).filter(|(_, it)| (*it == Stage::Compute) == is_compute);
        for (position, stage) in stages {
            let state = self.memory.read(&slots.child(Key::Index(position)));
            let shader = self.handle(&state.member(SHADER));
            for (position, class) in (0..).zip(CLASSES) {
                let Value::Object(bound) = state.member(Key::Index(position)) else { continue };
                for (key, resource) in bound.members.iter().filter(|(_, it)| !it.is_null()) {
                    let Key::Index(number) = *key else { continue };
                    self.supply(
                        SupplyPlace::Register { stage, class, number: number as u32 },
                        resource,
                        shader.clone(),
                    );
                }
            }
        }
    }

    /// A call that we do not follow may set anything on a device context that it is handed.
    pub(super) fn lose_slots_of(&mut self, call: &Tokens) {
        let Some(slots) = self.run.slots.clone() else { return };
        let (unit, context) = (self.unit(), self.memory.read(&slots.child(CONTEXT)).integer());
        if (call.start + 1..call.end).any(|at| Some(unit.code.symbol(at).bits() as i64) == context)
        {
            self.memory.write(&slots, Value::UNKNOWN);
        }
    }
}
