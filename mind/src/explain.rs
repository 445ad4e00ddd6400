//! A mind in words.

use crate::motives::{Intention, Motive};
use crate::plan::{Run, Status};
use crate::{Mind, Nature, Node, Pattern, Store, Thought};
use glam::Vec3;
use mindseye_types::{KindId, Percept};

struct Narrator<'a> {
    mind: &'a Mind,
    nature: &'a Nature,
    position: Vec3,
    kind_name: &'a dyn Fn(KindId) -> &'a str,
}

impl Mind {
    /// Its last thought, as titled lists of lines: what it noticed, remembers, feels and needs, what it is doing, and why.
    pub fn explain<'a>(
        &'a self,
        nature: &'a Nature,
        kind_name: &'a dyn Fn(KindId) -> &'a str,
    ) -> Vec<(&'static str, Vec<String>)> {
        let narrator = Narrator { mind: self, nature, position: self.last_position, kind_name };
        let list = |thoughts: &[Thought]| thoughts.iter().map(|thought| narrator.thought(thought)).collect();
        let remembered = self.memory.objects().map(|(thought, store)| {
            format!(
                "{}, {}",
                narrator.thought(thought),
                if store == Store::LongTerm { "long-term" } else { "short-term" }
            )
        });
        let feelings =
            nature.concepts.iter().zip(self.activations(nature)).map(|(it, level)| format!("{} = {level:.3}", it.name));
        vec![
            ("noticed", list(&self.sensory)),
            ("attends to", list(&self.working)),
            ("remembers", remembered.collect()),
            ("carries", self.carried.iter().map(|thing| narrator.name(thing)).collect()),
            ("feels", feelings.collect()),
            ("needs", (0..nature.needs.len()).map(|need| narrator.need(need)).collect()),
            ("desires", (0..nature.desires.len()).map(|desire| narrator.desire(desire)).collect()),
            ("plan", self.current_run().map(|run| narrator.plan(run)).unwrap_or_default()),
            ("why", vec![narrator.why()]),
        ]
    }
}

impl Narrator<'_> {
    fn name(&self, thing: &Percept) -> String {
        format!("{} {}", (self.kind_name)(thing.kind), thing.source)
    }

    fn thought(&self, Thought { percept, time }: &Thought) -> String {
        let (Vec3 { x, y, z }, ago) = (percept.position, self.mind.last_thought - time);
        let distance = percept.position.distance(self.position);
        format!(
            "{} at ({x:.1}, {y:.1}, {z:.1}), {distance:.1} m away, {}, {ago:.1} s ago",
            self.name(percept),
            percept.senses
        )
    }

    fn need(&self, index: usize) -> String {
        let (need, own) = (&self.nature.needs[index], self.mind.own(self.position));
        let term = |Thought { percept, .. }: &Thought| {
            let (score, distance) = (need.score(&own, percept), percept.position.distance(self.position));
            (score != 0.0).then(|| format!(" + {score:.2} / (1 + ln(1 + {distance:.2}))"))
        };
        let terms: String = self.mind.working.iter().filter_map(term).collect();
        let bias = Some(self.mind.pull(self.nature, index, self.position).1).filter(|bias| *bias != 1.0);
        let bias = bias.map(|bias| format!(" × {bias:.3} from feelings")).unwrap_or_default();
        let priority = self.mind.priority(self.nature, index, self.position);
        format!("{}: {:.3} × (1{terms}){bias} = {priority:.3}", need.name, self.mind.variables[index])
    }

    fn desire(&self, index: usize) -> String {
        let (desire, own) = (&self.nature.desires[index], self.mind.own(self.position));
        let unmet: Vec<&str> =
            desire.target.iter().filter(|it| !it.condition.is_true(&own)).map(|it| it.text.as_str()).collect();
        let state =
            match self.mind.rivals(self.nature, self.position).find(|(motive, ..)| *motive == Motive::Desire(index)) {
                Some((_, priority, plan)) => {
                    format!("priority {priority:.3}, wants {} by {}", unmet.join(" and "), self.nature.plans[plan].name)
                }
                None if unmet.is_empty() => "fulfilled".into(),
                None if desire.start.is_true(&own) => format!("no plan can bring about {}", unmet.join(" and ")),
                None => "has not arisen".into(),
            };
        format!("{}: {state}", desire.name)
    }

    fn plan(&self, run: &Run) -> Vec<String> {
        let (plan, mut lines) = (&self.nature.plans[run.plan], Vec::new());
        let mut waiting = vec![(plan.nodes.len() - 1, 0)];
        while let Some((node, depth)) = waiting.pop() {
            let stage = &run.stages[node];
            let name = match &plan.nodes[node] {
                Node::Goal(goal) => {
                    goal.name.clone() + &stage.target.map(|it| format!(" {}", self.name(&it))).unwrap_or_default()
                }
                Node::Group(pattern, children) => {
                    waiting.extend(children.iter().rev().map(|child| (*child, depth + 1)));
                    let name = match pattern {
                        Pattern::Sequence => "in sequence",
                        Pattern::All => "all of",
                        Pattern::FirstOf => "first of",
                    };
                    if depth == 0 { format!("{}, {name}", plan.name) } else { name.into() }
                }
            };
            let state = match stage.status {
                Status::Done => " (done)",
                Status::Failed => " (failed)",
                Status::Open if run.leader == Some(node) => " (now)",
                Status::Open if run.suspended.contains(&node) => " (suspended)",
                Status::Open => "",
            };
            lines.push(format!("{}{name}{state}", "  ".repeat(depth)));
        }
        lines
    }

    fn why(&self) -> String {
        let name = |intention: &Intention| intention.motive.name(self.nature);
        let Some(current) = self.mind.current() else { return "nothing calls for a plan".into() };
        if self.mind.instinct.is_some() {
            let waiting = self.mind.intention.as_ref().map(|it| format!("; {} waits", name(it))).unwrap_or_default();
            return format!("the instinct {} was set off, and is not yet resolved{waiting}", name(current));
        }
        let (own, others): (Vec<_>, Vec<_>) =
            self.mind.rivals(self.nature, self.position).partition(|(motive, ..)| *motive == current.motive);
        match (own.first(), others.iter().max_by(|a, b| a.1.total_cmp(&b.1))) {
            (None, _) => format!("{} has just ended", name(current)),
            (Some(_), None) => format!("{} has no rival", name(current)),
            (Some((_, own, _)), Some((rival, theirs, _))) => {
                let (rival, commitment) = (rival.name(self.nature), self.nature.commitment);
                format!(
                    "{} has priority {own:.3}, and {commitment} for commitment, against {theirs:.3} for {rival}",
                    name(current)
                )
            }
        }
    }
}
