//! Pictures on surfaces, each with its smaller copies.

use crate::error::FileError;
use crate::picture;
use image::RgbaImage;
use mindseye_types::{Invalid, check};
use serde::Deserialize;
use std::path::Path;

/// What a texture shows beyond 0 and 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Wrap {
    /// It starts again.
    #[default]
    Repeat = 0,
    /// Its edge goes on.
    Clamp = 1,
    /// It starts again, mirrored.
    Mirror = 2,
}

/// One of the copies of a texture's face, each of which is half the size of the last.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct MipLevel {
    /// Width and height.
    pub size: [u32; 2],
    /// Where its texels start among those of the face.
    pub first: u32,
}

/// A picture on a surface, or the six of a cube.
///
/// A distant surface reads a blend of two smaller copies, so that fine detail neither shimmers nor turns into salient noise.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Texture {
    wrap: [Wrap; 2],
    is_smooth: bool,
    is_cube: bool,
    is_opaque: bool,
    levels: Vec<MipLevel>,
    /// Face after face, and within each level after level. Red is the low byte, and alpha the high one.
    texels: Vec<u32>,
}

impl Texture {
    /// The most texels along one side.
    pub const LONGEST_SIDE: u32 = 16_384;

    /// `rgb` has three bytes a texel, top row first. `wrap` is for the horizontal and the vertical.
    pub fn new(width: u32, height: u32, rgb: &[u8], wrap: [Wrap; 2]) -> Result<Self, Invalid> {
        check_size(width, height, "texture.rgb", rgb, 3)?;
        let rgba: Vec<u8> = rgb.as_chunks().0.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect();
        Self::with_alpha(width, height, &rgba, wrap)
    }

    /// As [`new`](Self::new), with a fourth byte for each texel's opacity.
    pub fn with_alpha(width: u32, height: u32, rgba: &[u8], wrap: [Wrap; 2]) -> Result<Self, Invalid> {
        check_size(width, height, "texture.rgba", rgba, 4)?;
        let is_opaque = rgba.iter().skip(3).step_by(4).all(|alpha| *alpha == 255);
        let mut texture = Self { wrap, is_smooth: false, is_cube: false, is_opaque, levels: vec![], texels: vec![] };
        let mut level = RgbaImage::from_raw(width, height, rgba.into()).expect("the length was checked");
        loop {
            let (width, height) = level.dimensions();
            texture.levels.push(MipLevel { size: [width, height], first: texture.texels.len() as u32 });
            texture.texels.extend(level.pixels().map(|texel| u32::from_le_bytes(texel.0)));
            if width == 1 && height == 1 {
                return Ok(texture);
            }
            level = image::imageops::thumbnail(&level, (width / 2).max(1), (height / 2).max(1));
        }
    }

    /// Reads a PNG or JPEG file, with its transparency. The texture is [smooth](Self::smooth).
    pub fn load(path: impl AsRef<Path>, wrap: [Wrap; 2]) -> Result<Self, FileError> {
        let path = path.as_ref();
        let picture = picture::read_upright(path)?.into_rgba8();
        let texture = Self::with_alpha(picture.width(), picture.height(), &picture, wrap);
        Ok(texture.map_err(|error| FileError::new(path, error))?.smooth(true))
    }

    /// A cube with one picture on all its faces, or six of one size: for +X, −X, +Y, −Y, +Z and −Z, as in OpenGL.
    pub fn cube(faces: &[Self]) -> Result<Self, Invalid> {
        check::that(
            matches!(faces.len(), 1 | 6),
            "cube",
            format_args!("needs 1 or 6 pictures, but has {}", faces.len()),
        )?;
        let first = &faces[0];
        for (index, face) in faces.iter().enumerate() {
            let field = format!("cube[{index}]");
            check::that(!face.is_cube, &field, "is a cube itself")?;
            let problem = format_args!("has the size {:?}, but the first has {:?}", face.size(), first.size());
            check::that(face.size() == first.size(), &field, problem)?;
        }
        Ok(Self {
            wrap: [Wrap::Clamp; 2],
            is_smooth: first.is_smooth,
            is_cube: true,
            is_opaque: faces.iter().all(|face| face.is_opaque),
            levels: first.levels.clone(),
            texels: faces.iter().flat_map(|face| &face.texels).copied().collect(),
        })
    }

    /// Sets whether neighbouring texels blend when they are seen from close by. If not, each shows as a sharp square.
    #[must_use]
    pub fn smooth(self, is_smooth: bool) -> Self {
        Self { is_smooth, ..self }
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.levels[0].size
    }
}

fn check_size(width: u32, height: u32, field: &str, bytes: &[u8], channels: usize) -> Result<(), Invalid> {
    check::between("texture.width", width, 1, Texture::LONGEST_SIDE)?;
    check::between("texture.height", height, 1, Texture::LONGEST_SIDE)?;
    let expected = width as usize * height as usize * channels;
    check::that(bytes.len() == expected, field, format_args!("has {} bytes, not {expected}", bytes.len()))
}

/// A texture's arrays and settings.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "each is the texture's field of its name")]
pub struct Texels<'a> {
    pub wrap: [Wrap; 2],
    pub is_smooth: bool,
    pub is_cube: bool,
    pub is_opaque: bool,
    pub levels: &'a [MipLevel],
    pub texels: &'a [u32],
    /// The texels from one face to the next. It is 0 where there is only one.
    pub face_stride: u32,
}

/// How the backends read a [`Texture`].
pub trait TextureLayout {
    /// Its arrays and settings.
    fn layout(&self) -> Texels<'_>;
}

impl TextureLayout for Texture {
    #[inline]
    fn layout(&self) -> Texels<'_> {
        let Self { wrap, is_smooth, is_cube, is_opaque, ref levels, ref texels } = *self;
        let per_face = levels[levels.len() - 1].first + 1;
        let face_stride = if texels.len() > per_face as usize { per_face } else { 0 };
        Texels { wrap, is_smooth, is_cube, is_opaque, levels, texels, face_stride }
    }
}
