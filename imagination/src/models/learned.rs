//! A model that is learned online by kernel recursive least squares (Engel, Mannor and Meir, 2004).

use glam::{DVec3, Vec2, Vec3A, Vec3Swizzles};
use mindseye_motion::{Ball, MAX_SPEED};
use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};

/// The size of the dictionary, which bounds the cost of a prediction. Once it is full, only the weights change.
const MAX_CENTRES: usize = 48;
/// A sample joins the dictionary if its squared distance from the dictionary's span exceeds this: the paper's ν.
const NOVELTY: f64 = 0.1;
/// A thing slower than this has no heading to turn.
const STANDING: f32 = 0.05;

type Features = [f64; 6];

/// Predicts a thing's rate of turn, its change of speed and its vertical acceleration from its position and velocity.
///
/// Those three are constant on a circle, so few samples go far. Far from all samples it predicts constant velocity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    metres: f32,
    metres_per_second: f32,
    centres: Vec<Features>,
    weights: Vec<DVec3>,
    /// The inverse of the centres' kernel matrix, and the paper's P; both by rows.
    inverse_kernel: Vec<Vec<f64>>,
    covariance: Vec<Vec<f64>>,
}

impl Default for Learned {
    fn default() -> Self {
        Self::new(30.0, 8.0).expect("the widths are positive")
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn times(matrix: &[Vec<f64>], vector: &[f64]) -> Vec<f64> {
    matrix.iter().map(|row| dot(row, vector)).collect()
}

/// Adds `factor` × `vector` × `vector`ᵀ.
fn add_outer_product(matrix: &mut [Vec<f64>], vector: &[f64], factor: f64) {
    for (row, left) in matrix.iter_mut().zip(vector) {
        for (cell, right) in row.iter_mut().zip(vector) {
            *cell += factor * left * right;
        }
    }
}

/// Adds a row and a column of zeros that meet in `corner`.
fn grow(matrix: &mut Vec<Vec<f64>>, corner: f64) {
    for row in matrix.iter_mut() {
        row.push(0.0);
    }
    matrix.push(std::iter::repeat_n(0.0, matrix.len()).chain([corner]).collect());
}

impl Learned {
    /// A model that knows nothing yet. The arguments are the widths of its Gaussian kernel: things that are nearer to each
    /// other than this, in position and in velocity, are expected to move alike. By default they are 30 and 8.
    pub fn new(metres: f32, metres_per_second: f32) -> Result<Self, Invalid> {
        check::positive("metres", &[metres])?;
        check::positive("metres_per_second", &[metres_per_second])?;
        Ok(Self {
            metres,
            metres_per_second,
            centres: Vec::new(),
            weights: Vec::new(),
            inverse_kernel: Vec::new(),
            covariance: Vec::new(),
        })
    }

    fn features(&self, ball: &Ball) -> Features {
        let position = ball.position / self.metres;
        let velocity = ball.velocity / self.metres_per_second;
        std::array::from_fn(|index| f64::from(if index < 3 { position[index] } else { velocity[index - 3] }))
    }

    fn similarities(&self, features: Features) -> impl Iterator<Item = f64> {
        let squared = move |centre: &Features| centre.iter().zip(features).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        self.centres.iter().map(move |centre| (-0.5 * squared(centre)).exp())
    }

    fn predict(&self, features: Features) -> DVec3 {
        self.similarities(features).zip(&self.weights).map(|(similarity, weight)| similarity * *weight).sum()
    }

    fn fit(&mut self, features: Features, target: DVec3) {
        let similarities: Vec<f64> = self.similarities(features).collect();
        let error = target - self.predict(features);
        // The mix of centres that comes nearest to the sample, and the squared distance that remains.
        let mut blend = times(&self.inverse_kernel, &similarities);
        let novelty = 1.0 - dot(&similarities, &blend);
        if novelty > NOVELTY && self.centres.len() < MAX_CENTRES {
            blend.push(-1.0);
            grow(&mut self.inverse_kernel, 0.0);
            add_outer_product(&mut self.inverse_kernel, &blend, 1.0 / novelty);
            grow(&mut self.covariance, 1.0);
            self.centres.push(features);
            self.weights.push(DVec3::ZERO);
            self.correct(&blend, -error / novelty);
        } else {
            let gain = times(&self.covariance, &blend);
            let scale = 1.0 / (1.0 + dot(&blend, &gain));
            add_outer_product(&mut self.covariance, &gain, -scale);
            self.correct(&times(&self.inverse_kernel, &gain), error * scale);
        }
    }

    /// Moves each weight by its share of `step`.
    fn correct(&mut self, shares: &[f64], step: DVec3) {
        for (weight, share) in self.weights.iter_mut().zip(shares) {
            *weight += *share * step;
        }
    }

    /// Takes in that a thing's velocity came to be `after` within `seconds`.
    pub(crate) fn learn(&mut self, before: &Ball, after: Vec3A, seconds: f32) {
        let from = before.velocity.xz();
        let to = after.xz();
        let turn = if from.length().min(to.length()) < STANDING { 0.0 } else { from.perp_dot(to).atan2(from.dot(to)) };
        let change = Vec3A::new(turn, to.length() - from.length(), after.y - before.velocity.y);
        self.fit(self.features(before), (change / seconds).as_dvec3());
    }

    pub(crate) fn steer(&self, ball: &Ball, seconds: f32) -> Vec3A {
        let [turn, faster, lift] = (self.predict(self.features(ball)).as_vec3() * seconds).to_array();
        let (direction, speed) = ball.velocity.xz().normalize_and_length();
        let next_speed = if speed > 0.0 { (speed + faster).max(0.0) } else { 0.0 };
        let level = Vec2::from_angle(turn).rotate(direction) * next_speed;
        Vec3A::new(level.x, ball.velocity.y + lift, level.y).clamp_length_max(MAX_SPEED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interpolates_its_centres_and_averages_repeated_samples() {
        let mut model = Learned::default();
        let at = |x: f64| [x, 0.0, 0.0, 0.0, 0.0, 0.0];
        for x in 0..6 {
            model.fit(at(f64::from(x)), DVec3::X * f64::from(x).sin());
        }
        // Least squares gives the mean of all samples at one point.
        for y in [1.0, 2.0] {
            model.fit(at(2.0), DVec3::new(2_f64.sin(), y, 0.0));
        }
        for x in 0..6 {
            let expected = DVec3::new(f64::from(x).sin(), f64::from(x == 2), 0.0);
            assert!(model.predict(at(f64::from(x))).abs_diff_eq(expected, 1e-9), "{x}");
        }
        assert!((model.predict(at(2.5)).x - 2.5_f64.sin()).abs() < 0.02);
        assert_eq!(model.centres.len(), 6);
    }
}
