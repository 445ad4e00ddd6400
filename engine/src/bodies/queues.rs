//! Queues: who stands where before a counter, and who is served. The first to reach the line is the first to be served.

use super::outcome::Outcome;
use crate::clock::Clock;
use crate::things::{Queue, Service, Things, id_of, row_of};
use glam::{Vec2, Vec3, Vec3Swizzles};
use mindseye_mind::Amount;
use mindseye_motion::{FloorPlan, Obstacles};
use mindseye_scenario::Body;
use mindseye_types::{Act, Purpose};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// A longer line crowds round its last place.
const MAX_PLACES: usize = 512;
/// The rows of a folded line, and its head and the counter, are so many times its spacing apart, so that people can pass.
const AISLE: f32 = 2.0;
/// One joins a line from this near to any place in it, and is served from this near to the server's.
const JOINING: f32 = 1.5;
const AT_COUNTER: f32 = 0.5;
/// A body of this radius must be able to go straight from any place of a line to its counter, so that no line passes a wall.
const SLIM: f32 = 0.1;

/// Where people stand at one counter, as X and Z.
struct Layout {
    servers: Vec<Vec2>,
    /// From the head on. It has at least one.
    line: Vec<Vec2>,
}

impl Layout {
    /// The line goes out from the counter's front, and folds to and fro towards its right. Places without room are left out.
    fn new(things: &Things, counter: usize, obstacles: &Obstacles, customers: usize) -> Self {
        let queue = things.kind(counter).queue.expect("it is a counter");
        let half = things.kind(counter).half_size().unwrap_or_default();
        let forward = (things.rotations[counter] * Vec3::NEG_Z).xz().normalize_or(Vec2::NEG_Y);
        let front = things.positions[counter].xz() + forward * (half.z + queue.spacing / 2.0);

        let pitch = (2.0 * half.x / queue.servers as f32).max(queue.spacing);
        let server = |index: usize| front + forward.perp() * pitch * (index as f32 - (queue.servers - 1) as f32 / 2.0);

        let per_row = (queue.length / queue.spacing) as usize + 1;
        let place = |index: usize| {
            let row = index / per_row;
            let along = if row.is_multiple_of(2) { index % per_row } else { per_row - 1 - index % per_row };
            front + (forward * (AISLE + along as f32) + forward.perp() * AISLE * row as f32) * queue.spacing
        };
        let radius = queue.spacing / 2.0;
        let has_room = |place: &Vec2| {
            let waist = Vec3::new(place.x, 1.0, place.y).into();
            let is_in_sight = |floor: &FloorPlan| floor.routes(SLIM).is_clear(*place, front);
            things.scenario.floor.as_deref().is_none_or(is_in_sight)
                && obstacles.around(waist, radius).all(|solid| solid.contact(waist).distance >= radius)
        };
        let mut line: Vec<Vec2> =
            (0..4 * MAX_PLACES).map(place).filter(has_room).take(customers.min(MAX_PLACES)).collect();
        if line.is_empty() {
            line.push(front);
        }
        Self { servers: (0..queue.servers).map(server).collect(), line }
    }

    fn place(&self, index: usize) -> Vec2 {
        self.line[index.min(self.line.len() - 1)]
    }
}

pub struct Counters {
    /// The rows that have a `queue` goal.
    customers: Vec<usize>,
    layouts: BTreeMap<usize, Layout>,
    /// What lines go round.
    obstacles: Obstacles,
}

impl Counters {
    pub fn new(things: &Things) -> Self {
        let customers = things.rows(|kind| kind.spec.as_ref().is_some_and(|spec| spec.queues()));
        let counters = things.rows(|kind| kind.queue.is_some());
        let mut obstacles = Obstacles::default();
        if !counters.is_empty() {
            // Only what keeps its place counts, so that a resumed run finds the same lines.
            let fixed = things.rows(|kind| kind.is_solid() && matches!(kind.body, Body::Fixed));
            obstacles.rebuild(
                fixed.into_iter().filter(|row| keeps_its_place(things, *row)).filter_map(|row| things.solid(row)),
            );
        }
        let layouts =
            counters.into_iter().map(|row| (row, Layout::new(things, row, &obstacles, customers.len()))).collect();
        Self { customers, layouts, obstacles }
    }

    /// Follows a row's coming into the world, if it is a counter.
    pub fn welcome(&mut self, things: &Things, row: usize) {
        if let Some(layout) = self.layouts.get_mut(&row) {
            *layout = Layout::new(things, row, &self.obstacles, self.customers.len());
        }
    }
}

fn keeps_its_place(things: &Things, row: usize) -> bool {
    let spawn = things.spawn(row);
    spawn.entrance.is_none() && spawn.returns_after.is_none() && things.number_in_spawn(row) < spawn.count
}

/// The ticks that a service takes, which are drawn anew for each customer.
fn service_ticks(things: &Things, counter: usize, customer: usize, clock: Clock) -> u64 {
    let kind = things.kind(counter);
    let seconds = match kind.queue.expect("it is a counter").seconds {
        Amount::Fixed(seconds) => seconds,
        Amount::Drawn(index) => {
            kind.draws.values[index].value(clock.random(customer, Purpose::Serve).bits(), things.traits[counter])
        }
    };
    clock.rate.ticks(seconds.into())
}

impl Queue {
    fn members(&self) -> impl Iterator<Item = usize> {
        self.services.iter().flatten().map(|service| service.customer).chain(self.line.iter().copied())
    }
}

impl Counters {
    /// Where a row should stand at a counter: at its server, in the line, or at the line's end if it has not joined yet.
    pub fn place_in_queue(&self, things: &Things, row: usize, counter: u32) -> Option<Vec2> {
        let layout = self.layouts.get(&row_of(counter))?;
        let Some(queue) = things.queues.get(&row_of(counter)) else { return Some(layout.place(0)) };
        let server = queue.services.iter().position(|service| service.is_some_and(|it| it.customer == row));
        let index = || queue.line.iter().position(|other| *other == row).unwrap_or(queue.line.len());
        Some(server.map_or_else(|| layout.place(index()), |server| layout.servers[server]))
    }

    /// `wanted` gives the id of the counter at which a row's mind is queueing. One who stops wanting it loses its place.
    pub fn serve(
        &self,
        things: &mut Things,
        wanted: impl Fn(&Things, usize) -> Option<u32>,
        clock: Clock,
    ) -> Vec<Outcome> {
        let mut queues = std::mem::take(&mut things.queues);
        let counter_of = |row: usize| wanted(things, row).filter(|_| things.present[row]).map(row_of);
        let outcome = |agent: usize, counter: usize, worked: bool| Outcome {
            agent,
            position: things.positions[agent],
            act: Act::Use { target: id_of(counter), reach: f32::INFINITY, removes: false },
            worked,
            other: Some(id_of(counter)),
        };
        for (counter, queue) in &mut queues {
            let stays = |row: usize| things.present[*counter] && counter_of(row) == Some(*counter);
            queue.line.retain(|row| stays(*row));
            for service in &mut queue.services {
                service.take_if(|service| !stays(service.customer));
            }
        }

        let mut outcomes = Vec::new();
        let members: FxHashSet<usize> = queues.values().flat_map(Queue::members).collect();
        for row in self.customers.iter().copied() {
            let Some(counter) = counter_of(row).filter(|_| !members.contains(&row)) else { continue };
            let Some(layout) = self.layouts.get(&counter).filter(|_| things.present[counter]) else {
                outcomes.push(outcome(row, counter, false));
                continue;
            };
            let empty = || Queue { line: Default::default(), services: vec![None; layout.servers.len()] };
            let queue = queues.entry(counter).or_insert_with(empty);
            let here = things.positions[row].xz();
            if layout.line.iter().take(queue.line.len() + 1).any(|place| place.distance(here) <= JOINING) {
                queue.line.push_back(row);
            }
        }

        for (counter, Queue { line, services }) in &mut queues {
            for (slot, place) in services.iter_mut().zip(&self.layouts[counter].servers) {
                *slot = slot.or_else(|| line.pop_front().map(|customer| Service { customer, until: None }));
                let Some(Service { customer, until }) = slot else { continue };
                if until.is_none()
                    && things.positions[*customer].xz().distance(*place) <= AT_COUNTER + things.radius(*customer)
                {
                    *until = Some(clock.tick + service_ticks(things, *counter, *customer, clock));
                }
                if until.is_some_and(|until| until <= clock.tick) {
                    outcomes.push(outcome(*customer, *counter, true));
                    *slot = None;
                }
            }
        }
        queues.retain(|_, queue| queue.members().next().is_some());
        things.queues = queues;
        outcomes
    }
}
