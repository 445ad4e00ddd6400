//! Runs trials through the public API, and keeps only where people were.

use super::trial::Trial;
use glam::{DVec2, Vec2};
use mindseye::{Agent, Device, Error, Scenario, Simulation};
use mindseye_shaders::DeviceExt;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;

/// Where one person was at the start and after each tick, in plan coordinates.
pub struct Track {
    pub kind: String,
    pub places: Vec<Vec2>,
    pub seconds_per_tick: f64,
    has_left: bool,
}

impl Track {
    /// The first time at which its place met a condition, or infinity.
    pub fn time_when(&self, holds: impl Fn(Vec2) -> bool) -> f64 {
        let tick = self.places.iter().position(|place| holds(*place));
        tick.map_or(f64::INFINITY, |tick| tick as f64 * self.seconds_per_tick)
    }

    pub fn seconds(&self) -> f64 {
        (self.places.len() - 1) as f64 * self.seconds_per_tick
    }

    pub fn end(&self) -> Vec2 {
        self.places[self.places.len() - 1]
    }
}

/// The times at which each person first met a condition, in order.
pub fn times_when(tracks: &[Track], holds: impl Fn(Vec2) -> bool) -> Vec<f64> {
    let mut times: Vec<f64> = tracks.iter().map(|track| track.time_when(&holds)).collect();
    times.sort_by(f64::total_cmp);
    times
}

pub struct Runner<'a> {
    device: &'a Device,
    seeds: Range<u64>,
    /// The text of each scenario so far, by name.
    pub scenarios: BTreeMap<String, String>,
    /// The people so far who should have left, and did not.
    pub stuck: usize,
}

impl<'a> Runner<'a> {
    pub fn new(device: &'a Device, seeds: Range<u64>) -> Self {
        Self { device, seeds, scenarios: BTreeMap::new(), stuck: 0 }
    }

    /// Runs each trial with each seed, side by side, and gives the measures by trial and then by seed.
    pub fn measure_each<T: Send>(
        &mut self,
        trials: &[Trial],
        measure: impl Fn(&[Track]) -> T + Sync,
    ) -> Result<Vec<Vec<T>>, Error> {
        let run = |trial: &Trial, seed: u64| {
            let tracks = record(trial, self.device, seed)?;
            let stuck = tracks.iter().filter(|track| trial.must_empty && !track.has_left).count();
            Ok((measure(&tracks), stuck))
        };
        let run_seeds = |trial: &Trial| self.seeds.clone().into_par_iter().map(|seed| run(trial, seed)).collect();
        let runs: Result<Vec<Vec<(T, usize)>>, Error> =
            self.device.install(|| trials.par_iter().map(run_seeds).collect());
        let runs = runs?;
        self.stuck += runs.iter().flatten().map(|(_, stuck)| stuck).sum::<usize>();
        self.scenarios.extend(trials.iter().map(|trial| (trial.name.clone(), trial.toml())));
        Ok(runs.into_iter().map(|seeds| seeds.into_iter().map(|(measured, _)| measured).collect()).collect())
    }

    /// The measures of one trial, by seed.
    pub fn measure<T: Send>(&mut self, trial: Trial, measure: impl Fn(&[Track]) -> T + Sync) -> Result<Vec<T>, Error> {
        Ok(self.measure_each(&[trial], measure)?.remove(0))
    }
}

fn record(trial: &Trial, device: &Device, seed: u64) -> Result<Vec<Track>, Error> {
    let scenario = Scenario::parse(&trial.toml(), format!("{}.toml", trial.name), &[])?;
    let origin = DVec2::from(scenario.plan_origin()).as_vec2();
    let seconds_per_tick = 1.0 / scenario.ticks_per_second();
    let place = |agent: Agent<'_>| {
        let [x, _, z] = agent.position();
        origin + Vec2::new(x, -z)
    };
    let mut simulation = Simulation::new(scenario, device, seed)?;
    let ids: Vec<u32> = simulation.agents().map(|agent| agent.id()).collect();
    let start = |agent: Agent<'_>| Track {
        kind: agent.kind().into(),
        places: vec![place(agent)],
        seconds_per_tick,
        has_left: false,
    };
    let mut tracks: Vec<Track> = simulation.agents().map(start).collect();
    while simulation.time() < simulation.scenario().seconds() && tracks.iter().any(|track| !track.has_left) {
        simulation.tick()?;
        for (id, track) in ids.iter().zip(&mut tracks) {
            match simulation.agent(*id) {
                Some(agent) => track.places.push(place(agent)),
                None => track.has_left = true,
            }
        }
    }
    Ok(tracks)
}
