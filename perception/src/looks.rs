//! What eyes saw.

use crate::request::Outputs;
use mindseye_shaders::vision::{Finding, Seen};
use mindseye_types::{Invalid, Stream, check, prefetch};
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

/// One eye's lists. A backend fills `findings` and `visible`, and the CPU path `seen`; the rest follows from those.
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
    pub fn clear(&mut self) {
        self.seen.clear();
        self.findings.clear();
        self.visible.clear();
        self.sightings.clear();
        self.targets.clear();
        self.deferred = false;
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

/// The canvases of consecutive views of one batch.
pub(crate) struct Canvases<'a> {
    /// The index in the batch of the first.
    first: usize,
    pixels: usize,
    images: Sheets<'a>,
    lists: &'a mut [Lists],
}

impl<'a> Canvases<'a> {
    /// Takes off those that come before the view with this index in the batch.
    #[inline]
    pub fn split_off_until(&mut self, end: usize) -> Self {
        fn front<'a, T>(image: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            image.split_off_mut(..count).unwrap_or_default()
        }
        let first = std::mem::replace(&mut self.first, end);
        let count = (end - first) * self.pixels;
        let Sheets { color, depth, id, normals, motion, saliency } = &mut self.images;
        let images = Sheets {
            color: front(color, count),
            depth: front(depth, count),
            id: front(id, count),
            normals: front(normals, count),
            motion: front(motion, count),
            saliency: front(saliency, count),
        };
        Self { first, pixels: self.pixels, images, lists: front(&mut self.lists, end - first) }
    }

    /// Takes off the canvas of the view with this index in the batch, and all before it.
    #[inline]
    pub fn take(&mut self, view: usize) -> Canvas<'a> {
        if view > self.first {
            self.split_off_until(view);
        }
        let Self { images, lists, .. } = self.split_off_until(view + 1);
        if let Some(later) = self.lists.get(2) {
            prefetch::room(&later.sightings);
        }
        let Sheets { color, depth, id, normals, motion, saliency } = images;
        Canvas { color, depth, id, normals, motion, saliency, lists: &mut lists[0] }
    }

    pub fn reborrow(&mut self) -> Canvases<'_> {
        let Sheets { color, depth, id, normals, motion, saliency } = &mut self.images;
        let images = Sheets { color, depth, id, normals, motion, saliency };
        Canvases { first: self.first, pixels: self.pixels, images, lists: self.lists }
    }
}

impl Images {
    /// Makes room for new views, in the memory of the old ones.
    pub(crate) fn canvases<'a>(&'a mut self, outputs: Outputs, sheets: Sheets<'a>) -> Canvases<'a> {
        /// The caller's sheet, or else the image.
        fn room<'a, T: Clone + Default>(image: &'a mut Vec<T>, sheet: &'a mut [T], length: usize) -> &'a mut [T] {
            image.resize(if sheet.is_empty() { length } else { 0 }, T::default());
            if sheet.is_empty() { image } else { sheet }
        }
        let pixels = self.camera.pixels();
        let length = |output| if outputs.any_of(output) { pixels * self.eyes.len() } else { 0 };
        let images = Sheets {
            color: room(&mut self.color, sheets.color, length(Outputs::COLOR)),
            depth: room(&mut self.depth, sheets.depth, length(Outputs::DEPTH)),
            id: room(&mut self.id, sheets.id, length(Outputs::ID)),
            normals: room(&mut self.normals, sheets.normals, length(Outputs::NORMALS)),
            motion: room(&mut self.motion, sheets.motion, length(Outputs::MOTION)),
            saliency: room(&mut self.saliency, sheets.saliency, length(Outputs::SALIENCY)),
        };
        self.lists.resize_with(self.eyes.len(), Lists::default);
        Canvases { first: 0, pixels, images, lists: &mut self.lists }
    }

    /// What [`canvases`](Self::canvases) would have to allocate.
    pub(crate) fn bytes_lacking(&self, outputs: Outputs, sheets: &Sheets<'_>) -> usize {
        fn lacking<T>(image: &Vec<T>, sheet: &[T], length: usize) -> usize {
            if sheet.is_empty() && length > image.capacity() { length * size_of::<T>() } else { 0 }
        }
        let length = |output| if outputs.any_of(output) { self.camera.pixels() * self.eyes.len() } else { 0 };
        lacking(&self.color, sheets.color, length(Outputs::COLOR))
            + lacking(&self.depth, sheets.depth, length(Outputs::DEPTH))
            + lacking(&self.id, sheets.id, length(Outputs::ID))
            + lacking(&self.normals, sheets.normals, length(Outputs::NORMALS))
            + lacking(&self.motion, sheets.motion, length(Outputs::MOTION))
            + lacking(&self.saliency, sheets.saliency, length(Outputs::SALIENCY))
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
    #[inline]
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
    #[inline]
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
    #[inline]
    pub fn sightings(&self) -> &'a [Sighting] {
        &self.lists().sightings
    }

    /// Every body but scenery that some pixel shows, by id.
    pub fn visible(&self) -> &'a [Visible] {
        &self.lists().visible
    }

    /// The targets that the eye sees or is still aware of, by id.
    #[inline]
    pub fn targets(&self) -> &'a [Target] {
        &self.lists().targets
    }

    /// One target; all zeros if the eye neither sees it nor is aware of it.
    pub fn target(&self, id: u32) -> Target {
        self.targets().iter().find(|target| target.id == id).copied().unwrap_or(Target { id, ..Target::default() })
    }
}

/// Leaves each eye `count` of its sightings, drawn with the numbers that `random` gives for its index. It is aware of just
/// those targets that were drawn.
pub fn draw_sightings(looks: &mut Looks, count: usize, random: impl Fn(usize) -> Stream) {
    for batch in &mut looks.batches {
        for (eye, Lists { sightings, targets, .. }) in batch.eyes.iter().zip(&mut batch.lists) {
            let mut random = random(*eye);
            // Backends may rank equals differently, which must not change the draw.
            sightings.sort_unstable_by_key(|sighting| sighting.id);
            for place in 0..count.min(sightings.len()) {
                let drawn = place + random.below(sightings.len() - place);
                sightings.swap(place, drawn);
            }
            sightings.truncate(count);
            for target in targets {
                target.awareness = sightings.iter().any(|sighting| sighting.id == target.id).into();
            }
        }
    }
}
