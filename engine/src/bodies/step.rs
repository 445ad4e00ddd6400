//! Moving everything by one tick.

use super::state::Bodies;
use crate::clock::Clock;
use crate::error::Error;
use crate::individuals;
use crate::spawn;
use crate::things::Return;
use crate::threats::Alarms;
use mindseye_motion::{Action, Obstacles, Solid, Terrain};
use mindseye_types::Purpose;

impl Bodies {
    /// Has the flyers choose their velocities. They react to the world as the tick found it, as they do in playouts.
    pub fn steer_flyers(&mut self, alarms: &Alarms, clock: Clock) -> Result<(), Error> {
        self.flyers.steer(&self.device, &self.things, &self.obstacles, alarms, clock.step_seconds())
    }

    /// Moves everything as it was last told to, and brings back what is due. `imagined` gives the action that a row's
    /// playouts have settled on.
    pub fn advance(&mut self, imagined: impl Fn(usize) -> Action, clock: Clock) -> Result<(), Error> {
        let seconds = clock.step_seconds();
        self.flyers.advance(&self.device, &mut self.things, &self.obstacles, &self.arrivals, seconds);
        self.replay(clock.next())?;
        self.walk(seconds);
        if let Some(rigid) = &mut self.rigid {
            rigid.advance(&mut self.things, &self.walkers.present, imagined, seconds)?;
        }
        self.bring_back(clock)?;
        self.show_poses()
    }

    fn walk(&mut self, seconds: f32) {
        if self.walkers.is_empty() {
            return;
        }
        if let Some(rigid) = &mut self.rigid {
            rigid.update_obstacles(&self.things);
        }
        let nothing = Obstacles::default();
        let loose = self.rigid.as_ref().map_or(&nothing, |rigid| &rigid.obstacles);
        let floor = self.things.scenario.floor.clone();
        let terrain = Terrain { fixed: &self.obstacles, loose, floor: floor.as_deref() };
        self.walkers.advance(&self.device, &mut self.things, terrain, seconds);
    }

    /// A thing that finds no room tries again at the next tick.
    fn bring_back(&mut self, clock: Clock) -> Result<(), Error> {
        let due: Vec<Return> = self.things.returns.extract_if(.., |due| due.tick <= clock.tick).collect();
        for Return { row, .. } in due {
            individuals::draw(&mut self.things, row, clock.seed, clock.tick)?;
            let is_free = |new: &Solid| {
                !self.obstacles.around(new.centre, new.reach().max_element()).any(|other| spawn::overlaps(new, other))
            };
            match spawn::start(&self.things, row, &mut clock.random(row, Purpose::Spawn), is_free) {
                Some(start) => self.bring_in(row, &start)?,
                None => self.things.returns.push(Return { tick: clock.tick + 1, row }),
            }
        }
        Ok(())
    }
}
