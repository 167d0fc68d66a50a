//! Pairs the members of a shader's struct with those of the host's, by their names.

use rustc_hash::FxHashMap;

use crate::source::Symbol;

/// Letters that say what scope or type a name has, as in `g_mWorld`, and not what it means.
const PREFIXES: &str = "gmsckfibnvup";
const PADDING: [&str; 9] =
    ["pad", "pads", "padding", "unused", "reserved", "dummy", "filler", "spare", "alignment"];
/// Structs with more members than this are paired by equal names alone.
const MAX_SIMILAR: usize = 128;

#[derive(Clone)]
pub(crate) struct MemberName {
    /// In lower case, without underscores.
    whole: String,
    /// The same without prefixes.
    stem: String,
    words: Vec<String>,
    is_padding: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    Similar,
    Same,
}

/// For each of the shader's members, the host's that it goes with. Padding goes with none.
pub(crate) struct Pairs {
    pub(crate) partners: Vec<Option<(usize, Likeness)>>,
    /// How many members each side has, without padding.
    pub(crate) counts: [usize; 2],
}

fn words(name: &str) -> Vec<String> {
    let (letters, mut words) = (Vec::from_iter(name.chars()), vec![String::new()]);
    for (index, &letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map_or('_', |it| letters[it]);
        let ends_capitals = letters.get(index + 1).is_some_and(|it| it.is_lowercase());
        if letter == '_'
            || letter.is_uppercase() && (!before.is_uppercase() || ends_capitals)
            || letter.is_numeric() != before.is_numeric()
        {
            words.push(String::new());
        }
        words
            .last_mut()
            .filter(|_| letter != '_')
            .into_iter()
            .for_each(|it| it.extend(letter.to_lowercase()));
    }
    words.retain(|word| !word.is_empty());
    words
}

pub(super) fn is_padding(name: &str) -> bool {
    MemberName::new(name).is_padding
}

impl MemberName {
    pub(crate) fn new(name: &str) -> Self {
        let mut words = words(name);
        let whole = words.concat();
        let is_padding = words.iter().all(|it| it.starts_with(char::is_numeric))
            || words.iter().any(|word| PADDING.contains(&&**word));
        let is_prefix = |word: &&String| word.len() == 1 && PREFIXES.contains(&**word);
        let prefixes = words.iter().take(2).take_while(is_prefix).count();
        words.drain(..prefixes.min(words.len().saturating_sub(1)));
        Self { whole, stem: words.concat(), words, is_padding }
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.stem == other.stem
    }

    /// Equal for names that are the same. Padding has none.
    pub(crate) fn key(&self) -> Option<Symbol> {
        (!self.is_padding).then(|| Symbol::of(&self.stem))
    }

    /// From 0 to 1. Half of the words in common, or a slip in spelling, give at least 0.5.
    fn similarity(&self, other: &Self) -> f64 {
        let is_short_for = |short: &str, long: &str| short.len() >= 3 && long.starts_with(short);
        let is_shared = |word: &&String| {
            let mut others = other.words.iter();
            others.any(|it| it == *word || is_short_for(it, word) || is_short_for(word, it))
        };
        let shared = self.words.iter().filter(is_shared).count();
        let by_words = 2.0 * shared as f64 / (self.words.len() + other.words.len()) as f64;
        let is_near = self.stem.len().abs_diff(other.stem.len()) <= 2
            && self.stem.len() <= 64
            && strsim::normalized_levenshtein(&self.stem, &other.stem) >= 0.8;
        let starts = is_short_for(&self.stem, &other.stem) || is_short_for(&other.stem, &self.stem);
        by_words.min(1.0).max(if is_near {
            0.8
        } else if starts {
            0.5
        } else {
            0.0
        })
    }
}

impl Pairs {
    pub(crate) fn new(shader: &[MemberName], host: &[MemberName]) -> Self {
        let counts = [shader, host].map(|all| all.iter().filter(|it| !it.is_padding).count());
        let mut pairs = Self { partners: vec![None; shader.len()], counts };
        let mut is_taken = Vec::from_iter(host.iter().map(|it| it.is_padding));
        let spellings: [fn(&MemberName) -> &str; 2] = [|it| &it.whole, |it| &it.stem];
        for spelling in spellings {
            let mut owners = FxHashMap::<_, [Vec<usize>; 2]>::default();
            for (side, names) in [shader, host].into_iter().enumerate() {
                for (index, name) in names.iter().enumerate().filter(|(_, it)| !it.is_padding) {
                    owners.entry(spelling(name)).or_default()[side].push(index);
                }
            }
            for name in shader {
                if let Some([own, other]) = owners.get(spelling(name))
                    && let (&[own], &[other]) = (&own[..], &other[..])
                {
                    (pairs.partners[own], is_taken[other]) = (Some((other, Likeness::Same)), true);
                }
            }
        }
        if shader.len().max(host.len()) <= MAX_SIMILAR {
            pairs.add_similar(shader, host, &mut is_taken);
        }
        pairs
    }

    /// Similar names count only where they keep the order of the pairs around them.
    fn add_similar(&mut self, shader: &[MemberName], host: &[MemberName], is_taken: &mut [bool]) {
        let mut found = Vec::new();
        for (own, name) in shader.iter().enumerate().filter(|(_, it)| !it.is_padding) {
            let free = (0..host.len()).filter(|it| self.partners[own].is_none() && !is_taken[*it]);
            found.extend(free.map(|other| (name.similarity(&host[other]), own, other)));
        }
        found.retain(|(similarity, ..)| *similarity >= 0.5);
        found.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.abs_diff(a.2).cmp(&b.1.abs_diff(b.2))));
        for (_, own, other) in found {
            let before = self.partners[..own].iter().rev().flatten().next();
            let after = self.partners[own..].iter().flatten().next();
            let keeps_order =
                before.is_none_or(|it| it.0 < other) && after.is_none_or(|it| other < it.0);
            if self.partners[own].is_none() && !is_taken[other] && keeps_order {
                (self.partners[own], is_taken[other]) = (Some((other, Likeness::Similar)), true);
            }
        }
    }

    pub(crate) fn count(&self, likeness: Likeness) -> usize {
        self.partners.iter().flatten().filter(|it| it.1 == likeness).count()
    }

    pub(crate) fn keep_order(&self) -> bool {
        self.partners.iter().flatten().is_sorted_by_key(|it| it.0)
    }

    /// How many members go together, in halves. Similar names count for one.
    pub(crate) fn halves(&self) -> usize {
        2 * self.count(Likeness::Same) + self.count(Likeness::Similar)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn partners(shader: &str, host: &str) -> Vec<Option<(usize, Likeness)>> {
        let names = |text: &str| Vec::from_iter(text.split(' ').map(MemberName::new));
        Pairs::new(&names(shader), &names(host)).partners
    }

    #[test]
    fn case_underscores_and_prefixes_do_not_count() {
        let same = |index| Some((index, Likeness::Same));
        assert_eq!(partners("g_mWorldView eye_pos", "EyePos worldview"), [same(1), same(0)]);
        assert_eq!(partners("uOffset vOffset", "vOffset uOffset"), [same(1), same(0)]);
        assert_eq!(partners("_pad0 cbPad1 paddle", "_pad0 cbPad1 paddle"), [None, None, same(2)]);
    }

    #[test]
    fn similar_names_pair_only_in_order() {
        let similar = |index| Some((index, Likeness::Similar));
        assert_eq!(
            partners("invModel proj", "inverseModelView projection"),
            [similar(0), similar(1)]
        );
        assert_eq!(partners("lightPos fog", "fog lightPosition")[0], None);
        assert_eq!(partners("tint", "scale"), [None]);
    }
}
