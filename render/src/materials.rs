//! Materials and their textures, on the device.

use crate::records::{CUBE, CUT_OUT, EMISSION_CUBE, Finish, HAS_UVS, PROJECTED, UNLIT};
use crate::targets::{COLOR, bind};
use mindseye_shaders::wgpu::util::{DeviceExt, TextureDataOrder};
use mindseye_shaders::{Buffer, Gpu, wgpu};
use mindseye_world::layout::pack;
use mindseye_world::{Material, Texture, TextureLayout, Wrap};
use rustc_hash::FxHashMap;
use std::sync::Arc;

type Sampled = (wgpu::TextureView, wgpu::Sampler);

/// It uploads each texture once.
pub struct Materials<'a> {
    gpu: &'a Gpu,
    layout: &'a wgpu::BindGroupLayout,
    white: Sampled,
    by_address: FxHashMap<usize, Sampled>,
}

/// Whether it has nothing that the shader for bare surfaces leaves out.
pub fn is_bare(material: &Material) -> bool {
    material.texture.is_none() && material.emission_texture.is_none() && material.opacity == 1.0
}

/// A cube's faces are layers. Copies that are too large for the device are left out.
fn upload(gpu: &Gpu, texture: &Texture) -> Sampled {
    let texture = texture.layout();
    let limit = gpu.device().limits().max_texture_dimension_2d;
    let levels = &texture.levels[texture.levels.partition_point(|level| level.size.iter().any(|side| *side > limit))..];
    let per_face = if texture.face_stride == 0 { texture.texels.len() } else { texture.face_stride as usize };
    let faces: Vec<&[u32]> = texture.texels.chunks(per_face).map(|face| &face[levels[0].first as usize..]).collect();
    let [width, height] = levels[0].size;
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: faces.len() as u32 },
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: COLOR,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texels = faces.concat();
    let order = TextureDataOrder::LayerMajor;
    let raw = gpu.device().create_texture_with_data(gpu.queue(), &descriptor, order, bytemuck::cast_slice(&texels));
    let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        _ => wgpu::AddressMode::Repeat,
    });
    let sampler = wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if texture.is_smooth { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        anisotropy_clamp: if texture.is_smooth { 8 } else { 1 },
        ..Default::default()
    };
    let layered =
        wgpu::TextureViewDescriptor { dimension: Some(wgpu::TextureViewDimension::D2Array), ..Default::default() };
    (raw.create_view(&layered), gpu.device().create_sampler(&sampler))
}

fn finish(material: &Material, has_uvs: bool) -> Finish {
    let &Material { repeat, offset, specular, shininess, opacity, cutoff, glow, .. } = material;
    let is_cube = |texture: &Option<Arc<Texture>>| texture.as_ref().is_some_and(|texture| texture.layout().is_cube);
    let flags = [
        (CUT_OUT, material.cut_out),
        (PROJECTED, material.projected),
        (UNLIT, material.unlit),
        (HAS_UVS, has_uvs),
        (CUBE, is_cube(&material.texture)),
        (EMISSION_CUBE, is_cube(&material.emission_texture)),
    ];
    Finish {
        repeat,
        offset,
        flash: material.flash.map_or([0.0; 4], |flash| [flash.hertz, flash.phase, flash.duty, flash.glow]),
        specular,
        shininess,
        opacity,
        cutoff,
        glow,
        emission: pack(material.emission),
        flags: flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum(),
        unused: 0,
    }
}

impl<'a> Materials<'a> {
    pub fn new(gpu: &'a Gpu, layout: &'a wgpu::BindGroupLayout) -> Self {
        let white = Texture::new(1, 1, &[255; 3], [Wrap::Repeat; 2]).expect("one texel is a texture");
        Self { gpu, layout, white: upload(gpu, &white), by_address: FxHashMap::default() }
    }

    pub fn bind(&mut self, material: &Material, has_uvs: bool) -> wgpu::BindGroup {
        let buffer = Buffer::uniform(self.gpu, "materials");
        buffer.write_at(self.gpu, 0, &[finish(material, has_uvs)]);
        let textures = [&material.texture, &material.emission_texture].map(|texture| match texture {
            Some(texture) => {
                self.by_address.entry(Arc::as_ptr(texture).addr()).or_insert_with(|| upload(self.gpu, texture)).clone()
            }
            None => self.white.clone(),
        });
        let sampled = textures.iter().flat_map(|(view, sampler)| {
            [wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(sampler)]
        });
        bind(self.gpu.device(), self.layout, [buffer.raw().as_entire_binding()].into_iter().chain(sampled))
    }
}
