//! Cutting a group of views into chunks that fit wgpu's default limits, and the work that one submission may have.

use super::layout::{self, WORD};
use crate::lens;
use crate::pass::{CameraGroup, Load, Pass};
use crate::scene::Scene;
use mindseye_shaders::MAX_BINDING_BYTES;
use mindseye_shaders::vision::{CANDIDATE_BYTES, FINDING_WORDS, PROBE_RAYS, VISIBLE_WORDS};
use std::ops::Range;

/// wgpu's default limit on workgroups along one axis.
pub const MAX_WORKGROUPS: usize = 65_535;
/// Images come back in chunks of about this size, so that the host unpacks one while the device computes the next.
pub const READBACK_BYTES: usize = 16 << 20;

/// Rough counts of instructions, which need only be in proportion. A ray's work is taken to double with `DOUBLING_SLOTS`.
const SLOT_OPERATIONS: u64 = 400;
const RAY_OPERATIONS: u64 = 600;
const MESH_RAY_OPERATIONS: u64 = 5000;
const MATERIAL_OPERATIONS: u64 = 2500;
/// For each slot that a shadow ray is tested against.
const CASTER_OPERATIONS: u64 = 100;
const CELL_OPERATIONS: u64 = 380;
const DOUBLING_SLOTS: u64 = 256;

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
    operations: u64,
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
        operations: u64::MAX,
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
            operations: self.operations.checked_sub(needed.operations)?,
        })
    }
}

/// The tasks of one chunk, as indices into its group. It starts and ends with one that is not skipped.
pub struct Cut {
    pub tasks: Range<usize>,
    pub operations: u64,
}

#[derive(Default)]
pub struct Split {
    pub cuts: Vec<Cut>,
    /// The tasks that do not fit even alone. They lie between cuts.
    pub too_large: Vec<usize>,
}

/// `reads_back` says whether images go to the host. A chunk has at most the `allowance` of operations, or else one view.
pub fn split(scene: &Scene, pass: &Pass, group: &CameraGroup, reads_back: bool, allowance: u64) -> Split {
    let (batch, plane_words) = layout::batch(scene, pass, &group.optics, 1);
    let images = layout::wanted_planes(&pass.request, &batch);
    let image_words: usize = images.iter().filter(|_| reads_back).map(|plane| plane.words_per_view).sum();
    let cells = if batch.contrast != 0 { pass.request.grid().cells() as u64 } else { 0 };
    let per_ray = if scene.meshes.is_empty() { RAY_OPERATIONS } else { MESH_RAY_OPERATIONS };
    let camera = &group.optics.camera;
    let per_ray = per_ray + if scene.is_plain() && lens::is_plain(camera) { 0 } else { MATERIAL_OPERATIONS };
    let per_caster = if scene.palette.has_shadows { CASTER_OPERATIONS } else { 0 };
    let pixel_rays = layout::pixels(&batch) as u64 * u64::from(camera.samples.pow(2) | 1);
    let empty = Room { operations: allowance, ..Room::OF_A_CHUNK };
    let mut split = Split::default();
    // What the last chunk has left, if it is still open.
    let mut room = None;
    for (index, Load { slots, probes }) in group.loads.iter().enumerate().filter_map(|(at, load)| Some((at, (*load)?)))
    {
        let rays = pixel_rays + u64::from(PROBE_RAYS) * u64::from(probes);
        let operations = rays * per_ray * (DOUBLING_SLOTS + u64::from(slots)) / DOUBLING_SLOTS
            + u64::from(slots) * (SLOT_OPERATIONS + rays * per_caster)
            + cells * CELL_OPERATIONS
            + u64::from(pass.request.needs_network()) * super::network::OPERATIONS as u64;
        let result_words = layout::list_words(&batch) + (FINDING_WORDS * probes + VISIBLE_WORDS * slots) as usize;
        let needed = Room {
            plane_bytes: WORD * plane_words,
            candidate_bytes: CANDIDATE_BYTES * slots as usize,
            table_bytes: WORD * layout::table_words(slots as usize),
            result_bytes: WORD * result_words,
            // These two are only aims, so a view that exceeds one is a chunk by itself.
            image_bytes: (WORD * image_words).min(READBACK_BYTES),
            operations: operations.min(allowance),
            views: 1,
            probes: probes as usize,
        };
        room = room.and_then(|room: Room| room.checked_sub(needed));
        if let Some(cut) = split.cuts.last_mut().filter(|_| room.is_some()) {
            cut.tasks.end = index + 1;
            cut.operations += operations;
            continue;
        }
        room = empty.checked_sub(needed);
        match room {
            Some(_) => split.cuts.push(Cut { tasks: index..index + 1, operations }),
            None => split.too_large.push(index),
        }
    }
    split
}
