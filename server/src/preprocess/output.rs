//! The preprocessed unit, and the map from its tokens back to what the user wrote.
//!
//! Invariant: every token has a *site* in the running text of a real file: the token itself, or
//! the macro call that brought it there. Its *spelling* may lie in a macro's definition, or
//! nowhere when it was pasted together.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextRange;

use super::ledger::{BUILT, Built, Expansion, Ledger};
use super::numbering::Numbering;
use super::version::VersionQuestions;
use super::{NameFilter, Problem, ProblemKind, TokenList, predefined};
use crate::source::{
    Lexed, Location, SourceFile, Symbol, Token, TokenKind, Tokens, join_lines, word,
};

const MAX_PROBLEMS: usize = 200;

#[derive(Default)]
pub(crate) struct Preprocessed {
    pub(crate) tokens: TokenList,
    pub(crate) problems: Vec<Problem>,
    /// Each `#include` that was followed: its path as written, and the file.
    pub(crate) includes: Vec<(Location, Arc<SourceFile>)>,
    /// The macro that `-rootsig-define` or a `rootsig` profile names, and its expansion.
    pub(crate) signature_macro: Option<(Token, Vec<Token>)>,
    /// Whether the text depends on `__SHADER_TARGET_STAGE`.
    pub(crate) reads_stage: bool,
    pub(crate) version_questions: VersionQuestions,
    /// Each `#pragma pack_matrix`: the next token, and whether it asks for rows.
    pub(super) matrix_packing: Vec<(usize, bool)>,
    /// Each `#pragma pack` of C++: the token that follows it, and its text without spaces.
    pub(crate) struct_packing: Vec<(usize, String)>,
    /// The tokens of each branch that `#if` switched off, within their file.
    pub(super) inactive: Vec<(u16, Tokens)>,
    /// The first token of each branch that was read, within its file.
    pub(super) entered: Vec<(u16, usize)>,
    /// The names that a condition asked for while they were not defined.
    pub(crate) missed: FxHashSet<Symbol>,
    /// Output that a missing header could have changed. In the end, in order and apart.
    pub(super) doubts: Vec<Tokens>,
    pub(super) macros: FxHashSet<Symbol>,
    pub(crate) ever_macros: NameFilter,
    /// Whether an edit anywhere may matter: `__LINE__` was expanded, or a macro's call has a directive
    /// inside it, or its `(` from another macro.
    pub(crate) feels_every_edit: bool,
    pub(super) numbering: Numbering,
    pub(super) root_number: u16,
    /// How often each file has given tokens.
    pub(super) readings: FxHashMap<u16, u32>,
    pub(super) ledger: Ledger,
    /// The runs of tokens that other units may have too, each with a hash of its spellings and gaps.
    pub(crate) passages: Vec<(Tokens, u64)>,
}

impl Preprocessed {
    pub(super) fn build(
        &mut self,
        text: String,
        kind: TokenKind,
        parts: Vec<Token>,
        like: Token,
    ) -> Token {
        let symbol = Symbol::of(&text);
        let range = self.ledger.add_built(Built { text, parts });
        Token { symbol, range, file: BUILT, kind, ..like }
    }

    /// Records that something was lost, so that what is undefined from here on proves nothing.
    pub(super) fn report_missing(
        &mut self,
        kind: ProblemKind,
        location: Location,
        message: String,
    ) {
        let problem = Problem { kind, location, message, undefined: None };
        let has_room = self.problems.len() < MAX_PROBLEMS || kind == ProblemKind::Limit;
        if has_room && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    pub(crate) fn text(&self, token: &Token) -> Cow<'_, str> {
        match self.ledger.built(token) {
            Some(built) => Cow::Borrowed(&built.text),
            None => join_lines(self.raw_text(token)),
        }
    }

    /// The text with its line continuations.
    pub(crate) fn raw_text(&self, token: &Token) -> &str {
        match self.ledger.built(token) {
            Some(built) => &built.text,
            None => self.numbering.file(token.file).map_or("", |it| &it.text()[token.range]),
        }
    }

    pub(crate) fn text_at(&self, index: usize) -> Cow<'_, str> {
        self.tokens.get(index).map(|token| self.text(token)).unwrap_or_default()
    }

    /// The tokens written out, with a space between words and after commas.
    pub(crate) fn text_of(&self, tokens: Tokens) -> String {
        let is_word =
            |character: char| character.is_alphanumeric() || matches!(character, '_' | ',');
        let mut text = String::new();
        for token in self.tokens.slice(tokens).unwrap_or_default() {
            if token.kind != TokenKind::Punctuation && text.ends_with(is_word) {
                text.push(' ');
            }
            text += &self.text(token);
        }
        text
    }

    /// Where a file spells the token, be it in a macro's definition.
    pub(crate) fn spelling(&self, token: &Token) -> Option<Location> {
        let file = self.numbering.file(token.file)?;
        (file.path().as_os_str() != predefined::PATH).then(|| Location::new(file, token.range))
    }

    /// The tokens that were pasted or quoted to make this one, or else the token itself.
    pub(crate) fn pieces(&self, token: &Token) -> Vec<Token> {
        let (mut pieces, mut open) = (Vec::new(), vec![*token]);
        while let Some(piece) = open.pop() {
            match self.ledger.built(&piece).filter(|built| !built.parts.is_empty()) {
                Some(built) => open.extend(built.parts.iter().rev()),
                None => pieces.push(piece),
            }
        }
        pieces
    }

    /// Whether the token stands in the running text just as it is.
    pub(crate) fn is_typed(&self, token: &Token) -> bool {
        token.expansion == 0 && token.file != BUILT
    }

    /// The whole macro call that produced the token.
    pub(crate) fn call(&self, token: &Token) -> Option<Location> {
        let Expansion { call, end } = self.ledger.expansion(token)?;
        let name = self.spelling(call)?;
        Some(Location { range: name.range.cover_offset(*end), ..name })
    }

    /// The text that stands for the token: itself, the argument pasted into it, or its macro call.
    pub(crate) fn site(&self, token: &Token) -> Location {
        let own = |token: &Token| {
            if self.is_typed(token) { self.spelling(token) } else { self.call(token) }
        };
        let from_argument = |piece: &&Token| piece.expansion != token.expansion;
        let argument = self
            .ledger
            .built(token)
            .and_then(|_| self.pieces(token).iter().rfind(from_argument).and_then(own));
        argument
            .or_else(|| own(token))
            .unwrap_or_else(|| Location::new(self.root(), TextRange::default()))
    }

    pub(crate) fn site_at(&self, index: usize) -> Location {
        match self.tokens.get(index.min(self.tokens.len().saturating_sub(1))) {
            Some(token) => self.site(token),
            None => Location::new(self.root(), TextRange::default()),
        }
    }

    /// Where a macro's definition spells the token at `index`, if that is not its site.
    pub(crate) fn spelling_elsewhere(&self, index: usize) -> Option<Location> {
        let token = self.tokens.get(index)?;
        self.spelling(self.pieces(token).last()?).filter(|spelled| *spelled != self.site(token))
    }

    /// The text that stands for a run of tokens, as far as it lies in one file.
    pub(crate) fn site_of(&self, tokens: Tokens) -> Location {
        let (first, last) = (
            self.site_at(tokens.start),
            self.site_at(tokens.end.saturating_sub(1).max(tokens.start)),
        );
        if last.is_in(&first.file) {
            Location { range: first.range.cover(last.range), ..first }
        } else {
            first
        }
    }

    pub(crate) fn root(&self) -> &Arc<SourceFile> {
        &self.files()[0]
    }

    /// Whether the token's site is in the root file.
    pub(crate) fn is_in_root(&self, index: usize) -> bool {
        match &self.tokens[index] {
            token if self.is_typed(token) => token.file == self.root_number,
            token => self.site(token).is_in(self.root()),
        }
    }

    /// The number that tokens spelled in `file` carry, if the unit read it.
    pub(crate) fn file_number(&self, file: &SourceFile) -> Option<u16> {
        self.numbering.number_of(file)
    }

    /// How many tokens of the output are this spelling or were pasted from it.
    pub(crate) fn copies(&self, spelled: &Token) -> usize {
        let same = |token: &Token| token.file == spelled.file && token.range == spelled.range;
        let holds = |token: &&Token| {
            same(token) || token.file == BUILT && self.pieces(token).iter().any(same)
        };
        self.tokens.iter().filter(holds).count()
    }

    /// Whether the name is a macro at the end of the unit.
    pub(crate) fn is_macro(&self, name: Symbol) -> bool {
        self.macros.contains(&name)
    }

    /// Whether a missing header could have made these tokens different.
    pub(crate) fn is_doubtful(&self, tokens: &Tokens) -> bool {
        let first_after = self.doubts.partition_point(|doubt| doubt.end <= tokens.start);
        self.doubts.get(first_after).is_some_and(|doubt| doubt.start < tokens.end)
    }

    pub(super) fn join_doubts(&mut self) {
        self.doubts.sort_by_key(|doubt| doubt.start);
        self.doubts.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
    }

    pub(crate) fn has_doubts(&self) -> bool {
        !self.doubts.is_empty()
    }

    /// What `#pragma pack_matrix` asks for at a token: `true` for rows.
    pub(crate) fn packs_rows_at(&self, token: usize) -> Option<bool> {
        let before = self.matrix_packing.partition_point(|(start, _)| *start <= token);
        self.matrix_packing[..before].last().map(|(_, rows)| *rows)
    }

    /// Each branch that `#if` switched off: the directive whose condition decided that, and the
    /// unexpanded tokens. For an `#else`, that directive is the one before it.
    pub(crate) fn hiding_conditions(&self) -> impl Iterator<Item = (Location, &[Token])> {
        self.inactive.iter().filter_map(|(number, branch)| {
            let file = self.numbering.file(*number)?;
            let Lexed { tokens, directives, .. } = file.lexed();
            let mut start =
                directives.binary_search_by_key(&branch.start, |it| it.tokens.end).ok()?;
            if tokens.get(directives[start].tokens.start + 1)?.symbol == word::ELSE {
                start = directives[..start].iter().rposition(|it| it.branch_end == Some(start))?;
            }
            let line = &tokens[directives[start].tokens.clone()];
            let range = line.first()?.range.cover(line.last()?.range);
            Some((Location::new(file, range), &tokens[branch.clone()]))
        })
    }

    /// Every file that was read, with the definitions of the compiler and of `-D`.
    pub(crate) fn files(&self) -> &[Arc<SourceFile>] {
        &self.numbering.files
    }

    /// The index into [`Self::files`] of the file with this number, if it has given tokens only once.
    pub(crate) fn read_once(&self, file: u16) -> Option<usize> {
        self.numbering.position(file).filter(|_| self.readings.get(&file) == Some(&1))
    }

    /// Each branch that was read, as an index into [`Self::files`] and its first token there.
    pub(crate) fn entered_branches(&self) -> impl Iterator<Item = (usize, usize)> {
        self.entered
            .iter()
            .filter_map(|(file, token)| Some((self.numbering.position(*file)?, *token)))
    }

    /// The unexpanded tokens of each branch that `#if` switched off, with their file.
    pub(crate) fn inactive_branches(&self) -> impl Iterator<Item = (&SourceFile, &[Token])> {
        self.inactive_ranges().map(|(file, tokens)| (file, &file.lexed().tokens[tokens.clone()]))
    }

    /// The same, by their indices in the file.
    pub(crate) fn inactive_ranges(&self) -> impl Iterator<Item = (&SourceFile, &Tokens)> {
        self.inactive_by_position().map(|(number, tokens)| (&*self.files()[number], tokens))
    }

    /// The same, with an index into [`Self::files`].
    pub(crate) fn inactive_by_position(&self) -> impl Iterator<Item = (usize, &Tokens)> {
        self.inactive
            .iter()
            .filter_map(|(number, it)| Some((self.numbering.position(*number)?, it)))
    }
}

#[cfg(any(test, feature = "fuzzing"))]
impl Preprocessed {
    /// All that others can find out, written down so that two readings of one text can be compared.
    pub(crate) fn transcript(&self) -> Vec<String> {
        let token = |it: &Token| {
            let pieces = Vec::from_iter(self.pieces(it).iter().map(|it| self.spelling(it)));
            format!(
                "{} {:?} {:?} {:?} {pieces:?}",
                self.text(it),
                it.gap,
                self.site(it),
                self.call(it)
            )
        };
        let sorted =
            |names: &FxHashSet<Symbol>| std::collections::BTreeSet::from_iter(names.clone());
        let rest = (
            (&self.problems, &self.includes, &self.inactive, &self.entered, &self.doubts),
            (&self.matrix_packing, sorted(&self.missed), sorted(&self.macros)),
            (self.reads_stage, self.version_questions, self.feels_every_edit),
            (std::collections::BTreeMap::from_iter(&self.readings), &self.ever_macros),
        );
        self.tokens.iter().take(10_000).map(token).chain([format!("{rest:?}")]).collect()
    }
}
