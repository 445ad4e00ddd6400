//! From live state to saved state.

use super::experience;
use crate::imagining::{Belief, Imaginer};
use crate::minds::Thinker;
use crate::simulation::Simulation;
use crate::things::{Pair, Queue, Service, Startle, Things, id_of};
use mindseye_checkpoint::saved::{self, recast};
use mindseye_motion::{Action, Turn, WalkerState};
use mindseye_scenario::NamedFile;
use mindseye_types::{KindId, Movement, Route};
use serde_bytes::ByteBuf;

const SAME_FIELDS: &str = "the saved type has the live one's fields";

pub fn origin(simulation: &Simulation) -> saved::Origin {
    let scenario = &simulation.scenario.description;
    // Only a scenario that names further files needs to know where it lay.
    let absolute = std::path::absolute(&scenario.source.path).ok().filter(|_| !scenario.files.is_empty());
    saved::Origin {
        path: absolute.as_ref().unwrap_or(&scenario.source.path).to_string_lossy().into(),
        source: scenario.source.toml.as_ref().into(),
        settings: scenario.settings(),
        without: scenario.source.without.iter().map(ToString::to_string).collect(),
        files: scenario.files.iter().map(file).collect(),
        seed: simulation.clock.seed,
        ticks: simulation.clock.tick,
    }
}

fn file(file: &NamedFile) -> saved::File {
    let parts = file.parts.iter().map(|part| saved::FilePart {
        path: part.path.to_string_lossy().into(),
        checksum: part.checksum,
        contents: part.contents.as_deref().map(ByteBuf::from),
    });
    saved::File { name: Some(file.name.to_string_lossy().into()), parts: parts.collect() }
}

pub fn state(simulation: &Simulation) -> saved::State {
    saved::State {
        counts: saved::Counts {
            events: simulation.event_counts().map(|(name, count)| (name.into(), count)).collect(),
            looks: simulation.eyes.look_count,
            playouts: simulation.imaginers.playouts + simulation.foresight.playouts,
            left_out_of_images: simulation.imaginers.left_out + simulation.foresight.left_out,
            plans_dropped: simulation.imaginers.dropped,
            births_without_room: simulation.minds.births_without_room,
            evicted_from_the_dead: simulation.minds.evicted_before,
        },
        things: things(simulation.bodies.things()),
        imaginers: imaginers(simulation),
        sight: sight(simulation),
        solver: simulation.bodies.save_solver().map(ByteBuf::from),
    }
}

/// Each run of rows of one kind, with its length.
pub fn kind_runs(kinds: &[KindId], names: &[String]) -> Vec<(String, usize)> {
    kinds.chunk_by(|a, b| a == b).map(|run| (names[run[0].index()].clone(), run.len())).collect()
}

fn quest(things: &Things, row: usize, quest: u16) -> mindseye_mind::saved::Quest {
    things.spec(row).save_quest(quest).expect("a quest comes from a plan")
}

fn walking(row: usize, state: &WalkerState) -> Option<saved::Walking> {
    (*state != WalkerState::default()).then(|| saved::Walking {
        id: id_of(row),
        swerve: state.swerve,
        remainder: state.remainder,
        nearest: state.nearest,
        stalled: state.stalled,
        until_search: state.until_search,
        detour: state.detour.as_ref().map(|detour| (detour.points.clone(), detour.rest)),
        retreat: state.retreat.map(|retreat| (retreat.end, retreat.seconds)),
        insists_until: state.insists_until,
        is_cut_off: state.is_cut_off,
    })
}

fn encounter(pair: &Pair) -> saved::Encounter {
    saved::Encounter { id: id_of(pair.row), other: id_of(pair.other), number: pair.encounter }
}

fn queue(row: usize, queue: &Queue) -> saved::Queue {
    let service = |service: &Option<Service>| service.map(|service| (id_of(service.customer), service.until));
    saved::Queue {
        id: id_of(row),
        line: queue.line.iter().copied().map(id_of).collect(),
        services: queue.services.iter().map(service).collect(),
    }
}

fn startle(row: usize, startle: &Startle) -> saved::Startle {
    saved::Startle { id: id_of(row), threat: startle.threat, tick: startle.tick, relays: startle.relays }
}

/// A key that is drawn, as checkpoints hold it.
pub struct DrawnColumn {
    pub name: String,
    /// Its index in the kind's draws.
    pub index: usize,
    /// Those of the kind.
    pub rows: Vec<usize>,
}

pub fn drawn_columns(things: &Things) -> Vec<DrawnColumn> {
    let mut columns = Vec::new();
    for kind in &things.scenario.kinds {
        for (index, draw) in kind.draws.values.iter().enumerate() {
            let rows = things.rows(|other| other.name == kind.name);
            columns.push(DrawnColumn { name: format!("{}.{}", kind.name, draw.field), index, rows });
        }
    }
    columns
}

pub fn things(things: &Things) -> saved::Things {
    let scenario = &things.scenario;
    let trait_column = |index: usize| things.traits.iter().map(|traits| traits.get(index)).collect();
    let movement = |(row, movement): (usize, &Movement)| match *movement {
        Movement::Stand => saved::Movement::Stand,
        Movement::Go { heading, pace } => saved::Movement::Go { heading, pace },
        Movement::GoTo { heading, pace, route: Route { next, rest, end, within } } => {
            saved::Movement::GoTo { heading, pace, next, rest, end, within }
        }
        Movement::Imagine { quest: index } => saved::Movement::Imagine(quest(things, row, index)),
    };
    let drawn_column =
        |DrawnColumn { name, index, rows }| (name, rows.iter().map(|row| things.drawn[*row][index]).collect());
    let flockings = things.flockings.iter();
    saved::Things {
        kinds: kind_runs(&things.kinds, &scenario.kind_names),
        traits: scenario.traits.iter().enumerate().map(|(index, name)| (name.clone(), trait_column(index))).collect(),
        drawn: drawn_columns(things).into_iter().map(drawn_column).collect(),
        colors: things.colors.clone(),
        positions: things.positions.clone(),
        rotations: things.rotations.clone(),
        velocities: things.velocities.clone(),
        angular_velocities: things.angular_velocities.clone(),
        movements: things.movements.iter().enumerate().map(movement).collect(),
        blocked: things.blocked.clone(),
        present: things.present.clone(),
        walking: things.walking.iter().enumerate().filter_map(|(row, state)| walking(row, state)).collect(),
        returns: things.returns.iter().map(|due| saved::Return { id: id_of(due.row), tick: due.tick }).collect(),
        flockings: flockings
            .map(|(kind, it)| (scenario.kind_names[*kind].clone(), recast(it).expect(SAME_FIELDS)))
            .collect(),
        encounters: things.encounters.iter().map(encounter).collect(),
        queues: things.queues.iter().map(|(row, it)| queue(*row, it)).collect(),
        startles: things.startles.iter().map(|(row, it)| startle(*row, it)).collect(),
        commands: things.commands.iter().map(|(row, action)| (id_of(*row), action.controls())).collect(),
    }
}

pub fn thinker(things: &Things, thinker: &Thinker) -> saved::Thinker {
    let names = things.names();
    saved::Thinker {
        id: id_of(thinker.row),
        mind: thinker.mind.save(things.spec(thinker.row), names),
        inbox: thinker.inbox.iter().map(|percept| names.save_percept(percept)).collect(),
        first_thought: thinker.first_thought,
    }
}

pub fn thinkers(simulation: &Simulation) -> impl Iterator<Item = saved::Thinker> {
    simulation.minds.thinkers.iter().map(|live| thinker(simulation.bodies.things(), live))
}

fn actions<'a>(actions: impl IntoIterator<Item = &'a Action>) -> Vec<saved::Action> {
    let turn = |turn: Turn| match turn {
        Turn::Left => saved::Turn::Left,
        Turn::Straight => saved::Turn::Straight,
        Turn::Right => saved::Turn::Right,
    };
    let action = |action: &Action| {
        if *action == Action::new(action.runs(), action.turn(), action.jumps()) {
            saved::Action::Plain { run: action.runs(), turn: turn(action.turn()), jump: action.jumps() }
        } else {
            saved::Action::Controls(action.controls())
        }
    };
    actions.into_iter().map(action).collect()
}

fn belief(belief: &Belief) -> saved::Belief {
    saved::Belief {
        id: id_of(belief.row),
        position: belief.position,
        rotation: belief.rotation,
        velocity: belief.velocity,
        angular_velocity: belief.angular_velocity,
        uncertainty: belief.uncertainty,
        perceived_at: belief.perceived_at,
        perceived_position: belief.perceived_position,
        is_tracked: belief.is_tracked,
    }
}

pub fn imaginers(simulation: &Simulation) -> Vec<saved::Imaginer> {
    let things = simulation.bodies.things();
    let imaginer = |imaginer: &Imaginer| saved::Imaginer {
        id: id_of(imaginer.row),
        actions: actions(&imaginer.actions),
        beliefs: imaginer.model.beliefs.iter().map(belief).collect(),
        left_out: imaginer.model.left_out,
        done: actions(&imaginer.done),
        experience: experience::save(&imaginer.experience, &things.kind(imaginer.row).imagination).expect(SAME_FIELDS),
        asked: imaginer.asked.as_ref().map(|asked| saved::Asked {
            tick: asked.tick,
            quest: quest(things, imaginer.row, asked.quest),
            current: actions(&asked.current),
            spoken_for: asked.spoken_for,
        }),
    };
    simulation.imaginers.all.iter().chain(&simulation.foresight.all).map(imaginer).collect()
}

pub fn sight(simulation: &Simulation) -> saved::Sight {
    let eyes = &simulation.eyes;
    let exposures = eyes.exposures.iter().map(|((agent, target), record)| saved::Exposure {
        agent: id_of(*agent),
        target: id_of(*target),
        first_visible: record.first_visible,
        noticed: record.noticed.map(|at| saved::Noticing { tick: at.tick, eye: at.eye, distance: at.distance }),
        ticks_in_view: record.ticks_in_view,
    });
    saved::Sight {
        lookers: (0..eyes.has_looked.len()).filter(|row| eyes.has_looked[*row]).map(id_of).collect(),
        alarms: eyes.alarms.iter().map(|(row, threat)| (id_of(*row), *threat)).collect(),
        exposures: exposures.collect(),
        histories: recast(&eyes.perception.histories()).expect(SAME_FIELDS),
    }
}
