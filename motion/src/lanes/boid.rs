//! The boid model for sixteen boids at a time. [`steer_boid`](crate::steer_boid) explains the forces.

use fearless_simd::{Simd, prelude::*};
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, Mask, Vectors};
use mindseye_shaders::sketch::{CIRCLING_DAMPING, HEIGHT_SPRING, Mover, SPEED_RECOVERY};

/// Sixteen moving balls.
#[derive(Clone, Copy)]
pub struct Balls<S: Simd> {
    /// Their centres.
    pub position: Vectors<S>,
    /// Metres per second.
    pub velocity: Vectors<S>,
}

/// The threat or the quarry that each of sixteen bodies has its eye on.
#[derive(Clone, Copy)]
pub struct Spotted<S: Simd> {
    /// From the body to it.
    pub offset: Vectors<S>,
    /// The lanes in which there is one.
    pub seen: Mask<S>,
}

/// [`direction_of`](crate::direction_of) a vector, and the length of the part that counts.
#[inline(always)]
pub fn direction<S: Simd>(simd: S, vector: Vectors<S>, climbs: bool) -> (Vectors<S>, Floats<S>) {
    let free = if climbs { vector } else { Vectors { y: Floats::splat(simd, 0.0), ..vector } };
    let length = free.dot(free).sqrt();
    (free * length.max(1e-6).recip(), length)
}

/// Sums over each boid's neighbours, weighted by nearness.
pub struct Neighbours<S: Simd> {
    offsets: Vectors<S>,
    velocities: Vectors<S>,
    /// The offsets of those within the radius of separation.
    crowding: Vectors<S>,
    weight: Floats<S>,
}

impl<S: Simd> Neighbours<S> {
    /// No neighbours yet.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let none = Vectors::splat(simd, Vec3A::ZERO);
        Self { offsets: none, velocities: none, crowding: none, weight: Floats::splat(simd, 0.0) }
    }

    /// Counts another boid, at `offset` from each. One that is out of range adds nothing.
    #[inline(always)]
    pub fn add(&mut self, boid: &Mover, offset: Vectors<S>, velocity: Vectors<S>) {
        let squared = offset.dot(offset);
        let nearness = squared.mul_add(-boid.over_neighbour_squared, 1.0).max(0.0);
        let crowding = squared.mul_add(-boid.over_separation_squared, 1.0).max(0.0);
        self.offsets = offset.mul_add(nearness, self.offsets);
        self.velocities = velocity.mul_add(nearness, self.velocities);
        self.crowding = offset.mul_add(crowding, self.crowding);
        self.weight += nearness;
    }

    /// Undoes each boid's having been added as its own neighbour, which is cheaper than leaving it out lane by lane.
    #[inline(always)]
    pub fn remove_self(&mut self, velocity: Vectors<S>) {
        self.velocities = self.velocities - velocity;
        self.weight -= 1.0;
    }

    /// The boids' next velocities.
    #[inline(always)]
    pub fn steer(self, simd: S, boid: &Mover, balls: Balls<S>, threat: Spotted<S>, seconds: f32) -> Vectors<S> {
        let Balls { position, velocity } = balls;
        let zero = Floats::splat(simd, 0.0);

        let share = (self.weight + 1.0).recip();
        let alignment = velocity.mul_add(-self.weight, self.velocities) * (share * boid.alignment);
        let mut force = self.offsets.mul_add(share * boid.cohesion, alignment);
        force = self.crowding.mul_add(zero - boid.separation, force);

        let home = Vectors::splat(simd, boid.home.into()) - position;
        let (homewards, from_home) = direction(simd, home, false);
        let beyond = from_home - boid.home_radius;
        let off_circle = velocity.dot(homewards).mul_add(-CIRCLING_DAMPING, beyond);
        force = homewards.mul_add(off_circle.mul_add(boid.circling, beyond.max(0.0)), force);
        let below = home.y - (zero + boid.height_range).copysign(home.y);
        force.y = home
            .y
            .abs()
            .simd_lt(boid.height_range)
            .select(force.y, (below - velocity.y).mul_add(HEIGHT_SPRING, force.y));

        let (away, _) = direction(simd, threat.offset * (zero - 1.0), boid.height_range > 0.0);
        let aside = Vectors { x: -away.z, y: zero, z: away.x };
        let approach = (-velocity.dot(away)).max(0.0).min(1.0);
        let swerve = velocity.dot(aside).simd_lt(0.0).select(-approach, approach);
        force = aside.mul_add(swerve, away).mul_add(threat.seen.select(zero + 2.0 * boid.agility, zero), force);

        let within_agility = ((zero + boid.agility) / force.dot(force).sqrt().max(1e-9)).min(1.0);
        let velocity = force.mul_add(within_agility * seconds, velocity);
        let wanted_speed = threat.seen.select(zero + boid.flee_speed, zero + boid.speed);
        let ratio = wanted_speed / velocity.dot(velocity).sqrt().max(1e-6);
        velocity * (ratio - 1.0).mul_add((SPEED_RECOVERY * seconds).min(1.0), 1.0)
    }
}
