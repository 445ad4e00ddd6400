//! A picture's saliency, and the objects that stand out in it.

use super::regions::{self, Region};
use crate::resample::{self, MAX_CELLS};
use fearless_simd::Simd;
use mindseye_shaders::vision::CellGrid;

/// Where a picture draws the eye.
#[derive(Clone, Debug, Default)]
pub struct SaliencyMap {
    size: [usize; 2],
    values: Vec<f32>,
    objects: Vec<Region>,
}

/// Where one picture's results go.
pub(super) struct Sink<'a> {
    pub size: [usize; 2],
    pub values: &'a mut [f32],
    /// `None` if they are not wanted.
    pub objects: Option<&'a mut Vec<Region>>,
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

    /// Makes room for a picture's results.
    pub(super) fn sink(&mut self, size: [usize; 2]) -> Sink<'_> {
        self.size = size;
        self.values.resize(size[0] * size[1], 0.0);
        Sink { size, values: &mut self.values, objects: Some(&mut self.objects) }
    }
}

impl Sink<'_> {
    #[inline(always)]
    pub fn set_from_cells<S: Simd>(&mut self, simd: S, grid: CellGrid, cells: &[f32]) {
        resample::stretch(cells, self.size[0], self.values);
        if let Some(objects) = &mut self.objects {
            regions::find(simd, cells, grid, self.size, objects);
        }
    }

    /// Regions are found on the grid of cells, each of which takes the highest value that it covers.
    pub fn find_objects<S: Simd>(&mut self, simd: S, grid: CellGrid) {
        let Some(objects) = &mut self.objects else { return };
        let [width, height] = self.size;
        let side = grid.side();
        let cells = &mut [0.0; MAX_CELLS][..grid.cells()];
        let covered = |cell: usize, size: usize| cell * size / side..((cell + 1) * size).div_ceil(side);
        for (index, cell) in cells.iter_mut().enumerate() {
            let rows = covered(index / side, height).map(|y| &self.values[y * width..][covered(index % side, width)]);
            *cell = rows.flatten().copied().fold(0.0, f32::max);
        }
        regions::find(simd, cells, grid, self.size, objects);
    }
}
