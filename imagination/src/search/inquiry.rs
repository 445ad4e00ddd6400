//! The search for one plan, in mid-course.

use super::settings::{Method, Risk, Search, Tuning};
use crate::premise::Premise;
use crate::sequences::Sequences;
use crate::start::{Situation, Start};
use crate::timing::MAX_SEQUENCES;
use crate::trial::Trial;
use mindseye_motion::lanes::WIDTH;
use mindseye_motion::{Action, Drive, nearest_action};
use mindseye_shaders::sketch::{self, KEPT_PLANS, Slot};
use mindseye_types::{Invalid, Stream, check};
use std::sync::Arc;

/// The elite are the best plans, and the worst worlds are the worst samples: one in this many.
const TENTH: usize = 10;

pub struct Inquiry {
    pub(super) premise: Arc<Premise>,
    /// One for each sample.
    pub(super) worlds: Vec<Start>,
    /// Without its places in the device's buffers.
    pub(super) record: sketch::Search,
    /// Those that draw plans, without the last.
    pub(super) rounds: u32,
    /// By action.
    pub(super) slots: Vec<Slot>,
    pub best: Vec<Action>,
}

impl Inquiry {
    /// It starts around `last_plan`, and keeps its first `committed` actions. Plain rest always competes.
    pub fn new(
        premise: &Arc<Premise>,
        situation: Situation,
        search: &Search,
        tuning: &Tuning,
        last_plan: &[Action],
        committed: usize,
        random: &mut Stream,
    ) -> Result<Self, Invalid> {
        let rounds = search.rounds.min(search.playouts);
        let plans = search.playouts.div_ceil(rounds).max(KEPT_PLANS as usize + 1);
        let all = plans * tuning.samples;
        let problem = format_args!("times the playouts of a round come to {all}; the limit is {MAX_SEQUENCES}");
        check::that(all <= MAX_SEQUENCES, "samples", problem)?;
        let steps = premise.timing.steps_for(plans, search.actions)?;

        let record = sketch::Search {
            seed: random.bits() as u32,
            plans: plans as u32,
            actions: search.actions as u32,
            committed: committed as u32,
            samples: tuning.samples as u32,
            worst: if tuning.risk == Risk::Mean { tuning.samples } else { tuning.samples.div_ceil(TENTH) } as u32,
            elite: (plans / TENTH).max(2) as u32,
            is_mppi: (search.method == Method::Mppi).into(),
            temperature: tuning.temperature.unwrap_or(0.0),
            has_aim: premise.goal.aim().is_some().into(),
            steps,
            step_seconds: premise.timing.step_seconds,
            ..sketch::Search::default()
        };
        let situations = match tuning.samples {
            1 => vec![situation],
            samples => (0..samples).map(|_| situation.sample(random)).collect(),
        };

        let gait = &premise.cast.gait;
        let has_third = gait.drive == Drive::Flyer || (gait.drive == Drive::Walker && gait.jump_speed > 0.0);
        let spread = [tuning.spread, tuning.spread, if has_third { tuning.spread } else { 0.0 }, 0.0];
        let slot = |index: usize| {
            let [forward, left, up] = last_plan.get(index).or(last_plan.last()).copied().unwrap_or_default().controls();
            Slot { mean: [forward, left, up, 0.0], spread }
        };
        let mut best = last_plan[..committed].to_vec();
        best.resize(search.actions, Action::REST);
        Ok(Self {
            premise: premise.clone(),
            worlds: situations.into_iter().map(|situation| Start::new(&premise.cast, situation, steps)).collect(),
            record,
            rounds: rounds as u32,
            slots: (0..search.actions).map(slot).collect(),
            best,
        })
    }

    pub(super) fn is_done(&self) -> bool {
        self.record.rounds_done > self.rounds
    }

    /// The most plans that a round plays.
    pub(super) fn plans_in(&self, round: u32) -> u32 {
        if round < self.rounds { self.record.plans } else { KEPT_PLANS }
    }

    /// That of the best plan.
    pub fn loss(&self) -> f32 {
        self.record.least_loss
    }

    /// About the nanoseconds that one thread takes for it.
    pub fn sketching_time(&self) -> usize {
        let sequences = Sequences::of(&self.best, self.best.len());
        let vectors = (self.record.plans as usize).div_ceil(WIDTH);
        let one_vector = Trial::new(&self.premise, &self.worlds[0], sequences).sketching_time();
        one_vector * vectors * self.worlds.len() * self.rounds as usize
    }

    /// Takes over what the device found.
    pub(super) fn settle(&mut self, found: &sketch::Search, best_actions: &[[f32; 4]]) {
        self.record.rounds_done = found.rounds_done;
        self.record.least_loss = found.least_loss;
        for (action, &[forward, left, up, _]) in self.best.iter_mut().zip(best_actions) {
            *action = nearest_action([forward, left, up]);
        }
    }
}
