//! Where things start.

use crate::scenario::{Body, Place, Scenario, Spawn};
use glam::{IVec2, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles};
use mindseye_motion::Solid;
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
#[derive(Clone, Copy, Debug, Default)]
pub struct Start {
    /// The index of its `[[spawn]]`.
    pub spawn: usize,
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub color: [u8; 3],
    pub traits: Traits,
    /// Whether it waits to be born.
    pub is_spare: bool,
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
        let (first, last) = (corner(solid.centre - solid.reach()), corner(solid.centre + solid.reach()));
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

/// A start for the thing of a spawn that has this `number`, where `is_free` accepts it. `None` if there seems to be no room.
pub fn start(
    scenario: &Scenario,
    (index, number): (usize, usize),
    random: &mut Stream,
    is_free: impl Fn(&Solid) -> bool,
) -> Option<Start> {
    let Spawn { kind, shape, ref place, height, rotation, velocity, .. } = scenario.spawns[index];
    let (kind, color) = (&scenario.kinds[kind.index()], random.bits() as usize);
    let look = kind.look.as_ref().expect("only kinds with a shape are spawned");
    let raised = |at: Vec2| Vec3::new(at.x, height, at.y);
    let (mut position, rotation) = (0..TRIES).find_map(|_| {
        let rotation = rotation.unwrap_or_else(|| Quat::from_rotation_y(random.angle()));
        match place {
            Place::At(at) => Some((raised(*at), rotation)),
            Place::Each(starts) => {
                Some((raised(starts[number].0), starts[number].1.map_or(rotation, Quat::from_rotation_y)))
            }
            Place::Recorded(replay) => Some((raised(replay.tracks[number].start()), rotation)),
            Place::Within([least, most], region) => {
                let at = Vec2::new(random.between(least.x, most.x), random.between(least.y, most.y));
                let is_within =
                    region.iter().chain(scenario.floor.iter().map(|floor| &floor.area)).all(|area| area.contains(at));
                let has_room =
                    || Solid::new(shape, raised(at), rotation).is_none_or(|solid| !look.solid || is_free(&solid));
                (is_within && has_room()).then_some((raised(at), rotation))
            }
        }
    })?;
    let cruise = if let Body::Flyer(flocking, _) = &kind.body { flocking.speed } else { 0.0 };
    let velocity = velocity.unwrap_or(facing(heading_of(rotation * Vec3::NEG_Z)) * cruise);
    let mut traits = Traits::default();
    kind.traits.iter().for_each(|(index, [least, most])| traits.set(*index, random.between(*least, *most)));
    let color = look.colors[color % look.colors.len()];
    if number > 0 && matches!(place, Place::At(_)) && must_start_apart(&kind.body) {
        position += nudge(random);
    }
    Some(Start { spawn: index, position, rotation, velocity, color, traits, is_spare: false })
}

/// Every thing's start, in the order of the file. Things with a `position` are placed first, and the rest around them.
pub fn all(scenario: &Scenario, seed: u64) -> Result<Vec<Start>, FileError> {
    let spawns = scenario.spawns.iter().enumerate();
    let rows = |(spawn, own): (usize, &Spawn)| {
        let count = own.count;
        (0..count + own.spare).map(move |number| Start { spawn, is_spare: number >= count, ..Start::default() })
    };
    let mut starts: Vec<Start> = spawns.flat_map(rows).collect();
    let (mut taken, mut spots) = (Taken::default(), FxHashSet::default());
    for at_random in [false, true] {
        let numbers = scenario.spawns.iter().flat_map(|spawn| 0..spawn.count + spawn.spare);
        for ((row, slot), number) in starts.iter_mut().enumerate().zip(numbers) {
            let spawn = &scenario.spawns[slot.spawn];
            if slot.is_spare || matches!(spawn.place, Place::Within(..)) != at_random {
                continue;
            }
            let (kind, mut random) =
                (&scenario.kinds[spawn.kind.index()], Stream::new(seed, row as u64, 0, Purpose::Spawn));
            *slot =
                start(scenario, (slot.spawn, number), &mut random, |solid| taken.is_free(solid)).ok_or_else(|| {
                    let key = if matches!(spawn.place, Place::Within(_, None)) { "area" } else { "region" };
                    let cause =
                        format!("`spawn[{}].{key}` has no room for {} of `{}`", slot.spawn, spawn.count, kind.name);
                    scenario.fault(spawn, cause)
                })?;
            if !at_random && must_start_apart(&kind.body) && !spots.insert(slot.position.to_array().map(f32::to_bits)) {
                slot.position += nudge(&mut random);
            }
            let solid = Solid::new(spawn.shape, slot.position, slot.rotation).filter(|_| kind.is_solid());
            solid.into_iter().for_each(|solid| taken.add(solid));
        }
    }
    Ok(starts)
}
