//! Uniform cells for the discs of one world and one order of size.

use super::area::{Area, Disc, Edges};
use glam::{DVec2, UVec2, Vec2};
use std::ops::Range;

const DISCS_PER_CELL: f32 = 4.0;
/// Cells cover this many standard deviations to each side of the discs' mean.
const DEVIATIONS: f64 = 3.0;

/// What a layer needs to know of its discs in order to choose its cells.
#[derive(Clone, Debug)]
pub struct Statistics {
    count: u32,
    max_radius: f32,
    /// The rest are of the centres.
    min: Vec2,
    max: Vec2,
    sum: DVec2,
    sum_of_squares: DVec2,
}

impl Default for Statistics {
    fn default() -> Self {
        Self {
            count: 0,
            max_radius: 0.0,
            min: Vec2::MAX,
            max: Vec2::MIN,
            sum: DVec2::ZERO,
            sum_of_squares: DVec2::ZERO,
        }
    }
}

impl Statistics {
    pub fn of(discs: &[Disc]) -> Self {
        let mut all = Self::default();
        for &Disc { centre, radius, .. } in discs {
            let sum = centre.as_dvec2();
            all.merge(&Self { count: 1, max_radius: radius, min: centre, max: centre, sum, sum_of_squares: sum * sum });
        }
        all
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.max_radius = self.max_radius.max(other.max_radius);
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
        self.sum += other.sum;
        self.sum_of_squares += other.sum_of_squares;
    }
}

/// It is built in two steps: its `discs` are summed up, and then it is [laid out](Self::lay_out).
#[derive(Clone, Debug, Default)]
pub struct Layer {
    pub discs: Statistics,
    /// The lowest corner of the first cell.
    pub origin: Vec2,
    pub cells_per_metre: f32,
    /// Columns and rows.
    pub size: UVec2,
    /// Where its cells begin among those of all layers.
    first_cell: u32,
}

impl Layer {
    /// Cells cover the bulk of the discs. Strays go to the border cells, where queries that far out also land.
    pub fn lay_out(&mut self, first_cell: u32) {
        let discs = &self.discs;
        let mean = discs.sum / f64::from(discs.count);
        let variance = (discs.sum_of_squares / f64::from(discs.count) - mean * mean).max(DVec2::ZERO);
        let spread = DEVIATIONS * variance.map(f64::sqrt);
        let bulk_min = discs.min.max((mean - spread).as_vec2());
        let bulk_max = discs.max.min((mean + spread).as_vec2());
        let extent = (bulk_max - bulk_min).max(Vec2::ZERO);

        // Discs in a line cover no area, so their length sets the side.
        let cell_count = (discs.count as f32 / DISCS_PER_CELL).max(1.0);
        let side_by_area = (extent.element_product() / cell_count).sqrt();
        let side_by_length = extent.max_element() / cell_count;
        let side = side_by_area.max(side_by_length).max(discs.max_radius).max(1e-6);

        self.origin = bulk_min;
        self.cells_per_metre = 1.0 / side;
        self.size = (extent * self.cells_per_metre).ceil().as_uvec2().max(UVec2::ONE);
        self.first_cell = first_cell;
    }

    /// The column and row of a point, or of the border cell nearest to it.
    #[inline]
    pub fn cell_at(&self, point: Vec2) -> UVec2 {
        ((point - self.origin) * self.cells_per_metre).as_uvec2().min(self.size - 1)
    }

    /// A cell's index among those of all layers.
    #[inline]
    pub fn index_of(&self, cell: UVec2) -> usize {
        (self.first_cell + cell.y * self.size.x + cell.x) as usize
    }

    /// Visits the runs of slots whose discs may reach into `area`. `starts` has the first slot of each cell.
    #[inline]
    pub fn spans<const CUTS: usize>(&self, area: &Area<CUTS>, starts: &[u32], mut visit: impl FnMut(Range<u32>)) {
        // A disc is in the cell of its centre alone, so the search widens by the largest radius.
        let min = area.min - self.discs.max_radius;
        let max = area.max + self.discs.max_radius;
        if min.cmpgt(self.discs.max).any() || max.cmplt(self.discs.min).any() {
            return;
        }
        let first = self.cell_at(min);
        let last = self.cell_at(max);
        let slots = |from: UVec2, to: UVec2| starts[self.index_of(from)]..starts[self.index_of(to) + 1];

        // Whole rows follow each other in memory, so they make one run.
        let takes_whole_rows = (CUTS == 0 || self.size.x == 1) && last.x - first.x + 1 == self.size.x;
        if takes_whole_rows {
            visit(slots(first, last));
            return;
        }

        // The slack covers the rounding of the rows' edges.
        let radius = self.discs.max_radius + 1e-6 * (self.origin.abs() + area.pivot.abs()).max_element();
        let side = self.cells_per_metre.recip();
        let edges = Edges::new(area, radius);
        let lower_edge = |row: u32| self.origin.y + row as f32 * side;
        let cell_in_row = |x: f32, row: u32| self.cell_at(Vec2::new(x, 0.0)).with_y(row);
        for row in first.y..last.y + 1 {
            let span = if CUTS == 0 {
                slots(first.with_y(row), last.with_y(row))
            } else {
                // A border row also holds the strays beyond its edge.
                let min_z = if row == first.y { min.y } else { lower_edge(row) };
                let max_z = if row == last.y { max.y } else { lower_edge(row + 1) };
                let Some((min_x, max_x)) = edges.x_bounds(min_z, max_z) else { continue };
                slots(cell_in_row(min_x, row), cell_in_row(max_x, row))
            };
            if !span.is_empty() {
                visit(span);
            }
        }
    }
}
