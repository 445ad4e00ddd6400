//! The playouts from one start, a rehearsal each.

use super::judge::judge;
use super::playout::{Playout, Pose, Progress};
use crate::goal::Role;
use crate::played::Played;
use crate::rehearsal::Rehearsal;
use crate::trial::Trial;
use mindseye_motion::{Arena, Motion};
use mindseye_shaders::sketch::{BROKEN, Ending, NOBODY, NOWHERE};
use rayon::prelude::*;
use std::cell::Cell;
use std::ops::Range;

thread_local! {
    /// A worker's last arena, whose memory is used again.
    static SCRATCH: Cell<Option<Arena>> = const { Cell::new(None) };
}

pub struct Job<'a> {
    trial: &'a Trial<'a>,
    /// All things that are not fixed.
    stepped: Vec<usize>,
    is_swept: bool,
}

impl<'a> Job<'a> {
    pub fn new(trial: &'a Trial<'a>) -> Self {
        let cast = &trial.premise.cast;
        let mut fouls = trial.premise.goal.terms.iter().filter(|term| term.role == Role::Foul);
        let is_swept = fouls.any(|term| term.measure.pairs().is_some_and(|pairs| pairs.are_swept()));
        Self { trial, stepped: [&cast.bodies[..], &cast.movers].concat(), is_swept }
    }

    pub fn run(&self) -> Played {
        let trial = self.trial;
        // The actions with which all sequences start are played once, and each playout forks from there.
        let shared_actions = if trial.count() > 1 && !trial.varies() { trial.sequences.common_start() } else { 0 };
        let trunk = (shared_actions > 0).then(|| {
            let mut trunk = self.start(0, Arena::default());
            self.act(&mut trunk, 0, 0..shared_actions);
            trunk
        });

        let mut played = Played::blank(trial, &self.stepped);
        let mut motions = played.motions.chunks_mut(self.stepped.len());
        let mut traces = played.traces.chunks_mut(self.stepped.len() * trial.frames().max(1));
        let with_room = |ending| (ending, motions.next().unwrap_or_default(), traces.next().unwrap_or_default());
        let results: Vec<_> = played.endings.iter_mut().map(with_room).collect();
        results.into_par_iter().enumerate().with_max_len(1).for_each(|(index, (ending, motions, trace))| {
            let arena = SCRATCH.take().unwrap_or_default();
            let mut playout = match &trunk {
                Some(trunk) => Playout { world: trunk.world.fork_into(arena), progress: trunk.progress.clone() },
                None => self.start(index, arena),
            };
            self.act(&mut playout, index, shared_actions..trial.sequences.length(index));
            *ending = self.finish(playout, motions, trace);
        });
        played.finish(trial)
    }

    fn start(&self, index: usize, arena: Arena) -> Playout {
        let trial = self.trial;
        let tracks = trial.start.tracks().filter(|_| trial.shares());
        let world = Rehearsal::start(trial.start, |thing| trial.velocity(index, thing), tracks, arena);
        let ending =
            Ending { position: world.actor().position, closest: NOWHERE, reached: NOBODY, ..Ending::default() };
        let action = trial.start.situation.last_action;
        let progress =
            Progress { ending, trace: Vec::new(), action, earlier_action: action, earlier_poses: Vec::new() };
        Playout { world, progress }
    }

    /// Judges the moment before each step of some of a sequence's actions, and takes that step, until there is a verdict.
    fn act(&self, playout: &mut Playout, sequence: usize, actions: Range<usize>) {
        for action in actions.map(|index| self.trial.sequences.action(sequence, index)) {
            for _ in 0..self.trial.premise.timing.steps_per_action {
                if !self.take_in(playout, false) {
                    return;
                }
                let Playout { world, progress } = playout;
                if self.is_swept {
                    progress.earlier_poses.clear();
                    progress.earlier_poses.extend((0..world.balls.len()).map(|thing| Pose::of(world, thing)));
                }
                if !world.step(action) {
                    progress.ending.reached = BROKEN;
                    return;
                }
                progress.ending.steps += 1;
                progress.earlier_action = progress.action.replace(action);
            }
        }
    }

    /// Traces and judges the moment, unless the playout is over. Says whether it goes on.
    fn take_in(&self, playout: &mut Playout, is_last: bool) -> bool {
        let Playout { world, progress } = playout;
        if progress.ending.reached != NOBODY {
            return false;
        }
        if self.trial.trace_every.is_some_and(|every| progress.ending.steps.is_multiple_of(every)) {
            progress.trace.extend(self.stepped.iter().map(|thing| world.balls[*thing].position.to_array()));
        }
        progress.ending = judge(&self.trial.premise.goal, world, progress, is_last);
        progress.ending.reached == NOBODY
    }

    fn finish(&self, mut playout: Playout, motions: &mut [Motion], trace: &mut [[f32; 3]]) -> Ending {
        self.take_in(&mut playout, true);
        let Playout { world, progress } = playout;
        trace[..progress.trace.len()].copy_from_slice(&progress.trace);
        for (motion, thing) in motions.iter_mut().zip(&self.stepped) {
            *motion = world.motion(*thing);
        }
        // A pipeline that has panicked, or has met numbers that are not finite, is not used again.
        if progress.ending.reached != BROKEN {
            SCRATCH.set(Some(world.into_arena()));
        }
        progress.ending
    }
}
