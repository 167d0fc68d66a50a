//! Digests that stand for a declaration in any unit: of its text, and of all that the text may name.
//!
//! Invariant: two functions with one digest do the same with the same arguments. Names are followed
//! by their spelling alone, so a digest may rest on more than the function needs, but never on less.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Argument, InstanceId, Names, ScopeId};
use crate::shader::ResourceType;
use crate::shader::types::Type;
use crate::source::{Symbol, mix, word};
use crate::syntax::ItemKind;

/// How long a chain of items that name each other may be.
const MAX_CHAIN: usize = 4096;
/// How often one item may name another. Thousands of one name would all name each other.
const MAX_LINKS: usize = 1_000_000;

pub(in crate::shader) struct Meanings {
    declarers: FxHashMap<Symbol, Declarers>,
    /// For each item, the namespaces around it and the `using` directives before it.
    surroundings: Vec<u64>,
    progress: Vec<Progress>,
    /// The items whose cycle is not closed yet, each with the digest of what is known of it.
    open: Vec<(usize, u64)>,
    items: FxHashMap<u64, usize>,
    types: FxHashMap<Type, u64>,
    /// What every function rests on.
    common: u64,
    links: usize,
}

#[derive(Default)]
struct Declarers {
    /// The items that declare a name, in order.
    items: SmallVec<[u32; 2]>,
    /// Whether some item has named it yet.
    is_named: bool,
}

#[derive(Clone, Copy)]
enum Progress {
    Unseen,
    /// The lowest place in [`Meanings::open`] that the item leads to.
    Open(usize),
    Done(u64),
}

impl Meanings {
    /// `flags` stands for the options that change what code does. Every `None` here means that
    /// [`MAX_CHAIN`] or [`MAX_LINKS`] was passed.
    pub(in crate::shader) fn new(names: &mut Names<'_>, flags: u64) -> Option<Self> {
        let items = &names.outline.items;
        let mut declarers = FxHashMap::<_, Declarers>::default();
        declarers.reserve(2 * (items.len() + names.declared_by.len()));
        let (mut surroundings, mut namespaces) = (Vec::with_capacity(items.len()), vec![0]);
        let mut by_parse = names.declared_by.iter().peekable();
        for (index, item) in items.iter().enumerate() {
            let innermost = namespaces.last().copied().unwrap_or_default();
            let directives = names.pervasive.partition_point(|it| *it < index);
            surroundings.push(mix(innermost, directives as u64));
            let mut declare = |name: Symbol| {
                let list = &mut declarers.entry(name).or_default().items;
                list.extend((list.last() != Some(&(index as u32))).then_some(index as u32));
            };
            match item.kind {
                ItemKind::Function { name } | ItemKind::Named { name } => {
                    declare(names.source.tokens[name].symbol)
                }
                ItemKind::NamespaceStart(name) => {
                    namespaces.push(mix(innermost, name.map_or(0, Symbol::bits)))
                }
                ItemKind::NamespaceEnd => _ = namespaces.pop(),
                ItemKind::Other => {}
            }
            while let Some((name, _)) = by_parse.next_if(|(_, own)| *own == index) {
                name.iter().copied().for_each(&mut declare);
            }
        }
        names.looked_up.reserve(items.len());
        let mut meanings = Self {
            declarers,
            surroundings,
            progress: vec![Progress::Unseen; items.len()],
            open: Vec::new(),
            items: FxHashMap::default(),
            types: FxHashMap::default(),
            common: flags,
            links: 0,
        };
        for item in names.pervasive.clone() {
            meanings.common = mix(meanings.common, meanings.of_item(names, item)?);
        }
        Some(meanings)
    }

    /// The digest of a function that has a body, and where that body starts: the digest of its item,
    /// and the distance from there.
    pub(in crate::shader) fn of_instance(
        &mut self,
        names: &mut Names<'_>,
        id: InstanceId,
    ) -> Option<(u64, (u64, usize))> {
        let instance = names.instance(id);
        let (scope, start) = (instance.scope, instance.body.as_ref()?.start);
        let (item, offset) = self.place_of(names, start)?;
        let arguments = self.of_arguments(names, scope)?;
        Some((mix(mix(mix(self.common, item), offset as u64), arguments), (item, offset)))
    }

    /// The first token of the item that has this digest.
    pub(in crate::shader) fn start_of(&self, names: &Names<'_>, item: u64) -> Option<usize> {
        Some(names.outline.items[*self.items.get(&item)?].tokens.start)
    }

    fn place_of(&mut self, names: &mut Names<'_>, token: usize) -> Option<(u64, usize)> {
        let item = names.outline.items.partition_point(|it| it.tokens.end <= token);
        let offset = token.checked_sub(names.outline.items.get(item)?.tokens.start)?;
        Some((self.of_item(names, item)?, offset))
    }

    /// The arguments of the templates around a scope.
    fn of_arguments(&mut self, names: &mut Names<'_>, scope: ScopeId) -> Option<u64> {
        let all = names.enclosing(scope).flat_map(|it| names.arguments_bound_in(it)).copied();
        Vec::from_iter(all).into_iter().try_fold(0, |digest, argument| match argument {
            Argument::Type(ty) => Some(mix(digest, self.of_type(names, ty)?)),
            Argument::Value(value) => Some(mix(digest, value as u64)),
        })
    }

    fn of_type(&mut self, names: &mut Names<'_>, ty: Type) -> Option<u64> {
        if let Some(known) = self.types.get(&ty) {
            return Some(*known);
        }
        let digest = if let Some((element, length)) = names.types.array(ty) {
            mix(self.of_type(names, element)?, FxBuildHasher.hash_one(length))
        } else if let Some(resource) = names.types.resource(ty) {
            let bare = ResourceType { element: Type::Void, ..resource };
            mix(FxBuildHasher.hash_one(bare), self.of_type(names, resource.element)?)
        } else if let Some((tokens, scope)) = names.record_tokens(ty).zip(names.record_scope(ty)) {
            let (item, offset) = match tokens.is_empty() {
                true => (Symbol::of(&names.types.name(ty)).bits(), 0),
                false => self.place_of(names, tokens.start)?,
            };
            mix(mix(item, offset as u64), self.of_arguments(names, scope)?)
        } else {
            FxBuildHasher.hash_one(ty)
        };
        self.types.insert(ty, digest);
        Some(digest)
    }

    fn of_item(&mut self, names: &mut Names<'_>, item: usize) -> Option<u64> {
        self.visit(names, item, 0)?;
        if let Progress::Done(digest) = self.progress[item] { Some(digest) } else { None }
    }

    /// Tarjan's search: the items of a cycle all rest on the whole cycle.
    fn visit(&mut self, names: &mut Names<'_>, item: usize, depth: usize) -> Option<()> {
        if !matches!(self.progress[item], Progress::Unseen) {
            return Some(());
        }
        let place = Some(self.open.len()).filter(|_| depth < MAX_CHAIN)?;
        self.open.push((item, 0));
        self.progress[item] = Progress::Open(place);
        let (mut digest, mut lowest) =
            (mix(names.outline.digest(item), self.surroundings[item]), place);
        for other in self.named_by(names, item)? {
            self.visit(names, other, depth + 1)?;
            digest = mix(digest, u64::from(other < item));
            match self.progress[other] {
                Progress::Done(done) => digest = mix(digest, done),
                Progress::Open(own) => lowest = lowest.min(own),
                Progress::Unseen => return None,
            }
        }
        (self.open[place].1, self.progress[item]) = (digest, Progress::Open(lowest));
        if lowest == place {
            let mut cycle = self.open.split_off(place);
            cycle.sort_unstable();
            let whole = cycle.iter().fold(0, |all, (_, own)| mix(all, *own));
            for (position, (member, _)) in cycle.into_iter().enumerate() {
                let digest = mix(whole, position as u64);
                self.progress[member] = Progress::Done(digest);
                self.items.insert(digest, member);
            }
        }
        Some(())
    }

    /// The other items that an item's names may stand for. Those names count as looked up.
    fn named_by(&mut self, names: &mut Names<'_>, item: usize) -> Option<Vec<usize>> {
        let mut named = Vec::new();
        for name in names.outline.names_in(item) {
            let Declarers { items, is_named } = self.declarers.entry(*name).or_default();
            if !std::mem::replace(is_named, true) {
                names.looked_up.insert(*name);
            }
            self.links = Some(self.links + items.len()).filter(|it| *it <= MAX_LINKS)?;
            let counts = |other: &usize| *other < item || *other > item && names.acts_early(*other);
            named.extend(items.iter().map(|it| *it as usize).filter(counts));
        }
        Some(named)
    }
}

impl Names<'_> {
    /// Whether an item can matter to those before it: as the definition of what they have seen
    /// declared, as an overload that an argument leads to, or as a specialisation.
    fn acts_early(&self, item: usize) -> bool {
        match self.outline.items[item].kind {
            ItemKind::Function { .. } => true,
            _ => {
                self.outline
                    .names_in(item)
                    .iter()
                    .any(|it| matches!(*it, word::STRUCT | word::CLASS))
                    || self.with_functions.binary_search(&item).is_ok()
            }
        }
    }
}
