//! The leaves of plans: what each goal does, and when it is complete (Vieira et al., 4.4).

use crate::mind::Thinking;
use crate::plan::{Bid, Stage, Status};
use crate::{Formula, Mind, Nature, Own, Situation, Thought};
use glam::{Vec2, Vec3, Vec3Swizzles};
use mindseye_types::{Act, Movement, Percept, facing, heading_of};
use std::fmt;
use std::sync::Arc;

/// An agent that has arrived may be jostled this much further away before it has to walk back.
const ARRIVAL_SLACK: f32 = 0.3;
/// How far a wanderer's heading drifts in a second, in radians either way.
const WANDER_DRIFT: f32 = 0.7;
/// Another match must be this much nearer before an agent changes its mind.
const NEARER: f32 = 1.0;
/// The seconds between two tries at recalling one thing.
const RETRY_SECONDS: f32 = 2.0;

/// What to look for.
#[derive(Clone, Debug)]
pub struct Search {
    /// What will do.
    pub what: Formula,
    /// Whether each kind shares an identifier with that, which is enough for a recall. Empty for no recall.
    pub cues: Vec<bool>,
    /// Whether it takes the match with the shortest way of all that it knows, and changes its mind for a nearer one.
    pub keeps_to_nearest: bool,
}

/// What a programmer's own action says after a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// It goes on, standing.
    Stand,
    /// It goes on, walking.
    Go {
        /// Radians about +Y; 0 faces −Z.
        heading: f32,
        /// A share of the body's speed.
        pace: f32,
    },
    /// It is complete.
    Done,
    /// It cannot be completed.
    Failed,
}

/// A programmer's own action. It gets the situation, the target, and the seconds that it has been at work.
#[derive(Clone)]
pub struct Custom(pub Arc<Step>);

type Step = dyn Fn(Situation, Option<Percept>, f32) -> Progress + Send + Sync;

impl fmt::Debug for Custom {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Custom")
    }
}

/// One thing to do. docs/scenarios.md explains the fields.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are the keys of a goal in a scenario")]
pub enum Task {
    /// Take the nearest match in mind, or else a recalled one, as the target. Wander until there is one.
    Find(Search),
    /// Walk to a place, or else to the target, round remembered obstacles.
    GoTo { place: Option<Vec2>, within: f32, patience: f32 },
    /// Stand for a while, then act on the target. If that is not really there, it is forgotten.
    Use { seconds: f32, within: f32, removes: bool, keeps: bool },
    /// Use up something that it carries.
    Consume(Formula),
    /// Tell the target of something that it knows.
    Tell { about: Search, within: f32, error: f32, reliability: f32 },
    /// Run from the target.
    Flee { distance: f32 },
    /// Walk about.
    Wander { seconds: f32 },
    /// Let time pass. It asks nothing of the body.
    Wait { seconds: f32 },
    /// Wait for a condition on the agent. It lapses when that is no longer true.
    Until(Formula),
    /// Do what playouts find best, until the engine reports that the quest is met.
    Pursue { quest: u16 },
    /// Have the engine do something that needs no target.
    Request(Act),
    /// See [`Custom`].
    Custom(Custom),
}

impl Task {
    /// Whether it may take the agent away from where it is.
    pub fn travels(&self) -> bool {
        matches!(
            self,
            Self::Find(_)
                | Self::GoTo { .. }
                | Self::Flee { .. }
                | Self::Wander { .. }
                | Self::Pursue { .. }
                | Self::Custom(_)
        )
    }
}

/// A task, and what comes of completing it.
#[derive(Clone, Debug)]
pub struct Goal {
    /// What its author called it.
    pub name: String,
    /// What it does.
    pub task: Task,
    /// The share of the body's speed at which it moves.
    pub pace: f32,
    /// What completing it adds to needs, by their index.
    pub changes: Vec<(usize, f32)>,
    /// The index of the event that completing it records.
    pub event: Option<u16>,
}

fn gap(point: Vec2, now: Situation) -> f32 {
    point.distance(now.position.xz())
}

impl Mind {
    /// Of all matches in mind or in memory, the one with the shortest way, and that way's length.
    fn nearest_known(&self, search: &Search, nature: &Nature, position: Vec3) -> Option<(Percept, f32)> {
        let known = self.working.iter().chain(self.memory.objects().map(|(thought, _)| thought)).map(|it| it.percept);
        let matches = known.filter(|thing| search.what.is_true_of(&self.own(position), thing));
        let ways = matches.map(|thing| (thing, nature.way(position.xz(), thing.position.xz()).1));
        ways.filter(|(_, length)| length.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub(crate) fn still_holds(&self, task: &Task, stage: &Stage, thinking: &Thinking<'_>) -> bool {
        let (target, now, nature) = (stage.target.map(|target| target.position.xz()), thinking.now, thinking.nature);
        match task {
            Task::Find(search) if search.keeps_to_nearest => stage.target.is_some_and(|own| {
                let other = self.nearest_known(search, nature, now.position).filter(|(it, _)| it.source != own.source);
                other.is_none_or(|(_, length)| length + NEARER > nature.way(now.position.xz(), own.position.xz()).1)
            }),
            Task::Find(_) => target.is_some(),
            Task::GoTo { place, within, .. } => {
                place.or(target).is_some_and(|it| gap(it, now) <= within + ARRIVAL_SLACK)
            }
            Task::Flee { distance } => target.is_none_or(|it| gap(it, now) >= *distance),
            Task::Until(condition) => condition.is_true(&self.own(now.position)),
            _ => true,
        }
    }

    fn wander(&mut self, pace: f32, thinking: &mut Thinking<'_>) -> Movement {
        let (drift, course) = (WANDER_DRIFT * thinking.seconds.sqrt(), self.course.unwrap_or(thinking.now.heading));
        let heading = if thinking.now.blocked {
            thinking.random.angle()
        } else {
            course + thinking.random.between(-drift, drift)
        };
        thinking.course = Some(heading % std::f32::consts::TAU);
        Movement::Go { heading, pace }
    }

    /// The nearest match in working memory, other than `except`; or else, if it may try, a recalled one.
    fn think_of(
        &mut self,
        search: &Search,
        except: Option<u32>,
        may_recall: bool,
        thinking: &Thinking<'_>,
    ) -> Option<Percept> {
        let (now, Self { variables, traits, sensory, working, carried, memory, .. }) = (thinking.now, self);
        let own = Own { variables, traits: *traits, position: now.position, sensory, working, carried };
        let accept = |thing: &Percept| Some(thing.source) != except && search.what.is_true_of(&own, thing);
        let in_mind = working.iter().map(|thought| thought.percept).filter(accept);
        let nearest = in_mind.min_by(|a, b| gap(a.position.xz(), now).total_cmp(&gap(b.position.xz(), now)));
        if nearest.is_some() || !may_recall || search.cues.is_empty() {
            return nearest;
        }
        // A wrong recall takes a place in short-term memory, and costs this try.
        let recalled =
            memory.recall(&thinking.nature.memory, (now.position, now.time), accept, |it| search.cues[it.kind.index()]);
        let percept = recalled.filter(accept)?;
        working.truncate(thinking.nature.attention.saturating_sub(1));
        working.insert(0, Thought { percept, time: now.time });
        Some(percept)
    }

    /// One step of an open goal. One that needs the body adds a bid for it.
    pub(crate) fn work(
        &mut self,
        goal: &Goal,
        node: usize,
        stage: &mut Stage,
        thinking: &mut Thinking<'_>,
        bids: &mut Vec<Bid>,
    ) -> Status {
        let (now, place) = (thinking.now, stage.target.map(|target| target.position.xz()));
        let lasted = |stage: &Stage, seconds: &f32| stage.seconds >= seconds - 1e-4;
        let go = |way: Vec2| Movement::Go { heading: heading_of(Vec3::new(way.x, 0.0, way.y)), pace: goal.pace };
        let mut bid = |movement: Movement, act: Option<Act>, distance: f32| {
            bids.push(Bid { node, movement, act, priority: 1.0 / distance.max(1e-3) });
            Status::Open
        };
        let status = match (&goal.task, stage.target) {
            (Task::Find(search), _) => {
                let may_recall = stage.mark.is_none_or(|due| stage.seconds >= due);
                stage.mark = if may_recall { Some(stage.seconds + RETRY_SECONDS) } else { stage.mark };
                stage.target = match search.keeps_to_nearest {
                    true => self.nearest_known(search, thinking.nature, now.position).map(|(thing, _)| thing),
                    false => self.think_of(search, None, may_recall, thinking),
                };
                if stage.target.is_some() {
                    Status::Done
                } else {
                    bid(self.wander(goal.pace, thinking), None, f32::INFINITY)
                }
            }
            (Task::Wander { seconds } | Task::Wait { seconds }, _) if lasted(stage, seconds) => Status::Done,
            (Task::Wander { .. }, _) => bid(self.wander(goal.pace, thinking), None, f32::INFINITY),
            (Task::Until(condition), _) if condition.is_true(&self.own(now.position)) => Status::Done,
            (Task::Wait { .. } | Task::Until(_), _) => Status::Open,
            (Task::Pursue { quest }, _) => bid(Movement::Imagine { quest: *quest }, None, 1.0),
            (Task::Request(act), _) => bid(Movement::Stand, Some(*act), 0.0),
            (Task::Consume(what), _) => {
                let index = self.carried.iter().position(|thing| what.is_true_of(&self.own(now.position), thing));
                index.map(|index| self.carried.remove(index)).map_or(Status::Failed, |_| Status::Done)
            }
            (Task::Custom(action), target) => match action.0(now, target, stage.seconds) {
                Progress::Stand => bid(Movement::Stand, None, 1.0),
                Progress::Go { heading, pace } if heading.is_finite() && (0.0..=10.0).contains(&pace) => {
                    bid(Movement::Go { heading, pace }, None, 1.0)
                }
                Progress::Done => Status::Done,
                Progress::Go { .. } | Progress::Failed => Status::Failed,
            },
            (Task::GoTo { place: fixed, within, patience }, target) => match fixed.or(place) {
                None => Status::Failed,
                // A place beyond a wall is not reached by standing next to it.
                Some(end)
                    if gap(end, now) <= *within
                        && thinking.nature.way(now.position.xz(), end).1 <= within + ARRIVAL_SLACK =>
                {
                    Status::Done
                }
                Some(end) => {
                    let (next, length) = self.route(thinking.nature, now.position, end, target.map(|it| it.source));
                    if stage.mark.is_none_or(|nearest| length < nearest - 0.1) {
                        (stage.mark, stage.seconds) = (Some(length), 0.0);
                    }
                    if lasted(stage, patience) {
                        Status::Failed
                    } else {
                        bid(go(next - now.position.xz()), None, gap(end, now))
                    }
                }
            },
            (Task::Use { seconds, within, removes, .. }, Some(target)) => {
                let act = lasted(stage, seconds).then_some(Act::Use {
                    target: target.source,
                    reach: *within,
                    removes: *removes,
                });
                bid(Movement::Stand, act, 0.0)
            }
            (Task::Tell { about, within, error, reliability }, Some(listener)) => {
                match self.think_of(about, Some(listener.source), true, thinking) {
                    None => Status::Failed,
                    Some(mut news) => {
                        news.position += facing(thinking.random.angle()) * *error * thinking.random.unit().sqrt();
                        let news = (thinking.random.unit() < *reliability).then_some(news);
                        bid(Movement::Stand, Some(Act::Tell { target: listener.source, reach: *within, news }), 0.0)
                    }
                }
            }
            (Task::Flee { distance }, Some(threat)) => match now.position.xz() - threat.position.xz() {
                away if away.length() >= *distance => Status::Done,
                away => bid(go(away), None, away.length()),
            },
            (Task::Use { .. } | Task::Tell { .. } | Task::Flee { .. }, None) => Status::Failed,
        };
        match (status, &goal.task, stage.target) {
            (Status::Done, ..) => self.complete(goal, stage.target.map(|target| target.source), thinking.reports),
            // What it cannot get to it forgets, or it would try again for ever.
            (Status::Failed, Task::GoTo { place: None, .. }, Some(target)) => self.drop_belief(target.source),
            _ => {}
        }
        status
    }
}
