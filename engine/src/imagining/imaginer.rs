//! One agent's cycle of perception, mental simulation and selection (ORPHEUS, figure 1).

use super::observer::Observer;
use super::world_model::WorldModel;
use crate::things::Things;
use glam::Vec3;
use mindseye_imagination::{Action, Answer, Experience, Groups, MentalImage, Model, Question, Rehearsal};
use mindseye_mind::Mind;
use mindseye_scenario::Knowledge;
use mindseye_types::{Invalid, Purpose, Stream};
use std::collections::VecDeque;

/// Trajectories have a frame at each action, and about this many seconds apart within it.
const FRAME_SECONDS: f64 = 0.1;

/// A question that is being worked on. With the world model and the experience, which wait for the answer, it can be asked again.
#[derive(Clone, Debug)]
pub struct Asked {
    pub tick: u64,
    pub quest: u16,
    /// The actions that the agent had in hand.
    pub current: Vec<Action>,
    /// A thing that the committed actions will take out of the world. The question is about what to do after that.
    pub spoken_for: Option<u32>,
}

#[derive(Default)]
pub struct Imaginer {
    pub row: usize,
    /// From the current one on.
    pub actions: VecDeque<Action>,
    /// As it stood at the last question.
    pub model: WorldModel,
    /// The actions since then.
    pub done: Vec<Action>,
    pub experience: Experience,
    pub asked: Option<Asked>,
    /// The last answer. After the tick of its arrival it is kept only to be shown.
    pub answer: Option<Answer>,
}

/// Where nothing reacts to the actor, no world has to be built. The actor is left where it was.
fn drifted(before: &MentalImage, seconds: f32) -> MentalImage {
    let mut after = before.clone();
    for thing in after.things.iter_mut().filter(|thing| thing.model == Model::Drift) {
        thing.position = (Vec3::from(thing.position) + Vec3::from(thing.velocity) * seconds).into();
    }
    after
}

impl Imaginer {
    pub fn new(row: usize) -> Self {
        Self { row, ..Self::default() }
    }

    pub fn finish_action(&mut self) {
        let action = self.actions.pop_front().unwrap_or(Action::REST);
        if !self.model.beliefs.is_empty() {
            self.done.push(action);
        }
    }

    /// Ends its train of thought. What it has learned about models stays.
    pub fn rest(&mut self) {
        *self = Self { experience: std::mem::take(&mut self.experience), ..Self::new(self.row) };
    }

    /// Its world model, with the models that have predicted best.
    pub fn image(&self, things: &Things) -> MentalImage {
        let mut image = self.model.image(things);
        things.kind(self.row).imagination.pool.assign(&self.experience, &mut image);
        image
    }

    /// An earlier image, played through the actions since. `None` if that broke down.
    fn carry_forward(&self, things: &Things, before: &MentalImage) -> Result<Option<MentalImage>, Invalid> {
        if before.things[1..].iter().all(|thing| matches!(thing.model, Model::Fixed | Model::Drift)) {
            let seconds = things.scenario.rate.seconds(things.kind(self.row).imagination.every) as f32;
            return Ok(Some(drifted(before, seconds * self.done.len() as f32)));
        }
        let mut rehearsal = Rehearsal::new(before.clone(), things.scenario.rate.seconds(1) as f32)?;
        let is_sound = rehearsal.act(&self.done, things.kind(self.row).imagination.every as u32);
        Ok(is_sound.then(|| rehearsal.image()))
    }

    /// Takes a new image, and judges its models by that.
    pub fn observe(&mut self, observer: Observer<'_>, mind: &Mind) -> Result<(), Invalid> {
        let things = observer.things;
        let spec = &things.kind(self.row).imagination;
        let before = (!self.done.is_empty()).then(|| self.image(things));
        self.model = match (spec.knowledge, &before) {
            (Knowledge::All, _) => observer.truth(),
            (Knowledge::Beliefs, None) => observer.beliefs(mind, &self.model, None),
            (Knowledge::Beliefs, Some(before)) => {
                observer.beliefs(mind, &self.model, self.carry_forward(things, before)?.as_ref())
            }
        };
        if let Some(before) = before.filter(|_| !spec.candidate_names.is_empty()) {
            spec.pool.observe(&mut self.experience, &before, &self.done, spec.timing, &self.model.image(things))?;
        }
        self.done.clear();
        Ok(())
    }

    /// Observes, judges its actions by what it finds, and asks again. Says whether it dropped the actions.
    pub fn reconsider(&mut self, observer: Observer<'_>, mind: &Mind, quest: u16, tick: u64) -> Result<bool, Invalid> {
        let kind = observer.things.kind(self.row);
        let spec = &kind.imagination;
        self.observe(observer, mind)?;
        let now = self.model.image(observer.things);
        let is_dropped = !self.actions.is_empty()
            && self.answer.as_ref().is_some_and(|answer| answer.is_overtaken_by(&now, spec.tolerance));
        if is_dropped {
            self.actions.clear();
        }
        let is_about_to_remove =
            kind.quests[usize::from(quest)].removes && (1..=spec.latency).contains(&self.actions.len());
        let reached = self.answer.as_ref().and_then(|answer| answer.outcome.as_ref()?.reached);
        let current = self.actions.iter().copied().collect();
        self.asked = Some(Asked { tick, quest, current, spoken_for: reached.filter(|_| is_about_to_remove) });
        Ok(is_dropped)
    }

    /// What it has `asked`, as the imagination takes it.
    pub fn question(&self, asked: &Asked, things: &Things, seed: u64) -> Question {
        let kind = things.kind(self.row);
        let spec = &kind.imagination;
        let goal = kind.quests[usize::from(asked.quest)].goal.clone();
        let seed = Stream::new(seed, self.row as u64, asked.tick, Purpose::Imagine).bits();
        let mut question = Question::new(self.image(things), goal, spec.timing, spec.search, seed);
        for thing in question.image.things.iter_mut().filter(|thing| Some(thing.id) == asked.spoken_for) {
            thing.groups = Groups::NONE;
        }
        question.current.clone_from(&asked.current);
        question.tuning = spec.tuning;
        question.committed = spec.latency;
        let is_apt =
            |steps: &u64| spec.every.is_multiple_of(*steps) && things.scenario.rate.seconds(*steps) >= FRAME_SECONDS;
        question.trace_every = (1..spec.every).find(is_apt).unwrap_or(spec.every) as u32;
        question
    }
}
