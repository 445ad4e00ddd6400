//! OpenCV's two models of distortion, on coordinates with X to the right and Y down.

use super::{Camera, Lens};
use glam::{DMat2, DVec2, Vec2};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Reads as many coefficients as a calibration gave.
pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<[f32; 8], D::Error> {
    let given = Vec::<f32>::deserialize(input)?;
    if given.iter().skip(8).any(|coefficient| *coefficient != 0.0) {
        return Err(D::Error::custom("only the first eight coefficients are supported, without thin prism or tilt"));
    }
    Ok(std::array::from_fn(|index| given.get(index).copied().unwrap_or(0.0)))
}

/// The coefficients of the radial factor's numerator and denominator, by rising power of r², and the tangential ones.
#[derive(Default, PartialEq)]
pub struct Distortion {
    above: [f64; 4],
    below: [f64; 4],
    tangential: [f64; 2],
}

impl Distortion {
    pub fn of(camera: &Camera) -> Self {
        match camera.distortion.map(f64::from) {
            [k1, k2, k3, k4, ..] if camera.lens == Lens::Fisheye => Self { above: [k1, k2, k3, k4], ..Self::default() },
            [k1, k2, p1, p2, k3, k4, k5, k6] => {
                Self { above: [k1, k2, k3, 0.0], below: [k4, k5, k6, 0.0], tangential: [p1, p2] }
            }
        }
    }

    fn distorted(&self, point: DVec2) -> DVec2 {
        let square = point.length_squared();
        let series = |terms: [f64; 4]| 1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) * square);
        let [p1, p2] = self.tangential;
        let tangential = DVec2::new(p2, p1);
        point * (series(self.above) / series(self.below) + 2.0 * tangential.dot(point)) + tangential * square
    }

    /// The Jacobian, unless the image has folded back on itself there.
    fn slope(&self, point: DVec2) -> Option<DMat2> {
        const STEP: f64 = 1e-7;
        let here = self.distorted(point);
        let [x, y] = DVec2::AXES.map(|axis| (self.distorted(point + STEP * axis) - here) / STEP);
        let slope = DMat2::from_cols(x, y);
        (slope.determinant() > 0.0 && x.x + y.y > 0.0).then_some(slope)
    }

    /// Where an ideal point is imaged.
    pub fn apply(&self, ideal: Vec2) -> Option<Vec2> {
        if *self == Self::default() {
            return Some(ideal);
        }
        self.slope(ideal.as_dvec2()).map(|_| self.distorted(ideal.as_dvec2()).as_vec2())
    }

    /// The ideal point that is imaged here, by Newton's method.
    pub fn undo(&self, imaged: Vec2) -> Option<Vec2> {
        /// Short steps from the centre keep it on the unfolded part.
        const MAX_STEP: f64 = 0.25;
        if *self == Self::default() {
            return Some(imaged);
        }
        let mut ideal = DVec2::ZERO;
        for _ in 0..60 {
            let step = self.slope(ideal)?.inverse() * (imaged.as_dvec2() - self.distorted(ideal));
            ideal += step.clamp_length_max(MAX_STEP * (1.0 + ideal.length()));
            if step.length() < 1e-7 {
                return Some(ideal.as_vec2());
            }
        }
        None
    }
}
