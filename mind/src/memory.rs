//! The objects that an agent has attended to, by source and by place.

use crate::QuadGraph;
use glam::Vec3;
use mindseye_types::{KindId, Percept};
use serde::{Deserialize, Serialize};

/// One remembered object.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// As it was last perceived.
    pub percept: Percept,
    /// When that was.
    pub time: f64,
}

/// An agent's memory of objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    records: Vec<Record>,
    /// Over `records`.
    places: QuadGraph,
    evicted: u32,
}

impl Memory {
    /// Everything that is remembered, in no order.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// How many objects were dropped to make room.
    pub fn evicted(&self) -> u32 {
        self.evicted
    }

    /// AVA's memory comparator: a known object is updated, and a new one stored. When full, the oldest gives way.
    pub fn store(&mut self, percept: Percept, time: f64, capacity: usize) {
        let known = self.records.iter().position(|record| record.percept.source == percept.source);
        let key = known.or_else(|| {
            let full = self.records.len() >= capacity;
            self.evicted += u32::from(full);
            full.then(|| {
                (0..self.records.len()).min_by(|a, b| self.records[*a].time.total_cmp(&self.records[*b].time))
            })?
        });
        match key {
            Some(key) => {
                self.places.remove(key as u32);
                self.records[key] = Record { percept, time };
            }
            None if capacity == 0 => return,
            None => self.records.push(Record { percept, time }),
        }
        self.places.insert(key.unwrap_or(self.records.len() - 1) as u32, percept.position);
    }

    /// Drops a belief that turned out to be wrong.
    pub fn forget(&mut self, source: u32) {
        let Some(key) = self.records.iter().position(|record| record.percept.source == source) else { return };
        self.places.remove(key as u32);
        self.records.swap_remove(key);
        if let Some(moved) = self.records.get(key) {
            self.places.remove(self.records.len() as u32);
            self.places.insert(key as u32, moved.percept.position);
        }
    }

    /// The nearest remembered object whose kind `accept` takes.
    pub fn nearest(&self, point: Vec3, accept: impl Fn(KindId) -> bool) -> Option<&Record> {
        let key = self.places.nearest(point, |key| accept(self.records[key as usize].percept.kind))?;
        Some(&self.records[key as usize])
    }
}
