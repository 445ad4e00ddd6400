//! How far apart two solids truly are, or how deep one reaches into the other.

use crate::solid::{Contact, Solid};
use glam::{Quat, Vec3, Vec3A};
use rapier3d::parry::query;
use rapier3d::prelude::{Pose, SharedShape};

impl Solid {
    /// The shortest way to move it out of `other`, if the two overlap. The distance is then negative.
    pub fn overlap(&self, other: &Self) -> Option<Contact> {
        let simple = self.simple_contact(other).or_else(|| other.simple_contact(self).map(Contact::reversed));
        simple.or_else(|| self.general_contact(other, 0.0)).filter(|contact| contact.distance < 0.0)
    }

    /// The distance between their surfaces, which is negative if they overlap.
    pub fn gap(&self, other: &Self) -> f32 {
        // GJK is imprecise on a plane's great slab, and the bound is exact there.
        if self.sum_with(other).is_some() || self.is_plane() || other.is_plane() {
            return self.separation(other).distance;
        }
        if let Some(sum) = other.sum_with(self) {
            return sum.contact(other.centre).distance;
        }
        self.general_contact(other, f32::MAX).map_or(0.0, |contact| contact.distance)
    }

    /// For a sphere, and for what is round and upright beside something upright, the nearest point is known.
    fn simple_contact(&self, other: &Self) -> Option<Contact> {
        let rise = other.centre.y - self.centre.y;
        let is_pillar = self.round && self.is_upright() && other.is_upright();
        let rise = if self.half == Vec3A::ZERO || is_pillar && self.half.x == 0.0 {
            rise.clamp(-self.half.y, self.half.y)
        } else if is_pillar && rise.abs() < self.half.y + other.half.y {
            rise
        } else {
            return None;
        };
        let contact = other.contact(self.centre + Vec3A::Y * rise);
        Some(Contact { distance: contact.distance - self.half.x - self.rounding, ..contact })
    }

    /// By GJK and EPA, about its own centre, so that precision does not depend on the place. They are given the cores, since
    /// EPA converges badly on round shapes.
    pub(crate) fn general_contact(&self, other: &Self, within: f32) -> Option<Contact> {
        let [own_pose, other_pose] = [self, other].map(|solid| solid.pose_from(self.centre));
        let rounding = self.rounding + other.rounding;
        let contact = query::contact(&own_pose, &*self.core(), &other_pose, &*other.core(), within + rounding);
        let contact = contact.expect("all of these shapes are convex")?;
        Some(Contact { distance: contact.dist - rounding, normal: contact.normal2.into() })
    }

    pub(crate) fn pose_from(&self, origin: Vec3A) -> Pose {
        Pose::from_parts((self.centre - origin).into(), Quat::from_mat3a(&self.axes).normalize())
    }

    pub(crate) fn core(&self) -> SharedShape {
        match (self.round, self.half.x > 0.0) {
            (false, _) => SharedShape::cuboid(self.half.x, self.half.y, self.half.z),
            (true, true) => SharedShape::cylinder(self.half.y, self.half.x),
            (true, false) => SharedShape::segment(-Vec3::Y * self.half.y, Vec3::Y * self.half.y),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mindseye_types::Shape;
    use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};

    #[test]
    fn solids_part_where_their_surfaces_do() {
        let capsule = Shape::Capsule { radius: 0.2, half_height: 0.6 };
        let cylinder = Shape::Cylinder { radius: 0.3, half_height: 0.6 };
        let plank = Shape::Box { half_extents: [0.1, 0.5, 2.0] };
        let cube = Shape::Box { half_extents: [0.5; 3] };
        // Each with how far it reaches along X.
        let solids = [
            (Shape::Sphere { radius: 0.4 }, Quat::IDENTITY, 0.4),
            (capsule, Quat::IDENTITY, 0.2),
            (capsule, Quat::from_rotation_z(FRAC_PI_2), 0.8),
            (cylinder, Quat::IDENTITY, 0.3),
            (cylinder, Quat::from_rotation_z(FRAC_PI_2), 0.6),
            (plank, Quat::IDENTITY, 0.1),
            (cube, Quat::from_rotation_y(FRAC_PI_4), SQRT_2 / 2.0),
        ];
        let turn = Quat::from_rotation_y(0.6);
        let away = turn * Vec3::X;
        for (shape, rotation, reach) in solids {
            for (other_shape, other_rotation, other_reach) in solids {
                let other = Solid::new(other_shape, Vec3::ZERO, turn * other_rotation).unwrap();
                let at = |gap: f32| Solid::new(shape, away * (reach + other_reach + gap), turn * rotation).unwrap();
                assert_eq!(at(0.01).overlap(&other), None, "{shape:?} and {other_shape:?}");
                let contact = at(-0.01).overlap(&other).unwrap();
                let is_right = (-0.0105..-0.007).contains(&contact.distance) && contact.normal.dot(away.into()) > 0.7;
                assert!(is_right, "{shape:?} and {other_shape:?}: {contact:?}");
            }
        }
    }
}
