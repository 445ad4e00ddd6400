//! From saved state to live state. All of it is checked against the scenario, so that no file can make a tick panic.

use super::saving::{self, DrawnColumn};
use super::{experience, rebuilt_plan};
use crate::bodies::Bodies;
use crate::error::Error;
use crate::imagining::{Asked, Belief, Imaginer, WorldModel};
use crate::minds::{Minds, Thinker};
use crate::senses::{ExposureRecord, Eyes, Noticing, Signs};
use crate::simulation::Simulation;
use crate::things::{Pair, Queue, Return, Service, Startle, Things, id_of, row_of};
use glam::{Quat, Vec2};
use mindseye_checkpoint::saved::{self, Thinkers, recast};
use mindseye_mind::Mind;
use mindseye_mind::saved::{Misfit, Names, Quest, index_of, is_in_range, require};
use mindseye_motion::{Action, Detour, Flocking, Retreat, Turn, WalkerState};
use mindseye_scenario::Body;
use mindseye_types::{Movement, Route, Traits};
use mindseye_world::FileError;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

/// Ticks and counts stay far below this, so that adding to them cannot overflow.
const MAX_COUNT: u64 = 1 << 60;

impl Simulation {
    /// Replaces the state of a simulation that has just been started. `path` names the checkpoint in messages.
    pub(super) fn restore(
        &mut self,
        path: &Path,
        ticks: u64,
        mut state: saved::State,
        thinkers: Thinkers<'_>,
    ) -> Result<(), Error> {
        let misfit = |cause: Misfit| FileError::new(path, format_args!("it does not fit its scenario: {cause}"));
        require(ticks < MAX_COUNT, "its tick").map_err(misfit)?;
        self.clock.tick = ticks;
        let fresh = self.bodies.things();
        let old_walls = rebuilt_plan::replace_walls(&mut state, fresh);
        if old_walls.is_some() {
            let notice =
                "was saved when its plan gave other walls; it goes on with today's, and the old ones are forgotten";
            self.notices.push(format!("{} {notice}", path.display()));
        }
        let things = things(state.things, fresh.clone()).map_err(misfit)?;
        self.signs = Signs::new(&as_spawned(fresh.clone(), &things));
        self.minds = minds(thinkers, &things, old_walls).map_err(misfit)?;
        let rows: Vec<usize> = self.imaginers.all.iter().chain(&self.foresight.all).map(|it| it.row).collect();
        self.imaginers.all = imaginers(&state.imaginers, &rows, &things, ticks).map_err(misfit)?;
        self.foresight.all = self.imaginers.all.split_off(self.imaginers.rows.len());
        sight(&state.sight, &things, &mut self.eyes).map_err(misfit)?;
        self.restore_counts(&state.counts).map_err(misfit)?;
        self.first_agents = things.count_agents();

        self.bodies = Bodies::new(things, self.clock, &self.device)?;
        if !self.bodies.restore_solver(state.solver.as_deref().map(Vec::as_slice)) {
            let notice = "has no solver state that this version of Rapier can use, so its rigid bodies go on nearly, not exactly";
            self.notices.push(format!("{} {notice}", path.display()));
        }
        self.imaginers.submit(self.bodies.things(), self.clock.seed, 0..self.imaginers.all.len())
    }

    fn restore_counts(&mut self, counts: &saved::Counts) -> Result<(), Misfit> {
        let checked = |count: u64| require(count < MAX_COUNT, "a count").map(|()| count);
        for (name, count) in &counts.events {
            self.event_counts[index_of("event", name, &self.scenario.description.events)?] = checked(*count)?;
        }
        self.eyes.look_count = checked(counts.looks)?;
        self.imaginers.playouts = checked(counts.playouts)?;
        self.imaginers.left_out = checked(counts.left_out_of_images)?;
        self.imaginers.dropped = checked(counts.plans_dropped)?;
        self.minds.births_without_room = checked(counts.births_without_room)?;
        self.minds.evicted_before = checked(counts.evicted_from_the_dead)?;
        Ok(())
    }
}

fn row(things: &Things, id: u32) -> Result<usize, Misfit> {
    things.names().check_id(id).map(row_of)
}

fn is_rotation(rotation: Quat) -> bool {
    (rotation.length_squared() - 1.0).abs() < 0.01
}

fn is_place(place: Vec2) -> bool {
    is_in_range(place.extend(0.0))
}

fn walking(saved: &saved::Walking) -> Result<WalkerState, Misfit> {
    let points = saved.detour.iter().flat_map(|(points, _)| points).chain(saved.retreat.iter().map(|(end, _)| end));
    require(
        saved.swerve.abs() <= std::f32::consts::TAU && points.chain([&saved.remainder]).all(|point| is_place(*point)),
        "a walker's state",
    )?;
    Ok(WalkerState {
        swerve: saved.swerve,
        remainder: saved.remainder,
        nearest: saved.nearest,
        stalled: saved.stalled,
        until_search: saved.until_search,
        detour: saved.detour.clone().map(|(points, rest)| Detour { points, rest }),
        retreat: saved.retreat.map(|(end, seconds)| Retreat { end, seconds }),
        insists_until: saved.insists_until,
        is_cut_off: saved.is_cut_off,
    })
}

fn quest(things: &Things, row: usize, quest: &Quest) -> Result<u16, Misfit> {
    let spec = things.kind(row).spec.as_ref().ok_or("a thing without a mind pursues something")?;
    spec.restore_quest(quest)
}

fn drawn(saved: &BTreeMap<String, Vec<f32>>, things: &mut Things) -> Result<(), Misfit> {
    const OTHERS: &str = "its drawn values are not those that the scenario draws";
    let columns = saving::drawn_columns(things);
    for DrawnColumn { name, index, rows } in &columns {
        let values = saved.get(name).filter(|values| values.len() == rows.len()).ok_or(OTHERS)?;
        for (row, value) in rows.iter().zip(values) {
            require(things.kind(*row).draws.values[*index].limits.contains(value), "a drawn value")?;
            things.drawn[*row][*index] = *value;
        }
    }
    if saved.len() == columns.len() { Ok(()) } else { Err(OTHERS.into()) }
}

fn things(saved: saved::Things, mut things: Things) -> Result<Things, Misfit> {
    let scenario = things.scenario.clone();
    if saved.kinds != saving::kind_runs(&things.kinds, &scenario.kind_names) {
        return Err("its things are not those that the scenario spawns".into());
    }
    let lengths = [
        saved.colors.len(),
        saved.positions.len(),
        saved.rotations.len(),
        saved.velocities.len(),
        saved.angular_velocities.len(),
        saved.movements.len(),
        saved.blocked.len(),
        saved.present.len(),
    ];
    let mut lengths = lengths.into_iter().chain(saved.traits.values().map(Vec::len));
    require(lengths.all(|length| length == things.count()), "the length of a column")?;
    let mut vectors = saved.positions.iter().chain(&saved.velocities).chain(&saved.angular_velocities);
    require(vectors.all(|vector| is_in_range(*vector)), "a position or a velocity")?;
    require(saved.rotations.iter().all(|rotation| is_rotation(*rotation)), "a rotation")?;

    things.traits.fill(Traits::default());
    for (name, column) in &saved.traits {
        let index = index_of("trait", name, &scenario.traits)?;
        for (traits, value) in things.traits.iter_mut().zip(column) {
            if let Some(value) = value {
                traits.set(index, *value);
            }
        }
    }
    drawn(&saved.drawn, &mut things)?;
    for (row, movement) in saved.movements.iter().enumerate() {
        things.movements[row] = match movement {
            saved::Movement::Stand => Movement::Stand,
            &saved::Movement::Go { heading, pace } => {
                require(heading.is_finite() && (0.0..=10.0).contains(&pace), "a movement")?;
                Movement::Go { heading, pace }
            }
            &saved::Movement::GoTo { heading, pace, next, rest, end, within } => {
                let is_route = is_place(next) && is_place(end) && rest >= 0.0 && within >= 0.0;
                require(heading.is_finite() && (0.0..=10.0).contains(&pace) && is_route, "a movement")?;
                Movement::GoTo { heading, pace, route: Route { next, rest, end, within } }
            }
            saved::Movement::Imagine(saved) => Movement::Imagine { quest: quest(&things, row, saved)? },
        };
    }
    for saved in &saved.walking {
        let row = row(&things, saved.id)?;
        *things.walking.get_mut(row).ok_or("it has a walker, and its scenario has none")? = walking(saved)?;
    }
    // A fresh run has all its entries ahead of it.
    things.returns.clear();
    for due in &saved.returns {
        things.returns.push(Return { tick: due.tick, row: row(&things, due.id)? });
    }
    for (kind, flocking) in &saved.flockings {
        let flocking: Flocking = recast(flocking)?;
        flocking.validate().map_err(|error| error.to_string())?;
        things.flockings.insert(index_of("kind", kind, &scenario.kind_names)?, flocking);
    }
    for (id, controls) in &saved.commands {
        let row = row(&things, *id)?;
        require(things.kind(row).controls() > 0, "a driven agent")?;
        things.commands.insert(row, Action::from_controls(*controls).map_err(|error| error.to_string())?);
    }
    meetings(&saved, &mut things)?;
    let saved::Things { colors, positions, rotations, velocities, angular_velocities, blocked, present, .. } = saved;
    Ok(Things { colors, positions, rotations, velocities, angular_velocities, blocked, present, ..things })
}

/// Encounters, queues and startles.
fn meetings(saved: &saved::Things, things: &mut Things) -> Result<(), Misfit> {
    for saved in &saved.encounters {
        let pair = Pair { row: row(things, saved.id)?, other: row(things, saved.other)?, encounter: saved.number };
        require(pair.encounter < things.kind(pair.row).encounters.len(), "an encounter")?;
        things.encounters.insert(pair);
    }
    for saved in &saved.queues {
        let counter = row(things, saved.id)?;
        let servers = things.kind(counter).queue.map(|queue| queue.servers);
        require(servers == Some(saved.services.len()), "the number of a queue's servers")?;
        let service = |(id, until)| row(things, id).map(|customer| Service { customer, until });
        let queue = Queue {
            line: saved.line.iter().map(|id| row(things, *id)).collect::<Result<_, _>>()?,
            services: saved.services.iter().map(|it| it.map(service).transpose()).collect::<Result<_, _>>()?,
        };
        things.queues.insert(counter, queue);
    }
    for &saved::Startle { id, threat, tick, relays } in &saved.startles {
        let flyer = row(things, id)?;
        require(things.kind(flyer).alarm.is_some() && is_in_range(threat) && tick < MAX_COUNT, "an alarm call")?;
        things.startles.insert(flyer, Startle { threat, tick, relays });
    }
    Ok(())
}

/// Another release may have placed things otherwise. Those that cannot move still stand where it put them.
fn as_spawned(mut fresh: Things, saved: &Things) -> Things {
    for row in saved.rows(|kind| matches!(kind.body, Body::Fixed) && kind.spec.is_none()) {
        if saved.spawn(row).returns_after.is_none() {
            fresh.positions[row] = saved.positions[row];
        }
    }
    fresh
}

/// `old_walls` are the ids of walls that the plan's present ones have replaced.
fn minds(mut saved: Thinkers<'_>, things: &Things, old_walls: Option<Range<u32>>) -> Result<Minds, Misfit> {
    const OTHERS: &str = "its minds are not those that the scenario spawns";
    let saved_count = old_walls.as_ref().map_or(things.count(), |ids| row_of(ids.end));
    let names = Names { things: saved_count, ..things.names() };
    let mut thinkers = Vec::new();
    for row in things.rows(|kind| kind.spec.is_some()) {
        let thinker = saved.next().transpose()?.filter(|thinker| thinker.id == id_of(row)).ok_or(OTHERS)?;
        let inbox = thinker.inbox.iter().map(|percept| names.restore_percept(percept)).collect::<Result<_, _>>()?;
        let mut restored = Thinker::new(row, Mind::restore(&thinker.mind, things.spec(row), names)?, inbox);
        restored.first_thought = thinker.first_thought;
        if let Some(ids) = &old_walls {
            restored.inbox.retain(|percept| !ids.contains(&percept.source));
            restored.mind.drop_beliefs(|source| ids.contains(&source));
            restored.learn_of(things, row_of(ids.start)..things.count());
        }
        thinkers.push(restored);
    }
    if saved.next().is_some() { Err(OTHERS.into()) } else { Ok(Minds::with_thinkers(thinkers)) }
}

fn actions<C: FromIterator<Action>>(saved: &[saved::Action]) -> Result<C, Misfit> {
    let turn = |turn: saved::Turn| match turn {
        saved::Turn::Left => Turn::Left,
        saved::Turn::Straight => Turn::Straight,
        saved::Turn::Right => Turn::Right,
    };
    let action = |action: &saved::Action| match *action {
        saved::Action::Plain { run, turn: saved, jump } => Ok(Action::new(run, turn(saved), jump)),
        saved::Action::Controls(controls) => Action::from_controls(controls).map_err(|error| error.to_string()),
    };
    saved.iter().map(action).collect()
}

fn belief(saved: &saved::Belief, things: &Things) -> Result<Belief, Misfit> {
    Ok(Belief {
        row: row(things, saved.id)?,
        position: saved.position,
        rotation: saved.rotation,
        velocity: saved.velocity,
        angular_velocity: saved.angular_velocity,
        uncertainty: saved.uncertainty,
        perceived_at: saved.perceived_at,
        perceived_position: saved.perceived_position,
        is_tracked: saved.is_tracked,
    })
}

fn imaginer(saved: &saved::Imaginer, things: &Things, ticks: u64) -> Result<Imaginer, Misfit> {
    let row = row_of(saved.id);
    let has_model = saved.beliefs.first().is_some_and(|first| first.id == saved.id);
    let needs_model = !saved.beliefs.is_empty() || !saved.done.is_empty() || saved.asked.is_some();
    require(has_model || !needs_model, "a mental image")?;
    let asked = |asked: &saved::Asked| {
        require(asked.tick <= ticks, "the tick of a question")?;
        let quest = quest(things, row, &asked.quest)?;
        Ok::<_, Misfit>(Asked {
            tick: asked.tick,
            quest,
            current: actions(&asked.current)?,
            spoken_for: asked.spoken_for,
        })
    };
    let beliefs = saved.beliefs.iter().map(|saved| belief(saved, things)).collect::<Result<_, _>>()?;
    Ok(Imaginer {
        row,
        actions: actions(&saved.actions)?,
        model: WorldModel { beliefs, left_out: saved.left_out },
        done: actions(&saved.done)?,
        experience: experience::restore(&saved.experience, &things.kind(row).imagination)?,
        asked: saved.asked.as_ref().map(asked).transpose()?,
        answer: None,
    })
}

fn imaginers(saved: &[saved::Imaginer], rows: &[usize], things: &Things, ticks: u64) -> Result<Vec<Imaginer>, Misfit> {
    if !saved.iter().map(|imaginer| imaginer.id).eq(rows.iter().copied().map(id_of)) {
        return Err("its agents that imagine are not those that the scenario spawns".into());
    }
    saved.iter().map(|saved| imaginer(saved, things, ticks)).collect()
}

fn sight(saved: &saved::Sight, things: &Things, eyes: &mut Eyes) -> Result<(), Misfit> {
    for id in &saved.lookers {
        eyes.has_looked[row(things, *id)?] = true;
    }
    for (id, threat) in &saved.alarms {
        require(is_in_range(*threat), "an alarm")?;
        eyes.alarms.insert(row(things, *id)?, *threat);
    }
    for exposure in &saved.exposures {
        require(exposure.ticks_in_view < MAX_COUNT, "an exposure")?;
        let record = ExposureRecord {
            first_visible: exposure.first_visible,
            noticed: exposure.noticed.as_ref().map(|at| Noticing { tick: at.tick, eye: at.eye, distance: at.distance }),
            ticks_in_view: exposure.ticks_in_view,
        };
        eyes.exposures.insert((row(things, exposure.agent)?, row(things, exposure.target)?), record);
    }
    for awareness in saved.histories.iter().flat_map(|(_, history)| &history.aware) {
        row(things, awareness.id)?;
    }
    eyes.perception.set_histories(recast(&saved.histories)?);
    Ok(())
}
