//! Deciding by playouts: sequences are drawn in rounds, screened by sketches, and the best confirmed by physics.

mod deliberation;
mod direct;
mod question;
mod sampling;

pub use deliberation::Deliberation;
pub use question::{Answer, Question};

use crate::error::Error;
use crate::outcome::Outcome;
use crate::playouts::Playouts;
use crate::search;
use crate::tiers::{Tier, Tiers};
use mindseye_shaders::DeviceExt;
use rayon::prelude::*;

/// Each round of all questions is one batch, and so are their finalists.
pub fn answer(tiers: &Tiers, mut deliberations: Vec<Deliberation>) -> Result<Vec<Answer>, Error> {
    for round in 0..deliberations.iter().map(Deliberation::rounds).max().unwrap_or(0) {
        play_round(tiers, &mut deliberations, round)?;
    }
    let mut inquiries: Vec<_> =
        deliberations.iter_mut().filter_map(|deliberation| deliberation.inquiry.as_mut()).collect();
    if !inquiries.is_empty() {
        search::run(tiers, &mut inquiries, Tier::Auto.into())?;
    }
    let finalists: Vec<Playouts> = deliberations.iter().map(Deliberation::finalists).collect();
    let confirmed = deliberations.into_iter().zip(&finalists).zip(play(tiers, &finalists, Tier::Physics)?);
    Ok(confirmed.map(|((deliberation, finalists), outcomes)| deliberation.answer(finalists, outcomes)).collect())
}

/// An outcome for each sequence.
pub fn play(tiers: &Tiers, batch: &[Playouts], tier: Tier) -> Result<Vec<Vec<Outcome>>, Error> {
    let trials: Vec<_> = batch.iter().map(Playouts::trial).collect();
    tiers.play(&trials, tier.into(), |index, played| batch[index].outcomes(&played))
}

fn play_round(tiers: &Tiers, deliberations: &mut [Deliberation], round: usize) -> Result<(), Error> {
    let mut open: Vec<_> = deliberations.iter_mut().filter(|deliberation| round < deliberation.rounds()).collect();
    let draws = open.par_iter_mut().map(|deliberation| deliberation.draw(round));
    let batch: Vec<Playouts> = tiers.device.install(|| draws.collect());
    let outcomes = play(tiers, &batch, Tier::Auto)?;
    let lessons = open.par_iter_mut().zip(&batch).zip(&outcomes);
    tiers.device.install(|| {
        lessons.for_each(|((deliberation, playouts), outcomes)| deliberation.learn(playouts, outcomes));
    });
    Ok(())
}
