//! Cameras and their lenses.

mod distortion;
mod rays;

pub use rays::{RaysFields, RaysId};

use distortion::Distortion;
use glam::{Vec2, Vec3, Vec3Swizzles};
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
    /// OpenCV's fisheye: the distance from the image's centre grows with the angle. Depth is measured along the ray.
    Fisheye,
    /// All rays are parallel, and the view is `view_height` metres high.
    Orthographic,
    /// Each pixel is one of the camera's own `rays`, as for a lidar. Depth is measured along the ray.
    Rays,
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
    /// OpenCV's `fx` and `fy`, in pixels, for a pinhole or a fisheye. They take the place of `fov_y_degrees`.
    pub focal_lengths: Option<[f32; 2]>,
    /// OpenCV's `cx` and `cy`, in which the first pixel's centre is (0, 0); the middle of the image if absent.
    pub principal_point: Option<[f32; 2]>,
    /// OpenCV's coefficients: k1, k2, p1, p2, k3, k4, k5 and k6 for a pinhole, and k1 to k4 for a fisheye.
    #[serde(deserialize_with = "distortion::deserialize")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<f32>"))]
    pub distortion: [f32; 8],
    /// The metres from the top edge to the bottom edge of an orthographic view.
    pub view_height: Option<f32>,
    /// A pixel's colour is the mean of this many rays each way. Its other outputs are those of its centre.
    pub samples: u32,
    /// The directions of [`Lens::Rays`], row by row.
    #[serde(skip)]
    pub rays: Option<RaysId>,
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
    /// The most `samples`.
    pub const MAX_SAMPLES: u32 = 8;

    /// An ordinary camera that sees from 5 cm to 30 m.
    pub fn pinhole(width: u32, height: u32, fov_y_degrees: f32) -> Self {
        Self {
            width,
            height,
            lens: Lens::Pinhole,
            fov_y_degrees,
            fov_x_degrees: None,
            near: 0.05,
            far: 30.0,
            focal_lengths: None,
            principal_point: None,
            distortion: [0.0; 8],
            view_height: None,
            samples: 1,
            rays: None,
        }
    }

    /// A camera that sees up to 360° around and 180° up and down, from 5 cm to 30 m.
    pub fn panoramic(width: u32, height: u32, fov_x_degrees: f32, fov_y_degrees: f32) -> Self {
        let fov_x_degrees = Some(fov_x_degrees);
        Self { lens: Lens::Panoramic, fov_x_degrees, ..Self::pinhole(width, height, fov_y_degrees) }
    }

    /// A fisheye without distortion that sees from 5 cm to 30 m.
    pub fn fisheye(width: u32, height: u32, fov_y_degrees: f32) -> Self {
        Self { lens: Lens::Fisheye, ..Self::pinhole(width, height, fov_y_degrees) }
    }

    /// A camera without perspective, whose view is `view_height` metres high. It sees from 5 cm to 30 m.
    pub fn orthographic(width: u32, height: u32, view_height: f32) -> Self {
        Self { width, height, lens: Lens::Orthographic, view_height: Some(view_height), ..Self::default() }
    }

    /// A camera of `width × height` rays from [`World::add_rays`](crate::World::add_rays). It sees from 5 cm to 30 m.
    pub fn from_rays(width: u32, height: u32, rays: RaysId) -> Self {
        Self { width, height, lens: Lens::Rays, rays: Some(rays), ..Self::default() }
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

    /// The width and height of one pixel: a step in the tangent for a pinhole, in radians for a panorama or a fisheye, and in
    /// metres for an orthographic view. It is 0 for [`Lens::Rays`].
    pub fn pixel_size(&self) -> [f32; 2] {
        let fov_y = self.fov_y_degrees.to_radians();
        let height = self.height as f32;
        match (self.lens, self.focal_lengths) {
            (Lens::Pinhole | Lens::Fisheye, Some(lengths)) => lengths.map(f32::recip),
            (Lens::Pinhole, None) => [2.0 * (fov_y / 2.0).tan() / height; 2],
            (Lens::Fisheye, None) => [fov_y / height; 2],
            (Lens::Panoramic, _) => {
                [self.fov_x_degrees.unwrap_or(360.0).to_radians() / self.width as f32, fov_y / height]
            }
            (Lens::Orthographic, _) => [self.view_height.unwrap_or(0.0) / height; 2],
            (Lens::Rays, _) => [0.0; 2],
        }
    }

    /// The point of the image that lies on the line of gaze. The top left corner is (0, 0).
    pub fn centre(&self) -> [f32; 2] {
        let middle = [self.width, self.height].map(|side| side as f32 / 2.0);
        self.principal_point.map_or(middle, |point| point.map(|coordinate| coordinate + 0.5))
    }

    /// The ray through a point of the image, in the eye's frame. Times a depth, it gives the point seen, from where the ray
    /// starts. That is the eye, but for an orthographic view.
    ///
    /// The top left corner is (0, 0), so the first pixel's centre is (0.5, 0.5). The ray is zero where the lens forms no image,
    /// and for [`Lens::Rays`], whose rays are in the world.
    pub fn ray(&self, x: f32, y: f32) -> [f32; 3] {
        let on_image = (Vec2::new(x, y) - Vec2::from(self.centre())) * Vec2::from(self.pixel_size());
        let Some(ideal) = Distortion::of(self).undo(on_image) else { return [0.0; 3] };
        let right = ideal.x;
        let up = 0.0 - ideal.y;
        match self.lens {
            Lens::Pinhole => [right, up, -1.0],
            Lens::Panoramic => (Vec3::new(right.sin(), 0.0, -right.cos()) * up.cos()).with_y(up.sin()).into(),
            Lens::Fisheye if ideal.length() <= std::f32::consts::PI => {
                let (sine, cosine) = ideal.length().sin_cos();
                (Vec2::new(right, up).normalize_or_zero() * sine).extend(-cosine).into()
            }
            Lens::Orthographic => [0.0, 0.0, -1.0],
            Lens::Fisheye | Lens::Rays => [0.0; 3],
        }
    }

    /// Where a point of the eye's frame falls, which may be beyond the image's edges. It is the inverse of [`ray`](Self::ray).
    ///
    /// `None` behind a lens that looks only ahead, and for [`Lens::Rays`].
    pub fn project(&self, point: [f32; 3]) -> Option<[f32; 2]> {
        let point = Vec3::from(point);
        let ahead = -point.z;
        let ideal = match self.lens {
            Lens::Pinhole if ahead > 0.0 => point.xy() / ahead,
            Lens::Orthographic if ahead > 0.0 => point.xy(),
            Lens::Panoramic => Vec2::new(point.x.atan2(ahead), point.y.atan2(point.xz().length())),
            Lens::Fisheye => point.xy().normalize_or_zero() * point.xy().length().atan2(ahead),
            _ => return None,
        };
        let on_image = Distortion::of(self).apply(ideal.with_y(-ideal.y))?;
        Some((on_image / Vec2::from(self.pixel_size()) + Vec2::from(self.centre())).into())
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
        check::between("samples", self.samples, 1, Self::MAX_SAMPLES)?;
        self.refuse_keys_of_other_lenses()?;
        self.focal_lengths
            .iter()
            .flatten()
            .try_for_each(|length| check::between("focal_lengths", *length, 0.01, 1e8))?;
        check::finite("principal_point", &self.principal_point.unwrap_or_default())?;
        check::finite("distortion", &self.distortion)?;
        match self.lens {
            Lens::Pinhole => check::that(
                (0.01..=179.9).contains(&self.fov_y_degrees),
                "fov_y_degrees",
                format_args!("must be from 0.01 to 179.9 for a pinhole lens, but is {}", self.fov_y_degrees),
            ),
            Lens::Panoramic => {
                check::between("fov_y_degrees", self.fov_y_degrees, 0.01, 180.0)?;
                check::between("fov_x_degrees", self.fov_x_degrees.unwrap_or(360.0), 0.01, 360.0)
            }
            Lens::Fisheye => {
                check::that(
                    self.distortion[4..] == [0.0; 4],
                    "distortion",
                    "has only four coefficients for a fisheye",
                )?;
                check::between("fov_y_degrees", self.fov_y_degrees, 0.01, 360.0)
            }
            Lens::Orthographic => {
                let missing = || Invalid::new("view_height", "is missing; the orthographic lens needs it");
                check::between("view_height", self.view_height.ok_or_else(missing)?, 1e-6, 1e9)
            }
            Lens::Rays => check::that(self.rays.is_some(), "lens", "is `rays`, but the eye has no `rays`"),
        }
    }

    fn refuse_keys_of_other_lenses(&self) -> Result<(), Invalid> {
        let lens = self.lens;
        let problem = "needs the panoramic lens; a pinhole's follows from its size";
        check::that(self.fov_x_degrees.is_none() || lens == Lens::Panoramic, "fov_x_degrees", problem)?;
        let has_intrinsics = matches!(lens, Lens::Pinhole | Lens::Fisheye);
        let problem = "needs the pinhole or the fisheye lens";
        check::that(self.focal_lengths.is_none() || has_intrinsics, "focal_lengths", problem)?;
        check::that(self.principal_point.is_none() || has_intrinsics, "principal_point", problem)?;
        check::that(self.distortion == [0.0; 8] || has_intrinsics, "distortion", problem)?;
        let problem = "needs the orthographic lens";
        check::that(self.view_height.is_none() || lens == Lens::Orthographic, "view_height", problem)?;
        check::that(self.rays.is_none() || lens == Lens::Rays, "rays", "need the lens `rays`")?;
        check::that(self.samples == 1 || lens != Lens::Rays, "samples", "must be 1 for rays of your own")
    }
}
