//! The playouts from one image, a rehearsal each.

use super::judge::judge;
use crate::outcome::{Outcome, Verdict};
use crate::playouts::{Playouts, Progress};
use crate::rehearsal::Rehearsal;
use mindseye_motion::{Action, Arena};
use std::sync::OnceLock;

pub struct Job {
    playouts: Playouts,
    /// The actions with which all sequences start are played once, and each playout forks from there.
    shared_actions: usize,
    trunk: OnceLock<Playout>,
}

/// A playout in mid-course.
struct Playout {
    world: Rehearsal,
    progress: Progress,
}

impl Job {
    pub fn new(playouts: Playouts) -> Self {
        let can_share = playouts.count() > 1 && !playouts.varies();
        let shared_actions = if can_share { playouts.sequences.common_start() } else { 0 };
        Self { playouts, shared_actions, trunk: OnceLock::new() }
    }

    /// `scratch` holds the worker's last arena, whose memory is used again.
    pub fn play(&self, index: usize, scratch: &mut Option<Arena>) -> Outcome {
        let (shared, rest) = self.playouts.sequences.get(index).split_at(self.shared_actions);
        let arena = scratch.take().unwrap_or_default();
        let mut playout = if shared.is_empty() {
            self.start(index, arena)
        } else {
            let trunk = self.trunk.get_or_init(|| {
                let mut trunk = self.start(index, Arena::default());
                self.act(&mut trunk, shared);
                trunk
            });
            Playout { world: trunk.world.fork_into(arena), progress: trunk.progress.clone() }
        };
        self.act(&mut playout, rest);

        let Playout { world, mut progress } = playout;
        if progress.verdict == Verdict::Unmet {
            judge(&self.playouts, &world, &mut progress);
        }
        // A pipeline that has panicked, or has met numbers that are not finite, is not used again.
        if progress.verdict != Verdict::Invalid {
            *scratch = Some(world.into_arena());
        }
        self.playouts.outcome(index, progress)
    }

    fn start(&self, index: usize, arena: Arena) -> Playout {
        let premise = &self.playouts.premise;
        let velocity = |thing: usize| self.playouts.velocity(index, thing);
        let world = Rehearsal::start(&premise.image, velocity, premise.timing.step_seconds, arena);
        let progress = Progress {
            verdict: Verdict::Unmet,
            reached: None,
            steps: 0,
            closest: f32::INFINITY,
            cost: 0.0,
            position: world.actor().position,
            trace: Vec::new(),
        };
        Playout { world, progress }
    }

    /// Judges the moment before each step of `actions`, and takes that step, until there is a verdict.
    fn act(&self, playout: &mut Playout, actions: &[Action]) {
        let Playout { world, progress } = playout;
        let timing = self.playouts.premise.timing;
        if progress.verdict != Verdict::Unmet {
            return;
        }
        for action in actions {
            for _ in 0..timing.steps_per_action {
                let cost_per_second = judge(&self.playouts, world, progress);
                if progress.verdict != Verdict::Unmet {
                    return;
                }
                progress.cost += cost_per_second * timing.step_seconds;
                if !world.step(*action) {
                    progress.verdict = Verdict::Invalid;
                    return;
                }
                progress.steps += 1;
            }
        }
    }
}
