//! How often walkers notice an exit sign, and how far it reaches, beside what was found with people.
//!
//! It prints the tables of docs/attention.md: `cargo run --release -p mindseye-perception --example noticing`

use glam::{EulerRot, Quat};
use mindseye_perception::*;
use mindseye_types::{Purpose, Stream};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const SIGN: u32 = 1;
const PLATE: Shape = Shape::Box { half_extents: [0.15, 0.05, 0.005] };
const GREEN: [u8; 3] = [20, 170, 70];
const WALL: [u8; 3] = [205, 200, 190];
const LENGTH: f32 = 12.0;
const WALKERS: u32 = 1000;
const LOOK_SECONDS: f32 = 0.2;
/// The share of people who noticed the static sign (Xie and others, 2012).
const NOTICED_STATIC: f32 = 0.38;

/// A corridor 2.4 m wide and 2.8 m high, with doors and posters. The sign is on the wall where it ends.
fn corridor(flash: Option<Flash>) -> Fallible<World> {
    let mut world = World::new();
    let mut material = Material::default();
    material.flash = flash;
    let mut sign = Entity::new(SIGN, PLATE).at([0.0, 2.2, 0.01]).colored(GREEN);
    sign.surface.material = Some(world.add_material(material)?);
    world.add(sign)?;
    let middle = LENGTH / 2.0;
    let boxes = [
        ([0.0, -0.1, middle], [1.2, 0.1, middle], [110, 110, 115]),
        ([0.0, 2.9, middle], [1.2, 0.1, middle], [235; 3]),
        ([0.0, 1.4, -0.1], [1.2, 1.4, 0.1], WALL),
        ([-1.3, 1.4, middle], [0.1, 1.4, middle], WALL),
        ([1.3, 1.4, middle], [0.1, 1.4, middle], WALL),
        ([-1.2, 1.0, 3.0], [0.02, 1.0, 0.45], [130, 85, 50]),
        ([1.2, 1.0, 7.0], [0.02, 1.0, 0.45], [130, 85, 50]),
        ([1.2, 1.5, 2.0], [0.01, 0.4, 0.3], [60, 90, 170]),
        ([-1.2, 1.5, 6.0], [0.01, 0.4, 0.3], [190, 70, 60]),
    ];
    for (id, (centre, half_extents, color)) in (2..).zip(boxes) {
        world.add(Entity::new(id, Shape::Box { half_extents }).at(centre).colored(color).as_scenery())?;
    }
    Ok(world)
}

/// A walker's eye, until it is a metre from the end. Each has a speed, a height and a line of its own, and a gaze that wanders.
fn walker(number: u32, seconds: f32) -> Option<Eye> {
    let mut random = Stream::new(1, number.into(), 0, Purpose::Spawn);
    let ahead = LENGTH - seconds * random.between(0.9, 1.7);
    let position = [random.between(-0.8, 0.8), random.between(1.45, 1.75), ahead];
    let mut sway = |degrees: f32| degrees * (random.between(0.5, 2.0) * seconds + random.angle()).sin();
    let yaw = sway(25.0);
    let pitch = sway(10.0) - random.between(0.0, 25.0);
    let rotation = Quat::from_euler(EulerRot::YXZ, yaw.to_radians(), pitch.to_radians(), 0.0);
    (ahead > 1.0).then(|| Eye::new(number, Camera::default()).at(position).turned(rotation.into()))
}

/// The share of walkers whose awareness of the sign reaches a half.
fn noticed(device: &Device, world: &World, rise_seconds: f32) -> Fallible<f32> {
    let mut awareness = Awareness::default();
    awareness.rise_seconds = rise_seconds;
    let request = Request::new(Outputs::NONE).target(SIGN).awareness(awareness);
    let mut perception = Perception::new(device);
    let mut have_noticed = std::collections::BTreeSet::new();
    for seconds in (0..).map(|look| look as f32 * LOOK_SECONDS) {
        let eyes: Vec<Eye> = (0..WALKERS).filter_map(|number| walker(number, seconds)).collect();
        if eyes.is_empty() {
            break;
        }
        let looks = perception.look(world, &eyes, &request.clone().at(seconds.into()))?;
        let aware = eyes.iter().zip(looks.iter()).filter(|(_, look)| look.target(SIGN).awareness >= 0.5);
        have_noticed.extend(aware.map(|(eye, _)| eye.id));
    }
    Ok(have_noticed.len() as f32 / WALKERS as f32)
}

/// The value between the bounds up to which `holds` does.
fn bisect([mut low, mut high]: [f32; 2], mut holds: impl FnMut(f32) -> Fallible<bool>) -> Fallible<f32> {
    for _ in 0..11 {
        let middle = (low * high).sqrt();
        *(if holds(middle)? { &mut low } else { &mut high }) = middle;
    }
    Ok(low)
}

/// How far away an eye that faces the sign, on a bare wall, still gives it the salience of a sighting.
fn reach(device: &Device, degrees: f32, extinction: f32, glow: f32) -> Fallible<f32> {
    let mut world = World::new();
    world.add(Entity::new(SIGN, PLATE).colored(GREEN).glowing(glow))?;
    let wall = Shape::Box { half_extents: [1000.0, 1000.0, 0.5] };
    world.add(Entity::new(2, wall).at([0.0, 0.0, -0.505]).colored(WALL).as_scenery())?;
    let mut light = Light::default();
    light.extinction = extinction;
    world.set_light(light)?;
    let rotation = Quat::from_rotation_y(degrees.to_radians());
    let mut perception = Perception::new(device);
    bisect([0.5, 100.0], |distance| {
        let eye = Eye::new(0, Camera::default().range(0.05, 1000.0)).at((rotation * glam::Vec3::Z * distance).into());
        let looks =
            perception.look(&world, &[eye.turned(rotation.into())], &Request::new(Outputs::NONE).target(SIGN))?;
        Ok(looks.eye(0).target(SIGN).salience >= Request::DEFAULT_THRESHOLD)
    })
}

fn main() -> Fallible<()> {
    let device = Device::new(Backend::Auto)?;
    let plain = corridor(None)?;
    let rise_seconds = bisect([0.05, 20.0], |rise| Ok(noticed(&device, &plain, rise)? >= NOTICED_STATIC))?;
    println!("`rise_seconds` is fitted as {rise_seconds:.2}\n\n| | people | Mindseye |\n|---|---|---|");
    for (name, people, world) in [("static", 38, plain), ("flashing", 77, corridor(Some(Flash::default()))?)] {
        println!("| Noticed a {name} sign | {people}% | {:.0}% |", 100.0 * noticed(&device, &world, rise_seconds)?);
    }
    for (degrees, people) in [(0.0, 23.4), (60.0, 14.8), (80.0, 5.0)] {
        println!("| Reach at {degrees}° | {people} m | {:.1} m |", reach(&device, degrees, 0.0, 0.0)?);
    }
    for (name, glow, constant) in [("reflecting", 0.0, 3.0), ("lit", 1.0, 8.0)] {
        for extinction in [0.5, 1.0] {
            let ours = reach(&device, 0.0, extinction, glow)?;
            println!(
                "| Reach of a {name} sign in smoke of {extinction}/m | {} m | {ours:.1} m |",
                constant / extinction
            );
        }
    }
    Ok(())
}
