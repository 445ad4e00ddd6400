//! The rows whose poses follow from the time alone: those that are replayed, and those on paths.

use super::timetable;
use crate::clock::Clock;
use crate::spawn;
use crate::things::Things;
use glam::{Quat, Vec3, Vec3A};
use mindseye_motion::{MAX_SPEED, Obstacles, Solid};
use mindseye_scenario::{Place, Pose};
use mindseye_shaders::{Device, DeviceExt};
use mindseye_world::are_few;
use rayon::prelude::*;

/// A walker who is this deep in a mover has been run into.
const STRUCK: f32 = 0.01;

#[derive(Clone, Copy)]
struct Script {
    row: usize,
    /// When it sets out.
    departure: f64,
    /// Outside these times it is surely out of the world.
    span: [f64; 2],
}

pub struct Scripted {
    /// Those that are followed, in the order of their rows.
    under_way: Vec<Script>,
    /// Those whose recordings have not begun, with the next one last.
    waiting: Vec<Script>,
    /// The rows that follow no script.
    others: Vec<usize>,
    /// Those on paths that others run into. A recording is of a crowd that has had its own collisions.
    pub solids: Vec<usize>,
    /// Those of them that are present.
    movers: Obstacles,
}

impl Scripted {
    pub fn new(things: &Things, clock: Clock) -> Self {
        let mut waiting = Vec::new();
        let mut others = Vec::new();
        let mut solids = Vec::new();
        for (spawn, rows) in timetable::rows_by_spawn(things) {
            let departures = match &spawn.place {
                Place::Path(path) if path.is_loop() => {
                    (0..spawn.count).map(|number| path.seconds() * number as f64 / spawn.count as f64).collect()
                }
                Place::Path(_) | Place::Recorded(_) => timetable::times(spawn, &rows, clock),
                _ => {
                    others.extend(rows.start..rows.start + spawn.count + spawn.spare);
                    continue;
                }
            };
            for (number, (row, departure)) in rows.clone().zip(departures).enumerate() {
                let recorded = spawn.replay().map(|replay| replay.tracks[number].span());
                waiting.push(Script { row, departure, span: recorded.unwrap_or([f64::MIN, f64::MAX]) });
            }
            solids.extend(rows.filter(|row| spawn.replay().is_none() && things.kind(*row).is_solid()));
        }
        waiting.sort_by(|a, b| b.span[0].total_cmp(&a.span[0]));
        Self { under_way: Vec::new(), waiting, others, solids, movers: Obstacles::default() }
    }

    /// Takes up the scripts that have begun by a time.
    fn begin(&mut self, time: f64) {
        let first = self.waiting.partition_point(|script| script.span[0] > time);
        if first < self.waiting.len() {
            self.under_way.extend(self.waiting.drain(first..));
            self.under_way.sort_by_key(|script| script.row);
        }
    }

    fn few_live(&self, all: usize) -> Option<Vec<usize>> {
        are_few(self.others.len() + self.under_way.len(), all).then(|| {
            let mut rows: Vec<usize> =
                self.under_way.iter().map(|script| script.row).chain(self.others.iter().copied()).collect();
            rows.sort_unstable();
            rows
        })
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

/// The level shift that takes a walker out by the nearer side of a mover, or by the other where something fixed is in the way.
fn way_out(walker: &Solid, radius: f32, mover: &Solid, fixed: &Obstacles) -> Option<Vec3> {
    let side = mover.axes.x_axis;
    let offset = (walker.centre - mover.centre).dot(side);
    let clear = (mover.half.x + mover.rounding + radius).copysign(offset);
    let is_free = |shift: &Vec3A| {
        let moved = Solid { centre: walker.centre + shift, ..*walker };
        let mut near = fixed.around(moved.centre, moved.outer_radius());
        fixed.is_clear(walker.centre, moved.centre) && !near.any(|other| spawn::overlaps(&moved, other))
    };
    [clear, -clear].into_iter().map(|end| side * (end - offset)).find(is_free).map(Vec3::from)
}

impl Scripted {
    /// A thing on a path stops for nobody, so it knocks aside the walkers that it has run into.
    pub fn knock_aside(&mut self, things: &mut Things, walkers: &[usize], obstacles: &Obstacles, device: &Device) {
        if self.solids.is_empty() {
            return;
        }
        let present = self.solids.iter().filter(|row| things.present[**row]);
        self.movers.rebuild(present.filter_map(|row| things.solid(*row)));
        let shift = |row: &usize| {
            let walker = things.solid(*row)?;
            let radius = things.radius(*row);
            let strikes = |mover: &&Solid| mover.contact(walker.centre).distance < radius - STRUCK;
            let mover = self.movers.around(walker.centre, radius).find(strikes)?;
            Some((*row, way_out(&walker, radius, mover, obstacles)?))
        };
        let shifts: Vec<_> = device.install(|| walkers.par_iter().with_min_len(1024).filter_map(shift).collect());
        for (row, shift) in shifts {
            things.positions[row] += shift;
        }
    }

    /// Puts each row where its script has it. Gives those that have come into the world or left it.
    pub fn follow(&mut self, things: &mut Things, clock: Clock) -> Vec<usize> {
        let mut changed = Vec::new();
        self.begin(clock.time());
        for &Script { row, departure, .. } in &self.under_way {
            let pose = pose(things, row, clock.time() - departure);
            if let Some(pose) = pose {
                things.positions[row] = Vec3::new(pose.place.x, things.positions[row].y, pose.place.y);
                things.velocities[row] = Vec3::new(pose.velocity.x, 0.0, pose.velocity.y).clamp_length_max(MAX_SPEED);
                things.rotations[row] = Quat::from_rotation_y(pose.heading);
            }
            if things.present[row] != pose.is_some() {
                things.present[row] = pose.is_some();
                changed.push(row);
            }
        }
        self.under_way.retain(|script| clock.time() <= script.span[1]);
        things.few_live = self.few_live(things.count());
        changed
    }
}
