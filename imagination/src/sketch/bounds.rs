//! The worst that a step of a sketch can come to, which must be known before it runs.

use crate::layout::Layout;
use crate::models::Model;
use crate::trial::Trial;
use mindseye_motion::Drive;
use mindseye_shaders::sketch::{FOUL, Job, NOBODY, PUSHES, SPEED_RECOVERY, SWEEPS, Term};

/// The loop iterations of one invocation in one step.
///
/// llvmpipe counts the iterations of all lanes of a vector together, so the actor's loops and the others' add up. A loop
/// in a branch that no lane takes still counts once.
pub fn loops_per_step(job: &Job, layout: &Layout) -> u64 {
    let over_obstacles = u64::from(job.obstacles) + 2;
    let judging = |term: &Term| {
        let [what, to] = [term.what, term.to].map(|list| layout.members_in(list).len() as u64 + 1);
        let sweeping = if term.role == FOUL && term.surfaces != 0 { u64::from(SWEEPS) + 2 } else { 0 };
        let per_pair = 3 + u64::from(term.in_sight) * over_obstacles + sweeping;
        8 + if term.pairs == NOBODY { 0 } else { what * to * per_pair }
    };
    let spotting = u64::from(job.heeded + 1) * over_obstacles;
    let travelling = u64::from(job.substeps + 1) * u64::from(PUSHES + 1) * over_obstacles;
    layout.terms.iter().map(judging).sum::<u64>() + u64::from(job.movers) + spotting + travelling + 4
}

/// The fastest that a thing can become.
pub fn max_speed(trial: &Trial<'_>, thing: usize) -> f32 {
    let image = &trial.premise.cast.image;
    let starts = if trial.varies() { trial.count() } else { 1 };
    let start_speed = (0..starts).map(|playout| trial.velocity(playout, thing).length()).fold(0.0, f32::max);
    match image.things[thing].model {
        Model::Fixed => 0.0,
        Model::Boid(flocking) => {
            // At this much above the speed that it wants, its recovery cancels its greatest acceleration.
            let excess = flocking.agility / SPEED_RECOVERY;
            start_speed.max(flocking.speed.max(flocking.flee_speed) + excess)
        }
        Model::Pursuit(pursuit) => start_speed.max(pursuit.speed),
        Model::Learned(_) => {
            let speed_at = |step: u32| trial.start.motion_after(thing, step).velocity.length();
            (0..=trial.start.steps).map(speed_at).fold(0.0, f32::max)
        }
        Model::Actor(gait) => {
            // A leap, and then a fall to the top of the lowest obstacle.
            let jump_speed = if gait.drive == Drive::Walker { gait.jump_speed } else { 0.0 };
            let leap_speed = start_speed.max(gait.speed.max(gait.reverse_speed.unwrap_or(0.0)).hypot(jump_speed));
            let height = trial.start.motion(thing).position.y;
            let tops = trial.start.scenery().solids.iter().map(|solid| solid.centre.y + solid.reach().y);
            (leap_speed.powi(2) + 2.0 * image.gravity * (height - tops.fold(height, f32::min))).sqrt()
        }
        _ => start_speed,
    }
}
