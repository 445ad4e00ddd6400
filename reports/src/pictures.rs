//! Saliency of picture files: what `mindseye saliency` does.

pub use crate::listing::Listing;

use crate::drawing::heat;
use crate::error::Error;
use crate::folder::Folder;
use crate::listing;
use crate::npy::write_npy;
use crate::scores::{Entries, Entry};
use crate::table::{Table, text};
use image::RgbImage;
use mindseye_perception::{Device, Model, Picture, Saliency, SaliencyMap};
use mindseye_shaders::DeviceExt;
use mindseye_types::Invalid;
use mindseye_world::{FileError, picture};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// Pictures are held in memory in batches of about this many pixels.
const BATCH_PIXELS: usize = 1 << 24;
const MAX_BATCH_PICTURES: usize = 256;

/// How to treat the pictures.
#[derive(Clone, Debug)]
pub struct Options {
    /// The saliency model.
    pub model: Model,
    /// The side of its grid.
    pub cells: u32,
    /// Whether the pictures are the frames of a film.
    pub is_sequence: bool,
}

/// What came of an analysis.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The salient regions in all pictures.
    pub objects: usize,
    /// What each picture's results are called.
    stems: Vec<String>,
    /// What the user should know: renamed outputs.
    pub notices: Vec<String>,
}

impl Summary {
    /// The maps that were written to `out` for these pictures, for scoring.
    pub fn entries(&self, pictures: &[PathBuf], out: &Path) -> Entries {
        let entry = |(stem, picture): (&String, &PathBuf)| Entry {
            name: stem.clone(),
            picture: Some(picture.clone()),
            maps: vec![out.join(format!("{stem}.npy"))],
        };
        Entries {
            models: vec!["model".into()],
            all: self.stems.iter().zip(pictures).map(entry).collect(),
            notices: Vec::new(),
        }
    }
}

/// Writes each picture's map and overlay, and a table of all their objects. `progress` gets the number done so far.
pub fn analyse(
    device: &Device,
    paths: &[PathBuf],
    options: Options,
    folder: Folder,
    mut progress: impl FnMut(usize),
) -> Result<Summary, Error> {
    let Options { model, cells, is_sequence } = options;
    let mut summary = Summary::default();
    let sizes = paths.iter().map(|path| picture::size(path)).collect::<Result<Vec<_>, _>>()?;
    let stems = listing::unique_stems(paths, &mut summary.notices);
    let mut folder = folder.claim(&["objects.csv"])?;
    let mut objects = Table::start(&mut folder, "objects.csv", "image,rank,salience,x,y,pixels,left,top,right,bottom")?;

    let mut saliency = Saliency::new(device).cells(cells);
    let mut maps = Vec::new();
    let mut last_frame = None;
    let mut done = 0;
    while done < paths.len() {
        let batch = &paths[done..][..batch_length(&sizes[done..])];
        let mut frames = read_all(device, batch)?;
        let pictures = as_pictures(batch, &frames, last_frame.as_ref(), is_sequence)?;
        saliency.analyse(&pictures, model, &mut maps)?;
        for (frame, map) in frames.iter().zip(&maps) {
            write_map(&mut folder, &stems[done], frame, map)?;
            add_objects(&mut objects, &paths[done], &stems[done], map)?;
            summary.objects += map.objects().len();
            done += 1;
            progress(done);
        }
        if is_sequence {
            last_frame = frames.pop();
        }
    }
    objects.finish()?;
    folder.commit()?;
    Ok(Summary { stems, ..summary })
}

/// How many of the pictures of these sizes make the next batch.
fn batch_length(sizes: &[[usize; 2]]) -> usize {
    let mut length = 0;
    let mut pixels = 0;
    while length < sizes.len().min(MAX_BATCH_PICTURES) && pixels < BATCH_PIXELS {
        let [width, height] = sizes[length];
        pixels += width * height;
        length += 1;
    }
    length
}

/// Of several broken files, the first is named, whichever thread meets one first.
fn read_all(device: &Device, paths: &[PathBuf]) -> Result<Vec<RgbImage>, FileError> {
    let results: Vec<_> = device.install(|| paths.par_iter().map(|path| picture::read(path)).collect());
    results.into_iter().collect()
}

/// In a sequence, each picture follows the frame before it, and the first follows `previous`.
fn as_pictures<'a>(
    paths: &[PathBuf],
    frames: &'a [RgbImage],
    mut previous: Option<&'a RgbImage>,
    is_sequence: bool,
) -> Result<Vec<Picture<'a>>, FileError> {
    let mut pictures = Vec::new();
    for (frame, path) in frames.iter().zip(paths) {
        pictures.push(as_picture(frame, previous).map_err(|error| FileError::new(path, error))?);
        previous = is_sequence.then_some(frame);
    }
    Ok(pictures)
}

fn as_picture<'a>(frame: &'a RgbImage, previous: Option<&'a RgbImage>) -> Result<Picture<'a>, Invalid> {
    let picture = Picture::new(frame.width(), frame.height(), frame)?;
    match previous {
        Some(previous) => picture.after(as_picture(previous, None)?),
        None => Ok(picture),
    }
}

fn write_map(folder: &mut Folder, stem: &str, frame: &RgbImage, map: &SaliencyMap) -> Result<(), Error> {
    let [width, height] = map.size();
    write_npy(folder, format!("{stem}.npy"), &[height, width], map.values())?;
    // The overlay, and its PNG.
    mindseye_types::memory::check(stem, 2 * frame.len() as u64)?;
    folder.write_png(format!("{stem}.png"), &overlay(frame, map))
}

/// Dims a picture, and lets its saliency glow through.
fn overlay(frame: &RgbImage, map: &SaliencyMap) -> RgbImage {
    let mut overlay = frame.clone();
    for (pixel, salience) in overlay.pixels_mut().zip(map.values()) {
        for (channel, glow) in pixel.0.iter_mut().zip(heat(*salience)) {
            *channel = (0.45 * f32::from(*channel) + 0.55 * f32::from(glow)) as u8;
        }
    }
    overlay
}

fn add_objects(table: &mut Table, path: &Path, stem: &str, map: &SaliencyMap) -> Result<(), Error> {
    let name = listing::name_of(&path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default()));
    for (rank, object) in (1..).zip(map.objects()) {
        table.row((text(&name), rank, object.salience, object.peak, object.pixels, object.bounds))?;
    }
    Ok(())
}
