//! The boid model for sixteen boids at a time: the twin of `wgsl/sketch/boid.wgsl`.

use fearless_simd::{Simd, prelude::*};
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, Mask, Vectors};
use mindseye_shaders::sketch::{CIRCLING_DAMPING, HEIGHT_SPRING, Mover, SPEED_RECOVERY};

#[derive(Clone, Copy)]
pub struct Balls<S: Simd> {
    pub position: Vectors<S>,
    pub velocity: Vectors<S>,
}

/// A vector's level part at unit length, and that part's length.
#[inline(always)]
pub fn level<S: Simd>(simd: S, vector: Vectors<S>) -> (Vectors<S>, Floats<S>) {
    let length = vector.x.mul_add(vector.x, vector.z * vector.z).sqrt();
    (Vectors { y: Floats::splat(simd, 0.0), ..vector } * length.max(1e-6).recip(), length)
}

/// Sums over each boid's neighbours, weighted by nearness.
pub struct Company<S: Simd> {
    offsets: Vectors<S>,
    velocities: Vectors<S>,
    crowding: Vectors<S>,
    weight: Floats<S>,
}

impl<S: Simd> Company<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let none = Vectors::splat(simd, Vec3A::ZERO);
        Self { offsets: none, velocities: none, crowding: none, weight: Floats::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn join(&mut self, me: &Mover, offset: Vectors<S>, velocity: Vectors<S>) {
        let squared = offset.dot(offset);
        let nearness = squared.mul_add(-me.over_neighbour_squared, 1.0).max(0.0);
        self.offsets = offset.mul_add(nearness, self.offsets);
        self.velocities = velocity.mul_add(nearness, self.velocities);
        self.crowding = offset.mul_add(squared.mul_add(-me.over_separation_squared, 1.0).max(0.0), self.crowding);
        self.weight += nearness;
    }

    /// Undoes each boid's having joined its own company, which is cheaper than leaving it out lane by lane.
    #[inline(always)]
    pub fn leave(&mut self, velocity: Vectors<S>) {
        (self.velocities, self.weight) = (self.velocities - velocity, self.weight - 1.0);
    }

    /// The next velocities. `way` leads to the threat, in the lanes that see one.
    #[inline(always)]
    pub fn fly(
        self,
        simd: S,
        me: &Mover,
        own: Balls<S>,
        (way, sees): (Vectors<S>, Mask<S>),
        seconds: f32,
    ) -> Vectors<S> {
        let (Self { offsets, velocities, crowding, weight }, Balls { position, velocity }) = (self, own);
        let (zero, share, home) =
            (Floats::splat(simd, 0.0), (weight + 1.0).recip(), Vectors::splat(simd, me.home.into()) - position);
        let (homewards, from_home) = level(simd, home);
        let mut force =
            offsets.mul_add(share * me.cohesion, velocity.mul_add(-weight, velocities) * (share * me.alignment));
        let beyond = from_home - me.home_radius;
        let homesickness =
            velocity.dot(homewards).mul_add(-CIRCLING_DAMPING, beyond).mul_add(me.circling, beyond.max(0.0));
        force = homewards.mul_add(homesickness, crowding.mul_add(zero - me.separation, force));
        force.y = (home.y - velocity.y).mul_add(HEIGHT_SPRING, force.y);

        let away = level(simd, way * (zero - 1.0)).0;
        let (aside, approach) = (Vectors { x: -away.z, y: zero, z: away.x }, (-velocity.dot(away)).max(0.0).min(1.0));
        let swerve = velocity.dot(aside).simd_lt(0.0).select(-approach, approach);
        force = aside.mul_add(swerve, away).mul_add(sees.select(zero + 2.0 * me.agility, zero), force);

        let velocity =
            force.mul_add(((zero + me.agility) / force.dot(force).sqrt().max(1e-9)).min(1.0) * seconds, velocity);
        let ratio = sees.select(zero + me.flee_speed, zero + me.speed) / velocity.dot(velocity).sqrt().max(1e-6);
        velocity * (ratio - 1.0).mul_add((SPEED_RECOVERY * seconds).min(1.0), 1.0)
    }
}
