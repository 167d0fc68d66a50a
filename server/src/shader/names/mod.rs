//! The names of a unit and what they stand for.
//!
//! Functions, structs and static variables are declared when their name is first looked up, so the
//! thousands that a shader includes and never uses cost almost nothing.

mod builtin;
mod constant;
mod declare;
mod functions;
mod fxc;
mod meaning;
mod overloads;
mod records;
mod resolve;
mod scopes;
#[cfg(test)]
mod tests;
mod texts;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

pub(super) use functions::{FunctionId, Instance, InstanceId, Parameter};
pub(super) use meaning::{Earlier, Grounds, Heading, Meaning, Meanings};
pub(super) use overloads::Call;
pub(super) use scopes::{FILE_SCOPE, ScopeId};

use self::functions::Function;
use self::records::Template;
use self::scopes::{Binding, Scope};
use super::global::Global;
use super::subobject::Subobject;
use super::types::{Type, Types};
use crate::options::Options;
use crate::preprocess::{Preprocessed, ProblemKind};
use crate::shader::GlobalId;
use crate::source::{Symbol, Token, TokenKind, Tokens, mix, word};
use crate::syntax::{Extent, ItemKind, Literal, Outline};

/// How deeply one declaration may wait for another.
const MAX_DEPTH: usize = 256;

/// Besides assignments, the operators and intrinsics by which an expression can change a variable.
const WRITERS: [Symbol; 4] =
    [Symbol::of("++"), Symbol::of("--"), Symbol::of("modf"), Symbol::of("frexp")];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct VariableId(u32);

#[derive(Clone, Copy, Debug)]
pub(super) enum Entity {
    Namespace(ScopeId),
    Type(Type),
    /// The type that an enum is stored as, and the scope of its values.
    Enumeration(Type, ScopeId),
    Template(u32),
    Variable(VariableId),
    /// An enumerator or a template's argument. `None` if its value is not known.
    Constant(Option<Literal>),
    Functions(u32),
}

/// A template's argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Argument {
    Type(Type),
    Value(i64),
}

impl Argument {
    const UNKNOWN: Self = Self::Type(Type::Unknown);
}

pub(super) struct Variable {
    pub(super) name: Symbol,
    pub(super) ty: Type,
    pub(super) storage: Storage,
    pub(super) value: Option<Tokens>,
    pub(super) scope: ScopeId,
    /// Its components, once they have been asked for as constants.
    constant: Option<Option<Vec<Literal>>>,
}

impl Variable {
    /// Unlike its number, this does not depend on what was looked up before it.
    pub(super) fn identity(&self) -> u64 {
        let (scope, name) = self.scope.key(self.name);
        mix(scope.into(), name.bits())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    /// The host provides it. The number is its index among the globals.
    Bound(GlobalId),
    Constant,
    Static,
    GroupShared,
}

/// Where a declaration stands.
#[derive(Clone, Copy)]
struct Site {
    scope: ScopeId,
    /// The first token of its item.
    base: usize,
    repaired: bool,
    /// The `cbuffer` that the declaration is in.
    block: Option<GlobalId>,
}

impl Site {
    fn tokens(self, relative: &Tokens) -> Tokens {
        self.base + relative.start..self.base + relative.end
    }
}

pub(super) struct Names<'a> {
    pub(super) outline: &'a Outline<'a>,
    pub(super) source: &'a Preprocessed,
    pub(super) options: &'a Options,
    pub(super) types: Types,
    pub(super) globals: TiVec<GlobalId, Global>,
    pub(super) subobjects: Vec<Subobject>,
    /// The scope that each item of the outline stands in.
    pub(super) item_scopes: Vec<ScopeId>,
    /// The static variables that were declared without being asked for, in order.
    pub(super) eager_statics: Vec<VariableId>,
    scopes: Vec<Scope>,
    declared_names: FxHashMap<(u32, Symbol), Binding>,
    /// Whether any namespace is imported into another scope.
    imports_namespaces: bool,
    /// The last item that is waiting under each name, and for each item the one before it.
    waiting: FxHashMap<(u32, Symbol), usize>,
    waiting_before: Vec<Option<usize>>,
    variables: Vec<Variable>,
    functions: Vec<Function<'a>>,
    overloads: Vec<Vec<FunctionId>>,
    instances: Vec<Instance>,
    instance_numbers: FxHashMap<(FunctionId, Vec<Argument>), InstanceId>,
    templates: Vec<Template<'a>>,
    records: Vec<records::RecordScope>,
    depth: usize,
    /// Every name that anything has asked for.
    looked_up: FxHashSet<Symbol>,
    /// The names whose every mention has counted, even in code that nothing reaches.
    pub(super) sought: Vec<Symbol>,
    /// The items that were declared without being asked for, by each name that they declare.
    /// `None` lists those that matter whatever is looked up.
    declared_by: Vec<(Option<Symbol>, usize)>,
    /// The item that is being declared in this way.
    declaring: Option<usize>,
    /// Of those items, the ones that declare a function, in order.
    with_functions: Vec<usize>,
    /// The items that can change the meaning of code which does not name them, in order.
    pervasive: Vec<usize>,
    /// The items that define a member outside its struct, each with that struct's name.
    outside_members: Vec<(Symbol, usize)>,
}

impl<'a> Names<'a> {
    pub(super) fn new(outline: &'a Outline<'a>, options: &'a Options) -> Self {
        let mut names = Self {
            outline,
            source: outline.source,
            options,
            types: Types::new(options),
            globals: TiVec::new(),
            subobjects: Vec::new(),
            item_scopes: Vec::with_capacity(outline.items.len()),
            eager_statics: Vec::new(),
            scopes: vec![Scope::FILE],
            imports_namespaces: false,
            declared_names: FxHashMap::default(),
            waiting: FxHashMap::with_capacity_and_hasher(outline.items.len(), Default::default()),
            waiting_before: vec![None; outline.items.len()],
            variables: Vec::new(),
            functions: Vec::new(),
            overloads: Vec::new(),
            instances: Vec::new(),
            instance_numbers: FxHashMap::default(),
            templates: Vec::new(),
            records: Vec::new(),
            depth: 0,
            looked_up: FxHashSet::default(),
            sought: Vec::new(),
            declared_by: Vec::new(),
            declaring: None,
            with_functions: Vec::new(),
            pervasive: Vec::new(),
            outside_members: Vec::new(),
        };
        names.declare_builtins();
        let mut scope = FILE_SCOPE;
        for (index, item) in outline.items.iter().enumerate() {
            scope = scope.seen_from_item(index);
            names.item_scopes.push(scope);
            match item.kind {
                ItemKind::NamespaceStart(name) => scope = names.namespace(scope, name),
                ItemKind::NamespaceEnd => scope = names.parent(scope).unwrap_or(FILE_SCOPE),
                ItemKind::Named { .. } if !names.can_wait(scope, index) => names.declare_now(index),
                ItemKind::Function { .. } | ItemKind::Named { .. } => {
                    names.waiting_before[index] =
                        item.name.and_then(|name| names.waiting.insert(scope.key(name), index));
                }
                ItemKind::Other => names.declare_now(index),
            }
        }
        names
    }

    /// False for a struct with an annotated member, and a static whose value may have a side effect.
    fn can_wait(&self, scope: ScopeId, item: usize) -> bool {
        let tokens = &self.source.tokens[self.outline.items[item].tokens.clone()];
        let is_variable = tokens.first().is_some_and(|first| {
            !matches!(first.symbol, word::STRUCT | word::CLASS | word::TEMPLATE)
        });
        if !is_variable {
            let places = |name: &Symbol| matches!(*name, word::REGISTER | word::PACKOFFSET);
            return !self.outline.names_in(item, Extent::Whole).iter().any(places);
        }
        let is_declared = |name| {
            let declares = |scope: ScopeId| {
                self.waiting.contains_key(&scope.key(name)) || self.bound(scope, name).is_some()
            };
            self.enclosing(scope)
                .any(|scope| declares(scope) || self.imported(scope).into_iter().any(declares))
        };
        let may_call = |before: &Token, callee: &Token| {
            callee.symbol == word::GREATER
                || callee.is_name()
                    && (matches!(before.symbol, word::DOT | word::SCOPE)
                        || is_declared(callee.symbol))
        };
        // The first of them is the `=` before the value.
        let operators =
            tokens.iter().filter(|it| it.kind != TokenKind::Number && it.symbol != word::COMMA);
        operators.filter(|it| it.assigns() || WRITERS.contains(&it.symbol)).nth(1).is_none()
            && !tokens.windows(3).any(|three| {
                three[2].symbol == word::OPEN_PAREN
                    && (matches!(three[1].symbol, word::REGISTER | word::PACKOFFSET)
                        || may_call(&three[0], &three[1]))
            })
    }

    fn declare_now(&mut self, item: usize) {
        let before = self.variables.len();
        self.declaring = Some(item);
        self.declare_item(item);
        let has_value = |index: &usize| {
            self.variables[*index].value.is_some()
                && matches!(self.variables[*index].storage, Storage::Constant | Storage::Static)
        };
        let statics: Vec<_> = (before..self.variables.len())
            .filter(has_value)
            .map(|index| VariableId(index as u32))
            .collect();
        if !statics.is_empty() {
            self.note_declared(None);
        }
        self.eager_statics.extend(statics);
        self.declaring = None;
    }

    fn note_declared(&mut self, name: Option<Symbol>) {
        self.declared_by.extend(self.declaring.map(|item| (name, item)));
    }

    fn note_pervasive(&mut self) {
        self.note_declared(None);
        self.pervasive.extend(self.declaring);
    }

    pub(super) fn names_looked_up(&self) -> &FxHashSet<Symbol> {
        &self.looked_up
    }

    pub(super) fn count_as_looked_up(&mut self, names: &FxHashSet<Symbol>) {
        self.looked_up.extend(names);
    }

    /// The braces of each function and struct that has waited in vain to be looked up.
    pub(super) fn unnamed_code(&self) -> Vec<Tokens> {
        let unnamed = self.outline.items.iter().enumerate().filter_map(|(index, item)| {
            let is_waiting = !self.looked_up.contains(&item.name?)
                && self.declared_by.binary_search_by_key(&index, |(_, it)| *it).is_err();
            // A struct ends with a `;`.
            let end = item.tokens.end - usize::from(matches!(item.kind, ItemKind::Named { .. }));
            Some(item.tokens.start + item.brace? as usize..end).filter(|_| is_waiting)
        });
        unnamed.collect()
    }

    /// The items that decide what these names mean, in order.
    pub(super) fn items_declaring(&self, wanted: &FxHashSet<Symbol>) -> Vec<usize> {
        let is_wanted = |name: &Symbol| wanted.contains(name);
        let by_cut = self.outline.items.iter().enumerate().filter(|(_, item)| match item.kind {
            ItemKind::NamespaceStart(_) | ItemKind::NamespaceEnd => true,
            _ => item.name.as_ref().is_some_and(is_wanted),
        });
        let by_parse =
            self.declared_by.iter().filter(|(name, _)| name.as_ref().is_none_or(is_wanted));
        let mut items: Vec<_> =
            by_cut.map(|(index, _)| index).chain(by_parse.map(|(_, item)| *item)).collect();
        items.sort_unstable();
        items.dedup();
        items
    }

    fn declare_item(&mut self, item: usize) {
        let outline = self.outline;
        let base = outline.items[item].tokens.start;
        let site = Site {
            scope: self.item_scopes[item],
            base,
            repaired: outline.is_repaired(item),
            block: None,
        };
        self.nested(base, |this| this.declare_all(outline.declarations(item), site));
    }

    /// Runs `work` unless declarations already wait for each other too deeply.
    fn nested<T>(&mut self, token: usize, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_DEPTH {
            let message = format!(
                "types or constants build on each other deeper than the limit of {MAX_DEPTH}"
            );
            self.outline.report(ProblemKind::Limit, token, message);
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    pub(super) fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0 as usize]
    }

    pub(super) fn set_type(&mut self, id: VariableId, ty: Type) {
        self.variables[id.0 as usize].ty = ty;
    }
}
