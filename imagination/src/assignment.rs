//! Which model each thing gets: the one whose past predictions had the least mean absolute deviation.

use crate::groups::Groups;
use crate::image::{MentalImage, Thing};
use crate::models::{Learned, Model};
use crate::rehearsal::Rehearsal;
use crate::timing::Timing;
use mindseye_motion::Action;
use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A model that may explain the things that have one of the labels `of`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate {
    /// The things that it competes for.
    pub of: Groups,
    /// A learned model goes on learning from all of those things.
    pub model: Model,
    /// What a thing [heeds](Thing::heeds) under this model.
    pub heeds: Groups,
}

impl Candidate {
    /// A candidate under which things heed the actor.
    pub fn new(of: Groups, model: Model) -> Self {
        Self { of, model, heeds: Groups::ACTOR }
    }
}

/// A mean that gives less weight to older samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Mean {
    value: f32,
    weight: f32,
}

impl Mean {
    fn add(&mut self, sample: f32) {
        self.weight += 1.0;
        self.value += (sample - self.value) / self.weight;
    }
}

/// A prediction that is further off than this, or that broke down, counts as being this far off.
const WORST: f32 = 1e3;
/// A thing's record is dropped once its weight has faded to this.
const FORGOTTEN: f32 = 0.01;
/// A candidate's record over all things counts as this many predictions of each. So a thing that was seen only briefly, or
/// long ago, is taken to be like the others.
const PRIOR_WEIGHT: f32 = 5.0;
/// Smaller deviations are rounding errors.
const EXACT: f32 = 1e-6;

/// What one agent has found out about the models of a [`Pool`]. It is plain data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Experience {
    /// By thing and candidate.
    deviations: BTreeMap<(u32, usize), Mean>,
    /// By candidate, over all things.
    overall: BTreeMap<usize, Mean>,
    learned: BTreeMap<usize, Arc<Learned>>,
}

impl Experience {
    /// The mean absolute deviation, in metres, of one candidate's predictions for one thing. `None` if it has made none.
    pub fn deviation(&self, id: u32, candidate: usize) -> Option<f32> {
        self.deviations.get(&(id, candidate)).map(|mean| mean.value)
    }

    fn fade(&mut self, factor: f32) {
        for mean in self.deviations.values_mut().chain(self.overall.values_mut()) {
            mean.weight *= factor;
        }
        self.deviations.retain(|_, mean| mean.weight > FORGOTTEN);
    }

    fn add_miss(&mut self, id: u32, candidate: usize, metres: f32) {
        self.deviations.entry((id, candidate)).or_default().add(metres);
        self.overall.entry(candidate).or_default().add(metres);
    }
}

/// A thing that was perceived at both ends of an interval.
struct Observation<'a> {
    /// In the earlier image.
    index: usize,
    before: &'a Thing,
    after: &'a Thing,
}

fn observations<'a>(before: &'a MentalImage, after: &'a MentalImage) -> Vec<Observation<'a>> {
    let mut observations = Vec::new();
    for (index, before) in before.things.iter().enumerate() {
        if let Some(after) = after.thing(before.id)
            && before.uncertainty == 0.0
            && after.uncertainty == 0.0
        {
            observations.push(Observation { index, before, after });
        }
    }
    observations
}

/// The models that an agent has to choose from. Many agents can share one, each with its own [`Experience`].
#[derive(Clone, Debug)]
pub struct Pool {
    candidates: Vec<Candidate>,
    memory_seconds: f32,
}

impl Pool {
    /// The weight of a past prediction falls to 37% in `memory_seconds`, so that a thing that changes is judged anew.
    pub fn new(candidates: Vec<Candidate>, memory_seconds: f32) -> Result<Self, Invalid> {
        check::positive("memory_seconds", &[memory_seconds])?;
        for (index, Candidate { model, .. }) in candidates.iter().enumerate() {
            let is_free = check::that(!matches!(model, Model::Actor(_)), "model", "cannot be the actor's");
            is_free.and(model.validate()).map_err(|error| error.within(format_args!("candidates[{index}]")))?;
        }
        Ok(Self { candidates, memory_seconds })
    }

    /// The indices of the candidates that compete for a thing.
    pub fn rivals(&self, thing: &Thing) -> impl Iterator<Item = usize> + Clone {
        (0..self.candidates.len()).filter(|index| !thing.is_actor() && thing.groups.any_of(self.candidates[*index].of))
    }

    /// The index of the candidate that has predicted a thing, and to a lesser degree all things, best; of equals, the first.
    pub fn choice(&self, experience: &Experience, thing: &Thing) -> Option<usize> {
        let deviation = |index: &usize| {
            let own = experience.deviations.get(&(thing.id, *index)).copied().unwrap_or_default();
            let overall = experience.overall.get(index).map_or(0.0, |mean| mean.value);
            // A geometric mean, as in a likelihood whose scale is unknown: one prediction that is exact can outweigh the prior.
            (own.value.max(EXACT).ln() * own.weight + overall.max(EXACT).ln() * PRIOR_WEIGHT)
                / (own.weight + PRIOR_WEIGHT)
        };
        self.rivals(thing).min_by(|a, b| deviation(a).total_cmp(&deviation(b)))
    }

    /// Gives a thing a candidate's model, as far as it has been learned.
    fn give(&self, experience: &Experience, candidate: usize, thing: &mut Thing) {
        thing.model = match experience.learned.get(&candidate) {
            Some(learned) => Model::Learned(learned.clone()),
            None => self.candidates[candidate].model.clone(),
        };
        thing.heeds = self.candidates[candidate].heeds;
    }

    /// Gives each thing its [`choice`](Self::choice). Things that no candidate is for keep their models.
    pub fn assign(&self, experience: &Experience, image: &mut MentalImage) {
        for thing in &mut image.things {
            if let Some(candidate) = self.choice(experience, thing) {
                self.give(experience, candidate, thing);
            }
        }
    }

    /// Has every candidate predict `after` from `before` and the actions in between, and then lets the learners learn.
    /// Only things that were perceived at both times count: those without uncertainty.
    pub fn observe(
        &self,
        experience: &mut Experience,
        before: &MentalImage,
        actions: &[Action],
        timing: Timing,
        after: &MentalImage,
    ) -> Result<(), Invalid> {
        timing.validate(actions.len())?;
        before.validate().map_err(|error| error.within("before"))?;
        after.validate().map_err(|error| error.within("after"))?;
        let seconds = timing.action_seconds() * actions.len() as f32;
        experience.fade((-seconds / self.memory_seconds).exp());

        let observations = observations(before, after);
        let rounds = observations.iter().map(|seen| self.rivals(seen.before).count()).max().unwrap_or(0);
        // Where no thing has a choice, there is nothing to find out.
        if rounds > 1 {
            for round in 0..rounds {
                let mut world = Rehearsal::new(self.trial(experience, before, round), timing.step_seconds)?;
                let is_sound = world.act(actions, timing.steps_per_action);
                for seen in &observations {
                    let Some(candidate) = self.rivals(seen.before).nth(round) else { continue };
                    let miss = world.balls[seen.index].position.distance(seen.after.position.into());
                    experience.add_miss(seen.before.id, candidate, if is_sound { miss.min(WORST) } else { WORST });
                }
            }
        }
        for seen in &observations {
            self.teach(experience, seen, seconds);
        }
        Ok(())
    }

    /// The image in which every thing has its candidate number `round`, or its best if it has fewer.
    fn trial(&self, experience: &Experience, image: &MentalImage, round: usize) -> MentalImage {
        let mut trial = image.clone();
        for thing in &mut trial.things {
            let candidate = self.rivals(thing).nth(round).or_else(|| self.choice(experience, thing));
            if let Some(candidate) = candidate {
                self.give(experience, candidate, thing);
            }
        }
        trial
    }

    /// Shows an observation to every learner that competes for its thing.
    fn teach(&self, experience: &mut Experience, seen: &Observation<'_>, seconds: f32) {
        for candidate in self.rivals(seen.before) {
            if let Model::Learned(untrained) = &self.candidates[candidate].model {
                let learned = experience.learned.entry(candidate).or_insert_with(|| untrained.clone());
                Arc::make_mut(learned).learn(&seen.before.ball(), seen.after.velocity.into(), seconds);
            }
        }
    }
}
