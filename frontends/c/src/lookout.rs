//! Eyes, and what they saw.

use crate::boundary::{MindseyeStatus, array, given, guard};
use crate::world::MindseyeWorld;
use mindseye_perception::{
    Backend, Camera, Device, DeviceOptions, Eye, Invalid, Lens, Lookout, Outputs, Request, Round, Sighting, Target,
};
use mindseye_shaders::process::Bound;
use mindseye_shaders::vision::CellGrid;
use mindseye_types::check;
use std::mem::MaybeUninit;
use std::time::Duration;

/// Threads that look, and their last results.
pub struct MindseyeLookout {
    lookout: Bound<Lookout>,
    cells: u32,
    results: Results,
}

/// Where the work runs.
#[repr(C)]
pub enum MindseyeBackend {
    /// A hardware GPU if there is one, or else the CPU.
    Auto = 0,
    /// The shaders, on any adapter.
    Gpu = 1,
    /// SIMD on threads.
    Cpu = 2,
}

/// How to open a lookout. All zeros are the defaults.
#[repr(C)]
pub struct MindseyeOptions {
    /// A `MindseyeBackend`.
    pub backend: u32,
    /// The most threads that work at once; 0 for one per core.
    pub threads: u32,
    /// The time that a round may take; 0 for no limit.
    pub budget_seconds: f32,
}

/// A point of view. It looks along its local -Z, with +Y up. Start from `mindseye_eye_default`.
#[repr(C)]
pub struct MindseyeEye {
    /// Names it from one round to the next. No two in one world may have the same.
    pub id: u32,
    /// The entity that it never sees, or 0.
    pub owner: u32,
    /// Metres.
    pub position: [f32; 3],
    /// x, y, z, w.
    pub rotation: [f32; 4],
    /// Under a budget, eyes are served by this times the time since their last look.
    pub priority: f32,
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// From the top edge to the bottom edge.
    pub fov_y_degrees: f32,
    /// 0 for a pinhole, or else the width of a panorama.
    pub fov_x_degrees: f32,
    /// The least depth that it sees. Windows reserves the name `near`.
    pub near_depth: f32,
    /// The greatest.
    pub far_depth: f32,
}

/// What a round is to find. With all zeros it finds nothing.
#[repr(C)]
pub struct MindseyeRequest {
    /// The game's clock, in seconds. It must not go back.
    pub time: f64,
    /// The most sightings per eye.
    pub sightings: u32,
    /// Whether to render colour, depth and id for the caller.
    pub images: bool,
    /// The ids of bodies to measure in every view. If nothing else is wanted, an eye that cannot see one costs next to nothing.
    pub targets: *const u32,
    /// How many those are.
    pub target_count: usize,
}

/// A body that stands out in a view.
#[repr(C)]
pub struct MindseyeSighting {
    /// The id of the whole body.
    pub id: u32,
    /// From 0 to 1.
    pub salience: f32,
    /// The pixels that show it.
    pub pixels: u32,
    /// Its leftmost column, top row, rightmost column and bottom row.
    pub bounds: [u32; 4],
    /// From the eye to `position`.
    pub distance: f32,
    /// The mean of the points seen.
    pub position: [f32; 3],
}

/// A target that an eye sees, or is still aware of.
#[repr(C)]
pub struct MindseyeTarget {
    /// The id of the whole body.
    pub id: u32,
    /// The area that shows it.
    pub pixels: f32,
    /// The share of it that nothing hides.
    pub unoccluded: f32,
    /// From 0 to 1.
    pub salience: f32,
    /// From 0 to 1: it rises while the target is in sight, and fades after.
    pub awareness: f32,
}

/// What one eye saw. Images have their top row first, and are null unless they were asked for.
#[repr(C)]
pub struct MindseyeLook {
    /// The eye's index in the submission.
    pub eye: usize,
    /// The best first.
    pub sightings: *const MindseyeSighting,
    /// How many those are.
    pub sighting_count: usize,
    /// By id.
    pub targets: *const MindseyeTarget,
    /// How many those are.
    pub target_count: usize,
    /// Three bytes a pixel.
    pub color: *const u8,
    /// 0 where nothing was hit.
    pub depth: *const f32,
    /// 0 where nothing was hit.
    pub id: *const u32,
}

/// The eyes that were served. All its pointers last until the lookout next gives a round or an error, or is freed.
#[repr(C)]
pub struct MindseyeRound {
    /// The most urgent first.
    pub looks: *const MindseyeLook,
    /// How many those are.
    pub look_count: usize,
    /// The wall-clock time that it took.
    pub cost_seconds: f64,
    /// The longest that any eye had gone without a look, on the game's clock.
    pub oldest_look_seconds: f64,
}

impl From<&Sighting> for MindseyeSighting {
    fn from(&Sighting { id, salience, pixels, bounds, distance, position, .. }: &Sighting) -> Self {
        Self { id, salience, pixels, bounds, distance, position }
    }
}

impl From<&Target> for MindseyeTarget {
    fn from(&Target { id, pixels, unoccluded, salience, awareness, .. }: &Target) -> Self {
        Self { id, pixels, unoccluded, salience, awareness }
    }
}

/// What the pointers of the last round lead to.
#[derive(Default)]
struct Results {
    looks: Vec<MindseyeLook>,
    sightings: Vec<MindseyeSighting>,
    targets: Vec<MindseyeTarget>,
}

impl Results {
    fn take_in(&mut self, round: &Round) -> MindseyeRound {
        fn start<T>(items: &[T]) -> *const T {
            if items.is_empty() { std::ptr::null() } else { items.as_ptr() }
        }
        self.sightings = round.looks().flat_map(|(_, look)| look.sightings()).map(Into::into).collect();
        self.targets = round.looks().flat_map(|(_, look)| look.targets()).map(Into::into).collect();
        let mut sightings = &self.sightings[..];
        let mut targets = &self.targets[..];
        self.looks.clear();
        for (eye, look) in round.looks() {
            self.looks.push(MindseyeLook {
                eye,
                sightings: start(sightings),
                sighting_count: look.sightings().len(),
                targets: start(targets),
                target_count: look.targets().len(),
                color: start(look.color().as_flattened()),
                depth: start(look.depth()),
                id: start(look.id()),
            });
            sightings = &sightings[look.sightings().len()..];
            targets = &targets[look.targets().len()..];
        }
        MindseyeRound {
            looks: start(&self.looks),
            look_count: self.looks.len(),
            cost_seconds: round.cost().as_secs_f64(),
            oldest_look_seconds: round.oldest_look(),
        }
    }
}

/// A pinhole of 64 by 64 pixels and 90 degrees, at the origin.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_eye_default() -> MindseyeEye {
    let Eye { position, rotation, camera, .. } = Eye::new(0, Camera::default());
    let Camera { width, height, fov_y_degrees, near: near_depth, far: far_depth, .. } = camera;
    MindseyeEye {
        id: 0,
        owner: 0,
        position,
        rotation,
        priority: 1.0,
        width,
        height,
        fov_y_degrees,
        fov_x_degrees: 0.0,
        near_depth,
        far_depth,
    }
}

impl From<&MindseyeEye> for Eye {
    fn from(given: &MindseyeEye) -> Self {
        let mut camera =
            Camera::pinhole(given.width, given.height, given.fov_y_degrees).range(given.near_depth, given.far_depth);
        if given.fov_x_degrees != 0.0 {
            camera.lens = Lens::Panoramic;
            camera.fov_x_degrees = Some(given.fov_x_degrees);
        }
        let eye = Self::new(given.id, camera).at(given.position).turned(given.rotation);
        if given.owner == 0 { eye } else { eye.owned_by(given.owner) }
    }
}

impl MindseyeOptions {
    fn device(&self) -> Result<DeviceOptions, Invalid> {
        let unknown = || Invalid::new("backend", format!("is {}, which is no MindseyeBackend", self.backend));
        let mut options = DeviceOptions::default();
        options.backend =
            *[Backend::Auto, Backend::Gpu, Backend::Cpu].get(self.backend as usize).ok_or_else(unknown)?;
        options.threads = (self.threads > 0).then_some(self.threads as usize);
        Ok(options)
    }

    fn budget(&self) -> Result<Option<Duration>, Invalid> {
        check::not_negative("budget_seconds", self.budget_seconds)?;
        Ok((self.budget_seconds > 0.0).then(|| Duration::from_secs_f32(self.budget_seconds)))
    }
}

impl MindseyeRequest {
    fn with_targets(&self, targets: &[u32]) -> Request {
        let images = if self.images { Outputs::COLOR | Outputs::DEPTH | Outputs::ID } else { Outputs::NONE };
        let request = match self.sightings {
            0 => Request::new(images),
            max => Request::new(images | Outputs::SIGHTINGS).most_sightings(max as usize),
        };
        targets.iter().copied().fold(request, Request::target)
    }
}

/// Opens a device and starts a lookout. After an error, `*lookout` is null.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_lookout_new(
    options: Option<&MindseyeOptions>,
    lookout: Option<&mut MaybeUninit<*mut MindseyeLookout>>,
) -> MindseyeStatus {
    guard(|| {
        let handle = given("lookout", lookout)?.write(std::ptr::null_mut());
        let options = given("options", options)?;
        let device_options = options.device()?;
        let budget = options.budget()?;
        let lookout = Bound::new(Lookout::new(&Device::open(&device_options)?, budget)?);
        *handle = Box::into_raw(Box::new(MindseyeLookout {
            lookout,
            cells: Request::DEFAULT_CELLS,
            results: Results::default(),
        }));
        Ok(MindseyeStatus::Ok)
    })
}

/// Sets the side of the saliency grid for later submissions: 16, 32 or 64, which is the default. An eye is fastest with a cell for
/// each pixel.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_lookout_set_cells(lookout: Option<&mut MindseyeLookout>, cells: u32) -> MindseyeStatus {
    guard(|| {
        let lookout = given("lookout", lookout)?;
        CellGrid::new(cells)?;
        lookout.cells = cells;
        Ok(MindseyeStatus::Ok)
    })
}

/// Has the eyes in the world of this number forget their awareness before the next round.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_lookout_reset(lookout: Option<&mut MindseyeLookout>, number: u32) -> MindseyeStatus {
    guard(|| {
        given("lookout", lookout)?.lookout.get_mut()?.reset_world(number);
        Ok(MindseyeStatus::Ok)
    })
}

/// Waits for a round that is under way, and frees the lookout. Null is fine.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_lookout_free(lookout: Option<Box<MindseyeLookout>>) {
    guard(|| {
        drop(lookout);
        Ok(MindseyeStatus::Ok)
    });
}

/// Copies the world and the eyes, starts a round, and returns. It is `NOT_READY` until the last round has been polled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mindseye_lookout_submit(
    lookout: Option<&mut MindseyeLookout>,
    world: Option<&MindseyeWorld>,
    eyes: *const MindseyeEye,
    eye_count: usize,
    request: Option<&MindseyeRequest>,
) -> MindseyeStatus {
    // SAFETY: the caller vouches for the arrays.
    unsafe { mindseye_lookout_submit_in(lookout, world, std::ptr::null(), eyes, eye_count, request) }
}

/// As `mindseye_lookout_submit`, with the number of each eye's world; null puts them all in world 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mindseye_lookout_submit_in(
    lookout: Option<&mut MindseyeLookout>,
    world: Option<&MindseyeWorld>,
    numbers: *const u32,
    eyes: *const MindseyeEye,
    eye_count: usize,
    request: Option<&MindseyeRequest>,
) -> MindseyeStatus {
    guard(|| {
        let MindseyeLookout { lookout, cells, .. } = given("lookout", lookout)?;
        let lookout = lookout.get_mut()?;
        let world = given("world", world)?;
        let request = given("request", request)?;
        // SAFETY: the caller vouches for the array.
        let eyes = unsafe { array("eyes", eyes, eye_count)? };
        // SAFETY: likewise.
        let targets = unsafe { array("targets", request.targets, request.target_count)? };
        // SAFETY: likewise.
        let numbers = if numbers.is_null() { &[] } else { unsafe { array("numbers", numbers, eye_count)? } };
        let (mut eyes, priorities): (Vec<Eye>, Vec<f32>) =
            eyes.iter().map(|eye| (Eye::from(eye), eye.priority)).unzip();
        eyes.iter_mut().zip(numbers).for_each(|(eye, number)| eye.world = *number);
        let wanted = request.with_targets(targets).cells(*cells);
        let has_started = lookout.submit(&world.0, &eyes, &priorities, &wanted, request.time)?;
        Ok(if has_started { MindseyeStatus::Ok } else { MindseyeStatus::NotReady })
    })
}

/// Gives the submitted round, once, if it is done; and otherwise `NOT_READY`. With `wait` it blocks until it is done. A mistake in
/// an eye or in the request is reported here.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_lookout_poll(
    lookout: Option<&mut MindseyeLookout>,
    wait: bool,
    round: Option<&mut MaybeUninit<MindseyeRound>>,
) -> MindseyeStatus {
    guard(|| {
        let MindseyeLookout { lookout, results, .. } = given("lookout", lookout)?;
        let round = given("round", round)?;
        let done = if wait { Some(lookout.get_mut()?.wait()?) } else { lookout.get_mut()?.poll()? };
        let Some(done) = done else { return Ok(MindseyeStatus::NotReady) };
        round.write(results.take_in(done));
        Ok(MindseyeStatus::Ok)
    })
}
