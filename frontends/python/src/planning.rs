//! Planners, and pools of models.

use crate::boundary::{Result, settings};
use crate::image::{Image, actions};
use crate::playouts::Imagination;
use crate::things::ModelFields;
use mindseye::Invalid;
use mindseye::imagination::{self, Candidate, Experience, MentalImage, Method, Search, Tuning};
use mindseye_types::check;
use numpy::{PyArray1, PyReadonlyArrayDyn as Array};
use pyo3::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct SearchFields {
    method: Method,
    playouts: usize,
    actions: usize,
    rounds: usize,
    seed: u64,
}

#[pyclass]
pub struct Planner(imagination::Planner);

type Column<'py> = Bound<'py, PyArray1<f32>>;

#[pymethods]
impl Planner {
    #[new]
    fn new(search: &str, tuning: &str) -> Result<Self> {
        let fields: SearchFields = settings("", search)?;
        let mut search = Search::new(fields.playouts, fields.actions);
        search.method = fields.method;
        search.rounds = fields.rounds;
        Ok(Self(imagination::Planner::new(search, settings::<Tuning>("", tuning)?, fields.seed)?))
    }

    /// The controls, shaped (starts, actions, 3), and the losses.
    fn plan<'py>(
        &mut self,
        py: Python<'py>,
        imagination: &Imagination,
        image: &Image,
        done: usize,
    ) -> Result<(Column<'py>, Column<'py>)> {
        let imagination = imagination.0.get()?;
        let plans = py.detach(|| self.0.plan(imagination, &image.batch, done))?;
        let controls = plans.iter().flat_map(|plan| &plan.actions).flat_map(|action| action.controls());
        Ok((PyArray1::from_iter(py, controls), PyArray1::from_iter(py, plans.iter().map(|plan| plan.loss))))
    }

    fn forget(&mut self, start: usize) {
        self.0.forget(start);
    }
}

#[derive(Deserialize)]
struct CandidateFields {
    name: String,
    of: String,
    model: ModelFields,
    heeds: String,
}

#[pyclass]
pub struct Pool {
    pool: imagination::Pool,
    candidates: usize,
    experience: Experience,
    /// As it stood at the last observation.
    before: MentalImage,
}

/// A pool follows one world.
fn only_start(image: &Image) -> std::result::Result<MentalImage, Invalid> {
    let starts = image.batch.starts();
    check::that(starts == 1, "image", format_args!("has {starts} starts, and a pool watches one"))?;
    Ok(image.batch.image(0).expect("there is a start"))
}

impl Pool {
    fn assign(&mut self, image: &mut Image) -> Result<()> {
        self.pool.assign(&self.experience, &mut self.before);
        Ok(image.batch.set_models(self.before.clone())?)
    }
}

#[pymethods]
impl Pool {
    #[new]
    fn new(image: &mut Image, candidates: &str, memory_seconds: f32) -> Result<Self> {
        let build = |fields: &CandidateFields| {
            let mut candidate = Candidate::new(image.labels.get("of", &fields.of)?, fields.model.model()?);
            candidate.heeds = image.labels.get("heeds", &fields.heeds)?;
            Ok::<_, Invalid>(candidate)
        };
        let mut built = Vec::new();
        for fields in settings::<Vec<CandidateFields>>("candidates", candidates)? {
            built.push(build(&fields).map_err(|error| error.within(format_args!("candidates[{:?}]", fields.name)))?);
        }
        let mut pool = Self {
            candidates: built.len(),
            pool: imagination::Pool::new(built, memory_seconds)?,
            experience: Experience::default(),
            before: only_start(image)?,
        };
        pool.assign(image)?;
        Ok(pool)
    }

    fn observe(&mut self, image: &mut Image, controls: Array<'_, f32>) -> Result<()> {
        let after = only_start(image)?;
        self.pool.observe(
            &mut self.experience,
            &self.before,
            &actions("controls", &controls)?,
            image.timing,
            &after,
        )?;
        self.before = after;
        self.assign(image)
    }

    /// By thing.
    fn choices(&self) -> Vec<Option<usize>> {
        self.before.things.iter().map(|thing| self.pool.choice(&self.experience, thing)).collect()
    }

    /// By thing and candidate.
    fn deviations(&self) -> Vec<f32> {
        let of = |id: u32| {
            (0..self.candidates).map(move |candidate| self.experience.deviation(id, candidate).unwrap_or(f32::NAN))
        };
        self.before.things.iter().flat_map(|thing| of(thing.id)).collect()
    }
}
