//! What one material of one entity looks like where rays have met it.

use super::chart::{Chart, Mapping};
use super::light::{Lit, shine_on};
use super::look::Look;
use super::spot::MeshSpot;
use super::texture::{self, Rgba};
use crate::cpu::beam::{self, Beam};
use crate::cpu::hits::Hits;
use crate::cpu::intersect::Placed;
use crate::cpu::shade::entity_color;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, Mask, Vectors, Words, rgb};
use mindseye_shaders::vision::{self, Finish, NONE, Record};
use mindseye_world::{MeshLayout, Texture, TextureLayout};

const PER_BYTE: Vec3A = Vec3A::splat(1.0 / 255.0);

/// Some lanes may have met something else. What is found for those means nothing.
pub struct Meeting<'a, S: Simd> {
    pub placed: &'a Placed<'a>,
    pub beam: &'a Beam<S>,
    pub hits: Hits<S>,
    pub triangle: Words<S>,
    pub shadows: Words<S>,
}

pub struct Layer<S: Simd> {
    /// From 0 to 255.
    pub color: Vectors<S>,
    pub opacity: Floats<S>,
    /// In the eye's frame.
    pub normal: Vectors<S>,
    pub flicker: f32,
    /// That of each triangle; 0 for a primitive.
    pub rank: Words<S>,
    /// Whether it is opaque enough for the pixel to have its id and depth.
    pub is_solid: Mask<S>,
}

struct Surface<'a, S: Simd> {
    meeting: &'a Meeting<'a, S>,
    finish: Finish,
    /// In the eye's frame.
    in_view: Vectors<S>,
    /// These two are in the shape's. The normal is a unit, and faces the ray.
    point: Vectors<S>,
    flat_normal: Vectors<S>,
    on_mesh: Option<&'a MeshSpot<S>>,
}

/// An entity's own finish takes the place of its part's, whose textures stay if it has none.
fn finish_of(look: &Look<'_>, record: &Record, part: Option<u32>) -> Finish {
    let palette = &look.view.scene.palette;
    let of_part =
        palette.finishes[part.map_or(0, |part| palette.first_finishes[record.detail as usize] + part) as usize];
    match record.flags >> vision::FINISH_SHIFT {
        0 => of_part,
        own => {
            let own = palette.finishes[own as usize];
            Finish { texture: if own.texture == NONE { of_part.texture } else { own.texture }, ..own }
        }
    }
}

#[simd]
pub fn layer_of<S: Simd>(simd: S, look: &Look<'_>, meeting: &Meeting<'_, S>) -> Layer<S> {
    let scene = look.view.scene;
    let placed = meeting.placed;
    let record = placed.record;
    let in_view = meeting.beam.at(meeting.hits.depth);
    let point = placed.in_shape(simd, in_view);
    let flat_normal = meeting.hits.normal.normalized();
    let mut color = entity_color(simd, placed, point, flat_normal);
    let mut opacity = Floats::splat(simd, 1.0);
    let mut part = None;
    let mesh_spot;
    let mut on_mesh = None;
    if record.shape == vision::MESH {
        let mesh = scene.meshes[record.detail as usize].layout();
        mesh_spot = MeshSpot::new(simd, &mesh, meeting.triangle, point);
        let blend = mesh_spot.color(simd);
        color = color.times(blend.color).scaled(PER_BYTE);
        opacity = blend.alpha / 255.0;
        part = (!mesh.shadings.is_empty()).then_some(mesh_spot.shading.material);
        on_mesh = Some(&mesh_spot);
    }
    let finish = finish_of(look, record, part);
    let surface = Surface { meeting, finish, in_view, point, flat_normal, on_mesh };

    let textures = &scene.palette.textures;
    let mut tint = Rgba::grey(simd, 255.0);
    if let Some(texture) =
        textures.get(finish.texture as usize).filter(|it| look.lights.are_needed || !it.layout().is_opaque)
    {
        tint = sample(simd, look, &surface, texture);
    }
    opacity = opacity * tint.alpha * (finish.opacity / 255.0);
    let is_solid = opacity.simd_ge(finish.cutoff) & opacity.simd_gt(0.0);
    if finish.flags & vision::CUT_OUT != 0 {
        opacity = is_solid.select(Floats::splat(simd, 1.0), Floats::splat(simd, 0.0));
    }
    let normal = surface.normal(simd, None);
    if look.lights.are_needed {
        let mut emission = Vectors::splat(simd, rgb(finish.emission));
        if let Some(texture) = textures.get(finish.emission_texture as usize) {
            emission = emission.times(sample(simd, look, &surface, texture).color).scaled(PER_BYTE);
        }
        color = surface.lit_color(simd, look, normal, color, tint.color.scaled(PER_BYTE)) + emission;
    }
    let rank = on_mesh.map_or(Words::splat(simd, 0), |spot| spot.rank);
    Layer { color, opacity, normal, flicker: finish.flicker, rank, is_solid }
}

#[simd]
fn sample<S: Simd>(simd: S, look: &Look<'_>, surface: &Surface<'_, S>, texture: &Texture) -> Rgba<S> {
    let Meeting { placed, beam, hits, .. } = surface.meeting;
    let finish = &surface.finish;
    let mapping = Mapping { is_cube: texture.layout().is_cube, is_projected: finish.flags & vision::PROJECTED != 0 };
    let mut chart = match surface.on_mesh {
        Some(spot) if spot.shading.has_uvs != 0 && !mapping.is_cube && !mapping.is_projected => spot.chart(simd),
        on_mesh => {
            let centre = |_| look.view.scene.meshes[placed.record.detail as usize].layout().centre.as_vec3().into();
            let point = surface.point + Vectors::splat(simd, on_mesh.map_or(Vec3A::ZERO, centre));
            Chart::of_shape(simd, placed, point, surface.flat_normal, mapping)
        }
    };
    for axis in (0..2).filter(|_| !mapping.is_cube) {
        chart.uv[axis] = chart.uv[axis].mul_add(finish.repeat[axis], finish.offset[axis]);
        chart.gradients[axis] = chart.gradients[axis].scaled(Vec3A::splat(finish.repeat[axis]));
    }
    if !mapping.is_cube {
        chart.face = Words::splat(simd, 0);
    }
    // The next pixels' rays meet the surface's tangent plane there.
    let ray = beam.direction.turned(&placed.to_shape);
    let along_ray = ray * surface.flat_normal.dot(ray).min(-1e-12).recip();
    let spread = beam::spread_at(simd, look.view.optics, hits.depth) / look.samples as f32;
    let mut steps = [beam.right, beam.down];
    for step in &mut steps {
        *step = step.turned(&placed.to_shape) * spread;
        *step = *step - along_ray * surface.flat_normal.dot(*step);
    }
    texture::sample(simd, texture, &chart, &steps)
}

impl<S: Simd> Surface<'_, S> {
    /// In the eye's frame: at a corner of each triangle, or else where the rays have met it.
    #[inline(always)]
    fn normal(&self, simd: S, corner: Option<usize>) -> Vectors<S> {
        let normal = match self.on_mesh {
            Some(spot) => spot.normal(simd, corner, self.flat_normal),
            None => self.flat_normal,
        };
        normal.turned_back(&self.meeting.placed.to_shape).normalized()
    }

    /// A colour from 0 to 255 in the light, times a `tint` from 0 to 1.
    #[inline(always)]
    fn lit_color(
        &self,
        simd: S,
        look: &Look<'_>,
        normal: Vectors<S>,
        color: Vectors<S>,
        tint: Vectors<S>,
    ) -> Vectors<S> {
        let Self { meeting, finish, .. } = self;
        let placed = meeting.placed;
        let glow = placed.record.glow + finish.glow;
        let fixed = if finish.flags & vision::UNLIT != 0 { 1.0 } else { placed.record.light };
        if fixed >= 0.0 {
            return color.times(tint).scaled(Vec3A::splat(fixed + glow));
        }
        let is_fixed_pipeline = look.lights.ambience.fixed_pipeline != 0;
        let mut lits = [Lit::new(simd, look, self.in_view, normal); 3];
        let mut shares: &[Floats<S>] = &[Floats::splat(simd, 1.0)];
        if let Some(spot) = self.on_mesh.filter(|_| is_fixed_pipeline) {
            for (corner, lit) in lits.iter_mut().enumerate() {
                // The rows of `to_shape` are at right angles, and have the scale's reciprocals as their lengths.
                let to_corner = (spot.corners[corner] - self.point).scaled(placed.scale * placed.scale);
                let point = self.in_view + to_corner.turned_back(&placed.to_shape);
                *lit = Lit::new(simd, look, point, self.normal(simd, Some(corner)));
            }
            shine_on(simd, look, &mut lits, finish, meeting.shadows);
            shares = &spot.weights;
        } else {
            shine_on(simd, look, std::array::from_mut(&mut lits[0]), finish, meeting.shadows);
        }
        let mut sum = Vectors::splat(simd, Vec3A::ZERO);
        for (lit, share) in lits.iter().zip(shares) {
            let matt = color.times(lit.diffuse + Vectors::splat(simd, Vec3A::splat(glow)));
            let highlight = lit.specular.scaled(Vec3A::splat(255.0 * finish.specular));
            let shown = if is_fixed_pipeline {
                (matt + highlight).clamped(0.0, 255.0).times(tint)
            } else {
                matt.times(tint) + highlight
            };
            sum = shown.mul_add(*share, sum);
        }
        sum
    }
}
