//! What a name means inside a function, where locals come before all that the unit declares.

use std::mem::replace;

use super::Flow;
use super::place::{Step, field_step};
use super::state::{Local, THIS};
use super::value::Value;
use crate::data::Reads;
use crate::shader::names::{Argument, Entity, ScopeId};
use crate::shader::types::Type;
use crate::source::{Symbol, Tokens, word};
use crate::syntax::{Expression, Literal, Path, Segment, TemplateArgument, TypeName};

impl Flow<'_, '_> {
    fn slot(&self, name: Symbol) -> Option<usize> {
        let slot = self.frame.locals.iter().rposition(|local| local.name == Some(name));
        slot.filter(|_| !self.frame.hides_locals)
    }

    /// A local variable, a parameter, or a field of `this`.
    pub(super) fn local(&mut self, path: &Path) -> Option<(usize, Option<Step>, Type)> {
        if let Some(slot) = path.plain().and_then(|name| self.slot(name)) {
            return Some((slot, None, self.frame.locals[slot].ty));
        }
        let this = self.frame.locals[THIS].ty;
        if path.plain() == Some(word::THIS) {
            return Some((THIS, None, this));
        }
        let position = |flow: &Self, record: Type| {
            let fields = flow.names.types.fields(record);
            fields.iter().rposition(|field| field.name == path.last.name)
        };
        let mut index = position(self, this).filter(|_| !self.frame.hides_locals)?;
        if !path.scopes.is_empty() {
            // The fields of a base come first, so they have the same index in both structs.
            let record = self.names.qualifying_record(this, self.frame.scope, path)?;
            index = position(self, record)?;
        } else if path.absolute {
            return None;
        }
        let fields = self.names.types.fields(this);
        self.reads.add(Reads::key(Some(fields[index].owner), path.last.name));
        let (step, ty) = field_step(fields, index);
        Some((THIS, Some(step), ty))
    }

    pub(super) fn lookup(&mut self, path: &Path) -> Option<Entity> {
        let scope = self.scope_for(&path.scopes);
        self.names.lookup(scope, path)
    }

    pub(super) fn resolve(&mut self, name: &TypeName) -> Type {
        let scope = self.scope_for(name.path.segments());
        self.names.resolve(name, scope)
    }

    pub(super) fn resolve_path(&mut self, path: &Path) -> Option<Type> {
        let scope = self.scope_for(path.segments());
        self.names.resolve_path(path, scope)
    }

    pub(super) fn template_arguments(&mut self, segment: &Segment) -> Vec<Argument> {
        let scope = self.scope_for([segment]);
        self.names.arguments(segment, scope)
    }

    /// The current scope, with the locals that the segments' template arguments name as constants.
    fn scope_for<'s>(&mut self, segments: impl IntoIterator<Item = &'s Segment>) -> ScopeId {
        let mut scope = self.frame.scope;
        for segment in segments {
            names_in_arguments(segment, &mut |name| {
                let Some(slot) = self.slot(name) else { return };
                let number = self.frame.locals[slot].ty.as_numeric();
                let literal = number
                    .filter(|number| number.shape.components() == 1)
                    .zip(self.frame.variable(slot).first().as_constant())
                    .map(|(number, value)| Literal { value, scalar: number.scalar });
                scope = self.names.new_scope(scope);
                self.names.bind(scope, name, Entity::Constant(literal));
            });
        }
        scope
    }

    /// The names in a default argument mean what they do where the function is declared.
    pub(super) fn default_argument(&mut self, tokens: Tokens, ty: Type, scope: ScopeId) -> Value {
        let caller =
            (replace(&mut self.frame.scope, scope), replace(&mut self.frame.hides_locals, true));
        let value = self.evaluate_tokens(tokens, ty);
        (self.frame.scope, self.frame.hides_locals) = caller;
        value
    }

    /// A local struct, enum or `using`, of which only the names are known.
    pub(super) fn opaque(&mut self, names: &[Symbol]) {
        let Some(last) = names.last() else { return };
        self.frame.scope = self.names.new_scope(self.frame.scope);
        if let [word::USING, word::NAMESPACE, path @ ..] = names {
            if let Some(Entity::Namespace(imported)) = self.lookup_names(path) {
                self.names.import(self.frame.scope, imported);
            }
            return;
        }
        let edge = self.mentioned(names.to_vec(), Vec::new());
        self.possible_effect(edge);
        let is_keyword =
            |name: &Symbol| matches!(*name, word::USING | word::ENUM | word::STRUCT | word::CLASS);
        match &names[names.iter().position(is_keyword).unwrap_or(0)..] {
            [word::ENUM, declared @ ..] => declared.iter().for_each(|name| self.hide(*name)),
            [word::USING, path @ ..] => match (self.lookup_names(path), path) {
                (Some(entity), [_, _, ..]) => self.names.bind(self.frame.scope, *last, entity),
                (_, [alias, ..]) => self.hide(*alias),
                _ => {}
            },
            // The struct, and the variable or the typedef after it.
            [_, name, ..] => [name, last].into_iter().for_each(|name| self.hide(*name)),
            _ => {}
        }
    }

    /// What the names stand for when joined by `::`.
    fn lookup_names(&mut self, names: &[Symbol]) -> Option<Entity> {
        let (last, scopes) = names.split_last()?;
        let scopes = scopes.iter().map(|name| Path::of(*name).last).collect();
        self.lookup(&Path { scopes, ..Path::of(*last) })
    }

    /// For the rest of the block the name may mean something new, or what it did.
    fn hide(&mut self, name: Symbol) {
        self.names.bind(self.frame.scope, name, Entity::Constant(None));
        if let Some((slot, _, ty)) = self.local(&Path::of(name)) {
            let value = Value::Whole(self.forget_value(&self.frame.variable(slot)));
            self.frame.declare(Local { name: Some(name), ty, persists: true }, value);
        }
    }
}

fn names_in_arguments(segment: &Segment, visit: &mut impl FnMut(Symbol)) {
    for argument in segment.arguments.iter().flatten() {
        match argument {
            TemplateArgument::Type(name) => names_in_path(&name.path, visit),
            TemplateArgument::Value(value) => names_in_constant(value, visit),
        }
    }
}

fn names_in_path(path: &Path, visit: &mut impl FnMut(Symbol)) {
    path.plain().into_iter().for_each(&mut *visit);
    path.segments().for_each(|segment| names_in_arguments(segment, visit));
}

/// Leaves out the expressions that are never constant.
fn names_in_constant(expression: &Expression, visit: &mut impl FnMut(Symbol)) {
    let operands = match expression {
        Expression::Name(path) => return names_in_path(path, visit),
        Expression::Unary(_, operand)
        | Expression::Cast(_, operand)
        | Expression::Member(operand, ..) => std::slice::from_ref(&**operand),
        Expression::Binary(_, operands) | Expression::Index(operands) => &operands[..],
        Expression::Conditional(operands) => &operands[..],
        Expression::Call(_, operands) | Expression::List(operands) => operands,
        _ => &[],
    };
    operands.iter().for_each(|operand| names_in_constant(operand, visit));
}
