//! Learning from a round. It is the twin of `weigh.wgsl` and `refit.wgsl`.

use super::inquiry::Inquiry;
use crate::played::Played;
use glam::Vec3A;
use mindseye_motion::Action;
use mindseye_shaders::sketch::{BROKEN, Ending, FAILURE_COST, FOULED, NOBODY, NOWHERE, REFIT_SHARE, Search, Slot};

/// What a planner holds against a playout. A failure outweighs any cost, and an early one a late one.
fn loss_of(search: &Search, ending: &Ending) -> f32 {
    let mut loss = ending.cost.min(NOWHERE);
    if search.has_aim != 0 {
        let shortfall = if ending.reached == NOBODY { ending.closest.min(1e4) } else { 0.0 };
        loss += ending.steps as f32 * search.step_seconds + shortfall;
    }
    match ending.reached {
        BROKEN => NOWHERE,
        FOULED => loss + FAILURE_COST * (2.0 - ending.steps as f32 / search.steps as f32),
        _ => loss,
    }
}

/// Each plan's mean loss in its worst worlds.
fn risks(search: &Search, worlds: &[Played]) -> Vec<f32> {
    let spared = (search.samples - search.worst) as usize;
    let mut losses = Vec::with_capacity(worlds.len());
    let risk = |plan: usize| {
        losses.clear();
        losses.extend(worlds.iter().map(|played| loss_of(search, &played.endings[plan])));
        if spared > 0 {
            losses.sort_unstable_by(f32::total_cmp);
        }
        losses[spared..].iter().sum::<f32>() / search.worst as f32
    };
    (0..worlds[0].endings.len()).map(risk).collect()
}

fn weight_of(search: &Search, loss: f32) -> f32 {
    if search.is_mppi == 0 {
        return f32::from(loss <= search.elite_loss);
    }
    // Without a temperature of its own, the last of the elite weighs 1/e of the best, whatever the scale of the costs.
    let temperature =
        if search.temperature == 0.0 { search.elite_loss - search.least_loss } else { search.temperature };
    (-((loss - search.least_loss) / temperature.max(1e-6)).min(60.0)).exp()
}

/// `worlds` are what became of the round's `plans` in each of the inquiry's.
pub fn take_in(inquiry: &mut Inquiry, plans: &[Action], worlds: &[Played]) {
    let search = &mut inquiry.record;
    let losses = risks(search, worlds);
    let best = (0..losses.len()).min_by(|a, b| losses[*a].total_cmp(&losses[*b])).expect("a round has plans");
    let last_of_elite = losses.len().min(search.elite as usize) - 1;
    search.least_loss = losses[best];
    search.elite_loss = *losses.clone().select_nth_unstable_by(last_of_elite, f32::total_cmp).1;
    search.rounds_done += 1;

    let length = inquiry.best.len();
    inquiry.best.copy_from_slice(&plans[best * length..][..length]);
    let mut total = 0.0;
    let mut moments = vec![[Vec3A::ZERO; 2]; length];
    for (plan, loss) in plans.chunks(length).zip(losses) {
        let weight = weight_of(search, loss);
        if weight > 0.0 {
            total += weight;
            for ([sum, squares], action) in moments.iter_mut().zip(plan) {
                let controls = Vec3A::from(action.controls());
                *sum += weight * controls;
                *squares += weight * controls * controls;
            }
        }
    }
    let share = if search.is_mppi == 0 { REFIT_SHARE } else { 0.0 };
    for (slot, [sum, squares]) in inquiry.slots.iter_mut().zip(moments) {
        let mean = sum / total;
        let deviation = (squares / total - mean * mean).max(Vec3A::ZERO).map(f32::sqrt);
        let spread = Vec3A::from_slice(&slot.spread).lerp(deviation, share);
        *slot = Slot { mean: mean.extend(0.0).into(), spread: spread.extend(0.0).into() };
    }
}
