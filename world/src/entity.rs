//! One entity, as it goes into a world and comes out.

use crate::material::MaterialId;
use mindseye_types::{Invalid, NO_ROTATION, Shape, check};
use serde::{Deserialize, Serialize};

/// As an entity's `world`: it is stored once, and is present in all worlds.
pub const EVERY_WORLD: u32 = u32::MAX;

/// A second colour, in cubes that alternate with the entity's own along its local axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Checker {
    /// The colour of the odd cubes.
    #[serde(deserialize_with = "crate::color::deserialize")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::color::Color"))]
    pub color: [u8; 3],
    /// The edge of a cube, in metres.
    pub size: f32,
}

/// How an entity looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Surface {
    /// Its colour. It multiplies a mesh's own colours.
    pub color: [u8; 3],
    /// A pattern on it.
    pub checker: Option<Checker>,
    /// Light that it gives off, added to what falls on it. At 1 it shows its full colour in the dark.
    pub glow: f32,
    /// The light that falls on it, in place of the sun and the ambient light.
    pub light: Option<f32>,
    /// On a mesh it takes the place of the mesh's own, whose textures stay if it has none.
    pub material: Option<MaterialId>,
}

/// A thing in a world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entity {
    /// Any number but 0, unique within its world.
    pub id: u32,
    /// The world that it is in, or [`EVERY_WORLD`].
    pub world: u32,
    /// Its shape.
    pub shape: Shape,
    /// Stretches the shape along its own axes.
    pub scale: [f32; 3],
    /// Where the shape's origin is.
    pub position: [f32; 3],
    /// How it is turned.
    pub rotation: [f32; 4],
    /// Metres per second. Eyes see it as motion; a world does not move by itself.
    pub velocity: [f32; 3],
    /// Radians per second about the world's axes.
    pub angular_velocity: [f32; 3],
    /// How it looks.
    pub surface: Surface,
    /// Scenery blocks sight but is never a sighting.
    pub scenery: bool,
    /// Glass is there for moving bodies and for sound, but not for eyes.
    pub glass: bool,
    /// What is not visible is there neither for eyes nor for sound.
    pub visible: bool,
    /// The entity whose sighting this one counts towards.
    pub part_of: Option<u32>,
    /// Names by which a look can ask about it.
    pub tags: Vec<String>,
}

impl Entity {
    /// An entity at the origin of world 0. It is light grey, or white if it is a mesh, which has its own colours.
    pub fn new(id: u32, shape: Shape) -> Self {
        let color = if matches!(shape, Shape::Mesh { .. }) { [255; 3] } else { [200; 3] };
        Self {
            id,
            world: 0,
            shape,
            scale: [1.0; 3],
            position: [0.0; 3],
            rotation: NO_ROTATION,
            velocity: [0.0; 3],
            angular_velocity: [0.0; 3],
            surface: Surface { color, checker: None, glow: 0.0, light: None, material: None },
            scenery: false,
            glass: false,
            visible: true,
            part_of: None,
            tags: Vec::new(),
        }
    }

    /// Sets the position.
    #[must_use]
    pub fn at(self, position: [f32; 3]) -> Self {
        Self { position, ..self }
    }

    /// Sets the rotation.
    #[must_use]
    pub fn turned(self, rotation: [f32; 4]) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the velocity.
    #[must_use]
    pub fn moving(self, velocity: [f32; 3]) -> Self {
        Self { velocity, ..self }
    }

    /// Sets the colour.
    #[must_use]
    pub fn colored(mut self, color: [u8; 3]) -> Self {
        self.surface.color = color;
        self
    }

    /// Gives it a checker pattern.
    #[must_use]
    pub fn checkered(mut self, color: [u8; 3], size: f32) -> Self {
        self.surface.checker = Some(Checker { color, size });
        self
    }

    /// Sets the glow.
    #[must_use]
    pub fn glowing(mut self, glow: f32) -> Self {
        self.surface.glow = glow;
        self
    }

    /// Sets the material.
    #[must_use]
    pub fn made_of(mut self, material: MaterialId) -> Self {
        self.surface.material = Some(material);
        self
    }

    /// Sets the world.
    #[must_use]
    pub fn in_world(self, world: u32) -> Self {
        Self { world, ..self }
    }

    /// Makes it scenery.
    #[must_use]
    pub fn as_scenery(self) -> Self {
        Self { scenery: true, ..self }
    }

    /// Makes it glass.
    #[must_use]
    pub fn as_glass(self) -> Self {
        Self { glass: true, ..self }
    }

    /// Makes it a part of another entity.
    #[must_use]
    pub fn part_of(self, whole: u32) -> Self {
        Self { part_of: Some(whole), ..self }
    }

    /// Adds a tag.
    #[must_use]
    pub fn tagged(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Refuses values that no world could hold.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::that(self.id != 0, "id", "must not be 0, which marks a pixel that hits nothing")?;
        self.shape.validate()?;
        check::positive("scale", &self.scale)?;
        check::finite("position", &self.position)?;
        check::rotation("rotation", self.rotation)?;
        check::finite("velocity", &self.velocity)?;
        check::finite("angular_velocity", &self.angular_velocity)?;
        check::not_negative("glow", self.surface.glow)?;
        check::not_negative("light", self.surface.light.unwrap_or(0.0))?;
        if let Some(checker) = self.surface.checker {
            check::positive("checker.size", &[checker.size])?;
        }
        Ok(())
    }
}
