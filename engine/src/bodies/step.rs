//! Moving everything by one tick.

use super::startles;
use super::state::Bodies;
use crate::clock::Clock;
use crate::error::Error;
use crate::threats::Alarms;
use mindseye_motion::{Action, Terrain};
use mindseye_scenario::Body;
use mindseye_types::Movement;

impl Bodies {
    /// Has the flyers choose their velocities. They react to the world as the tick found it, as they do in playouts.
    pub fn steer_flyers(&mut self, alarms: &Alarms, clock: Clock) -> Result<(), Error> {
        startles::pass_on(&self.device, &mut self.things, &self.flyers.callers, clock);
        self.flyers.steer(&self.device, &mut self.things, &self.obstacles, alarms, clock)
    }

    /// Moves everything as it was last told to, and brings in what is due. `imagined` gives the action that a row's
    /// playouts have settled on, if they have a say.
    pub fn advance(&mut self, imagined: impl Fn(usize) -> Option<Action> + Sync, clock: Clock) -> Result<(), Error> {
        let seconds = clock.step_seconds();
        self.flyers.advance(&self.device, &mut self.things, &self.obstacles, &self.arrivals, seconds);
        self.follow_scripts(clock.next())?;
        self.steer_commanded_walkers(seconds);
        self.walk(&imagined, seconds);
        self.scripted.knock_aside(&mut self.things, &self.walkers.present, &self.obstacles, &self.device);
        if let Some(rigid) = &mut self.rigid {
            let others = self.walkers.present.iter().chain(&self.scripted.solids).copied();
            rigid.advance(&mut self.things, others, imagined, seconds)?;
        }
        self.bring_in_due(clock)?;
        for row in self.encounters.find(&self.device, &mut self.things, &mut self.events) {
            self.remove(row, clock)?;
        }
        self.show_poses()
    }

    fn steer_commanded_walkers(&mut self, seconds: f32) {
        let things = &mut self.things;
        for (row, action) in &things.commands {
            if let Body::Walker(gait) = &things.kind(*row).body {
                let [forward, left, _] = action.controls();
                let heading = things.heading(*row) + left * gait.turn_degrees.to_radians() * seconds;
                things.movements[*row] = Movement::Go { heading, pace: forward.max(0.0) };
            }
        }
    }

    fn walk(&mut self, imagined: &(impl Fn(usize) -> Option<Action> + Sync), seconds: f32) {
        if self.walkers.is_empty() {
            return;
        }
        let things = &mut self.things;
        let loose = self.rigid.iter().flat_map(|rigid| &rigid.rows).chain(&self.scripted.solids);
        self.loose.rebuild(loose.filter(|row| things.present[**row]).filter_map(|row| things.solid(*row)));
        let floor = things.scenario.floor.clone();
        let terrain = Terrain { fixed: &self.obstacles, loose: &self.loose, floor: floor.as_deref() };
        self.walkers.advance(&self.device, things, terrain, imagined, seconds);
    }
}
