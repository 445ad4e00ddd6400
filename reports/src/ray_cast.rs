//! A picture of a whole world as eyes would see it, which needs no adapter.

use crate::error::Error;
use glam::UVec3;
use image::RgbImage;
use mindseye_perception::{Camera, Eye, Outputs, Perception, Request, World};
use mindseye_render::Viewpoint;

/// Rays along each side of a pixel, where a camera can have so many.
const SAMPLES: u32 = 2;

/// `rider` is the id of a thing to leave out.
pub fn ray_cast(
    perception: &mut Perception,
    world: &World,
    viewpoint: &Viewpoint,
    [width, height]: [u32; 2],
    rider: Option<u32>,
) -> Result<RgbImage, Error> {
    let far = (40.0 * viewpoint.distance).clamp(500.0, 1e9);
    let camera = |samples: u32| {
        Camera::pinhole(width * samples, height * samples, viewpoint.field_degrees).range(viewpoint.near(), far)
    };
    let samples = if camera(SAMPLES).validate().is_ok() { SAMPLES } else { 1 };
    let mut eye = Eye::new(0, camera(samples)).at(viewpoint.position().into()).turned(viewpoint.rotation().into());
    eye.owner = rider;
    let looks = perception.look(world, &[eye], &Request::new(Outputs::COLOR))?;
    let pixels = downsample(looks.eye(0).color(), width as usize, samples as usize);
    Ok(RgbImage::from_raw(width, height, pixels.into_flattened()).expect("the camera has that size"))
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
