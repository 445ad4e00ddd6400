//! Looks and saliency, written into arrays that Python has made.

use crate::world::World;
use crate::{Device, Outcome, rows, rows_mut, settings};
use glam::{Quat, Vec3};
use mindseye::perception::{Camera, Eye, Look, Looks, Model, Outputs, Perception, Picture, Request, Saliency, Sheets};
use mindseye_shaders::process::Bound;
use mindseye_types::check;
use numpy::{PyReadonlyArrayDyn as Array, PyReadwriteArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;

/// Ctrl-C is looked for after this many pixels.
const PIXELS_AT_A_TIME: usize = 1 << 25;

type Out<'py, T> = Option<PyReadwriteArrayDyn<'py, T>>;

/// The arrays that are wanted.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Arrays<'py> {
    color: Out<'py, u8>,
    depth: Out<'py, f32>,
    id: Out<'py, u32>,
    normals: Out<'py, f32>,
    motion: Out<'py, f32>,
    saliency: Out<'py, f32>,
    sightings: Out<'py, f32>,
    sighting_ids: Out<'py, u32>,
    targets: Out<'py, f32>,
}

/// Takes the first `count` items off a list; an empty list stays empty.
fn take<'a, T>(items: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    items.split_off_mut(..count.min(items.len())).unwrap_or_default()
}

#[pyclass]
pub struct Eyes {
    perception: Bound<Perception>,
    looks: Looks,
    camera: Camera,
    request: Request,
    most_sightings: usize,
}

/// In the order of `mindseye.FEATURES`.
fn features(eye: &Eye, look: &Look<'_>, rank: usize, in_eye_frame: bool) -> Option<([f32; 10], u32)> {
    let seen = look.sightings().get(rank)?;
    let from_the_eye = || {
        Quat::from_array(eye.rotation).normalize().conjugate() * (Vec3::from(seen.position) - Vec3::from(eye.position))
    };
    let ([x, y, z], [left, top, right, bottom]) =
        (if in_eye_frame { from_the_eye().into() } else { seen.position }, seen.bounds.map(|it| it as f32));
    Some(([x, y, z, seen.distance, seen.salience, seen.pixels as f32, left, top, right, bottom], seen.id))
}

#[pymethods]
impl Eyes {
    #[new]
    fn new(device: &Device, camera: &str, model: &str, most_sightings: usize, threshold: f32) -> Outcome<Self> {
        let (camera, model): (Camera, Model) = (settings("camera", camera)?, settings("model", model)?);
        camera.validate().map_err(|error| error.within("camera"))?;
        check::between("sightings", most_sightings, 1, Request::MOST_SIGHTINGS)?;
        let request = Request::new(Outputs::SIGHTINGS).model(model).most_sightings(most_sightings).threshold(threshold);
        request.validate()?;
        Ok(Self {
            perception: Bound::new(Perception::new(device.0.get()?)),
            looks: Looks::default(),
            camera,
            request,
            most_sightings,
        })
    }

    /// Poses are shaped (worlds, eyes), and `owners` (eyes,) with 0 for none.
    #[expect(clippy::too_many_arguments, reason = "they are those of the method in Python")]
    fn look(
        &mut self,
        py: Python<'_>,
        world: PyRef<'_, World>,
        positions: Array<'_, f32>,
        rotations: Array<'_, f32>,
        owners: Array<'_, u32>,
        targets: Vec<u32>,
        time: Option<f64>,
        in_eye_frame: bool,
        mut out: Arrays<'_>,
    ) -> Outcome<()> {
        let (owners, poses) = (rows::<_, u32>(&owners)?, rows(&positions)?.iter().zip(rows(&rotations)?));
        let keys = (0..world.worlds).flat_map(|world| (0..).zip(owners).map(move |(id, owner)| (world, id, *owner)));
        let eyes = keys.zip(poses).map(|((world, id, owner), (position, rotation))| {
            let eye = Eye::new(id, self.camera).at(*position).turned(*rotation).in_world(world);
            if owner == 0 { eye } else { eye.owned_by(owner) }
        });
        let eyes: Vec<Eye> = eyes.collect();
        let wanted = [
            (out.color.is_some(), Outputs::COLOR),
            (out.depth.is_some(), Outputs::DEPTH),
            (out.id.is_some(), Outputs::ID),
            (out.normals.is_some(), Outputs::NORMALS),
            (out.motion.is_some(), Outputs::MOTION),
            (out.saliency.is_some(), Outputs::SALIENCY),
            (out.sightings.is_some(), Outputs::SIGHTINGS),
        ];
        let outputs =
            wanted.into_iter().filter(|(is_wanted, _)| *is_wanted).fold(Outputs::NONE, |all, (_, output)| all | output);
        let request = targets.iter().fold(self.request.clone().outputs(outputs), |request, id| request.target(*id));
        let request = time.into_iter().fold(request, Request::at);

        let mut all = Sheets::default();
        (all.color, all.depth, all.id) = (rows_mut(&mut out.color)?, rows_mut(&mut out.depth)?, rows_mut(&mut out.id)?);
        (all.normals, all.motion, all.saliency) =
            (rows_mut(&mut out.normals)?, rows_mut(&mut out.motion)?, rows_mut(&mut out.saliency)?);
        let (mut sightings, mut ids, mut measured) =
            (rows_mut(&mut out.sightings)?, rows_mut(&mut out.sighting_ids)?, rows_mut(&mut out.targets)?);
        let (perception, looks, world, most) =
            (self.perception.get_mut()?, &mut self.looks, &world.world, self.most_sightings);
        for eyes in eyes.chunks((PIXELS_AT_A_TIME / self.camera.pixels().max(4096)).max(1)) {
            let (mut sheets, pixels) = (Sheets::default(), eyes.len() * self.camera.pixels());
            (sheets.color, sheets.depth, sheets.id) =
                (take(&mut all.color, pixels), take(&mut all.depth, pixels), take(&mut all.id, pixels));
            (sheets.normals, sheets.motion, sheets.saliency) =
                (take(&mut all.normals, pixels), take(&mut all.motion, pixels), take(&mut all.saliency, pixels));
            py.detach(|| {
                perception.submit(world, eyes, &request).and_then(|()| perception.collect_into(looks, sheets))
            })?;
            for (eye, look) in eyes.iter().zip(looks.iter()) {
                for (rank, (row, id)) in take(&mut sightings, most).iter_mut().zip(take(&mut ids, most)).enumerate() {
                    (*row, *id) = features(eye, &look, rank, in_eye_frame).unwrap_or_default();
                }
                for (row, target) in
                    take(&mut measured, targets.len()).iter_mut().zip(targets.iter().map(|id| look.target(*id)))
                {
                    *row = [target.pixels, target.unoccluded, target.salience, target.awareness];
                }
            }
            py.check_signals()?;
        }
        Ok(())
    }

    fn reset(&mut self, worlds: Vec<u32>) -> Outcome<()> {
        let perception = self.perception.get_mut()?;
        worlds.into_iter().for_each(|world| perception.reset_world(world));
        Ok(())
    }
}

/// `images` are shaped (pictures, height, width, 3).
#[pyfunction]
pub fn saliency(
    py: Python<'_>,
    device: &Device,
    images: Array<'_, u8>,
    model: &str,
    sequence: bool,
    mut out: Out<'_, f32>,
) -> Outcome<()> {
    let [height, width] =
        [1, 2].map(|axis| images.shape().get(axis).map_or(0, |side| u32::try_from(*side).unwrap_or(u32::MAX)));
    Picture::check_size(width, height).map_err(|error| error.within("images"))?;
    let (pixels, model) = (width as usize * height as usize, settings("model", model)?);
    let stills: Vec<Picture<'_>> =
        rows(&images)?.chunks(3 * pixels).map(|rgb| Picture::new(width, height, rgb)).collect::<Result<_, _>>()?;
    let frame =
        |index: usize| if sequence && index > 0 { stills[index].after(stills[index - 1]) } else { Ok(stills[index]) };
    let pictures: Vec<Picture<'_>> = (0..stills.len()).map(frame).collect::<Result<_, _>>()?;
    let (mut saliency, mut maps, mut out) = (Saliency::new(device.0.get()?), Vec::new(), rows_mut(&mut out)?);
    for pictures in pictures.chunks((PIXELS_AT_A_TIME / pixels.max(4096)).max(1)) {
        py.detach(|| saliency.analyse(pictures, model, &mut maps))?;
        maps.iter().for_each(|map| take(&mut out, pixels).copy_from_slice(map.values()));
        py.check_signals()?;
    }
    Ok(())
}
