//! Which things of an image a sketch holds, and its goal as a table. It holds for every start.

use crate::cast::Cast;
use crate::condition::Test;
use crate::cost::Measure;
use crate::goal::{self, Goal, Role};
use crate::groups::Groups;
use crate::image::Thing;
use crate::models::Model;
use mindseye_motion::boid_mover;
use mindseye_shaders::sketch::{
    CLEARANCE, DISTANCE, DRIFTS, EFFORT, FOLLOWS, HOLDS, MAX_MOVERS, Mover, NOBODY, PURSUES, SMOOTHNESS, SPEED,
    TO_POINT, Term,
};
use mindseye_types::Invalid;
use std::fmt::Display;

/// A sketch names its things by their number in `things`.
#[derive(Debug)]
pub struct Layout {
    /// Indices in the image: the actor, the others that each playout steps, and then those that are only heeded or named.
    pub things: Vec<usize>,
    /// How many of them each playout steps.
    pub movers: usize,
    /// By thing, and yet to be placed.
    pub records: Vec<Mover>,
    pub terms: Vec<Term>,
    /// The lists of things that terms refer to. They follow that of the things that are heeded.
    pub members: Vec<u32>,
    pub heeded: u32,
}

pub fn needs_physics(field: &str, problem: impl Display) -> Invalid {
    Invalid::new(field, format!("{problem}; use the physics tier"))
}

impl Layout {
    /// If it `shares`, what the actor cannot affect is not stepped.
    pub fn new(cast: &Cast, goal: &Goal, shares: bool) -> Result<Self, Invalid> {
        check_expressible(cast, goal, shares)?;
        let mut things = vec![cast.actor];
        things.extend(cast.movers.iter().filter(|index| !shares || cast.is_affected[**index]));
        let movers = things.len();
        if movers > MAX_MOVERS as usize {
            let problem = format_args!("has {movers} things that each playout moves, and a sketch holds {MAX_MOVERS}");
            return Err(needs_physics("image", problem));
        }
        let pairs = goal.terms.iter().filter_map(|term| term.measure.pairs());
        let named = pairs.fold(Groups::NONE, |all, pairs| all | pairs.what | pairs.to);
        let is_heeded = |index: &usize| cast.heeded.binary_search(index).is_ok();
        let matters = |index: &usize| cast.labels[*index].any_of(named) || (movers > 1 && is_heeded(index));
        let others: Vec<usize> =
            (0..cast.labels.len()).filter(|index| matters(index) && !things.contains(index)).collect();
        things.extend(others);

        let records = things.iter().map(|index| record(cast, *index, shares)).collect();
        let members: Vec<u32> =
            (0..).zip(&things).filter(|(_, index)| is_heeded(index)).map(|(number, _)| number).collect();
        let mut layout = Self { things, movers, records, terms: Vec::new(), heeded: members.len() as u32, members };
        for term in &goal.terms {
            layout.add_term(term);
        }
        Ok(layout)
    }

    /// The things of a term's `what` or `to`.
    #[inline]
    pub fn members_in(&self, [first, end]: [u32; 2]) -> &[u32] {
        &self.members[first as usize..end as usize]
    }

    /// Where the things that have these labels are listed.
    fn list(&mut self, groups: Groups) -> [u32; 2] {
        let is_member = |(_, record): &(u32, &Mover)| record.groups & groups.0 != 0;
        let wanted: Vec<u32> = (0..).zip(&self.records).filter(is_member).map(|(number, _)| number).collect();
        let known =
            self.terms.iter().flat_map(|term| [term.what, term.to]).find(|list| self.members_in(*list) == wanted);
        known.unwrap_or_else(|| {
            let first = self.members.len();
            self.members.extend(wanted);
            [first as u32, self.members.len() as u32]
        })
    }

    fn add_term(&mut self, term: &goal::Term) {
        let (measure, size) = match term.measure {
            Measure::Holds(_) if term.role == Role::Guide => (DISTANCE, 0.0),
            Measure::Holds(Test::Near { within, .. }) => (HOLDS, within),
            Measure::Holds(Test::Tilted { .. }) => unreachable!("a tilt is refused before"),
            Measure::Distance(_) => (DISTANCE, 0.0),
            Measure::Clearance { falloff, .. } => (CLEARANCE, falloff),
            Measure::ToPoint(_) => (TO_POINT, 0.0),
            Measure::Speed(wanted) => (SPEED, wanted),
            Measure::Effort => (EFFORT, 0.0),
            Measure::Smoothness => (SMOOTHNESS, 0.0),
        };
        let mut record =
            Term { role: term.role as u32, measure, weight: term.weight, size, pairs: NOBODY, ..Term::default() };
        if let Measure::ToPoint(point) = term.measure {
            record.point = point;
        }
        if let Some(pairs) = term.measure.pairs() {
            record.what = self.list(pairs.what);
            record.to = self.list(pairs.to);
            record.surfaces = pairs.surfaces.into();
            record.in_sight = pairs.sight.is_some().into();
            record.min_cosine = pairs.min_cosine();
            // A line of sight is looked for only within a term's own distance, so that is never shared.
            let subject = |term: &Term| (term.pairs != NOBODY, term.what, term.to, term.surfaces, term.in_sight);
            let same =
                self.terms.iter().find(|other| subject(other) == (true, record.what, record.to, record.surfaces, 0));
            record.pairs = same.filter(|_| record.in_sight == 0).map_or(self.terms.len() as u32, |other| other.pairs);
        }
        self.terms.push(record);
    }
}

fn check_expressible(cast: &Cast, goal: &Goal, shares: bool) -> Result<(), Invalid> {
    let is_tilt = |term: &goal::Term| matches!(term.measure, Measure::Holds(Test::Tilted { .. }));
    if goal.judge.is_some() || goal.terms.iter().any(is_tilt) {
        return Err(needs_physics("goal", "has a tilt or a closure, which a sketch cannot judge"));
    }
    for Thing { id, model, mesh, .. } in &cast.image.things {
        let part = match model {
            Model::Rigid(_) | Model::Custom(_) => "model",
            // The shaders can only follow its track.
            Model::Learned(_) if !shares => "model",
            _ if mesh.is_some() => "mesh",
            _ => continue,
        };
        return Err(needs_physics("image", format_args!("has the thing {id}, whose {part} a sketch cannot express")));
    }
    Ok(())
}

fn record(cast: &Cast, index: usize, shares: bool) -> Mover {
    let thing = &cast.image.things[index];
    let heeds = thing.heeds.0;
    let model = match (&thing.model, cast.track(index).filter(|_| shares)) {
        (_, Some(track)) => Mover { model: FOLLOWS, heeds: track as u32, ..Mover::default() },
        (Model::Boid(flocking), _) => Mover { heeds, ..boid_mover(flocking) },
        (Model::Pursuit(pursuit), _) => Mover {
            model: PURSUES,
            heeds,
            speed: pursuit.speed,
            agility: pursuit.agility,
            view_distance: pursuit.view_distance,
            height_range: pursuit.climbs.into(),
            ..Mover::default()
        },
        _ => Mover { model: DRIFTS, ..Mover::default() },
    };
    let obstacle = cast.fixture(index).map_or(NOBODY, |number| number as u32);
    Mover { radius: thing.inner_radius(), groups: cast.labels[index].0, obstacle, ..model }
}
