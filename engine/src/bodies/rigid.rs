//! The rows that Rapier moves. They touch each other, the fixed things, walkers and things on paths, but not flyers.

use crate::error::Error;
use crate::things::Things;
use glam::Vec3Swizzles;
use mindseye_motion::{
    Action, Arena, BodySpec, Dynamics, Fixture, Gait, MAX_SPEED, Motion, Obstacles, Scenery, head_for, level_facing,
};
use mindseye_scenario::Body;
use mindseye_types::{Movement, facing};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A driven body that runs at less than this share of the speed that its gait gave it is blocked.
const STALLED: f32 = 0.3;

/// How much further than its speed takes it a body may get in a step, by turning or by being hit.
const REACH_MARGIN: f32 = 0.5;

pub struct RigidBodies {
    /// In the order of the arena's bodies.
    pub rows: Vec<usize>,
    pub arena: Arena,
    /// The bodies, by place.
    obstacles: Obstacles,
}

fn gait_of(things: &Things, row: usize) -> Option<Gait> {
    if let Body::Rigid(gait) = things.kind(row).body { gait } else { None }
}

fn motion_of(things: &Things, row: usize) -> Motion {
    Motion {
        position: things.positions[row],
        rotation: things.rotations[row].normalize(),
        velocity: things.velocities[row].clamp_length_max(MAX_SPEED),
        angular_velocity: things.angular_velocities[row],
    }
}

impl RigidBodies {
    /// `None` where there are no rigid bodies, so that such a scenario never pays for Rapier.
    pub fn new(things: &Things) -> Option<Self> {
        let rows = things.rows(|kind| matches!(kind.body, Body::Rigid(_)));
        (!rows.is_empty()).then(|| Self { rows, arena: Arena::default(), obstacles: Obstacles::default() })
    }

    /// Fills the arena afresh, with the rows of the `obstacles` and then the bodies.
    pub fn rebuild(&mut self, things: &Things, obstacles: &[usize]) {
        let scenery = Scenery::new(obstacles.iter().map(|row| things.fixture(*row)).collect());
        self.arena.reset(&scenery.into(), things.scenario.gravity, things.scenario.rate.seconds(1) as f32);
        for (index, row) in self.rows.iter().enumerate() {
            let dynamics = gait_of(things, *row).map_or(Dynamics::Rigid(things.kind(*row).material), Dynamics::Driven);
            self.arena.add(&BodySpec { shape: things.shape(*row), dynamics, motion: motion_of(things, *row) });
            if !things.present[*row] {
                self.arena.place(index, None);
            }
        }
    }

    /// Follows a row's coming or going, if it is a rigid body.
    pub fn place(&mut self, things: &Things, row: usize) {
        if let Ok(index) = self.rows.binary_search(&row) {
            self.arena.place(index, things.present[row].then(|| motion_of(things, row)));
        }
    }

    /// Rapier gets only those of the `others` that a body could reach in this step, so that a crowd costs it nothing.
    fn in_the_way(&mut self, things: &Things, others: impl Iterator<Item = usize>, seconds: f32) -> Vec<Fixture> {
        self.obstacles
            .rebuild(self.rows.iter().filter(|row| things.present[**row]).filter_map(|row| things.solid(*row)));
        let speed =
            |row: &usize| things.velocities[*row].length().max(gait_of(things, *row).map_or(0.0, |gait| gait.speed));
        let travel = self.rows.iter().map(speed).fold(0.0, f32::max) * seconds + REACH_MARGIN;
        let is_near = |row: &usize| {
            let size = things.solid(*row).map_or(0.0, |solid| solid.reach().max_element());
            things.present[*row] && self.obstacles.around(things.positions[*row].into(), size + travel).next().is_some()
        };
        others.filter(is_near).map(|row| things.fixture(row)).collect()
    }

    /// `imagined` gives the action that a row's playouts have settled on.
    pub fn advance(
        &mut self,
        things: &mut Things,
        others: impl Iterator<Item = usize>,
        imagined: impl Fn(usize) -> Option<Action>,
        seconds: f32,
    ) -> Result<(), Error> {
        for (index, row) in self.rows.iter().copied().enumerate().filter(|(_, row)| things.present[*row]) {
            let Some(gait) = gait_of(things, row) else { continue };
            let action = match things.movements[row] {
                Movement::Stand => things.commands.get(&row).copied().unwrap_or(Action::REST),
                Movement::Imagine { .. } => imagined(row).unwrap_or(Action::REST),
                Movement::Go { heading, pace } | Movement::GoTo { heading, pace, .. } => {
                    head_for(&gait, level_facing(things.rotations[row]), facing(heading).into(), pace, seconds)
                }
            };
            self.arena.drive(index, action);
        }
        let in_the_way = self.in_the_way(things, others, seconds);
        // Only Rapier can tell whether the state that a checkpoint gave it is sound, and it tells by panicking.
        let is_finite = catch_unwind(AssertUnwindSafe(|| self.arena.step_among(&in_the_way))).map_err(|_| {
            Error::Failed("the solver of rigid bodies failed; if the run was resumed, its checkpoint is damaged".into())
        })?;
        if !is_finite {
            return Err(Error::Failed("a rigid body's state is no longer finite".into()));
        }
        for (index, row) in self.rows.iter().copied().enumerate() {
            if !things.present[row] {
                continue;
            }
            let motion = self.arena.motion(index);
            let is_stalled = motion.velocity.xz().length() < STALLED * self.arena.driven_speed(index);
            things.blocked[row] = is_stalled && things.movements[row].walk().is_some();
            things.positions[row] = motion.position;
            things.rotations[row] = motion.rotation;
            things.velocities[row] = motion.velocity;
            things.angular_velocities[row] = motion.angular_velocity;
        }
        Ok(())
    }
}
