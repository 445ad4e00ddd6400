//! An image and action sequences in; outcomes out.

use crate::boundary::{Result, rows, rows_mut, settings};
use crate::device::Device;
use mindseye::imagination::{
    self, Action, Condition, Flocking, Gait, Goal, Groups, Material, MentalImage, Model, Outcome, Playouts, Pursuit,
    Thing, Timing, Turn, Verdict,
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
    fn thing(self) -> std::result::Result<Thing, mindseye::Invalid> {
        let entity = mindseye_world::read_entity(&self.entity.to_string(), None, &mut World::new())?;
        let model = match self.model {
            ModelFields::Fixed {} => Model::Fixed,
            ModelFields::ConstantVelocity {} => Model::Drift,
            ModelFields::Boid(flocking) => Model::Boid(flocking),
            ModelFields::Pursuit(pursuit) => Model::Pursuit(pursuit),
            ModelFields::Actor(gait) => Model::Actor(gait),
            ModelFields::Rigid(material) => Model::Rigid(material),
        };
        let mut thing = Thing::new(entity.id, entity.shape, model)
            .at(entity.position)
            .turned(entity.rotation)
            .moving(entity.velocity);
        if self.sought {
            thing = thing.sought();
        }
        if self.avoided {
            thing = thing.labelled(AVOIDED);
        }
        Ok(thing)
    }
}

impl Rules {
    fn playouts(&self, things: Vec<ThingFields>, sequences: &[&[Action]]) -> Result<Playouts> {
        let mut image = MentalImage::new(Vec::new());
        image.gravity = self.gravity;
        for (index, fields) in things.into_iter().enumerate() {
            image.things.push(fields.thing().map_err(|error| error.within(format_args!("things[{index}]")))?);
        }
        let too_near = Condition::near(AVOIDED, Groups::ACTOR, self.clearance);
        let goal = Goal::reach(self.within).effort(self.effort).unless(too_near);
        Ok(Playouts::new(image, goal, Timing::new(self.step_seconds, self.steps_per_action), sequences)?)
    }
}

fn action(&[run, turn, jump]: &[i8; 3]) -> Action {
    let turn = match turn {
        ..0 => Turn::Right,
        0 => Turn::Straight,
        1.. => Turn::Left,
    };
    Action::new(run != 0, turn, jump != 0)
}

/// The score, the verdict's place in `_playouts.py`, the id reached, the seconds, the closest, the cost and the position.
fn as_row(outcome: &Outcome) -> [f64; 9] {
    let verdict = match outcome.verdict {
        Verdict::Met => 0.0,
        Verdict::Unmet => 1.0,
        Verdict::Failed => 2.0,
        _ => 3.0,
    };
    let reached = outcome.reached.unwrap_or(0).into();
    let [x, y, z] = outcome.position.map(f64::from);
    [
        outcome.score().into(),
        verdict,
        reached,
        outcome.seconds.into(),
        outcome.closest.into(),
        outcome.cost.into(),
        x,
        y,
        z,
    ]
}

#[pyclass(frozen)]
pub struct Imagination(Bound<imagination::Imagination>);

#[pymethods]
impl Imagination {
    #[new]
    fn new(device: &Device) -> Result<Self> {
        Ok(Self(Bound::new(imagination::Imagination::new(device.0.get()?))))
    }

    /// `actions` are shaped (playouts, actions, 3), and `trajectories` (playouts, actions + 1, things, 3).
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
    ) -> Result<()> {
        let things: Vec<ThingFields> = settings("things", things)?;
        let rules: Rules = settings("play", rules)?;
        let thing_count = things.len();
        let length = actions.shape().get(1).map_or(1, |length| *length.max(&1));
        let actions: Vec<Action> = rows(&actions)?.iter().map(action).collect();
        let mut playouts = rules.playouts(things, &actions.chunks(length).collect::<Vec<_>>())?;
        if trajectories.is_some() {
            playouts = playouts.traced(rules.steps_per_action)?;
        }

        let imagination = self.0.get()?;
        let found = py.detach(|| match tier {
            "sketch" => imagination.sketch(&[playouts]),
            "physics" => imagination.physics(&[playouts]),
            _ => imagination.play(&[playouts]),
        })?;

        for (row, outcome) in rows_mut(&mut outcomes)?.iter_mut().zip(&found[0]) {
            *row = as_row(outcome);
        }
        let rooms = rows_mut::<_, [f32; 3]>(&mut trajectories)?.chunks_mut((length + 1) * thing_count);
        for (room, outcome) in rooms.zip(&found[0]) {
            let Some(trajectory) = &outcome.trajectory else { continue };
            for (slot, position) in room.iter_mut().zip(trajectory.frames().flatten()) {
                *slot = *position;
            }
        }
        Ok(())
    }
}
