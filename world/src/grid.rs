//! The spatial index: things sorted by cell, so that a query is a few runs of neighbouring slots.

use crate::EVERY_WORLD;
use glam::{DVec2, UVec2, Vec2};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A thing's footprint on the X–Z plane.
#[derive(Clone, Copy, Debug)]
pub struct Disc {
    /// X and Z.
    pub centre: Vec2,
    /// It lies within this of its centre along X and along Z.
    pub radius: f32,
    /// Its world, or [`EVERY_WORLD`].
    pub world: u32,
}

/// A convex part of the X–Z plane: a rectangle, less what lies beyond some lines.
#[derive(Clone, Copy, Debug)]
pub struct Area<const CUTS: usize> {
    /// The rectangle's corners.
    pub least: Vec2,
    /// See `least`.
    pub most: Vec2,
    /// Cuts are measured from here, so that they stay exact far from the origin.
    pub pivot: Vec2,
    /// For each, a direction and the most that the dot product of a point with it may be.
    pub cuts: [(Vec2, f32); CUTS],
}

impl<const CUTS: usize> Area<CUTS> {
    /// The least and most X, between two values of Z, of the centres of discs that reach into it.
    #[inline]
    fn across(&self, z: [f32; 2], radius: f32) -> [f32; 2] {
        let [mut least, mut most] = [self.least.x - radius, self.most.x + radius];
        for (direction, limit) in self.cuts {
            let [near, far] = z.map(|z| direction.y * (z - self.pivot.y));
            let x = self.pivot.x + (limit + radius * direction.abs().element_sum() - near.min(far)) / direction.x;
            if direction.x > 0.0 {
                most = most.min(x);
            } else if direction.x < 0.0 {
                least = least.max(x);
            }
        }
        [least, most]
    }
}

/// The discs of one world and one order of size. A large floor thus never widens the search for small things.
#[derive(Clone, Debug, Default)]
struct Layer {
    count: u32,
    largest_radius: f32,
    sum: DVec2,
    sum_of_squares: DVec2,
    least: Vec2,
    most: Vec2,
    origin: Vec2,
    cells_per_metre: f32,
    size: UVec2,
    first_cell: u32,
}

const DISCS_PER_CELL: f32 = 4.0;

impl Layer {
    fn include(&mut self, disc: &Disc) {
        if self.count == 0 {
            (self.least, self.most) = (disc.centre, disc.centre);
        }
        self.count += 1;
        self.largest_radius = self.largest_radius.max(disc.radius);
        self.sum += disc.centre.as_dvec2();
        self.sum_of_squares += disc.centre.as_dvec2() * disc.centre.as_dvec2();
        (self.least, self.most) = (self.least.min(disc.centre), self.most.max(disc.centre));
    }

    /// Cells cover the bulk of the discs. Strays go to the border cells, where queries that far out also land.
    fn lay_out(&mut self, first_cell: u32) {
        let mean = self.sum / f64::from(self.count);
        let deviation = (self.sum_of_squares / f64::from(self.count) - mean * mean).max(DVec2::ZERO).map(f64::sqrt);
        self.origin = self.least.max((mean - 3.0 * deviation).as_vec2());
        let extent = (self.most.min((mean + 3.0 * deviation).as_vec2()) - self.origin).max(Vec2::ZERO);
        let cells = (self.count as f32 / DISCS_PER_CELL).max(1.0);
        let side = (extent.element_product() / cells).sqrt().max(extent.max_element() / cells);
        self.cells_per_metre = 1.0 / side.max(self.largest_radius).max(1e-6);
        self.size = (extent * self.cells_per_metre).ceil().as_uvec2().max(UVec2::ONE);
        self.first_cell = first_cell;
    }

    fn cell(&self, point: Vec2) -> UVec2 {
        ((point - self.origin) * self.cells_per_metre).as_uvec2().min(self.size - 1)
    }

    fn index(&self, cell: UVec2) -> usize {
        (self.first_cell + cell.y * self.size.x + cell.x) as usize
    }
}

/// The cells of a grid, for a shader to walk. Points outside belong to the border cells.
#[derive(Clone, Copy, Debug)]
pub struct Cells<'a> {
    /// The least X and Z of the first cell.
    pub origin: Vec2,
    /// The inverse of a cell's side.
    pub cells_per_metre: f32,
    /// Columns and rows.
    pub size: UVec2,
    /// The first slot of each cell, row after row, and the number of slots at the end.
    pub starts: &'a [u32],
}

/// A grid over X and Z that is rebuilt whole, in linear time and in the memory of the last build.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    layers: Vec<Layer>,
    /// Each world's size classes, with their layers.
    worlds: FxHashMap<u32, Vec<(i32, u32)>>,
    /// The first slot of each cell, and the number of slots at the end.
    starts: Vec<u32>,
    order: Vec<u32>,
    /// Each disc's layer, and later its cell.
    homes: Vec<u32>,
}

/// Radii within a factor of eight share a class.
fn size_class(radius: f32) -> i32 {
    ((radius.max(0.125).to_bits() >> 23) as i32 - 124) / 3
}

impl Grid {
    /// Indexes `discs`. Equal discs that are neighbours in the input stay neighbours, in order.
    pub fn rebuild(&mut self, discs: &[Disc]) {
        self.layers.clear();
        self.homes.clear();
        self.worlds.retain(|_, classes| classes.drain(..).len() > 0);
        for run in discs.chunk_by(|a, b| a.world == b.world) {
            let classes = self.worlds.entry(run[0].world).or_default();
            for disc in run {
                let class = size_class(disc.radius);
                let layer = classes.iter().find(|(known, _)| *known == class).map(|(_, layer)| *layer);
                let layer = layer.unwrap_or_else(|| {
                    classes.push((class, self.layers.len() as u32));
                    self.layers.push(Layer::default());
                    self.layers.len() as u32 - 1
                });
                self.layers[layer as usize].include(disc);
                self.homes.push(layer);
            }
        }
        let mut cells = 0;
        for layer in &mut self.layers {
            layer.lay_out(cells);
            cells += layer.size.element_product();
        }

        self.starts.clear();
        self.starts.resize(cells as usize + 1, 0);
        for (home, disc) in self.homes.iter_mut().zip(discs) {
            let layer = &self.layers[*home as usize];
            *home = layer.index(layer.cell(disc.centre)) as u32;
            self.starts[*home as usize] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.order.resize(discs.len(), 0);
        for (index, cell) in self.homes.iter().enumerate().rev() {
            self.starts[*cell as usize] -= 1;
            self.order[self.starts[*cell as usize] as usize] = index as u32;
        }
    }

    /// For each slot, the index of its disc in the last build.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// Its cells, if it has discs and all are of one world and one order of size.
    pub fn cells(&self) -> Option<Cells<'_>> {
        let [Layer { origin, cells_per_metre, size, .. }] = self.layers[..] else { return None };
        Some(Cells { origin, cells_per_metre, size, starts: &self.starts })
    }

    /// Visits runs of slots that hold, once each, all discs of `world` that reach into a rectangle, and a few more.
    pub fn spans(&self, world: u32, least: Vec2, most: Vec2, visit: impl FnMut(Range<u32>)) {
        self.spans_within(world, &Area { least, most, pivot: Vec2::ZERO, cuts: [] }, visit);
    }

    /// As [`spans`](Self::spans), for an area with cuts.
    pub fn spans_within<const CUTS: usize>(&self, world: u32, area: &Area<CUTS>, mut visit: impl FnMut(Range<u32>)) {
        let own = if world == EVERY_WORLD { None } else { self.worlds.get(&world) };
        for (_, layer) in own.into_iter().chain(self.worlds.get(&EVERY_WORLD)).flatten() {
            let layer = &self.layers[*layer as usize];
            let (least, most) = (area.least - layer.largest_radius, area.most + layer.largest_radius);
            if least.cmpgt(layer.most).any() || most.cmplt(layer.least).any() {
                continue;
            }
            let (first, last) = (layer.cell(least), layer.cell(most));
            let span = |from, to| self.starts[layer.index(from)]..self.starts[layer.index(to) + 1];
            if (CUTS == 0 || layer.size.x == 1) && last.x - first.x + 1 == layer.size.x {
                visit(span(first, last));
                continue;
            }
            // The slack covers the rounding of the rows' edges.
            let radius = layer.largest_radius + 1e-6 * (layer.origin.abs() + area.pivot.abs()).max_element();
            let edge = |row: u32| layer.origin.y + row as f32 / layer.cells_per_metre;
            let row = |y: u32| {
                if CUTS == 0 {
                    return span(first.with_y(y), last.with_y(y));
                }
                let z = [if y == first.y { least.y } else { edge(y) }, if y == last.y { most.y } else { edge(y + 1) }];
                let [left, right] = area.across(z, radius);
                let cell = |x: f32| layer.cell(Vec2::new(x, 0.0)).with_y(y);
                if left <= right { span(cell(left), cell(right)) } else { 0..0 }
            };
            (first.y..=last.y).map(row).filter(|span| !span.is_empty()).for_each(&mut visit);
        }
    }

    /// Visits the indices of all discs of `world` that come within `radius` of a point, and a few more.
    pub fn near(&self, world: u32, centre: Vec2, radius: f32, mut visit: impl FnMut(usize)) {
        self.spans(world, centre - radius, centre + radius, |span| {
            self.order[span.start as usize..span.end as usize].iter().for_each(|index| visit(*index as usize));
        });
    }
}
