//! Where things fall in a view. `wgsl/vision/cull.wgsl` has the same projection.

use glam::{Mat3A, Vec2, Vec3A, Vec3Swizzles};
use mindseye_world::{Area, Camera, HalfPlane, Lens};
use std::f32::consts::TAU;

/// A rectangle of the image, in pixels from its top left corner. It may reach beyond the image.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub least: Vec2,
    pub most: Vec2,
    /// The least depth of what it holds.
    pub nearest: f32,
}

impl Outline {
    /// The part that lies within the image, if any.
    pub fn clipped(self, size: Vec2) -> Option<Self> {
        let (least, most) = (self.least.max(Vec2::ZERO), self.most.min(size));
        least.cmple(most).all().then_some(Self { least, most, ..self })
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
        let (far, pivot) = (self.camera.far * 1.001, position.xz());
        if self.panoramic {
            return Area { min: pivot - far, max: pivot + far, pivot, cuts: [HalfPlane::default(); 3] };
        }
        let slope = self.size * self.pixel_size / 2.0;
        let [right, up, ahead] =
            [to_world.x_axis * slope.x, to_world.y_axis * slope.y, -to_world.z_axis].map(|axis| far * axis.xz());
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
        let (low, high) = (centre - half, centre + half);
        let Camera { near, far, .. } = self.camera;
        let outline = |least: Vec2, most: Vec2, nearest| {
            let (least, most) = (Vec2::new(least.x, -most.y), Vec2::new(most.x, -least.y));
            Outline {
                least: least / self.pixel_size + self.size / 2.0,
                most: most / self.pixel_size + self.size / 2.0,
                nearest,
            }
            .clipped(self.size)
        };
        if !self.panoramic {
            let (nearest, farthest) = ((-high.z).max(near), (-low.z).min(far));
            let (least, most) = ((low / nearest).min(low / farthest), (high / nearest).max(high / farthest));
            return [outline(least.xy(), most.xy(), nearest).filter(|_| nearest <= farthest), None];
        }
        let gap = (centre.abs() - half).max(Vec3A::ZERO);
        let nearest = gap.length().max(near);
        if nearest > far {
            return [None; 2];
        }
        let level = [gap.xz().length(), (centre.abs() + half).xz().length()];
        let lowest = low.y.atan2(level[0]).min(low.y.atan2(level[1]));
        let highest = high.y.atan2(level[0]).max(high.y.atan2(level[1]));
        let around = |azimuth: f32, spread: f32| {
            outline(Vec2::new(azimuth - spread, lowest), Vec2::new(azimuth + spread, highest), nearest)
        };
        let sine = half.xz().length() / centre.xz().length().max(1e-9);
        if sine >= 1.0 {
            return [around(0.0, TAU), None];
        }
        let azimuth = centre.x.atan2(-centre.z);
        [around(azimuth, sine.asin()), around(azimuth - TAU.copysign(azimuth), sine.asin())]
    }
}
