//! Who gets the room that several want.
//!
//! Walkers move in the order of their right of way. One whose move would overlap another that has not moved yet lends it that
//! right: the other must make room, and may have others make room in turn. This is priority inheritance with backtracking
//! (Okumura and others, 2019), on the plane instead of a graph. One who cannot make all the room makes as much as it can, and the
//! first goes round it or takes that. So an arch of bodies in a doorway loosens in every step, until it falls.

use super::half_planes::{self, HalfPlane, HalfPlanes};
use super::surroundings::Surroundings;
use super::walker::Walker;
use crate::outline::Outline;
use glam::Vec2;
use smallvec::SmallVec;

/// The longest chain of walkers who make room for each other, which bounds the stack.
const MAX_CHAIN: usize = 400;
/// The steps of a binary search for the share of a claim that can be met.
const SHARES: [f32; 8] = [0.5, 0.25, 0.125, 0.0625, 0.03, 0.015, 0.007, 0.003];
/// One who is left with less than this share of the move that it first claimed is jammed.
const JAMMED: f32 = 0.2;
/// An overlap that grows by less than this is rounding.
const TOLERANCE: f32 = 1e-5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// Its move is still the one that it wants.
    Waiting,
    /// It has claimed a move, but may yet have to stay.
    Claiming,
    Settled,
    /// It came before all that it could touch, but they could make hardly any room for it.
    Jammed,
    /// It has settled without making all the room that it was asked for, on behalf of this walker.
    Wedged {
        by: u32,
    },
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
    /// The walker whose turn it is, and whose right of way the others borrow.
    pub first: u32,
}

impl Negotiation<'_> {
    /// Gives a walker its move, unless it has one. Those with the right of way must have had their turn.
    pub fn take_turn(&mut self, walker: &Vicinity, insists: bool) {
        if self.turns[walker.index] == Turn::Waiting {
            self.first = walker.index as u32;
            self.settle(walker, insists, 0);
        }
    }

    /// Those who stand keep their place, unless one who has found no way round them insists.
    fn can_be_asked(&self, contact: &Contact, insists: bool) -> bool {
        self.turns[contact.other] == Turn::Waiting && (insists || !contact.is_standing)
    }

    /// What a walker must keep to while those who have claimed a move make only a `share` of it.
    fn constraints(&self, walker: &Vicinity, insists: bool, share: f32) -> HalfPlanes {
        let mut planes = HalfPlanes::from_slice(&walker.walls);
        for contact in walker.contacts.iter().filter(|contact| !self.can_be_asked(contact, insists)) {
            let movement = self.moves[contact.other];
            if self.turns[contact.other] == Turn::Claiming {
                planes.push(walker.keep_off(contact, share * movement));
                planes.push(walker.keep_off(contact, Vec2::ZERO));
            } else {
                planes.push(walker.keep_off(contact, movement));
            }
        }
        planes
    }

    /// The move that leaves room for the largest share of the claims on a walker, and whether that is all of them.
    fn give_way(&self, walker: &Vicinity, wanted: Vec2, insists: bool) -> (Vec2, bool) {
        let allowed =
            |share| half_planes::nearest_allowed(wanted, &self.constraints(walker, insists, share), walker.reach);
        if let Some(movement) = allowed(1.0) {
            return (movement, true);
        }
        let mut best = Vec2::ZERO;
        let mut share = 0.0;
        for step in SHARES {
            if let Some(movement) = allowed(share + step) {
                best = movement;
                share += step;
            }
        }
        (best, false)
    }

    /// Gives false if it could not make all the room that was claimed. `chain` counts those who wait for it to.
    fn settle(&mut self, walker: &Vicinity, insists: bool, chain: usize) -> bool {
        let Vicinity { index, reach, .. } = *walker;
        let wanted = self.moves[index];
        self.turns[index] = Turn::Claiming;
        let mut first_claim = None;
        let leads = chain == 0 && walker.contacts.iter().all(|contact| self.turns[contact.other] == Turn::Waiting);
        // Each round that fails has settled a neighbour, so there are no more rounds than neighbours.
        let has_made_room = loop {
            let (movement, has_made_room) = match chain {
                0 => (half_planes::nearest_or_no_worse(wanted, &self.constraints(walker, insists, 1.0), reach), true),
                1..MAX_CHAIN => self.give_way(walker, wanted, insists),
                _ => (Vec2::ZERO, false),
            };
            self.moves[index] = movement;
            first_claim.get_or_insert(movement);
            if self.make_room(walker, insists, chain) {
                break has_made_room;
            }
        };
        let is_jammed = |claim: Vec2| self.moves[index].dot(claim) < JAMMED * claim.length_squared();
        self.turns[index] = match has_made_room {
            true if leads && first_claim.is_some_and(is_jammed) => Turn::Jammed,
            true => Turn::Settled,
            false => Turn::Wedged { by: self.first },
        };
        has_made_room
    }

    /// Has all who are in the way of a claimed move give way. Gives false if one of them is still there.
    fn make_room(&mut self, walker: &Vicinity, insists: bool, chain: usize) -> bool {
        let claimed = walker.outline.shifted(self.moves[walker.index]);
        let overlaps =
            |contact: &Contact, other: &Outline| claimed.gap_to(other).distance < contact.min_gap - TOLERANCE;
        let unsettled: SmallVec<[&Contact; 8]> =
            walker.contacts.iter().filter(|contact| self.can_be_asked(contact, insists)).collect();
        for contact in unsettled.iter().filter(|contact| overlaps(contact, &contact.outline)) {
            if self.turns[contact.other] == Turn::Waiting
                && !self.settle(&Vicinity::of(self.surroundings, contact.other), insists, chain + 1)
            {
                return false;
            }
        }
        // Further down a chain, any of them may have had its turn, and have been pressed into the way.
        unsettled.iter().all(|contact| {
            self.turns[contact.other] == Turn::Waiting
                || !overlaps(contact, &contact.outline.shifted(self.moves[contact.other]))
        })
    }
}
