//! A game's frames: guards on patrol in a mesh level watch for one player, within a budget.

use crate::{Measurement, Timer};
use glam::{Quat, Vec2, Vec3};
use mindseye::Error;
use mindseye::perception::{Camera, Entity, Eye, Lookout, Mesh, MeshPart, Outputs, Perception, Request, Shape, World};
use mindseye_types::{Purpose, Stream};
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

/// 51,202 triangles.
fn level() -> Result<Mesh, Error> {
    let side = BLOCKS as f32 * BLOCK;
    let (mut vertices, mut triangles) =
        (vec![[0.0; 3], [side, 0.0, 0.0], [side, 0.0, side], [0.0, 0.0, side]], vec![[0, 1, 2], [0, 2, 3]]);
    for block in 0..BLOCKS * BLOCKS {
        let (centre, first) =
            ((Vec2::new((block % BLOCKS) as f32, (block / BLOCKS) as f32) + 0.5) * BLOCK, vertices.len() as u32);
        for step in 0..64 {
            let (at, [own, next]) = (
                centre + TOWER * Vec2::from_angle(step as f32 * std::f32::consts::TAU / 64.0),
                [step, (step + 1) % 64].map(|step| first + 2 * step),
            );
            vertices.extend([[at.x, 0.0, at.y], [at.x, 5.0, at.y]]);
            triangles.extend([[own, next, own + 1], [next, next + 1, own + 1]]);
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
        ([at.x, 0.85, at.y], Quat::from_rotation_y(std::f32::consts::PI - angle).into())
    }
}

pub fn frame(timer: &Timer<'_>, guards: usize, seed: u64) -> Result<Measurement, Error> {
    mindseye_types::check::between("agents", guards, 1, 1_000_000)?;
    let (mut world, mut random) = (World::new(), Stream::new(seed, 0, 0, Purpose::Spawn));
    let mut patrols = Vec::new();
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

    let (mut lookout, request) =
        (Lookout::new(timer.device, Some(BUDGET))?, Request::new(Outputs::NONE).target(PLAYER));
    let (mut costs, mut oldest, mut checks, mut plain) =
        (Vec::new(), 0.0_f64, Vec::new(), Perception::new(&crate::plain_device()?));
    let mut measurement = timer.time(guards, || {
        let time = costs.len() as f32 * FRAME_SECONDS;
        let (positions, rotations): (Vec<_>, Vec<_>) = patrols.iter().map(|patrol| patrol.pose(time)).unzip();
        let eye = |id: u32| {
            let (position, rotation) =
                (Vec3::from(positions[id as usize - 1]) + 0.75 * Vec3::Y, rotations[id as usize - 1]);
            Eye::new(id, Camera::default()).at(position.into()).turned(rotation).owned_by(id)
        };
        let (eyes, start): (Vec<Eye>, _) = ((2..=guards as u32 + 1).map(eye).collect(), Instant::now());
        world.move_to(0, &positions, &rotations, FRAME_SECONDS)?;
        lookout.submit(&world, &eyes, &[], &request, time.into())?;
        let (blocking, round) = (start.elapsed(), lookout.wait()?);
        costs.push([round.cost(), blocking]);
        oldest = oldest.max(round.oldest_look());
        for (index, look) in
            round.looks().filter(|(_, look)| costs.len() <= WARM_UP && !look.targets().is_empty()).take(2)
        {
            let expected = plain.look(&world, &eyes[index..=index], &request)?.eye(0).target(PLAYER).pixels;
            checks.push((look.target(PLAYER).pixels - expected).abs() <= 0.1 * expected + 0.2);
        }
        Ok(round.looks().count() as f64)
    })?;
    measurement.require("views of the player agree with the CPU's plainest path", 0.9, checks)?;
    let percentile = |part: usize, share: f64| {
        let mut times: Vec<Duration> = costs[WARM_UP.min(costs.len() / 2)..].iter().map(|cost| cost[part]).collect();
        times.sort_unstable();
        times[((times.len() as f64 * share).ceil() as usize).max(1) - 1]
    };
    let times = [
        ("budget_ms", BUDGET),
        ("median_ms", percentile(0, 0.5)),
        ("p99_ms", percentile(0, 0.99)),
        ("blocking_p99_ms", percentile(1, 0.99)),
        ("oldest_look_ms", Duration::from_secs_f64(oldest)),
    ];
    measurement.figures.extend(times.map(|(name, time)| (name, 1e3 * time.as_secs_f64())));
    Ok(measurement)
}
