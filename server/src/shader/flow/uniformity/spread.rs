//! How much a value differs between the lanes of a wave, part by part.

use std::sync::Arc;

use crate::source::Symbol;

/// The parts of a value that nests deeper are not told apart.
const MAX_DEPTH: u8 = 6;
/// Nor are those of a value that has more.
const MAX_PARTS: usize = 512;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Degree {
    /// Also whatever is not understood.
    #[default]
    Uniform,
    /// It may be the same for a whole draw or wave.
    Perhaps,
    Surely,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Level {
    pub(super) degree: Degree,
    /// The input that it comes from, as an index into the walk's list of those.
    pub(super) input: usize,
    /// It is a thread's number, whose high bits a whole wave may share.
    pub(super) is_thread: bool,
    /// It has passed through `NonUniformResourceIndex`.
    pub(super) is_marked: bool,
    /// As a condition, it may leave only lanes that agree when it has this value.
    pub(super) narrows_if: Option<bool>,
    /// Tells assignments apart, so that a branch shows in what it has assigned.
    pub(super) stamp: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Key {
    Field(Symbol),
    Position(u32),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Spread {
    /// Every part is at this level.
    Even(Level),
    /// Some part is.
    Mixed(Level),
    Parts(Arc<Parts>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Parts {
    /// Sorted by key.
    listed: Vec<(Key, Spread)>,
    rest: Level,
    depth: u8,
    size: usize,
    /// The join of all levels, and whether any has a stamp.
    whole: Level,
    is_stamped: bool,
}

impl Level {
    pub(super) fn join(self, other: Self) -> Self {
        let higher = if other.degree > self.degree { other } else { self };
        Self { is_marked: self.is_marked || other.is_marked, narrows_if: None, ..higher }
    }

    pub(super) fn doubted(self) -> Self {
        Self { degree: self.degree.min(Degree::Perhaps), ..self }
    }

    /// The level of what is loaded at an address of this level.
    pub(super) fn loaded(self) -> Self {
        Self { degree: self.degree, input: self.input, ..Self::default() }
    }
}

impl Default for Spread {
    fn default() -> Self {
        Self::Even(Level::default())
    }
}

impl Spread {
    /// The keys must be in order.
    pub(super) fn of_parts(listed: Vec<(Key, Self)>, rest: Level) -> Self {
        let (mut depth, mut size, mut whole, mut is_stamped) =
            (1, listed.len(), rest, rest.stamp != 0);
        for (_, part) in &listed {
            (whole, is_stamped) = (whole.join(part.whole()), is_stamped || part.is_stamped());
            if let Self::Parts(inner) = part {
                (depth, size) = (depth.max(inner.depth + 1), size + inner.size);
            }
        }
        match depth > MAX_DEPTH || size > MAX_PARTS {
            true => Self::Mixed(whole),
            false => Self::Parts(Arc::new(Parts { listed, rest, depth, size, whole, is_stamped })),
        }
    }

    fn is_stamped(&self) -> bool {
        match self {
            Self::Even(level) | Self::Mixed(level) => level.stamp != 0,
            Self::Parts(parts) => parts.is_stamped,
        }
    }

    fn all_listed(&self) -> &[(Key, Self)] {
        if let Self::Parts(parts) = self { &parts.listed } else { &[] }
    }

    /// How many parts a walk over it meets.
    pub(super) fn size(&self) -> usize {
        if let Self::Parts(parts) = self { parts.size } else { 1 }
    }

    pub(super) fn whole(&self) -> Level {
        match self {
            Self::Even(level) | Self::Mixed(level) => *level,
            Self::Parts(parts) => parts.whole,
        }
    }

    /// The level of a part that is not listed.
    fn rest(&self) -> Level {
        match self {
            Self::Even(level) => *level,
            Self::Mixed(level) => level.doubted(),
            Self::Parts(parts) => parts.rest,
        }
    }

    pub(super) fn listed(&self, key: Key) -> Option<&Self> {
        let listed = self.all_listed();
        Some(&listed[listed.binary_search_by_key(&key, |(key, _)| *key).ok()?].1)
    }

    pub(super) fn part(&self, key: Key) -> Self {
        self.listed(key).cloned().unwrap_or(Self::Even(self.rest()))
    }

    /// Any one of its parts.
    pub(super) fn any_part(&self) -> Level {
        if let Self::Even(level) = self { *level } else { self.whole().doubted() }
    }

    pub(super) fn with_part(&self, key: Key, part: Self) -> Self {
        let mut listed = self.all_listed().to_vec();
        match listed.binary_search_by_key(&key, |(key, _)| *key) {
            Ok(place) => listed[place].1 = part,
            Err(place) => listed.insert(place, (key, part)),
        }
        Self::of_parts(listed, self.rest())
    }

    pub(super) fn map(&self, change: &impl Fn(Level) -> Level) -> Self {
        match self {
            Self::Even(level) => Self::Even(change(*level)),
            Self::Mixed(level) => Self::Mixed(change(*level)),
            Self::Parts(parts) => {
                let listed = parts.listed.iter().map(|(key, part)| (*key, part.map(change)));
                Self::of_parts(listed.collect(), change(parts.rest))
            }
        }
    }

    pub(super) fn unstamped(&self) -> Self {
        if self.is_stamped() {
            self.map(&|level| Level { stamp: 0, ..level })
        } else {
            self.clone()
        }
    }

    /// Whether the two are copies of one value.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Parts(own), Self::Parts(other)) => Arc::ptr_eq(own, other),
            _ => self == other,
        }
    }

    pub(super) fn zip(&self, other: &Self, combine: &impl Fn(Level, Level) -> Level) -> Self {
        match (self, other) {
            (Self::Even(a), Self::Even(b)) => Self::Even(combine(*a, *b)),
            (Self::Even(a) | Self::Mixed(a), Self::Even(b) | Self::Mixed(b)) => {
                Self::Mixed(combine(*a, *b))
            }
            _ => self.zip_parts(other, combine, &|own, other| own.zip(other, combine)),
        }
    }

    fn zip_parts(
        &self,
        other: &Self,
        of_rest: &impl Fn(Level, Level) -> Level,
        of_parts: &impl Fn(&Self, &Self) -> Self,
    ) -> Self {
        let mut lists = [self, other].map(Self::all_listed);
        let rests = [self, other].map(|it| Self::Even(it.rest()));
        let mut listed = Vec::with_capacity(lists[0].len().max(lists[1].len()));
        while let Some(key) = lists.iter().filter_map(|it| Some(it.first()?.0)).min() {
            let [own, other] = [0, 1].map(|side| match lists[side] {
                [(first, part), later @ ..] if *first == key => {
                    lists[side] = later;
                    part
                }
                _ => &rests[side],
            });
            listed.push((key, of_parts(own, other)));
        }
        Self::of_parts(listed, of_rest(self.rest(), other.rest()))
    }

    /// The value after two ways have met, between which `condition` has chosen.
    pub(super) fn merge(&self, other: &Self, condition: Level) -> Self {
        if self.is_same(other) {
            return self.clone();
        }
        let meet = |a: Level, b: Level| match a.stamp == b.stamp {
            true => Level { narrows_if: a.narrows_if, ..a.join(b) },
            false => Level { stamp: a.stamp.max(b.stamp), ..a.join(b).join(condition.loaded()) },
        };
        match (self, other) {
            (Self::Parts(_), _) | (_, Self::Parts(_)) => {
                self.zip_parts(other, &meet, &|own, other| own.merge(other, condition))
            }
            _ => self.zip(other, &meet),
        }
    }
}
