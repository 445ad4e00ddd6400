//! Who gets the room that several want.
//!
//! Walkers move in the order of their right of way. One whose move would overlap another that has not moved yet lends it that
//! right: the other must make room, and may have others make room in turn. If it cannot, it stays, and the first goes round it
//! or waits. This is priority inheritance with backtracking (Okumura and others, 2019), on the plane instead of a graph.

use super::course::Course;
use super::half_planes::{self, HalfPlane, HalfPlanes};
use super::surroundings::Surroundings;
use crate::outline::Outline;
use glam::Vec2;
use smallvec::SmallVec;

/// The longest chain of walkers who make room for each other, which bounds the stack.
const MAX_CHAIN: usize = 400;
/// An overlap that grows by less than this is rounding.
const TOLERANCE: f32 = 1e-5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// Its move is still the one that it wants.
    Waiting,
    /// It has claimed a move, but may yet have to stay.
    Claiming,
    Settled,
}

/// Another walker that one could touch.
struct Contact {
    other: usize,
    /// The gap may not fall below this: 0, or the overlap that the two started with.
    min_gap: f32,
}

pub struct Negotiation<'a> {
    pub surroundings: &'a Surroundings<'a>,
    pub courses: &'a [Course],
    pub turns: &'a mut [Turn],
    pub moves: &'a mut [Vec2],
}

impl Negotiation<'_> {
    /// Gives a walker its move, unless it has one. Those with the right of way must have had their turn.
    pub fn take_turn(&mut self, index: usize) {
        if self.turns[index] == Turn::Waiting {
            self.settle(index, self.courses[index].insists, 0);
        }
    }

    fn outline(&self, index: usize) -> &Outline {
        &self.surroundings.walkers[index].outline
    }

    fn contacts(&self, index: usize, reach: f32) -> SmallVec<[Contact; 8]> {
        let range = reach + self.surroundings.max_step;
        let mut contacts = SmallVec::new();
        self.surroundings.neighbours(index, range, |other, walker| {
            let gap = self.outline(index).gap_to(&walker.outline).distance;
            if gap < range {
                contacts.push(Contact { other, min_gap: gap.min(0.0) });
            }
        });
        contacts
    }

    /// What keeps a walker off another, once that has made a move.
    fn keep_off(&self, index: usize, contact: &Contact, movement: Vec2) -> HalfPlane {
        let gap = self.outline(index).gap_to(&self.outline(contact.other).shifted(movement));
        HalfPlane { normal: gap.normal, min: contact.min_gap - gap.distance }
    }

    /// Those who stand keep their place, unless one who has found no way round them insists.
    fn can_be_asked(&self, index: usize, insists: bool) -> bool {
        self.turns[index] == Turn::Waiting && (insists || self.surroundings.walkers[index].wish.is_some())
    }

    fn constraints(&self, index: usize, walls: &HalfPlanes, contacts: &[Contact], insists: bool) -> HalfPlanes {
        let mut planes = walls.clone();
        for contact in contacts.iter().filter(|contact| !self.can_be_asked(contact.other, insists)) {
            planes.push(self.keep_off(index, contact, self.moves[contact.other]));
            if self.turns[contact.other] == Turn::Claiming {
                planes.push(self.keep_off(index, contact, Vec2::ZERO));
            }
        }
        planes
    }

    /// Gives false if it had to stay where it is. `chain` counts those who wait for it to make room.
    fn settle(&mut self, index: usize, insists: bool, chain: usize) -> bool {
        let walker = &self.surroundings.walkers[index];
        let reach = walker.max_step(self.surroundings.seconds);
        let wanted = self.moves[index];
        let walls = half_planes::outside(&walker.outline, &self.surroundings.obstacles(walker, reach), reach);
        let contacts = self.contacts(index, reach);
        self.turns[index] = Turn::Claiming;
        // Each round that fails has settled a neighbour, so there are no more rounds than neighbours.
        let movement = loop {
            let planes = self.constraints(index, &walls, &contacts, insists);
            let movement = match chain {
                0 => Some(half_planes::nearest_or_no_worse(wanted, &planes, reach)),
                1..MAX_CHAIN => half_planes::nearest_allowed(wanted, &planes, reach),
                _ => None,
            };
            let Some(movement) = movement else { break None };
            self.moves[index] = movement;
            if self.make_room(index, &contacts, insists, chain) {
                break Some(movement);
            }
        };
        self.moves[index] = movement.unwrap_or_default();
        self.turns[index] = Turn::Settled;
        movement.is_some()
    }

    /// Has all who are in the way of a claimed move give way. Gives false if one of them is still there.
    fn make_room(&mut self, index: usize, contacts: &[Contact], insists: bool, chain: usize) -> bool {
        let claimed = self.outline(index).shifted(self.moves[index]);
        let overlaps =
            |contact: &Contact, other: &Outline| claimed.gap_to(other).distance < contact.min_gap - TOLERANCE;
        let in_the_way = |contact: &&Contact| {
            self.can_be_asked(contact.other, insists) && overlaps(contact, self.outline(contact.other))
        };
        let asked: SmallVec<[&Contact; 4]> = contacts.iter().filter(in_the_way).collect();
        // One may have had its turn meanwhile, further down the chain.
        asked.into_iter().all(|contact| match self.turns[contact.other] {
            Turn::Waiting => self.settle(contact.other, insists, chain + 1),
            _ => !overlaps(contact, &self.outline(contact.other).shifted(self.moves[contact.other])),
        })
    }
}
