//! Deciding: an instinct overrides; otherwise the need, desire or driving concept with the highest priority runs its plan.

use crate::mind::Thinking;
use crate::plan::{Run, Status};
use crate::{Mind, Nature, Own, Report, State};
use glam::Vec3;
use mindseye_types::Intent;
use serde::{Deserialize, Serialize};

/// What an agent can be busy with, by its index in the nature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Motive {
    Need(usize),
    Desire(usize),
    Concept(usize),
    Instinct(usize),
}

impl Motive {
    pub fn name(self, nature: &Nature) -> &str {
        match self {
            Self::Need(index) => &nature.needs[index].name,
            Self::Desire(index) => &nature.desires[index].name,
            Self::Concept(index) => &nature.concepts[index].name,
            Self::Instinct(index) => &nature.instincts[index].name,
        }
    }
}

/// A motive that has been adopted, and the plan that serves it just now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intention {
    pub motive: Motive,
    pub run: Run,
}

/// The plan to carry out next to make all of `states` true: their consequences lead backwards to one whose requirements
/// are met. `Some(None)` means that all are true, and `None` that there is no way.
fn chain_backwards(nature: &Nature, own: &Own<'_>, states: &[State], tried: &mut Vec<usize>) -> Option<Option<usize>> {
    let Some(state) = states.iter().find(|state| !state.condition.is_true(own)) else { return Some(None) };
    state.plans.iter().find_map(|plan| {
        if tried.contains(plan) {
            return None;
        }
        tried.push(*plan);
        Some(chain_backwards(nature, own, &nature.plans[*plan].requires, tried)?.or(Some(*plan)))
    })
}

impl Mind {
    /// Every motive but the instincts that could be served now, with its priority and the plan that it would start.
    pub(crate) fn rivals<'a>(
        &'a self,
        nature: &'a Nature,
        position: Vec3,
    ) -> impl Iterator<Item = (Motive, f32, usize)> + 'a {
        let own = self.own(position);
        let needs = nature.needs.iter().enumerate();
        let needs = needs.filter_map(move |(index, need)| {
            need.plan.map(|plan| (Motive::Need(index), self.priority(nature, index, position), plan))
        });
        let desires = nature.desires.iter().enumerate().filter_map(move |(index, desire)| {
            // Once adopted, a desire lasts until it is fulfilled, even if its starting state has passed.
            let adopted = self.intention.as_ref().filter(|it| it.motive == Motive::Desire(index));
            let plan = (adopted.is_some() || desire.start.is_true(&own))
                .then(|| chain_backwards(nature, &own, &desire.target, &mut Vec::new()))?;
            let plan = plan.or(adopted.map(|it| (!it.run.is_over()).then_some(it.run.plan)))??;
            Some((Motive::Desire(index), desire.priority.clamped(&own, None, 1e6), plan))
        });
        let concepts =
            nature.concepts.iter().zip(self.activations(nature)).enumerate().filter_map(|(index, (concept, level))| {
                concept
                    .drive
                    .filter(|drive| *level > drive.threshold)
                    .map(|drive| (Motive::Concept(index), *level, drive.plan))
            });
        needs.chain(desires).chain(concepts)
    }

    fn choose(&mut self, nature: &Nature, position: Vec3) {
        let current = self.intention.as_ref().map(|intention| intention.motive);
        let committed = |(motive, priority, plan)| {
            (motive, priority + if Some(motive) == current { nature.commitment } else { 0.0 }, plan)
        };
        let best = self
            .rivals(nature, position)
            .map(committed)
            .reduce(|best, rival| if rival.1 > best.1 { rival } else { best });
        let goes_on = |intention: &Intention| {
            best.is_some_and(|(motive, ..)| motive == intention.motive) && !intention.run.is_over()
        };
        if !self.intention.as_ref().is_some_and(goes_on) {
            self.intention = best.map(|(motive, _, plan)| Intention { motive, run: Run::new(&nature.plans, plan) });
        }
    }

    fn react(&mut self, thinking: &mut Thinking<'_>) {
        let (nature, own) = (thinking.nature, self.own(thinking.now.position));
        let current = self.instinct.as_ref().map(|intention| intention.motive);
        let is_active = |(index, it): &(usize, &crate::Instinct)| {
            (current == Some(Motive::Instinct(*index)) || it.trigger.is_true(&own)) && !it.resolution.is_true(&own)
        };
        let Some((index, instinct)) = nature.instincts.iter().enumerate().find(is_active) else {
            self.instinct = None;
            return;
        };
        let motive = Motive::Instinct(index);
        if current != Some(motive) {
            thinking.reports.extend(instinct.event.map(|event| Report { event, target: None }));
        }
        if self.instinct.as_ref().is_none_or(|it| it.motive != motive || it.run.is_over()) {
            self.instinct = Some(Intention { motive, run: Run::new(&nature.plans, instinct.plan) });
        }
    }

    /// The plan that an instinct interrupts is left as it is, and so resumes with its target.
    pub(crate) fn decide(&mut self, thinking: &mut Thinking<'_>) -> Intent {
        self.react(thinking);
        // A plan that ends hands on within the same thought, but only once, so that one that ends at once cannot spin.
        for _ in 0..2 {
            if self.instinct.is_none() {
                self.choose(thinking.nature, thinking.now.position);
            }
            let is_instinct = self.instinct.is_some();
            let Some(mut intention) = self.instinct.take().or_else(|| self.intention.take()) else { break };
            let was_under_way = intention.run.has_begun();
            let (status, intent) = self.follow(&mut intention.run, thinking);
            *if is_instinct { &mut self.instinct } else { &mut self.intention } = Some(intention);
            if status == Status::Open || is_instinct || !was_under_way {
                return intent;
            }
        }
        Intent::default()
    }

    pub(crate) fn current(&self) -> Option<&Intention> {
        self.instinct.as_ref().or(self.intention.as_ref())
    }

    pub(crate) fn current_run(&self) -> Option<&Run> {
        self.current().map(|intention| &intention.run)
    }

    /// The name of the instinct, need, desire or concept that it is serving.
    pub fn motive<'a>(&self, nature: &'a Nature) -> Option<&'a str> {
        self.current().map(|intention| intention.motive.name(nature))
    }

    /// The id of the thing that its leading goal is about.
    pub fn target(&self) -> Option<u32> {
        let run = self.current_run()?;
        Some(run.stages[run.leader?].target?.source)
    }
}
