//! Where a chunk's views lie in the device's buffers.

use crate::lens::{self, Optics};
use crate::pass::Pass;
use crate::request::{Model, Outputs, Request};
use crate::scene::Scene;
use mindseye_shaders::vision::{BANDS, Batch, HEADER_WORDS, NONE, SEEN_WORDS, TALLY_WORDS};
use mindseye_world::layout::pack;
use std::ops::Range;

/// The bytes of a word. Planes, tables and results are addressed in words.
pub const WORD: usize = size_of::<u32>();

/// The settings of a chunk of `views` views, and the words of `planes` that it needs.
pub fn batch(scene: &Scene, pass: &Pass, optics: &Optics, views: usize) -> (Batch, usize) {
    let request = &pass.request;
    let camera = optics.camera;
    let light = &scene.palette.daylights[0].light;
    let mut batch = Batch {
        towards_sun: light.towards_sun,
        sun: light.sun,
        size: [camera.width, camera.height],
        pixel_size: optics.pixel_size.into(),
        near: camera.near,
        far: camera.far,
        centre: optics.centre.into(),
        projection: optics.projection as u32,
        margin: pass.margin(optics),
        samples: camera.samples,
        shadows: scene.palette.has_shadows.into(),
        ambient: light.ambient,
        extinction: light.extinction,
        sky: pack(light.sky),
        fog_color: pack(light.fog_color),
        ava: (request.model == Model::Ava).into(),
        contrast: request.needs_contrast().into(),
        threshold: request.threshold,
        max_sightings: request.sightings_to_find() as u32,
        reach: optics.reach(),
        // The sum over sixteen pixels then stays within an i32.
        units_per_metre: (1 << 26) as f32 / optics.reach(),
        ..Batch::empty()
    };
    let is_pooled = !lens::has_a_pixel_per_cell(&camera, request.grid());
    let plane_words = place_planes(&mut batch, request, is_pooled, scene.anything_changes(), views);
    (batch, plane_words)
}

/// Lays the planes that a request needs end to end. Gives the words that they take.
fn place_planes(batch: &mut Batch, request: &Request, is_pooled: bool, anything_moves: bool, views: usize) -> usize {
    let mut words = 0;
    let mut plane = |is_needed: bool, words_per_view: usize| {
        if !is_needed {
            return NONE;
        }
        let start = words as u32;
        words += words_per_view * views;
        start
    };
    let pixels = pixels(batch);
    let contrast = request.needs_contrast();
    let grid = request.grid();

    let wants_map = request.wants(Outputs::SALIENCY);

    // These two are read four words at a time, so they come first, where that is aligned.
    let is_learned = request.needs_network();
    batch.network = plane(is_learned, super::network::words());
    batch.response = match request.model {
        Model::Ava => plane(request.needs_saliency(), pixels),
        _ => plane(contrast && (is_pooled || wants_map || is_learned), grid.cells()),
    };
    batch.color = plane(request.needs_saliency() || request.wants(Outputs::COLOR), pixels);
    batch.shift = plane(contrast && anything_moves, pixels);
    batch.depth = plane(request.needs_tallies() || request.wants(Outputs::DEPTH), pixels);
    batch.id = plane(request.wants(Outputs::ID), pixels);
    batch.slot = plane(request.needs_tallies(), pixels);
    batch.normal = plane(request.wants(Outputs::NORMALS), 3 * pixels);
    batch.flow = plane(request.wants(Outputs::MOTION), 2 * pixels);
    batch.previous = plane(request.keeps_frames(), pixels);
    batch.cell_color = if is_pooled { plane(contrast, grid.cells()) } else { batch.color };
    batch.cell_shift = if is_pooled { plane(batch.shift != NONE, grid.cells()) } else { batch.shift };
    batch.map = match request.model {
        Model::Ava => batch.response,
        _ => plane(wants_map || is_learned, grid.cells()),
    };
    batch.context = plane(contrast && !is_learned && (is_pooled || request.has_targets()), grid.context_words());
    words
}

/// The pixels of one view.
pub fn pixels(batch: &Batch) -> usize {
    (batch.size[0] * batch.size[1]) as usize
}

/// A part of a buffer that has the same number of words for each view.
#[derive(Clone, Copy, Default)]
pub struct Plane {
    pub start: usize,
    pub words_per_view: usize,
}

impl Plane {
    pub fn words(self, views: usize) -> Range<usize> {
        self.start..self.start + views * self.words_per_view
    }
}

/// The images that go to the host: colour, depth, id, normals, motion and saliency. Those not wanted are empty.
pub fn wanted_planes(request: &Request, batch: &Batch) -> [Plane; 6] {
    let plane = |is_wanted: bool, start: u32, words_per_view: usize| {
        if is_wanted { Plane { start: start as usize, words_per_view } } else { Plane::default() }
    };
    let pixels = pixels(batch);
    [
        plane(request.wants(Outputs::COLOR), batch.color, pixels),
        plane(request.wants(Outputs::DEPTH), batch.depth, pixels),
        plane(request.wants(Outputs::ID), batch.id, pixels),
        plane(request.wants(Outputs::NORMALS), batch.normal, 3 * pixels),
        plane(request.wants(Outputs::MOTION), batch.flow, 2 * pixels),
        plane(
            request.wants(Outputs::SALIENCY),
            batch.map,
            if batch.ava == 0 { request.grid().cells() } else { pixels },
        ),
    ]
}

/// The words of a view's table, if all its slots became candidates: their number, the bands' masks, and the tallies.
pub fn table_words(slots: usize) -> usize {
    1 + 2 * BANDS as usize * slots.div_ceil(32) + slots * TALLY_WORDS as usize
}

/// The words of a view's header and sightings.
pub fn list_words(batch: &Batch) -> usize {
    (HEADER_WORDS + SEEN_WORDS * batch.max_sightings) as usize
}
