//! Explains an item that cannot be read, and finds the place to go on from.

use text_size::{TextLen, TextRange};

use super::{Parser, Reported};
use crate::rootsig::fault::{Fault, FaultKind, advice, quoted};
use crate::rootsig::lexer::{Token, TokenKind};
use crate::rootsig::syntax::{Damage, Element};
use crate::rootsig::vocabulary::ElementKind;

impl Parser<'_> {
    /// Reports `token`, which has been taken and starts no item of `parent`.
    pub(super) fn unexpected(&mut self, parent: &Element, token: Token<'_>) -> Reported {
        let (kind, found) = (parent.kind, quoted(token.text));
        let register = kind.class().filter(|_| parent.register.is_none());
        let register = register.map(|class| format!("{}0", class.letter()));
        let names: Vec<_> = (register.as_deref().into_iter())
            .chain(kind.children().iter().map(|child| child.name()))
            .chain(kind.keys().iter().map(|key| key.name()))
            .collect();
        let advice = match kind {
            ElementKind::RootFlags => "join flags with `|`".to_owned(),
            ElementKind::Signature if ElementKind::Table.child(token.text).is_some() => {
                "put it in a `DescriptorTable`, or write `StaticSampler`".to_owned()
            }
            ElementKind::Range(_) if ElementKind::Table.key(token.text).is_some() => {
                "move it out to the `DescriptorTable`".to_owned()
            }
            _ if ElementKind::is_name(token.text) => format!("move it out of `{}`", kind.name()),
            _ if token.kind != TokenKind::Word && register.is_none() => "remove it".to_owned(),
            _ => advice(token.text, &names),
        };
        let message = format!("{found} does not belong in the {}; {advice}", kind.label());
        let fault = Fault::new(FaultKind::Syntax, token.range, message);
        let is_known = ElementKind::is_name(token.text) || is_key(token.text);
        if is_known { &mut self.misplaced } else { &mut self.faults }.push(fault);
        if token.kind == TokenKind::Open {
            self.skip_brackets();
        }
        Reported
    }

    /// Takes a `)` at the top. Items skipped just before it were the inside of an element that
    /// was not recognised, so the first of their faults is the only one.
    pub(super) fn stray_closer(&mut self, token: Token<'_>) {
        self.bump();
        self.spare_closers = self.spare_closers.saturating_sub(1);
        match self.skipping_since.take() {
            Some(first) if first < self.faults.len() => {
                self.faults.truncate(first + 1);
                self.has_bracket_fault = true;
            }
            _ => self.bracket_fault(token.range, "this `)` closes nothing; remove it".to_owned()),
        }
    }

    /// Takes a `(`, or a run of them, that follows no name and that no `)` is left for.
    pub(super) fn stray_opener(&mut self, token: Token<'_>) {
        while self.missing_closers > 0 && self.eat(TokenKind::Open).is_some() {
            self.missing_closers -= 1;
        }
        let range = token.range.cover(self.previous);
        self.bracket_fault(range, "this `(` opens nothing; remove it".to_owned());
    }

    /// Skips to the next `,`, `)` or element.
    pub(super) fn skip_item(&mut self) {
        while let Some(&token) = self.rest.first()
            && !matches!(token.kind, TokenKind::Comma | TokenKind::Close)
            && self.element_name().is_none()
        {
            self.bump();
            if token.kind == TokenKind::Open {
                self.skip_brackets();
            }
        }
    }

    /// Skips past the `)` that matches a `(` just taken.
    fn skip_brackets(&mut self) {
        let mut depth = 1_usize;
        while depth > 0
            && let Some(token) = self.rest.first()
        {
            depth += usize::from(token.kind == TokenKind::Open);
            depth -= usize::from(token.kind == TokenKind::Close);
            self.bump();
        }
    }

    /// Whether the next element can only be there because `parent` was left open.
    pub(super) fn shows_missing_closer(&self, parent: ElementKind) -> bool {
        self.missing_closers > 0
            && self.element_name().is_some_and(|name| parent.child(name).is_none())
    }
}

/// Literals are joined without a space, so an element that breaks off at the end of one runs into
/// the first name of the next: `"UAV(u7" "SRV(t0)"` has the word `u7SRV`. This parts them again.
pub(super) fn part_run_on_names<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut parted = Vec::with_capacity(tokens.len());
    for (index, &token) in tokens.iter().enumerate() {
        let opens = tokens.get(index + 1).is_some_and(|next| next.kind == TokenKind::Open);
        let mut cuts = token.text.char_indices().map(|(at, _)| token.text.split_at(at));
        match cuts.find(|(_, name)| opens && ElementKind::is_name(name)) {
            Some((rest, name)) if !rest.is_empty() => {
                let range = TextRange::at(token.range.start(), rest.text_len());
                let name_range = TextRange::new(range.end(), token.range.end());
                parted.push(Token { text: rest, range, ..token });
                parted.push(Token { kind: TokenKind::Word, text: name, range: name_range });
            }
            _ => parted.push(token),
        }
    }
    parted
}

/// Notes that an item of `parent` was skipped. At the top it may have belonged to the element
/// before it, which a stray `)` closed early.
pub(super) fn lose_item(parent: &mut Element) {
    parent.suffer(Damage::Placement);
    if parent.kind == ElementKind::Signature
        && let Some(last) = parent.children.last_mut()
    {
        last.suffer(Damage::Placement);
    }
}

fn is_key(word: &str) -> bool {
    let kinds = ElementKind::Signature.children().iter().chain(ElementKind::Table.children());
    kinds.copied().any(|kind| kind.key(word).is_some())
}
