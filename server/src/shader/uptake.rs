//! What some analyses took from the files that they read, so that an edit of the rest need not
//! repeat them.
//!
//! A stretch of text is *idle* if it is switched off, or is the inside of a function or struct that
//! nothing leads to. Even there a macro matters, and so does a name that is sought everywhere.
//!
//! Invariant: if [`Uptake::after`] accepts a shift, the analyses would give the same but for places.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextRange;

use super::VulkanAttributeKind;
use super::names::{FunctionId, Meanings, Names};
use super::resource_type::is_old_sampling;
use crate::preprocess::{Landmark, NameFilter, Preprocessed};
use crate::source::{Shift, SourceFile, Symbol, Token, Tokens, closes_code, opens_code, word};

/// How many tokens on each side of a change may form something with it, as in `name (` or `vk ::`.
const CONTEXT: usize = 2;
/// Well below the depth at which a unit is given up.
const MAX_BRACKETS: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Uptake {
    files: Vec<Taken>,
    macros: NameFilter,
    sought: FxHashSet<Symbol>,
    /// See [`Preprocessed::feels_every_edit`].
    feels_every_edit: bool,
}

#[derive(Clone)]
struct Taken {
    file: Arc<SourceFile>,
    /// In order and apart.
    idle: Arc<[TextRange]>,
}

impl Uptake {
    /// `is_rough` says whether the entry points were run on summaries.
    pub(super) fn add(&mut self, names: &mut Names<'_>, entries: &[FunctionId], is_rough: bool) {
        let unnamed = unnamed_code(names, entries, is_rough);
        let source = names.source;
        self.feels_every_edit |= source.feels_every_edit;
        self.macros.extend(&source.ever_macros);
        let pushed = names
            .globals
            .iter()
            .filter(|it| it.attribute(VulkanAttributeKind::PushConstant).is_some());
        let pushed = pushed.map(|it| Symbol::of(&it.name));
        self.sought.extend(names.sought.iter().copied().chain(pushed));
        let mut idle = unnamed.map(|it| idle_by_file(source, &it)).unwrap_or_default();
        for (file, number) in source.files().iter().zip(0..) {
            self.narrow(file, &apart(idle.remove(&number).unwrap_or_default(), file));
        }
    }

    fn position(&self, path: &Path) -> Option<usize> {
        self.files.iter().position(|it| it.file.path().as_os_str() == path.as_os_str())
    }

    /// The text that was read under this path.
    pub(crate) fn text_of(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        self.position(path).map(|it| &self.files[it].file)
    }

    /// Says that no text of the file is idle outside these ranges, which are in order and apart.
    pub(crate) fn narrow(&mut self, file: &Arc<SourceFile>, ranges: &[TextRange]) {
        let Some(taken) = self.position(file.path()).map(|it| &mut self.files[it]) else {
            return self.files.push(Taken { file: Arc::clone(file), idle: ranges.into() });
        };
        if *taken.idle != *ranges {
            let common = taken.idle.iter().flat_map(|own| {
                let later = &ranges[ranges.partition_point(|it| it.end() < own.start())..];
                later.iter().map_while(|it| it.intersect(*own))
            });
            taken.idle = common.collect();
        }
    }

    /// What the same analyses take from the new text, if the shift changes nothing for them.
    pub(crate) fn after(&self, shift: &Shift) -> Option<Self> {
        let position = self.position(shift.files[0].path()).filter(|_| !self.feels_every_edit)?;
        let idle = &self.files[position].idle;
        if shift.replaced.iter().any(|it| !it.is_empty()) {
            let is_idle = idle.iter().any(|it| it.contains_range(shift.span()));
            Some(()).filter(|()| is_idle && self.is_quiet(shift, 0) && self.is_quiet(shift, 1))?;
        }
        let mut after = self.clone();
        after.files[position] = Taken {
            file: Arc::clone(&shift.files[1]),
            idle: idle.iter().filter_map(|it| shift.range(*it)).collect(),
        };
        Some(after)
    }

    /// Whether the replaced tokens of the old or the new text mean nothing outside an idle stretch.
    fn is_quiet(&self, shift: &Shift, side: usize) -> bool {
        let (file, replaced) = (&shift.files[side], shift.replaced[side].clone());
        let tokens = &file.lexed().tokens;
        let is_sought = |token: &Token| {
            let (name, text) = (token.symbol, &file.text()[token.range]);
            token.is_name()
                && (self.sought.contains(&name)
                    || Landmark::of(name).is_some()
                    || name == word::BINDING
                    || is_old_sampling(name)
                    || opens_code(text)
                    || closes_code(text))
        };
        let is_macro = |token: &Token| token.is_name() && self.macros.may_have(token.symbol);
        let near = replaced.start.saturating_sub(CONTEXT)..tokens.len().min(replaced.end + CONTEXT);
        let opens = tokens[near.clone()].windows(2).filter(|it| it[1].symbol == word::OPEN_PAREN);
        let mut callees = shift.callees.iter().chain(opens.map(|it| &it[0]));
        let is_brace = |it: &Token| matches!(it.symbol, word::OPEN_BRACE | word::CLOSE_BRACE);
        let opened = tokens[replaced.clone()].iter().filter(|it| it.opens_bracket()).count();
        // A macro may stand for a sought name. For one such as `register`, see `idle_by_file`.
        let may_be_sought = |it: &Token| is_sought(it) || !self.sought.is_empty() && is_macro(it);
        shift.depth + opened <= MAX_BRACKETS
            // What a macro's call gives may be the name of another macro.
            && !callees.any(|it| it.symbol == word::CLOSE_PAREN || is_macro(it) || is_sought(it))
            && !tokens[replaced].iter().any(|it| is_brace(it) || is_macro(it))
            && !tokens[near].iter().any(may_be_sought)
    }
}

/// The braces of the items that nothing leads to. `None` where any text may count: in what a rule
/// says of a unit that is damaged or has no entry point, and in a search for precise outputs.
fn unnamed_code(
    names: &mut Names<'_>,
    entries: &[FunctionId],
    is_rough: bool,
) -> Option<Vec<Tokens>> {
    let is_whole = names.source.problems.is_empty() && !names.outline.has_problems();
    Some(())
        .filter(|()| is_whole && !entries.is_empty() && names.options.precise_outputs.is_empty())?;
    // An exact run does not look up the names in dead code, but the search for push constants does.
    if !is_rough {
        let mut meanings = Meanings::new(names, 0)?;
        for function in entries {
            let instance = names.instantiate_function(*function, &[], &[]);
            meanings.of_instance(names, instance)?;
        }
    }
    Some(names.unnamed_code())
}

/// The idle ranges of each file of a unit, by the file's position.
fn idle_by_file(source: &Preprocessed, unnamed: &[Tokens]) -> FxHashMap<usize, Vec<TextRange>> {
    let mut idle = FxHashMap::<_, Vec<_>>::default();
    let mut add = |file: usize, [open, close]: [&Token; 2]| {
        let (start, end) = (open.range.end(), close.range.start());
        idle.entry(file).or_default().extend((start <= end).then(|| TextRange::new(start, end)));
    };
    // What these mean depends on their neighbours, and a macro may hide them from an edit beside it.
    let placing = [
        Landmark::Register,
        Landmark::PackOffset,
        Landmark::Vulkan,
        Landmark::Pass,
        Landmark::Compile,
    ];
    let placing =
        BTreeSet::from_iter(placing.into_iter().flat_map(|it| source.tokens.places_of(it)));
    for braces in unnamed.iter().filter(|it| placing.range(Tokens::clone(it)).next().is_none()) {
        let ends @ [open, close] = [braces.start, braces.end - 1].map(|at| &source.tokens[at]);
        let is_plain = ends.iter().all(|it| source.is_typed(it)) && open.file == close.file;
        if let Some(file) = source.read_once(open.file).filter(|_| is_plain) {
            add(file, ends);
        }
    }
    let entered = FxHashSet::from_iter(source.entered_branches());
    for (file, branch) in source.inactive_by_position() {
        let tokens = &source.files()[file].lexed().tokens;
        let ends = tokens[..branch.start].last().zip(tokens.get(branch.end));
        if let Some(ends) = ends.filter(|_| !entered.contains(&(file, branch.start))) {
            add(file, ends.into());
        }
    }
    idle
}

/// Joins the ranges that overlap, and drops those with a register, which others must keep clear of.
fn apart(mut ranges: Vec<TextRange>, file: &SourceFile) -> Vec<TextRange> {
    let lexed = file.lexed();
    let start_of = |token: &usize| lexed.tokens[*token].range.start();
    ranges.retain(|range| {
        let next = lexed.placements.partition_point(|it| start_of(it) < range.start());
        lexed.placements.get(next).is_none_or(|it| start_of(it) >= range.end())
    });
    ranges.sort_unstable_by_key(|it| it.start());
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start() <= earlier.end();
        *earlier = if overlaps { earlier.cover(*later) } else { *earlier };
        overlaps
    });
    ranges
}
