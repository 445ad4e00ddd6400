//! The sketch tier: balls among fixed shapes, thousands of playouts at a time.

mod lanes;
mod on_gpu;
mod solid;

pub use on_gpu::Buffers;

use crate::models::{has_footing, substeps};
use crate::{Error, Flocking, MentalImage, Model, Outcome, Playouts};
use fearless_simd::dispatch;
use glam::Vec3A;
use mindseye_shaders::Device;
use mindseye_shaders::sketch::{Ending, Job, MOST_MOVERS, Mover};
use mindseye_types::{Invalid, Solid};
use rayon::prelude::*;

/// With this many, one step still fits in one launch of the shader.
const MOST_OBSTACLE_TESTS: u32 = 40_000;

/// Playouts in the form that both backends run.
pub struct Sketch<'a> {
    playouts: &'a Playouts,
    /// Without its places in the device's buffers.
    job: Job,
    movers: Vec<Mover>,
    /// The index in the image of each mover.
    things: Vec<usize>,
    obstacles: Vec<Solid>,
}

impl<'a> Sketch<'a> {
    /// Fails, with the reason, for an image that only the physics tier can play out.
    pub fn new(playouts: &'a Playouts) -> Result<Self, Invalid> {
        let beyond = |problem: String| Err(Invalid::new("image", format!("{problem}; use the physics tier")));
        let (image, seconds) = (&*playouts.image, playouts.timing.step_seconds);
        if let Some(thing) = image.things.iter().find(|thing| thing.model == Model::Rigid) {
            return beyond(format!("has the rigid thing {}, which a sketch cannot express", thing.id));
        }
        let (actor, gait) = image.actor();
        let takes_part = |index: &usize| {
            *index != actor && (image.things[*index].model != Model::Fixed || image.things[*index].sought)
        };
        let things: Vec<usize> = [actor].into_iter().chain((0..image.things.len()).filter(takes_part)).collect();
        if things.len() > MOST_MOVERS as usize {
            return beyond(format!(
                "has {} things that move or are sought, and a sketch holds {MOST_MOVERS}",
                things.len()
            ));
        }
        let obstacles = image.obstacles();
        let job = Job {
            facing: image.things[actor].facing().into(),
            turn: gait.turn(seconds).into(),
            speed: gait.speed,
            jump_speed: gait.jump_speed,
            gravity: image.gravity,
            within: playouts.goal.within,
            step_seconds: seconds,
            steps: playouts.steps(),
            steps_per_action: playouts.timing.steps_per_action,
            substeps: things.iter().map(|thing| substeps_for(playouts, &obstacles, *thing)).fold(1, u32::max),
            movers: things.len() as u32,
            obstacles: obstacles.len() as u32,
            playouts: playouts.count() as u32,
            actions: playouts.length as u32,
            grounded: has_footing(&image.things[actor].ball(), &obstacles).into(),
            varies: (!playouts.velocities.is_empty()).into(),
            ..Job::default()
        };
        if (job.obstacles + 1) * (job.substeps + 1) > MOST_OBSTACLE_TESTS {
            return beyond(format!("has {} obstacles, which is too many for things so small and fast", job.obstacles));
        }
        Ok(Self { playouts, job, movers: things.iter().map(|index| mover(image, *index)).collect(), things, obstacles })
    }

    fn starting_velocity(&self, playout: usize, mover: usize) -> [f32; 3] {
        let thing = self.things[mover];
        if self.playouts.image.things[thing].model == Model::Fixed {
            [0.0; 3]
        } else {
            self.playouts.velocity(playout, thing)
        }
    }

    fn outcome(&self, ending: &Ending) -> Outcome {
        Outcome {
            reached: self.things.get(ending.reached as usize).map(|thing| self.playouts.image.things[*thing].id),
            seconds: ending.steps as f32 * self.job.step_seconds,
            closest: if ending.closest_squared < 1e30 { ending.closest_squared.sqrt() } else { f32::INFINITY },
            position: ending.position,
        }
    }
}

/// Lanes move in step, so the parts of a move follow from the fastest that a thing can become.
fn substeps_for(playouts: &Playouts, obstacles: &[Solid], index: usize) -> u32 {
    let (image, seconds) = (&playouts.image, playouts.timing.step_seconds);
    let variants = if playouts.velocities.is_empty() { 1 } else { playouts.count() };
    let start =
        (0..variants).map(|playout| Vec3A::from(playouts.velocity(playout, index)).length()).fold(0.0, f32::max);
    let ball = image.things[index].ball();
    let fastest = match image.things[index].model {
        Model::Boid(flocking) => start.max(flocking.speed.max(flocking.flee_speed) + flocking.agility / 3.0),
        Model::Actor(gait) => {
            let floor = obstacles.iter().map(|solid| solid.centre.y + solid.reach().y).fold(ball.position.y, f32::min);
            (start.max(gait.speed.hypot(gait.jump_speed)).powi(2) + 2.0 * image.gravity * (ball.position.y - floor))
                .sqrt()
        }
        _ => 0.0,
    };
    substeps(fastest * seconds, ball.radius)
}

fn mover(image: &MentalImage, index: usize) -> Mover {
    let thing = &image.things[index];
    let (flocks, flocking) = match thing.model {
        Model::Boid(flocking) => (1, flocking),
        _ => (0, Flocking::default()),
    };
    Mover {
        position: thing.position,
        radius: thing.ball().radius,
        velocity: if thing.model == Model::Fixed { [0.0; 3] } else { thing.velocity },
        sought: thing.sought.into(),
        home: flocking.home,
        home_radius: flocking.home_radius,
        flocks,
        speed: flocking.speed,
        flee_speed: flocking.flee_speed,
        agility: flocking.agility,
        over_neighbour_squared: flocking.neighbour_radius.powi(-2),
        over_separation_squared: flocking.separation_radius.powi(-2),
        cohesion: flocking.cohesion,
        alignment: flocking.alignment,
        separation: flocking.separation,
        view_distance: flocking.view_distance,
        padding: [0; 2],
    }
}

/// `buffers` are the device's, if it has a GPU.
pub fn run(
    device: &Device,
    buffers: Option<&mut Buffers>,
    sketches: &[Sketch<'_>],
) -> Result<Vec<Vec<Outcome>>, Error> {
    if let Some((gpu, buffers)) = device.gpu().zip(buffers) {
        return Ok(on_gpu::run(gpu, buffers, sketches)?);
    }
    let one = |sketch: &Sketch<'_>| {
        let mut endings = vec![Ending::default(); sketch.playouts.count()];
        endings.par_chunks_mut(lanes::WIDTH).enumerate().for_each(|(vector, endings)| {
            dispatch!(device.simd(), simd => lanes::play(simd, sketch, vector * lanes::WIDTH, endings));
        });
        endings.iter().map(|ending| sketch.outcome(ending)).collect()
    };
    Ok(device.install(|| sketches.par_iter().map(one).collect()))
}
