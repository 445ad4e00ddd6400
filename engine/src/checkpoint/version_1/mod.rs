//! Reads checkpoints of version 1, and converts them.
//!
//! Version 1 knows kinds, traits, events, needs, plans, quests and models by their index in the compiled scenario. Those are
//! turned into names here, which relies on a scenario still being compiled in that order; the stored fixtures hold it.

mod minds;

use super::experience;
use crate::things::Things;
use glam::{Quat, Vec3};
use minds::{Converter, at};
use mindseye_checkpoint::container::Container;
use mindseye_checkpoint::saved::{self, Thinkers, recast};
use mindseye_checkpoint::version_1 as types;
use mindseye_mind::saved::{Misfit, Quest};
use serde_bytes::ByteBuf;

pub fn origin(file: &Container<'_>) -> Result<saved::Origin, String> {
    let types::Origin { path, source, settings, checksums, seed, ticks } = types::origin(file)?;
    let part = |checksum| saved::FilePart { path: String::new(), checksum, contents: None };
    let files = checksums.into_iter().map(|checksum| saved::File { name: None, parts: vec![part(checksum)] });
    Ok(saved::Origin { path, source, settings, without: Vec::new(), files: files.collect(), seed, ticks })
}

/// `things` are those of its scenario, for their kinds.
pub fn state<'a>(file: &Container<'_>, things: &'a Things) -> Result<(saved::State, Thinkers<'a>), String> {
    let converter = Converter { things };
    let types::State { columns, imaginers, thinkers, counts: old_counts, exposures, eyes } = types::state(file)?;
    let state = saved::State {
        counts: counts(old_counts, things)?,
        sight: sight(&columns, exposures, &eyes)?,
        things: self::things(columns, converter)?,
        imaginers: imaginers.iter().map(|old| imaginer(old, converter)).collect::<Result<_, _>>()?,
        solver: file.sections.get("rapier").map(|bytes| ByteBuf::from(*bytes)),
    };
    Ok((state, Box::new(thinkers.into_iter().map(move |old| converter.thinker(&old)))))
}

/// A row that is too large gives an id that restoring refuses.
fn id_of(row: usize) -> u32 {
    u32::try_from(row).map_or(0, |row| row.wrapping_add(1))
}

fn counts(old: types::Counts, things: &Things) -> Result<saved::Counts, Misfit> {
    let event = |(index, count): (usize, u64)| Ok((at(&things.scenario.events, index, "an event")?.clone(), count));
    Ok(saved::Counts {
        events: old.events.into_iter().enumerate().map(event).collect::<Result<_, Misfit>>()?,
        looks: old.looks,
        playouts: old.playouts,
        left_out_of_images: old.left_out,
        plans_dropped: old.dropped,
        births_without_room: old.births_without_room,
        evicted_from_the_dead: old.evicted_before,
    })
}

fn quest(converter: Converter<'_>, row: usize, quest: u16) -> Result<Quest, Misfit> {
    converter.spec(row)?.save_quest(quest).ok_or_else(|| "a quest is out of range".into())
}

fn things(old: types::Columns, converter: Converter<'_>) -> Result<saved::Things, Misfit> {
    let vectors = |column: Vec<types::Vector>| column.into_iter().map(Vec3::from).collect();
    let run = |run: &[u16]| Ok((converter.kind(run[0].into())?, run.len()));
    let trait_column = |index: usize| old.traits.iter().map(|traits| minds::trait_value(traits[index])).collect();
    let traits = converter.things.scenario.traits.iter().enumerate();
    let movement = |(row, orders): (usize, &types::Orders)| match orders.movement {
        types::Movement::Stand => Ok(saved::Movement::Stand),
        types::Movement::Go { heading, pace } => Ok(saved::Movement::Go { heading, pace }),
        types::Movement::Imagine { quest: index } => quest(converter, row, index).map(saved::Movement::Imagine),
    };
    let flocking = |(kind, flocking): (&usize, &types::Flocking)| Ok((converter.kind(*kind)?, recast(flocking)?));
    Ok(saved::Things {
        kinds: old.kinds.chunk_by(|a, b| a == b).map(run).collect::<Result<_, Misfit>>()?,
        traits: traits.map(|(index, name)| (name.clone(), trait_column(index))).collect(),
        movements: old.orders.iter().enumerate().map(movement).collect::<Result<_, _>>()?,
        returns: old.returning.iter().map(|(tick, row)| saved::Return { id: id_of(*row), tick: *tick }).collect(),
        flockings: old.flockings.iter().map(flocking).collect::<Result<_, Misfit>>()?,
        drawn: Default::default(),
        colors: old.colors,
        positions: vectors(old.positions),
        rotations: old.rotations.into_iter().map(Quat::from_array).collect(),
        velocities: vectors(old.velocities),
        angular_velocities: vectors(old.angular_velocities),
        blocked: old.blocked,
        present: old.present,
        walking: Vec::new(),
        encounters: Vec::new(),
        queues: Vec::new(),
        startles: Vec::new(),
        commands: Vec::new(),
    })
}

fn actions(old: &[types::Action]) -> Vec<saved::Action> {
    let turn = |bits: u8| match bits & 12 {
        0 => saved::Turn::Straight,
        8 => saved::Turn::Right,
        _ => saved::Turn::Left,
    };
    old.iter().map(|bits| saved::Action::Plain { run: bits & 1 != 0, turn: turn(*bits), jump: bits & 2 != 0 }).collect()
}

fn belief(old: &types::Figure) -> saved::Belief {
    saved::Belief {
        id: id_of(old.row),
        position: old.position.into(),
        rotation: Quat::from_array(old.rotation),
        velocity: old.velocity.into(),
        angular_velocity: old.angular_velocity.into(),
        uncertainty: old.uncertainty,
        perceived_at: old.perceived_at,
        perceived_position: old.perceived_position.into(),
        is_tracked: old.is_tracked,
    }
}

fn imaginer(old: &types::Imaginer, converter: Converter<'_>) -> Result<saved::Imaginer, Misfit> {
    let asked = |asked: &types::Asked| {
        quest(converter, old.row, asked.quest).map(|quest| saved::Asked {
            tick: asked.tick,
            quest,
            current: actions(&asked.current),
            spoken_for: asked.spoken_for,
        })
    };
    Ok(saved::Imaginer {
        id: id_of(old.row),
        actions: actions(&old.plan),
        beliefs: old.figures.iter().map(belief).collect(),
        left_out: old.left_out,
        done: actions(&old.done),
        experience: experience::save(&old.experience, &converter.kind_of(old.row)?.imagination)?,
        asked: old.asked.as_ref().map(asked).transpose()?,
    })
}

fn sight(
    columns: &types::Columns,
    old: types::Exposures,
    histories: &types::Histories,
) -> Result<saved::Sight, Misfit> {
    let exposures = old.records.iter().map(|((agent, target), record)| saved::Exposure {
        agent: id_of(*agent),
        target: id_of(*target),
        first_visible: record.first_visible,
        noticed: record.noticed.map(|(tick, eye, distance)| saved::Noticing { tick, eye: eye.into(), distance }),
        ticks_in_view: record.ticks_in_view,
    });
    Ok(saved::Sight {
        lookers: (0..old.has_looked.len()).filter(|row| old.has_looked[*row]).map(id_of).collect(),
        alarms: columns.alarms.iter().map(|(row, threat)| (id_of(*row), Vec3::from(*threat))).collect(),
        exposures: exposures.collect(),
        histories: recast(histories)?,
    })
}
