//! Sun, sky and smoke.

use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};

/// Sun, sky and smoke. A [`Lighting`](crate::Lighting) adds lamps and shadows.
///
/// A surface shows `color × (ambient + sun × max(0, normal · towards_sun) + glow)`, of which the share
/// `exp(−extinction × distance)` reaches the eye; the rest is `fog_color`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Light {
    /// The direction in which the sun lies, at any length.
    pub towards_sun: [f32; 3],
    /// The sun's strength.
    pub sun: f32,
    /// The light that reaches every surface.
    pub ambient: f32,
    /// What a ray that hits nothing shows. It is fogged as if it lay at the camera's `far`.
    #[serde(deserialize_with = "crate::color::deserialize")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::color::Color"))]
    pub sky: [u8; 3],
    /// The extinction coefficient of smoke or fog, per metre.
    pub extinction: f32,
    /// The colour of the smoke or fog.
    #[serde(deserialize_with = "crate::color::deserialize")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::color::Color"))]
    pub fog_color: [u8; 3],
}

impl Default for Light {
    fn default() -> Self {
        Self {
            towards_sun: [1.0, 2.0, 1.0],
            sun: 0.35,
            ambient: 0.7,
            sky: [170, 195, 225],
            extinction: 0.0,
            fog_color: [160; 3],
        }
    }
}

impl Light {
    /// Refuses negative or non-finite light.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::finite("towards_sun", &self.towards_sun)?;
        check::that(glam::Vec3::from(self.towards_sun).length() > 1e-6, "towards_sun", "must not be zero")?;
        check::not_negative("sun", self.sun)?;
        check::not_negative("ambient", self.ambient)?;
        check::not_negative("extinction", self.extinction)
    }
}
