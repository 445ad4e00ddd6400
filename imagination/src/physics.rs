//! The physics tier: Rapier and the same models, on worker threads that each keep one pipeline.

use crate::arena::Arena;
use crate::models::Ball;
use crate::{Error, Flocking, Model, Outcome, Playouts};
use crossbeam_channel::{Sender, unbounded};
use glam::Vec3A;
use std::panic::{AssertUnwindSafe, catch_unwind};

struct Task {
    playouts: Playouts,
    index: usize,
    /// Where the outcome goes in the caller's list.
    place: (usize, usize),
    /// `None` reports a panic.
    reply: Sender<((usize, usize), Option<Outcome>)>,
}

/// The workers end when this is dropped.
pub struct Workers {
    tasks: Sender<Task>,
}

impl Workers {
    pub fn start(threads: usize) -> std::io::Result<Self> {
        let (tasks, inbox) = unbounded::<Task>();
        for number in 0..threads {
            let inbox = inbox.clone();
            std::thread::Builder::new().name(format!("mindseye-physics-{number}")).spawn(move || {
                let mut arena = Arena::default();
                for Task { playouts, index, place, reply } in inbox {
                    let outcome = catch_unwind(AssertUnwindSafe(|| play(&mut arena, &playouts, index)));
                    _ = reply.send((place, outcome.inspect_err(|_| arena = Arena::default()).ok()));
                }
            })?;
        }
        Ok(Self { tasks })
    }

    pub fn run(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        let (reply, replies) = unbounded();
        for (job, playouts) in batch.iter().enumerate() {
            for index in 0..playouts.count() {
                let task = Task { playouts: playouts.clone(), index, place: (job, index), reply: reply.clone() };
                self.tasks.send(task).map_err(|_| Error::Worker("the physics workers have stopped".into()))?;
            }
        }
        drop(reply);
        let mut outcomes: Vec<_> = batch.iter().map(|playouts| vec![None; playouts.count()]).collect();
        for ((job, index), outcome) in replies {
            outcomes[job][index] = outcome;
        }
        let complete: Option<_> = outcomes.into_iter().map(|outcomes| outcomes.into_iter().collect()).collect();
        complete.ok_or_else(|| Error::Worker("a playout panicked".into()))
    }
}

/// Where a thing's position is kept during a playout.
#[derive(Clone, Copy)]
enum Place {
    Body(usize),
    Boid(usize),
    /// It keeps this velocity from this start.
    Line(Vec3A, Vec3A),
}

/// Rapier gets only the bodies that may push or be pushed: it costs microseconds per body even in free flight.
fn play(arena: &mut Arena, playouts: &Playouts, index: usize) -> Outcome {
    let (image, seconds) = (&playouts.image, playouts.timing.step_seconds);
    arena.reset(image.gravity, seconds);
    let (mut flock, mut sought, mut actor) = (Vec::<Flocking>::new(), Vec::new(), 0);
    let mut boids = Vec::<Ball>::new();
    for (number, thing) in image.things.iter().enumerate() {
        let thing = thing.moving(playouts.velocity(index, number));
        let place = match (arena.add(&thing), thing.model) {
            (Some(body), model) => {
                actor = if matches!(model, Model::Actor(_)) { body } else { actor };
                Place::Body(body)
            }
            (None, Model::Boid(flocking)) => {
                flock.push(flocking);
                boids.push(thing.ball());
                Place::Boid(boids.len() - 1)
            }
            (None, Model::Drift) => Place::Line(thing.position.into(), thing.velocity.into()),
            (None, _) => Place::Line(thing.position.into(), Vec3A::ZERO),
        };
        sought.extend(thing.sought.then_some((thing.id, place)));
    }

    let mut outcome = Outcome { reached: None, seconds: 0.0, closest: f32::INFINITY, position: [0.0; 3] };
    let mut before = boids.clone();
    for step in 0..=playouts.steps() {
        let here = Vec3A::from(arena.motion(actor).position);
        (outcome.seconds, outcome.position) = (step as f32 * seconds, here.into());
        for (id, place) in &sought {
            let distance = here.distance(match *place {
                Place::Body(body) => arena.motion(body).position.into(),
                Place::Boid(boid) => boids[boid].position,
                Place::Line(start, velocity) => start + velocity * outcome.seconds,
            });
            if distance < outcome.closest {
                (outcome.closest, outcome.reached) = (distance, (distance < playouts.goal.within).then_some(*id));
            }
        }
        if outcome.reached.is_some() || step == playouts.steps() {
            break;
        }
        // Every model reads the same image, and their changes add up to the next one.
        before.copy_from_slice(&boids);
        for (own, (boid, flocking)) in boids.iter_mut().zip(&flock).enumerate() {
            let threat = flocking.sees(boid.position, here, arena.obstacles()).then_some(here);
            boid.velocity = flocking.steer(boid, before[..own].iter().chain(&before[own + 1..]), threat, seconds);
            boid.travel(arena.obstacles(), seconds);
        }
        arena.drive(actor, playouts.sequence(index)[(step / playouts.timing.steps_per_action) as usize]);
        if !arena.step() {
            return Outcome { position: [f32::NAN; 3], ..outcome };
        }
    }
    outcome
}
