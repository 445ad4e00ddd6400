//! The textures that are drawn into.

use mindseye_shaders::wgpu::{self, TextureFormat as Format, TextureUsages as Usage};

/// Colours are lit as they are stored, as eyes light them.
pub const COLOR: Format = Format::Rgba8Unorm;
pub const DEPTH: Format = Format::Depth32Float;
pub const DENSITY: Format = Format::R16Float;
/// A row plus one, or 0.
pub const ID: Format = Format::R32Uint;

pub const SAMPLES: u32 = 4;
pub const DENSITY_SIDE: u32 = 512;

fn texture(device: &wgpu::Device, format: Format, [width, height, layers]: [u32; 3], samples: u32) -> wgpu::Texture {
    let usage = if samples > 1 { Usage::empty() } else { Usage::TEXTURE_BINDING | Usage::COPY_SRC };
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | Usage::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}

/// A picture, and what it takes to draw one.
pub struct Canvas {
    pub size: [u32; 2],
    pub picture: wgpu::TextureView,
    /// They are averaged into the picture. Ids have none.
    pub samples: Option<wgpu::TextureView>,
    pub depths: wgpu::TextureView,
}

impl Canvas {
    pub fn new(device: &wgpu::Device, format: Format, size @ [width, height]: [u32; 2]) -> Self {
        let view =
            |format, samples| texture(device, format, [width, height, 1], samples).create_view(&Default::default());
        let samples = if format == ID { 1 } else { SAMPLES };
        Self {
            size,
            picture: view(format, 1),
            samples: (samples > 1).then(|| view(format, samples)),
            depths: view(DEPTH, samples),
        }
    }
}

/// What is drawn from above, to be looked up in the picture.
pub struct Maps {
    pub shadow_side: u32,
    pub shadows: [wgpu::TextureView; 2],
    pub density: wgpu::TextureView,
    pub bindings: wgpu::BindGroup,
}

impl Maps {
    pub fn new(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, shadow_side: u32) -> Self {
        let shadows = texture(device, DEPTH, [shadow_side, shadow_side, 2], 1);
        let layer = |layer: u32| {
            shadows.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        let density = texture(device, DENSITY, [DENSITY_SIDE, DENSITY_SIDE, 1], 1).create_view(&Default::default());
        let sampler = |compare| {
            let linear = wgpu::FilterMode::Linear;
            device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: linear,
                min_filter: linear,
                compare,
                ..Default::default()
            })
        };
        let resources = [
            wgpu::BindingResource::TextureView(&shadows.create_view(&Default::default())),
            wgpu::BindingResource::Sampler(&sampler(Some(wgpu::CompareFunction::LessEqual))),
            wgpu::BindingResource::TextureView(&density),
            wgpu::BindingResource::Sampler(&sampler(None)),
        ];
        let bindings = bind(device, layout, resources);
        Self { shadow_side, shadows: [0, 1].map(layer), density, bindings }
    }
}

/// Binds resources in the order of their binding numbers.
pub fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries = (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries.collect::<Vec<_>>() })
}
