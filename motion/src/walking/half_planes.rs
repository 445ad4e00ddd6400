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

#[cfg(test)]
mod tests {
    use super::*;
    use mindseye_types::{Purpose, Stream};

    #[test]
    fn no_allowed_point_of_a_lattice_is_nearer() {
        let random = &mut Stream::new(1, 0, 0, Purpose::Spawn);
        let lattice = (-50..=50).flat_map(|x| (-50..=50).map(move |y| Vec2::new(x as f32, y as f32) / 50.0));
        let mut refusals = 0;
        for _ in 0..300 {
            let plane = |_| HalfPlane { normal: Vec2::from_angle(random.angle()), min: random.between(-0.8, 0.4) };
            let planes: Vec<HalfPlane> = (0..5).map(plane).collect();
            let wanted = Vec2::from_angle(random.angle()) * random.unit();
            let is_allowed = |point: Vec2, slack: f32| {
                point.length() <= 1.0 + slack && planes.iter().all(|it| point.dot(it.normal) >= it.min - slack)
            };
            let allowed = lattice.clone().filter(|point| is_allowed(*point, 0.0));
            let nearest = allowed.map(|point| point.distance(wanted)).fold(f32::INFINITY, f32::min);
            match nearest_allowed(wanted, &planes, 1.0) {
                Some(best) => assert!(is_allowed(best, 1e-5) && best.distance(wanted) <= nearest + 1e-5, "{planes:?}"),
                None => {
                    assert_eq!(nearest, f32::INFINITY, "{planes:?}");
                    refusals += 1;
                }
            }
        }
        assert!((20..200).contains(&refusals), "{refusals}");
    }
}
