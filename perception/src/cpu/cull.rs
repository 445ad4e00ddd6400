//! What an eye may see, near to far, each with the rectangle that it may cover.

use super::Look;
use crate::scene::{self, Scene};
use fearless_simd::{Simd, i32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec2;
use mindseye_shaders::lanes::{Floats, Vectors, set_lanes};
use mindseye_shaders::vision::{DEPTH_STEPS, NONE};

/// What culling reads of each record, a column per number, in the order of the grid's slots.
#[derive(Default)]
pub struct Columns {
    /// Centre (3), rotation (4), bounds (3) and rounding. Each has a vector's worth of padding.
    numbers: [Vec<f32>; 11],
    revision: u64,
}

impl Columns {
    pub fn update(&mut self, scene: &Scene) {
        if std::mem::replace(&mut self.revision, scene.revision) == scene.revision {
            return;
        }
        self.numbers.iter_mut().for_each(|column| column.resize(scene.records.len() + 16, 0.0));
        for (slot, record) in scene.grid.order().iter().map(|index| &scene.records[*index as usize]).enumerate() {
            let ([a, b, c], [d, e, f, g], [h, i, j]) = (record.centre, record.rotation, record.bounds);
            for (column, number) in self.numbers.iter_mut().zip([a, b, c, d, e, f, g, h, i, j, record.rounding]) {
                column[slot] = number;
            }
        }
    }
}

/// The first and last column and row of pixels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rectangle {
    pub columns: [u16; 2],
    pub rows: [u16; 2],
}

impl Rectangle {
    fn around(self, other: Self) -> Self {
        let span = |a: [u16; 2], b: [u16; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        Self { columns: span(self.columns, other.columns), rows: span(self.rows, other.rows) }
    }

    /// The columns and rows of the 4×4 blocks that it touches.
    #[inline(always)]
    pub fn blocks(self) -> [std::ops::Range<usize>; 2] {
        [self.columns, self.rows].map(|[first, last]| usize::from(first / 4)..usize::from(last / 4) + 1)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Candidate {
    pub record: u32,
    /// The index of its body, or `NONE` for scenery.
    pub slot: u32,
    pub nearest: f32,
    pub rectangle: Rectangle,
}

/// The parts of one body that may be in view, and what was counted of them.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    pub whole: u32,
    pub rectangle: Rectangle,
    /// Whether a part was the nearest thing in some pixel when it was drawn.
    pub drawn: bool,
    pub pixels: u32,
    pub salience: f32,
}

#[derive(Default)]
pub struct Culled {
    pub candidates: Vec<Candidate>,
    pub bodies: Vec<Body>,
    unsorted: Vec<Candidate>,
}

impl Culled {
    #[inline(always)]
    fn add(&mut self, look: &Look<'_>, grid_slot: usize, nearest: f32, rectangle: Rectangle) {
        let index = look.scene.grid.order()[grid_slot];
        let record = &look.scene.records[index as usize];
        if record.whole == look.view.owner {
            return;
        }
        let mut slot = NONE;
        if record.scenery == 0 {
            match self.bodies.last_mut().filter(|body| body.whole == record.whole) {
                Some(body) => body.rectangle = body.rectangle.around(rectangle),
                None => {
                    self.bodies.push(Body { whole: record.whole, rectangle, drawn: false, pixels: 0, salience: 0.0 })
                }
            }
            slot = self.bodies.len() as u32 - 1;
        }
        self.unsorted.push(Candidate { record: index, slot, nearest, rectangle });
    }

    /// A counting sort by steps of depth. The order only saves work; it changes no pixel.
    fn sort(&mut self, far: f32) {
        let last = DEPTH_STEPS as usize - 1;
        let step = |c: &Candidate| last - (((far.to_bits() >> 21) - (c.nearest.to_bits() >> 21)) as usize).min(last);
        let mut starts = [0; DEPTH_STEPS as usize];
        self.unsorted.iter().for_each(|candidate| starts[step(candidate)] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        self.candidates.resize(self.unsorted.len(), Candidate::default());
        for candidate in &self.unsorted {
            self.candidates[starts[step(candidate)]] = *candidate;
            starts[step(candidate)] += 1;
        }
    }
}

#[simd]
pub fn cull<S: Simd>(simd: S, look: &Look<'_>, columns: &Columns, culled: &mut Culled) {
    culled.unsorted.clear();
    culled.bodies.clear();
    for [start, end] in look.plan.spans_of(&look.view).iter().map(|span| span.map(|slot| slot as usize)) {
        if look.optics.panoramic {
            (start..end).for_each(|slot| one_alone(look, slot, culled));
        } else {
            for first in (start..end).step_by(16) {
                through_pinhole(simd, look, columns, first, end, culled);
            }
        }
    }
    culled.sort(look.optics.camera.far);
}

/// For panoramas and for planes.
fn one_alone(look: &Look<'_>, slot: usize, culled: &mut Culled) {
    let record = &look.scene.records[look.scene.grid.order()[slot] as usize];
    let (centre, half) =
        scene::bounds_within(record, look.to_world.transpose(), look.view.position.into(), look.optics.reach());
    for outline in look.optics.project(centre, half).into_iter().flatten() {
        let first = (outline.least - 0.5 - look.plan.margin()).ceil().max(Vec2::ZERO);
        let last = (outline.most - 0.5 + look.plan.margin()).floor().min(look.optics.size - 1.0);
        if first.cmple(last).all() {
            let (columns, rows) = ([first.x as u16, last.x as u16], [first.y as u16, last.y as u16]);
            culled.add(look, slot, outline.nearest, Rectangle { columns, rows });
        }
    }
}

/// `project` of `wgsl/vision/cull.wgsl`, for sixteen slots.
#[inline(always)]
fn through_pinhole<S: Simd>(
    simd: S,
    look: &Look<'_>,
    columns: &Columns,
    first: usize,
    end: usize,
    culled: &mut Culled,
) {
    let mut numbers = [Floats::splat(simd, 0.0); 11];
    for (number, column) in numbers.iter_mut().zip(&columns.numbers) {
        *number = Floats::from_slice(simd, &column[first..first + 16]);
    }
    let [px, py, pz, x, y, z, w, along_x, along_y, along_z, rounding] = numbers;
    let centre =
        (Vectors { x: px, y: py, z: pz } - Vectors::splat(simd, look.view.position.into())).turned_back(&look.to_world);
    let (one, dx, dy, dz) = (Floats::splat(simd, 1.0), x + x, y + y, z + z);
    let axes = [
        (Vectors { x: one - y * dy - z * dz, y: x * dy + w * dz, z: x * dz - w * dy }, along_x),
        (Vectors { x: x * dy - w * dz, y: one - x * dx - z * dz, z: y * dz + w * dx }, along_y),
        (Vectors { x: x * dz + w * dy, y: y * dz - w * dx, z: one - x * dx - y * dy }, along_z),
    ];
    let mut half = Vectors { x: rounding, y: rounding, z: rounding };
    for (axis, length) in axes {
        half = axis.turned_back(&look.to_world).abs().mul_add(length, half);
    }
    // The padding covers rounding errors, so that culling never changes a pixel.
    let padding = (centre.abs() + half).along(glam::Vec3A::splat(1e-5));
    let half = half + Vectors { x: padding, y: padding, z: padding };
    let (low, high) = (centre - half, centre + half);

    let nearest = (-high.z).max(look.optics.camera.near);
    let farthest = (-low.z).min(look.optics.camera.far);
    let (over_nearest, over_farthest) = (nearest.recip(), farthest.max(nearest).recip());
    // The box without its rounding.
    let (core_nearest, core_farthest) = (-high.z + rounding, -low.z - rounding);
    let (is_ahead, over_core) =
        (core_nearest.simd_gt(1e-6), [core_nearest.max(1e-6).recip(), core_farthest.max(1e-6).recip()]);
    let mut in_view = nearest.simd_le(farthest);
    let mut ranges = [[i32x16::splat(simd, 0); 2]; 2];
    for (axis, (low, high)) in [(low.x, high.x), (-high.y, -low.y)].into_iter().enumerate() {
        let (per_pixel, size) = (look.optics.pixel_size[axis].recip(), look.optics.size[axis]);
        let (middle, margin) = (size / 2.0 - 0.5, look.plan.margin());
        let (least, most) =
            ((low * over_nearest).min(low * over_farthest), (high * over_nearest).max(high * over_farthest));
        let steepest = most.max(-least).min(size / (2.0 * per_pixel));
        let growth = rounding * (steepest.mul_add(steepest, 1.0).sqrt() - 1.0);
        let (low, high) = (low - growth, high + growth);
        let least = is_ahead.select(least.max((low * over_core[0]).min(low * over_core[1])), least);
        let most = is_ahead.select(most.min((high * over_core[0]).max(high * over_core[1])), most);
        let first = least.mul_add(per_pixel, middle - margin).ceil().max(0.0);
        let last = most.mul_add(per_pixel, middle + margin).floor().min(size - 1.0);
        in_view &= first.simd_le(last);
        ranges[axis] = [first.to_int(), last.to_int()];
    }
    let (nearest, [[left, right], [top, bottom]]) = (nearest.to_array(), ranges);
    for lane in set_lanes(in_view).take_while(|lane| first + lane < end) {
        if along_x[lane] == scene::UNBOUNDED {
            one_alone(look, first + lane, culled);
            continue;
        }
        let (columns, rows) = ([left[lane] as u16, right[lane] as u16], [top[lane] as u16, bottom[lane] as u16]);
        culled.add(look, first + lane, nearest[lane], Rectangle { columns, rows });
    }
}
