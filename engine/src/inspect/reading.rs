//! A running simulation as a whole.

use super::agent::Agent;
use crate::scenario::Scenario;
use crate::simulation::Simulation;
use crate::things::id_of;
use mindseye_perception::{Device, Request, Sighting, World};
use mindseye_scenario::Faculty;
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::Duration;

/// Something that the scenario records: a goal that was completed, an entry or an encounter.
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
        self.clock.seed
    }

    /// What its user should know, though it is no error.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The ticks so far.
    pub fn ticks(&self) -> u64 {
        self.clock.tick
    }

    /// The simulated seconds so far.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }

    /// The world as eyes see it. Ids count from 1 in the order of the `[[spawn]]`s; removed things are glass.
    pub fn world(&self) -> &World {
        self.bodies.world()
    }

    /// What its eyes ask for.
    pub fn sight(&self) -> &Request {
        &self.scenario.description.sight
    }

    /// The name of an entity's kind.
    pub fn kind_of(&self, id: u32) -> Option<&str> {
        let things = self.bodies.things();
        things.row(id).map(|row| things.kind(row).name.as_str())
    }

    /// The agents that are in the world, by id.
    pub fn agents(&self) -> impl Iterator<Item = Agent<'_>> {
        self.bodies.things().agents().map(|row| Agent { simulation: self, row })
    }

    /// The number of agents that are in the world, or that an entrance has yet to bring.
    pub fn agent_count(&self) -> usize {
        self.bodies.things().count_agents()
    }

    /// The agent that has this id, if it is in the world.
    pub fn agent(&self, id: u32) -> Option<Agent<'_>> {
        let things = self.bodies.things();
        things.row(id).filter(|row| things.is_agent(*row)).map(|row| Agent { simulation: self, row })
    }

    /// The events of the last tick.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.minds.events.iter().map(|event| Event {
            name: &self.scenario.description.events[usize::from(event.record.event)],
            agent: id_of(event.agent),
            target: event.record.target,
            position: event.position.into(),
        })
    }

    /// The agents that looked in the last tick, each with its sightings.
    pub fn sightings(&self) -> impl Iterator<Item = (u32, &[Sighting])> {
        self.eyes.looking.iter().zip(self.eyes.looks.iter()).map(|(eye, look)| (eye.id, look.sightings()))
    }

    /// How often each of the scenario's events has happened.
    pub fn event_counts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.scenario.description.events.iter().map(String::as_str).zip(self.event_counts.iter().copied())
    }

    /// The wall-clock time that ticks have spent in each stage. Playouts count only while a tick waits for them.
    pub fn stage_times(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.stopwatch.totals.into_iter()
    }

    /// Counts of work done, and of what did not fit: in mental images, in memories, and in a spawn's `spare` rows.
    pub fn tallies(&self) -> impl Iterator<Item = (&str, u64)> {
        [
            ("looks", self.eyes.look_count),
            ("playouts", self.imaginers.playouts + self.foresight.playouts),
            ("plans_dropped", self.imaginers.dropped),
            ("left_out_of_images", self.imaginers.left_out + self.foresight.left_out),
            ("evicted_from_memory", self.minds.evicted()),
            ("births_without_room", self.minds.births_without_room),
            ("flock_steps_on_cpu", self.bodies.flock_steps_on_cpu()),
        ]
        .into_iter()
    }

    /// The part of the stage `sense` that went into rendering, saliency and sightings.
    pub fn perception_time(&self) -> Duration {
        self.eyes.perception_time
    }

    /// What `mindseye run --json` prints.
    pub fn summary(&self) -> impl Serialize + use<> {
        let stage_seconds = self.stage_times().map(|(name, time)| (name, time.as_secs_f64()));
        serde_json::json!({
            "ticks": self.ticks(),
            "seconds": self.time(),
            "agents": self.first_agents,
            "seed": self.seed(),
            "without": self.scenario.lacking().map(Faculty::name).collect::<Vec<_>>(),
            "plan_origin": self.scenario.plan_origin(),
            "backend": self.device.backend().to_string(),
            "state_hash": format!("{:016x}", self.state_hash()),
            "events": self.event_counts().collect::<BTreeMap<_, _>>(),
            "counts": self.tallies().collect::<BTreeMap<_, _>>(),
            "stage_seconds": stage_seconds.collect::<BTreeMap<_, _>>(),
        })
    }
}
