//! Deciding by playouts: sequences are drawn in rounds, screened by sketches, and the best confirmed by physics.

mod direct;
mod question;
mod sampling;

pub use question::{Answer, Method, Question, Search};

use crate::imagination::Tiers;
use crate::playouts::{Premise, Sequences};
use crate::{Action, Error, Outcome, Playouts, Verdict};
use mindseye_shaders::DeviceExt;
use mindseye_types::{Invalid, Purpose, Stream};
use rayon::prelude::*;
use sampling::Odds;
use std::sync::Arc;

/// The cross-entropy method refits its odds to the best one in this many.
const ELITE: usize = 10;
/// How often an action of a fresh sequence repeats the one before. Independent ones would seldom wait, or run far.
const PERSISTENCE: f32 = 0.5;

/// A checked question, while it is being answered.
pub struct Deliberation {
    premise: Arc<Premise>,
    search: Search,
    /// The plan that it has, made up with rests to the actions that are committed.
    current: Vec<Action>,
    committed: usize,
    trace_every: u32,
    random: Stream,
    odds: Odds,
    /// The best sequences so far, best first. No two do the same up to their ends.
    shortlist: Vec<(Vec<Action>, Outcome)>,
}

impl Deliberation {
    pub fn new(question: Question) -> Result<Self, Invalid> {
        question.validate()?;
        let Question { image, goal, timing, search, mut current, committed, seed, trace_every } = question;
        let premise = Premise::new(image, goal, timing, search.playouts, search.actions)?;
        premise.check_trace(search.confirm.min(search.playouts), trace_every)?;
        current.resize(current.len().clamp(committed, search.actions), Action::REST);
        Ok(Self {
            premise: premise.into(),
            random: Stream::new(seed, 0, 0, Purpose::Imagine),
            odds: Odds::around(&current, search.actions),
            shortlist: Vec::new(),
            search,
            current,
            committed,
            trace_every,
        })
    }

    fn rounds(&self) -> usize {
        if self.search.method == Method::CrossEntropy { self.search.rounds.min(self.search.playouts) } else { 1 }
    }

    /// The playouts of one round. Those of all rounds add up to the budget.
    fn draw(&mut self, round: usize) -> Playouts {
        let Search { method, playouts, actions, shortest, .. } = self.search;
        let count = (playouts * (round + 1)).div_ceil(self.rounds()) - (playouts * round).div_ceil(self.rounds());
        let (mut sequences, committed) = (Sequences::default(), &self.current[..self.committed]);
        if method == Method::Direct {
            sequences.push(direct::head_for_the_nearest(&self.premise, committed));
            return Playouts::from_premise(self.premise.clone(), sequences);
        }
        if round == 0 && self.current.len() > committed.len() {
            // One more action lets a plan that has slipped by a moment still arrive.
            sequences.push(self.current.iter().copied().chain([Action::REST]).take(actions));
        }
        let (cold, shortest) = (Odds::around(&[], actions), shortest.clamp(committed.len() + 1, actions));
        while sequences.count() < count {
            let random = &mut self.random;
            if method == Method::Random {
                let length = shortest + random.below(actions + 1 - shortest);
                sequences.push(
                    committed.iter().copied().chain((committed.len()..length).map(|_| sampling::uniform(random))),
                );
            } else {
                // Half of the first round ignores the last plan, so that a better idea has a chance.
                let is_cold = round == 0 && sequences.count() % 2 == 1;
                let (odds, persistence) = if is_cold { (&cold, PERSISTENCE) } else { (&self.odds, 0.0) };
                sequences.push(committed.iter().copied().chain(odds.draw(committed.len(), persistence, random)));
            }
        }
        Playouts::from_premise(self.premise.clone(), sequences)
    }

    /// The actions that a playout got to.
    fn used<'a>(&self, sequence: &'a [Action], outcome: &Outcome) -> &'a [Action] {
        let steps = (outcome.seconds / self.premise.timing.step_seconds).round() as u32;
        &sequence[..(steps.div_ceil(self.premise.timing.steps_per_action) as usize).min(sequence.len())]
    }

    fn learn(&mut self, playouts: &Playouts, outcomes: &[Outcome]) {
        // The sorts are stable, so the current plan wins a tie.
        let mut order: Vec<(f32, usize)> = outcomes.iter().map(Outcome::score).zip(0..).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let ranked = || order.iter().map(|(_, index)| (playouts.sequences.get(*index), &outcomes[*index]));
        let elite: Vec<&[Action]> = ranked()
            .take((outcomes.len() / ELITE).max(2))
            .map(|(sequence, outcome)| self.used(sequence, outcome))
            .collect();
        self.odds.refit(&elite);
        let mut added = 0;
        for (sequence, outcome) in ranked() {
            if added == self.search.confirm {
                break;
            }
            if !self.shortlist.iter().any(|(known, its)| self.used(known, its) == self.used(sequence, outcome)) {
                self.shortlist.push((sequence.to_vec(), outcome.clone()));
                added += 1;
            }
        }
        self.shortlist.sort_by(|a, b| b.1.score().total_cmp(&a.1.score()));
        self.shortlist.truncate(self.search.confirm);
    }

    fn is_worth_doing(&self, outcome: &Outcome) -> bool {
        match (self.search.method, outcome.verdict) {
            (_, Verdict::Met) => true,
            (Method::Random, _) | (_, Verdict::Invalid) => false,
            // With nothing to aim at and nothing to avoid, any sequence is as good as a rest.
            _ => outcome.closest.is_finite() || self.premise.goal.terms.len() > 1 || self.premise.goal.judge.is_some(),
        }
    }

    fn finalists(&self) -> Playouts {
        let mut sequences = Sequences::default();
        let worthy = self.shortlist.iter().filter(|(_, outcome)| self.is_worth_doing(outcome));
        worthy.for_each(|(sequence, _)| sequences.push(sequence.iter().copied()));
        Playouts { trace_every: Some(self.trace_every), ..Playouts::from_premise(self.premise.clone(), sequences) }
    }

    fn answer(self, finalists: &Playouts, mut outcomes: Vec<Outcome>) -> Answer {
        let winner = Outcome::best(&outcomes).filter(|index| self.is_worth_doing(&outcomes[*index]));
        let actions = winner.map_or(&[][..], |index| self.used(finalists.sequences.get(index), &outcomes[index]));
        Answer {
            actions: actions.iter().skip(self.committed).copied().collect(),
            outcome: winner.map(|index| outcomes.remove(index)),
            runners_up: outcomes,
            playouts: if self.search.method == Method::Direct { 0 } else { self.search.playouts },
            latency: self.committed as f32 * self.premise.timing.action_seconds(),
        }
    }
}

/// Each round of all questions is one batch.
pub fn answer(tiers: &Tiers, mut all: Vec<Deliberation>) -> Result<Vec<Answer>, Error> {
    for round in 0..all.iter().map(Deliberation::rounds).max().unwrap_or(0) {
        let mut open: Vec<&mut Deliberation> = all.iter_mut().filter(|it| round < it.rounds()).collect();
        let batch: Vec<Playouts> = tiers.device.install(|| open.par_iter_mut().map(|it| it.draw(round)).collect());
        let outcomes = tiers.play(&batch)?;
        let rounds = open.par_iter_mut().zip(&batch).zip(&outcomes);
        tiers.device.install(|| rounds.for_each(|((it, playouts), outcomes)| it.learn(playouts, outcomes)));
    }
    let finalists: Vec<Playouts> = all.iter().map(Deliberation::finalists).collect();
    let confirmed = all.into_iter().zip(&finalists).zip(tiers.physics(&finalists)?);
    Ok(confirmed.map(|((it, finalists), outcomes)| it.answer(finalists, outcomes)).collect())
}
