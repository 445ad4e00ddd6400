//! Which model each thing gets: the one whose past predictions had the least mean absolute deviation.

use crate::{Action, Groups, Learned, MentalImage, Model, Rehearsal, Thing, Timing};
use glam::Vec3A;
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

/// What one agent has found out about the models of a [`Pool`]. It is plain data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Experience {
    /// By thing and candidate.
    deviations: BTreeMap<(u32, usize), Mean>,
    /// By candidate, over all things: the record of one that has none of its own.
    overall: BTreeMap<usize, Mean>,
    learned: BTreeMap<usize, Arc<Learned>>,
}

impl Experience {
    /// The mean absolute deviation, in metres, of one candidate's predictions for one thing. `None` if it has made none.
    pub fn deviation(&self, id: u32, candidate: usize) -> Option<f32> {
        self.deviations.get(&(id, candidate)).map(|mean| mean.value)
    }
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

    /// The index of the candidate that has predicted a thing best; of equals, the first.
    pub fn choice(&self, experience: &Experience, thing: &Thing) -> Option<usize> {
        let deviation = |index: &usize| {
            let mean = experience.deviations.get(&(thing.id, *index)).or(experience.overall.get(index));
            mean.map_or(0.0, |mean| mean.value)
        };
        self.rivals(thing).min_by(|a, b| deviation(a).total_cmp(&deviation(b)))
    }

    fn give(&self, experience: &Experience, index: Option<usize>, thing: &mut Thing) {
        if let Some(index) = index {
            let Candidate { model, heeds, .. } = &self.candidates[index];
            let learned = experience.learned.get(&index).cloned();
            (thing.model, thing.heeds) = (learned.map_or_else(|| model.clone(), Model::Learned), *heeds);
        }
    }

    /// Gives each thing its [`choice`](Self::choice). Things that no candidate is for keep their models.
    pub fn assign(&self, experience: &Experience, image: &mut MentalImage) {
        image.things.iter_mut().for_each(|thing| self.give(experience, self.choice(experience, thing), thing));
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
        let fading = (-seconds / self.memory_seconds).exp();
        experience
            .deviations
            .values_mut()
            .chain(experience.overall.values_mut())
            .for_each(|mean| mean.weight *= fading);
        experience.deviations.retain(|_, mean| mean.weight > FORGOTTEN);
        let seen_twice = |(index, then): (usize, &Thing)| {
            let now = after.thing(then.id).filter(|now| then.uncertainty == 0.0 && now.uncertainty == 0.0)?;
            Some((index, Vec3A::from(now.position), Vec3A::from(now.velocity)))
        };
        let seen: Vec<_> = before.things.iter().enumerate().filter_map(seen_twice).collect();

        // In round n every thing is tried with its nth candidate.
        let rounds = seen.iter().map(|(index, ..)| self.rivals(&before.things[*index]).count()).max().unwrap_or(0);
        for round in (0..rounds).filter(|_| rounds > 1) {
            let mut trial = before.clone();
            for thing in &mut trial.things {
                let candidate = self.rivals(thing).nth(round).or(self.choice(experience, thing));
                self.give(experience, candidate, thing);
            }
            let mut world = Rehearsal::new(trial, timing.step_seconds)?;
            let is_sound = world.act(actions, timing.steps_per_action);
            for (index, position, _) in &seen {
                let Some(candidate) = self.rivals(&before.things[*index]).nth(round) else { continue };
                let miss = if is_sound { world.balls[*index].position.distance(*position).min(WORST) } else { WORST };
                experience.deviations.entry((before.things[*index].id, candidate)).or_default().add(miss);
                experience.overall.entry(candidate).or_default().add(miss);
            }
        }
        for (index, _, velocity) in seen {
            for candidate in self.rivals(&before.things[index]) {
                if let Model::Learned(untrained) = &self.candidates[candidate].model {
                    let learned = experience.learned.entry(candidate).or_insert_with(|| untrained.clone());
                    Arc::make_mut(learned).learn(&before.things[index].ball(), velocity, seconds);
                }
            }
        }
        Ok(())
    }
}
