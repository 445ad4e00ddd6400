//! Irvine's memory (5.2), and AVA's index into it.

use glam::Vec3;
use mindseye_mind::{Memory, MemorySettings, Store};
use mindseye_types::{KindId, Percept, Purpose, Senses, Stream};
use proptest::prelude::*;

const HOUR: f64 = 3600.0;
const BLUE: u32 = 0;

/// Each of 64 kinds has three features of its own, and the first four are also blue.
fn settings() -> MemorySettings {
    let features =
        (0..64).map(|kind| (kind < 4).then_some(BLUE).into_iter().chain((1..4).map(|n| 3 * kind + n)).collect());
    MemorySettings { features: features.collect(), ..MemorySettings::default() }
}

/// A thing whose kind is its id, far from where the agent stands.
fn thing(id: u32) -> Percept {
    Percept::new(id, KindId(id as u16 % 64), Vec3::new(100.0 + id as f32, 0.0, 0.0), Senses::SIGHT)
}

fn short_term(memory: &Memory) -> Vec<u32> {
    memory.short_term().map(|thought| thought.percept.source).collect()
}

fn store_of(memory: &Memory, id: u32) -> Option<Store> {
    memory.objects().find(|(thought, _)| thought.percept.source == id).map(|(_, store)| store)
}

/// One try, by an agent that stands at `x`.
fn recall(memory: &mut Memory, settings: &MemorySettings, id: u32, x: f32, time: f64) -> bool {
    memory.pass_time(settings, Vec3::X * x, time);
    memory.recall(settings, Vec3::X * x, time, |it| it.source == id, |it| it.source == id).is_some()
}

#[test]
fn four_objects_that_share_a_colour_take_thirteen_features() {
    let settings = settings();
    let mut memory = Memory::default();
    (0..4).for_each(|id| memory.attend(&settings, thing(id), 0.0));
    assert_eq!(memory.short_term_features(&settings).len(), 13);
}

#[test]
fn short_term_memory_holds_four_for_a_minute_and_drops_the_least_recently_accessed() {
    let settings = settings();
    let mut memory = Memory::default();
    for (time, id) in [1, 2, 3, 4, 1, 5].into_iter().enumerate() {
        memory.attend(&settings, thing(id), time as f64);
    }
    assert_eq!(short_term(&memory), [3, 4, 1, 5]);
    memory.pass_time(&settings, Vec3::ZERO, 63.5);
    assert_eq!(short_term(&memory), [1, 5]);
}

#[test]
fn five_rehearsals_promote_and_the_frames_of_one_look_are_one() {
    let settings = settings();
    let mut memory = Memory::default();
    (0..100).for_each(|frame| memory.attend(&settings, thing(1), f64::from(frame) / 10.0));
    [20.0, 25.0, 30.0].into_iter().for_each(|time| memory.attend(&settings, thing(1), time));
    assert_eq!(store_of(&memory, 1), Some(Store::ShortTerm));
    assert!(recall(&mut memory, &settings, 1, 0.0, 30.1), "a recall is a rehearsal too");
    assert_eq!(store_of(&memory, 1), Some(Store::LongTerm));
}

#[test]
fn a_known_object_is_updated_and_not_stored_again() {
    let settings = MemorySettings { rehearsals: 1, ..settings() };
    let mut memory = Memory::default();
    let moved = Percept { position: Vec3::ONE, ..thing(1) };
    [thing(1), thing(2), moved]
        .into_iter()
        .enumerate()
        .for_each(|(time, it)| memory.attend(&settings, it, time as f64));
    assert_eq!((memory.objects().count(), memory.nearest(Vec3::ZERO, |_| true)), (2, Some(moved)));
    assert_eq!(memory.nearest(Vec3::ZERO, |it| it.kind == KindId(2)), Some(thing(2)));
}

/// Learns things in the region at the origin, then one more in each of `regions` further regions, and stays in the last.
fn after_a_journey(settings: &MemorySettings, ids: &[u32], regions: u32) -> Memory {
    let mut memory = Memory::default();
    ids.iter().for_each(|id| memory.learn(settings, thing(*id), 0.0));
    for region in 1..=regions {
        memory.pass_time(settings, Vec3::X * -10.0 * region as f32, 0.0);
        memory.learn(settings, thing(30 + region), 0.0);
    }
    memory
}

/// A link of strength c is at exp(−t / c) after t time constants, and is followed down to 0.2: until 1.6 for a perfect one.
#[test]
fn a_recall_fails_after_long_disuse_and_succeeds_on_a_retry() {
    let settings = settings();
    let memory = after_a_journey(&settings, &[10, 11], 0);
    assert!(recall(&mut memory.clone(), &settings, 10, 0.0, 1.5 * 600.0));
    let mut memory = memory;
    assert_eq!([0.0, 2.0].map(|later| recall(&mut memory, &settings, 10, 0.0, 1.7 * 600.0 + later)), [false, true]);
    assert_eq!(short_term(&memory), [10], "what is recalled is copied to short-term memory");
}

#[test]
fn a_cue_mends_a_failed_recall() {
    let settings = settings();
    let memory = after_a_journey(&settings, &[1, 2, 10], 3);
    assert!(!recall(&mut memory.clone(), &settings, 10, -30.0, HOUR));
    assert!(recall(&mut memory.clone(), &settings, 10, 0.0, HOUR), "back in the region where it was learnt");
    assert!(recall(&mut memory.clone(), &settings, 10, 109.0, HOUR), "beside its place");
    let mut reminded = memory.clone();
    reminded.attend(&settings, thing(2), HOUR);
    assert!(recall(&mut reminded, &settings, 1, -30.0, HOUR), "on seeing another blue thing");
    assert!(recall(&mut memory.clone(), &MemorySettings { forgets: false, ..settings }, 10, -30.0, HOUR));
}

#[test]
fn a_search_follows_ten_links_and_no_more() {
    // The middle of a long chain of regions is more than ten links from both of its ends.
    let settings = MemorySettings { budget: None, ..settings() };
    let found = [31, 45, 59].map(|id| {
        let mut memory = after_a_journey(&settings, &[], 30);
        (1..20).any(|attempt| recall(&mut memory, &settings, id, -300.0, attempt.into()))
    });
    assert_eq!(found, [true, false, true]);
}

#[test]
fn one_shared_identifier_gives_a_wrong_recall_and_the_next_try_goes_on() {
    let settings = settings();
    let mut memory = after_a_journey(&settings, &[1, 2], 0);
    let mut try_for_the_first =
        || memory.recall(&settings, Vec3::ZERO, 1.0, |it| it.source == 1, |it| it.kind.0 < 4).map(|it| it.source);
    // The newer link has weakened its sibling, so it is followed first.
    assert_eq!([try_for_the_first(), try_for_the_first()], [Some(2), Some(1)]);
}

#[test]
fn of_equal_links_the_one_followed_longest_ago_is_taken() {
    let settings = MemorySettings { short_term: 0, ..settings() };
    let mut memory = after_a_journey(&settings, &[10, 11], 0);
    // A first search touches both links up to 1.
    let mut any = |time: f64| memory.recall(&settings, Vec3::ZERO, time, |_| true, |_| true).unwrap().source;
    assert_eq!([1.0, 2.0, 3.0, 4.0].map(&mut any), [11, 10, 11, 10]);
}

#[test]
fn background_linking_joins_like_chunks_that_were_stored_far_apart() {
    let settings = settings();
    let mut memory = after_a_journey(&settings, &[1], 3);
    memory.learn(&settings, thing(2), 0.0);
    let links = memory.links();
    (0..100).for_each(|_| memory.link_in_background(&settings, 1.0));
    assert_eq!(memory.links(), links + 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_chunk_stays_reachable_and_within_the_budget(seed: u64, budget in prop::option::of(0..4000_usize)) {
        let settings = MemorySettings { budget, rehearsals: 2, ..settings() };
        let mut memory = Memory::default();
        let mut random = Stream::new(seed, 0, 0, Purpose::Think);
        let mut learnt = std::collections::HashSet::new();
        for time in (0..400).map(|step| 2.0 * f64::from(step)) {
            let id = random.below(200) as u32;
            let here = Vec3::new(random.between(0.0, 50.0), 0.0, random.between(0.0, 30.0));
            match random.below(6) {
                0 => memory.pass_time(&settings, here, time),
                1 => memory.attend(&settings, Percept { position: here, ..thing(id) }, time),
                2 => _ = (memory.learn(&settings, thing(id), time), learnt.insert(id)),
                3 => _ = (memory.correct(id, time), learnt.remove(&id)),
                4 => memory.link_in_background(&settings, time),
                _ => _ = recall(&mut memory, &settings, id, here.x, time),
            }
            prop_assert!(memory.is_connected() && budget.is_none_or(|budget| memory.bytes() <= budget));
            let nearest = memory.objects().map(|(it, _)| it.percept.position.distance(here)).reduce(f32::min);
            prop_assert_eq!(memory.nearest(here, |_| true).map(|it| it.position.distance(here)), nearest);
        }
        let lost = learnt.iter().filter(|id| store_of(&memory, **id) != Some(Store::LongTerm)).count();
        prop_assert!(lost <= memory.evicted() as usize && (budget.is_some() || memory.evicted() == 0), "nothing is lost uncounted");
    }
}

/// Stored runs go on as they were only while these hold.
#[test]
fn a_chunk_counts_as_120_bytes_and_a_link_as_32() {
    let mut memory = Memory::default();
    let thing = Percept::new(1, KindId(0), Vec3::ZERO, Senses::TOLD);
    memory.learn(&MemorySettings::default(), thing, 0.0);
    // The object and its place, the link between them, and that of the place to the root.
    assert_eq!(memory.bytes(), 2 * 120 + 2 * 32);
}

#[test]
fn permanent_objects_are_kept_and_leave_the_budget_to_the_rest() {
    let ordinary = MemorySettings { budget: Some(2000), ..settings() };
    let settings = MemorySettings { permanent: (0..64).map(|kind| kind < 40).collect(), ..ordinary.clone() };
    let learn = |settings: &MemorySettings, ids: std::ops::Range<u32>| {
        let mut memory = Memory::default();
        ids.for_each(|id| memory.learn(settings, thing(id), id.into()));
        memory
    };
    let memory = learn(&settings, 1..64);
    assert!((1..40).all(|id| memory.knows(id)) && memory.is_connected());
    let others = (40..64).filter(|id| memory.knows(*id)).count();
    let alone = learn(&ordinary, 40..64).objects().count();
    assert!((alone..alone + 4).contains(&others) && others < 24, "{others}, and {alone} alone");
    assert_eq!(memory.evicted() as usize, 24 - others);
}
