//! The timing and the search of a kind's `imagination`.

use super::names::Scope;
use super::numbering::Labels;
use crate::fields::imagination::{Imagination, Knowledge};
use crate::imagination::{Avoidance, ImaginationSpec};
use crate::rate::TickRate;
use mindseye_imagination::{MentalImage, Playouts, Pool, Search, Timing, Tuning};
use mindseye_types::{Invalid, check};

/// Its avoidance and its models are left out, since they name other kinds.
pub fn compile(fields: &Imagination, rate: TickRate) -> Result<ImaginationSpec, Invalid> {
    let every = rate.period("every", fields.every)?;
    let actions_in =
        |field: &str, seconds: f64| rate.period(field, seconds).map(|ticks| ticks.div_ceil(every) as usize);
    let latency = actions_in("latency", fields.latency.unwrap_or(0.0))?;
    let horizon = actions_in("horizon", fields.horizon)?;
    check::that(horizon > latency, "horizon", "must be longer than `latency`, which is at least `every`")?;
    let limit = Playouts::MOST_ACTIONS.min((u64::from(Playouts::MOST_STEPS) / every) as usize);
    check::that(horizon <= limit, "horizon", format_args!("is {horizon} times `every`; the limit is {limit}"))?;

    let mut search = Search::new(fields.playouts, horizon);
    search.method = fields.planner;
    search.rounds = fields.rounds;
    search.confirm = fields.confirm;
    search.shortest = actions_in("shortest", fields.shortest.unwrap_or(fields.horizon))?;
    check::that(search.shortest <= horizon, "shortest", "must not be longer than `horizon`")?;
    search.validate()?;
    let mut tuning = Tuning::default();
    tuning.spread = fields.spread;
    tuning.temperature = fields.temperature;
    tuning.samples = fields.samples;
    tuning.risk = fields.risk;
    tuning.validate()?;
    let problem = format_args!("times the playouts of a round must be at most {}", Playouts::MOST_SEQUENCES);
    check::that(
        tuning.samples * search.playouts.div_ceil(search.rounds) <= Playouts::MOST_SEQUENCES,
        "samples",
        problem,
    )?;

    check::between("nearest", fields.nearest, 1, MentalImage::MOST_THINGS / 2 - 1)?;
    check::not_negative("tolerance", fields.tolerance)?;
    check::between("pace", fields.pace, 0.01, 4.0)?;
    check::positive("margin", &[fields.margin])?;
    check::positive("uncertainty", &[fields.uncertainty])?;
    check::not_negative("most_uncertainty", fields.most_uncertainty)?;
    check::positive("evidence_seconds", &[fields.evidence_seconds])?;
    Ok(ImaginationSpec {
        every,
        timing: Timing::new(rate.seconds(1) as f32, every as u32),
        latency,
        search,
        tuning,
        nearest: fields.nearest,
        tolerance: fields.tolerance,
        avoidance: None,
        pace: fields.pace,
        knowledge: fields.knowledge.unwrap_or(if fields.avoids.is_some() {
            Knowledge::Beliefs
        } else {
            Knowledge::All
        }),
        uncertainty: fields.uncertainty,
        most_uncertainty: fields.most_uncertainty,
        likenesses: Vec::new(),
        classes: Vec::new(),
        pool: Pool::new(Vec::new(), fields.evidence_seconds)?,
        candidate_names: Vec::new(),
        candidate_kinds: Vec::new(),
    })
}

pub fn avoidance(fields: &Imagination, scope: Scope<'_>, labels: &mut Labels) -> Result<Option<Avoidance>, Invalid> {
    let Some(avoids) = &fields.avoids else { return Ok(None) };
    let kinds = scope.matching_kinds("avoids", avoids)?;
    let label = labels.for_set("avoids", kinds.clone())?;
    Ok(Some(Avoidance { kinds, label, margin: fields.margin }))
}
