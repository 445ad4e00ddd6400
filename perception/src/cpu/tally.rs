//! From pixels to bodies: how much of each is seen, how salient it is, and where the most salient are.

use super::Look;
use super::cull::Body;
use super::render::Blocks;
use crate::looks::{Lists, Visible};
use crate::resample::CELLS;
use crate::{Model, Outputs};
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::{DVec3, Vec3A};
use mindseye_shaders::lanes::{Floats, Line, Mask, Vectors};
use mindseye_shaders::vision::{HALF_SEEN_CELLS, SALIENCE_MIDPOINT, Seen};

/// An entity's salience, from its strongest response and the pixels that it covers.
pub fn salience(look: &Look<'_>, peak: f32, pixels: f32) -> f32 {
    if look.plan.request.model == Model::Ava {
        return peak * pixels.min(1.0);
    }
    let cells = pixels * CELLS as f32 / look.optics.size.element_product();
    let energy = peak * peak * cells / (cells + HALF_SEEN_CELLS);
    energy / (energy + SALIENCE_MIDPOINT * SALIENCE_MIDPOINT)
}

/// The pixels of a block that show a body. Blocks at the right and the bottom can reach beyond the image.
#[inline(always)]
fn showing<S: Simd>(simd: S, look: &Look<'_>, blocks: &Blocks, slot: usize, column: usize, row: usize) -> Mask<S> {
    let (columns, rows) = (look.rays.width - 4 * column, look.rays.height - 4 * row);
    let own = blocks.slot[row * look.rays.blocks_across() + column].load(simd).simd_eq(slot as u32);
    if columns >= 4 && rows >= 4 {
        return own;
    }
    own & Mask::from_bitmask(simd, (((1 << columns.min(4)) - 1) * 0x1111) & ((1 << (4 * rows.min(4))) - 1))
}

/// Counts each body's pixels, and finds its salience. `claims` has each pixel's response, or is empty.
#[simd]
pub fn tally<S: Simd>(simd: S, look: &Look<'_>, blocks: &Blocks, claims: &[Line<f32>], bodies: &mut [Body]) {
    for (slot, body) in bodies.iter_mut().enumerate().filter(|(_, body)| body.drawn) {
        let [columns, rows] = body.rectangle.blocks();
        let mut peak = Floats::splat(simd, 0.0);
        for row in rows {
            for column in columns.clone() {
                let own = showing(simd, look, blocks, slot, column, row);
                body.pixels += own.to_bitmask().count_ones();
                if let Some(claims) = claims.get(row * look.rays.blocks_across() + column) {
                    peak = own.select(peak.max(claims.load(simd)), peak);
                }
            }
        }
        body.salience = salience(look, peak.reduce_max(), body.pixels as f32);
    }
}

/// Lists the most salient bodies, and all visible ones if those are wanted. `order` is scratch.
#[simd]
pub fn rank<S: Simd>(
    simd: S,
    look: &Look<'_>,
    blocks: &Blocks,
    bodies: &[Body],
    order: &mut Vec<(u64, u32)>,
    lists: &mut Lists,
) {
    let request = &look.plan.request;
    let visible = || bodies.iter().enumerate().filter(|(_, body)| body.pixels > 0);
    if request.wants(Outputs::VISIBLE) {
        lists.visible.extend(visible().map(|(_, body)| Visible { id: body.whole, pixels: body.pixels }));
    }
    order.clear();
    let salient = visible().filter(|(_, body)| body.salience >= request.threshold);
    // The highest salience first, then the lowest id.
    order.extend(
        salient.map(|(slot, body)| (u64::from(!body.salience.to_bits()) << 32 | u64::from(body.whole), slot as u32)),
    );
    if request.sightings_to_find() < order.len() {
        order.select_nth_unstable(request.sightings_to_find());
        order.truncate(request.sightings_to_find());
    }
    order.sort_unstable();
    for (_, slot) in order {
        lists.seen.push(measure(simd, look, blocks, *slot as usize, &bodies[*slot as usize]));
    }
}

#[inline(always)]
fn measure<S: Simd>(simd: S, look: &Look<'_>, blocks: &Blocks, slot: usize, body: &Body) -> Seen {
    let [columns, rows] = body.rectangle.blocks();
    let (mut first, mut last, mut total) = ([u32::MAX; 2], [0; 2], DVec3::ZERO);
    for row in rows {
        let mut sum = Vectors::splat(simd, Vec3A::ZERO);
        for column in columns.clone() {
            let own = showing(simd, look, blocks, slot, column, row);
            let bits = own.to_bitmask() as u32;
            if bits != 0 {
                let depth = blocks.depth[row * look.rays.blocks_across() + column].load(simd);
                sum = look.rays.of_block(simd, column, row).mul_add(depth, sum).or_else(own, sum);
                let (across, x, y) =
                    ((bits | bits >> 4 | bits >> 8 | bits >> 12) & 0xf, 4 * column as u32, 4 * row as u32);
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
