//! What minds attempt, tried against the true world.

use super::outcome::Outcome;
use super::state::Bodies;
use crate::clock::Clock;
use crate::error::Error;
use crate::individuals;
use crate::spawn;
use crate::things::{id_of, row_of};
use glam::Vec3A;
use mindseye_types::{Act, Movement, Purpose, Spread};
use rayon::prelude::*;

/// A reach ends this far short of a surface, which may lie against another.
const FINGERTIP: f32 = 0.005;

impl Bodies {
    /// Takes the new movement of each row that has one, and tries the acts. They go in order, so of two who take one thing
    /// the first gets it.
    pub fn attempt(
        &mut self,
        movement_of: impl Fn(usize) -> Option<Movement> + Sync,
        acts: impl Iterator<Item = (usize, Act)>,
        clock: Clock,
    ) -> Result<Vec<Outcome>, Error> {
        self.things.movements.par_iter_mut().enumerate().spread(&self.device, 4096, |(row, movement)| {
            if let Some(new) = movement_of(row) {
                *movement = new;
            }
        });
        let mut outcomes = Vec::new();
        for (agent, act) in acts {
            // An earlier act may have removed it.
            if self.things.present[agent] {
                outcomes.push(self.act(agent, act, clock)?);
            }
        }
        Ok(outcomes)
    }

    fn act(&mut self, agent: usize, act: Act, clock: Clock) -> Result<Outcome, Error> {
        let position = self.things.positions[agent];
        let outcome = |worked, other| Ok(Outcome { agent, position, act, worked, other });
        match act {
            Act::Use { target, reach, .. } if !self.can_reach(agent, row_of(target), reach) => {
                outcome(false, Some(target))
            }
            Act::Use { target, removes, .. } => self.use_thing(agent, row_of(target), removes, clock),
            Act::Tell { target, reach, .. } => outcome(self.can_reach(agent, row_of(target), reach), Some(target)),
            Act::GiveBirth => {
                let child = self.give_birth(agent, clock)?;
                outcome(child.is_some(), child.map(id_of))
            }
            Act::Die => {
                self.remove(agent, clock)?;
                outcome(true, None)
            }
        }
    }

    /// An act on a thing, once it is known to work.
    pub(super) fn use_thing(
        &mut self,
        agent: usize,
        target: usize,
        removes: bool,
        clock: Clock,
    ) -> Result<Outcome, Error> {
        let position = self.things.positions[agent];
        if removes {
            self.remove(target, clock)?;
        }
        let act = Act::Use { target: id_of(target), reach: f32::INFINITY, removes };
        Ok(Outcome { agent, position, act, worked: true, other: Some(id_of(target)) })
    }

    fn can_reach(&self, agent: usize, target: usize, reach: f32) -> bool {
        self.things.present[target]
            && self.things.gap(target, self.things.positions[agent]) <= reach
            && self.is_unobstructed(agent, target)
    }

    /// Whether no wall or pane stands between a thing and an agent's middle, or else its top: it can reach over a counter.
    /// A solid that holds the thing, as a shelf does a book, is not in the way.
    pub(super) fn is_unobstructed(&self, agent: usize, target: usize) -> bool {
        let middle = Vec3A::from(self.things.positions[agent]);
        let top = middle + Vec3A::Y * self.things.solid(agent).map_or(0.0, |solid| solid.reach().y);
        let centre = Vec3A::from(self.things.positions[target]);
        let solid = self.things.solid(target);
        [middle, top].into_iter().any(|from| {
            let contact = solid.map(|solid| solid.contact(from));
            let to = contact.map_or(centre, |contact| from - contact.normal * (contact.distance - FINGERTIP).max(0.0));
            let mut between = self.obstacles.around(from.midpoint(to), from.distance(to) / 2.0);
            !between.any(|obstacle| obstacle.hides(from, to) && obstacle.contact(centre).distance > 0.0)
        })
    }

    /// Brings another of a thing's kind in where it stands: in a spare row, or that of one who has gone for good.
    fn give_birth(&mut self, parent: usize, clock: Clock) -> Result<Option<usize>, Error> {
        let things = &self.things;
        let is_vacant = |row: &usize| {
            // The id of one who has entered stays its own.
            let spawn = things.spawn(*row);
            !things.present[*row]
                && things.kinds[*row] == things.kinds[parent]
                && (spawn.entrance.is_none() || things.number_in_spawn(*row) >= spawn.count)
                && !things.returns.iter().any(|due| due.row == *row)
        };
        let Some(row) = (0..things.count()).find(is_vacant) else { return Ok(None) };
        individuals::draw(&mut self.things, row, clock.seed, clock.tick)?;
        let things = &self.things;
        let Some(mut start) = spawn::start(things, row, &mut clock.random(row, Purpose::Spawn), |_| true) else {
            return Ok(None);
        };
        start.position = things.positions[parent];
        if things.spawn(parent).rests && things.kind(row).draws.radius.is_some() {
            let half_height = |row: usize| things.solid(row).map_or(0.0, |solid| solid.reach().y);
            start.position.y += half_height(row) - half_height(parent);
        }
        self.bring_in(row, &start)?;
        Ok(Some(row))
    }
}
