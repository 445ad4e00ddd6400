//! The workloads of perception.

use crate::device_images::{DeviceImages, View};
use crate::measurement::{Measurement, plain_device};
use crate::timer::Timer;
use crate::walk::WalkingCrowd;
use glam::{Quat, Vec3};
use mindseye::Error;
use mindseye::perception::{
    Eye, Frame, Looks, Model, Outputs, Perception, Picture, Request, Saliency, Sighting, World,
};
use mindseye_motion::Solid;
use mindseye_types::check;

/// The views that are checked, spread over the batch.
const SAMPLES: usize = 16;

fn sample(count: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count).step_by(count.div_ceil(SAMPLES))
}

fn require_eyes(frame: &Frame) -> Result<(), Error> {
    Ok(check::that(!frame.eyes.is_empty(), "eyes", "is empty, so there is nothing to time")?)
}

/// Times `look` on a crowd that walks. Gives the frame as it was in the last round too.
fn time_walking(
    timer: &Timer<'_>,
    frame: Frame,
    mut look: impl FnMut(&mut Perception, &Frame) -> Result<(), Error>,
) -> Result<(Measurement, Frame), Error> {
    let eyes = frame.eyes.len();
    let mut crowd = WalkingCrowd::new(frame);
    let mut perception = Perception::new(timer.device);
    let measurement = timer.time(eyes, || {
        crowd.step()?;
        look(&mut perception, &crowd.frame)?;
        Ok(eyes as f64)
    })?;
    Ok((measurement, crowd.frame))
}

/// Times looks that end in `looks`, in the host's memory.
fn time_looks(
    timer: &Timer<'_>,
    frame: Frame,
    request: &Request,
    looks: &mut Looks,
) -> Result<(Measurement, Frame), Error> {
    require_eyes(&frame)?;
    let (mut measurement, frame) = time_walking(timer, frame, |perception, frame| {
        perception.submit(&frame.world, &frame.eyes, request)?;
        Ok(perception.collect(looks)?)
    })?;
    let on_device = (0..frame.eyes.len()).map(|view| (looks.finished_on_cpu()..looks.len()).contains(&view));
    measurement.require("views were done on the device", 1.0, on_device)?;
    Ok((measurement, frame))
}

/// What the plain path sees through the sampled eyes.
fn expected_looks(frame: &Frame, request: &Request) -> Result<Looks, Error> {
    let sampled: Vec<Eye> = sample(frame.eyes.len()).map(|index| frame.eyes[index]).collect();
    Ok(Perception::new(&plain_device()?).look(&frame.world, &sampled, request)?)
}

/// For each pixel that shows a primitive: whether the point at its depth lies on that primitive's surface.
fn on_surfaces<'a>(world: &'a World, eye: &'a Eye, view: &'a View) -> impl Iterator<Item = bool> + 'a {
    view.id.iter().zip(&view.depth).zip(0..).filter_map(move |((id, depth), pixel)| {
        let row = world.row(eye.world, *id)?;
        let solid =
            Solid::new(world.shapes()[row], world.positions()[row].into(), Quat::from_array(world.rotations()[row]))?;
        let ray = eye.camera.ray((pixel % eye.camera.width) as f32 + 0.5, (pixel / eye.camera.width) as f32 + 0.5);
        let point = Vec3::from(eye.position) + Quat::from_array(eye.rotation).normalize() * Vec3::from(ray) * *depth;
        Some(solid.contact(point.into()).distance.abs() < 1e-3 * depth + 1e-6 * point.length())
    })
}

fn images() -> Request {
    Request::new(Outputs::COLOR | Outputs::DEPTH | Outputs::ID)
}

pub fn vision(timer: &Timer<'_>, frame: Frame) -> Result<Measurement, Error> {
    let mut looks = Looks::default();
    let (mut measurement, frame) = time_looks(timer, frame, &images(), &mut looks)?;
    let views: Vec<View> = sample(looks.len()).map(|index| view_of(&looks, index)).collect();
    check_views(&mut measurement, &frame, &views)?;
    Ok(measurement)
}

/// As [`vision`], but a round ends when the images are in buffers on the GPU.
pub fn vision_on_device(timer: &Timer<'_>, frame: Frame) -> Result<Measurement, Error> {
    require_eyes(&frame)?;
    let images = DeviceImages::new(timer.device, &frame)?;
    let (mut measurement, frame) = time_walking(timer, frame, |perception, frame| images.look(perception, frame))?;
    let views = sample(frame.eyes.len()).map(|index| images.view(index)).collect::<Result<Vec<_>, _>>()?;
    check_views(&mut measurement, &frame, &views)?;
    Ok(measurement)
}

/// Times the images of a frame that `step` changes before each round. On a GPU they stay there.
pub fn images_of(
    timer: &Timer<'_>,
    mut frame: Frame,
    mut step: impl FnMut(&mut Frame) -> Result<(), Error>,
) -> Result<Measurement, Error> {
    let eyes = frame.eyes.len();
    let on_device = timer.device.adapter().map(|_| DeviceImages::new(timer.device, &frame)).transpose()?;
    let mut perception = Perception::new(timer.device);
    let mut looks = Looks::default();
    let mut measurement = timer.time(eyes, || {
        step(&mut frame)?;
        if let Some(on_device) = &on_device {
            on_device.look(&mut perception, &frame)?;
        } else {
            perception.submit(&frame.world, &frame.eyes, &images())?;
            perception.collect(&mut looks)?;
        }
        Ok(eyes as f64)
    })?;
    let view = |index| on_device.as_ref().map_or_else(|| Ok(view_of(&looks, index)), |images| images.view(index));
    check_views(&mut measurement, &frame, &sample(eyes).map(view).collect::<Result<Vec<_>, _>>()?)?;
    Ok(measurement)
}

fn view_of(looks: &Looks, eye: usize) -> View {
    let look = looks.eye(eye);
    View { color: look.color().into(), depth: look.depth().into(), id: look.id().into() }
}

/// `views` are those of the sampled eyes.
fn check_views(measurement: &mut Measurement, frame: &Frame, views: &[View]) -> Result<(), Error> {
    let expected = expected_looks(frame, &images())?;
    let pairs = || views.iter().zip(expected.iter());
    let ids = pairs().flat_map(|(got, expected)| got.id.iter().zip(expected.id()));
    measurement.require("ids agree with the CPU's plainest path", 0.998, ids.map(|(a, b)| a == b))?;

    let colors = pairs().flat_map(|(got, expected)| got.color.iter().zip(expected.color()));
    let channels = colors.flat_map(|(got, expected)| got.iter().zip(expected));
    measurement.require(
        "colours agree with the CPU's plainest path",
        0.99,
        channels.map(|(a, b)| a.abs_diff(*b) <= 2),
    )?;

    let sampled = sample(frame.eyes.len()).zip(views);
    let hits: Vec<bool> =
        sampled.flat_map(|(index, view)| on_surfaces(&frame.world, &frame.eyes[index], view)).collect();
    // A scene may show only meshes, which have no closed form. The ids have shown that nothing is missing.
    if !hits.is_empty() {
        measurement.require("hits lie on their entity's surface", 0.999, hits)?;
    }
    Ok(())
}

pub fn perception(timer: &Timer<'_>, frame: Frame, cells: u32, model: Model) -> Result<Measurement, Error> {
    let request = Request::new(Outputs::SIGHTINGS).cells(cells).model(model);
    let mut looks = Looks::default();
    let (mut measurement, frame) = time_looks(timer, frame, &request, &mut looks)?;
    let expected = expected_looks(&frame, &request)?;
    let pairs = || sample(looks.len()).map(|index| looks.eye(index)).zip(expected.iter());
    let mut found = Vec::new();
    for (got, expected) in pairs() {
        for wanted in expected.sightings() {
            let is_alike = |seen: &Sighting| seen.id == wanted.id && (seen.salience - wanted.salience).abs() < 0.03;
            found.push(got.sightings().iter().any(is_alike));
        }
    }
    if found.is_empty() {
        let are_empty = pairs().map(|(got, _)| got.sightings().is_empty());
        measurement.require("views have no sighting, as on the CPU's plainest path", 0.9, are_empty)?;
    } else {
        measurement.require("sightings agree with the CPU's plainest path", 0.9, found)?;
    }
    Ok(measurement)
}

/// Without a `size`, the pictures have a pixel per cell.
pub fn saliency(
    timer: &Timer<'_>,
    mut frame: Frame,
    cells: u32,
    model: Model,
    size: Option<[u32; 2]>,
) -> Result<Measurement, Error> {
    require_eyes(&frame)?;
    let [width, height] = size.unwrap_or([cells; 2]);
    for Eye { camera, .. } in &mut frame.eyes {
        camera.width = width;
        camera.height = height;
    }
    let looks = Perception::new(timer.device).look(&frame.world, &frame.eyes, &Request::new(Outputs::COLOR))?;
    let pictures = looks.iter().map(|look| Picture::new(width, height, look.color().as_flattened()));
    let pictures = pictures.collect::<Result<Vec<_>, _>>()?;
    let mut saliency = Saliency::new(timer.device).cells(cells);
    let mut maps = Vec::new();
    let mut measurement = timer.time(pictures.len(), || {
        saliency.analyse(&pictures, model, &mut maps)?;
        Ok(pictures.len() as f64)
    })?;

    let mut expected = Vec::new();
    let sampled: Vec<Picture<'_>> = sample(pictures.len()).map(|index| pictures[index]).collect();
    Saliency::new(&plain_device()?).cells(cells).analyse(&sampled, model, &mut expected)?;
    let pairs = || sample(pictures.len()).map(|index| &maps[index]).zip(&expected);
    let values = pairs().flat_map(|(got, expected)| got.values().iter().zip(expected.values()));
    measurement.require("values agree with the CPU's plainest path", 1.0, values.map(|(a, b)| (a - b).abs() < 2e-3))?;
    let same_counts = pairs().map(|(got, expected)| got.objects().len() == expected.objects().len());
    measurement.require("counts of objects agree with the CPU's plainest path", 0.8, same_counts)?;
    Ok(measurement)
}
