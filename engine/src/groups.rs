//! Walkers that keep together. The first of a group who is in the world leads it, and the others walk beside that one.

use crate::things::Things;
use glam::{Vec2, Vec3, Vec3Swizzles};
use mindseye_mind::Escort;
use mindseye_types::Movement;
use std::ops::Range;

/// So many walk side by side, and the next ones behind them.
const ABREAST: usize = 3;
/// Between two bodies.
const ELBOW_ROOM: f32 = 0.2;
/// A member heads for where its place will be after so many seconds, at the pace that gets it there by then.
const LEAD_SECONDS: f32 = 1.0;
const MAX_PACE: f32 = 1.4;
/// Beside a leader who stands, this is near enough.
const IN_PLACE: f32 = 0.5;
/// A leader slows down for a member who is further from its place than this, but never below that share of its pace.
const STRAGGLING: f32 = 1.5;
const MIN_PACE: f32 = 0.3;

/// `None` for one who is alone.
#[inline]
fn members(things: &Things, row: usize) -> Option<Range<usize>> {
    let spawn = things.spawn(row);
    if spawn.group == 1 {
        return None;
    }
    let number = things.number_in_spawn(row);
    let first = row - number % spawn.group;
    (number < spawn.count).then(|| first..(first + spawn.group).min(row - number + spawn.count))
}

/// The leader of a row's group, if that is another.
#[inline]
pub fn leader(things: &Things, row: usize) -> Option<usize> {
    members(things, row)?.find(|member| things.present[*member]).filter(|leader| *leader != row)
}

/// Where a member belongs: beside the leader or, where a wall is there, behind.
fn place(things: &Things, leader: usize, row: usize) -> Vec2 {
    let rank = (leader..row).filter(|member| things.present[*member]).count();
    let here = things.positions[leader].xz();
    let forward = (things.rotations[leader] * Vec3::NEG_Z).xz().normalize_or(Vec2::NEG_Y);
    let pitch = things.radius(leader) + things.radius(row) + ELBOW_ROOM;
    let side = [0.0, 1.0, -1.0][rank % ABREAST];
    let beside = here + (forward.perp() * side - forward * (rank / ABREAST) as f32) * pitch;
    let behind = here - forward * pitch * rank as f32;
    let Some(floor) = &things.scenario.floor else { return beside };
    let is_in_reach = |place: &Vec2| floor.routes(things.radius(row)).is_clear(*place, here);
    [beside, behind].into_iter().find(is_in_reach).unwrap_or(here)
}

/// `None` unless another leads the row's group.
#[inline]
pub fn escort(things: &Things, row: usize) -> Option<Escort> {
    let leader = leader(things, row)?;
    let place = place(things, leader, row) + things.velocities[leader].xz() * LEAD_SECONDS;
    let distance = place.distance(things.positions[row].xz());
    let is_in_place = things.movements[leader] == Movement::Stand && distance < IN_PLACE;
    let pace = if is_in_place { 0.0 } else { (distance / (things.walking_speed(row) * LEAD_SECONDS)).min(MAX_PACE) };
    let onward = match things.movements[leader] {
        Movement::GoTo { route, .. } => route.next.distance(things.positions[leader].xz()) + route.rest,
        _ => 0.0,
    };
    Some(Escort { place, pace, onward })
}

/// The share of its pace that a row keeps, so that those whom it leads can catch up.
#[inline]
pub fn share_of_pace(things: &Things, row: usize) -> f32 {
    let Some(members) = members(things, row).filter(|_| leader(things, row).is_none()) else { return 1.0 };
    let lag = |member: usize| place(things, row, member).distance(things.positions[member].xz());
    let worst = (row + 1..members.end).filter(|member| things.present[*member]).map(lag).fold(0.0, f32::max);
    (STRAGGLING / worst).clamp(MIN_PACE, 1.0)
}
