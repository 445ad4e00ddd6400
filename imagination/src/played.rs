//! What comes out of a tier, and the outcomes that can be read from it.

use crate::condition::Test;
use crate::outcome::{Outcome, Trajectory, Verdict};
use crate::premise::Premise;
use crate::start::Start;
use crate::trial::Trial;
use mindseye_motion::{Action, Motion};
use mindseye_shaders::sketch::{BROKEN, Ending, FOULED, NOBODY, NOWHERE};

/// An [`Ending::reached`] of the physics tier: a closure has found the goal met.
pub const JUDGED_MET: u32 = BROKEN - 1;

/// The playouts of one trial.
#[derive(Debug)]
pub struct Played {
    /// What they reached is an index in the image.
    pub endings: Vec<Ending>,
    /// The things that were stepped in each playout. The start knows where the others went.
    pub stepped: Vec<usize>,
    /// Shaped (playouts, stepped), if they were wanted.
    pub motions: Vec<Motion>,
    /// By playout, if motions were wanted: the action of its last step.
    pub last_actions: Vec<Option<Action>>,
    /// Shaped (playouts, frames, stepped).
    pub traces: Vec<[f32; 3]>,
    trace_every: Option<u32>,
}

impl Played {
    /// With room for all that a trial wants.
    pub fn blank(trial: &Trial<'_>, stepped: &[usize]) -> Self {
        let count = trial.count();
        let motions = if trial.keeps_motions { count * stepped.len() } else { 0 };
        Self {
            endings: vec![Ending::default(); count],
            stepped: stepped.to_vec(),
            motions: vec![trial.start.motion(trial.premise.cast.actor); motions],
            last_actions: Vec::new(),
            traces: vec![[0.0; 3]; count * trial.frames() * stepped.len()],
            trace_every: trial.trace_every,
        }
    }

    /// The most that a trial's results take. A tier may hold them twice, in its own layout and in this one.
    pub fn bytes(trial: &Trial<'_>) -> u64 {
        let cast = &trial.premise.cast;
        let per_thing = usize::from(trial.keeps_motions) * size_of::<Motion>() + trial.frames() * size_of::<[f32; 3]>();
        let per_playout =
            size_of::<Ending>() + size_of::<Outcome>() + (cast.bodies.len() + cast.movers.len()) * per_thing;
        2 * (trial.count() * per_playout) as u64
    }

    /// Adds what follows from the endings.
    pub fn finish(mut self, trial: &Trial<'_>) -> Self {
        let last_action = |(playout, ending): (usize, &Ending)| match ending.steps.checked_sub(1) {
            Some(step) => {
                Some(trial.sequences.action(playout, (step / trial.premise.timing.steps_per_action) as usize))
            }
            None => trial.start.situation.last_action,
        };
        if trial.keeps_motions {
            self.last_actions = self.endings.iter().enumerate().map(last_action).collect();
        }
        self
    }

    pub fn outcome(&self, premise: &Premise, start: &Start, playout: usize) -> Outcome {
        let ending = &self.endings[playout];
        let verdict = verdict_of(ending);
        let reached = ending.reached as usize;
        let reached_thing = premise.cast.image.things.get(reached).filter(|_| verdict == Verdict::Met);
        let deviation = reached_thing.map_or(0.0, |_| start.situation.uncertainties[reached][0]);
        let chance = match premise.goal.aim() {
            // The share of a round Gaussian that lies within the reach.
            Some(Test::Near { pairs, within }) if deviation > 0.0 => {
                let radius = |thing: usize| premise.cast.image.things[thing].inner_radius();
                let reach = within + if pairs.surfaces { radius(reached) + radius(premise.cast.actor) } else { 0.0 };
                1.0 - (-0.5 * (reach / deviation).powi(2)).exp()
            }
            _ => f32::from(verdict == Verdict::Met),
        };
        Outcome {
            verdict,
            reached: reached_thing.map(|thing| thing.id),
            chance,
            seconds: ending.steps as f32 * premise.timing.step_seconds,
            closest: if ending.closest < NOWHERE { ending.closest } else { f32::INFINITY },
            cost: ending.cost,
            position: ending.position,
            trajectory: self.trace_every.map(|every| self.trajectory(start, playout, every)),
        }
    }

    /// Up to its playout's end, and of all things.
    fn trajectory(&self, start: &Start, playout: usize, every: u32) -> Trajectory {
        let things = &start.cast.image.things;
        let length = self.traces.len() / self.endings.len();
        let frames = self.traces[playout * length..][..length].chunks(self.stepped.len());
        let mut positions = Vec::new();
        for (step, frame) in (0..=self.endings[playout].steps).step_by(every as usize).zip(frames) {
            let first = positions.len();
            positions.extend((0..things.len()).map(|thing| start.motion_after(thing, step).position.to_array()));
            for (thing, position) in self.stepped.iter().zip(frame) {
                positions[first + thing] = *position;
            }
        }
        let interval = every as f32 * start.cast.step_seconds;
        Trajectory { interval, ids: things.iter().map(|thing| thing.id).collect(), positions }
    }

    /// By thing, at a playout's end.
    pub fn last_motions(&self, start: &Start, playout: usize) -> Vec<Motion> {
        let steps = self.endings[playout].steps;
        let mut motions: Vec<Motion> =
            (0..start.cast.labels.len()).map(|thing| start.motion_after(thing, steps)).collect();
        for (thing, motion) in self.stepped.iter().zip(&self.motions[playout * self.stepped.len()..]) {
            motions[*thing] = *motion;
        }
        motions
    }
}

pub fn verdict_of(ending: &Ending) -> Verdict {
    match ending.reached {
        _ if !ending.cost.is_finite() => Verdict::Invalid,
        NOBODY => Verdict::Unmet,
        FOULED => Verdict::Failed,
        BROKEN => Verdict::Invalid,
        _ => Verdict::Met,
    }
}
