//! A unit's top-level items, each parsed when it is first asked for.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use super::blocks::BodyParser;
use super::body::{Expression, Statement};
use super::brackets::MAX_DEPTH;
use super::cache::ParseCache;
use super::cut::{Damage, Item, ItemKind, MAX_ITEMS};
use super::declaration::Declaration;
use super::facts::{Extent, Facts};
use super::lower_body::{self, Lowered, MAX_NESTING, Unparsed};
use super::lower_declarations::{self, MAX_DECLARATION_TOKENS, Parsed};
use super::piece::{Piece, pieces};
use crate::preprocess::{Preprocessed, Problem, ProblemKind};
use crate::source::{Location, Symbol, Table, Token, Tokens, word};

const MAX_PROBLEMS: usize = 100;
/// How many tokens of bodies and values one unit may ask for, whether they are cached or not.
const MAX_CODE_TOKENS: usize = 800_000;
const UNREAD_CODE: &str = "so all that it names counts as possibly used";

pub(crate) struct Outline<'a> {
    pub(crate) source: &'a Preprocessed,
    pub(crate) items: Vec<Item>,
    cache: &'a ParseCache,
    pub(super) pieces: Vec<(usize, Arc<Piece>)>,
    /// For each item, its piece and its place there.
    places: Vec<(u32, u32)>,
    parsed: Vec<OnceCell<Arc<Parsed>>>,
    problems: RefCell<Vec<Problem>>,
    /// How many of those [`Self::has_grave_problems`] passes over.
    slips: Cell<usize>,
    declaration_tokens: Cell<usize>,
    code_tokens: Cell<usize>,
}

impl<'a> Outline<'a> {
    pub(crate) fn new(source: &'a Preprocessed, cache: &'a ParseCache) -> Self {
        let pieces = pieces(source, &cache.pieces);
        let count = pieces.iter().map(|(_, piece)| piece.items.len()).sum();
        let (mut items, mut places) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (number, (start, piece)) in (0..).zip(&pieces) {
            items.extend(piece.items.iter().map(|(item, _)| item.after(*start)));
            places.extend((0..piece.items.len() as u32).map(|place| (number, place)));
        }
        let first_left_out = items.get(MAX_ITEMS).map(|item| item.tokens.start);
        items.truncate(MAX_ITEMS);
        let parsed = std::iter::repeat_with(OnceCell::new).take(items.len()).collect();
        let outline = Self {
            source,
            items,
            cache,
            pieces,
            places,
            parsed,
            problems: RefCell::default(),
            slips: Cell::new(0),
            declaration_tokens: Cell::new(0),
            code_tokens: Cell::new(0),
        };
        if let Some(token) = first_left_out {
            let message = format!(
                "this shader has more than the limit of {MAX_ITEMS} declarations, so the rest is not checked"
            );
            outline.report(ProblemKind::Limit, token, message);
            return outline;
        }
        let last = outline.pieces.last().into_iter();
        let damage =
            last.flat_map(|(start, piece)| piece.damage.iter().map(move |it| (start, *it)));
        for (start, damage) in damage.take(MAX_PROBLEMS) {
            let (kind, token, message) = match damage {
                Damage::Missing(";", token) => {
                    (ProblemKind::Syntax, token, "a `;` is missing after this".to_owned())
                }
                Damage::Missing(closer, token) => {
                    (ProblemKind::Syntax, token, format!("no `{closer}` closes this"))
                }
                Damage::Unexpected(token) => {
                    (ProblemKind::Syntax, token, "no declaration can start with this".to_owned())
                }
                Damage::UnknownMacro(token) => {
                    let token = start + token;
                    let name = source.text_at(token).into_owned();
                    let message = format!(
                        "`{name}` is neither a declaration nor a defined macro, so it is skipped"
                    );
                    outline.report_unreadable(
                        token,
                        message,
                        outline.likely_macro(token).or(Some(name)),
                    );
                    continue;
                }
                Damage::TooDeep(token) => {
                    let message = format!(
                        "brackets are nested deeper than the limit of {MAX_DEPTH}, so the rest is not checked"
                    );
                    (ProblemKind::Limit, token, message)
                }
            };
            outline.report(kind, start + token, message);
        }
        outline
    }

    pub(crate) fn report(&self, kind: ProblemKind, token: usize, message: String) {
        self.add(Problem { kind, location: self.source.site_at(token), message, undefined: None });
    }

    fn report_unreadable(&self, token: usize, message: String, undefined: Option<String>) {
        self.add(Problem {
            kind: ProblemKind::Syntax,
            location: self.source.site_at(token),
            message,
            undefined,
        });
    }

    /// The word in capitals that stands at or close to a token where parsing failed. The parser
    /// takes an undefined macro for a type or a name, and so fails a word or two later.
    fn likely_macro(&self, token: usize) -> Option<String> {
        let tokens = &self.source.tokens;
        let is_in_statement = |index: &usize| {
            let ends = [word::SEMICOLON, word::OPEN_BRACE, word::CLOSE_BRACE, word::COLON];
            tokens.get(*index).is_some_and(|token| !ends.contains(&token.symbol))
        };
        let mut before = Vec::from_iter((0..token).rev().take(2).take_while(is_in_statement));
        before.reverse();
        let is_capitals = |name: &String| {
            name.len() > 1
                && name.contains(char::is_uppercase)
                && !name.contains(char::is_lowercase)
        };
        let is_semantic = |index: usize| index > 0 && tokens[index - 1].symbol == word::COLON;
        let near = before.into_iter().chain((token..token + 3).take_while(is_in_statement));
        let names = near.filter(|&index| tokens[index].is_name() && !is_semantic(index));
        names.map(|index| self.source.text_at(index).into_owned()).find(is_capitals)
    }

    pub(crate) fn report_for_file(&self, kind: ProblemKind, message: String) {
        self.add(Problem {
            kind,
            location: Location::new(self.source.root(), Default::default()),
            message,
            undefined: None,
        });
    }

    fn add(&self, problem: Problem) {
        let mut problems = self.problems.borrow_mut();
        if (problems.len() < MAX_PROBLEMS
            || problem.kind == ProblemKind::Limit && problems.len() < 2 * MAX_PROBLEMS)
            && !problems.contains(&problem)
        {
            problems.push(problem);
        }
    }

    pub(crate) fn has_problems(&self) -> bool {
        !self.problems.borrow().is_empty()
    }

    /// Whether there are others than malformed bodies, and than the faults of syntax that were excused.
    pub(crate) fn has_grave_problems(&self) -> bool {
        self.problems.borrow().len() > self.slips.get()
    }

    /// Excuses those found so far, which a later analysis of the same text finds again.
    pub(crate) fn excuse_syntax(&self) {
        self.slips
            .set(self.problems.borrow().iter().filter(|it| it.kind == ProblemKind::Syntax).count());
    }

    /// A hash of an item's tokens, without what its registers say.
    pub(crate) fn digest(&self, item: usize, extent: Extent) -> u64 {
        self.facts(item).digest(|| self.tokens_of(item), extent)
    }

    /// The names among an item's tokens, each once.
    pub(crate) fn names_in(&self, item: usize, extent: Extent) -> &[Symbol] {
        self.facts(item).names(|| self.tokens_of(item), extent)
    }

    /// What [`Extent::Heads`] leaves out, counted from the item's first token.
    pub(crate) fn bodies_in(&self, item: usize) -> &[Tokens] {
        self.facts(item).bodies(self.tokens_of(item))
    }

    fn tokens_of(&self, item: usize) -> &'a [Token] {
        &self.source.tokens[self.items[item].tokens.clone()]
    }

    fn facts(&self, item: usize) -> &Facts {
        let (piece, place) = self.places[item];
        &self.pieces[piece as usize].1.items[place as usize].1
    }

    /// The token of each `register` annotation in the body of a top-level function.
    pub(crate) fn local_registers(&self) -> Vec<usize> {
        let tokens = &self.source.tokens;
        let functions =
            self.items.iter().filter(|item| matches!(item.kind, ItemKind::Function { .. }));
        let bodies = functions.flat_map(|item| {
            item.tokens.clone().skip_while(|at| tokens[*at].symbol != word::OPEN_BRACE)
        });
        bodies
            .filter(|at| {
                tokens[*at].symbol == word::REGISTER && tokens[at - 1].symbol == word::COLON
            })
            .collect()
    }

    pub(crate) fn take_problems(&self) -> Vec<Problem> {
        self.problems.take()
    }

    /// Whether the cut had to repair the item.
    pub(crate) fn is_repaired(&self, item: usize) -> bool {
        !self.items[item].ending.is_empty()
    }

    /// Their token indices count from the item's first token.
    pub(crate) fn declarations(&self, item: usize) -> &[Declaration] {
        &self.parsed[item].get_or_init(|| self.parse_item(item)).declarations
    }

    fn parse_item(&self, item: usize) -> Arc<Parsed> {
        let Item { tokens, ending, .. } = &self.items[item];
        if self.declaration_tokens.get() > MAX_DECLARATION_TOKENS {
            return Arc::default();
        }
        let parse = |tokens: &[Token]| lower_declarations::item(self.source, tokens, ending);
        let find = || self.cached(&self.cache.items, tokens.clone(), parse);
        let parsed = Arc::clone(self.facts(item).parsed.get_or_init(find));
        if let Some(error) = parsed.error.filter(|_| ending.is_empty()) {
            let message =
                "this declaration cannot be read, so what it binds may be missed".to_owned();
            let token = tokens.start + error;
            self.report_unreadable(token, message, self.likely_macro(token));
        }
        self.declaration_tokens.update(|total| total + parsed.length);
        if self.declaration_tokens.get() > MAX_DECLARATION_TOKENS {
            let message = format!(
                "declarations passed the limit of {MAX_DECLARATION_TOKENS} tokens here, so the rest is not checked"
            );
            self.report(ProblemKind::Limit, tokens.start, message);
        }
        parsed
    }

    /// Reports a body that cannot be read.
    pub(crate) fn body(&self, tokens: Tokens) -> Arc<Lowered<Statement>> {
        let (start, parser) =
            (tokens.start, BodyParser { source: self.source, runs: &self.cache.runs });
        let body = self.code(&self.cache.bodies, tokens, |tokens| parser.body(tokens));
        match *body {
            Err(Unparsed::Malformed(token)) => {
                let known = self.problems.borrow().len();
                self.report_unreadable(
                    start + token,
                    format!("this function cannot be read here, {UNREAD_CODE}"),
                    self.likely_macro(start + token),
                );
                self.slips.update(|it| it + self.problems.borrow().len() - known);
            }
            Err(Unparsed::TooDeep) => {
                let message = format!(
                    "this function is nested deeper than the limit of {MAX_NESTING}, {UNREAD_CODE}"
                );
                self.report(ProblemKind::Limit, start, message);
            }
            Ok(_) | Err(Unparsed::TooLong) => {}
        }
        body
    }

    pub(crate) fn expression(&self, tokens: Tokens) -> Arc<Lowered<Expression>> {
        self.code(&self.cache.expressions, tokens, |tokens| {
            lower_body::expression(self.source, tokens)
        })
    }

    fn code<T>(
        &self,
        table: &Table<Lowered<T>>,
        tokens: Tokens,
        parse: impl FnOnce(&[Token]) -> Lowered<T>,
    ) -> Arc<Lowered<T>> {
        let total = self.code_tokens.get() + tokens.len();
        if total > MAX_CODE_TOKENS {
            let message = format!(
                "the code that is reached passes the limit of {MAX_CODE_TOKENS} tokens with this, {UNREAD_CODE}"
            );
            self.report(ProblemKind::Limit, tokens.start, message);
            return Arc::new(Err(Unparsed::TooLong));
        }
        self.code_tokens.set(total);
        self.cached(table, tokens, parse)
    }

    fn cached<T>(
        &self,
        table: &Table<T>,
        tokens: Tokens,
        parse: impl FnOnce(&[Token]) -> T,
    ) -> Arc<T> {
        table.get(&self.source.tokens[tokens], self.source.tokens.len(), parse)
    }
}
