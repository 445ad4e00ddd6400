//! Who gets the room that several want.
//!
//! Walkers move in the order of their right of way. One whose move would overlap another that has not moved yet lends it that
//! right: the other must make room, and may have others make room in turn. If it cannot, it stays, and the first goes round it
//! or waits. This is priority inheritance with backtracking (Okumura and others, 2019), on the plane instead of a graph.

use super::half_planes::{self, HalfPlane, HalfPlanes};
use super::surroundings::Surroundings;
use super::walker::Walker;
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
    outline: Outline,
    is_standing: bool,
    /// The gap may not fall below this: 0, or the overlap that the two started with.
    min_gap: f32,
}

/// All that can limit one walker's move. It does not depend on the others' moves, so it can be found on any thread.
pub struct Vicinity {
    index: usize,
    outline: Outline,
    /// The furthest that it can move.
    reach: f32,
    walls: HalfPlanes,
    contacts: SmallVec<[Contact; 6]>,
}

impl Vicinity {
    pub fn of(surroundings: &Surroundings<'_>, index: usize) -> Self {
        let walker = &surroundings.walkers[index];
        let reach = walker.max_step(surroundings.seconds);
        let range = reach + surroundings.max_step;
        let mut contacts = SmallVec::new();
        surroundings.neighbours(index, range, |other, Walker { outline, wish, .. }| {
            let gap = walker.outline.gap_to(outline).distance;
            if gap < range {
                contacts.push(Contact { other, outline: *outline, is_standing: wish.is_none(), min_gap: gap.min(0.0) });
            }
        });
        let walls = half_planes::outside(&walker.outline, &surroundings.obstacles(walker, reach), reach);
        Self { index, outline: walker.outline, reach, walls, contacts }
    }

    /// What keeps it off another, once that has made a move.
    fn keep_off(&self, contact: &Contact, movement: Vec2) -> HalfPlane {
        let gap = self.outline.gap_to(&contact.outline.shifted(movement));
        HalfPlane { normal: gap.normal, min: contact.min_gap - gap.distance }
    }
}

pub struct Negotiation<'a> {
    pub surroundings: &'a Surroundings<'a>,
    pub turns: &'a mut [Turn],
    pub moves: &'a mut [Vec2],
}

impl Negotiation<'_> {
    /// Gives a walker its move, unless it has one. Those with the right of way must have had their turn.
    pub fn take_turn(&mut self, walker: &Vicinity, insists: bool) {
        if self.turns[walker.index] == Turn::Waiting {
            self.settle(walker, insists, 0);
        }
    }

    /// Those who stand keep their place, unless one who has found no way round them insists.
    fn can_be_asked(&self, contact: &Contact, insists: bool) -> bool {
        self.turns[contact.other] == Turn::Waiting && (insists || !contact.is_standing)
    }

    fn constraints(&self, walker: &Vicinity, insists: bool) -> HalfPlanes {
        let mut planes = HalfPlanes::from_slice(&walker.walls);
        for contact in walker.contacts.iter().filter(|contact| !self.can_be_asked(contact, insists)) {
            planes.push(walker.keep_off(contact, self.moves[contact.other]));
            if self.turns[contact.other] == Turn::Claiming {
                planes.push(walker.keep_off(contact, Vec2::ZERO));
            }
        }
        planes
    }

    /// Gives false if it had to stay where it is. `chain` counts those who wait for it to make room.
    fn settle(&mut self, walker: &Vicinity, insists: bool, chain: usize) -> bool {
        let Vicinity { index, reach, .. } = *walker;
        let wanted = self.moves[index];
        self.turns[index] = Turn::Claiming;
        // Each round that fails has settled a neighbour, so there are no more rounds than neighbours.
        let movement = loop {
            let planes = self.constraints(walker, insists);
            let movement = match chain {
                0 => Some(half_planes::nearest_or_no_worse(wanted, &planes, reach)),
                1..MAX_CHAIN => half_planes::nearest_allowed(wanted, &planes, reach),
                _ => None,
            };
            let Some(movement) = movement else { break None };
            self.moves[index] = movement;
            if self.make_room(walker, insists, chain) {
                break Some(movement);
            }
        };
        self.moves[index] = movement.unwrap_or_default();
        self.turns[index] = Turn::Settled;
        movement.is_some()
    }

    /// Has all who are in the way of a claimed move give way. Gives false if one of them is still there.
    fn make_room(&mut self, walker: &Vicinity, insists: bool, chain: usize) -> bool {
        let claimed = walker.outline.shifted(self.moves[walker.index]);
        let overlaps =
            |contact: &Contact, other: &Outline| claimed.gap_to(other).distance < contact.min_gap - TOLERANCE;
        let in_the_way =
            |contact: &&Contact| self.can_be_asked(contact, insists) && overlaps(contact, &contact.outline);
        let asked: SmallVec<[&Contact; 4]> = walker.contacts.iter().filter(in_the_way).collect();
        // One may have had its turn meanwhile, further down the chain.
        asked.into_iter().all(|contact| match self.turns[contact.other] {
            Turn::Waiting => self.settle(&Vicinity::of(self.surroundings, contact.other), insists, chain + 1),
            _ => !overlaps(contact, &contact.outline.shifted(self.moves[contact.other])),
        })
    }
}
