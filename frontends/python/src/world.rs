//! Many worlds, and the columns that change them.

use crate::boundary::{Result, rows, settings};
use crate::columns::Columns;
use crate::texture::Texture;
use mindseye::perception::{self, EVERY_WORLD, Lighting, MaterialId, Mesh, MeshId, MeshPart, Role, Shape};
use mindseye_types::{Invalid, MeshIndex, check, memory};
use mindseye_world::{LightFields, Loader, MaterialFields, WorldExt, read_entity, snapshot};
use numpy::PyReadonlyArrayDyn as Array;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

/// For each entity: its bytes as they grow, and Python's copy of them.
const PICKLING_BYTES: u64 = 500;

/// Some worlds' numbers, or else all.
type Worlds = Option<Vec<u32>>;

#[pyclass]
#[derive(Serialize, Deserialize)]
pub struct World {
    pub world: perception::World,
    columns: Columns,
    /// The meshes of which each world has a copy. The other worlds' follow that of world 0.
    own_meshes: BTreeSet<u32>,
}

/// A mesh's arrays. Those that it lacks are empty.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct MeshArrays<'py> {
    vertices: Array<'py, f64>,
    triangles: Array<'py, u32>,
    colors: Array<'py, u8>,
    uvs: Array<'py, f32>,
    normals: Array<'py, f32>,
}

impl World {
    fn all_worlds(&self) -> Vec<u32> {
        (0..self.columns.worlds).collect()
    }

    /// The number of a mesh, as one world has it.
    fn mesh_in(&self, world: u32, mesh: u32) -> MeshId {
        MeshId::from_index(if self.own_meshes.contains(&mesh) { mesh + world } else { mesh })
    }

    /// An entity from JSON, as each of `worlds` has it.
    fn copies(
        &mut self,
        json: &str,
        mesh: Option<u32>,
        material: Option<u32>,
        worlds: &[u32],
    ) -> Result<Vec<perception::Entity>> {
        let is_shared = worlds == [EVERY_WORLD];
        let problem = "has a copy for each world, so the entity cannot be `fixed`";
        check::that(!(is_shared && mesh.is_some_and(|mesh| self.own_meshes.contains(&mesh))), "mesh", problem)?;
        let mut entity = read_entity(json, mesh.map(MeshId::from_index), &mut self.world)?;
        entity.surface.material = material.map(MaterialId::from_index).or(entity.surface.material);
        let copy = |world: &u32| {
            let mut copy = entity.clone().in_world(*world);
            if let Shape::Mesh { mesh, .. } = &mut copy.shape {
                *mesh = self.mesh_in(*world, mesh.index());
            }
            copy
        };
        Ok(worlds.iter().map(copy).collect())
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(worlds: u32) -> Result<Self> {
        check::between("worlds", worlds as usize, 1, perception::World::MOST_ENTITIES)?;
        Ok(Self { world: perception::World::new(), columns: Columns::new(worlds), own_meshes: BTreeSet::new() })
    }

    fn pickle(&self, py: Python<'_>) -> Result<Vec<u8>> {
        memory::check("world", self.world.len() as u64 * PICKLING_BYTES)?;
        Ok(py.detach(|| snapshot::encode(self)))
    }

    #[staticmethod]
    fn unpickle(py: Python<'_>, bytes: &[u8]) -> Result<Self> {
        Ok(py.detach(|| snapshot::decode(bytes))?)
    }

    fn ids(&self) -> Vec<u32> {
        self.columns.ids().collect()
    }

    fn add_mesh(&mut self, py: Python<'_>, arrays: MeshArrays<'_>, is_smooth: bool, per_world: bool) -> Result<u32> {
        let mut part = MeshPart::new(rows::<_, [f64; 3]>(&arrays.vertices)?, rows(&arrays.triangles)?);
        part.colors = rows(&arrays.colors)?.to_vec();
        part.uvs = rows(&arrays.uvs)?.to_vec();
        part.normals = rows(&arrays.normals)?.to_vec();
        let is_smoothed = is_smooth && part.normals.is_empty();
        let mesh = Arc::new(py.detach(|| Mesh::new(&[if is_smoothed { part.smooth()? } else { part }]))?);
        let first = self.world.add_mesh(mesh.clone()).index();
        if per_world {
            self.own_meshes.insert(first);
            (1..self.columns.worlds).for_each(|_| _ = self.world.add_mesh(mesh.clone()));
        }
        Ok(first)
    }

    /// `world` is ignored for a mesh that all worlds share.
    fn set_vertices(&mut self, mesh: u32, world: u32, vertices: Array<'_, f64>, normals: Array<'_, f32>) -> Result<()> {
        Ok(self.world.set_vertices(self.mesh_in(world, mesh), rows(&vertices)?, rows(&normals)?)?)
    }

    /// What the files of the meshes from `first` on have that is not shown, and the number of meshes.
    fn notes(&self, first: usize) -> (Vec<String>, usize) {
        let meshes = self.world.meshes();
        (meshes.iter().skip(first).flat_map(|mesh| mesh.notes()).cloned().collect(), meshes.len())
    }

    /// Replaces a material, or else adds one. Gives its number.
    fn put_material(
        &mut self,
        number: Option<u32>,
        keys: &str,
        textures: [Option<PyRef<'_, Texture>>; 2],
    ) -> Result<u32> {
        let fields: MaterialFields = settings("", keys)?;
        let mut material = fields.build(&mut Loader::new(&Path::to_path_buf))?;
        let [texture, emission_texture] = textures.map(|texture| Some(texture?.0.clone()));
        material.texture = texture.or(material.texture);
        material.emission_texture = emission_texture.or(material.emission_texture);
        let Some(number) = number else { return Ok(self.world.add_material(material)?.index()) };
        self.world.set_material(MaterialId::from_index(number), material)?;
        Ok(number)
    }

    /// Changes the light of some worlds, or else of all.
    fn set_light(&mut self, worlds: Worlds, keys: &str, skybox: Option<PyRef<'_, Texture>>) -> Result<()> {
        let fields: LightFields = settings("light", keys)?;
        let mut loader = Loader::new(&Path::to_path_buf);
        let mut changed: Vec<(u32, Lighting)> = Vec::new();
        for world in worlds.unwrap_or_else(|| self.world.lightings().map(|(world, _)| world).collect()) {
            let mut lighting =
                fields.over(self.world.lighting(world), &mut loader).map_err(|error| error.within("light"))?;
            lighting.skybox = skybox.as_ref().map(|skybox| skybox.0.clone()).or(lighting.skybox);
            changed.push((world, lighting));
        }
        Ok(changed.into_iter().try_for_each(|(world, lighting)| self.world.set_lighting(world, lighting))?)
    }

    /// Both are shaped (worlds, lamps, 3). A lamp takes only what it has of the two.
    fn move_lamps(&mut self, positions: Array<'_, f32>, directions: Array<'_, f32>) -> Result<()> {
        let positions: &[[f32; 3]] = rows(&positions)?;
        let count = (positions.len() / self.columns.worlds as usize).max(1);
        let mut changed = Vec::new();
        for (world, (positions, directions)) in (0..).zip(positions.chunks(count).zip(rows(&directions)?.chunks(count)))
        {
            let mut lighting = self.world.lighting(world).clone();
            let problem = format_args!("has {count} lamps, but world {world} has {}", lighting.lamps.len());
            check::that(count == lighting.lamps.len(), "positions", problem)?;
            for (lamp, (position, direction)) in lighting.lamps.iter_mut().zip(positions.iter().zip(directions)) {
                lamp.position = lamp.position.and(Some(*position));
                lamp.direction = lamp.direction.and(Some(*direction));
            }
            lighting.validate()?;
            changed.extend((lighting.lamps != self.world.lighting(world).lamps).then_some((world, lighting)));
        }
        Ok(changed.into_iter().try_for_each(|(world, lighting)| self.world.set_lighting(world, lighting))?)
    }

    /// Gives an entity, in every world, the shape and the surface of another.
    fn restyle(&mut self, like: &str, mesh: Option<u32>, material: Option<u32>) -> Result<()> {
        for like in self.copies(like, mesh, material, &self.all_worlds())? {
            self.world.edit(like.world, like.id, |entity| {
                entity.shape = like.shape;
                entity.surface = like.surface;
                entity.visible = like.visible;
            })?;
        }
        Ok(())
    }

    fn set_colors(&mut self, worlds: Worlds, colors: Array<'_, u8>) -> Result<()> {
        let before: Vec<_> = self.world.surfaces().iter().map(|surface| surface.color).collect();
        let colors = self.columns.spread(&before, worlds.as_deref(), rows(&colors)?)?;
        Ok(self.world.set_colors(0, &colors)?)
    }

    /// −1 is none.
    fn set_materials(&mut self, worlds: Worlds, materials: Array<'_, i32>) -> Result<()> {
        let before: Vec<_> = self.world.surfaces().iter().map(|surface| surface.material).collect();
        let id = |number: &i32| u32::try_from(*number).ok().map(MaterialId::from_index);
        let given: Vec<_> = rows(&materials)?.iter().map(id).collect();
        let materials = self.columns.spread(&before, worlds.as_deref(), &given)?;
        Ok(self.world.set_materials(0, &materials)?)
    }

    fn set_scales(&mut self, worlds: Worlds, scales: Array<'_, f32>) -> Result<()> {
        let scales = self.columns.spread(self.world.scales(), worlds.as_deref(), rows(&scales)?)?;
        Ok(self.world.set_scales(0, &scales)?)
    }

    fn set_visible(&mut self, worlds: Worlds, visible: Array<'_, bool>) -> Result<()> {
        let given = visible.as_slice().map_err(PyErr::from)?;
        let visible = self.columns.spread(self.world.visible(), worlds.as_deref(), given)?;
        Ok(self.world.set_visible(0, &visible)?)
    }

    /// Adds all of the entities, or none.
    fn add(
        &mut self,
        worlds: Worlds,
        entities: Vec<String>,
        mesh: Option<u32>,
        material: Option<u32>,
        fixed: bool,
    ) -> Result<()> {
        let worlds = worlds.unwrap_or_else(|| if fixed { vec![EVERY_WORLD] } else { self.all_worlds() });
        check::that(!worlds.is_empty(), "world", "is empty")?;
        let before = self.world.len();
        let room = perception::World::MOST_ENTITIES - before;
        check::that(
            entities.len() * worlds.len() <= room,
            "position",
            format_args!("makes more entities, over all worlds, than the {room} that still fit"),
        )?;
        self.world.reserve(entities.len() * worlds.len())?;
        memory::check(
            "entities",
            (worlds.len() * size_of::<perception::Entity>() + entities.len() * 8 * self.columns.worlds as usize) as u64,
        )?;
        let mut add = |json: &String| -> Result<()> {
            let copies = self.copies(json, mesh, material, &worlds)?;
            Ok(copies.into_iter().try_for_each(|copy| self.world.add(copy).map(drop))?)
        };
        if let Err(error) = entities.iter().try_for_each(&mut add) {
            while let Some(last) = self.world.roles()[before..].last().copied() {
                self.world.remove(last.world, last.id)?;
            }
            return Err(error);
        }
        if !fixed {
            self.columns.extend(&self.world, before, &worlds);
        }
        Ok(())
    }

    /// Removes all of the entities, with their parts, or none.
    fn remove(&mut self, worlds: Worlds, ids: BTreeSet<u32>) -> Result<()> {
        let is_from_all = worlds.is_none();
        let worlds: BTreeSet<u32> = BTreeSet::from_iter(worlds.unwrap_or_else(|| self.all_worlds()));
        let is_meant = |role: &&Role| ids.contains(&role.id) || ids.contains(&role.whole);
        let is_within = |role: &&Role| role.world == EVERY_WORLD || worlds.contains(&role.world);
        let leaving: Vec<Role> = self.world.roles().iter().filter(is_meant).filter(is_within).copied().collect();
        let mut known: BTreeSet<u32> = leaving.iter().map(|role| role.id).collect();
        known.extend(self.columns.ids().filter(|id| is_from_all && ids.contains(id)));
        if let Some(id) = ids.difference(&known).next() {
            return Err(Invalid::new("ids", format!("has {id}, which is in none of these worlds")).into());
        }
        if let Some(shared) = leaving.iter().find(|role| role.world == EVERY_WORLD && !is_from_all) {
            return Err(Invalid::new("ids", format!("has {}, which all worlds share", shared.id)).into());
        }
        for Role { world, id, .. } in leaving {
            // A part may have gone with its whole.
            if self.world.row(world, id).is_some() {
                self.world.remove(world, id)?;
            }
        }
        self.columns.follow_removal(&self.world, |id| is_from_all && known.contains(&id));
        Ok(())
    }

    fn set_poses(
        &mut self,
        worlds: Worlds,
        positions: Array<'_, f32>,
        rotations: Option<Array<'_, f32>>,
        seconds: Option<f32>,
    ) -> Result<()> {
        let Self { world, columns, .. } = self;
        let worlds = worlds.as_deref();
        let positions = columns.spread(world.positions(), worlds, rows(&positions)?)?;
        let rotations = match rotations {
            Some(rotations) => columns.spread(world.rotations(), worlds, rows(&rotations)?)?,
            None => world.rotations().to_vec(),
        };
        let Some(seconds) = seconds else { return Ok(world.set_poses(0, &positions, &rotations)?) };
        let before = worlds.map(|_| (world.velocities().to_vec(), world.angular_velocities().to_vec()));
        world.move_to(0, &positions, &rotations, seconds)?;
        // The other worlds have not stood still, but are only not heard of.
        if let Some((linear, angular)) = before {
            let linear = columns.replace(&linear, worlds, |_, row| world.velocities()[row])?;
            let angular = columns.replace(&angular, worlds, |_, row| world.angular_velocities()[row])?;
            world.set_velocities(0, &linear, &angular)?;
        }
        Ok(())
    }

    fn set_velocities(&mut self, worlds: Worlds, linear: Array<'_, f32>, angular: Array<'_, f32>) -> Result<()> {
        let linear = self.columns.spread(self.world.velocities(), worlds.as_deref(), rows(&linear)?)?;
        let angular = self.columns.spread(self.world.angular_velocities(), worlds.as_deref(), rows(&angular)?)?;
        Ok(self.world.set_velocities(0, &linear, &angular)?)
    }

    fn clear_motion(&mut self, worlds: Vec<u32>) {
        self.world.clear_motion(&worlds);
    }
}
