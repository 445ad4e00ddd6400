//! A number for each pixel of a picture: read from a file, or made from fixations.

use super::fixations::Fixation;
use image::imageops::{FilterType, resize};
use image::{ImageBuffer, Luma};
use mindseye_world::{FileError, picture};
use npyz::{NpyFile, Order, half::f16};
use std::error::Error;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

/// A blur reaches this many σ, as SciPy's does.
const REACH: f64 = 4.0;

type Array = NpyFile<BufReader<File>>;

#[derive(Clone, Debug)]
pub struct Map {
    pub size: [usize; 2],
    /// Top row first.
    pub values: Vec<f64>,
}

pub fn is_array(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

fn open_array(path: &Path) -> Result<(Array, [usize; 2]), Box<dyn Error>> {
    let array = NpyFile::new(BufReader::new(File::open(path)?))?;
    // Axes of length 1 are what networks leave round a map.
    let mut shape = array.shape();
    while let [1, rest @ ..] | [rest @ .., 1] = shape
        && rest.len() >= 2
    {
        shape = rest;
    }
    let &[height, width] = shape else {
        return Err(format!("has the shape {:?}, where a map has a height and a width", array.shape()).into());
    };
    picture::check_size(width.try_into()?, height.try_into()?)?;
    Ok((array, [width as usize, height as usize]))
}

fn read_array(path: &Path) -> Result<Map, Box<dyn Error>> {
    let (array, size @ [width, height]) = open_array(path)?;
    let order = array.order();
    macro_rules! first_that_fits {
        ($array:expr; $type:ty => $convert:expr $(, $other:ty => $others:expr)*) => {
            match $array.try_data::<$type>() {
                Ok(values) => values.map(|value| value.map($convert)).collect::<Result<Vec<f64>, _>>()?,
                Err(array) => first_that_fits!(array; $($other => $others),*),
            }
        };
        ($array:expr;) => {
            return Err(format!("holds {}, which are not plain numbers", $array.dtype().descr()).into())
        };
    }
    let mut values = first_that_fits!(array;
        f32 => f64::from, f64 => f64::from, f16 => f64::from, bool => f64::from, u8 => f64::from, u16 => f64::from,
        i16 => f64::from, u32 => f64::from, i32 => f64::from, i64 => |value| value as f64);
    if order == Order::Fortran {
        values = (0..values.len()).map(|pixel| values[pixel % width * height + pixel / width]).collect();
    }
    if let Some(pixel) = values.iter().position(|value| !value.is_finite()) {
        return Err(format!("has {} in row {} and column {}", values[pixel], pixel / width, pixel % width).into());
    }
    Ok(Map { size, values })
}

/// The width and height of an array or of a picture.
pub fn size_of_file(path: &Path) -> Result<[usize; 2], FileError> {
    if !is_array(path) {
        return picture::size(path);
    }
    open_array(path).map(|(_, size)| size).map_err(|error| FileError::new(path, error))
}

/// The weights that a blur gives the pixels of one axis, from the first that has any. It is mirrored at the ends.
fn bell(centre: usize, size: usize, sigma: f64) -> (usize, Vec<f64>) {
    let reach = (REACH * sigma + 0.5) as usize;
    let first = centre.saturating_sub(reach);
    let mut weights = vec![0.0; size.min(centre + reach + 1) - first];
    for offset in -(reach as isize)..=reach as isize {
        let at = (centre as isize + offset).rem_euclid(2 * size as isize) as usize;
        weights[at.min(2 * size - 1 - at) - first] += (-0.5 * (offset as f64 / sigma).powi(2)).exp();
    }
    (first, weights)
}

impl Map {
    /// Reads an array, or a picture's brightness.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        if is_array(path) {
            return read_array(path).map_err(|error| FileError::new(path, error));
        }
        let grey = picture::read_upright(path)?.into_luma16();
        let size = [grey.width(), grey.height()].map(|side| side as usize);
        Ok(Self { size, values: grey.iter().copied().map(f64::from).collect() })
    }

    pub fn from_fn(size @ [width, height]: [usize; 2], value: impl Fn(usize, usize) -> f64) -> Self {
        Self { size, values: (0..width * height).map(|pixel| value(pixel % width, pixel / width)).collect() }
    }

    /// A Gaussian at the centre, with a quarter of each side as σ.
    pub fn centre_bias(size: [usize; 2]) -> Self {
        let bell = |side: usize| {
            Vec::from_iter((0..side).map(|at| (-8.0 * ((at as f64 + 0.5) / side as f64 - 0.5).powi(2)).exp()))
        };
        let [across, down] = size.map(bell);
        Self::from_fn(size, |x, y| across[x] * down[y])
    }

    /// Fixations on a picture of this size, blurred.
    pub fn of_gaze(size @ [width, height]: [usize; 2], fixations: &[Fixation], sigma: f64) -> Self {
        let mut map = Self::from_fn(size, |_, _| 0.0);
        for fixation in fixations {
            let [x, y] = map.pixel_under(fixation, size);
            let (left, across) = bell(x, width, sigma);
            let (top, down) = bell(y, height, sigma);
            for (row, weight) in map.values[top * width..].chunks_exact_mut(width).zip(down) {
                row[left..].iter_mut().zip(&across).for_each(|(value, share)| *value += weight * share);
            }
        }
        map
    }

    /// For a fixation on a picture of `size`, which is stretched to the map's.
    fn pixel_under(&self, fixation: &Fixation, size: [usize; 2]) -> [usize; 2] {
        let along = |at: f64, axis: usize| {
            ((at * self.size[axis] as f64 / size[axis] as f64) as usize).min(self.size[axis] - 1)
        };
        [along(fixation.x, 0), along(fixation.y, 1)]
    }

    pub fn under(&self, fixation: &Fixation, size: [usize; 2]) -> f64 {
        let [x, y] = self.pixel_under(fixation, size);
        self.values[y * self.size[0] + x]
    }

    pub fn range(&self) -> [f64; 2] {
        self.values.iter().fold([f64::MAX, f64::MIN], |[min, max], value| [min.min(*value), max.max(*value)])
    }

    /// With linear interpolation.
    pub fn resized(self, size: [usize; 2]) -> Self {
        if size == self.size {
            return self;
        }
        // The library keeps floats between 0 and 1.
        let [min, max] = self.range();
        let span = (max - min).max(f64::MIN_POSITIVE);
        let shares = self.values.iter().map(|value| ((value - min) / span) as f32).collect();
        let picture = ImageBuffer::<Luma<f32>, Vec<f32>>::from_raw(self.size[0] as u32, self.size[1] as u32, shares);
        let resized = resize(&picture.expect("it has that size"), size[0] as u32, size[1] as u32, FilterType::Triangle);
        Self { size, values: resized.iter().map(|share| min + f64::from(*share) * span).collect() }
    }

    /// Scaled to a sum of 1. A map with negative values is first raised to 0, and an empty one is even.
    pub fn density(&self) -> Self {
        let floor = self.range()[0].min(0.0);
        let sum: f64 = self.values.iter().map(|value| value - floor).sum();
        let share = |value: &f64| if sum > 0.0 { (value - floor) / sum } else { 1.0 / self.values.len() as f64 };
        Self { size: self.size, values: self.values.iter().map(share).collect() }
    }
}
