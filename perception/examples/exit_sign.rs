//! How the answers about an exit sign depend on the eye's resolution and on how often it looks.
//!
//! It prints the tables of docs/attention.md: `cargo run --release -p mindseye-perception --example exit_sign`

use mindseye_perception::*;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const SIGN: u32 = 1;
const DISTANCES: [f32; 5] = [2.0, 5.0, 10.0, 20.0, 30.0];

/// A green sign of 30×15 cm on a grey wall.
fn corridor(distance: f32, extinction: f32) -> Fallible<World> {
    let mut world = World::new();
    let mut light = Light::default();
    let plate = Shape::Box { half_extents: [0.15, 0.075, 0.005] };
    world.add(Entity::new(SIGN, plate).at([0.0, 0.0, -distance]).colored([20, 220, 70]))?;
    let wall = Shape::Box { half_extents: [100.0, 100.0, 0.5] };
    world.add(Entity::new(2, wall).at([0.0, 0.0, -distance - 0.51]).colored([120; 3]).as_scenery())?;
    light.extinction = extinction;
    world.set_light(light)?;
    Ok(world)
}

/// An eye that sways by about three degrees.
fn eye(side: u32, seconds: f32) -> Eye {
    let sway = [0.02 * (5.5 * seconds).cos(), 0.025 * (3.5 * seconds).sin(), 0.0, 1.0];
    Eye::new(0, Camera::pinhole(side, side, 90.0).range(0.05, 40.0)).turned(sway)
}

fn table(title: &str, rows: &[String], mut cell: impl FnMut(usize, f32) -> Fallible<String>) -> Fallible<()> {
    println!(
        "| {title} |{}\n|---|{}",
        DISTANCES.map(|metres| format!(" {metres} m |")).concat(),
        "---|".repeat(DISTANCES.len())
    );
    for (row, name) in rows.iter().enumerate() {
        let cells: Fallible<Vec<String>> = DISTANCES.iter().map(|distance| cell(row, *distance)).collect();
        println!("| {name} | {} |", cells?.join(" | "));
    }
    println!();
    Ok(())
}

fn main() -> Fallible<()> {
    let mut perception = Perception::new(&Device::new(Backend::Auto)?);
    let request = Request::new(Outputs::NONE).target(SIGN);

    let views = [(32, 0.0), (64, 0.0), (128, 0.0), (256, 0.0), (64, 0.1)];
    let names =
        views.map(|(side, smoke)| format!("{side}×{side}{}", if smoke > 0.0 { ", smoke of 0.1/m" } else { "" }));
    table("salience", &names, |row, distance| {
        let (side, smoke) = views[row];
        let eyes: Vec<Eye> = (0..50).map(|look| eye(side, look as f32 / 5.0)).collect();
        let looks = perception.look(&corridor(distance, smoke)?, &eyes, &request)?;
        let scores = || looks.iter().map(|look| look.target(SIGN).salience);
        Ok(format!("{:.2}–{:.2}", scores().fold(1.0, f32::min), scores().fold(0.0, f32::max)))
    })?;

    let rates = [2.0, 5.0, 10.0, 20.0];
    table("seconds to awareness", &rates.map(|rate| format!("{rate} looks a second")), |row, distance| {
        let world = corridor(distance, 0.0)?;
        let mut before = 0.0;
        perception.reset_world(0);
        for time in (0..).map(|look| f64::from(look) / rates[row]) {
            let looks = perception.look(&world, &[eye(64, time as f32)], &request.clone().at(time))?;
            let now = looks.eye(0).target(SIGN).awareness;
            if now >= 0.5 {
                let crossing = time - f64::from((now - 0.5) / (now - before)) / rates[row];
                return Ok(format!("{crossing:.2} ({time:.2})"));
            }
            before = now;
        }
        unreachable!("awareness of a sign in view only rises")
    })
}
