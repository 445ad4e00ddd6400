//! Where things start.

use crate::groups;
use crate::packing::Packing;
use crate::things::Things;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use mindseye_motion::{Solid, Zone};
use mindseye_scenario::{Body, Place};
use mindseye_types::{Purpose, Stream, Traits, facing, heading_of};
use mindseye_world::FileError;
use rustc_hash::FxHashSet;
use std::ops::Range;

pub use crate::packing::overlaps;

const TRIES: usize = 1000;
/// In metres, along X and along Z.
const NUDGE: f32 = 0.01;
/// The members of a group start within this of their leader, along X and along Z.
const GROUP_SPREAD: f32 = 1.5;

/// How one thing starts.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub position: Vec3,
    rotation: Quat,
    velocity: Vec3,
    color: [u8; 3],
    traits: Traits,
}

impl Start {
    /// What a walker would take up. Other things may be put wherever their spawn says.
    pub fn room(&self, things: &Things, row: usize) -> Option<Solid> {
        Solid::new(things.shape(row), self.position, self.rotation)
            .filter(|_| matches!(things.kind(row).body, Body::Walker(_)))
    }

    /// Brings the thing in `row` into the world.
    pub fn apply(&self, things: &mut Things, row: usize) {
        things.positions[row] = self.position;
        things.rotations[row] = self.rotation;
        things.velocities[row] = self.velocity;
        things.angular_velocities[row] = Vec3::ZERO;
        things.colors[row] = self.color;
        things.traits[row] = self.traits;
        things.present[row] = true;
    }
}

/// On the very same spot, flyers would fly as one for ever, and Rapier would shoot rigid bodies straight up and down.
fn must_start_apart(body: &Body) -> bool {
    matches!(body, Body::Flyer(..) | Body::Rigid(_))
}

fn nudge(random: &mut Stream) -> Vec3 {
    Vec3::new(random.between(-NUDGE, NUDGE), 0.0, random.between(-NUDGE, NUDGE))
}

/// One try at a place and a rotation for a row. `None` where a random place is outside its region, or is not free.
fn try_pose(
    things: &Things,
    row: usize,
    random: &mut Stream,
    is_free: impl Fn(&Solid) -> bool,
) -> Option<(Vec3, Quat)> {
    let spawn = things.spawn(row);
    let rotation = spawn.rotation.unwrap_or_else(|| Quat::from_rotation_y(random.angle()));
    let mut height = spawn.height + things.lift(row);
    // A flock that starts as a flat sheet would stay one.
    if let Some(flocking) = things.flocking(spawn.kind.index()).filter(|flocking| flocking.height_range > 0.0) {
        let range = if spawn.rests { flocking.height_range } else { NUDGE };
        height += random.between(-range, range);
    }
    let raised = |place: Vec2| Vec3::new(place.x, height, place.y);
    match &spawn.place {
        Place::At(place) => Some((raised(*place), rotation)),
        Place::Each(starts) => {
            let (place, heading) = starts[things.number_in_spawn(row)];
            Some((raised(place), heading.map_or(rotation, Quat::from_rotation_y)))
        }
        Place::Recorded(replay) => Some((raised(replay.tracks[things.number_in_spawn(row)].start()), rotation)),
        Place::Path(path) => Some((raised(path.points()[0]), rotation)),
        Place::Within { zone, .. } => {
            let leader = groups::leader(things, row).map(|leader| things.positions[leader].xz());
            let place = match leader.filter(|leader| zone.contains(*leader)) {
                Some(leader) => leader + Vec2::from([(); 2].map(|()| random.between(-GROUP_SPREAD, GROUP_SPREAD))),
                None => zone.draw(random),
            };
            let has_room = || {
                let solid = Solid::new(things.shape(row), raised(place), rotation);
                solid.is_none_or(|solid| !things.appearance(row).solid || is_free(&solid))
            };
            (zone.contains(place) && has_room()).then_some((raised(place), rotation))
        }
    }
}

/// A start for a row, where `is_free` accepts it. `None` if there seems to be no room.
pub fn start(things: &Things, row: usize, random: &mut Stream, is_free: impl Fn(&Solid) -> bool) -> Option<Start> {
    let kind = things.kind(row);
    let spawn = things.spawn(row);
    let colors = &things.appearance(row).colors;
    let color = colors[random.bits() as usize % colors.len()];
    let (mut position, rotation) = (0..TRIES).find_map(|_| try_pose(things, row, random, &is_free))?;
    let cruise = things.flocking(spawn.kind.index()).map_or(0.0, |flocking| flocking.speed);
    let velocity = spawn.velocity.unwrap_or(facing(heading_of(rotation * Vec3::NEG_Z)) * cruise);
    let mut traits = things.traits[row];
    for (index, [min, max]) in &kind.traits {
        traits.set(*index, random.between(*min, *max));
    }
    if matches!(spawn.place, Place::At(_)) && must_start_apart(&kind.body) && things.number_in_spawn(row) > 0 {
        position += nudge(random);
    }
    Some(Start { position, rotation, velocity, color, traits })
}

/// Brings in every thing but the spare ones and those that enter later. Those with a place of their own come first, and the rest go around them.
pub fn place_all(things: &mut Things, seed: u64) -> Result<(), FileError> {
    let scenario = things.scenario.clone();
    let mut spots = FxHashSet::default();
    let mut at_random = Vec::new();
    let mut first_row = 0;
    for spawn in &scenario.spawns {
        let rows = first_row..first_row + spawn.count;
        first_row = rows.end + spawn.spare;
        match &spawn.place {
            _ if spawn.entrance.is_some() && !matches!(spawn.place, Place::Path(_)) => {}
            Place::Within { zone, key } => at_random.push((rows, zone, key)),
            _ => rows.for_each(|row| place_as_given(things, row, seed, &mut spots)),
        }
    }
    if at_random.is_empty() {
        return Ok(());
    }
    let anchored = (0..things.count()).filter(|row| things.present[*row]);
    let mut packing = Packing::around(anchored.filter_map(|row| room_taken(things, row)));
    for (rows, zone, key) in at_random {
        let row = rows.start;
        if scatter(things, rows, zone, seed, &mut packing).is_none() {
            let spawn = things.spawn(row);
            let name = &things.kind(row).name;
            let problem = format!("`spawn[{}].{key}` has no room for {} of `{name}`", spawn.number, spawn.count);
            return Err(scenario.fault(spawn, problem));
        }
    }
    for (row, place) in packing.places() {
        things.positions[row] = Vec3::new(place.x, things.positions[row].y, place.y);
    }
    Ok(())
}

fn stream_of(row: usize, seed: u64) -> Stream {
    Stream::new(seed, row as u64, 0, Purpose::Spawn)
}

fn room_taken(things: &Things, row: usize) -> Option<Solid> {
    things.solid(row).filter(|_| things.kind(row).is_solid())
}

/// `spots` has the bits of the positions of those that must start apart.
fn place_as_given(things: &mut Things, row: usize, seed: u64, spots: &mut FxHashSet<[u32; 3]>) {
    let mut random = stream_of(row, seed);
    let mut start = start(things, row, &mut random, |_| true).expect("only a random place can fail");
    if must_start_apart(&things.kind(row).body) && !spots.insert(start.position.to_array().map(f32::to_bits)) {
        start.position += nudge(&mut random);
    }
    start.apply(things, row);
    // A replayed person comes in when its recording begins.
    things.present[row] =
        things.spawn(row).replay().is_none_or(|replay| replay.tracks[things.number_in_spawn(row)].span()[0] <= 0.0);
}

/// Drops things on free places for as long as those are found, and squeezes the rest in. `None` if there is no room.
fn scatter<'a>(
    things: &mut Things,
    mut rows: Range<usize>,
    zone: &'a Zone,
    seed: u64,
    packing: &mut Packing<'a>,
) -> Option<()> {
    while let Some(row) = rows.clone().next()
        && let Some(start) = start(things, row, &mut stream_of(row, seed), |solid| packing.is_free(solid))
    {
        start.apply(things, row);
        if let Some(solid) = room_taken(things, row) {
            packing.add(row, solid, zone);
        }
        rows.start += 1;
    }
    for row in rows.clone() {
        let mut random = stream_of(row, seed);
        start(things, row, &mut random, |_| true)?.apply(things, row);
        packing.squeeze_in(row, room_taken(things, row)?, zone, &mut random);
        if (packing.is_crowded() || row + 1 == rows.end) && !packing.settle(&mut random) {
            return None;
        }
    }
    Some(())
}
