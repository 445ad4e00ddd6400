//! The sketch tier: balls among fixed shapes, thousands of playouts at a time.

mod lanes;
mod on_gpu;

pub use on_gpu::Buffers;

use crate::goal::{Role, Test};
use crate::playouts::{Premise, Progress};
use crate::{Error, Flocking, Groups, Model, Outcome, Playouts, Thing, Verdict};
use fearless_simd::dispatch;
use glam::Vec3A;
use mindseye_motion::lanes::WIDTH;
use mindseye_motion::{Solid, boid_mover, has_footing, level_facing, substeps, turn_per_step};
use mindseye_shaders::sketch::{
    AIM, BROKEN, COST, DRIFTS, Ending, FLOCKS, FOLLOWS, FOUL, FOULED, GUIDE, Job, MAX_MOVERS, Mover, NOBODY, NOWHERE,
    PURSUES, Term,
};
use mindseye_shaders::{Device, DeviceExt};
use mindseye_types::Invalid;
use rayon::prelude::*;

/// With this many loop iterations in one step, a step still fits in one launch of the shader.
const MOST_LOOPS: u64 = 40_000;
/// The most steps times things with a learned model, and the most positions in one playout's trace.
const MOST_VECTORS: usize = 1 << 20;

/// Playouts in the form that both backends run.
pub struct Sketch<'a> {
    playouts: &'a Playouts,
    /// Without its places in the device's buffers.
    job: Job,
    movers: Vec<Mover>,
    /// The index in the image of each mover.
    things: Vec<usize>,
    obstacles: Vec<Solid>,
    terms: Vec<Term>,
    /// Shaped (movers that follow one, steps).
    tracks: &'a [[f32; 3]],
    /// The most loop iterations that one invocation needs for one step.
    loops: u32,
}

fn beyond(problem: impl std::fmt::Display) -> Invalid {
    Invalid::new("image", format!("{problem}; use the physics tier"))
}

fn terms_of(premise: &Premise) -> Result<Vec<Term>, Invalid> {
    let term = |(role, condition): &(Role, crate::Condition)| {
        let Test::Near { what, to, within, in_sight } = condition.0 else { return None };
        let (role, weight) = match *role {
            Role::Aim => (AIM, 0.0),
            Role::Foul => (FOUL, 0.0),
            Role::Cost(weight) => (COST, weight),
            Role::Guide(weight) => (GUIDE, weight),
        };
        Some(Term { role, what: what.0, to: to.0, in_sight: in_sight.into(), within, weight })
    };
    let terms: Option<Vec<Term>> = premise.goal.terms.iter().map(term).collect();
    let problem = "has a tilt or a closure, which a sketch cannot judge; use the physics tier";
    terms.filter(|_| premise.goal.judge.is_none()).ok_or_else(|| Invalid::new("goal", problem))
}

/// No action changes what a learned model does, so it is worked out once for all playouts.
fn tracks_of(premise: &Premise) -> Vec<[f32; 3]> {
    let (mut tracks, seconds) = (Vec::new(), premise.timing.step_seconds);
    for thing in &premise.image.things {
        let (Model::Learned(learned), mut ball) = (&thing.model, thing.ball()) else { continue };
        tracks.extend((0..premise.steps).map(|_| {
            ball.velocity = learned.steer(&ball, seconds);
            ball.position += ball.velocity * seconds;
            ball.velocity.to_array()
        }));
    }
    tracks
}

impl<'a> Sketch<'a> {
    /// Fails, with the reason, for what only the physics tier can play out.
    pub fn new(playouts: &'a Playouts) -> Result<Self, Invalid> {
        let premise = &*playouts.premise;
        let (image, seconds, terms) = (&*premise.image, premise.timing.step_seconds, terms_of(premise)?);
        let is_beyond = |thing: &&Thing| match thing.model {
            Model::Rigid(_) | Model::Custom(_) => true,
            Model::Learned(_) => !playouts.velocities.is_empty(),
            _ => false,
        };
        if let Some(thing) = image.things.iter().find(is_beyond) {
            return Err(beyond(format_args!("has the thing {}, whose model a sketch cannot express", thing.id)));
        }
        let watchers = image.things.iter().filter(|thing| matches!(thing.model, Model::Boid(_) | Model::Pursuit(_)));
        let heeded = watchers.fold(Groups::NONE, |all, thing| all | thing.heeds);
        let named = terms.iter().fold(heeded, |all, term| all | Groups(term.what | term.to));
        let (actor, gait) = image.actor();
        let takes_part =
            |thing: &Thing| !thing.is_actor() && (thing.model != Model::Fixed || thing.groups.any_of(named));
        let others = (0..image.things.len()).filter(|index| takes_part(&image.things[*index]));
        let things: Vec<usize> = [actor].into_iter().chain(others).collect();
        if things.len() > MAX_MOVERS as usize {
            return Err(beyond(format_args!(
                "has {} things that move or matter, and a sketch holds {MAX_MOVERS}",
                things.len()
            )));
        }
        let (obstacles, mut followers) = (image.obstacles(), 0);
        let movers: Vec<Mover> = things.iter().map(|index| mover(&image.things[*index], &mut followers)).collect();
        let job = Job {
            facing: level_facing(image.things[actor].quaternion()).into(),
            turn: turn_per_step(&gait, seconds).into(),
            speed: gait.speed,
            jump_speed: gait.jump_speed,
            gravity: image.gravity,
            step_seconds: seconds,
            steps: premise.steps,
            steps_per_action: premise.timing.steps_per_action,
            substeps: things.iter().map(|thing| substeps_for(playouts, &obstacles, *thing)).fold(1, u32::max),
            movers: things.len() as u32,
            obstacles: obstacles.len() as u32,
            playouts: playouts.count() as u32,
            terms: terms.len() as u32,
            grounded: has_footing(&image.things[actor].ball(), &obstacles).into(),
            varies: (!playouts.velocities.is_empty()).into(),
            trace_every: playouts.trace_every.unwrap_or(1),
            frames: playouts.trace_every.map_or(0, |every| premise.steps / every + 1),
            ..Job::default()
        };
        let loops = loops_per_step(&job, &movers, &terms, heeded);
        let vectors = (followers as usize * job.steps as usize).max(job.frames as usize * movers.len());
        if loops > MOST_LOOPS || vectors > MOST_VECTORS {
            return Err(beyond("has too many obstacles, conditions or steps for a sketch"));
        }
        let tracks = premise.tracks.get_or_init(|| tracks_of(premise));
        Ok(Self { playouts, job, movers, things, obstacles, terms, tracks, loops: loops as u32 })
    }

    fn starting_velocity(&self, playout: usize, mover: usize) -> [f32; 3] {
        let thing = self.things[mover];
        let is_fixed = self.playouts.premise.image.things[thing].model == Model::Fixed;
        if is_fixed { [0.0; 3] } else { self.playouts.velocity(playout, thing) }
    }

    /// The positions in one playout's trace.
    fn trace_length(&self) -> usize {
        self.job.frames as usize * self.movers.len()
    }

    /// `traces` are shaped (playouts, frames, movers), for the playouts from `first` on.
    fn outcomes(&self, first: usize, endings: &[Ending], traces: &[[f32; 3]]) -> impl Iterator<Item = Outcome> {
        endings.iter().enumerate().map(move |(number, ending)| {
            let frames = traces[number * self.trace_length()..][..self.trace_length()].chunks(self.movers.len());
            let mut trace = Vec::new();
            for frame in frames.take((ending.steps / self.job.trace_every + 1) as usize) {
                let start = trace.len();
                trace.extend(self.playouts.premise.image.things.iter().map(|thing| thing.position));
                self.things.iter().zip(frame).for_each(|(thing, position)| trace[start + thing] = *position);
            }
            let verdict = match ending.reached {
                NOBODY => Verdict::Unmet,
                FOULED => Verdict::Failed,
                BROKEN => Verdict::Invalid,
                _ => Verdict::Met,
            };
            let (reached, Ending { steps, cost, position, .. }) =
                (self.things.get(ending.reached as usize).copied(), *ending);
            let closest = if ending.closest < NOWHERE { ending.closest } else { f32::INFINITY };
            self.playouts.outcome(first + number, Progress { verdict, reached, steps, closest, cost, position, trace })
        })
    }
}

/// llvmpipe counts the iterations of all lanes of a vector together, so the agent's loops and the others' add up. A loop
/// in a branch that no lane takes still counts once.
fn loops_per_step(job: &Job, movers: &[Mover], terms: &[Term], heeded: Groups) -> u64 {
    let members = |groups: u32| movers.iter().filter(|mover| mover.groups & groups != 0).count() as u64;
    let (all, solids) = (u64::from(job.movers) + 1, u64::from(job.obstacles) + 1);
    let judging = |term: &Term| {
        3 * all + members(term.to) * (2 * all + u64::from(term.in_sight) * members(term.what) * solids) + 1
    };
    let (travelling, spotting) = ((solids + 1) * u64::from(job.substeps + 1), members(heeded.0) * solids);
    terms.iter().map(judging).sum::<u64>() + 4 * all + spotting + travelling + 4
}

/// Lanes move in step, so the parts of a move follow from the fastest that a thing can become.
fn substeps_for(playouts: &Playouts, obstacles: &[Solid], index: usize) -> u32 {
    let (image, seconds) = (&playouts.premise.image, playouts.premise.timing.step_seconds);
    let variants = if playouts.velocities.is_empty() { 1 } else { playouts.count() };
    let start =
        (0..variants).map(|playout| Vec3A::from(playouts.velocity(playout, index)).length()).fold(0.0, f32::max);
    let ball = image.things[index].ball();
    let fastest = match image.things[index].model {
        Model::Boid(flocking) => start.max(flocking.speed.max(flocking.flee_speed) + flocking.agility / 3.0),
        Model::Pursuit(pursuit) => start.max(pursuit.speed),
        Model::Actor(gait) => {
            let floor = obstacles.iter().map(|solid| solid.centre.y + solid.reach().y).fold(ball.position.y, f32::min);
            (start.max(gait.speed.hypot(gait.jump_speed)).powi(2) + 2.0 * image.gravity * (ball.position.y - floor))
                .sqrt()
        }
        _ => 0.0,
    };
    substeps(fastest * seconds, ball.radius)
}

/// `followers` counts the things that follow a track.
fn mover(thing: &Thing, followers: &mut u32) -> Mover {
    let (mut flocking, mut heeds) = (Flocking::default(), thing.heeds.0);
    let model = match &thing.model {
        Model::Boid(own) => {
            flocking = *own;
            FLOCKS
        }
        Model::Pursuit(own) => {
            (flocking.speed, flocking.agility, flocking.view_distance) = (own.speed, own.agility, own.view_distance);
            PURSUES
        }
        Model::Learned(_) => {
            (heeds, *followers) = (*followers, *followers + 1);
            FOLLOWS
        }
        _ => DRIFTS,
    };
    let velocity = if thing.model == Model::Fixed { [0.0; 3] } else { thing.velocity };
    let (position, radius, groups) = (thing.position, thing.ball().radius, thing.labels().0);
    Mover { position, radius, velocity, groups, model, heeds, ..boid_mover(&flocking) }
}

/// `buffers` are the device's, if it has a GPU.
pub fn run(
    device: &Device,
    buffers: Option<&mut Buffers>,
    sketches: &[Sketch<'_>],
) -> Result<Vec<Vec<Outcome>>, Error> {
    if let Some(buffers) = buffers
        && let Some(outcomes) = device.try_gpu(|gpu| on_gpu::run(gpu, buffers, sketches))?
    {
        return Ok(outcomes);
    }
    let one = |sketch: &Sketch<'_>| {
        let mut endings = vec![Ending::default(); sketch.playouts.count()];
        // Without a trace each vector still gets a piece, so that the two lists pair up.
        let length = sketch.trace_length().max(1);
        let mut traces = vec![[0.0; 3]; endings.len() * length];
        let vectors = endings.par_chunks_mut(WIDTH).zip(traces.par_chunks_mut(WIDTH * length));
        vectors.enumerate().for_each(|(vector, (endings, traces))| {
            dispatch!(device.simd(), simd => lanes::play(simd, sketch, vector * WIDTH, endings, traces));
        });
        sketch.outcomes(0, &endings, &traces).collect()
    };
    Ok(device.install(|| sketches.par_iter().map(one).collect()))
}
