//! Building a world model: from the truth, or from what a mind has perceived.

use super::world_model::{Belief, WorldModel};
use crate::nearby::Nearby;
use crate::things::{Things, id_of, row_of};
use glam::{Quat, Vec3};
use mindseye_imagination::{MentalImage, Thing};
use mindseye_mind::{Mind, Trace};
use mindseye_scenario::{Body, ImaginationSpec};
use mindseye_types::Senses;

/// Two percepts that are further apart than this give no velocity.
const TRACKING_SECONDS: f32 = 2.0;
/// The share of a prediction's miss that corrects the velocity. Positions from depth are too rough for all of it.
const VELOCITY_GAIN: f32 = 0.6;
/// How far behind the visible surface of a ball its centre lies on average, in radii.
const BEHIND_SURFACE: f32 = 2.0 / 3.0;

/// An agent at the moment when it takes stock.
#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub things: &'a Things,
    pub nearby: &'a Nearby,
    pub agent: usize,
    pub time: f64,
    /// Fixed things that are further away than this cannot matter.
    pub range: f32,
}

/// The last belief about a thing, and where its model has taken it since.
#[derive(Clone, Copy)]
struct Prediction<'a> {
    before: &'a Belief,
    now: &'a Thing,
}

impl Observer<'_> {
    fn spec(&self) -> &ImaginationSpec {
        &self.things.kind(self.agent).imagination
    }

    /// Each class of things has a limit of its own, and is gathered apart.
    fn join(&self, classes: impl Iterator<Item = WorldModel>) -> WorldModel {
        let mut model = WorldModel::default();
        for class in classes {
            model.beliefs.extend(class.beliefs);
            model.left_out += class.left_out;
        }
        model.beliefs.sort_unstable_by_key(|belief| belief.row);
        model.beliefs.insert(0, Belief::exact(self.things, self.agent));
        model
    }

    /// For each class, the nearest things of the kinds that `accept` takes, as they truly are.
    fn nearest(&self, accept: impl Fn(usize) -> bool) -> impl Iterator<Item = WorldModel> {
        let spec = self.spec();
        spec.classes.iter().enumerate().map(move |(index, class)| {
            let layer = if class.is_fixed { &self.nearby.fixed } else { &self.nearby.moving };
            let range = if class.is_fixed { self.range } else { f32::INFINITY };
            let wanted = |kind: usize| spec.likenesses[kind].class == Some(index) && accept(kind);
            let (rows, left_out) = layer.nearest(self.things, self.agent, spec.nearest, range, wanted);
            WorldModel { beliefs: rows.into_iter().map(|row| Belief::exact(self.things, row)).collect(), left_out }
        })
    }

    pub fn truth(&self) -> WorldModel {
        self.join(self.nearest(|_| true))
    }

    fn is_scenery(&self, kind: usize) -> bool {
        self.things.scenario.kinds[kind].appearance.as_ref().is_some_and(|appearance| appearance.entity.scenery)
    }

    /// What the three stores of a mind hold, and the scenery, which is never a sighting but is there to be stood on.
    /// `carried` is the `last` model, played forward to now.
    pub fn beliefs(&self, mind: &Mind, last: &WorldModel, carried: Option<&MentalImage>) -> WorldModel {
        let mut classes: Vec<WorldModel> = self.nearest(|kind| self.is_scenery(kind)).collect();
        for trace in self.latest_traces(mind) {
            let row = row_of(trace.percept.source);
            let before = last.beliefs.iter().find(|belief| belief.row == row);
            let now = carried.and_then(|image| image.thing(trace.percept.source));
            let belief = self.believe(trace, before.zip(now).map(|(before, now)| Prediction { before, now }));
            if let Some(class) = self.spec().likenesses[self.things.kinds[row].index()].class
                && belief.uncertainty <= self.spec().most_uncertainty
            {
                classes[class].beliefs.push(belief);
            }
        }
        self.join(classes.into_iter().map(|class| self.keep_nearest(class)))
    }

    /// The newest trace of each thing that matters.
    fn latest_traces<'m>(&self, mind: &'m Mind) -> Vec<&'m Trace> {
        let remembered = mind.memory().objects().map(|(trace, _)| trace);
        let mut traces: Vec<&Trace> =
            mind.sensory_store().iter().chain(mind.working_memory()).chain(remembered).collect();
        traces.retain(|Trace { percept, .. }| {
            let kind = percept.kind.index();
            self.spec().likenesses[kind].class.is_some()
                && !self.is_scenery(kind)
                && percept.source != id_of(self.agent)
        });
        traces.sort_by(|a, b| a.percept.source.cmp(&b.percept.source).then(b.time.total_cmp(&a.time)));
        traces.dedup_by_key(|trace| trace.percept.source);
        traces
    }

    fn keep_nearest(&self, mut model: WorldModel) -> WorldModel {
        let here = self.things.positions[self.agent];
        let gap = |belief: &Belief| match belief.solid(self.things) {
            Some(solid) => solid.contact(here.into()).distance,
            None if self.things.kind(belief.row).solid_mesh().is_some() => self.things.gap(belief.row, here),
            None => belief.position.distance(here),
        };
        let is_fixed = |belief: &Belief| matches!(self.things.kind(belief.row).body, Body::Fixed);
        model.beliefs.retain(|belief| !is_fixed(belief) || gap(belief) <= self.range);
        if model.beliefs.len() > self.spec().nearest {
            model.beliefs.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        }
        model.left_out += model.beliefs.len().saturating_sub(self.spec().nearest);
        model.beliefs.truncate(self.spec().nearest);
        model
    }

    /// Joins the last percept of a thing with what its model made of the one before.
    fn believe(&self, Trace { percept, time }: &Trace, prediction: Option<Prediction<'_>>) -> Belief {
        let spec = self.spec();
        let row = row_of(percept.source);
        let kind = self.things.kind(row);
        let age = (self.time - time).max(0.0) as f32;
        let interval = self.things.scenario.rate.seconds(spec.every * spec.latency as u64) as f32;
        let mut belief = Belief {
            row,
            position: percept.position,
            rotation: Quat::from_rotation_y(percept.heading),
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            uncertainty: spec.uncertainty * age.max(interval),
            perceived_at: *time,
            perceived_position: percept.position,
            is_tracked: false,
        };
        if matches!(kind.body, Body::Fixed) {
            return Belief { rotation: self.things.rotations[row], uncertainty: 0.0, ..belief };
        }
        // With nothing new to go on, the prediction stands.
        if let Some(Prediction { before, now }) = prediction
            && before.perceived_at == *time
            && before.perceived_position == percept.position
        {
            return Belief {
                position: now.position.into(),
                rotation: Quat::from_array(now.rotation),
                velocity: now.velocity.into(),
                angular_velocity: now.angular_velocity.into(),
                is_tracked: before.is_tracked,
                ..belief
            };
        }
        if !kind.is_agent() && age < interval && percept.senses.any_of(Senses::SIGHT | Senses::OTHER) {
            belief.rotation = self.things.rotations[row];
        } else if percept.senses.any_of(Senses::SIGHT)
            && !self.things.is_among(row, &self.things.kind(self.agent).locates)
        {
            let away = (percept.position - self.things.positions[self.agent]).normalize_or_zero();
            belief.position += away * BEHIND_SURFACE * kind.half_size().map_or(0.0, |half| half.min_element());
        }
        if let Some(prediction) = prediction {
            track(&mut belief, prediction, age, interval);
        }
        belief
    }
}

/// Gives a fresh belief a velocity, if the thing was perceived shortly before too, and carries it over the percept's `age`.
fn track(belief: &mut Belief, Prediction { before, now }: Prediction<'_>, age: f32, interval: f32) {
    let between = (belief.perceived_at - before.perceived_at) as f32;
    if !(1e-6..=TRACKING_SECONDS).contains(&between) {
        return;
    }
    belief.velocity = if before.is_tracked {
        let velocity = Vec3::from(now.velocity);
        let miss = belief.position + velocity * age - Vec3::from(now.position);
        velocity + VELOCITY_GAIN * miss / between.max(interval)
    } else {
        (belief.perceived_position - before.perceived_position) / between
    };
    belief.position += belief.velocity * age;
    belief.is_tracked = true;
    if age < interval {
        belief.uncertainty = 0.0;
    }
}
