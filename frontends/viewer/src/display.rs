//! The renderer, on the window's own device.

use crate::snapshot::Snapshot;
use eframe::egui::TextureId;
use eframe::egui_wgpu::{RenderState, WgpuConfiguration, WgpuSetup};
use eframe::wgpu;
use mindseye::{Device, DeviceOptions, Error};
use mindseye_render::{Renderer, Shot};
use mindseye_reports::Folder;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// eframe's own, but with buffers as large as the adapter allows, which millions of things need.
pub fn wgpu_options() -> WgpuConfiguration {
    let mut options = WgpuConfiguration::default();
    if let WgpuSetup::CreateNew(setup) = &mut options.wgpu_setup {
        setup.device_descriptor = Arc::new(|adapter| {
            let wgpu::Limits { max_storage_buffer_binding_size, max_buffer_size, .. } = adapter.limits();
            let required_limits =
                wgpu::Limits { max_storage_buffer_binding_size, max_buffer_size, ..Default::default() };
            wgpu::DeviceDescriptor { label: Some("window"), required_limits, ..Default::default() }
        });
    }
    options
}

pub struct Display {
    window: RenderState,
    renderer: Renderer,
    /// The renderer's picture, and what egui calls it.
    texture: Option<(wgpu::TextureView, TextureId)>,
    /// What that shows, unless a snapshot has come since.
    shot: Option<Shot>,
}

impl Display {
    pub fn new(window: &RenderState) -> Result<Self, Error> {
        let mut options = DeviceOptions::default();
        options.threads = Some(1);
        let renderer = Renderer::new(&Device::on_wgpu(&window.device, &window.queue, &options)?)?;
        Ok(Self { window: window.clone(), renderer, texture: None, shot: None })
    }

    pub fn take_in(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.shot = None;
        Ok(self.renderer.show(&snapshot.scene)?)
    }

    /// Draws a shot, unless it is the one that was drawn last.
    pub fn draw(&mut self, shot: Shot) -> Result<TextureId, Error> {
        if let Some((_, id)) = self.texture.as_ref().filter(|_| self.shot == Some(shot)) {
            return Ok(*id);
        }
        let picture = self.renderer.draw(&shot)?;
        self.shot = Some(shot);
        let mut textures = self.window.renderer.write();
        if let Some((_, outgrown)) = self.texture.take_if(|(known, _)| known != picture) {
            textures.free_texture(&outgrown);
        }
        let register = || {
            (picture.clone(), textures.register_native_texture(&self.window.device, picture, wgpu::FilterMode::Linear))
        };
        Ok(self.texture.get_or_insert_with(register).1)
    }

    /// The rows of the things within `reach` pixels of a point of the picture, the nearest first.
    pub fn pick(&mut self, point: [f32; 2], reach: u32) -> Result<Vec<usize>, Error> {
        Ok(self.shot.map(|shot| self.renderer.pick(&shot, point, reach)).transpose()?.unwrap_or_default())
    }

    /// Saves the picture in the working folder, under a name that starts with `stem` and is not taken.
    pub fn save(&mut self, stem: &str) -> Result<PathBuf, Error> {
        let mut names = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.png")));
        let name = names.find(|name| !name.exists()).expect("there is no end of numbers");
        let mut folder = Folder::create(".", &[] as &[&Path])?;
        folder.write_png(&name, &self.renderer.picture()?)?;
        folder.commit()?;
        Ok(name)
    }
}
