//! Reads and writes parts of variables: fields, elements and components.

use std::rc::Rc;

use super::Flow;
use super::bounds::Bounds;
use super::call::{Arguments, Receiver};
use super::graph::{Edge, Origin};
use super::identity::Salt;
use super::paths::Choice;
use super::value::{Known, ScalarValue, Typed, Value};
use crate::data::Reads;
use crate::shader::names::{Entity, Storage, VariableId};
use crate::shader::types::{Field, Length, Numeric, Type};
use crate::source::{Symbol, mix};
use crate::syntax::{Expression, Scalar, Shape, Swizzle};

/// The elements of a longer array are not told apart once it is written.
const MAX_ELEMENTS: usize = 256;
/// How many parts, at all levels, a variable may be told apart into. Each part gets an equal share
/// of them, so structs that double at each level cannot make a walk over a value take for ever.
const MAX_PARTS: usize = 1 << 14;
/// The smallest share, which holds any matrix.
const MIN_PARTS: usize = 32;

pub(super) struct Place {
    root: Root,
    steps: Vec<Step>,
    pub(super) ty: Type,
}

impl Place {
    /// Tells the part that is meant from the other parts of the same variable or element.
    fn position(&self) -> u64 {
        let number = |step: &Step| match *step {
            Step::Part { index, .. } | Step::Bits { index, .. } => index as u64,
            Step::Components { indices, .. } => u32::from_le_bytes(indices).into(),
            Step::Any(_) => 0,
        };
        self.steps.iter().map(number).fold(0, mix)
    }
}

enum Root {
    Local(usize),
    Static(VariableId),
    /// Memory that outlives the shader, reached through a handle with these dependences.
    Memory(ScalarValue),
    /// Something that is not understood, so a write to it may matter.
    Unknown(Typed),
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Part {
        index: usize,
        of: usize,
    },
    /// A field that shares its bits with others.
    Bits {
        index: usize,
        of: usize,
        width: u32,
    },
    /// An element at an index that is not constant.
    Any(ScalarValue),
    /// Up to four components of a vector or a matrix that has `of`.
    Components {
        indices: [u8; 4],
        count: usize,
        of: usize,
    },
}

/// The step to a field, and its type.
pub(super) fn field_step(fields: &[Field], index: usize) -> (Step, Type) {
    let (Field { bits, ty, .. }, of) = (&fields[index], fields.len());
    (bits.map_or(Step::Part { index, of }, |width| Step::Bits { index, of, width }), *ty)
}

/// Whether a value may be taken apart into `count` parts that each have `share` as their limit.
fn can_split(value: &Value, count: usize, share: usize) -> bool {
    match value {
        Value::Parts(_) => true,
        Value::Whole(_) => count <= MAX_ELEMENTS,
        Value::Every(element) => count <= MAX_ELEMENTS && !element.is_larger_than(share),
    }
}

impl Flow<'_, '_> {
    /// The step to a field or a swizzle, and its type.
    pub(super) fn member_step(
        &mut self,
        ty: Type,
        name: Symbol,
        swizzle: Option<&Swizzle>,
    ) -> Option<(Step, Type)> {
        let types = &self.names.types;
        if let Type::Numeric(Numeric { scalar, shape, .. }) = ty {
            let selected = swizzle?.components();
            let mut indices = [0; 4];
            for (index, component) in indices.iter_mut().zip(selected) {
                *index = if let Shape::Matrix { columns, .. } = shape {
                    component / 4 * columns + component % 4
                } else {
                    *component
                };
            }
            let result = if selected.len() == 1 {
                Shape::Scalar
            } else {
                Shape::Vector(selected.len() as u8)
            };
            return Some((
                Step::Components { indices, count: selected.len(), of: shape.components() },
                Type::numeric(scalar, result),
            ));
        }
        let fields = types.fields(
            types
                .resource(ty)
                .filter(|resource| resource.kind.is_block())
                .map_or(ty, |block| block.element),
        );
        let index = fields.iter().rposition(|field| field.name == name)?;
        self.reads.add(Reads::key(Some(fields[index].owner), name));
        let step = field_step(fields, index);
        swizzle.into_iter().for_each(|_| self.note_field(name));
        Some(step)
    }

    /// The step to an element of an array, a vector or a matrix, and its type.
    pub(super) fn index_step(&self, ty: Type, index: ScalarValue) -> Option<(Step, Type)> {
        let constant = index.as_constant().map(|index| index as usize);
        let Type::Numeric(Numeric { scalar, shape, .. }) = ty else {
            let (element, length) = self.names.types.array(ty)?;
            let of = if let Length::Known(length) = length { length as usize } else { usize::MAX };
            return Some((
                constant.map_or(Step::Any(index), |index| Step::Part { index, of }),
                element,
            ));
        };
        let (count, element) = if let Shape::Matrix { columns, .. } = shape {
            (columns, Shape::Vector(columns))
        } else {
            (1, Shape::Scalar)
        };
        let components = |first: usize| {
            let indices = [0, 1, 2, 3].map(|offset| first.min(3) as u8 * count + offset);
            Step::Components { indices, count: count.into(), of: shape.components() }
        };
        Some((constant.map_or(Step::Any(index), components), Type::numeric(scalar, element)))
    }

    pub(super) fn read_step(&mut self, value: &Value, step: Step) -> Value {
        let picked = self.picked_elements(value, step);
        let value = picked.as_ref().unwrap_or(value);
        match (step, value) {
            (Step::Part { index, .. }, _) => value.part(index),
            (Step::Bits { index, width, .. }, Value::Whole(scalar))
                if scalar.known == Known::Varying(Bounds::ANY) =>
            {
                // These values fit whether the field is signed or not.
                let bounds = Bounds::between(0.0, (f64::from(width) - 1.0).exp2().max(2.0) - 1.0);
                Value::Whole(scalar.piece(index).within(bounds.stepped_if(true)))
            }
            (Step::Bits { index, .. }, _) => Value::Whole(self.forget_value(&value.part(index))),
            (Step::Components { indices, count, of }, Value::Whole(scalar))
                if !scalar.known.is_varying()
                    || count > 1 && of > 1 && indices[..count] == [0, 1, 2, 3][..count] =>
            {
                Value::Whole(*scalar)
            }
            (Step::Components { indices, count, of }, _) => {
                Value::from_components(count, |index| value.component(indices[index].into(), of))
            }
            (Step::Any(index), _) => {
                let is_loaded = matches!(value, Value::Whole(_));
                let position = self.graph.edge_of(index);
                self.any_element(value, index)
                    .map(&mut |scalar| self.at_index(scalar, index, position, is_loaded))
            }
        }
    }

    /// A number in the element at an index that is not constant, from that number in any element.
    fn at_index(
        &mut self,
        scalar: ScalarValue,
        index: ScalarValue,
        position: Edge,
        is_loaded: bool,
    ) -> ScalarValue {
        let (element, identity) =
            (self.graph.edge_of(scalar), mix(scalar.identity, index.identity));
        let edge =
            self.graph.union(element, position.weak_if(!is_loaded && !index.known.is_varying()));
        match scalar.known {
            Known::Counted(_) => ScalarValue { edge, identity, ..scalar },
            Known::Varying(_) if is_loaded => self.graph.unknown(Origin::Load, edge, identity),
            // DXC keeps the array in memory, unless it finds the index to be constant.
            Known::Varying(bounds) if index.known.is_varying() => {
                ScalarValue::varying(self.graph.lossy(edge), identity).within(bounds)
            }
            Known::Varying(_) => ScalarValue { edge: self.graph.lossy(edge), identity, ..scalar },
            // Elements that are all one constant leave the index unused.
            _ if edge == Edge::NONE => scalar,
            _ => ScalarValue::foldable(edge),
        }
    }

    fn any_element(&mut self, value: &Value, index: ScalarValue) -> Value {
        let parts = match value {
            Value::Whole(_) => return value.clone(),
            Value::Every(element) => return (**element).clone(),
            Value::Parts(parts) => parts,
        };
        // DXC may find that the index never reaches some elements, as when it unrolls a loop.
        let pinned = self.paths.link(self.frame.state.path).pinned;
        let is_free = index.known.is_varying() && !self.graph.share_a_term(pinned, index.edge);
        let reach = index.known.bounds().filter(|_| is_free).map(|all| all.as_type(Scalar::Int));
        let (mut all, mut is_any_reached) = (Value::UNDEFINED, false);
        for (position, part) in parts.iter().enumerate() {
            let is_reached = reach.is_some_and(|reach| reach.takes(position as f64, Scalar::Int));
            let choice = Choice::unconditional([is_any_reached, is_reached]);
            all = self.join_values(&all, part, choice);
            is_any_reached |= is_reached;
        }
        all
    }

    /// `room` is how many parts `value` may come to have.
    fn write_steps(&mut self, value: &mut Value, steps: &[Step], new: Value, room: usize) {
        let Some((step, rest)) = steps.split_first() else {
            let is_too_large = room < MAX_PARTS && new.is_larger_than(room);
            return *value = if is_too_large { Value::Whole(self.forget_value(&new)) } else { new };
        };
        let share = |of: usize| ((room - 1) / of.max(1)).max(MIN_PARTS);
        match *step {
            Step::Part { index, of } | Step::Bits { index, of, .. }
                if can_split(value, of, share(of)) =>
            {
                let parts = self.parts_of(value, of);
                let share = share(parts.len());
                if let Some(part) = parts.get_mut(index) {
                    self.write_steps(part, rest, new, share);
                }
            }
            Step::Components { of: 1, .. } => *value = Value::Whole(new.first()),
            Step::Components { indices, count, of } => {
                let mut selected = self.read_step(value, *step);
                self.write_steps(&mut selected, rest, new, room);
                let parts = self.parts_of(value, of);
                for (position, index) in indices[..count].iter().enumerate() {
                    if let Some(part) = parts.get_mut(usize::from(*index)) {
                        *part = Value::Whole(selected.component(position, count));
                    }
                }
            }
            Step::Part { .. } | Step::Bits { .. } => {
                self.write_any(value, ScalarValue::FOLDABLE, rest, new, share(1))
            }
            Step::Any(index) => self.write_any(value, index, rest, new, share(1)),
        }
    }

    fn write_any(
        &mut self,
        value: &mut Value,
        index: ScalarValue,
        rest: &[Step],
        new: Value,
        room: usize,
    ) {
        let old = self.any_element(value, ScalarValue::varying(Edge::NONE, 0));
        let mut written = old.clone();
        self.write_steps(&mut written, rest, new, room);
        // A loop that DXC unrolls may overwrite every element.
        let choice = Choice::unconditional([index.known.is_varying(); 2]);
        let element = self.join_values(&old, &written, choice).zip(
            &old,
            &mut self.steps,
            &mut |scalar, _| {
                let position = index.edge.weak_if(!scalar.known.is_varying());
                ScalarValue { edge: self.graph.union(scalar.edge, position), ..scalar }
            },
        );
        *value = Value::Every(Rc::new(element));
    }

    fn parts_of<'v>(&mut self, value: &'v mut Value, count: usize) -> &'v mut [Value] {
        if !matches!(value, Value::Parts(_)) {
            self.steps += count;
            *value = Value::Parts((0..count).map(|index| value.part(index)).collect());
        }
        match value {
            Value::Parts(parts) => Rc::make_mut(parts),
            _ => &mut [],
        }
    }

    pub(super) fn place(&mut self, expression: &Expression) -> Place {
        let place = self.deeper(|this| this.place_of(expression));
        place.unwrap_or(Place {
            root: Root::Unknown(Typed::UNKNOWN),
            steps: Vec::new(),
            ty: Type::Unknown,
        })
    }

    fn place_of(&mut self, expression: &Expression) -> Place {
        let at = |root, ty| Place { root, steps: Vec::new(), ty };
        let (mut place, step, index) = match expression {
            Expression::Name(path) => {
                if let Some((slot, step, ty)) = self.local(path) {
                    return Place { root: Root::Local(slot), steps: Vec::from_iter(step), ty };
                }
                if let Some(Entity::Variable(id)) = self.lookup(path) {
                    return at(Root::Static(id), self.names.variable(id).ty);
                }
                return at(Root::Unknown(self.evaluate(expression)), Type::Unknown);
            }
            Expression::Member(base, name, swizzle) => {
                let place = self.place(base);
                let step = self.member_step(place.ty, *name, swizzle.as_ref());
                (place, step, None)
            }
            Expression::Index(parts) => {
                let (place, index) = (self.place(&parts[0]), self.evaluate(&parts[1]));
                if self.names.types.resource(place.ty).is_some() {
                    let handle = self.read(&place);
                    let element = self.load(&handle, &index, None);
                    return at(Root::Memory(element.value.first()), element.ty);
                }
                if let Type::Record(_) = place.ty {
                    let (object, values) = (self.read(&place), [index]);
                    let element = self.call_operator(
                        "operator[]",
                        Receiver { value: &object, expression: None },
                        Arguments { written: &[], values: &values },
                    );
                    return at(Root::Unknown(element.clone()), element.ty);
                }
                self.note_index(Some(place.ty), &parts[1], &index);
                let step = self.index_step(place.ty, index.component(0));
                (place, step, Some(index))
            }
            // A cast to a base struct, or of a descriptor from the heap.
            Expression::Cast(name, operand) => {
                let (place, ty) =
                    (self.place(operand), name.as_ref().map(|name| self.resolve(name)));
                return if let Some(ty @ Type::Resource(_)) = ty {
                    Place { ty, ..place }
                } else {
                    place
                };
            }
            _ => {
                let value = self.evaluate(expression);
                let ty = value.ty;
                return at(Root::Unknown(value), ty);
            }
        };
        match step {
            Some((step, ty)) => {
                place.steps.push(step);
                Place { ty, ..place }
            }
            None if matches!(place.root, Root::Unknown(_)) => {
                let (base, index) = (
                    self.read(&place),
                    index.map_or(Edge::NONE, |index| self.gather(&index.value)),
                );
                at(Root::Unknown(self.unknown_part(&base, index, 0)), Type::Unknown)
            }
            None => {
                // Some part of it is about to change, and we cannot tell which.
                let parts =
                    [self.read(&place), index.unwrap_or(Typed::UNKNOWN)].map(|part| part.value);
                let blurred =
                    Typed::whole(self.forget_value(&Value::Parts(parts.into())), place.ty);
                if matches!(place.root, Root::Local(_) | Root::Static(_)) {
                    self.write(&place, &blurred);
                }
                at(Root::Unknown(blurred), Type::Unknown)
            }
        }
    }

    pub(super) fn read(&mut self, place: &Place) -> Typed {
        let root = match &place.root {
            Root::Local(slot) => self.frame.variable(*slot),
            Root::Static(id) => self.global_value(*id),
            Root::Memory(handle) => Value::Whole(*handle),
            Root::Unknown(typed) => typed.value.clone(),
        };
        let value = place.steps.iter().fold(root, |value, step| self.read_step(&value, *step));
        self.with_numbers(Typed { value, ty: place.ty })
    }

    /// Returns the value as it was stored.
    pub(super) fn write(&mut self, place: &Place, new: &Typed) -> Typed {
        let stored = Typed { value: self.convert(new, place.ty), ty: place.ty };
        self.note_copy(new);
        let escapes = match place.root {
            Root::Local(slot) => {
                if let Some(variable) = self.frame.state.variables.get_mut(slot) {
                    let mut value = std::mem::replace(variable, Value::UNDEFINED);
                    self.write_steps(&mut value, &place.steps, stored.value.clone(), MAX_PARTS);
                    self.frame.state.variables[slot] = value;
                }
                self.frame.locals.get(slot).is_some_and(|local| local.persists)
            }
            Root::Static(id) => {
                let mut value = self.global_value(id);
                self.write_steps(&mut value, &place.steps, stored.value.clone(), MAX_PARTS);
                self.set_static(id, value);
                self.record_static(id, &stored, place.position());
                // DXC often keeps a store to shared memory that nothing reads.
                self.names.variable(id).storage == Storage::GroupShared
            }
            Root::Memory(element) => {
                self.record(
                    place.position(),
                    &[Typed::whole(element, Type::Unknown), stored.clone()],
                );
                true
            }
            Root::Unknown(_) => true,
        };
        self.hold_in_variable(&stored.value);
        if escapes {
            let target = self.read(place).value;
            let edge = self.gather(&Value::Parts([stored.value.clone(), target].into()));
            if matches!(place.root, Root::Memory(_)) {
                self.effect(edge)
            } else {
                self.possible_effect(edge)
            }
        }
        stored
    }

    /// After a barrier, group-shared memory holds what any thread has written to it.
    pub(super) fn share_memory(&mut self) {
        let mut statics = std::mem::take(&mut self.frame.state.statics);
        for (id, value) in &mut statics {
            if self.names.variable(*id).storage == Storage::GroupShared {
                let identity = Salt::Barrier.mix(self.shared_identity(*id));
                *value = self.shared(value, self.names.variable(*id).ty, identity);
            }
        }
        self.frame.state.statics = statics;
    }

    /// DXC makes a variable of each field of a group-shared struct, and drops those that nothing reads.
    fn shared(&mut self, value: &Value, ty: Type, identity: u64) -> Value {
        match (ty, value) {
            (Type::Record(_), _) if self.is_experiment() => Value::FOLDABLE,
            (Type::Record(_), Value::Parts(fields)) => {
                let field = |(index, field)| {
                    let ty = self.part_type(ty, index).map_or(Type::Unknown, |(ty, _)| ty);
                    self.shared(field, ty, mix(identity, index as u64))
                };
                Value::Parts(fields.iter().enumerate().map(field).collect())
            }
            _ => {
                let written = self.gather(value);
                Value::Whole(self.graph.unknown(Origin::OtherThread, written, identity))
            }
        }
    }

    pub(super) fn is_group_shared(&mut self, mut expression: &Expression) -> bool {
        while let Expression::Index(parts) = expression {
            expression = &parts[0];
        }
        let Expression::Name(path) = expression else { return false };
        matches!(self.lookup(path), Some(Entity::Variable(id)) if self.names.variable(id).storage == Storage::GroupShared)
    }

    pub(super) fn is_memory(place: &Place) -> bool {
        matches!(place.root, Root::Memory(_))
    }
}
