//! The spatial index: discs sorted by cell, so that a query is a few runs of neighbouring slots.
//!
//! A *slot* is a disc's place in that order. Each world has a *layer* of cells for each order of size, so that a large
//! floor never widens the search for small things.

mod area;
mod layer;

pub use area::{Area, Disc, HalfPlane};

use crate::entity::EVERY_WORLD;
use glam::{UVec2, Vec2};
use layer::{Layer, Statistics};
use mindseye_types::{Spread, ThisThread, Workers};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The cells of a grid, for a shader to walk. Points outside belong to the border cells.
#[derive(Clone, Copy, Debug)]
pub struct Cells<'a> {
    /// The lowest corner of the first cell.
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
    layers_by_world: FxHashMap<u32, Vec<LayerRef>>,
    /// The first slot of each cell of each layer, and the number of slots at the end.
    starts: Vec<u32>,
    /// The disc in each slot.
    order: Vec<u32>,
    /// By disc: its slot. During a build it is first its [`Tally`] within its share, and then its cell.
    slots: Vec<u32>,
    /// Scratch, for each share of the discs.
    tallies: Vec<Vec<Tally>>,
}

/// A thread takes this many discs at a time. It is fixed, so that the sums do not depend on the number of threads.
const SHARE: usize = 4096;

/// The discs of one share that go into one layer.
#[derive(Clone, Debug)]
struct Tally {
    world: u32,
    size_class: u32,
    discs: Statistics,
    layer: u32,
}

/// The layer that one world has for one size class.
#[derive(Clone, Copy, Debug)]
struct LayerRef {
    size_class: u32,
    index: u32,
}

/// Class 0 has the radii under 1 m, and each further one reaches eight times as far.
fn size_class(radius: f32) -> u32 {
    const MIN_RADIUS: f32 = 0.125;
    let exponent = |value: f32| value.to_bits() >> (f32::MANTISSA_DIGITS - 1);
    (exponent(radius.max(MIN_RADIUS)) - exponent(MIN_RADIUS)) / 3
}

/// Sums up some discs by world and size, and gives each the index of its tally in `bins`.
fn tally(discs: &[Disc], bins: &mut [u32], tallies: &mut Vec<Tally>) {
    tallies.clear();
    let mut bins = bins.iter_mut();
    let mut first_of_world = 0;
    for run in discs.chunk_by(|a, b| a.world == b.world && size_class(a.radius) == size_class(b.radius)) {
        let world = run[0].world;
        let size_class = size_class(run[0].radius);
        if tallies.last().is_some_and(|last| last.world != world) {
            first_of_world = tallies.len();
        }
        let known = (first_of_world..tallies.len()).find(|index| tallies[*index].size_class == size_class);
        let index = known.unwrap_or_else(|| {
            tallies.push(Tally { world, size_class, discs: Statistics::default(), layer: 0 });
            tallies.len() - 1
        });
        tallies[index].discs.merge(&Statistics::of(run));
        bins.by_ref().take(run.len()).for_each(|bin| *bin = index as u32);
    }
}

impl Grid {
    /// Indexes `discs`. Equal discs that are neighbours in the input stay neighbours, in order.
    pub fn rebuild(&mut self, discs: &[Disc]) {
        self.rebuild_on(&ThisThread, discs);
    }

    /// As [`rebuild`](Self::rebuild), with the same result, and with all but the sort itself on workers.
    pub fn rebuild_on(&mut self, workers: &impl Workers, discs: &[Disc]) {
        self.slots.resize(discs.len(), 0);
        self.tallies.resize(discs.len().div_ceil(SHARE), Vec::new());
        let shares = (discs.par_chunks(SHARE), self.slots.par_chunks_mut(SHARE), &mut self.tallies).into_par_iter();
        shares.spread(workers, 1, |(discs, bins, tallies)| tally(discs, bins, tallies));
        let cell_count = self.lay_out();
        let shares = (discs.par_chunks(SHARE), self.slots.par_chunks_mut(SHARE), &self.tallies).into_par_iter();
        shares.spread(workers, 1, |(discs, bins, tallies)| {
            for (bin, disc) in bins.iter_mut().zip(discs) {
                let layer = &self.layers[tallies[*bin as usize].layer as usize];
                *bin = layer.index_of(layer.cell_at(disc.centre)) as u32;
            }
        });
        self.sort_by_cell(cell_count);
    }

    /// Joins the tallies into layers, and gives the number of all their cells.
    fn lay_out(&mut self) -> usize {
        self.layers.clear();
        // A world keeps its list's memory for as long as each build has discs of it.
        self.layers_by_world.retain(|_, layers| !layers.is_empty());
        self.layers_by_world.values_mut().for_each(Vec::clear);
        for tally in self.tallies.iter_mut().flatten() {
            let world_layers = self.layers_by_world.entry(tally.world).or_default();
            tally.layer = match world_layers.iter().find(|layer| layer.size_class == tally.size_class) {
                Some(layer) => layer.index,
                None => {
                    let index = self.layers.len() as u32;
                    self.layers.push(Layer::default());
                    world_layers.push(LayerRef { size_class: tally.size_class, index });
                    index
                }
            };
            self.layers[tally.layer as usize].discs.merge(&tally.discs);
        }
        let mut cell_count = 0;
        for layer in &mut self.layers {
            layer.lay_out(cell_count);
            cell_count += layer.size.element_product();
        }
        cell_count as usize
    }

    /// A stable counting sort. `starts` holds each cell's count, then its end, and at last its start.
    fn sort_by_cell(&mut self, cell_count: usize) {
        self.starts.clear();
        self.starts.resize(cell_count + 1, 0);
        for cell in &self.slots {
            self.starts[*cell as usize] += 1;
        }

        let mut total = 0;
        for count in &mut self.starts {
            total += *count;
            *count = total;
        }

        self.order.resize(self.slots.len(), 0);
        for (disc, bin) in self.slots.iter_mut().enumerate().rev() {
            let slot = &mut self.starts[*bin as usize];
            *slot -= 1;
            self.order[*slot as usize] = disc as u32;
            *bin = *slot;
        }
    }

    /// For each slot, the index of its disc in the last build.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// For each disc of the last build, its slot.
    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    /// Its cells, if it has discs and all are of one world and one order of size.
    pub fn cells(&self) -> Option<Cells<'_>> {
        let [Layer { origin, cells_per_metre, size, .. }] = self.layers[..] else { return None };
        Some(Cells { origin, cells_per_metre, size, starts: &self.starts })
    }

    /// Visits runs of slots that hold, once each, all discs of `world` that reach into a rectangle, and a few more.
    #[inline]
    pub fn spans(&self, world: u32, min: Vec2, max: Vec2, visit: impl FnMut(Range<u32>)) {
        self.spans_within(world, &Area { min, max, pivot: Vec2::ZERO, cuts: [] }, visit);
    }

    /// As [`spans`](Self::spans), for an area with cuts.
    pub fn spans_within<const CUTS: usize>(&self, world: u32, area: &Area<CUTS>, mut visit: impl FnMut(Range<u32>)) {
        let worlds: &[u32] = if world == EVERY_WORLD { &[EVERY_WORLD] } else { &[world, EVERY_WORLD] };
        for world in worlds {
            let Some(layers) = self.layers_by_world.get(world) else { continue };
            for layer in layers {
                self.layers[layer.index as usize].spans(area, &self.starts, &mut visit);
            }
        }
    }

    /// Visits the indices of all discs of `world` that come within `radius` of a point, and a few more.
    pub fn near(&self, world: u32, centre: Vec2, radius: f32, mut visit: impl FnMut(usize)) {
        self.spans(world, centre - radius, centre + radius, |span| {
            for &disc in &self.order[span.start as usize..span.end as usize] {
                visit(disc as usize);
            }
        });
    }
}
