//! Rays of the user's own.

use super::{Camera, Lens};
use crate::world::World;
use mindseye_types::{Invalid, MeshIndex, check};
use serde::Deserialize;

/// A set of directions that a world holds; many cameras may share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RaysId(u32);

impl MeshIndex for RaysId {
    fn from_index(index: u32) -> Self {
        Self(index)
    }

    fn index(self) -> u32 {
        self.0
    }
}

/// Directions in a file.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected `rays` to be a list of [x, y, z], or rows of them")]
pub enum RaysFields {
    /// One row.
    Row(Vec<[f32; 3]>),
    /// Several of one length.
    Rows(Vec<Vec<[f32; 3]>>),
}

impl RaysFields {
    /// A camera of these rays, with the range of another. The rays are added to `world`.
    pub fn camera(&self, like: &Camera, world: &mut World) -> Result<Camera, Invalid> {
        let rows = match self {
            Self::Row(row) => std::slice::from_ref(row),
            Self::Rows(rows) => rows,
        };
        let width = rows.first().map_or(0, Vec::len);
        check::that(rows.iter().all(|row| row.len() == width), "rays", "must have rows of one length")?;
        let max = Camera::LONGEST_SIDE;
        check::that(width <= max as usize, "rays", format_args!("has {width} in a row; give rows of at most {max}"))?;
        let problem = "cannot go with another lens";
        check::that(matches!(like.lens, Lens::Pinhole | Lens::Rays), "rays", problem)?;
        let rays = Some(world.add_rays(&rows.concat())?);
        Ok(Camera { width: width as u32, height: rows.len() as u32, lens: Lens::Rays, rays, ..*like })
    }
}
