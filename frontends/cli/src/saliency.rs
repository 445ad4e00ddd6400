//! `mindseye saliency`

use crate::options::{DeviceArguments, ModelName, cells};
use crate::printing::{Printout, counted, note, progress};
use mindseye::Error;
use mindseye::perception::Request;
use mindseye_reports::Folder;
use mindseye_reports::pictures::{Fixations, GazeScore, Listing, Options, Scores, analyse};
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
    /// Score the maps against a CSV file with the columns image, x and y.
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
    let options = Options {
        model: arguments.model.into(),
        cells: arguments.cells,
        is_sequence: arguments.sequence,
        fixations: arguments.fixations.as_ref().map(Fixations::load).transpose()?,
    };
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
    let json = json!({"images": pictures.len(), "objects": summary.objects, "backend": device.backend().to_string()});
    let mut printout = Printout { text, json };
    if let Some(scores) = summary.scores {
        add_scores(&mut printout, scores);
    }
    Ok(printout)
}

fn add_scores(Printout { text, json }: &mut Printout, scores: Scores) {
    *text += &format!("{:<12} {:>6} {:>13} {:>6}\n", "", "AUC", "shuffled AUC", "NSS");
    for (name, GazeScore { auc, shuffled_auc, nss }) in [("model", scores.model), ("centre_bias", scores.centre_bias)] {
        let shuffled = shuffled_auc.map_or("-".into(), |score| format!("{score:.3}"));
        *text += &format!("{:<12} {auc:>6.3} {shuffled:>13} {nss:>6.2}\n", name.replace('_', " "));
        json["scores"][name] = json!({"auc": auc, "shuffled_auc": shuffled_auc, "nss": nss});
    }
}
