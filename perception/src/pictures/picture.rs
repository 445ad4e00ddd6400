//! A picture or a film's frame, checked.

use mindseye_types::{Invalid, check};

/// A picture in the caller's memory.
#[derive(Clone, Copy, Debug)]
pub struct Picture<'a> {
    pub(super) width: usize,
    pub(super) pixels: &'a [[u8; 3]],
    pub(super) previous: Option<&'a [[u8; 3]]>,
}

impl<'a> Picture<'a> {
    /// The most pixels in a picture: a little above the largest phone cameras.
    pub const MOST_PIXELS: u64 = 1 << 28;
    /// The most pixels along one side.
    pub const LONGEST_SIDE: u32 = 1 << 20;

    /// Refuses a size that [`new`](Self::new) would refuse. Call it on a file's header, before decoding takes the memory.
    pub fn check_size(width: u32, height: u32) -> Result<(), Invalid> {
        check::between("width", width, 1, Self::LONGEST_SIDE)?;
        check::between("height", height, 1, Self::LONGEST_SIDE)?;
        check::between("width × height", u64::from(width) * u64::from(height), 1, Self::MOST_PIXELS)
    }

    /// `rgb` has three bytes a pixel, top row first.
    pub fn new(width: u32, height: u32, rgb: &'a [u8]) -> Result<Self, Invalid> {
        Self::check_size(width, height)?;
        let bytes = width as usize * height as usize * 3;
        check::that(
            rgb.len() == bytes,
            "rgb",
            format_args!("has {} bytes, but {width}×{height} takes {bytes}", rgb.len()),
        )?;
        Ok(Self { width: width as usize, pixels: rgb.as_chunks().0, previous: None })
    }

    /// The same picture as the frame of a film that follows `previous`, so that what changed counts as motion.
    pub fn after(self, previous: Picture<'a>) -> Result<Self, Invalid> {
        let [width, height] = self.size();
        let [old_width, old_height] = previous.size();
        let problem = format_args!("is {width}×{height}, but the frame before is {old_width}×{old_height}");
        check::that(self.size() == previous.size(), "size", problem)?;
        Ok(Self { previous: Some(previous.pixels), ..self })
    }

    pub(super) fn size(&self) -> [usize; 2] {
        [self.width, self.pixels.len() / self.width]
    }

    /// This frame and the one before; itself twice if there is none.
    pub(super) fn frames(&self) -> [&'a [[u8; 3]]; 2] {
        [self.pixels, self.previous.unwrap_or(self.pixels)]
    }
}
