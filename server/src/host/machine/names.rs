//! Finds what a name stands for, and makes constants and globals when they are first named.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::types::{Declared, Type};
use super::value::{Address, Held, Key, Operand, Text, Value};
use super::{FunctionRef, Local, Machine, PRELUDE, ScopeRef};
use crate::host::cpp::{Code, Goal, Item, Outline, PathSegment, ScopeKind, Simple};
use crate::source::{Symbol, Tokens, mix, word};

/// How far bases and `using namespace` are followed.
const MAX_INDIRECTIONS: usize = 8;

const READERS: [&str; 4] = ["size", "data", "begin", "end"];
const COMPARISONS: [&str; 4] = ["==", "!=", "<=", ">="];

pub(super) enum Found {
    Variable(Operand),
    Type(Type),
    Functions(Vec<FunctionRef>),
    Nothing,
}

/// A field or a global.
#[derive(Clone, Default)]
pub(super) struct Variable {
    pub(super) declared: Declared,
    /// Its declaration, and its place among the declarators there.
    pub(super) syntax: Option<(Rc<Simple>, usize)>,
}

pub(super) type Items = SmallVec<[(ScopeRef, Item); 2]>;
type Scopes = SmallVec<[ScopeRef; 12]>;

impl Machine<'_> {
    /// Looks up the path that the tokens spell, from the running function.
    pub(super) fn find(&mut self, tokens: &Tokens) -> Found {
        let unit = self.unit();
        let code = &unit.code;
        let path = code.path(tokens.clone()).0;
        if let [only] = &path[..]
            && code.symbol(tokens.start) != word::SCOPE
        {
            match self.local(code.symbol(only.name)) {
                Some(Local::Variable(operand)) => return Found::Variable(operand),
                Some(Local::Type(ty)) => return Found::Type(ty),
                Some(Local::Scope(scope)) => return Found::Type(self.type_of_scope(scope)),
                None => {}
            }
        }
        let items = self.find_items(code, &path, code.symbol(tokens.start) == word::SCOPE);
        let this = self.frame().this.clone();
        self.nested(|machine| machine.meaning(&items, this, tokens)).unwrap_or(Found::Nothing)
    }

    pub(super) fn local(&self, name: Symbol) -> Option<Local> {
        self.frame().locals.iter().rfind(|(known, _)| *known == name).map(|(_, it)| it.clone())
    }

    /// The namespace, class or enumeration that the tokens name.
    pub(super) fn find_scope(&mut self, tokens: Tokens) -> Option<ScopeRef> {
        let unit = self.unit();
        let path = unit.code.path(unit.code.type_name(tokens)).0;
        let items = self.find_items(&unit.code, &path, false);
        self.scope_among(&items)
    }

    pub(super) fn find_items(
        &mut self,
        code: &Code,
        path: &[PathSegment],
        is_absolute: bool,
    ) -> Items {
        let Some((first, others)) = path.split_first() else { return Items::new() };
        let (name, here) = (code.symbol(first.name), self.frame().scope);
        let mut starts = Scopes::new();
        if !is_absolute {
            starts.extend(self.frame().usings.iter().rev().copied());
            let outline = &self.units[here.unit].outline;
            let outward = std::iter::successors(Some(here.id), |id| outline.scope(*id).parent);
            starts.extend(outward.map(|id| ScopeRef { id, ..here }));
        } else {
            starts.push(ScopeRef { id: Outline::GLOBAL, ..here });
        }
        starts.push(ScopeRef { unit: PRELUDE, id: Outline::GLOBAL });
        let local = match self.local(name) {
            Some(Local::Scope(scope) | Local::Type(Type::Class(scope))) => Some(scope),
            Some(Local::Type(_)) => return Items::new(),
            _ => None,
        };
        for start in starts {
            let mut items = match local {
                Some(scope) => smallvec![(scope, Item::Scope(scope.id))],
                None => self.members(start, name),
            };
            for segment in others {
                let scope = self.scope_among(&items);
                let name = code.symbol(segment.name);
                items = scope.map(|scope| self.members(scope, name)).unwrap_or_default();
            }
            if !items.is_empty() {
                return items;
            }
        }
        Items::new()
    }

    fn scope_among(&mut self, items: &Items) -> Option<ScopeRef> {
        let direct = items.iter().find_map(|(owner, item)| match item {
            Item::Scope(id) => Some(ScopeRef { id: *id, ..*owner }),
            _ => None,
        });
        direct.or_else(|| match items.first()? {
            (owner, Item::Alias(target)) => {
                self.nested(|this| this.within(*owner, |this| this.find_scope(target.clone())))?
            }
            (owner, Item::Typedef { name, declaration }) => {
                self.variable(*owner, *name, declaration).declared.ty.class()
            }
            _ => None,
        })
    }

    /// What a scope declares under a name, or else gets from its bases and `using namespace`.
    pub(super) fn members(&mut self, scope: ScopeRef, name: Symbol) -> Items {
        let (mut found, mut seen, mut ring) = (Items::new(), Scopes::from_elem(scope, 1), 0..1);
        for _ in 0..MAX_INDIRECTIONS {
            for &scope in &seen[ring.clone()] {
                let outline = &self.units[scope.unit].outline;
                let defined = outline.scope(scope.id);
                if defined.name == Some(name) && defined.kind == ScopeKind::Class {
                    found.push((scope, Item::Scope(scope.id)));
                } else {
                    found
                        .extend(outline.items(scope.id, name).iter().map(|it| (scope, it.clone())));
                }
            }
            if !found.is_empty() || ring.is_empty() {
                break;
            }
            for index in ring.clone() {
                let scope = seen[index];
                let bases = (!self.scope(scope).bases.is_empty()).then(|| self.bases(scope));
                let usings = &self.units[scope.unit].outline.scope(scope.id).usings;
                let usings = usings.iter().map(|id| ScopeRef { id: *id, ..scope });
                for next in usings.chain(bases.as_deref().unwrap_or_default().iter().copied()) {
                    if !seen.contains(&next) {
                        seen.push(next);
                    }
                }
            }
            ring = ring.end..seen.len();
        }
        found
    }

    /// The direct bases that the project or the prelude defines.
    pub(super) fn bases(&mut self, class: ScopeRef) -> Rc<[ScopeRef]> {
        let scope = self.units[class.unit].outline.scope(class.id);
        if scope.bases.is_empty() || scope.kind != ScopeKind::Class {
            return Rc::default();
        }
        if let Some(known) = self.caches.bases.get(&class) {
            return Rc::clone(known);
        }
        let list = self.units[class.unit].code.split(scope.bases.clone());
        let outside = ScopeRef { id: scope.parent.unwrap_or(Outline::GLOBAL), ..class };
        self.caches.bases.insert(class, Rc::default());
        let read =
            |this: &mut Self| list.into_iter().filter_map(|it| this.find_scope(it)).collect();
        let bases: Rc<[_]> = self.nested(|this| this.within(outside, read)).unwrap_or_default();
        self.caches.bases.insert(class, Rc::clone(&bases));
        bases
    }

    /// The class itself, then its bases, nearest first.
    pub(super) fn lineage(&mut self, class: ScopeRef) -> Vec<ScopeRef> {
        let (mut all, mut next) = (vec![class], 0);
        while let Some(&one) = all.get(next).filter(|_| next < 4 * MAX_INDIRECTIONS) {
            all.extend(self.bases(one).iter());
            next += 1;
        }
        all
    }

    pub(super) fn derives_from(&mut self, class: ScopeRef, base: ScopeRef) -> bool {
        self.lineage(class).iter().any(|it| self.scope(*it).key == self.scope(base).key)
    }

    /// What the items are, as members of `object` if they are fields. `at` is where they are named.
    pub(super) fn meaning(&mut self, items: &Items, object: Option<Operand>, at: &Tokens) -> Found {
        let functions = Vec::from_iter(items.iter().filter_map(|(owner, item)| match item {
            Item::Function(index) => Some(FunctionRef { unit: owner.unit, index: *index }),
            _ => None,
        }));
        let Some((owner, first)) = items.first() else { return Found::Nothing };
        let value = match first {
            Item::Function(_) => return Found::Functions(functions),
            _ if items.iter().any(|(other, _)| other != owner) => Value::UNKNOWN.into(),
            Item::Scope(id) => {
                return Found::Type(self.type_of_scope(ScopeRef { id: *id, ..*owner }));
            }
            Item::Typedef { name, declaration } => {
                return Found::Type(self.variable(*owner, *name, declaration).declared.ty);
            }
            Item::Alias(target) => {
                return self.within(*owner, |this| match this.find(target) {
                    found @ (Found::Variable(_) | Found::Functions(_)) => found,
                    _ => Found::Type(this.read_type(target.clone()).ty),
                });
            }
            Item::Enumerator { owner: id, position, .. } => {
                let value = self.enumerator(ScopeRef { id: *id, ..*owner }, *position);
                Operand::of(value.map_or(Value::UNKNOWN, |it| Value::Integer(it, None)), Type::INT)
            }
            Item::Variable { name, declaration, .. } => {
                let is_field = self.scope(*owner).kind != ScopeKind::Namespace
                    && !self.units[owner.unit].code.has(declaration.start..*name, word::STATIC);
                match is_field {
                    true => return Found::Variable(self.field(*owner, first, object, at)),
                    false => self.global(*owner, items),
                }
            }
        };
        Found::Variable(self.named_here(value, at))
    }

    /// A constant counts as written where it is named, since that is the text to change.
    fn named_here(&mut self, operand: Operand, at: &Tokens) -> Operand {
        let held = match self.load(&operand) {
            _ if operand.place().is_some() && !operand.is_const => return operand,
            Value::Integer(value, _) => Value::Integer(value, self.here(at)),
            Value::Unknown(_) => Value::Unknown(self.here(at)),
            _ => return operand,
        };
        match operand.place() {
            // Its address may be wanted.
            Some(_) => {
                Operand { held: Held::Place(self.memory.allocate(held, Type::Unknown)), ..operand }
            }
            None => Operand { held: Held::Value(held), ..operand },
        }
    }

    fn enumerator(&mut self, owner: ScopeRef, position: usize) -> Option<i64> {
        let unit = self.units[owner.unit].clone();
        let earlier = unit.outline.scope(owner.id).members.get(..=position)?;
        let last_given = earlier.iter().rev().find_map(|item| match item {
            Item::Enumerator { position, value, .. } if !value.is_empty() => {
                Some((position, value))
            }
            _ => None,
        });
        let Some((given, tokens)) = last_given else { return Some(position as i64) };
        let value = self.within(owner, |this| this.value_of_tokens(tokens));
        value.integer()?.checked_add((position - given) as i64)
    }

    pub(super) fn variable(
        &mut self,
        owner: ScopeRef,
        name: usize,
        declaration: &Tokens,
    ) -> Variable {
        if let Some(known) = self.caches.variables.get(&(owner.unit, name)) {
            return known.clone();
        }
        self.caches.variables.insert((owner.unit, name), Variable::default());
        let variable = self.within(owner, |this| {
            let syntax = this.parsed(declaration, Goal::Statement)?;
            let Simple::Declaration { ty, declarators } = &*syntax else { return None };
            let position = declarators.iter().position(|it| it.name == name)?;
            let declared = this.declared(ty.clone(), &declarators[position]);
            Some(Variable { declared, syntax: Some((Rc::clone(&syntax), position)) })
        });
        let variable = variable.unwrap_or_default();
        self.caches.variables.insert((owner.unit, name), variable.clone());
        variable
    }

    /// Runs the initializer of a field or a global, on the object at `target`.
    pub(super) fn initialize_variable(
        &mut self,
        owner: ScopeRef,
        variable: &Variable,
        target: &Operand,
    ) {
        let Some((syntax, position)) = &variable.syntax else { return };
        if let Simple::Declaration { declarators, .. } = &**syntax {
            let initializer = declarators[*position].initializer.as_ref();
            self.within(owner, |this| this.initialize(target, initializer));
        }
    }

    fn field(
        &mut self,
        owner: ScopeRef,
        item: &Item,
        object: Option<Operand>,
        at: &Tokens,
    ) -> Operand {
        let Item::Variable { name, declaration, has_value } = item else {
            return Value::UNKNOWN.into();
        };
        let variable = self.variable(owner, *name, declaration);
        let key = Key::Field(self.units[owner.unit].code.symbol(*name));
        let object = object.unwrap_or_else(|| Value::UNKNOWN.into());
        let mut field = self.child(&object, key, variable.declared.ty.clone());
        field.is_const |= variable.declared.is_const;
        if variable.declared.is_reference {
            field.ty = field.ty.pointer();
            return self.dereference(&field);
        }
        if variable.declared.is_const && *has_value && matches!(self.load(&field), Value::Stored(_))
        {
            let constant = self.global(owner, &smallvec![(owner, item.clone())]);
            return self.named_here(constant, at);
        }
        field
    }

    /// A variable that can change holds what some other function has left in it.
    fn global(&mut self, owner: ScopeRef, items: &Items) -> Operand {
        let unit = self.units[owner.unit].clone();
        let declarations = Vec::from_iter(items.iter().filter_map(|(_, item)| match item {
            Item::Variable { name, declaration, has_value } => {
                Some((*name, declaration, *has_value))
            }
            _ => None,
        }));
        let Some(&(first, ..)) = declarations.first() else { return Value::UNKNOWN.into() };
        let symbol = unit.code.symbol(first);
        let path = mix(self.identity(owner, first), symbol.bits());
        if let Some(known) = self.run.globals.get(&path) {
            return known.clone();
        }
        let definitions = Vec::from_iter(declarations.iter().filter(|(.., has_value)| *has_value));
        let (name, declaration, _) = **definitions.first().unwrap_or(&&declarations[0]);
        let variable = self.variable(owner, name, declaration);
        let Declared { ty, is_const, .. } = variable.declared.clone();
        let is_table = ty.is_sequence() && ty.element().class().is_some();
        let is_fixed = definitions.len() == 1
            && (is_const || is_table && is_never_written(&unit.code, name, declaration));
        let holds_bytes = matches!(ty.element(), Type::Integer { bytes: 1, .. })
            || !is_fixed && matches!(ty.element(), Type::Integer { .. }) && is_const;
        let initial = if variable.syntax.is_none()
            || matches!(ty, Type::Array(..)) && holds_bytes && !self.is_string(owner, declaration)
        {
            let text = unit.code.text(name).into_owned();
            Value::Foreign(Rc::new(Text { text, is_tail: false, origin: None }))
        } else if is_fixed {
            Value::Zero
        } else {
            Value::Stored(Address { is_member: false, path, name: Some(symbol) })
        };
        let is_bytecode = matches!(initial, Value::Foreign(_));
        let place = self.memory.allocate(initial, ty.clone());
        let cell = place.cell;
        self.memory.cells[cell].name = Some(symbol);
        let ty = if is_bytecode { Type::Unknown } else { ty };
        let mut global = Operand { is_const, ..Operand::at(place, ty) };
        self.run.globals.insert(path, global.clone());
        if is_fixed && !is_bytecode {
            self.initialize_variable(owner, &variable, &global);
            self.memory.settle(cell);
            global.ty = self.completed_type(&global);
            self.run.globals.insert(path, global.clone());
        }
        global
    }

    fn is_string(&self, owner: ScopeRef, declaration: &Tokens) -> bool {
        self.units[owner.unit].code.kind(declaration.end - 1) == crate::source::TokenKind::String
    }

    /// A hash of a scope's name and of the file that holds a token, since one workspace may hold
    /// many programs that use the same names.
    pub(super) fn identity(&self, scope: ScopeRef, token: usize) -> u64 {
        let file = self.units[scope.unit].code.file_at(token);
        mix(Symbol::of(&file.path().to_string_lossy()).bits(), self.scope(scope).key)
    }
}

/// Whether a table that is not `const` is filled where it is declared, and only read elsewhere.
fn is_never_written(code: &Code, name: usize, declaration: &Tokens) -> bool {
    let brace = code.find(name..declaration.end, word::OPEN_BRACE);
    let is_filled = brace < declaration.end && code.inside(brace).len() > 1;
    let is_written = |mut at: usize| loop {
        match code.symbol(at) {
            word::OPEN_BRACKET => at = code.after(at),
            word::DOT => at += 2,
            word::OPEN_PAREN => break !READERS.contains(&&*code.text(at - 1)),
            _ => break code.text(at).ends_with('=') && !COMPARISONS.contains(&&*code.text(at)),
        }
    };
    let mut mentions = (0..code.len()).filter(|at| code.symbol(*at) == code.symbol(name));
    is_filled && !mentions.any(|at| at != name && is_written(at + 1))
}
