//! Following a goal chain (Vieira et al., 4.4).

use crate::{Mind, Nature, Situation, Task};
use glam::Vec3Swizzles;
use mindseye_types::{Act, Intent, Movement, Percept, Stream, heading_of};
use serde::{Deserialize, Serialize};

/// An agent that has arrived may be jostled this much further away before it has to walk back.
const ARRIVAL_SLACK: f32 = 0.3;
/// How far a wanderer's heading drifts in a second, in radians either way.
const WANDER_DRIFT: f32 = 0.7;

/// A goal that was completed, and has an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report {
    /// The event's index.
    pub event: u16,
    /// What the goal was about.
    pub target: Option<u32>,
}

/// How far an agent has come along the chain of its current need.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    need: Option<usize>,
    goal: usize,
    target: Option<Percept>,
    /// When the goal began, or when a walk last got nearer.
    since: f64,
    /// The nearest that a walk has got.
    nearest: Option<f32>,
    /// Where a wanderer is heading.
    course: Option<f32>,
}

impl Chain {
    fn start(&mut self, goal: usize, time: f64) {
        (self.goal, self.since, self.nearest) = (goal, time, None);
    }

    fn distance(&self, now: Situation) -> Option<f32> {
        self.target.map(|target| (target.position - now.position).xz().length())
    }

    /// Whether a goal that was completed still is.
    fn holds(&self, task: &Task, now: Situation) -> bool {
        match *task {
            Task::Find { .. } => self.target.is_some(),
            Task::GoTo { within, .. } => self.distance(now).is_some_and(|gap| gap <= within + ARRIVAL_SLACK),
            Task::Flee { distance } => self.distance(now).is_some_and(|gap| gap >= distance),
            Task::Use { .. } | Task::Wander { .. } | Task::Wait { .. } | Task::Pursue { .. } => true,
        }
    }

    fn wander(&mut self, pace: f32, now: Situation, seconds: f32, random: &mut Stream) -> Movement {
        let drift = WANDER_DRIFT * seconds.sqrt();
        let heading = if now.blocked {
            random.angle()
        } else {
            self.course.unwrap_or(now.heading) + random.between(-drift, drift)
        };
        self.course = Some(heading % std::f32::consts::TAU);
        Movement::Go { heading, pace }
    }
}

enum Step {
    Doing(Movement),
    Trying(Act),
    Done,
    GaveUp,
}

impl Mind {
    /// The indices of the need that it is serving and of the goal in that need's chain, and the goal's target.
    pub fn goal(&self) -> Option<(usize, usize, Option<Percept>)> {
        self.chain.need.map(|need| (need, self.chain.goal, self.chain.target))
    }

    pub(crate) fn follow(
        &mut self,
        nature: &Nature,
        need: usize,
        now: Situation,
        seconds: f32,
        random: &mut Stream,
    ) -> (Intent, Option<Report>) {
        let (goals, chain) = (&nature.needs[need].goals, &mut self.chain);
        if chain.need != Some(need) {
            *chain = Chain { need: Some(need), since: now.time, ..Chain::default() };
        }
        if let Some(target) = &mut chain.target {
            *target = self
                .working
                .iter()
                .map(|thought| thought.percept)
                .find(|seen| seen.source == target.source)
                .unwrap_or(*target);
        }
        while chain.goal > 0 && !chain.holds(&goals[chain.goal - 1].task, now) {
            chain.start(chain.goal - 1, now.time);
        }
        // A goal that is done at once hands on within the same thought, but only one event comes of a thought.
        let mut report = None;
        for _ in goals {
            match self.execute(nature, need, now, seconds, random) {
                Step::Doing(movement) => return (Intent { movement, act: None }, report),
                Step::Trying(act) => return (Intent { movement: Movement::Stand, act: Some(act) }, report),
                Step::Done if report.is_some() => break,
                Step::Done => report = self.succeed(nature, self.chain.target.map(|target| target.source)),
                Step::GaveUp => self.fail(),
            }
        }
        (Intent::default(), report)
    }

    fn execute(&mut self, nature: &Nature, need: usize, now: Situation, seconds: f32, random: &mut Stream) -> Step {
        let (goal, chain) = (&nature.needs[need].goals[self.chain.goal], &mut self.chain);
        let lasted = |seconds: f32| now.time - chain.since >= f64::from(seconds) - 1e-6;
        let go = |direction| Step::Doing(Movement::Go { heading: heading_of(direction), pace: goal.pace });
        match (&goal.task, chain.target.zip(chain.distance(now))) {
            (Task::Find { what, recall }, _) => {
                let in_mind = self.working.iter().map(|thought| thought.percept).filter(|seen| what[seen.kind.index()]);
                let gap = |percept: &Percept| percept.position.distance_squared(now.position);
                let remembered =
                    || self.memory.nearest(now.position, |kind| *recall && what[kind.index()]).map(|r| r.percept);
                chain.target = in_mind.min_by(|a, b| gap(a).total_cmp(&gap(b))).or_else(remembered);
                if chain.target.is_some() {
                    Step::Done
                } else {
                    Step::Doing(chain.wander(goal.pace, now, seconds, random))
                }
            }
            (Task::Wander { seconds: duration } | Task::Wait { seconds: duration }, _) if lasted(*duration) => {
                Step::Done
            }
            (Task::Wander { .. }, _) => Step::Doing(chain.wander(goal.pace, now, seconds, random)),
            (Task::Wait { .. }, _) => Step::Doing(Movement::Stand),
            (Task::Pursue { quest }, _) => Step::Doing(Movement::Imagine { quest: *quest }),
            (Task::GoTo { .. } | Task::Use { .. } | Task::Flee { .. }, None) => Step::GaveUp,
            (Task::GoTo { within, .. }, Some((_, gap))) if gap <= *within => Step::Done,
            (Task::GoTo { patience, .. }, Some((target, gap))) => {
                if chain.nearest.is_none_or(|nearest| gap < nearest - 0.1) {
                    (chain.nearest, chain.since) = (Some(gap), now.time);
                } else if lasted(*patience) {
                    return Step::GaveUp;
                }
                go(target.position - now.position)
            }
            (Task::Use { seconds, within, removes }, Some((target, _))) if lasted(*seconds) => {
                Step::Trying(Act { target: target.source, reach: *within, removes: *removes })
            }
            (Task::Use { .. }, _) => Step::Doing(Movement::Stand),
            (Task::Flee { distance }, Some((_, gap))) if gap >= *distance => Step::Done,
            (Task::Flee { .. }, Some((target, _))) => go(now.position - target.position),
        }
    }

    /// Completes the current goal. The engine calls it when an act has worked, or a quest has been met.
    pub fn succeed(&mut self, nature: &Nature, target: Option<u32>) -> Option<Report> {
        let need = self.chain.need?;
        let goals = &nature.needs[need].goals;
        let goal = &goals[self.chain.goal];
        self.intensities[need] = (self.intensities[need] - goal.satisfies).clamp(0.0, 1.0);
        if let (Task::Use { removes: true, .. } | Task::Pursue { .. }, Some(gone)) = (&goal.task, target) {
            self.forget(gone);
        }
        self.chain.start((self.chain.goal + 1) % goals.len(), self.last_thought);
        self.chain.target = self.chain.target.filter(|_| self.chain.goal > 0);
        goal.event.map(|event| Report { event, target })
    }

    /// Forgets the target, and starts the chain again. The engine calls it when an act found nothing there.
    pub fn fail(&mut self) {
        if let Some(target) = self.chain.target.take() {
            self.forget(target.source);
        }
        self.chain.start(0, self.last_thought);
    }

    fn forget(&mut self, source: u32) {
        self.memory.forget(source);
        self.working.retain(|thought| thought.percept.source != source);
    }
}
