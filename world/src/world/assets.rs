//! What a world holds besides its entities: meshes, materials, sets of rays, and light.

use super::World;
use crate::camera::{Camera, RaysId};
use crate::entity::EVERY_WORLD;
use crate::light::Light;
use crate::lighting::Lighting;
use crate::material::{Material, MaterialId};
use crate::mesh::Mesh;
use crate::revisions::Change;
use glam::Vec3;
use mindseye_types::{Invalid, MeshId, MeshIndex, check};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Assets {
    #[cfg_attr(feature = "snapshot", serde(with = "crate::snapshot::shared"))]
    meshes: Vec<Arc<Mesh>>,
    materials: Vec<Material>,
    pub rays: Vec<Arc<[[f32; 3]]>>,
    /// That of every world that has none of its own.
    pub lighting: Lighting,
    pub own_lightings: BTreeMap<u32, Lighting>,
}

impl World {
    /// The most materials in a world.
    pub const MAX_MATERIALS: usize = (1 << 24) - 1;

    /// Stores a mesh once, for any number of entities to use.
    pub fn add_mesh(&mut self, mesh: impl Into<Arc<Mesh>>) -> MeshId {
        self.assets.meshes.push(mesh.into());
        self.revisions.note(Change::Entities);
        MeshId::from_index(self.assets.meshes.len() as u32 - 1)
    }

    /// The meshes, in the order in which they were added.
    pub fn meshes(&self) -> &[Arc<Mesh>] {
        &self.assets.meshes
    }

    /// Reshapes a mesh for all entities that use it; see [`Mesh::set_vertices`].
    pub fn set_vertices(&mut self, mesh: MeshId, vertices: &[[f64; 3]], normals: &[[f32; 3]]) -> Result<(), Invalid> {
        let mesh = self.assets.meshes.get_mut(mesh.index() as usize);
        let mesh = mesh.ok_or_else(|| Invalid::new("mesh", "was not added to this world"))?;
        Arc::make_mut(mesh).set_vertices(vertices, normals)?;
        for change in [Change::Assets, Change::Looks, Change::Poses] {
            self.revisions.note(change);
        }
        Ok(())
    }

    /// Stores a material once, for any number of entities to use.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId, Invalid> {
        material.validate()?;
        let count = self.assets.materials.len();
        let problem = format_args!("are more than the limit of {}", Self::MAX_MATERIALS);
        check::that(count < Self::MAX_MATERIALS, "materials", problem)?;
        self.assets.materials.push(material);
        self.revisions.note(Change::Assets);
        Ok(MaterialId::from_index(count as u32))
    }

    /// Replaces a material for all entities that use it.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<(), Invalid> {
        self.check_material(id)?;
        material.validate()?;
        self.assets.materials[id.index() as usize] = material;
        self.revisions.note(Change::Assets);
        self.revisions.note(Change::Looks);
        Ok(())
    }

    pub(super) fn check_material(&self, id: MaterialId) -> Result<(), Invalid> {
        check::that((id.index() as usize) < self.assets.materials.len(), "material", "was not added to this world")
    }

    /// The materials, in the order in which they were added.
    pub fn materials(&self) -> &[Material] {
        &self.assets.materials
    }

    /// Stores directions in an eye's frame, at any length, for [`Camera::from_rays`]. An equal set is stored only once.
    pub fn add_rays(&mut self, directions: &[[f32; 3]]) -> Result<RaysId, Invalid> {
        let problem = format_args!("are {}, but must be from 1 to {}", directions.len(), Camera::MOST_PIXELS);
        check::that((1..=Camera::MOST_PIXELS as usize).contains(&directions.len()), "rays", problem)?;
        let unit = |(index, direction): (usize, &[f32; 3])| match Vec3::from(*direction).try_normalize() {
            Some(unit) => Ok(unit.into()),
            None => Err(Invalid::new(format!("rays[{index}]"), format!("is {direction:?}, which is no direction"))),
        };
        let set: Arc<[[f32; 3]]> = directions.iter().enumerate().map(unit).collect::<Result<_, _>>()?;
        let sets = &mut self.assets.rays;
        let index = sets.iter().position(|known| *known == set).unwrap_or_else(|| {
            sets.push(set);
            sets.len() - 1
        });
        Ok(RaysId::from_index(index as u32))
    }

    /// Sets the sun, sky and smoke of the worlds that have no lighting of their own.
    pub fn set_light(&mut self, light: Light) -> Result<(), Invalid> {
        self.set_lighting(EVERY_WORLD, Lighting { light, ..self.assets.lighting.clone() })
    }

    /// The sun, sky and smoke of the worlds that have no lighting of their own.
    pub fn light(&self) -> &Light {
        &self.assets.lighting.light
    }

    /// Gives one world a lighting of its own. That of [`EVERY_WORLD`] is for those that have none.
    pub fn set_lighting(&mut self, world: u32, lighting: Lighting) -> Result<(), Invalid> {
        lighting.validate()?;
        match world {
            EVERY_WORLD => self.assets.lighting = lighting,
            _ => drop(self.assets.own_lightings.insert(world, lighting)),
        }
        self.revisions.note(Change::Assets);
        Ok(())
    }

    /// Takes a world's own lighting away.
    pub fn remove_lighting(&mut self, world: u32) {
        self.assets.own_lightings.remove(&world);
        self.revisions.note(Change::Assets);
    }

    /// The lighting that a world has, its own or not.
    pub fn lighting(&self, world: u32) -> &Lighting {
        self.assets.own_lightings.get(&world).unwrap_or(&self.assets.lighting)
    }
}
