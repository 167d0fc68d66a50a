//! The texts that a name or a type leads to, for code that is followed by its names alone.

use rustc_hash::FxHashSet;

use super::{Argument, Entity, Names, ScopeId};
use crate::shader::types::Type;
use crate::source::{Symbol, Tokens};

impl Names<'_> {
    /// What the code at a token may mean by a name in this scope. A later function counts, since an
    /// argument may lead to it.
    pub(in crate::shader) fn member_for(
        &mut self,
        token: usize,
        scope: ScopeId,
        name: Symbol,
    ) -> Option<Entity> {
        let seen = self.place_of(token).map_or(scope, |(item, _)| scope.seen_from_item(item));
        let is_function = |it: &Entity| matches!(it, Entity::Functions(_));
        self.member(seen, name).or_else(|| self.member(scope, name).filter(is_function))
    }

    /// The structs that a value of the type may give access to: as itself, as an element, or as a
    /// template's argument.
    pub(in crate::shader) fn texts_of(&self, ty: Type) -> Vec<Tokens> {
        let (mut texts, mut open, mut seen) =
            (Vec::new(), vec![Argument::Type(ty)], FxHashSet::default());
        while let Some(argument) = open.pop() {
            let Argument::Type(ty) = argument else { continue };
            let ty = self.types.innermost(ty).0;
            if ty.as_numeric().is_none() && seen.insert(ty) {
                texts.extend(self.record_tokens(ty));
                open.extend(self.arguments_of(ty));
            }
        }
        texts
    }

    /// The same for the arguments of the templates around a scope.
    pub(in crate::shader) fn texts_around(&self, scope: ScopeId) -> Vec<Tokens> {
        let texts = |it| if let Argument::Type(ty) = it { self.texts_of(ty) } else { Vec::new() };
        self.arguments_around(scope).into_iter().flat_map(texts).collect()
    }

    /// Each method or static member that is defined outside its struct, with that struct's name.
    pub(in crate::shader) fn outside_members(&self) -> impl Iterator<Item = (Symbol, Tokens)> {
        self.outside_members
            .iter()
            .map(|(name, item)| (*name, self.outline.items[*item].tokens.clone()))
    }

    pub(super) fn note_outside_member(&mut self, owner: Symbol) {
        self.outside_members.extend(self.declaring.map(|item| (owner, item)));
        // It is part of what the struct's name means.
        self.note_declared(Some(owner));
    }
}
