//! Sight. Looks are submitted at the start of a tick and collected at its end, so the CPU works while a GPU looks.

use super::exposures::{self, Exposures};
use super::signs::{Perceived, Signs};
use crate::bodies::Bodies;
use crate::clock::Clock;
use crate::error::Error;
use crate::minds::Minds;
use crate::percepts::{eye_of, percept};
use crate::things::{TARGET_TAG, Things, id_of, row_of};
use crate::threats::{Alarms, Threats};
use glam::Vec3;
use mindseye_perception::{Device, Eye, Look, Looks, Perception, Request, World, draw_sightings, resident_poses};
use mindseye_scenario::{Body, Channel, Faculty, Kind};
use mindseye_shaders::wgpu;
use mindseye_types::{Purpose, Senses, Spread, Stream};
use mindseye_world::WorldExt;
use rayon::prelude::*;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

pub struct Eyes {
    pub perception: Perception,
    /// The rows that have a use for their eyes.
    lookers: Vec<usize>,
    /// For each of them: whether it looks in this tick.
    turns: Vec<bool>,
    /// The rows that do, and by row its index among them.
    rows: Vec<usize>,
    indices: Vec<Option<u32>>,
    has_targets: bool,
    threats: Threats,
    /// How far an agent's surface may be from its centre, unless it draws its radius.
    max_agent_radius: f32,
    pub alarms: Alarms,
    pub exposures: Exposures,
    /// By row.
    pub has_looked: Vec<bool>,
    /// The eyes that looked in the last tick, in the order of their ids. Where there are none, `looks` is stale.
    pub looking: Vec<Eye>,
    pub looks: Looks,
    /// All looks so far.
    pub look_count: u64,
    /// The wall-clock time within `perception`.
    pub perception_time: Duration,
    /// Whether a renderer shares the GPU's copy of the poses; and that copy, with the revision of the world that it shows.
    shares_poses: AtomicBool,
    resident_poses: Option<(wgpu::Buffer, u64)>,
}

impl Eyes {
    pub fn new(things: &Things, device: &Device) -> Self {
        let has_targets = !things.rows(|kind| kind.is_target).is_empty();
        let has_a_use = |kind: &Kind| kind.spec.is_some() || matches!(kind.body, Body::Flyer(..)) || has_targets;
        let agent_sizes = things.scenario.kinds.iter().filter(|kind| kind.is_agent()).filter_map(Kind::half_size);
        Self {
            perception: Perception::new(device),
            lookers: things.rows(|kind| kind.eyes.is_some() && has_a_use(kind)),
            turns: Vec::new(),
            rows: Vec::new(),
            indices: vec![None; things.count()],
            has_targets,
            threats: Threats::new(things),
            max_agent_radius: agent_sizes.map(|half| half.length()).fold(0.0, f32::max),
            alarms: Alarms::new(),
            exposures: Exposures::new(),
            has_looked: vec![false; things.count()],
            looking: Vec::new(),
            looks: Looks::default(),
            look_count: 0,
            perception_time: Duration::ZERO,
            shares_poses: AtomicBool::new(false),
            resident_poses: None,
        }
    }

    /// A row that has come into the world has seen nothing yet.
    pub fn welcome(&mut self, row: usize) {
        self.perception.reset_eye(0, id_of(row));
        self.alarms.remove(&row);
    }

    /// Lists the eyes of the agents whose turn it is.
    pub fn choose(&mut self, things: &Things, minds: &Minds, clock: Clock) {
        if self.lookers.is_empty() {
            return;
        }
        self.threats.update(things);
        let is_due = |row: usize| {
            let has_a_use = self.has_targets || !things.commands.contains_key(&row);
            things.present[row] && has_a_use && things.kind(row).eyes.is_some_and(|eyes| clock.is_turn(row, eyes.every))
        };
        let max_radius = LazyLock::new(|| {
            let rows = things.rows(|kind| kind.draws.radius.is_some());
            let solids = rows.into_iter().filter_map(|row| things.solid(row));
            solids.map(|solid| solid.reach().length()).fold(self.max_agent_radius, f32::max)
        });
        // A flyer without a mind looks only for threats, so with none in range its look could change nothing.
        let is_calm = |row: usize| match things.flocking(things.kinds[row].index()) {
            Some(flocking) if things.kind(row).spec.is_none() && !self.has_targets => {
                let range = flocking.view_distance + 2.0 * *max_radius;
                self.threats.nearest(things, row, range, |_| true).is_none()
            }
            _ => false,
        };
        let device = self.perception.device();
        let is_looker = |row: &usize| self.lookers.binary_search(row).is_ok();
        let few: Option<Vec<usize>> =
            things.few_live.as_ref().map(|rows| rows.iter().copied().filter(is_looker).collect());
        let lookers = few.as_ref().unwrap_or(&self.lookers);
        lookers.par_iter().map(|row| is_due(*row) && !is_calm(*row)).spread_into(device, 2048, &mut self.turns);
        for row in self.rows.drain(..) {
            self.indices[row] = None;
        }
        for (row, _) in lookers.iter().zip(&self.turns).filter(|(_, has_turn)| **has_turn) {
            self.indices[*row] = Some(self.rows.len() as u32);
            self.rows.push(*row);
        }
        let eye = |row: &usize| eye_of(things, *row, minds.of(*row)).expect("lookers have eyes");
        self.rows.par_iter().map(eye).spread_into(device, 1024, &mut self.looking);
        self.alarms.retain(|row, _| !(is_due(*row) && is_calm(*row)));
        self.look_count += self.looking.len() as u64;
    }

    /// What the eyes ask for, at a time in seconds.
    pub fn request(&self, things: &Things, time: f64) -> Request {
        let request = things.scenario.sight.clone().at(time);
        let request = if self.has_targets { request.target_tag(TARGET_TAG) } else { request };
        // It asks for all that is visible, to draw from.
        let lacks_saliency = things.scenario.lacks(Faculty::Saliency);
        if lacks_saliency { request.most_sightings(Request::MOST_SIGHTINGS).threshold(0.0) } else { request }
    }

    /// Starts the looks of those that were chosen.
    pub fn submit(&mut self, bodies: &Bodies, clock: Clock) -> Result<(), Error> {
        if self.looking.is_empty() {
            return Ok(());
        }
        let start = Instant::now();
        self.perception.submit(bodies.world(), &self.looking, &self.request(bodies.things(), clock.time()))?;
        self.perception_time += start.elapsed();
        Ok(())
    }

    /// Finishes the looks, and takes them in.
    pub fn collect(&mut self, things: &Things, signs: &Signs, minds: &mut Minds, clock: Clock) -> Result<(), Error> {
        if self.looking.is_empty() {
            return Ok(());
        }
        let start = Instant::now();
        let mut looks = std::mem::take(&mut self.looks);
        self.perception.collect(&mut looks)?;
        self.perception_time += start.elapsed();
        if things.scenario.lacks(Faculty::Saliency) {
            draw_sightings(&mut looks, things.scenario.sightings, |eye| self.glance(eye, clock));
        }
        self.take_in(|eye| looks.eye(eye), things, signs, minds, clock);
        self.looks = looks;
        Ok(())
    }

    /// What one of those that are looking draws its sightings by, if it lacks saliency.
    pub fn glance(&self, eye: usize, clock: Clock) -> Stream {
        clock.random(self.rows[eye], Purpose::Glance)
    }

    /// Hands the sightings to the minds, which read them from the next tick on. `look_of` takes an index into `looking`.
    pub fn take_in<'a>(
        &mut self,
        look_of: impl Fn(usize) -> Look<'a> + Sync,
        things: &'a Things,
        signs: &Signs,
        minds: &mut Minds,
        clock: Clock,
    ) {
        for row in &self.rows {
            self.has_looked[*row] = true;
        }
        self.record(&look_of, things, signs, minds, clock);
        let look_of = |agent: usize| Some(look_of(self.indices[agent]? as usize));
        minds.receive_all(self.perception.device(), look_of, |agent, look| {
            noticed(things, look).map(move |(row, position)| percept(things, agent, row, position, Senses::SIGHT))
        });
    }

    /// The GPU's copy of the world's poses, if that is up to date. Once it has been asked for, it is so after each tick
    /// that has looks.
    #[cfg(feature = "films")]
    pub fn resident_poses(&self, world: &World) -> Option<wgpu::Buffer> {
        self.shares_poses.store(true, std::sync::atomic::Ordering::Relaxed);
        self.resident_poses.clone().filter(|(_, revision)| *revision == world.revisions().poses).map(|(poses, _)| poses)
    }

    /// Uploads at the end of a tick what the next would upload at its start, if a renderer can use that.
    pub fn share_poses(&mut self, world: &World) -> Result<(), Error> {
        if *self.shares_poses.get_mut() && !self.looking.is_empty() {
            let poses = resident_poses(&mut self.perception, world)?;
            self.resident_poses = poses.map(|poses| (poses, world.revisions().poses));
        }
        Ok(())
    }

    /// Takes in what the looks do beside giving percepts. This is serial, so a scenario that has none of it is spared.
    fn record<'a>(
        &mut self,
        look_of: impl Fn(usize) -> Look<'a>,
        things: &'a Things,
        signs: &Signs,
        minds: &mut Minds,
        clock: Clock,
    ) {
        let kinds = &things.scenario.kinds;
        let has_signs = kinds.iter().any(|kind| !kind.shows.is_empty());
        let has_alarms = kinds.iter().any(|kind| matches!(kind.body, Body::Flyer(..)) && kind.eyes.is_some());
        if !(has_signs || has_alarms || self.has_targets) {
            return;
        }
        for (eye, look) in self.looking.iter().zip((0..).map(look_of)) {
            let agent = row_of(eye.id);
            update_alarm(&mut self.alarms, things, agent, &look);
            exposures::add(&mut self.exposures, things, eye, &look, clock);
            if has_signs {
                for (source, _) in noticed(things, look) {
                    signs.heed(things, minds, Perceived { agent, source, by: Channel::Sight }, clock);
                }
            }
        }
    }
}

/// A flyer is alarmed by the nearest threat among its sightings.
fn update_alarm(alarms: &mut Alarms, things: &Things, row: usize, look: &Look<'_>) {
    let Body::Flyer(_, flees) = &things.kind(row).body else { return };
    let range = things.flocking(things.kinds[row].index()).map_or(0.0, |flocking| flocking.view_distance);
    let threats =
        look.sightings().iter().filter(|seen| things.is_among(row_of(seen.id), flees) && seen.distance < range);
    match threats.min_by(|a, b| a.distance.total_cmp(&b.distance)) {
        Some(threat) => alarms.insert(row, threat.position.into()),
        None => alarms.remove(&row),
    };
}

/// The rows and places of what a look brings to mind. A target gets through by awareness alone, so that minds and
/// noticed.csv agree on who noticed it.
pub fn noticed<'a>(things: &'a Things, look: Look<'a>) -> impl Iterator<Item = (usize, Vec3)> + 'a {
    let sightings = look.sightings().iter().map(|seen| (row_of(seen.id), Vec3::from(seen.position)));
    let aware =
        look.targets().iter().filter(|target| target.pixels > 0.0 && target.awareness >= things.scenario.noticed_at);
    (sightings.filter(|(row, _)| !things.kind(*row).is_target))
        .chain(aware.map(|target| (row_of(target.id), things.positions[row_of(target.id)])))
        .filter(|(row, _)| things.present[*row])
}
