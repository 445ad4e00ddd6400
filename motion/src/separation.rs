//! A quick bound on the gap between two solids. It is exact for a ball, for upright round things, and face to face.

use crate::solid::{Contact, Solid};
use glam::{Vec3A, Vec3Swizzles};
use mindseye_shaders::sketch::{FOOTING_GAP, FOOTING_SLOPE, UPRIGHT};

impl Contact {
    /// Whether a body that is so placed against a solid stands on it.
    pub fn is_footing(self) -> bool {
        self.distance < FOOTING_GAP && self.normal.y > FOOTING_SLOPE
    }

    pub(crate) fn reversed(self) -> Self {
        Self { normal: -self.normal, ..self }
    }

    fn wider(self, other: Self) -> Self {
        if other.distance > self.distance { other } else { self }
    }
}

impl Solid {
    /// Whether its local Y is the world's, or the reverse.
    #[inline]
    pub fn is_upright(&self) -> bool {
        self.axes.y_axis.y.abs() > UPRIGHT
    }

    /// The radius of the smallest ball about its centre that holds it, or a little more.
    #[inline]
    pub fn outer_radius(&self) -> f32 {
        self.half.length() + self.rounding
    }

    /// How far it reaches from its centre along a unit direction.
    pub fn support(&self, direction: Vec3A) -> f32 {
        let local = self.axes.mul_transpose_vec3a(direction).abs();
        let sideways = if self.round { self.half.x * local.xz().length() } else { local.xz().dot(self.half.xz()) };
        sideways + local.y * self.half.y + self.rounding
    }

    /// The Minkowski sum of the two about the place of `other`, where that is a solid too.
    #[inline]
    pub fn sum_with(&self, other: &Self) -> Option<Self> {
        let is_pillar = self.is_upright() && other.is_upright() && (self.half.x == 0.0 || other.round);
        let has_sum = self.round && (is_pillar || self.half.x + self.half.y == 0.0);
        has_sum.then(|| Self { half: other.half + self.half, rounding: other.rounding + self.rounding, ..*other })
    }

    /// The way that leads it away from `other`, and a gap that is never more than the true one.
    ///
    /// Along any direction, the gap between the two supports is such a bound. This takes the best of a few.
    pub fn separation(&self, other: &Self) -> Contact {
        if let Some(sum) = self.sum_with(other) {
            return sum.contact(self.centre);
        }
        let touch = other.contact(self.centre);
        let nearest = self.centre - touch.distance * touch.normal;
        let from_own = self.beyond_axis(other, nearest).wider(self.beyond_faces(other));
        let from_other = other.beyond_axis(self, self.centre).wider(other.beyond_faces(self));
        from_own.wider(from_other.reversed())
    }

    /// The gap along the way out of `other` from the point of its own axis that is nearest to `towards`.
    fn beyond_axis(&self, other: &Self, towards: Vec3A) -> Contact {
        let shift = self.axes.y_axis * (towards - self.centre).dot(self.axes.y_axis).clamp(-self.half.y, self.half.y);
        let Contact { distance, normal } = other.contact(self.centre + shift);
        Contact { distance: distance - shift.dot(normal) - self.support(normal), normal }
    }

    /// The widest gap from one of its own faces to `other`.
    fn beyond_faces(&self, other: &Self) -> Contact {
        let beyond = |index: usize| {
            let axis = self.axes.col(index);
            let along = (self.centre - other.centre).dot(axis);
            let distance = along.abs() - self.half[index] - self.rounding - other.support(axis);
            Contact { distance, normal: if along < 0.0 { -axis } else { axis } }
        };
        if self.round { beyond(1) } else { beyond(1).wider(beyond(0)).wider(beyond(2)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Quat, Vec3};
    use mindseye_types::{Purpose, Shape, Stream};

    fn any_solid(random: &mut Stream, is_upright: bool) -> Solid {
        let [x, y, z] = [(); 3].map(|()| random.between(0.1, 1.0));
        let shapes = [
            Shape::Box { half_extents: [x, y, z] },
            Shape::Sphere { radius: x },
            Shape::Capsule { radius: x, half_height: y },
            Shape::Cylinder { radius: x, half_height: y },
        ];
        let shape = shapes[random.below(4)];
        let lean = if is_upright { 0.0 } else { random.angle() };
        let rotation = Quat::from_rotation_y(random.angle()) * Quat::from_rotation_x(lean);
        Solid::new(shape, Vec3::from([(); 3].map(|()| random.between(-1.5, 1.5))), rotation).unwrap()
    }

    /// The reference is GJK, on the pair alone.
    #[test]
    fn the_bound_is_never_above_the_true_gap_and_seldom_far_below() {
        let mut random = Stream::new(1, 0, 0, Purpose::Spawn);
        let mut shortfalls = Vec::new();
        for trial in 0..3000 {
            let own = any_solid(&mut random, true);
            let other = any_solid(&mut random, trial % 2 == 0);
            let truth = own.general_contact(&other, 10.0).unwrap().distance;
            if truth > 0.0 {
                let bound = own.separation(&other).distance;
                assert!(bound < truth + 2e-3, "{own:?} and {other:?}: {bound} is above {truth}");
                shortfalls.push(truth - bound);
            }
        }
        shortfalls.sort_by(f32::total_cmp);
        assert!(shortfalls[shortfalls.len() * 9 / 10] < 0.05, "{}", shortfalls[shortfalls.len() * 9 / 10]);
    }
}
