//! All the light of one world.

use crate::light::Light;
use crate::texture::{Texture, TextureLayout};
use mindseye_types::{Invalid, check};
use std::sync::Arc;

/// A source of light, as in OpenGL: directional with a `direction`, a point with a `position`, and a spot with both.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Lamp {
    /// Where it is.
    pub position: Option<[f32; 3]>,
    /// The way that it shines, at any length.
    pub direction: Option<[f32; 3]>,
    /// Its position and direction are in the frame of whichever eye looks.
    pub headlight: bool,
    /// The red, green and blue that it gives a surface that faces it. At 1, that shows its full colour.
    pub diffuse: [f32; 3],
    /// What it gives to highlights.
    pub specular: [f32; 3],
    /// What it gives every surface within its reach, in shadow or not.
    pub ambient: [f32; 3],
    /// With a position, its light is divided by `a + b × distance + c × distance²`.
    pub attenuation: [f32; 3],
    /// The angle from a spot's axis to its edge.
    pub cutoff_degrees: f32,
    /// A spot's light falls off as the cosine of the angle from its axis, to this power.
    pub exponent: f32,
    /// Whether things cast hard shadows in it.
    pub shadows: bool,
}

impl Lamp {
    pub(crate) const WHITE: Self = Self {
        position: None,
        direction: None,
        headlight: false,
        diffuse: [1.0; 3],
        specular: [1.0; 3],
        ambient: [0.0; 3],
        attenuation: [1.0, 0.0, 0.0],
        cutoff_degrees: 45.0,
        exponent: 0.0,
        shadows: false,
    };

    /// White light that shines one way everywhere.
    pub fn directional(direction: [f32; 3]) -> Self {
        Self { direction: Some(direction), ..Self::WHITE }
    }

    /// White light that shines every way from a point.
    pub fn point(position: [f32; 3]) -> Self {
        Self { position: Some(position), ..Self::WHITE }
    }

    /// A cone of white light.
    pub fn spot(position: [f32; 3], direction: [f32; 3], cutoff_degrees: f32) -> Self {
        Self { direction: Some(direction), cutoff_degrees, ..Self::point(position) }
    }

    /// White light along each eye's line of gaze.
    pub fn headlight() -> Self {
        Self { headlight: true, ..Self::directional([0.0, 0.0, -1.0]) }
    }

    fn validate(&self) -> Result<(), Invalid> {
        check::that(self.position.or(self.direction).is_some(), "direction", "or `position` is needed, or both")?;
        check::finite("position", &self.position.unwrap_or_default())?;
        if let Some(direction) = self.direction {
            check::finite("direction", &direction)?;
            check::that(glam::Vec3::from(direction).length() > 1e-6, "direction", "must not be zero")?;
        }
        let triples = [self.diffuse, self.specular, self.ambient, self.attenuation];
        for (field, values) in ["diffuse", "specular", "ambient", "attenuation"].into_iter().zip(triples) {
            values.into_iter().try_for_each(|value| check::not_negative(field, value))?;
        }
        check::that(self.attenuation != [0.0; 3], "attenuation", "must not be all zero")?;
        check::between("cutoff_degrees", self.cutoff_degrees, 0.0, 180.0)?;
        check::not_negative("exponent", self.exponent)
    }
}

/// All the light of a world: a [`Light`], and what it lacks.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Lighting {
    /// The sun, the ambient light, the sky's colour and the smoke.
    pub light: Light,
    /// Whether things cast hard shadows in the sun.
    pub shadows: bool,
    /// They shine beside the sun.
    pub lamps: Vec<Lamp>,
    /// The sky's colour at the horizon. Its own colour is then that straight up.
    pub horizon: Option<[u8; 3]>,
    /// The sky's colour straight down; the horizon's if absent.
    pub nadir: Option<[u8; 3]>,
    /// A [cube](Texture::cube) that takes the place of the sky's colours.
    #[cfg_attr(feature = "snapshot", serde(with = "crate::snapshot::shared"))]
    pub skybox: Option<Arc<Texture>>,
    /// Lights as OpenGL's fixed pipeline does: meshes at their corners, and with the lit colour cut off at white before the
    /// texture multiplies it.
    pub fixed_pipeline: bool,
}

impl From<Light> for Lighting {
    fn from(light: Light) -> Self {
        Self { light, ..Self::default() }
    }
}

impl Lighting {
    /// The most lamps in one world.
    pub const MAX_LAMPS: usize = 31;

    /// Refuses light that cannot be shown.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.light.validate()?;
        let problem = format_args!("are {}; the limit is {}", self.lamps.len(), Self::MAX_LAMPS);
        check::that(self.lamps.len() <= Self::MAX_LAMPS, "lamps", problem)?;
        for (index, lamp) in self.lamps.iter().enumerate() {
            lamp.validate().map_err(|error| error.within(format_args!("lamps[{index}]")))?;
        }
        check::that(self.skybox.as_ref().is_none_or(|sky| sky.layout().is_cube), "skybox", "must be a cube")
    }
}
