//! A material as files give it.

use super::loader::{Loader, TextureFiles};
use crate::color::Color;
use crate::material::{Flash, Material};
use crate::texture::{Texture, Wrap};
use mindseye_types::{Invalid, check};
use serde::Deserialize;
use std::path::PathBuf;
use std::sync::Arc;

/// The keys of a `material`, in a frame file or a scenario.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct MaterialFields {
    texture: Option<PathBuf>,
    cube: Option<Vec<PathBuf>>,
    pixels: Option<Vec<Vec<Color>>>,
    emission_texture: Option<PathBuf>,
    wrap: Option<Wrap>,
    smooth: Option<bool>,
    projected: Option<bool>,
    repeat: Option<[f32; 2]>,
    offset: Option<[f32; 2]>,
    specular: Option<f32>,
    shininess: Option<f32>,
    glow: Option<f32>,
    emission: Option<Color>,
    unlit: Option<bool>,
    opacity: Option<f32>,
    cutoff: Option<f32>,
    cut_out: Option<bool>,
    cull_back_faces: Option<bool>,
    flash: Option<Flash>,
}

impl MaterialFields {
    /// The pictures that it names.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.texture.iter().chain(self.cube.iter().flatten()).chain(&self.emission_texture)
    }

    /// Reads its pictures. The material is valid.
    pub fn build(&self, loader: &mut Loader<'_>) -> Result<Material, Invalid> {
        let default = Material::default();
        let emission_files = self.emission_texture.as_ref().map(|name| self.sampled(vec![name.clone()], false));
        let default_emission = if emission_files.is_some() { [255; 3] } else { default.emission };
        let material = Material {
            texture: self.texture(loader)?,
            emission_texture: emission_files.map(|files| loader.texture("emission_texture", files)).transpose()?,
            projected: self.projected.unwrap_or(default.projected),
            repeat: self.repeat.unwrap_or(default.repeat),
            offset: self.offset.unwrap_or(default.offset),
            specular: self.specular.unwrap_or(default.specular),
            shininess: self.shininess.unwrap_or(default.shininess),
            glow: self.glow.unwrap_or(default.glow),
            emission: self.emission.map_or(default_emission, |color| color.0),
            unlit: self.unlit.unwrap_or(default.unlit),
            opacity: self.opacity.unwrap_or(default.opacity),
            cutoff: self.cutoff.unwrap_or(default.cutoff),
            cut_out: self.cut_out.unwrap_or(default.cut_out),
            cull_back_faces: self.cull_back_faces.unwrap_or(default.cull_back_faces),
            flash: self.flash,
        };
        material.validate()?;
        Ok(material)
    }

    fn sampled(&self, names: Vec<PathBuf>, is_cube: bool) -> TextureFiles {
        TextureFiles { names, is_cube, wrap: self.wrap.unwrap_or_default(), is_smooth: self.smooth.unwrap_or(true) }
    }

    fn texture(&self, loader: &mut Loader<'_>) -> Result<Option<Arc<Texture>>, Invalid> {
        match (&self.texture, &self.cube, &self.pixels) {
            (None, None, None) => Ok(None),
            (Some(name), None, None) => loader.texture("texture", self.sampled(vec![name.clone()], false)).map(Some),
            (None, Some(names), None) => loader.texture("cube", self.sampled(names.clone(), true)).map(Some),
            (None, None, Some(rows)) => {
                let width = rows.first().map_or(0, Vec::len);
                let is_rectangle = width > 0 && rows.iter().all(|row| row.len() == width);
                check::that(is_rectangle, "pixels", "must be rows of colours, all of one length")?;
                let rgb: Vec<u8> = rows.iter().flatten().flat_map(|color| color.0).collect();
                let texture = Texture::new(width as u32, rows.len() as u32, &rgb, [self.wrap.unwrap_or_default(); 2])?;
                Ok(Some(Arc::new(texture.smooth(self.smooth.unwrap_or(false)))))
            }
            _ => Err(Invalid::new("texture", "and `cube` and `pixels` exclude each other")),
        }
    }
}
