//! The shaders, and the pipelines that are made of them on first use.

use crate::model::Vertex;
use crate::records;
use crate::targets::{COLOR, DENSITY, DEPTH, ID, SAMPLES};
use mindseye_shaders::vision::{BOX, CAPSULE, CYLINDER, ELLIPSOID, MESH, PLANE};
use mindseye_shaders::{kernels, wgpu};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, PoisonError};
use wgpu::CompareFunction::{Greater, GreaterEqual, Less};

fn source(files: &[&str]) -> String {
    let shapes = format!(
        "const BOX = {BOX}u; const ELLIPSOID = {ELLIPSOID}u; const CAPSULE = {CAPSULE}u;
         const CYLINDER = {CYLINDER}u; const PLANE = {PLANE}u; const MESH = {MESH}u;\n"
    );
    [&records::constants(), &shapes, include_str!("../wgsl/common.wgsl")].concat() + &files.concat()
}

/// Each has the entry point `main`.
fn kernel_sources() -> [String; 3] {
    [include_str!("../wgsl/advance.wgsl"), include_str!("../wgsl/cull.wgsl"), include_str!("../wgsl/arguments.wgsl")]
        .map(|file| source(&[file]))
}

fn drawing_source() -> String {
    source(&[
        kernels::CHARTS,
        include_str!("../wgsl/bindings.wgsl"),
        include_str!("../wgsl/air.wgsl"),
        include_str!("../wgsl/light.wgsl"),
        include_str!("../wgsl/things.wgsl"),
        include_str!("../wgsl/surface.wgsl"),
        include_str!("../wgsl/marks.wgsl"),
    ])
}

/// Something to draw, each with a pipeline of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    NearShadows,
    FarShadows,
    DensityMap,
    Surface { is_bare: bool, is_culled: bool },
    Ids { is_culled: bool },
    Sky,
    Density,
    Contacts,
    Trails,
    Specks,
}

impl Stage {
    fn entry_points(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::NearShadows => ("near_caster", None),
            Self::FarShadows => ("far_caster", None),
            Self::DensityMap => ("bell_corner", Some("bell")),
            Self::Surface { is_bare: true, .. } => ("thing_corner", Some("bare_surface")),
            Self::Surface { .. } => ("thing_corner", Some("textured_surface")),
            Self::Ids { .. } => ("thing_corner", Some("id")),
            Self::Sky => ("sky_corner", Some("sky")),
            Self::Density => ("density_corner", Some("density")),
            Self::Contacts => ("contact_corner", Some("contact")),
            Self::Trails => ("trail_corner", Some("trail")),
            Self::Specks => ("speck_corner", Some("speck")),
        }
    }

    fn draws_models(self) -> bool {
        matches!(self, Self::NearShadows | Self::FarShadows | Self::Surface { .. } | Self::Ids { .. })
    }

    /// Those that do not have the crowd's bindings alone.
    pub fn draws_the_picture(self) -> bool {
        !matches!(self, Self::NearShadows | Self::FarShadows | Self::DensityMap | Self::Ids { .. })
    }

    fn target(self) -> wgpu::ColorTargetState {
        let one = wgpu::BlendFactor::One;
        let sum = wgpu::BlendComponent { src_factor: one, dst_factor: one, operation: wgpu::BlendOperation::Add };
        let (format, blend) = match self {
            Self::DensityMap => (DENSITY, Some(wgpu::BlendState { color: sum, alpha: sum })),
            Self::Ids { .. } => (ID, None),
            Self::Surface { .. } | Self::Sky => (COLOR, None),
            _ => (COLOR, Some(wgpu::BlendState::ALPHA_BLENDING)),
        };
        // The picture stays opaque.
        let write_mask = if format == COLOR { wgpu::ColorWrites::COLOR } else { wgpu::ColorWrites::ALL };
        wgpu::ColorTargetState { format, blend, write_mask }
    }

    /// The camera's depths run from 1 down to 0, where floats are finest; the sun's run up.
    fn depth(self) -> Option<wgpu::DepthStencilState> {
        let (compare, slope_scale) = match self {
            Self::DensityMap => return None,
            Self::NearShadows | Self::FarShadows => (Less, 1.5),
            Self::Sky => (GreaterEqual, 0.0),
            _ => (Greater, 0.0),
        };
        Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(self.draws_models()),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
        })
    }
}

pub struct Pipelines {
    device: wgpu::Device,
    pub advance: wgpu::ComputePipeline,
    pub cull: wgpu::ComputePipeline,
    pub arguments: wgpu::ComputePipeline,
    /// The three groups of `wgsl/bindings.wgsl`.
    pub crowd_layout: wgpu::BindGroupLayout,
    pub maps_layout: wgpu::BindGroupLayout,
    pub material_layout: wgpu::BindGroupLayout,
    drawing: wgpu::ShaderModule,
    by_stage: Mutex<FxHashMap<Stage, wgpu::RenderPipeline>>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        use wgpu::{BindingType, BufferBindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};
        let module = |source: String| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("render"), source })
        };
        let [advance, cull, arguments] = kernel_sources().map(|source| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &module(source),
                entry_point: Some("main"),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let layout = |types: &[BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(binding, ty): (u32, &BindingType)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty: *ty,
                count: None,
            };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture =
            |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let uniform = buffer(BufferBindingType::Uniform);
        let storage = buffer(BufferBindingType::Storage { read_only: true });
        let floats = TextureSampleType::Float { filterable: true };
        let layers = texture(floats, TextureViewDimension::D2Array);
        let sampler = BindingType::Sampler(SamplerBindingType::Filtering);
        let depths = texture(TextureSampleType::Depth, TextureViewDimension::D2Array);
        let comparer = BindingType::Sampler(SamplerBindingType::Comparison);
        Self {
            device: device.clone(),
            advance,
            cull,
            arguments,
            crowd_layout: layout(&[uniform, storage, storage, storage, storage, storage, storage]),
            maps_layout: layout(&[depths, comparer, texture(floats, TextureViewDimension::D2), sampler]),
            material_layout: layout(&[uniform, layers, sampler, layers, sampler]),
            drawing: module(drawing_source()),
            by_stage: Mutex::default(),
        }
    }

    pub fn of(&self, stage: Stage) -> wgpu::RenderPipeline {
        self.by_stage
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(stage)
            .or_insert_with(|| self.compile(stage))
            .clone()
    }

    fn compile(&self, stage: Stage) -> wgpu::RenderPipeline {
        let layouts = [&self.crowd_layout, &self.maps_layout, &self.material_layout].map(Some);
        let bind_group_layouts = if stage.draws_the_picture() { &layouts[..] } else { &layouts[..1] };
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
        let corners = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![
                0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm8x4, 4 => Uint32, 5 => Uint32
            ],
        };
        let rows = wgpu::VertexBufferLayout {
            array_stride: size_of::<u32>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![6 => Uint32],
        };
        let buffers = [corners, rows].map(Some);
        let targets = [Some(stage.target())];
        let (vertex, fragment) = stage.entry_points();
        let is_culled = matches!(stage, Stage::Surface { is_culled: true, .. } | Stage::Ids { is_culled: true });
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: &self.drawing,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: if stage.draws_models() { &buffers } else { &[] },
            },
            fragment: fragment.map(|_| wgpu::FragmentState {
                module: &self.drawing,
                entry_point: fragment,
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState { cull_mode: is_culled.then_some(wgpu::Face::Back), ..Default::default() },
            depth_stencil: stage.depth(),
            multisample: wgpu::MultisampleState {
                count: if stage.draws_the_picture() { SAMPLES } else { 1 },
                // What is see-through covers some of a pixel's samples, so nothing need be sorted.
                alpha_to_coverage_enabled: matches!(stage, Stage::Surface { is_bare: false, .. }),
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::records::*;
    use naga::back::{hlsl, msl};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    #[test]
    fn every_shader_translates_to_msl_and_hlsl() {
        for source in kernel_sources().into_iter().chain([drawing_source()]) {
            let module = naga::front::wgsl::parse_str(&source).unwrap();
            let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
            let options = msl::Options { lang_version: (2, 3), ..Default::default() };
            let (_, translation) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
            assert!(translation.entry_point_names.iter().all(Result::is_ok));
            let mut text = String::new();
            let written =
                hlsl::Writer::new(&mut text, &Default::default(), &Default::default()).write(&module, &info, None);
            assert!(written.unwrap().entry_point_names.iter().all(Result::is_ok));
        }
    }

    #[test]
    fn structs_have_the_layout_of_their_twins() {
        let module = naga::front::wgsl::parse_str(&source(&[])).unwrap();
        let twin = |name: &str| match module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)) {
            Some((_, naga::Type { inner: naga::TypeInner::Struct { members, span }, .. })) => (members, *span as usize),
            _ => panic!("{name} has no twin"),
        };
        let first = [Thing::LAYOUT, Group::LAYOUT, Joint::LAYOUT, Finish::LAYOUT];
        for layout in first.into_iter().chain([Tick::LAYOUT, Frame::LAYOUT, Lamp::LAYOUT, Draw::LAYOUT]) {
            let (members, size) = twin(layout.name);
            let fields: Vec<_> = members.iter().map(|it| (it.name.as_deref().unwrap(), it.offset as usize)).collect();
            assert_eq!((size, &fields[..]), (layout.size, layout.fields));
        }
        assert_eq!([twin("State").1, twin("Placed").1], [STATE_BYTES, PLACED_BYTES]);
    }
}
