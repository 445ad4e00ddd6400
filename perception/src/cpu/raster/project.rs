//! Which rays of a window may meet each of sixteen boxes or triangles. It errs only towards too many.

use super::window::Window;
use crate::cpu::hits::{HUGE, off_axis};
use crate::cpu::intersect::Placed;
use crate::cpu::mesh::Search;
use crate::lens::Optics;
use fearless_simd::{Simd, i32x16, prelude::*};
use glam::{Mat3A, Vec2, Vec3A};
use mindseye_shaders::lanes::{Floats, LANES, Mask, Vectors, Words, set_lanes};
use mindseye_world::clusters::{Boxes, Points};

/// A projection is taken to be off by this many pixels, and by as much again for each 200 pixels of focal length.
const SLACK: f32 = 1e-3;
/// Depths are taken to be off by this share.
const DEPTH_SLACK: f32 = 1e-3;

/// The first and last rays that each of sixteen things may cover, and how near it comes.
struct Extents<S: Simd> {
    left: Floats<S>,
    right: Floats<S>,
    top: Floats<S>,
    bottom: Floats<S>,
    nearest: Floats<S>,
}

/// Rays lie at whole numbers here, counted from the window's middle, where boxes project most tightly.
pub struct Projector<S: Simd> {
    origin: Vec3A,
    /// From the mesh's frame to x and y times the depth, and the depth.
    matrix: Mat3A,
    slack: f32,
    first: Vec2,
    last: Vec2,
    near: f32,
    far: f32,
    /// The sign of the area of a triangle that is seen from behind.
    back: f32,
    blocks_across: f32,
    /// For each block, the depth up to which any of its rays is open.
    pub block_far: Floats<S>,
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, Points([x, y, z]): &Points) -> Vectors<S> {
    Vectors {
        x: Floats::load_array_ref(simd, x),
        y: Floats::load_array_ref(simd, y),
        z: Floats::load_array_ref(simd, z),
    }
}

impl<S: Simd> Projector<S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        optics: &Optics,
        placed: &Placed<'_>,
        window: Window,
        wanted: Mask<S>,
        searches: &[Search<S>; LANES],
    ) -> Self {
        let half = 2.0 * Vec2::new(window.blocks_across as f32, window.blocks_down as f32);
        let pitch = optics.pixel_size * Vec2::new(1.0, -1.0);
        let corner = 4.0 * Vec2::new(window.first_column as f32, window.first_row as f32);
        let axis = optics.centre - (corner + 0.5 + window.offset + half);
        let to_image = Mat3A::from_cols(Vec3A::X / pitch.x, Vec3A::Y / pitch.y, -Vec3A::new(axis.x, axis.y, 1.0));
        // The rows of `to_shape` are at right angles, and have the scale's reciprocals as their lengths.
        let to_view = placed.to_shape.transpose() * Mat3A::from_diagonal((placed.scale * placed.scale).into());
        let mut block_far = [f32::MIN; LANES];
        for block in set_lanes(wanted) {
            block_far[block] = searches[block].span.limit.reduce_max() * (1.0 + DEPTH_SLACK);
        }
        let block_far = Floats::load_array(simd, block_far);
        Self {
            origin: placed.origin,
            matrix: to_image * to_view,
            slack: SLACK * (1.0 + (pitch.recip().abs() + axis.abs()).max_element() / 200.0),
            first: -half,
            last: half - 1.0,
            near: optics.camera.near * (1.0 - DEPTH_SLACK),
            far: block_far.reduce_max(),
            back: placed.to_shape.determinant().signum(),
            blocks_across: window.blocks_across as f32,
            block_far,
        }
    }

    #[inline(always)]
    fn project(&self, simd: S, points: &Points) -> Vectors<S> {
        (load(simd, points) - Vectors::splat(simd, self.origin)).turned(&self.matrix)
    }

    /// The bounds in the image of what lies between two projected corners, and beyond the near plane.
    #[inline(always)]
    fn divided(&self, min: Vectors<S>, max: Vectors<S>) -> [Vectors<S>; 2] {
        let largest = min.z.max(self.near).recip();
        let smallest = max.z.max(self.near).recip();
        [
            Vectors {
                x: (min.x * largest).min(min.x * smallest),
                y: (min.y * largest).min(min.y * smallest),
                z: min.z,
            },
            Vectors {
                x: (max.x * largest).max(max.x * smallest),
                y: (max.y * largest).max(max.y * smallest),
                z: max.z,
            },
        ]
    }

    /// The rays within some bounds in the image, and the lanes that have any.
    #[inline(always)]
    fn extents(&self, [min, max]: [Vectors<S>; 2]) -> (Extents<S>, Mask<S>) {
        let left = (min.x - self.slack).max(self.first.x).ceil();
        let right = (max.x + self.slack).min(self.last.x).floor();
        let top = (min.y - self.slack).max(self.first.y).ceil();
        let bottom = (max.y + self.slack).min(self.last.y).floor();
        let is_in_range = max.z.simd_ge(self.near) & min.z.simd_le(self.far);
        (Extents { left, right, top, bottom, nearest: min.z }, left.simd_le(right) & top.simd_le(bottom) & is_in_range)
    }

    #[inline(always)]
    pub fn boxes(&self, simd: S, boxes: &Boxes) -> Mask<S> {
        let centres = self.project(simd, &boxes.centres);
        // A centre is rounded at the size of its coordinates, however small the box.
        let padded =
            load(simd, &boxes.centres).abs().mul_add(Floats::splat(simd, 1e-6), load(simd, &boxes.half_extents));
        let half = padded.turned(&self.matrix.abs());
        self.extents(self.divided(centres - half, centres + half)).1
    }

    /// A bit for each block in which a ray may hit each triangle, and how near that comes. `one_sided` has the triangles whose
    /// backs are not seen.
    #[inline(always)]
    pub fn triangles(&self, simd: S, corners: &[Points; 3], one_sided: Mask<S>) -> (Words<S>, Floats<S>) {
        let [a, b, c] =
            [self.project(simd, &corners[0]), self.project(simd, &corners[1]), self.project(simd, &corners[2])];
        let is_cut = a.z.min(b.z).min(c.z).simd_lt(self.near);
        let mut points = [a, b, c];
        for point in &mut points {
            *point = Vectors { z: point.z, ..*point * point.z.max(self.near).recip() };
        }
        let mut bounds = Vectors::bounds(points);
        if is_cut.any_true() {
            let [min, max] = Vectors::bounds([a, b, c]);
            let [min, max] = self.divided(min, max);
            bounds = [min.or_else(is_cut, bounds[0]), max.or_else(is_cut, bounds[1])];
        }
        let (extents, covers) = self.extents(bounds);
        let size = bounds[1] - bounds[0];
        let size = size.x + size.y + self.slack;
        // Corners far outside the window are rounded more coarsely.
        let slack = size.mul_add(1e-6, self.slack);
        let area = (points[1] - points[0]).cross(points[2] - points[0]).z;
        let is_turned_away = one_sided & !is_cut & (area * self.back).simd_gt(size * slack * 4.0);
        let covers = covers & !is_turned_away;
        if !covers.any_true() {
            return (Words::splat(simd, 0), extents.nearest);
        }
        let mut edges = [Edge::open(simd); 3];
        for (index, edge) in edges.iter_mut().enumerate() {
            *edge = Edge::new(simd, [points[index], points[(index + 1) % 3]], area, slack, is_cut);
        }
        (self.scan(simd, &extents, &edges, covers), extents.nearest)
    }

    /// Goes down the rows of each triangle, and sets the bits of the blocks in which it has a ray.
    #[inline(always)]
    fn scan(&self, simd: S, extents: &Extents<S>, edges: &[Edge<S>; 3], mut has_rows: Mask<S>) -> Words<S> {
        let none = Words::splat(simd, 0);
        let mut blocks = none;
        let mut y = extents.top;
        while has_rows.any_true() {
            let mut left = extents.left;
            let mut right = extents.right;
            for edge in edges {
                left = left.max(y.mul_add(edge.slope, edge.left));
                right = right.min(y.mul_add(edge.slope, edge.right));
            }
            let [left, right] = [left.ceil(), right.floor()];
            let row = ((y - self.first.y) * 0.25).floor() * self.blocks_across;
            let first: Words<S> = (left - self.first.x).mul_add(0.25, row).to_int::<i32x16<S>>().cast_unsigned();
            let last: Words<S> = (right - self.first.x).mul_add(0.25, row).to_int::<i32x16<S>>().cast_unsigned();
            let run = (Words::splat(simd, 2) << (last & 15)) - (Words::splat(simd, 1) << (first & 15));
            blocks |= (has_rows & left.simd_le(right)).select(run, none);
            y += 1.0;
            has_rows &= y.simd_le(extents.bottom);
        }
        blocks
    }
}

/// One edge of sixteen triangles. In the row y, a triangle lies between `slope × y + left` and `slope × y + right`.
#[derive(Clone, Copy)]
struct Edge<S: Simd> {
    slope: Floats<S>,
    left: Floats<S>,
    right: Floats<S>,
}

impl<S: Simd> Edge<S> {
    /// It bounds nothing.
    #[inline(always)]
    fn open(simd: S) -> Self {
        Self { slope: Floats::splat(simd, 0.0), left: Floats::splat(simd, -HUGE), right: Floats::splat(simd, HUGE) }
    }

    /// It is moved outwards by `slack` along both axes. A triangle that the near plane cuts has no edges in the image.
    #[inline(always)]
    fn new(simd: S, [from, to]: [Vectors<S>; 2], area: Floats<S>, slack: Floats<S>, is_cut: Mask<S>) -> Self {
        let open = Self::open(simd);
        let rise = off_axis(simd, to.y - from.y);
        let slope = (to.x - from.x) / rise;
        let crossing = from.x - slope * from.y;
        let margin = slope.abs().mul_add(slack, slack);
        let is_right = rise.simd_gt(0.0) ^ area.simd_lt(0.0);
        Self {
            slope: is_cut.select(open.slope, slope),
            left: (is_cut | is_right).select(open.left, crossing - margin),
            right: (is_cut | !is_right).select(open.right, crossing + margin),
        }
    }
}
