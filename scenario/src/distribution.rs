//! The distributions that agents' values are drawn from.

use mindseye_types::Stream;

/// A normal is cut off this many standard deviations out, which leaves out 2 in 10⁹.
const TAIL: f64 = 6.0;

#[derive(Clone, Copy, Debug)]
pub enum Family {
    Uniform,
    Normal {
        mean: f32,
        deviation: f32,
    },
    /// Both are of the value itself, not of its logarithm.
    LogNormal {
        mean: f32,
        deviation: f32,
    },
}

/// It is truncated to `min..=max`, and the family's mean lies within those.
#[derive(Clone, Copy, Debug)]
pub struct Distribution {
    pub family: Family,
    pub min: f32,
    pub max: f32,
}

impl Distribution {
    /// Before truncation.
    pub fn mean(self) -> f32 {
        match self.family {
            Family::Uniform => self.min.midpoint(self.max),
            Family::Normal { mean, .. } | Family::LogNormal { mean, .. } => mean,
        }
    }

    pub fn sample(self, random: &mut Stream) -> f32 {
        let bounds = [self.min, self.max].map(f64::from);
        let value = match self.family {
            Family::Uniform => random.between(self.min, self.max),
            Family::Normal { mean, deviation } => {
                truncated_normal(mean.into(), deviation.into(), bounds, random) as f32
            }
            Family::LogNormal { mean, deviation } => {
                let log_variance = (f64::from(deviation) / f64::from(mean)).powi(2).ln_1p();
                let log_mean = f64::from(mean).ln() - log_variance / 2.0;
                truncated_normal(log_mean, log_variance.sqrt(), bounds.map(f64::ln), random).exp() as f32
            }
        };
        // Rounding may have taken it just outside.
        value.clamp(self.min, self.max)
    }
}

/// By rejection from a uniform proposal, which takes a few tries however narrow the bounds are.
fn truncated_normal(mean: f64, deviation: f64, bounds: [f64; 2], random: &mut Stream) -> f64 {
    if deviation == 0.0 {
        return mean;
    }
    let [min, max] = bounds.map(|bound| (bound - mean) / deviation);
    let mode = 0_f64.clamp(min, max);
    let first = min.max(mode - TAIL);
    let last = max.min(mode + TAIL);
    loop {
        let score = first + (last - first) * f64::from(random.unit());
        if f64::from(random.unit()) < ((mode * mode - score * score) / 2.0).exp() {
            return mean + deviation * score;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mindseye_types::Purpose;
    use std::f64::consts::PI;

    const COUNT: usize = 100_000;

    fn sorted_samples(distribution: Distribution) -> Vec<f64> {
        let sample = |agent| distribution.sample(&mut Stream::new(1, agent as u64, 0, Purpose::Individual));
        let mut samples: Vec<f64> = (0..COUNT).map(|agent| sample(agent).into()).collect();
        samples.sort_by(f64::total_cmp);
        samples
    }

    #[test]
    fn samples_have_the_moments_of_their_closed_forms() {
        let normal = |mean, deviation| Family::Normal { mean, deviation };
        let log_normal = |mean, deviation| Family::LogNormal { mean, deviation };
        for (family, [min, max], [mean, deviation]) in [
            (Family::Uniform, [1.0, 3.0], [2.0, 2.0 / 12_f64.sqrt()]),
            (normal(1.34, 0.26), [-100.0, 100.0], [1.34, 0.26]),
            (log_normal(60.0, 30.0), [0.0, 1e9], [60.0, 30.0]),
            // A half-normal.
            (normal(0.0, 1.0), [0.0, 1e9], [(2.0 / PI).sqrt(), (1.0 - 2.0 / PI).sqrt()]),
            // Within one deviation the variance is 1 − 2φ(1) / (2Φ(1) − 1).
            (normal(5.0, 1.0), [4.0, 6.0], [5.0, (1.0 - 2.0 * 0.241_970_7 / 0.682_689_5_f64).sqrt()]),
            // So narrow a slice is flat.
            (normal(1.0, 1e6), [0.5, 1.5], [1.0, 1.0 / 12_f64.sqrt()]),
            (normal(2.0, 0.0), [0.0, 100.0], [2.0, 0.0]),
            (log_normal(2.0, 1.0), [2.0, 2.0], [2.0, 0.0]),
        ] {
            let samples = sorted_samples(Distribution { family, min, max });
            let found_mean = samples.iter().sum::<f64>() / COUNT as f64;
            let variance = samples.iter().map(|value| (value - found_mean).powi(2)).sum::<f64>() / COUNT as f64;
            let tolerance = 5.0 * deviation / (COUNT as f64).sqrt();
            assert!((found_mean - mean).abs() <= tolerance, "{family:?}: a mean of {found_mean}");
            assert!((variance.sqrt() - deviation).abs() <= tolerance, "{family:?}: a variance of {variance}");
            assert!(samples[0] >= min.into() && samples[COUNT - 1] <= max.into(), "{family:?}");
        }
    }

    #[test]
    fn the_logarithm_of_a_log_normal_has_a_normals_quantiles() {
        // A standard normal's exponential has the mean √e and the variance e(e − 1).
        let e = std::f32::consts::E;
        let family = Family::LogNormal { mean: e.sqrt(), deviation: (e * (e - 1.0)).sqrt() };
        let samples = sorted_samples(Distribution { family, min: 0.0, max: 1e9 });
        for (share, score) in [(0.02275, -2.0), (0.15866, -1.0), (0.5, 0.0), (0.84134, 1.0), (0.97725, 2.0)] {
            let found = samples[(share * COUNT as f64) as usize].ln();
            assert!((found - score).abs() < 0.03, "{found} for {score}");
        }
    }
}
