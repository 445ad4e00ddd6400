//! Where things fall in a view. `wgsl/vision/cull.wgsl` has the same projection.

mod table;

pub use table::{RayTable, RayTables};

use glam::{Mat3A, Vec2, Vec3A, Vec3Swizzles};
use mindseye_shaders::vision::{self, CellGrid, PADDING};
use mindseye_world::{Area, Camera, HalfPlane, Lens};
use std::f32::consts::TAU;
use std::sync::Arc;

/// A rectangle of the image, in pixels from its top left corner. It may reach beyond the image.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub min: Vec2,
    pub max: Vec2,
    /// The smallest depth of what it holds.
    pub nearest: f32,
}

impl Outline {
    /// The part that lies within the image, if any.
    pub fn clipped(self, size: Vec2) -> Option<Self> {
        let min = self.min.max(Vec2::ZERO);
        let max = self.max.min(size);
        min.cmple(max).all().then_some(Self { min, max, ..self })
    }
}

/// The lenses that things can be culled by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Projection {
    Perspective = vision::PERSPECTIVE,
    Panoramic = vision::PANORAMIC,
    Orthographic = vision::ORTHOGRAPHIC,
}

/// A camera with what follows from it.
#[derive(Clone, Debug)]
pub struct Optics {
    pub camera: Camera,
    pub size: Vec2,
    /// These three are the camera's own. With a `table`, they are those of a stand-in whose view holds all its rays.
    pub projection: Projection,
    pub pixel_size: Vec2,
    pub centre: Vec2,
    /// For a fisheye, a distorted pinhole, and the user's own rays.
    pub table: Option<Arc<RayTable>>,
}

impl Optics {
    /// Without a table, whether or not the camera needs one; see [`RayTables::optics`].
    fn undistorted(camera: Camera) -> Self {
        let projection = match camera.lens {
            Lens::Pinhole => Projection::Perspective,
            Lens::Orthographic => Projection::Orthographic,
            _ => Projection::Panoramic,
        };
        let size = Vec2::new(camera.width as f32, camera.height as f32);
        Self {
            camera,
            size,
            projection,
            pixel_size: camera.pixel_size().into(),
            centre: camera.centre().into(),
            table: None,
        }
    }

    pub fn is_panoramic(&self) -> bool {
        self.projection == Projection::Panoramic
    }

    /// The slope, angle or distance from the line of gaze to the further edge, along each axis.
    pub fn half_extent(&self) -> Vec2 {
        self.centre.max(self.size - self.centre) * self.pixel_size
    }

    /// The pixels in a full turn of a panorama.
    pub fn period(&self) -> f32 {
        TAU / self.pixel_size.x
    }

    /// The greatest distance to a point in view.
    pub fn reach(&self) -> f32 {
        match self.projection {
            Projection::Perspective => self.camera.far * self.half_extent().extend(1.0).length(),
            Projection::Panoramic => self.camera.far,
            Projection::Orthographic => self.half_extent().extend(self.camera.far).length(),
        }
    }

    /// A part of the X–Z plane around everything in view.
    pub fn footprint(&self, position: Vec3A, to_world: Mat3A) -> Area<3> {
        let far = self.camera.far * 1.001;
        let pivot = position.xz();
        if self.projection != Projection::Perspective {
            let reach = self.reach() * 1.001;
            return Area { min: pivot - reach, max: pivot + reach, pivot, cuts: [HalfPlane::default(); 3] };
        }
        let slope = self.half_extent();
        let right = far * (to_world.x_axis * slope.x).xz();
        let up = far * (to_world.y_axis * slope.y).xz();
        let ahead = far * -to_world.z_axis.xz();
        let spread = right.abs() + up.abs();
        // These are the sides and the far end for a level eye. For any other they are still true, if less tight.
        let cuts = [Vec3A::new(1.0, 0.0, slope.x), Vec3A::new(-1.0, 0.0, slope.x), Vec3A::NEG_Z].map(|normal| {
            let way = (to_world * normal).xz();
            let furthest = way.dot(ahead) + way.dot(right).abs() + way.dot(up).abs();
            HalfPlane { normal: way, limit: furthest.max(0.0) + 1e-3 * far * (1.0 + slope.x) }
        });
        Area {
            min: pivot + (ahead - spread).min(Vec2::ZERO),
            max: pivot + (ahead + spread).max(Vec2::ZERO),
            pivot,
            cuts,
        }
    }

    /// Outlines a box that is aligned with the eye. A panorama gives a second outline, a full turn away.
    pub fn project(&self, centre: Vec3A, half: Vec3A) -> [Option<Outline>; 2] {
        let half = half + PADDING * (centre.abs() + half).element_sum();
        if self.is_panoramic() {
            self.project_panoramic(centre, half)
        } else {
            [self.project_ahead(centre - half, centre + half), None]
        }
    }

    fn project_ahead(&self, low: Vec3A, high: Vec3A) -> Option<Outline> {
        let nearest = (-high.z).max(self.camera.near);
        let farthest = (-low.z).min(self.camera.far);
        let [closest, furthest] =
            if self.projection == Projection::Orthographic { [1.0; 2] } else { [nearest, farthest] };
        let min = (low / closest).min(low / furthest);
        let max = (high / closest).max(high / furthest);
        self.outline(min.xy(), max.xy(), nearest).filter(|_| nearest <= farthest)
    }

    fn project_panoramic(&self, centre: Vec3A, half: Vec3A) -> [Option<Outline>; 2] {
        let low = centre - half;
        let high = centre + half;
        let gap = (centre.abs() - half).max(Vec3A::ZERO);
        let nearest = gap.length().max(self.camera.near);
        if nearest > self.camera.far {
            return [None; 2];
        }
        // Its smallest and largest distances on the level.
        let inner = gap.xz().length();
        let outer = (centre.abs() + half).xz().length();
        let lowest = low.y.atan2(inner).min(low.y.atan2(outer));
        let highest = high.y.atan2(inner).max(high.y.atan2(outer));
        let around = |azimuth: f32, spread: f32| {
            self.outline(Vec2::new(azimuth - spread, lowest), Vec2::new(azimuth + spread, highest), nearest)
        };
        let sine = half.xz().length() / centre.xz().length().max(1e-9);
        if sine >= 1.0 {
            return [around(0.0, TAU), None];
        }
        let azimuth = centre.x.atan2(-centre.z);
        [around(azimuth, sine.asin()), around(azimuth - TAU.copysign(azimuth), sine.asin())]
    }

    /// The direction through a point of the image that things are culled in.
    pub fn culling_ray(&self, point: Vec2) -> Vec3A {
        let Vec2 { x, y } = (point - self.centre) * self.pixel_size * Vec2::new(1.0, -1.0);
        match self.projection {
            Projection::Perspective => Vec3A::new(x, y, -1.0),
            Projection::Panoramic => Vec3A::new(x.sin() * y.cos(), y.sin(), -x.cos() * y.cos()),
            Projection::Orthographic => Vec3A::NEG_Z,
        }
    }

    /// The slopes or angles of one of the camera's rays, with Y up.
    fn bearing(&self, ray: Vec3A) -> Vec2 {
        if self.is_panoramic() { Vec2::new(ray.x.atan2(-ray.z), ray.y.atan2(ray.xz().length())) } else { ray.xy() }
    }

    /// The pixel under which a ray of the table has its candidates.
    pub fn culling_pixel(&self, ray: Vec3A) -> [u16; 2] {
        let point = self.bearing(ray) * Vec2::new(1.0, -1.0) / self.pixel_size + self.centre;
        point.min(self.size - 1.0).as_u16vec2().into()
    }

    /// An outline in the camera's own image that holds one in the stand-in's.
    pub fn in_image(&self, outline: Outline) -> Option<Outline> {
        const STEPS: u8 = 4;
        if self.table.is_none() {
            return Some(outline);
        }
        let whole_image = Outline { min: Vec2::ZERO, max: self.size, ..outline };
        let extent = outline.max - outline.min;
        // Over more than a radian, a few points would not show how far it bends.
        if (extent * self.pixel_size).max_element() > 1.0 {
            return Some(whole_image);
        }
        let mut min = Vec2::MAX;
        let mut max = Vec2::MIN;
        for step in 0..(STEPS + 1).pow(2) {
            let share = Vec2::new((step % (STEPS + 1)).into(), (step / (STEPS + 1)).into()) / f32::from(STEPS);
            let Some(point) = self.camera.project(self.culling_ray(outline.min + share * extent).into()) else {
                return Some(whole_image);
            };
            min = min.min(point.into());
            max = max.max(point.into());
        }
        let slack = 0.03 * (max - min);
        Outline { min: min - slack, max: max + slack, ..outline }.clipped(self.size)
    }

    /// From slopes or angles, with Y up, to pixels.
    fn outline(&self, min: Vec2, max: Vec2, nearest: f32) -> Option<Outline> {
        let pixel = |x: f32, y: f32| Vec2::new(x, -y) / self.pixel_size + self.centre;
        Outline { min: pixel(min.x, max.y), max: pixel(max.x, min.y), nearest }.clipped(self.size)
    }
}

/// Whether all rays start at the eye, and each follows from its column and its row.
pub fn is_separable(camera: &Camera) -> bool {
    matches!(camera.lens, Lens::Pinhole | Lens::Panoramic) && camera.distortion == [0.0; 8]
}

/// Whether the plain way to look can serve a camera.
pub fn is_plain(camera: &Camera) -> bool {
    is_separable(camera) && camera.samples == 1
}

/// Whether `contrast` can work on the pixels themselves, and tally them as it goes.
pub fn has_a_pixel_per_cell(camera: &Camera, grid: CellGrid) -> bool {
    [camera.width, camera.height] == [grid.side() as u32; 2] && is_separable(camera)
}
