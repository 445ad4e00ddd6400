//! The true gaps between the surfaces of a rehearsal's things, at a step and between two.

use super::playout::Pose;
use crate::cast::Cast;
use crate::rehearsal::Rehearsal;
use mindseye_motion::{PlacedMesh, Solid};
use mindseye_shaders::sketch::SKIN;

/// A graze that is shallower than this may go unnoticed between two steps, in metres.
const RESOLUTION: f32 = 1e-3;

/// Two things of a rehearsal.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub world: &'a Rehearsal,
    pub things: [usize; 2],
}

/// The gap at a share of the way through a step.
#[derive(Clone, Copy)]
struct Sample {
    share: f32,
    room: f32,
}

impl Pair<'_> {
    /// Negative if they overlap or touch.
    pub fn gap(&self) -> f32 {
        self.gap_at(self.things.map(|thing| Pose::of(self.world, thing)))
    }

    fn gap_at(&self, poses: [Pose; 2]) -> f32 {
        let cast = &*self.world.cast;
        let solid = |side: usize| {
            Solid::new(cast.image.things[self.things[side]].shape, poses[side].position, poses[side].rotation)
        };
        let mesh = |side: usize| {
            let mesh = cast.image.things[self.things[side]].mesh.as_ref().expect("what has no solid is a mesh");
            PlacedMesh::new(mesh, poses[side].position, poses[side].rotation)
        };
        let gap = match [solid(0), solid(1)] {
            [Some(one), Some(other)] => one.gap(&other),
            [Some(one), None] => mesh(1).gap(&one),
            [None, Some(other)] => mesh(0).gap(&other),
            [None, None] => f32::INFINITY,
        };
        gap - SKIN * self.things.iter().filter(|thing| cast.fixture(**thing).is_some()).count() as f32
    }

    /// Whether they came nearer than `within` in the last step, in which each went straight from its `earlier` pose.
    pub fn met_on_the_way(&self, earlier: &[Pose], within: f32) -> bool {
        let cast = &*self.world.cast;
        // Two that bounced off each other did not go straight.
        if let [Some(one), Some(other)] = self.things.map(|thing| cast.parts[thing])
            && self.world.arena.have_collided(one, other)
        {
            return true;
        }
        let from = self.things.map(|thing| earlier[thing]);
        let to = self.things.map(|thing| Pose::of(self.world, thing));
        let way = (to[0].position - from[0].position) - (to[1].position - from[1].position);
        let swing = |side: usize| {
            from[side].rotation.angle_between(to[side].rotation) * turning_radius(cast, self.things[side])
        };
        let max_change = way.length() + swing(0) + swing(1);
        let sample = |share: f32| {
            let between = |side: usize| Pose {
                position: from[side].position.lerp(to[side].position, share),
                rotation: from[side].rotation.slerp(to[side].rotation, share),
            };
            Sample { share, room: self.gap_at([between(0), between(1)]) - within }
        };
        let last = sample(1.0);
        last.room < max_change && dips(&sample, sample(0.0), last, max_change)
    }
}

/// How far from its centre a turn can move a thing's surface.
fn turning_radius(cast: &Cast, thing: usize) -> f32 {
    let solid = Solid::new(cast.image.things[thing].shape, Default::default(), Default::default());
    let can_turn = |solid: &Solid| cast.fixture(thing).is_none() && !(solid.round && thing == cast.actor);
    solid.filter(can_turn).map_or(0.0, |solid| solid.half.length())
}

/// Whether a gap that changes by at most `max_change` in a step falls below 0 between two samples.
fn dips(sample: &impl Fn(f32) -> Sample, first: Sample, last: Sample, max_change: f32) -> bool {
    let change = max_change * (last.share - first.share);
    if first.room + last.room >= change || change < 2.0 * RESOLUTION {
        return first.room.min(last.room) < 0.0;
    }
    let middle = sample(first.share.midpoint(last.share));
    middle.room < 0.0 || dips(sample, first, middle, max_change) || dips(sample, middle, last, max_change)
}
