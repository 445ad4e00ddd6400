//! A point of view on a world.

use glam::{EulerRot, Quat, Vec3};

const FIELD_DEGREES: f32 = 38.0;
/// Views are framed for pictures that are this much wider than high.
const MIN_ASPECT: f32 = 1.4;
/// These two are for a ride in an agent's eyes. The distance is in metres.
const RIDING_FIELD_DEGREES: f32 = 65.0;
const RIDING_DISTANCE: f32 = 12.0;
/// The room left around what is shown, and the radius shown of an empty world, in metres.
const MARGIN: f32 = 3.0;
const EMPTY_RADIUS: f32 = 10.0;
/// How far off the camera stands, in radii of what it is to show.
const DISTANCE_IN_RADII: f32 = 2.2;
/// Nothing is shown that is nearer than this share of the distance to the centre.
const NEAR_SHARE: f32 = 0.01;

/// A camera that looks at a point from some way off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// What it looks at.
    pub centre: Vec3,
    /// Radians about +Y.
    pub yaw: f32,
    /// Radians below the horizon.
    pub pitch: f32,
    /// From the centre.
    pub distance: f32,
    /// From the top of the picture to its bottom.
    pub field_degrees: f32,
}

impl Viewpoint {
    /// Takes in the box between two corners. `None` stands for an empty world.
    pub fn over(bounds: Option<[[f32; 3]; 2]>) -> Self {
        let (centre, radius) = match bounds.map(|corners| corners.map(Vec3::from)) {
            Some([min, max]) => (min.midpoint(max), min.distance(max) / 2.0 + MARGIN),
            None => (Vec3::ZERO, EMPTY_RADIUS),
        };
        Self { centre, yaw: 0.0, pitch: 0.75, distance: DISTANCE_IN_RADII * radius, field_degrees: FIELD_DEGREES }
    }

    /// From an eye that is turned so, with the horizon kept level.
    pub fn from_eye(position: Vec3, rotation: Quat) -> Self {
        let (yaw, rise, _) = rotation.to_euler(EulerRot::YXZ);
        let centre = position + rotation * Vec3::NEG_Z * RIDING_DISTANCE;
        Self { centre, yaw, pitch: -rise, distance: RIDING_DISTANCE, field_degrees: RIDING_FIELD_DEGREES }
    }

    /// Moves in, if need be, to show no more than `radius` metres around the centre.
    #[must_use]
    pub fn within(self, radius: f32) -> Self {
        Self { distance: self.distance.min(DISTANCE_IN_RADII * radius), ..self }
    }

    /// Widens the field in a picture that is too narrow for what a view was framed to show.
    #[must_use]
    pub fn fitted(self, [width, height]: [u32; 2]) -> Self {
        let growth = (MIN_ASPECT * height as f32 / width as f32).clamp(1.0, 2.0);
        Self {
            field_degrees: 2.0 * ((self.field_degrees.to_radians() / 2.0).tan() * growth).atan().to_degrees(),
            ..self
        }
    }

    /// A point at an offset from the centre, given in radii of what is shown.
    pub fn spot(&self, offset: Vec3) -> Vec3 {
        self.centre + offset * self.distance / DISTANCE_IN_RADII
    }

    /// How the camera is turned.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    /// Where the camera stands.
    pub fn position(&self) -> Vec3 {
        self.centre + self.rotation() * Vec3::Z * self.distance
    }

    /// The depth at which things start to be shown.
    pub fn near(&self) -> f32 {
        NEAR_SHARE * self.distance
    }

    /// The metres that the picture's height spans at the centre.
    pub fn span(&self) -> f32 {
        2.0 * self.distance * (self.field_degrees.to_radians() / 2.0).tan()
    }

    /// Where a point falls in a picture of this size, unless it is behind the camera.
    pub fn project(&self, point: [f32; 3], [width, height]: [f32; 2]) -> Option<[f32; 2]> {
        let local = self.rotation().conjugate() * (Vec3::from(point) - self.centre) - Vec3::Z * self.distance;
        let scale = height * self.distance / (self.span() * -local.z);
        (local.z < -self.near()).then_some([width / 2.0 + local.x * scale, height / 2.0 - local.y * scale])
    }
}
