//! How far the backends may differ. These are the tolerances of the tests of perception, motion and imagination.

/// A value may be off by `absolute`, plus `relative` times its size.
#[derive(Clone, Copy)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
    /// The share of the values that may be further off. Where a result jumps, as at an edge, rounding picks the side.
    pub outliers: f64,
}

const EXACT: Tolerance = Tolerance { absolute: 0.0, relative: 0.0, outliers: 0.0 };

// Of each pixel. The outliers graze an edge.
pub const ID: Tolerance = Tolerance { outliers: 0.002, ..EXACT };
pub const DEPTH: Tolerance = Tolerance { relative: 1e-3, ..ID };
/// In steps of a byte.
pub const COLOR: Tolerance = Tolerance { absolute: 1.0, ..ID };
pub const NORMAL: Tolerance = Tolerance { absolute: 0.01, ..ID };
/// In pixels per second.
pub const MOTION: Tolerance = Tolerance { absolute: 0.01, relative: 0.002, ..ID };

/// Of a map that both backends make from the same colours.
pub const SALIENCY: Tolerance = Tolerance { absolute: 2e-3, ..EXACT };

// Of what each backend makes of its own views. The outliers follow from a pixel that grazed an edge.
pub const PIXEL_COUNT: Tolerance = Tolerance { outliers: 0.03, ..EXACT };
pub const SALIENCE: Tolerance = Tolerance { absolute: 0.02, ..PIXEL_COUNT };
/// In metres. Far from the origin, neighbouring floats are further apart than that.
pub const SIGHTED_POSITION: Tolerance = Tolerance { absolute: 1e-3, relative: f32::EPSILON as f64, ..PIXEL_COUNT };
pub const TARGET_AREA: Tolerance = Tolerance { relative: 0.03, ..PIXEL_COUNT };
pub const UNOCCLUDED: Tolerance = Tolerance { absolute: 0.03, ..PIXEL_COUNT };
/// Two bodies of nearly the same salience may change places.
pub const RANK: Tolerance = Tolerance { absolute: 1.0, ..PIXEL_COUNT };

/// In metres per second, after one step.
pub const FLOCK_VELOCITY: Tolerance = Tolerance { absolute: 2e-4, ..EXACT };

// Of playouts. The outliers have grazed an obstacle or the edge of a condition, and have gone another way from there.
pub const ENDING: Tolerance = Tolerance { outliers: 0.05, ..EXACT };
/// In metres, or in seconds for a cost.
pub const PLAYOUT: Tolerance = Tolerance { absolute: 0.005, ..ENDING };
