//! Both tiers on every backend, held to closed forms and to each other.

mod batches;
mod bodies;
mod drives;
mod goals;
mod models;
mod planners;
mod searches;
mod tiers;

use glam::Vec3;
use mindseye_imagination::*;
use mindseye_shaders::{DeviceOptions, SimdLimit};
use std::sync::LazyLock;

const RUN: fn() -> Action = || Action::new(true, Turn::Straight, false);
const BALL: Shape = Shape::Sphere { radius: 0.5 };

fn device(backend: Backend, simd: SimdLimit, threads: usize) -> Device {
    let mut options = DeviceOptions::default();
    options.backend = backend;
    options.simd = simd;
    options.threads = Some(threads);
    Device::open(&options).unwrap()
}

/// Without an adapter this panics: a GPU test never skips.
static IMAGINATIONS: LazyLock<[Imagination; 4]> = LazyLock::new(|| {
    [
        (Backend::Gpu, SimdLimit::Best),
        (Backend::Cpu, SimdLimit::Best),
        (Backend::Cpu, SimdLimit::Avx2),
        (Backend::Cpu, SimdLimit::Baseline),
    ]
    .map(|(backend, simd)| Imagination::new(&device(backend, simd, 2)))
});

/// The outcomes of the sketch tier on four backends, and then of the physics tier.
fn everywhere(playouts: &Playouts) -> Vec<Vec<Outcome>> {
    let batch = std::slice::from_ref(playouts);
    let sketches = IMAGINATIONS.iter().map(|imagination| imagination.sketch(batch).unwrap().concat());
    let all: Vec<Vec<Outcome>> = sketches.chain([IMAGINATIONS[1].physics(batch).unwrap().concat()]).collect();
    assert!(all.iter().all(|outcomes| outcomes.len() == playouts.count()), "each sequence has an outcome");
    all
}

/// An index in [`IMAGINATIONS`] and a tier, in the order of [`everywhere`].
const TIERS: [(usize, Tier); 5] =
    [(0, Tier::Sketch), (1, Tier::Sketch), (2, Tier::Sketch), (3, Tier::Sketch), (1, Tier::Physics)];

fn roll_out_everywhere(batch: &Batch, controls: &[f32], shape: [usize; 4]) -> [Rollouts; 5] {
    TIERS.map(|(imagination, tier)| {
        let mut batch = batch.clone();
        batch.set_tier(tier);
        IMAGINATIONS[imagination].roll_out(&batch, Controls::new(controls, shape).unwrap()).unwrap()
    })
}

fn trajectory(outcome: &Outcome) -> &Trajectory {
    outcome.trajectory.as_ref().unwrap()
}

/// A ground, an actor at the origin that faces −Z with the default gait, and more.
fn image(more: impl IntoIterator<Item = Thing>) -> MentalImage {
    let start = [
        Thing::new(1, Shape::Plane, Model::Fixed),
        Thing::new(2, BALL, Model::Actor(Gait::default())).at([0.0, 0.5, 0.0]),
    ];
    MentalImage::new(start.into_iter().chain(more).collect())
}

/// Actions of half a second, at 30 steps a second.
fn play(image: MentalImage, within: f32, sequences: &[impl AsRef<[Action]>]) -> Playouts {
    Playouts::new(image, Goal::reach(within), Timing::new(1.0 / 30.0, 15), sequences).unwrap()
}

fn assert_ends_at(playouts: &Playouts, expected: &[[f32; 3]], tolerance: f32) {
    assert_eq!(playouts.count(), expected.len());
    for (tier, outcomes) in everywhere(playouts).into_iter().enumerate() {
        for (outcome, expected) in outcomes.iter().zip(expected) {
            assert!(
                Vec3::from(outcome.position).distance((*expected).into()) < tolerance,
                "tier {tier}: {outcome:?}, not {expected:?}"
            );
        }
    }
}

fn crate_ahead() -> MentalImage {
    image([Thing::new(3, Shape::Box { half_extents: [0.5; 3] }, Model::Rigid(Material::default()))
        .at([0.0, 3.0, -6.0])
        .sought()])
}
