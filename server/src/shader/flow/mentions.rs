//! Follows code that cannot be run by its names alone.
//!
//! Invariant: whatever such code could use is found, as a possible use.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Edge;
use super::value::Value;
use super::{Flow, Heap, Source};
use crate::shader::names::{Entity, Storage};
use crate::source::{Symbol, Tokens};

/// Stands for the place of a name that may mean any declaration.
const AT_THE_END: usize = usize::MAX;

impl Flow<'_, '_> {
    pub(super) fn mention_tokens(&mut self, tokens: Tokens) {
        let edge = self.mentioned(Vec::new(), vec![tokens]);
        self.possible_effect(edge);
    }

    /// Every resource that these names and tokens lead to, through any code, by name alone.
    pub(super) fn mentioned(&mut self, names: Vec<Symbol>, texts: Vec<Tokens>) -> Edge {
        // A summary's key covers only what the function's own text may name, and these may lead further.
        if self.summarizer.is_some() {
            self.give_up();
            return Edge::NONE;
        }
        self.follow_names(names.into_iter().map(|it| (it, AT_THE_END)).collect(), texts)
    }

    /// Like [`Self::mentioned`], but a keystroke's run goes on, since the key covers a function's body.
    pub(super) fn mentioned_in_body(&mut self, body: Tokens) -> Edge {
        match self.is_hurried() {
            true => self.follow_names(Vec::new(), vec![body]),
            false => self.mentioned(Vec::new(), vec![body]),
        }
    }

    /// Each name comes with the first token of the text that it stands in.
    fn follow_names(&mut self, mut names: Vec<(Symbol, usize)>, mut texts: Vec<Tokens>) -> Edge {
        let mut scopes = self.names.namespaces();
        scopes.push(self.frame.scope);
        let (mut edge, mut seen_names, mut seen_texts) =
            (Edge::NONE, FxHashMap::default(), FxHashSet::default());
        let mut outside = FxHashMap::<_, Vec<_>>::default();
        for (owner, text) in self.names.outside_members() {
            self.steps += 1;
            outside.entry(owner).or_default().push(text);
        }
        texts.extend(self.frame.locals.iter().flat_map(|it| self.names.texts_of(it.ty)));
        texts.extend(self.names.texts_around(self.frame.scope));
        self.steps += self.frame.locals.len() + texts.len();
        loop {
            while let Some(text) = texts.pop() {
                if seen_texts.insert(text.clone()) {
                    self.steps += text.len();
                    let heaps = self.mention_heaps(&text);
                    edge = self.graph.union(edge, heaps);
                    names.extend(
                        self.names.source.tokens[text.clone()]
                            .iter()
                            .filter(|token| token.is_name())
                            .map(|token| (token.symbol, text.start)),
                    );
                }
            }
            let Some((name, place)) = names.pop().filter(|_| self.steps < 2 * super::MAX_STEPS)
            else {
                return edge.weak();
            };
            // A later place sees all that an earlier one does.
            if seen_names.get(&name).is_some_and(|latest| place <= *latest) {
                continue;
            }
            seen_names.insert(name, place);
            texts.extend(outside.remove(&name).into_iter().flatten());
            if let Some(heap) = Heap::named(name).filter(|_| self.summarizer.is_some()) {
                let heap = self.graph.source(Source::Heap(heap));
                edge = self.graph.union(edge, heap);
            }
            self.steps += scopes.len();
            for scope in &scopes {
                let found = self
                    .names
                    .member_for(place, *scope, name)
                    .map_or(Edge::NONE, |entity| self.follow_mention(entity, &mut texts));
                edge = self.graph.union(edge, found);
            }
        }
    }

    fn follow_mention(&mut self, entity: Entity, texts: &mut Vec<Tokens>) -> Edge {
        match entity {
            Entity::Type(ty) => texts.extend(self.names.texts_of(ty)),
            Entity::Template(template) => texts.extend(self.names.template_tokens(template)),
            Entity::Functions(overloads) => {
                let parts = self
                    .names
                    .overloads(overloads)
                    .iter()
                    .flat_map(|id| self.names.declarations_of(*id));
                texts.extend(parts.map(|(function, base)| {
                    base + function.specifiers.tokens.start..base + function.specifiers.tokens.end
                }));
            }
            Entity::Variable(id) => {
                let variable = self.names.variable(id);
                texts.extend(
                    variable.value.clone().into_iter().chain(self.names.texts_of(variable.ty)),
                );
                if matches!(variable.storage, Storage::Bound(_)) || !self.is_exhausted() {
                    let (is_static, value) =
                        (variable.storage == Storage::Static, self.global_value(id));
                    let forgotten = self.forget_value(&value);
                    // Code that is not followed may write the variable.
                    if is_static {
                        self.set_static(id, Value::Whole(forgotten));
                    }
                    return forgotten.edge;
                }
            }
            Entity::Namespace(_) | Entity::Enumeration(..) | Entity::Constant(_) => {}
        }
        Edge::NONE
    }
}
