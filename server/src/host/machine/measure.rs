//! The layout of a C++ type, as Microsoft's compiler makes it for x64.
//!
//! Invariant: a type with anything in it that is not understood has no layout from there on.

use std::sync::Arc;

use super::names::Items;
use super::types::{Type, arithmetic};
use super::value::Value;
use super::{Local, Machine, PRELUDE, ScopeRef};
use crate::data::{DataLayout, Form, Number, NumberKind};
use crate::host::cpp::{Field, Item, ScopeKind};
use crate::source::{Symbol, Tokens, word};

#[derive(Clone)]
pub(super) struct Measured {
    pub(super) layout: Arc<DataLayout>,
    pub(super) alignment: u64,
    /// The alignment that `alignas` asks for, which `#pragma pack` does not lower.
    pub(super) required: u64,
    /// Its own `alignas` does not pad a base.
    pub(super) size_as_base: u64,
}

/// The values of a template's parameters.
pub(super) type Bindings = Vec<(Symbol, Local)>;

impl Measured {
    pub(super) fn new(layout: DataLayout, alignment: u64) -> Self {
        Self { size_as_base: layout.size, layout: Arc::new(layout), alignment, required: 0 }
    }

    fn scalar(name: &str, kind: NumberKind, bytes: u8) -> Self {
        let form = Form::Vector(Number { kind, bytes }, 1);
        Self::new(DataLayout { type_name: name.to_owned(), size: bytes.into(), form }, bytes.into())
    }

    fn pointer() -> Self {
        Self::new(DataLayout { type_name: "pointer".to_owned(), size: 8, form: Form::Opaque }, 8)
    }

    fn times(self, length: i64) -> Option<Self> {
        let length = u64::try_from(length).ok().filter(|_| self.layout.is_whole())?;
        let (element, stride) = (Arc::clone(&self.layout), self.layout.size);
        let (name, dimensions) = element
            .type_name
            .split_at(element.type_name.find('[').unwrap_or(element.type_name.len()));
        let (type_name, size) =
            (format!("{name}[{length}]{dimensions}"), stride.checked_mul(length)?);
        let layout =
            Arc::new(DataLayout { type_name, size, form: Form::Array { element, length, stride } });
        Some(Self { layout, size_as_base: size, ..self })
    }
}

impl Machine<'_> {
    pub(super) fn measure(&mut self, ty: &Type) -> Option<Measured> {
        match ty {
            Type::Integer { bytes, is_signed: true } => {
                Some(Measured::scalar("int", NumberKind::Signed, *bytes))
            }
            Type::Integer { bytes, .. } => {
                Some(Measured::scalar("unsigned", NumberKind::Unsigned, *bytes))
            }
            Type::Boolean => Some(Measured::scalar("bool", NumberKind::Boolean, 1)),
            Type::Pointer(_) => Some(Measured::pointer()),
            Type::Array(element, length) | Type::List(element, length) => {
                self.measure(element)?.times((*length)?)
            }
            Type::Class(class) if self.scope(*class).template.is_none() => {
                self.measure_class(*class, None)
            }
            Type::Foreign(name) => self.measure_foreign(name),
            Type::Class(_) | Type::Unknown | Type::Text | Type::Map(_) => None,
        }
    }

    /// Follows aliases by their text, since a [`Type`] drops the arguments of a template.
    pub(super) fn measure_name(&mut self, name: &Tokens) -> Option<Measured> {
        self.nested(|this| this.measure_name_once(name))?
    }

    fn measure_name_once(&mut self, name: &Tokens) -> Option<Measured> {
        let unit = self.unit();
        let code = &unit.code;
        if let Some(brace) = code.definition_brace(name.start) {
            let defined = ScopeRef { id: unit.outline.defined_at(brace)?, ..self.frame().scope };
            return self.measure_scope(defined);
        } else if let Some(ty) = arithmetic(code, name) {
            return self.measure(&ty);
        }
        let path = code.path(name.clone()).0;
        let (last, is_local) =
            (path.last()?, path.len() == 1 && self.local(code.symbol(name.start)).is_some());
        let items = if is_local {
            Items::new()
        } else {
            self.find_items(code, &path, code.symbol(name.start) == word::SCOPE)
        };
        let arguments = code.split(last.arguments.clone());
        match items.first() {
            // The prelude's structs lack their last fields.
            Some((ScopeRef { unit: PRELUDE, .. }, Item::Scope(_))) => None,
            Some((_, Item::Scope(_))) if !arguments.is_empty() => {
                self.measure_instance(&items, &arguments)
            }
            Some((owner, Item::Scope(id))) if items.iter().all(|(it, _)| it == owner) => {
                self.measure_scope(ScopeRef { id: *id, ..*owner })
            }
            Some((owner, Item::Alias(target))) if arguments.is_empty() => {
                self.within(*owner, |this| this.measure_declared(target, None))
            }
            Some((owner, Item::Typedef { name, declaration })) => {
                self.within(*owner, |this| this.measure_declared(declaration, Some(*name)))
            }
            Some(_) => None,
            None if code.text(last.name) == "array" && arguments.len() == 2 => {
                let length = self.value_of_tokens(&arguments[1]).integer()?;
                self.measure_declared(&arguments[0], None)?.times(length)
            }
            // A smart pointer has no one size.
            None if !arguments.is_empty() => None,
            None => {
                let ty = self.read_type(name.clone()).ty;
                self.measure(&ty)
            }
        }
    }

    /// The type of the declarator with this name, or of the only one.
    fn measure_declared(&mut self, declaration: &Tokens, name: Option<usize>) -> Option<Measured> {
        let code = &self.unit().code;
        let (ty, fields) = code.fields(declaration)?;
        let measured = match fields.iter().find(|it| it.name == name) {
            Some(field) => self.measure_field(&ty, field)?,
            None => self.measure_name(&ty)?,
        };
        // What an alias makes of an alignment differs between compilers.
        let is_aligned = code.alignments(ty.end..declaration.end + 1).len()
            + code.alignments(declaration.start..ty.start + 1).len();
        (is_aligned == 0 || code.definition_brace(ty.start).is_some()).then_some(measured)
    }

    pub(super) fn measure_field(&mut self, ty: &Tokens, field: &Field) -> Option<Measured> {
        let element = if field.is_pointer { Measured::pointer() } else { self.measure_name(ty)? };
        let mut lengths = field.lengths.iter().rev();
        lengths
            .try_fold(element, |inner, length| inner.times(self.value_of_tokens(length).integer()?))
    }

    fn measure_scope(&mut self, scope: ScopeRef) -> Option<Measured> {
        let defined = self.scope(scope);
        // A struct that is defined inside a template's instance shares its arguments.
        let is_inner =
            defined.parent == Some(self.frame().scope.id) && !self.frame().locals.is_empty();
        if defined.kind != ScopeKind::Enumeration && defined.template.is_none() && is_inner {
            return self.measure_class(scope, Some(self.frame().locals.clone()));
        }
        let ty = self.type_of_scope(scope);
        self.measure(&ty)
    }

    /// Takes the one specialisation that fits, or else the template itself.
    fn measure_instance(&mut self, items: &Items, arguments: &[Tokens]) -> Option<Measured> {
        let given =
            arguments.iter().map(|it| self.template_argument(it)).collect::<Option<Vec<_>>>()?;
        let (mut special, mut general) = (Vec::new(), None);
        for (owner, item) in items {
            let Item::Scope(id) = item else { return None };
            let class = ScopeRef { id: *id, ..*owner };
            let bindings = self.within(*owner, |this| this.deduce(class, &given))?;
            match bindings.map(|it| (class, it)) {
                found if self.scope(class).pattern.is_empty() => general = found,
                found => special.extend(found),
            }
        }
        let (class, bindings) = if special.len() > 1 { None } else { special.pop().or(general) }?;
        self.measure_class(class, Some(bindings))
    }

    fn template_argument(&mut self, tokens: &Tokens) -> Option<Local> {
        let code = &self.unit().code;
        let ty =
            (code.type_name(tokens.clone()) == *tokens).then(|| self.read_type(tokens.clone()).ty);
        Some(match ty {
            None | Some(Type::Unknown) => Local::Variable(
                Value::Integer(self.value_of_tokens(tokens).integer()?, None).into(),
            ),
            Some(ty) => Local::Type(ty),
        })
    }

    /// The inner `None` says that the form does not fit, and the outer that this is unknown.
    fn deduce(&mut self, class: ScopeRef, given: &[Local]) -> Option<Option<Bindings>> {
        let unit = self.unit();
        let (code, scope) = (&unit.code, unit.outline.scope(class.id));
        let parameters = code.split(scope.template.clone()?).into_iter();
        let name = |part: Tokens| code.symbol(code.find(part, word::ASSIGN).saturating_sub(1));
        let names = Vec::from_iter(parameters.map(name));
        let pattern = code.split(scope.pattern.clone());
        if pattern.is_empty() {
            return (names.len() == given.len())
                .then(|| Some(names.into_iter().zip(given.to_vec()).collect()));
        }
        let mut bindings = Bindings::new();
        for (written, actual) in pattern.iter().zip(given) {
            let name = code.symbol(written.start);
            if written.len() == 1 && names.contains(&name) && bindings.iter().all(|it| it.0 != name)
            {
                bindings.push((name, actual.clone()));
                continue;
            }
            let is_same = match (self.template_argument(written)?, actual) {
                (Local::Variable(a), Local::Variable(b)) => self.load(&a).is_same(&self.load(b)),
                (Local::Type(a), Local::Type(b)) => {
                    self.measure(&a)?.layout.number()? == self.measure(b)?.layout.number()?
                }
                _ => return None,
            };
            if !is_same {
                return Some(None);
            }
        }
        (pattern.len() == given.len()).then_some(Some(bindings))
    }
}
