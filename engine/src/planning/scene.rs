//! What an agent takes the world to be: the truth, or its beliefs.

use super::nearby::Nearby;
use crate::bodies::{Columns, id_of, row_of};
use crate::scenario::{Body, Imagining, Scenario};
use glam::{Quat, Vec3};
use mindseye_imagination::{MentalImage, Model, Thing};
use mindseye_mind::{Mind, Thought};
use mindseye_motion::{MAX_SPEED, Solid};
use mindseye_types::{Senses, Shape};
use serde::{Deserialize, Serialize};

/// Two percepts that are further apart than this give no velocity.
const TRACKING_SECONDS: f32 = 2.0;
/// The share of a prediction's miss that corrects the velocity. Positions from depth are too rough for all of it.
const VELOCITY_GAIN: f32 = 0.6;
/// How far behind the visible surface of a ball its centre lies on average, in radii.
const BEHIND_SURFACE: f32 = 2.0 / 3.0;

/// One thing as an agent has it in mind.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Figure {
    pub row: usize,
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    angular_velocity: Vec3,
    pub uncertainty: f32,
    /// When and where it was last perceived, and whether it had been just before, so that its velocity is known.
    perceived: (f64, Vec3),
    is_tracked: bool,
}

impl Figure {
    pub fn truly(state: &Columns, row: usize) -> Self {
        Self {
            row,
            position: state.positions[row],
            rotation: state.rotations[row],
            velocity: state.velocities[row],
            angular_velocity: state.angular_velocities[row],
            uncertainty: 0.0,
            perceived: (0.0, Vec3::ZERO),
            is_tracked: true,
        }
    }

    /// A shape that bodies cannot touch is imagined as a point.
    pub fn thing(&self, scenario: &Scenario, state: &Columns, model: Model) -> Thing {
        let shape = Some(state.shape(scenario, self.row))
            .filter(|shape| Solid::new(*shape, Vec3::ZERO, Quat::IDENTITY).is_some());
        let model = if shape == Some(Shape::Plane) { Model::Fixed } else { model };
        let mut thing = Thing::new(id_of(self.row), shape.unwrap_or(Shape::Sphere { radius: 0.1 }), model);
        (thing.angular_velocity, thing.uncertainty) = (self.angular_velocity.into(), self.uncertainty);
        thing
            .at(self.position.into())
            .turned(self.rotation.into())
            .moving(self.velocity.clamp_length_max(MAX_SPEED).into())
    }
}

/// The agent first, and then other things in the order of their rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scene {
    pub figures: Vec<Figure>,
    /// The things that it had no room for.
    pub left_out: usize,
}

/// What a scene is made from.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub scenario: &'a Scenario,
    pub state: &'a Columns,
    pub nearby: &'a Nearby,
    pub agent: usize,
    pub time: f64,
}

impl Setting<'_> {
    fn imagining(&self) -> &Imagining {
        &self.state.kind(self.scenario, self.agent).imagining
    }

    fn scene(&self, mut others: Vec<Figure>, left_out: usize) -> Scene {
        others.sort_unstable_by_key(|figure| figure.row);
        others.insert(0, Figure::truly(self.state, self.agent));
        Scene { figures: others, left_out }
    }

    /// The nearest things of the kinds that matter and that `accept` takes, as they truly are.
    fn nearest(&self, accept: impl Fn(usize) -> bool) -> [(Vec<Figure>, usize); 2] {
        let imagining = self.imagining();
        let wanted = |kind: usize| imagining.likenesses[kind].matters && accept(kind);
        self.nearby.0.each_ref().map(|layer| {
            let (rows, left_out) = layer.nearest((self.scenario, self.state), self.agent, imagining.nearest, wanted);
            (rows.into_iter().map(|row| Figure::truly(self.state, row)).collect(), left_out)
        })
    }

    pub fn truth(&self) -> Scene {
        let [(fixed, fixed_left_out), (moving, left_out)] = self.nearest(|_| true);
        self.scene([fixed, moving].concat(), fixed_left_out + left_out)
    }

    /// What the three stores of a mind hold, and the scenery, which is never a sighting but is there to be stood on.
    /// `carried` is the `last` scene, played forward to now.
    pub fn beliefs(&self, mind: &Mind, last: &Scene, carried: Option<&MentalImage>) -> Scene {
        let (scenario, state, imagining) = (self.scenario, self.state, self.imagining());
        let is_scenery = |kind: usize| scenario.kinds[kind].look.as_ref().is_some_and(|look| look.entity.scenery);
        let remembered = mind.memory().objects().map(|(thought, _)| thought);
        let mut thoughts: Vec<&Thought> =
            mind.sensory_store().iter().chain(mind.working_memory()).chain(remembered).collect();
        thoughts.retain(|Thought { percept, .. }| {
            let kind = percept.kind.index();
            imagining.likenesses[kind].matters && !is_scenery(kind) && percept.source != id_of(self.agent)
        });
        thoughts.sort_by(|a, b| a.percept.source.cmp(&b.percept.source).then(b.time.total_cmp(&a.time)));
        thoughts.dedup_by_key(|thought| thought.percept.source);

        let mut sorts = self.nearest(is_scenery);
        for thought in thoughts {
            let (id, row) = (thought.percept.source, row_of(thought.percept.source));
            let earlier =
                last.figures.iter().find(|figure| figure.row == row).zip(carried.and_then(|image| image.thing(id)));
            let figure = self.believe(thought, earlier);
            let sort = usize::from(!matches!(state.kind(scenario, row).body, Body::Fixed));
            sorts[sort].0.extend((figure.uncertainty <= imagining.most_uncertainty).then_some(figure));
        }
        let gap = |figure: &Figure| {
            let (solid, here) = (
                Solid::new(state.shape(scenario, figure.row), figure.position, figure.rotation),
                state.positions[self.agent],
            );
            solid.map_or(figure.position.distance(here), |solid| solid.contact(here.into()).distance)
        };
        for (figures, left_out) in &mut sorts {
            figures.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
            *left_out += figures.len().saturating_sub(imagining.nearest);
            figures.truncate(imagining.nearest);
        }
        let [(fixed, fixed_left_out), (moving, left_out)] = sorts;
        self.scene([fixed, moving].concat(), fixed_left_out + left_out)
    }

    /// Joins the last percept of a thing with what its model made of the one before.
    fn believe(&self, Thought { percept, time }: &Thought, earlier: Option<(&Figure, &Thing)>) -> Figure {
        let (row, imagining) = (row_of(percept.source), self.imagining());
        let (kind, age) = (self.state.kind(self.scenario, row), (self.time - time).max(0.0) as f32);
        let interval = self.scenario.rate.seconds(imagining.every * imagining.latency as u64) as f32;
        let mut figure = Figure {
            row,
            position: percept.position,
            rotation: Quat::from_rotation_y(percept.heading),
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            uncertainty: imagining.uncertainty * age.max(interval),
            perceived: (*time, percept.position),
            is_tracked: false,
        };
        if matches!(kind.body, Body::Fixed) {
            return Figure { rotation: self.state.rotations[row], uncertainty: 0.0, ..figure };
        }
        if let Some((before, now)) = earlier.filter(|(before, _)| before.perceived == figure.perceived) {
            let (position, rotation) = (now.position.into(), Quat::from_array(now.rotation));
            let (velocity, angular_velocity) = (now.velocity.into(), now.angular_velocity.into());
            return Figure { position, rotation, velocity, angular_velocity, is_tracked: before.is_tracked, ..figure };
        }
        if !kind.is_agent() && age < interval && percept.senses.any_of(Senses::SIGHT | Senses::OTHER) {
            figure.rotation = self.state.rotations[row];
        } else if percept.senses.any_of(Senses::SIGHT) {
            let away = (percept.position - self.state.positions[self.agent]).normalize_or_zero();
            figure.position += away * BEHIND_SURFACE * kind.half_size().map_or(0.0, |half| half.min_element());
        }
        let since = |before: &Figure| (time - before.perceived.0) as f32;
        if let Some((before, now)) = earlier.filter(|(before, _)| (1e-6..=TRACKING_SECONDS).contains(&since(before))) {
            let (expected, velocity) = (Vec3::from(now.position), Vec3::from(now.velocity));
            figure.velocity = match before.is_tracked {
                true => {
                    velocity
                        + VELOCITY_GAIN * (figure.position + velocity * age - expected) / since(before).max(interval)
                }
                false => (percept.position - before.perceived.1) / since(before),
            };
            figure.position += figure.velocity * age;
            (figure.is_tracked, figure.uncertainty) = (true, if age < interval { 0.0 } else { figure.uncertainty });
        }
        figure
    }
}

impl Scene {
    /// The mental image, in which each thing has its kind's own model.
    pub fn image(&self, scenario: &Scenario, state: &Columns) -> MentalImage {
        let own = state.kind(scenario, self.figures[0].row);
        let thing = |(index, figure): (usize, &Figure)| {
            let likeness = &own.imagining.likenesses[state.kinds[figure.row].index()];
            let model = match own.body {
                Body::Rigid(Some(gait)) if index == 0 => Model::Actor(gait),
                _ => likeness.model.clone(),
            };
            figure.thing(scenario, state, model).labelled(likeness.groups).heeding(likeness.heeds)
        };
        let mut image = MentalImage::new(self.figures.iter().enumerate().map(thing).collect());
        image.gravity = scenario.gravity;
        image
    }
}
