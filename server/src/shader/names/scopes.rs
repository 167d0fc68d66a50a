//! Scopes, and what a name means in them.
//!
//! Invariant: although declarations are read in any order, code sees only those members of a
//! namespace that stand before it or in its own top-level item.

use super::{Argument, Entity, MAX_DEPTH, Names};
use crate::shader::types::Type;
use crate::source::Symbol;
use crate::syntax::Path;

/// A scope as it looks from one top-level item.
#[derive(Clone, Copy, Debug)]
pub(in crate::shader) struct ScopeId {
    number: u32,
    item: u32,
}

/// The file's scope as it looks from the end.
pub(in crate::shader) const FILE_SCOPE: ScopeId = ScopeId { number: 0, item: u32::MAX };

impl ScopeId {
    pub(super) fn seen_from_item(self, item: usize) -> Self {
        Self { item: item as u32, ..self }
    }

    pub(super) fn seen_from(self, viewer: Self) -> Self {
        Self { item: viewer.item, ..self }
    }

    /// Whether what is declared at `site` comes no later than this point of view.
    pub(in crate::shader) fn follows(self, site: Self) -> bool {
        site.item <= self.item
    }

    pub(super) fn is(self, other: Self) -> bool {
        self.number == other.number
    }

    pub(super) fn key(self, name: Symbol) -> (u32, Symbol) {
        (self.number, name)
    }
}

pub(super) struct Scope {
    parent: Option<ScopeId>,
    is_namespace: bool,
    /// Bases, and the namespaces of `using namespace`, each as seen from where it is imported.
    imports: Vec<ScopeId>,
    /// Those of the template whose parameters it binds.
    arguments: Vec<Argument>,
}

impl Scope {
    pub(super) const FILE: Self =
        Self { parent: None, is_namespace: true, imports: Vec::new(), arguments: Vec::new() };
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub(super) entity: Entity,
    /// Where the name is first declared.
    pub(super) site: ScopeId,
}

impl Names<'_> {
    pub(super) fn is_namespace(&self, scope: ScopeId) -> bool {
        self.scopes[scope.number as usize].is_namespace
    }

    pub(super) fn parent(&self, scope: ScopeId) -> Option<ScopeId> {
        Some(self.scopes[scope.number as usize].parent?.seen_from(scope))
    }

    /// The scope itself, then those around it.
    pub(super) fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |scope| self.parent(*scope))
    }

    /// The file's scope and every namespace, as they look from the end.
    pub(in crate::shader) fn namespaces(&self) -> Vec<ScopeId> {
        (0..self.scopes.len() as u32)
            .map(|number| ScopeId { number, ..FILE_SCOPE })
            .filter(|scope| self.is_namespace(*scope))
            .collect()
    }

    pub(in crate::shader) fn new_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), is_namespace: false, ..Scope::FILE });
        ScopeId { number: self.scopes.len() as u32 - 1, ..parent }
    }

    pub(super) fn arguments_bound_in(&self, scope: ScopeId) -> &[Argument] {
        &self.scopes[scope.number as usize].arguments
    }

    pub(super) fn note_arguments(&mut self, scope: ScopeId, arguments: &[Argument]) {
        self.scopes[scope.number as usize].arguments = arguments.to_vec();
    }

    pub(super) fn namespace(&mut self, parent: ScopeId, name: Option<Symbol>) -> ScopeId {
        if let Some(Entity::Namespace(scope)) = name.and_then(|name| self.bound(parent, name)) {
            return scope.seen_from(parent);
        }
        let scope = self.new_scope(parent);
        self.scopes[scope.number as usize].is_namespace = true;
        match name {
            Some(name) => self.bind(parent, name, Entity::Namespace(scope)),
            None => self.import(parent, scope),
        }
        scope
    }

    pub(in crate::shader) fn import(&mut self, scope: ScopeId, imported: ScopeId) {
        self.imports_namespaces |= self.is_namespace(imported);
        self.scopes[scope.number as usize].imports.push(imported.seen_from(scope));
    }

    pub(in crate::shader) fn bind(&mut self, scope: ScopeId, name: Symbol, entity: Entity) {
        self.note_declared(Some(name));
        let binding =
            self.declared_names.entry(scope.key(name)).or_insert(Binding { entity, site: scope });
        binding.entity = entity;
        binding.site.item = binding.site.item.min(scope.item);
    }

    /// What the name stands for in this very scope, without declaring anything that waits.
    pub(super) fn bound(&self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        self.declared_names.get(&scope.key(name)).map(|binding| binding.entity)
    }

    /// What this very scope declares under the name, anywhere in the text.
    pub(super) fn own(&mut self, scope: ScopeId, name: Symbol) -> Option<Binding> {
        self.looked_up.insert(name);
        if let Some(last) = self.waiting.remove(&scope.key(name)) {
            let items: Vec<_> =
                std::iter::successors(Some(last), |item| self.waiting_before[*item]).collect();
            for item in items.into_iter().rev() {
                self.declare_item(item);
            }
        }
        self.declared_names.get(&scope.key(name)).copied()
    }

    /// What this very scope has declared under the name so far. A struct shows all its members.
    pub(super) fn visible(&mut self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        let Binding { entity, site } = self.own(scope, name)?;
        (scope.follows(site) || !self.is_namespace(scope)).then_some(entity)
    }

    /// The scopes that this one imports, directly or not, nearest first.
    pub(super) fn imported(&self, scope: ScopeId) -> Vec<ScopeId> {
        let (mut all, mut importer, mut next) = (Vec::<ScopeId>::new(), Some(scope), 0);
        while let Some(current) = importer.filter(|_| next < MAX_DEPTH) {
            for import in self.scopes[current.number as usize].imports.iter().take(MAX_DEPTH) {
                let is_visible = scope.follows(*import) || !self.is_namespace(current);
                if is_visible && all.len() < MAX_DEPTH && !all.iter().any(|seen| seen.is(*import)) {
                    all.push(import.seen_from(scope));
                }
            }
            importer = all.get(next).copied();
            next += 1;
        }
        all
    }

    /// Looks in the scope and in those that it imports.
    pub(in crate::shader) fn member(&mut self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        self.visible(scope, name).or_else(|| {
            self.imported(scope).into_iter().find_map(|import| self.visible(import, name))
        })
    }

    pub(in crate::shader) fn lookup_name(
        &mut self,
        mut scope: ScopeId,
        name: Symbol,
    ) -> Option<Entity> {
        loop {
            if let Some(found) = self.member(scope, name) {
                return Some(found);
            }
            scope = self.parent(scope)?;
        }
    }

    /// The scope that the part of the path before its last name stands for.
    pub(super) fn lookup_scopes(&mut self, scope: ScopeId, path: &Path) -> Option<ScopeId> {
        let mut inner = if path.absolute { FILE_SCOPE.seen_from(scope) } else { scope };
        for (index, segment) in path.scopes.iter().enumerate() {
            let entity = if index == 0 {
                self.lookup_name(inner, segment.name)
            } else {
                self.member(inner, segment.name)
            };
            let found = match entity? {
                Entity::Namespace(inner) | Entity::Enumeration(_, inner) => inner,
                entity => {
                    let ty = self.type_of(entity, segment, scope)?;
                    self.record_scope(ty)?
                }
            };
            inner = found.seen_from(scope);
        }
        Some(inner)
    }

    pub(in crate::shader) fn lookup(&mut self, scope: ScopeId, path: &Path) -> Option<Entity> {
        let inner = self.lookup_scopes(scope, path)?;
        if path.scopes.is_empty() {
            self.lookup_name(inner, path.last.name)
        } else {
            self.member(inner, path.last.name)
        }
    }

    /// The struct itself or the base of it that qualifies the path, as in `Base::field`.
    pub(in crate::shader) fn qualifying_record(
        &mut self,
        record: Type,
        scope: ScopeId,
        path: &Path,
    ) -> Option<Type> {
        let qualifier = self.lookup_scopes(scope, path)?;
        self.lineage(record).find(|ty| self.record_scope(*ty).is_some_and(|own| own.is(qualifier)))
    }
}
