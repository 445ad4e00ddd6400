//! The shapes that entities have.

use crate::check::{self, Invalid};
use serde::{Deserialize, Serialize};

/// A mesh that a world holds; many entities may share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MeshId(u32);

/// The number behind a [`MeshId`] or a like handle, for the crates that store such things or hand them to other languages.
pub trait MeshIndex {
    /// The id of the one that a world was given after `index` others.
    fn from_index(index: u32) -> Self;

    /// Its place among those of its world.
    fn index(self) -> u32;
}

impl MeshIndex for MeshId {
    #[inline]
    fn from_index(index: u32) -> Self {
        Self(index)
    }

    #[inline]
    fn index(self) -> u32 {
        self.0
    }
}

/// A shape about its own origin. Capsules and cylinders lie along local Y.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A cuboid.
    Box {
        /// Half its size along each axis.
        half_extents: [f32; 3],
    },
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// A cylinder with round caps.
    Capsule {
        /// The radius of the body and of the caps.
        radius: f32,
        /// Half the height, without the caps.
        half_height: f32,
    },
    /// A cylinder with flat caps.
    Cylinder {
        /// Its radius.
        radius: f32,
        /// Half its height.
        half_height: f32,
    },
    /// A ball stretched along its axes.
    Ellipsoid {
        /// The radius along each axis.
        radii: [f32; 3],
    },
    /// The unbounded plane of local X and Z, seen from both sides.
    Plane,
    /// An instance of a mesh.
    Mesh {
        /// Which mesh.
        mesh: MeshId,
        /// The factor along each of its axes.
        scale: [f32; 3],
    },
}

impl Shape {
    /// Refuses sizes that are not finite and positive.
    pub fn validate(&self) -> Result<(), Invalid> {
        match *self {
            Self::Box { half_extents } => check::positive("half_extents", &half_extents),
            Self::Sphere { radius } => check::positive("radius", &[radius]),
            Self::Capsule { radius, half_height } => {
                check::positive("radius", &[radius])?;
                check::not_negative("half_height", half_height)
            }
            Self::Cylinder { radius, half_height } => {
                check::positive("radius", &[radius])?;
                check::positive("half_height", &[half_height])
            }
            Self::Ellipsoid { radii } => check::positive("radii", &radii),
            Self::Plane => Ok(()),
            Self::Mesh { scale, .. } => check::positive("scale", &scale),
        }
    }
}
