//! Makes objects: conversions, initializers in braces, and constructors.

use std::rc::Rc;

use super::types::Type;
use super::value::{Held, Key, Operand, Value};
use super::{FunctionRef, Machine, ScopeRef};
use crate::host::cpp::{Initializer, Item, ScopeKind};
use crate::host::vocabulary::is_layout_field;
use crate::source::{Symbol, Tokens, word};

/// The elements of a longer array are unknown until they are written.
pub(super) const MAX_ELEMENTS: i64 = 256;

type Items = [(Option<Symbol>, Operand)];

impl Machine<'_> {
    /// An object that nothing has been written to.
    pub(super) fn temporary(&mut self, ty: Type, at: &Tokens) -> Operand {
        Operand::at(self.memory.allocate(Value::Unknown(self.here(at)), ty.clone()), ty)
    }

    pub(super) fn pointer_to_new(&mut self, object: &Operand) -> Operand {
        match object.ty {
            Type::Array(..) => {
                self.address_of(&self.child(object, Key::Index(0), object.ty.element()))
            }
            _ => self.address_of(object),
        }
    }

    pub(super) fn store(&mut self, target: &Operand, value: Value) {
        let Some(place) = target.place() else { return };
        let is_field =
            matches!(place.path.last(), Some(Key::Field(name)) if is_layout_field(*name));
        let is_handle = matches!(value, Value::Layout(_) | Value::Compiled(_));
        self.run.layout_work += usize::from(is_field || is_handle);
        if let Value::Layout(layout) = value {
            let fields = place.path.iter().filter_map(|key| match key {
                Key::Field(name) => Some(*name),
                _ => None,
            });
            let names = &mut self.reading.layouts[layout].names;
            for name in fields.chain(self.memory.cells[place.cell].name) {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        self.memory.write(place, value);
    }

    pub(super) fn assign(&mut self, target: &Operand, source: &Operand) {
        let value = self.convert(source, &target.ty);
        self.store(target, value);
    }

    pub(super) fn cast(&mut self, ty: Tokens, operand: Operand) -> Operand {
        let declared = self.read_type(ty);
        if declared.is_reference && !self.needs_conversion(&operand, &declared.ty) {
            return Operand {
                ty: declared.ty.or(&operand.ty),
                is_const: declared.is_const,
                ..operand
            };
        }
        self.note_fill(&operand, &declared.ty.element());
        let value = self.convert(&operand, &declared.ty);
        let ty = self.type_after(&declared.ty, &operand.ty);
        Operand { is_const: declared.is_const, ..Operand::of(value, ty) }
    }

    /// The declared type, but a `void*` remembers what it points to.
    pub(super) fn type_after(&self, declared: &Type, given: &Type) -> Type {
        match (declared, declared.element()) {
            (Type::Pointer(_), Type::Foreign(_) | Type::Unknown)
                if given.element().class().is_some() =>
            {
                given.element().pointer()
            }
            (Type::Unknown, _) if matches!(given, Type::Array(..)) => given.element().pointer(),
            _ => declared.or(given),
        }
    }

    /// Whether a reference of this type cannot be bound to the operand itself.
    pub(super) fn needs_conversion(&mut self, operand: &Operand, ty: &Type) -> bool {
        match (&operand.ty, ty) {
            _ if matches!(operand.held, Held::Value(Value::Braces(_))) => true,
            (Type::Unknown | Type::Foreign(_), _) | (_, Type::Unknown) => false,
            (Type::Class(given), Type::Class(wanted)) => !self.derives_from(*given, *wanted),
            (Type::Class(_), _) | (_, Type::Class(_)) | (Type::Array(..), Type::Pointer(_)) => true,
            _ => false,
        }
    }

    /// The operand's value as one of the type.
    pub(super) fn convert(&mut self, operand: &Operand, ty: &Type) -> Value {
        let value = self.load(operand);
        let at = &self.frame().statement.clone();
        match (&value, ty) {
            (Value::Braces(items), _) => {
                let object = self.temporary(ty.clone(), at);
                self.nested(|this| this.fill(&object, items, at));
                self.load(&object)
            }
            (Value::Text(_) | Value::Foreign(_), Type::Unknown | Type::Pointer(_)) => value,
            (_, Type::Unknown | Type::Pointer(_)) if matches!(operand.ty, Type::Array(..)) => {
                let first = self.child(operand, Key::Index(0), Type::Unknown);
                match first.place() {
                    Some(place) => Value::Pointer(place.clone()),
                    None => Value::Pointer(
                        self.memory.allocate(value, Type::Unknown).child(Key::Index(0)),
                    ),
                }
            }
            (_, Type::List(..)) if operand.ty.is_sequence() => {
                let mut list = value;
                if let Value::Object(_) | Value::Zero = list {
                    list.set(&[Key::Length], self.length(operand));
                }
                list
            }
            _ if self.needs_conversion(operand, ty) => {
                self.nested(|this| this.convert_by_call(operand, ty, at)).flatten().unwrap_or(value)
            }
            (Value::Integer(value, origin), Type::Integer { bytes, is_signed }) => {
                let spare = 64 - 8 * u32::from(*bytes);
                let kept = value << spare;
                let kept = if *is_signed { kept >> spare } else { (kept as u64 >> spare) as i64 };
                Value::Integer(kept, origin.clone())
            }
            (Value::Integer(value, origin), Type::Boolean) => {
                Value::Integer((*value != 0).into(), origin.clone())
            }
            (Value::Integer(_, origin), Type::Foreign(name))
                if matches!(&**name, "float" | "double") =>
            {
                Value::Unknown(origin.clone())
            }
            _ => value,
        }
    }

    fn convert_by_call(&mut self, operand: &Operand, ty: &Type, at: &Tokens) -> Option<Value> {
        if let Some(converted) = self.operator(operand, word::OPERATOR, &[], at) {
            return Some(self.load(&converted));
        }
        let object = self.temporary(Type::Class(ty.class()?), at);
        self.construct(&object, std::slice::from_ref(operand), at);
        Some(self.load(&object))
    }

    /// The type of a variable whose initializer has told its length.
    pub(super) fn completed_type(&self, variable: &Operand) -> Type {
        match &variable.ty {
            Type::Array(element, None) => {
                Type::Array(Rc::clone(element), self.length(variable).integer())
            }
            other => other.clone(),
        }
    }

    pub(super) fn length(&self, sequence: &Operand) -> Value {
        match sequence.ty {
            Type::Array(_, Some(length)) | Type::List(_, Some(length)) => {
                Value::Integer(length, None)
            }
            _ => self.load(sequence).member(Key::Length),
        }
    }

    pub(super) fn initialize(&mut self, target: &Operand, initializer: Option<&Initializer>) {
        let at = &self.frame().statement.clone();
        match initializer {
            None => self.default_construct(target, at),
            Some(Initializer::Arguments(arguments)) => {
                let arguments = Vec::from_iter(arguments.iter().map(|it| self.evaluate(it)));
                self.construct(target, &arguments, at);
            }
            Some(Initializer::Value(value)) => {
                let source = self.evaluate(value);
                self.initialize_from(target, &source, at);
            }
        }
    }

    pub(super) fn initialize_from(&mut self, target: &Operand, source: &Operand, at: &Tokens) {
        match &source.held {
            Held::Value(Value::Braces(items)) => {
                _ = self.nested(|this| this.fill(target, items, at))
            }
            _ => self.assign(target, source),
        }
    }

    fn constructors(&self, class: ScopeRef) -> Vec<FunctionRef> {
        let outline = &self.units[class.unit].outline;
        let items = self.scope(class).name.map_or(&[][..], |name| outline.items(class.id, name));
        let functions = items.iter().filter_map(|item| match item {
            Item::Function(index) => Some(FunctionRef { unit: class.unit, index: *index }),
            _ => None,
        });
        functions.collect()
    }

    /// `Type name;`, which leaves plain members as they are.
    pub(super) fn default_construct(&mut self, target: &Operand, at: &Tokens) {
        self.nested(|this| match &target.ty {
            Type::Class(class) => {
                let constructors = this.constructors(*class);
                match this.choose_overload(&constructors, &[]) {
                    Some(chosen) => _ = this.invoke(chosen, Some(target.clone()), &[], at),
                    None => this.initialize_members(*class, target, &[], at),
                }
            }
            Type::List(_, None) | Type::Map(_) | Type::Text => this.store(target, Value::Zero),
            Type::Array(_, Some(length)) | Type::List(_, Some(length)) => {
                this.construct_elements(target, 0..*length, at);
            }
            _ => {}
        });
    }

    pub(super) fn construct_elements(
        &mut self,
        target: &Operand,
        indices: std::ops::Range<i64>,
        at: &Tokens,
    ) {
        let ty = target.ty.element();
        if indices.is_empty() || !matches!(ty, Type::Class(_) | Type::List(..) | Type::Array(..)) {
            return;
        }
        let first = self.child(target, Key::Index(indices.start), ty);
        let before = self.load(&first);
        self.default_construct(&first, at);
        let made = self.load(&first);
        if made.is_same(&before) {
            return;
        }
        if indices.end > MAX_ELEMENTS {
            return self.store(&self.child(target, Key::Any, Type::Unknown), Value::UNKNOWN);
        }
        for index in indices {
            self.store(&self.child(target, Key::Index(index), Type::Unknown), made.clone());
        }
    }

    /// Makes the bases and fields of an object. `list` is a constructor's list of initializers.
    pub(super) fn initialize_members(
        &mut self,
        class: ScopeRef,
        object: &Operand,
        list: &[Tokens],
        at: &Tokens,
    ) {
        let (unit, here) = (self.units[class.unit].clone(), self.unit());
        let listed = |name: Option<Symbol>| {
            list.iter().find_map(|entry| {
                let (path, open) = here.code.path(entry.clone());
                (Some(here.code.symbol(path.last()?.name)) == name).then_some(open)
            })
        };
        if let Some(open) = listed(self.scope(class).name) {
            return self.initialize_listed(object, open, at);
        }
        for base in self.bases(class).iter() {
            let part = Operand { ty: Type::Class(*base), ..object.clone() };
            match listed(self.scope(*base).name) {
                Some(open) => self.initialize_listed(&part, open, at),
                None => self.default_construct(&part, at),
            }
        }
        for member in &unit.outline.scope(class.id).members {
            let Item::Variable { name, declaration, .. } = member else { continue };
            let (variable, symbol) =
                (self.variable(class, *name, declaration), unit.code.symbol(*name));
            let field = self.child(object, Key::Field(symbol), variable.declared.ty.clone());
            match listed(Some(symbol)) {
                Some(open) if variable.declared.is_reference => {
                    let referred = self.evaluate_tokens(&here.code.inside(open));
                    let address = self.address_of(&referred);
                    self.store(&field, self.load(&address));
                }
                Some(open) => self.initialize_listed(&field, open, at),
                None if variable.declared.is_reference => {}
                None => self.initialize_variable(class, &variable, &field),
            }
        }
    }

    fn initialize_listed(&mut self, target: &Operand, open: usize, at: &Tokens) {
        let unit = self.unit();
        if unit.code.symbol(open) == word::OPEN_BRACE {
            let braces = self.evaluate_tokens(&(open..unit.code.after(open)));
            return self.initialize_from(target, &braces, at);
        }
        let parts = unit.code.split(unit.code.inside(open));
        let arguments = Vec::from_iter(parts.iter().map(|part| self.evaluate_tokens(part)));
        self.construct(target, &arguments, at);
    }

    /// `Type name(arguments);`
    pub(super) fn construct(&mut self, target: &Operand, arguments: &[Operand], at: &Tokens) {
        let is_copy = matches!(arguments, [only] if !self.needs_conversion(only, &target.ty)
            && (only.ty.class().is_some() || matches!(self.load(only), Value::Object(_))));
        let constructors = target.ty.class().map(|it| self.constructors(it)).unwrap_or_default();
        match (&target.ty, arguments) {
            (_, []) => {
                self.store(target, Value::Zero);
                self.default_construct(target, at);
            }
            (_, [only]) if is_copy => self.store(target, self.load(only)),
            (Type::Class(_), _) if !constructors.is_empty() => {
                self.call_overloads(&constructors, Some(target.clone()), arguments, at);
            }
            (Type::Class(_), [only]) if only.ty.class().is_none() => {
                self.store(target, Value::Unknown(self.here(at)))
            }
            (Type::Class(_), _) => {
                let items = Vec::from_iter(arguments.iter().map(|it| (None, it.clone())));
                self.fill(target, &items, at);
            }
            (Type::List(_, None), [first, ..])
                if !first.ty.is_sequence() && !matches!(self.load(first), Value::Braces(_)) =>
            {
                self.store(target, Value::Zero);
                self.resize(target, arguments, at);
            }
            (Type::Foreign(name), [_, _, ..]) => {
                let made = self.call_foreign(name, None, arguments, at);
                let made = self.carry_shader(made, arguments, self.frame_count, at);
                self.store(target, self.load(&made));
            }
            (_, [only]) => self.initialize_from(target, only, at),
            _ => self.store(target, Value::Unknown(self.here(at))),
        }
    }

    /// `Type name = { items };`
    fn fill(&mut self, target: &Operand, items: &Items, at: &Tokens) {
        let arguments = Vec::from_iter(items.iter().map(|(_, item)| item.clone()));
        let is_designated = items.iter().any(|(name, _)| name.is_some());
        match &target.ty {
            _ if items.is_empty() => self.construct(target, &[], at),
            Type::Array(..) | Type::List(..) => self.fill_sequence(target, &arguments, at),
            Type::Unknown if arguments.len() > 1 && !is_designated => {
                self.fill_sequence(target, &arguments, at)
            }
            Type::Class(class) if !is_designated && !self.constructors(*class).is_empty() => {
                self.construct(target, &arguments, at);
            }
            Type::Class(class) => match &arguments[..] {
                [only]
                    if only.ty.class().is_some_and(|it| self.derives_from(it, *class))
                        && !is_designated =>
                {
                    self.assign(target, only);
                }
                _ => self.fill_fields(*class, target, items, at),
            },
            _ if is_designated => {
                self.store(target, Value::Zero);
                for (name, item) in items {
                    let field =
                        self.child(target, name.map_or(Key::Any, Key::Field), Type::Unknown);
                    self.initialize_from(&field, item, at);
                }
            }
            Type::Map(_) => self.store(target, Value::Unknown(self.here(at))),
            _ => self.construct(target, &arguments, at),
        }
    }

    fn fill_sequence(&mut self, target: &Operand, items: &[Operand], at: &Tokens) {
        let element = target.ty.element();
        if let ([only], Type::List(_, length)) = (items, &target.ty) {
            // `std::array` may have a second pair of braces, around elements or their own braces.
            if let (Value::Braces(inner), Some(length)) = (self.load(only), length) {
                let is_element = |(name, it): &(Option<Symbol>, Operand)| {
                    name.is_none()
                        && (it.ty.class().is_some() || matches!(self.load(it), Value::Braces(_)))
                };
                if *length > 1 || element.class().is_none() || inner.iter().all(is_element) {
                    return self.fill(target, &inner, at);
                }
            } else if only.ty.is_sequence() && !element.is_sequence() {
                return self.assign(target, only);
            }
        }
        self.store(target, Value::Zero);
        let given = items.len() as i64;
        let length = self.length(target).integer().unwrap_or(0).max(given);
        self.store(
            &self.child(target, Key::Length, Type::INT),
            Value::Integer(length, self.here(at)),
        );
        for (index, item) in (0..).zip(items) {
            if self.has_lost_braces(item, &element) {
                return self.store(target, Value::Unknown(self.here(at)));
            }
            self.initialize_from(&self.child(target, Key::Index(index), element.clone()), item, at);
        }
        self.construct_elements(target, given..length, at);
    }

    /// Whether a number stands where a struct's own braces were left out. We do not follow that.
    fn has_lost_braces(&self, item: &Operand, ty: &Type) -> bool {
        let is_aggregate =
            ty.is_sequence() || ty.class().is_some_and(|it| self.constructors(it).is_empty());
        is_aggregate && matches!(self.load(item), Value::Integer(..))
    }

    fn fill_fields(&mut self, class: ScopeRef, target: &Operand, items: &Items, at: &Tokens) {
        self.store(target, Value::Zero);
        self.initialize_members(class, target, &[], at);
        let mut positions = self.positional_fields(class).into_iter();
        for (index, (name, item)) in items.iter().enumerate() {
            let Some(name) = name.or_else(|| positions.next()) else {
                // The prelude leaves out the last fields of long structs.
                return;
            };
            let field = self.member(target, name, at);
            if let (Value::Braces(inner), [_], false) =
                (self.load(item), items, field.ty.class().is_some() || field.ty.is_sequence())
                && items[0].0.is_none()
                && inner.len() > 1
            {
                // The outer braces were those of a union, and these are its first member's.
                return self.fill_fields(class, target, &inner, at);
            }
            if self.has_lost_braces(item, &field.ty) {
                if index + 1 < items.len() || !self.load(item).is_null() {
                    self.store(target, Value::Unknown(self.here(at)));
                }
                return;
            }
            self.initialize_from(&field, item, at);
        }
    }

    /// The fields that a list in braces fills, in order. A union gives its first.
    fn positional_fields(&mut self, class: ScopeRef) -> Vec<Symbol> {
        let unit = self.units[class.unit].clone();
        let scope = unit.outline.scope(class.id);
        let count = if scope.kind == ScopeKind::Union { 1 } else { usize::MAX };
        let mut fields = Vec::new();
        for member in scope.members.iter().take(count) {
            match member {
                Item::Variable { name, .. } => fields.push(unit.code.symbol(*name)),
                Item::Scope(id) => {
                    fields.extend(self.positional_fields(ScopeRef { id: *id, ..class }))
                }
                _ => {}
            }
        }
        fields
    }
}
