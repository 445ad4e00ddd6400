//! What goes into a tier.

use crate::premise::Premise;
use crate::sequences::Sequences;
use crate::start::Start;
use glam::Vec3;

/// Sequences to play out from one start.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub premise: &'a Premise,
    pub start: &'a Start,
    pub sequences: Sequences<'a>,
    /// Each playout's own starting velocities, shaped (playouts, things), or empty.
    pub velocities: &'a [[f32; 3]],
    /// The steps between two frames of a trajectory.
    pub trace_every: Option<u32>,
    /// Whether the things' last motions are wanted.
    pub keeps_motions: bool,
}

impl<'a> Trial<'a> {
    pub fn new(premise: &'a Premise, start: &'a Start, sequences: Sequences<'a>) -> Self {
        Self { premise, start, sequences, velocities: &[], trace_every: None, keeps_motions: false }
    }

    pub fn count(&self) -> usize {
        self.sequences.count()
    }

    pub fn varies(&self) -> bool {
        !self.velocities.is_empty()
    }

    /// Whether what the actor cannot affect goes the same way in all playouts, and has its tracks.
    pub fn shares(&self) -> bool {
        !self.varies() && self.start.tracks().is_some()
    }

    #[inline]
    pub fn steps(&self, playout: usize) -> u32 {
        self.sequences.length(playout) as u32 * self.premise.timing.steps_per_action
    }

    /// The frames of each trace.
    pub fn frames(&self) -> usize {
        self.trace_every.map_or(0, |every| (self.start.steps / every + 1) as usize)
    }

    /// That of a thing that is not fixed.
    #[inline]
    pub fn velocity(&self, playout: usize, thing: usize) -> Vec3 {
        let own = self.velocities.get(playout * self.premise.cast.labels.len() + thing);
        own.map_or(self.start.motion(thing).velocity, |velocity| (*velocity).into())
    }

    /// About the nanoseconds that one thread takes to sketch it.
    pub fn sketching_time(&self) -> usize {
        let cast = &self.premise.cast;
        let is_stepped = |index: &&usize| self.varies() || cast.is_affected[**index];
        let stepped = 1 + cast.movers.iter().filter(is_stepped).count();
        let per_step = 40 + 2 * (cast.labels.len() + stepped * (stepped + cast.fixed.len()));
        self.count().div_ceil(mindseye_motion::lanes::WIDTH) * self.start.steps as usize * per_step
    }
}
