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

/// Tells each mind how much room things take, and which it keeps clear of.
fn set_footprints(kinds: &mut [Kind]) {
    let halves: Arc<[Option<Vec2>]> = kinds.iter().map(half_footprint).collect();
    for kind in kinds {
        let Some(spec) = &mut kind.spec else { continue };
        let footprint = |(is_obstacle, half): (&bool, &Option<Vec2>)| half.filter(|_| *is_obstacle);
        spec.footprints = kind.obstacles.iter().zip(&*halves).map(footprint).collect();
        spec.half_sizes = halves.clone();

        let is_obstacle = |other: usize| spec.footprints.get(other).is_some_and(Option::is_some);
        let is_avoided = |other: usize| kind.imagination.avoidance.as_ref().is_some_and(|it| it.kinds[other]);
        spec.wary_of = (0..halves.len()).map(|other| is_obstacle(other) || is_avoided(other)).collect();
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

/// Fills in `mind.locates` where a kind does not give it, and adds what it keeps clear of.
fn set_located_kinds(kinds: &mut [Kind], has_plan: bool) {
    let is_agent: Vec<bool> = kinds.iter().map(Kind::is_agent).collect();
    for kind in kinds {
        let Some(spec) = &kind.spec else { continue };
        if kind.locates.is_empty() {
            let has_a_map = has_plan || kind.imagination.knowledge == Knowledge::Beliefs || spec.enters_areas();
            kind.locates = is_agent.iter().map(|is_agent| has_a_map && !is_agent).collect();
        }
        for (locates, is_wary) in kind.locates.iter_mut().zip(&spec.wary_of) {
            *locates |= is_wary;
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
