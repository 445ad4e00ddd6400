//! Takes in scenes, draws pictures of them, and says what a pixel shows.

use crate::crowd::Crowd;
use crate::frame::Shot;
use crate::library::Library;
use crate::passes::Passes;
use crate::pipelines::Pipelines;
use crate::records::{Frame, IS_PICKING, LISTS};
use crate::scene::Scene;
use crate::targets::{COLOR, Canvas, ID, Maps};
use glam::{IVec2, Mat4, Vec2};
use image::RgbImage;
use mindseye_shaders::{Buffer, Device, DeviceError, DeviceExt, Gpu, Submission, wgpu};
use std::sync::Arc;

/// The side of each of the sun's maps: on a card, and on a software driver.
const SHADOW_SIDES: [u32; 2] = [2048, 1024];

/// What the last picture took.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// In all passes, but for those of the sky and of the density layer.
    pub triangles: u64,
    /// In all passes.
    pub draw_calls: usize,
}

/// Draws on one device.
pub struct Renderer {
    device: Device,
    pipelines: Pipelines,
    maps: Maps,
    frame: Buffer,
    canvas: Canvas,
    /// `None` before the first scene.
    stock: Option<(Library, Crowd)>,
    /// Where pictures go on their way to the host.
    outbox: Buffer,
    draw_calls: usize,
}

fn gpu_of(device: &Device) -> &Gpu {
    device.gpu().expect("a renderer has a GPU")
}

impl Renderer {
    /// The most pixels along a side of a picture.
    pub const LONGEST_SIDE: u32 = 8192;

    /// It needs a device that has an adapter.
    pub fn new(device: &Device) -> Result<Self, DeviceError> {
        let gpu = device.gpu().ok_or(DeviceError::NoAdapter)?;
        let is_software = device.adapter().is_some_and(|adapter| !adapter.hardware);
        let renderer = gpu.scoped(|| {
            let pipelines = Pipelines::new(gpu.device());
            Ok(Self {
                device: device.clone(),
                maps: Maps::new(gpu.device(), &pipelines.maps_layout, SHADOW_SIDES[usize::from(is_software)]),
                pipelines,
                frame: Buffer::uniform(gpu, "settings"),
                canvas: Canvas::new(gpu.device(), COLOR, [1, 1]),
                stock: None,
                outbox: Buffer::storage(gpu, "pixels"),
                draw_calls: 0,
            })
        });
        gpu.check().and(renderer)
    }

    /// The device that it draws on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Takes in the next scene. One of another builder starts afresh.
    pub fn show(&mut self, scene: &Scene) -> Result<(), DeviceError> {
        let gpu = gpu_of(&self.device);
        self.stock.take_if(|(library, _)| !Arc::ptr_eq(&library.catalogue, &scene.catalogue));
        gpu.scoped(|| {
            let (library, crowd) = match &mut self.stock {
                Some(stock) => stock,
                None => {
                    let crowd = Crowd::new(gpu, scene.things.len())?;
                    self.stock
                        .insert((Library::new(gpu, &self.pipelines, &scene.catalogue, crowd.trail_length)?, crowd))
                }
            };
            if let Some(poses) = crowd.take_in(gpu, scene)? {
                let mut passes = Passes::new(gpu, &self.pipelines, library, crowd, &self.frame);
                passes.advance(&poses);
                passes.submit();
            }
            gpu.check()
        })
    }

    /// Culls for a shot, with its settings changed by `adjust`, and then has `draw` record the rest. Gives the draw calls.
    fn record(
        &self,
        shot: &Shot,
        adjust: impl Fn(Frame) -> Frame,
        draw: impl Fn(&mut Passes<'_>),
    ) -> Result<usize, DeviceError> {
        let gpu = gpu_of(&self.device);
        let Some((library, crowd)) = &self.stock else { return Ok(0) };
        gpu.scoped(|| {
            let frame = crowd.complete(shot.frame(&library.catalogue, self.maps.shadow_side), shot.time);
            self.frame.write_at(gpu, 0, &[adjust(frame)]);
            let mut passes = Passes::new(gpu, &self.pipelines, library, crowd, &self.frame);
            passes.cull();
            draw(&mut passes);
            let draw_calls = passes.submit();
            gpu.check().map(|()| draw_calls)
        })
    }

    /// Starts to draw a picture, and gives the texture that will have it. That stays the same while the size does.
    pub fn draw(&mut self, shot: &Shot) -> Result<&wgpu::TextureView, DeviceError> {
        let gpu = gpu_of(&self.device);
        if self.canvas.size != shot.size {
            self.canvas = gpu.scoped(|| Ok(Canvas::new(gpu.device(), COLOR, shot.size)))?;
        }
        let draw = |passes: &mut Passes<'_>| {
            passes.draw_maps(&self.maps, shot.layers);
            passes.draw_picture(&self.canvas, &self.maps, shot.layers);
        };
        self.draw_calls = self.record(shot, |frame| frame, draw)?;
        Ok(&self.canvas.picture)
    }

    /// Waits for the last picture, and reads it back.
    pub fn picture(&mut self) -> Result<RgbImage, DeviceError> {
        let [width, height] = self.canvas.size;
        let pixels = read(gpu_of(&self.device), &self.canvas, &mut self.outbox)?;
        let bytes = pixels.iter().flat_map(|pixel| pixel.to_le_bytes().into_iter().take(3)).collect();
        Ok(RgbImage::from_raw(width, height, bytes).expect("the canvas has that size"))
    }

    /// Waits for the last picture, and counts what it took.
    pub fn effort(&self) -> Result<Effort, DeviceError> {
        let gpu = gpu_of(&self.device);
        let Some((library, _)) = &self.stock else { return Ok(Effort { triangles: 0, draw_calls: 0 }) };
        let words = 0..LISTS as usize * library.catalogue.groups.len();
        let counts = Submission::new(gpu, &[]).read_back(&[(&library.counts, words)])?.wait(gpu, <[u32]>::to_vec)?;
        let count = |list: u32| counts.get(list as usize).map_or(0, |count| u64::from(*count));
        let triangles = library.draws.iter().map(|draw| count(draw.list) * u64::from(draw.elements / 3)).sum();
        Ok(Effort { triangles, draw_calls: self.draw_calls })
    }

    /// The rows of the things that a shot shows within `reach` pixels of a point, each once, and the nearest to it first.
    pub fn pick(&mut self, shot: &Shot, point: [f32; 2], reach: u32) -> Result<Vec<usize>, DeviceError> {
        let gpu = gpu_of(&self.device);
        let side = 2 * reach + 1;
        let canvas = gpu.scoped(|| Ok(Canvas::new(gpu.device(), ID, [side; 2])))?;
        let narrow = |mut frame: Frame| {
            let size = Vec2::from(frame.size);
            let middle = (2.0 * Vec2::from(point) / size - 1.0) * Vec2::new(1.0, -1.0);
            let zoom = Mat4::from_scale((size / side as f32).extend(1.0)) * Mat4::from_translation(-middle.extend(0.0));
            frame.to_clip[0] = (zoom * Mat4::from_cols_array_2d(&frame.to_clip[0])).to_cols_array_2d();
            Frame { flags: IS_PICKING, ..frame }
        };
        self.record(shot, narrow, |passes| passes.draw_ids(&canvas))?;

        let ids = (0..).zip(read(gpu, &canvas, &mut self.outbox)?).filter(|(_, id)| *id != 0);
        let offset = |pixel: i32| IVec2::new(pixel % side as i32, pixel / side as i32) - reach as i32;
        let mut found: Vec<_> = ids.map(|(pixel, id)| (id as usize - 1, offset(pixel).length_squared())).collect();
        found.sort_unstable();
        found.dedup_by_key(|(row, _)| *row);
        found.sort_by_key(|(_, distance)| *distance);
        Ok(found.into_iter().map(|(row, _)| row).collect())
    }
}

/// A word for each pixel, row by row.
fn read(gpu: &Gpu, canvas: &Canvas, outbox: &mut Buffer) -> Result<Vec<u32>, DeviceError> {
    gpu.scoped(|| {
        let texture = canvas.picture.texture();
        let row_bytes = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let row_words = row_bytes as usize / 4;
        let words = row_words * texture.height() as usize;
        outbox.reserve(gpu, 4 * words)?;
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: outbox.raw(), layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        gpu.queue().submit([encoder.finish()]);
        Submission::new(gpu, &[]).read_back(&[(outbox, 0..words)])?.wait(gpu, |words| {
            words.chunks(row_words).map(|row| &row[..texture.width() as usize]).collect::<Vec<_>>().concat()
        })
    })
}
