//! Devices and scenes that many tests share.

use crate::reference::{self, Hit};
use glam::Quat;
use mindseye_perception::*;
use mindseye_types::{Purpose, Stream};
use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use std::sync::LazyLock;

pub const RED: [u8; 3] = [220, 30, 30];
pub const GREY: [u8; 3] = [120; 3];
/// The side of every grid of cells.
pub const GRIDS: [u32; 3] = [64, 32, 16];

/// The share of pixels whose id must equal the reference's. The rest graze an edge.
pub const SAME_ID: f64 = 0.998;
/// The relative error of a depth.
pub const DEPTH_TOLERANCE: f64 = 1e-3;
/// The error of a colour, in steps of a byte.
pub const COLOR_TOLERANCE: u8 = 1;
/// The error of a saliency or a salience.
pub const SALIENCY_TOLERANCE: f64 = 2e-3;

/// The shaders, and the CPU path at three widths. Without an adapter this panics: a GPU test never skips.
pub fn devices() -> &'static [Device; 4] {
    static DEVICES: LazyLock<[Device; 4]> = LazyLock::new(|| {
        let open = |backend, simd| {
            let mut options = DeviceOptions::default();
            options.backend = backend;
            options.simd = simd;
            Device::open(&options).unwrap()
        };
        [
            open(Backend::Gpu, SimdLimit::Best),
            open(Backend::Cpu, SimdLimit::Best),
            open(Backend::Cpu, SimdLimit::Avx2),
            open(Backend::Cpu, SimdLimit::Baseline),
        ]
    });
    &DEVICES
}

pub fn gpu() -> &'static Device {
    &devices()[0]
}

pub fn cpu() -> &'static Device {
    &devices()[1]
}

pub fn on_every_backend(mut test: impl FnMut(&mut Perception)) {
    for device in devices() {
        println!("on {device}");
        test(&mut Perception::new(device));
    }
}

pub fn images() -> Request {
    Request::new(Outputs::COLOR | Outputs::DEPTH | Outputs::ID)
}

/// Looks, and insists that every eye is answered and that the device did the work itself.
pub fn look(perception: &mut Perception, world: &World, eyes: &[Eye], request: &Request) -> Looks {
    let looks = perception.look(world, eyes, request).unwrap();
    assert_eq!(looks.len(), eyes.len());
    assert_eq!(looks.finished_on_cpu(), 0);
    looks
}

/// The ids that a default eye at the origin notices, best first.
pub fn noticed(perception: &mut Perception, world: &World) -> Vec<u32> {
    ids(look(perception, world, &[eye()], &Request::new(Outputs::SIGHTINGS)).eye(0))
}

pub fn ids(look: Look<'_>) -> Vec<u32> {
    look.sightings().iter().map(|sighting| sighting.id).collect()
}

pub fn world_of(entities: impl IntoIterator<Item = Entity>) -> World {
    let mut world = World::new();
    for entity in entities {
        world.add(entity).unwrap();
    }
    world
}

pub fn eye() -> Eye {
    Eye::new(0, Camera::default())
}

pub fn ball(id: u32, radius: f32, position: [f32; 3]) -> Entity {
    Entity::new(id, Shape::Sphere { radius }).at(position)
}

pub fn block(id: u32, half_extents: [f32; 3], position: [f32; 3]) -> Entity {
    Entity::new(id, Shape::Box { half_extents }).at(position)
}

/// A wall that fills a default eye's view, with its face at this distance.
pub fn backdrop(color: [u8; 3], distance: f32) -> Entity {
    block(1000, [200.0, 200.0, 0.5], [0.0, 0.0, -distance - 0.5]).colored(color).as_scenery()
}

/// Light in which every surface shows exactly its own colour.
pub fn flat(mut world: World) -> World {
    let mut light = Light::default();
    light.sun = 0.0;
    light.ambient = 1.0;
    world.set_light(light).unwrap();
    world
}

/// The same dozen cases in every run.
pub fn fixed_cases() -> ProptestConfig {
    ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

pub fn random(seed: u64) -> Stream {
    Stream::new(seed, 0, 0, Purpose::Spawn)
}

pub fn any_rotation(random: &mut Stream) -> [f32; 4] {
    Quat::from_array([0; 4].map(|_| random.between(-1.0, 1.0))).normalize().into()
}

/// Each component lies between −1 and 1.
pub fn any_vector(random: &mut Stream) -> [f32; 3] {
    [0; 3].map(|_| random.between(-1.0, 1.0))
}

pub fn any_color(random: &mut Stream) -> [u8; 3] {
    [0; 3].map(|_| random.below(256) as u8)
}

pub fn any_shape(random: &mut Stream, [a, b, c]: [f32; 3]) -> Shape {
    match random.below(5) {
        0 => Shape::Box { half_extents: [a, b, c] },
        1 => Shape::Sphere { radius: a },
        2 => Shape::Capsule { radius: a, half_height: b },
        3 => Shape::Cylinder { radius: a, half_height: b },
        _ => Shape::Ellipsoid { radii: [a, b, c] },
    }
}

/// The id of one of the primitives of [`tumbled`].
pub fn tumbled_id(index: u32) -> u32 {
    7 * index + 1
}

/// 64 primitives of all sorts at any rotation, a third of them moving; and eyes inside six of them.
pub fn tumbled(seed: u64, camera: Camera, origin: [f32; 3]) -> (World, Vec<Eye>) {
    let mut random = random(seed);
    let mut world = World::new();
    let mut eyes = Vec::new();
    for n in 0..64_u32 {
        let sizes = [0; 3].map(|_| random.between(0.2, 0.9));
        let shape = any_shape(&mut random, sizes);
        let position =
            [0, 1, 2].map(|axis| origin[axis] + 2.5 * (n >> (2 * axis) & 3) as f32 + random.between(-0.4, 0.4));
        let mut entity = Entity::new(tumbled_id(n), shape).at(position).turned(any_rotation(&mut random));
        if n % 3 == 0 {
            entity.velocity = any_vector(&mut random);
            entity.angular_velocity = any_vector(&mut random);
        }
        world.add(entity.colored(any_color(&mut random))).unwrap();
        if [21, 22, 25, 38, 41, 42].contains(&n) {
            eyes.push(Eye::new(n, camera).at(position).turned(any_rotation(&mut random)).owned_by(tumbled_id(n)));
        }
    }
    world.add(Entity::new(u32::MAX, Shape::Plane).at([0.0, origin[1] - 1.0, 0.0]).colored(GREY).as_scenery()).unwrap();
    (world, eyes)
}

/// Whether a check holds of all items. Unlike `Iterator::all`, it fails the test if there are none.
#[track_caller]
pub fn every<T>(items: impl IntoIterator<Item = T>, check: impl FnMut(T) -> bool) -> bool {
    share(items.into_iter().map(check)) == 1.0
}

/// The share of checks that hold. It fails the test if there are none.
#[track_caller]
pub fn share(checks: impl IntoIterator<Item = bool>) -> f64 {
    let checks: Vec<bool> = checks.into_iter().collect();
    assert!(!checks.is_empty(), "there is nothing to check");
    checks.iter().filter(|check| **check).count() as f64 / checks.len() as f64
}

/// Holds ids, depths, colours, normals and motion on every backend to the reference. Gives the reference's hits.
pub fn assert_views_match(world: &World, meshes: &[MeshPart], eyes: &[Eye]) -> Vec<Hit> {
    let expected: Vec<Hit> = eyes.iter().flat_map(|eye| reference::view(world, meshes, eye)).collect();
    assert!(share(expected.iter().map(|hit| hit.id != 0)) > 0.05, "the scene should be in view");
    let request = Request::new(Outputs::COLOR | Outputs::DEPTH | Outputs::ID | Outputs::NORMALS | Outputs::MOTION);
    on_every_backend(|perception| {
        let looks = look(perception, world, eyes, &request);
        let pixels =
            || looks.iter().flat_map(|look| (0..look.id().len()).map(move |pixel| (look, pixel))).zip(&expected);
        assert_eq!(pixels().count(), expected.len());
        let holds = |what: &str, check: &dyn Fn(Look<'_>, usize, &Hit) -> bool| {
            let share =
                share(pixels().map(|((look, pixel), hit)| look.id()[pixel] == hit.id && check(look, pixel, hit)));
            assert!(share >= SAME_ID, "{what} agree on only {share} of the pixels");
        };
        let near = |got: &[f32], expected: &[f64], tolerance: f64| {
            got.iter().zip(expected).all(|(got, expected)| (f64::from(*got) - expected).abs() <= tolerance)
        };
        holds("ids", &|_, _, _| true);
        holds("depths", &|look, pixel, hit| near(&[look.depth()[pixel]], &[hit.depth], DEPTH_TOLERANCE * hit.depth));
        holds("normals", &|look, pixel, hit| near(&look.normals()[pixel], &hit.normal.to_array(), 0.01));
        holds("motions", &|look, pixel, hit| {
            near(&look.motion()[pixel], &hit.flow.to_array(), 0.01 + 0.002 * hit.flow.length())
        });
        holds("colours", &|look, pixel, hit| {
            (0..3).all(|c| look.color()[pixel][c].abs_diff(hit.color[c]) <= COLOR_TOLERANCE)
        });
    });
    expected
}
