//! Buffers on a host's own device that take a look's results.

use crate::request::Outputs;
use mindseye_shaders::vision::{Header, Seen};
use mindseye_shaders::wgpu;
use mindseye_types::{Invalid, check};
use mindseye_world::Eye;

/// A host's buffers for [`Perception::look_into`](crate::Perception::look_into). Each needs `COPY_DST`, and is
/// filled eye after eye from its start.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Destinations<'a> {
    /// Red, green, blue and an unused byte for each pixel.
    pub color: Option<&'a wgpu::Buffer>,
    /// An `f32` for each pixel.
    pub depth: Option<&'a wgpu::Buffer>,
    /// A `u32` for each pixel.
    pub id: Option<&'a wgpu::Buffer>,
    /// For each eye four `u32`s, and room for the request's most sightings, the best first.
    ///
    /// Bit 3 of the first word marks a view that a software driver cut short, and the second word counts the sightings. In WGSL
    /// each is `struct { point: vec3f, id: u32, salience: f32, pixels: u32, first: u32, last: u32 }`, with the point in the eye's
    /// frame and the corners of its box as `x + (y << 16)`.
    pub sightings: Option<&'a wgpu::Buffer>,
}

impl Destinations<'_> {
    /// The outputs that have a buffer. Refuses a buffer that cannot take its output for all of `eyes`.
    pub(crate) fn outputs(&self, eyes: &[Eye], max_sightings: usize) -> Result<Outputs, Invalid> {
        let image_bytes = size_of::<u32>() * eyes.first().map_or(0, |eye| eye.camera.pixels());
        let list_bytes = size_of::<Header>() + size_of::<Seen>() * max_sightings;
        let mut outputs = Outputs::NONE;
        let mut add = |name: &str, buffer: Option<&wgpu::Buffer>, output: Outputs, bytes_per_eye: usize| {
            let Some(buffer) = buffer else { return Ok(()) };
            outputs = outputs | output;
            let needed = bytes_per_eye as u64 * eyes.len() as u64;
            let fits = buffer.size() >= needed && buffer.usage().contains(wgpu::BufferUsages::COPY_DST);
            check::that(fits, name, format_args!("must be a `COPY_DST` buffer of at least {needed} bytes"))
        };
        add("color", self.color, Outputs::COLOR, image_bytes)?;
        add("depth", self.depth, Outputs::DEPTH, image_bytes)?;
        add("id", self.id, Outputs::ID, image_bytes)?;
        add("sightings", self.sightings, Outputs::SIGHTINGS, list_bytes)?;
        Ok(outputs)
    }
}
