use glam::Vec2;
use mindseye_types::{Purpose, Stream};
use mindseye_world::{Area, Disc, EVERY_WORLD, Grid, HalfPlane};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use std::cell::Cell;

/// Discs of many sizes in several worlds, with a few strays, and further discs to ask about.
#[derive(Debug)]
struct Scatter {
    discs: Vec<Disc>,
    queries: Vec<Disc>,
}

/// The sizes take in all on one spot, a line, and worlds of under three cells.
fn scatters() -> impl Strategy<Value = Scatter> {
    let half_sizes = prop::array::uniform2(select(vec![0.0, 0.7, 13.0, 900.0_f32]));
    let origins = select(vec![0.0, -70_000.0_f32]);
    (any::<u64>(), 0..300_usize, half_sizes, origins).prop_map(|(seed, count, half_size, origin)| {
        let mut random = Stream::new(seed, 0, 0, Purpose::Spawn);
        let mut disc = |index: usize| {
            let stray = if index % 97 == 5 { 1000.0 } else { 1.0 };
            let centre = Vec2::from(half_size.map(|half| origin + stray * random.between(-half, half)));
            Disc { centre, radius: 40.0 * random.unit().powi(8), world: [0, 0, 1, EVERY_WORLD][random.below(4)] }
        };
        Scatter { discs: (0..count).map(&mut disc).collect(), queries: (0..20).map(&mut disc).collect() }
    })
}

/// `search` must visit each disc of the query's world that `touches` it, none twice, and none of another world.
fn agrees_with_brute_force(search: impl Fn(&Grid, Disc) -> Vec<usize>, touches: impl Fn(Disc, Disc) -> bool) {
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let touching = Cell::new(0);
    let result = TestRunner::new(config).run(&scatters(), |Scatter { discs, queries }| {
        let mut grid = Grid::default();
        // Nothing may be left over from an earlier build.
        grid.rebuild(&queries);
        grid.rebuild(&discs);
        for query in queries {
            let mut visits = vec![0; discs.len()];
            for index in search(&grid, query) {
                visits[index] += 1;
            }
            for (disc, visits) in discs.iter().zip(visits) {
                if ![query.world, EVERY_WORLD].contains(&disc.world) {
                    prop_assert_eq!(visits, 0);
                } else if touches(query, *disc) {
                    prop_assert_eq!(visits, 1);
                    touching.update(|count| count + 1);
                } else {
                    prop_assert!(visits <= 1);
                }
            }
        }
        Ok(())
    });
    result.unwrap();
    assert!(touching.get() > 10_000, "only {} discs had to be found", touching.get());
}

#[test]
fn a_query_finds_all_that_brute_force_finds_once() {
    let search = |grid: &Grid, query: Disc| {
        let mut found = Vec::new();
        grid.near(query.world, query.centre, query.radius, |index| found.push(index));
        found
    };
    agrees_with_brute_force(search, |query, disc| disc.centre.distance(query.centre) <= disc.radius + query.radius);
}

#[test]
fn a_query_with_cuts_finds_all_that_brute_force_finds_once() {
    // The query's coordinates serve as random angles.
    let area = |Disc { centre, radius, .. }| Area {
        min: centre - 8.0 * radius,
        max: centre + 8.0 * radius,
        pivot: centre,
        cuts: centre.to_array().map(|angle| HalfPlane { normal: Vec2::from_angle(angle), limit: radius / 4.0 }),
    };
    let search = |grid: &Grid, query: Disc| {
        let mut slots = Vec::new();
        grid.spans_within(query.world, &area(query), |span| slots.extend(span));
        slots.iter().map(|slot| grid.order()[*slot as usize] as usize).collect()
    };
    agrees_with_brute_force(search, |query, disc| {
        let cuts = area(query).cuts;
        let is_inside = |offset: Vec2| {
            offset.abs().max_element() <= 8.0 * query.radius
                && cuts.iter().all(|cut| cut.normal.dot(offset) <= cut.limit)
        };
        [0.0, 1.0, -1.0].iter().any(|side| is_inside(disc.centre - query.centre + side * disc.radius))
    });
}

#[test]
fn a_huge_floor_does_not_widen_the_search_for_small_things() {
    let small = |n: u32| Disc { centre: Vec2::new((n % 100) as f32, (n / 100) as f32), radius: 0.3, world: 0 };
    let mut discs: Vec<Disc> = (0..10_000).map(small).collect();
    discs.push(Disc { radius: 1e12, ..small(0) });
    let mut grid = Grid::default();
    grid.rebuild(&discs);

    let mut visits = 0;
    grid.near(0, Vec2::splat(50.0), 2.0, |_| visits += 1);
    assert!((13..100).contains(&visits), "{visits}");
}
