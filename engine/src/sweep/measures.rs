//! What a sweep measures in each run.

use super::runs::{Measures, Run};
use crate::error::Error;
use crate::scenario::Scenario;
use crate::simulation::Simulation;
use mindseye_perception::Device;
use mindseye_reports::sweep::count_by_target;
use std::collections::BTreeMap;

/// Does one run, for `seconds` or else the scenario's duration. Gives `None` if `stop` said so between two ticks.
///
/// For each event that is its count, its count by the kind of its target, and the mean and the last of its times; and for each
/// kind of target, the share of agents that noticed one, with their mean time and distance.
pub fn measure(
    scenario: &Scenario,
    run: &Run,
    seconds: Option<f64>,
    device: &Device,
    stop: impl Fn() -> bool,
) -> Result<Option<Measures>, Error> {
    let scenario = scenario.with_settings(&run.settings)?;
    let ticks = (seconds.unwrap_or(scenario.seconds()) * scenario.ticks_per_second()).round() as u64;
    let mut simulation = Simulation::new(scenario, device, run.seed)?;
    let mut tallies = BTreeMap::<String, EventTally>::new();
    for _ in 0..ticks {
        if stop() {
            return Ok(None);
        }
        simulation.tick()?;
        for event in simulation.events() {
            let target_kind = event.target.and_then(|id| simulation.kind_of(id));
            tallies.entry(event.name.into()).or_default().add(simulation.time(), target_kind);
        }
    }

    let mut measures = Measures::new();
    for (event, count) in simulation.event_counts() {
        let count = count as f64;
        measures.push((event.into(), count));
        let Some(tally) = tallies.get(event) else { continue };
        measures.extend(tally.by_target_kind.iter().map(|(kind, count)| (count_by_target(event, kind), *count)));
        measures.push((format!("{event}.mean_time"), tally.time_sum / count));
        measures.push((format!("{event}.last_time"), tally.last_time));
    }
    measures.extend(noticing(&simulation));
    Ok(Some(measures))
}

#[derive(Default)]
struct EventTally {
    time_sum: f64,
    last_time: f64,
    by_target_kind: BTreeMap<String, f64>,
}

impl EventTally {
    fn add(&mut self, time: f64, target_kind: Option<&str>) {
        self.time_sum += time;
        self.last_time = time;
        if let Some(kind) = target_kind {
            *self.by_target_kind.entry(kind.into()).or_default() += 1.0;
        }
    }
}

/// When an agent noticed a target, and from how far.
#[derive(Clone, Copy)]
struct Noticing {
    time: f64,
    distance: f64,
}

fn noticing(simulation: &Simulation) -> Measures {
    // By kind of target, and then by agent: the first such target that it noticed.
    let mut firsts = BTreeMap::<&str, BTreeMap<u32, Option<Noticing>>>::new();
    for exposure in simulation.exposures() {
        let kind = simulation.kind_of(exposure.target).unwrap_or_default();
        let first = firsts.entry(kind).or_default().entry(exposure.agent).or_default();
        if let Some(time) = exposure.first_noticed
            && let Some(distance) = exposure.distance
            && first.is_none_or(|first| time < first.time)
        {
            *first = Some(Noticing { time, distance: distance.into() });
        }
    }

    let mut measures = Measures::new();
    for (kind, agents) in firsts {
        let noticed: Vec<&Noticing> = agents.values().flatten().collect();
        let count = noticed.len() as f64;
        measures.push((format!("{kind}.noticed_share"), count / agents.len() as f64));
        if !noticed.is_empty() {
            let time_sum: f64 = noticed.iter().map(|first| first.time).sum();
            let distance_sum: f64 = noticed.iter().map(|first| first.distance).sum();
            measures.push((format!("{kind}.noticed_time"), time_sum / count));
            measures.push((format!("{kind}.noticed_distance"), distance_sum / count));
        }
    }
    measures
}
