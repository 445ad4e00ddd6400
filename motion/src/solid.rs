//! Fixed shapes as obstacles: what moving bodies touch, and what hides one from another.

use glam::{Mat3A, Quat, Vec3, Vec3A, Vec3Swizzles};
use mindseye_shaders::sketch::Obstacle;
use mindseye_types::Shape;

/// A placed shape as a core, a box or a cylinder, grown by a radius. One formula then serves every primitive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid {
    /// The centre of the core.
    pub centre: Vec3A,
    /// Turns local directions into the world's.
    pub axes: Mat3A,
    /// Half the core's size; a cylinder's radius is in `x` and `z`.
    pub half: Vec3A,
    /// How far the surface lies outside the core.
    pub rounding: f32,
    /// Whether the cross-section about local Y is a disc.
    pub round: bool,
}

/// The nearest way from a solid's surface to a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// Negative inside the solid.
    pub distance: f32,
    /// The unit direction that leads away from the solid.
    pub normal: Vec3A,
}

/// A plane's stand-in is a slab this wide and deep; a larger one would cost `f32` its millimetres.
const PLANE_HALF: Vec3A = Vec3A::new(1e5, 50.0, 1e5);

impl Solid {
    /// `None` for shapes that have no closed-form distance: ellipsoids and meshes.
    pub fn new(shape: Shape, position: Vec3, rotation: Quat) -> Option<Self> {
        let axes = Mat3A::from_quat(rotation);
        let point = Self { centre: position.into(), axes, half: Vec3A::ZERO, rounding: 0.0, round: false };
        Some(match shape {
            Shape::Box { half_extents } => Self { half: half_extents.into(), ..point },
            Shape::Sphere { radius } => Self { rounding: radius, round: true, ..point },
            Shape::Capsule { radius, half_height } => {
                Self { half: Vec3A::Y * half_height, rounding: radius, round: true, ..point }
            }
            Shape::Cylinder { radius, half_height } => {
                Self { half: Vec3A::new(radius, half_height, radius), round: true, ..point }
            }
            Shape::Plane => Self { centre: point.centre - axes.y_axis * PLANE_HALF.y, half: PLANE_HALF, ..point },
            _ => return None,
        })
    }

    /// A ball at the origin.
    #[inline]
    pub fn ball(radius: f32) -> Self {
        Self { centre: Vec3A::ZERO, axes: Mat3A::IDENTITY, half: Vec3A::ZERO, rounding: radius, round: true }
    }

    /// Whether it stands in for a plane.
    pub fn is_plane(&self) -> bool {
        self.half == PLANE_HALF
    }

    /// Half the size of the world-aligned box around it.
    pub fn reach(&self) -> Vec3A {
        self.axes.abs() * self.half + self.rounding
    }

    /// The radius of the largest ball that fits inside it.
    pub fn inner_radius(&self) -> f32 {
        self.half.min_element() + self.rounding
    }

    #[inline]
    fn local(&self, direction: Vec3A) -> Vec3A {
        self.axes.mul_transpose_vec3a(direction)
    }

    /// A quick test that is true of every point within `distance` of it, and of few others.
    #[inline]
    pub fn may_be_within(&self, point: Vec3A, distance: f32) -> bool {
        (self.local(point - self.centre).abs() - self.half).cmple(Vec3A::splat(distance + self.rounding)).all()
    }

    /// The signed distance to `point`, and the way out.
    pub fn contact(&self, point: Vec3A) -> Contact {
        let point = self.local(point - self.centre);
        // Each row of `beyond` is how far the point lies past one face; `sideways` is the first face's normal.
        let (beyond, sideways) = if self.round {
            let radial = point.xz().length();
            let sideways = if radial > 1e-9 { Vec3A::new(point.x, 0.0, point.z) / radial } else { Vec3A::X };
            (Vec3A::new(radial - self.half.x, point.y.abs() - self.half.y, -f32::MAX), sideways)
        } else {
            (point.abs() - self.half, Vec3A::X * point.x.signum())
        };
        let outside = beyond.max(Vec3A::ZERO);
        let gap = outside.length();
        let (distance, share) =
            if gap > 1e-9 { (gap, outside / gap) } else { (beyond.max_element(), Vec3A::AXES[beyond.max_position()]) };
        let normal = sideways * share.x + Vec3A::new(0.0, share.y, share.z) * point.signum();
        Contact { distance: distance - self.rounding, normal: self.axes * normal }
    }

    /// Whether it stands between two points. Spheres and capsules hide what their bounding cylinder does.
    #[inline]
    pub fn hides(&self, from: Vec3A, to: Vec3A) -> bool {
        let origin = self.local(from - self.centre);
        let step = self.local(to - from);
        let step = Vec3A::select(step.abs().cmplt(Vec3A::splat(1e-9)), Vec3A::splat(1e-9), step);
        let half = self.half + self.rounding;
        // The shares of the way at which it enters and leaves the box around the solid.
        let middle = -origin / step;
        let spread = half / step.abs();
        let mut enter = (middle - spread).max_element();
        let mut leave = (middle + spread).min_element();
        if self.round {
            let rate = step.xz().length_squared();
            let nearest = -origin.xz().dot(step.xz()) / rate;
            let slack = half.x * half.x - (origin.xz() + step.xz() * nearest).length_squared();
            let spread = (slack.max(0.0) / rate).sqrt();
            enter = enter.max(nearest - spread);
            leave = leave.min(nearest + spread);
        }
        enter.max(0.0) < leave.min(1.0)
    }
}

impl From<&Solid> for Obstacle {
    fn from(solid: &Solid) -> Self {
        Self {
            centre: solid.centre.into(),
            rounding: solid.rounding,
            half: solid.half.into(),
            is_round: solid.round.into(),
            axes: solid.axes.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_origin(shape: Shape) -> Solid {
        Solid::new(shape, Vec3::ZERO, Quat::IDENTITY).unwrap()
    }

    #[test]
    fn distances_follow_closed_forms() {
        let cuboid = Shape::Box { half_extents: [1.0, 2.0, 3.0] };
        let cylinder = Shape::Cylinder { radius: 1.0, half_height: 2.0 };
        for (shape, point, distance, normal) in [
            (cuboid, [4.0, -6.0, 0.0], 5.0, [0.6, -0.8, 0.0]),
            (cuboid, [0.0, 0.0, -2.75], -0.25, [0.0, 0.0, -1.0]),
            (cylinder, [0.0, 6.0, 4.0], 5.0, [0.0, 0.8, 0.6]),
            (cylinder, [0.3, 0.0, -0.4], -0.5, [0.6, 0.0, -0.8]),
            (Shape::Sphere { radius: 1.0 }, [0.0, 3.0, 4.0], 4.0, [0.0, 0.6, 0.8]),
            (Shape::Capsule { radius: 0.5, half_height: 1.0 }, [3.0, 5.0, 0.0], 4.5, [0.6, 0.8, 0.0]),
            (Shape::Plane, [70.0, 0.25, -9.0], 0.25, [0.0, 1.0, 0.0]),
        ] {
            let contact = at_origin(shape).contact(point.into());
            assert!((contact.distance - distance).abs() < 1e-5, "{shape:?}: {contact:?}");
            assert!(contact.normal.abs_diff_eq(normal.into(), 1e-5), "{shape:?}: {contact:?}");
        }
    }

    #[test]
    fn a_corner_hides_what_a_cylinder_does_not() {
        let from = Vec3A::new(-3.0, 0.0, 4.8);
        let to = Vec3A::new(4.8, 0.0, -3.0);
        assert!(at_origin(Shape::Box { half_extents: [1.0; 3] }).hides(from, to));
        let cylinder = at_origin(Shape::Cylinder { radius: 1.0, half_height: 1.0 });
        assert!(!cylinder.hides(from, to));
        assert!(cylinder.hides(Vec3A::X * 3.0, Vec3A::X * -3.0));
        assert!(!cylinder.hides(Vec3A::X * 3.0, Vec3A::X * 1.5), "it lies beyond the end");
    }
}
