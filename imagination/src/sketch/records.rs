//! From a trial to the records that both backends run, and from their states back to motions.

use super::bounds;
use crate::layout::{Layout, needs_physics};
use crate::played::Played;
use crate::trial::Trial;
use glam::{Mat3A, Vec2, Vec3, Vec3A};
use mindseye_motion::{Bounds, Drive, Limits, Motion, Solid, level_facing, substeps, upright};
use mindseye_shaders::sketch::{CAR, DRIFTS, FLYER, FOOTING_RISE, HOLONOMIC, Job, Mover, SKIN, UNICYCLE, WALKER};
use mindseye_types::Invalid;

/// The most positions in one playout's trace.
const MAX_TRACE_LENGTH: usize = 1 << 20;

/// An upright line, grown by a radius: a centre, a ball or a standing capsule. Most pairs are two of these.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Rod {
    pub half_height: f32,
    pub radius: f32,
}

impl Rod {
    #[inline(always)]
    pub fn of(shape: &Solid) -> Option<Self> {
        let is_rod = shape.half.x == 0.0 && (shape.half.y == 0.0 || shape.is_upright());
        is_rod.then_some(Self { half_height: shape.half.y, radius: shape.rounding })
    }
}

/// A trial in the form that both backends run.
pub struct Sketch<'a> {
    pub trial: Trial<'a>,
    pub layout: &'a Layout,
    /// Without its places in the device's buffers.
    pub job: Job,
    /// These two are by the layout's things.
    pub things: Vec<Mover>,
    /// Each about its thing's position. The actor's is not turned.
    pub shapes: Vec<Solid>,
    /// By thing: the first later one that is another [`Rod`], or that is the first after the movers.
    pub alike_until: Vec<u32>,
    pub obstacles: &'a [Solid],
    pub obstacle_bounds: &'a [Bounds],
    /// Positions and velocities, shaped (moments, tracks).
    pub tracks: &'a [[Vec3; 2]],
}

impl<'a> Sketch<'a> {
    /// Fails, with the reason, for what only the physics tier can play out.
    pub fn new(trial: &Trial<'a>) -> Result<Self, Invalid> {
        let Trial { premise, start, .. } = *trial;
        let layout = premise.layout(trial.shares())?;
        if trial.frames() * layout.movers > MAX_TRACE_LENGTH {
            return Err(needs_physics("trace_every", "gives too long a trajectory for a sketch"));
        }
        let place = |(thing, record): (&usize, &Mover)| {
            let Motion { position, rotation, velocity, .. } = start.motion(*thing);
            Mover {
                position: position.into(),
                velocity: velocity.into(),
                facing: level_facing(rotation).into(),
                ..*record
            }
        };
        let shape = |thing: &usize| {
            let shape = premise.cast.image.things[*thing].shape;
            let solid = Solid::new(shape, Vec3::ZERO, start.motion(*thing).rotation).expect("a sketch has no mesh");
            let skin = if premise.cast.fixture(*thing).is_some() { SKIN } else { 0.0 };
            let axes = if *thing == premise.cast.actor { Mat3A::IDENTITY } else { solid.axes };
            Solid { rounding: solid.rounding + skin, axes, ..solid }
        };
        let shapes: Vec<Solid> = layout.things.iter().map(shape).collect();
        let mut sketch = Self {
            trial: *trial,
            layout,
            job: job(trial, layout),
            things: layout.things.iter().zip(&layout.records).map(place).collect(),
            alike_until: alike_until(&shapes, layout.movers),
            shapes,
            obstacles: &start.scenery().solids,
            obstacle_bounds: &start.scenery().bounds,
            tracks: start.tracks().filter(|_| trial.shares()).map_or(&[], |tracks| &tracks.samples),
        };
        sketch.bound_steps();
        Ok(sketch)
    }

    /// Lanes move in step, so a step's parts follow from the fastest that any thing can become.
    fn bound_steps(&mut self) {
        let job = &mut self.job;
        let mut furthest = 0.0_f32;
        for (number, (thing, record)) in self.layout.things.iter().zip(&self.things).enumerate() {
            let distance = bounds::max_speed(&self.trial, *thing) * job.step_seconds;
            let collides = number == 0 || (number < self.layout.movers && record.model != DRIFTS);
            if collides && job.obstacles > 0 {
                job.substeps = job.substeps.max(substeps(distance, record.radius));
            }
            furthest = furthest.max(distance);
        }
        // Past its lowest obstacle the actor may fall for the whole playout.
        let fall = job.gravity * job.steps as f32 * job.step_seconds.powi(2);
        job.max_closing = 2.0 * furthest + fall + job.max_turn.min(2.0) * self.shapes[0].outer_radius();
    }

    /// The positions in one playout's trace.
    pub fn trace_length(&self) -> usize {
        self.job.frames as usize * self.layout.movers
    }

    pub fn blank(&self) -> Played {
        Played::blank(&self.trial, &self.layout.things[..self.layout.movers])
    }

    /// Has the endings name things as the image does.
    pub fn finish(&self, mut played: Played) -> Played {
        for ending in &mut played.endings {
            if let Some(index) = self.layout.things.get(ending.reached as usize) {
                ending.reached = *index as u32;
            }
        }
        played.finish(&self.trial)
    }

    /// `facing` is the actor's.
    #[inline]
    pub fn motion(&self, mover: usize, position: Vec3A, velocity: Vec3A, facing: Vec2) -> Motion {
        let start = self.trial.start.motion(self.layout.things[mover]);
        let rotation = if mover == 0 { upright(facing) } else { start.rotation };
        Motion { position: position.into(), rotation, velocity: velocity.into(), ..start }
    }
}

fn alike_until(shapes: &[Solid], movers: usize) -> Vec<u32> {
    let is_alike = |one: &Solid, other: &Solid| Rod::of(one) == Rod::of(other);
    let mut ends = Vec::with_capacity(shapes.len());
    for run in shapes[..movers].chunk_by(is_alike).chain(shapes[movers..].chunk_by(is_alike)) {
        let end = ends.len() + run.len();
        ends.resize(end, end as u32);
    }
    ends
}

fn job(trial: &Trial<'_>, layout: &Layout) -> Job {
    let Trial { premise, start, .. } = *trial;
    let cast = &*premise.cast;
    let limits = Limits::new(cast.gait, cast.image.gravity, cast.step_seconds);
    let scenery = start.scenery();
    let actor = start.solid(cast.actor).expect("the actor is no mesh");
    let deepest = scenery.contacts(&actor, 0.0).map(|contact| -contact.distance).fold(0.0, f32::max);
    let last_action = start.situation.last_action;
    Job {
        last_action: last_action.unwrap_or_default().controls(),
        has_last_action: last_action.is_some().into(),
        drive: match cast.gait.drive {
            Drive::Walker => WALKER,
            Drive::Unicycle => UNICYCLE,
            Drive::Car => CAR,
            Drive::Flyer => FLYER,
            _ => HOLONOMIC,
        },
        speed: cast.gait.speed,
        reverse_speed: limits.reverse_speed,
        jump_speed: cast.gait.jump_speed,
        max_change: limits.max_change,
        max_turn: limits.max_turn,
        turn_per_speed: limits.turn_per_speed,
        gravity: if limits.floats { 0.0 } else { cast.image.gravity },
        floats: limits.floats.into(),
        grounded: (start.motion(cast.actor).velocity.y < FOOTING_RISE && scenery.carries(&actor)).into(),
        // An actor that starts inside something must be able to move at all.
        allowed_depth: deepest + SKIN,
        effort: premise.goal.effort,
        step_seconds: cast.step_seconds,
        steps: start.steps,
        steps_per_action: premise.timing.steps_per_action,
        substeps: 1,
        movers: layout.movers as u32,
        obstacles: scenery.solids.len() as u32,
        playouts: trial.count() as u32,
        tracks: cast.tracked.len() as u32,
        terms: layout.terms.len() as u32,
        heeded: layout.heeded,
        trace_every: trial.trace_every.unwrap_or(1),
        frames: trial.frames() as u32,
        ..Job::default()
    }
}
