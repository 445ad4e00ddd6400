//! From the words that a chunk sends back to each eye's lists and images.

use super::chunk::Chunk;
use super::layout;
use crate::history;
use crate::looks::{Canvas, Canvases, Visible};
use crate::pass::{CameraGroup, Pass, ViewTask};
use crate::resample;
use bytemuck::cast_slice;
use mindseye_shaders::vision::{self, Batch, FINDING_WORDS, Finding, HEADER_WORDS, Header, NONE, Seen, VISIBLE_WORDS};
use mindseye_shaders::{Device, DeviceError, Gpu};
use mindseye_types::Spread;
use rayon::prelude::*;
use std::ops::Range;

/// A thread takes views until it has about this many bytes of them.
const BYTES_PER_THREAD: usize = 64 << 10;

/// Some views of a chunk, for one thread to unpack.
struct Share<'a> {
    results: &'a Results<'a>,
    views: Range<usize>,
    /// All of its group.
    tasks: &'a [ViewTask],
    canvases: Canvases<'a>,
    /// The eyes that did not come back whole, by their index in the call.
    cut_short: Vec<usize>,
    unfinished: Option<usize>,
}

/// Fills the canvases, which are by group, from the `words` of each chunk. Gives the eyes that the device cut short.
pub fn unpack(
    device: &Device,
    gpu: &Gpu,
    pass: &Pass,
    groups: &[CameraGroup],
    chunks: &[Chunk],
    words: &[&[u32]],
    canvases: &mut [Canvases<'_>],
) -> Result<Vec<usize>, DeviceError> {
    let all: Vec<Results<'_>> = chunks.iter().zip(words).map(|(chunk, words)| Results::new(chunk, words)).collect();
    gpu.note(|profile| profile.shape_tests += all.iter().map(Results::shape_tests).sum::<u64>());
    let mut canvases: Vec<Canvases<'_>> = canvases.iter_mut().map(Canvases::reborrow).collect();
    let mut shares = Vec::new();
    for results in &all {
        let Chunk { group, members, .. } = results.chunk;
        let views_per_thread = (BYTES_PER_THREAD * members.len()).div_ceil(results.chunk.readback_bytes());
        for first in (0..members.len()).step_by(views_per_thread) {
            let views = first..members.len().min(first + views_per_thread);
            let canvases = canvases[*group].split_off_until(members[views.end - 1].task + 1);
            let tasks = &groups[*group].tasks;
            shares.push(Share { results, views, tasks, canvases, cut_short: Vec::new(), unfinished: None });
        }
    }
    shares.par_iter_mut().spread(device, 1, |share| share.unpack(pass));
    if let Some(eye) = shares.iter().find_map(|share| share.unfinished) {
        return Err(DeviceError::Failed(format!("it left the view of eye {eye} unfinished")));
    }
    Ok(shares.into_iter().flat_map(|share| share.cut_short).collect())
}

impl Share<'_> {
    fn unpack(&mut self, pass: &Pass) {
        let Chunk { members, batch, .. } = self.results.chunk;
        for view in self.views.clone() {
            let task = &self.tasks[members[view].task];
            let results = self.results.view(view, task);
            if results.header.marks & vision::CUT_SHORT != 0 {
                self.cut_short.push(task.index);
            } else if results.is_complete(batch) {
                results.copy(batch, pass, task, self.canvases.take(members[view].task));
            } else {
                self.unfinished = Some(task.index);
            }
        }
    }
}

/// What a chunk has sent back.
struct Results<'a> {
    chunk: &'a Chunk,
    /// Each view's header and sightings, the findings, and the visible bodies.
    lists: &'a [u32],
    /// In the order of [`layout::wanted_planes`].
    images: [&'a [u32]; 6],
}

impl<'a> Results<'a> {
    fn new(chunk: &'a Chunk, mut words: &'a [u32]) -> Self {
        let mut take = |count: usize| words.split_off(..count).expect("the readback has what the launch asked for");
        let lists = take(chunk.result_words);
        Self { chunk, lists, images: chunk.planes.map(|plane| take(chunk.members.len() * plane.words_per_view)) }
    }

    fn shape_tests(&self) -> u64 {
        let lists = self.lists[..self.chunk.batch.findings as usize].chunks(layout::list_words(&self.chunk.batch));
        lists.map(|list| u64::from(list[vision::HEADER_SHAPE_TESTS as usize])).sum()
    }

    fn view(&self, view: usize, task: &ViewTask) -> ViewResults<'a> {
        let Chunk { batch, members, views, planes, .. } = self.chunk;
        let part = |start: u32, words_each: u32, first: u32, count: usize| {
            &self.lists[(start + words_each * first) as usize..][..words_each as usize * count]
        };
        let (header, seen) = part(0, layout::list_words(batch) as u32, view as u32, 1).split_at(HEADER_WORDS as usize);
        let header: Header = cast_slice(header)[0];
        let visible = match batch.visible {
            NONE => &[],
            start => part(start, VISIBLE_WORDS, views[view].first_candidate, task.slots as usize),
        };
        ViewResults {
            header,
            seen: cast_slice(seen),
            findings: cast_slice(part(batch.findings, FINDING_WORDS, members[view].first_probe, task.targets.len())),
            visible: cast_slice(visible),
            images: std::array::from_fn(|index| {
                let words = planes[index].words_per_view;
                &self.images[index][view * words..][..words]
            }),
        }
    }
}

/// One view's part of a readback. The header says how much of `seen` and of `visible` is filled.
struct ViewResults<'a> {
    header: Header,
    seen: &'a [Seen],
    findings: &'a [Finding],
    visible: &'a [[u32; VISIBLE_WORDS as usize]],
    images: [&'a [u32]; 6],
}

impl ViewResults<'_> {
    /// Whether every stage has left its mark. A probe's mark is its rank.
    fn is_complete(&self, batch: &Batch) -> bool {
        let surveyed = if batch.contrast != 0 { vision::SURVEYED } else { 0 };
        let ranked = if batch.slot != NONE { vision::RANKED } else { 0 };
        self.header.marks == vision::CULLED | surveyed | ranked && self.findings.iter().all(|finding| finding.rank > 0)
    }

    fn copy(&self, batch: &Batch, pass: &Pass, task: &ViewTask, mut canvas: Canvas<'_>) {
        let lists = &mut *canvas.lists;
        lists.clear();
        lists.findings.extend_from_slice(self.findings);
        let visible = self.visible.iter().take(self.header.visible as usize);
        lists.visible.extend(visible.map(|&[id, pixels]| Visible { id, pixels }));
        history::describe(pass, task, &self.seen[..self.header.sightings as usize], lists);
        if self.images.iter().any(|image| !image.is_empty()) {
            paint(batch, self.images, &mut canvas);
        }
    }
}

fn paint(batch: &Batch, images: [&[u32]; 6], canvas: &mut Canvas<'_>) {
    let [color, depth, id, normals, motion, saliency] = images;
    for (pixel, word) in canvas.color.iter_mut().zip(color) {
        let [red, green, blue, _] = word.to_le_bytes();
        *pixel = [red, green, blue];
    }
    canvas.depth.copy_from_slice(cast_slice(depth));
    canvas.id.copy_from_slice(id);
    canvas.normals.copy_from_slice(cast_slice(normals));
    canvas.motion.copy_from_slice(cast_slice(motion));
    if batch.ava != 0 || saliency.is_empty() {
        canvas.saliency.copy_from_slice(cast_slice(saliency));
    } else {
        resample::stretch(cast_slice(saliency), batch.size[0] as usize, canvas.saliency);
    }
}
