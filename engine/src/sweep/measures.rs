//! What a sweep measures in each run.

use super::{Measures, Run};
use crate::{Device, Error, Scenario, Simulation};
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
    let mut simulation = Simulation::new(scenario.with_settings(&run.settings)?, device, run.seed)?;
    let ticks =
        (seconds.unwrap_or(simulation.scenario().seconds()) * simulation.scenario().ticks_per_second()).round() as u64;
    let (mut times, mut by_target) = (BTreeMap::<String, (f64, f64)>::new(), BTreeMap::<(String, String), f64>::new());
    for _ in 0..ticks {
        if stop() {
            return Ok(None);
        }
        simulation.tick()?;
        for event in simulation.events() {
            let (sum, last) = times.entry(event.name.into()).or_default();
            (*sum, *last) = (*sum + simulation.time(), simulation.time());
            if let Some(kind) = event.target.and_then(|id| simulation.kind_of(id)) {
                *by_target.entry((event.name.into(), kind.into())).or_default() += 1.0;
            }
        }
    }
    let mut measures = Measures::new();
    for (name, count) in simulation.event_counts().map(|(name, count)| (name, count as f64)) {
        measures.push((name.into(), count));
        let own = by_target.iter().filter(|((event, _), _)| event == name);
        measures.extend(own.map(|((_, kind), count)| (format!("{name}{BY_TARGET}{kind}"), *count)));
        if let Some((sum, last)) = times.get(name) {
            measures.extend([(format!("{name}.mean_time"), sum / count), (format!("{name}.last_time"), *last)]);
        }
    }
    measures.extend(noticing(&simulation));
    Ok(Some(measures))
}

/// Joins an event and a kind. A run that lacks such a measure had none of those events.
pub const BY_TARGET: &str = ":";

/// By agent: the time and the distance of the first target of one kind that it noticed.
type Firsts = BTreeMap<u32, Option<(f64, f32)>>;

fn noticing(simulation: &Simulation) -> Measures {
    let mut firsts = BTreeMap::<&str, Firsts>::new();
    for it in simulation.exposures() {
        let first =
            firsts.entry(simulation.kind_of(it.target).unwrap_or_default()).or_default().entry(it.agent).or_default();
        *first = first.iter().copied().chain(it.first_noticed.zip(it.distance)).min_by(|a, b| a.0.total_cmp(&b.0));
    }
    let of_kind = |(kind, agents): (&str, Firsts)| {
        let (noticed, sum) = (agents.values().flatten().count() as f64, |part: fn(&(f64, f32)) -> f64| {
            agents.values().flatten().map(part).sum::<f64>()
        });
        [
            ("noticed_share", noticed / agents.len() as f64),
            ("noticed_time", sum(|it| it.0) / noticed),
            ("noticed_distance", sum(|it| it.1.into()) / noticed),
        ]
        .map(|(name, value)| (format!("{kind}.{name}"), value))
    };
    firsts.into_iter().flat_map(of_kind).filter(|(_, value)| value.is_finite()).collect()
}
