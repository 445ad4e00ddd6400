//! Where the things of sixteen playouts are. A thing is named by its number in the layout.

use crate::sketch::records::Sketch;
use fearless_simd::{Simd, prelude::*};
use glam::Vec3A;
use mindseye_motion::lanes::{Balls, Solids, WIDTH};
use mindseye_shaders::lanes::{Floats, Mask, Vectors};
use mindseye_shaders::sketch::FOLLOWS;

/// All that changes in sixteen playouts.
pub struct Worlds<'a, S: Simd> {
    pub sketch: &'a Sketch<'a>,
    /// The steps so far.
    pub moment: u32,
    /// By mover, with the actor first.
    pub balls: Vec<Balls<S>>,
    /// One step ago. Every model reads `balls` and writes here, and then the two change places.
    pub earlier: Vec<Balls<S>>,
    /// The positions of the things after the movers, which are the same in all lanes.
    pub shared: Vec<Vec3A>,
    /// The level direction in which the actor faces, now and one step ago.
    pub facing: Vectors<S>,
    pub earlier_facing: Vectors<S>,
    /// The controls of the last step, and of the one before.
    pub action: Vectors<S>,
    pub earlier_action: Vectors<S>,
    /// Whether the actor stands on something.
    pub grounded: Mask<S>,
}

impl<'a, S: Simd> Worlds<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, sketch: &'a Sketch<'a>, playouts: &[usize; WIDTH]) -> Self {
        let (movers, others) = sketch.things.split_at(sketch.layout.movers);
        let mut balls = Vec::with_capacity(movers.len());
        for (mover, thing) in movers.iter().zip(&sketch.layout.things) {
            let mut velocity = Vectors::splat(simd, mover.velocity.into());
            if sketch.trial.varies() {
                let own = playouts.map(|playout| sketch.trial.velocity(playout, *thing));
                velocity.x = Floats::from_fn(simd, |lane| own[lane].x);
                velocity.y = Floats::from_fn(simd, |lane| own[lane].y);
                velocity.z = Floats::from_fn(simd, |lane| own[lane].z);
            }
            balls.push(Balls { position: Vectors::splat(simd, mover.position.into()), velocity });
        }
        let [x, z] = movers[0].facing;
        let facing = Vectors::splat(simd, Vec3A::new(x, 0.0, z));
        let action = Vectors::splat(simd, sketch.job.last_action.into());
        Self {
            sketch,
            moment: 0,
            earlier: balls.clone(),
            balls,
            shared: others.iter().map(|thing| thing.position.into()).collect(),
            facing,
            earlier_facing: facing,
            action,
            earlier_action: action,
            grounded: Mask::splat(simd, sketch.job.grounded != 0),
        }
    }

    /// The position and the velocity of a thing that follows a track.
    #[inline(always)]
    fn on_track(&self, track: u32) -> [Vec3A; 2] {
        let [position, velocity] = self.sketch.tracks[(self.moment * self.sketch.job.tracks + track) as usize];
        [position.into(), velocity.into()]
    }

    /// Brings the things after the movers up to the moment.
    #[inline(always)]
    pub fn place_shared(&mut self) {
        let seconds = self.moment as f32 * self.sketch.job.step_seconds;
        for (number, thing) in self.sketch.things[self.balls.len()..].iter().enumerate() {
            self.shared[number] = match thing.model {
                FOLLOWS => self.on_track(thing.heeds)[0],
                _ => Vec3A::from(thing.position) + Vec3A::from(thing.velocity) * seconds,
            };
        }
    }

    #[inline(always)]
    pub fn position_of(&self, simd: S, thing: usize) -> Vectors<S> {
        match self.balls.get(thing) {
            Some(ball) => ball.position,
            None => Vectors::splat(simd, self.shared[thing - self.balls.len()]),
        }
    }

    #[inline(always)]
    pub fn velocity_of(&self, simd: S, thing: usize) -> Vectors<S> {
        let record = &self.sketch.things[thing];
        match self.balls.get(thing) {
            Some(ball) => ball.velocity,
            None if record.model == FOLLOWS => Vectors::splat(simd, self.on_track(record.heeds)[1]),
            None => Vectors::splat(simd, record.velocity.into()),
        }
    }

    #[inline(always)]
    pub fn solid_of(&self, simd: S, thing: usize) -> Solids<'a, S> {
        let shape = &self.sketch.shapes[thing];
        let centre = self.position_of(simd, thing) + Vectors::splat(simd, shape.centre);
        Solids { shape, centre, facing: (thing == 0).then_some(self.facing) }
    }

    /// How far a corner of the actor's shape went in its last turn.
    #[inline(always)]
    pub fn swing(&self, simd: S) -> Floats<S> {
        let shape = &self.sketch.shapes[0];
        if shape.round {
            return Floats::splat(simd, 0.0);
        }
        let change = self.facing - self.earlier_facing;
        change.dot(change).sqrt() * shape.half.with_y(0.0).length()
    }
}
