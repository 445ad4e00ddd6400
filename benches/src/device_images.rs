//! Looks whose images stay on the GPU, as for a learner that runs there.

use mindseye::perception::{Frame, Outputs, Perception, Request};
use mindseye::{Device, Error, Invalid};
use mindseye_perception::Destinations;
use mindseye_shaders::{Buffer, DeviceExt, Gpu, Submission};
use mindseye_types::check;

/// One eye's colour, depth and id.
pub struct View {
    pub color: Vec<[u8; 3]>,
    pub depth: Vec<f32>,
    pub id: Vec<u32>,
}

/// Buffers for the colour, depth and id of all of a frame's eyes.
pub struct DeviceImages<'a> {
    gpu: &'a Gpu,
    pixels_per_view: usize,
    buffers: [Buffer; 3],
}

impl<'a> DeviceImages<'a> {
    /// The frame must have an eye.
    pub fn new(device: &'a Device, frame: &Frame) -> Result<Self, Error> {
        let gpu = device.gpu().ok_or_else(|| Invalid::new("--on-device", "needs a GPU; add `--backend gpu`"))?;
        let camera = frame.eyes[0].camera;
        let has_one_camera = frame.eyes.iter().all(|eye| eye.camera == camera);
        check::that(has_one_camera, "--on-device", "needs eyes that all have one camera")?;
        let mut buffers = ["the colours", "the depths", "the ids"].map(|what| Buffer::storage(gpu, what));
        for buffer in &mut buffers {
            buffer.reserve(gpu, size_of::<u32>() * camera.pixels() * frame.eyes.len())?;
        }
        Ok(Self { gpu, pixels_per_view: camera.pixels(), buffers })
    }

    /// Renders the frame, and waits until the device has finished.
    pub fn look(&self, perception: &mut Perception, frame: &Frame) -> Result<(), Error> {
        let mut to = Destinations::default();
        [to.color, to.depth, to.id] = self.buffers.each_ref().map(|buffer| Some(buffer.raw()));
        perception.look_into(&frame.world, &frame.eyes, &Request::new(Outputs::NONE), &to)?;
        Ok(Submission::new(self.gpu, &[]).finish()?)
    }

    /// Reads one eye's images back.
    pub fn view(&self, eye: usize) -> Result<View, Error> {
        let pixels = eye * self.pixels_per_view..(eye + 1) * self.pixels_per_view;
        let parts = self.buffers.each_ref().map(|buffer| (buffer, pixels.clone()));
        let words = Submission::new(self.gpu, &[]).read_back(&parts)?.wait(self.gpu, <[u32]>::to_vec)?;
        let (color, rest) = words.split_at(self.pixels_per_view);
        let (depth, id) = rest.split_at(self.pixels_per_view);
        Ok(View {
            color: color
                .iter()
                .map(|word| word.to_le_bytes())
                .map(|[red, green, blue, _]| [red, green, blue])
                .collect(),
            depth: depth.iter().copied().map(f32::from_bits).collect(),
            id: id.to_vec(),
        })
    }
}
