//! The rays of a lens that has no quick formula, found once for all its pixels.

use super::{Optics, Projection, is_separable};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3A};
use mindseye_world::{Camera, World, WorldExt};
use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

/// The ray through a pixel's centre, in three entries of the device's `assets`. `wgsl/vision/lens.wgsl` explains it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct PixelRay {
    pub direction: [f32; 3],
    /// See [`Optics::culling_pixel`].
    pub culling_pixel: [u16; 2],
    pub right: [f32; 3],
    unused: u32,
    pub down: [f32; 3],
    also_unused: u32,
}

#[derive(Debug)]
pub struct RayTable {
    /// Row by row.
    pub rays: Vec<PixelRay>,
    /// The user's own rays that it was made from.
    source: Option<Arc<[[f32; 3]]>>,
}

/// The latest cameras that have needed a table.
#[derive(Default)]
pub struct RayTables(Vec<Optics>);

impl RayTables {
    const KEPT: usize = 32;

    /// The camera must be valid in `world`.
    pub fn optics(&mut self, camera: Camera, world: &World) -> Optics {
        let mut optics = Optics::undistorted(camera);
        if is_separable(&camera) || optics.projection == Projection::Orthographic {
            return optics;
        }
        let source = camera.rays.and_then(|id| world.rays(id));
        let has_source = |table: &Arc<RayTable>| table.source.as_ref().map(Arc::as_ptr) == source.map(Arc::as_ptr);
        if let Some(known) = self.0.iter().find(|it| it.camera == camera && it.table.iter().all(has_source)) {
            return known.clone();
        }
        let alone = |direction: &[f32; 3]| PixelRay { direction: *direction, ..PixelRay::default() };
        let mut rays = source.map_or_else(|| rays_of_lens(&camera), |set| set.iter().map(alone).collect());
        fit_stand_in(&mut optics, &rays);
        for ray in &mut rays {
            ray.culling_pixel = optics.culling_pixel(ray.direction.into());
        }
        optics.table = Some(Arc::new(RayTable { rays, source: source.cloned() }));
        self.0.drain(..self.0.len().saturating_sub(Self::KEPT - 1));
        self.0.push(optics.clone());
        optics
    }
}

fn rays_of_lens(camera: &Camera) -> Vec<PixelRay> {
    // A ring of pixels around the image gives the outermost their neighbours.
    let width = camera.width as usize + 2;
    let height = camera.height as usize + 2;
    let ray = |index: usize| Vec3A::from(camera.ray((index % width) as f32 - 0.5, (index / width) as f32 - 0.5));
    let rays: Vec<Vec3A> = (0..width * height).map(ray).collect();
    let change = |index: usize, stride: usize| {
        let here = rays[index];
        let [before, after] = [rays[index - stride], rays[index + stride]].map(|it| (it != Vec3A::ZERO).then_some(it));
        let pixels = if before.is_some() && after.is_some() { 2.0 } else { 1.0 };
        if here == Vec3A::ZERO { [0.0; 3] } else { ((after.unwrap_or(here) - before.unwrap_or(here)) / pixels).into() }
    };
    let inside = (1..height - 1).flat_map(|row| row * width + 1..(row + 1) * width - 1);
    let pixel = |at: usize| PixelRay {
        direction: rays[at].into(),
        right: change(at, 1),
        down: change(at, width),
        ..PixelRay::default()
    };
    inside.map(pixel).collect()
}

/// Gives the stand-in the narrowest view that holds every pixel.
fn fit_stand_in(optics: &mut Optics, rays: &[PixelRay]) {
    const SLACK: f32 = 0.01;
    let mut min = Vec2::splat(-SLACK);
    let mut max = Vec2::splat(SLACK);
    for ray in rays.iter().filter(|ray| ray.direction != [0.0; 3]) {
        let direction = Vec3A::from(ray.direction);
        let radius = (Vec3A::from(ray.right).length() + Vec3A::from(ray.down).length()) / 2.0;
        // Towards a panorama's poles, a step sideways is an ever larger angle.
        let level = if optics.is_panoramic() { (direction.with_y(0.0).length() - radius).max(1e-6) } else { 1.0 };
        let spread = Vec2::new(radius / level, radius) + SLACK;
        min = min.min(optics.bearing(direction) - spread);
        max = max.max(optics.bearing(direction) + spread);
    }
    if optics.is_panoramic() {
        // Culling takes a panorama's seam to lie straight behind.
        let half_turn = max.x.max(-min.x).min(PI);
        min = Vec2::new(-half_turn, min.y.max(-FRAC_PI_2));
        max = Vec2::new(half_turn, max.y.min(FRAC_PI_2));
    }
    optics.pixel_size = (max - min) / optics.size;
    optics.centre = Vec2::new(-min.x, max.y) / optics.pixel_size;
}
