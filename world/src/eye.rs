//! An eye: a camera with a pose, and with something to look out for.

use crate::camera::Camera;
use crate::world::{World, WorldExt};
use mindseye_types::{Invalid, NO_ROTATION, check};
use serde::{Deserialize, Serialize};

/// How much each kind of contrast counts for an eye. 1 is neutral, and 0 ignores it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is the weight of what it names")]
pub struct Focus {
    pub bright: f32,
    pub dark: f32,
    pub red: f32,
    pub green: f32,
    pub yellow: f32,
    pub blue: f32,
    pub motion: f32,
}

impl Default for Focus {
    fn default() -> Self {
        Self { bright: 1.0, dark: 1.0, red: 1.0, green: 1.0, yellow: 1.0, blue: 1.0, motion: 1.0 }
    }
}

impl Focus {
    /// The names of the fields, in their order.
    pub const NAMES: [&str; 7] = ["bright", "dark", "red", "green", "yellow", "blue", "motion"];

    /// The inverse of [`weights`](Self::weights).
    pub fn from_weights(weights: [f32; 7]) -> Self {
        let [bright, dark, red, green, yellow, blue, motion] = weights;
        Self { bright, dark, red, green, yellow, blue, motion }
    }

    /// The weights, in the order of [`NAMES`](Self::NAMES).
    pub fn weights(&self) -> [f32; 7] {
        [self.bright, self.dark, self.red, self.green, self.yellow, self.blue, self.motion]
    }

    /// Refuses weights outside 0 to 100.
    pub fn validate(&self) -> Result<(), Invalid> {
        if self.weights().iter().fold(true, |all, weight| all & (0.0..=100.0).contains(weight)) {
            return Ok(());
        }
        Self::NAMES.iter().zip(self.weights()).try_for_each(|(name, weight)| check::between(name, weight, 0.0, 100.0))
    }
}

/// A point of view. It looks along its local −Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Eye {
    /// Names the eye from one look to the next, within its world. What it has seen before is kept under this id.
    pub id: u32,
    /// Where it is.
    pub position: [f32; 3],
    /// How it is turned.
    pub rotation: [f32; 4],
    /// The entity that carries it. The eye sees no part of that body.
    pub owner: Option<u32>,
    /// The world that it sees.
    pub world: u32,
    /// Its size, lens and range.
    pub camera: Camera,
    /// What it is looking out for.
    pub focus: Focus,
}

impl Eye {
    /// An eye at the origin of world 0.
    pub fn new(id: u32, camera: Camera) -> Self {
        Self { id, position: [0.0; 3], rotation: NO_ROTATION, owner: None, world: 0, camera, focus: Focus::default() }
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

    /// Sets the owner.
    #[must_use]
    pub fn owned_by(self, owner: u32) -> Self {
        Self { owner: Some(owner), ..self }
    }

    /// Sets the world.
    #[must_use]
    pub fn in_world(self, world: u32) -> Self {
        Self { world, ..self }
    }

    /// Refuses an eye that cannot look into `world`.
    pub fn validate(&self, world: &World) -> Result<(), Invalid> {
        check::finite("position", &self.position)?;
        check::rotation("rotation", self.rotation)?;
        world.validate_camera(&self.camera).map_err(|error| error.within("camera"))?;
        self.focus.validate().map_err(|error| error.within("focus"))?;
        if let Some(owner) = self.owner
            && world.row(self.world, owner).is_none()
        {
            return Err(Invalid::new("owner", format!("is {owner}, which is no entity in world {}", self.world)));
        }
        Ok(())
    }
}
