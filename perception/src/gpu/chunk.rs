//! One submission of views: the upload of its inputs, and its dispatches.

use super::buffers::Buffers;
use super::layout::{self, WORD};
use crate::pass::{CameraGroup, Pass, ViewTask};
use crate::request::Outputs;
use crate::scene::Scene;
use mindseye_shaders::kernels::{self, Variant};
use mindseye_shaders::vision::{
    Batch, CANDIDATE_BYTES, CellGrid, FINDING_WORDS, NONE, PROJECTION_BYTES, Probe, TALLY_RUN, TILE, VISIBLE_WORDS,
    View,
};
use mindseye_shaders::{DeviceError, Gpu, Readback, Submission};

/// Some views of one group, as the kernels read them.
pub struct Chunk<'a> {
    tasks: Vec<&'a ViewTask>,
    pub batch: Batch,
    views: Vec<View>,
    spans: Vec<[u32; 2]>,
    probes: Vec<Probe>,
    has_meshes: bool,
    grid: CellGrid,
    /// The slots of all its views. Each has room for a projection and a candidate.
    slots: usize,
    table_words: usize,
    plane_words: usize,
    /// The results are each view's header and sightings, then the probes' findings, then each view's visible bodies.
    pub result_words: usize,
}

impl<'a> Chunk<'a> {
    /// `members` are indices into the group's tasks.
    pub fn new(scene: &Scene, pass: &Pass, group: &'a CameraGroup, members: &[usize]) -> Self {
        let (batch, plane_words) = layout::batch(scene, pass, &group.optics, members.len());
        let mut chunk = Self {
            tasks: Vec::with_capacity(members.len()),
            batch,
            views: Vec::with_capacity(members.len()),
            spans: Vec::new(),
            probes: Vec::new(),
            has_meshes: !scene.meshes.is_empty(),
            grid: pass.request.grid(),
            slots: 0,
            table_words: 0,
            plane_words,
            result_words: members.len() * layout::list_words(&batch),
        };
        for member in members {
            chunk.add_view(pass, &group.tasks[*member]);
        }
        chunk.batch.findings = chunk.result_words as u32;
        chunk.result_words += FINDING_WORDS as usize * chunk.probes.len();
        if pass.request.wants(Outputs::VISIBLE) {
            chunk.batch.visible = chunk.result_words as u32;
            chunk.result_words += VISIBLE_WORDS as usize * chunk.slots;
        }
        chunk
    }

    fn add_view(&mut self, pass: &Pass, task: &'a ViewTask) {
        self.probes.extend(pass.targets_of(task).iter().map(|target| Probe {
            min: target.outline.min.into(),
            max: target.outline.max.into(),
            view: self.views.len() as u32,
            whole: target.whole,
        }));
        self.views.push(View {
            first_span: self.spans.len() as u32,
            first_candidate: self.slots as u32,
            first_word: self.table_words as u32,
            ..task.view
        });
        self.spans.extend_from_slice(pass.spans_of(task));
        self.slots += task.slots;
        self.table_words += layout::table_words(task.slots);
        self.tasks.push(task);
    }

    /// Submits it, and asks for its results and then for `planes`, end to end.
    pub fn launch(&self, gpu: &Gpu, buffers: &mut Buffers, planes: &[layout::Plane]) -> Result<Readback, DeviceError> {
        self.upload(gpu, buffers)?;
        let bindings = buffers.all();
        let mut submission = Submission::new(gpu, &bindings);
        self.dispatch(&mut submission, buffers);
        let mut parts = vec![(&buffers.results, 0..self.result_words)];
        parts.extend(planes.iter().map(|plane| (&buffers.planes, plane.words(self.views.len()))));
        submission.read_back(&parts)
    }

    /// Submits it, with its results copied to a host's buffers. Its views are of consecutive eyes.
    #[cfg(feature = "wgpu-30")]
    pub fn deliver(
        &self,
        gpu: &Gpu,
        buffers: &mut Buffers,
        to: &crate::destinations::Destinations<'_>,
    ) -> Result<(), DeviceError> {
        self.upload(gpu, buffers)?;
        let bindings = buffers.all();
        let mut submission = Submission::new(gpu, &bindings);
        self.dispatch(&mut submission, buffers);
        let mut copy = |source, start: u32, words_per_view: usize, destination: Option<_>| {
            if let Some(destination) = destination {
                let words = layout::Plane { start: start as usize, words_per_view }.words(self.views.len());
                submission.copy(source, words, destination, self.tasks[0].index * words_per_view);
            }
        };
        let pixels = layout::pixels(&self.batch);
        copy(&buffers.planes, self.batch.color, pixels, to.color);
        copy(&buffers.planes, self.batch.depth, pixels, to.depth);
        copy(&buffers.planes, self.batch.id, pixels, to.id);
        copy(&buffers.results, 0, layout::list_words(&self.batch), to.sightings);
        submission.submit()
    }

    /// Writes its inputs, and makes room for what the kernels write.
    fn upload(&self, gpu: &Gpu, buffers: &mut Buffers) -> Result<(), DeviceError> {
        let pixels = layout::pixels(&self.batch);
        gpu.note(|profile| {
            profile.view_bytes += self.device_bytes() as u64;
            profile.views += self.views.len() as u64;
            profile.pixels += (self.views.len() * pixels) as u64;
        });
        buffers.batch.write(gpu, &[Batch { counts_tests: gpu.is_profiling().into(), ..self.batch }])?;
        buffers.views.write(gpu, &self.views)?;
        buffers.spans.write(gpu, &self.spans)?;
        buffers.probes.write(gpu, &self.probes)?;
        buffers.projections.reserve(gpu, self.slots * PROJECTION_BYTES)?;
        buffers.candidates.reserve(gpu, self.slots * CANDIDATE_BYTES)?;
        buffers.tables.reserve(gpu, WORD * self.table_words)?;
        buffers.planes.reserve(gpu, WORD * self.plane_words)?;
        buffers.results.reserve(gpu, WORD * self.result_words)?;
        if self.batch.previous != NONE {
            // An eye that has no frame before keeps `NONE`, which is no colour.
            let mut frames = vec![NONE; self.views.len() * pixels];
            for (room, task) in frames.chunks_mut(pixels).zip(&self.tasks) {
                room[..task.frame.len()].copy_from_slice(&task.frame);
            }
            buffers.planes.write_at(gpu, WORD * self.batch.previous as usize, &frames);
        }
        Ok(())
    }

    fn device_bytes(&self) -> usize {
        let inputs = size_of_val(&self.views[..]) + size_of_val(&self.spans[..]) + size_of_val(&self.probes[..]);
        let per_slot = PROJECTION_BYTES + CANDIDATE_BYTES;
        inputs + self.slots * per_slot + WORD * (self.table_words + self.plane_words + self.result_words)
    }

    /// Records the stages that its batch needs.
    fn dispatch(&self, submission: &mut Submission<'_>, buffers: &Buffers) {
        let batch = &self.batch;
        let [width, height] = batch.size;
        let views = self.views.len() as u32;
        let per_view = [views, 1, 1];
        let per_pixel = [width.div_ceil(TILE), height.div_ceil(TILE), views];
        let is_pooled = batch.cell_color != batch.color;
        let motion = batch.shift != NONE || batch.flow != NONE;
        let variant = Variant { meshes: self.has_meshes, motion, ..Variant::WHOLE };

        submission.clear(&buffers.results, self.result_words);
        submission.dispatch(&kernels::CULL, per_view);
        submission.dispatch(&kernels::RENDER.compiled_for(variant), per_pixel);
        if batch.response != NONE && batch.ava != 0 {
            submission.dispatch(&kernels::AVA, per_pixel);
        } else if batch.contrast != 0 {
            if is_pooled {
                let tiles = self.grid.side() as u32 / TILE;
                submission.dispatch(&kernels::POOL.on(self.grid), [tiles, tiles, views]);
            }
            submission.dispatch(&kernels::CONTRAST.on(self.grid), per_view);
            if batch.map != NONE {
                submission.dispatch(&kernels::SMOOTH.on(self.grid), per_view);
            }
        }
        if batch.slot != NONE {
            // Where a pixel is a cell, `contrast` has done the tallies.
            if batch.contrast == 0 || is_pooled {
                submission.dispatch(
                    &kernels::TALLY.on(self.grid),
                    [width.div_ceil(TILE * TALLY_RUN), height.div_ceil(TILE), views],
                );
            }
            submission.dispatch(&kernels::RANK, per_view);
        }
        if !self.probes.is_empty() {
            let probe = kernels::PROBE.compiled_for(Variant { motion: true, grid: self.grid, ..variant });
            submission.dispatch(&probe, [self.probes.len() as u32, 1, 1]);
        }
    }
}
