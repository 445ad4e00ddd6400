//! A game's frames: guards on patrol in a mesh level watch for one player, within a budget.

use crate::measurement::{Measurement, plain_device};
use crate::timer::Timer;
use glam::{Quat, Vec2, Vec3};
use mindseye::Error;
use mindseye::perception::{
    Camera, Entity, Eye, Look, Lookout, Mesh, MeshPart, Outputs, Perception, Request, Shape, World,
};
use mindseye_types::{Purpose, Stream};
use std::f32::consts::{PI, TAU};
use std::time::{Duration, Instant};

const BUDGET: Duration = Duration::from_millis(2);
const FRAME_SECONDS: f32 = 1.0 / 60.0;
/// The frames before this are left out, while the lookout learns what a view costs.
const WARM_UP: usize = 30;
const PLAYER: u32 = 1;
/// The level is a grid of streets, with a round tower of this radius in each block.
const BLOCKS: usize = 20;
const BLOCK: f32 = 12.0;
const TOWER: f32 = 3.0;
const TOWER_SIDES: u32 = 64;
/// Above the centre of a body.
const EYE_HEIGHT: f32 = 0.75;

/// 51,202 triangles.
fn level() -> Result<Mesh, Error> {
    let side = BLOCKS as f32 * BLOCK;
    let mut vertices = vec![[0.0; 3], [side, 0.0, 0.0], [side, 0.0, side], [0.0, 0.0, side]];
    let mut triangles = vec![[0, 1, 2], [0, 2, 3]];
    for block in 0..BLOCKS * BLOCKS {
        let centre = (Vec2::new((block % BLOCKS) as f32, (block / BLOCKS) as f32) + 0.5) * BLOCK;
        let first = vertices.len() as u32;
        for corner in 0..TOWER_SIDES {
            let at = centre + TOWER * Vec2::from_angle(corner as f32 * TAU / TOWER_SIDES as f32);
            let foot = first + 2 * corner;
            let next = first + 2 * ((corner + 1) % TOWER_SIDES);
            vertices.extend([[at.x, 0.0, at.y], [at.x, 5.0, at.y]]);
            triangles.extend([[foot, next, foot + 1], [next, next + 1, foot + 1]]);
        }
    }
    Ok(Mesh::new(&[MeshPart::new(&vertices, &triangles)])?)
}

/// Round the tower of a block.
struct Patrol {
    centre: Vec2,
    radius: f32,
    phase: f32,
}

impl Patrol {
    fn pose(&self, time: f32) -> ([f32; 3], [f32; 4]) {
        let angle = self.phase + 1.4 * time / self.radius;
        let at = self.centre + self.radius * Vec2::from_angle(angle);
        ([at.x, 0.85, at.y], Quat::from_rotation_y(PI - angle).into())
    }
}

/// The player, the guards and then the level, with a patrol for each but the level.
fn populate(guards: usize, seed: u64) -> Result<(World, Vec<Patrol>), Error> {
    let mut world = World::new();
    let mut patrols = Vec::new();
    let mut random = Stream::new(seed, 0, 0, Purpose::Spawn);
    for id in 1..=guards as u32 + 1 {
        let block = [0; 2].map(|_| if id == PLAYER { BLOCKS / 2 } else { random.below(BLOCKS) } as f32);
        patrols.push(Patrol {
            centre: (Vec2::from(block) + 0.5) * BLOCK,
            radius: random.between(TOWER + 0.5, BLOCK / 2.0),
            phase: random.angle(),
        });
        let color = if id == PLAYER { [200, 40, 40] } else { [70, 80, 100] };
        world.add(Entity::new(id, Shape::Capsule { radius: 0.25, half_height: 0.6 }).colored(color))?;
    }
    let mesh = world.add_mesh(level()?);
    world.add(Entity::new(guards as u32 + 2, Shape::Mesh { mesh, scale: [1.0; 3] }).colored([150; 3]).as_scenery())?;
    Ok((world, patrols))
}

fn player_only() -> Request {
    Request::new(Outputs::NONE).target(PLAYER)
}

/// Whether a look shows the player, and as much of it as the `plain` path finds.
fn sees_player(look: Look<'_>, plain: &mut Perception, world: &World, eye: Eye) -> Result<bool, Error> {
    let expected = plain.look(world, &[eye], &player_only())?.eye(0).target(PLAYER).pixels;
    Ok(!look.targets().is_empty() && (look.target(PLAYER).pixels - expected).abs() <= 0.1 * expected + 0.2)
}

/// It looks straight down on the player, where nothing can be in the way.
fn overhead_eye(world: &World) -> Eye {
    let position = Vec3::from(world.positions()[0]) + 3.0 * Vec3::Y;
    Eye::new(PLAYER, Camera::default()).at(position.into()).turned(Quat::from_rotation_x(-PI / 2.0).into())
}

/// Of the frames after the warm-up.
fn percentile(times: &[Duration], share: f64) -> Duration {
    let mut times = times[WARM_UP.min(times.len() / 2)..].to_vec();
    times.sort_unstable();
    times[((times.len() as f64 * share).ceil() as usize).max(1) - 1]
}

pub fn frame(timer: &Timer<'_>, guards: usize, seed: u64) -> Result<Measurement, Error> {
    mindseye_types::check::between("agents", guards, 1, 1_000_000)?;
    let (mut world, patrols) = populate(guards, seed)?;
    let mut lookout = Lookout::new(timer.device, Some(BUDGET))?;
    let mut plain = Perception::new(&plain_device()?);
    let request = player_only();
    let mut costs = Vec::new();
    let mut blocking = Vec::new();
    let mut oldest_look = 0.0_f64;
    let mut agreements = Vec::new();
    let mut measurement = timer.time(guards, || {
        let time = costs.len() as f32 * FRAME_SECONDS;
        let (positions, rotations): (Vec<_>, Vec<_>) = patrols.iter().map(|patrol| patrol.pose(time)).unzip();
        let eye = |id: u32| {
            let row = id as usize - 1;
            let position = Vec3::from(positions[row]) + EYE_HEIGHT * Vec3::Y;
            Eye::new(id, Camera::default()).at(position.into()).turned(rotations[row]).owned_by(id)
        };
        let eyes: Vec<Eye> = (2..=guards as u32 + 1).map(eye).collect();

        let start = Instant::now();
        world.move_to(0, &positions, &rotations, FRAME_SECONDS)?;
        lookout.submit(&world, &eyes, &[], &request, time.into())?;
        blocking.push(start.elapsed());
        let round = lookout.wait()?;
        costs.push(round.cost());
        oldest_look = oldest_look.max(round.oldest_look());

        if costs.len() <= WARM_UP {
            for (index, look) in round.looks().filter(|(_, look)| !look.targets().is_empty()).take(2) {
                agreements.push(sees_player(look, &mut plain, &world, eyes[index])?);
            }
        }
        Ok(round.looks().count() as f64)
    })?;

    // No guard need have passed the player, so a blind lookout could get this far.
    let overhead = overhead_eye(&world);
    lookout.submit(&world, &[overhead], &[], &request, (costs.len() as f32 * FRAME_SECONDS).into())?;
    let from_above = lookout.wait()?.looks().map(|(_, look)| sees_player(look, &mut plain, &world, overhead));
    let from_above = from_above.collect::<Result<Vec<_>, _>>()?;
    if !agreements.is_empty() {
        measurement.require("views of the player agree with the CPU's plainest path", 0.9, agreements)?;
    }
    measurement.require("views from above show the player", 1.0, from_above)?;

    let times = [
        ("budget_ms", BUDGET),
        ("median_ms", percentile(&costs, 0.5)),
        ("p99_ms", percentile(&costs, 0.99)),
        ("blocking_p99_ms", percentile(&blocking, 0.99)),
        ("oldest_look_ms", Duration::from_secs_f64(oldest_look)),
    ];
    measurement.figures.extend(times.map(|(name, time)| (name, 1e3 * time.as_secs_f64())));
    Ok(measurement)
}
