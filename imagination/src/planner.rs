//! Model-predictive control: a search at every step, which starts from the last one's plan.

use crate::batch::Batch;
use crate::error::Error;
use crate::imagination::Imagination;
use crate::search::{self, Inquiry, Method, Search, Tuning};
use mindseye_motion::Action;
use mindseye_types::{Invalid, Purpose, Stream, check};

/// The best controls that were found from one start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// As many as the search has.
    pub actions: Vec<Action>,
    /// Its costs. An aim adds the seconds taken and the metres by which it was missed, and a failure 1 to 2 million. Over
    /// sampled worlds it is the mean that the [`Risk`](crate::Risk) asks for.
    pub loss: f32,
}

/// Searches for continuous controls from each start of a [`Batch`], and keeps each start's plan for the next search.
#[derive(Clone, Debug)]
pub struct Planner {
    search: Search,
    tuning: Tuning,
    seed: u64,
    searches_done: u64,
    /// By start.
    plans: Vec<Plan>,
}

impl Planner {
    /// The search's method is cross-entropy or MPPI. Its `shortest` and `confirm` are not used.
    pub fn new(search: Search, tuning: Tuning, seed: u64) -> Result<Self, Invalid> {
        search.validate()?;
        tuning.validate()?;
        let is_continuous = matches!(search.method, Method::CrossEntropy | Method::Mppi);
        check::that(is_continuous, "method", "must be `cross_entropy` or `mppi`")?;
        Ok(Self { search, tuning, seed, searches_done: 0, plans: Vec::new() })
    }

    /// A plan for each start. `done` is how many actions of the last plans have been carried out since.
    pub fn plan(&mut self, imagination: &Imagination, batch: &Batch, done: usize) -> Result<&[Plan], Error> {
        let mut inquiries = Vec::with_capacity(batch.starts());
        for (start, situation) in batch.situations.iter().enumerate() {
            let last_plan = self.plans.get(start).map_or(&[][..], |plan| &plan.actions);
            let (carried_out, rest) = last_plan.split_at(done.min(last_plan.len()));
            let mut situation = situation.clone();
            situation.last_action = situation.last_action.or(carried_out.last().copied());
            let mut random = Stream::new(self.seed, start as u64, self.searches_done, Purpose::Imagine);
            inquiries.push(Inquiry::new(&batch.premise, situation, &self.search, &self.tuning, rest, 0, &mut random)?);
        }
        let tiers = &imagination.tiers;
        let route = tiers.quickest_route(batch.tier, inquiries.iter().map(Inquiry::sketching_time).sum());
        search::run(tiers, &mut inquiries.iter_mut().collect::<Vec<_>>(), route)?;
        self.searches_done += 1;
        self.plans =
            inquiries.into_iter().map(|inquiry| Plan { loss: inquiry.loss(), actions: inquiry.best }).collect();
        Ok(&self.plans)
    }

    /// Drops the plan of a start whose episode has begun anew.
    pub fn forget(&mut self, start: usize) {
        if let Some(plan) = self.plans.get_mut(start) {
            plan.actions.clear();
        }
    }
}
