//! The tick.

use crate::bodies::{Bodies, id_of};
use crate::minds::Minds;
use crate::planning::Planning;
use crate::senses::Senses;
use crate::{Device, Error, Scenario};
use mindseye_shaders::DeviceExt;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Whether a row does at this tick what it does every so many. Rows are spread evenly over the ticks.
pub(crate) fn is_turn(row: usize, every: u64, tick: u64) -> bool {
    (tick + row as u64).is_multiple_of(every)
}

#[derive(Clone, Copy)]
enum Stage {
    Sense,
    Think,
    Imagine,
    Act,
}

/// The wall-clock time of each stage, and when the last one ended.
pub(crate) struct Stopwatch {
    pub totals: [(&'static str, Duration); 4],
    since: Instant,
}

impl Stopwatch {
    fn lap(&mut self, stage: Stage) {
        let now = Instant::now();
        self.totals[stage as usize].1 += now - std::mem::replace(&mut self.since, now);
    }
}

/// A running scenario. The same seed, backend and machine give the same bits at any number of threads.
pub struct Simulation {
    pub(crate) scenario: Scenario,
    pub(crate) device: Device,
    pub(crate) seed: u64,
    pub(crate) ticks: u64,
    pub(crate) bodies: Bodies,
    pub(crate) senses: Senses,
    pub(crate) minds: Minds,
    pub(crate) planning: Planning,
    /// By event.
    pub(crate) event_counts: Vec<u64>,
    pub(crate) stopwatch: Stopwatch,
    pub(crate) notices: Vec<String>,
    /// How many there were when it was started or resumed.
    pub(crate) first_agents: usize,
}

impl Simulation {
    /// Spawns a scenario's things.
    pub fn new(scenario: Scenario, device: &Device, seed: u64) -> Result<Self, Error> {
        let device = &device.with_rescue();
        let bodies = Bodies::new(&scenario, seed, device)?;
        crate::floor::check_ways(&scenario, &bodies.state)?;
        let totals = ["sense", "think", "imagine", "act"].map(|name| (name, Duration::ZERO));
        let mut simulation = Self {
            first_agents: 0,
            senses: Senses::new(&scenario, &bodies.state, device, seed)?,
            minds: Minds::new(&scenario, &bodies.state, seed),
            planning: Planning::new(&scenario, &bodies.state, device),
            event_counts: vec![0; scenario.events.len()],
            stopwatch: Stopwatch { totals, since: Instant::now() },
            device: device.clone(),
            ticks: 0,
            notices: Vec::new(),
            scenario,
            seed,
            bodies,
        };
        simulation.first_agents = simulation.agents().count();
        Ok(simulation)
    }

    /// Advances by one tick. Minds read the looks of the tick before, so the CPU thinks while a GPU looks.
    ///
    /// If the GPU is lost or exhausted, the tick is finished on the CPU and gives [`Error::Device`], as all later ones do.
    /// The state is whole, and can be [saved](Self::save) and resumed on another device.
    pub fn tick(&mut self) -> Result<(), Error> {
        mindseye_shaders::process::claim()?;
        self.check_device()?;
        let Self { scenario, bodies, senses, minds, planning, stopwatch, .. } = self;
        let (seed, tick) = (self.seed, self.ticks);
        stopwatch.since = Instant::now();
        minds.happenings.clear();
        senses.submit(scenario, bodies, minds, tick)?;
        senses.listen(scenario, bodies, minds, tick)?;
        stopwatch.lap(Stage::Sense);
        self.device.install(|| minds.think(scenario, bodies, seed, tick))?;
        stopwatch.lap(Stage::Think);
        planning.advance(scenario, &mut bodies.state, minds, seed, tick)?;
        stopwatch.lap(Stage::Imagine);
        self.device.install(|| bodies.advance(scenario, seed, tick))?;
        planning.check_quests(scenario, bodies, minds, seed, tick)?;
        planning.welcome(&bodies.arrivals);
        bodies.arrivals.iter().for_each(|row| senses.perception.reset_eye(0, id_of(*row)));
        minds.welcome(scenario, bodies, seed, tick);
        stopwatch.lap(Stage::Act);
        senses.collect_into(scenario, &mut bodies.state, minds, tick)?;
        stopwatch.lap(Stage::Sense);
        minds.happenings.iter().for_each(|happening| self.event_counts[usize::from(happening.report.event)] += 1);
        self.ticks += 1;
        self.check_device()
    }

    fn check_device(&self) -> Result<(), Error> {
        self.device.failure().map_or(Ok(()), |failure| Err(Error::Device(failure.clone())))
    }

    /// The part of the stage `sense` that went into rendering, saliency and sightings.
    #[doc(hidden)]
    pub fn perception_time(&self) -> Duration {
        self.senses.perceiving
    }

    /// What `mindseye run --json` prints.
    #[doc(hidden)]
    pub fn summary(&self) -> serde_json::Value {
        serde_json::json!({
            "ticks": self.ticks,
            "seconds": self.time(),
            "agents": self.first_agents,
            "seed": self.seed,
            "plan_origin": self.scenario.plan_origin(),
            "backend": self.device.backend().to_string(),
            "state_hash": format!("{:016x}", self.state_hash()),
            "events": self.event_counts().collect::<BTreeMap<_, _>>(),
            "counts": self.tallies().collect::<BTreeMap<_, _>>(),
            "stage_seconds": self.stage_times().map(|(name, time)| (name, time.as_secs_f64())).collect::<BTreeMap<_, _>>(),
        })
    }

    /// A digest of the bodies, the minds and the pending requests. The seed is no part of it.
    pub fn state_hash(&self) -> u64 {
        let state = (
            self.ticks,
            &self.bodies.state,
            &self.minds,
            &self.planning.imaginers,
            self.senses.perception.histories(),
            &self.senses.exposures,
        );
        xxhash_rust::xxh3::xxh3_64(&postcard::to_stdvec(&state).expect("the state is plain data"))
    }
}
