//! An image and action sequences in; outcomes out.

use crate::boundary::{Result, rows, rows_mut, settings};
use crate::device::Device;
use crate::image::{Image, Rollouts};
use crate::outcomes::write_outcomes;
use crate::things::{AVOIDED, read_image};
use mindseye::imagination::{self, Action, Condition, Controls, Goal, Groups, Playouts, Timing, Turn};
use mindseye_shaders::process::Bound;
use numpy::{PyReadonlyArrayDyn as Array, PyReadwriteArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Rules {
    within: f32,
    clearance: f32,
    effort: f32,
    gravity: f32,
    step_seconds: f32,
    steps_per_action: u32,
}

impl Rules {
    fn playouts(&self, things: &str, sequences: &[&[Action]]) -> Result<Playouts> {
        let (image, _) = read_image(things, self.gravity)?;
        let touch = Condition::touching(AVOIDED, Groups::ACTOR);
        let too_near = Condition::near(AVOIDED, Groups::ACTOR, self.clearance);
        let goal = Goal::reach(self.within).effort(self.effort).unless(too_near).unless(touch);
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

#[pyclass(frozen)]
pub struct Imagination(pub Bound<imagination::Imagination>);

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
        let rules: Rules = settings("play", rules)?;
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
        write_outcomes(found.into_iter().flatten(), rows_mut(&mut outcomes)?, rows_mut(&mut trajectories)?);
        Ok(())
    }

    /// `controls` have four axes.
    fn roll_out(
        &self,
        py: Python<'_>,
        image: &mut Image,
        controls: Array<'_, f32>,
        is_traced: bool,
    ) -> Result<Rollouts> {
        let shape = controls.shape().try_into().unwrap_or_default();
        let values = rows(&controls)?;
        let imagination = self.0.get()?;
        image.batch.set_trace_every(is_traced.then_some(image.steps_per_action));
        Ok(Rollouts(py.detach(|| imagination.roll_out(&image.batch, Controls::new(values, shape)?))?))
    }
}
