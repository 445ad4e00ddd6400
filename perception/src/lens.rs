//! Where things fall in a view. `wgsl/vision/cull.wgsl` has the same projection.

use glam::{Mat3A, Vec2, Vec3A, Vec3Swizzles};
use mindseye_world::{Area, Camera, HalfPlane, Lens};
use std::f32::consts::TAU;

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

/// A camera with what follows from it.
#[derive(Clone, Copy, Debug)]
pub struct Optics {
    pub camera: Camera,
    pub size: Vec2,
    pub pixel_size: Vec2,
    pub panoramic: bool,
}

impl Optics {
    pub fn new(camera: Camera) -> Self {
        let size = Vec2::new(camera.width as f32, camera.height as f32);
        Self { camera, size, pixel_size: camera.pixel_size().into(), panoramic: camera.lens == Lens::Panoramic }
    }

    /// The pixels in a full turn of a panorama.
    pub fn period(&self) -> f32 {
        TAU / self.pixel_size.x
    }

    /// The greatest distance to a point in view.
    pub fn reach(&self) -> f32 {
        let corner = (self.size * self.pixel_size / 2.0).extend(1.0);
        self.camera.far * if self.panoramic { 1.0 } else { corner.length() }
    }

    /// A part of the X–Z plane around everything in view.
    pub fn footprint(&self, position: Vec3A, to_world: Mat3A) -> Area<3> {
        let far = self.camera.far * 1.001;
        let pivot = position.xz();
        if self.panoramic {
            return Area { min: pivot - far, max: pivot + far, pivot, cuts: [HalfPlane::default(); 3] };
        }
        let slope = self.size * self.pixel_size / 2.0;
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
        let half = half + 1e-5 * (centre.abs() + half).element_sum();
        if self.panoramic {
            self.project_panoramic(centre, half)
        } else {
            [self.project_pinhole(centre - half, centre + half), None]
        }
    }

    fn project_pinhole(&self, low: Vec3A, high: Vec3A) -> Option<Outline> {
        let nearest = (-high.z).max(self.camera.near);
        let farthest = (-low.z).min(self.camera.far);
        let min = (low / nearest).min(low / farthest);
        let max = (high / nearest).max(high / farthest);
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

    /// From slopes or angles, with Y up, to pixels.
    fn outline(&self, min: Vec2, max: Vec2, nearest: f32) -> Option<Outline> {
        let pixel = |x: f32, y: f32| Vec2::new(x, -y) / self.pixel_size + self.size / 2.0;
        Outline { min: pixel(min.x, max.y), max: pixel(max.x, min.y), nearest }.clipped(self.size)
    }
}
