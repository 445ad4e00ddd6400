//! Reading a running simulation, and telling its agents things.

use crate::bodies::id_of;
use crate::imagination::{Action, Flocking, Outcome};
use crate::perception::{Eye, Request, Sighting, World};
use crate::scenario::Body;
use crate::{Device, Invalid, Scenario, Simulation, minds, senses};
use mindseye_mind::{Mind, Nature, Store};
use mindseye_types::{Percept, Senses, check};
use std::time::Duration;

/// A goal with an `event` that an agent completed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// The name that the scenario gave it.
    pub name: &'a str,
    /// Who did it.
    pub agent: u32,
    /// What it was about.
    pub target: Option<u32>,
    /// Where the agent was.
    pub position: [f32; 3],
}

/// An object in an agent's memory.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remembered<'a> {
    /// Which entity it is.
    pub id: u32,
    /// Its kind's name.
    pub kind: &'a str,
    /// Where the agent believes it to be.
    pub position: [f32; 3],
    /// When the agent last attended to it, in seconds.
    pub time: f64,
    /// Whether it has entered long-term memory.
    pub long_term: bool,
}

/// A thing in an agent's last mental image.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Imagined<'a> {
    /// Which entity it is.
    pub id: u32,
    /// Where the agent took it to be.
    pub position: [f32; 3],
    /// How the agent took it to move.
    pub velocity: [f32; 3],
    /// The standard deviation of that position, in metres.
    pub uncertainty: f32,
    /// The name of the model that it was given.
    pub model: &'a str,
    /// Each model that has competed for it, with the mean absolute deviation of its predictions in metres.
    pub deviations: Vec<(&'a str, f32)>,
}

/// A mind in words. Its wording is for people, and may change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// Titles, such as "noticed", "needs" and "why", each with its lines.
    pub sections: Vec<(String, Vec<String>)>,
}

impl std::fmt::Display for Explanation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut sections = self.sections.iter().filter(|(_, lines)| !lines.is_empty());
        sections.try_for_each(|(title, lines)| writeln!(out, "{title}\n  {}", lines.join("\n  ")))
    }
}

/// A thing that moves or senses of its own accord.
#[derive(Clone, Copy)]
pub struct Agent<'a> {
    simulation: &'a Simulation,
    row: usize,
}

impl<'a> Agent<'a> {
    /// Its entity's id.
    pub fn id(&self) -> u32 {
        id_of(self.row)
    }

    /// Its kind's name.
    pub fn kind(&self) -> &'a str {
        self.simulation.kind_name(self.row)
    }

    /// Its centre.
    pub fn position(&self) -> [f32; 3] {
        self.simulation.bodies.state.positions[self.row].into()
    }

    /// Radians about +Y; 0 faces −Z.
    pub fn heading(&self) -> f32 {
        self.simulation.bodies.state.heading(self.row)
    }

    /// Its eye as it stands, if it has one.
    pub fn eye(&self) -> Option<Eye> {
        senses::eye_of(
            &self.simulation.scenario,
            &self.simulation.bodies.state,
            self.row,
            self.simulation.minds.of(self.row),
        )
    }

    fn mind(&self) -> Option<(&'a Mind, &'a Nature)> {
        let Simulation { scenario, bodies, minds, .. } = self.simulation;
        minds.of(self.row).zip(bodies.state.kind(scenario, self.row).nature.as_ref())
    }

    /// The name of the instinct, need, desire or concept that it is serving.
    pub fn motive(&self) -> Option<&'a str> {
        self.mind().and_then(|(mind, nature)| mind.motive(nature))
    }

    /// The id of the thing that its present goal is about.
    pub fn target(&self) -> Option<u32> {
        self.mind()?.0.target()
    }

    /// Each need's name and intensity.
    pub fn needs(&self) -> impl Iterator<Item = (&'a str, f32)> + use<'a> {
        let needs = |(mind, nature): (&'a Mind, &'a Nature)| nature.needs.iter().zip(mind.variables());
        self.mind().into_iter().flat_map(needs).map(|(need, level)| (need.name.as_str(), *level))
    }

    /// Each concept's name and activation.
    pub fn feelings(&self) -> impl Iterator<Item = (&'a str, f32)> + use<'a> {
        let concepts = |(mind, nature): (&'a Mind, &'a Nature)| {
            nature.concepts.iter().zip(&mind.variables()[nature.needs.len()..])
        };
        self.mind().into_iter().flat_map(concepts).map(|(concept, level)| (concept.name.as_str(), *level))
    }

    /// The intensity of the need, or the activation of the concept, that has this name.
    pub fn level(&self, name: &str) -> Option<f32> {
        self.needs().chain(self.feelings()).find(|(own, _)| check::same(own, name)).map(|(_, level)| level)
    }

    /// Everything in its memory, whether or not it could recall it.
    pub fn memories(&self) -> impl Iterator<Item = Remembered<'a>> + use<'a> {
        let kinds = &self.simulation.scenario.kinds;
        self.mind().into_iter().flat_map(|(mind, _)| mind.memory().objects()).map(|(thought, store)| {
            let (Percept { source, kind, position, .. }, long_term) = (thought.percept, store == Store::LongTerm);
            Remembered {
                id: source,
                kind: &kinds[kind.index()].name,
                position: position.into(),
                time: thought.time,
                long_term,
            }
        })
    }

    /// The actions that its playouts have settled on, from the current one on.
    pub fn actions(&self) -> impl Iterator<Item = Action> + use<'a> {
        self.simulation.planning.of(self.row).into_iter().flat_map(|imaginer| imaginer.plan.iter().copied())
    }

    /// The playouts that physics confirmed for its last question, with their trajectories; the one that it chose comes first.
    pub fn futures(&self) -> impl Iterator<Item = &'a Outcome> + use<'a> {
        let answer = self.simulation.planning.of(self.row).and_then(|imaginer| imaginer.answer.as_ref());
        answer.into_iter().flat_map(|answer| answer.outcome.iter().chain(&answer.runners_up))
    }

    /// The other things in its last mental image.
    pub fn imagined(&self) -> Vec<Imagined<'a>> {
        let Simulation { scenario, bodies, planning, .. } = self.simulation;
        let Some(imaginer) = planning.of(self.row).filter(|it| !it.scene.figures.is_empty()) else { return Vec::new() };
        let (imagining, experience) = (&bodies.state.kind(scenario, self.row).imagining, &imaginer.experience);
        let (image, name) =
            (imaginer.scene.image(scenario, &bodies.state), |index: usize| imagining.candidate_names[index].as_str());
        let things = image.things.iter().zip(&imaginer.scene.figures).skip(1).map(|(thing, figure)| {
            let default = imagining.likenesses[bodies.state.kinds[figure.row].index()].model_name;
            let record = |index: usize| Some((name(index), experience.deviation(thing.id, index)?));
            Imagined {
                id: thing.id,
                position: thing.position,
                velocity: thing.velocity,
                uncertainty: thing.uncertainty,
                model: imagining.pool.choice(experience, thing).map_or(default, name),
                deviations: imagining.pool.rivals(thing).filter_map(record).collect(),
            }
        });
        things.collect()
    }

    fn imagination_in_words(&self) -> Vec<String> {
        let name = |id: u32| format!("{} {id}", self.simulation.kind_of(id).unwrap_or_default());
        let expectation = self.futures().next().map(|future| match future.reached {
            Some(id) => format!("its plan gets {} in {:.1} s", name(id), future.seconds),
            None => format!("its best plan falls {:.1} short", future.closest),
        });
        let things = self.imagined().into_iter().filter(|thing| thing.model != "fixed").map(|thing| {
            let doubt =
                if thing.uncertainty > 0.0 { format!(", ± {:.1} m", thing.uncertainty) } else { String::new() };
            let records: String =
                thing.deviations.iter().map(|(model, miss)| format!(", {model} {miss:.3} m off")).collect();
            format!("{} as {}{doubt}{records}", name(thing.id), thing.model)
        });
        expectation.into_iter().chain(things).collect()
    }

    /// What it noticed, remembers and feels, each need's arithmetic, its place in its plan, and why. `None` without a mind.
    pub fn explain(&self) -> Option<Explanation> {
        let ((mind, nature), kinds) = (self.mind()?, &self.simulation.scenario.kinds);
        let name = |kind: mindseye_types::KindId| kinds[kind.index()].name.as_str();
        let mut sections = mind.explain(nature, &name);
        sections.insert(sections.len() - 2, ("imagines", self.imagination_in_words()));
        Some(Explanation { sections: sections.into_iter().map(|(title, lines)| (title.into(), lines)).collect() })
    }
}

impl Simulation {
    /// The scenario that it runs.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The seed that it started from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// What its user should know, though it is no error.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The ticks so far.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// The simulated seconds so far.
    pub fn time(&self) -> f64 {
        self.scenario.rate.seconds(self.ticks)
    }

    /// The world as eyes see it. Ids count from 1 in the order of the `[[spawn]]`s; removed things are glass.
    pub fn world(&self) -> &World {
        &self.bodies.world
    }

    /// What its eyes ask for.
    pub fn sight(&self) -> &Request {
        &self.scenario.sight
    }

    fn kind_name(&self, row: usize) -> &str {
        &self.scenario.kinds[self.bodies.state.kinds[row].index()].name
    }

    fn row(&self, id: u32) -> Option<usize> {
        (id as usize).checked_sub(1).filter(|row| *row < self.bodies.state.kinds.len())
    }

    /// The name of an entity's kind.
    pub fn kind_of(&self, id: u32) -> Option<&str> {
        self.row(id).map(|row| self.kind_name(row))
    }

    /// The agents that are in the world, by id.
    pub fn agents(&self) -> impl Iterator<Item = Agent<'_>> {
        (0..self.bodies.state.kinds.len()).filter_map(|row| self.agent(id_of(row)))
    }

    /// The agent that has this id, if it is in the world.
    pub fn agent(&self, id: u32) -> Option<Agent<'_>> {
        let (row, state) = (self.row(id)?, &self.bodies.state);
        (state.present[row] && state.kind(&self.scenario, row).is_agent()).then_some(Agent { simulation: self, row })
    }

    /// The events of the last tick.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.minds.happenings.iter().map(|happening| Event {
            name: &self.scenario.events[usize::from(happening.report.event)],
            agent: id_of(happening.row),
            target: happening.report.target,
            position: happening.position.into(),
        })
    }

    /// The agents that looked in the last tick, each with its sightings.
    pub fn sightings(&self) -> impl Iterator<Item = (u32, &[Sighting])> {
        self.senses.eyes.iter().zip(self.senses.looks.iter()).map(|(eye, look)| (eye.id, look.sightings()))
    }

    /// How often each of the scenario's events has happened.
    pub fn event_counts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.scenario.events.iter().map(String::as_str).zip(self.event_counts.iter().copied())
    }

    /// The wall-clock time that ticks have spent in each stage. Playouts count only while a tick waits for them.
    pub fn stage_times(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.stopwatch.totals.into_iter()
    }

    /// Counts of work done, and of what did not fit: in mental images, in memories, and in a spawn's `spare` rows.
    pub fn tallies(&self) -> impl Iterator<Item = (&str, u64)> {
        [
            ("looks", self.senses.count),
            ("playouts", self.planning.playouts),
            ("plans_dropped", self.planning.dropped),
            ("left_out_of_images", self.planning.left_out),
            ("evicted_from_memory", self.minds.evicted()),
            ("births_without_room", self.minds.births_without_room),
            ("flock_steps_on_cpu", self.bodies.flocks_on_cpu()),
        ]
        .into_iter()
    }

    fn mind_mut(&mut self, agent: u32) -> Result<(&mut Mind, &Nature), Invalid> {
        let mindless = || Invalid::new("agent", format!("is {agent}, which is not the id of an agent with a mind"));
        let row = self.agent(agent).ok_or_else(mindless)?.row;
        let mind = self.minds.of_mut(row).ok_or_else(mindless)?;
        Ok((mind, minds::nature_of(&self.scenario, &self.bodies.state, row)))
    }

    /// Makes an agent believe that an entity is at a position, whether or not it is.
    pub fn tell(&mut self, agent: u32, entity: u32, position: [f32; 3]) -> Result<(), Invalid> {
        check::finite("position", &position)?;
        let about =
            self.row(entity).ok_or_else(|| Invalid::new("entity", format!("is {entity}, which is no entity's id")))?;
        let state = &self.bodies.state;
        let percept = Percept::new(entity, state.kinds[about], position.into(), Senses::TOLD);
        let percept = Percept { heading: state.heading(about), traits: state.traits[about], ..percept };
        self.mind_mut(agent).map(|(mind, nature)| mind.tell(nature, percept))
    }

    fn flyer(&self, kind: &str) -> Result<(usize, Flocking), Invalid> {
        let flyers = || {
            let kinds = self.scenario.kinds.iter().enumerate();
            kinds.filter_map(|(index, it)| {
                if let Body::Flyer(own, _) = it.body { Some((it.name.as_str(), (index, own))) } else { None }
            })
        };
        let unknown = || {
            Invalid::new(
                "kind",
                format!("is `{kind}`, which is no flyer; {}", check::suggestion(kind, flyers().map(|it| it.0))),
            )
        };
        flyers().find(|(name, _)| check::same(name, kind)).map(|(_, flyer)| flyer).ok_or_else(unknown)
    }

    /// How a kind of flyer flies.
    pub fn flocking(&self, kind: &str) -> Result<Flocking, Invalid> {
        self.flyer(kind).map(|(_, flocking)| flocking)
    }

    /// Changes how a kind of flyer flies. Agents' models of it stay as they are.
    pub fn set_flocking(&mut self, kind: &str, flocking: Flocking) -> Result<(), Invalid> {
        flocking.validate().map_err(|error| error.within("flocking"))?;
        let (index, _) = self.flyer(kind)?;
        if let Body::Flyer(own, _) = &mut self.scenario.kinds[index].body {
            *own = flocking;
        }
        self.bodies.state.flockings.insert(index, flocking);
        Ok(())
    }

    /// Sets the intensity of one of an agent's needs, from 0 to 1.
    pub fn set_need(&mut self, agent: u32, need: &str, intensity: f32) -> Result<(), Invalid> {
        check::between("intensity", intensity, 0.0, 1.0)?;
        let (mind, nature) = self.mind_mut(agent)?;
        let names = || nature.needs.iter().map(|need| need.name.as_str());
        let unknown = || Invalid::new("need", format!("is `{need}`; {}", check::suggestion(need, names())));
        names()
            .position(|own| check::same(own, need))
            .map(|index| mind.set_intensity(index, intensity))
            .ok_or_else(unknown)
    }
}
