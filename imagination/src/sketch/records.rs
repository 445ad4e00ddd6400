//! From playouts to the records that both backends run, and from their endings back to outcomes.

use super::{bounds, movers};
use crate::goal::{Goal, Role, Test};
use crate::models::Model;
use crate::outcome::{Outcome, Verdict};
use crate::playouts::{Playouts, Progress};
use mindseye_motion::{Solid, has_footing, level_facing, turn_per_step};
use mindseye_shaders::sketch::{
    AIM, BROKEN, COST, Ending, FOLLOWS, FOUL, FOULED, GUIDE, Job, MAX_MOVERS, Mover, NOBODY, NOWHERE, Term,
};
use mindseye_types::Invalid;
use std::fmt::Display;

/// With this many loop iterations in one step, a step still fits in one launch of the shader.
const MAX_LOOPS: u64 = 40_000;
/// The most velocities in all tracks, and the most positions in one playout's trace.
const MAX_VECTORS: usize = 1 << 20;

/// Playouts in the form that both backends run.
pub struct Sketch<'a> {
    pub playouts: &'a Playouts,
    /// Without its places in the device's buffers.
    pub job: Job,
    /// The actor comes first.
    pub movers: Vec<Mover>,
    /// The index in the image of each mover.
    things: Vec<usize>,
    pub obstacles: Vec<Solid>,
    pub terms: Vec<Term>,
    /// Velocities, shaped (movers that follow a track, steps).
    pub tracks: &'a [[f32; 3]],
    /// The most loop iterations that one invocation needs for one step.
    pub loops: u32,
}

impl<'a> Sketch<'a> {
    /// Fails, with the reason, for what only the physics tier can play out.
    pub fn new(playouts: &'a Playouts) -> Result<Self, Invalid> {
        let premise = &*playouts.premise;
        let mut terms = terms(&premise.goal)?;
        check_models(playouts)?;

        let heeded = movers::heeded(&premise.image);
        let things = movers::things_that_matter(&premise.image, heeded, &terms);
        let count = things.len();
        if count > MAX_MOVERS as usize {
            let problem = format_args!("has {count} things that move or matter, and a sketch holds {MAX_MOVERS}");
            return Err(needs_physics("image", problem));
        }
        let movers = movers::movers(&premise.image, &things);
        for term in &mut terms {
            term.span_of_to = span_of(term.to, &movers);
        }
        let obstacles = premise.image.obstacles();
        let job = job(playouts, &things, &obstacles, &terms);

        let loops = bounds::loops_per_step(&job, &movers, &terms, heeded);
        let track_length = movers.iter().filter(|mover| mover.model == FOLLOWS).count() * job.steps as usize;
        let trace_length = job.frames as usize * count;
        if loops > MAX_LOOPS || track_length.max(trace_length) > MAX_VECTORS {
            return Err(needs_physics("image", "has too many obstacles, conditions or steps for a sketch"));
        }
        let tracks = premise.tracks.get_or_init(|| movers::tracks(premise));
        Ok(Self { playouts, job, movers, things, obstacles, terms, tracks, loops: loops as u32 })
    }

    pub fn starting_velocity(&self, playout: usize, mover: usize) -> [f32; 3] {
        let thing = self.things[mover];
        let is_fixed = self.playouts.premise.image.things[thing].model == Model::Fixed;
        if is_fixed { [0.0; 3] } else { self.playouts.velocity(playout, thing) }
    }

    /// The positions in one playout's trace.
    pub fn trace_length(&self) -> usize {
        self.job.frames as usize * self.movers.len()
    }

    /// `endings` and `traces` are those of the playouts from `first` on. `traces` are shaped (playouts, frames, movers).
    pub fn outcomes(&self, first: usize, endings: &[Ending], traces: &[[f32; 3]]) -> impl Iterator<Item = Outcome> {
        endings.iter().enumerate().map(move |(number, ending)| {
            let trace = &traces[number * self.trace_length()..][..self.trace_length()];
            self.playouts.outcome(first + number, self.progress(ending, trace))
        })
    }

    fn progress(&self, ending: &Ending, trace: &[[f32; 3]]) -> Progress {
        Progress {
            verdict: match ending.reached {
                NOBODY => Verdict::Unmet,
                FOULED => Verdict::Failed,
                BROKEN => Verdict::Invalid,
                _ => Verdict::Met,
            },
            reached: self.things.get(ending.reached as usize).copied(),
            steps: ending.steps,
            closest: if ending.closest < NOWHERE { ending.closest } else { f32::INFINITY },
            cost: ending.cost,
            position: ending.position,
            trace: self.trace_of_all_things(trace, ending.steps),
        }
    }

    /// Cuts a trace of the movers off after `steps`, and fills in the things that stayed where they were.
    fn trace_of_all_things(&self, trace: &[[f32; 3]], steps: u32) -> Vec<[f32; 3]> {
        let frames = (steps / self.job.trace_every + 1) as usize;
        let mut positions = Vec::new();
        for frame in trace.chunks(self.movers.len()).take(frames) {
            let start = positions.len();
            positions.extend(self.playouts.premise.image.things.iter().map(|thing| thing.position));
            for (thing, position) in self.things.iter().zip(frame) {
                positions[start + thing] = *position;
            }
        }
        positions
    }
}

fn needs_physics(field: &str, problem: impl Display) -> Invalid {
    Invalid::new(field, format!("{problem}; use the physics tier"))
}

fn terms(goal: &Goal) -> Result<Vec<Term>, Invalid> {
    let refusal = || needs_physics("goal", "has a tilt or a closure, which a sketch cannot judge");
    if goal.judge.is_some() {
        return Err(refusal());
    }
    let mut terms = Vec::with_capacity(goal.terms.len());
    for term in &goal.terms {
        let Test::Near { what, to, within, in_sight } = term.test else { return Err(refusal()) };
        let (role, weight) = match term.role {
            Role::Aim => (AIM, 0.0),
            Role::Foul => (FOUL, 0.0),
            Role::Cost(weight) => (COST, weight),
            Role::Guide(weight) => (GUIDE, weight),
        };
        terms.push(Term {
            role,
            what: what.0,
            to: to.0,
            in_sight: in_sight.into(),
            within,
            weight,
            span_of_to: [0; 2],
        });
    }
    Ok(terms)
}

/// The first of the movers that are in one of these groups, and the one after the last.
fn span_of(groups: u32, movers: &[Mover]) -> [u32; 2] {
    let is_member = |mover: &Mover| mover.groups & groups != 0;
    let first = movers.iter().position(is_member).unwrap_or(0);
    let end = movers.iter().rposition(is_member).map_or(0, |last| last + 1);
    [first as u32, end as u32]
}

fn check_models(playouts: &Playouts) -> Result<(), Invalid> {
    for thing in &playouts.premise.image.things {
        let can_be_sketched = match thing.model {
            Model::Rigid(_) | Model::Custom(_) => false,
            // All playouts share its track, so it must start alike in all.
            Model::Learned(_) => !playouts.varies(),
            _ => true,
        };
        if !can_be_sketched {
            let problem = format_args!("has the thing {}, whose model a sketch cannot express", thing.id);
            return Err(needs_physics("image", problem));
        }
    }
    Ok(())
}

fn job(playouts: &Playouts, things: &[usize], obstacles: &[Solid], terms: &[Term]) -> Job {
    let premise = &*playouts.premise;
    let (actor, gait) = premise.image.actor();
    let actor = &premise.image.things[actor];
    Job {
        facing: level_facing(actor.quaternion()).into(),
        turn: turn_per_step(&gait, premise.timing.step_seconds).into(),
        speed: gait.speed,
        jump_speed: gait.jump_speed,
        grounded: has_footing(&actor.ball(), obstacles).into(),
        gravity: premise.image.gravity,
        step_seconds: premise.timing.step_seconds,
        steps: premise.steps,
        steps_per_action: premise.timing.steps_per_action,
        substeps: things.iter().map(|thing| bounds::substeps_for(playouts, obstacles, *thing)).fold(1, u32::max),
        movers: things.len() as u32,
        obstacles: obstacles.len() as u32,
        playouts: playouts.count() as u32,
        terms: terms.len() as u32,
        varies: playouts.varies().into(),
        trace_every: playouts.trace_every.unwrap_or(1),
        frames: playouts.trace_every.map_or(0, |every| premise.steps / every + 1),
        ..Job::default()
    }
}
