//! Looks whose results stay on a host's own device.

use crate::plan::{Plan, Ration};
use crate::{Error, Eye, Outputs, Perception, Request, World};
use mindseye_shaders::DeviceExt;
use mindseye_shaders::vision::{HEADER_WORDS, Seen};
use mindseye_shaders::wgpu;
use mindseye_types::{Invalid, check};

/// A host's buffers for [`Perception::look_into`]. Each needs `COPY_DST`, and is filled eye after eye from its start.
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

impl Perception {
    /// Submits a look to the device's queue and returns; nothing is read back. Later work on that queue sees the results.
    ///
    /// All eyes must have one camera. The buffers that are given decide the outputs, and the request can keep no history.
    pub fn look_into(
        &mut self,
        world: &World,
        eyes: &[Eye],
        request: &Request,
        to: &Destinations<'_>,
    ) -> Result<(), Error> {
        self.check_turn()?;
        let (pixels, mut outputs) = (eyes.first().map_or(0, |eye| eye.camera.pixels()), Outputs::NONE);
        let list = 4 * HEADER_WORDS as usize + size_of::<Seen>() * request.most_sightings;
        for (name, buffer, output, bytes) in [
            ("color", to.color, Outputs::COLOR, 4 * pixels),
            ("depth", to.depth, Outputs::DEPTH, 4 * pixels),
            ("id", to.id, Outputs::ID, 4 * pixels),
            ("sightings", to.sightings, Outputs::SIGHTINGS, list),
        ] {
            let (Some(buffer), needed) = (buffer, bytes as u64 * eyes.len() as u64) else { continue };
            let fits = buffer.size() >= needed && buffer.usage().contains(wgpu::BufferUsages::COPY_DST);
            check::that(fits, name, format_args!("must be a `COPY_DST` buffer of at least {needed} bytes"))?;
            outputs = outputs | output;
        }
        let request = request.clone().outputs(outputs);
        request.validate()?;
        let is_plain = !request.keeps_history() && !request.has_targets() && request.misses.is_none();
        check::that(is_plain, "request", "has targets, misses or a history, which need results on the host")?;
        self.scene.update(world, |role| !role.glass);
        let (plan, groups) = Plan::new(&self.device, (&self.scene, world), eyes, &request, Ration::default())?;
        check::that(groups.len() <= 1, "eyes", "must all have one camera")?;
        let (on_gpu, gpu) =
            self.gpu.as_mut().zip(self.device.gpu()).ok_or_else(|| Invalid::new("device", "has no GPU"))?;
        groups.iter().try_for_each(|group| on_gpu.deliver(gpu, &self.scene, &plan, group, to))
    }
}
