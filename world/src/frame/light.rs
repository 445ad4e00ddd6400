//! A world's light as files give it.

use super::loader::{Loader, TextureFiles};
use crate::color::Color;
use crate::light::Light;
use crate::lighting::{Lamp, Lighting};
use crate::texture::Wrap;
use mindseye_types::Invalid;
use serde::Deserialize;
use std::path::PathBuf;

/// The keys of `light`, in a frame file or a scenario.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LightFields {
    towards_sun: Option<[f32; 3]>,
    sun: Option<f32>,
    ambient: Option<f32>,
    sky: Option<Color>,
    extinction: Option<f32>,
    fog_color: Option<Color>,
    shadows: Option<bool>,
    lamps: Option<Vec<LampFields>>,
    horizon: Option<Color>,
    nadir: Option<Color>,
    skybox: Option<Vec<PathBuf>>,
    fixed_pipeline: Option<bool>,
}

impl LightFields {
    /// The pictures that it names.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.skybox.iter().flatten()
    }

    /// `base`, with what these keys state. The lighting is valid.
    pub fn over(&self, base: &Lighting, loader: &mut Loader<'_>) -> Result<Lighting, Invalid> {
        let bytes = |color: Option<Color>| color.map(|color| color.0);
        let light = Light {
            towards_sun: self.towards_sun.unwrap_or(base.light.towards_sun),
            sun: self.sun.unwrap_or(base.light.sun),
            ambient: self.ambient.unwrap_or(base.light.ambient),
            sky: bytes(self.sky).unwrap_or(base.light.sky),
            extinction: self.extinction.unwrap_or(base.light.extinction),
            fog_color: bytes(self.fog_color).unwrap_or(base.light.fog_color),
        };
        let cube = |names| TextureFiles { names, is_cube: true, wrap: Wrap::Clamp, is_smooth: true };
        let skybox = self.skybox.clone().map(|names| loader.texture("skybox", cube(names))).transpose()?;
        let lamps = self.lamps.as_ref().map(|lamps| lamps.iter().map(LampFields::build).collect());
        let lighting = Lighting {
            light,
            shadows: self.shadows.unwrap_or(base.shadows),
            lamps: lamps.unwrap_or_else(|| base.lamps.clone()),
            horizon: bytes(self.horizon).or(base.horizon),
            nadir: bytes(self.nadir).or(base.nadir),
            skybox: skybox.or_else(|| base.skybox.clone()),
            fixed_pipeline: self.fixed_pipeline.unwrap_or(base.fixed_pipeline),
        };
        lighting.validate()?;
        Ok(lighting)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected one strength, or [red, green, blue], where 1 is full")]
enum Strength {
    White(f32),
    Colored([f32; 3]),
}

impl Strength {
    fn per_channel(self) -> [f32; 3] {
        match self {
            Self::White(strength) => [strength; 3],
            Self::Colored(strengths) => strengths,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct LampFields {
    position: Option<[f32; 3]>,
    direction: Option<[f32; 3]>,
    #[serde(default)]
    headlight: bool,
    diffuse: Option<Strength>,
    specular: Option<Strength>,
    ambient: Option<Strength>,
    attenuation: Option<[f32; 3]>,
    cutoff_degrees: Option<f32>,
    exponent: Option<f32>,
    #[serde(default)]
    shadows: bool,
}

impl LampFields {
    fn build(&self) -> Lamp {
        let default = if self.headlight && self.position.is_none() { Lamp::headlight() } else { Lamp::WHITE };
        let diffuse = self.diffuse.map_or(default.diffuse, Strength::per_channel);
        Lamp {
            position: self.position,
            direction: self.direction.or(default.direction),
            headlight: self.headlight,
            diffuse,
            specular: self.specular.map_or(diffuse, Strength::per_channel),
            ambient: self.ambient.map_or(default.ambient, Strength::per_channel),
            attenuation: self.attenuation.unwrap_or(default.attenuation),
            cutoff_degrees: self.cutoff_degrees.unwrap_or(default.cutoff_degrees),
            exponent: self.exponent.unwrap_or(default.exponent),
            shadows: self.shadows,
        }
    }
}
