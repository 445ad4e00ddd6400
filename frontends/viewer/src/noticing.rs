//! Who has noticed what. Agents look at different ticks, so each one's last look is kept.

use mindseye::Simulation;
use mindseye::staging::noticings;
use smallvec::SmallVec;

/// By an agent's id: the ids that its last look brought to its mind.
#[derive(Default)]
pub struct Noticing(Vec<SmallVec<[u32; 8]>>);

impl Noticing {
    /// Takes in the tick that has just run.
    pub fn update(&mut self, simulation: &Simulation) {
        self.0.resize(simulation.world().len() + 1, SmallVec::new());
        for (agent, noticed) in noticings(simulation) {
            self.0[agent as usize] = noticed.collect();
        }
    }

    pub fn notices(&self, agent: u32, thing: u32) -> bool {
        self.0.get(agent as usize).is_some_and(|noticed| noticed.contains(&thing))
    }

    /// The ids of all whose last look had a thing, though they may have left the world since.
    pub fn noticers(&self, thing: u32) -> impl Iterator<Item = u32> {
        (0..self.0.len() as u32).filter(move |agent| self.notices(*agent, thing))
    }
}
