use glam::Vec3;
use mindseye_mind::{Memory, QuadGraph};
use mindseye_types::{KindId, Percept, Purpose, Stream};
use proptest::prelude::*;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// The smallest spread puts everything in a few columns, as on shelves.
    #[test]
    fn quad_graph_queries_equal_brute_force(
        seed: u64,
        spread in prop::sample::select(vec![0.2, 5.0, 300.0, 1e8_f32]),
        origin in prop::sample::select(vec![0.0, -3000.0_f32]),
    ) {
        let (mut random, mut graph, mut places) = (Stream::new(seed, 0, 0, Purpose::Think), QuadGraph::default(), [None; 40]);
        for _ in 0..150 {
            let mut place = || Vec3::new(origin + random.between(-spread, spread), random.below(4) as f32, random.between(-spread, spread));
            let (new, query, key) = (place(), place(), random.below(40));
            match places[key].take() {
                Some(_) => graph.remove(key as u32),
                None => graph.insert(key as u32, *places[key].insert(new)),
            }
            let all = || (0..40_u32).filter_map(|key| Some((key, Vec3::distance(places[key as usize]?, query))));
            let nearest = graph.nearest(query, |key| key % 3 == 0).map(|key| places[key as usize].unwrap().distance(query));
            prop_assert_eq!(nearest, all().filter(|(key, _)| key % 3 == 0).map(|(_, distance)| distance).reduce(f32::min));
            let (radius, mut within) = (random.between(0.0, spread + 2.0), Vec::new());
            graph.within(query, radius, |key| within.push(key));
            within.sort_unstable();
            prop_assert_eq!(within, all().filter(|(_, distance)| *distance <= radius).map(|(key, _)| key).collect::<Vec<_>>());
        }
    }
}

fn thing(source: u32, x: f32) -> Percept {
    Percept { source, kind: KindId(source as u16 % 2), position: Vec3::X * x }
}

#[test]
fn a_known_object_is_updated_and_the_oldest_gives_way() {
    let mut memory = Memory::default();
    for (time, percept) in
        [thing(1, 10.0), thing(2, 20.0), thing(3, 30.0), thing(1, 40.0), thing(5, 50.0)].into_iter().enumerate()
    {
        memory.store(percept, time as f64, 3);
    }
    let nearest = |memory: &Memory, x: f32| memory.nearest(Vec3::X * x, |_| true).map(|record| record.percept);
    assert_eq!((memory.records().len(), memory.evicted()), (3, 1));
    assert_eq!([0.0, 39.0].map(|x| nearest(&memory, x)), [Some(thing(3, 30.0)), Some(thing(1, 40.0))]);
    assert_eq!(memory.nearest(Vec3::ZERO, |kind| kind == KindId(0)), None);
    memory.forget(1);
    assert_eq!([0.0, 41.0].map(|x| nearest(&memory, x)), [Some(thing(3, 30.0)), Some(thing(5, 50.0))]);
}
