//! Outcomes of playouts, as rows of arrays.

use mindseye::imagination::{Outcome, Verdict};

/// The score, the verdict's place in `_playouts.py`, the id reached, the seconds, the closest, the cost and the position.
fn as_row(outcome: &Outcome) -> [f64; 9] {
    let verdict = match outcome.verdict {
        Verdict::Met => 0.0,
        Verdict::Unmet => 1.0,
        Verdict::Failed => 2.0,
        _ => 3.0,
    };
    let reached = outcome.reached.unwrap_or(0).into();
    let [x, y, z] = outcome.position.map(f64::from);
    [
        outcome.score().into(),
        verdict,
        reached,
        outcome.seconds.into(),
        outcome.closest.into(),
        outcome.cost.into(),
        x,
        y,
        z,
    ]
}

/// `positions` has equal room for each outcome's trajectory, or is empty.
pub fn write_outcomes(outcomes: impl Iterator<Item = Outcome>, rows: &mut [[f64; 9]], positions: &mut [[f32; 3]]) {
    let mut rooms = positions.chunks_mut((positions.len() / rows.len().max(1)).max(1));
    for (row, outcome) in rows.iter_mut().zip(outcomes) {
        *row = as_row(&outcome);
        let traced = outcome.trajectory.iter().flat_map(|trajectory| trajectory.frames().flatten());
        for (slot, position) in rooms.next().unwrap_or_default().iter_mut().zip(traced) {
            *slot = *position;
        }
    }
}
