//! The commands of a tick and of a frame.

use crate::crowd::Crowd;
use crate::frame::Layers;
use crate::library::{Library, MARKS};
use crate::pipelines::{Pipelines, Stage};
use crate::records::{ARGUMENT_BYTES, CONTACTS, SPECKS, TRAILS, WORKGROUP};
use crate::targets::{Canvas, Maps, bind};
use mindseye_shaders::{Buffer, Gpu, wgpu};

/// Records commands, and counts the draw calls among them.
pub struct Passes<'a> {
    gpu: &'a Gpu,
    pipelines: &'a Pipelines,
    library: &'a Library,
    crowd: &'a Crowd,
    frame: &'a Buffer,
    encoder: wgpu::CommandEncoder,
    draw_calls: usize,
}

/// Where a pass draws. Each part is cleared first.
#[derive(Default)]
struct Attachments<'a> {
    color: Option<&'a wgpu::TextureView>,
    resolve_target: Option<&'a wgpu::TextureView>,
    /// With the depth that is farthest.
    depths: Option<(&'a wgpu::TextureView, f32)>,
}

impl<'a> Passes<'a> {
    pub fn new(
        gpu: &'a Gpu,
        pipelines: &'a Pipelines,
        library: &'a Library,
        crowd: &'a Crowd,
        frame: &'a Buffer,
    ) -> Self {
        let encoder = gpu.device().create_command_encoder(&Default::default());
        Self { gpu, pipelines, library, crowd, frame, encoder, draw_calls: 0 }
    }

    /// Gives the number of draw calls.
    pub fn submit(self) -> usize {
        self.gpu.queue().submit([self.encoder.finish()]);
        self.draw_calls
    }

    fn dispatch(&mut self, pipeline: &wgpu::ComputePipeline, buffers: &[&wgpu::Buffer], workgroups: u32) {
        let resources = buffers.iter().map(|buffer| buffer.as_entire_binding());
        let bindings = bind(self.gpu.device(), &pipeline.get_bind_group_layout(0), resources);
        let mut pass = self.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(workgroups, 1, 1);
    }

    /// Makes the later states from the earlier ones and the new poses.
    pub fn advance(&mut self, poses: &wgpu::Buffer) {
        let Crowd { tick, things, colors, earlier, later, trails, .. } = self.crowd;
        let own = [tick, &self.library.groups, things, colors, earlier, later, trails].map(Buffer::raw);
        self.dispatch(&self.pipelines.advance, &[&own[..], &[poses]].concat(), self.crowd.workgroups());
    }

    /// Places each thing, lists it for the views that show it, and turns the lists' lengths into the draws' arguments.
    pub fn cull(&mut self) {
        let Crowd { things, colors, earlier, later, placed, lists, .. } = self.crowd;
        let Library { groups, counts, draw_table, arguments, draws, .. } = self.library;
        self.encoder.clear_buffer(counts.raw(), 0, None);
        let buffers = [self.frame, groups, things, colors, earlier, later, placed, lists, counts];
        self.dispatch(&self.pipelines.cull, &buffers.map(Buffer::raw), self.crowd.workgroups());
        let workgroups = (draws.len() as u32).div_ceil(WORKGROUP);
        self.dispatch(&self.pipelines.arguments, &[draw_table, counts, arguments].map(Buffer::raw), workgroups);
    }

    fn begin(&mut self, Attachments { color, resolve_target, depths }: Attachments<'_>) -> wgpu::RenderPass<'static> {
        let kept_if = |is_kept: bool| if is_kept { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard };
        let color_attachment = color.map(|view| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                store: kept_if(resolve_target.is_none()),
            },
        });
        let depth_stencil_attachment = depths.map(|(view, farthest)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(farthest), store: kept_if(color.is_none()) }),
            stencil_ops: None,
        });
        let color_attachments = &[color_attachment][..usize::from(color.is_some())];
        let descriptor =
            wgpu::RenderPassDescriptor { color_attachments, depth_stencil_attachment, ..Default::default() };
        let mut pass = self.encoder.begin_render_pass(&descriptor).forget_lifetime();
        let Library { groups, joints, lamps, .. } = self.library;
        let Crowd { placed, lists, trails, .. } = self.crowd;
        let buffers = [self.frame, groups, placed, lists, joints, lamps, trails].map(|it| it.raw().as_entire_binding());
        pass.set_bind_group(0, &bind(self.gpu.device(), &self.pipelines.crowd_layout, buffers), &[]);
        pass
    }

    /// Draws the things that a view has listed. `stage_for` turns the stage that shows a surface into this pass's.
    fn draw_models(&mut self, pass: &mut wgpu::RenderPass<'_>, view: u32, stage_for: impl Fn(Stage) -> Stage) {
        let Library { vertices, indices, arguments, batches, .. } = self.library;
        pass.set_vertex_buffer(0, vertices.raw().slice(..));
        pass.set_index_buffer(indices.raw().slice(..), wgpu::IndexFormat::Uint32);
        for batch in batches.iter().filter(|batch| batch.view == view) {
            let stage = stage_for(batch.stage);
            pass.set_pipeline(&self.pipelines.of(stage));
            if stage.draws_the_picture() {
                pass.set_bind_group(2, &batch.material, &[]);
            }
            let first = u64::from(batch.list) * u64::from(self.crowd.count) + u64::from(batch.first);
            pass.set_vertex_buffer(1, self.crowd.lists.raw().slice(first * size_of::<u32>() as u64..));
            pass.draw_indexed_indirect(arguments.raw(), (batch.draw * ARGUMENT_BYTES) as u64);
            self.draw_calls += 1;
        }
    }

    /// Draws a few triangles for each thing of a list.
    fn draw_marks(&mut self, pass: &mut wgpu::RenderPass<'_>, stage: Stage, list: u32) {
        let draw = MARKS.iter().position(|mark| *mark == list).expect("it is a list of marks");
        pass.set_pipeline(&self.pipelines.of(stage));
        pass.draw_indirect(self.library.arguments.raw(), (draw * ARGUMENT_BYTES) as u64);
        self.draw_calls += 1;
    }

    fn draw_corners(&mut self, pass: &mut wgpu::RenderPass<'_>, stage: Stage, corners: u32) {
        pass.set_pipeline(&self.pipelines.of(stage));
        pass.draw(0..corners, 0..1);
        self.draw_calls += 1;
    }

    pub fn draw_maps(&mut self, maps: &Maps, layers: Layers) {
        for (view, (map, stage)) in (1..).zip(maps.shadows.iter().zip([Stage::NearShadows, Stage::FarShadows])) {
            let mut pass = self.begin(Attachments { depths: Some((map, 1.0)), ..Attachments::default() });
            self.draw_models(&mut pass, view, |_| stage);
        }
        if layers.density {
            let mut pass = self.begin(Attachments { color: Some(&maps.density), ..Attachments::default() });
            self.draw_corners(&mut pass, Stage::DensityMap, 3 * self.crowd.count);
        }
    }

    pub fn draw_picture(&mut self, canvas: &Canvas, maps: &Maps, layers: Layers) {
        let depths = Some((&canvas.depths, 0.0));
        let mut pass =
            self.begin(Attachments { color: canvas.samples.as_ref(), resolve_target: Some(&canvas.picture), depths });
        pass.set_bind_group(1, &maps.bindings, &[]);
        self.draw_models(&mut pass, 0, |stage| stage);
        pass.set_bind_group(2, &self.library.sky, &[]);
        self.draw_corners(&mut pass, Stage::Sky, 3);
        if layers.density {
            self.draw_corners(&mut pass, Stage::Density, 6);
        }
        self.draw_marks(&mut pass, Stage::Contacts, CONTACTS);
        if layers.trails {
            self.draw_marks(&mut pass, Stage::Trails, TRAILS);
        }
        self.draw_marks(&mut pass, Stage::Specks, SPECKS);
    }

    pub fn draw_ids(&mut self, canvas: &Canvas) {
        let depths = Some((&canvas.depths, 0.0));
        let mut pass = self.begin(Attachments { color: Some(&canvas.picture), resolve_target: None, depths });
        let with_ids = |stage| Stage::Ids { is_culled: matches!(stage, Stage::Surface { is_culled: true, .. }) };
        self.draw_models(&mut pass, 0, with_ids);
    }
}
