//! Looking: eyes go in, and what they saw comes out.

use crate::error::Error;
use crate::history::{Histories, HistoryMap};
use crate::looks::{Canvases, Looks, Place, Sheets, Sighting};
use crate::pass::{Budget, CameraGroup, EyeKey, Pass, ViewTask};
use crate::prepare::prepare;
use crate::request::{Outputs, Request};
use crate::scene::Scene;
use crate::{cpu, gpu};
use mindseye_shaders::{Device, DeviceExt, wgpu};
use mindseye_types::{Invalid, check, memory};
use mindseye_world::{Camera, Eye, Role, World};
use rustc_hash::FxHashSet;

/// About what an eye takes during a look, without its sightings and its images.
const EYE_BYTES: usize = 2 * size_of::<ViewTask>() + 256;
/// About what a thread takes for each pixel of the view that it works on.
const SCRATCH_BYTES: usize = 64;

/// Renders eyes in batches, and says what they notice.
///
/// Each call names its own world and eyes, so both may change freely between calls. Only `ava`'s motion channel,
/// awareness and inhibition of return remember anything; that history is kept under an eye's world and id.
pub struct Perception {
    pub(crate) device: Device,
    pub(crate) scene: Scene,
    cpu: cpu::Renderer,
    pub(crate) gpu: Option<gpu::Renderer>,
    histories: HistoryMap,
    /// These two are the last look's work.
    pub(crate) pass: Pass,
    pub(crate) groups: Vec<CameraGroup>,
    /// Whether that look was submitted and not yet collected.
    is_pending: bool,
    /// The most pixels that a view has had so far.
    largest_view: usize,
}

impl Perception {
    /// The most pixels of images in one look: a million views of 64×64. Sightings alone have no such limit.
    pub const MOST_PIXELS: u64 = 1 << 32;

    /// Perception on a device.
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            scene: Scene::default(),
            cpu: cpu::Renderer::new(device),
            gpu: device.gpu().map(|gpu| gpu::Renderer::new(device, gpu)),
            histories: HistoryMap::default(),
            pass: Pass::default(),
            groups: Vec::new(),
            is_pending: false,
            largest_view: 0,
        }
    }

    /// The device that does the work.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// [`submit`](Self::submit) and [`collect`](Self::collect) in one.
    pub fn look(&mut self, world: &World, eyes: &[Eye], request: &Request) -> Result<Looks, Error> {
        self.submit(world, eyes, request)?;
        let mut looks = Looks::default();
        self.collect(&mut looks)?;
        Ok(looks)
    }

    /// Starts a look at the world as it is now. A GPU works on it while the caller does other things.
    pub fn submit(&mut self, world: &World, eyes: &[Eye], request: &Request) -> Result<(), Error> {
        self.submit_within(Budget::default(), world, eyes, request)
    }

    pub(crate) fn check_turn(&self) -> Result<(), Error> {
        mindseye_shaders::process::claim()?;
        if self.is_pending {
            return Err(Error::OutOfTurn("the last look must be collected before another is submitted"));
        }
        Ok(())
    }

    pub(crate) fn submit_within(
        &mut self,
        budget: Budget,
        world: &World,
        eyes: &[Eye],
        request: &Request,
    ) -> Result<(), Error> {
        self.check_turn()?;
        request.validate()?;
        if request.wants(Outputs::IMAGES) || request.keeps_frames() {
            Self::check_pixels(eyes)?;
        }
        if request.keeps_history() {
            self.check_histories(eyes, request)?;
        }
        self.prepare(budget, world, eyes, request)?;
        let Self { device, scene, gpu, histories, pass, groups, .. } = self;
        if let Some(renderer) = gpu {
            device.try_gpu(|gpu| renderer.submit(gpu, scene, pass, groups, histories))?;
        }
        self.is_pending = true;
        Ok(())
    }

    /// Copies what eyes can see of the world, and finds each eye's part of that.
    pub(crate) fn prepare(
        &mut self,
        budget: Budget,
        world: &World,
        eyes: &[Eye],
        request: &Request,
    ) -> Result<(), Invalid> {
        self.scene.update(&self.device, world, is_seen)?;
        let known: usize = self.groups.iter().map(|group| group.tasks.len()).sum();
        let lists = request.max_sightings * size_of::<Sighting>();
        memory::check("eyes", (eyes.len().saturating_sub(known) * (EYE_BYTES + lists)) as u64)?;
        self.scene.set_time(world, request.time.unwrap_or(0.0));
        self.pass.request.clone_from(request);
        self.pass.budget = budget;
        prepare(&self.device, &self.scene, world, eyes, &mut self.pass, &mut self.groups)
    }

    fn check_pixels(eyes: &[Eye]) -> Result<(), Invalid> {
        // A camera that is too large by itself is refused later, by name.
        let pixels: u64 = eyes.iter().map(|eye| eye.camera.pixels().min(Camera::MOST_PIXELS as usize) as u64).sum();
        let problem =
            format_args!("have {pixels} pixels of images in all; the limit for one look is {}", Self::MOST_PIXELS);
        check::that(pixels <= Self::MOST_PIXELS, "eyes", problem)
    }

    fn check_histories(&self, eyes: &[Eye], request: &Request) -> Result<(), Invalid> {
        let mut keys = FxHashSet::default();
        for (index, eye) in eyes.iter().enumerate() {
            let key = (eye.world, eye.id);
            let taken =
                format_args!("is {}, as an earlier eye's in its world is; each needs a history of its own", eye.id);
            check::that(keys.insert(key), "id", taken).map_err(|error| error.within(format_args!("eyes[{index}]")))?;
            if let Some(now) = request.time
                && let Some(last) = self.histories.get(&key).and_then(|history| history.time)
                && now < last
            {
                let problem = format!("is {now}, but eyes[{index}] last looked at {last}; reset it to start again");
                return Err(Invalid::new("time", problem));
            }
        }
        Ok(())
    }

    /// Finishes the submitted look, and writes it over `looks`.
    pub fn collect(&mut self, looks: &mut Looks) -> Result<(), Error> {
        self.collect_into(looks, Sheets::default())
    }

    /// As [`collect`](Self::collect), with images written straight into memory of your own. Its eyes must have one camera.
    pub fn collect_into(&mut self, looks: &mut Looks, sheets: Sheets<'_>) -> Result<(), Error> {
        mindseye_shaders::process::claim()?;
        if !std::mem::take(&mut self.is_pending) {
            return Err(Error::OutOfTurn("no look has been submitted"));
        }
        let outputs = self.pass.request.outputs;
        let pixels = if let [group] = &self.groups[..] { group.eyes.len() * group.optics.camera.pixels() } else { 0 };
        sheets.check(outputs, pixels)?;
        arrange(looks, &self.groups);
        self.check_memory(looks, &sheets)?;
        // Sheets come only with a single batch, which takes them.
        let mut sheets = Some(sheets);
        let batches = looks.batches.iter_mut();
        let canvases = batches.map(|images| images.canvases(outputs, sheets.take().unwrap_or_default()));
        looks.finished_on_cpu = self.render(canvases.collect())?;
        looks.skipped = self.pass.idle();
        self.conclude(looks);
        Ok(())
    }

    /// Refuses a look whose images, and the frames that `ava` keeps, would not fit.
    fn check_memory(&mut self, looks: &mut Looks, sheets: &Sheets<'_>) -> Result<(), Invalid> {
        let request = &self.pass.request;
        let images: usize = looks.batches.iter().map(|images| images.bytes_lacking(request.outputs, sheets)).sum();
        let new_frames = |group: &CameraGroup| {
            let newcomers = group.tasks.iter().filter(|task| !self.histories.contains_key(&task.key));
            newcomers.count() * group.optics.camera.pixels() * size_of::<u32>()
        };
        let frames: usize = if request.keeps_frames() { self.groups.iter().map(new_frames).sum() } else { 0 };
        let largest = self.groups.iter().map(|group| group.optics.camera.pixels()).max().unwrap_or(0);
        let scratch =
            largest.saturating_sub(self.largest_view) * SCRATCH_BYTES * self.device.threads().min(looks.len());
        let fits = memory::check("eyes", (images + frames + scratch) as u64);
        match fits {
            Ok(()) => self.largest_view = self.largest_view.max(largest),
            // It has been arranged for images that it will not get.
            Err(_) => *looks = Looks::default(),
        }
        fits
    }

    /// Fills the canvases, which are by group. Gives the number of views that a GPU left to the CPU path.
    fn render(&mut self, mut canvases: Vec<Canvases<'_>>) -> Result<usize, Error> {
        let Self { device, scene, cpu, gpu, histories, pass, groups, .. } = self;
        let mut left_over = None;
        if let Some(renderer) = gpu {
            left_over = device.try_gpu(|gpu| renderer.collect(gpu, pass, groups, &mut canvases, histories))?;
        }
        if left_over.as_ref().is_some_and(FxHashSet::is_empty) {
            return Ok(0);
        }
        let is_for_cpu = |task: &ViewTask| match &left_over {
            Some(left_over) => left_over.contains(&task.index),
            None => !task.skipped,
        };
        scene.place(device);
        for (CameraGroup { optics, tasks, .. }, mut canvases) in groups.iter_mut().zip(canvases) {
            let mut work = Vec::new();
            for (view, task) in tasks.iter_mut().enumerate().filter(|(_, task)| is_for_cpu(task)) {
                if pass.request.keeps_frames()
                    && let Some(history) = histories.get_mut(&task.key)
                    && history.frame.len() == optics.camera.pixels()
                {
                    task.frame = std::mem::take(&mut history.frame);
                }
                work.push((task, canvases.take(view)));
            }
            cpu.render(device, scene, pass, optics, work);
        }
        Ok(left_over.map_or(0, |left_over| left_over.len()))
    }

    /// Empties the lists of the eyes that have not looked, and brings the histories up to date.
    fn conclude(&mut self, looks: &mut Looks) {
        let Self { histories, pass, groups, .. } = self;
        let keeps_history = pass.request.keeps_history();
        if !keeps_history && looks.skipped == 0 && pass.budget.max_views.is_none() {
            return;
        }
        let tasks = groups.iter_mut().flat_map(|group| &mut group.tasks);
        for (task, lists) in tasks.zip(looks.batches.iter_mut().flat_map(|images| &mut images.lists)) {
            if task.skipped || task.deferred {
                lists.clear();
                lists.deferred = task.deferred;
            }
            if !task.frame.is_empty() {
                histories.entry(task.key).or_default().frame = std::mem::take(&mut task.frame);
            }
            if keeps_history && !task.deferred {
                histories.entry(task.key).or_default().add_look(pass, task, lists);
            }
        }
    }

    /// Forgets one eye's history, so that its next look is as its first. Call it also for an eye that is gone.
    pub fn reset_eye(&mut self, world: u32, id: u32) {
        self.histories.remove(&(world, id));
        if let Some(renderer) = &mut self.gpu {
            renderer.frames.forget((world, id));
        }
    }

    /// Forgets the history of every eye in a world.
    pub fn reset_world(&mut self, world: u32) {
        self.forget(|(eye_world, _)| *eye_world == world);
    }

    fn forget(&mut self, is_forgotten: impl Fn(&EyeKey) -> bool) {
        self.histories.retain(|key, _| !is_forgotten(key));
        if let Some(renderer) = &mut self.gpu {
            renderer.frames.forget_all(is_forgotten);
        }
    }

    /// A copy of every eye's history, to keep with a saved game or run.
    ///
    /// A GPU holds `ava`'s last frames, and this reads them back. If it has been lost, so have they.
    pub fn histories(&self) -> Histories {
        let on_gpu = self.gpu.as_ref().zip(self.device.gpu());
        let read = on_gpu.and_then(|(renderer, gpu)| gpu.scoped(|| renderer.frames.read(gpu, |_| true)).ok());
        let mut frames = read.unwrap_or_default();
        let mut all: Vec<_> = self.histories.iter().map(|(key, history)| (*key, history.clone())).collect();
        for (key, history) in all.iter_mut().filter(|(_, history)| history.frame.is_empty()) {
            history.frame = frames.remove(key).unwrap_or_default();
        }
        all.sort_unstable_by_key(|(key, _)| *key);
        Histories(all)
    }

    /// Replaces every eye's history.
    pub fn set_histories(&mut self, histories: Histories) {
        self.forget(|_| true);
        self.histories.extend(histories.0);
    }
}

/// Brings the GPU's copy of a world up to date before the next look would, and gives its poses, by row.
pub fn resident_poses(perception: &mut Perception, world: &World) -> Result<Option<wgpu::Buffer>, Error> {
    perception.check_turn()?;
    let Perception { device, scene, gpu: Some(renderer), groups, .. } = perception else { return Ok(None) };
    scene.update(device, world, is_seen)?;
    Ok(device.try_gpu(|gpu| renderer.poses(gpu, scene, groups))?)
}

fn is_seen(role: &Role) -> bool {
    !role.glass
}

/// Gives each group a batch of `looks`, and each eye its place.
fn arrange(looks: &mut Looks, groups: &[CameraGroup]) {
    looks.batches.resize_with(groups.len(), Default::default);
    looks.places.resize(groups.iter().map(|group| group.eyes.len()).sum(), Place::default());
    for (batch, (images, group)) in (0..).zip(looks.batches.iter_mut().zip(groups)) {
        images.camera = group.optics.camera;
        images.eyes.clone_from(&group.eyes);
        for (view, index) in (0..).zip(&group.eyes) {
            looks.places[*index] = Place { batch, view };
        }
    }
}
