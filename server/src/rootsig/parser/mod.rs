//! Reads the text into a tree, and goes on after a fault.
//!
//! An item that cannot be read is one fault and is skipped. The count of brackets in the whole
//! text tells a forgotten `)` from an element in the wrong place. Recursion follows the language,
//! not the text, so it is never more than three elements deep.
//!
//! A fault is marked on the item that is unfinished and not on the next, which is often on a line
//! that nobody has touched.

mod recovery;
mod value;

use text_size::TextRange;

use self::recovery::{lose_item, part_run_on_names};
use super::fault::{Fault, FaultKind, quoted};
use super::lexer::{Token, TokenKind, tokens};
use super::literal;
use super::syntax::{Damage, Element};
use super::vocabulary::{ElementKind, Key};

pub(super) fn parse(text: &str) -> (Element, Vec<Fault>) {
    let (blanks, tokens): (Vec<_>, Vec<_>) =
        tokens(text).partition(|token| token.kind == TokenKind::Blank);
    let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
    let (opened, closed) = (count(TokenKind::Open), count(TokenKind::Close));
    let tokens = if opened > closed { part_run_on_names(&tokens) } else { tokens };
    let mut parser = Parser {
        rest: &tokens,
        previous: TextRange::default(),
        missing_closers: opened.saturating_sub(closed),
        spare_closers: closed.saturating_sub(opened),
        faults: blanks.iter().map(blank_fault).collect(),
        misplaced: Vec::new(),
        has_bracket_fault: false,
        broke_off_at: None,
        skipping_since: None,
    };
    let mut signature = Element::new(ElementKind::Signature, TextRange::default());
    parser.items(&mut signature);
    if !parser.has_bracket_fault {
        parser.faults.append(&mut parser.misplaced);
    }
    (signature, parser.faults)
}

fn blank_fault(blank: &Token<'_>) -> Fault {
    let message = if blank.text.starts_with('/') {
        "a root signature cannot hold a comment; move it outside the quotes"
    } else {
        "a root signature allows no white space but the plain space; replace this with one"
    };
    Fault::new(FaultKind::Syntax, blank.range, message)
}

struct Parser<'a> {
    rest: &'a [Token<'a>],
    /// The range of the last token taken.
    previous: TextRange,
    missing_closers: usize,
    spare_closers: usize,
    faults: Vec<Fault>,
    /// Good words in the wrong place. A wrong bracket would explain them, so it silences them.
    misplaced: Vec<Fault>,
    has_bracket_fault: bool,
    /// The last token of the latest element that was never closed.
    broke_off_at: Option<TextRange>,
    /// How many faults there were when the current run of skipped items began.
    skipping_since: Option<usize>,
}

/// An item could not be read, and that has been reported.
struct Reported;

/// What came last in a list, which decides whether a comma is due.
#[derive(Clone, Copy, PartialEq, Eq)]
enum After {
    Start,
    Comma(TextRange),
    Item,
    /// A comma may follow or not.
    Fault,
}

impl<'a> Parser<'a> {
    /// Reads what stands between an element's brackets, up to the closing one.
    fn items(&mut self, parent: &mut Element) {
        let is_top = parent.kind == ElementKind::Signature;
        let mut after = After::Start;
        while let Some(&token) = self.rest.first() {
            match token.kind {
                TokenKind::Close if is_top => {
                    self.stray_closer(token);
                    lose_item(parent);
                    after = After::Fault;
                }
                TokenKind::Close => {
                    if let After::Comma(comma) = after {
                        self.fault(comma, "a `,` cannot come before `)`; remove it");
                    }
                    return;
                }
                TokenKind::Open if self.missing_closers > 0 => {
                    self.stray_opener(token);
                    lose_item(parent);
                    after = After::Fault;
                }
                TokenKind::Comma => {
                    self.bump();
                    if matches!(after, After::Item | After::Fault) {
                        after = After::Comma(token.range);
                    } else {
                        self.fault(token.range, "nothing comes before this `,`; remove it");
                    }
                }
                _ if !is_top && self.shows_missing_closer(parent.kind) => return,
                _ => after = self.item_or_skip(parent, token, after),
            }
        }
    }

    fn item_or_skip(&mut self, parent: &mut Element, first: Token<'a>, after: After) -> After {
        let (before, faults_before) = (self.previous, self.faults.len());
        if self.item(parent, first).is_err() {
            self.skip_item();
            lose_item(parent);
            self.skipping_since.get_or_insert(faults_before);
            return After::Fault;
        }
        self.skipping_since = None;
        if after == After::Item {
            let message = format!("add a `,` after this, before {}", quoted(first.text));
            let fault = Fault::new(FaultKind::Syntax, before, message);
            self.faults.push(fault.with_related(first.range, "the `,` belongs before this"));
        }
        // An element that was never closed has taken the comma after it.
        if self.broke_off_at == Some(self.previous) { After::Fault } else { After::Item }
    }

    /// Reads one element, register or argument. It takes at least `first`.
    fn item(&mut self, parent: &mut Element, first: Token<'a>) -> Result<(), Reported> {
        if parent.kind == ElementKind::RootFlags && parent.arguments.is_empty() {
            self.argument(parent, Key::RootFlags, first.range);
            return Ok(());
        }
        self.bump();
        if let Some(kind) = parent.kind.child(first.text) {
            let child = self.element(kind, first.range)?;
            parent.children.push(child);
        } else if let Some(key) = parent.kind.key(first.text) {
            if let Some(earlier) = parent.argument(key) {
                return Err(self.repeat(&format!("`{}`", key.name()), first.range, earlier.range));
            }
            if self.eat(TokenKind::Equals).is_none() {
                let message = format!("`{}` needs `=` and a value after it", key.name());
                return Err(self.fault(first.range, message));
            }
            self.argument(parent, key, first.range);
        } else if let Some(class) = parent.kind.class()
            && literal::looks_like_register(first.text)
        {
            if let Some((_, earlier)) = parent.register {
                return Err(self.repeat("the register", first.range, earlier));
            }
            let number = literal::register(first.text, class);
            parent.register = Some((self.accept(number, first.range)?, first.range));
        } else {
            return Err(self.unexpected(parent, first));
        }
        Ok(())
    }

    fn element(&mut self, kind: ElementKind, name_range: TextRange) -> Result<Element, Reported> {
        let name = kind.name();
        let mut element = Element::new(kind, name_range);
        if self.eat(TokenKind::Open).is_none() {
            self.bracket_fault(name_range, format!("`{name}` needs `(` after it"));
            self.spare_closers = self.spare_closers.checked_sub(1).ok_or(Reported)?;
        }
        self.items(&mut element);
        if self.eat(TokenKind::Close).is_none() {
            // A range and its table that break off at the same place are one fault.
            if self.broke_off_at.replace(self.previous) != Some(self.previous) {
                self.bracket_fault(name_range, format!("`{name}(` is never closed; add `)`"));
            }
            self.missing_closers = self.missing_closers.saturating_sub(1);
            element.suffer(Damage::Placement);
        }
        element.range = name_range.cover(self.previous);
        self.require_arguments(&mut element);
        Ok(element)
    }

    fn require_arguments(&mut self, element: &mut Element) {
        if !element.is_placed() {
            return;
        }
        let lacks = |key| element.argument(key).is_none();
        let register = element.kind.class().filter(|_| element.register.is_none());
        let register = register.map(|class| format!("a register, such as `{}0`", class.letter()));
        let argument = match element.kind {
            ElementKind::Constants if lacks(Key::ConstantCount) => {
                Some("`num32BitConstants = ...`")
            }
            ElementKind::RootFlags if lacks(Key::RootFlags) => Some("`0` or a flag"),
            _ => None,
        };
        for missing in register.as_deref().into_iter().chain(argument) {
            self.fault(element.range, format!("`{}` needs {missing}", element.kind.name()));
            element.suffer(Damage::Placement);
        }
    }

    fn element_name(&self) -> Option<&'a str> {
        match self.rest {
            [name, open, ..] if open.kind == TokenKind::Open && ElementKind::is_name(name.text) => {
                Some(name.text)
            }
            _ => None,
        }
    }

    fn at(&self, kind: TokenKind) -> bool {
        self.rest.first().is_some_and(|token| token.kind == kind)
    }

    fn eat(&mut self, kind: TokenKind) -> Option<TextRange> {
        self.at(kind).then(|| {
            self.bump();
            self.previous
        })
    }

    fn bump(&mut self) {
        if let Some(token) = self.rest.split_off_first() {
            self.previous = token.range;
        }
    }

    fn accept<T>(&mut self, literal: Result<T, String>, range: TextRange) -> Result<T, Reported> {
        literal.map_err(|message| self.fault(range, message))
    }

    fn fault(&mut self, range: TextRange, message: impl Into<String>) -> Reported {
        self.faults.push(Fault::new(FaultKind::Syntax, range, message));
        Reported
    }

    fn bracket_fault(&mut self, range: TextRange, message: String) {
        self.has_bracket_fault = true;
        self.fault(range, message);
    }

    fn repeat(&mut self, what: &str, range: TextRange, earlier: TextRange) -> Reported {
        let fault =
            Fault::new(FaultKind::Syntax, range, format!("{what} is given twice; remove one"));
        self.misplaced.push(fault.with_related(earlier, "first given here"));
        Reported
    }
}
