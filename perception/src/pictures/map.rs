//! A picture's saliency, and the objects that stand out in it.

use super::regions::{self, Region};
use crate::resample::{self, MAX_CELLS};
use mindseye_shaders::vision::CellGrid;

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

    pub(super) fn set_from_cells(&mut self, grid: CellGrid, cells: &[f32]) {
        resample::stretch(cells, self.size[0], &mut self.values);
        regions::find(cells, grid, self.size, &mut self.objects);
    }

    /// Regions are found on the grid of cells, each of which takes the highest value that it covers.
    pub(super) fn find_objects(&mut self, grid: CellGrid) {
        let [width, height] = self.size;
        let side = grid.side();
        let cells = &mut [0.0; MAX_CELLS][..grid.cells()];
        let covered = |cell: usize, size: usize| cell * size / side..((cell + 1) * size).div_ceil(side);
        for (index, cell) in cells.iter_mut().enumerate() {
            let rows = covered(index / side, height).map(|y| &self.values[y * width..][covered(index % side, width)]);
            *cell = rows.flatten().copied().fold(0.0, f32::max);
        }
        regions::find(cells, grid, self.size, &mut self.objects);
    }
}
