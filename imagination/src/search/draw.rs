//! A round's plans. It is the twin of `draw.wgsl`, and draws the same numbers.

use super::inquiry::Inquiry;
use mindseye_motion::{Action, nearest_action};
use mindseye_shaders::Device;
use mindseye_shaders::sketch::{KEPT_PLANS, NOISE_DEVIATION, NOISE_MEAN, NOISE_SCALES};
use mindseye_types::Spread;
use rayon::prelude::*;

/// Wellons's `lowbias32` hash.
fn scramble(value: u32) -> u32 {
    let bits = (value ^ (value >> 16)).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
    bits ^ (bits >> 16)
}

/// Nearly a standard normal number.
fn bell(key: u32) -> f32 {
    let sum: u32 = scramble(key).to_le_bytes().into_iter().map(u32::from).sum();
    (sum as f32 - NOISE_MEAN) / NOISE_DEVIATION
}

/// The plans of its next round, end to end. The first is the mean, and the second the best so far.
pub fn round(device: &Device, inquiry: &Inquiry) -> Vec<Action> {
    let record = &inquiry.record;
    let mut plans = inquiry.best.repeat(inquiry.plans_in(record.rounds_done) as usize);
    let round_key = scramble(record.seed.wrapping_add(record.rounds_done));
    plans.par_chunks_mut(inquiry.best.len()).enumerate().spread(device, 512, |(plan, actions)| {
        let plan = plan as u32;
        if plan == 1 {
            return;
        }
        let key = scramble(round_key.wrapping_add(plan));
        let strength = f32::from(plan >= KEPT_PLANS);
        for (index, (action, slot)) in
            (0_u32..).zip(actions.iter_mut().zip(&inquiry.slots)).skip(record.committed as usize)
        {
            // Noise that changed with every action would seldom make a plan wait, or swerve far.
            let stretch = key.wrapping_add(3 * ((index + (key >> 24)) >> (plan % NOISE_SCALES)));
            let noise = |control: usize| strength * bell(stretch.wrapping_add(control as u32));
            *action =
                nearest_action([0, 1, 2].map(|control| slot.mean[control] + slot.spread[control] * noise(control)));
        }
    });
    plans
}
