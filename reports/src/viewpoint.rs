//! A point of view on a whole world, for pictures, films and the viewer.

use crate::error::Error;
use glam::{Quat, UVec3, Vec3};
use image::RgbImage;
use mindseye_perception::{Camera, Eye, Outputs, Perception, Request, World};

const FIELD_DEGREES: f32 = 38.0;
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
}

impl Viewpoint {
    /// Takes in the box between two corners. `None` stands for an empty world.
    pub fn over(bounds: Option<[[f32; 3]; 2]>) -> Self {
        let (centre, radius) = match bounds.map(|corners| corners.map(Vec3::from)) {
            Some([min, max]) => (min.midpoint(max), min.distance(max) / 2.0 + MARGIN),
            None => (Vec3::ZERO, EMPTY_RADIUS),
        };
        Self { centre, yaw: 0.0, pitch: 0.75, distance: DISTANCE_IN_RADII * radius }
    }

    /// Moves in, if need be, to show no more than `radius` metres around the centre.
    pub(crate) fn within(self, radius: f32) -> Self {
        Self { distance: self.distance.min(DISTANCE_IN_RADII * radius), ..self }
    }

    /// A point at an offset from the centre, given in radii of what is shown.
    pub(crate) fn spot(&self, offset: Vec3) -> Vec3 {
        self.centre + offset * self.distance / DISTANCE_IN_RADII
    }

    fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    /// The metres that the picture's height spans at the centre.
    pub fn span(&self) -> f32 {
        2.0 * self.distance * (FIELD_DEGREES.to_radians() / 2.0).tan()
    }

    /// Where a point falls in a picture of this size, unless it is behind the camera.
    pub fn project(&self, point: [f32; 3], [width, height]: [f32; 2]) -> Option<[f32; 2]> {
        let local = self.rotation().conjugate() * (Vec3::from(point) - self.centre) - Vec3::Z * self.distance;
        let scale = height * self.distance / (self.span() * -local.z);
        let is_ahead = local.z < -NEAR_SHARE * self.distance;
        is_ahead.then_some([width / 2.0 + local.x * scale, height / 2.0 - local.y * scale])
    }

    /// A picture in which each pixel is the mean of `samples` × `samples` rays.
    pub fn render(
        &self,
        perception: &mut Perception,
        world: &World,
        [width, height]: [u32; 2],
        samples: u32,
    ) -> Result<RgbImage, Error> {
        let near = NEAR_SHARE * self.distance;
        let far = (40.0 * self.distance).clamp(500.0, 1e9);
        let camera = Camera::pinhole(width * samples, height * samples, FIELD_DEGREES).range(near, far);
        let position = self.centre + self.rotation() * Vec3::Z * self.distance;
        let eye = Eye::new(0, camera).at(position.into()).turned(self.rotation().into());
        let looks = perception.look(world, &[eye], &Request::new(Outputs::COLOR))?;
        let pixels = downsample(looks.eye(0).color(), width as usize, samples as usize);
        Ok(RgbImage::from_raw(width, height, pixels.into_flattened()).expect("the camera has that size"))
    }
}

/// The mean of each square of `samples` × `samples` rays, `width` squares to a row.
fn downsample(rays: &[[u8; 3]], width: usize, samples: usize) -> Vec<[u8; 3]> {
    let per_pixel = samples * samples;
    let mut pixels = Vec::with_capacity(rays.len() / per_pixel);
    for rows in rays.chunks(width * per_pixel) {
        for x in 0..width {
            let square = rows.chunks(width * samples).flat_map(|row| &row[x * samples..][..samples]);
            let sum: UVec3 = square.map(|ray| UVec3::from(ray.map(u32::from))).sum();
            pixels.push((sum / per_pixel as u32).to_array().map(|mean| mean as u8));
        }
    }
    pixels
}
