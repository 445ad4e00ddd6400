//! A checked image, with its things sorted by what moves them.

use crate::groups::Groups;
use crate::image::{MentalImage, Thing};
use crate::models::Model;
use mindseye_motion::{Gait, Part};

/// What holds for all playouts of an image, wherever its things start. Things are named by their index in the image.
#[derive(Debug)]
pub struct Cast {
    pub image: MentalImage,
    pub step_seconds: f32,
    pub actor: usize,
    pub gait: Gait,
    /// These two are by thing.
    pub labels: Vec<Groups>,
    pub parts: Vec<Option<Part>>,
    /// In the order of the scenery's fixtures.
    pub fixed: Vec<usize>,
    /// Those that Rapier moves, in the order of the arena's bodies.
    pub bodies: Vec<usize>,
    /// Those that a model moves.
    pub movers: Vec<usize>,
    /// The boids among the movers.
    pub boids: Vec<usize>,
    /// All that some boid flees from, or some pursuer chases.
    pub heeded: Vec<usize>,
    /// By thing: whether the actor's actions can change where it goes.
    pub is_affected: Vec<bool>,
    /// The movers that are not affected and do not simply drift, in the order of their tracks.
    pub tracked: Vec<usize>,
}

impl Cast {
    pub fn new(image: MentalImage, step_seconds: f32) -> Self {
        let things = &image.things;
        let mut fixed = Vec::new();
        let mut bodies = Vec::new();
        let mut movers = Vec::new();
        let mut parts = Vec::with_capacity(things.len());
        for (index, thing) in things.iter().enumerate() {
            let (part, list) = match thing.model {
                Model::Fixed => (Some(Part::Fixture(fixed.len())), &mut fixed),
                Model::Rigid(_) | Model::Actor(_) => (Some(Part::Body(bodies.len())), &mut bodies),
                _ => (None, &mut movers),
            };
            parts.push(part);
            list.push(index);
        }
        let labels: Vec<Groups> = things.iter().map(Thing::labels).collect();
        let heeds = things.iter().map(watched_by).fold(Groups::NONE, |all, heeds| all | heeds);
        let heeded = (0..things.len()).filter(|index| labels[*index].any_of(heeds)).collect();
        let boids = movers.iter().copied().filter(|index| matches!(things[*index].model, Model::Boid(_))).collect();
        let is_affected = affected(things);
        let is_tracked = |index: &usize| !is_affected[*index] && things[*index].model != Model::Drift;
        let tracked = movers.iter().copied().filter(is_tracked).collect();
        let (actor, gait) = image.actor();
        Self {
            image,
            step_seconds,
            actor,
            gait,
            labels,
            parts,
            fixed,
            bodies,
            movers,
            boids,
            heeded,
            is_affected,
            tracked,
        }
    }

    pub fn members(&self, groups: Groups) -> impl Iterator<Item = usize> {
        (0..self.labels.len()).filter(move |index| self.labels[*index].any_of(groups))
    }

    /// A fixed thing's number in the scenery.
    pub fn fixture(&self, thing: usize) -> Option<usize> {
        if let Some(Part::Fixture(number)) = self.parts[thing] { Some(number) } else { None }
    }

    /// The number of a thing's track, if it has one.
    pub fn track(&self, thing: usize) -> Option<usize> {
        self.tracked.binary_search(&thing).ok()
    }
}

/// What a thing looks out for.
fn watched_by(thing: &Thing) -> Groups {
    match &thing.model {
        Model::Boid(flocking) if flocking.view_distance > 0.0 => thing.heeds,
        Model::Pursuit(pursuit) if pursuit.view_distance > 0.0 => thing.heeds,
        _ => Groups::NONE,
    }
}

/// The actor's influence spreads to whatever heeds something that it has reached, and from one boid to all.
fn affected(things: &[Thing]) -> Vec<bool> {
    let mut is_affected = vec![false; things.len()];
    let mut labels = Groups::NONE;
    let mut has_boid = false;
    loop {
        let before = (labels, has_boid);
        for (thing, is_affected) in things.iter().zip(&mut is_affected) {
            let is_boid = matches!(thing.model, Model::Boid(_));
            *is_affected = matches!(thing.model, Model::Actor(_) | Model::Rigid(_) | Model::Custom(_))
                || (is_boid && has_boid)
                || watched_by(thing).any_of(labels);
            if *is_affected {
                labels = labels | thing.labels();
                has_boid |= is_boid;
            }
        }
        if (labels, has_boid) == before {
            return is_affected;
        }
    }
}
