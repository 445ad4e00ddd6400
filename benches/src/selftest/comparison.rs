//! One quantity from both backends, and whether they agree on it.

use super::pair::Pair;
use super::tolerances::Tolerance;
use serde::Serialize;

/// What came of comparing the values of one quantity.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub what: String,
    pub values: usize,
    /// The difference that is largest beside what is allowed for its value.
    pub worst_difference: f64,
    pub allowed_difference: f64,
    /// The values that are further off than is allowed, or that only one backend has.
    pub outliers: usize,
    pub allowed_outliers: usize,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Agrees,
    Differs,
    /// There were no values, or only zeros, which a kernel that does nothing would give too.
    Empty,
}

/// Compares the `value` of each pair of items. That of a vector differs by as much as its worst component.
pub fn compare<T, V: Into<f64>, const N: usize>(
    what: impl Into<String>,
    tolerance: Tolerance,
    matches: &[Option<Pair<T>>],
    value: impl Fn(&T) -> [V; N],
) -> Comparison {
    let mut worst = Deviation { difference: 0.0, allowed: tolerance.absolute };
    let mut within = 0;
    let mut has_substance = false;
    for pair in matches.iter().flatten() {
        let values = pair.map(|item| value(item).map(Into::into));
        let deviation = Deviation::new(values, tolerance);
        has_substance |= values.cpu != [0.0; N];
        within += usize::from(deviation.difference <= deviation.allowed);
        if deviation.severity() > worst.severity() {
            worst = deviation;
        }
    }
    let outliers = matches.len() - within;
    let allowed_outliers = (tolerance.outliers * matches.len() as f64) as usize;
    // No rounding explains a value that is not finite, so that is never excused as an outlier.
    let verdict = if outliers > allowed_outliers || worst.difference.is_infinite() {
        Verdict::Differs
    } else if has_substance {
        Verdict::Agrees
    } else {
        Verdict::Empty
    };
    Comparison {
        what: what.into(),
        values: matches.len(),
        worst_difference: worst.difference,
        allowed_difference: worst.allowed,
        outliers,
        allowed_outliers,
        verdict,
    }
}

struct Deviation {
    /// Infinite if either value is not finite.
    difference: f64,
    allowed: f64,
}

impl Deviation {
    fn new<const N: usize>(values: Pair<[f64; N]>, tolerance: Tolerance) -> Self {
        let gap = |(gpu, cpu): (f64, f64)| if (gpu - cpu).is_nan() { f64::INFINITY } else { (gpu - cpu).abs() };
        let size = values.cpu.iter().map(|component| component * component).sum::<f64>().sqrt();
        Self {
            difference: values.gpu.into_iter().zip(values.cpu).map(gap).fold(0.0, f64::max),
            allowed: tolerance.absolute + if size.is_finite() { tolerance.relative * size } else { 0.0 },
        }
    }

    /// The share of what is allowed that it takes up, and for equal shares the difference.
    fn severity(&self) -> [f64; 2] {
        [if self.difference == 0.0 { 0.0 } else { self.difference / self.allowed }, self.difference]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOLERANCE: Tolerance = Tolerance { absolute: 0.0, relative: 0.1, outliers: 0.01 };

    fn of(gpu: &[f32], cpu: &[f32]) -> Comparison {
        compare("values", TOLERANCE, &Pair { gpu, cpu }.by_place(), |value| [**value])
    }

    /// A hundred ones, of which the first are replaced.
    fn ones_but(first: &[f32]) -> Comparison {
        let mut gpu = [1.0; 100];
        gpu[..first.len()].copy_from_slice(first);
        of(&gpu, &[1.0; 100])
    }

    #[test]
    fn a_corrupted_result_fails() {
        assert_eq!(ones_but(&[1.05, 0.95, 7.0]).verdict, Verdict::Agrees, "one outlier is allowed");
        assert_eq!(ones_but(&[1.2, 7.0]).verdict, Verdict::Differs);
        assert_eq!(ones_but(&[f32::NAN]).verdict, Verdict::Differs);
        assert_eq!(ones_but(&[f32::INFINITY]).verdict, Verdict::Differs);
        assert_eq!(of(&[1.0; 98], &[1.0; 100]).verdict, Verdict::Differs, "two values are missing");
    }

    #[test]
    fn a_comparison_of_nothing_fails() {
        assert_eq!(of(&[], &[]).verdict, Verdict::Empty);
        assert_eq!(of(&[0.0; 5], &[0.0; 5]).verdict, Verdict::Empty);
    }

    #[test]
    fn the_worst_difference_is_judged_beside_its_value() {
        let found = of(&[101.0, 10.5], &[100.0, 10.0]);
        assert_eq!([found.worst_difference, found.allowed_difference], [0.5, 1.0]);
    }
}
