//! The things that moving ones run into.

use crate::outline::{Outline, Prism, Span};
use crate::solid::Solid;
use glam::{Vec2, Vec3A, Vec3Swizzles};
use mindseye_world::{Disc, Grid};
use smallvec::SmallVec;

/// Solids, indexed by place.
#[derive(Default)]
pub struct Obstacles {
    solids: Vec<Solid>,
    /// Half the size of each one's bounds.
    reaches: Vec<Vec3A>,
    prisms: Vec<Prism>,
    grid: Grid,
}

impl Obstacles {
    /// Replaces all of them.
    pub fn rebuild(&mut self, solids: impl IntoIterator<Item = Solid>) {
        self.solids = solids.into_iter().collect();
        self.reaches = self.solids.iter().map(Solid::reach).collect();
        self.prisms = self.solids.iter().map(Prism::new).collect();
        let disc = |(solid, reach): (&Solid, &Vec3A)| Disc {
            centre: solid.centre.xz(),
            radius: reach.xz().max_element(),
            world: 0,
        };
        self.grid.rebuild(&self.solids.iter().zip(&self.reaches).map(disc).collect::<Vec<_>>());
    }

    /// Whether none stands between two points.
    pub fn is_clear(&self, from: Vec3A, to: Vec3A) -> bool {
        !self.around(from.midpoint(to), from.distance(to) / 2.0).any(|solid| solid.hides(from, to))
    }

    /// The solids whose bounds come within `radius` of a point along every axis.
    pub fn around(&self, point: Vec3A, radius: f32) -> impl Iterator<Item = &Solid> + Clone {
        let mut near = SmallVec::<[&Solid; 8]>::new();
        self.grid.near(0, point.xz(), radius, |index| {
            if (self.solids[index].centre - point).abs().cmple(self.reaches[index] + radius).all() {
                near.push(&self.solids[index]);
            }
        });
        near.into_iter()
    }

    /// Visits the outlines, within a span of heights, of the solids whose bounds come within `radius` of an X and Z.
    #[inline]
    pub(crate) fn outlines(&self, point: Vec2, radius: f32, span: Span, mut visit: impl FnMut(Outline)) {
        if self.solids.is_empty() {
            return;
        }
        self.grid.near(0, point, radius, |index| {
            if let Some(outline) = self.prisms[index].within(span)
                && (outline.centre - point).abs().cmple(self.reaches[index].xz() + radius).all()
            {
                visit(outline);
            }
        });
    }
}
