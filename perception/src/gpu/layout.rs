//! Where a chunk's views lie in the device's buffers, and how many of them fit.

use super::buffers::empty_batch;
use crate::lens::Optics;
use crate::plan::{Plan, Sight};
use crate::resample::{CELLS, SIDE};
use crate::scene::Scene;
use crate::{Model, Outputs};
use mindseye_shaders::MAX_BINDING_BYTES;
use mindseye_shaders::vision::{BANDS, Batch, CANDIDATE_BYTES, CONTEXT_WORDS, HEADER_WORDS, NONE, TALLY_WORDS};
use mindseye_world::layout::pack;

/// wgpu's default limit on workgroups along one axis.
const MOST_WORKGROUPS: usize = 65_535;
/// Images come back in chunks of about this size, so that the host unpacks one while the device computes the next.
const READBACK_BYTES: usize = 16 << 20;

/// The settings of a chunk of `views` views, and the words of `planes` that it needs.
pub fn batch(scene: &Scene, plan: &Plan, optics: &Optics, views: usize) -> (Batch, usize) {
    let (request, camera, light) = (&plan.request, optics.camera, &scene.light);
    let (pixels, mut words) = (camera.pixels(), 0);
    let mut plane = |needed: bool, words_per_view: usize| {
        let start = words as u32;
        words += usize::from(needed) * words_per_view * views;
        if needed { start } else { NONE }
    };
    let (salient, ava) = (request.needs_saliency(), request.model == Model::Ava);
    let (contrast, pooled) = (salient && !ava, [camera.width, camera.height] != [SIDE as u32; 2]);
    let color = plane(salient || request.wants(Outputs::COLOR), pixels);
    let shift = plane(contrast && scene.anything_moves, pixels);
    let response =
        plane(salient && (ava || pooled || request.wants(Outputs::SALIENCY)), if ava { pixels } else { CELLS });
    let batch = Batch {
        towards_sun: light.towards_sun,
        sun: light.sun,
        size: [camera.width, camera.height],
        pixel_size: optics.pixel_size.into(),
        near: camera.near,
        far: camera.far,
        panoramic: optics.panoramic.into(),
        margin: plan.margin(),
        ambient: light.ambient,
        extinction: light.extinction,
        sky: pack(light.sky),
        fog_color: pack(light.fog_color),
        color,
        depth: plane(request.needs_tallies() || request.wants(Outputs::DEPTH), pixels),
        id: plane(request.wants(Outputs::ID), pixels),
        slot: plane(request.needs_tallies(), pixels),
        shift,
        normal: plane(request.wants(Outputs::NORMALS), 3 * pixels),
        flow: plane(request.wants(Outputs::MOTION), 2 * pixels),
        previous: plane(request.keeps_frames(), pixels),
        cell_color: if pooled { plane(contrast, CELLS) } else { color },
        cell_shift: if pooled { plane(shift != NONE, CELLS) } else { shift },
        response,
        map: if ava { response } else { plane(request.wants(Outputs::SALIENCY), CELLS) },
        context: plane(contrast && (pooled || request.has_targets()), CONTEXT_WORDS as usize),
        ava: ava.into(),
        threshold: request.threshold,
        most_sightings: request.sightings_to_find() as u32,
        contrast: contrast.into(),
        reach: optics.reach(),
        // The sum over sixteen pixels then stays within an i32.
        units_per_metre: (1 << 26) as f32 / optics.reach(),
        ..empty_batch()
    };
    (batch, words)
}

/// The planes that come back, in order: where each starts, and its words per view.
pub fn wanted_planes(plan: &Plan, batch: &Batch) -> [(u32, usize); 6] {
    let (request, pixels) = (&plan.request, (batch.size[0] * batch.size[1]) as usize);
    [
        (batch.color, pixels, request.wants(Outputs::COLOR) || request.keeps_frames()),
        (batch.depth, pixels, request.wants(Outputs::DEPTH)),
        (batch.id, pixels, request.wants(Outputs::ID)),
        (batch.normal, 3 * pixels, request.wants(Outputs::NORMALS)),
        (batch.flow, 2 * pixels, request.wants(Outputs::MOTION)),
        (batch.map, if batch.ava == 0 { CELLS } else { pixels }, request.wants(Outputs::SALIENCY)),
    ]
    .map(|(start, words, wanted)| if wanted { (start, words) } else { (0, 0) })
}

/// The words of a view's table, if all its slots became candidates.
pub fn table_words(slots: usize) -> usize {
    1 + 2 * BANDS as usize * slots.div_ceil(32) + slots * TALLY_WORDS as usize
}

/// The words of a view's header and sightings.
pub fn header_words(plan: &Plan) -> usize {
    HEADER_WORDS as usize + 8 * plan.request.sightings_to_find()
}

/// Cuts a group's sights into chunks that fit the default limits, and lists those that do not fit even alone.
pub fn chunks(scene: &Scene, plan: &Plan, optics: &Optics, sights: &[Sight]) -> (Vec<Vec<usize>>, Vec<usize>) {
    let (one, plane_words) = batch(scene, plan, optics, 1);
    let image_bytes = 4 * wanted_planes(plan, &one).iter().map(|(_, words)| words).sum::<usize>();
    let limits = [
        MAX_BINDING_BYTES,
        MAX_BINDING_BYTES,
        MAX_BINDING_BYTES,
        MAX_BINDING_BYTES,
        MOST_WORKGROUPS,
        MOST_WORKGROUPS,
        READBACK_BYTES,
    ];
    let (mut chunks, mut too_large, mut room) = (Vec::<Vec<usize>>::new(), Vec::new(), [0; 7]);
    for (index, sight) in sights.iter().enumerate().filter(|(_, sight)| !sight.skipped) {
        let result_bytes = 4 * (header_words(plan) + 4 * sight.aims.len() + 2 * sight.slots);
        let needs = [
            4 * plane_words,
            CANDIDATE_BYTES * sight.slots,
            4 * table_words(sight.slots),
            result_bytes,
            1,
            sight.aims.len(),
            image_bytes.min(READBACK_BYTES),
        ];
        let fits = |room: &[usize; 7]| needs.iter().zip(room).all(|(need, room)| need <= room);
        if !fits(&limits) {
            too_large.push(index);
            continue;
        }
        match chunks.last_mut().filter(|_| fits(&room)) {
            Some(chunk) => chunk.push(index),
            None => {
                chunks.push(vec![index]);
                room = limits;
            }
        }
        room.iter_mut().zip(needs).for_each(|(room, need)| *room -= need);
    }
    (chunks, too_large)
}
