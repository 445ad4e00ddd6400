//! A compiled image, and what its playouts came to.

use crate::boundary::{Result, rows, rows_mut, settings};
use crate::outcomes::write_outcomes;
use crate::things::{AVOIDED, Labels, read_image};
use mindseye::Invalid;
use mindseye::imagination::{self, Action, Batch, Condition, Cost, Drive, Goal, Groups, Model, Tier, Timing};
use mindseye_scenario::CostFields;
use mindseye_types::check;
use numpy::{PyArray1, PyReadonlyArrayDyn as Array, PyReadwriteArrayDyn};
use pyo3::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Rules {
    running: Vec<CostFields>,
    terminal: Vec<CostFields>,
    within: Option<f32>,
    clearance: f32,
    gravity: f32,
    step_seconds: f32,
    steps_per_action: u32,
    tier: Tier,
}

impl Rules {
    fn goal(&self, labels: &Labels, has_avoided: bool) -> std::result::Result<Goal, Invalid> {
        check::not_negative("within", self.within.unwrap_or(0.0))?;
        check::not_negative("clearance", self.clearance)?;
        let mut goal = self.within.map_or_else(Goal::aimless, Goal::reach);
        if has_avoided {
            goal = goal.unless(Condition::near(AVOIDED, Groups::ACTOR, self.clearance).between_surfaces());
        }
        let lists = [
            ("running", &self.running, Goal::running as fn(Goal, Cost, f32) -> Goal),
            ("terminal", &self.terminal, Goal::terminal),
        ];
        for (key, costs, add) in lists {
            for (index, fields) in costs.iter().enumerate() {
                let built = fields.clone().build(|field, name| labels.get(field, name));
                let (cost, weight) = built.map_err(|error| error.within(format_args!("{key}[{index}]")))?;
                goal = add(goal, cost, weight);
            }
        }
        Ok(goal)
    }
}

#[pyclass]
pub struct Image {
    pub batch: Batch,
    pub labels: Labels,
    pub timing: Timing,
    pub steps_per_action: u32,
    /// The controls that its actor has.
    #[pyo3(get)]
    width: usize,
}

pub fn actions(name: &str, controls: &Array<'_, f32>) -> Result<Vec<Action>> {
    let action = |row: &[f32; 3]| Action::from_controls(*row).map_err(|error| check::renamed(error, name.into()));
    Ok(rows(controls)?.iter().map(action).collect::<std::result::Result<_, _>>()?)
}

#[pymethods]
impl Image {
    #[new]
    fn new(things: &str, rules: &str) -> Result<Self> {
        let rules: Rules = settings("", rules)?;
        let (image, labels) = read_image(things, rules.gravity)?;
        let goal = rules.goal(&labels, image.things.iter().any(|thing| thing.groups.any_of(AVOIDED)))?;
        let has_third =
            |model: &Model| matches!(model, Model::Actor(gait) if matches!(gait.drive, Drive::Walker | Drive::Flyer));
        let width = 2 + usize::from(image.things.iter().any(|thing| has_third(&thing.model)));
        let timing = Timing::new(rules.step_seconds, rules.steps_per_action);
        let mut batch = Batch::new(image, goal, timing)?;
        batch.set_tier(rules.tier);
        Ok(Self { batch, labels, timing, steps_per_action: rules.steps_per_action, width })
    }

    #[getter]
    fn starts(&self) -> usize {
        self.batch.starts()
    }

    /// It changes all that is given, or nothing.
    #[expect(clippy::too_many_arguments, reason = "they are those of the method in Python")]
    fn update(
        &mut self,
        starts: usize,
        positions: Option<Array<'_, f32>>,
        rotations: Option<Array<'_, f32>>,
        velocities: Option<Array<'_, f32>>,
        angular_velocities: Option<Array<'_, f32>>,
        uncertainties: Option<Array<'_, f32>>,
        last_controls: Option<Array<'_, f32>>,
    ) -> Result<()> {
        let mut batch = self.batch.clone();
        batch.set_starts(starts)?;
        if let Some(positions) = &positions {
            batch.set_positions(rows(positions)?)?;
        }
        if let Some(rotations) = &rotations {
            batch.set_rotations(rows(rotations)?)?;
        }
        if let Some(velocities) = &velocities {
            batch.set_velocities(rows(velocities)?)?;
        }
        if let Some(angular_velocities) = &angular_velocities {
            batch.set_angular_velocities(rows(angular_velocities)?)?;
        }
        if let Some(uncertainties) = &uncertainties {
            batch.set_uncertainties(rows(uncertainties)?)?;
        }
        let last_actions = match &last_controls {
            Some(controls) => actions("last_controls", controls)?.into_iter().map(Some).collect(),
            None => vec![None],
        };
        batch.set_last_actions(&last_actions)?;
        self.batch = batch;
        Ok(())
    }
}

#[pyclass(frozen)]
pub struct Rollouts(pub imagination::Rollouts);

impl Rollouts {
    /// The start and the number of each playout.
    fn all(&self) -> impl Iterator<Item = (usize, usize)> {
        let [starts, playouts] = self.0.shape();
        (0..starts).flat_map(move |start| (0..playouts).map(move |playout| (start, playout)))
    }
}

#[pymethods]
impl Rollouts {
    fn costs<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        PyArray1::from_iter(py, self.0.costs())
    }

    /// Fills in arrays as `Imagination.play` does.
    fn outcomes(
        &self,
        mut outcomes: Option<PyReadwriteArrayDyn<'_, f64>>,
        mut trajectories: Option<PyReadwriteArrayDyn<'_, f32>>,
    ) -> Result<()> {
        let found = self.all().map(|(start, playout)| self.0.outcome(start, playout));
        write_outcomes(found, rows_mut(&mut outcomes)?, rows_mut(&mut trajectories)?);
        Ok(())
    }

    /// A row of `states` has a thing's position, rotation, velocity and angular velocity.
    fn finals(
        &self,
        mut states: Option<PyReadwriteArrayDyn<'_, f32>>,
        mut last_controls: Option<PyReadwriteArrayDyn<'_, f32>>,
    ) -> Result<()> {
        let found = self.all().flat_map(|(start, playout)| self.0.final_states(start, playout));
        for (row, state) in rows_mut::<_, [f32; 13]>(&mut states)?.iter_mut().zip(found) {
            row[..3].copy_from_slice(&state.position);
            row[3..7].copy_from_slice(&state.rotation);
            row[7..10].copy_from_slice(&state.velocity);
            row[10..].copy_from_slice(&state.angular_velocity);
        }
        for (row, (start, playout)) in rows_mut(&mut last_controls)?.iter_mut().zip(self.all()) {
            *row = self.0.last_action(start, playout).unwrap_or_default().controls();
        }
        Ok(())
    }
}
