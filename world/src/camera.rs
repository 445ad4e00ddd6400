//! Cameras and their lenses.

use glam::Vec3;
use mindseye_types::{Invalid, check};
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
        let right = (x - self.width as f32 / 2.0) * step_x;
        let up = (self.height as f32 / 2.0 - y) * step_y;
        match self.lens {
            Lens::Pinhole => [right, up, -1.0],
            Lens::Panoramic => (Vec3::new(right.sin(), 0.0, -right.cos()) * up.cos()).with_y(up.sin()).into(),
        }
    }

    /// Refuses a camera that cannot form an image.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("width", self.width, 1, Self::LONGEST_SIDE)?;
        check::between("height", self.height, 1, Self::LONGEST_SIDE)?;
        let pixels = self.width * self.height;
        let problem = format_args!("times `height` is {pixels} pixels; the limit is {}", Self::MOST_PIXELS);
        check::that(pixels <= Self::MOST_PIXELS, "width", problem)?;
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
            (Lens::Panoramic, fov_x) => {
                check::between("fov_y_degrees", self.fov_y_degrees, 0.01, 180.0)?;
                check::between("fov_x_degrees", fov_x.unwrap_or(360.0), 0.01, 360.0)
            }
        }
    }
}
