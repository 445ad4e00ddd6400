//! Rigid bodies, which Rapier moves. They touch each other and the fixed things, but not walkers or flyers.

use super::Columns;
use super::obstacles::Obstacles;
use crate::Error;
use crate::scenario::{Body, Kind, Scenario};
use glam::Vec3Swizzles;
use mindseye_motion::{Action, Arena, BodySpec, Dynamics, Gait, MAX_SPEED, Motion, Turn};
use mindseye_types::{Movement, Shape, facing};

fn motion_of(state: &Columns, row: usize) -> Motion {
    Motion {
        position: state.positions[row],
        rotation: state.rotations[row].normalize(),
        velocity: state.velocities[row].clamp_length_max(MAX_SPEED),
        angular_velocity: state.angular_velocities[row],
    }
}

/// A shape that bodies cannot touch collides as a point.
fn body_spec(scenario: &Scenario, state: &Columns, row: usize) -> BodySpec {
    let has_solid = state.solid(scenario, row).is_some();
    let shape = if has_solid { state.shape(scenario, row) } else { Shape::Sphere { radius: 0.1 } };
    let dynamics = match state.kind(scenario, row) {
        Kind { body: Body::Rigid(gait), material, .. } if shape != Shape::Plane => {
            gait.map_or(Dynamics::Rigid(*material), Dynamics::Driven)
        }
        _ => Dynamics::Fixed,
    };
    BodySpec { shape, dynamics, motion: motion_of(state, row) }
}

pub struct Rigid {
    /// In the order of the arena's bodies.
    rows: Vec<usize>,
    arena: Arena,
}

fn gait_of(scenario: &Scenario, state: &Columns, row: usize) -> Option<Gait> {
    if let Body::Rigid(gait) = state.kind(scenario, row).body { gait } else { None }
}

impl Rigid {
    /// `None` where there are no rigid bodies, so that such a scenario never pays for Rapier.
    pub fn new(scenario: &Scenario, state: &Columns, obstacles: &Obstacles, rows: Vec<usize>) -> Option<Self> {
        let mut rigid = (!rows.is_empty()).then(|| Self { rows, arena: Arena::default() })?;
        rigid.rebuild(scenario, state, obstacles);
        Some(rigid)
    }

    pub fn rebuild(&mut self, scenario: &Scenario, state: &Columns, obstacles: &Obstacles) {
        self.arena.reset(scenario.gravity, scenario.rate.seconds(1) as f32);
        for row in &obstacles.rows {
            self.arena.add(&body_spec(scenario, state, *row));
        }
        for (index, row) in self.rows.iter().enumerate() {
            self.arena.add(&body_spec(scenario, state, *row));
            if !state.present[*row] {
                self.arena.place(index, None);
            }
        }
    }

    pub fn save(&self) -> Vec<u8> {
        self.arena.save()
    }

    /// See [`Arena::restore`].
    pub fn restore(&mut self, saved: &[u8]) -> bool {
        self.arena.restore(saved)
    }

    /// Follows a row's coming or going, if it is a rigid body.
    pub fn place(&mut self, state: &Columns, row: usize) {
        if let Ok(index) = self.rows.binary_search(&row) {
            self.arena.place(index, state.present[row].then(|| motion_of(state, row)));
        }
    }

    pub fn advance(&mut self, scenario: &Scenario, state: &mut Columns) -> Result<(), Error> {
        let present: Vec<(usize, usize)> =
            self.rows.iter().copied().enumerate().filter(|(_, row)| state.present[*row]).collect();
        for (index, row) in &present {
            if let Some(gait) = gait_of(scenario, state, *row) {
                self.arena.drive(*index, action_for(state, *row, gait, scenario.rate.seconds(1) as f32));
            }
        }
        if !self.arena.step() {
            return Err(Error::Failed("a rigid body's state is no longer finite".into()));
        }
        for (index, row) in present {
            let Motion { position, rotation, velocity, angular_velocity } = self.arena.motion(index);
            let ran = matches!(state.orders[row].movement, Movement::Go { .. });
            state.blocked[row] =
                ran && gait_of(scenario, state, row).is_some_and(|gait| velocity.xz().length() < 0.3 * gait.speed);
            (state.positions[row], state.rotations[row]) = (position, rotation);
            (state.velocities[row], state.angular_velocities[row]) = (velocity, angular_velocity);
        }
        Ok(())
    }
}

/// A gait knows only full speed and full turns, so `Go` runs while it turns towards its heading.
fn action_for(state: &Columns, row: usize, gait: Gait, seconds: f32) -> Action {
    match state.orders[row].movement {
        Movement::Stand => Action::REST,
        Movement::Imagine { .. } => state.orders[row].action,
        Movement::Go { heading, pace } => {
            let to_the_left = facing(heading).xz().angle_to(facing(state.heading(row)).xz());
            let is_straight = to_the_left.abs() <= gait.turn_degrees.to_radians() * seconds / 2.0;
            let turn = if to_the_left > 0.0 { Turn::Left } else { Turn::Right };
            Action::new(pace > 0.0, if is_straight { Turn::Straight } else { turn }, false)
        }
    }
}
