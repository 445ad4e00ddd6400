//! Eyes and their lenses.

use crate::World;
use glam::Vec3;
use mindseye_types::{Invalid, NO_ROTATION, check};
use serde::{Deserialize, Serialize};

/// How directions map to pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lens {
    /// Straight lines stay straight. Depth is measured along the view axis.
    #[default]
    Pinhole,
    /// Columns are equal steps of azimuth, rows of elevation. Depth is measured along the ray.
    Panoramic,
}

/// The size, lens and range of a view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Camera {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// The lens.
    pub lens: Lens,
    /// The angle from the top edge to the bottom edge.
    pub fov_y_degrees: f32,
    /// A panoramic lens's angle from the left edge to the right edge; 360 if absent.
    pub fov_x_degrees: Option<f32>,
    /// The least depth that is seen.
    pub near: f32,
    /// The greatest depth that is seen.
    pub far: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self::pinhole(64, 64, 90.0)
    }
}

impl Camera {
    /// The most pixels along one side of a view.
    pub const LONGEST_SIDE: u32 = 4096;
    /// The most pixels in a view.
    pub const MOST_PIXELS: u32 = 2048 * 2048;

    /// An ordinary camera that sees from 5 cm to 30 m.
    pub fn pinhole(width: u32, height: u32, fov_y_degrees: f32) -> Self {
        Self { width, height, lens: Lens::Pinhole, fov_y_degrees, fov_x_degrees: None, near: 0.05, far: 30.0 }
    }

    /// A camera that sees up to 360° around and 180° up and down, from 5 cm to 30 m.
    pub fn panoramic(width: u32, height: u32, fov_x_degrees: f32, fov_y_degrees: f32) -> Self {
        let fov_x_degrees = Some(fov_x_degrees);
        Self { lens: Lens::Panoramic, fov_x_degrees, ..Self::pinhole(width, height, fov_y_degrees) }
    }

    /// The same camera, seeing depths in `near..=far`.
    #[must_use]
    pub fn range(self, near: f32, far: f32) -> Self {
        Self { near, far, ..self }
    }

    /// The number of pixels in a view.
    pub fn pixels(&self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The width and height of one pixel: a step in the tangent for a pinhole, in radians for a panorama.
    pub fn pixel_size(&self) -> [f32; 2] {
        let fov_y = self.fov_y_degrees.to_radians();
        match self.lens {
            Lens::Pinhole => [2.0 * (fov_y / 2.0).tan() / self.height as f32; 2],
            Lens::Panoramic => {
                [self.fov_x_degrees.unwrap_or(360.0).to_radians() / self.width as f32, fov_y / self.height as f32]
            }
        }
    }

    /// The ray through a point of the image, in the eye's frame. Times a depth, it gives the point seen.
    ///
    /// The top left corner is (0, 0), so the first pixel's centre is (0.5, 0.5).
    pub fn ray(&self, x: f32, y: f32) -> [f32; 3] {
        let [step_x, step_y] = self.pixel_size();
        let (right, up) = ((x - self.width as f32 / 2.0) * step_x, (self.height as f32 / 2.0 - y) * step_y);
        match self.lens {
            Lens::Pinhole => [right, up, -1.0],
            Lens::Panoramic => (Vec3::new(right.sin(), 0.0, -right.cos()) * up.cos()).with_y(up.sin()).into(),
        }
    }

    /// Refuses a camera that cannot form an image.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("width", self.width, 1, Self::LONGEST_SIDE)?;
        check::between("height", self.height, 1, Self::LONGEST_SIDE)?;
        let (pixels, most) = (self.width * self.height, Self::MOST_PIXELS);
        check::that(pixels <= most, "width", format_args!("times `height` is {pixels} pixels; the limit is {most}"))?;
        check::positive("near", &[self.near])?;
        check::positive("far", &[self.far])?;
        check::that(self.far > self.near, "far", format_args!("must be above `near`, which is {}", self.near))?;
        match (self.lens, self.fov_x_degrees) {
            (Lens::Pinhole, Some(_)) => {
                Err(Invalid::new("fov_x_degrees", "needs the panoramic lens; a pinhole's follows from its size"))
            }
            (Lens::Pinhole, None) => check::that(
                (0.01..=179.9).contains(&self.fov_y_degrees),
                "fov_y_degrees",
                format_args!("must be from 0.01 to 179.9 for a pinhole lens, but is {}", self.fov_y_degrees),
            ),
            (Lens::Panoramic, fov_x) => check::between("fov_y_degrees", self.fov_y_degrees, 0.01, 180.0)
                .and(check::between("fov_x_degrees", fov_x.unwrap_or(360.0), 0.01, 360.0)),
        }
    }
}

/// How much each kind of contrast counts for an eye. 1 is neutral, and 0 ignores it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is the weight of what it names")]
pub struct Focus {
    pub bright: f32,
    pub dark: f32,
    pub red: f32,
    pub green: f32,
    pub yellow: f32,
    pub blue: f32,
    pub motion: f32,
}

impl Default for Focus {
    fn default() -> Self {
        Self { bright: 1.0, dark: 1.0, red: 1.0, green: 1.0, yellow: 1.0, blue: 1.0, motion: 1.0 }
    }
}

impl Focus {
    /// The names of the fields, in their order.
    #[doc(hidden)]
    pub const NAMES: [&str; 7] = ["bright", "dark", "red", "green", "yellow", "blue", "motion"];

    /// The inverse of [`weights`](Self::weights).
    #[doc(hidden)]
    pub fn from_weights([bright, dark, red, green, yellow, blue, motion]: [f32; 7]) -> Self {
        Self { bright, dark, red, green, yellow, blue, motion }
    }

    /// The weights in the order of the fields.
    #[doc(hidden)]
    pub fn weights(&self) -> [f32; 7] {
        [self.bright, self.dark, self.red, self.green, self.yellow, self.blue, self.motion]
    }

    /// Refuses weights outside 0 to 100.
    pub fn validate(&self) -> Result<(), Invalid> {
        Self::NAMES.iter().zip(self.weights()).try_for_each(|(name, weight)| check::between(name, weight, 0.0, 100.0))
    }
}

/// A point of view. It looks along its local −Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Eye {
    /// Names the eye from one look to the next, within its world. What it has seen before is kept under this id.
    pub id: u32,
    /// Where it is.
    pub position: [f32; 3],
    /// How it is turned.
    pub rotation: [f32; 4],
    /// The entity that carries it. The eye sees no part of that body.
    pub owner: Option<u32>,
    /// The world that it sees.
    pub world: u32,
    /// Its size, lens and range.
    pub camera: Camera,
    /// What it is looking out for.
    pub focus: Focus,
}

impl Eye {
    /// An eye at the origin of world 0.
    pub fn new(id: u32, camera: Camera) -> Self {
        Self { id, position: [0.0; 3], rotation: NO_ROTATION, owner: None, world: 0, camera, focus: Focus::default() }
    }

    /// Sets the position.
    #[must_use]
    pub fn at(self, position: [f32; 3]) -> Self {
        Self { position, ..self }
    }

    /// Sets the rotation.
    #[must_use]
    pub fn turned(self, rotation: [f32; 4]) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the owner.
    #[must_use]
    pub fn owned_by(self, owner: u32) -> Self {
        Self { owner: Some(owner), ..self }
    }

    /// Sets the world.
    #[must_use]
    pub fn in_world(self, world: u32) -> Self {
        Self { world, ..self }
    }

    /// Refuses an eye that cannot look into `world`.
    pub fn validate(&self, world: &World) -> Result<(), Invalid> {
        check::finite("position", &self.position)?;
        check::rotation("rotation", self.rotation)?;
        self.camera.validate().map_err(|error| error.within("camera"))?;
        self.focus.validate().map_err(|error| error.within("focus"))?;
        match self.owner.filter(|owner| world.row(self.world, *owner).is_none()) {
            Some(owner) => {
                Err(Invalid::new("owner", format!("is {owner}, which is no entity in world {}", self.world)))
            }
            None => Ok(()),
        }
    }
}
