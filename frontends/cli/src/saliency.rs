//! `mindseye saliency`

use crate::options::{DeviceArguments, ModelName, cells};
use crate::printing::{Printout, counted, note, progress};
use mindseye::Error;
use mindseye::perception::Request;
use mindseye_reports::Folder;
use mindseye_reports::pictures::{Listing, Options, analyse};
use mindseye_reports::scores::{Fixations, score};
use serde_json::json;
use std::path::PathBuf;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Arguments {
    /// PNG or JPEG files, or folders of them.
    #[arg(required = true, value_name = "IMAGE")]
    images: Vec<PathBuf>,
    /// Write STEM.npy, STEM.png and objects.csv to this folder.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The saliency model.
    #[arg(long, value_enum, ignore_case = true, default_value = "contrast")]
    model: ModelName,
    /// The side of the saliency grid: 16, 32 or 64.
    #[arg(long, value_name = "N", value_parser = cells, default_value_t = Request::DEFAULT_CELLS)]
    cells: u32,
    /// Read the images as the frames of a film, so that change counts as motion.
    #[arg(long)]
    sequence: bool,
    /// Score the maps against a CSV file with the columns image, x and y, as `score` does.
    #[arg(long, value_name = "FILE")]
    fixations: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceArguments,
}

pub fn run(arguments: Arguments) -> Result<Printout, Error> {
    let Listing { pictures, passed_over } = Listing::of(&arguments.images)?;
    if let Some(first) = passed_over.first() {
        let count = passed_over.len();
        note(format_args!("passed over {count} entries that are not pictures, such as {}", first.display()));
    }
    let options = Options { model: arguments.model.into(), cells: arguments.cells, is_sequence: arguments.sequence };
    let fixations = arguments.fixations.as_ref().map(Fixations::load).transpose()?;
    let device = arguments.device.open()?;

    let start = Instant::now();
    let inputs: Vec<&PathBuf> = pictures.iter().chain(&arguments.fixations).collect();
    let folder = Folder::create(&arguments.out, &inputs)?;
    let bar = progress(pictures.len() as u64, "pictures");
    let summary = analyse(&device, &pictures, options, folder, move |done| bar.set_position(done as u64))?;
    summary.notices.iter().for_each(note);

    let text = format!(
        "{}, {} in {:.2} s\nwrote to {}\n",
        counted(pictures.len(), "picture"),
        counted(summary.objects, "object"),
        start.elapsed().as_secs_f64(),
        arguments.out.display()
    );
    let mut printout = Printout { text, json: json!({}) };
    if let Some(fixations) = fixations {
        let scores = score(&device, summary.entries(&pictures, &arguments.out), fixations, None, Some(&arguments.out))?;
        scores.notices.iter().for_each(note);
        printout.text += &scores.to_string();
        printout.json = scores.to_json();
        printout.json["scores"] = printout.json["baselines"].clone();
        printout.json["scores"]["model"] = printout.json["models"]["model"].clone();
    }
    printout.json["images"] = json!(pictures.len());
    printout.json["objects"] = json!(summary.objects);
    printout.json["backend"] = json!(device.backend().to_string());
    Ok(printout)
}
