//! Looking at any scene through any lens. The files have the names of their twins in `wgsl/vision/`.
//!
//! A view is cut into tiles of 16 blocks. Each round finds the nearest surface of every ray of a tile, and then shades those.
//! Rays go on into the next round for as long as their surfaces let light through.

mod chart;
mod light;
mod look;
mod shadows;
mod spot;
mod surface;
mod texture;
mod tile;

pub use look::{Lights, Look};
pub use tile::Tile;

use super::cull::{Body, Culled, Rectangle};
use super::mesh::Traversal;
use super::raster::Window;
use super::render::Blocks;
use super::view::View;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::{UVec2, Vec2, Vec3A};
use mindseye_shaders::lanes::{LANES, Vectors, Words};
use mindseye_shaders::vision::NONE;

/// Where a pixel's rays pass, from its centre, and their shares of its colour. The centre's own comes last.
fn sample_pattern(samples: u32) -> impl Iterator<Item = (Vec2, f32)> {
    let count = samples * samples;
    let share = 1.0 / count as f32;
    let offset =
        move |index: u32| (UVec2::new(index % samples, index / samples).as_vec2() + 0.5) / samples as f32 - 0.5;
    let off_centre = (0..count).filter(move |index| 2 * index + 1 != count).map(move |index| (offset(index), share));
    off_centre.chain([(Vec2::ZERO, if count % 2 == 1 { share } else { 0.0 })])
}

#[simd]
pub fn render<S: Simd>(
    simd: S,
    view: &View<'_>,
    lights: &Lights,
    culled: &mut Culled,
    traversal: &mut Traversal,
    blocks: &mut Blocks,
) {
    blocks.clear(simd, view);
    // A candidate's rectangle may be in a stand-in's image, so bodies get theirs from the pixels that show them.
    culled.bodies.iter_mut().for_each(|body| body.rectangle = Rectangle::EMPTY);
    let samples = if lights.are_needed { view.optics.camera.samples } else { 1 };
    let look = Look { view, lights, candidates: &culled.candidates, samples, sought: 0 };
    let across = view.rays.blocks_across();
    let down = view.rays.block_count() / across;
    let mut tile = Tile::new(simd);
    for mut window in Window::covering(0..across, 0..down) {
        let mut sums = [Vectors::splat(simd, Vec3A::ZERO); LANES];
        for (offset, share) in sample_pattern(samples) {
            window.offset = offset;
            tile.fill(simd, view, window);
            tile.follow(simd, &look, traversal);
            for (sum, seen) in sums.iter_mut().zip(tile.samples()) {
                *sum = *sum + seen.color.scaled(Vec3A::splat(share));
            }
        }
        for (((column, row), seen), sum) in window.blocks().zip(tile.samples()).zip(sums) {
            seen.color = sum;
            blocks.set(view, row * across + column, seen);
            if view.request.needs_tallies() {
                note_bodies(&mut culled.bodies, seen.slot, column, row);
            }
        }
    }
}

/// Grows the rectangle of each body that a block shows.
#[inline(always)]
fn note_bodies<S: Simd>(bodies: &mut [Body], slots: Words<S>, column: usize, row: usize) {
    let block = Rectangle { columns: [4 * column as u16; 2], rows: [4 * row as u16; 2] };
    let mut left = slots.simd_ne(NONE).to_bitmask();
    while left != 0 {
        let slot = slots[left.trailing_zeros() as usize];
        left &= !slots.simd_eq(slot).to_bitmask();
        let body = &mut bodies[slot as usize];
        body.drawn = true;
        body.rectangle = body.rectangle.around(block);
    }
}
