//! Deciding: an instinct overrides; otherwise the need, desire or driving concept with the highest priority runs its plan.

use crate::condition::AgentState;
use crate::intention::{Intention, Motive, PlanRun, Status};
use crate::mind::Mind;
use crate::plan::Proposition;
use crate::situation::EventRecord;
use crate::spec::AgentSpec;
use crate::thinking::Thinking;
use glam::Vec3;
use mindseye_types::Intent;

/// A motive that could be served now.
#[derive(Clone, Copy)]
pub struct Rival {
    pub motive: Motive,
    pub priority: f32,
    /// The plan that it would start.
    pub plan: usize,
}

/// What it takes to make some propositions true.
enum Means {
    AlreadyTrue,
    /// The plan to carry out next.
    Plan(usize),
    NoWay,
}

/// Plans' consequences lead backwards to one whose requirements are met.
fn chain_backwards(spec: &AgentSpec, agent: &AgentState<'_>, wanted: &[Proposition], tried: &mut Vec<usize>) -> Means {
    let Some(unmet) = wanted.iter().find(|proposition| !proposition.condition.is_true(agent)) else {
        return Means::AlreadyTrue;
    };
    for plan in &unmet.plans {
        if tried.contains(plan) {
            continue;
        }
        tried.push(*plan);
        match chain_backwards(spec, agent, &spec.plans[*plan].requires, tried) {
            Means::AlreadyTrue => return Means::Plan(*plan),
            Means::Plan(earlier) => return Means::Plan(earlier),
            Means::NoWay => {}
        }
    }
    Means::NoWay
}

impl Mind {
    pub(crate) fn desire_as_rival(&self, spec: &AgentSpec, index: usize, position: Vec3) -> Option<Rival> {
        let desire = &spec.desires[index];
        let motive = Motive::Desire(index);
        let agent = self.state(position);
        // Once adopted, a desire lasts until it is fulfilled, even if its starting state has passed.
        let adopted = self.intention.as_ref().filter(|intention| intention.motive == motive);
        if adopted.is_none() && !desire.start.is_true(&agent) {
            return None;
        }
        let plan = match chain_backwards(spec, &agent, &desire.target, &mut Vec::new()) {
            Means::AlreadyTrue => return None,
            Means::Plan(plan) => plan,
            Means::NoWay => adopted.filter(|intention| !intention.run.is_over())?.run.plan,
        };
        Some(Rival { motive, priority: desire.priority.clamped(&agent, None, 1e6), plan })
    }

    /// Every motive but the instincts that could be served now.
    pub(crate) fn rivals<'a>(&'a self, spec: &'a AgentSpec, position: Vec3) -> impl Iterator<Item = Rival> + 'a {
        let needs = spec.needs.iter().enumerate().filter_map(move |(index, need)| {
            let plan = need.plan?;
            Some(Rival { motive: Motive::Need(index), priority: self.priority(spec, index, position), plan })
        });
        let desires = (0..spec.desires.len()).filter_map(move |index| self.desire_as_rival(spec, index, position));
        let concepts = self.activations(spec).iter().enumerate().filter_map(|(index, activation)| {
            let drive = spec.concepts[index].drive.filter(|drive| *activation > drive.threshold)?;
            Some(Rival { motive: Motive::Concept(index), priority: *activation, plan: drive.plan })
        });
        needs.chain(desires).chain(concepts)
    }

    fn choose(&mut self, spec: &AgentSpec, position: Vec3) {
        let current = self.intention.as_ref().map(|intention| intention.motive);
        let claim = |rival: &Rival| rival.priority + if Some(rival.motive) == current { spec.commitment } else { 0.0 };
        let best =
            self.rivals(spec, position).reduce(|best, rival| if claim(&rival) > claim(&best) { rival } else { best });
        let is_under_way = self.intention.as_ref().is_some_and(|intention| !intention.run.is_over());
        if !is_under_way || best.map(|rival| rival.motive) != current {
            self.intention =
                best.map(|rival| Intention { motive: rival.motive, run: PlanRun::new(&spec.plans, rival.plan) });
        }
    }

    fn react(&mut self, thinking: &mut Thinking<'_>) {
        let spec = thinking.spec;
        let agent = self.state(thinking.now.position);
        let current = self.instinct.as_ref().map(|intention| intention.motive);
        let active = spec.instincts.iter().enumerate().find(|(index, instinct)| {
            let is_set_off = current == Some(Motive::Instinct(*index)) || instinct.trigger.is_true(&agent);
            is_set_off && !instinct.resolution.is_true(&agent)
        });
        let Some((index, instinct)) = active else {
            self.instinct = None;
            return;
        };
        let motive = Motive::Instinct(index);
        if current != Some(motive) {
            thinking.events.extend(instinct.event.map(|event| EventRecord { event, target: None }));
        }
        if self.instinct.as_ref().is_none_or(|intention| intention.motive != motive || intention.run.is_over()) {
            self.instinct = Some(Intention { motive, run: PlanRun::new(&spec.plans, instinct.plan) });
        }
    }

    /// The plan that an instinct interrupts is left as it is, and so resumes with its target.
    pub(crate) fn decide(&mut self, thinking: &mut Thinking<'_>) -> Intent {
        self.react(thinking);
        if let Some(mut instinct) = self.instinct.take() {
            let (_, intent) = self.follow(&mut instinct.run, thinking);
            self.instinct = Some(instinct);
            return intent;
        }
        if let Some(escort) = thinking.now.escort {
            self.intention = None;
            return Intent { movement: self.escort(escort, thinking), act: None };
        }
        // A plan that ends hands on within the same thought, but only once, so that one that ends at once cannot spin.
        for _ in 0..2 {
            self.choose(thinking.spec, thinking.now.position);
            let Some(mut intention) = self.intention.take() else { break };
            let was_under_way = intention.run.has_begun();
            let (status, intent) = self.follow(&mut intention.run, thinking);
            self.intention = Some(intention);
            if status == Status::Open || !was_under_way {
                return intent;
            }
        }
        Intent::default()
    }
}
