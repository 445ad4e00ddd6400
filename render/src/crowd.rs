//! The things on the device, as the last two scenes had them.

use crate::records::{self, Frame, LISTS, PLACED_BYTES, STATE_BYTES, TRAIL_POINT_BYTES, Thing, Tick};
use crate::scene::{Poses, Scene};
use mindseye_shaders::{Buffer, DeviceError, Gpu, wgpu};
use std::sync::Arc;

/// Simulated seconds between two points of a trail.
const TRAIL_INTERVAL: f64 = 0.25;
/// Trails are shorter in a crowd whose points would not fit this.
const TRAIL_BYTES: usize = 64 << 20;
const MAX_TRAIL_LENGTH: usize = 24;

pub struct Crowd {
    pub count: u32,
    pub trail_length: u32,
    /// The newest point of each trail, and when it was laid.
    trail_head: u32,
    trail_time: f64,
    /// Of the earlier and of the later states. `None` before the first scene.
    times: Option<[f64; 2]>,
    /// What `things` and `colors` were last filled from.
    sources: (Arc<Vec<Thing>>, Arc<Vec<u32>>),
    pub tick: Buffer,
    pub things: Buffer,
    pub colors: Buffer,
    poses: Buffer,
    pub earlier: Buffer,
    pub later: Buffer,
    pub trails: Buffer,
    pub placed: Buffer,
    pub lists: Buffer,
}

impl Crowd {
    pub fn new(gpu: &Gpu, count: usize) -> Result<Self, DeviceError> {
        let trail_length = (TRAIL_BYTES / (TRAIL_POINT_BYTES * count.max(1))).clamp(2, MAX_TRAIL_LENGTH);
        let buffer = |what: &'static str, usage: wgpu::BufferUsages, bytes_each: usize| {
            let mut buffer = Buffer::storage_for(gpu, what, usage);
            buffer.reserve(gpu, bytes_each * count).map(|_| buffer)
        };
        let plain = wgpu::BufferUsages::empty();
        Ok(Self {
            count: count as u32,
            trail_length: trail_length as u32,
            trail_head: 0,
            trail_time: f64::MIN,
            times: None,
            sources: Default::default(),
            tick: Buffer::uniform(gpu, "settings"),
            things: Buffer::storage(gpu, "things"),
            colors: Buffer::storage(gpu, "things' colours"),
            poses: Buffer::storage(gpu, "things' poses"),
            earlier: buffer("things' states", plain, STATE_BYTES)?,
            later: buffer("things' states", plain, STATE_BYTES)?,
            trails: buffer("trails", plain, TRAIL_POINT_BYTES * trail_length)?,
            placed: buffer("things to draw", plain, PLACED_BYTES)?,
            lists: buffer("lists of things", wgpu::BufferUsages::VERTEX, size_of::<u32>() * LISTS as usize)?,
        })
    }

    /// Uploads what is new in a scene. If it is of a new time, this gives its poses, from which `advance` must make the
    /// later states.
    pub fn take_in(&mut self, gpu: &Gpu, scene: &Scene) -> Result<Option<wgpu::Buffer>, DeviceError> {
        if !Arc::ptr_eq(&self.sources.0, &scene.things) {
            self.things.write(gpu, &scene.things)?;
        }
        if !Arc::ptr_eq(&self.sources.1, &scene.colors) {
            self.colors.write(gpu, &scene.colors)?;
        }
        self.sources = (scene.things.clone(), scene.colors.clone());
        let before = self.times.map(|[_, later]| later);
        if before == Some(scene.time) {
            return Ok(None);
        }
        let before = before.unwrap_or(scene.time);
        self.times = Some([before, scene.time]);
        std::mem::swap(&mut self.earlier, &mut self.later);
        let lays_trail = before >= self.trail_time + TRAIL_INTERVAL;
        if lays_trail {
            self.trail_time = before;
            self.trail_head = (self.trail_head + 1) % self.trail_length;
        }
        let tick = Tick {
            seconds: (scene.time - before) as f32,
            things: self.count,
            trail_length: self.trail_length,
            trail_head: if lays_trail { self.trail_head } else { u32::MAX },
        };
        self.tick.write(gpu, &[tick])?;
        match &scene.poses {
            Poses::Resident(poses) => Ok(Some(poses.clone())),
            Poses::OnHost(poses) => self.poses.write(gpu, poses).map(|()| Some(self.poses.raw().clone())),
        }
    }

    /// Adds what it knows to the settings of a frame at `time`.
    pub fn complete(&self, frame: Frame, time: f64) -> Frame {
        let [earlier, later] = self.times.unwrap_or_default();
        Frame {
            blend: if later > earlier { ((time - earlier) / (later - earlier)).clamp(0.0, 1.0) as f32 } else { 1.0 },
            things: self.count,
            trail_length: self.trail_length,
            trail_head: self.trail_head,
            ..frame
        }
    }

    pub fn workgroups(&self) -> u32 {
        self.count.div_ceil(records::WORKGROUP)
    }
}
