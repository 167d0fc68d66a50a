//! The difference between two texts of one file, and what it does to the places in the first.
//!
//! Invariant: outside the replaced tokens, both texts have the same tokens, gaps and directives.

use std::any::Any;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use text_size::{TextRange, TextSize};

use super::{Location, SourceFile, Token, Tokens, word};

pub(crate) struct Shift {
    /// The old text and the new one.
    pub(crate) files: [Arc<SourceFile>; 2],
    /// The tokens of each that the other lacks.
    pub(crate) replaced: [Tokens; 2],
    /// The token before each parenthesis that is open where those start, outermost first.
    pub(crate) callees: Vec<Token>,
    /// How many brackets of any kind are open there.
    pub(crate) depth: usize,
    /// The bytes of each between the tokens that both have.
    spans: [TextRange; 2],
}

impl Shift {
    /// `None` if a directive may differ, or a text is damaged or may have a comment that is meant for us.
    pub(crate) fn between(old: &Arc<SourceFile>, new: &Arc<SourceFile>) -> Option<Self> {
        let [before, after] = [old, new].map(|it| &it.lexed().tokens);
        // Each token is compared by its distance from one end of its text.
        let are_alike = |pair: (&Token, &Token), ends: [usize; 2]| {
            let [one, other] = [(pair.0, ends[0]), (pair.1, ends[1])].map(|(token, end)| {
                (
                    token.symbol,
                    token.gap,
                    token.range.len(),
                    end.abs_diff(token.range.start().into()),
                )
            });
            one == other
        };
        let first = before.iter().zip(after).take_while(|pair| are_alike(*pair, [0, 0])).count();
        let rest = before[first..].iter().rev().zip(after[first..].iter().rev());
        let last =
            rest.take_while(|it| are_alike(*it, [old.text().len(), new.text().len()])).count();
        let side = |file: &SourceFile| {
            let lexed = file.lexed();
            let replaced = first..lexed.tokens.len() - last;
            let next = lexed.directives.partition_point(|it| it.tokens.end <= replaced.start);
            let is_plain =
                lexed.directives.get(next).is_none_or(|it| it.tokens.start >= replaced.end)
                    && !(lexed.is_binary || lexed.is_cut_short || lexed.open_comment.is_some())
                    && !file.names_tool();
            let start = lexed.tokens[..first].last().map_or(TextSize::new(0), |it| it.range.end());
            let end = lexed.tokens.get(replaced.end).map(|it| it.range.start());
            let span = TextRange::new(start, end.unwrap_or(TextSize::of(file.text())));
            is_plain.then_some((replaced, span))
        };
        let mut callees = Vec::new();
        for pair in before[..first].windows(2) {
            match pair[1].symbol {
                word::OPEN_PAREN => callees.push(pair[0]),
                word::CLOSE_PAREN => _ = callees.pop(),
                _ => {}
            }
        }
        let depth = before[..first].iter().fold(0_usize, |depth, token| match token.symbol {
            word::CLOSE_PAREN | word::CLOSE_BRACKET | word::CLOSE_BRACE => depth.saturating_sub(1),
            _ => depth + usize::from(token.opens_bracket()),
        });
        let (before, after) = (side(old)?, side(new)?);
        Some(Self {
            files: [old, new].map(Arc::clone),
            replaced: [before.0, after.0],
            callees,
            depth,
            spans: [before.1, after.1],
        })
    }

    /// The bytes of the old text that may differ.
    pub(crate) fn span(&self) -> TextRange {
        self.spans[0]
    }

    /// Where a range of the old text is now. `None` if one of its ends was replaced.
    pub(crate) fn range(&self, range: TextRange) -> Option<TextRange> {
        let [old, new] = self.spans;
        let after = |offset: TextSize| Some(new.end() + offset.checked_sub(old.end())?);
        if range.end() <= old.start() && range.start() < old.end() {
            return Some(range);
        }
        let start = Some(range.start()).filter(|it| *it <= old.start() && *it < old.end());
        Some(TextRange::new(start.or_else(|| after(range.start()))?, after(range.end())?))
    }
}

/// Moves the places in one result, and keeps the parts that it shares shared.
pub(crate) struct Mover<'a> {
    shift: &'a Shift,
    /// By the address of the original, which must outlive the mover.
    moved: FxHashMap<usize, Arc<dyn Any + Send + Sync>>,
    moves: usize,
}

/// What holds places, and stays true when those move with their text.
pub(crate) trait Placed: Sized {
    /// `None` if one of its places was replaced.
    fn moved(&self, mover: &mut Mover<'_>) -> Option<Self>;
}

/// Implements [`Placed`] for a struct. The fields before the `;` hold places, and the others are
/// cloned. All must be listed, so that a new one cannot be forgotten.
macro_rules! placed {
    ($name:ident { $($moved:ident),*; $($kept:ident),* }) => {
        impl $crate::source::Placed for $name {
            fn moved(&self, mover: &mut $crate::source::Mover<'_>) -> Option<Self> {
                Some(Self {
                    $($moved: $crate::source::Placed::moved(&self.$moved, mover)?,)*
                    $($kept: Clone::clone(&self.$kept),)*
                })
            }
        }
    };
}
pub(crate) use placed;

impl<'a> Mover<'a> {
    pub(crate) fn new(shift: &'a Shift) -> Self {
        Self { shift, moved: FxHashMap::default(), moves: 0 }
    }

    /// Whether the place is in the old text.
    pub(crate) fn concerns(&self, place: &Location) -> bool {
        Arc::ptr_eq(&place.file, &self.shift.files[0])
    }
}

impl Placed for Location {
    fn moved(&self, mover: &mut Mover<'_>) -> Option<Self> {
        if !mover.concerns(self) {
            return Some(self.clone());
        }
        mover.moves += 1;
        Some(Self::new(&mover.shift.files[1], mover.shift.range(self.range)?))
    }
}

impl<T: Placed> Placed for Option<T> {
    fn moved(&self, mover: &mut Mover<'_>) -> Option<Self> {
        self.as_ref().map_or(Some(None), |it| it.moved(mover).map(Some))
    }
}

impl<T: Placed> Placed for Vec<T> {
    fn moved(&self, mover: &mut Mover<'_>) -> Option<Self> {
        self.iter().map(|it| it.moved(mover)).collect()
    }
}

impl<T: Placed + Send + Sync + 'static> Placed for Arc<T> {
    fn moved(&self, mover: &mut Mover<'_>) -> Option<Self> {
        let (address, moves) = (Arc::as_ptr(self).addr(), mover.moves);
        if let Some(known) = mover.moved.get(&address) {
            let known = Arc::clone(known).downcast().ok()?;
            mover.moves += usize::from(!Arc::ptr_eq(&known, self));
            return Some(known);
        }
        let value = T::moved(self, mover)?;
        let moved = if mover.moves == moves { Arc::clone(self) } else { Arc::new(value) };
        mover.moved.insert(address, Arc::<T>::clone(&moved));
        Some(moved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shift(old: &str, new: &str) -> Option<Shift> {
        Shift::between(&SourceFile::new("a", old), &SourceFile::new("a", new))
    }

    #[test]
    fn every_token_that_stays_is_found_in_its_new_place() {
        let pieces = ["a", "bc", "(", ")", " ", "\n", "/* x */", "1", ".", "// y\n"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut text =
                || String::from_iter((0..random.usize(..4)).map(|_| pieces[random.usize(..10)]));
            let [before, old, new, after] = [(); 4].map(|()| text());
            let [old, new] = [old, new].map(|it| format!("{before}{it}{after}"));
            let shift = shift(&old, &new).unwrap();
            let [then, now] = [0, 1].map(|side| {
                let mut tokens = shift.files[side].lexed().tokens.clone();
                tokens.drain(shift.replaced[side].clone());
                tokens.into_iter().map(|it| it.range)
            });
            assert!(then.map(|it| shift.range(it)).eq(now.map(Some)), "{old:?} {new:?}");
        }
    }

    #[test]
    fn no_change_of_a_directive_is_a_shift() {
        let old = "a\n#define F(x) 1 + 2\nb";
        for new in [
            "a\n#define F (x) 1 + 2\nb",
            "a\n#define F(x) 1\nc + 2\nb",
            "a\n#define F(x) 1 + 2 b",
            "a\n#define F(x) 1 + 2 \\\nb",
            "a\n//#define F(x) 1 + 2\nb",
            "a\n#define F(x) 1 + 2\n#undef F\nb",
        ] {
            assert!(shift(old, new).is_none() && shift(new, old).is_none(), "{new}");
        }
        assert!(shift(old, "a c\n#define F(x) 1 + 2\nb").is_some());
    }
}
