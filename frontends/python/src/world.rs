//! Many worlds with the same entities.

use crate::boundary::{Result, rows, settings};
use mindseye::perception::{self, EVERY_WORLD, Mesh, MeshId, MeshPart};
use mindseye_types::{MeshIndex, check};
use mindseye_world::read_entity;
use numpy::PyReadonlyArrayDyn as Array;
use pyo3::prelude::*;

#[pyclass]
pub struct World {
    pub world: perception::World,
    pub worlds: u32,
    /// For each entity that can move, its row in world 0. Its rows in the other worlds follow that.
    first_rows: Vec<usize>,
}

impl World {
    /// A copy of a column, with the movable entities' values replaced by `values`, which are shaped (worlds, entities).
    fn spread<T: Copy>(&self, column: &[T], name: &str, values: &[T]) -> Result<Vec<T>> {
        check::that(values.len() == self.worlds as usize * self.first_rows.len(), name, "has the wrong shape")?;
        let mut column = column.to_vec();
        for (world, values) in values.chunks(self.first_rows.len().max(1)).enumerate() {
            for (first, value) in self.first_rows.iter().zip(values) {
                column[first + world] = *value;
            }
        }
        Ok(column)
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(worlds: u32, light: &str) -> Result<Self> {
        check::between("worlds", worlds as usize, 1, perception::World::MOST_ENTITIES)?;
        let mut world = perception::World::new();
        world.set_light(settings("light", light)?).map_err(|error| error.within("light"))?;
        Ok(Self { world, worlds, first_rows: Vec::new() })
    }

    fn add_mesh(
        &mut self,
        py: Python<'_>,
        vertices: Array<'_, f64>,
        triangles: Array<'_, u32>,
        colors: Array<'_, u8>,
    ) -> Result<u32> {
        let mut part = MeshPart::new(rows::<_, [f64; 3]>(&vertices)?, rows(&triangles)?);
        part.colors = rows(&colors)?.to_vec();
        Ok(self.world.add_mesh(py.detach(|| Mesh::new(&[part]))?).index())
    }

    /// Adds all of the entities, or none.
    fn add(&mut self, entities: Vec<String>, mesh: Option<u32>, fixed: bool) -> Result<()> {
        let worlds = if fixed { vec![EVERY_WORLD] } else { (0..self.worlds).collect() };
        let before = self.world.len();
        let room = perception::World::MOST_ENTITIES - before;
        check::that(
            entities.len() * worlds.len() <= room,
            "position",
            format_args!("makes more entities, over all worlds, than the {room} that still fit"),
        )?;
        let mut add = |json: &String| {
            let entity = read_entity(json, mesh.map(MeshId::from_index), &mut self.world)?;
            worlds.iter().try_for_each(|world| self.world.add(entity.clone().in_world(*world)).map(drop))
        };
        if let Err(error) = entities.iter().try_for_each(&mut add) {
            while let Some(last) = self.world.roles()[before..].last().copied() {
                self.world.remove(last.world, last.id)?;
            }
            return Err(error.into());
        }
        if !fixed {
            self.first_rows.extend((before..self.world.len()).step_by(worlds.len()));
        }
        Ok(())
    }

    fn set_poses(
        &mut self,
        positions: Array<'_, f32>,
        rotations: Option<Array<'_, f32>>,
        seconds: Option<f32>,
    ) -> Result<()> {
        let positions = self.spread(self.world.positions(), "positions", rows(&positions)?)?;
        let rotations = match rotations {
            Some(rotations) => self.spread(self.world.rotations(), "rotations", rows(&rotations)?)?,
            None => self.world.rotations().to_vec(),
        };
        match seconds {
            Some(seconds) => self.world.move_to(0, &positions, &rotations, seconds)?,
            None => self.world.set_poses(0, &positions, &rotations)?,
        }
        Ok(())
    }

    fn set_velocities(&mut self, linear: Array<'_, f32>, angular: Array<'_, f32>) -> Result<()> {
        let linear = self.spread(self.world.velocities(), "linear", rows(&linear)?)?;
        let angular = self.spread(self.world.angular_velocities(), "angular", rows(&angular)?)?;
        Ok(self.world.set_velocities(0, &linear, &angular)?)
    }
}
