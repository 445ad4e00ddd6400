//! The worst that a step of a sketch can come to, which must be known before it runs.

use crate::groups::Groups;
use crate::models::Model;
use crate::playouts::Playouts;
use glam::Vec3A;
use mindseye_motion::{Solid, substeps};
use mindseye_shaders::sketch::{Job, Mover, SPEED_RECOVERY, Term};

/// The loop iterations of one invocation in one step.
///
/// llvmpipe counts the iterations of all lanes of a vector together, so the actor's loops and the others' add up. A loop
/// in a branch that no lane takes still counts once.
pub fn loops_per_step(job: &Job, movers: &[Mover], terms: &[Term], heeded: Groups) -> u64 {
    let members = |groups: u32| movers.iter().filter(|mover| mover.groups & groups != 0).count() as u64;
    let over_movers = u64::from(job.movers) + 1;
    let over_obstacles = u64::from(job.obstacles) + 1;
    let measuring = |term: &Term| {
        let sight_lines = u64::from(term.in_sight) * members(term.what) * over_obstacles;
        3 * over_movers + members(term.to) * (2 * over_movers + sight_lines) + 1
    };
    let judging: u64 = terms.iter().map(measuring).sum();
    let spotting = members(heeded.0) * over_obstacles;
    let travelling = (over_obstacles + 1) * u64::from(job.substeps + 1);
    judging + 4 * over_movers + spotting + travelling + 4
}

/// The parts into which a thing's move is cut. Lanes move in step, so they follow from the fastest that it can become.
pub fn substeps_for(playouts: &Playouts, obstacles: &[Solid], index: usize) -> u32 {
    let image = &playouts.premise.image;
    let ball = image.things[index].ball();
    let starts = if playouts.varies() { playouts.count() } else { 1 };
    let start_speeds = (0..starts).map(|playout| Vec3A::from(playouts.velocity(playout, index)).length());
    let start_speed = start_speeds.fold(0.0, f32::max);
    let max_speed = match image.things[index].model {
        Model::Boid(flocking) => {
            // At this much above the speed that it wants, its recovery cancels its greatest acceleration.
            let excess = flocking.agility / SPEED_RECOVERY;
            start_speed.max(flocking.speed.max(flocking.flee_speed) + excess)
        }
        Model::Pursuit(pursuit) => start_speed.max(pursuit.speed),
        Model::Actor(gait) => {
            // A leap, and then a fall to the top of the lowest obstacle.
            let leap_speed = start_speed.max(gait.speed.hypot(gait.jump_speed));
            let tops = obstacles.iter().map(|solid| solid.centre.y + solid.reach().y);
            let drop = ball.position.y - tops.fold(ball.position.y, f32::min);
            (leap_speed.powi(2) + 2.0 * image.gravity * drop).sqrt()
        }
        _ => 0.0,
    };
    substeps(max_speed * playouts.premise.timing.step_seconds, ball.radius)
}
