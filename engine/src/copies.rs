//! Many runs of one scenario, whose eyes all look in one batch.

use crate::error::Error;
use crate::scenario::Scenario;
use crate::simulation::Simulation;
use crate::things::id_of;
use mindseye_motion::Action;
use mindseye_perception::{Device, Eye, Looks, Perception, World, draw_sightings};
use mindseye_scenario::Faculty;
use mindseye_types::{Invalid, check};
use mindseye_world::WorldExt;

/// Each copy goes as a [`Simulation`] of its seed would by itself. Only things that flash keep one time over all copies.
pub struct Copies {
    simulations: Vec<Simulation>,
    /// Each copy's things as the world of its number, in one run of rows.
    world: World,
    /// For each copy: the revision of its entities that `world` shows.
    shown: Vec<u64>,
    perception: Perception,
    /// The ticks since all were last reset together.
    ticks: u64,
    eyes: Vec<Eye>,
    looks: Looks,
}

impl Copies {
    /// A copy for each seed.
    pub fn new(scenario: &Scenario, device: &Device, seeds: &[u64]) -> Result<Self, Error> {
        check::between("copies", seeds.len(), 1, World::MOST_ENTITIES / scenario.things().max(1))?;
        let start = |seed: &u64| Simulation::new(scenario.clone(), device, *seed);
        let simulations: Vec<Simulation> = seeds.iter().map(start).collect::<Result<_, _>>()?;
        let mut world = scenario.description.base_world.clone();
        for (copy, simulation) in (0..).zip(&simulations) {
            for row in 0..simulation.world().len() {
                world.add(simulation.world().entity(row).in_world(copy))?;
            }
        }
        Ok(Self {
            shown: simulations.iter().map(|simulation| simulation.world().revisions().entities).collect(),
            perception: Perception::new(simulations[0].device()),
            simulations,
            world,
            ticks: 0,
            eyes: Vec::new(),
            looks: Looks::default(),
        })
    }

    /// The copies, by their numbers.
    pub fn simulations(&self) -> &[Simulation] {
        &self.simulations
    }

    /// All of them as eyes see them.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The seconds by which things flash.
    pub fn time(&self) -> f64 {
        self.simulations[0].clock.rate.seconds(self.ticks)
    }

    /// See [`Simulation::drive`].
    pub fn drive(&mut self, copy: usize, agent: u32, action: Option<Action>) -> Result<(), Invalid> {
        self.simulations[copy].drive(agent, action)
    }

    /// Starts one copy again.
    pub fn reset(&mut self, copy: usize, seed: u64) -> Result<(), Error> {
        self.simulations[copy].reset(seed)?;
        self.perception.reset_world(copy as u32);
        if self.simulations.iter().all(|simulation| simulation.ticks() == 0) {
            self.ticks = 0;
        }
        Ok(self.show(copy)?)
    }

    /// Advances the copies that have these numbers by one tick.
    pub fn tick(&mut self, copies: &[usize]) -> Result<(), Error> {
        self.eyes.clear();
        // For each of them: where its eyes begin.
        let mut starts = Vec::with_capacity(copies.len());
        for copy in copies {
            let simulation = &mut self.simulations[*copy];
            simulation.begin_tick()?;
            starts.push(self.eyes.len());
            self.eyes.extend(simulation.eyes.looking.iter().map(|eye| eye.in_world(*copy as u32)));
        }
        let first = &self.simulations[0];
        let scenario = first.scenario.description.clone();
        if !self.eyes.is_empty() {
            let request = first.eyes.request(first.bodies.things(), self.time());
            self.perception.submit(&self.world, &self.eyes, &request)?;
        }
        let acted = copies.iter().try_for_each(|copy| {
            let arrivals = self.simulations[*copy].think_and_act()?;
            arrivals.into_iter().for_each(|row| self.perception.reset_eye(*copy as u32, id_of(row)));
            Ok::<_, Error>(())
        });
        if !self.eyes.is_empty() {
            self.perception.collect(&mut self.looks)?;
        }
        acted?;
        if !self.eyes.is_empty() && scenario.lacks(Faculty::Saliency) {
            draw_sightings(&mut self.looks, scenario.sightings, |eye| {
                let index = starts.partition_point(|start| *start <= eye) - 1;
                let simulation = &self.simulations[copies[index]];
                simulation.eyes.glance(eye - starts[index], simulation.clock)
            });
        }
        for (copy, start) in copies.iter().zip(starts) {
            let Simulation { eyes, bodies, signs, minds, clock, .. } = &mut self.simulations[*copy];
            eyes.take_in(|eye| self.looks.eye(start + eye), bodies.things(), signs, minds, *clock);
            self.simulations[*copy].end_tick()?;
            self.show(*copy)?;
        }
        self.ticks += 1;
        Ok(())
    }

    /// Brings one copy's part of the world up to date.
    fn show(&mut self, copy: usize) -> Result<(), Invalid> {
        let own = self.simulations[copy].world();
        let first = copy * own.len();
        if std::mem::replace(&mut self.shown[copy], own.revisions().entities) != own.revisions().entities {
            let look =
                |world: &World, row: usize| (world.roles()[row].glass, world.surfaces()[row], world.shapes()[row]);
            for row in 0..own.len() {
                if look(own, row) != look(&self.world, first + row) {
                    self.world
                        .edit(copy as u32, id_of(row), |entity| *entity = own.entity(row).in_world(copy as u32))?;
                }
            }
        }
        self.world.set_poses(first, own.positions(), own.rotations())?;
        self.world.set_velocities(first, own.velocities(), own.angular_velocities())
    }
}
