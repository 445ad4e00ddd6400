//! `mindseye saliency`

use crate::common::{DeviceArguments, ModelName, Report, counted, progress, say};
use mindseye::output::Folder;
use mindseye::perception::{Fixations, GazeScore};
use mindseye::{Error, picture_files};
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
    /// Read the images as the frames of a film, so that change counts as motion.
    #[arg(long)]
    sequence: bool,
    /// Score the maps against a CSV file with the columns image, x and y.
    #[arg(long, value_name = "FILE")]
    fixations: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceArguments,
}

pub fn run(arguments: Arguments) -> Result<Report, Error> {
    let (pictures, passed_over) = picture_files::list(&arguments.images)?;
    if let Some(first) = passed_over.first() {
        say(format_args!(
            "note: passed over {} entries that are not pictures, such as {}",
            passed_over.len(),
            first.display()
        ));
    }
    let mut options = picture_files::Options::default();
    (options.model, options.sequence) = (arguments.model.into(), arguments.sequence);
    options.fixations = arguments.fixations.as_ref().map(Fixations::load).transpose()?;
    let (device, start) = (arguments.device.open()?, Instant::now());
    let folder = Folder::create(&arguments.out, &pictures.iter().chain(&arguments.fixations).collect::<Vec<_>>())?;
    let bar = progress(pictures.len() as u64, "pictures");
    let summary =
        picture_files::analyse(&device, &pictures, options, folder, move |done| bar.set_position(done as u64))?;
    summary.notices.iter().for_each(|notice| say(format_args!("note: {notice}")));

    let (count, seconds) = (pictures.len(), start.elapsed().as_secs_f64());
    let mut text = format!(
        "{}, {} in {seconds:.2} s\nwrote to {}\n",
        counted(count, "picture"),
        counted(summary.objects, "object"),
        arguments.out.display()
    );
    let mut json = json!({"images": count, "objects": summary.objects, "backend": device.backend().to_string()});
    if let Some((model, baseline)) = summary.scores {
        text += &format!("{:<12} {:>6} {:>13} {:>6}\n", "", "AUC", "shuffled AUC", "NSS");
        for (name, GazeScore { auc, shuffled_auc, nss, .. }) in [("model", model), ("centre_bias", baseline)] {
            let shuffled = shuffled_auc.map_or("-".into(), |score| format!("{score:.3}"));
            text += &format!("{:<12} {auc:>6.3} {shuffled:>13} {nss:>6.2}\n", name.replace('_', " "));
            json["scores"][name] = json!({"auc": auc, "shuffled_auc": shuffled_auc, "nss": nss});
        }
    }
    Ok(Report { text, json })
}
