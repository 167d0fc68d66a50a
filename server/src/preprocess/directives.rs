//! Obeys the lines that start with `#`.

use std::sync::Arc;

use super::condition::{self, Unreadable};
use super::expand::HAS_INCLUDE;
use super::passage::Touch;
use super::{Preprocessor, ProblemKind, line_of};
use crate::source::{
    Gap, Include, IncludeError, Location, MAX_FILE_BYTES, SourceFile, Symbol, Token, TokenKind,
    word,
};

const MAX_INCLUDE_DEPTH: usize = 200;
const MAX_INCLUDES: usize = 20_000;

/// An `#if` whose `#endif` has not been reached.
#[derive(Clone, Copy)]
pub(super) struct Conditional {
    pub(super) start: Token,
    pub(super) taken: bool,
    /// Where its output starts, if a missing header could have chosen another branch.
    pub(super) doubtful_from: Option<usize>,
    /// The same holds for one that encloses it.
    pub(super) within_doubt: bool,
}

/// Whether the directive of this name does no more than define or test macros.
pub(super) fn is_about_macros(name: Symbol) -> bool {
    use word::{DEFINE, ELIF, ELSE, ENDIF, IF, IFDEF, IFNDEF, UNDEF};
    matches!(name, DEFINE | UNDEF | IF | IFDEF | IFNDEF | ELIF | ELSE | ENDIF)
}

impl Preprocessor<'_> {
    pub(super) fn obey_directive(&mut self) {
        let (Some(file), Some(cursor)) = (self.includers.last().cloned(), self.cursors.last_mut())
        else {
            return;
        };
        let directive = &file.lexed().directives[cursor.directive];
        let (number, line) = (cursor.file, &file.lexed().tokens[directive.tokens.clone()]);
        (cursor.token, cursor.directive) = (directive.tokens.end, cursor.directive + 1);
        let in_file = |token: &Token| Token { file: number, ..*token };
        let Some(name) = line.get(1).map(in_file) else { return };
        if !self.spend(line.len(), &name) {
            return;
        }
        self.note_version_macros_in(line);
        if !is_about_macros(name.symbol) {
            self.spoil_passage();
        }
        let operands = || line[2..].iter().map(in_file).collect::<Vec<_>>();
        match (name.symbol, line.get(2).map(in_file).filter(Token::is_name)) {
            (word::DEFINE, Some(defined)) => self.define(defined, &line[3..], directive.tokens.end),
            (word::UNDEF, Some(defined)) => {
                self.touch(defined.symbol, Touch { is_changed: true, ..Touch::default() });
                self.macros.remove(defined.symbol);
            }
            (word::DEFINE | word::UNDEF, None) => {
                self.warn(&name, "this directive needs a macro's name")
            }
            (word::IF | word::IFDEF | word::IFNDEF | word::ELIF | word::ELSE | word::ENDIF, _) => {
                let operands = operands();
                if self.enters_branch(name, &operands) {
                    let is_start = name.symbol != word::ENDIF;
                    self.output.entered.extend(is_start.then_some((number, directive.tokens.end)));
                } else {
                    self.skip_branch(
                        &file,
                        directive.branch_end,
                        self.is_include_guard(&name, &operands),
                    );
                }
            }
            (word::INCLUDE, _) => self.include(name, &operands()),
            // Headers of Unity's packages are also opened on their own, with no engine known.
            (word::INCLUDE_WITH_PRAGMAS, _) => self.include(name, &operands()),
            (word::PRAGMA, _) => self.pragma(&operands()),
            (word::ERROR, _) => {
                let text = operands()
                    .iter()
                    .map(|token| self.output.text(token))
                    .collect::<Vec<_>>()
                    .join(" ");
                self.warn(&name, format!("`#error {text}` is reached; pass the defines that your build uses with `-D`"));
            }
            (word::LINE, _) => self.renumber(&operands()),
            (word::WARNING, _) => {}
            _ if name.kind == TokenKind::Number => {}
            _ => self.warn(&name, format!("`#{}` is not a directive", self.output.text(&name))),
        }
    }

    /// Whether the text after this conditional directive is read.
    fn enters_branch(&mut self, name: Token, operands: &[Token]) -> bool {
        if matches!(name.symbol, word::IF | word::IFDEF | word::IFNDEF) {
            let within_doubt = self.in_doubt();
            self.conditionals.push(Conditional {
                start: name,
                taken: false,
                doubtful_from: None,
                within_doubt,
            });
        }
        let outer = self.cursors.last().map_or(0, |cursor| cursor.outer_conditionals);
        let Some(mut conditional) =
            (self.conditionals.len() > outer).then(|| self.conditionals.pop()).flatten()
        else {
            self.warn(&name, format!("this `#{}` has no `#if`", self.output.text(&name)));
            return true;
        };
        if name.symbol == word::ENDIF {
            if let Some(start) = conditional.doubtful_from {
                self.output.doubts.push(start..self.output.tokens.len());
            }
            return true;
        }
        let mut guessed = false;
        let enters = !conditional.taken
            && match (name.symbol, operands.first()) {
                (word::ELSE, _) => true,
                (word::IFDEF, Some(tested)) => self.is_defined(tested, &mut guessed),
                (word::IFNDEF, Some(tested)) => !self.is_defined(tested, &mut guessed),
                _ => self.evaluate(&name, operands, &mut guessed),
            };
        if guessed && self.may_be_wrong() && !self.is_include_guard(&name, operands) {
            conditional.doubtful_from.get_or_insert(self.output.tokens.len());
        }
        conditional.taken |= enters;
        self.conditionals.push(conditional);
        enters
    }

    /// Whether this is the `#ifndef X` of an `#ifndef X`, `#define X` that opens a file.
    fn is_include_guard(&self, name: &Token, operands: &[Token]) -> bool {
        let (Some(file), Some(cursor)) = (self.includers.last(), self.cursors.last()) else {
            return false;
        };
        let next: Vec<_> =
            file.lexed().tokens[cursor.token..].iter().take(3).map(|token| token.symbol).collect();
        matches!(operands, [guard] if next == [word::HASH, word::DEFINE, guard.symbol])
            && name.symbol == word::IFNDEF
            && cursor.directive <= 2
    }

    /// Sets `guessed` when a missing header could change the answer.
    fn is_defined(&mut self, name: &Token, guessed: &mut bool) -> bool {
        self.touch(name.symbol, Touch::default());
        let definition = self.macros.get(name.symbol);
        self.output.missed.extend(definition.is_none().then_some(name.symbol));
        *guessed |= definition
            .map_or_else(|| !self.output.text(name).starts_with("__"), |found| found.doubtful);
        // FXC expands `__LINE__` and `__FILE__`, but they are no macros to it.
        definition.is_some_and(|found| found.body.is_some() || !self.is_fxc())
    }

    fn evaluate(&mut self, directive: &Token, operands: &[Token], guessed: &mut bool) -> bool {
        let doubts = self.output.doubts.len();
        let mark = self.output.ledger.mark();
        self.is_in_condition = true;
        let terms = self.within(operands, |this| {
            let mut terms = Vec::new();
            while let Some(token) = this.next_expanded() {
                let known = match token.symbol {
                    word::DEFINED => this
                        .operand_of_defined()
                        .is_some_and(|name| this.is_defined(&name, guessed)),
                    HAS_INCLUDE => this.has_include(),
                    word::TRUE | word::FALSE if !this.is_fxc() => token.symbol == word::TRUE,
                    _ if token.is_name() => {
                        this.output.missed.insert(token.symbol);
                        *guessed = true;
                        false
                    }
                    _ => {
                        terms.push(condition::Term::of(&token, &this.output.text(&token)));
                        continue;
                    }
                };
                terms.push(condition::Term::truth(known));
            }
            terms
        });
        self.is_in_condition = false;
        // The operands put nothing out: their doubt falls on the choice of branch.
        self.output.ledger.forget_since(mark);
        *guessed |= self.output.doubts.drain(doubts..).len() > 0;
        match condition::evaluate(&terms, self.is_fxc()) {
            Ok(holds) => return holds,
            Err(Unreadable::TooDeep) => {
                let message = format!(
                    "this condition is nested deeper than the limit of {}",
                    condition::MAX_DEPTH
                );
                self.output.report_missing(
                    ProblemKind::Limit,
                    self.output.site(directive),
                    message,
                );
            }
            Err(Unreadable::Malformed) => {
                let undefined = operands.windows(2).find(|pair| {
                    let is_call = pair[0].is_name() && pair[1].symbol == word::OPEN_PAREN;
                    is_call
                        && pair[0].symbol != word::DEFINED
                        && !self.macros.contains(pair[0].symbol)
                });
                match undefined {
                    Some([name, _]) => self.warn(
                        name,
                        format!(
                            "`{}` is not defined, so this condition counts as false",
                            self.output.text(name)
                        ),
                    ),
                    _ => self.warn(
                        directive,
                        "this condition is not an integer expression, so it counts as false",
                    ),
                }
            }
        }
        *guessed = true;
        false
    }

    fn operand_of_defined(&mut self) -> Option<Token> {
        let first = self.next_raw()?.token;
        if first.symbol != word::OPEN_PAREN {
            return Some(first);
        }
        let name = self.next_raw()?.token;
        self.next_raw();
        Some(name)
    }

    fn has_include(&mut self) -> bool {
        self.spoil_passage();
        let inside = std::iter::from_fn(|| self.next_raw().map(|scanned| scanned.token)).skip(1);
        let operands: Vec<_> =
            inside.take_while(|token| token.symbol != word::CLOSE_PAREN).collect();
        self.include_name(&operands).is_some_and(|(name, angled)| {
            self.find(&name, angled).is_ok() || self.has_built_in_header(&name, angled)
        })
    }

    fn skip_branch(&mut self, file: &SourceFile, end: Option<usize>, read_before: bool) {
        let Some(cursor) = self.cursors.last_mut() else { return };
        let lexed = file.lexed();
        cursor.directive = end.unwrap_or(lexed.directives.len());
        let next = lexed
            .directives
            .get(cursor.directive)
            .map_or(lexed.tokens.len(), |next| next.tokens.start);
        if !read_before {
            self.output.inactive.push((cursor.file, cursor.token..next));
        }
        cursor.token = next;
    }

    pub(super) fn close_conditionals(&mut self, keep: usize) {
        for open in self.conditionals.split_off(keep.min(self.conditionals.len())) {
            if !self.halted {
                self.warn(&open.start, "this conditional has no `#endif`");
            }
        }
    }

    /// Whether DXC may have other macros by now than we have.
    pub(super) fn may_be_wrong(&self) -> bool {
        self.asked_compiler || !self.output.problems.is_empty()
    }

    pub(super) fn in_doubt(&self) -> bool {
        self.conditionals
            .last()
            .is_some_and(|open| open.within_doubt || open.doubtful_from.is_some())
    }

    /// Obeys `#line`, which `__LINE__` follows.
    fn renumber(&mut self, operands: &[Token]) {
        let Some(last) = operands.last() else { return };
        let next_line = line_of(&self.output.site(last)) + 1;
        let first = self.expand_fully(operands).into_iter().next();
        let number = first.and_then(|token| self.output.text(&token).parse::<u32>().ok());
        if let Some((number, cursor)) = number.zip(self.cursors.last_mut()) {
            cursor.line_shift = i64::from(number) - next_line;
        }
    }

    /// The path in `"path"` or `<path>`, or in what a macro makes of the operands.
    fn include_name(&mut self, operands: &[Token]) -> Option<(String, bool)> {
        let tokens = if operands.first()?.is_name() {
            self.expand_fully(operands)
        } else {
            operands.to_vec()
        };
        let first = tokens.first()?;
        let (name, angled) = if first.kind == TokenKind::String {
            let text = self.output.text(first);
            (text[1..text.len() - 1].to_owned(), false)
        } else {
            let end = tokens
                .iter()
                .position(|token| token.symbol == word::GREATER)
                .filter(|_| first.symbol == word::LESS)?;
            let spaced = |token: &Token| if token.gap == Gap::None { "" } else { " " };
            (
                tokens[1..end]
                    .iter()
                    .map(|token| format!("{}{}", spaced(token), self.output.text(token)))
                    .collect(),
                true,
            )
        };
        (!name.is_empty()).then_some((name, angled))
    }

    pub(super) fn find(&self, name: &str, angled: bool) -> Result<Arc<SourceFile>, IncludeError> {
        self.files.include(&Include { name, angled, includers: &self.includers })
    }

    fn include(&mut self, directive: Token, operands: &[Token]) {
        let (first, last) =
            (operands.first().unwrap_or(&directive), operands.last().unwrap_or(&directive));
        let location = Location { range: first.range.cover(last.range), ..self.output.site(first) };
        let Some((name, angled)) = self.include_name(operands) else {
            let message = match operands
                .first()
                .filter(|name| name.is_name() && !self.macros.contains(name.symbol))
            {
                Some(name) => format!(
                    "`{}` is not defined, so nothing is included; pass it with `-D`",
                    self.output.text(name)
                ),
                None => "`#include` needs a path, as in `#include \"common.hlsli\"`".to_owned(),
            };
            return self.output.report_missing(ProblemKind::Include, location, message);
        };
        if self.includers.len() >= MAX_INCLUDE_DEPTH {
            return self.halt(
                first,
                format!("includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}"),
            );
        }
        if self.output.includes.len() >= MAX_INCLUDES {
            return self.halt(
                first,
                format!("this shader has more includes than the limit of {MAX_INCLUDES}"),
            );
        }
        let (kind, message) = match self.find(&name, angled) {
            Ok(file) => {
                self.enter(&file);
                return self.output.includes.push((location, file));
            }
            Err(
                IncludeError::NotFound
                | IncludeError::NotOnSearchPath { .. }
                | IncludeError::Ambiguous(_),
            ) if self.is_header_of_dxc(&name, angled) => return,
            Err(_) if self.is_header_of_unity(&name) => return self.miss_editor_header(location),
            Err(IncludeError::NoPackage(package)) => (
                ProblemKind::Include,
                format!(
                    "the package `{package}` is not found; open the project in Unity, which fetches it, or add `Packages/{package}` to `include-map`"
                ),
            ),
            Err(IncludeError::NotFound) => (
                ProblemKind::Include,
                format!("`{name}` is not found; add its folder with `-I` or to `include-map`"),
            ),
            Err(IncludeError::NotOnSearchPath { missing }) => {
                let advice = missing.map_or("add its folder".to_owned(), |folders| {
                    format!("there is no folder {folders}")
                });
                let scope = "with `-I` or `include-map`, the workspace is not searched";
                (ProblemKind::Include, format!("`{name}` is not found; {advice} ({scope})"))
            }
            Err(IncludeError::Ambiguous(paths)) => (
                ProblemKind::Include,
                format!("`{name}` could be any of {paths}; choose its folder with `-I`"),
            ),
            Err(IncludeError::Unreadable(reason)) => {
                (ProblemKind::Include, format!("`{name}` cannot be read: {reason}"))
            }
            Err(IncludeError::TooLarge) => (
                ProblemKind::Limit,
                format!("`{name}` is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20),
            ),
        };
        self.output.report_missing(kind, location, message);
    }

    fn pragma(&mut self, operands: &[Token]) {
        let Some(first) = operands.first() else { return };
        let argument =
            operands.get(2).map(|token| self.output.text(token).trim_matches('"').to_owned());
        match (&*self.output.text(first), argument.as_deref()) {
            ("once", _) => _ = self.read_once.insert(first.file, None),
            ("pack_matrix", Some(order)) => {
                self.output.matrix_packing.push((self.output.tokens.len(), order == "row_major"));
            }
            ("pack", _) => {
                let text = operands.iter().map(|token| self.output.text(token)).collect();
                self.output.struct_packing.push((self.output.tokens.len(), text));
            }
            ("push_macro", Some(name)) if !self.is_fxc() => {
                let name = Symbol::of(name);
                self.saved_macros.push((name, self.macros.get(name).cloned()));
            }
            ("pop_macro", Some(name)) => {
                let saved =
                    self.saved_macros.iter().rposition(|(saved, _)| *saved == Symbol::of(name));
                match saved.map(|index| self.saved_macros.remove(index)) {
                    Some((_, Some(definition))) => self.macros.insert(definition),
                    Some((name, None)) => self.macros.remove(name),
                    None => {}
                }
            }
            _ => {}
        }
    }
}
