//! The rows whose poses follow from the time alone: those that are replayed, and those on paths.

use super::entrances;
use super::state::Bodies;
use crate::clock::Clock;
use crate::error::Error;
use crate::things::Things;
use glam::{Quat, Vec3};
use mindseye_motion::MAX_SPEED;
use mindseye_scenario::{Place, Pose};

pub struct Scripted {
    /// Each with the time at which it sets out.
    rows: Vec<(usize, f64)>,
    /// Those on paths that others run into. A recording is of a crowd that has had its own collisions.
    pub solids: Vec<usize>,
}

impl Scripted {
    pub fn new(things: &Things, clock: Clock) -> Self {
        let mut scripted = Self { rows: Vec::new(), solids: Vec::new() };
        for (spawn, rows) in entrances::rows_by_spawn(things) {
            let departures = match &spawn.place {
                Place::Path(path) if path.is_loop() => {
                    (0..spawn.count).map(|number| path.seconds() * number as f64 / spawn.count as f64).collect()
                }
                Place::Path(_) | Place::Recorded(_) => entrances::times(spawn, &rows, clock),
                _ => continue,
            };
            scripted.rows.extend(rows.clone().zip(departures));
            scripted.solids.extend(rows.filter(|row| spawn.replay().is_none() && things.kind(*row).is_solid()));
        }
        scripted
    }
}

/// `None` while it is out of the world.
fn pose(things: &Things, row: usize, seconds: f64) -> Option<Pose> {
    match &things.spawn(row).place {
        Place::Recorded(replay) => replay.tracks[things.number_in_spawn(row)].at(seconds),
        Place::Path(path) => path.at(seconds, things.kind(row).half_size().map_or(0.0, |half| half.z)),
        _ => unreachable!("the row is scripted"),
    }
}

impl Bodies {
    pub(super) fn follow_scripts(&mut self, clock: Clock) -> Result<(), Error> {
        for index in 0..self.scripted.rows.len() {
            let (row, departure) = self.scripted.rows[index];
            let things = &mut self.things;
            let pose = pose(things, row, clock.time() - departure);
            if let Some(pose) = pose {
                things.positions[row] = Vec3::new(pose.place.x, things.positions[row].y, pose.place.y);
                things.velocities[row] = Vec3::new(pose.velocity.x, 0.0, pose.velocity.y).clamp_length_max(MAX_SPEED);
                things.rotations[row] = Quat::from_rotation_y(pose.heading);
            }
            if things.present[row] != pose.is_some() {
                things.present[row] = pose.is_some();
                self.show(row)?;
                if pose.is_some() {
                    self.announce(row);
                }
            }
        }
        Ok(())
    }
}
