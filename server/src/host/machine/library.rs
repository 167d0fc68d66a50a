//! The containers, smart pointers and few functions of the standard library that layouts are
//! built with. Each function here returns `None` for a name that it does not know.

use super::Machine;
use super::construct::MAX_ELEMENTS;
use super::types::Type;
use super::value::{Key, Operand, Value};
use crate::source::{Tokens, word};

impl Machine<'_> {
    pub(super) fn call_library(
        &mut self,
        name: &str,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Option<Operand> {
        let integers = Vec::from_iter(arguments.iter().map(|it| self.load(it).integer()));
        Some(match (name, arguments) {
            ("_countof" | "ARRAYSIZE" | "_ARRAYSIZE" | "size" | "ssize", [sequence]) => {
                self.count(sequence, at)
            }
            ("data" | "begin" | "cbegin" | "end" | "cend", [sequence]) => {
                return self.call_library_method(sequence, name, &[], at);
            }
            ("move" | "forward" | "ref" | "cref" | "as_const", [only]) => only.clone(),
            ("addressof", [only]) => self.address_of(only),
            ("min" | "max", [a, b]) => match integers[..] {
                [Some(first), Some(second)] => {
                    if (first < second) == (name == "min") { a } else { b }.clone()
                }
                _ => self.unknown(at),
            },
            ("swap", [a, b]) => {
                let (first, second) = (self.load(a), self.load(b));
                self.store(a, second);
                self.store(b, first);
                self.unknown(at)
            }
            ("memset", [pointer, _, size]) if integers[1] == Some(0) => {
                let target = self.whole_target(pointer, size)?;
                self.store(&target, Value::Zero);
                self.unknown(at)
            }
            ("memcpy", [pointer, source, size]) => {
                let (target, source) =
                    (self.whole_target(pointer, size)?, self.whole_target(source, size)?);
                self.store(&target, self.load(&source));
                self.unknown(at)
            }
            ("make_unique" | "make_shared", _) => {
                let ty = self.run.type_arguments.first()?.clone();
                let object = self.make(ty, arguments, at);
                self.address_of(&object)
            }
            ("exit" | "abort" | "terminate", _) => {
                self.run.has_exited = true;
                self.unknown(at)
            }
            // The prelude's view of Vulkan-Hpp's `ArrayProxy`, which also takes a single element.
            ("__first", [only]) if only.ty.is_sequence() => self.element_pointer(only, 0),
            ("__first", [only]) => self.address_of(only),
            ("__count", [only]) if only.ty.is_sequence() => self.count(only, at),
            ("__count", [only]) => match (&only.ty, self.load(only)) {
                (Type::Class(_), _) | (_, Value::Layout(_)) => {
                    Value::Integer(1, self.here(at)).into()
                }
                (_, Value::Object(_)) => self.count(only, at),
                (Type::Foreign(_), Value::Stored(_)) => Value::Integer(1, self.here(at)).into(),
                (_, null) if null.is_null() => null.into(),
                _ => self.unknown(at),
            },
            _ => return None,
        })
    }

    /// The object or array behind a pointer, unless `size` is known to be only a part of it.
    fn whole_target(&mut self, pointer: &Operand, size: &Operand) -> Option<Operand> {
        let is_array = matches!(pointer.ty, Type::Array(..));
        let target = if is_array { pointer.clone() } else { self.dereference(pointer) };
        let is_element = matches!(target.place()?.path.last(), Some(Key::Index(_)));
        match (self.size_of(&target.ty), self.load(size).integer()) {
            (Some(whole), Some(given)) => (whole == given).then_some(target),
            _ => (!is_element && target.ty.class().is_some()).then_some(target),
        }
    }

    pub(super) fn count(&self, sequence: &Operand, at: &Tokens) -> Operand {
        match self.length(sequence) {
            Value::Unknown(origin @ Some(_)) => Value::Unknown(origin).into(),
            length => match length.integer() {
                Some(count) => {
                    // The length of a caller's list counts as written by that caller.
                    let outer = length.origin().filter(|it| it.frame != self.frame().number);
                    Operand::of(Value::Integer(count, outer.or_else(|| self.here(at))), Type::INT)
                }
                None => self.unknown(at),
            },
        }
    }

    fn element_pointer(&mut self, sequence: &Operand, index: i64) -> Operand {
        let mut sequence = sequence.clone();
        if sequence.place().is_none() {
            sequence =
                Operand::at(self.memory.allocate(self.load(&sequence), Type::Unknown), sequence.ty);
        }
        self.address_of(&self.child(&sequence, Key::Index(index), sequence.ty.element()))
    }

    pub(super) fn call_library_method(
        &mut self,
        object: &Operand,
        name: &str,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Option<Operand> {
        let value = self.load(object);
        let is_list = object.ty.is_sequence()
            || !matches!(object.ty, Type::Class(_) | Type::Map(_))
                && matches!(value, Value::Object(_));
        Some(match (name, arguments) {
            // Vulkan-Hpp has a setter for every field.
            (_, [source])
                if name.starts_with("set")
                    && object.ty.class().is_some_and(|it| it.unit == super::PRELUDE) =>
            {
                let (first, rest) = name[3..].split_at_checked(1)?;
                let field = self.member(
                    object,
                    crate::source::Symbol::of(&(first.to_lowercase() + rest)),
                    at,
                );
                self.assign(&field, source);
                object.clone()
            }
            _ if object.ty.class().is_some() => return None,
            ("data" | "begin" | "c_str" | "string" | "wstring", [])
                if matches!(value, Value::Text(_)) =>
            {
                value.into()
            }
            ("at", [index]) => self.index(object, &self.load(index)),
            ("reserve" | "shrink_to_fit" | "capacity" | "find" | "count" | "contains", _) => {
                self.unknown(at)
            }
            _ if is_list => return self.call_list_method(object, name, arguments, at),
            ("Get" | "get" | "GetBufferPointer" | "c_str" | "data" | "value" | "Detach", []) => {
                Operand::of(value, object.ty.clone())
            }
            ("GetAddressOf" | "ReleaseAndGetAddressOf" | "put" | "put_void", []) => {
                self.address_of(object)
            }
            ("reset" | "Attach" | "assign", [source]) => {
                self.assign(object, source);
                self.unknown(at)
            }
            ("reset" | "Reset" | "clear", []) => {
                self.store(object, Value::Zero);
                self.unknown(at)
            }
            ("append", [tail]) => {
                let joined = self.binary(word::PLUS, object, tail, at);
                self.assign(object, &joined);
                object.clone()
            }
            ("As" | "CopyTo", [pointer]) => {
                let target = self.dereference(pointer);
                self.store(&target, value);
                Value::Zero.into()
            }
            ("insert" | "emplace" | "try_emplace" | "insert_or_assign", [key, source])
                if matches!(object.ty, Type::Map(_)) =>
            {
                let slot = self.index(object, &self.load(key));
                self.assign(&slot, source);
                self.unknown(at)
            }
            (
                "size" | "length" | "empty" | "GetBufferSize" | "SetName" | "AddRef" | "Release",
                _,
            ) => self.unknown(at),
            // What else is done to a string or a file's contents, we do not know.
            _ if matches!(object.ty, Type::Text) => {
                self.forget(object, at);
                self.unknown(at)
            }
            _ => return None,
        })
    }

    fn call_list_method(
        &mut self,
        list: &Operand,
        name: &str,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Option<Operand> {
        let length = self.length(list).integer();
        let element = |this: &Self, index: Option<i64>| {
            this.child(list, index.map_or(Key::Any, Key::Index), list.ty.element())
        };
        Some(match (name, arguments) {
            ("size", []) => self.count(list, at),
            ("empty", []) => {
                length.map_or(Value::UNKNOWN, |it| Value::Integer((it == 0).into(), None)).into()
            }
            ("data" | "begin" | "cbegin", []) => self.element_pointer(list, 0),
            ("end" | "cend", []) => {
                length.map_or(Value::UNKNOWN.into(), |it| self.element_pointer(list, it))
            }
            ("front", []) => element(self, Some(0)),
            ("back", []) => element(self, length.map(|it| it - 1)),
            ("clear", []) => {
                self.store(list, Value::Zero);
                self.unknown(at)
            }
            ("push_back" | "emplace_back", _) => {
                let new = element(self, length);
                match (name, arguments) {
                    ("push_back", [only]) => self.initialize_from(&new, only, at),
                    _ => self.construct(&new, arguments, at),
                }
                self.set_length(list, length.map(|it| it + 1), at);
                new
            }
            ("resize", [_, ..]) => {
                self.resize(list, arguments, at);
                self.unknown(at)
            }
            _ => {
                self.forget(list, at);
                return None;
            }
        })
    }

    fn set_length(&mut self, list: &Operand, length: Option<i64>, at: &Tokens) {
        let origin = self.here(at);
        let length = length.map_or(Value::Unknown(origin.clone()), |it| Value::Integer(it, origin));
        self.store(&self.child(list, Key::Length, Type::INT), length);
    }

    /// The arguments are the new length, and perhaps the value of new elements.
    pub(super) fn resize(&mut self, list: &Operand, arguments: &[Operand], at: &Tokens) {
        let (old, new) =
            (self.length(list).integer(), arguments.first().and_then(|it| self.load(it).integer()));
        match old.zip(new).filter(|(old, new)| *new <= MAX_ELEMENTS && *old >= 0) {
            Some((old, new)) => {
                for index in old..new {
                    let element = self.child(list, Key::Index(index), list.ty.element());
                    self.construct(&element, &arguments[1..], at);
                }
            }
            None => self.store(list, Value::Unknown(self.here(at))),
        }
        self.set_length(list, new, at);
    }
}
