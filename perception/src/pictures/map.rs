//! A picture's saliency, and the objects that stand out in it.

use super::regions::{self, Region};
use crate::resample::{self, CELLS, SIDE};

/// Where a picture draws the eye.
#[derive(Clone, Debug, Default)]
pub struct SaliencyMap {
    pub(super) size: [usize; 2],
    pub(super) values: Vec<f32>,
    objects: Vec<Region>,
}

impl SaliencyMap {
    /// The picture's width and height.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// From 0 to 1 for each pixel, top row first.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The connected salient regions, best first.
    pub fn objects(&self) -> &[Region] {
        &self.objects
    }

    pub(super) fn set_from_cells(&mut self, cells: &[f32; CELLS]) {
        resample::stretch(cells, self.size[0], &mut self.values);
        regions::find(cells, self.size, &mut self.objects);
    }

    /// Regions are found on the grid of cells, each of which takes the highest value that it covers.
    pub(super) fn find_objects(&mut self) {
        let [width, height] = self.size;
        let mut cells = [0.0; CELLS];
        let covered = |cell: usize, size: usize| cell * size / SIDE..((cell + 1) * size).div_ceil(SIDE);
        for (index, cell) in cells.iter_mut().enumerate() {
            let rows = covered(index / SIDE, height).map(|y| &self.values[y * width..][covered(index % SIDE, width)]);
            *cell = rows.flatten().copied().fold(0.0, f32::max);
        }
        regions::find(&cells, self.size, &mut self.objects);
    }
}
