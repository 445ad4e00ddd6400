//! Looks, written into arrays that Python has made.

use crate::boundary::{Result, rows, rows_mut, settings};
use crate::device::Device;
use crate::world::World;
use glam::{Quat, Vec3};
use mindseye::perception::{Camera, Eye, Looks, Model, Outputs, Perception, Request, Sheets, Sighting};
use mindseye_shaders::process::Bound;
use mindseye_types::check;
use mindseye_world::snapshot;
use numpy::{PyReadonlyArrayDyn as Array, PyReadwriteArrayDyn};
use pyo3::prelude::*;

/// Ctrl-C is looked for after this many pixels.
const PIXELS_AT_A_TIME: usize = 1 << 25;

type Out<'py, T> = Option<PyReadwriteArrayDyn<'py, T>>;

/// The arrays that are wanted.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Arrays<'py> {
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

impl Arrays<'_> {
    fn outputs(&self) -> Outputs {
        let wanted = [
            (self.color.is_some(), Outputs::COLOR),
            (self.depth.is_some(), Outputs::DEPTH),
            (self.id.is_some(), Outputs::ID),
            (self.normals.is_some(), Outputs::NORMALS),
            (self.motion.is_some(), Outputs::MOTION),
            (self.saliency.is_some(), Outputs::SALIENCY),
            (self.sightings.is_some(), Outputs::SIGHTINGS),
        ];
        wanted.into_iter().filter(|(is_wanted, _)| *is_wanted).fold(Outputs::NONE, |all, (_, output)| all | output)
    }

    fn unwritten(&mut self) -> Result<Unwritten<'_>> {
        let mut images = Sheets::default();
        images.color = rows_mut(&mut self.color)?;
        images.depth = rows_mut(&mut self.depth)?;
        images.id = rows_mut(&mut self.id)?;
        images.normals = rows_mut(&mut self.normals)?;
        images.motion = rows_mut(&mut self.motion)?;
        images.saliency = rows_mut(&mut self.saliency)?;
        Ok(Unwritten {
            images,
            sightings: rows_mut(&mut self.sightings)?,
            sighting_ids: rows_mut(&mut self.sighting_ids)?,
            targets: rows_mut(&mut self.targets)?,
        })
    }
}

/// The rest of each array, for the eyes that are still to come. One that is not wanted is empty.
struct Unwritten<'a> {
    images: Sheets<'a>,
    sightings: &'a mut [[f32; 10]],
    sighting_ids: &'a mut [u32],
    targets: &'a mut [[f32; 4]],
}

impl<'a> Unwritten<'a> {
    fn take_images(&mut self, pixels: usize) -> Sheets<'a> {
        let mut sheets = Sheets::default();
        sheets.color = take(&mut self.images.color, pixels);
        sheets.depth = take(&mut self.images.depth, pixels);
        sheets.id = take(&mut self.images.id, pixels);
        sheets.normals = take(&mut self.images.normals, pixels);
        sheets.motion = take(&mut self.images.motion, pixels);
        sheets.saliency = take(&mut self.images.saliency, pixels);
        sheets
    }
}

/// How many views of this size to do between two checks for Ctrl-C. A small one can cost as much as one of 64×64.
pub fn views_at_a_time(pixels: usize) -> usize {
    (PIXELS_AT_A_TIME / pixels.max(64 * 64)).max(1)
}

/// Takes the first `count` items off a list; an empty list stays empty.
fn take<'a, T>(items: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    items.split_off_mut(..count.min(items.len())).unwrap_or_default()
}

/// A camera that is valid in one world.
#[pyclass(frozen)]
pub struct Lens {
    camera: Camera,
    /// The id of the first eye that looks through it.
    first_eye: u32,
}

#[pymethods]
impl Lens {
    /// `rays` are shaped (height, width, 3).
    #[new]
    fn new(world: &mut World, camera: &str, rays: Option<Array<'_, f32>>, first_eye: u32) -> Result<Self> {
        let mut camera: Camera = settings("camera", camera)?;
        if let Some(rays) = rays {
            camera.rays = Some(world.world.add_rays(rows(&rays)?).map_err(|error| error.within("camera"))?);
        }
        camera.validate().map_err(|error| error.within("camera"))?;
        Ok(Self { camera, first_eye })
    }
}

#[pyclass]
pub struct Eyes {
    perception: Bound<Perception>,
    looks: Looks,
    request: Request,
    #[pyo3(get)]
    max_sightings: usize,
}

/// In the order of `mindseye.FEATURES`.
fn features(sighting: &Sighting, eye: &Eye, in_eye_frame: bool) -> [f32; 10] {
    let mut point = Vec3::from(sighting.position);
    if in_eye_frame {
        point = Quat::from_array(eye.rotation).normalize().conjugate() * (point - Vec3::from(eye.position));
    }
    let [left, top, right, bottom] = sighting.bounds.map(|pixel| pixel as f32);
    [point.x, point.y, point.z, sighting.distance, sighting.salience, sighting.pixels as f32, left, top, right, bottom]
}

impl Eyes {
    /// Eyes that ask for what a simulation's do.
    pub fn like(simulation: &mindseye::Simulation) -> Self {
        Self {
            perception: Bound::new(Perception::new(simulation.device())),
            looks: Looks::default(),
            request: simulation.sight().clone(),
            max_sightings: mindseye::bindings::description(simulation.scenario()).sightings,
        }
    }

    /// The eyes must have one camera.
    #[expect(clippy::too_many_arguments, reason = "they are those of the method in Python")]
    pub fn look_through(
        &mut self,
        py: Python<'_>,
        world: &mindseye::perception::World,
        eyes: &[Eye],
        targets: &[u32],
        time: Option<f64>,
        in_eye_frame: bool,
        mut out: Arrays<'_>,
    ) -> Result<()> {
        let mut request = targets.iter().copied().fold(self.request.clone().outputs(out.outputs()), Request::target);
        if let Some(time) = time {
            request = request.at(time);
        }

        let mut out = out.unwritten()?;
        let perception = self.perception.get_mut()?;
        let pixels = eyes.first().map_or(0, |eye| eye.camera.pixels());
        for eyes in eyes.chunks(views_at_a_time(pixels)) {
            let sheets = out.take_images(eyes.len() * pixels);
            py.detach(|| {
                perception.submit(world, eyes, &request)?;
                perception.collect_into(&mut self.looks, sheets)
            })?;
            for (eye, look) in eyes.iter().zip(self.looks.iter()) {
                let rows = take(&mut out.sightings, self.max_sightings);
                let ids = take(&mut out.sighting_ids, self.max_sightings);
                for (rank, (row, id)) in rows.iter_mut().zip(ids).enumerate() {
                    let sighting = look.sightings().get(rank);
                    *row = sighting.map_or([0.0; 10], |sighting| features(sighting, eye, in_eye_frame));
                    *id = sighting.map_or(0, |sighting| sighting.id);
                }
                for (row, id) in take(&mut out.targets, targets.len()).iter_mut().zip(targets) {
                    let target = look.target(*id);
                    *row = [target.pixels, target.unoccluded, target.salience, target.awareness];
                }
            }
            py.check_signals()?;
        }
        Ok(())
    }
}

#[pymethods]
impl Eyes {
    #[new]
    fn new(device: &Device, model: &str, cells: u32, max_sightings: usize, threshold: f32) -> Result<Self> {
        let model: Model = settings("model", model)?;

        check::between("sightings", max_sightings, 1, Request::MOST_SIGHTINGS)?;
        let request = Request::new(Outputs::SIGHTINGS)
            .model(model)
            .cells(cells)
            .most_sightings(max_sightings)
            .threshold(threshold);
        request.validate()?;
        Ok(Self {
            perception: Bound::new(Perception::new(device.0.get()?)),
            looks: Looks::default(),
            request,
            max_sightings,
        })
    }

    /// Poses are shaped (worlds, eyes), and `owners` (eyes,) with 0 for none.
    #[expect(clippy::too_many_arguments, reason = "they are those of the method in Python")]
    fn look(
        &mut self,
        py: Python<'_>,
        world: PyRef<'_, World>,
        lens: &Lens,
        worlds: Option<Vec<u32>>,
        positions: Array<'_, f32>,
        rotations: Array<'_, f32>,
        owners: Array<'_, u32>,
        targets: Vec<u32>,
        time: Option<f64>,
        in_eye_frame: bool,
        out: Arrays<'_>,
    ) -> Result<()> {
        let owners: &[u32] = rows(&owners)?;
        let poses = rows(&positions)?.iter().zip(rows(&rotations)?);
        mindseye_types::memory::check("positions", (poses.len() * size_of::<Eye>()) as u64)?;
        let mut eyes = Vec::with_capacity(poses.len());
        for (index, (position, rotation)) in poses.enumerate() {
            let id = index % owners.len();
            let mut eye = Eye::new(lens.first_eye + id as u32, lens.camera).at(*position).turned(*rotation);
            let place = index / owners.len();
            eye.world = worlds.as_ref().map_or(place as u32, |worlds| worlds[place]);
            eye.owner = Some(owners[id]).filter(|owner| *owner != 0);
            eyes.push(eye);
        }
        self.look_through(py, &world.world, &eyes, &targets, time, in_eye_frame, out)
    }

    fn pickle(&self) -> Result<Vec<u8>> {
        Ok(snapshot::encode(&self.perception.get()?.histories()))
    }

    fn unpickle(&mut self, histories: &[u8]) -> Result<()> {
        self.perception.get_mut()?.set_histories(snapshot::decode(histories)?);
        Ok(())
    }

    pub fn reset(&mut self, worlds: Vec<u32>) -> Result<()> {
        let perception = self.perception.get_mut()?;
        for world in worlds {
            perception.reset_world(world);
        }
        Ok(())
    }
}
