//! `pursue` goals, which are complete when the true world meets them.

use super::outcome::Outcome;
use super::state::Bodies;
use crate::clock::Clock;
use crate::error::Error;
use glam::Vec3;
use mindseye_scenario::{Aim, Quest};
use mindseye_types::Movement;

impl Bodies {
    /// Stops those of `pursuers` whose quest is now met, and has each use the thing that met it.
    pub fn complete_quests(&mut self, pursuers: &[usize], clock: Clock) -> Result<Vec<Outcome>, Error> {
        let mut outcomes = Vec::new();
        if pursuers.iter().any(|row| self.things.quest(*row).is_some()) {
            self.nearby.rebuild(&self.things);
        }
        for agent in pursuers.iter().copied() {
            let Some(quest) = self.things.quest(agent) else { continue };
            let quest = &self.things.kind(agent).quests[usize::from(quest)];
            if let Some(other) = self.thing_that_meets(agent, quest) {
                let removes = quest.removes;
                self.things.movements[agent] = Movement::Stand;
                outcomes.push(self.use_thing(agent, other, removes, clock)?);
            }
        }
        Ok(outcomes)
    }

    fn thing_that_meets(&self, agent: usize, quest: &Quest) -> Option<usize> {
        let things = &self.things;
        let mut sought = (0..things.count()).filter(|row| things.present[*row] && things.is_among(*row, &quest.what));
        match &quest.aim {
            Aim::Reach(nearness) => self
                .nearby
                .within(things, agent, *nearness, &quest.what)
                .filter(|row| self.is_unobstructed(agent, *row)),
            Aim::Bring(to, nearness) => sought.find(|row| self.nearby.within(things, *row, *nearness, to).is_some()),
            Aim::Topple(degrees) => {
                sought.find(|row| (things.rotations[*row] * Vec3::Y).y < degrees.to_radians().cos())
            }
        }
    }
}
