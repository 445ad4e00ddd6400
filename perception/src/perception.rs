//! Looking: eyes go in, and what they saw comes out.

use crate::history::{self, Histories, History};
use crate::looks::Lists;
use crate::plan::{EYES_AT_A_TIME, Group, Plan, Ration, Sight};
use crate::scene::Scene;
use crate::{Camera, Error, Looks, Outputs, Request, Sheets, cpu, gpu};
use mindseye_shaders::{Device, DeviceExt};
use mindseye_types::{Invalid, check};
use mindseye_world::{Eye, World};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Renders eyes in batches, and says what they notice.
///
/// Each call names its own world and eyes, so both may change freely between calls. Only `ava`'s motion channel,
/// awareness and inhibition of return remember anything; that history is kept under an eye's world and id.
pub struct Perception {
    pub(crate) device: Device,
    pub(crate) scene: Scene,
    cpu: cpu::Eyes,
    pub(crate) gpu: Option<gpu::Eyes>,
    histories: FxHashMap<(u32, u32), History>,
    pending: Option<(Plan, Vec<Group>)>,
}

impl Perception {
    /// The most pixels of images in one look: a million views of 64×64. Sightings alone have no such limit.
    pub const MOST_PIXELS: u64 = 1 << 32;

    /// Perception on a device.
    pub fn new(device: &Device) -> Self {
        let gpu = device.gpu().map(gpu::Eyes::new);
        let (scene, histories) = Default::default();
        Self { device: device.clone(), scene, cpu: cpu::Eyes::new(device), gpu, histories, pending: None }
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
        self.submit_rationed(world, eyes, request, Ration::default())
    }

    pub(crate) fn check_turn(&self) -> Result<(), Error> {
        mindseye_shaders::process::claim()?;
        self.pending
            .as_ref()
            .map_or(Ok(()), |_| Err(Error::OutOfTurn("the last look must be collected before another is submitted")))
    }

    pub(crate) fn submit_rationed(
        &mut self,
        world: &World,
        eyes: &[Eye],
        request: &Request,
        ration: Ration,
    ) -> Result<(), Error> {
        self.check_turn()?;
        request.validate()?;
        if request.wants(Outputs::IMAGES) || request.keeps_frames() {
            let pixels =
                eyes.iter().map(|eye| eye.camera.pixels().min(Camera::MOST_PIXELS as usize) as u64).sum::<u64>();
            let problem =
                format_args!("have {pixels} pixels of images in all; the limit for one look is {}", Self::MOST_PIXELS);
            check::that(pixels <= Self::MOST_PIXELS, "eyes", problem)?;
        }
        if request.keeps_history() {
            self.check_histories(eyes, request)?;
        }
        self.scene.update(world, |role| !role.glass);
        let (plan, mut groups) = Plan::new(&self.device, (&self.scene, world), eyes, request, ration)?;
        if request.keeps_frames() {
            for Group { optics, sights } in &mut groups {
                for sight in sights {
                    let frame = self.histories.get(&sight.key).map(|history| &history.frame);
                    sight.frame =
                        frame.filter(|frame| frame.len() == optics.camera.pixels()).cloned().unwrap_or_default();
                }
            }
        }
        if let Some(eyes) = &mut self.gpu {
            self.device.try_gpu(|gpu| eyes.submit(gpu, &self.scene, &plan, &groups))?;
        }
        self.pending = Some((plan, groups));
        Ok(())
    }

    fn check_histories(&self, eyes: &[Eye], request: &Request) -> Result<(), Invalid> {
        let mut keys = FxHashSet::default();
        for (index, eye) in eyes.iter().enumerate() {
            let taken =
                format_args!("is {}, as an earlier eye's in its world is; each needs a history of its own", eye.id);
            check::that(keys.insert((eye.world, eye.id)), "id", taken)
                .map_err(|e| e.within(format!("eyes[{index}]")))?;
            let last = self.histories.get(&(eye.world, eye.id)).and_then(|history| history.time);
            if let Some((now, last)) = request.time.zip(last).filter(|(now, last)| now < last) {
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
        let (plan, mut groups) = self.pending.take().ok_or(Error::OutOfTurn("no look has been submitted"))?;
        let pixels = if let [group] = &groups[..] { group.sights.len() * group.optics.camera.pixels() } else { 0 };
        for (name, output, length) in sheets.lengths().into_iter().filter(|(.., length)| *length > 0) {
            let problem = format_args!(
                "has {length} pixels; it must be an output that was asked for, of {pixels} from one camera"
            );
            check::that(plan.request.wants(output) && length == pixels, name, problem)?;
        }
        let mut sheets = Some(sheets);
        looks.batches.resize_with(groups.len(), Default::default);
        looks.places.resize(groups.iter().map(|group| group.sights.len()).sum(), (0, 0));
        (looks.skipped, looks.finished_on_cpu) = (0, 0);
        let mut canvases = Vec::new();
        for (batch, (images, group)) in looks.batches.iter_mut().zip(&groups).enumerate() {
            images.camera = group.optics.camera;
            images.eyes.clear();
            for (place, sight) in group.sights.iter().enumerate() {
                images.eyes.push(sight.index);
                looks.places[sight.index] = (batch as u32, place as u32);
                looks.skipped += usize::from(sight.skipped && !sight.deferred);
            }
            canvases.push(images.canvases(plan.request.outputs, sheets.take().unwrap_or_default()));
        }

        let mut left_over = None;
        if let Some(eyes) = &mut self.gpu {
            let collect = |gpu: &_| eyes.collect(gpu, &self.scene, &plan, &mut groups, &mut canvases);
            left_over = self.device.install(|| self.device.try_gpu(collect))?;
            // A GPU that failed may have filled some of them.
            canvases.iter_mut().flatten().filter(|_| left_over.is_none()).for_each(|canvas| canvas.lists.clear());
        }
        looks.finished_on_cpu = left_over.as_ref().map_or(0, FxHashSet::len);
        for (Group { optics, sights }, canvases) in groups.iter_mut().zip(canvases) {
            let work = sights.iter_mut().zip(canvases);
            let work =
                work.filter(|(sight, _)| left_over.as_ref().map_or(!sight.skipped, |left| left.contains(&sight.index)));
            self.cpu.look(&self.device, &self.scene, &plan, optics, work.collect());
        }

        groups
            .into_iter()
            .zip(&mut looks.batches)
            .for_each(|(group, images)| self.conclude(&plan, group.sights, &mut images.lists));
        Ok(())
    }

    fn conclude(&mut self, plan: &Plan, sights: Vec<Sight>, lists: &mut [Lists]) {
        let one = |sight: &Sight, lists: &mut Lists, history: Option<&mut History>| {
            lists.deferred = sight.deferred;
            if !sight.deferred {
                history::conclude(&plan.request, sight, plan.aims_of(sight), lists, history);
            }
        };
        if !plan.request.keeps_history() && sights.len() > EYES_AT_A_TIME {
            let all = sights.par_iter().zip(lists).with_min_len(256);
            return self.device.install(|| all.for_each(|(sight, lists)| one(sight, lists, None)));
        }
        for (mut sight, lists) in sights.into_iter().zip(lists) {
            let remembers = plan.request.keeps_history() && !sight.deferred;
            let mut history = remembers.then(|| self.histories.entry(sight.key).or_default());
            if let Some(history) = history.as_mut().filter(|_| plan.request.keeps_frames()) {
                history.frame = std::mem::take(&mut sight.frame);
            }
            one(&sight, lists, history);
        }
    }

    /// Forgets one eye's history, so that its next look is as its first. Call it also for an eye that is gone.
    pub fn reset_eye(&mut self, world: u32, id: u32) {
        self.histories.remove(&(world, id));
    }

    /// Forgets the history of every eye in a world.
    pub fn reset_world(&mut self, world: u32) {
        self.histories.retain(|(own, _), _| *own != world);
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
