//! The seven measures of one map against one picture's fixations, by pysaliency's definitions.

use super::fixations::Fixation;
use super::map::Map;

/// A measure's key in tables and JSON, and its name for people.
pub const METRICS: [(&str, &str); 7] = [
    ("auc", "AUC"),
    ("shuffled_auc", "shuffled AUC"),
    ("nss", "NSS"),
    ("cc", "CC"),
    ("sim", "SIM"),
    ("kl", "KL"),
    ("information_gain", "info gain"),
];
pub const NSS: usize = 2;

/// In the order of [`METRICS`]; `None` where a measure does not apply.
pub type Values = [Option<f64>; 7];

/// It keeps logarithms finite, as in the MIT benchmark.
const EPSILON: f64 = 2.2204e-16;
/// The share of the centre bias in the map of the other viewers, which would otherwise rule places out.
const DOUBT: f64 = 0.05;

/// The fixations on one picture.
pub struct Viewing {
    pub size: [usize; 2],
    pub fixations: Vec<Fixation>,
    /// Of their blur, in pixels.
    pub sigma: f64,
}

/// What one picture's maps are held to.
pub struct Judge<'a> {
    all: &'a [Viewing],
    index: usize,
    /// These two are densities.
    pub gaze: Map,
    pub centre: Map,
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len();
    values.sum::<f64>() / count as f64
}

/// Turns a value into standard deviations above the map's mean. On a flat map all are 0.
fn standardiser(map: &Map) -> impl Fn(f64) -> f64 + use<> {
    let [min, max] = map.range();
    let centre = mean(map.values.iter().copied());
    let deviation = mean(map.values.iter().map(|value| (value - centre).powi(2))).sqrt();
    move |value| if max > min { (value - centre) / deviation } else { 0.0 }
}

/// The chance that one of the sorted `positives` exceeds one of `negatives`; a tie counts half.
fn area_under_curve(positives: &[f64], negatives: impl Iterator<Item = f64>) -> Option<f64> {
    let mut half_losses = 0;
    let mut count = 0;
    for negative in negatives {
        let below = positives.partition_point(|positive| *positive < negative);
        let ties = positives[below..].iter().take_while(|positive| **positive == negative).count();
        half_losses += 2 * below + ties;
        count += 1;
    }
    (count > 0).then(|| 1.0 - half_losses as f64 / (2.0 * positives.len() as f64 * f64::from(count)))
}

impl<'a> Judge<'a> {
    pub fn new(all: &'a [Viewing], index: usize) -> Self {
        let Viewing { size, fixations, sigma } = &all[index];
        Self {
            all,
            index,
            gaze: Map::of_gaze(*size, fixations, *sigma).density(),
            centre: Map::centre_bias(*size).density(),
        }
    }

    /// The measures that take fixations as points.
    fn at_points(&self, map: &Map, density: &Map, fixations: &[Fixation]) -> Values {
        let mut looked_at: Vec<f64> = fixations.iter().map(|fixation| map.under(fixation, map.size)).collect();
        looked_at.sort_by(f64::total_cmp);
        let others = self.all[..self.index].iter().chain(&self.all[self.index + 1..]);
        let elsewhere = others.flat_map(|other| other.fixations.iter().map(|fixation| map.under(fixation, other.size)));
        let bits = |density: &Map, fixation| (density.under(fixation, map.size) + EPSILON).log2();
        let auc = area_under_curve(&looked_at, map.values.iter().copied());
        let nss = mean(looked_at.iter().copied().map(standardiser(map)));
        let gain = mean(fixations.iter().map(|fixation| bits(density, fixation) - bits(&self.centre, fixation)));
        [auc, area_under_curve(&looked_at, elsewhere), Some(nss), None, None, None, Some(gain)]
    }

    /// The map must be of the picture's size.
    pub fn score(&self, map: &Map) -> Values {
        let density = map.density();
        let [auc, shuffled_auc, nss, .., gain] = self.at_points(map, &density, &self.all[self.index].fixations);
        let pairs = || density.values.iter().zip(&self.gaze.values);
        let [ours, theirs] = [&density, &self.gaze].map(standardiser);
        let cc = mean(pairs().map(|(model, gaze)| ours(*model) * theirs(*gaze)));
        let sim = pairs().map(|(model, gaze)| model.min(*gaze)).sum();
        let kl = pairs().map(|(model, gaze)| gaze * (EPSILON + gaze / (model + EPSILON)).ln()).sum();
        [auc, shuffled_auc, nss, Some(cc), Some(sim), Some(kl), gain]
    }

    /// How well each viewer is predicted by the others. One viewer's few fixations make no map to compare with.
    pub fn score_other_viewers(&self) -> Values {
        let Viewing { size, fixations, sigma } = &self.all[self.index];
        let mut fixations = fixations.clone();
        fixations.sort_by_key(|fixation| fixation.viewer);
        let mut sums: Values = [Some(0.0); 7];
        for own in fixations.chunk_by(|a, b| a.viewer == b.viewer) {
            let share = own.len() as f64 / fixations.len() as f64;
            if share == 1.0 {
                return [None; 7];
            }
            let mut map = Map::of_gaze(*size, own, *sigma).density();
            for (value, (all, centre)) in map.values.iter_mut().zip(self.gaze.values.iter().zip(&self.centre.values)) {
                *value = (1.0 - DOUBT) * (all - share * *value).max(0.0) / (1.0 - share) + DOUBT * centre;
            }
            for (sum, value) in sums.iter_mut().zip(self.at_points(&map, &map, own)) {
                *sum = sum.zip(value).map(|(sum, value)| sum + share * value);
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn viewing(points: &[(f64, usize)]) -> Viewing {
        let fixations = points.iter().map(|&(x, viewer)| Fixation { x, y: 0.0, viewer }).collect();
        // So narrow a blur leaves each fixation on its pixel.
        Viewing { size: [4, 1], fixations, sigma: 0.1 }
    }

    #[test]
    fn each_measure_has_the_value_that_its_definition_gives_by_hand() {
        let all = [viewing(&[(3.0, 0), (2.0, 0)]), viewing(&[(0.0, 0), (2.5, 0)])];
        let judge = Judge::new(&all, 0);
        let [near, far] = [-0.125_f64, -1.125].map(f64::exp);
        let centre = |weight: f64| weight / (2.0 * (near + far));
        let expected = [
            // Against 0, 1, 2 and 3, the values 3 and 2 win 3.5 and 2.5 times; against the other's 0 and 2, 2 and 1.5 times.
            6.0 / 8.0,
            3.5 / 4.0,
            1.0 / 1.25_f64.sqrt(),
            2.0 / 5.0_f64.sqrt(),
            // The densities are 0, 1/6, 1/3 and 1/2, and the gaze's 0, 0, 1/2 and 1/2.
            5.0 / 6.0,
            0.5 * 1.5_f64.ln(),
            ((0.5 / centre(far)).log2() + (1.0 / 3.0 / centre(near)).log2()) / 2.0,
        ];
        // Neither a scale nor, below 0, an offset matters.
        for (scale, offset) in [(1.0, 0.0), (1e-12, 0.0), (7.0, -30.0)] {
            let values = judge.score(&Map::from_fn([4, 1], |x, _| scale * x as f64 + offset));
            assert!(
                values.iter().zip(expected).all(|(got, expected)| (got.unwrap() - expected).abs() < 1e-9),
                "{values:?}"
            );
        }
        assert_eq!(judge.score(&Map::from_fn([4, 1], |_, _| 0.3))[..5], [0.5, 0.5, 0.0, 0.0, 0.5].map(Some));
    }

    #[test]
    fn a_viewer_is_never_predicted_from_its_own_fixations() {
        let auc = |points| Judge::new(&[viewing(points)], 0).score_other_viewers()[0];
        assert_eq!(auc(&[(0.0, 0), (0.0, 1)]), Some(3.5 / 4.0));
        assert_eq!(auc(&[(0.0, 0), (3.0, 1)]), Some(0.5 / 4.0));
        assert_eq!(auc(&[(0.0, 0), (3.0, 0)]), None);
    }
}
