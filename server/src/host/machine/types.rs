//! The types of C++ that matter to the machine, and how they are read from tokens.

use std::rc::Rc;

use super::names::Found;
use super::{Machine, ScopeRef};
use crate::host::cpp::{Code, Declarator, PathSegment, ScopeKind, keyword, scalar_size};
use crate::source::{Symbol, Tokens, word};

#[derive(Clone, Default)]
pub(super) enum Type {
    /// Also `auto`, and a template's parameter.
    #[default]
    Unknown,
    Integer {
        bytes: u8,
        is_signed: bool,
    },
    Boolean,
    Text,
    Class(ScopeRef),
    /// Smart ones too.
    Pointer(Rc<Type>),
    /// A built-in array, which decays to a pointer.
    Array(Rc<Type>, Option<i64>),
    /// `std::array`, and with no length `std::vector` and views of one.
    List(Rc<Type>, Option<i64>),
    Map(Rc<Type>),
    /// One that the project does not declare, by its last name. Floating point types too.
    Foreign(Rc<str>),
}

#[derive(Clone, Default)]
pub(super) struct Declared {
    pub(super) ty: Type,
    pub(super) is_reference: bool,
    pub(super) is_const: bool,
}

/// More dimensions or `*` than this make a type unknown.
const MAX_LAYERS: usize = 8;

impl Type {
    pub(super) const INT: Self = Self::Integer { bytes: 4, is_signed: true };

    pub(super) fn pointer(self) -> Self {
        Self::Pointer(Rc::new(self))
    }

    /// What it points to or holds.
    pub(super) fn element(&self) -> Self {
        match self {
            Self::Pointer(inner) | Self::Map(inner) => (**inner).clone(),
            Self::Array(inner, _) | Self::List(inner, _) => (**inner).clone(),
            _ => Self::Unknown,
        }
    }

    pub(super) fn class(&self) -> Option<ScopeRef> {
        if let Self::Class(class) = self { Some(*class) } else { None }
    }

    pub(super) fn is_sequence(&self) -> bool {
        matches!(self, Self::Array(..) | Self::List(..))
    }

    /// This type, unless nothing is known of it.
    pub(super) fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Unknown, _) => other.clone(),
            (Self::Pointer(inner), Self::Pointer(_)) if matches!(**inner, Self::Unknown) => {
                other.clone()
            }
            _ => self.clone(),
        }
    }
}

impl Machine<'_> {
    /// Reads specifiers, a type's name, and the `*` and `&` that follow it.
    pub(super) fn read_type(&mut self, tokens: Tokens) -> Declared {
        let unit = self.unit();
        let code = &unit.code;
        let name = code.type_name(tokens.clone());
        let ty = self.nested(|this| this.named_type(code, &name)).unwrap_or_default();
        let mut declared = Declared { ty, ..Declared::default() };
        for at in (tokens.start..name.start).chain(name.end..tokens.end).take(2 * MAX_LAYERS) {
            match code.symbol(at) {
                keyword::CONST | keyword::CONSTEXPR => declared.is_const = true,
                word::STAR => declared.ty = declared.ty.pointer(),
                word::AMPERSAND | word::AND => declared.is_reference = true,
                _ => {}
            }
        }
        declared
    }

    pub(super) fn declared(&mut self, ty: Tokens, declarator: &Declarator) -> Declared {
        let mut declared = self.read_type(ty);
        declared.is_reference |= declarator.is_reference;
        if declarator.pointers + declarator.lengths.len() > MAX_LAYERS {
            return Declared::default();
        }
        for _ in 0..declarator.pointers {
            declared.ty = declared.ty.pointer();
        }
        for length in &declarator.lengths {
            let length = length.as_ref().and_then(|length| self.value(length).integer());
            declared.ty = Type::Array(Rc::new(declared.ty), length);
        }
        declared
    }

    fn named_type(&mut self, code: &Code, name: &Tokens) -> Type {
        if let Some(brace) = code.definition_brace(name.start) {
            let defined = self.unit().outline.defined_at(brace);
            let unit = self.frame().scope.unit;
            return defined.map_or(Type::Unknown, |id| self.type_of_scope(ScopeRef { unit, id }));
        }
        if let Some(ty) = arithmetic(code, name) {
            return ty;
        }
        let path = code.path(name.clone()).0;
        match (self.find(name), path.last()) {
            (Found::Type(ty), _) => ty,
            (Found::Nothing, Some(last)) => {
                self.library_type(code, last).unwrap_or_else(|| match &*code.text(last.name) {
                    "auto" | "decltype" => Type::Unknown,
                    name => Type::Foreign(name.into()),
                })
            }
            _ => Type::Unknown,
        }
    }

    pub(super) fn type_of_scope(&mut self, scope: ScopeRef) -> Type {
        let unit = self.units[scope.unit].clone();
        let defined = unit.outline.scope(scope.id);
        match defined.kind {
            ScopeKind::Enumeration if defined.bases.is_empty() => Type::INT,
            ScopeKind::Enumeration => {
                self.within(scope, |this| this.read_type(defined.bases.clone()).ty)
            }
            _ => Type::Class(scope),
        }
    }

    /// The types of the language, of its library and of WRL.
    pub(super) fn library_type(&mut self, code: &Code, name: &PathSegment) -> Option<Type> {
        let arguments = code.split(name.arguments.clone());
        let mut argument = |index: usize| {
            let tokens = arguments.get(index)?;
            Some(Rc::new(self.read_type(tokens.clone()).ty))
        };
        Some(match &*code.text(name.name) {
            "bool" => Type::Boolean,
            "string" | "wstring" | "string_view" | "wstring_view" | "path" => Type::Text,
            "ComPtr" | "CComPtr" | "com_ptr" | "unique_ptr" | "shared_ptr" => {
                Type::Pointer(argument(0)?)
            }
            "vector" | "span" | "initializer_list" | "deque" | "list" | "ArrayProxy" => {
                Type::List(argument(0).unwrap_or_default(), None)
            }
            "array" => {
                let element = argument(0).unwrap_or_default();
                let length = arguments.get(1).map(|tokens| self.value_of_tokens(tokens));
                Type::List(element, length.and_then(|length| length.integer()))
            }
            "map" | "unordered_map" => Type::Map(argument(1)?),
            other => {
                scalar_size(other).map(|(bytes, is_signed)| Type::Integer { bytes, is_signed })?
            }
        })
    }
}

/// A type such as `unsigned long long`. `long` has the four bytes that it has on Windows.
pub(super) fn arithmetic(code: &Code, name: &Tokens) -> Option<Type> {
    let count = |wanted: Symbol| name.clone().filter(|at| code.symbol(*at) == wanted).count();
    let first = code.symbol(name.start);
    if !matches!(first, keyword::UNSIGNED | keyword::SIGNED | keyword::LONG | keyword::SHORT)
        || count(keyword::DOUBLE) > 0
    {
        return None;
    }
    let bytes = match (count(keyword::CHAR), count(keyword::SHORT), count(keyword::LONG)) {
        (1, ..) => 1,
        (_, 1, _) => 2,
        (.., 2) => 8,
        _ => 4,
    };
    Some(Type::Integer { bytes, is_signed: count(keyword::UNSIGNED) == 0 })
}
