//! A mind in words.

use super::agent::{Agent, Imagined};
use crate::groups;
use crate::things::row_of;
use mindseye_mind::{PlanStep, Topic};
use std::fmt;

/// A mind in words. Its wording is for people, and may change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// Titles, such as "noticed", "needs" and "why", each with its lines.
    pub sections: Vec<(String, Vec<String>)>,
    steps: Vec<PlanStep>,
}

impl Explanation {
    /// What it says on one topic.
    pub fn lines(&self, topic: Topic) -> &[String] {
        self.sections.iter().find(|(title, _)| title == topic.title()).map_or(&[], |(_, lines)| lines)
    }

    /// The plan that the agent is following, each group before its goals.
    pub fn steps(&self) -> &[PlanStep] {
        &self.steps
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sections = self.sections.iter().filter(|(_, lines)| !lines.is_empty());
        sections.try_for_each(|(title, lines)| writeln!(out, "{title}\n  {}", lines.join("\n  ")))
    }
}

impl Agent<'_> {
    /// What it noticed, remembers and feels, each need's arithmetic, its place in its plan, and why. `None` without a mind.
    pub fn explain(&self) -> Option<Explanation> {
        let (mind, spec) = self.mind()?;
        let kind_names = &self.things().scenario.kind_names;
        let lines = |topic: Topic| match topic {
            Topic::Imagines => self.imagination_in_words(),
            Topic::Overlooks => self.overlooked(),
            Topic::Why
                if mind.motive(spec).is_none()
                    && let Some(leader) = groups::leader(self.things(), self.row) =>
            {
                vec![format!("it keeps with {}, who leads its group", self.name_of(leader))]
            }
            _ => mind.explain(topic, spec, kind_names),
        };
        let sections = Topic::ALL.iter().map(|topic| (topic.title().into(), lines(*topic))).collect();
        Some(Explanation { sections, steps: mind.plan_steps(spec, kind_names) })
    }

    fn imagination_in_words(&self) -> Vec<String> {
        let name = |id: u32| self.name_of(row_of(id));
        let expectation = self.futures().next().map(|future| match future.reached {
            Some(id) => format!("its plan gets {} in {:.1} s", name(id), future.seconds),
            None => format!("its best plan falls {:.1} short", future.closest),
        });
        let describe = |thing: Imagined<'_>| {
            let doubt =
                if thing.uncertainty > 0.0 { format!(", ± {:.1} m", thing.uncertainty) } else { String::new() };
            let records: String =
                thing.deviations.iter().map(|(model, miss)| format!(", {model} {miss:.3} m off")).collect();
            format!("{} as {}{doubt}{records}", name(thing.id), thing.model)
        };
        let moving = self.imagined().into_iter().filter(|thing| thing.model != "fixed");
        let manoeuvre = self.simulation.foresight.describe(self.things(), self.row);
        let manoeuvre = manoeuvre.map(|words| format!("it has played out its ways past what it avoids, and {words}"));
        expectation.into_iter().chain(manoeuvre).chain(moving.map(describe)).collect()
    }
}
