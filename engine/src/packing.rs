//! The room that things take at the start, and making more of it.
//!
//! Discs that are dropped at random jam at 55% of the floor, and sooner in corridors. Beyond that, newcomers are put where
//! there is most room, and those that overlap push each other apart.

use glam::{IVec2, Vec2, Vec3A, Vec3Swizzles};
use mindseye_motion::{Contact, Solid, Zone};
use mindseye_types::Stream;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;

/// The side of a square of the index, in metres.
const SQUARE: f32 = 2.0;
/// A thing that stands on another may sink this far into it by rounding, in metres.
const SINKING: f32 = 1e-3;
/// Likewise, for things that stand side by side.
const ROUNDING: f32 = 1e-5;
/// A push goes this share of a thing's radius further than it must, so that pushing comes to an end.
const OVERSHOOT: f32 = 0.02;
/// The random places of which a thing takes the roomiest.
const CANDIDATES: usize = 100;
/// After this many passes over those that overlap, the worst of them try another place.
const PASSES: usize = 50;
/// There is no room if this many rounds of passes have not brought the overlaps down to `PROGRESS` of what they were.
const PATIENCE: usize = 8;
const PROGRESS: f32 = 0.8;
/// A few that overlap cost little, and depend more on luck, so they get at least this many pushes.
const MIN_PUSHES: usize = 100_000;

/// Whether a new thing would stand in another.
pub fn overlaps(new: &Solid, other: &Solid) -> bool {
    Bounded::new(*new).overlap(&Bounded::new(*other)).is_some()
}

/// A solid, with half the size of its bounds.
#[derive(Clone, Copy)]
struct Bounded {
    solid: Solid,
    reach: Vec3A,
}

impl Bounded {
    fn new(solid: Solid) -> Self {
        Self { solid, reach: solid.reach() }
    }

    fn place(&self) -> Vec2 {
        self.solid.centre.xz()
    }

    fn at(mut self, place: Vec2) -> Self {
        self.solid.centre = Vec3A::new(place.x, self.solid.centre.y, place.y);
        self
    }

    /// The minimum and the maximum X and Z.
    fn bounds(&self) -> [Vec2; 2] {
        [self.place() - self.reach.xz(), self.place() + self.reach.xz()]
    }

    fn overlap(&self, other: &Self) -> Option<Contact> {
        let apart = (self.solid.centre - other.solid.centre).abs() + Vec3A::Y * SINKING;
        if apart.cmpge(self.reach + other.reach).any() {
            return None;
        }
        self.solid.overlap(&other.solid).filter(|contact| contact.distance < -ROUNDING)
    }

    /// Those of the index that it covers. `None` for a thing that covers too many to list.
    fn squares(&self) -> Option<impl Iterator<Item = IVec2> + use<>> {
        let [first, last] = self.bounds().map(square_at);
        let squares = (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        (self.reach.xz().max_element() < 8.0 * SQUARE).then_some(squares)
    }
}

fn square_at(place: Vec2) -> IVec2 {
    (place / SQUARE).floor().as_ivec2()
}

/// A thing that was placed at random, and may be moved within its zone.
struct Loose<'a> {
    row: usize,
    body: Bounded,
    zone: &'a Zone,
}

/// The solid things placed so far.
pub struct Packing<'a> {
    /// Those with a place of their own.
    anchored: RTree<GeomWithData<Rectangle<[f32; 2]>, Bounded>>,
    loose: Vec<Loose<'a>>,
    /// Indices into `loose`. `None` has the large ones.
    by_square: FxHashMap<Option<IVec2>, Vec<usize>>,
    /// Those of `loose` that may overlap something.
    unsettled: Vec<usize>,
}

impl<'a> Packing<'a> {
    pub fn around(anchored: impl Iterator<Item = Solid>) -> Self {
        let entry = |body: Bounded| {
            let [min, max] = body.bounds();
            GeomWithData::new(Rectangle::from_corners(min.into(), max.into()), body)
        };
        Self {
            anchored: RTree::bulk_load(anchored.map(Bounded::new).map(entry).collect()),
            loose: Vec::new(),
            by_square: FxHashMap::default(),
            unsettled: Vec::new(),
        }
    }

    pub fn is_free(&self, new: &Solid) -> bool {
        let new = Bounded::new(*new);
        self.loose_near(&new).all(|index| new.overlap(&self.loose[index].body).is_none())
            && self.anchored_overlaps(&new).next().is_none()
    }

    /// Adds a thing where it is, which is free.
    pub fn add(&mut self, row: usize, solid: Solid, zone: &'a Zone) {
        self.loose.push(Loose { row, body: Bounded::new(solid), zone });
        self.list(self.loose.len() - 1);
    }

    /// Adds a thing where it overlaps others little. It has room once [`settle`](Self::settle) has succeeded.
    pub fn squeeze_in(&mut self, row: usize, solid: Solid, zone: &'a Zone, random: &mut Stream) {
        let index = self.loose.len();
        self.add(row, solid, zone);
        self.relocate(index, random);
        self.unsettled.push(index);
    }

    /// Whether enough have been squeezed in to settle them. With few at a time, a hopeless count is soon refused.
    pub fn is_crowded(&self) -> bool {
        self.unsettled.len() * 8 > self.loose.len()
    }

    /// Pushes things apart until none overlaps another. Gives false if there seems to be no room for that.
    pub fn settle(&mut self, random: &mut Stream) -> bool {
        let mut best = f32::INFINITY;
        let mut idle_rounds = 0;
        let mut idle_pushes = 0;
        while idle_rounds < PATIENCE || idle_pushes < MIN_PUSHES {
            for _ in 0..PASSES {
                idle_pushes += self.unsettled.len();
                self.push_all(random);
            }
            if self.unsettled.is_empty() {
                return true;
            }
            let depth = self.relocate_the_worst(random);
            idle_rounds += 1;
            if depth < PROGRESS * best {
                best = depth;
                idle_rounds = 0;
                idle_pushes = 0;
            }
        }
        false
    }

    /// The row, and the X and Z, of each thing that was added.
    pub fn places(&self) -> impl Iterator<Item = (usize, Vec2)> {
        self.loose.iter().map(|loose| (loose.row, loose.body.place()))
    }

    fn push_all(&mut self, random: &mut Stream) {
        let mut unsettled = std::mem::take(&mut self.unsettled);
        unsettled.sort_unstable();
        unsettled.dedup();
        for index in unsettled {
            self.push(index, random);
        }
    }

    /// Moves a thing out of what it overlaps, by half the way where the other can move too. Whoever moves is looked at again.
    fn push(&mut self, index: usize, random: &mut Stream) {
        let Loose { body, zone, .. } = self.loose[index];
        let radius = body.reach.xz().min_element();
        let overlaps: Vec<_> = self.overlaps(index, &body).collect();
        if overlaps.is_empty() {
            return;
        }
        let mut step = Vec2::ZERO;
        for (other, contact) in overlaps {
            let away = contact.normal.xz().try_normalize().unwrap_or_else(|| Vec2::from_angle(random.angle()));
            let share = if other.is_some() { 0.5 } else { 1.0 };
            step += away * (OVERSHOOT * radius - share * contact.distance);
            self.unsettled.extend(other);
        }
        self.unsettled.push(index);
        // A push that is a little askew lets a single file buckle, and lets things slide along the zone's edge.
        let step = Vec2::from_angle(random.between(-0.5, 0.5)).rotate(step).clamp_length_max(radius / 2.0);
        if zone.contains(body.place() + step) {
            self.move_to(index, body.place() + step);
        }
    }

    /// Frees those in a room or a nook that is too full. Gives the sum of the depths of all overlaps.
    fn relocate_the_worst(&mut self, random: &mut Stream) -> f32 {
        self.unsettled.sort_unstable();
        self.unsettled.dedup();
        let with_depth = |index: &usize| (*index, self.depth(*index, &self.loose[*index].body));
        let mut depths: Vec<(usize, f32)> = self.unsettled.iter().map(with_depth).collect();
        depths.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (index, _) in &depths[..depths.len().div_ceil(100)] {
            self.relocate(*index, random);
        }
        depths.iter().map(|(_, depth)| depth).sum()
    }

    /// Moves a thing to the roomiest of some random places.
    fn relocate(&mut self, index: usize, random: &mut Stream) {
        let Loose { body, zone, .. } = self.loose[index];
        let places = (0..CANDIDATES).map(|_| zone.draw(random)).filter(|place| zone.contains(*place));
        let depths = places.map(|place| (place, self.depth(index, &body.at(place))));
        if let Some((place, _)) = depths.min_by(|a, b| a.1.total_cmp(&b.1)) {
            self.move_to(index, place);
        }
    }

    fn depth(&self, index: usize, body: &Bounded) -> f32 {
        self.overlaps(index, body).map(|(_, contact)| -contact.distance).sum()
    }

    /// What the loose thing `index` would overlap as `body`, each with its own index if it is loose too.
    fn overlaps(&self, index: usize, body: &Bounded) -> impl Iterator<Item = (Option<usize>, Contact)> {
        let others = self.loose_near(body).filter(move |other| *other != index);
        let loose = others.filter_map(|other| Some((Some(other), body.overlap(&self.loose[other].body)?)));
        loose.chain(self.anchored_overlaps(body).map(|contact| (None, contact)))
    }

    fn anchored_overlaps(&self, body: &Bounded) -> impl Iterator<Item = Contact> {
        let [min, max] = body.bounds();
        let near = self.anchored.locate_in_envelope_intersecting(AABB::from_corners(min.into(), max.into()));
        near.filter_map(|other| body.overlap(&other.data))
    }

    /// Each once: in the square where its bounds and those of `body` begin to overlap.
    fn loose_near(&self, body: &Bounded) -> impl Iterator<Item = usize> {
        let listed = |square| self.by_square.get(&square).into_iter().flatten().copied();
        let [min, _] = body.bounds();
        let first_met_in = move |square| {
            listed(Some(square)).filter(move |other| square_at(min.max(self.loose[*other].body.bounds()[0])) == square)
        };
        let near = body.squares().map(|squares| squares.flat_map(first_met_in).chain(listed(None)));
        let all = if near.is_none() { 0..self.loose.len() } else { 0..0 };
        near.into_iter().flatten().chain(all)
    }

    fn move_to(&mut self, index: usize, place: Vec2) {
        let body = self.loose[index].body;
        for square in body.squares().into_iter().flatten() {
            self.by_square.entry(Some(square)).or_default().retain(|other| *other != index);
        }
        self.loose[index].body = body.at(place);
        if body.squares().is_some() {
            self.list(index);
        }
    }

    fn list(&mut self, index: usize) {
        match self.loose[index].body.squares() {
            Some(squares) => squares.for_each(|square| self.by_square.entry(Some(square)).or_default().push(index)),
            None => self.by_square.entry(None).or_default().push(index),
        }
    }
}
