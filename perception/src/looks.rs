//! What eyes saw.

use crate::request::Outputs;
use mindseye_shaders::vision::{Finding, Seen};
use mindseye_types::{Invalid, check};
use mindseye_world::Camera;

/// A body that stands out in a view.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sighting {
    /// The id of the whole body.
    pub id: u32,
    /// From 0 to 1, and comparable between views.
    pub salience: f32,
    /// The pixels that show it.
    pub pixels: u32,
    /// Its leftmost column, top row, rightmost column and bottom row.
    pub bounds: [u32; 4],
    /// From the eye to `position`.
    pub distance: f32,
    /// The mean of the points of its surface that were seen.
    pub position: [f32; 3],
}

/// How well an eye sees a body that the request named.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Target {
    /// The id of the whole body.
    pub id: u32,
    /// The area that shows it, in pixels and parts of pixels.
    pub pixels: f32,
    /// Of its outline within the view, the share that nothing hides.
    pub unoccluded: f32,
    /// On the scale of [`Sighting::salience`].
    pub salience: f32,
    /// Its place among all visible bodies by salience, from 1; `None` if it is not seen.
    pub rank: Option<u32>,
    /// From 0 to 1; see [`Awareness`](crate::Awareness). It stays 0 in requests that give no time.
    pub awareness: f32,
}

/// A body that some pixel shows, salient or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Visible {
    /// The id of the whole body.
    pub id: u32,
    /// The pixels that show it.
    pub pixels: u32,
}

/// One eye's lists. A backend fills `seen`, `findings` and `visible`; the rest follows from those.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lists {
    pub seen: Vec<Seen>,
    pub findings: Vec<Finding>,
    pub visible: Vec<Visible>,
    pub sightings: Vec<Sighting>,
    pub targets: Vec<Target>,
    /// Whether its eye was left for a later round.
    pub deferred: bool,
}

impl Lists {
    /// Empties what a backend fills.
    pub fn clear(&mut self) {
        self.seen.clear();
        self.findings.clear();
        self.visible.clear();
    }
}

/// The views of all eyes that have one camera, end to end. An image that was not asked for is empty.
#[derive(Clone, Debug, Default)]
pub struct Images {
    pub(crate) camera: Camera,
    pub(crate) eyes: Vec<usize>,
    pub(crate) lists: Vec<Lists>,
    color: Vec<[u8; 3]>,
    depth: Vec<f32>,
    id: Vec<u32>,
    normals: Vec<[f32; 3]>,
    motion: Vec<[f32; 2]>,
    saliency: Vec<f32>,
}

/// Memory of your own for images, each shaped as in [`Images`]. Those that are empty stay in the [`Looks`].
#[derive(Debug, Default)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the image of its name")]
pub struct Sheets<'a> {
    pub color: &'a mut [[u8; 3]],
    pub depth: &'a mut [f32],
    pub id: &'a mut [u32],
    pub normals: &'a mut [[f32; 3]],
    pub motion: &'a mut [[f32; 2]],
    pub saliency: &'a mut [f32],
}

impl Sheets<'_> {
    /// Refuses a sheet that is not one of `outputs`, or has another size than `pixels`.
    pub(crate) fn check(&self, outputs: Outputs, pixels: usize) -> Result<(), Invalid> {
        let check = |name: &str, output: Outputs, length: usize| {
            let problem = format_args!(
                "has {length} pixels; it must be an output that was asked for, of {pixels} from one camera"
            );
            check::that(length == 0 || (outputs.any_of(output) && length == pixels), name, problem)
        };
        check("color", Outputs::COLOR, self.color.len())?;
        check("depth", Outputs::DEPTH, self.depth.len())?;
        check("id", Outputs::ID, self.id.len())?;
        check("normals", Outputs::NORMALS, self.normals.len())?;
        check("motion", Outputs::MOTION, self.motion.len())?;
        check("saliency", Outputs::SALIENCY, self.saliency.len())
    }
}

/// Where a backend writes one view. Images that were not asked for are empty.
pub(crate) struct Canvas<'a> {
    pub color: &'a mut [[u8; 3]],
    pub depth: &'a mut [f32],
    pub id: &'a mut [u32],
    pub normals: &'a mut [[f32; 3]],
    pub motion: &'a mut [[f32; 2]],
    pub saliency: &'a mut [f32],
    pub lists: &'a mut Lists,
}

impl Images {
    /// Makes room for new views, in the memory of the old ones.
    pub(crate) fn canvases<'a>(&'a mut self, outputs: Outputs, sheets: Sheets<'a>) -> Vec<Canvas<'a>> {
        /// Hands out one view after another, from the caller's sheet or else from the image.
        fn views<'a, T: Clone + Default>(
            image: &'a mut Vec<T>,
            sheet: &'a mut [T],
            pixels: usize,
            count: usize,
        ) -> impl FnMut() -> &'a mut [T] {
            image.resize(if sheet.is_empty() { pixels * count } else { 0 }, T::default());
            let mut views = if sheet.is_empty() { image } else { sheet }.chunks_mut(pixels.max(1));
            move || views.next().unwrap_or_default()
        }
        let count = self.eyes.len();
        let pixels = self.camera.pixels();
        let size = |output| if outputs.any_of(output) { pixels } else { 0 };
        let mut color = views(&mut self.color, sheets.color, size(Outputs::COLOR), count);
        let mut depth = views(&mut self.depth, sheets.depth, size(Outputs::DEPTH), count);
        let mut id = views(&mut self.id, sheets.id, size(Outputs::ID), count);
        let mut normals = views(&mut self.normals, sheets.normals, size(Outputs::NORMALS), count);
        let mut motion = views(&mut self.motion, sheets.motion, size(Outputs::MOTION), count);
        let mut saliency = views(&mut self.saliency, sheets.saliency, size(Outputs::SALIENCY), count);
        self.lists.resize_with(count, Lists::default);
        let mut canvases = Vec::with_capacity(count);
        for lists in &mut self.lists {
            lists.clear();
            canvases.push(Canvas {
                color: color(),
                depth: depth(),
                id: id(),
                normals: normals(),
                motion: motion(),
                saliency: saliency(),
                lists,
            });
        }
        canvases
    }

    /// The camera that these eyes share.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// For each view, the index of its eye in the call.
    pub fn eyes(&self) -> &[usize] {
        &self.eyes
    }

    /// Shaped (eyes, height, width); see [`Look::color`].
    pub fn color(&self) -> &[[u8; 3]] {
        &self.color
    }

    /// Shaped (eyes, height, width); see [`Look::depth`].
    pub fn depth(&self) -> &[f32] {
        &self.depth
    }

    /// Shaped (eyes, height, width); see [`Look::id`].
    pub fn id(&self) -> &[u32] {
        &self.id
    }

    /// Shaped (eyes, height, width); see [`Look::normals`].
    pub fn normals(&self) -> &[[f32; 3]] {
        &self.normals
    }

    /// Shaped (eyes, height, width); see [`Look::motion`].
    pub fn motion(&self) -> &[[f32; 2]] {
        &self.motion
    }

    /// Shaped (eyes, height, width); see [`Look::saliency`].
    pub fn saliency(&self) -> &[f32] {
        &self.saliency
    }
}

/// Where an eye's results lie: its batch, and its view in that.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub batch: u32,
    pub view: u32,
}

/// The results of one call. Collecting into the same `Looks` again reuses its memory.
#[derive(Clone, Debug, Default)]
pub struct Looks {
    pub(crate) batches: Vec<Images>,
    /// By the eye's index in the call.
    pub(crate) places: Vec<Place>,
    pub(crate) skipped: usize,
    pub(crate) finished_on_cpu: usize,
}

impl Looks {
    pub(crate) fn is_deferred(&self, index: usize) -> bool {
        self.eye(index).lists().deferred
    }

    /// The number of eyes.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Whether there were no eyes.
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// What the eye at this index of the call saw.
    ///
    /// # Panics
    /// If there were not that many eyes.
    pub fn eye(&self, index: usize) -> Look<'_> {
        let Place { batch, view } = self.places[index];
        Look { images: &self.batches[batch as usize], view: view as usize }
    }

    /// All eyes, in the order of the call.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Look<'_>> {
        (0..self.len()).map(|index| self.eye(index))
    }

    /// The images, grouped by camera in the order in which the cameras first appear.
    pub fn batches(&self) -> &[Images] {
        &self.batches
    }

    /// The eyes that were not rendered, because only targets were wanted and none was in their field of view.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// The views that were too much work for one launch on the GPU, and were done on the CPU path instead.
    pub fn finished_on_cpu(&self) -> usize {
        self.finished_on_cpu
    }
}

/// What one eye saw. Images have the top row first, and are empty unless they were asked for.
#[derive(Clone, Copy, Debug)]
pub struct Look<'a> {
    images: &'a Images,
    view: usize,
}

impl<'a> Look<'a> {
    fn lists(&self) -> &'a Lists {
        &self.images.lists[self.view]
    }

    /// This eye's part of a batch's images.
    fn image<T>(&self, all: &'a [T]) -> &'a [T] {
        all.chunks(self.images.camera.pixels()).nth(self.view).unwrap_or_default()
    }

    /// The eye's camera.
    pub fn camera(&self) -> &'a Camera {
        &self.images.camera
    }

    /// Red, green and blue.
    pub fn color(&self) -> &'a [[u8; 3]] {
        self.image(&self.images.color)
    }

    /// Metres along the view axis, or along the ray for a panorama; 0 where nothing is hit.
    pub fn depth(&self) -> &'a [f32] {
        self.image(&self.images.depth)
    }

    /// The entity hit, which may be a part of a body; 0 where nothing is.
    pub fn id(&self) -> &'a [u32] {
        self.image(&self.images.id)
    }

    /// Unit normals in the world's frame, on the side that faces the eye; 0 where nothing is hit.
    pub fn normals(&self) -> &'a [[f32; 3]] {
        self.image(&self.images.normals)
    }

    /// How each surface point moves, in pixels per second to the right and down. The eye's own movement is left out.
    pub fn motion(&self) -> &'a [[f32; 2]] {
        self.image(&self.images.motion)
    }

    /// The saliency map, from 0 to 1.
    pub fn saliency(&self) -> &'a [f32] {
        self.image(&self.images.saliency)
    }

    /// The most salient bodies, best first.
    pub fn sightings(&self) -> &'a [Sighting] {
        &self.lists().sightings
    }

    /// Every body but scenery that some pixel shows, by id.
    pub fn visible(&self) -> &'a [Visible] {
        &self.lists().visible
    }

    /// The targets that the eye sees or is still aware of, by id.
    pub fn targets(&self) -> &'a [Target] {
        &self.lists().targets
    }

    /// One target; all zeros if the eye neither sees it nor is aware of it.
    pub fn target(&self, id: u32) -> Target {
        self.targets().iter().find(|target| target.id == id).copied().unwrap_or(Target { id, ..Target::default() })
    }
}
