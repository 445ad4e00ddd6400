//! One agent's cycle of perception, mental simulation and selection (ORPHEUS, figure 1).

use super::scene::{Scene, Setting};
use crate::bodies::Columns;
use crate::scenario::{Knowledge, Scenario};
use mindseye_imagination::{Action, Answer, Experience, Groups, MentalImage, Question, Rehearsal};
use mindseye_mind::Mind;
use mindseye_types::{Invalid, Purpose, Stream};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// Trajectories have a frame at each action, and about this many seconds apart within it.
const FRAME_SECONDS: f64 = 0.1;

/// A question that is being worked on. With the scene and the experience, which wait for the answer, it can be asked again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asked {
    pub tick: u64,
    pub quest: u16,
    current: Vec<Action>,
    /// A thing that the committed actions will take out of the world. The question is about what to do after that.
    spoken_for: Option<u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Imaginer {
    pub row: usize,
    /// The actions from the current one on.
    pub plan: VecDeque<Action>,
    /// As it stood at the last question, and the actions since.
    pub scene: Scene,
    done: Vec<Action>,
    pub experience: Experience,
    pub asked: Option<Asked>,
    /// The last answer. After the tick of its arrival it is kept only to be shown.
    #[serde(skip)]
    pub answer: Option<Answer>,
}

impl Imaginer {
    pub fn new(row: usize) -> Self {
        Self { row, ..Self::default() }
    }

    /// Whether all that a saved one refers to is there.
    pub fn fits(&self, scenario: &Scenario, state: &Columns, tick: u64) -> bool {
        let (figures, quests) = (&self.scene.figures, &state.kind(scenario, self.row).quests);
        let was_asked =
            |asked: &Asked| usize::from(asked.quest) < quests.len() && asked.tick <= tick && !figures.is_empty();
        figures.iter().all(|figure| figure.row < state.kinds.len())
            && figures.first().is_none_or(|own| own.row == self.row)
            && self.asked.as_ref().is_none_or(was_asked)
    }

    pub fn finish_action(&mut self) {
        let action = self.plan.pop_front().unwrap_or(Action::REST);
        self.done.extend((!self.scene.figures.is_empty()).then_some(action));
    }

    /// Ends its train of thought. What it has learned about models stays.
    pub fn rest(&mut self) {
        *self = Self { experience: std::mem::take(&mut self.experience), ..Self::new(self.row) };
    }

    /// Its scene with the models that have predicted best.
    pub fn image(&self, scenario: &Scenario, state: &Columns) -> MentalImage {
        let mut image = self.scene.image(scenario, state);
        state.kind(scenario, self.row).imagining.pool.assign(&self.experience, &mut image);
        image
    }

    /// Takes a new image, judges its models and its plan by that, and asks again. Says whether it dropped the plan.
    pub fn reconsider(&mut self, setting: Setting<'_>, mind: &Mind, quest: u16, tick: u64) -> Result<bool, Invalid> {
        let Setting { scenario, state, .. } = setting;
        let imagining = &state.kind(scenario, self.row).imagining;
        let before = (!self.done.is_empty()).then(|| self.image(scenario, state));
        self.scene = match imagining.knowledge {
            Knowledge::All => setting.truth(),
            Knowledge::Beliefs => {
                let start = |image: &MentalImage| Rehearsal::new(image.clone(), scenario.rate.seconds(1) as f32);
                let mut world = before.as_ref().map(start).transpose()?;
                let is_sound = world.as_mut().is_some_and(|world| world.act(&self.done, imagining.every as u32));
                setting.beliefs(mind, &self.scene, world.filter(|_| is_sound).map(|world| world.image()).as_ref())
            }
        };
        let now = self.scene.image(scenario, state);
        if let Some(before) = before.filter(|_| !imagining.candidate_names.is_empty()) {
            imagining.pool.observe(&mut self.experience, &before, &self.done, imagining.timing, &now)?;
        }
        let is_overtaken = |answer: &Answer| answer.is_overtaken_by(&now, imagining.tolerance);
        let is_dropped = !self.plan.is_empty() && self.answer.as_ref().is_some_and(is_overtaken);
        if is_dropped {
            self.plan.clear();
        }
        self.done.clear();
        let removes = state.kind(scenario, self.row).quests[usize::from(quest)].removes;
        let is_about_to = removes && (1..=imagining.latency).contains(&self.plan.len());
        let spoken_for =
            self.answer.as_ref().and_then(|answer| answer.outcome.as_ref()?.reached).filter(|_| is_about_to);
        self.asked = Some(Asked { tick, quest, current: self.plan.iter().copied().collect(), spoken_for });
        Ok(is_dropped)
    }

    /// The question that it is waiting on, and the tick at which the answer is due.
    pub fn question(&self, scenario: &Scenario, state: &Columns, seed: u64) -> Option<(u64, Question)> {
        let (Asked { tick, quest, current, spoken_for }, kind) = (self.asked.as_ref()?, state.kind(scenario, self.row));
        let (goal, imagining) = (kind.quests[usize::from(*quest)].goal.clone(), &kind.imagining);
        let seed = Stream::new(seed, self.row as u64, *tick, Purpose::Imagine).bits();
        let mut question = Question::new(self.image(scenario, state), goal, imagining.timing, imagining.search, seed);
        question
            .image
            .things
            .iter_mut()
            .filter(|thing| Some(thing.id) == *spoken_for)
            .for_each(|it| it.groups = Groups::NONE);
        (question.current, question.committed) = (current.clone(), imagining.latency);
        let is_apt =
            |steps: &u64| imagining.every.is_multiple_of(*steps) && scenario.rate.seconds(*steps) >= FRAME_SECONDS;
        question.trace_every = (1..imagining.every).find(is_apt).unwrap_or(imagining.every) as u32;
        Some((tick + imagining.latency as u64 * imagining.every, question))
    }
}
