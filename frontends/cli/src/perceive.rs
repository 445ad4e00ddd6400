//! `mindseye perceive`

use crate::options::{DeviceArguments, ModelName, cells};
use crate::printing::{Printout, counted, note, note_what_meshes_leave_out};
use mindseye::Error;
use mindseye::perception::{Frame, Outputs, Perception, Request};
use mindseye_reports::{Folder, views};
use std::path::PathBuf;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Arguments {
    /// A frame file: one moment of a world, in JSON.
    frame: PathBuf,
    /// Write the arrays, the tables and sheet.png to this folder.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The saliency model.
    #[arg(long, value_enum, ignore_case = true, default_value = "contrast")]
    model: ModelName,
    /// The side of the saliency grid: 16, 32 or 64.
    #[arg(long, value_name = "N", value_parser = cells, default_value_t = Request::DEFAULT_CELLS)]
    cells: u32,
    /// The most sightings per eye.
    #[arg(long, value_name = "K", default_value_t = 8)]
    sightings: usize,
    /// The least salience of a sighting.
    #[arg(long, value_name = "SALIENCE", default_value_t = Request::DEFAULT_THRESHOLD)]
    threshold: f32,
    /// Measure this entity, or all that have this tag, in every view.
    #[arg(long, value_name = "ID|TAG")]
    target: Vec<String>,
    /// Also write normals.npy.
    #[arg(long)]
    normals: bool,
    /// Also write motion.npy.
    #[arg(long)]
    motion: bool,
    #[command(flatten)]
    device: DeviceArguments,
}

impl Arguments {
    fn request(&self) -> Request {
        let mut outputs =
            Outputs::COLOR | Outputs::DEPTH | Outputs::ID | Outputs::SALIENCY | Outputs::SIGHTINGS | Outputs::VISIBLE;
        if self.normals {
            outputs = outputs | Outputs::NORMALS;
        }
        if self.motion {
            outputs = outputs | Outputs::MOTION;
        }
        let mut request = Request::new(outputs)
            .model(self.model.into())
            .cells(self.cells)
            .most_sightings(self.sightings)
            .threshold(self.threshold);
        for target in &self.target {
            request = match target.parse() {
                Ok(id) => request.target(id),
                Err(_) => request.target_tag(target),
            };
        }
        request
    }
}

pub fn run(arguments: Arguments) -> Result<Printout, Error> {
    let frame = Frame::load(&arguments.frame)?;
    note_what_meshes_leave_out(&frame.world);
    let request = arguments.request();
    let folder = views::claim(Folder::create(&arguments.out, &[&arguments.frame])?)?;
    let device = arguments.device.open()?;

    let start = Instant::now();
    let looks = Perception::new(&device).look(&frame.world, &frame.eyes, &request)?;
    let looking = start.elapsed().as_secs_f64();
    if looks.finished_on_cpu() > 0 {
        let views = counted(looks.finished_on_cpu(), "view");
        note(format_args!("the CPU finished {views} that did not fit in one launch on the GPU"));
    }
    views::write(folder, &looks)?.iter().for_each(note);
    let writing = start.elapsed().as_secs_f64() - looking;

    let eyes = looks.len();
    let entities = frame.world.len();
    let sightings: usize = looks.iter().map(|look| look.sightings().len()).sum();
    let text = format!(
        "{}, {}: {}\nlook {looking:.3} s, write {writing:.3} s\nwrote to {}",
        counted(eyes, "eye"),
        counted(entities, "entity"),
        counted(sightings, "sighting"),
        arguments.out.display()
    );
    let json = serde_json::json!({
        "eyes": eyes,
        "entities": entities,
        "cameras": looks.batches().len(),
        "sightings": sightings,
        "backend": device.backend().to_string(),
        "finished_on_cpu": looks.finished_on_cpu(),
        "stage_seconds": {"look": looking, "write": writing},
    });
    Ok(Printout { text, json })
}
