//! The things that moving ones run into.

use crate::outline::{Outline, Prism, Span};
use crate::solid::Solid;
use crate::solid_mesh::PlacedMesh;
use glam::{Vec2, Vec3A, Vec3Swizzles};
use mindseye_world::{Disc, Grid};
use smallvec::SmallVec;

/// Solids, indexed by place.
#[derive(Default)]
pub struct Obstacles {
    /// These three are by slot.
    solids: Vec<Solid>,
    bounds: Vec<Bounds>,
    prisms: Vec<Prism>,
    grid: Grid,
    /// Solid meshes, of which there are few. Walkers know nothing of them.
    pub meshes: Vec<PlacedMesh>,
}

/// The box around a solid.
#[derive(Clone, Copy)]
struct Bounds {
    centre: Vec3A,
    half: Vec3A,
}

impl Obstacles {
    /// Replaces all solids.
    pub fn rebuild(&mut self, solids: impl IntoIterator<Item = Solid>) {
        let solids: Vec<Solid> = solids.into_iter().collect();
        let disc =
            |solid: &Solid| Disc { centre: solid.centre.xz(), radius: solid.reach().xz().max_element(), world: 0 };
        self.grid.rebuild(&solids.iter().map(disc).collect::<Vec<_>>());
        self.solids = self.grid.order().iter().map(|index| solids[*index as usize]).collect();
        self.bounds = self.solids.iter().map(|solid| Bounds { centre: solid.centre, half: solid.reach() }).collect();
        self.prisms = self.solids.iter().map(Prism::new).collect();
    }

    /// Visits the slots of the solids whose bounds come within `reach` of a point, along each axis.
    #[inline]
    fn slots_around(&self, point: Vec3A, reach: Vec3A, mut visit: impl FnMut(usize)) {
        if self.solids.is_empty() {
            return;
        }
        self.grid.spans(0, (point - reach).xz(), (point + reach).xz(), |span| {
            let span = span.start as usize..span.end as usize;
            for (slot, bounds) in span.clone().zip(&self.bounds[span]) {
                if (bounds.centre - point).abs().cmple(bounds.half + reach).all() {
                    visit(slot);
                }
            }
        });
    }

    /// Whether none stands between two points.
    pub fn is_clear(&self, from: Vec3A, to: Vec3A) -> bool {
        !self.around(from.midpoint(to), from.distance(to) / 2.0).any(|solid| solid.hides(from, to))
            && !self.meshes.iter().any(|mesh| mesh.hides(from, to))
    }

    /// The solids whose bounds come within `radius` of a point along every axis.
    pub fn around(&self, point: Vec3A, radius: f32) -> impl Iterator<Item = &Solid> + Clone {
        let mut near = SmallVec::<[&Solid; 8]>::new();
        self.slots_around(point, Vec3A::splat(radius), |slot| near.push(&self.solids[slot]));
        near.into_iter()
    }

    /// Visits the outlines, within a span of heights, of the solids whose bounds come within `radius` of an X and Z.
    #[inline]
    pub(crate) fn outlines(&self, point: Vec2, radius: f32, span: Span, mut visit: impl FnMut(Outline)) {
        self.slots_around(Vec3A::new(point.x, 0.0, point.y), Vec3A::new(radius, f32::INFINITY, radius), |slot| {
            if let Some(outline) = self.prisms[slot].within(span) {
                visit(outline);
            }
        });
    }
}
