//! Agents that act by playouts. Thinking takes simulated time: the world goes on, and a tick waits for a late answer.

use crate::Error;
use crate::bodies::Columns;
use crate::scenario::{Body, Quest, Scenario};
use crate::simulation::is_turn;
use mindseye_imagination::{Action, Goal, Imagination, MentalImage, Model, Pending, Question, Timing};
use mindseye_perception::Device;
use mindseye_types::{Movement, Purpose, Stream};
use serde::Serialize;
use std::collections::{BTreeMap, VecDeque};

#[derive(Serialize)]
struct Planner {
    row: usize,
    /// The actions from the current one on.
    plan: VecDeque<Action>,
    /// The tick at which its answer is due, and what it asked, without the seed.
    asked: Option<(u64, Question)>,
}

#[derive(Serialize)]
pub struct Planning {
    planners: Vec<Planner>,
    #[serde(skip)]
    imagination: Imagination,
    /// The tick at which each batch is due, and its planners.
    #[serde(skip)]
    batches: Vec<(u64, Vec<usize>, Pending)>,
    /// All sequences tried so far.
    #[serde(skip)]
    pub playouts: u64,
    /// The things that images had no room for, over all images.
    #[serde(skip)]
    pub left_out: u64,
}

impl Planning {
    pub fn new(scenario: &Scenario, state: &Columns, device: &Device) -> Self {
        let rows = (0..state.kinds.len()).filter(|row| !state.kind(scenario, *row).quests.is_empty());
        let planners = rows.map(|row| Planner { row, plan: VecDeque::new(), asked: None }).collect();
        Self { planners, imagination: Imagination::new(device), batches: Vec::new(), playouts: 0, left_out: 0 }
    }

    /// Takes the answers that are due, gives each pursuer its next action, and asks the next questions.
    pub fn advance(&mut self, scenario: &Scenario, state: &mut Columns, seed: u64, tick: u64) -> Result<(), Error> {
        let imagining = |row: usize| state.kind(scenario, row).imagining;
        for planner in
            self.planners.iter_mut().filter(|planner| is_turn(planner.row, imagining(planner.row).every, tick))
        {
            planner.plan.pop_front();
        }
        for (_, members, pending) in self.batches.extract_if(.., |(due, ..)| *due == tick) {
            for (member, answer) in members.into_iter().zip(pending.wait()?) {
                let planner = &mut self.planners[member];
                if let Some((_, question)) = planner.asked.take() {
                    planner.plan = answer.actions.into_iter().skip(question.committed).collect();
                }
            }
        }

        let mut asking: BTreeMap<u64, (Vec<usize>, Vec<Question>)> = BTreeMap::new();
        for (index, planner) in self.planners.iter_mut().enumerate() {
            let (row, kind) = (planner.row, state.kind(scenario, planner.row));
            let Movement::Imagine { quest } = state.orders[row].movement else {
                planner.plan.clear();
                continue;
            };
            let (quest, imagining) = (&kind.quests[usize::from(quest)], kind.imagining);
            state.orders[row].action = planner.plan.front().copied().unwrap_or(Action::REST);
            if planner.asked.is_none() && is_turn(row, imagining.every, tick) {
                let (image, left_out) = image_of(scenario, state, row, quest, imagining.nearest);
                let timing = Timing::new(scenario.rate.seconds(1) as f32, imagining.every as u32);
                let mut question = Question::new(image, Goal::reach(quest.within), timing, imagining.search, 0);
                (question.current, question.committed) = (planner.plan.iter().copied().collect(), imagining.latency);
                let due = tick + imagining.latency as u64 * imagining.every;
                planner.asked = Some((due, question.clone()));
                question.seed = Stream::new(seed, row as u64, tick, Purpose::Imagine).bits();
                let (members, questions) = asking.entry(due).or_default();
                members.push(index);
                questions.push(question);
                self.playouts += imagining.search.playouts as u64;
                self.left_out += left_out as u64;
            }
        }
        for (due, (members, questions)) in asking {
            self.batches.push((due, members, self.imagination.ask(questions)?));
        }
        Ok(())
    }
}

/// The true world as an agent imagines it: itself and the `nearest` other things; and how many that leaves out.
fn image_of(scenario: &Scenario, state: &Columns, own: usize, quest: &Quest, nearest: usize) -> (MentalImage, usize) {
    let kind_of = |row: usize| state.kind(scenario, row);
    let is_sought = |row: usize| quest.what[state.kinds[row].index()];
    let is_solid = |row: usize| kind_of(row).look.as_ref().is_some_and(|look| look.solid);
    let gap =
        |row: usize| Some((state.solid(&scenario.kinds, row)?.contact(state.positions[own].into()).distance, row));
    let others =
        (0..state.kinds.len()).filter(|row| *row != own && state.present[*row] && (is_solid(*row) || is_sought(*row)));
    let mut others: Vec<(f32, usize)> = others.filter_map(gap).collect();
    let left_out = others.len().saturating_sub(nearest);
    others.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    others.truncate(nearest);
    others.sort_unstable_by_key(|(_, row)| *row);

    let model = |row: usize| match &kind_of(row).body {
        Body::Rigid(Some(gait)) if row == own => Model::Actor(*gait),
        Body::Fixed if is_solid(row) => Model::Fixed,
        Body::Rigid(None) => Model::Rigid,
        Body::Flyer(flocking, flees) => {
            let mut flocking = *flocking;
            flocking.view_distance *= f32::from(flees[state.kinds[own].index()]);
            Model::Boid(flocking)
        }
        // It cannot know another agent's mind.
        Body::Fixed | Body::Walker(_) | Body::Rigid(Some(_)) => Model::Drift,
    };
    let thing = |row: usize| {
        let thing = state.thing(scenario, row, model(row));
        if row != own && is_sought(row) { thing.sought() } else { thing }
    };
    let mut image =
        MentalImage::new([own].into_iter().chain(others.into_iter().map(|(_, row)| row)).map(thing).collect());
    image.gravity = scenario.gravity;
    (image, left_out)
}
