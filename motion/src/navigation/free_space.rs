//! Where the centre of a disc can be.

use crate::outline::Outline;
use geo::orient::{Direction, Orient};
use geo::{BooleanOps, MultiPolygon, Polygon, Rect};
use glam::{DVec2, Vec2};
use std::f64::consts::FRAC_PI_2;

/// A round corner becomes this many straight ones, which lie outside it by up to 3.5% of its radius.
const CORNERS_PER_QUARTER: usize = 3;
/// Ways keep this much further from things than bodies must, so that a body passes every gap that a way does.
const MARGIN: f64 = 0.001;
/// Corners are rounded to this, so that those of two walls that meet fall together and do not make a ragged edge.
const LATTICE: f64 = 1.0 / 2048.0;

/// A polygon around all places where a disc would overlap an outline, anticlockwise.
fn grown(outline: &Outline, radius: f32) -> Polygon {
    let step = FRAC_PI_2 / CORNERS_PER_QUARTER as f64;
    let distance = (f64::from(outline.rounding + radius) + MARGIN) / (step / 2.0).cos();
    let corners = (0..4 * CORNERS_PER_QUARTER).map(|index| {
        let outwards = DVec2::from_angle((index as f64 + 0.5) * step);
        let local = outline.half.as_dvec2() * outwards.signum() + outwards * distance;
        let corner = outline.centre.as_dvec2() + outline.axis.as_dvec2().rotate(local);
        ((corner / LATTICE).round() * LATTICE).to_array()
    });
    Polygon::new(corners.collect(), Vec::new())
}

/// The parts of a rectangle in which a disc touches no outline. Each ring has the free side on its left.
pub fn free_space([min, max]: [Vec2; 2], outlines: &[Outline], radius: f32) -> MultiPolygon {
    let window = Rect::new(min.as_dvec2().to_array(), max.as_dvec2().to_array()).to_polygon();
    let obstacles: Vec<Polygon> = outlines.iter().map(|outline| grown(outline, radius)).collect();
    window.difference(&geo::unary_union(&obstacles)).orient(Direction::Default)
}
