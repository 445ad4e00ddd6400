//! Some views that are launched together: the upload of its inputs, and its dispatches.

use super::assets;
use super::buffers::{Buffers, Inputs};
use super::frames::{Frames, Run};
use super::layout::{self, Plane, WORD};
use super::split::{Cut, MAX_WORKGROUPS};
use crate::lens;
use crate::pass::{CameraGroup, Pass, ViewTask};
use crate::request::Outputs;
use crate::scene::Scene;
use mindseye_shaders::kernels::{self, Variant};
use mindseye_shaders::vision::{
    Batch, CANDIDATE_BYTES, CellGrid, FINDING_WORDS, NONE, PLACE_GROUP, PROJECTION_BYTES, Probe, TALLY_RUN, TILE,
    VISIBLE_WORDS, View,
};
use mindseye_shaders::{DeviceError, Gpu, Recording, Submission, Work};

/// A host's own buffers for colour, depth, id and sightings.
pub type HostBuffers<'a> = [Option<&'a mindseye_shaders::wgpu::Buffer>; 4];

/// What the chunks of one submission share.
pub struct Launch<'a> {
    pub gpu: &'a Gpu,
    pub buffers: &'a Buffers,
    pub frames: &'a Frames,
    /// Without them, results are read back.
    pub destinations: Option<HostBuffers<'a>>,
}

/// A view of a chunk.
#[derive(Clone, Copy)]
pub struct Member {
    /// Its index among the tasks of its group.
    pub task: usize,
    pub first_probe: u32,
}

/// Some views of one group, as the kernels read them.
#[derive(Default)]
pub struct Chunk {
    pub group: usize,
    /// In rising order.
    pub members: Vec<Member>,
    pub batch: Batch,
    pub views: Vec<View>,
    spans: Vec<[u32; 2]>,
    probes: Vec<Probe>,
    /// Where its views' frames lie, for `ava`.
    pub frames: Vec<Run>,
    /// Made on first use.
    inputs: Option<Inputs>,
    pub operations: u64,
    has_meshes: bool,
    has_materials: bool,
    grid: CellGrid,
    /// The slots of all its views. Each has room for a projection and a candidate.
    slots: usize,
    table_words: usize,
    plane_words: usize,
    /// The results are each view's header and sightings, then the probes' findings, then each view's visible bodies.
    pub result_words: usize,
    /// The images that follow the results back to the host.
    pub planes: [Plane; 6],
}

impl Chunk {
    /// Takes those tasks of a group's `cut` that are not skipped, in place of what it had.
    pub fn pack(&mut self, scene: &Scene, pass: &Pass, groups: &[CameraGroup], group: usize, cut: Cut) {
        let Cut { tasks, operations } = cut;
        self.group = group;
        self.operations = operations;
        self.grid = pass.request.grid();
        self.members.clear();
        self.views.clear();
        self.spans.clear();
        self.probes.clear();
        self.frames.clear();
        self.slots = 0;
        self.table_words = 0;
        self.has_meshes = !scene.meshes.is_empty();
        self.has_materials = !(scene.is_plain() && lens::is_plain(&groups[group].optics.camera));
        for (index, task) in tasks.clone().zip(&groups[group].tasks[tasks]).filter(|(_, task)| !task.skipped) {
            self.members.push(Member { task: index, first_probe: self.probes.len() as u32 });
            self.add_view(pass, task);
        }
        (self.batch, self.plane_words) = layout::batch(scene, pass, &groups[group].optics, self.views.len());
        self.batch.rays = assets::table_index(groups, group);
        self.planes = layout::wanted_planes(&pass.request, &self.batch);
        self.result_words = self.views.len() * layout::list_words(&self.batch);
        self.batch.findings = self.result_words as u32;
        self.result_words += FINDING_WORDS as usize * self.probes.len();
        if pass.request.wants(Outputs::VISIBLE) {
            self.batch.visible = self.result_words as u32;
            self.result_words += VISIBLE_WORDS as usize * self.slots;
        }
    }

    fn add_view(&mut self, pass: &Pass, task: &ViewTask) {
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
        self.slots += task.slots as usize;
        self.table_words += layout::table_words(task.slots as usize);
    }

    /// What it sends back to the host.
    pub fn readback_bytes(&self) -> usize {
        let image_words: usize = self.planes.iter().map(|plane| plane.words_per_view).sum();
        WORD * (self.result_words + self.views.len() * image_words)
    }

    /// Makes room for what the kernels write.
    pub fn reserve(&self, gpu: &Gpu, buffers: &mut Buffers) -> Result<(), DeviceError> {
        if self.batch.network != NONE {
            buffers.upload_weights(gpu)?;
        }
        buffers.projections.reserve(gpu, self.slots * PROJECTION_BYTES)?;
        buffers.candidates.reserve(gpu, self.slots * CANDIDATE_BYTES)?;
        buffers.tables.reserve(gpu, WORD * self.table_words)?;
        buffers.planes.reserve(gpu, WORD * self.plane_words)?;
        buffers.results.reserve(gpu, WORD * self.result_words).map(drop)
    }

    /// Writes its inputs, and records its commands. The first `unplaced` records have yet to be given their poses.
    pub fn record(&mut self, launch: &Launch<'_>, unplaced: usize) -> Result<Recording, DeviceError> {
        let Launch { gpu, buffers, frames, .. } = *launch;
        self.upload(gpu)?;
        let bindings = buffers.with(self.inputs.as_ref().expect("they have been uploaded"));
        let mut submission = Submission::new(gpu, &bindings);
        submission.declare(Work::Views, self.operations);
        frames.load(&mut submission, &self.frames, &buffers.planes, self.batch.previous as usize);
        self.dispatch(&mut submission, buffers, unplaced);
        frames.store(&mut submission, &self.frames, &buffers.planes, self.batch.previous as usize);
        if let Some(to) = launch.destinations {
            self.deliver(&mut submission, buffers, to);
            return Ok(submission.record(None));
        }
        let mut parts = vec![(&buffers.results, 0..self.result_words)];
        parts.extend(self.planes.iter().map(|plane| (&buffers.planes, plane.words(self.views.len()))));
        Ok(submission.record(Some(&parts)))
    }

    /// Copies its results to a host's buffers. Its views are of consecutive eyes.
    fn deliver(&self, submission: &mut Submission<'_>, buffers: &Buffers, to: HostBuffers<'_>) {
        let pixels = layout::pixels(&self.batch);
        let sources = [
            (&buffers.planes, self.batch.color, pixels),
            (&buffers.planes, self.batch.depth, pixels),
            (&buffers.planes, self.batch.id, pixels),
            (&buffers.results, 0, layout::list_words(&self.batch)),
        ];
        for ((source, start, words_per_view), destination) in sources.into_iter().zip(to) {
            if let Some(destination) = destination {
                let words = Plane { start: start as usize, words_per_view }.words(self.views.len());
                submission.copy(source, words, destination, self.members[0].task * words_per_view);
            }
        }
    }

    fn upload(&mut self, gpu: &Gpu) -> Result<(), DeviceError> {
        gpu.note(|profile| {
            profile.view_bytes += self.device_bytes() as u64;
            profile.views += self.views.len() as u64;
            profile.pixels += (self.views.len() * layout::pixels(&self.batch)) as u64;
        });
        let inputs = self.inputs.get_or_insert_with(|| Inputs::new(gpu));
        inputs.batch.write(gpu, &[Batch { counts_tests: gpu.is_profiling().into(), ..self.batch }])?;
        inputs.views.write(gpu, &self.views)?;
        inputs.spans.write(gpu, &self.spans)?;
        inputs.probes.write(gpu, &self.probes)
    }

    fn device_bytes(&self) -> usize {
        let inputs = size_of_val(&self.views[..]) + size_of_val(&self.spans[..]) + size_of_val(&self.probes[..]);
        let per_slot = PROJECTION_BYTES + CANDIDATE_BYTES;
        inputs + self.slots * per_slot + WORD * (self.table_words + self.plane_words + self.result_words)
    }

    /// Records the stages that its batch needs.
    fn dispatch(&self, submission: &mut Submission<'_>, buffers: &Buffers, unplaced: usize) {
        let batch = &self.batch;
        let [width, height] = batch.size;
        let views = self.views.len() as u32;
        let per_view = [views, 1, 1];
        let per_pixel = [width.div_ceil(TILE), height.div_ceil(TILE), views];
        let is_pooled = batch.cell_color != batch.color;
        let motion = batch.shift != NONE || batch.flow != NONE;
        let plain = Variant { meshes: self.has_meshes, motion, materials: false, ..Variant::WHOLE };
        let variant = if self.has_materials { Variant::WHOLE } else { plain };

        submission.clear(&buffers.results, self.result_words);
        if unplaced > 0 {
            let groups = unplaced.div_ceil(PLACE_GROUP as usize);
            let rows = groups.div_ceil(MAX_WORKGROUPS);
            submission.dispatch(&kernels::PLACE, [groups.div_ceil(rows) as u32, rows as u32, 1]);
        }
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
            if batch.network != NONE {
                super::network::dispatch(submission, views);
            }
            if batch.map != NONE {
                submission.dispatch(&kernels::SMOOTH.on(self.grid), per_view);
            }
        }
        if batch.slot != NONE {
            // Where a pixel is a cell, `contrast` has done the tallies.
            if batch.contrast == 0 || is_pooled || batch.network != NONE {
                let runs = width * height.div_ceil(TALLY_RUN);
                submission.dispatch(&kernels::TALLY.on(self.grid), [runs.div_ceil(TILE * TILE), 1, views]);
            }
            submission.dispatch(&kernels::RANK, per_view);
        }
        if !self.probes.is_empty() {
            let probe = kernels::PROBE.compiled_for(Variant { motion: true, grid: self.grid, ..variant });
            submission.dispatch(&probe, [self.probes.len() as u32, 1, 1]);
        }
        if batch.previous != NONE {
            submission.dispatch(&kernels::KEEP_FRAME, per_pixel);
        }
    }
}
