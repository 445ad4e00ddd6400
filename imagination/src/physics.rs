//! The physics tier: rehearsals on worker threads that each keep one Rapier pipeline.

use crate::goal::{Role, Test};
use crate::playouts::Progress;
use crate::{Action, Error, Judgement, Outcome, Playouts, Rehearsal, Verdict};
use crossbeam_channel::{Sender, unbounded};
use mindseye_motion::Arena;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

struct Job {
    playouts: Playouts,
    /// The actions with which all sequences start are played once, and each playout forks from there.
    shared_actions: usize,
    trunk: OnceLock<(Rehearsal, Progress)>,
}

struct Task {
    job: Arc<Job>,
    /// Where the outcome goes in the caller's list: its job, and its sequence.
    place: (usize, usize),
    /// `None` reports a panic that was not in a user's code.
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
                let mut scratch = None;
                for Task { job, place, reply } in inbox {
                    _ = reply.send((place, catch_unwind(AssertUnwindSafe(|| job.play(place.1, &mut scratch))).ok()));
                }
            })?;
        }
        Ok(Self { tasks })
    }

    pub fn run(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        let (reply, replies) = unbounded();
        for (number, playouts) in batch.iter().enumerate() {
            let job = Arc::new(Job::new(playouts.clone()));
            for index in 0..playouts.count() {
                let task = Task { job: job.clone(), place: (number, index), reply: reply.clone() };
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

impl Job {
    fn new(playouts: Playouts) -> Self {
        let in_common =
            |sequence: &[Action]| sequence.iter().zip(playouts.sequences.get(0)).take_while(|(a, b)| a == b).count();
        let can_share = playouts.count() > 1 && playouts.velocities.is_empty();
        let shared_actions = playouts.sequences.iter().map(in_common).min().filter(|_| can_share).unwrap_or(0);
        Self { playouts, shared_actions, trunk: OnceLock::new() }
    }

    fn play(&self, index: usize, scratch: &mut Option<Arena>) -> Outcome {
        let (shared, own) = self.playouts.sequences.get(index).split_at(self.shared_actions);
        let arena = scratch.take().unwrap_or_default();
        let (mut world, mut progress) = if shared.is_empty() {
            self.start(index, &[], arena)
        } else {
            let (world, progress) = self.trunk.get_or_init(|| self.start(index, shared, Arena::default()));
            (world.fork_into(arena), progress.clone())
        };
        self.go_on(&mut world, &mut progress, own, true);
        *scratch = (progress.verdict != Verdict::Invalid).then(|| world.into_arena());
        self.playouts.outcome(index, progress)
    }

    fn start(&self, index: usize, actions: &[Action], arena: Arena) -> (Rehearsal, Progress) {
        let (premise, velocity) = (&self.playouts.premise, |thing| self.playouts.velocity(index, thing));
        let mut world = Rehearsal::start(&premise.image, velocity, premise.timing.step_seconds, arena);
        let (verdict, closest, position) = (Verdict::Unmet, f32::INFINITY, world.actor().position);
        let mut progress =
            Progress { verdict, reached: None, steps: 0, closest, cost: 0.0, position, trace: Vec::new() };
        self.go_on(&mut world, &mut progress, actions, false);
        (world, progress)
    }

    /// Judges and steps through `actions`, and judges the moment after them if that `is_last`.
    fn go_on(&self, world: &mut Rehearsal, progress: &mut Progress, actions: &[Action], is_last: bool) {
        let timing = self.playouts.premise.timing;
        let steps =
            actions.iter().flat_map(|action| std::iter::repeat_n(Some(*action), timing.steps_per_action as usize));
        for action in steps.chain(is_last.then_some(None)) {
            if progress.verdict != Verdict::Unmet {
                return;
            }
            let cost_per_second = self.judge(world, progress);
            if let Some(action) = action.filter(|_| progress.verdict == Verdict::Unmet) {
                progress.cost += cost_per_second * timing.step_seconds;
                match world.step(action) {
                    true => progress.steps += 1,
                    false => progress.verdict = Verdict::Invalid,
                }
            }
        }
    }

    /// Takes in one moment, and gives what a second of it costs.
    fn judge(&self, world: &Rehearsal, progress: &mut Progress) -> f32 {
        progress.position = world.actor().position;
        if self.playouts.trace_every.is_some_and(|every| progress.steps.is_multiple_of(every)) {
            progress.trace.extend(world.balls.iter().map(|ball| ball.position.to_array()));
        }
        let (goal, mut distance, mut cost) = (&self.playouts.premise.goal, 0.0, 0.0);
        for (role, condition) in &goal.terms {
            match (role, measure(world, condition.0)) {
                (Role::Aim, (gap, witness)) => {
                    (distance, progress.reached) = (gap, witness);
                    progress.verdict = if witness.is_some() { Verdict::Met } else { Verdict::Unmet };
                }
                (Role::Foul, (_, Some(_))) => progress.verdict = Verdict::Failed,
                (Role::Cost(per_second), (_, Some(_))) => cost += per_second,
                (Role::Guide(weight), (gap, _)) if gap.is_finite() => distance += weight * gap,
                _ => {}
            }
        }
        progress.closest = progress.closest.min(distance);
        match goal.judge.as_ref().map(|judge| catch_unwind(AssertUnwindSafe(|| judge.0(world))).ok()) {
            None => {}
            Some(Some(Judgement::Costs(per_second @ 0.0..=f32::MAX))) => cost += per_second,
            Some(Some(Judgement::Met)) if progress.verdict == Verdict::Failed => {}
            Some(Some(Judgement::Met)) => progress.verdict = Verdict::Met,
            Some(Some(Judgement::Failed)) => progress.verdict = Verdict::Failed,
            Some(None | Some(Judgement::Costs(_))) => progress.verdict = Verdict::Invalid,
        }
        cost
    }
}

/// The least distance, or the tilt that is lacking; and the thing that best meets the test, if any does.
fn measure(world: &Rehearsal, test: Test) -> (f32, Option<usize>) {
    match test {
        Test::Near { what, to, within, in_sight } => {
            let (mut least, mut best, mut witness) = (f32::INFINITY, within * within, None);
            for other in world.members(to) {
                for index in world.members(what).filter(|index| *index != other) {
                    let (here, there) = (world.balls[index].position, world.balls[other].position);
                    let squared = here.distance_squared(there);
                    least = least.min(squared);
                    if squared < best && (!in_sight || world.is_clear(here.into(), there.into())) {
                        (best, witness) = (squared, Some(index));
                    }
                }
            }
            (least.sqrt(), witness)
        }
        Test::Tilted { what, degrees } => {
            let lacking = world.members(what).map(|index| (degrees.to_radians() - world.tilt(index), index));
            let least = lacking.min_by(|a, b| a.0.total_cmp(&b.0));
            least.map_or((f32::INFINITY, None), |(lacking, index)| (lacking.max(0.0), (lacking < 0.0).then_some(index)))
        }
    }
}
