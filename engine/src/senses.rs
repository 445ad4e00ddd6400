//! From bodies to eyes, and from sightings to percepts.

use crate::Error;
use crate::bodies::{Bodies, Columns, id_of};
use crate::minds::Minds;
use crate::scenario::Scenario;
use crate::simulation::is_turn;
use mindseye_perception::{Device, Eye, Looks, Perception};
use mindseye_types::Percept;

/// A row's eye as it stands, if its kind has eyes.
pub fn eye_of(scenario: &Scenario, state: &Columns, row: usize) -> Option<Eye> {
    let eyes = scenario.kinds[state.kinds[row].index()].eyes.as_ref()?;
    let position = state.positions[row] + state.rotations[row] * eyes.offset;
    let mut eye = Eye::new(id_of(row), eyes.camera).at(position.into()).turned(state.rotations[row].into());
    eye.focus = eyes.focus;
    Some(eye.owned_by(id_of(row)))
}

pub struct Senses {
    pub perception: Perception,
    /// The rows that have both eyes and a mind to use them, with their ticks between looks.
    lookers: Vec<(usize, u64)>,
    eyes: Vec<Eye>,
    looks: Looks,
    /// All looks so far.
    pub count: u64,
}

impl Senses {
    pub fn new(scenario: &Scenario, state: &Columns, device: &Device) -> Self {
        let looker = |(row, kind): (usize, &mindseye_types::KindId)| {
            let kind = &scenario.kinds[kind.index()];
            kind.nature.as_ref().and(kind.eyes).map(|eyes| (row, eyes.every))
        };
        let lookers = state.kinds.iter().enumerate().filter_map(looker).collect();
        Self { perception: Perception::new(device), lookers, eyes: Vec::new(), looks: Looks::default(), count: 0 }
    }

    /// Starts the looks of the agents whose turn it is.
    pub fn submit(&mut self, scenario: &Scenario, bodies: &Bodies, tick: u64) -> Result<(), Error> {
        let due = self.lookers.iter().filter(|(row, every)| bodies.state.present[*row] && is_turn(*row, *every, tick));
        self.eyes.clear();
        self.eyes.extend(due.filter_map(|(row, _)| eye_of(scenario, &bodies.state, *row)));
        self.count += self.eyes.len() as u64;
        if !self.eyes.is_empty() {
            self.perception.submit(&bodies.world, &self.eyes, &scenario.sight)?;
        }
        Ok(())
    }

    /// Hands the sightings to the minds, which read them from the next tick on.
    pub fn collect_into(&mut self, state: &Columns, minds: &mut Minds) -> Result<(), Error> {
        if !self.eyes.is_empty() {
            self.perception.collect(&mut self.looks)?;
        }
        for (eye, look) in self.eyes.iter().zip(self.looks.iter()) {
            minds.receive(
                eye.id as usize - 1,
                look.sightings().iter().map(|sighting| Percept {
                    source: sighting.id,
                    kind: state.kinds[sighting.id as usize - 1],
                    position: sighting.position.into(),
                }),
            );
        }
        Ok(())
    }
}
