//! Worked examples, and random input held against models that look at every register.

use std::num::NonZeroU32;

use fastrand::Rng;

use super::*;

const MAX: u32 = u32::MAX;
/// Random ranges start in a window of this many registers.
const WINDOW: u32 = 24;

/// Zero stands for unbounded.
fn count(registers: u32) -> Count {
    NonZeroU32::new(registers).map_or(Count::Unbounded, Count::Bounded)
}

fn range(lower: u32, registers: u32) -> RegisterRange {
    RegisterRange::new(lower, count(registers)).unwrap()
}

fn texture(space: u32, range: RegisterRange) -> Slot {
    Slot { class: Class::ShaderResource, space, range }
}

/// Runs `check` with windows at the bottom, across the middle and at the top of the registers.
fn for_each_window(check: impl Fn(&mut Rng, u32)) {
    for seed in 0..300 {
        for base in [0, (1 << 31) - WINDOW / 2, MAX - (WINDOW - 1)] {
            check(&mut Rng::with_seed(seed), base);
        }
    }
}

fn random_range(rng: &mut Rng, base: u32) -> RegisterRange {
    let offset = rng.u32(..WINDOW);
    let registers = if rng.u8(..12) == 0 { 0 } else { rng.u32(1..=(WINDOW - offset).min(7)) };
    range(base + offset, registers)
}

fn random_slot(rng: &mut Rng, base: u32) -> Slot {
    Slot { class: Class::ALL[rng.usize(..2)], space: rng.u32(..2), range: random_range(rng, base) }
}

fn registers(slot: Slot, base: u32) -> Vec<(Class, u32, u32)> {
    let last = slot.range.upper().min(base.saturating_add(WINDOW));
    (slot.range.lower()..=last).map(|register| (slot.class, slot.space, register)).collect()
}

fn share_a_register(first: Slot, second: Slot, base: u32) -> bool {
    registers(first, base).iter().any(|register| registers(second, base).contains(register))
}

#[test]
fn a_range_may_end_on_the_last_register_but_not_pass_it() {
    assert_eq!(range(MAX - 1, 2).upper(), MAX);
    assert!(!range(MAX - 1, 2).is_unbounded());
    assert_eq!(RegisterRange::new(MAX - 1, count(3)), None);
}

#[test]
fn slots_print_as_users_write_them() {
    assert_eq!(texture(0, range(2, 1)).to_string(), "t2");
    assert_eq!(texture(0, range(0, 4)).to_string(), "t0..t3");
    assert_eq!(texture(2, range(5, 0)).to_string(), "t5.. in space2");
}

#[test]
fn free_ranges_surround_what_is_taken() {
    let free = |taken| Occupancy::from_iter([taken]).free().collect::<Vec<_>>();
    assert_eq!(free(range(3, 10)), [range(0, 3), range(13, 0)]);
    assert_eq!(free(range(5, 0)), [range(0, 5)]);
    assert_eq!(free(range(0, 0)), []);
}

#[test]
fn many_claims_on_one_register_give_one_pair_each() {
    let claims = vec![Claim { slot: texture(0, range(0, 1)), audience: Audience::ALL }; 20_000];
    let expected: Vec<_> = (1..20_000).map(|later| Overlap { earlier: 0, later }).collect();
    assert_eq!(first_overlaps(&claims), expected);
    assert_eq!(overlaps(&claims).next(), Some(expected[0]));
}

#[test]
fn allocation_passes_over_many_gaps_that_are_too_small() {
    let mut taken: Occupancy = (0..20_000).map(|index| range(2 * index + 1, 1)).collect();
    for index in 0..20_000 {
        let fit = taken.first_fit(count(2), 0).unwrap();
        assert_eq!(fit.lower(), 40_000 + 2 * index);
        taken.insert(fit);
    }
}

#[test]
fn overlaps_match_the_model() {
    for_each_window(|rng, base| {
        let audiences = [Audience::ALL, Audience::one(0), Audience::one(1)];
        let claims: Vec<_> = (0..rng.usize(..20))
            .map(|_| Claim { slot: random_slot(rng, base), audience: audiences[rng.usize(..3)] })
            .collect();
        let expected: Vec<_> = (0..claims.len())
            .flat_map(|later| (0..later).map(move |earlier| Overlap { earlier, later }))
            .filter(|pair| {
                let (first, second) = (claims[pair.earlier], claims[pair.later]);
                (first.audience == second.audience
                    || [first.audience, second.audience].contains(&Audience::ALL))
                    && share_a_register(first.slot, second.slot, base)
            })
            .collect();
        let mut all: Vec<_> = overlaps(&claims).collect();
        all.sort_by_key(|pair| (pair.later, pair.earlier));
        assert_eq!(all, expected);

        let first = first_overlaps(&claims);
        assert!(first.iter().all(|pair| expected.contains(pair)));
        all.dedup_by_key(|pair| pair.later);
        assert!(first.iter().map(|pair| pair.later).eq(all.iter().map(|pair| pair.later)));
    });
}

#[test]
fn covering_matches_the_model() {
    for_each_window(|rng, base| {
        let slots: Vec<_> = (0..rng.usize(..30)).map(|_| random_slot(rng, base)).collect();
        let mut index = SlotIndex::default();
        slots.iter().enumerate().for_each(|(owner, &slot)| index.insert(slot, owner));
        for _ in 0..10 {
            let wanted = random_slot(rng, base);
            let covers = |&slot: &Slot| {
                registers(wanted, base).iter().all(|one| registers(slot, base).contains(one))
            };
            match index.covering(wanted) {
                Some(owner) => assert!(covers(&slots[owner])),
                None => assert!(!slots.iter().any(covers)),
            }
        }
    });
}

#[test]
fn occupancy_matches_the_model() {
    for_each_window(|rng, base| {
        let ranges: Vec<_> = (0..rng.usize(..8)).map(|_| random_range(rng, base)).collect();
        let occupancy: Occupancy = ranges.iter().copied().collect();
        let is_free = |wanted| {
            !ranges.iter().any(|&one| share_a_register(texture(0, one), texture(0, wanted), base))
        };
        let gaps: Vec<_> = occupancy.free().collect();
        assert!(gaps.windows(2).all(|pair| pair[0].upper() + 1 < pair[1].lower()));
        for _ in 0..10 {
            let wanted = random_range(rng, base);
            assert_eq!(occupancy.is_free(wanted), is_free(wanted));
            assert_eq!(gaps.iter().any(|gap| gap.contains(wanted)), is_free(wanted));

            let first_fit = |from| {
                (from..=base.saturating_add(WINDOW))
                    .filter_map(|lower| RegisterRange::new(lower, wanted.count()))
                    .find(|&candidate| is_free(candidate))
            };
            let within = random_range(rng, base);
            let fit = first_fit(within.lower());
            assert_eq!(occupancy.first_fit(wanted.count(), within.lower()), fit);
            let inside = fit.filter(|&fit| {
                within.contains(fit) || (fit.is_unbounded() && within.overlaps(fit))
            });
            assert_eq!(occupancy.first_fit_within(wanted.count(), within), inside);
        }
    });
}
