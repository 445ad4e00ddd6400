//! Base-colour pictures with their smaller copies.

use super::layout::pack;
use image::RgbImage;
use mindseye_types::{Invalid, check};

/// What a texture shows beyond 0 and 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// A picture on a mesh. Distant surfaces read a halved copy, so that fine detail does not turn into salient noise.
#[derive(Clone, Debug)]
pub struct Texture {
    size: [u32; 2],
    wrap: [Wrap; 2],
    /// The picture, then each half-size copy down to one texel.
    texels: Vec<u32>,
}

impl Texture {
    /// The most texels along one side.
    pub const LONGEST_SIDE: u32 = 16_384;

    /// `rgb` has three bytes a texel, top row first. `wrap` is for the horizontal and the vertical.
    pub fn new(width: u32, height: u32, rgb: &[u8], wrap: [Wrap; 2]) -> Result<Self, Invalid> {
        check::between("texture.width", width, 1, Self::LONGEST_SIDE)?;
        check::between("texture.height", height, 1, Self::LONGEST_SIDE)?;
        let bytes = width as usize * height as usize * 3;
        check::that(rgb.len() == bytes, "texture.rgb", format_args!("has {} bytes, not {bytes}", rgb.len()))?;
        let mut level = RgbImage::from_raw(width, height, rgb.into()).expect("the length was checked");
        let mut texels: Vec<u32> = level.pixels().map(|texel| pack(texel.0)).collect();
        while level.len() > 3 {
            level = image::imageops::thumbnail(&level, (level.width() / 2).max(1), (level.height() / 2).max(1));
            texels.extend(level.pixels().map(|texel| pack(texel.0)));
        }
        Ok(Self { size: [width, height], wrap, texels })
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }
}

/// How the backends read a [`Texture`].
pub trait TextureLayout {
    /// The wrapping and all levels, for the device's copy.
    fn layout(&self) -> ([Wrap; 2], &[u32]);

    /// The packed texel nearest to `uv`, in the copy whose texels are about `footprint` of the picture's wide.
    fn sample(&self, uv: [f32; 2], footprint: f32) -> u32;
}

impl TextureLayout for Texture {
    fn layout(&self) -> ([Wrap; 2], &[u32]) {
        (self.wrap, &self.texels)
    }

    fn sample(&self, uv: [f32; 2], mut footprint: f32) -> u32 {
        let mut size = self.size;
        let mut first_texel = 0;
        while footprint >= 2.0 && size != [1, 1] {
            first_texel += size[0] * size[1];
            size = size.map(|side| (side / 2).max(1));
            footprint /= 2.0;
        }
        let [x, y] = [0, 1].map(|axis| {
            let within = match self.wrap[axis] {
                Wrap::Repeat => uv[axis] - uv[axis].floor(),
                Wrap::Clamp => uv[axis].clamp(0.0, 1.0),
                Wrap::Mirror => 1.0 - (uv[axis] - 2.0 * (uv[axis] / 2.0).floor() - 1.0).abs(),
            };
            ((within * size[axis] as f32) as u32).min(size[axis] - 1)
        });
        self.texels[(first_texel + y * size[0] + x) as usize]
    }
}
