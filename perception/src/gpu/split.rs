//! Cutting a group of views into chunks that fit wgpu's default limits.

use super::layout::{self, WORD};
use crate::pass::{CameraGroup, Pass};
use crate::scene::Scene;
use mindseye_shaders::MAX_BINDING_BYTES;
use mindseye_shaders::vision::{CANDIDATE_BYTES, FINDING_WORDS, VISIBLE_WORDS};

/// wgpu's default limit on workgroups along one axis.
const MAX_WORKGROUPS: usize = 65_535;
/// Images come back in chunks of about this size, so that the host unpacks one while the device computes the next.
const READBACK_BYTES: usize = 16 << 20;

/// An amount of each thing that a chunk can run out of.
#[derive(Clone, Copy)]
struct Room {
    plane_bytes: usize,
    candidate_bytes: usize,
    table_bytes: usize,
    result_bytes: usize,
    image_bytes: usize,
    views: usize,
    probes: usize,
}

impl Room {
    const OF_A_CHUNK: Self = Self {
        plane_bytes: MAX_BINDING_BYTES,
        candidate_bytes: MAX_BINDING_BYTES,
        table_bytes: MAX_BINDING_BYTES,
        result_bytes: MAX_BINDING_BYTES,
        image_bytes: READBACK_BYTES,
        views: MAX_WORKGROUPS,
        probes: MAX_WORKGROUPS,
    };

    /// What is left after `needed`, if that fits.
    fn checked_sub(self, needed: Self) -> Option<Self> {
        Some(Self {
            plane_bytes: self.plane_bytes.checked_sub(needed.plane_bytes)?,
            candidate_bytes: self.candidate_bytes.checked_sub(needed.candidate_bytes)?,
            table_bytes: self.table_bytes.checked_sub(needed.table_bytes)?,
            result_bytes: self.result_bytes.checked_sub(needed.result_bytes)?,
            image_bytes: self.image_bytes.checked_sub(needed.image_bytes)?,
            views: self.views.checked_sub(needed.views)?,
            probes: self.probes.checked_sub(needed.probes)?,
        })
    }
}

/// A group's tasks, as indices into it. Those that are skipped appear nowhere.
#[derive(Default)]
pub struct Split {
    pub chunks: Vec<Vec<usize>>,
    /// Those that do not fit even alone.
    pub too_large: Vec<usize>,
}

pub fn split(scene: &Scene, pass: &Pass, group: &CameraGroup) -> Split {
    let (batch, plane_words) = layout::batch(scene, pass, &group.optics, 1);
    let image_words: usize =
        layout::wanted_planes(&pass.request, &batch).iter().map(|plane| plane.words_per_view).sum();
    let mut split = Split::default();
    let mut room = Room::OF_A_CHUNK;
    for (index, task) in group.tasks.iter().enumerate().filter(|(_, task)| !task.skipped) {
        let probes = task.targets.len();
        let result_words =
            layout::list_words(&batch) + FINDING_WORDS as usize * probes + VISIBLE_WORDS as usize * task.slots;
        let needed = Room {
            plane_bytes: WORD * plane_words,
            candidate_bytes: CANDIDATE_BYTES * task.slots,
            table_bytes: WORD * layout::table_words(task.slots),
            result_bytes: WORD * result_words,
            // That size is only an aim, so a larger image is a chunk by itself.
            image_bytes: (WORD * image_words).min(READBACK_BYTES),
            views: 1,
            probes,
        };
        if let Some(chunk) = split.chunks.last_mut()
            && let Some(rest) = room.checked_sub(needed)
        {
            chunk.push(index);
            room = rest;
        } else if let Some(rest) = Room::OF_A_CHUNK.checked_sub(needed) {
            split.chunks.push(vec![index]);
            room = rest;
        } else {
            split.too_large.push(index);
        }
    }
    split
}
