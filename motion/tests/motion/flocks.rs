//! The neighbour grid, held to the scalar model with every other bird as a neighbour.

use glam::Vec3;
use mindseye_motion::{Ball, Flock, Flocking, Flyer, steer_boid};
use mindseye_shaders::sketch::NEIGHBOURS_PER_ROUND;
use mindseye_shaders::{Backend, Device, DeviceExt, DeviceOptions, SimdLimit};
use mindseye_types::{Purpose, Stream};

const SECONDS: f32 = 0.01;

fn device(backend: Backend, simd: SimdLimit) -> Device {
    let mut options = DeviceOptions::default();
    options.backend = backend;
    options.simd = simd;
    options.threads = Some(2);
    Device::open(&options).unwrap()
}

fn kinds() -> [Flocking; 2] {
    let mut kinds = [Flocking::default(); 2];
    for kind in &mut kinds {
        // Nothing may saturate, or a missed neighbour would not show.
        kind.agility = 1e3;
        kind.home_radius = 1e9;
    }
    kinds[0].neighbour_radius = 3.7;
    kinds[1].neighbour_radius = 1.3;
    kinds[1].separation_radius = 2.9;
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

fn brute_force(kinds: &[Flocking], flyers: &[Flyer], every: usize) -> Vec<Vec3> {
    let ball = |flyer: &Flyer| Ball { position: flyer.position.into(), velocity: flyer.velocity.into(), radius: 0.1 };
    let balls: Vec<Ball> = flyers.iter().map(ball).collect();
    let steer = |(index, flyer): (usize, &Flyer)| {
        let others = balls[..index].iter().chain(&balls[index + 1..]);
        steer_boid(&kinds[flyer.kind], &balls[index], others, flyer.threat.map(Into::into), SECONDS).into()
    };
    flyers.iter().enumerate().step_by(every).map(steer).collect()
}

#[test]
fn grid_neighbours_equal_brute_force() {
    let gpu = device(Backend::Gpu, SimdLimit::Best);
    let devices = [&gpu, &device(Backend::Cpu, SimdLimit::Best), &device(Backend::Cpu, SimdLimit::Baseline)];
    let mut flocks = devices.map(Flock::new);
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
    for (count, half) in worlds {
        for origin in [0.0, -70_000.0] {
            let before = flyers(count, half, origin);
            let expected = brute_force(&kinds(), &before, 1);
            for flock in &mut flocks {
                let mut after = before.clone();
                flock.steer(&kinds(), &mut after, SECONDS).unwrap();
                for (flyer, expected) in after.iter().zip(&expected) {
                    assert!(
                        flyer.velocity.distance(*expected) < 2e-4,
                        "{half:?} at {origin}: {flyer:?}, not {expected}"
                    );
                }
                assert_eq!(flock.finished_on_cpu, 0);
            }
        }
    }
    assert_eq!(gpu.traffic().dispatches, 10, "the shader has steered the five large flocks, in both places");
}

/// The flyers after a step on a GPU that allows a submission this many operations, and the submissions that it took.
fn steer_in_pieces(mut flyers: Vec<Flyer>, allowance: u64) -> (Vec<Vec3>, u64) {
    let gpu = device(Backend::Gpu, SimdLimit::Best);
    gpu.gpu().unwrap().fix_allowance(allowance);
    let mut flock = Flock::new(&gpu);
    flock.steer(&kinds(), &mut flyers, SECONDS).unwrap();
    assert_eq!(flock.finished_on_cpu, 0);
    (flyers.iter().map(|flyer| flyer.velocity).collect(), gpu.traffic().submissions)
}

#[test]
fn how_a_step_is_cut_changes_no_bit() {
    let before = flyers(1000, [12.0, 9.0], 0.0);
    let (whole, submissions) = steer_in_pieces(before.clone(), u64::MAX);
    assert_eq!(submissions, 1);
    assert_eq!(steer_in_pieces(before, 1), (whole, 1000_u64.div_ceil(64)));
}

#[test]
fn a_bunched_flock_takes_more_submissions_than_a_loose_one() {
    let [loose, bunched] = [100.0, 1.0].map(|half| steer_in_pieces(flyers(1000, [half; 2], 0.0), 5_000_000).1);
    assert!(bunched > 2 * loose, "{bunched} against {loose}");
}

#[test]
fn birds_with_more_neighbours_than_one_dispatch_takes_meet_them_all() {
    // Only a few see far, which keeps this quick.
    let mut before = flyers(3 * NEIGHBOURS_PER_ROUND as usize, [150.0; 2], 0.0);
    let mut kinds = kinds();
    kinds[0].neighbour_radius = 170.0;
    const EVERY: usize = 1000;
    for (index, flyer) in before.iter_mut().enumerate() {
        flyer.kind = usize::from(index % EVERY != 0);
    }
    let gpu = device(Backend::Gpu, SimdLimit::Best);
    gpu.gpu().unwrap().fix_allowance(u64::MAX);
    let mut flock = Flock::new(&gpu);
    let mut after = before.clone();
    flock.steer(&kinds, &mut after, SECONDS).unwrap();
    assert_eq!((flock.finished_on_cpu, gpu.traffic().dispatches), (0, 3));
    for (flyer, expected) in after.iter().step_by(EVERY).zip(brute_force(&kinds, &before, EVERY)) {
        assert!(flyer.velocity.distance(expected) < 2e-4, "{flyer:?}, not {expected}");
    }
}
