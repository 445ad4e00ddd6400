//! An image and action sequences in; outcomes out.

use crate::{Device, Outcome, rows, rows_mut, settings};
use mindseye::imagination::{
    self, Action, Condition, Flocking, Gait, Goal, Groups, Material, MentalImage, Model, Playouts, Pursuit, Thing,
    Timing, Turn, Verdict,
};
use mindseye::perception::World;
use mindseye_shaders::process::Bound;
use numpy::{PyReadonlyArrayDyn as Array, PyReadwriteArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use serde::Deserialize;

const AVOIDED: Groups = Groups::numbered(0).unwrap();

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ModelFields {
    Fixed {},
    ConstantVelocity {},
    Boid(Flocking),
    Pursuit(Pursuit),
    Actor(Gait),
    Rigid(Material),
}

#[derive(Deserialize)]
struct ThingFields {
    /// As in a frame file.
    entity: serde_json::Value,
    model: ModelFields,
    sought: bool,
    avoided: bool,
}

#[derive(Deserialize)]
struct Rules {
    within: f32,
    clearance: f32,
    effort: f32,
    gravity: f32,
    step_seconds: f32,
    steps_per_action: u32,
}

impl ThingFields {
    fn thing(self) -> Result<Thing, mindseye::Invalid> {
        let entity = mindseye_world::read_entity(&self.entity.to_string(), None, &mut World::new())?;
        let model = match self.model {
            ModelFields::Fixed {} => Model::Fixed,
            ModelFields::ConstantVelocity {} => Model::Drift,
            ModelFields::Boid(flocking) => Model::Boid(flocking),
            ModelFields::Pursuit(pursuit) => Model::Pursuit(pursuit),
            ModelFields::Actor(gait) => Model::Actor(gait),
            ModelFields::Rigid(material) => Model::Rigid(material),
        };
        let thing = Thing::new(entity.id, entity.shape, model)
            .at(entity.position)
            .turned(entity.rotation)
            .moving(entity.velocity);
        let labels = [(self.sought, Groups::SOUGHT), (self.avoided, AVOIDED)];
        Ok(labels.into_iter().filter(|(has, _)| *has).fold(thing, |thing, (_, label)| thing.labelled(label)))
    }
}

#[pyclass(frozen)]
pub struct Imagination(Bound<imagination::Imagination>);

#[pymethods]
impl Imagination {
    #[new]
    fn new(device: &Device) -> Outcome<Self> {
        Ok(Self(Bound::new(imagination::Imagination::new(device.0.get()?))))
    }

    /// `actions` are shaped (playouts, actions, 3), and `trajectories` (playouts, actions + 1, things, 3). A row of `outcomes` is
    /// the score, the verdict, the id reached, the seconds, the closest, the cost and the position.
    #[expect(clippy::too_many_arguments, reason = "they are those of the method in Python")]
    fn play(
        &self,
        py: Python<'_>,
        things: &str,
        rules: &str,
        tier: &str,
        actions: Array<'_, i8>,
        mut outcomes: Option<PyReadwriteArrayDyn<'_, f64>>,
        mut trajectories: Option<PyReadwriteArrayDyn<'_, f32>>,
    ) -> Outcome<()> {
        let (things, rules): (Vec<ThingFields>, Rules) = (settings("things", things)?, settings("play", rules)?);
        let thing = |(index, own): (usize, ThingFields)| {
            own.thing().map_err(|error| error.within(format_args!("things[{index}]")))
        };
        let mut image = MentalImage::new(things.into_iter().enumerate().map(thing).collect::<Result<_, _>>()?);
        image.gravity = rules.gravity;
        let goal = Goal::reach(rules.within).effort(rules.effort).unless(Condition::near(
            AVOIDED,
            Groups::ACTOR,
            rules.clearance,
        ));
        let action = |[run, turn, jump]: &[i8; 3]| {
            Action::new(*run != 0, [Turn::Right, Turn::Straight, Turn::Left][(turn.signum() + 1) as usize], *jump != 0)
        };
        let (all, length): (Vec<Action>, _) =
            (rows(&actions)?.iter().map(action).collect(), actions.shape().get(1).map_or(1, |length| *length.max(&1)));
        let (timing, frame) = (Timing::new(rules.step_seconds, rules.steps_per_action), image.things.len());
        let playouts = Playouts::new(image, goal, timing, &all.chunks(length).collect::<Vec<_>>())?;
        let playouts = [if trajectories.is_some() { playouts.traced(rules.steps_per_action)? } else { playouts }];
        let imagination = self.0.get()?;
        let found = py.detach(|| match tier {
            "sketch" => imagination.sketch(&playouts),
            "physics" => imagination.physics(&playouts),
            _ => imagination.play(&playouts),
        })?;
        for (row, it) in rows_mut(&mut outcomes)?.iter_mut().zip(&found[0]) {
            let verdict =
                [Verdict::Met, Verdict::Unmet, Verdict::Failed].iter().position(|own| *own == it.verdict).unwrap_or(3);
            let [score, seconds, closest, cost, x, y, z] =
                [it.score(), it.seconds, it.closest, it.cost, it.position[0], it.position[1], it.position[2]]
                    .map(f64::from);
            *row = [score, verdict as f64, it.reached.unwrap_or(0).into(), seconds, closest, cost, x, y, z];
        }
        for (room, it) in rows_mut::<_, [f32; 3]>(&mut trajectories)?.chunks_mut((length + 1) * frame).zip(&found[0]) {
            room.iter_mut()
                .zip(it.trajectory.iter().flat_map(|it| it.frames()).flatten())
                .for_each(|(place, position)| *place = *position);
        }
        Ok(())
    }
}
