use glam::Vec3;
use mindseye_mind::QuadGraph;
use mindseye_types::{Purpose, Stream};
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
        let mut random = Stream::new(seed, 0, 0, Purpose::Think);
        let mut graph = QuadGraph::default();
        let mut places = [None; 40];
        for _ in 0..150 {
            let mut place = || Vec3::new(origin + random.between(-spread, spread), random.below(4) as f32, random.between(-spread, spread));
            let new = place();
            let query = place();
            let key = random.below(40);
            match places[key].take() {
                Some(_) => graph.remove(key as u32),
                None => graph.insert(key as u32, *places[key].insert(new)),
            }
            let all = || (0..40_u32).filter_map(|key| Some((key, Vec3::distance(places[key as usize]?, query))));
            let nearest = graph.nearest(query, |key| key % 3 == 0).map(|key| places[key as usize].unwrap().distance(query));
            prop_assert_eq!(nearest, all().filter(|(key, _)| key % 3 == 0).map(|(_, distance)| distance).reduce(f32::min));
            let radius = random.between(0.0, spread + 2.0);
            let mut within = Vec::new();
            graph.within(query, radius, |key| within.push(key));
            within.sort_unstable();
            prop_assert_eq!(within, all().filter(|(_, distance)| *distance <= radius).map(|(key, _)| key).collect::<Vec<_>>());
        }
    }
}
