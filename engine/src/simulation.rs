//! The tick.

use crate::bodies::Bodies;
use crate::clock::Clock;
use crate::error::Error;
use crate::imagining::{Foresight, Imaginers};
use crate::kernels;
use crate::minds::{Minds, Turn};
use crate::reachability;
use crate::scenario::Scenario;
use crate::senses::{Ears, Eyes, Signs};
use crate::stopwatch::{Stage, Stopwatch};
use mindseye_reports::recording::Progress;
use mindseye_shaders::{Device, DeviceExt};
use mindseye_types::memory;

/// A running scenario. The same seed, backend and machine give the same bits at any number of threads.
pub struct Simulation {
    pub(crate) scenario: Scenario,
    pub(crate) device: Device,
    pub(crate) clock: Clock,
    pub(crate) bodies: Bodies,
    pub(crate) eyes: Eyes,
    ears: Ears,
    pub(crate) signs: Signs,
    pub(crate) minds: Minds,
    pub(crate) imaginers: Imaginers,
    pub(crate) foresight: Foresight,
    /// By event.
    pub(crate) event_counts: Vec<u64>,
    pub(crate) stopwatch: Stopwatch,
    pub(crate) notices: Vec<String>,
    pub(crate) resumed: Option<Resumed>,
    /// How many there were, or were yet to enter, when it was started or resumed.
    pub(crate) first_agents: usize,
}

/// The checkpoint that a simulation came from.
pub(crate) struct Resumed {
    pub tick: u64,
    pub recording: Option<Progress>,
}

impl Simulation {
    /// Spawns a scenario's things, and compiles the shaders that it needs.
    ///
    /// If a GPU that `Auto` chose refuses one, the simulation runs on the next [device](Self::device) that works.
    pub fn new(scenario: Scenario, device: &Device, seed: u64) -> Result<Self, Error> {
        let simulation = Self::spawn(scenario, device, seed)?;
        device.install(|| reachability::check(simulation.bodies.things()))?;
        Ok(simulation)
    }

    /// Starts its scenario again, from a seed. After an error it is as it was.
    pub fn reset(&mut self, seed: u64) -> Result<(), Error> {
        *self = Self::new(self.scenario.clone(), &self.device, seed)?;
        Ok(())
    }

    /// Without a check of the starts, which a checkpoint replaces.
    pub(crate) fn spawn(scenario: Scenario, device: &Device, seed: u64) -> Result<Self, Error> {
        memory::check("spawn", scenario.description.bytes())?;
        let device = device.prepared_for(&kernels::needed_by(&scenario.description))?.with_rescue();
        let clock = Clock { seed, tick: 0, rate: scenario.description.rate };
        let bodies = Bodies::spawn(scenario.description.clone(), clock, &device)?;
        let things = bodies.things();
        Ok(Self {
            eyes: Eyes::new(things, &device),
            ears: Ears::new(things, &device)?,
            signs: Signs::new(things),
            minds: Minds::new(things, clock),
            imaginers: Imaginers::new(things, &device),
            foresight: Foresight::new(things, &device),
            event_counts: vec![0; things.scenario.events.len()],
            stopwatch: Stopwatch::new(),
            notices: Vec::new(),
            resumed: None,
            first_agents: things.count_agents(),
            scenario,
            device,
            clock,
            bodies,
        })
    }

    /// Advances by one tick. Minds read the looks of the tick before, so the CPU thinks while a GPU looks.
    ///
    /// If the GPU is lost or exhausted, the tick is finished on the CPU and gives [`Error::Device`], as all later ones do.
    /// The state is whole, and can be [saved](Self::save) and resumed on another device.
    pub fn tick(&mut self) -> Result<(), Error> {
        self.begin_tick()?;
        self.eyes.submit(&self.bodies, self.clock)?;
        self.think_and_act()?;
        self.eyes.collect(self.bodies.things(), &self.signs, &mut self.minds, self.clock)?;
        self.eyes.share_poses(self.bodies.world())?;
        self.end_tick()
    }

    /// A GPU works in order, so what this tick needs of it comes before the looks, which only the next one needs.
    pub(crate) fn begin_tick(&mut self) -> Result<(), Error> {
        mindseye_shaders::process::claim()?;
        self.check_device()?;
        let Self { bodies, eyes, minds, imaginers, foresight, stopwatch, .. } = self;
        let clock = self.clock;
        minds.events.clear();
        stopwatch.start();

        imaginers.wait_for_answers(clock)?;
        foresight.look_ahead(bodies.things(), minds, clock)?;
        stopwatch.lap(Stage::Imagine);
        bodies.steer_flyers(&eyes.alarms, clock)?;
        stopwatch.lap(Stage::Act);
        eyes.choose(bodies.things(), minds, clock);
        Ok(())
    }

    /// Only `bodies` changes the world. Gives the rows that have come into it.
    pub(crate) fn think_and_act(&mut self) -> Result<Vec<usize>, Error> {
        let Self { device, bodies, eyes, ears, signs, minds, imaginers, foresight, stopwatch, .. } = self;
        let clock = self.clock;
        let sounds = ears.listen(bodies, signs, minds, clock)?;
        stopwatch.lap(Stage::Sense);

        let hear =
            |row, percepts: &mut _| sounds.iter().for_each(|it| it.add_heard(bodies.things(), row, clock, percepts));
        minds.think(device, Turn { bodies, hear: &hear, clock })?;
        let outcomes = bodies.attempt(|row| minds.movement(row), minds.acts(), clock)?;
        minds.settle_intents(bodies.things(), &outcomes);
        let outcomes = bodies.serve_queues(|things, row| minds.of(row)?.queue(things.spec(row)), clock);
        minds.settle(bodies.things(), &outcomes);
        stopwatch.lap(Stage::Think);

        imaginers.take_answers(bodies.things(), clock);
        imaginers.ask(bodies.things(), minds, clock)?;
        stopwatch.lap(Stage::Imagine);

        bodies.advance(|row| imaginers.action(row).or_else(|| foresight.action(row)), clock)?;
        minds.events.extend(bodies.take_events());
        let outcomes = bodies.complete_quests(&imaginers.rows, clock)?;
        minds.settle(bodies.things(), &outcomes);
        let arrivals = bodies.take_arrivals();
        for row in arrivals.iter().copied() {
            eyes.welcome(row);
            minds.welcome(bodies.things(), row, clock);
            imaginers.welcome(row);
            foresight.welcome(row);
        }
        stopwatch.lap(Stage::Act);
        Ok(arrivals)
    }

    pub(crate) fn end_tick(&mut self) -> Result<(), Error> {
        self.stopwatch.lap(Stage::Sense);
        for event in &self.minds.events {
            self.event_counts[usize::from(event.record.event)] += 1;
        }
        self.clock = self.clock.next();
        self.check_device()
    }

    fn check_device(&self) -> Result<(), Error> {
        self.device.failure().map_or(Ok(()), |failure| Err(Error::Device(failure.clone())))
    }
}
