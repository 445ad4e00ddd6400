//! From the words that a chunk sends back to each eye's lists and images.

use super::layout::{self, Plane};
use crate::looks::{Canvas, Lists, Visible};
use crate::pass::ViewTask;
use crate::resample;
use bytemuck::cast_slice;
use mindseye_shaders::vision::{self, Batch, FINDING_WORDS, Finding, HEADER_WORDS, Header, NONE, Seen, VISIBLE_WORDS};
use mindseye_shaders::{DeviceError, Gpu, Readback};
use rayon::prelude::*;

/// A chunk whose results are on their way to the host.
pub struct InFlight {
    pub group: usize,
    /// Indices into the group's tasks, in rising order.
    pub members: Vec<usize>,
    pub batch: Batch,
    pub result_words: usize,
    /// They follow the results.
    pub planes: [Plane; 6],
    pub readback: Readback,
}

impl InFlight {
    /// Waits for the chunk and fills its canvases. Gives the members that the device cut short.
    pub fn unpack(
        self,
        gpu: &Gpu,
        tasks: &mut [ViewTask],
        canvases: &mut [Canvas<'_>],
    ) -> Result<Vec<usize>, DeviceError> {
        let Self { members, batch, result_words, planes, readback, .. } = self;
        readback.wait(gpu, |words| {
            let mut reader = Reader::new(words, &batch, result_words, planes, members.len());
            gpu.note(|profile| profile.shape_tests += reader.shape_tests());
            let mut cut_short = Vec::new();
            let mut to_paint = Vec::new();
            let mut canvases = canvases.iter_mut().enumerate().skip(members[0]);
            for member in members {
                let (_, canvas) = canvases.find(|(index, _)| *index == member).expect("members are in order");
                let task = &mut tasks[member];
                let view = reader.next_view(task);
                if view.header.marks & vision::CUT_SHORT != 0 {
                    cut_short.push(member);
                    continue;
                }
                if !view.is_complete(&batch) {
                    return Err(DeviceError::Failed(format!("it left the view of eye {} unfinished", task.index)));
                }
                view.copy_lists(canvas.lists);
                if batch.previous != NONE {
                    let [color, ..] = view.images;
                    color.clone_into(&mut task.frame);
                }
                if view.images.iter().any(|image| !image.is_empty()) {
                    to_paint.push((view.images, canvas));
                }
            }
            to_paint.into_par_iter().with_min_len(8).for_each(|(images, canvas)| paint(&batch, images, canvas));
            Ok(cut_short)
        })?
    }
}

/// What is still to be read of each part of a readback.
struct Reader<'a> {
    /// Headers and sightings.
    lists: &'a [u32],
    list_words: usize,
    findings: &'a [u32],
    visible: Option<&'a [u32]>,
    /// Each with its words per view.
    images: [(&'a [u32], usize); 6],
}

impl<'a> Reader<'a> {
    fn new(mut words: &'a [u32], batch: &Batch, result_words: usize, planes: [Plane; 6], views: usize) -> Self {
        let results = take(&mut words, result_words);
        let (lists, findings) = results.split_at(batch.findings as usize);
        Self {
            lists,
            list_words: layout::list_words(batch),
            findings,
            visible: (batch.visible != NONE).then(|| &results[batch.visible as usize..]),
            images: planes.map(|plane| (take(&mut words, views * plane.words_per_view), plane.words_per_view)),
        }
    }

    fn shape_tests(&self) -> u64 {
        self.lists.chunks(self.list_words).map(|list| u64::from(list[vision::HEADER_SHAPE_TESTS as usize])).sum()
    }

    fn next_view(&mut self, task: &ViewTask) -> ViewResults<'a> {
        let (header, seen) = take(&mut self.lists, self.list_words).split_at(HEADER_WORDS as usize);
        let visible = self.visible.as_mut().map(|visible| take(visible, VISIBLE_WORDS as usize * task.slots));
        ViewResults {
            header: cast_slice(header)[0],
            seen: cast_slice(seen),
            findings: cast_slice(take(&mut self.findings, FINDING_WORDS as usize * task.targets.len())),
            visible: cast_slice(visible.unwrap_or_default()),
            images: self.images.each_mut().map(|(image, words)| take(image, *words)),
        }
    }
}

fn take<'a>(words: &mut &'a [u32], count: usize) -> &'a [u32] {
    words.split_off(..count).expect("the readback has what the launch asked for")
}

/// One view's part of a readback. The header says how much of `seen` and of `visible` is filled.
struct ViewResults<'a> {
    header: Header,
    seen: &'a [Seen],
    findings: &'a [Finding],
    visible: &'a [[u32; VISIBLE_WORDS as usize]],
    /// In the order of [`layout::wanted_planes`].
    images: [&'a [u32]; 6],
}

impl ViewResults<'_> {
    /// Whether every stage has left its mark. A probe's mark is its rank.
    fn is_complete(&self, batch: &Batch) -> bool {
        let surveyed = if batch.contrast != 0 { vision::SURVEYED } else { 0 };
        let ranked = if batch.slot != NONE { vision::RANKED } else { 0 };
        self.header.marks == vision::CULLED | surveyed | ranked && self.findings.iter().all(|finding| finding.rank > 0)
    }

    fn copy_lists(&self, lists: &mut Lists) {
        lists.seen.extend_from_slice(&self.seen[..self.header.sightings as usize]);
        lists.findings.extend_from_slice(self.findings);
        let visible = self.visible.iter().take(self.header.visible as usize);
        lists.visible.extend(visible.map(|&[id, pixels]| Visible { id, pixels }));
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
