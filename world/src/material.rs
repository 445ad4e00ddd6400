//! How a surface takes light, apart from its colour.

use crate::texture::Texture;
use mindseye_types::{Invalid, MeshIndex, check};
use serde::Deserialize;
use std::sync::Arc;

/// A material that a world holds; many entities may share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct MaterialId(u32);

impl MeshIndex for MaterialId {
    fn from_index(index: u32) -> Self {
        Self(index)
    }

    fn index(self) -> u32 {
        self.0
    }
}

/// A glow that comes and goes with the time of the look. Eyes see its flicker as they see motion.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Flash {
    /// Flashes a second.
    pub hertz: f32,
    /// The share of each period for which it is on. A period starts with that part.
    pub duty: f32,
    /// The share of a period that has passed at time 0.
    pub phase: f32,
    /// The glow that it adds while it is on.
    pub glow: f32,
}

impl Default for Flash {
    fn default() -> Self {
        Self { hertz: 1.0, duty: 0.5, phase: 0.0, glow: 1.0 }
    }
}

impl Flash {
    /// Whether it glows at a time, in seconds.
    pub fn is_on(&self, time: f64) -> bool {
        (time * f64::from(self.hertz) + f64::from(self.phase)).rem_euclid(1.0) < f64::from(self.duty)
    }

    fn validate(&self) -> Result<(), Invalid> {
        check::positive("hertz", &[self.hertz])?;
        check::between("duty", self.duty, 0.0, 1.0)?;
        check::finite("phase", &[self.phase])?;
        check::not_negative("glow", self.glow)
    }
}

/// What a surface has beyond its colour. The default is opaque, matt and bare.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Material {
    /// It multiplies the colour and the opacity. A flat one is wrapped round the shape, or follows a mesh's `uvs`. A cube
    /// is seen from the shape's origin.
    #[cfg_attr(feature = "snapshot", serde(with = "crate::snapshot::shared"))]
    pub texture: Option<Arc<Texture>>,
    /// Lays the textures by position in metres, whatever the shape: a flat one along local X and Z.
    pub projected: bool,
    /// Multiplies the coordinates in a flat texture.
    pub repeat: [f32; 2],
    /// Is then added to them.
    pub offset: [f32; 2],
    /// The strength of highlights.
    pub specular: f32,
    /// Blinn and Phong's exponent: the higher, the smaller the highlights.
    pub shininess: f32,
    /// Adds to the entity's own [`glow`](crate::Surface::glow).
    pub glow: f32,
    /// A colour that is added to whatever the surface shows.
    pub emission: [u8; 3],
    /// It multiplies the emission, and lies as `texture` does.
    #[cfg_attr(feature = "snapshot", serde(with = "crate::snapshot::shared"))]
    pub emission_texture: Option<Arc<Texture>>,
    /// It shows its colour as it is, in any light.
    pub unlit: bool,
    /// Below 1, what lies behind shows through.
    pub opacity: f32,
    /// Where the opacity is below this, a pixel has the id and the depth of what lies behind.
    pub cutoff: f32,
    /// The surface is absent where the opacity is below `cutoff`, and opaque elsewhere.
    pub cut_out: bool,
    /// Triangles are seen only from where their corners run anticlockwise, and a plane only from above.
    pub cull_back_faces: bool,
    /// Makes it flash.
    pub flash: Option<Flash>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            texture: None,
            projected: false,
            repeat: [1.0; 2],
            offset: [0.0; 2],
            specular: 0.0,
            shininess: 64.0,
            glow: 0.0,
            emission: [0; 3],
            emission_texture: None,
            unlit: false,
            opacity: 1.0,
            cutoff: 0.5,
            cut_out: false,
            cull_back_faces: false,
            flash: None,
        }
    }
}

impl Material {
    /// The default material, with a texture.
    pub fn textured(texture: impl Into<Arc<Texture>>) -> Self {
        Self { texture: Some(texture.into()), ..Self::default() }
    }

    /// Refuses values that cannot be shown.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::finite("repeat", &self.repeat)?;
        check::finite("offset", &self.offset)?;
        check::not_negative("specular", self.specular)?;
        check::not_negative("shininess", self.shininess)?;
        check::not_negative("glow", self.glow)?;
        check::between("opacity", self.opacity, 0.0, 1.0)?;
        check::between("cutoff", self.cutoff, 0.0, 1.0)?;
        self.flash.map_or(Ok(()), |flash| flash.validate()).map_err(|error| error.within("flash"))
    }

    /// Whether it shows nothing but the surface's colour, from both sides.
    pub(crate) fn is_plain(&self) -> bool {
        let adds_light = self.specular > 0.0 || self.glow > 0.0 || self.emission != [0; 3] || self.flash.is_some();
        self.texture.is_none() && self.opacity == 1.0 && !(adds_light || self.unlit || self.cull_back_faces)
    }
}
