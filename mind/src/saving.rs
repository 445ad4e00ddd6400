//! From a live mind to a saved one, and back. Whatever is restored is checked, so that no file can make a mind panic.

use crate::goal::Task;
use crate::intention::{Intention, Motive, NodeState, PlanRun, Status};
use crate::memory::Memory;
use crate::mind::Mind;
use crate::saved::{self, Key, Misfit, Names, index_of, is_in_range, require};
use crate::spec::AgentSpec;
use mindseye_types::check;

/// No run lasts this long, and the time since then is still a finite `f32`.
const MAX_SECONDS: f64 = 1e20;

impl AgentSpec {
    /// The needs' names, and then the concepts'.
    pub fn variable_names(&self) -> impl Iterator<Item = &String> {
        self.needs.iter().map(|need| &need.name).chain(self.concepts.iter().map(|concept| &concept.name))
    }

    fn motives(&self) -> impl Iterator<Item = Motive> {
        (0..self.needs.len())
            .map(Motive::Need)
            .chain((0..self.desires.len()).map(Motive::Desire))
            .chain((0..self.concepts.len()).map(Motive::Concept))
            .chain((0..self.instincts.len()).map(Motive::Instinct))
    }

    fn motive_key(&self, motive: Motive) -> Key {
        let table = match motive {
            Motive::Need(_) => "needs",
            Motive::Desire(_) => "desires",
            Motive::Concept(_) => "concepts",
            Motive::Instinct(_) => "instincts",
        };
        format!("{table}.{}", motive.name(self))
    }

    /// The key under which a plan is saved; `None` if there is no such plan.
    pub fn plan_key(&self, plan: usize) -> Option<Key> {
        let own_plan = |motive: Motive| match motive {
            Motive::Need(index) => self.needs[index].plan,
            Motive::Desire(_) => None,
            Motive::Concept(index) => self.concepts[index].drive.map(|drive| drive.plan),
            Motive::Instinct(index) => Some(self.instincts[index].plan),
        };
        match self.motives().find(|motive| own_plan(*motive) == Some(plan)) {
            Some(owner) => Some(self.motive_key(owner)),
            None => Some(format!("plans.{}", self.plans.get(plan)?.name)),
        }
    }

    fn plan_with_key(&self, key: &str) -> Result<usize, Misfit> {
        let plan = (0..self.plans.len()).find(|plan| self.plan_key(*plan).as_deref() == Some(key));
        plan.ok_or_else(|| format!("its scenario has no plan `{key}`"))
    }

    fn quests_in(&self, plan: usize) -> impl Iterator<Item = u16> {
        self.plans[plan].tasks().filter_map(|task| if let Task::Pursue { quest } = task { Some(*quest) } else { None })
    }

    /// `None` if there is no such quest.
    pub fn save_quest(&self, quest: u16) -> Option<saved::Quest> {
        (0..self.plans.len()).find_map(|plan| {
            let number = self.quests_in(plan).position(|other| other == quest)?;
            Some(saved::Quest { plan: self.plan_key(plan)?, number })
        })
    }

    /// The index of a saved quest.
    pub fn restore_quest(&self, saved: &saved::Quest) -> Result<u16, Misfit> {
        let quest = self.quests_in(self.plan_with_key(&saved.plan)?).nth(saved.number);
        quest.ok_or_else(|| format!("the plan `{}` has no such `pursue` goal", saved.plan))
    }
}

impl Intention {
    fn save(&self, spec: &AgentSpec, names: Names<'_>) -> saved::Intention {
        let save_node = |node: &NodeState| saved::Node {
            status: match node.status {
                Status::Open => saved::Status::Open,
                Status::Done => saved::Status::Done,
                Status::Failed => saved::Status::Failed,
            },
            has_begun: node.has_begun,
            target: node.target.as_ref().map(|target| names.save_percept(target)),
            seconds: node.seconds,
            mark: node.mark,
            place: node.place,
        };
        saved::Intention {
            motive: spec.motive_key(self.motive),
            plan: spec.plan_key(self.run.plan).expect("a run is of one of the spec's plans"),
            nodes: self.run.nodes.iter().map(save_node).collect(),
            leader: self.run.leader,
            suspended: self.run.suspended.clone(),
        }
    }

    fn restore(saved: &saved::Intention, spec: &AgentSpec, names: Names<'_>) -> Result<Self, Misfit> {
        let motive = spec.motives().find(|motive| spec.motive_key(*motive) == saved.motive);
        let motive = motive.ok_or_else(|| format!("its scenario has no motive `{}`", saved.motive))?;
        let plan = spec.plan_with_key(&saved.plan)?;
        let count = spec.plans[plan].nodes.len();
        require(saved.nodes.len() == count && saved.leader.is_none_or(|leader| leader < count), "a plan's step")?;
        let restore_node = |node: &saved::Node| {
            require(node.place.is_none_or(|place| is_in_range(place.extend(0.0))), "the end of a walk")?;
            Ok(NodeState {
                status: match node.status {
                    saved::Status::Open => Status::Open,
                    saved::Status::Done => Status::Done,
                    saved::Status::Failed => Status::Failed,
                },
                has_begun: node.has_begun,
                target: node.target.as_ref().map(|target| names.restore_percept(target)).transpose()?,
                seconds: node.seconds,
                mark: node.mark,
                place: node.place,
            })
        };
        let nodes = saved.nodes.iter().map(restore_node).collect::<Result<_, Misfit>>()?;
        Ok(Self { motive, run: PlanRun { plan, nodes, leader: saved.leader, suspended: saved.suspended.clone() } })
    }
}

impl Mind {
    /// All that it takes to go on thinking as it would have.
    pub fn save(&self, spec: &AgentSpec, names: Names<'_>) -> saved::Mind {
        let (short_term, long_term) = self.memory.save(names);
        saved::Mind {
            variables: spec.variable_names().cloned().zip(self.variables.iter().copied()).collect(),
            traits: names.save_traits(self.traits),
            sensory: self.sensory.iter().map(|trace| names.save_trace(trace)).collect(),
            working: self.working.iter().map(|trace| names.save_trace(trace)).collect(),
            short_term,
            long_term,
            carried: self.carried.iter().map(|thing| names.save_percept(thing)).collect(),
            intention: self.intention.as_ref().map(|intention| intention.save(spec, names)),
            instinct: self.instinct.as_ref().map(|instinct| instinct.save(spec, names)),
            course: self.course,
            last_thought: self.last_thought,
            last_position: self.last_position,
        }
    }

    /// The inverse of [`save`](Self::save).
    pub fn restore(saved: &saved::Mind, spec: &AgentSpec, names: Names<'_>) -> Result<Self, Misfit> {
        let mut variables = smallvec::smallvec![0.0; spec.needs.len() + spec.concepts.len()];
        require(saved.variables.len() == variables.len(), "the number of needs and concepts")?;
        for (name, level) in &saved.variables {
            variables[index_of("need or concept", name, spec.variable_names())?] = *level;
        }
        require(saved.last_thought.abs() <= MAX_SECONDS && is_in_range(saved.last_position), "a mind's last thought")?;
        require(check::are_finite(saved.course.as_slice()), "a wanderer's course")?;
        require(check::are_finite(&variables), "the level of a need or a concept")?;
        let traces =
            |traces: &[saved::Trace]| -> Result<_, _> { traces.iter().map(|it| names.restore_trace(it)).collect() };
        let intention =
            |saved: &Option<saved::Intention>| saved.as_ref().map(|it| Intention::restore(it, spec, names)).transpose();
        Ok(Self {
            variables,
            traits: names.restore_traits(&saved.traits)?,
            sensory: traces(&saved.sensory)?,
            working: traces(&saved.working)?,
            memory: Memory::restore(&saved.short_term, &saved.long_term, names)?,
            carried: saved.carried.iter().map(|thing| names.restore_percept(thing)).collect::<Result<_, _>>()?,
            intention: intention(&saved.intention)?,
            instinct: intention(&saved.instinct)?,
            course: saved.course,
            last_thought: saved.last_thought,
            last_position: saved.last_position,
        })
    }
}
