//! `mindseye perceive`

use crate::common::{DeviceArguments, ModelName, Report, counted, say};
use mindseye::Error;
use mindseye::output::{Folder, write_views};
use mindseye::perception::{Frame, Outputs, Perception, Request};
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

pub fn run(arguments: Arguments) -> Result<Report, Error> {
    let frame = Frame::load(&arguments.frame)?;
    let always =
        Outputs::COLOR | Outputs::DEPTH | Outputs::ID | Outputs::SALIENCY | Outputs::SIGHTINGS | Outputs::VISIBLE;
    let optional = [(arguments.normals, Outputs::NORMALS), (arguments.motion, Outputs::MOTION)];
    let outputs = optional.into_iter().filter(|(wanted, _)| *wanted).fold(always, |all, (_, output)| all | output);
    let mut request = Request::new(outputs)
        .model(arguments.model.into())
        .most_sightings(arguments.sightings)
        .threshold(arguments.threshold);
    for target in &arguments.target {
        request = if let Ok(id) = target.parse() { request.target(id) } else { request.target_tag(target) };
    }
    let (device, start) = (arguments.device.open()?, Instant::now());
    let looks = Perception::new(&device).look(&frame.world, &frame.eyes, &request)?;
    let looking = start.elapsed().as_secs_f64();
    if looks.finished_on_cpu() > 0 {
        say(format_args!(
            "note: the CPU finished {} that did not fit in one launch on the GPU",
            counted(looks.finished_on_cpu(), "view")
        ));
    }
    write_views(Folder::create(&arguments.out, &[&arguments.frame])?, &looks)?;
    let writing = start.elapsed().as_secs_f64() - looking;

    let (eyes, entities, cameras) = (looks.len(), frame.world.len(), looks.batches().len());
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
        "cameras": cameras,
        "sightings": sightings,
        "backend": device.backend().to_string(),
        "finished_on_cpu": looks.finished_on_cpu(),
        "stage_seconds": {"look": looking, "write": writing},
    });
    Ok(Report { text, json })
}
