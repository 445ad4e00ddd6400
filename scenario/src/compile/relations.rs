//! What a kind's minds know of the other kinds and of the floor plan, which is settled once those are compiled.

use crate::fields::imagination::Knowledge;
use crate::kind::{Body, Kind};
use glam::{Vec2, Vec3Swizzles};
use mindseye_mind::Wayfinder;
use mindseye_motion::FloorPlan;
use mindseye_types::Way;
use std::sync::Arc;

pub fn relate(kinds: &mut [Kind], floor: Option<&Arc<FloorPlan>>) {
    set_footprints(kinds);
    set_permanent_memories(kinds);
    set_located_kinds(kinds, floor.is_some());
    if let Some(floor) = floor {
        set_wayfinders(kinds, floor);
    }
}

/// Half its size along X and Z.
fn half_footprint(kind: &Kind) -> Option<Vec2> {
    kind.half_size().map(|half| half.xz())
}

/// Tells each mind how much room the things that it avoids take.
fn set_footprints(kinds: &mut [Kind]) {
    let halves: Vec<Option<Vec2>> = kinds.iter().map(half_footprint).collect();
    for kind in kinds {
        let Some(spec) = &mut kind.spec else { continue };
        let footprint = |(avoids, half): (&bool, &Option<Vec2>)| half.filter(|_| *avoids);
        spec.footprints = kind.avoids.iter().zip(&halves).map(footprint).collect();
    }
}

/// What a kind `knows` is never evicted.
fn set_permanent_memories(kinds: &mut [Kind]) {
    for kind in kinds {
        if let Some(spec) = &mut kind.spec {
            spec.memory.permanent = kind.knows.as_slice().into();
        }
    }
}

/// Fills in `mind.locates` where a kind does not give it, and adds the obstacles that it plans routes round.
fn set_located_kinds(kinds: &mut [Kind], has_plan: bool) {
    let is_agent: Vec<bool> = kinds.iter().map(Kind::is_agent).collect();
    for kind in kinds {
        let Some(spec) = &kind.spec else { continue };
        if kind.locates.is_empty() {
            let has_a_map = has_plan || kind.imagination.knowledge == Knowledge::Beliefs;
            kind.locates = is_agent.iter().map(|is_agent| has_a_map && !is_agent).collect();
        }
        for (locates, footprint) in kind.locates.iter_mut().zip(&spec.footprints) {
            *locates |= footprint.is_some();
        }
    }
}

#[derive(Debug)]
struct KnownFloor(Arc<FloorPlan>);

impl Wayfinder for KnownFloor {
    fn way(&self, radius: f32, from: Vec2, to: Vec2) -> Option<Way> {
        self.0.routes(radius).way(from, to)
    }

    fn is_clear(&self, radius: f32, from: Vec2, to: Vec2) -> bool {
        self.0.routes(radius).is_clear(from, to)
    }
}

/// Lets the minds of those who walk or run find their way through the floor plan.
fn set_wayfinders(kinds: &mut [Kind], floor: &Arc<FloorPlan>) {
    for kind in kinds.iter_mut().filter(|kind| matches!(kind.body, Body::Walker(_) | Body::Rigid(Some(_)))) {
        if let Some(spec) = &mut kind.spec {
            spec.wayfinder = Some(Arc::new(KnownFloor(floor.clone())));
        }
    }
}
