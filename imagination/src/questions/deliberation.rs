//! The search for one question's answer.

use super::direct;
use super::question::{Answer, Question};
use super::sampling::{self, Odds};
use crate::outcome::{Outcome, Verdict};
use crate::playouts::Playouts;
use crate::premise::Premise;
use crate::search::{Inquiry, Method, Search};
use crate::sequences::SequenceList;
use crate::start::Start;
use crate::timing::check_trace;
use mindseye_motion::{Action, Drive};
use mindseye_types::{Invalid, Purpose, Stream};
use std::sync::Arc;

/// The cross-entropy method refits its odds to the best one in this many.
const ELITE: usize = 10;
/// How often an action of a fresh sequence repeats the one before. Independent ones would seldom wait, or run far.
const PERSISTENCE: f32 = 0.5;

/// A sequence that may go on to the physics tier, and how it did when it was screened.
struct Contender {
    actions: Vec<Action>,
    outcome: Outcome,
}

/// A checked question, while it is being answered.
pub struct Deliberation {
    premise: Arc<Premise>,
    start: Arc<Start>,
    search: Search,
    /// A search over continuous controls. Where there is one, it takes the place of the rounds here.
    pub inquiry: Option<Inquiry>,
    /// The plan that it has, made up with rests to the actions that are committed.
    current: Vec<Action>,
    committed: usize,
    trace_every: u32,
    random: Stream,
    odds: Odds,
    /// The best sequences so far, best first. No two do the same up to their ends.
    shortlist: Vec<Contender>,
}

impl Deliberation {
    pub fn new(question: Question) -> Result<Self, Invalid> {
        question.validate()?;
        let Question { image, goal, timing, search, tuning, mut current, committed, seed, trace_every } = question;
        let premise = Arc::new(Premise::new(image, goal, timing)?);
        let start = Start::of_image(&premise.cast, timing.steps_for(search.playouts, search.actions)?);
        check_trace(search.confirm.min(search.playouts) * premise.cast.labels.len(), start.steps, trace_every)?;
        current.resize(current.len().clamp(committed, search.actions), Action::REST);
        let mut random = Stream::new(seed, 0, 0, Purpose::Imagine);
        let has_twelve_actions = premise.cast.gait.drive == Drive::Walker && tuning.samples == 1;
        let is_continuous =
            search.method == Method::Mppi || (search.method == Method::CrossEntropy && !has_twelve_actions);
        let inquire =
            || Inquiry::new(&premise, start.situation.clone(), &search, &tuning, &current, committed, &mut random);
        Ok(Self {
            inquiry: is_continuous.then(inquire).transpose()?,
            premise,
            start: start.into(),
            random,
            odds: Odds::around(&current, search.actions),
            shortlist: Vec::new(),
            search,
            current,
            committed,
            trace_every,
        })
    }

    pub fn rounds(&self) -> usize {
        match self.search.method {
            _ if self.inquiry.is_some() => 0,
            Method::CrossEntropy => self.search.rounds.min(self.search.playouts),
            _ => 1,
        }
    }

    /// The playouts of one round. Those of all rounds add up to the budget.
    pub fn draw(&mut self, round: usize) -> Playouts {
        let drawn_before = |round: usize| (self.search.playouts * round).div_ceil(self.rounds());
        let count = drawn_before(round + 1) - drawn_before(round);
        let mut sequences = SequenceList::new(self.search.actions);
        if self.search.method == Method::Direct {
            sequences.push(direct::head_for_the_nearest(
                &self.premise,
                &self.current[..self.committed],
                self.search.actions,
            ));
            return Playouts::from_parts(&self.premise, &self.start, sequences);
        }
        if round == 0 && self.current.len() > self.committed {
            // One more action lets a plan that has slipped by a moment still arrive.
            sequences.push(self.current.iter().copied().chain([Action::REST]).take(self.search.actions));
        }
        if self.search.method == Method::Random {
            self.draw_uniformly(&mut sequences, count);
        } else {
            self.draw_from_odds(&mut sequences, count, round);
        }
        Playouts::from_parts(&self.premise, &self.start, sequences)
    }

    /// Makes `sequences` up to `count`, as ORPHEUS does.
    fn draw_uniformly(&mut self, sequences: &mut SequenceList, count: usize) {
        let max_length = self.search.actions;
        let min_length = self.search.shortest.clamp(self.committed + 1, max_length);
        while sequences.count() < count {
            let length = min_length + self.random.below(max_length + 1 - min_length);
            let drawn =
                (self.committed..length).map(|_| sampling::uniform(self.premise.cast.gait.drive, &mut self.random));
            sequences.push(self.current[..self.committed].iter().copied().chain(drawn));
        }
    }

    /// Makes `sequences` up to `count`, by the cross-entropy method.
    fn draw_from_odds(&mut self, sequences: &mut SequenceList, count: usize, round: usize) {
        let prior = Odds::around(&[], self.search.actions);
        while sequences.count() < count {
            // Half of the first round ignores the last plan, so that a better idea has a chance.
            let is_fresh = round == 0 && sequences.count() % 2 == 1;
            let odds = if is_fresh { &prior } else { &self.odds };
            let persistence = if is_fresh { PERSISTENCE } else { 0.0 };
            let drawn = odds.draw(self.committed, persistence, &mut self.random);
            sequences.push(self.current[..self.committed].iter().copied().chain(drawn));
        }
    }

    /// The actions that a playout got to.
    fn used<'a>(&self, sequence: &'a [Action], outcome: &Outcome) -> &'a [Action] {
        let steps = (outcome.seconds / self.premise.timing.step_seconds).round() as u32;
        &sequence[..(steps.div_ceil(self.premise.timing.steps_per_action) as usize).min(sequence.len())]
    }

    /// Takes in the outcomes of a round: the best of them refit the odds, and compete for the shortlist.
    pub fn learn(&mut self, playouts: &Playouts, outcomes: &[Outcome]) {
        // The sorts are stable, so the current plan wins a tie.
        let mut order: Vec<(usize, f32)> = outcomes.iter().map(Outcome::score).enumerate().collect();
        order.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let ranked = order.iter().map(|(index, _)| (playouts.sequences.get(*index), &outcomes[*index]));

        let elite = ranked.clone().take((outcomes.len() / ELITE).max(2));
        let elite: Vec<&[Action]> = elite.map(|(sequence, outcome)| self.used(sequence, outcome)).collect();
        self.odds.refit(&elite);

        let max_length = self.shortlist.len() + self.search.confirm;
        for (sequence, outcome) in ranked {
            if self.shortlist.len() == max_length {
                break;
            }
            let used = self.used(sequence, outcome);
            if !self.shortlist.iter().any(|known| self.used(&known.actions, &known.outcome) == used) {
                self.shortlist.push(Contender { actions: sequence.to_vec(), outcome: outcome.clone() });
            }
        }
        self.shortlist.sort_by(|a, b| b.outcome.score().total_cmp(&a.outcome.score()));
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

    /// What the physics tier is to confirm.
    pub fn finalists(&self) -> Playouts {
        let mut sequences = SequenceList::new(self.search.actions);
        for contender in &self.shortlist {
            if self.is_worth_doing(&contender.outcome) {
                sequences.push(contender.actions.iter().copied());
            }
        }
        if let Some(inquiry) = &self.inquiry {
            sequences.push(inquiry.best.iter().copied());
        }
        let mut finalists = Playouts::from_parts(&self.premise, &self.start, sequences);
        finalists.trace_every = Some(self.trace_every);
        finalists
    }

    /// `outcomes` are what the physics tier made of `finalists`.
    pub fn answer(self, finalists: &Playouts, mut outcomes: Vec<Outcome>) -> Answer {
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
