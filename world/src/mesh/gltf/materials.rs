//! glTF's materials as ours. Their base colour, emission, opacity and sides carry over; they are all matt.

use super::data::Data;
use super::document::{self, Sampler, TextureInfo, item};
use crate::material::Material;
use crate::mesh::side_file::decode;
use crate::texture::{Texture, Wrap};
use glam::Affine2;
use mindseye_types::Invalid;
use std::collections::HashMap;
use std::sync::Arc;

/// A material, and what it asks of the vertices.
pub struct Paint {
    pub material: Material,
    /// In linear light. It multiplies the vertices' colours.
    pub color: [f64; 3],
    /// Whether the vertices' opacities count.
    pub has_alpha: bool,
    /// The set of coordinates that its textures use, and what is done to those.
    pub uv_set: Option<u32>,
    pub uv_transform: Affine2,
}

impl Default for Paint {
    /// For a primitive that has no material. It is seen from both sides.
    fn default() -> Self {
        let material = Material::default();
        Self { material, color: [1.0; 3], has_alpha: false, uv_set: None, uv_transform: Affine2::IDENTITY }
    }
}

/// glTF's factors and vertex colours are linear; all colours here are as a screen shows them.
pub fn to_srgb(linear: f64) -> u8 {
    let shown = if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (shown * 255.0).round() as u8
}

/// Those that have been read, by their index and by whether they keep their alpha.
#[derive(Default)]
pub struct Textures(HashMap<(usize, bool), Arc<Texture>>);

impl Textures {
    pub fn paint(&mut self, data: &Data<'_>, given: &document::Material) -> Result<Paint, Invalid> {
        let extensions = &given.extensions;
        let base = extensions.specular_glossiness.as_ref().unwrap_or(&given.pbr_metallic_roughness);
        let [red, green, blue, alpha] = base.base_color_factor.unwrap_or([1.0; 4]);
        let has_alpha = matches!(given.alpha_mode.as_str(), "MASK" | "BLEND");
        let cut_out = given.alpha_mode == "MASK";
        // Clear glass still shows by what it reflects.
        let not_transmitted = 1.0 - 0.8 * extensions.transmission.transmission_factor;
        let strength = extensions.emissive_strength.emissive_strength.unwrap_or(1.0);
        let unlit = extensions.unlit.is_some();
        let emits = given.emissive_factor != [0.0; 3] && !unlit;
        let emissive = given.emissive_texture.as_ref().filter(|_| emits);
        let mut texture =
            |info: Option<&TextureInfo>, keeps_alpha| info.map(|info| self.texture(data, info.index, keeps_alpha));
        let material = Material {
            texture: texture(base.base_color_texture.as_ref(), has_alpha).transpose()?,
            emission: if emits { given.emissive_factor.map(|channel| to_srgb(channel * strength)) } else { [0; 3] },
            emission_texture: texture(emissive, false).transpose()?,
            unlit,
            opacity: (if has_alpha { alpha } else { 1.0 } * not_transmitted).clamp(0.0, 1.0) as f32,
            cutoff: given.alpha_cutoff.filter(|_| cut_out).unwrap_or(0.5).clamp(0.0, 1.0),
            cut_out,
            cull_back_faces: !given.double_sided,
            ..Material::default()
        };
        let mut paint = Paint { material, color: [red, green, blue], has_alpha, ..Paint::default() };
        if let Some(info) = base.base_color_texture.as_ref().or(emissive) {
            let transform = &info.extensions.transform;
            let scale = transform.scale.unwrap_or([1.0; 2]).into();
            paint.uv_set = Some(transform.tex_coord.unwrap_or(info.tex_coord));
            paint.uv_transform =
                Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
        }
        Ok(paint)
    }

    fn texture(&mut self, data: &Data<'_>, index: usize, keeps_alpha: bool) -> Result<Arc<Texture>, Invalid> {
        const LINEAR: u32 = 9729;
        if let Some(known) = self.0.get(&(index, keeps_alpha)) {
            return Ok(known.clone());
        }
        let document = data.document;
        let texture = item(&document.textures, index, "textures")?;
        let lacks_source = || Invalid::new(format!("textures[{index}]"), "has no PNG or JPEG `source`");
        let source = texture.source.ok_or_else(lacks_source)?;
        let image = item(&document.images, source, "images")?;
        let picture = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => data.fetch(uri).and_then(|bytes| decode(&bytes)),
            (None, Some(view)) => decode(data.view(view)?),
            (None, None) => Err("it has neither a `uri` nor a `bufferView`".into()),
        };
        let unreadable = |error: String| Invalid::new(format!("images[{source}]"), format!("cannot be read: {error}"));
        let mut picture = picture.map_err(unreadable)?;
        if !keeps_alpha {
            picture.pixels_mut().for_each(|texel| texel[3] = 255);
        }
        let sampler = texture.sampler.map(|sampler| item(&document.samplers, sampler, "samplers")).transpose()?;
        let &Sampler { mag_filter, wrap_s, wrap_t } = sampler.unwrap_or(&Sampler::default());
        let wrap = [wrap_s, wrap_t].map(|mode| match mode {
            33071 => Wrap::Clamp,
            33648 => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let built = Texture::with_alpha(picture.width(), picture.height(), &picture, wrap);
        let built = Arc::new(built.map_err(|error| unreadable(error.to_string()))?.smooth(mag_filter == LINEAR));
        self.0.insert((index, keeps_alpha), built.clone());
        Ok(built)
    }
}
