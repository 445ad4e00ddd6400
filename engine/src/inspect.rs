//! Reading a running simulation, and telling its agents things.

use crate::bodies::id_of;
use crate::perception::{Eye, Request, World};
use crate::{Device, Invalid, Scenario, Simulation, minds, senses};
use mindseye_types::{Percept, check};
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
        senses::eye_of(&self.simulation.scenario, &self.simulation.bodies.state, self.row)
    }

    /// The name of the need that it is serving.
    pub fn need(&self) -> Option<&'a str> {
        let (need, ..) = self.simulation.minds.of(self.row)?.goal()?;
        Some(&minds::nature_of(&self.simulation.scenario, &self.simulation.bodies.state, self.row).needs[need].name)
    }

    /// What it remembers, in no order.
    pub fn memories(&self) -> impl Iterator<Item = Remembered<'a>> + use<'a> {
        let kinds = &self.simulation.scenario.kinds;
        self.simulation.minds.of(self.row).into_iter().flat_map(|mind| mind.memory().records()).map(|record| {
            let Percept { source, kind, position } = record.percept;
            Remembered { id: source, kind: &kinds[kind.index()].name, position: position.into(), time: record.time }
        })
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
        let state = &self.bodies.state;
        let is_agent = |row: &usize| state.present[*row] && self.scenario.kinds[state.kinds[*row].index()].is_agent();
        (0..state.kinds.len()).filter(is_agent).map(|row| Agent { simulation: self, row })
    }

    /// The events of the last tick.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.happenings.iter().map(|happening| Event {
            name: &self.scenario.events[usize::from(happening.report.event)],
            agent: id_of(happening.row),
            target: happening.report.target,
            position: happening.position.into(),
        })
    }

    /// How often each of the scenario's events has happened.
    pub fn event_counts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.scenario.events.iter().map(String::as_str).zip(self.event_counts.iter().copied())
    }

    /// The wall-clock time that ticks have spent in each stage. Playouts count only while a tick waits for them.
    pub fn stage_times(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.stopwatch.totals.into_iter()
    }

    /// Counts of work done, and of what did not fit: looks, playouts, things left out of mental images, and objects
    /// that full memories dropped.
    pub fn tallies(&self) -> impl Iterator<Item = (&str, u64)> {
        let evicted = (0..self.bodies.state.kinds.len())
            .filter_map(|row| self.minds.of(row))
            .map(|mind| u64::from(mind.memory().evicted()));
        let (looks, playouts, left_out) = (self.senses.count, self.planning.playouts, self.planning.left_out);
        [
            ("looks", looks),
            ("playouts", playouts),
            ("left_out_of_images", left_out),
            ("evicted_from_memory", evicted.sum()),
        ]
        .into_iter()
    }

    /// Makes an agent believe that an entity is at a position, whether or not it is.
    pub fn tell(&mut self, agent: u32, entity: u32, position: [f32; 3]) -> Result<(), Invalid> {
        check::finite("position", &position)?;
        let about =
            self.row(entity).ok_or_else(|| Invalid::new("entity", format!("is {entity}, which is no entity's id")))?;
        let row = self.row(agent).filter(|row| self.minds.of(*row).is_some());
        let row =
            row.ok_or_else(|| Invalid::new("agent", format!("is {agent}, which is not the id of a thing with needs")))?;
        let percept = Percept { source: entity, kind: self.bodies.state.kinds[about], position: position.into() };
        let nature = minds::nature_of(&self.scenario, &self.bodies.state, row);
        self.minds.of_mut(row).into_iter().for_each(|mind| mind.tell(nature, percept));
        Ok(())
    }
}
