//! What each goal does in one thought, and when it is complete (Vieira et al., 4.4).

use crate::condition::{AgentState, Formula};
use crate::goal::{Goal, Search, Task};
use crate::intention::NodeState;
use crate::mind::Mind;
use crate::situation::{EventRecord, Situation};
use crate::spec::AgentSpec;
use crate::thinking::{Step, Thinking};
use crate::trace::Trace;
use crate::walks::{Walk, has_arrived, heading_along, place_of};
use glam::Vec3Swizzles;
use mindseye_types::{Act, Movement, Percept, Stream, facing};
use smallvec::SmallVec;

/// How far a wanderer's heading drifts in a second, in radians either way.
const WANDER_DRIFT: f32 = 0.7;
/// Another match must be this much nearer before an agent changes its mind.
const NEARER: f32 = 1.0;
/// The seconds between two tries at recalling one thing.
const RETRY_SECONDS: f32 = 2.0;

impl Mind {
    /// One step of an open goal.
    pub(crate) fn work(&mut self, goal: &Goal, node: &mut NodeState, thinking: &mut Thinking<'_>) -> Step {
        let step = self.step(goal, node, thinking);
        match (&step, &goal.task, node.target) {
            (Step::Done, _, target) => self.complete(goal, target.map(|target| target.source), thinking.events),
            // What it cannot get to it forgets, or it would try again for ever.
            (Step::Failed, Task::GoTo { to, .. }, Some(target)) if to.needs_target() => self.drop_belief(target.source),
            (Step::Failed, Task::Follow { .. }, Some(target)) => self.drop_belief(target.source),
            _ => {}
        }
        step
    }

    fn step(&mut self, goal: &Goal, node: &mut NodeState, thinking: &mut Thinking<'_>) -> Step {
        let Thinking { now, drawn, .. } = *thinking;
        let pace = goal.pace.of(drawn);
        match (&goal.task, node.target) {
            (Task::Find(search), _) => self.find(search, pace, node, thinking),
            (Task::Wander { seconds } | Task::Wait { seconds }, _) if node.has_lasted(seconds.of(drawn)) => Step::Done,
            (Task::Wander { .. }, _) => self.wander(pace, thinking),
            (Task::Until(condition), _) if condition.is_true(&self.state(now.position)) => Step::Done,
            (Task::Wait { .. } | Task::Until(_), _) => Step::Wait,
            (Task::Pursue { quest }, _) => Step::moving(Movement::Imagine { quest: *quest }, 1.0),
            (Task::Request(act), _) => Step::standing(Some(*act)),
            (Task::Consume(what), _) => self.consume(what, now),
            (Task::Custom(action), target) => action.0(now, target, node.seconds).into(),
            (&Task::GoTo { to, within, patience }, _) => {
                self.go_to(to, Walk { within, patience, pace }, node, thinking)
            }
            (Task::Follow { seconds, .. }, Some(_)) if node.has_lasted(seconds.of(drawn)) => Step::Done,
            (&Task::Follow { distance, .. }, Some(target)) => self.keep_near(target, distance, pace, node, thinking),
            (Task::Queue, Some(_)) => self.stand_in_line(pace, node, thinking),
            (&Task::Use { seconds, within, removes, .. }, Some(target)) => {
                let act = Act::Use { target: target.source, reach: within, removes };
                Step::standing(node.has_lasted(seconds.of(drawn)).then_some(act))
            }
            (Task::Tell { about, within, error, reliability }, Some(listener)) => {
                let Some(news) = self.think_of(about, Some(listener.source), true, thinking) else {
                    return Step::Failed;
                };
                let news = garble(news, *error, *reliability, thinking.random);
                Step::standing(Some(Act::Tell { target: listener.source, reach: *within, news }))
            }
            (Task::Flee { distance }, Some(threat)) => {
                let away = now.position.xz() - place_of(threat);
                if away.length() >= *distance {
                    Step::Done
                } else {
                    Step::moving(Movement::Go { heading: heading_along(away), pace }, away.length())
                }
            }
            (Task::Use { .. } | Task::Tell { .. } | Task::Flee { .. } | Task::Follow { .. } | Task::Queue, None) => {
                Step::Failed
            }
        }
    }

    /// Applies what completing a goal does to needs, and records its event.
    pub(crate) fn complete(&mut self, goal: &Goal, target: Option<u32>, events: &mut Vec<EventRecord>) {
        for (need, change) in &goal.changes {
            self.set_intensity(*need, self.variables[*need] + change);
        }
        events.extend(goal.event.map(|event| EventRecord { event, target }));
    }

    /// Whether a task that was completed would still count as such.
    pub(crate) fn still_holds(&self, task: &Task, node: &NodeState, thinking: &Thinking<'_>) -> bool {
        let target = node.target;
        let Thinking { spec, now, .. } = *thinking;
        match task {
            Task::Find(search) if search.keeps_to_nearest => target.is_some_and(|target| {
                let rival = self.nearest_known(search, spec, now).filter(|(it, _)| it.source != target.source);
                rival.is_none_or(|(_, length)| {
                    length + NEARER > spec.way(now.radius, now.position.xz(), place_of(target)).length
                })
            }),
            Task::Find(_) => target.is_some(),
            Task::GoTo { to, within, .. } => has_arrived(*to, *within, node, thinking),
            Task::Flee { distance } => target.is_none_or(|threat| now.distance_to(place_of(threat)) >= *distance),
            Task::Until(condition) => condition.is_true(&self.state(now.position)),
            _ => true,
        }
    }

    fn find(&mut self, search: &Search, pace: f32, node: &mut NodeState, thinking: &mut Thinking<'_>) -> Step {
        let may_recall = node.mark.is_none_or(|due| node.seconds >= due);
        if may_recall {
            node.mark = Some(node.seconds + RETRY_SECONDS);
        }
        node.target = if search.keeps_to_nearest {
            self.nearest_known(search, thinking.spec, thinking.now).map(|(thing, _)| thing)
        } else {
            self.think_of(search, None, may_recall, thinking)
        };
        if node.target.is_some() { Step::Done } else { self.wander(pace, thinking) }
    }

    fn wander(&self, pace: f32, thinking: &mut Thinking<'_>) -> Step {
        let drift = WANDER_DRIFT * thinking.seconds.sqrt();
        let heading = if thinking.now.blocked {
            thinking.random.angle()
        } else {
            self.course.unwrap_or(thinking.now.heading) + thinking.random.between(-drift, drift)
        };
        thinking.course = Some(heading % std::f32::consts::TAU);
        Step::moving(Movement::Go { heading, pace }, f32::INFINITY)
    }

    fn consume(&mut self, what: &Formula, now: Situation) -> Step {
        let agent = self.state(now.position);
        let Some(index) = self.carried.iter().position(|thing| what.is_true_of(&agent, thing)) else {
            return Step::Failed;
        };
        self.carried.remove(index);
        Step::Done
    }

    /// Of all matches in mind or in memory, the one with the shortest way, and that way's length.
    fn nearest_known(&self, search: &Search, spec: &AgentSpec, now: Situation) -> Option<(Percept, f32)> {
        let agent = self.state(now.position);
        let remembered = self.memory.objects().map(|(trace, _)| trace);
        let known = self.working.iter().chain(remembered).map(|trace| trace.percept);
        let mut matches: SmallVec<[Percept; 8]> = known.filter(|thing| search.what.is_true_of(&agent, thing)).collect();
        matches.sort_by(|a, b| now.distance_to(place_of(*a)).total_cmp(&now.distance_to(place_of(*b))));
        let mut nearest = None;
        let mut shortest = f32::INFINITY;
        for thing in matches {
            // No way is shorter than the straight line, so most need not be found.
            if now.distance_to(place_of(thing)) >= shortest {
                break;
            }
            let length = spec.way(now.radius, now.position.xz(), place_of(thing)).length;
            if length < shortest {
                nearest = Some((thing, length));
                shortest = length;
            }
        }
        nearest
    }

    /// The nearest match in working memory, other than `except`; or else, if it may try, a recalled one.
    fn think_of(
        &mut self,
        search: &Search,
        except: Option<u32>,
        may_recall: bool,
        thinking: &Thinking<'_>,
    ) -> Option<Percept> {
        let Thinking { spec, now, .. } = *thinking;
        // Taken apart, so that memory can change while the rest is read.
        let Self { variables, traits, sensory, working, carried, memory, .. } = self;
        let agent = AgentState {
            variables,
            traits: *traits,
            position: now.position,
            time: Some(now.time as f32),
            sensory,
            working,
            carried,
        };
        let accept = |thing: &Percept| Some(thing.source) != except && search.what.is_true_of(&agent, thing);
        let in_mind = working.iter().map(|trace| trace.percept).filter(accept);
        let nearest = in_mind.min_by(|a, b| now.distance_to(place_of(*a)).total_cmp(&now.distance_to(place_of(*b))));
        if nearest.is_some() || !may_recall || search.cues.is_empty() {
            return nearest;
        }
        // A wrong recall takes a place in short-term memory, and costs this try.
        let is_cued = |thing: &Percept| search.cues[thing.kind.index()];
        let percept = memory.recall(&spec.memory, now.position, now.time, accept, is_cued).filter(accept)?;
        self.bring_to_mind(spec, Trace { percept, time: now.time });
        Some(percept)
    }
}

/// News as it gets across: misplaced by up to `error`, or not at all.
fn garble(mut news: Percept, error: f32, reliability: f32, random: &mut Stream) -> Option<Percept> {
    news.position += facing(random.angle()) * error * random.unit().sqrt();
    (random.unit() < reliability).then_some(news)
}
