//! The move nearest to a wanted one that keeps within some half planes: a linear program in two dimensions.

use crate::outline::{Gap, Outline};
use glam::Vec2;
use smallvec::SmallVec;

/// Rounding that does not count as a violation, in metres.
const TOLERANCE: f32 = 1e-6;

/// The moves whose part along `normal` is at least `min`.
#[derive(Clone, Copy, Debug)]
pub struct HalfPlane {
    pub normal: Vec2,
    pub min: f32,
}

pub type HalfPlanes = SmallVec<[HalfPlane; 12]>;

/// What keeps an outline out of some obstacles over a move of up to `reach`. An obstacle is convex, so it lies wholly beyond
/// the tangent at its nearest point, and no move can pass through it however thin it is.
pub fn outside(outline: &Outline, obstacles: &[Outline], reach: f32) -> HalfPlanes {
    let gaps = obstacles.iter().map(|obstacle| outline.gap_to(obstacle)).filter(|gap| gap.distance < reach);
    // One that is inside an obstacle comes out over several steps.
    gaps.map(|Gap { distance, normal }| HalfPlane { normal, min: (-distance).min(reach / 2.0) }).collect()
}

/// `None` where no move of up to `reach` is allowed. `wanted` is no longer than that.
pub fn nearest_allowed(wanted: Vec2, planes: &[HalfPlane], reach: f32) -> Option<Vec2> {
    let mut best = wanted;
    for (index, plane) in planes.iter().enumerate() {
        if best.dot(plane.normal) >= plane.min - TOLERANCE {
            continue;
        }
        // The best move now lies on this plane's edge, within the stretch that the reach and the earlier planes leave.
        let origin = plane.normal * plane.min;
        let along = plane.normal.perp();
        let slack = reach * reach - plane.min * plane.min;
        if slack < 0.0 {
            return None;
        }
        let mut max = slack.sqrt();
        let mut min = -max;
        for earlier in &planes[..index] {
            let rate = along.dot(earlier.normal);
            let needed = earlier.min - TOLERANCE - origin.dot(earlier.normal);
            if rate > 1e-6 {
                min = min.max(needed / rate);
            } else if rate < -1e-6 {
                max = max.min(needed / rate);
            } else if needed > 0.0 {
                return None;
            }
        }
        if min > max {
            return None;
        }
        best = origin + along * wanted.dot(along).clamp(min, max);
    }
    Some(best)
}

/// As [`nearest_allowed`]. One that is wedged in at least gets no deeper.
pub fn nearest_or_no_worse(wanted: Vec2, planes: &[HalfPlane], reach: f32) -> Vec2 {
    let no_worse = || {
        let relaxed: HalfPlanes = planes.iter().map(|plane| HalfPlane { min: plane.min.min(0.0), ..*plane }).collect();
        nearest_allowed(wanted, &relaxed, reach)
    };
    nearest_allowed(wanted, planes, reach).or_else(no_worse).unwrap_or_default()
}
