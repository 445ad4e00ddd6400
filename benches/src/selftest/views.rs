//! Eyes: their images, saliency maps, sightings and targets.

use super::comparison::{Comparison, compare};
use super::pair::{Matches, Pair};
use super::pictures;
use super::runner::{Case, Devices, Findings, refuse_fallback};
use super::scenes::{Scene, TARGET};
use super::tolerances::{
    COLOR, DEPTH, ID, MOTION, NORMAL, PIXEL_COUNT, RANK, SALIENCE, SALIENCY, SIGHTED_POSITION, TARGET_AREA, UNOCCLUDED,
};
use glam::Vec3;
use mindseye::perception::{Camera, Look, Looks, Model, Outputs, Perception, Picture, Request};
use mindseye::{Device, Error};

/// Between them they take every way through the kernels: views with a pixel per cell have one of their own, and so has
/// each model and each grid of cells.
pub fn cases() -> Vec<Case> {
    let pinhole = Camera::pinhole;
    let still_meshes = Scene { has_meshes: true, ..Scene::STILL };
    let moving_meshes = Scene { has_meshes: true, ..Scene::MOVING };
    let dressed = Scene { has_materials: true, worlds: 3, bodies: 36, ..moving_meshes };
    let mut calibrated = pinhole(64, 64, 90.0);
    calibrated.focal_lengths = Some([41.0, 37.0]);
    calibrated.principal_point = Some([25.0, 36.5]);
    let mut distorted = calibrated;
    distorted.distortion = [-0.2, 0.03, 0.01, -0.02, 0.0, 0.0, 0.0, 0.0];
    let mut supersampled = pinhole(31, 22, 70.0);
    supersampled.samples = 2;
    let three_worlds = Scene { worlds: 3, ..Scene::MOVING };
    let crowded = Scene { bodies: 3001, ..Scene::STILL };
    let distant = Scene { origin: Vec3::new(10_000.0, 500.0, -10_000.0), ..Scene::MOVING };
    vec![
        Views::new(Scene::STILL, 13, pinhole(64, 64, 90.0)).with_targets().named("64x64 views of still shapes"),
        Views::new(Scene::MOVING, 17, pinhole(37, 91, 140.0)).named("37x91 views of moving shapes"),
        Views::new(still_meshes, 19, pinhole(1021, 3, 0.4)).named("1021x3 views of still meshes"),
        Views::new(moving_meshes, 11, pinhole(130, 75, 70.0)).with_targets().named("130x75 views of moving meshes"),
        Views::new(three_worlds, 14, Camera::panoramic(97, 30, 360.0, 120.0).range(0.3, 12.0))
            .with_targets()
            .named("97x30 panoramas in three worlds"),
        Views::new(crowded, 5, pinhole(65, 63, 80.0)).named("65x63 views of 3,001 bodies"),
        Views::new(distant, 33, pinhole(64, 64, 75.0)).without_images().named("sightings alone, 14 km from the origin"),
        Views::new(Scene::MOVING, 21, pinhole(32, 32, 90.0))
            .on_cells(32)
            .with_targets()
            .named("32x32 views on 32 cells"),
        Views::new(still_meshes, 9, pinhole(64, 50, 70.0))
            .on_cells(32)
            .with_targets()
            .named("64x50 views of meshes on 32 cells"),
        Views::new(Scene::MOVING, 41, pinhole(16, 16, 60.0))
            .on_cells(16)
            .with_targets()
            .named("16x16 views on 16 cells"),
        Views::new(still_meshes, 9, pinhole(45, 64, 70.0))
            .on_cells(16)
            .with_targets()
            .named("45x64 views of meshes on 16 cells"),
        Views::new(Scene::MOVING, 9, calibrated).with_targets().named("64x64 views off their principal point"),
        Views::new(dressed, 12, pinhole(64, 64, 80.0)).with_targets().named("64x64 views of materials in three lights"),
        Views::new(dressed, 9, distorted).on_cells(32).with_targets().named("64x64 distorted views on 32 cells"),
        Views::new(dressed, 12, Camera::fisheye(48, 48, 200.0))
            .on_cells(16)
            .with_targets()
            .named("48x48 fisheyes on 16 cells"),
        Views::new(dressed, 9, Camera::orthographic(70, 30, 6.0)).named("70x30 orthographic views"),
        Views::new(dressed, 15, supersampled).named("31x22 views with four samples a pixel"),
        Views::new(Scene { is_reshaped: true, ..dressed }, 12, pinhole(90, 16, 90.0))
            .with_own_rays()
            .named("90x16 lidars among reshaped meshes"),
        Views::new(Scene::MOVING, 7, pinhole(64, 64, 90.0)).learned().with_targets().named("64x64 views with learned"),
        Views::new(Scene::STILL, 5, pinhole(75, 41, 90.0)).learned().with_targets().named("75x41 views with learned"),
        Views::new(Scene::MOVING, 15, pinhole(45, 30, 90.0)).with_ava().with_targets().named("45x30 views with ava"),
        Views::new(Scene::MOVING, 2053, pinhole(1, 1, 10.0)).with_ava().named("1x1 views with ava"),
    ]
}

/// One look at a scene.
struct Views {
    scene: Scene,
    eyes: u32,
    camera: Camera,
    model: Model,
    cells: u32,
    has_images: bool,
    has_targets: bool,
    has_own_rays: bool,
}

impl Views {
    fn new(scene: Scene, eyes: u32, camera: Camera) -> Self {
        Self {
            scene,
            eyes,
            camera,
            model: Model::Contrast,
            cells: Request::DEFAULT_CELLS,
            has_images: true,
            has_targets: false,
            has_own_rays: false,
        }
    }

    fn with_ava(self) -> Self {
        Self { model: Model::Ava, ..self }
    }

    fn learned(self) -> Self {
        Self { model: Model::Learned, ..self }
    }

    fn on_cells(self, cells: u32) -> Self {
        Self { cells, ..self }
    }

    fn with_targets(self) -> Self {
        Self { has_targets: true, ..self }
    }

    fn with_own_rays(self) -> Self {
        Self { has_own_rays: true, ..self }
    }

    fn without_images(self) -> Self {
        Self { has_images: false, ..self }
    }

    fn named(self, name: &'static str) -> Case {
        Case::new(name, move |devices| self.compare(&devices.try_map(|device| self.look(device))?, devices))
    }

    /// Whether the saliency depends on more than the colours: on how surfaces move, and on each eye's focus.
    fn sees_flow(&self) -> bool {
        self.model != Model::Ava && self.scene.moves
    }

    fn request(&self) -> Request {
        let mut outputs = Outputs::SIGHTINGS;
        if self.has_images {
            outputs = outputs | Outputs::COLOR | Outputs::DEPTH | Outputs::ID | Outputs::NORMALS;
            outputs = outputs | Outputs::SALIENCY | Outputs::VISIBLE;
            // Asking for motion compiles it in, even where nothing moves.
            if self.scene.moves {
                outputs = outputs | Outputs::MOTION;
            }
        }
        let request = Request::new(outputs).model(self.model).cells(self.cells);
        if self.has_targets { request.target_tag(TARGET) } else { request }
    }

    fn look(&self, device: &Device) -> Result<Frames, Error> {
        let mut world = self.scene.world()?;
        let mut camera = self.camera;
        if self.has_own_rays {
            let Camera { width, height, .. } = camera;
            let sweep = Camera::panoramic(width, height, 360.0, 60.0);
            let rays: Vec<_> =
                (0..width * height).map(|at| sweep.ray((at % width) as f32, (at / width) as f32)).collect();
            camera = Camera::from_rays(width, height, world.add_rays(&rays)?);
        }
        let mut eyes = self.scene.eyes(self.eyes, camera);
        if self.sees_flow() {
            for eye in eyes.iter_mut().step_by(2) {
                eye.focus.red = 3.0;
                eye.focus.dark = 0.0;
                eye.focus.motion = 0.5;
            }
        }
        let mut perception = Perception::new(device);
        let mut previous = None;
        // `ava` sees motion as the change from an eye's last frame.
        if self.model == Model::Ava {
            previous = Some(perception.look(&world, &eyes, &self.request())?);
            for eye in &mut eyes {
                eye.position[1] += 0.1;
            }
        }
        let looks = perception.look(&world, &eyes, &self.request())?;
        let on_cpu: usize = previous.iter().chain([&looks]).map(Looks::finished_on_cpu).sum();
        refuse_fallback(on_cpu as u64, "views")?;
        Ok(Frames { previous, looks })
    }

    fn compare(&self, frames: &Pair<Frames>, devices: &Devices) -> Findings {
        let looks: Vec<Pair<Look<'_>>> =
            (0..self.eyes as usize).map(|eye| frames.map(|frames| frames.looks.eye(eye))).collect();
        let mut comparisons = Vec::new();
        if self.has_images {
            // Rays of one's own span no picture for anything to move across.
            comparisons.extend(compare_images(&looks, self.scene.moves && !self.has_own_rays));
            comparisons.push(self.compare_saliency(&looks, &frames.gpu, &devices.cpu)?);
            let visible = match_all(&looks, |look| look.map(Look::visible).by_id(|body| body.id));
            comparisons.push(compare("visible bodies' pixels", PIXEL_COUNT, &visible, |body| [body.pixels]));
        }
        comparisons.extend(compare_sightings(&looks));
        if self.has_targets {
            comparisons.extend(compare_targets(&looks));
        }
        Ok(comparisons)
    }

    /// One pixel that grazes an edge changes the map around it. So where colours are all that a map depends on, the CPU path
    /// makes its own from the adapter's colours, and the two are held to a much closer tolerance.
    fn compare_saliency(&self, looks: &[Pair<Look<'_>>], from_gpu: &Frames, cpu: &Device) -> Result<Comparison, Error> {
        if self.sees_flow() {
            let pixels = match_all(looks, |look| look.map(Look::saliency).by_place());
            return Ok(compare("saliency", SALIENCE, &pixels, |value| [**value]));
        }
        let maps = pictures::analyse(cpu, &from_gpu.pictures()?, self.model, self.cells)?;
        let mut pixels = Matches::new();
        for (look, map) in from_gpu.looks.iter().zip(&maps) {
            pixels.extend(Pair { gpu: look.saliency(), cpu: map.values() }.by_place());
        }
        Ok(compare("saliency of the same colours", SALIENCY, &pixels, |value| [**value]))
    }
}

/// What one backend saw.
struct Frames {
    previous: Option<Looks>,
    looks: Looks,
}

impl Frames {
    fn pictures(&self) -> Result<Vec<Picture<'_>>, Error> {
        fn picture(look: Look<'_>) -> Result<Picture<'_>, mindseye::Invalid> {
            Picture::new(look.camera().width, look.camera().height, look.color().as_flattened())
        }
        let mut pictures = Vec::new();
        for (eye, look) in self.looks.iter().enumerate() {
            pictures.push(match &self.previous {
                Some(previous) => picture(look)?.after(picture(previous.eye(eye))?)?,
                None => picture(look)?,
            });
        }
        Ok(pictures)
    }
}

/// The matches of all eyes, end to end.
fn match_all<'a, T>(looks: &[Pair<Look<'a>>], of_one: impl Fn(&Pair<Look<'a>>) -> Matches<T>) -> Matches<T> {
    looks.iter().flat_map(of_one).collect()
}

struct Pixel<'a> {
    look: Look<'a>,
    index: usize,
}

fn compare_images(looks: &[Pair<Look<'_>>], with_motion: bool) -> Vec<Comparison> {
    // A pixel that shows different entities is an outlier in every image.
    let pixels = match_all(looks, |looks| {
        let pixel = |index: usize| {
            let is_same_entity = looks.gpu.id()[index] == looks.cpu.id()[index];
            is_same_entity.then(|| looks.map(|look| Pixel { look: *look, index }))
        };
        (0..looks.cpu.camera().pixels()).map(pixel).collect()
    });
    let mut comparisons = vec![
        compare("ids", ID, &pixels, |pixel| [pixel.look.id()[pixel.index]]),
        compare("depths", DEPTH, &pixels, |pixel| [pixel.look.depth()[pixel.index]]),
        compare("colours", COLOR, &pixels, |pixel| pixel.look.color()[pixel.index]),
        compare("normals", NORMAL, &pixels, |pixel| pixel.look.normals()[pixel.index]),
    ];
    if with_motion {
        comparisons.push(compare("motion", MOTION, &pixels, |pixel| pixel.look.motion()[pixel.index]));
    }
    comparisons
}

fn compare_sightings(looks: &[Pair<Look<'_>>]) -> [Comparison; 3] {
    let by_rank = match_all(looks, |look| look.map(Look::sightings).by_place());
    let by_id = match_all(looks, |look| look.map(Look::sightings).by_id(|sighting| sighting.id));
    [
        compare("sightings' saliences", SALIENCE, &by_rank, |sighting| [sighting.salience]),
        compare("sightings' positions", SIGHTED_POSITION, &by_id, |sighting| sighting.position),
        compare("sightings' areas and bounds", PIXEL_COUNT, &by_id, |sighting| {
            let [left, top, right, bottom] = sighting.bounds;
            [sighting.pixels, left, top, right, bottom]
        }),
    ]
}

fn compare_targets(looks: &[Pair<Look<'_>>]) -> [Comparison; 4] {
    let targets = match_all(looks, |look| look.map(Look::targets).by_id(|target| target.id));
    [
        compare("targets' areas", TARGET_AREA, &targets, |target| [target.pixels]),
        compare("targets' unoccluded shares", UNOCCLUDED, &targets, |target| [target.unoccluded]),
        compare("targets' saliences", SALIENCE, &targets, |target| [target.salience]),
        compare("targets' ranks", RANK, &targets, |target| [target.rank.unwrap_or(0)]),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selftest::comparison::Verdict;
    use mindseye::Backend;

    #[test]
    fn views_that_are_one_degree_too_wide_differ_in_everything() {
        let cpu = Device::new(Backend::Cpu).unwrap();
        let views = |degrees| Views::new(Scene::MOVING, 9, Camera::pinhole(64, 48, degrees)).with_targets();
        let frames = Pair { gpu: views(61.0).look(&cpu).unwrap(), cpu: views(60.0).look(&cpu).unwrap() };
        let comparisons = views(60.0).compare(&frames, &Pair { gpu: cpu.clone(), cpu }).unwrap();
        assert_eq!(comparisons.len(), 14);
        assert!(comparisons.iter().all(|comparison| comparison.verdict == Verdict::Differs), "{comparisons:#?}");
    }
}
