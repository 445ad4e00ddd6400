//! Many bodies that start on one spot. Each would touch and see all the others, at a cost for every pair, so they are spread out.

use crate::packing::overlaps;
use crate::things::Things;
use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};
use mindseye_motion::{Obstacles, Solid};
use mindseye_scenario::{Body, Place};
use mindseye_world::FileError;
use std::collections::BTreeMap;

/// Up to this many are left to push each other apart.
const MAX_ON_ONE_SPOT: usize = 32;
/// The side of a spot, in metres.
const SPOT: f32 = 0.1;
/// On a sunflower's spiral of this scale, discs of radius 1 do not touch.
const SPIRAL_SCALE: f32 = 1.32;
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
/// So many places are tried for each body.
const TRIES: usize = 50;

pub fn spread(things: &mut Things) -> Result<(), FileError> {
    let mut spots = BTreeMap::<[i32; 3], Vec<usize>>::new();
    for row in things.rows(|kind| !matches!(kind.body, Body::Fixed)) {
        if things.present[row] && matches!(things.spawn(row).place, Place::At(_) | Place::Each(_)) {
            let spot: IVec3 = (things.positions[row] / SPOT).round().as_ivec3();
            spots.entry(spot.into()).or_default().push(row);
        }
    }
    spots.retain(|_, rows| rows.len() > MAX_ON_ONE_SPOT);
    if spots.is_empty() {
        return Ok(());
    }
    let mut fixed = Obstacles::default();
    let walls = things.rows(|kind| kind.is_solid() && matches!(kind.body, Body::Fixed));
    fixed.rebuild(walls.into_iter().filter(|row| things.present[*row]).filter_map(|row| things.solid(row)));
    spots.values().try_for_each(|rows| spread_heap(things, rows, &fixed))
}

/// Lays the rows on a spiral round their spot, wherever that is free and in plain view of it.
fn spread_heap(things: &mut Things, rows: &[usize], fixed: &Obstacles) -> Result<(), FileError> {
    let spot = things.positions[rows[0]];
    let radius_of =
        |solid: Solid| if solid.round { solid.reach().xz().max_element() } else { solid.reach().xz().length() };
    let radius = rows.iter().filter_map(|row| things.solid(*row)).map(radius_of).fold(SPOT, f32::max);
    let mut shifts = (0..TRIES * rows.len()).map(|turn| {
        let angle = (turn as f64 * GOLDEN_ANGLE % std::f64::consts::TAU) as f32;
        let shift = Vec2::from_angle(angle) * SPIRAL_SCALE * radius * (turn as f32 + 0.5).sqrt();
        Vec3::new(shift.x, 0.0, shift.y)
    });
    for row in rows.iter().copied() {
        let level = spot.with_y(things.positions[row].y);
        let is_free = |shift: &Vec3| {
            let Some(solid) = Solid::new(things.shape(row), level + shift, things.rotations[row]) else { return true };
            let mut near = fixed.around(solid.centre, solid.outer_radius());
            fixed.is_clear(level.into(), solid.centre) && !near.any(|other| overlaps(&solid, other))
        };
        let Some(shift) = shifts.find(is_free) else {
            let spawn = things.spawn(row);
            let place = things.scenario.transform.name(spot.xz());
            let problem = format!(
                "`spawn[{}]` is among {} bodies that start at {place}, and there is no room to spread them",
                spawn.number,
                rows.len()
            );
            return Err(things.scenario.fault(spawn, problem));
        };
        things.positions[row] = level + shift;
    }
    Ok(())
}
