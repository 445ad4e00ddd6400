//! A simulation as the plain data that `mindseye-reports` takes.

use crate::percepts::eye_of;
use crate::simulation::Simulation;
use crate::things::{id_of, row_of};
use glam::{Vec3, Vec3Swizzles};
use mindseye_reports::recording::{
    self, Details, Ending, Event, Exposure, Floor, Footprint, Moment, Onlooker, Setup, Target,
};
use mindseye_scenario::{Body, Kind};
use mindseye_types::Shape;

/// A radius or half size beyond this many metres stands for no limit, as that of the ground does.
const UNBOUNDED: f32 = 1e4;

impl Simulation {
    /// The lowest and the highest corner of the box around the centres of all things that are in the world, but for the
    /// ground. A flyer counts with its whole home. `None` if there is no such thing.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        let things = self.bodies.things();
        let mut min = Vec3::MAX;
        let mut max = Vec3::MIN;
        for row in (0..things.count()).filter(|row| things.present[*row]) {
            let kind = things.kind(row);
            let (centre, half_size) = match things.flocking(things.kinds[row].index()) {
                Some(flocking) if flocking.home_radius < UNBOUNDED => {
                    (flocking.home.into(), Vec3::new(1.0, 0.0, 1.0) * flocking.home_radius)
                }
                _ if kind.half_size().is_some_and(|half| half.x > UNBOUNDED) => continue,
                _ => (things.positions[row], Vec3::ZERO),
            };
            min = min.min(centre - half_size);
            max = max.max(centre + half_size);
        }
        (min.x <= max.x).then_some([min.into(), max.into()])
    }
}

pub fn setup(simulation: &Simulation) -> Setup {
    let scenario = simulation.scenario();
    Setup {
        name: scenario.name().into(),
        description: scenario.description().into(),
        parameters: scenario
            .parameters()
            .iter()
            .map(|parameter| (parameter.name().into(), parameter.value()))
            .chain(scenario.lacking().map(|faculty| ("without".into(), faculty.to_string())))
            .collect(),
        seed: simulation.seed(),
        ticks_per_second: scenario.ticks_per_second(),
        kinds: scenario.description.kinds.iter().map(kind).collect(),
        events: simulation.event_counts().map(|(name, _)| name.into()).collect(),
        noticed_at: scenario.description.noticed_at,
    }
}

fn kind(kind: &Kind) -> recording::Kind {
    recording::Kind {
        name: kind.name.clone(),
        is_agent: kind.is_agent(),
        is_fixed: matches!(kind.body, Body::Fixed),
        is_target: kind.is_target,
        can_be_sighted: kind.appearance.as_ref().is_some_and(|shown| !shown.entity.scenery && !shown.entity.glass),
        half_size: kind.half_size(),
    }
}

pub fn moment<'a>(simulation: &'a Simulation, setup: &'a Setup) -> Moment<'a> {
    let things = simulation.bodies.things();
    let events = simulation.events().map(|event| Event {
        name: event.name,
        agent: event.agent,
        target: event.target,
        position: event.position,
    });
    Moment {
        setup,
        tick: simulation.ticks(),
        world: simulation.world(),
        kinds: &things.kinds,
        present: &things.present,
        few_live: things.few_live.as_deref(),
        positions: &things.positions,
        rotations: &things.rotations,
        events: events.collect(),
        // In a tick without eyes, these are left over from an earlier one.
        looks: (!simulation.eyes.looking.is_empty()).then_some(&simulation.eyes.looks),
        to_plan: Box::new(|point| things.scenario.transform.to_plan(point)),
    }
}

pub fn details(simulation: &Simulation) -> Details<'_> {
    let onlookers = simulation.agents().filter_map(|agent| {
        Some(Onlooker { id: agent.id(), eye: agent.eye()?, motive: agent.motive(), memories: agent.memories().count() })
    });
    Details {
        device: simulation.device(),
        sight: simulation.sight(),
        bounds: simulation.bounds(),
        onlookers: onlookers.collect(),
        event_counts: simulation.event_counts().collect(),
    }
}

pub fn ending(simulation: &Simulation) -> Ending<'_> {
    let scenario = &simulation.scenario.description;
    let things = simulation.bodies.things();
    let target = |id: u32| Target { id, place: scenario.transform.name(things.positions[row_of(id)].xz()) };
    let exposures = simulation.exposures().map(|exposure| Exposure {
        agent: exposure.agent,
        source_id: source_id(simulation, exposure.agent),
        target: exposure.target,
        first_visible: exposure.first_visible,
        first_noticed: exposure.first_noticed,
        noticed_from: exposure.noticed_from.map(|eye| Vec3::from(eye).xz()),
        distance: exposure.distance,
        dwell: exposure.dwell,
    });
    let first_looker = simulation.eyes.has_looked.iter().position(|has_looked| *has_looked);
    let floor = scenario.floor.as_ref().map(|floor| Floor {
        bounds: floor.area.bounds(),
        walls: floor.outline().collect(),
        contains: Box::new(|point| floor.area.contains(point)),
    });
    Ending {
        details: details(simulation),
        state_hash: simulation.state_hash(),
        tallies: simulation.tallies().collect(),
        stage_times: simulation.stage_times().collect(),
        targets: simulation.targets().into_iter().map(target).collect(),
        exposures: exposures.collect(),
        sample_eye: first_looker.and_then(|row| eye_of(things, row, None)),
        floor,
        footprints: footprints(simulation),
    }
}

fn footprints(simulation: &Simulation) -> Vec<Footprint> {
    let things = simulation.bodies.things();
    let mut footprints = Vec::new();
    for row in things.rows(|kind| matches!(kind.body, Body::Fixed) && !kind.is_agent()) {
        let is_ground = things.shape(row) == Shape::Plane;
        let Some(solid) = things.solid(row).filter(|_| !is_ground) else { continue };
        // A tilted solid stands for the box around it.
        let is_upright = solid.axes.y_axis.y.abs() > 0.99;
        let reach = solid.reach().xz();
        footprints.push(Footprint {
            id: id_of(row),
            centre: solid.centre.xz(),
            half_size: if is_upright { solid.half.xz() + solid.rounding } else { reach },
            reach,
            heading: if is_upright { things.heading(row) } else { 0.0 },
            is_round: is_upright && solid.round,
        });
    }
    footprints
}

/// The id of a replayed agent in the table that it comes from.
fn source_id(simulation: &Simulation, agent: u32) -> Option<&str> {
    let things = simulation.bodies.things();
    let row = row_of(agent);
    Some(&things.spawn(row).replay()?.tracks[things.number_in_spawn(row)].id)
}
