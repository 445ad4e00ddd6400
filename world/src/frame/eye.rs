//! An eye as a frame file gives it.

use crate::camera::Camera;
use crate::eye::{Eye, Focus};
use crate::lenient;
use crate::world::World;
use mindseye_types::{Invalid, NO_ROTATION, check};
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct EyeFields {
    position: [f32; 3],
    rotation: Option<[f32; 4]>,
    owner: Option<u32>,
    world: Option<u32>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Camera>"))]
    camera: Option<Map<String, Value>>,
    #[serde(default)]
    focus: Focus,
}

impl EyeFields {
    /// `camera` is the file's. The eye's own states only what differs from that.
    pub fn build(self, id: u32, mut camera: Camera, world: &World) -> Result<Eye, Invalid> {
        if let Some(changes) = &self.camera {
            // The file's horizontal angle belongs to the file's lens.
            if changes.keys().any(|key| check::same(key, "lens")) {
                camera.fov_x_degrees = None;
            }
            camera = lenient::overlay(&camera, changes, "camera")?;
        }
        let eye = Eye {
            id,
            position: self.position,
            rotation: self.rotation.unwrap_or(NO_ROTATION),
            owner: self.owner,
            world: self.world.unwrap_or(0),
            camera,
            focus: self.focus,
        };
        eye.validate(world)?;
        Ok(eye)
    }
}
