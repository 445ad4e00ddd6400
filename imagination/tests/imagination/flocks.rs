//! The neighbour grid, held to the scalar model with every other bird as a neighbour.

use crate::*;
use mindseye_imagination::flock::{Flock, Flyer};
use mindseye_types::{Purpose, Stream};

fn kinds() -> [Flocking; 2] {
    let mut kinds = [Flocking::default(); 2];
    // Nothing may saturate, or a missed neighbour would not show.
    kinds.iter_mut().for_each(|kind| (kind.agility, kind.home_radius) = (1e3, 1e9));
    (kinds[0].neighbour_radius, kinds[1].neighbour_radius, kinds[1].separation_radius) = (3.7, 1.3, 2.9);
    kinds
}

fn flyers(count: usize, half: [f32; 2], origin: f32) -> Vec<Flyer> {
    let mut random = Stream::new(count as u64, 0, 0, Purpose::Spawn);
    let flyer = |index: usize| {
        let mut within = |half: Vec3| Vec3::from(half.to_array().map(|half| random.between(-half, half)));
        let stray = if index % 97 == 5 { 30.0 } else { 1.0 };
        let position = within(Vec3::new(half[0], 1.0, half[1])) * stray + Vec3::new(origin, 2.5, -origin);
        let threat = index.is_multiple_of(7).then_some(position + within(Vec3::splat(5.0)));
        Flyer { position, velocity: within(Vec3::splat(5.0)), kind: index % 2, threat }
    };
    (0..count).map(flyer).collect()
}

#[test]
fn grid_neighbours_equal_brute_force() {
    let mut flocks =
        [(Backend::Gpu, SimdLimit::Best), (Backend::Cpu, SimdLimit::Best), (Backend::Cpu, SimdLimit::Baseline)]
            .map(|(backend, simd)| Flock::new(&device(backend, simd, 2)));
    // A wide world, one under three cells wide, a line, a world narrower than the radius, one spot, and next to nobody.
    let worlds = [
        (900, [31.0, 23.0]),
        (400, [1.1, 70.0]),
        (300, [50.0, 0.0]),
        (300, [1.5, 1.5]),
        (260, [0.0; 2]),
        (3, [2.0; 2]),
        (0, [1.0; 2]),
    ];
    for ((count, half), origin) in worlds.into_iter().flat_map(|world| [(world, 0.0), (world, -70_000.0)]) {
        let before = flyers(count, half, origin);
        let balls: Vec<Ball> = before
            .iter()
            .map(|it| Ball { position: it.position.into(), velocity: it.velocity.into(), radius: 0.1 })
            .collect();
        for flock in &mut flocks {
            let mut after = before.clone();
            flock.steer(&kinds(), &mut after, 0.01).unwrap();
            for (index, flyer) in after.iter().enumerate() {
                let others = balls[..index].iter().chain(&balls[index + 1..]);
                let expected = kinds()[flyer.kind].steer(&balls[index], others, flyer.threat.map(Into::into), 0.01);
                assert!(
                    flyer.velocity.distance(expected.into()) < 2e-4,
                    "{half:?} at {origin}: {flyer:?}, not {expected}"
                );
            }
            assert_eq!(flock.finished_on_cpu, 0);
        }
    }
}
