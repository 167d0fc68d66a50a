//! The macro calls and the built tokens that a unit's tokens refer to by number.
//!
//! Invariant: the numbers of a kept passage mean the same in every unit, so that units share its
//! tokens as they are. A unit's own numbers lie below all of those.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use text_size::{TextRange, TextSize};

use crate::source::Token;

/// The file number of tokens that no file spells. Their range starts at their number.
pub(super) const BUILT: u16 = u16::MAX;
/// Passages take their numbers from here up to twice this, and then start again.
const FIRST_SHARED: u32 = 1 << 30;

#[derive(Clone, Copy)]
pub(super) struct Expansion {
    /// The macro's name in the outermost call that led here, as typed.
    pub(super) call: Token,
    /// The end of that call's arguments.
    pub(super) end: TextSize,
}

/// A token made by `##`, `#` or a macro such as `__LINE__`.
pub(super) struct Built {
    pub(super) text: String,
    pub(super) parts: Vec<Token>,
}

/// Both lists are numbered from `first`. A token holds the number of its macro call plus 1.
#[derive(Default)]
pub(super) struct Page {
    first: u32,
    expansions: Vec<Expansion>,
    built: Vec<Built>,
}

#[derive(Default)]
pub(super) struct Ledger {
    own: Page,
    /// By their first numbers.
    shared: BTreeMap<u32, Arc<Page>>,
}

/// The lengths of a unit's own lists.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    expansions: usize,
    built: usize,
}

/// Hands out the numbers of passages.
#[derive(Default)]
pub(super) struct Numbers(AtomicU32);

impl Page {
    fn end(&self) -> u32 {
        self.first + self.expansions.len().max(self.built.len()) as u32
    }
}

impl Ledger {
    /// Returns what the call's tokens hold.
    pub(super) fn add_expansion(&mut self, expansion: Expansion) -> u32 {
        self.own.expansions.push(expansion);
        self.own.expansions.len() as u32
    }

    /// Returns the token's range.
    pub(super) fn add_built(&mut self, built: Built) -> TextRange {
        self.own.built.push(built);
        TextRange::empty(TextSize::new(self.own.built.len() as u32 - 1))
    }

    pub(super) fn expansion(&self, token: &Token) -> Option<&Expansion> {
        let (page, index) = self.find(token.expansion.checked_sub(1)?)?;
        page.expansions.get(index)
    }

    pub(super) fn built(&self, token: &Token) -> Option<&Built> {
        let number = (token.file == BUILT).then(|| token.range.start().into())?;
        self.find(number).and_then(|(page, index)| page.built.get(index))
    }

    fn find(&self, number: u32) -> Option<(&Page, usize)> {
        let page = match number < FIRST_SHARED {
            true => &self.own,
            false => self.shared.range(..=number).next_back()?.1,
        };
        Some((page, (number - page.first) as usize))
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { expansions: self.own.expansions.len(), built: self.own.built.len() }
    }

    pub(super) fn forget_since(&mut self, mark: Mark) {
        self.own.expansions.truncate(mark.expansions);
        self.own.built.truncate(mark.built);
    }

    /// Moves what was added since the mark to a page that other units can adopt, and renumbers the
    /// tokens that refer to it. `None`, with nothing changed, if its numbers are taken.
    pub(super) fn share_since(
        &mut self,
        mark: Mark,
        tokens: &mut [Token],
        numbers: &Numbers,
    ) -> Option<Arc<Page>> {
        let Page { expansions, built, .. } = &self.own;
        let count = (expansions.len() - mark.expansions).max(built.len() - mark.built) as u32;
        let first = FIRST_SHARED + numbers.0.fetch_add(count, Relaxed) % FIRST_SHARED;
        Some(()).filter(|()| self.is_free(first, first + count))?;
        let expansions = self.own.expansions.split_off(mark.expansions);
        let mut page = Page { first, expansions, built: self.own.built.split_off(mark.built) };
        for token in tokens.iter_mut().chain(page.built.iter_mut().flat_map(|it| &mut it.parts)) {
            if token.expansion != 0 {
                token.expansion += first - mark.expansions as u32;
            }
            if token.file == BUILT {
                token.range += TextSize::new(first - mark.built as u32);
            }
        }
        Some(Arc::new(page)).filter(|page| self.adopt(page))
    }

    /// Returns `false` if another page has one of its numbers, as it may once the counter has wrapped.
    pub(super) fn adopt(&mut self, page: &Arc<Page>) -> bool {
        let is_known = self.shared.get(&page.first).is_some_and(|it| Arc::ptr_eq(it, page));
        let is_free = self.is_free(page.first, page.end());
        if is_free && page.first < page.end() {
            self.shared.insert(page.first, Arc::clone(page));
        }
        is_known || is_free
    }

    fn is_free(&self, first: u32, end: u32) -> bool {
        first == end || self.shared.range(..end).next_back().is_none_or(|(_, it)| it.end() <= first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::lex;

    #[test]
    fn a_unit_never_holds_two_pages_with_one_number() {
        let (call, numbers) = (lex("A").tokens[0], Numbers::default());
        let page_of = |ledger: &mut Ledger, end: u32| {
            let mark = ledger.mark();
            let expansion = ledger.add_expansion(Expansion { call, end: end.into() });
            let mut tokens = [Token { expansion, ..call }];
            let page = ledger.share_since(mark, &mut tokens, &numbers);
            assert_eq!(ledger.expansion(&tokens[0]).unwrap().end, end.into());
            page
        };
        let (mut one, mut other) = (Ledger::default(), Ledger::default());
        let old = page_of(&mut one, 1).unwrap();
        numbers.0.store(FIRST_SHARED, Relaxed);
        assert!(page_of(&mut one, 2).is_none());
        numbers.0.store(FIRST_SHARED, Relaxed);
        let new = page_of(&mut other, 3).unwrap();
        assert_eq!([one.adopt(&old), one.adopt(&new), other.adopt(&old)], [true, false, false]);
    }
}
