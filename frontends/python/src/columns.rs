//! Where the places of Python's columns, shaped (worlds, entities), lie among a world's rows.

use mindseye::perception::World;
use mindseye_types::{Invalid, check, memory};
use serde::{Deserialize, Serialize};

/// An entity that can move.
#[derive(Serialize, Deserialize)]
struct Place {
    id: u32,
    /// Its row in each world that has it.
    rows: Vec<Option<u32>>,
}

#[derive(Serialize, Deserialize)]
pub struct Columns {
    pub worlds: u32,
    places: Vec<Place>,
}

impl Columns {
    pub fn new(worlds: u32) -> Self {
        Self { worlds, places: Vec::new() }
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.places.iter().map(|place| place.id)
    }

    /// Gives a place to the entities from `first_row` on. Each has a row for each of `worlds`.
    pub fn extend(&mut self, world: &World, first_row: usize, worlds: &[u32]) {
        for first in (first_row..world.len()).step_by(worlds.len()) {
            let mut rows = vec![None; self.worlds as usize];
            for (row, world) in (first as u32..).zip(worlds) {
                rows[*world as usize] = Some(row);
            }
            self.places.push(Place { id: world.roles()[first].id, rows });
        }
    }

    /// Finds the rows again, which removing has moved. The ids for which `closes_up` holds lose their places.
    pub fn follow_removal(&mut self, world: &World, closes_up: impl Fn(u32) -> bool) {
        self.places.retain_mut(|Place { id, rows }| {
            for (number, row) in (0..).zip(rows.iter_mut()) {
                *row = row.and_then(|_| world.row(number, *id)).map(|row| row as u32);
            }
            !closes_up(*id)
        });
    }

    /// A copy of a column, with the values of these worlds, or of all, replaced. `value` takes an index into an array that is
    /// shaped (those worlds, entities), and a row.
    pub fn replace<T: Copy>(
        &self,
        column: &[T],
        worlds: Option<&[u32]>,
        value: impl Fn(usize, usize) -> T,
    ) -> Result<Vec<T>, Invalid> {
        memory::check("column", size_of_val(column) as u64)?;
        let mut column = column.to_vec();
        for (entity, place) in self.places.iter().enumerate() {
            for index in 0..worlds.map_or(place.rows.len(), <[u32]>::len) {
                if let Some(row) = place.rows[worlds.map_or(index, |worlds| worlds[index] as usize)] {
                    column[row as usize] = value(index * self.places.len() + entity, row as usize);
                }
            }
        }
        Ok(column)
    }

    /// As [`replace`](Self::replace), from that array.
    pub fn spread<T: Copy>(&self, column: &[T], worlds: Option<&[u32]>, values: &[T]) -> Result<Vec<T>, Invalid> {
        let count = worlds.map_or(self.worlds as usize, <[u32]>::len) * self.places.len();
        check::that(values.len() == count, "column", "has the wrong shape")?;
        self.replace(column, worlds, |index, _| values[index])
    }
}
