//! Who sees whom, in sixteen playouts.

use super::worlds::Worlds;
use fearless_simd::{Simd, prelude::*};
use glam::Vec3A;
use mindseye_motion::lanes::{Spotted, direction, hides, meets};
use mindseye_shaders::lanes::{Floats, Mask, Vectors};
use mindseye_shaders::sketch::HEADING_SPEED;

impl<S: Simd> Worlds<'_, S> {
    /// Those of `lanes` in which no obstacle but the two themselves stands between two things.
    #[inline(always)]
    pub fn is_clear(&self, simd: S, mut lanes: Mask<S>, one: usize, other: usize) -> Mask<S> {
        if !lanes.any_true() {
            return lanes;
        }
        let own = [self.sketch.things[one].obstacle, self.sketch.things[other].obstacle];
        let from = self.position_of(simd, one);
        let to = self.position_of(simd, other);
        let min = Vectors { x: from.x.min(to.x), y: from.y.min(to.y), z: from.z.min(to.z) };
        let max = Vectors { x: from.x.max(to.x), y: from.y.max(to.y), z: from.z.max(to.z) };
        for ((number, obstacle), bounds) in (0..).zip(self.sketch.obstacles).zip(self.sketch.obstacle_bounds) {
            if (lanes & meets(bounds, min, max)).any_true() && number != own[0] && number != own[1] {
                lanes &= !hides(simd, obstacle, from, to);
            }
        }
        lanes
    }

    /// The lanes in which something at `offset` from a watcher is within its field of view.
    #[inline(always)]
    pub fn is_in_view(&self, simd: S, watcher: usize, offset: Vectors<S>, min_cosine: f32) -> Mask<S> {
        let [x, z] = self.sketch.things[watcher].facing;
        let (heading, speed) = direction(simd, self.velocity_of(simd, watcher), false);
        let own = heading.or_else(speed.simd_gt(HEADING_SPEED), Vectors::splat(simd, Vec3A::new(x, 0.0, z)));
        let facing = if watcher == 0 { self.facing } else { own };
        facing.dot(offset).simd_ge(direction(simd, offset, false).1 * min_cosine)
    }

    /// The nearest thing that a mover heeds and sees.
    #[inline(always)]
    pub fn spot(&self, simd: S, mover: usize) -> Spotted<S> {
        let layout = self.sketch.layout;
        let watcher = &self.sketch.things[mover];
        let mut spotted = Spotted { offset: Vectors::splat(simd, Vec3A::ZERO), seen: Mask::splat(simd, false) };
        let mut min_squared = Floats::splat(simd, watcher.view_distance * watcher.view_distance);
        for other in layout.members_in([0, layout.heeded]).iter().map(|other| *other as usize) {
            if self.sketch.things[other].groups & watcher.heeds != 0 && other != mover {
                let offset = self.position_of(simd, other) - self.balls[mover].position;
                let squared = offset.dot(offset);
                let nearer = self.is_clear(simd, squared.simd_lt(min_squared), mover, other);
                spotted.offset = offset.or_else(nearer, spotted.offset);
                spotted.seen |= nearer;
                min_squared = nearer.select(squared, min_squared);
            }
        }
        spotted
    }
}
