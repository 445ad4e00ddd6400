//! An eye as a frame file gives it.

use crate::camera::{Camera, RaysFields};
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
    rays: Option<RaysFields>,
    #[serde(default)]
    focus: Focus,
}

impl EyeFields {
    /// `camera` is the file's. The eye's own states only what differs from that.
    pub fn build(self, id: u32, mut camera: Camera, world: &mut World) -> Result<Eye, Invalid> {
        if let Some(changes) = &self.camera {
            // What only some lenses take belongs to the file's lens.
            if changes.keys().any(|key| check::same(key, "lens")) {
                let Camera { width, height, fov_y_degrees, near, far, samples, .. } = camera;
                camera = Camera { samples, ..Camera::pinhole(width, height, fov_y_degrees).range(near, far) };
            }
            camera = lenient::overlay(&camera, changes, "camera")?;
        }
        if let Some(rays) = &self.rays {
            camera = rays.camera(&Camera::default().range(camera.near, camera.far), world)?;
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
