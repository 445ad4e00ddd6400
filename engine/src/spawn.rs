//! Where things start.

use crate::things::Things;
use glam::{IVec2, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles};
use mindseye_motion::Solid;
use mindseye_scenario::{Body, Place};
use mindseye_types::{Purpose, Stream, Traits, facing, heading_of};
use mindseye_world::FileError;
use rustc_hash::{FxHashMap, FxHashSet};

const TRIES: usize = 1000;
/// The side of a square of `Taken`, in metres.
const SQUARE: f32 = 2.0;
/// Things may touch, so a little overlap is rounding.
const TOLERANCE: f32 = 1e-3;
/// In metres, along X and along Z.
const NUDGE: f32 = 0.01;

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

/// Whether a new thing would stand in another.
pub fn overlaps(new: &Solid, other: &Solid) -> bool {
    let boxes_overlap = ((new.centre - other.centre).abs() + TOLERANCE).cmplt(new.reach() + other.reach()).all();
    boxes_overlap && other.contact(new.centre).distance < new.half.length() + new.rounding
}

/// On the very same spot, flyers would fly as one for ever, and Rapier would shoot rigid bodies straight up and down.
fn must_start_apart(body: &Body) -> bool {
    matches!(body, Body::Flyer(..) | Body::Rigid(_))
}

fn nudge(random: &mut Stream) -> Vec3 {
    Vec3::new(random.between(-NUDGE, NUDGE), 0.0, random.between(-NUDGE, NUDGE))
}

/// The things placed so far. Unlike the grid, it takes them one at a time.
#[derive(Default)]
struct Taken {
    solids: Vec<Solid>,
    by_square: FxHashMap<IVec2, Vec<u32>>,
    large: Vec<u32>,
}

impl Taken {
    /// `None` for a thing that covers too many to list.
    fn squares(solid: &Solid) -> Option<impl Iterator<Item = IVec2> + use<>> {
        let corner = |at: Vec3A| (at.xz() / SQUARE).floor().as_ivec2();
        let first = corner(solid.centre - solid.reach());
        let last = corner(solid.centre + solid.reach());
        let squares = (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        (solid.reach().xz().max_element() < 8.0 * SQUARE).then_some(squares)
    }

    fn add(&mut self, solid: Solid) {
        let index = self.solids.len() as u32;
        self.solids.push(solid);
        match Self::squares(&solid) {
            Some(squares) => squares.for_each(|square| self.by_square.entry(square).or_default().push(index)),
            None => self.large.push(index),
        }
    }

    fn is_free(&self, new: &Solid) -> bool {
        let Some(squares) = Self::squares(new) else { return !self.solids.iter().any(|other| overlaps(new, other)) };
        let mut near = squares.filter_map(|square| self.by_square.get(&square)).flatten().chain(&self.large);
        !near.any(|index| overlaps(new, &self.solids[*index as usize]))
    }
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
    let height = spawn.height + things.lift(row);
    let raised = |place: Vec2| Vec3::new(place.x, height, place.y);
    match &spawn.place {
        Place::At(place) => Some((raised(*place), rotation)),
        Place::Each(starts) => {
            let (place, heading) = starts[things.number_in_spawn(row)];
            Some((raised(place), heading.map_or(rotation, Quat::from_rotation_y)))
        }
        Place::Recorded(replay) => Some((raised(replay.tracks[things.number_in_spawn(row)].start()), rotation)),
        Place::Within([min, max], region) => {
            let place = Vec2::new(random.between(min.x, max.x), random.between(min.y, max.y));
            let floor = things.scenario.floor.as_ref().map(|floor| &floor.area);
            let is_within = region.iter().chain(floor).all(|area| area.contains(place));
            let has_room = || {
                let solid = Solid::new(things.shape(row), raised(place), rotation);
                solid.is_none_or(|solid| !things.appearance(row).solid || is_free(&solid))
            };
            (is_within && has_room()).then_some((raised(place), rotation))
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

fn no_room(things: &Things, row: usize) -> FileError {
    let spawn = things.spawn(row);
    let key = if matches!(spawn.place, Place::Within(_, None)) { "area" } else { "region" };
    let name = &things.kind(row).name;
    things
        .scenario
        .fault(spawn, format!("`spawn[{}].{key}` has no room for {} of `{name}`", things.spawns[row], spawn.count))
}

/// Brings in every thing but the spare ones. Those with a place of their own come first, and the rest go around them.
pub fn place_all(things: &mut Things, seed: u64) -> Result<(), FileError> {
    let mut taken = Taken::default();
    let mut spots = FxHashSet::default();
    for at_random in [false, true] {
        for row in 0..things.count() {
            let spawn = things.spawn(row);
            if matches!(spawn.place, Place::Within(..)) != at_random || things.number_in_spawn(row) >= spawn.count {
                continue;
            }
            let mut random = Stream::new(seed, row as u64, 0, Purpose::Spawn);
            let start = start(things, row, &mut random, |solid| taken.is_free(solid));
            let mut start = start.ok_or_else(|| no_room(things, row))?;
            let must_be_alone = !at_random && must_start_apart(&things.kind(row).body);
            if must_be_alone && !spots.insert(start.position.to_array().map(f32::to_bits)) {
                start.position += nudge(&mut random);
            }
            start.apply(things, row);
            if let Some(solid) = things.solid(row).filter(|_| things.kind(row).is_solid()) {
                taken.add(solid);
            }
        }
    }
    Ok(())
}
