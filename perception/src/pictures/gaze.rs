//! How well saliency maps predict where people looked.

use mindseye_world::{FileError, table::Table};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The usual measures of a map against fixations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct GazeScore {
    /// The chance that a fixation has a higher value than a random pixel; 0.5 is chance.
    pub auc: f64,
    /// The same against the fixations on the other pictures, so that a centre bias earns nothing.
    /// `None` where there are no others.
    pub shuffled_auc: Option<f64>,
    /// The mean value at the fixations, in standard deviations above the map's mean.
    pub nss: f64,
}

impl GazeScore {
    /// The mean over pictures.
    pub fn mean(scores: &[Self]) -> Self {
        let mean = |measure: fn(&Self) -> Option<f64>| {
            Some(scores.iter().map(measure).sum::<Option<f64>>()? / scores.len() as f64)
        };
        let (auc, nss) = (mean(|score| Some(score.auc)), mean(|score| Some(score.nss)));
        Self {
            auc: auc.unwrap_or_default(),
            shuffled_auc: mean(|score| score.shuffled_auc),
            nss: nss.unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Viewing {
    /// X and y in pixels, and the line of the file.
    points: Vec<([f64; 2], usize)>,
    /// Known once the picture has been matched.
    size: Option<[usize; 2]>,
}

/// Where people looked: a table with the columns `image`, `x` and `y`, in pixels from the top left corner.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Fixations {
    path: PathBuf,
    viewings: BTreeMap<String, Viewing>,
}

impl Fixations {
    /// Reads a CSV file. It may use semicolons or tabs, and then decimal commas, and may have a title and empty rows.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let (path, mut viewings) = (path.as_ref(), BTreeMap::<String, Viewing>::new());
        let (table, [image, x, y]) = Table::load(path, ["image", "x", "y"])?;
        for row in table.rows() {
            let row = row?;
            if row.text(image).is_empty() {
                return Err(row.fault(image, "names no image"));
            }
            let point = [row.number(x, "a number of pixels")?, row.number(y, "a number of pixels")?];
            viewings.entry(row.text(image).into()).or_default().points.push((point, row.line));
        }
        Ok(Self { path: path.into(), viewings })
    }

    /// The pictures that the table names, in order.
    pub fn images(&self) -> impl Iterator<Item = &str> {
        self.viewings.keys().map(String::as_str)
    }

    /// Gives a named picture its size. Do so for all pictures before scoring any: only those count as "other".
    pub fn set_size(&mut self, image: &str, size: [usize; 2]) -> Result<(), FileError> {
        let unknown = || FileError::new(&self.path, format_args!("has no fixations on `{image}`"));
        let viewing = self.viewings.get_mut(image).ok_or_else(unknown)?;
        let outside =
            |(point, _): &&([f64; 2], usize)| (0..2).any(|axis| !(0.0..=size[axis] as f64).contains(&point[axis]));
        if let Some(([x, y], line)) = viewing.points.iter().find(outside) {
            let cause = format!("({x}, {y}) lies outside `{image}`, which is {}×{}", size[0], size[1]);
            return Err(FileError::new(&self.path, cause).at(*line, 1));
        }
        viewing.size = Some(size);
        Ok(())
    }

    /// Scores a map of a picture. `None` if the picture has no size yet, or the map another.
    pub fn score(&self, image: &str, map: &[f32]) -> Option<GazeScore> {
        let own = self.viewings.get(image)?;
        let [width, height] = own.size.filter(|[width, height]| width * height == map.len())?;
        let values_at = |viewing: &Viewing| -> Vec<f32> {
            let Some(size) = viewing.size else { return Vec::new() };
            let pixel =
                |at: f64, theirs: usize, ours: usize| ((at * ours as f64 / theirs as f64) as usize).min(ours - 1);
            viewing
                .points
                .iter()
                .map(|([x, y], _)| map[pixel(*y, size[1], height) * width + pixel(*x, size[0], width)])
                .collect()
        };
        let mut looked_at = values_at(own);
        looked_at.sort_by(f32::total_cmp);
        let elsewhere: Vec<f32> =
            self.viewings.iter().filter(|(name, _)| *name != image).flat_map(|(_, v)| values_at(v)).collect();
        let mean = |values: &[f32]| values.iter().map(|value| f64::from(*value)).sum::<f64>() / values.len() as f64;
        let centre = mean(map);
        let deviation =
            (map.iter().map(|value| (f64::from(*value) - centre).powi(2)).sum::<f64>() / map.len() as f64).sqrt();
        Some(GazeScore {
            auc: area_under_curve(&looked_at, map),
            shuffled_auc: (!elsewhere.is_empty()).then(|| area_under_curve(&looked_at, &elsewhere)),
            nss: if deviation > 1e-9 { (mean(&looked_at) - centre) / deviation } else { 0.0 },
        })
    }

    /// Scores the baseline that ignores the picture: a Gaussian at its centre, with a quarter of each side as σ.
    pub fn score_centre_bias(&self, image: &str) -> Option<GazeScore> {
        let [width, height] = self.viewings.get(image)?.size?;
        let bell = |pixel: usize, size: usize| (-8.0 * ((pixel as f32 + 0.5) / size as f32 - 0.5).powi(2)).exp();
        let map: Vec<f32> = (0..width * height).map(|i| bell(i % width, width) * bell(i / width, height)).collect();
        self.score(image, &map)
    }
}

/// The chance that one of the sorted `positives` exceeds one of `negatives`; a tie counts half.
fn area_under_curve(positives: &[f32], negatives: &[f32]) -> f64 {
    let losses =
        |negative: &f32| positives.partition_point(|p| p < negative) + positives.partition_point(|p| p <= negative);
    1.0 - negatives.iter().map(losses).sum::<usize>() as f64 / (2.0 * positives.len() as f64 * negatives.len() as f64)
}
