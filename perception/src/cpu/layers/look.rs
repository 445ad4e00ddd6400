//! What all rays of a view share.

use crate::cpu::cull::Candidate;
use crate::cpu::view::View;
use crate::request::Outputs;
use crate::scene::UNBOUNDED;
use glam::Vec3A;
use mindseye_shaders::vision::{self, Ambience, Source};

pub struct Look<'a> {
    pub view: &'a View<'a>,
    pub lights: &'a Lights,
    pub candidates: &'a [Candidate],
    /// Rays along each side of a pixel.
    pub samples: u32,
    /// The id of the body that a probe asks about, or 0.
    pub sought: u32,
}

/// An entity that may cast a shadow, with a ball around it in the eye's frame.
pub struct Caster {
    pub record: u32,
    pub centre: Vec3A,
    pub radius: f32,
}

/// A view's light, in the eye's frame.
#[derive(Default)]
pub struct Lights {
    /// False where no output depends on colours.
    pub are_needed: bool,
    pub ambience: Ambience,
    pub sources: Vec<Source>,
    pub casters: Vec<Caster>,
}

impl Lights {
    pub fn update(&mut self, view: &View<'_>) {
        let palette = &view.scene.palette;
        let direction_in_view = |direction: [f32; 3]| view.to_world.mul_transpose_vec3a(direction.into());
        let point_in_view = |point: [f32; 3]| view.to_world.mul_transpose_vec3a(Vec3A::from(point) - view.position);
        self.are_needed = view.request.wants(Outputs::COLOR) || view.request.needs_saliency();
        self.ambience = palette.ambiences[view.lighting as usize];
        self.sources.clear();
        self.sources.extend(palette.sources_of(view.lighting));
        for source in self.sources.iter_mut().filter(|source| source.flags & vision::HEADLIGHT == 0) {
            source.position = point_in_view(source.position).into();
            source.direction = direction_in_view(source.direction).into();
        }
        self.casters.clear();
        if !(self.are_needed && palette.daylights[view.lighting as usize].has_shadows) {
            return;
        }
        for slot in view.spans.iter().flat_map(|&[start, end]| start..end) {
            let index = view.scene.index.order[slot as usize];
            let record = &view.scene.records[index as usize];
            if record.flags & (vision::HIDDEN | vision::CASTS_NO_SHADOW) == 0 {
                let radius = (Vec3A::from(record.bounds).length() + record.rounding).min(UNBOUNDED);
                self.casters.push(Caster { record: index, centre: point_in_view(record.centre), radius });
            }
        }
    }
}
