//! What an eye may see, near to far, each with the rectangle that it may cover.

use super::view::View;
use crate::lens::Projection;
use crate::scene::{self, Scene};
use fearless_simd::{Simd, i32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3A};
use mindseye_shaders::lanes::{Floats, LANES, Mask, Vectors, set_lanes};
use mindseye_shaders::vision::{DEPTH_STEP_SHIFT, DEPTH_STEPS, HAS_MATERIALS, HIDDEN, NONE, PADDING, SCENERY};
use mindseye_world::Revisions;

/// What culling reads of each record, a column per number, in the order of the slots.
#[derive(Default)]
pub struct Columns {
    /// Centre (3), rotation (4), bounds (3) and rounding. Each has a vector's worth of padding.
    numbers: [Vec<f32>; 11],
    revisions: Revisions,
}

impl Columns {
    pub fn update(&mut self, scene: &Scene) {
        if std::mem::replace(&mut self.revisions, scene.revisions) == scene.revisions {
            return;
        }
        let slots = scene.index.order.len();
        for column in &mut self.numbers {
            column.resize(slots + LANES, 0.0);
        }
        for slot in 0..slots {
            let record = scene.in_slot(slot);
            let [px, py, pz] = record.centre;
            let [x, y, z, w] = record.rotation;
            let [along_x, along_y, along_z] = record.bounds;
            let numbers = [px, py, pz, x, y, z, w, along_x, along_y, along_z, record.rounding];
            for (column, number) in self.numbers.iter_mut().zip(numbers) {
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
    /// It holds no pixel.
    pub const EMPTY: Self = Self { columns: [u16::MAX, 0], rows: [u16::MAX, 0] };

    pub fn around(self, other: Self) -> Self {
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
    /// The flags of all candidates together.
    flags: u32,
}

impl Culled {
    pub fn has_materials(&self) -> bool {
        self.flags & HAS_MATERIALS != 0
    }

    #[inline(always)]
    fn add(&mut self, view: &View<'_>, grid_slot: usize, nearest: f32, rectangle: Rectangle) {
        let index = view.scene.index.order[grid_slot];
        let record = &view.scene.records[index as usize];
        if record.whole == view.owner || record.flags & HIDDEN != 0 {
            return;
        }
        self.flags |= record.flags;
        let mut slot = NONE;
        if record.flags & SCENERY == 0 {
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
        let step = |candidate: &Candidate| {
            let below_far = (far.to_bits() >> DEPTH_STEP_SHIFT) - (candidate.nearest.to_bits() >> DEPTH_STEP_SHIFT);
            last - (below_far as usize).min(last)
        };
        let mut counts = [0; DEPTH_STEPS as usize];
        for candidate in &self.unsorted {
            counts[step(candidate)] += 1;
        }
        let mut starts = [0; DEPTH_STEPS as usize];
        for index in 1..starts.len() {
            starts[index] = starts[index - 1] + counts[index - 1];
        }
        self.candidates.resize(self.unsorted.len(), Candidate::default());
        for candidate in &self.unsorted {
            self.candidates[starts[step(candidate)]] = *candidate;
            starts[step(candidate)] += 1;
        }
    }
}

#[simd]
pub fn cull<S: Simd>(simd: S, view: &View<'_>, columns: &Columns, culled: &mut Culled) {
    culled.unsorted.clear();
    culled.bodies.clear();
    culled.flags = 0;
    for [start, end] in view.spans.iter().map(|span| span.map(|slot| slot as usize)) {
        if view.optics.projection != Projection::Perspective {
            for slot in start..end {
                cull_one(view, slot, culled);
            }
        } else {
            for first in (start..end).step_by(LANES) {
                cull_sixteen(simd, view, columns, first, end, culled);
            }
        }
    }
    culled.sort(view.optics.camera.far);
}

/// For other lenses and for planes, which the vectors do not cover.
fn cull_one(view: &View<'_>, slot: usize, culled: &mut Culled) {
    let record = view.scene.in_slot(slot);
    let (centre, half) = scene::bounds_within(record, view.to_world.transpose(), view.position, view.optics.reach());
    for outline in view.optics.project(centre, half).into_iter().flatten() {
        let first = (outline.min - 0.5 - view.margin).ceil().max(Vec2::ZERO);
        let last = (outline.max - 0.5 + view.margin).floor().min(view.optics.size - 1.0);
        if first.cmple(last).all() {
            let columns = [first.x as u16, last.x as u16];
            let rows = [first.y as u16, last.y as u16];
            culled.add(view, slot, outline.nearest, Rectangle { columns, rows });
        }
    }
}

/// The slots from `first` on that lie before `end`, through a pinhole. It is `project` of `wgsl/vision/cull.wgsl`.
#[inline(always)]
fn cull_sixteen<S: Simd>(simd: S, view: &View<'_>, columns: &Columns, first: usize, end: usize, culled: &mut Culled) {
    let boxes = Boxes::load(simd, view, columns, first);
    let nearest = (-boxes.high.z).max(view.optics.camera.near);
    let farthest = (-boxes.low.z).min(view.optics.camera.far);
    let depths = Depths::new(&boxes, nearest, farthest);
    let [left, right] = depths.covered(view, 0, boxes.low.x, boxes.high.x, boxes.rounding);
    let [top, bottom] = depths.covered(view, 1, -boxes.high.y, -boxes.low.y, boxes.rounding);
    let in_view = nearest.simd_le(farthest) & left.simd_le(right) & top.simd_le(bottom);

    let nearest = nearest.to_array();
    let across: [i32x16<S>; 2] = [left.to_int(), right.to_int()];
    let down: [i32x16<S>; 2] = [top.to_int(), bottom.to_int()];
    for lane in set_lanes(in_view).take_while(|lane| first + lane < end) {
        if boxes.along_x[lane] == scene::UNBOUNDED {
            cull_one(view, first + lane, culled);
            continue;
        }
        let columns = [across[0][lane] as u16, across[1][lane] as u16];
        let rows = [down[0][lane] as u16, down[1][lane] as u16];
        culled.add(view, first + lane, nearest[lane], Rectangle { columns, rows });
    }
}

/// Boxes around sixteen records, aligned with the eye and in its frame.
struct Boxes<S: Simd> {
    low: Vectors<S>,
    high: Vectors<S>,
    /// The radius of their edges.
    rounding: Floats<S>,
    /// Each record's own half extent along its X, which tells a plane.
    along_x: Floats<S>,
}

impl<S: Simd> Boxes<S> {
    #[inline(always)]
    fn load(simd: S, view: &View<'_>, columns: &Columns, first: usize) -> Self {
        let mut numbers = [Floats::splat(simd, 0.0); 11];
        for (number, column) in numbers.iter_mut().zip(&columns.numbers) {
            *number = Floats::from_slice(simd, &column[first..first + LANES]);
        }
        let [px, py, pz, x, y, z, w, along_x, along_y, along_z, rounding] = numbers;
        let offset = Vectors { x: px, y: py, z: pz } - Vectors::splat(simd, view.position);
        let centre = offset.turned_back(&view.to_world);
        // The columns of the quaternion's matrix, each with the half extent along it.
        let one = Floats::splat(simd, 1.0);
        let dx = x + x;
        let dy = y + y;
        let dz = z + z;
        let axes = [
            (Vectors { x: one - y * dy - z * dz, y: x * dy + w * dz, z: x * dz - w * dy }, along_x),
            (Vectors { x: x * dy - w * dz, y: one - x * dx - z * dz, z: y * dz + w * dx }, along_y),
            (Vectors { x: x * dz + w * dy, y: y * dz - w * dx, z: one - x * dx - y * dy }, along_z),
        ];
        let mut half = Vectors { x: rounding, y: rounding, z: rounding };
        for (axis, length) in axes {
            half = axis.turned_back(&view.to_world).abs().mul_add(length, half);
        }
        // With the padding, culling never changes a pixel.
        let padding = (centre.abs() + half).along(Vec3A::splat(PADDING));
        let half = half + Vectors { x: padding, y: padding, z: padding };
        Self { low: centre - half, high: centre + half, rounding, along_x }
    }
}

/// The reciprocals of the nearest and the farthest depth of sixteen boxes.
struct Depths<S: Simd> {
    /// Of what lies within the camera's range.
    over_box: [Floats<S>; 2],
    /// Of the core: the box without its rounding.
    over_core: [Floats<S>; 2],
    /// Whether the core lies wholly before the eye.
    is_ahead: Mask<S>,
}

impl<S: Simd> Depths<S> {
    #[inline(always)]
    fn new(boxes: &Boxes<S>, nearest: Floats<S>, farthest: Floats<S>) -> Self {
        let core_nearest = -boxes.high.z + boxes.rounding;
        let core_farthest = -boxes.low.z - boxes.rounding;
        Self {
            over_box: [nearest.recip(), farthest.max(nearest).recip()],
            over_core: [core_nearest.max(1e-6).recip(), core_farthest.max(1e-6).recip()],
            is_ahead: core_nearest.simd_gt(1e-6),
        }
    }

    /// The first and last pixel, along an axis of the image, of boxes that reach from `low` to `high` that way.
    #[inline(always)]
    fn covered(
        &self,
        view: &View<'_>,
        axis: usize,
        low: Floats<S>,
        high: Floats<S>,
        rounding: Floats<S>,
    ) -> [Floats<S>; 2] {
        let Self { over_box, over_core, is_ahead } = *self;
        let per_pixel = view.optics.pixel_size[axis].recip();
        let size = view.optics.size[axis];
        let min_slope = (low * over_box[0]).min(low * over_box[1]);
        let max_slope = (high * over_box[0]).max(high * over_box[1]);

        // A ray of slope t that meets a ball passes its centre, sideways, by at most the radius × √(1 + t²).
        let steepest = max_slope.max(-min_slope).min(view.optics.half_extent()[axis]);
        let growth = rounding * (steepest.mul_add(steepest, 1.0).sqrt() - 1.0);
        let low = low - growth;
        let high = high + growth;
        let min_slope = is_ahead.select(min_slope.max((low * over_core[0]).min(low * over_core[1])), min_slope);
        let max_slope = is_ahead.select(max_slope.min((high * over_core[0]).max(high * over_core[1])), max_slope);

        let middle = view.optics.centre[axis] - 0.5;
        let first = min_slope.mul_add(per_pixel, middle - view.margin).ceil().max(0.0);
        let last = max_slope.mul_add(per_pixel, middle + view.margin).floor().min(size - 1.0);
        [first, last]
    }
}
