//! Walkers that keep clear of what they believe to be coming. All who reconsider in a tick are played as one batch.

use super::imaginer::Imaginer;
use super::manoeuvres::{self, Course};
use super::observer::Observer;
use crate::clock::Clock;
use crate::error::Error;
use crate::minds::Minds;
use crate::nearby::Nearby;
use crate::things::Things;
use mindseye_imagination::{Action, Imagination, Playouts};
use mindseye_mind::Mind;
use mindseye_scenario::{Avoidance, Knowledge};
use mindseye_shaders::{Device, DeviceExt};
use mindseye_types::Invalid;
use rayon::prelude::*;

pub struct Foresight {
    /// In the order of their rows. One that has an action is doing that in place of what its mind says.
    pub all: Vec<Imaginer>,
    /// By row: its index among them.
    indices: Vec<Option<u32>>,
    /// Whether any imagines the true world.
    needs_truth: bool,
    device: Device,
    imagination: Imagination,
    nearby: Nearby,
    pub playouts: u64,
    /// The things that images had no room for.
    pub left_out: u64,
}

/// Whether anything that it avoids is in any of its stores.
fn has_a_worry(mind: &Mind, avoidance: &Avoidance) -> bool {
    let remembered = mind.memory().objects().map(|(trace, _)| trace);
    let mut traces = mind.sensory_store().iter().chain(mind.working_memory()).chain(remembered);
    traces.any(|trace| avoidance.kinds[trace.percept.kind.index()])
}

/// Brings a walker's beliefs up to date. Gives what to play, unless it has nothing to avoid.
fn question(imaginer: &mut Imaginer, observer: Observer<'_>, mind: &Mind) -> Result<Option<Playouts>, Invalid> {
    let Observer { things, agent, .. } = observer;
    let spec = &things.kind(agent).imagination;
    let avoidance = spec.avoidance.as_ref().expect("it avoids something");
    let course = Course::of(things, agent);
    if imaginer.actions.is_empty() {
        imaginer.actions.push_back(course.action());
    }
    imaginer.finish_action();

    // One who pursues something has all its costs in that goal.
    let is_concerned = things.present[agent] && things.quest(agent).is_none();
    if is_concerned && (spec.knowledge == Knowledge::All || has_a_worry(mind, avoidance)) {
        imaginer.observe(observer, mind)?;
        if imaginer.model.beliefs[1..].iter().any(|belief| things.is_among(belief.row, &avoidance.kinds)) {
            return course.playouts(things, agent, imaginer.image(things), avoidance).map(Some);
        }
    }
    imaginer.rest();
    Ok(None)
}

/// As far as a walker can get within its horizon.
fn range(things: &Things, row: usize) -> f32 {
    let spec = &things.kind(row).imagination;
    let horizon = things.scenario.rate.seconds(spec.every * spec.search.actions as u64) as f32;
    things.walking_speed(row) * spec.pace * horizon + things.radius(row)
}

impl Foresight {
    pub fn new(things: &Things, device: &Device) -> Self {
        let rows = things.rows(|kind| kind.imagination.avoidance.is_some());
        let mut indices = vec![None; rows.last().map_or(0, |last| last + 1)];
        for (index, row) in (0..).zip(&rows) {
            indices[*row] = Some(index);
        }
        Self {
            needs_truth: rows.iter().any(|row| things.kind(*row).imagination.knowledge == Knowledge::All),
            all: rows.into_iter().map(Imaginer::new).collect(),
            indices,
            device: device.clone(),
            imagination: Imagination::new(device),
            nearby: Nearby::default(),
            playouts: 0,
            left_out: 0,
        }
    }

    fn index(&self, row: usize) -> Option<usize> {
        Some((*self.indices.get(row)?)? as usize)
    }

    pub fn of(&self, row: usize) -> Option<&Imaginer> {
        self.index(row).map(|index| &self.all[index])
    }

    /// What a row does in place of going on.
    pub fn action(&self, row: usize) -> Option<Action> {
        self.of(row)?.actions.front().copied()
    }

    /// That in words. `None` if it has nothing in mind to avoid.
    pub fn describe(&self, things: &Things, row: usize) -> Option<&'static str> {
        self.of(row).filter(|imaginer| !imaginer.model.beliefs.is_empty())?;
        Some(self.action(row).map_or("goes on", |action| Course::of(things, row).describe(action)))
    }

    /// A row that has come into the world expects nothing yet.
    pub fn welcome(&mut self, row: usize) {
        if let Some(index) = self.index(row) {
            self.all[index] = Imaginer::new(row);
        }
    }

    /// Has those whose turn it is choose what to do until their next.
    pub fn look_ahead(&mut self, things: &Things, minds: &Minds, clock: Clock) -> Result<(), Error> {
        if self.all.is_empty() {
            return Ok(());
        }
        self.nearby.fixed.rebuild(things, true);
        if self.needs_truth {
            self.nearby.moving.rebuild(things, false);
        }
        let ask = |(index, imaginer): (usize, &mut Imaginer)| {
            let agent = imaginer.row;
            if !clock.is_turn(agent, things.kind(agent).imagination.every) {
                return None;
            }
            let observer =
                Observer { things, nearby: &self.nearby, agent, time: clock.time(), range: range(things, agent) };
            let mind = minds.of(agent).expect("only minds avoid things");
            question(imaginer, observer, mind).map(|asked| asked.map(|playouts| (index, playouts))).transpose()
        };
        let questions = self.all.par_iter_mut().enumerate().with_min_len(32).filter_map(ask);
        let (askers, batch): (Vec<usize>, Vec<Playouts>) =
            self.device.install(|| questions.collect::<Result<_, _>>())?;
        if batch.is_empty() {
            return Ok(());
        }

        let outcomes = self.imagination.play(&batch)?;
        // The batch goes along, so that the workers free it.
        let best = (&askers, batch, outcomes).into_par_iter().with_min_len(64).map(|(index, _, outcomes)| {
            let row = self.all[*index].row;
            Course::of(things, row).best(things, row, &outcomes)
        });
        let best: Vec<usize> = self.device.install(|| best.collect());
        for (index, number) in askers.into_iter().zip(best) {
            let imaginer = &mut self.all[index];
            imaginer.actions.extend(Course::of(things, imaginer.row).first_action(number));
            self.playouts += manoeuvres::COUNT as u64;
            self.left_out += imaginer.model.left_out as u64;
        }
        Ok(())
    }
}
