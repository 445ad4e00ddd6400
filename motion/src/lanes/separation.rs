//! [`Solid::separation`] for sixteen places at a time.

use super::solid::{Contacts, contact, local_contact};
use crate::solid::Solid;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use mindseye_shaders::lanes::{Floats, Vectors};

/// One shape at sixteen places.
#[derive(Clone, Copy)]
pub struct Solids<'a, S: Simd> {
    /// Its centre is not used.
    pub shape: &'a Solid,
    /// By lane.
    pub centre: Vectors<S>,
    /// The level directions in which an upright shape faces, if it does not keep its own axes.
    pub facing: Option<Vectors<S>>,
}

/// The way that leads `own` away from `other`, which keeps its axes, and a gap that is never more than the true one.
#[inline(always)]
pub fn separation<S: Simd>(simd: S, own: &Solids<'_, S>, other: &Solids<'_, S>) -> Contacts<S> {
    match own.shape.sum_with(other.shape) {
        Some(sum) => contact(simd, &sum, own.centre - other.centre),
        None => best_bound(simd, own, other),
    }
}

#[simd]
fn best_bound<S: Simd>(simd: S, own: &Solids<'_, S>, other: &Solids<'_, S>) -> Contacts<S> {
    let own = Turned::new(simd, own);
    let other = Turned::new(simd, other);
    let touch = other.contact(simd, own.centre);
    let nearest = touch.normal.mul_add(-touch.distance, own.centre);
    let from_own = own.widest_gap(simd, &other, nearest);
    let from_other = other.widest_gap(simd, &own, own.centre);
    wider(from_own, Contacts { normal: from_other.normal * Floats::splat(simd, -1.0), ..from_other })
}

#[inline(always)]
fn wider<S: Simd>(one: Contacts<S>, other: Contacts<S>) -> Contacts<S> {
    let is_wider = other.distance.simd_gt(one.distance);
    Contacts { distance: one.distance.max(other.distance), normal: other.normal.or_else(is_wider, one.normal) }
}

/// [`Solids`] with axes in each lane.
struct Turned<'a, S: Simd> {
    shape: &'a Solid,
    centre: Vectors<S>,
    axes: [Vectors<S>; 3],
}

impl<'a, S: Simd> Turned<'a, S> {
    #[inline(always)]
    fn new(simd: S, solids: &Solids<'a, S>) -> Self {
        let own = &solids.shape.axes;
        let up = Vectors::splat(simd, own.y_axis);
        let axes = match solids.facing {
            Some(Vectors { x, y, z }) => [Vectors { x: -z, y, z: x }, up, Vectors { x: -x, y, z: -z }],
            None => [Vectors::splat(simd, own.x_axis), up, Vectors::splat(simd, own.z_axis)],
        };
        Self { shape: solids.shape, centre: solids.centre, axes }
    }

    #[inline(always)]
    fn local(&self, direction: Vectors<S>) -> Vectors<S> {
        Vectors { x: direction.dot(self.axes[0]), y: direction.dot(self.axes[1]), z: direction.dot(self.axes[2]) }
    }

    #[inline(always)]
    fn contact(&self, simd: S, point: Vectors<S>) -> Contacts<S> {
        let Contacts { distance, normal } = local_contact(simd, self.shape, self.local(point - self.centre));
        let [x, y, z] = self.axes;
        Contacts { distance, normal: x.mul_add(normal.x, y.mul_add(normal.y, z * normal.z)) }
    }

    #[inline(always)]
    fn support(&self, direction: Vectors<S>) -> Floats<S> {
        let Solid { half, rounding, round, .. } = *self.shape;
        let Vectors { x, y, z } = self.local(direction).abs();
        let sideways = if round { x.mul_add(x, z * z).sqrt() * half.x } else { x.mul_add(half.x, z * half.z) };
        y.mul_add(half.y, sideways + rounding)
    }

    /// The wider of `Solid::beyond_axis` and `Solid::beyond_faces`.
    #[inline(always)]
    fn widest_gap(&self, simd: S, other: &Self, towards: Vectors<S>) -> Contacts<S> {
        let Solid { half, rounding, round, .. } = *self.shape;
        let shift = self.axes[1] * (towards - self.centre).dot(self.axes[1]).max(-half.y).min(half.y);
        let Contacts { distance, normal } = other.contact(simd, self.centre + shift);
        let mut widest = Contacts { distance: distance - shift.dot(normal) - self.support(normal), normal };
        for &index in if round { &[1][..] } else { &[1, 0, 2] } {
            let axis = self.axes[index];
            let along = (self.centre - other.centre).dot(axis);
            let distance = along.abs() - (half[index] + rounding) - other.support(axis);
            widest = wider(widest, Contacts { distance, normal: axis * Floats::splat(simd, 1.0).copysign(along) });
        }
        widest
    }
}
