//! Things as bodies: where they are, and what moves them. A thing's row never changes, and its id is its row plus one.

mod flyers;
mod obstacles;
mod rigid;
mod walkers;

pub use flyers::Threats;

use crate::scenario::{Body, Kind, Scenario};
use crate::spawn::{self, Start};
use crate::{Device, Error};
use glam::{Quat, Vec3, Vec3Swizzles};
use mindseye_motion::{Action, Flocking, Solid};
use mindseye_types::{KindId, Movement, Purpose, Shape, Stream, Traits, heading_of};
use mindseye_world::{Disc, Grid, World};
use obstacles::Obstacles;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The tag of the things whose kind is a `target`.
pub const TARGET: &str = "target";

pub fn id_of(row: usize) -> u32 {
    row as u32 + 1
}

/// The row of an id that the engine gave out. A caller's id must be checked first.
pub fn row_of(id: u32) -> usize {
    id as usize - 1
}

/// What a mind, or a plan, tells a body to do.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Orders {
    pub movement: Movement,
    /// While the movement is `Imagine`.
    pub action: Action,
}

/// The state of all things, by row.
#[derive(Default, Serialize, Deserialize)]
pub struct Columns {
    pub kinds: Vec<KindId>,
    /// Each row's `[[spawn]]`.
    pub spawns: Vec<usize>,
    pub traits: Vec<Traits>,
    colors: Vec<[u8; 3]>,
    pub positions: Vec<Vec3>,
    pub rotations: Vec<Quat>,
    pub velocities: Vec<Vec3>,
    pub angular_velocities: Vec<Vec3>,
    pub orders: Vec<Orders>,
    /// Whether it ran into an obstacle, or made little way in the direction of its orders.
    pub blocked: Vec<bool>,
    /// A thing that was removed keeps its row, but is neither seen nor touched.
    pub present: Vec<bool>,
    /// The tick at which each removed thing comes back, and its row.
    returning: Vec<(u64, usize)>,
    /// For each flyer with eyes whose last look showed a threat: where that was.
    pub alarms: BTreeMap<usize, Vec3>,
    /// By kind: the flocking that has replaced the scenario's.
    pub flockings: BTreeMap<usize, Flocking>,
}

impl Columns {
    pub fn kind<'a>(&self, scenario: &'a Scenario, row: usize) -> &'a Kind {
        &scenario.kinds[self.kinds[row].index()]
    }

    /// Whether a saved state is one that could have come of a fresh one.
    pub fn can_replace(&self, fresh: &Self, scenario: &Scenario) -> bool {
        let Self {
            traits,
            colors,
            positions,
            rotations,
            velocities,
            angular_velocities: spins,
            orders,
            blocked,
            present,
            ..
        } = self;
        let lengths = [
            traits.len(),
            colors.len(),
            positions.len(),
            rotations.len(),
            velocities.len(),
            spins.len(),
            orders.len(),
            blocked.len(),
            present.len(),
        ];
        (&self.kinds, &self.spawns) == (&fresh.kinds, &fresh.spawns)
            && lengths == [self.kinds.len(); 9]
            && positions
                .iter()
                .chain(velocities)
                .chain(spins)
                .all(|vector| vector.abs().cmple(Vec3::splat(mindseye_types::check::LARGEST)).all())
            && rotations.iter().all(|rotation| (rotation.length_squared() - 1.0).abs() < 0.01)
            && self.returning.iter().map(|(_, row)| row).chain(self.alarms.keys()).all(|row| *row < self.kinds.len())
            && self.flockings.iter().all(|(kind, flocking)| *kind < scenario.kinds.len() && flocking.validate().is_ok())
    }

    /// The rows whose kind `accept` takes.
    pub fn rows(&self, scenario: &Scenario, accept: impl Fn(&Kind) -> bool) -> Vec<usize> {
        (0..self.kinds.len()).filter(|row| accept(self.kind(scenario, *row))).collect()
    }

    /// The distance from a point to a thing's surface, or to its centre if it has no solid shape.
    pub fn gap(&self, scenario: &Scenario, row: usize, point: Vec3) -> f32 {
        self.solid(scenario, row)
            .map_or(self.positions[row].distance(point), |solid| solid.contact(point.into()).distance)
    }

    pub fn heading(&self, row: usize) -> f32 {
        heading_of(self.rotations[row] * Vec3::NEG_Z)
    }

    /// `None` for a thing without a solid shape.
    pub fn solid(&self, scenario: &Scenario, row: usize) -> Option<Solid> {
        Solid::new(self.shape(scenario, row), self.positions[row], self.rotations[row])
    }

    pub fn shape(&self, scenario: &Scenario, row: usize) -> Shape {
        scenario.spawns[self.spawns[row]].shape
    }

    /// A row's `[[spawn]]`, and its number within that.
    pub fn origin(&self, row: usize) -> (usize, usize) {
        (self.spawns[row], row - self.spawns.partition_point(|spawn| *spawn < self.spawns[row]))
    }

    fn put(&mut self, row: usize, start: &Start) {
        (self.positions[row], self.rotations[row]) = (start.position, start.rotation);
        (self.velocities[row], self.angular_velocities[row], self.present[row]) =
            (start.velocity, Vec3::ZERO, !start.is_spare);
        (self.traits[row], self.colors[row]) = (start.traits, start.color);
        self.alarms.remove(&row);
    }

    /// Indexes the rows that are present; the grid's indices are then into `present`.
    fn index(&self, rows: &[usize], present: &mut Vec<usize>, grid: &mut Grid) {
        present.clear();
        present.extend(rows.iter().filter(|row| self.present[**row]));
        let disc = |row: &usize| Disc { centre: self.positions[*row].xz(), radius: 0.0, world: 0 };
        grid.rebuild(&present.iter().map(disc).collect::<Vec<_>>());
    }
}

pub struct Bodies {
    pub state: Columns,
    /// What eyes see.
    pub world: World,
    /// The rows that have come into the world since the minds last looked.
    pub arrivals: Vec<usize>,
    /// The rows that recordings move.
    replayed: Vec<usize>,
    obstacles: Obstacles,
    walkers: walkers::Walkers,
    flyers: flyers::Flyers,
    rigid: Option<rigid::Rigid>,
}

impl Bodies {
    pub fn new(scenario: &Scenario, seed: u64, device: &Device) -> Result<Self, Error> {
        let starts = spawn::all(scenario, seed)?;
        let (mut state, mut world, count) = (Columns::default(), scenario.stage.clone(), starts.len());
        state.spawns = starts.iter().map(|start| start.spawn).collect();
        state.kinds = starts.iter().map(|start| scenario.spawns[start.spawn].kind).collect();
        (state.positions, state.rotations) = (vec![Vec3::ZERO; count], vec![Quat::IDENTITY; count]);
        (state.velocities, state.angular_velocities) = (vec![Vec3::ZERO; count], vec![Vec3::ZERO; count]);
        (state.orders, state.blocked, state.present) =
            (vec![Orders::default(); count], vec![false; count], vec![true; count]);
        (state.traits, state.colors) = (vec![Traits::default(); count], vec![[0; 3]; count]);
        for (row, start) in starts.iter().enumerate() {
            state.put(row, start);
            let look = state.kind(scenario, row).look.as_ref().expect("only kinds with a shape are spawned");
            let mut entity =
                look.entity.clone().at(start.position.into()).turned(start.rotation.into()).colored(start.color);
            (entity.id, entity.shape) = (id_of(row), state.shape(scenario, row));
            entity.glass |= start.is_spare;
            entity.tags.extend(state.kind(scenario, row).is_target.then(|| TARGET.into()));
            world.add(entity.moving(start.velocity.into()))?;
        }
        let rows = |accept: fn(&Body) -> bool| state.rows(scenario, |kind| accept(&kind.body));
        let obstacles = Obstacles::new(scenario, &state, rows(|body| matches!(body, Body::Fixed)));
        let mut bodies = Self {
            walkers: walkers::Walkers::new(rows(|body| matches!(body, Body::Walker(_)))),
            flyers: flyers::Flyers::new(scenario, &state, rows(|body| matches!(body, Body::Flyer(..))), device),
            rigid: rigid::Rigid::new(scenario, &state, &obstacles, rows(|body| matches!(body, Body::Rigid(_)))),
            replayed: (0..count).filter(|row| scenario.spawns[state.spawns[*row]].replay().is_some()).collect(),
            arrivals: Vec::new(),
            obstacles,
            state,
            world,
        };
        bodies.replay(scenario, 0)?;
        bodies.show_poses().map(|()| bodies)
    }

    /// Puts the things that are replayed where their recordings have them at a tick.
    fn replay(&mut self, scenario: &Scenario, tick: u64) -> Result<(), Error> {
        for row in self.replayed.clone() {
            let ((spawn, number), state) = (self.state.origin(row), &mut self.state);
            let sample = scenario.spawns[spawn]
                .replay()
                .and_then(|replay| replay.tracks[number].at(scenario.rate.seconds(tick)));
            if let Some((place, velocity, heading)) = sample {
                state.positions[row] = Vec3::new(place.x, state.positions[row].y, place.y);
                state.velocities[row] = Vec3::new(velocity.x, 0.0, velocity.y).clamp_length_max(400.0);
                state.rotations[row] = Quat::from_rotation_y(heading);
            }
            if std::mem::replace(&mut state.present[row], sample.is_some()) != sample.is_some() {
                self.show(scenario, row)?;
            }
        }
        Ok(())
    }

    /// Moves everything by one tick.
    pub fn advance(&mut self, scenario: &Scenario, seed: u64, tick: u64) -> Result<(), Error> {
        // Flyers go first, so that they react to the world as it was, as they do in playouts.
        self.flyers.advance(scenario, &self.obstacles, &mut self.state)?;
        self.replay(scenario, tick + 1)?;
        self.walkers.advance(scenario, &self.obstacles, &mut self.state);
        self.rigid.as_mut().map_or(Ok(()), |rigid| rigid.advance(scenario, &mut self.state))?;
        for (_, row) in self.state.returning.extract_if(.., |(due, _)| *due <= tick).collect::<Vec<_>>() {
            let is_free = |new: &Solid| {
                self.obstacles.around(new.centre, new.reach().max_element()).all(|o| !spawn::overlaps(new, o))
            };
            match spawn::start(
                scenario,
                self.state.origin(row),
                &mut Stream::new(seed, row as u64, tick, Purpose::Spawn),
                is_free,
            ) {
                Some(start) => self.bring_in(scenario, row, &start)?,
                None => self.state.returning.push((tick + 1, row)),
            }
        }
        self.show_poses()
    }

    /// The steps of flocks that the GPU left to the CPU.
    pub fn flocks_on_cpu(&self) -> u64 {
        self.flyers.flock.finished_on_cpu
    }

    /// Rapier's own state, if there are rigid bodies.
    pub fn solver_state(&self) -> Option<Vec<u8>> {
        self.rigid.as_ref().map(rigid::Rigid::save)
    }

    /// Takes over a saved state. Gives false if rigid bodies had to be rebuilt without their solver's.
    pub fn restore(&mut self, scenario: &Scenario, state: Columns, solver: Option<&[u8]>) -> Result<bool, Error> {
        self.state = state;
        for row in 0..self.state.kinds.len() {
            self.show(scenario, row)?;
        }
        self.show_poses()?;
        self.obstacles.rebuild(scenario, &self.state);
        let Some(rigid) = &mut self.rigid else { return Ok(true) };
        rigid.rebuild(scenario, &self.state, &self.obstacles);
        Ok(solver.is_some_and(|solver| rigid.restore(solver)))
    }

    fn show_poses(&mut self) -> Result<(), Error> {
        let Columns { positions, rotations, velocities, angular_velocities, .. } = &self.state;
        let strayed = |error| Error::Failed(format!("a body has left the range of numbers: {error}"));
        self.world.set_poses(0, bytemuck::cast_slice(positions), bytemuck::cast_slice(rotations)).map_err(strayed)?;
        self.world
            .set_velocities(0, bytemuck::cast_slice(velocities), bytemuck::cast_slice(angular_velocities))
            .map_err(strayed)
    }

    fn bring_in(&mut self, scenario: &Scenario, row: usize, start: &Start) -> Result<(), Error> {
        self.state.put(row, start);
        self.arrivals.push(row);
        self.presence_changed(scenario, row)
    }

    /// Brings another of a thing's kind in where it stands: in a spare row, or that of one who has gone for good.
    pub fn give_birth(
        &mut self,
        scenario: &Scenario,
        parent: usize,
        seed: u64,
        tick: u64,
    ) -> Result<Option<usize>, Error> {
        let state = &self.state;
        let is_free = |row: &usize| {
            !state.present[*row]
                && state.kinds[*row] == state.kinds[parent]
                && !state.returning.iter().any(|it| it.1 == *row)
        };
        let born = |row: usize| {
            Some((
                row,
                spawn::start(
                    scenario,
                    self.state.origin(row),
                    &mut Stream::new(seed, row as u64, tick, Purpose::Spawn),
                    |_| true,
                )?,
            ))
        };
        let Some((row, start)) = (0..state.kinds.len()).find(is_free).and_then(born) else { return Ok(None) };
        self.bring_in(scenario, row, &Start { position: state.positions[parent], ..start }).map(|()| Some(row))
    }

    /// Whether no fixed solid stands between two points. The far end is left out, since it may lie on a surface.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.obstacles.is_clear(from.into(), to.move_towards(from, 0.3).into())
    }

    /// Takes a thing out of the world, until its `[[spawn]]` brings it back.
    pub fn remove(&mut self, scenario: &Scenario, row: usize, tick: u64) -> Result<(), Error> {
        (self.state.present[row], self.state.velocities[row], self.state.orders[row]) =
            (false, Vec3::ZERO, Orders::default());
        self.state
            .returning
            .extend(scenario.spawns[self.state.spawns[row]].returns_after.map(|ticks| (tick + ticks, row)));
        self.presence_changed(scenario, row)
    }

    fn presence_changed(&mut self, scenario: &Scenario, row: usize) -> Result<(), Error> {
        let kind = self.state.kind(scenario, row);
        if kind.is_solid() && matches!(kind.body, Body::Fixed) {
            self.obstacles.rebuild(scenario, &self.state);
            self.rigid.iter_mut().for_each(|rigid| rigid.rebuild(scenario, &self.state, &self.obstacles));
        }
        self.rigid.iter_mut().for_each(|rigid| rigid.place(&self.state, row));
        self.show(scenario, row)
    }

    /// Gives eyes a thing's colour, and whether it is there.
    fn show(&mut self, scenario: &Scenario, row: usize) -> Result<(), Error> {
        let is_glass = self.state.kind(scenario, row).look.as_ref().is_some_and(|look| look.entity.glass);
        let look = (is_glass || !self.state.present[row], self.state.colors[row]);
        Ok(self.world.edit(0, id_of(row), |entity| (entity.glass, entity.surface.color) = look)?)
    }
}
