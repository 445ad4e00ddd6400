//! The workloads of perception.

use crate::measurement::{Measurement, plain_device};
use crate::timer::Timer;
use glam::{Quat, Vec3};
use mindseye::Error;
use mindseye::perception::{
    Eye, Frame, Look, Looks, Model, Outputs, Perception, Picture, Request, Saliency, Sighting, World,
};
use mindseye_motion::Solid;
use mindseye_types::check;

/// The views that are checked, spread over the batch.
const SAMPLES: usize = 16;
/// The pixels along each side of the pictures that `saliency` takes.
const PICTURE_SIDE: u32 = 64;

fn sample(count: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count).step_by(count.div_ceil(SAMPLES))
}

/// The last timed round's looks, and the plain path's through a sample of the same eyes.
struct Comparison {
    timed: Looks,
    expected: Looks,
}

impl Comparison {
    /// Each sampled look, with the one that it should equal.
    fn pairs(&self) -> impl Iterator<Item = (Look<'_>, Look<'_>)> {
        sample(self.timed.len()).map(|index| self.timed.eye(index)).zip(self.expected.iter())
    }
}

/// Every round sets all poses again, so the index is rebuilt each time.
fn time_looks(timer: &Timer<'_>, frame: &mut Frame, outputs: Outputs) -> Result<(Measurement, Comparison), Error> {
    let Frame { world, eyes, .. } = frame;
    check::that(!eyes.is_empty(), "eyes", "is empty, so there is nothing to time")?;
    let positions = world.positions().to_vec();
    let rotations = world.rotations().to_vec();
    let request = Request::new(outputs);
    let mut perception = Perception::new(timer.device);
    let mut looks = Looks::default();
    let mut measurement = timer.time(eyes.len(), || {
        world.set_poses(0, &positions, &rotations)?;
        perception.submit(world, eyes, &request)?;
        perception.collect(&mut looks)?;
        Ok(eyes.len() as f64)
    })?;
    let on_device = (0..eyes.len()).map(|view| (looks.finished_on_cpu()..looks.len()).contains(&view));
    measurement.require("views were done on the device", 1.0, on_device)?;

    let sampled: Vec<Eye> = sample(eyes.len()).map(|index| eyes[index]).collect();
    let expected = Perception::new(&plain_device()?).look(world, &sampled, &request)?;
    Ok((measurement, Comparison { timed: looks, expected }))
}

/// For each pixel that shows a primitive: whether the point at its depth lies on that primitive's surface.
fn on_surfaces<'a>(world: &'a World, eye: &'a Eye, look: Look<'a>) -> impl Iterator<Item = bool> + 'a {
    look.id().iter().zip(look.depth()).zip(0..).filter_map(move |((id, depth), pixel)| {
        let row = world.row(eye.world, *id)?;
        let solid =
            Solid::new(world.shapes()[row], world.positions()[row].into(), Quat::from_array(world.rotations()[row]))?;
        let ray = eye.camera.ray((pixel % eye.camera.width) as f32 + 0.5, (pixel / eye.camera.width) as f32 + 0.5);
        let point = Vec3::from(eye.position) + Quat::from_array(eye.rotation).normalize() * Vec3::from(ray) * *depth;
        Some(solid.contact(point.into()).distance.abs() < 1e-3 * depth + 1e-6 * point.length())
    })
}

pub fn vision(timer: &Timer<'_>, mut frame: Frame) -> Result<Measurement, Error> {
    let (mut measurement, looks) = time_looks(timer, &mut frame, Outputs::COLOR | Outputs::DEPTH | Outputs::ID)?;
    let ids = looks.pairs().flat_map(|(got, expected)| got.id().iter().zip(expected.id()));
    measurement.require("ids agree with the CPU's plainest path", 0.998, ids.map(|(a, b)| a == b))?;

    let colors = looks.pairs().flat_map(|(got, expected)| got.color().iter().zip(expected.color()));
    let channels = colors.flat_map(|(got, expected)| got.iter().zip(expected));
    measurement.require(
        "colours agree with the CPU's plainest path",
        0.99,
        channels.map(|(a, b)| a.abs_diff(*b) <= 2),
    )?;

    let hits_of = |index| on_surfaces(&frame.world, &frame.eyes[index], looks.timed.eye(index));
    let hits: Vec<bool> = sample(frame.eyes.len()).flat_map(hits_of).collect();
    // A scene may show only meshes, which have no closed form. The ids have shown that nothing is missing.
    if !hits.is_empty() {
        measurement.require("hits lie on their entity's surface", 0.999, hits)?;
    }
    Ok(measurement)
}

pub fn perception(timer: &Timer<'_>, mut frame: Frame) -> Result<Measurement, Error> {
    let (mut measurement, looks) = time_looks(timer, &mut frame, Outputs::SIGHTINGS)?;
    let mut found = Vec::new();
    for (got, expected) in looks.pairs() {
        for wanted in expected.sightings() {
            let is_alike = |seen: &Sighting| seen.id == wanted.id && (seen.salience - wanted.salience).abs() < 0.03;
            found.push(got.sightings().iter().any(is_alike));
        }
    }
    if found.is_empty() {
        let are_empty = looks.pairs().map(|(got, _)| got.sightings().is_empty());
        measurement.require("views have no sighting, as on the CPU's plainest path", 0.9, are_empty)?;
    } else {
        measurement.require("sightings agree with the CPU's plainest path", 0.9, found)?;
    }
    Ok(measurement)
}

pub fn saliency(timer: &Timer<'_>, mut frame: Frame) -> Result<Measurement, Error> {
    check::that(!frame.eyes.is_empty(), "eyes", "is empty, so there is nothing to time")?;
    for Eye { camera, .. } in &mut frame.eyes {
        camera.width = PICTURE_SIDE;
        camera.height = PICTURE_SIDE;
    }
    let looks = Perception::new(timer.device).look(&frame.world, &frame.eyes, &Request::new(Outputs::COLOR))?;
    let pictures = looks.iter().map(|look| Picture::new(PICTURE_SIDE, PICTURE_SIDE, look.color().as_flattened()));
    let pictures = pictures.collect::<Result<Vec<_>, _>>()?;
    let mut saliency = Saliency::new(timer.device);
    let mut maps = Vec::new();
    let mut measurement = timer.time(pictures.len(), || {
        saliency.analyse(&pictures, Model::Contrast, &mut maps)?;
        Ok(pictures.len() as f64)
    })?;

    let mut expected = Vec::new();
    let sampled: Vec<Picture<'_>> = sample(pictures.len()).map(|index| pictures[index]).collect();
    Saliency::new(&plain_device()?).analyse(&sampled, Model::Contrast, &mut expected)?;
    let pairs = || sample(pictures.len()).map(|index| &maps[index]).zip(&expected);
    let values = pairs().flat_map(|(got, expected)| got.values().iter().zip(expected.values()));
    measurement.require("values agree with the CPU's plainest path", 1.0, values.map(|(a, b)| (a - b).abs() < 2e-3))?;
    let same_counts = pairs().map(|(got, expected)| got.objects().len() == expected.objects().len());
    measurement.require("counts of objects agree with the CPU's plainest path", 0.8, same_counts)?;
    Ok(measurement)
}
