//! Which switches can change what, worked out from the sketches of a shader's files.
//!
//! Invariant: an answer may name a switch that changes nothing, which only costs an analysis.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextRange;

use super::switches::{Switch, SwitchSet};
use crate::analysis::Unit;
use crate::source::{Location, Piece, Shape, SketchItem, SourceFile, Symbol, Traits, word};

/// How many macros, constants and includes in a row a switch is followed through.
const MAX_ROUNDS: usize = 32;

/// The files of a shader, with those that only inactive branches include.
#[derive(Default)]
pub(super) struct Tree {
    pub(super) files: Vec<Arc<SourceFile>>,
    /// The includer, the index of the directive in its sketch, and the included file.
    pub(super) includes: BTreeMap<(usize, usize), Option<usize>>,
}

impl Tree {
    pub(super) fn of(units: &[Unit]) -> Self {
        let mut tree = Self::default();
        for unit in units {
            unit.source.files().iter().for_each(|file| _ = tree.add(file));
            for (place, included) in &unit.source.includes {
                let (includer, included) = (tree.add(&place.file), tree.add(included));
                let start =
                    |(token, _): &(usize, _)| place.file.lexed().tokens[*token].range.start();
                let directives = &place.file.sketch().includes;
                if let Ok(index) = directives.binary_search_by_key(&place.range.start(), start) {
                    tree.includes.insert((includer, index), Some(included));
                }
            }
        }
        tree
    }

    pub(super) fn add(&mut self, file: &Arc<SourceFile>) -> usize {
        self.number(file).unwrap_or_else(|| {
            self.files.push(Arc::clone(file));
            self.files.len() - 1
        })
    }

    fn number(&self, file: &SourceFile) -> Option<usize> {
        self.files.iter().position(|it| it.path().as_os_str() == file.path().as_os_str())
    }
}

/// An item of some file.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub(super) sketch: &'a SketchItem,
    pub(super) file: usize,
    /// The number that the first branch of its file has among all branches.
    first_branch: usize,
}

impl<'a> Item<'a> {
    /// Each with the number of its branch.
    pub(super) fn pieces(self) -> impl Iterator<Item = (usize, &'a Piece)> + Clone {
        self.sketch.pieces.iter().map(move |piece| (self.first_branch + piece.branch, piece))
    }

    pub(super) fn head(self) -> impl Iterator<Item = (usize, &'a Piece)> + Clone {
        self.pieces().filter(|(_, piece)| !piece.is_body)
    }

    /// Whether a branch that holds one of its names is among these.
    pub(super) fn is_declared_in(self, branches: &[bool]) -> bool {
        self.head().any(|(branch, piece)| branches[branch] && piece.traits.has(Traits::NAME))
    }
}

/// What a macro or a constant brings to the text that mentions it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Meaning {
    pub(super) switches: SwitchSet,
    pub(super) traits: Traits,
    /// The switches whose own values it holds.
    pub(super) values: SwitchSet,
}

impl Meaning {
    fn with(self, other: Self) -> Self {
        Self {
            switches: self.switches.with(other.switches),
            traits: self.traits.with(other.traits),
            values: self.values.with(other.values),
        }
    }
}

pub(super) struct Graph<'a> {
    tree: &'a Tree,
    first_branches: Vec<usize>,
    pub(super) items: Vec<Item<'a>>,
    owners: FxHashMap<Symbol, Vec<usize>>,
    meanings: FxHashMap<Symbol, Meaning>,
    /// For each branch, the switches that decide whether it is read.
    pub(super) guards: Vec<SwitchSet>,
    /// For each branch, whether it is read with no switch set.
    pub(super) usual: Vec<bool>,
    /// For each branch, whether some permutation may read it.
    pub(super) possible: Vec<bool>,
    /// Every name whose code some [`Reach`] has followed.
    followed: RefCell<FxHashSet<Symbol>>,
}

impl<'a> Graph<'a> {
    /// `units` are the shader with no switch set.
    pub(super) fn new(tree: &'a Tree, switches: &[Switch], units: &[Unit]) -> Self {
        let (mut first_branches, mut items, mut count) = (Vec::new(), Vec::new(), 0);
        for (number, file) in tree.files.iter().enumerate() {
            let item = |sketch| Item { sketch, file: number, first_branch: count };
            items.extend(file.sketch().items.iter().map(item));
            first_branches.push(count);
            count += file.sketch().branches.len();
        }
        let mut graph = Self {
            tree,
            first_branches,
            items,
            owners: FxHashMap::default(),
            meanings: FxHashMap::default(),
            guards: vec![SwitchSet::default(); count],
            usual: Vec::new(),
            possible: vec![false; count],
            followed: RefCell::default(),
        };
        for (index, item) in graph.items.iter().enumerate() {
            item.sketch
                .names
                .iter()
                .for_each(|it| graph.owners.entry(*it).or_default().push(index));
        }
        for (index, switch) in switches.iter().enumerate() {
            let only = SwitchSet::only(index);
            for name in &switch.names {
                let meaning = graph.meanings.entry(*name).or_default();
                *meaning = meaning.with(Meaning { switches: only, values: only, ..*meaning });
            }
        }
        graph.usual = graph.read_by(units);
        // Both steps must run in each round, so this `|` does not short-circuit.
        _ = (0..MAX_ROUNDS).find(|_| !(graph.spread_to_branches() | graph.spread_to_names()));
        graph
    }

    /// For each branch, whether one of the units read it.
    pub(super) fn read_by(&self, units: &[Unit]) -> Vec<bool> {
        let mut read = vec![false; self.guards.len()];
        for source in units.iter().map(|unit| &unit.source) {
            let numbers = Vec::from_iter(source.files().iter().map(|it| self.tree.number(it)));
            numbers.iter().flatten().for_each(|file| read[self.first_branches[*file]] = true);
            for (file, token) in source.entered_branches() {
                let Some(file) = numbers[file] else { continue };
                let branches = &self.tree.files[file].sketch().branches;
                if let Ok(index) = branches.binary_search_by_key(&token, |it| it.tokens.start) {
                    read[self.first_branches[file] + index] = true;
                }
            }
        }
        read
    }

    /// The includes that a permutation may reach, and that have not been looked for.
    pub(super) fn unfollowed_includes(&self) -> Vec<(usize, usize)> {
        let all = self.tree.files.iter().enumerate().flat_map(|(number, file)| {
            (0..file.sketch().includes.len()).map(move |index| (number, index))
        });
        let is_open = |key: &(usize, usize)| {
            let branch = self.branch_of_include(*key);
            self.possible[branch] && !self.usual[branch] && !self.tree.includes.contains_key(key)
        };
        all.filter(is_open).collect()
    }

    /// The guard of each include whose file is not known, such as one that a macro names.
    pub(super) fn unknown_includes(&self) -> impl Iterator<Item = SwitchSet> {
        self.tree.includes.iter().filter_map(|(&(includer, index), included)| {
            let file = &self.tree.files[includer];
            let name = file.lexed().tokens[file.sketch().includes[index].0];
            let guard = self.guards[self.branch_of_include((includer, index))];
            (included.is_none() || name.is_name())
                .then(|| guard.with(self.meaning(&[name.symbol]).switches))
        })
    }

    fn branch_of_include(&self, (includer, index): (usize, usize)) -> usize {
        self.first_branches[includer] + self.tree.files[includer].sketch().includes[index].1
    }

    /// Returns whether anything changed.
    fn spread_to_branches(&mut self) -> bool {
        // A file that is included with no condition has no guard, wherever else it is included.
        let mut of_files = vec![(None, false); self.tree.files.len()];
        for (key, included) in &self.tree.includes {
            let branch = self.branch_of_include(*key);
            let Some(included) = included.filter(|_| self.possible[branch]) else { continue };
            let (known, is_free) = &mut of_files[included];
            *known = Some(self.guards[branch].with(known.unwrap_or_default()));
            *is_free |= self.guards[branch].is_empty() && self.usual[branch];
        }
        let mut changed = false;
        for (number, file) in self.tree.files.iter().enumerate() {
            let first = self.first_branches[number];
            for (index, branch) in file.sketch().branches.iter().enumerate() {
                let (own, parent) = (first + index, first + branch.parent);
                let (guard, is_possible) = match of_files[number] {
                    _ if index > 0 => {
                        let tested = self.meaning(&branch.tested).switches;
                        // A condition with no switch in it has been decided, if it was reached.
                        let is_open = !tested.is_empty() || !self.usual[parent];
                        (tested.with(self.guards[parent]), self.possible[parent] && is_open)
                    }
                    (Some(guard), false) => (guard, true),
                    _ => (SwitchSet::default(), false),
                };
                let new = (guard.with(self.guards[own]), is_possible || self.usual[own]);
                changed |= new != (self.guards[own], self.possible[own]);
                (self.guards[own], self.possible[own]) = new;
            }
        }
        changed
    }

    fn spread_to_names(&mut self) -> bool {
        let mut changed = false;
        for item in &self.items {
            if !matches!(item.sketch.kind, Shape::Macro | Shape::Constant) {
                continue;
            }
            let meaning = self.meaning_of(item.pieces());
            for name in item.sketch.names.iter().filter(|_| meaning != Meaning::default()) {
                let known = self.meanings.entry(*name).or_default();
                changed |= known.with(meaning) != *known;
                *known = known.with(meaning);
            }
        }
        changed
    }

    pub(super) fn meaning(&self, names: &[Symbol]) -> Meaning {
        let meanings = names.iter().filter_map(|name| self.meanings.get(name)).copied();
        meanings.fold(Meaning::default(), Meaning::with)
    }

    /// All that decides what these pieces say, and whether they are read.
    pub(super) fn meaning_of<'p>(
        &self,
        pieces: impl Iterator<Item = (usize, &'p Piece)>,
    ) -> Meaning {
        let pieces = pieces.filter(|(branch, _)| self.possible[*branch]);
        pieces.fold(Meaning::default(), |all, (branch, piece)| {
            let own = Meaning { switches: self.guards[branch], traits: piece.traits, ..all };
            all.with(own).with(self.meaning(&piece.mentions))
        })
    }

    /// The switches whose own values are part of some register.
    pub(super) fn numbering_switches(&self) -> SwitchSet {
        let declarations = self.items.iter().filter(|item| item.sketch.kind != Shape::Macro);
        let meanings = declarations.map(|item| self.meaning_of(item.head()));
        meanings.filter(|it| it.traits.has(Traits::REGISTER)).map(|it| it.values).collect()
    }

    pub(super) fn owners(&self, name: Symbol) -> impl Iterator<Item = Item<'a>> {
        self.owners.get(&name).into_iter().flatten().map(|index| self.items[*index])
    }

    /// The switches that decide whether the text at a place is read.
    pub(super) fn guard_at(&self, place: &Location) -> SwitchSet {
        let Some(number) = self.tree.number(&place.file) else { return SwitchSet::default() };
        let file = &self.tree.files[number];
        let token = file.lexed().tokens.partition_point(|it| it.range.end() <= place.range.start());
        let inner = file.sketch().branches.iter().rposition(|it| it.tokens.contains(&token));
        self.guards[self.first_branches[number] + inner.unwrap_or(0)]
    }

    /// All that the code of some functions may lead to, through the branches that are marked.
    pub(super) fn reach(&self, functions: &[Symbol], branches: &[bool]) -> Reach<'a> {
        // An operator is called with no mention of its name.
        let mut open = [functions, &[word::OPERATOR]].concat();
        let mut reach = Reach { names: open.iter().copied().collect(), pieces: Vec::new() };
        while let Some(name) = open.pop() {
            let is_code =
                |item: &Item<'_>| !matches!(item.sketch.kind, Shape::Variable | Shape::Member);
            for item in self.owners(name).filter(is_code) {
                for (branch, piece) in item.pieces().filter(|(branch, _)| branches[*branch]) {
                    open.extend(piece.mentions.iter().filter(|it| reach.names.insert(**it)));
                    reach.pieces.push((name, branch, piece));
                }
            }
        }
        self.followed.borrow_mut().extend(&reach.names);
        reach
    }

    /// The bodies in a file on which no answer so far rests, in order and without their braces.
    pub(super) fn unfollowed_bodies(&self, file: &SourceFile) -> Vec<TextRange> {
        let (tokens, followed) = (&file.lexed().tokens, self.followed.borrow());
        let items = Vec::from_iter(file.sketch().items.iter().filter(|it| it.kind != Shape::Macro));
        let mut end = 0;
        let body = |(index, item): (usize, &&SketchItem)| {
            // The branches of a conditional can make one item lie inside another.
            let is_apart = end <= item.tokens.start
                && items.get(index + 1).is_none_or(|next| item.tokens.end <= next.tokens.start);
            end = item.tokens.end.max(end);
            let is_followed = item.names.iter().any(|name| followed.contains(name));
            let own = tokens.get(item.tokens.clone());
            let own = own.filter(|_| item.kind == Shape::Function && is_apart && !is_followed)?;
            let (last, rest) = own.split_last()?;
            let open = rest.iter().find(|it| it.symbol == word::OPEN_BRACE)?;
            Some(TextRange::new(open.range.end(), last.range.start()))
        };
        items.iter().enumerate().filter_map(body).collect()
    }
}

pub(super) struct Reach<'a> {
    names: FxHashSet<Symbol>,
    /// Each with the name that leads to it, and its branch.
    pieces: Vec<(Symbol, usize, &'a Piece)>,
}

impl Reach<'_> {
    pub(super) fn has_any(&self, names: &[Symbol]) -> bool {
        names.iter().any(|name| self.names.contains(name))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = Symbol> {
        self.names.iter().copied()
    }

    /// Every switch that changes the code.
    pub(super) fn switches(&self, graph: &Graph<'_>) -> SwitchSet {
        graph.meaning_of(self.pieces.iter().map(|(_, branch, piece)| (*branch, *piece))).switches
    }

    /// The guards of the branches that are not `read`, on any way to one of these names.
    pub(super) fn gates(&self, graph: &Graph<'_>, names: &[Symbol], read: &[bool]) -> SwitchSet {
        let mut open = Vec::from_iter(names.iter().copied().filter(|it| self.names.contains(it)));
        let (mut seen, mut gates) = (FxHashSet::from_iter(open.clone()), SwitchSet::default());
        while let Some(name) = open.pop() {
            let mentions = |piece: &Piece| piece.mentions.binary_search(&name).is_ok();
            for (owner, branch, _) in self.pieces.iter().filter(|(.., piece)| mentions(piece)) {
                if !read[*branch] {
                    gates = gates.with(graph.guards[*branch]);
                }
                open.extend(seen.insert(*owner).then_some(*owner));
            }
        }
        gates
    }
}
