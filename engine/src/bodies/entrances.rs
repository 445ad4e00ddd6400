//! Things that come into the world during a run. Each has had a row of its own from the start, and so is new in every output.

use super::state::Bodies;
use crate::clock::Clock;
use crate::error::Error;
use crate::things::Return;
use crate::{individuals, spawn};
use mindseye_motion::{Obstacles, Solid};
use mindseye_types::Purpose;

fn is_clear_of(obstacles: &Obstacles, new: &Solid) -> bool {
    !obstacles.around(new.centre, new.reach().max_element()).any(|other| spawn::overlaps(new, other))
}

impl Bodies {
    /// Brings in what is due to enter or to come back. A thing that finds no room tries again at the next tick.
    pub(super) fn bring_in_due(&mut self, clock: Clock) -> Result<(), Error> {
        let due: Vec<Return> = self.things.returns.extract_if(.., |due| due.tick <= clock.tick).collect();
        let mut crowd = Obstacles::default();
        if due.iter().any(|due| self.things.spawn(due.row).entrance.is_some()) {
            crowd.rebuild(self.walkers.present.iter().filter_map(|row| self.things.solid(*row)));
        }
        let mut newcomers: Vec<Solid> = Vec::new();
        // Once an entrance is full, the others there wait behind the first.
        let mut full = Vec::new();
        for Return { row, .. } in due {
            let is_entry = self.things.spawn(row).entrance.is_some();
            let is_free = |new: &Solid| {
                let has_room =
                    || is_clear_of(&crowd, new) && !newcomers.iter().any(|other| spawn::overlaps(new, other));
                is_clear_of(&self.obstacles, new) && (!is_entry || has_room())
            };
            let mut start = None;
            if !full.contains(&self.things.spawns[row]) {
                individuals::draw(&mut self.things, row, clock.seed, clock.tick)?;
                start = spawn::start(&self.things, row, &mut clock.random(row, Purpose::Spawn), is_free);
            }
            match start.filter(|start| !is_entry || start.room(&self.things, row).is_none_or(|room| is_free(&room))) {
                Some(start) => {
                    newcomers.extend(start.room(&self.things, row).filter(|_| is_entry));
                    self.bring_in(row, &start)?;
                    self.announce(row);
                }
                None => {
                    self.things.returns.push(Return { tick: clock.tick + 1, row });
                    if is_entry && !full.contains(&self.things.spawns[row]) {
                        full.push(self.things.spawns[row]);
                    }
                }
            }
        }
        Ok(())
    }
}
