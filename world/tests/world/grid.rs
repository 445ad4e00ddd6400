use glam::Vec2;
use mindseye_types::{Purpose, Stream};
use mindseye_world::{Area, Disc, EVERY_WORLD, Grid};
use proptest::prelude::*;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// The widths take in all on one spot, a line, and worlds of under three cells.
    #[test]
    fn a_query_finds_all_that_brute_force_finds_once(
        seed: u64,
        count in 0..300_usize,
        size in prop::array::uniform2(prop::sample::select(vec![0.0, 0.7, 13.0, 900.0_f32])),
        origin in prop::sample::select(vec![0.0, -70_000.0_f32]),
    ) {
        let mut random = Stream::new(seed, 0, 0, Purpose::Spawn);
        let mut disc = |index: usize| {
            let stray = if index % 97 == 5 { 1000.0 } else { 1.0 };
            let centre = Vec2::from(size.map(|side| origin + stray * random.between(-side, side)));
            Disc { centre, radius: 40.0 * random.unit().powi(8), world: [0, 0, 1, EVERY_WORLD][random.below(4)] }
        };
        let (discs, mut grid) = ((0..count).map(&mut disc).collect::<Vec<_>>(), Grid::default());
        grid.rebuild(&[disc(0), disc(1)]);
        grid.rebuild(&discs);
        for Disc { centre, radius, world } in (0..20).map(&mut disc) {
            let mut visits = vec![0; count];
            grid.near(world, centre, radius, |index| visits[index] += 1);
            for (other, visits) in discs.iter().zip(visits) {
                let is_there = [world, EVERY_WORLD].contains(&other.world);
                let touches = other.centre.distance(centre) <= other.radius + radius;
                prop_assert!(visits <= i32::from(is_there) && visits >= i32::from(is_there && touches));
            }
            let cuts = [centre.x, centre.y].map(|angle| (Vec2::from_angle(angle), radius / 4.0));
            let (area, mut visits) = (Area { least: centre - 8.0 * radius, most: centre + 8.0 * radius, pivot: centre, cuts }, vec![0; count]);
            grid.spans_within(world, &area, |span| span.for_each(|slot| visits[grid.order()[slot as usize] as usize] += 1));
            for (other, visits) in discs.iter().zip(visits) {
                let is_within = |point: Vec2| point.abs().max_element() <= 8.0 * radius && cuts.iter().all(|(way, most)| way.dot(point) <= *most);
                let touches = [0.0, 1.0, -1.0].iter().any(|side| is_within(other.centre - centre + side * other.radius));
                prop_assert!(visits <= 1 && visits >= i32::from([world, EVERY_WORLD].contains(&other.world) && touches));
            }
        }
    }
}

#[test]
fn a_huge_floor_does_not_widen_the_search_for_small_things() {
    let small = |n: u32| Disc { centre: Vec2::new((n % 100) as f32, (n / 100) as f32), radius: 0.3, world: 0 };
    let (mut grid, mut visits) = (Grid::default(), 0);
    grid.rebuild(&(0..10_000).map(small).chain([Disc { radius: 1e12, ..small(0) }]).collect::<Vec<_>>());
    grid.near(0, Vec2::splat(50.0), 2.0, |_| visits += 1);
    assert!((13..100).contains(&visits), "{visits}");
}
