//! Saliency of picture files: what `mindseye saliency` does.

use crate::output::{Folder, Table, heat_overlay, text, write_npy};
use crate::perception::{Fixations, GazeScore, Model, Picture, Saliency, SaliencyMap};
use crate::{Device, Error, FileError};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageReader, RgbImage};
use mindseye_shaders::DeviceExt;
use rayon::prelude::*;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const EXTENSIONS: [&str; 3] = ["png", "jpg", "jpeg"];
/// Pictures are held in memory in batches of about this many pixels.
const BATCH_PIXELS: usize = 1 << 24;
const BATCH_PICTURES: usize = 256;

/// How to treat the pictures.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The saliency model.
    pub model: Model,
    /// Whether the pictures are the frames of a film.
    pub sequence: bool,
    /// Where people looked, to score the maps against.
    pub fixations: Option<Fixations>,
}

/// What came of a run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The salient regions in all pictures.
    pub objects: usize,
    /// The mean scores of the model and of the centre-bias baseline, if there were fixations.
    pub scores: Option<(GazeScore, GazeScore)>,
    /// What the user should know: renamed outputs, and fixations that had no picture.
    pub notices: Vec<String>,
}

/// Replaces each folder by its pictures, with numbers in their order. Also gives the entries that were passed over.
pub fn list(inputs: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<PathBuf>), FileError> {
    let (mut pictures, mut passed_over) = (Vec::new(), Vec::new());
    for input in inputs {
        if !input.is_dir() {
            pictures.push(input.clone());
            continue;
        }
        let entries = input.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(|error| FileError::new(input, error))?;
        entries.sort_by_cached_key(|path| (natural_key(&name_of(path)), path.clone()));
        let has_extension = |path: &PathBuf| {
            path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
        };
        let (found, others): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .partition(|path| path.is_file() && has_extension(path) && !name_of(path).starts_with('.'));
        if found.is_empty() {
            return Err(FileError::new(input, "has no PNG or JPEG files"));
        }
        pictures.extend(found);
        passed_over.extend(others);
    }
    Ok((pictures, passed_over))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// Pads each run of digits, so that `frame2` comes before `frame10`.
fn natural_key(name: &str) -> String {
    let letters: Vec<char> = name.to_lowercase().chars().collect();
    let runs = letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_iter);
    runs.map(|run| if run.starts_with(|letter: char| letter.is_ascii_digit()) { format!("{run:0>20}") } else { run })
        .collect()
}

/// Reads a file's header, whatever its extension claims, and gives its size as it is shown.
fn open(path: &Path) -> Result<(impl ImageDecoder, Orientation, [usize; 2]), Box<dyn std::error::Error>> {
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    if !reader.format().is_some_and(|format| format.reading_enabled()) {
        return Err("is not a PNG or JPEG picture".into());
    }
    reader.no_limits();
    let mut decoder = reader.into_decoder()?;
    let ((width, height), orientation) = (decoder.dimensions(), decoder.orientation()?);
    Picture::check_size(width, height)?;
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let lies_on_its_side = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    Ok((
        decoder,
        orientation,
        if lies_on_its_side { [height, width] } else { [width, height] }.map(|side| side as usize),
    ))
}

/// Reads a PNG or JPEG file as it is shown: turned as its EXIF data says, and over white where it is transparent.
pub(crate) fn read(path: &Path) -> Result<RgbImage, FileError> {
    let (decoder, orientation, _) = open(path).map_err(|error| FileError::new(path, error))?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(|error| FileError::new(path, error))?;
    picture.apply_orientation(orientation);
    if !picture.color().has_alpha() {
        return Ok(picture.into_rgb8());
    }
    let picture = picture.into_rgba8();
    Ok(RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0.map(u32::from);
        image::Rgb([red, green, blue].map(|channel| ((channel * alpha + 255 * (255 - alpha) + 127) / 255) as u8))
    }))
}

/// Each picture's stem. One that an earlier picture has, in any letter case, gets a number.
fn stems(pictures: &[PathBuf], notices: &mut Vec<String>) -> Vec<String> {
    let own: Vec<String> =
        pictures.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into()).collect();
    let (wanted, mut taken): (HashSet<String>, _) =
        (own.iter().map(|stem| stem.to_lowercase()).collect(), HashSet::new());
    let unique = |(stem, path): (String, &PathBuf)| {
        if taken.insert(stem.to_lowercase()) {
            return stem;
        }
        let mut numbered = (2..).map(|number| format!("{stem}-{number}"));
        let stem = numbered
            .find(|stem| !wanted.contains(&stem.to_lowercase()) && taken.insert(stem.to_lowercase()))
            .unwrap_or_default();
        notices
            .push(format!("{} has the stem of an earlier picture, so its results are called {stem}", path.display()));
        stem
    };
    own.into_iter().zip(pictures).map(unique).collect()
}

/// The name under which the table has each picture: its path, its file name or its stem.
fn match_fixations(
    fixations: &mut Fixations,
    pictures: &[PathBuf],
    sizes: &[[usize; 2]],
    notices: &mut Vec<String>,
) -> Result<Vec<String>, FileError> {
    let (mut unused, mut names): (HashSet<String>, _) = (fixations.images().map(String::from).collect(), Vec::new());
    for (path, size) in pictures.iter().zip(sizes) {
        let spellings = [path.as_os_str(), path.file_name().unwrap_or_default(), path.file_stem().unwrap_or_default()];
        let name = spellings.iter().find_map(|name| unused.take(&*name.to_string_lossy()));
        let name =
            name.ok_or_else(|| FileError::new(path, "has no fixations of its own in the table's `image` column"))?;
        fixations.set_size(&name, *size)?;
        names.push(name);
    }
    if let Some(example) = unused.iter().min() {
        notices.push(format!(
            "the fixations on {} pictures that were not given, such as {example}, are not used",
            unused.len()
        ));
    }
    Ok(names)
}

/// Writes each picture's map and overlay, and a table of all their objects. `progress` gets the number done so far.
pub fn analyse(
    device: &Device,
    pictures: &[PathBuf],
    mut options: Options,
    mut folder: Folder,
    mut progress: impl FnMut(usize),
) -> Result<Summary, Error> {
    let size = |path: &PathBuf| open(path).map(|(.., size)| size).map_err(|error| FileError::new(path, error));
    let (sizes, mut summary) = (pictures.iter().map(size).collect::<Result<Vec<_>, _>>()?, Summary::default());
    let stems = stems(pictures, &mut summary.notices);
    let names = options
        .fixations
        .as_mut()
        .map(|table| match_fixations(table, pictures, &sizes, &mut summary.notices))
        .transpose()?;
    let mut objects = Table::start(&mut folder, "objects.csv", "image,rank,salience,x,y,pixels,left,top,right,bottom")?;
    let (mut saliency, mut maps, mut scores) = (Saliency::new(device), Vec::new(), Vec::new());
    let (mut first, mut last_frame) = (0, None);
    while first < pictures.len() {
        let totals = sizes[first..]
            .iter()
            .scan(0, |total, [width, height]| Some(std::mem::replace(total, *total + width * height)));
        let batch = first..first + totals.take(BATCH_PICTURES).take_while(|before| *before < BATCH_PIXELS).count();
        let frames: Vec<_> = device.install(|| pictures[batch.clone()].par_iter().map(|path| read(path)).collect());
        let mut frames = frames.into_iter().collect::<Result<Vec<RgbImage>, _>>()?;
        saliency.analyse(
            &in_order(&pictures[batch.clone()], &frames, last_frame.as_ref(), options.sequence)?,
            options.model,
            &mut maps,
        )?;
        for (index, (frame, map)) in batch.clone().zip(frames.iter().zip(&maps)) {
            write_picture(&mut folder, &mut objects, &stems[index], &pictures[index], frame, map)?;
            summary.objects += map.objects().len();
            if let Some((table, names)) = options.fixations.as_ref().zip(names.as_ref()) {
                scores.extend(table.score(&names[index], map.values()).zip(table.score_centre_bias(&names[index])));
            }
            progress(index + 1);
        }
        (first, last_frame) = (batch.end, frames.pop().filter(|_| options.sequence));
    }
    objects.finish()?;
    let (model, baseline): (Vec<_>, Vec<_>) = scores.into_iter().unzip();
    summary.scores = names.map(|_| (GazeScore::mean(&model), GazeScore::mean(&baseline)));
    folder.commit().map(|()| summary)
}

fn in_order<'a>(
    paths: &[PathBuf],
    frames: &'a [RgbImage],
    before: Option<&'a RgbImage>,
    sequence: bool,
) -> Result<Vec<Picture<'a>>, FileError> {
    let picture = |frame: &'a RgbImage| Picture::new(frame.width(), frame.height(), frame);
    let earlier = [before].into_iter().chain(frames.iter().map(|frame| sequence.then_some(frame)));
    let one = |((frame, earlier), path): ((&'a RgbImage, Option<&'a RgbImage>), &PathBuf)| {
        let linked = picture(frame).and_then(|own| earlier.map_or(Ok(own), |earlier| own.after(picture(earlier)?)));
        linked.map_err(|error| FileError::new(path, error))
    };
    frames.iter().zip(earlier).zip(paths).map(one).collect()
}

fn write_picture(
    folder: &mut Folder,
    objects: &mut Table,
    stem: &str,
    path: &Path,
    frame: &RgbImage,
    map: &SaliencyMap,
) -> Result<(), Error> {
    let [width, height] = map.size();
    write_npy(folder, format!("{stem}.npy"), &[height, width], map.values())?;
    folder.write_png(format!("{stem}.png"), &heat_overlay(frame, map.values()))?;
    let name = name_of(&path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default()));
    (1..)
        .zip(map.objects())
        .try_for_each(|(rank, it)| objects.row((text(&name), rank, it.salience, it.peak, it.pixels, it.bounds)))
}
