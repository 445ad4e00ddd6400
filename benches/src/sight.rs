//! The workloads of perception.

use crate::{Measurement, Timer, plain_device};
use glam::{Quat, Vec3};
use mindseye::Error;
use mindseye::perception::{
    Camera, Eye, Frame, Look, Looks, Model, Outputs, Perception, Picture, Request, Saliency, World,
};
use mindseye_motion::Solid;
use mindseye_types::check;

/// The views that are checked, spread over the batch.
const SAMPLES: usize = 16;

fn sample(count: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count).step_by(count.div_ceil(SAMPLES))
}

/// Times looks. Every round sets all poses again, so the index is rebuilt each time.
/// Gives the last round's looks at the sampled eyes, each with the plain path's.
fn time_looks(timer: &Timer<'_>, frame: &mut Frame, outputs: Outputs) -> Result<(Measurement, Looks, Looks), Error> {
    let Frame { world, eyes, .. } = frame;
    check::that(!eyes.is_empty(), "eyes", "is empty, so there is nothing to time")?;
    let (positions, rotations, request) =
        (world.positions().to_vec(), world.rotations().to_vec(), Request::new(outputs));
    let (mut perception, mut looks) = (Perception::new(timer.device), Looks::default());
    let mut measurement = timer.time(eyes.len(), || {
        world.set_poses(0, &positions, &rotations)?;
        perception.submit(world, eyes, &request)?;
        perception.collect(&mut looks)?;
        Ok(eyes.len() as f64)
    })?;
    measurement.require(
        "views were done on the device",
        1.0,
        (0..looks.len()).map(|view| view >= looks.finished_on_cpu()),
    )?;
    let sampled: Vec<Eye> = sample(eyes.len()).map(|index| eyes[index]).collect();
    Ok((measurement, looks, Perception::new(&plain_device()?).look(world, &sampled, &request)?))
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
    let (mut measurement, looks, expected) =
        time_looks(timer, &mut frame, Outputs::COLOR | Outputs::DEPTH | Outputs::ID)?;
    let pairs = || sample(looks.len()).map(|index| looks.eye(index)).zip(expected.iter());
    measurement.require(
        "ids agree with the CPU's plainest path",
        0.998,
        pairs().flat_map(|(a, b)| a.id().iter().zip(b.id()).map(|(a, b)| a == b)),
    )?;
    let channels = pairs().flat_map(|(a, b)| a.color().as_flattened().iter().zip(b.color().as_flattened()));
    measurement.require(
        "colours agree with the CPU's plainest path",
        0.99,
        channels.map(|(a, b)| a.abs_diff(*b) <= 2),
    )?;
    let hits = sample(looks.len()).flat_map(|index| on_surfaces(&frame.world, &frame.eyes[index], looks.eye(index)));
    measurement.require("hits lie on their entity's surface", 0.999, hits)?;
    Ok(measurement)
}

pub fn perception(timer: &Timer<'_>, mut frame: Frame) -> Result<Measurement, Error> {
    let (mut measurement, looks, expected) = time_looks(timer, &mut frame, Outputs::SIGHTINGS)?;
    let found = sample(looks.len()).zip(expected.iter()).flat_map(|(index, expected)| {
        let got = looks.eye(index).sightings();
        expected
            .sightings()
            .iter()
            .map(|it| got.iter().any(|own| own.id == it.id && (own.salience - it.salience).abs() < 0.03))
    });
    measurement.require("sightings agree with the CPU's plainest path", 0.9, found)?;
    Ok(measurement)
}

pub fn saliency(timer: &Timer<'_>, mut frame: Frame) -> Result<Measurement, Error> {
    check::that(!frame.eyes.is_empty(), "eyes", "is empty, so there is nothing to time")?;
    for Eye { camera, .. } in &mut frame.eyes {
        (camera.width, camera.height) = (Camera::default().width, Camera::default().height);
    }
    let looks = Perception::new(timer.device).look(&frame.world, &frame.eyes, &Request::new(Outputs::COLOR))?;
    let pictures =
        looks.iter().map(|look| Picture::new(64, 64, look.color().as_flattened())).collect::<Result<Vec<_>, _>>()?;
    let (mut saliency, mut maps, mut expected) = (Saliency::new(timer.device), Vec::new(), Vec::new());
    let mut measurement = timer.time(pictures.len(), || {
        Ok(saliency.analyse(&pictures, Model::Contrast, &mut maps).map(|()| pictures.len() as f64)?)
    })?;
    let sampled: Vec<Picture<'_>> = sample(pictures.len()).map(|index| pictures[index]).collect();
    Saliency::new(&plain_device()?).analyse(&sampled, Model::Contrast, &mut expected)?;
    let pairs = || sample(maps.len()).map(|index| &maps[index]).zip(&expected);
    let values = pairs().flat_map(|(got, expected)| got.values().iter().zip(expected.values()));
    measurement.require("values agree with the CPU's plainest path", 1.0, values.map(|(a, b)| (a - b).abs() < 2e-3))?;
    measurement.require(
        "counts of objects agree with the CPU's plainest path",
        0.8,
        pairs().map(|(a, b)| a.objects().len() == b.objects().len()),
    )?;
    Ok(measurement)
}
