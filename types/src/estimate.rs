//! Means with confidence intervals, for studies over seeds.

use std::f64::consts::{FRAC_PI_2, PI};
use std::fmt;

/// The mean of independent samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// NaN without samples.
    pub mean: f64,
    /// Half the width of its 95% interval, by Student's t; NaN for fewer than two samples.
    pub margin: f64,
    /// How many there were.
    pub samples: usize,
}

impl Estimate {
    /// From all samples.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Self {
        let all: Vec<f64> = samples.into_iter().collect();
        let samples = all.len();
        let count = samples as f64;
        let mean = all.iter().sum::<f64>() / count;
        let variance = all.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let margin = if samples < 2 { f64::NAN } else { critical_t(samples - 1) * (variance / count).sqrt() };
        Self { mean, margin, samples }
    }
}

/// The t within which 95% of Student's distribution lies, by bisection on the angle θ for which t = √ν tan θ.
fn critical_t(freedom: usize) -> f64 {
    let mut low = 0.0_f64;
    let mut high = FRAC_PI_2;
    for _ in 0..50 {
        let middle = low.midpoint(high);
        if probability_within(middle, freedom) < 0.95 {
            low = middle;
        } else {
            high = middle;
        }
    }
    (freedom as f64).sqrt() * low.tan()
}

/// The probability that |t| < √ν tan θ. The density in θ is proportional to cos θ to the ν − 1, whose integral is a
/// finite series. Unlike an inverse beta function, that stays precise for the million runs that a sweep may have.
fn probability_within(angle: f64, freedom: usize) -> f64 {
    let (sin, cos) = angle.sin_cos();
    let is_odd = freedom % 2 == 1;
    let mut sum = 0.0;
    let mut term = if is_odd { cos } else { 1.0 };
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    if is_odd { 2.0 / PI * (angle + sin * sum) } else { sin * sum }
}

impl fmt::Display for Estimate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = out.precision().unwrap_or(2);
        let rounds_to_zero = self.mean.abs() < 0.5 * 0.1_f64.powi(digits as i32);
        let mean = if rounds_to_zero { 0.0 } else { self.mean };
        match self.samples {
            0 => out.write_str("none"),
            1 => write!(out, "{mean:.digits$}"),
            _ => write!(out, "{mean:.digits$} ± {:.digits$}", self.margin),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_tables_of_students_t() {
        for (freedom, t) in [(1, 12.706), (2, 4.303), (5, 2.571), (19, 2.093), (120, 1.980), (999_999, 1.960)] {
            assert!((critical_t(freedom) - t).abs() < 5e-4, "{freedom}: {}", critical_t(freedom));
        }
        assert_eq!(Estimate::of([1.0, 2.0, 3.0]).to_string(), "2.00 ± 2.48");
    }
}
