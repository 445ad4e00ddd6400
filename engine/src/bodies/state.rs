//! The world, and what keeps its three forms in step: the columns, what eyes see, and what bodies run into.

use super::encounters::Encounters;
use super::flyers::Flyers;
use super::outcome::Outcome;
use super::queues::Counters;
use super::rigid::RigidBodies;
use super::scripted::Scripted;
use super::timetable;
use super::walkers::Walkers;
use crate::clock::Clock;
use crate::error::Error;
use crate::nearby::Nearby;
use crate::spawn::{self, Start};
use crate::things::{AgentEvent, Return, TARGET_TAG, Things, id_of};
use crate::{heaps, individuals};
use glam::{Vec2, Vec3};
use mindseye_mind::EventRecord;
use mindseye_motion::{Action, Flocking, Obstacles, WalkerState};
use mindseye_scenario::{Body, Description, Kind};
use mindseye_shaders::Device;
use mindseye_types::Movement;
use mindseye_world::{MotionColumns, World, WorldExt};
use std::sync::Arc;

/// A line of sight stops this far short of a point, since that may lie on a surface.
const SURFACE_SLACK: f32 = 0.3;

pub struct Bodies {
    pub(super) device: Device,
    pub(super) things: Things,
    /// What eyes see.
    world: World,
    pub(super) obstacles: Obstacles,
    /// The rows that have come into the world in this tick.
    pub(super) arrivals: Vec<usize>,
    /// The rows that are obstacles while they are present.
    fixed: Vec<usize>,
    /// The rigid bodies and the things on paths, as walkers meet them.
    pub(super) loose: Obstacles,
    /// Those of this tick that no mind has brought about.
    pub(super) events: Vec<AgentEvent>,
    pub(super) scripted: Scripted,
    pub(super) counters: Counters,
    pub(super) encounters: Encounters,
    pub(super) walkers: Walkers,
    pub(super) flyers: Flyers,
    pub(super) rigid: Option<RigidBodies>,
    pub(super) nearby: Nearby,
}

fn is_obstacle(kind: &Kind) -> bool {
    kind.is_solid() && matches!(kind.body, Body::Fixed)
}

impl Bodies {
    /// Spawns a scenario's things.
    pub fn spawn(scenario: Arc<Description>, clock: Clock, device: &Device) -> Result<Self, Error> {
        let mut things = Things::new(scenario);
        for row in 0..things.count() {
            individuals::draw(&mut things, row, clock.seed, clock.tick)?;
        }
        spawn::place_all(&mut things, clock.seed)?;
        heaps::spread(&mut things)?;
        timetable::schedule(&mut things, clock);
        let mut bodies = Self::new(things, clock, device)?;
        bodies.follow_scripts(clock)?;
        bodies.show_poses()?;
        Ok(bodies)
    }

    /// Takes over things as they stand.
    pub fn new(things: Things, clock: Clock, device: &Device) -> Result<Self, Error> {
        let things = Things { few_live: None, ..things };
        let mut world = things.scenario.base_world.clone();
        world.reserve(things.count())?;
        for row in 0..things.count() {
            let mut entity = things.appearance(row).entity.clone().colored(things.colors[row]);
            entity.id = id_of(row);
            entity.shape = things.appearance(row).looks.unwrap_or(things.shape(row));
            entity.glass |= !things.present[row];
            if things.kind(row).is_target {
                entity.tags.push(TARGET_TAG.into());
            }
            world.add(entity)?;
        }
        let mut bodies = Self {
            device: device.clone(),
            obstacles: Obstacles::default(),
            arrivals: Vec::new(),
            fixed: things.rows(is_obstacle),
            loose: Obstacles::default(),
            events: Vec::new(),
            scripted: Scripted::new(&things, clock),
            counters: Counters::new(&things),
            encounters: Encounters::new(&things),
            walkers: Walkers::new(&things),
            flyers: Flyers::new(&things, device),
            rigid: RigidBodies::new(&things),
            nearby: Nearby::default(),
            things,
            world,
        };
        bodies.rebuild_obstacles();
        bodies.show_poses()?;
        Ok(bodies)
    }

    pub fn things(&self) -> &Things {
        &self.things
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// Whether no fixed solid stands between an eye and a point.
    pub fn is_in_plain_view(&self, eye: Vec3, point: Vec3) -> bool {
        self.obstacles.is_clear(eye.into(), point.move_towards(eye, SURFACE_SLACK).into())
    }

    /// The steps of flocks that the GPU left to the CPU.
    pub fn flock_steps_on_cpu(&self) -> u64 {
        self.flyers.flock.finished_on_cpu
    }

    pub fn set_flocking(&mut self, kind: usize, flocking: Flocking) {
        self.things.flockings.insert(kind, flocking);
    }

    /// Holds a row to an action, or gives it back to its mind.
    pub fn command(&mut self, row: usize, action: Option<Action>) {
        let before = match action {
            Some(action) => self.things.commands.insert(row, action),
            None => self.things.commands.remove(&row),
        };
        if before.or(action).is_some() {
            self.things.movements[row] = Movement::Stand;
        }
    }

    /// The rows that have come into the world, by birth or by returning, since this was last called.
    pub fn take_arrivals(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.arrivals)
    }

    /// Rapier's own state, if there are rigid bodies.
    pub fn save_solver(&self) -> Option<Vec<u8>> {
        self.rigid.as_ref().map(|rigid| rigid.arena.save())
    }

    /// Gives false if there are rigid bodies, and they must go on without their solver's state.
    pub fn restore_solver(&mut self, saved: Option<&[u8]>) -> bool {
        self.rigid.as_mut().is_none_or(|rigid| saved.is_some_and(|saved| rigid.arena.restore(saved)))
    }

    /// The entries and the encounters since this was last called.
    pub fn take_events(&mut self) -> impl Iterator<Item = AgentEvent> {
        self.events.drain(..)
    }

    /// See [`Counters::place_in_queue`].
    pub fn place_in_queue(&self, row: usize, counter: u32) -> Option<Vec2> {
        self.counters.place_in_queue(&self.things, row, counter)
    }

    /// See [`Counters::serve`].
    pub fn serve_queues(&mut self, wanted: impl Fn(&Things, usize) -> Option<u32>, clock: Clock) -> Vec<Outcome> {
        self.counters.serve(&mut self.things, wanted, clock)
    }

    pub(super) fn follow_scripts(&mut self, clock: Clock) -> Result<(), Error> {
        for row in self.scripted.follow(&mut self.things, clock) {
            self.show(row)?;
            if self.things.present[row] {
                self.announce(row);
            }
        }
        Ok(())
    }

    /// Records that a row has come into the world, if its entrance has an event.
    pub(super) fn announce(&mut self, row: usize) {
        if let Some(event) = self.things.spawn(row).entrance.as_ref().and_then(|entrance| entrance.event) {
            let record = EventRecord { event, target: None };
            self.events.push(AgentEvent { agent: row, position: self.things.positions[row], record });
        }
    }

    pub(super) fn bring_in(&mut self, row: usize, start: &Start) -> Result<(), Error> {
        start.apply(&mut self.things, row);
        self.arrivals.push(row);
        self.counters.welcome(&self.things, row);
        self.follow_presence(row)
    }

    /// Takes a thing out of the world, until its `[[spawn]]` brings it back.
    pub(super) fn remove(&mut self, row: usize, clock: Clock) -> Result<(), Error> {
        let things = &mut self.things;
        things.present[row] = false;
        things.velocities[row] = Vec3::ZERO;
        things.movements[row] = Movement::Stand;
        if let Some(walking) = things.walking.get_mut(row) {
            *walking = WalkerState::default();
        }
        things.startles.remove(&row);
        things.commands.remove(&row);
        if let Some(ticks) = things.spawn(row).returns_after {
            things.returns.push(Return { tick: clock.tick + ticks, row });
        }
        self.follow_presence(row)
    }

    fn follow_presence(&mut self, row: usize) -> Result<(), Error> {
        if is_obstacle(self.things.kind(row)) {
            self.rebuild_obstacles();
        }
        if let Some(rigid) = &mut self.rigid {
            rigid.place(&self.things, row);
        }
        self.show(row)
    }

    fn rebuild_obstacles(&mut self) {
        let present: Vec<usize> = self.fixed.iter().copied().filter(|row| self.things.present[*row]).collect();
        self.obstacles.rebuild(present.iter().filter_map(|row| self.things.solid(*row)));
        self.obstacles.meshes = present.iter().filter_map(|row| self.things.mesh(*row)).collect();
        if let Some(rigid) = &mut self.rigid {
            rigid.rebuild(&self.things, &present);
        }
    }

    /// Gives eyes a thing's colour, shape and motion, and whether it is there.
    pub(super) fn show(&mut self, row: usize) -> Result<(), Error> {
        let things = &self.things;
        Ok(self.world.edit(0, id_of(row), |entity| {
            entity.glass = things.appearance(row).entity.glass || !things.present[row];
            entity.surface.color = things.colors[row];
            entity.shape = things.appearance(row).looks.unwrap_or(things.shape(row));
            entity.position = things.positions[row].into();
            entity.rotation = things.rotations[row].into();
            entity.velocity = things.velocities[row].into();
            entity.angular_velocity = things.angular_velocities[row].into();
        })?)
    }

    pub(super) fn show_poses(&mut self) -> Result<(), Error> {
        use bytemuck::cast_slice;
        if let Some(rows) = self.things.few_live.clone() {
            return rows.into_iter().try_for_each(|row| self.show(row));
        }
        let Things { positions, rotations, velocities, angular_velocities, .. } = &self.things;
        let strayed = |error| Error::Failed(format!("a body has left the range of numbers: {error}"));
        let columns = MotionColumns {
            positions: cast_slice(positions),
            rotations: cast_slice(rotations),
            velocities: cast_slice(velocities),
            angular_velocities: cast_slice(angular_velocities),
        };
        self.world.set_motion(&self.device, columns).map_err(strayed)
    }
}
