//! PNG and JPEG files, as they are shown: turned as their EXIF data says, and over white where they are transparent.

use crate::error::FileError;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageReader, Rgb, RgbImage, RgbaImage};
use mindseye_types::{Invalid, check, memory};
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;

/// The most pixels in a picture.
pub const MAX_PIXELS: u64 = 1 << 28;
/// The most pixels along one side.
pub const MAX_SIDE: u32 = 1 << 20;

/// Refuses a picture that is empty or too large.
pub fn check_size(width: u32, height: u32) -> Result<(), Invalid> {
    check::between("width", width, 1, MAX_SIDE)?;
    check::between("height", height, 1, MAX_SIDE)?;
    check::between("width × height", u64::from(width) * u64::from(height), 1, MAX_PIXELS)
}

type Fault = Box<dyn std::error::Error>;

/// Reads a picture's header, whatever its name claims.
fn open<'a>(bytes: impl BufRead + Seek + 'a) -> Result<(impl ImageDecoder + 'a, Orientation), Fault> {
    let mut reader = ImageReader::new(bytes).with_guessed_format()?;
    if !reader.format().is_some_and(|format| format.reading_enabled()) {
        return Err("is not a PNG or JPEG picture".into());
    }
    reader.no_limits();
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    Ok((decoder, orientation))
}

/// The width and height that [`read`] will give, without decoding the pixels.
pub fn size(path: &Path) -> Result<[usize; 2], FileError> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let file = File::open(path).map_err(|error| FileError::new(path, error))?;
    let (decoder, orientation) = open(BufReader::new(file)).map_err(|error| FileError::new(path, error))?;
    let (width, height) = decoder.dimensions();
    let lies_on_its_side = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    let size = if lies_on_its_side { [height, width] } else { [width, height] };
    Ok(size.map(|side| side as usize))
}

/// The decoder would fill the rest of such a JPEG with grey.
fn is_truncated_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let Some(mut rest) = bytes.strip_prefix(&[0xff, 0xd8]) else { return false };
    // The segments before the scan are skipped, since a thumbnail among them has an end of its own.
    while let [0xff, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let is_padding = marker == 0xff;
        let length = if is_padding { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    !rest.windows(2).any(|pair| pair == END_OF_IMAGE)
}

/// Gives the pixels as they are stored, and how they are to be turned.
pub(crate) fn decode(bytes: &[u8]) -> Result<(DynamicImage, Orientation), Fault> {
    if is_truncated_jpeg(bytes) {
        return Err("is truncated: it ends before its last pixels".into());
    }
    let (decoder, orientation) = open(Cursor::new(bytes))?;
    // It may be copied twice, to be turned and to change its channels.
    memory::check("pixels", 3 * decoder.total_bytes())?;
    Ok((DynamicImage::from_decoder(decoder)?, orientation))
}

/// Reads a PNG or JPEG file, turned as it is shown.
pub fn read_upright(path: &Path) -> Result<DynamicImage, FileError> {
    let bytes = std::fs::read(path).map_err(|error| FileError::new(path, error))?;
    let (mut picture, orientation) = decode(&bytes).map_err(|error| FileError::new(path, error))?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// Reads a PNG or JPEG file as it is shown.
pub fn read(path: &Path) -> Result<RgbImage, FileError> {
    let picture = read_upright(path)?;
    Ok(if picture.color().has_alpha() { over_white(&picture.into_rgba8()) } else { picture.into_rgb8() })
}

fn over_white(picture: &RgbaImage) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0.map(u32::from);
        Rgb([red, green, blue].map(|channel| ((channel * alpha + 255 * (255 - alpha) + 127) / 255) as u8))
    })
}
