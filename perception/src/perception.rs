//! Looking: eyes go in, and what they saw comes out.

use crate::error::Error;
use crate::history::{self, Histories, History};
use crate::looks::{Canvas, Lists, Looks, Place, Sheets};
use crate::pass::{Budget, CameraGroup, EyeKey, Pass, ViewTask};
use crate::prepare::{EYES_AT_A_TIME, prepare};
use crate::request::{Outputs, Request};
use crate::scene::Scene;
use crate::{cpu, gpu};
use mindseye_shaders::{Device, DeviceExt};
use mindseye_types::{Invalid, check};
use mindseye_world::{Camera, Eye, World};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Renders eyes in batches, and says what they notice.
///
/// Each call names its own world and eyes, so both may change freely between calls. Only `ava`'s motion channel,
/// awareness and inhibition of return remember anything; that history is kept under an eye's world and id.
pub struct Perception {
    pub(crate) device: Device,
    pub(crate) scene: Scene,
    cpu: cpu::Renderer,
    pub(crate) gpu: Option<gpu::Renderer>,
    histories: FxHashMap<EyeKey, History>,
    /// The look that was submitted and not yet collected.
    pending: Option<(Pass, Vec<CameraGroup>)>,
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
            gpu: device.gpu().map(gpu::Renderer::new),
            histories: FxHashMap::default(),
            pending: None,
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
        if self.pending.is_some() {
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
        let (pass, mut groups) = self.prepare(budget, world, eyes, request)?;
        if request.keeps_frames() {
            self.recall_frames(&mut groups);
        }
        if let Some(renderer) = &mut self.gpu {
            self.device.try_gpu(|gpu| renderer.submit(gpu, &self.scene, &pass, &groups))?;
        }
        self.pending = Some((pass, groups));
        Ok(())
    }

    /// Copies what eyes can see of the world, and finds each eye's part of that.
    pub(crate) fn prepare(
        &mut self,
        budget: Budget,
        world: &World,
        eyes: &[Eye],
        request: &Request,
    ) -> Result<(Pass, Vec<CameraGroup>), Invalid> {
        self.scene.update(world, |role| !role.glass);
        prepare(&self.device, &self.scene, world, eyes, request, budget)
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

    /// Gives each eye the colours of its last look, unless its camera has changed size since.
    fn recall_frames(&self, groups: &mut [CameraGroup]) {
        for CameraGroup { optics, tasks } in groups {
            for task in tasks {
                if let Some(history) = self.histories.get(&task.key)
                    && history.frame.len() == optics.camera.pixels()
                {
                    task.frame.clone_from(&history.frame);
                }
            }
        }
    }

    /// Finishes the submitted look, and writes it over `looks`.
    pub fn collect(&mut self, looks: &mut Looks) -> Result<(), Error> {
        self.collect_into(looks, Sheets::default())
    }

    /// As [`collect`](Self::collect), with images written straight into memory of your own. Its eyes must have one camera.
    pub fn collect_into(&mut self, looks: &mut Looks, sheets: Sheets<'_>) -> Result<(), Error> {
        mindseye_shaders::process::claim()?;
        let (pass, mut groups) = self.pending.take().ok_or(Error::OutOfTurn("no look has been submitted"))?;
        let pixels = if let [group] = &groups[..] { group.tasks.len() * group.optics.camera.pixels() } else { 0 };
        sheets.check(pass.request.outputs, pixels)?;
        arrange(looks, &groups);
        // Sheets come only with a single batch, which takes them.
        let mut sheets = Some(sheets);
        let batches = looks.batches.iter_mut();
        let canvases = batches.map(|images| images.canvases(pass.request.outputs, sheets.take().unwrap_or_default()));
        looks.finished_on_cpu = self.render(&pass, &mut groups, canvases.collect())?;
        for (group, images) in groups.into_iter().zip(&mut looks.batches) {
            self.conclude(&pass, group.tasks, &mut images.lists);
        }
        Ok(())
    }

    /// Fills the canvases, which are by group. Gives the number of views that a GPU left to the CPU path.
    fn render(
        &mut self,
        pass: &Pass,
        groups: &mut [CameraGroup],
        mut canvases: Vec<Vec<Canvas<'_>>>,
    ) -> Result<usize, Error> {
        let mut left_over = None;
        if let Some(renderer) = &mut self.gpu {
            let collect = |gpu: &_| renderer.collect(gpu, &self.scene, pass, groups, &mut canvases);
            left_over = self.device.install(|| self.device.try_gpu(collect))?;
            if left_over.is_none() {
                // The GPU has failed, and may have filled some of them first.
                for canvas in canvases.iter_mut().flatten() {
                    canvas.lists.clear();
                }
            }
        }
        let is_for_cpu = |task: &ViewTask| match &left_over {
            Some(left_over) => left_over.contains(&task.index),
            None => !task.skipped,
        };
        for (CameraGroup { optics, tasks }, canvases) in groups.iter_mut().zip(canvases) {
            let work = tasks.iter_mut().zip(canvases).filter(|(task, _)| is_for_cpu(task));
            self.cpu.render(&self.device, &self.scene, pass, optics, work.collect());
        }
        Ok(left_over.map_or(0, |left_over| left_over.len()))
    }

    /// Turns what the backends found for one group into its eyes' results, and brings their histories up to date.
    fn conclude(&mut self, pass: &Pass, tasks: Vec<ViewTask>, lists: &mut [Lists]) {
        let conclude = |task: &ViewTask, lists: &mut Lists, history: Option<&mut History>| {
            lists.deferred = task.deferred;
            if !task.deferred {
                history::conclude(pass, task, lists, history);
            }
        };
        if !pass.request.keeps_history() && tasks.len() > EYES_AT_A_TIME {
            let all = tasks.par_iter().zip(lists).with_min_len(256);
            return self.device.install(|| all.for_each(|(task, lists)| conclude(task, lists, None)));
        }
        for (mut task, lists) in tasks.into_iter().zip(lists) {
            if task.deferred || !pass.request.keeps_history() {
                conclude(&task, lists, None);
                continue;
            }
            let history = self.histories.entry(task.key).or_default();
            if pass.request.keeps_frames() {
                history.frame = std::mem::take(&mut task.frame);
            }
            conclude(&task, lists, Some(history));
        }
    }

    /// Forgets one eye's history, so that its next look is as its first. Call it also for an eye that is gone.
    pub fn reset_eye(&mut self, world: u32, id: u32) {
        self.histories.remove(&(world, id));
    }

    /// Forgets the history of every eye in a world.
    pub fn reset_world(&mut self, world: u32) {
        self.histories.retain(|(eye_world, _), _| *eye_world != world);
    }

    /// A copy of every eye's history, to keep with a saved game or run.
    pub fn histories(&self) -> Histories {
        let mut all: Vec<_> = self.histories.iter().map(|(key, history)| (*key, history.clone())).collect();
        all.sort_unstable_by_key(|(key, _)| *key);
        Histories(all)
    }

    /// Replaces every eye's history.
    pub fn set_histories(&mut self, histories: Histories) {
        self.histories = histories.0.into_iter().collect();
    }
}

/// Gives each group a batch of `looks`, and each eye its place.
fn arrange(looks: &mut Looks, groups: &[CameraGroup]) {
    looks.batches.resize_with(groups.len(), Default::default);
    looks.places.resize(groups.iter().map(|group| group.tasks.len()).sum(), Place::default());
    looks.skipped = 0;
    looks.finished_on_cpu = 0;
    for (batch, (images, group)) in (0..).zip(looks.batches.iter_mut().zip(groups)) {
        images.camera = group.optics.camera;
        images.eyes.clear();
        for (view, task) in (0..).zip(&group.tasks) {
            images.eyes.push(task.index);
            looks.places[task.index] = Place { batch, view };
            looks.skipped += usize::from(task.skipped && !task.deferred);
        }
    }
}
