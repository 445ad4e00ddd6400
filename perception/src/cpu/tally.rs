//! From pixels to bodies: how much of each is seen, how salient it is, and where the most salient are.

use super::beam::{Beam, Points};
use super::cull::Body;
use super::render::Blocks;
use super::view::View;
use crate::lens;
use crate::looks::{Lists, Visible};
use crate::request::{Model, Outputs};
use crate::resample::MAX_CELLS;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::{DVec3, Vec2, Vec3A};
use mindseye_shaders::lanes::{Floats, Line, Mask, Vectors};
use mindseye_shaders::vision::{HALF_SEEN_CELLS, SALIENCE_MIDPOINT, Seen};

/// An entity's salience, from its strongest response and the pixels that it covers.
pub fn salience(view: &View<'_>, peak: f32, pixels: f32) -> f32 {
    if view.request.model == Model::Ava {
        return peak * pixels.min(1.0);
    }
    let cells = pixels * MAX_CELLS as f32 / view.optics.size.element_product();
    let energy = peak * peak * cells / (cells + HALF_SEEN_CELLS);
    energy / (energy + SALIENCE_MIDPOINT * SALIENCE_MIDPOINT)
}

/// The pixels of a block that show a body. Blocks at the right and the bottom can reach beyond the image.
#[inline(always)]
fn showing<S: Simd>(simd: S, view: &View<'_>, blocks: &Blocks, slot: usize, column: usize, row: usize) -> Mask<S> {
    let columns = view.rays.width - 4 * column;
    let rows = view.rays.height - 4 * row;
    let shown = blocks.slot[row * view.rays.blocks_across() + column].load(simd).simd_eq(slot as u32);
    if columns >= 4 && rows >= 4 {
        return shown;
    }
    // Each row of the block is four bits.
    let columns_within = ((1 << columns.min(4)) - 1) * 0x1111;
    let rows_within = (1 << (4 * rows.min(4))) - 1;
    shown & Mask::from_bitmask(simd, columns_within & rows_within)
}

/// Lists the bodies that pass. Which do is as good as random, so it takes no branch on that.
#[inline(always)]
fn select(bodies: &[Body], passes: impl Fn(&Body) -> bool, list: &mut Vec<Ranked>) {
    list.resize(bodies.len(), Ranked::default());
    let mut count = 0;
    for (slot, body) in (0..).zip(bodies) {
        list[count] = Ranked { key: u64::from(!body.salience.to_bits()) << 32 | u64::from(body.whole), slot };
        count += usize::from(passes(body));
    }
    list.truncate(count);
}

/// Counts each body's pixels, and finds its salience. `claims` has each pixel's response, or is empty. `drawn` is scratch.
#[simd]
pub fn tally<S: Simd>(
    simd: S,
    view: &View<'_>,
    blocks: &Blocks,
    claims: &[Line<f32>],
    bodies: &mut [Body],
    drawn: &mut Vec<Ranked>,
) {
    select(bodies, |body| body.drawn, drawn);
    for slot in drawn.iter().map(|ranked| ranked.slot as usize) {
        let body = &mut bodies[slot];
        let [columns, rows] = body.rectangle.blocks();
        let mut peak = Floats::splat(simd, 0.0);
        for row in rows {
            for column in columns.clone() {
                let shown = showing(simd, view, blocks, slot, column, row);
                body.pixels += shown.to_bitmask().count_ones();
                if let Some(claims) = claims.get(row * view.rays.blocks_across() + column) {
                    peak = shown.select(peak.max(claims.load(simd)), peak);
                }
            }
        }
        body.salience = salience(view, peak.reduce_max(), body.pixels as f32);
    }
}

/// A body's place among those of a view.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ranked {
    /// Sorts the highest salience first, and then the lowest id. Saliences are ordered as their bits are.
    key: u64,
    slot: u32,
}

/// Lists the most salient bodies, and all visible ones if those are wanted. `order` is scratch.
#[simd]
pub fn rank<S: Simd>(
    simd: S,
    view: &View<'_>,
    blocks: &Blocks,
    bodies: &[Body],
    order: &mut Vec<Ranked>,
    lists: &mut Lists,
) {
    let request = view.request;
    if request.wants(Outputs::VISIBLE) {
        let visible = bodies.iter().filter(|body| body.pixels > 0);
        lists.visible.extend(visible.map(|body| Visible { id: body.whole, pixels: body.pixels }));
    }
    select(bodies, |body| (body.pixels > 0) & (body.salience >= request.threshold), order);
    if request.sightings_to_find() < order.len() {
        order.select_nth_unstable(request.sightings_to_find());
        order.truncate(request.sightings_to_find());
    }
    order.sort_unstable();
    for ranked in order {
        let slot = ranked.slot as usize;
        lists.seen.push(measure(simd, view, blocks, slot, &bodies[slot]));
    }
}

#[simd]
fn points_of_block<S: Simd>(simd: S, view: &View<'_>, column: usize, row: usize, depth: Floats<S>) -> Vectors<S> {
    Beam::through(simd, view.optics, Points::of_block(simd, view.optics, column, row, Vec2::ZERO)).at(depth)
}

/// The box around a body's pixels, and the mean of the points that they show.
#[inline(always)]
fn measure<S: Simd>(simd: S, view: &View<'_>, blocks: &Blocks, slot: usize, body: &Body) -> Seen {
    let [columns, rows] = body.rectangle.blocks();
    let mut first = [u32::MAX; 2];
    let mut last = [0; 2];
    let mut total = DVec3::ZERO;
    let is_separable = lens::is_separable(&view.optics.camera);
    for row in rows {
        let mut sum = Vectors::splat(simd, Vec3A::ZERO);
        for column in columns.clone() {
            let shown = showing(simd, view, blocks, slot, column, row);
            let bits = shown.to_bitmask() as u32;
            if bits != 0 {
                let depth = blocks.depth[row * view.rays.blocks_across() + column].load(simd);
                let points = if is_separable {
                    view.rays.of_block(simd, column, row) * depth
                } else {
                    points_of_block(simd, view, column, row, depth)
                };
                sum = (sum + points).or_else(shown, sum);
                // A bit for each column of the block that shows it.
                let across = (bits | bits >> 4 | bits >> 8 | bits >> 12) & 0xf;
                let x = 4 * column as u32;
                let y = 4 * row as u32;
                first = [first[0].min(x + across.trailing_zeros()), first[1].min(y + bits.trailing_zeros() / 4)];
                last = [last[0].max(x + across.ilog2()), last[1].max(y + bits.ilog2() / 4)];
            }
        }
        total += DVec3::new(sum.x.reduce_sum().into(), sum.y.reduce_sum().into(), sum.z.reduce_sum().into());
    }
    Seen {
        point: (total / f64::from(body.pixels)).as_vec3().into(),
        id: body.whole,
        salience: body.salience,
        pixels: body.pixels,
        first_pixel: first[0] | first[1] << 16,
        last_pixel: last[0] | last[1] << 16,
    }
}
