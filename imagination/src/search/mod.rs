//! The search for continuous controls, by the cross-entropy method or by MPPI (Williams and others, 2017).
//!
//! A round draws plans from a distribution, plays each in every sampled world, and fits the distribution to the better ones.
//! After the last round, the distribution's mean is played against the best plan that was drawn, and the better one wins.

mod draw;
mod inquiry;
mod on_gpu;
mod refit;
mod settings;

pub use inquiry::Inquiry;
pub use settings::{Method, Risk, Search, Tuning};

use crate::error::Error;
use crate::sequences::Sequences;
use crate::tiers::{Route, Tier, Tiers};
use crate::trial::Trial;
use mindseye_motion::Action;
use mindseye_types::Spread;
use rayon::prelude::*;

/// Leaves each with its best plan. The GPU runs whole searches where it can, and the host the rest, a round at a time.
pub fn run(tiers: &Tiers, inquiries: &mut [&mut Inquiry], route: Route) -> Result<(), Error> {
    mindseye_shaders::process::claim()?;
    if route.tier != Tier::Physics {
        tiers.on_gpu(route, |gpu, buffers| on_gpu::run(&tiers.device, gpu, buffers, inquiries))?;
    }
    loop {
        let mut open: Vec<_> = inquiries.iter_mut().filter(|inquiry| !inquiry.is_done()).collect();
        if open.is_empty() {
            return Ok(());
        }
        let mut drawn: Vec<Vec<Action>> = Vec::new();
        open.par_iter().map(|inquiry| draw::round(&tiers.device, inquiry)).spread_into(&tiers.device, 2, &mut drawn);
        let mut trials = Vec::new();
        let mut spans = Vec::new();
        for (inquiry, plans) in open.iter().zip(&drawn) {
            let sequences = Sequences::of(plans, inquiry.best.len());
            spans.push(trials.len()..trials.len() + inquiry.worlds.len());
            trials.extend(inquiry.worlds.iter().map(|start| Trial::new(&inquiry.premise, start, sequences)));
        }
        let played = tiers.play(&trials, route, |_, played| played)?;
        let lessons = open.par_iter_mut().zip(&drawn).zip(spans);
        lessons.spread(&tiers.device, 2, |((inquiry, plans), span)| refit::take_in(inquiry, plans, &played[span]));
    }
}
