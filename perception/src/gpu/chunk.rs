//! One submission of views: its dispatches, and the unpacking of what comes back.

use super::buffers::Buffers;
use super::layout::{self, wanted_planes};
use crate::Outputs;
use crate::looks::{Canvas, Visible};
use crate::plan::{Group, Plan, Sight};
use crate::resample;
use crate::scene::Scene;
use bytemuck::cast_slice;
use mindseye_shaders::kernels::Variant;
use mindseye_shaders::vision::{self, Batch, NONE, Probe, View};
use mindseye_shaders::{DeviceError, Gpu, Readback, Submission, kernels};
use rayon::prelude::*;

/// Some views of one group.
pub struct Chunk {
    pub group: usize,
    /// Indices into the group's sights.
    pub members: Vec<usize>,
}

pub struct Launched {
    pub chunk: Chunk,
    batch: Batch,
    result_words: usize,
    pub readback: Readback,
}

impl Chunk {
    /// Writes its inputs. Gives its settings, the words of its results, and its number of probes.
    fn prepare(
        &self,
        gpu: &Gpu,
        buffers: &mut Buffers,
        scene: &Scene,
        plan: &Plan,
        group: &Group,
    ) -> Result<(Batch, usize, u32), DeviceError> {
        let count = self.members.len();
        let (mut batch, plane_words) = layout::batch(scene, plan, &group.optics, count);
        let (mut views, mut spans, mut probes) = (Vec::new(), Vec::new(), Vec::new());
        let (mut slots, mut table_words) = (0, 0);
        for sight in self.members.iter().map(|index| &group.sights[*index]) {
            probes.extend(plan.aims_of(sight).iter().map(|aim| Probe {
                least: aim.outline.least.into(),
                most: aim.outline.most.into(),
                view: views.len() as u32,
                whole: aim.whole,
            }));
            let (first_span, first_candidate, first_word) = (spans.len() as u32, slots as u32, table_words as u32);
            views.push(View { first_span, first_candidate, first_word, ..sight.view });
            spans.extend_from_slice(plan.spans_of(&sight.view));
            slots += sight.slots;
            table_words += layout::table_words(sight.slots);
        }
        batch.findings = (count * layout::header_words(plan)) as u32;
        let mut result_words = batch.findings as usize + 4 * probes.len();
        if plan.request.wants(Outputs::VISIBLE) {
            batch.visible = result_words as u32;
            result_words += 2 * slots;
        }

        batch.counts_tests = gpu.is_profiling().into();
        gpu.note(|profile| {
            let per_slot = vision::PROJECTION_BYTES + vision::CANDIDATE_BYTES;
            let inputs = size_of_val(&views[..]) + size_of_val(&spans[..]) + size_of_val(&probes[..]);
            profile.view_bytes += (inputs + slots * per_slot + 4 * (table_words + plane_words + result_words)) as u64;
            profile.views += count as u64;
            profile.pixels += (count * group.optics.camera.pixels()) as u64;
        });

        buffers.batch.write(gpu, &[batch])?;
        buffers.views.write(gpu, &views)?;
        buffers.spans.write(gpu, &spans)?;
        buffers.probes.write(gpu, &probes)?;
        buffers.projections.reserve(gpu, slots * vision::PROJECTION_BYTES)?;
        buffers.candidates.reserve(gpu, slots * vision::CANDIDATE_BYTES)?;
        buffers.tables.reserve(gpu, 4 * table_words)?;
        buffers.planes.reserve(gpu, 4 * plane_words)?;
        buffers.results.reserve(gpu, 4 * result_words)?;
        if batch.previous != NONE {
            let mut frames = vec![NONE; count * group.optics.camera.pixels()];
            for (room, index) in frames.chunks_mut(group.optics.camera.pixels()).zip(&self.members) {
                let frame = &group.sights[*index].frame;
                room[..frame.len()].copy_from_slice(frame);
            }
            buffers.planes.write_at(gpu, 4 * batch.previous as usize, &frames);
        }

        Ok((batch, result_words, probes.len() as u32))
    }

    /// Submits it, with its results copied to a host's buffers. Its members are consecutive eyes.
    #[cfg(feature = "wgpu-30")]
    pub fn deliver(
        self,
        gpu: &Gpu,
        buffers: &mut Buffers,
        (scene, plan, group): (&Scene, &Plan, &Group),
        to: &crate::Destinations<'_>,
    ) -> Result<(), DeviceError> {
        let (batch, result_words, probes) = self.prepare(gpu, buffers, scene, plan, group)?;
        let (all, count, pixels) = (buffers.all(), self.members.len(), group.optics.camera.pixels());
        let mut work = Submission::new(gpu, &all);
        work.clear(&buffers.results, result_words);
        dispatch(&mut work, scene, &batch, count as u32, probes);
        let planes = [(batch.color, to.color), (batch.depth, to.depth), (batch.id, to.id)];
        let planes = planes.map(|(start, to)| (&buffers.planes, start as usize, pixels, to));
        for (buffer, start, words, to) in
            planes.into_iter().chain([(&buffers.results, 0, layout::header_words(plan), to.sightings)])
        {
            to.into_iter().for_each(|to| work.copy(buffer, start..start + count * words, to, self.members[0] * words));
        }
        work.submit()
    }

    pub fn launch(
        self,
        gpu: &Gpu,
        buffers: &mut Buffers,
        scene: &Scene,
        plan: &Plan,
        group: &Group,
    ) -> Result<Launched, DeviceError> {
        let (batch, result_words, probes) = self.prepare(gpu, buffers, scene, plan, group)?;
        let (all, count) = (buffers.all(), self.members.len());
        let mut work = Submission::new(gpu, &all);
        work.clear(&buffers.results, result_words);
        dispatch(&mut work, scene, &batch, count as u32, probes);
        let mut parts = vec![(&buffers.results, 0..result_words)];
        let planes = wanted_planes(plan, &batch).map(|(start, words)| start as usize..start as usize + count * words);
        parts.extend(planes.map(|words| (&buffers.planes, words)));
        Ok(Launched { chunk: self, batch, result_words, readback: work.read_back(&parts)? })
    }
}

fn dispatch(work: &mut Submission<'_>, scene: &Scene, batch: &Batch, views: u32, probes: u32) {
    let [width, height] = batch.size;
    let (per_view, per_pixel) = ([views, 1, 1], [width.div_ceil(8), height.div_ceil(8), views]);
    work.dispatch(&kernels::CULL, per_view);
    let (meshes, motion) = (!scene.meshes.is_empty(), batch.shift != NONE || batch.flow != NONE);
    work.dispatch(&kernels::RENDER.compiled_for(Variant { meshes, motion }), per_pixel);
    if batch.response != NONE && batch.ava != 0 {
        work.dispatch(&kernels::AVA, per_pixel);
    } else if batch.contrast != 0 {
        if batch.cell_color != batch.color {
            work.dispatch(&kernels::POOL, [vision::SIDE / 8, vision::SIDE / 8, views]);
        }
        work.dispatch(&kernels::CONTRAST, per_view);
        if batch.map != NONE {
            work.dispatch(&kernels::SMOOTH, per_view);
        }
    }
    if batch.slot != NONE {
        if batch.contrast == 0 || batch.cell_color != batch.color {
            work.dispatch(&kernels::TALLY, [width.div_ceil(64), height.div_ceil(8), views]);
        }
        work.dispatch(&kernels::RANK, per_view);
    }
    if probes > 0 {
        work.dispatch(&kernels::PROBE.compiled_for(Variant { meshes, motion: true }), [probes, 1, 1]);
    }
}

impl Launched {
    /// Waits for the chunk and fills its canvases. Gives the members that the device cut short.
    pub fn land(
        self,
        gpu: &Gpu,
        plan: &Plan,
        sights: &mut [Sight],
        canvases: &mut [Canvas<'_>],
    ) -> Result<Vec<usize>, DeviceError> {
        let Self { chunk, batch, result_words, readback } = self;
        let surveyed = if batch.contrast != 0 { vision::SURVEYED } else { 0 };
        let complete = vision::CULLED | surveyed | if batch.slot == NONE { 0 } else { vision::RANKED };
        readback.wait(gpu, |words| {
            let (results, mut rest) = words.split_at(result_words);
            let mut planes =
                wanted_planes(plan, &batch).map(|(_, words)| (take(&mut rest, words * chunk.members.len()), words));
            let (mut headers, mut findings) = results.split_at(batch.findings as usize);
            let mut visible = results.get(batch.visible as usize..);
            let (mut cut_short, mut paintings, mut canvases) =
                (Vec::new(), Vec::new(), canvases.iter_mut().enumerate().skip(chunk.members[0]));
            gpu.note(|profile| {
                profile.shape_tests +=
                    headers.chunks(layout::header_words(plan)).map(|header| u64::from(header[3])).sum::<u64>()
            });
            for index in chunk.members {
                let (sight, (_, canvas)) =
                    (&mut sights[index], canvases.find(|(own, _)| *own == index).expect("members are in order"));
                let (header, seen) =
                    take(&mut headers, layout::header_words(plan)).split_at(vision::HEADER_WORDS as usize);
                let findings: &[vision::Finding] = cast_slice(take(&mut findings, 4 * sight.aims.len()));
                let visible = visible.as_mut().map_or(&[][..], |visible| take(visible, 2 * sight.slots));
                let planes = planes.each_mut().map(|(plane, words)| take(plane, *words));
                if header[0] & vision::CUT_SHORT != 0 {
                    cut_short.push(index);
                    continue;
                }
                if header[0] != complete || findings.iter().any(|finding| finding.rank == 0) {
                    return Err(DeviceError::Failed(format!("it left the view of eye {} unfinished", sight.index)));
                }
                canvas.lists.seen.extend_from_slice(cast_slice(&seen[..8 * header[1] as usize]));
                canvas.lists.findings.extend_from_slice(findings);
                let visible = visible.as_chunks().0.iter().take(header[2] as usize);
                canvas.lists.visible.extend(visible.map(|[id, pixels]| Visible { id: *id, pixels: *pixels }));
                if batch.previous != NONE {
                    planes[0].clone_into(&mut sight.frame);
                }
                paintings.extend(planes.iter().any(|plane| !plane.is_empty()).then_some((planes, canvas)));
            }
            paintings.into_par_iter().with_min_len(8).for_each(|(planes, canvas)| paint(&batch, planes, canvas));
            Ok(cut_short)
        })?
    }
}

fn take<'a>(words: &mut &'a [u32], count: usize) -> &'a [u32] {
    words.split_off(..count).expect("the readback has what the launch asked for")
}

fn paint(batch: &Batch, [color, depth, id, normals, motion, map]: [&[u32]; 6], canvas: &mut Canvas<'_>) {
    for (pixel, [red, green, blue, _]) in canvas.color.iter_mut().zip(color.iter().map(|word| word.to_le_bytes())) {
        *pixel = [red, green, blue];
    }
    canvas.depth.copy_from_slice(cast_slice(depth));
    canvas.id.copy_from_slice(id);
    canvas.normals.copy_from_slice(cast_slice(normals));
    canvas.motion.copy_from_slice(cast_slice(motion));
    if batch.ava != 0 || map.is_empty() {
        canvas.saliency.copy_from_slice(cast_slice(map));
    } else {
        resample::stretch(cast_slice(map), batch.size[0] as usize, canvas.saliency);
    }
}
