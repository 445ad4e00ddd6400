//! `mindseye score`

use crate::printing::{Printout, note};
use mindseye::{Backend, Device, DeviceOptions, Error};
use mindseye_reports::scores::{Entries, Fixations, score};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of STEM.npy or of pictures, for each model.
    #[arg(required = true, value_name = "MAPS")]
    maps: Vec<PathBuf>,
    /// A CSV file with the columns image, x and y, and perhaps viewer.
    #[arg(long, value_name = "FILE")]
    fixations: PathBuf,
    /// The folder of the pictures themselves. Maps are then stretched to their size, and the sheet shows them.
    #[arg(long, value_name = "DIR")]
    pictures: Option<PathBuf>,
    /// The blur of the fixations for CC, SIM and KL, in pixels [default: 3% of the longer side].
    #[arg(long, value_name = "PIXELS")]
    sigma: Option<f64>,
    /// Write a row per picture, a plot, and a sheet of the best and worst cases to this folder.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The number of worker threads [default: one per core].
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

pub fn run(arguments: Arguments) -> Result<Printout, Error> {
    let name = |folder: &PathBuf| folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned();
    let models: Vec<_> = arguments.maps.iter().map(|folder| (name(folder), folder.clone())).collect();
    let entries = Entries::in_folders(&models, arguments.pictures.as_deref())?;
    let fixations = Fixations::load(&arguments.fixations)?;
    let mut options = DeviceOptions::default();
    options.backend = Backend::Cpu;
    options.threads = arguments.threads;
    let scores = score(&Device::open(&options)?, entries, fixations, arguments.sigma, arguments.out.as_deref())?;
    scores.notices.iter().for_each(note);
    let written = arguments.out.map(|out| format!("wrote to {}", out.display())).unwrap_or_default();
    Ok(Printout { text: format!("{scores}{written}"), json: scores.to_json() })
}
