//! The random bits that the inputs of an experiment are made from, and what earlier runs have learnt
//! of the inputs' purposes.
//!
//! Invariant: an input has the same bits throughout a run. A purpose only says which bits are worth
//! trying, so a wrong one can hide a use but never show one.

use rustc_hash::FxHashMap;

use super::value::ScalarValue;
use crate::source::mix;
use crate::syntax::Scalar;

/// The bits of each input, by the input's identity, in the order that a run asked for them.
pub(super) type Draws = Vec<(u64, u64)>;

/// The bits of the inputs that a run takes over from another.
pub(super) type Given = FxHashMap<u64, u64>;

/// The address of the expression that first read an input, and the input's place among that expression's.
type Site = (usize, u32);

/// What a shader does with a whole number, where most numbers would spoil the run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// It ends a loop, so a large one takes all the steps.
    Count,
    /// It holds two 16-bit floats, so a small one stands for about 0 and erases its factors.
    Halves,
}

impl Purpose {
    /// Bits that give a [`number`] of the kind that suits the purpose.
    fn suit(self, bits: u64) -> u64 {
        let kind = if self == Self::Count { 's' } else { 'h' };
        let roll = INTEGERS[1].find(kind).unwrap_or_default() as u64;
        1 << 62 | roll << 32 | bits & u64::from(u32::MAX)
    }
}

/// The kinds of number that each of four kinds of run draws, one letter for each sixteenth:
/// a `f`raction, 0 or 1 (`b`), `n`egative, `m`edium or `l`arge.
const FLOATS: [&str; 4] =
    ["ffffffffffffffff", "bnffffffffffmmmm", "bnffffffmmmmmmll", "bnnnnnffmmmmmmll"];
/// `0`, `s`mall, `m`edium, `l`arge, `p`acked small bytes, two packed `h`alves, `a`ll ones, or `r`andom bits.
const INTEGERS: [&str; 4] =
    ["0000sssssssssssm", "0sssssmmmmmmmpph", "0ssssmmmllllhhra", "0ssssmmmpphhrrra"];

/// A number from random bits. Small ones are favoured, since they pass range checks and end loops.
pub(super) fn number(bits: u64, ty: Scalar) -> f64 {
    let (size, roll, fraction) =
        ((bits >> 62) as usize, (bits >> 32) as usize % 16, f64::from(bits as u32) / 4294967296.0);
    let below = |limit: f64| (fraction * limit).floor();
    match ty {
        Scalar::Bool => below(2.0),
        _ if ty.is_float() => match FLOATS[size].as_bytes()[roll] {
            b'b' => below(2.0),
            b'n' => -fraction,
            b'm' => fraction * 16.0,
            b'l' => fraction * 1024.0,
            _ => fraction,
        },
        _ => match INTEGERS[size].as_bytes()[roll] {
            b'0' => 0.0,
            b's' => below(4.0),
            b'm' => below(16.0),
            b'l' => below(1024.0),
            b'p' => f64::from(bits as u32 & 0x0303_0303),
            b'h' => f64::from(bits as u32 & 0x8bff_8bff | 0x3000_3000),
            b'a' => u32::MAX.into(),
            _ => f64::from(bits as u32),
        },
    }
}

pub(super) type Purposes = FxHashMap<Site, Purpose>;

/// Where the inputs of a run come from.
#[derive(Clone, Default)]
pub(super) struct Recipe {
    pub(super) seed: u64,
    pub(super) given: Given,
    /// No purpose changes what is given, since the two runs are to be compared.
    pub(super) is_exact: bool,
    pub(super) purposes: Purposes,
}

#[derive(Default)]
pub(super) struct Drawer {
    pub(super) recipe: Recipe,
    pub(super) draws: Draws,
    /// The site of each draw.
    sites: Vec<Site>,
    /// The position of each input in `draws`.
    asked: FxHashMap<u64, usize>,
    next_site: Site,
    /// The purposes that this run has met.
    pub(super) learnt: Purposes,
}

impl Drawer {
    pub(super) fn new(recipe: Recipe) -> Self {
        Self { recipe, ..Self::default() }
    }

    /// The inputs that follow are read by the expression at this address.
    pub(super) fn move_to(&mut self, expression: usize) {
        self.next_site = (expression, 0);
    }

    pub(super) fn all_drawn(&self) -> Given {
        self.draws.iter().copied().collect()
    }

    pub(super) fn has_drawn(&self, identity: u64) -> bool {
        self.asked.contains_key(&identity)
    }

    /// The bits of an input, and the [`ScalarValue::stamp`] for what is computed from it.
    pub(super) fn draw(&mut self, identity: u64) -> (u64, u32) {
        let site = self.next_site;
        self.next_site.1 = site.1.wrapping_add(1);
        let position = *self.asked.entry(identity).or_insert_with(|| {
            let Recipe { seed, given, is_exact, purposes } = &self.recipe;
            // The top bits are the seed's, and say how large the numbers of this run tend to be.
            let fresh = mix(mix(*seed, identity), identity) >> 2 | seed << 62;
            let bits = given.get(&identity).copied().unwrap_or(fresh);
            let purpose =
                purposes.get(&site).filter(|_| !(*is_exact && given.contains_key(&identity)));
            self.draws.push((identity, purpose.map_or(bits, |it| it.suit(bits))));
            self.sites.push(site);
            self.draws.len() - 1
        });
        (self.draws[position].1, position as u32 + 1)
    }

    /// Notes the purpose of the input that a number comes from. Returns whether the recipe lacked it.
    pub(super) fn learn(&mut self, number: ScalarValue, purpose: Purpose) -> bool {
        let site = (number.stamp as usize).checked_sub(1).and_then(|it| self.sites.get(it));
        site.is_some_and(|site| {
            self.learnt.entry(*site).or_insert(purpose);
            !self.recipe.purposes.contains_key(site)
        })
    }
}
