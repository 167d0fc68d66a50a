//! Digests that stand for a declaration in any unit: of its text, and of all that the text may name.
//!
//! Invariant: two functions with one digest do the same with the same arguments. Names are followed
//! by their spelling alone, so a digest may rest on more than the function needs, but never on less.
//!
//! Each digest comes in two [`Extent`]s. With the same heads, a body makes the same calls for as long
//! as they give the same results.

mod carry;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(in crate::shader) use carry::{Earlier, Grounds};

use super::{Argument, InstanceId, Names, ScopeId};
use crate::shader::ResourceType;
use crate::shader::types::Type;
use crate::source::{Symbol, digest, mix, word};
use crate::syntax::{Extent, ItemKind};

/// How long a chain of items that name each other may be.
const MAX_CHAIN: usize = 4096;
/// How often one item may name another. Thousands of one name would all name each other.
const MAX_LINKS: usize = 1_000_000;

pub(in crate::shader) struct Meanings {
    declarers: FxHashMap<Symbol, Declarers>,
    /// For each item, the namespaces around it and the `using` directives before it.
    surroundings: Vec<u64>,
    /// One for each [`Extent`].
    layers: [Layer; 2],
    links: usize,
}

#[derive(Default)]
struct Layer {
    progress: Vec<Progress>,
    /// The items whose cycle is not closed yet, each with the digest of what is known of it, and with
    /// the items that it names.
    open: Vec<(usize, u64, Items)>,
    /// Each comes after all that it names.
    cycles: Vec<Cycle>,
    items: FxHashMap<u64, usize>,
    types: FxHashMap<Type, u64>,
    /// What every function rests on.
    common: u64,
}

type Items = SmallVec<[u32; 8]>;

/// Items that all lead to each other. Mostly it is one.
struct Cycle {
    members: SmallVec<[u32; 4]>,
    named: Items,
}

/// What a function is known by in any unit.
pub(in crate::shader) struct Meaning {
    /// Stands for its text and all that it may name.
    pub(in crate::shader) digest: u64,
    /// The digest of its item, and how far its body is from that item's start.
    pub(in crate::shader) item: u64,
    pub(in crate::shader) offset: usize,
    /// What else it rests on: [`Layer::common`], and the items of the structs in its template's arguments.
    common: u64,
    records: SmallVec<[u64; 2]>,
}

/// What a function is known by while other bodies are edited.
#[derive(Clone, Copy)]
pub(in crate::shader) struct Heading {
    /// Stands for its own body and the heads of all that it may name.
    pub(in crate::shader) digest: u64,
    /// The digest of its item's heads, and its place among that item's bodies. `None` for a template.
    place: Option<(u64, usize)>,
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
    /// The lowest place in [`Layer::open`] that the item leads to.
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
                ItemKind::Function { .. } | ItemKind::Named { .. } => {
                    item.name.into_iter().for_each(&mut declare)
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
        let layer = || Layer { progress: vec![Progress::Unseen; items.len()], ..Layer::default() };
        let mut meanings = Self { declarers, surroundings, layers: [layer(), layer()], links: 0 };
        meanings.find_common(names, flags).map(|()| meanings)
    }

    fn find_common(&mut self, names: &mut Names<'_>, flags: u64) -> Option<()> {
        for extent in [Extent::Whole, Extent::Heads] {
            let mut common = mix(flags, extent as u64);
            for item in names.pervasive.clone() {
                common = mix(common, self.of_item(names, item, extent)?);
            }
            self.layers[extent as usize].common = common;
        }
        Some(())
    }

    /// Also `None` for a function with no body.
    pub(in crate::shader) fn of_instance(
        &mut self,
        names: &mut Names<'_>,
        id: InstanceId,
    ) -> Option<Meaning> {
        let instance = names.instance(id);
        let (scope, (item, offset)) =
            (instance.scope, names.place_of(instance.body.as_ref()?.start)?);
        let item = self.of_item(names, item, Extent::Whole)?;
        let arguments = self.of_arguments(names, scope, Extent::Whole)?;
        let common = self.layers[Extent::Whole as usize].common;
        let (mut records, mut open) = (SmallVec::new(), names.arguments_around(scope));
        let mut seen = FxHashSet::default();
        while let Some(argument) = open.pop() {
            let Argument::Type(ty) = argument else { continue };
            let element = names.types.array(ty).map(|(element, _)| element);
            let element = element.or(names.types.resource(ty).map(|it| it.element));
            open.extend(element.map(Argument::Type));
            if let Some((scope, item)) = names.record_scope(ty).zip(names.item_of_record(ty))
                && seen.insert(ty)
            {
                records.push(self.of_item(names, item.0, Extent::Whole)?);
                open.extend(names.arguments_around(scope));
            }
        }
        Some(Meaning {
            digest: [item, offset as u64, arguments].into_iter().fold(common, mix),
            item,
            offset,
            common,
            records,
        })
    }

    pub(in crate::shader) fn heading(
        &mut self,
        names: &mut Names<'_>,
        id: InstanceId,
    ) -> Option<Heading> {
        let (scope, body) = (names.instance(id).scope, names.instance(id).body.clone()?);
        let ((item, offset), tokens) = (names.place_of(body.start)?, &names.source.tokens[body]);
        let heads = self.of_item(names, item, Extent::Heads)?;
        let position = names.outline.bodies_in(item).binary_search_by_key(&offset, |it| it.start);
        let arguments = self.of_arguments(names, scope, Extent::Heads)?;
        let own = [heads, names.distance_in_heads(item, offset), arguments, digest(tokens)];
        let mut digest = own.into_iter().fold(self.layers[Extent::Heads as usize].common, mix);
        let named = tokens.iter().filter(|it| it.is_name()).map(|it| it.symbol);
        for other in self.named_by(names, item, named)?.into_iter().map(|it| it as usize) {
            digest = mix(
                mix(digest, u64::from(other < item)),
                self.of_item(names, other, Extent::Heads)?,
            );
        }
        let is_template = !names.arguments_around(scope).is_empty();
        Some(Heading {
            digest,
            place: position.ok().filter(|_| !is_template).map(|it| (heads, it)),
        })
    }

    /// Stands for the heads of all the items that declare a name.
    pub(in crate::shader) fn of_heads_named(
        &mut self,
        names: &mut Names<'_>,
        name: Symbol,
    ) -> Option<u64> {
        let items = self.named_by(names, usize::MAX, [name].into_iter())?;
        items
            .into_iter()
            .try_fold(0, |all, it| Some(mix(all, self.of_item(names, it as usize, Extent::Heads)?)))
    }

    /// The function that stands where this one did, if the heading of a caller has led to its item.
    pub(in crate::shader) fn successor(
        &self,
        names: &mut Names<'_>,
        heading: Heading,
    ) -> Option<InstanceId> {
        let (heads, position) = heading.place?;
        let item = *self.layers[Extent::Heads as usize].items.get(&heads)?;
        let offset = names.outline.bodies_in(item).get(position)?.start;
        let function = names.function_at(item, names.outline.items[item].tokens.start + offset)?;
        Some(names.instantiate_function(function, &[], &[]))
    }

    /// Whether the unit has the function as it was, if a caller has led to it.
    pub(in crate::shader) fn is_current(&self, meaning: &Meaning) -> bool {
        let layer = &self.layers[Extent::Whole as usize];
        let mut items = meaning.records.iter().chain([&meaning.item]);
        meaning.common == layer.common && items.all(|it| layer.items.contains_key(it))
    }

    /// The first token of the item that has this digest, if a function has led to it.
    pub(in crate::shader) fn start_of(&self, names: &Names<'_>, item: u64) -> Option<usize> {
        Some(
            names.outline.items[*self.layers[Extent::Whole as usize].items.get(&item)?]
                .tokens
                .start,
        )
    }

    fn of_arguments(
        &mut self,
        names: &mut Names<'_>,
        scope: ScopeId,
        extent: Extent,
    ) -> Option<u64> {
        names.arguments_around(scope).into_iter().try_fold(0, |digest, argument| match argument {
            Argument::Type(ty) => Some(mix(digest, self.of_type(names, ty, extent)?)),
            Argument::Value(value) => Some(mix(digest, value as u64)),
        })
    }

    fn of_type(&mut self, names: &mut Names<'_>, ty: Type, extent: Extent) -> Option<u64> {
        if let Some(known) = self.layers[extent as usize].types.get(&ty) {
            return Some(*known);
        }
        let digest = if let Some((element, length)) = names.types.array(ty) {
            mix(self.of_type(names, element, extent)?, FxBuildHasher.hash_one(length))
        } else if let Some(resource) = names.types.resource(ty) {
            let bare = ResourceType { element: Type::Void, ..resource };
            mix(FxBuildHasher.hash_one(bare), self.of_type(names, resource.element, extent)?)
        } else if let Some(scope) = names.record_scope(ty) {
            let place = match names.item_of_record(ty) {
                Some((item, offset)) => {
                    mix(self.of_item(names, item, extent)?, names.distance_in_heads(item, offset))
                }
                None => Symbol::of(&names.types.name(ty)).bits(),
            };
            mix(place, self.of_arguments(names, scope, extent)?)
        } else {
            FxBuildHasher.hash_one(ty)
        };
        self.layers[extent as usize].types.insert(ty, digest);
        Some(digest)
    }

    fn of_item(&mut self, names: &mut Names<'_>, item: usize, extent: Extent) -> Option<u64> {
        self.visit(names, item, extent, 0)?;
        let progress = self.layers[extent as usize].progress[item];
        if let Progress::Done(digest) = progress { Some(digest) } else { None }
    }

    /// Tarjan's search: the items of a cycle all rest on the whole cycle.
    fn visit(
        &mut self,
        names: &mut Names<'_>,
        item: usize,
        extent: Extent,
        depth: usize,
    ) -> Option<()> {
        let (outline, layer) = (names.outline, &mut self.layers[extent as usize]);
        if !matches!(layer.progress[item], Progress::Unseen) {
            return Some(());
        }
        let place = Some(layer.open.len()).filter(|_| depth < MAX_CHAIN)?;
        layer.open.push((item, 0, Items::new()));
        layer.progress[item] = Progress::Open(place);
        let (mut digest, mut lowest) =
            (mix(outline.digest(item, extent), self.surroundings[item]), place);
        let named = self.named_by(names, item, outline.names_in(item, extent).iter().copied())?;
        for other in named.iter().map(|it| *it as usize) {
            self.visit(names, other, extent, depth + 1)?;
            digest = mix(digest, u64::from(other < item));
            match self.layers[extent as usize].progress[other] {
                Progress::Done(done) => digest = mix(digest, done),
                Progress::Open(own) => lowest = lowest.min(own),
                Progress::Unseen => return None,
            }
        }
        let layer = &mut self.layers[extent as usize];
        (layer.open[place], layer.progress[item]) = ((item, digest, named), Progress::Open(lowest));
        if lowest == place {
            layer.open[place..].sort_unstable_by_key(|(member, ..)| *member);
            let whole = layer.open[place..].iter().fold(0, |all, (_, own, _)| mix(all, *own));
            let mut cycle = Cycle { members: SmallVec::new(), named: Items::new() };
            for (position, (member, _, named)) in layer.open.drain(place..).enumerate() {
                let digest = mix(whole, position as u64);
                layer.progress[member] = Progress::Done(digest);
                layer.items.insert(digest, member);
                cycle.members.push(member as u32);
                cycle.named.extend_from_slice(&named);
            }
            layer.cycles.extend((extent == Extent::Whole).then_some(cycle));
        }
        Some(())
    }

    /// The other items that names in an item may stand for. Those names count as looked up.
    fn named_by(
        &mut self,
        names: &mut Names<'_>,
        item: usize,
        written: impl Iterator<Item = Symbol>,
    ) -> Option<Items> {
        let mut named = SmallVec::new();
        for name in written {
            let Declarers { items, is_named } = self.declarers.entry(name).or_default();
            if !std::mem::replace(is_named, true) {
                names.looked_up.insert(name);
            }
            self.links = Some(self.links + items.len()).filter(|it| *it <= MAX_LINKS)?;
            let counts = |other: usize| other < item || other > item && names.acts_early(other);
            named.extend(items.iter().copied().filter(|it| counts(*it as usize)));
        }
        Some(named)
    }
}

impl Names<'_> {
    /// The item that holds a token, and the token's distance from its start.
    pub(super) fn place_of(&self, token: usize) -> Option<(usize, usize)> {
        let item = self.outline.items.partition_point(|it| it.tokens.end <= token);
        Some((item, token.checked_sub(self.outline.items.get(item)?.tokens.start)?))
    }

    /// The same for a struct that is defined.
    fn item_of_record(&self, ty: Type) -> Option<(usize, usize)> {
        self.place_of(self.record_tokens(ty).filter(|it| !it.is_empty())?.start)
    }

    /// Such a distance without the bodies that end before it, so that edits of those keep it.
    fn distance_in_heads(&self, item: usize, distance: usize) -> u64 {
        let earlier = self.outline.bodies_in(item).iter().take_while(|it| it.end <= distance);
        (distance - earlier.map(|it| it.len() - 1).sum::<usize>()) as u64
    }

    /// The arguments of the templates around a scope.
    pub(super) fn arguments_around(&self, scope: ScopeId) -> Vec<Argument> {
        self.enclosing(scope).flat_map(|it| self.arguments_bound_in(it)).copied().collect()
    }

    /// Whether an item can matter to those before it: as the definition of what they have seen
    /// declared, as an overload that an argument leads to, or as a specialisation.
    fn acts_early(&self, item: usize) -> bool {
        match self.outline.items[item].kind {
            ItemKind::Function { .. } => true,
            _ => {
                self.outline
                    .names_in(item, Extent::Heads)
                    .iter()
                    .any(|it| matches!(*it, word::STRUCT | word::CLASS))
                    || self.with_functions.binary_search(&item).is_ok()
            }
        }
    }
}
