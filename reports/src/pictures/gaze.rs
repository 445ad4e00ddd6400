//! How well saliency maps predict where people looked.

use mindseye_world::{FileError, table::Table};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The usual measures of a map against fixations.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    fn mean(scores: impl ExactSizeIterator<Item = Self> + Clone) -> Self {
        let count = scores.len() as f64;
        Self {
            auc: scores.clone().map(|score| score.auc).sum::<f64>() / count,
            shuffled_auc: scores.clone().map(|score| score.shuffled_auc).sum::<Option<f64>>().map(|sum| sum / count),
            nss: scores.map(|score| score.nss).sum::<f64>() / count,
        }
    }
}

/// A model's score beside a baseline's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    /// Of the saliency model.
    pub model: GazeScore,
    /// Of a map that ignores the picture, and only favours its centre.
    pub centre_bias: GazeScore,
}

impl Scores {
    /// The mean over pictures.
    pub(super) fn mean(all: &[Self]) -> Self {
        Self {
            model: GazeScore::mean(all.iter().map(|scores| scores.model)),
            centre_bias: GazeScore::mean(all.iter().map(|scores| scores.centre_bias)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Fixation {
    x: f64,
    y: f64,
    /// In the file, for errors.
    line: usize,
}

/// All fixations on one picture.
#[derive(Clone, Debug, Default)]
struct Viewing {
    fixations: Vec<Fixation>,
    /// Known once the picture has been matched.
    size: Option<[usize; 2]>,
}

impl Viewing {
    /// A map's values at the fixations, with the picture stretched to the map's size. None without a picture.
    fn sample(&self, map: &[f32], [map_width, map_height]: [usize; 2]) -> Vec<f32> {
        let Some([width, height]) = self.size else { return Vec::new() };
        let stretch = |at: f64, from: usize, to: usize| ((at * to as f64 / from as f64) as usize).min(to - 1);
        let value = |fixation: &Fixation| {
            map[stretch(fixation.y, height, map_height) * map_width + stretch(fixation.x, width, map_width)]
        };
        self.fixations.iter().map(value).collect()
    }
}

/// Where people looked: a table with the columns `image`, `x` and `y`, in pixels from the top left corner.
#[derive(Clone, Debug)]
pub struct Fixations {
    path: PathBuf,
    viewings: BTreeMap<String, Viewing>,
}

impl Fixations {
    /// Reads a CSV file. It may use semicolons or tabs, and then decimal commas, and may have a title and empty rows.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let (table, [image, x, y]) = Table::load(path, ["image", "x", "y"])?;
        let mut viewings = BTreeMap::<String, Viewing>::new();
        for row in table.rows() {
            let row = row?;
            if row.text(image).is_empty() {
                return Err(row.fault(image, "names no image"));
            }
            let pixels = |column| row.number(column, "a number of pixels");
            let fixation = Fixation { x: pixels(x)?, y: pixels(y)?, line: row.line };
            viewings.entry(row.text(image).into()).or_default().fixations.push(fixation);
        }
        Ok(Self { path: path.into(), viewings })
    }

    /// The pictures that the table names, in order.
    pub(super) fn images(&self) -> impl Iterator<Item = &str> {
        self.viewings.keys().map(String::as_str)
    }

    /// Gives a named picture its size. Do so for all pictures before scoring any: only those count as "other".
    pub(super) fn set_size(&mut self, image: &str, [width, height]: [usize; 2]) -> Result<(), FileError> {
        let Some(viewing) = self.viewings.get_mut(image) else {
            return Err(FileError::new(&self.path, format_args!("has no fixations on `{image}`")));
        };
        for Fixation { x, y, line } in &viewing.fixations {
            if !(0.0..=width as f64).contains(x) || !(0.0..=height as f64).contains(y) {
                let cause = format!("({x}, {y}) lies outside `{image}`, which is {width}×{height}");
                return Err(FileError::new(&self.path, cause).at(*line, 1));
            }
        }
        viewing.size = Some([width, height]);
        Ok(())
    }

    /// Scores a map of a picture. `None` if the picture has no size yet, or the map another.
    pub(super) fn score(&self, image: &str, map: &[f32]) -> Option<GazeScore> {
        let viewing = self.viewings.get(image)?;
        let size = viewing.size.filter(|[width, height]| width * height == map.len())?;
        let mut looked_at = viewing.sample(map, size);
        looked_at.sort_by(f32::total_cmp);
        let others = self.viewings.iter().filter(|(name, _)| *name != image);
        let elsewhere: Vec<f32> = others.flat_map(|(_, other)| other.sample(map, size)).collect();

        let map_mean = mean(map);
        let variance = map.iter().map(|value| (f64::from(*value) - map_mean).powi(2)).sum::<f64>() / map.len() as f64;
        let deviation = variance.sqrt();
        Some(GazeScore {
            auc: area_under_curve(&looked_at, map),
            shuffled_auc: (!elsewhere.is_empty()).then(|| area_under_curve(&looked_at, &elsewhere)),
            nss: if deviation > 1e-9 { (mean(&looked_at) - map_mean) / deviation } else { 0.0 },
        })
    }

    /// Scores the baseline that ignores the picture: a Gaussian at its centre, with a quarter of each side as σ.
    pub(super) fn score_centre_bias(&self, image: &str) -> Option<GazeScore> {
        let [width, height] = self.viewings.get(image)?.size?;
        let bell = |pixel: usize, size: usize| (-8.0 * ((pixel as f32 + 0.5) / size as f32 - 0.5).powi(2)).exp();
        let value = |pixel: usize| bell(pixel % width, width) * bell(pixel / width, height);
        let map: Vec<f32> = (0..width * height).map(value).collect();
        self.score(image, &map)
    }
}

fn mean(values: &[f32]) -> f64 {
    values.iter().map(|value| f64::from(*value)).sum::<f64>() / values.len() as f64
}

/// The chance that one of the sorted `positives` exceeds one of `negatives`; a tie counts half.
fn area_under_curve(positives: &[f32], negatives: &[f32]) -> f64 {
    let half_losses = |negative: &f32| {
        let below = positives.partition_point(|positive| positive < negative);
        let not_above = positives.partition_point(|positive| positive <= negative);
        below + not_above
    };
    let half_pairs = 2.0 * positives.len() as f64 * negatives.len() as f64;
    1.0 - negatives.iter().map(half_losses).sum::<usize>() as f64 / half_pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fixations(table: &str) -> Result<Fixations, FileError> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), table).unwrap();
        Fixations::load(file.path())
    }

    #[test]
    fn scores_follow_their_definitions_however_the_table_is_saved() {
        let tables = [
            "image,x,y\na,3,0\na,2,0\nb,0,0\nb,2.5,0\n",
            "\u{feff}Study 4\r\n\r\nwho; Y ;X;Image\r\n1;0;3;a\r\n1;0;2;a\r\n;;;\r\n2;0;0;b\r\n2;0,0;2,5;b",
            "image\tx\ty\n\"a\"\t3\t0\na\t2\t0\nb\t0\t0\nb\t2.5\t0\n",
        ];
        for table in tables {
            let mut fixations = fixations(table).unwrap();
            fixations.set_size("a", [4, 1]).unwrap();
            fixations.set_size("b", [4, 1]).unwrap();
            let score = fixations.score("a", &[0.0, 1.0, 2.0, 3.0]).unwrap();
            // Against 0, 1, 2 and 3, the values 3 and 2 win 3.5 and 2.5 times; against b's 0 and 2, they win 2 and 1.5 times.
            assert_eq!(score.auc, 6.0 / 8.0);
            assert_eq!(score.shuffled_auc, Some(3.5 / 4.0));
            assert!((score.nss - 1.0 / 1.25_f64.sqrt()).abs() < 1e-9);
            let flat = fixations.score("a", &[0.3; 4]).unwrap();
            assert_eq!(flat.auc, 0.5);
            assert_eq!(flat.nss, 0.0);
        }
    }

    #[test]
    fn a_faulty_table_is_refused_at_its_line() {
        for (table, message) in [
            ("a,1,2\n", "no header row"),
            ("image,x,y\n\na,1,2\n\na,nan,2\n", ":5:2: `nan` is not a number"),
            ("image,x,y\r\na,1,5,2,5\r\n", ":2:4: has more cells"),
        ] {
            let error = fixations(table).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
        let error = fixations("image,x,y\na,1,1\na,80,1\n").unwrap().set_size("a", [4, 4]).unwrap_err().to_string();
        assert!(error.contains(":3:1: (80, 1) lies outside `a`, which is 4×4"), "{error}");
    }
}
