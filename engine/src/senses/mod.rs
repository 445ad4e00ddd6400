//! From bodies to eyes and ears, and from what those report to percepts.

mod signs;

use crate::Error;
use crate::bodies::{Bodies, Columns, TARGET, Threats, id_of, row_of};
use crate::exposure::Exposures;
use crate::minds::Minds;
use crate::scenario::{Body, Channel, Kind, Knowledge, Scenario};
use crate::simulation::is_turn;
use glam::{Quat, Vec3};
use mindseye_mind::Mind;
use mindseye_perception::{
    Device, Eye, Focus, Lens, Look, Looks, Perception, Receptor, Stimuli, Stimulus, StimulusType,
};
use mindseye_shaders::DeviceExt;
use mindseye_types::{Percept, Senses as Through};
use rayon::prelude::*;
use std::time::{Duration, Instant};

/// An agent can tell that a place is empty up to this far away.
const PLAIN_VIEW: f32 = 8.0;
/// A thing whose surface is further than this from where it is believed to be is not there.
const MISPLACED: f32 = 1.0;

/// A row's eye as it stands, if its kind has eyes. Its mind's feelings steer the focus.
pub fn eye_of(scenario: &Scenario, state: &Columns, row: usize, mind: Option<&Mind>) -> Option<Eye> {
    let kind = state.kind(scenario, row);
    let eyes = kind.eyes.as_ref()?;
    let position = state.positions[row] + state.rotations[row] * eyes.offset;
    let mut eye = Eye::new(id_of(row), eyes.camera).at(position.into()).turned(state.rotations[row].into());
    let factors = mind.zip(kind.nature.as_ref()).map_or([1.0; 7], |(mind, nature)| mind.focus(nature));
    eye.focus =
        Focus::from_weights(std::array::from_fn(|index| (eyes.focus.weights()[index] * factors[index]).min(100.0)));
    Some(eye.owned_by(id_of(row)))
}

/// What an agent makes of the thing in `row`. It grasps the true centre of an obstacle that it plans routes round,
/// and, if it imagines from its beliefs or has a plan to place it on, of anything that is no agent.
pub fn percept(
    scenario: &Scenario,
    state: &Columns,
    agent: usize,
    row: usize,
    position: Vec3,
    through: Through,
) -> Percept {
    let kind = state.kinds[row];
    let nature = state.kind(scenario, agent).nature.as_ref();
    let is_obstacle = nature.is_some_and(|nature| nature.footprints.get(kind.index()).is_some_and(Option::is_some));
    let believes = state.kind(scenario, agent).imagining.knowledge == Knowledge::Beliefs;
    let is_grasped = is_obstacle || (believes || scenario.floor.is_some()) && !state.kind(scenario, row).is_agent();
    let (position, heading) = if is_grasped { (state.positions[row], state.heading(row)) } else { (position, 0.0) };
    Percept { heading, traits: state.traits[row], ..Percept::new(id_of(row), kind, position, through) }
}

/// The senses that need no device: knowing everything but scenery, and a programmer's own.
pub fn other_percepts(
    scenario: &Scenario,
    bodies: &Bodies,
    agent: usize,
    percepts: &mut Vec<Percept>,
) -> Result<(), Error> {
    let (state, kind) = (&bodies.state, bodies.state.kind(scenario, agent));
    let mut add = |row: usize, position: Vec3| {
        percepts.extend(
            (row != agent && state.present[row])
                .then(|| percept(scenario, state, agent, row, position, Through::OTHER)),
        );
    };
    if kind.knows_all {
        let rows = bodies.world.roles().iter().enumerate().filter(|(_, role)| !role.scenery);
        rows.for_each(|(row, _)| add(row, state.positions[row]));
    }
    for name in &kind.senses {
        for (id, position) in scenario.extensions.senses[name].sense(&bodies.world, id_of(agent)) {
            let row = bodies.world.row(0, id).filter(|_| mindseye_types::check::finite("", &position).is_ok());
            let wrong = || {
                Error::Failed(format!(
                    "the sense `{name}` gave the id {id} at {position:?}, which is no entity or no place"
                ))
            };
            add(row.ok_or_else(wrong)?, position.into());
        }
    }
    Ok(())
}

/// The remembered things whose place is near, in plain view and empty. Sightings cannot tell: they leave out what is dull.
pub fn seen_to_be_gone(scenario: &Scenario, bodies: &Bodies, agent: usize, mind: &Mind) -> Vec<u32> {
    let (state, mut gone) = (&bodies.state, Vec::new());
    let Some(eye) = eye_of(scenario, state, agent, None) else { return gone };
    mind.memory().within(eye.position.into(), PLAIN_VIEW.min(eye.camera.far), |belief| {
        let is_there = |row: usize| state.present[row] && state.gap(scenario, row, belief.position) <= MISPLACED;
        let is_in_mind =
            || mind.working_memory().iter().chain(mind.sensory_store()).any(|it| it.percept.source == belief.source);
        if !is_there(row_of(belief.source))
            && !is_in_mind()
            && is_in_field(&eye, belief.position)
            && bodies.is_clear(eye.position.into(), belief.position)
        {
            gone.push(belief.source);
        }
    });
    gone
}

fn is_in_field(eye: &Eye, point: Vec3) -> bool {
    let Vec3 { x, y, z } = Quat::from_array(eye.rotation).conjugate() * (point - Vec3::from(eye.position));
    let ([step_x, step_y], is_pinhole) = (eye.camera.pixel_size(), eye.camera.lens == Lens::Pinhole);
    let (across, up) = if is_pinhole { (x / -z, y / -z) } else { (x.atan2(-z), y.atan2(x.hypot(z))) };
    (z < 0.0 || !is_pinhole)
        && 2.0 * across.abs() <= step_x * eye.camera.width as f32
        && 2.0 * up.abs() <= step_y * eye.camera.height as f32
}

fn flies(kind: &Kind) -> bool {
    matches!(kind.body, Body::Flyer(..))
}

pub struct Senses {
    pub perception: Perception,
    stimuli: Stimuli,
    /// The rows that have a use for their eyes; that have a mind and ears; and that make a sound.
    lookers: Vec<usize>,
    listeners: Vec<usize>,
    sounding: Vec<usize>,
    threats: Threats,
    signs: signs::Signs,
    has_targets: bool,
    pub exposures: Exposures,
    /// By row.
    pub has_looked: Vec<bool>,
    /// Those of the last tick.
    pub eyes: Vec<Eye>,
    pub looks: Looks,
    /// All looks so far.
    pub count: u64,
    /// The wall-clock time within `perception`.
    pub perceiving: Duration,
}

impl Senses {
    pub fn new(scenario: &Scenario, state: &Columns, device: &Device, seed: u64) -> Result<Self, Error> {
        let has_targets = !state.rows(scenario, |kind| kind.is_target).is_empty();
        let mut stimuli = Stimuli::new(device);
        stimuli.set_muffling(StimulusType::HEARING, scenario.through_walls)?;
        Ok(Self {
            perception: Perception::new(device),
            lookers: state
                .rows(scenario, |kind| kind.eyes.is_some() && (kind.nature.is_some() || flies(kind) || has_targets)),
            signs: signs::Signs::new(scenario, state, seed),
            exposures: Exposures::default(),
            has_looked: vec![false; state.kinds.len()],
            has_targets,
            threats: Threats::new(scenario, state),
            listeners: state.rows(scenario, |kind| kind.nature.is_some() && kind.ears.is_some()),
            sounding: state.rows(scenario, |kind| kind.sound.is_some()),
            eyes: Vec::new(),
            looks: Looks::default(),
            count: 0,
            perceiving: Duration::ZERO,
            stimuli,
        })
    }

    /// Starts the looks of the agents whose turn it is.
    pub fn submit(&mut self, scenario: &Scenario, bodies: &mut Bodies, minds: &Minds, tick: u64) -> Result<(), Error> {
        let state = &bodies.state;
        self.threats.update(state);
        let widest =
            scenario.kinds.iter().filter(|kind| kind.is_agent()).filter_map(Kind::half_size).map(|half| half.length());
        let widest = widest.fold(0.0, f32::max);
        let is_due = |row: &usize| {
            state.present[*row] && state.kind(scenario, *row).eyes.is_some_and(|eyes| is_turn(*row, eyes.every, tick))
        };
        // A flyer without a mind looks only for threats, so with none in range its look could change nothing.
        let is_calm = |row: usize| match state.kind(scenario, row) {
            Kind { body: Body::Flyer(flocking, _), nature: None, .. } if !self.has_targets => {
                self.threats.nearest(scenario, state, row, flocking.view_distance + 2.0 * widest, |_, _| true).is_none()
            }
            _ => false,
        };
        let looking = self.lookers.par_iter().with_min_len(512).copied().filter(|row| is_due(row) && !is_calm(*row));
        self.eyes.clear();
        let eyes = looking.filter_map(|row| eye_of(scenario, state, row, minds.of(row)));
        if !self.lookers.is_empty() {
            self.perception.device().install(|| self.eyes.par_extend(eyes));
        }
        let calmed: Vec<usize> = state.alarms.keys().copied().filter(|row| is_due(row) && is_calm(*row)).collect();
        calmed.iter().for_each(|row| _ = bodies.state.alarms.remove(row));
        self.count += self.eyes.len() as u64;
        if !self.eyes.is_empty() {
            let request = scenario.sight.clone();
            let request =
                if self.has_targets { request.target_tag(TARGET).at(scenario.rate.seconds(tick)) } else { request };
            let start = Instant::now();
            self.perception.submit(&bodies.world, &self.eyes, &request)?;
            self.perceiving += start.elapsed();
        }
        Ok(())
    }

    /// Gives the agents that are about to think what they hear. A sound lasts for its tick, so nothing is kept.
    pub fn listen(&mut self, scenario: &Scenario, bodies: &Bodies, minds: &mut Minds, tick: u64) -> Result<(), Error> {
        let (state, time) = (&bodies.state, scenario.rate.seconds(tick));
        let ear = |row: &usize| {
            let kind = state.kind(scenario, *row);
            let ears = kind.ears.filter(|_| state.present[*row] && is_turn(*row, kind.thinks_every, tick))?;
            let mut receptor = Receptor::new(StimulusType::HEARING, state.positions[*row].into(), ears.nimbus);
            (receptor.owner, receptor.threshold) = (Some(id_of(*row)), ears.threshold);
            Some((*row, receptor))
        };
        let (rows, receptors): (Vec<usize>, Vec<Receptor>) = self.listeners.iter().filter_map(ear).unzip();
        if rows.is_empty() {
            return Ok(());
        }
        for row in self.sounding.iter().filter(|row| state.present[**row]) {
            let Some(sound) =
                state.kind(scenario, *row).sound.filter(|it| state.velocities[*row].length() >= it.above_speed)
            else {
                continue;
            };
            let mut stimulus =
                Stimulus::new(StimulusType::HEARING, id_of(*row), state.positions[*row].into(), sound.aura);
            (stimulus.intensity, stimulus.lifetime) = (sound.intensity, scenario.rate.seconds(1) as f32 / 2.0);
            self.stimuli.emit(stimulus, time)?;
        }
        for (row, links) in rows.into_iter().zip(self.stimuli.sense(&bodies.world, &receptors, time)?) {
            links.iter().for_each(|link| {
                self.signs.heed((scenario, state), minds, [row, row_of(link.source)], Channel::Hearing, tick)
            });
            minds.receive(
                row,
                links.iter().map(|link| {
                    percept(scenario, state, row, row_of(link.source), link.position.into(), Through::HEARING)
                }),
            );
        }
        Ok(())
    }

    /// Hands the sightings to the minds, which read them from the next tick on.
    pub fn collect_into(
        &mut self,
        scenario: &Scenario,
        state: &mut Columns,
        minds: &mut Minds,
        tick: u64,
    ) -> Result<(), Error> {
        if self.eyes.is_empty() {
            return Ok(());
        }
        let start = Instant::now();
        self.perception.collect(&mut self.looks)?;
        self.perceiving += start.elapsed();
        let has_signs = scenario.kinds.iter().any(|kind| !kind.shows.is_empty());
        for (eye, look) in self.eyes.iter().zip(self.looks.iter()) {
            let row = row_of(eye.id);
            self.has_looked[row] = true;
            if let Body::Flyer(flocking, flees) = &state.kind(scenario, row).body {
                let threats = look.sightings().iter().filter(|it| flees[state.kinds[row_of(it.id)].index()]);
                match threats
                    .filter(|it| it.distance < flocking.view_distance)
                    .min_by(|a, b| a.distance.total_cmp(&b.distance))
                {
                    Some(threat) => state.alarms.insert(row, threat.position.into()),
                    None => state.alarms.remove(&row),
                };
            }
            self.exposures.add(scenario, state, (row, eye.position.into()), &look, tick);
            for (other, _) in has_signs.then(|| noticed(scenario, state, look)).into_iter().flatten() {
                self.signs.heed((scenario, state), minds, [row, other], Channel::Sight, tick);
            }
        }
        let (state, eyes, looks) = (&*state, &self.eyes, &self.looks);
        let percepts_of = |row: usize| {
            let look = eyes.binary_search_by_key(&id_of(row), |eye| eye.id).map(|index| looks.eye(index));
            let seen = look.into_iter().flat_map(|look| noticed(scenario, state, look));
            seen.map(move |(other, position)| percept(scenario, state, row, other, position, Through::SIGHT))
        };
        self.perception.device().install(|| minds.receive_all(percepts_of));
        Ok(())
    }
}

/// The rows and places of what a look brings to mind. A target gets through by awareness alone, so that minds and
/// noticed.csv agree on who noticed it.
fn noticed<'a>(scenario: &'a Scenario, state: &'a Columns, look: Look<'a>) -> impl Iterator<Item = (usize, Vec3)> + 'a {
    let sightings = look.sightings().iter().map(|it| (row_of(it.id), Vec3::from(it.position)));
    let aware = look.targets().iter().filter(|it| it.pixels > 0.0 && it.awareness >= scenario.noticed_at);
    (sightings.filter(|(other, _)| !state.kind(scenario, *other).is_target))
        .chain(aware.map(|it| (row_of(it.id), state.positions[row_of(it.id)])))
        .filter(|(other, _)| state.present[*other])
}
