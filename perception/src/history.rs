//! What an eye carries from one look to the next, and how that shapes its sightings and targets.

use crate::looks::{Lists, Sighting, Target};
use crate::pass::{EyeKey, Pass, ViewTask};
use crate::request::{Awareness, Inhibition, Misses};
use crate::targets::TargetInView;
use glam::{Quat, Vec3};
use mindseye_shaders::vision::{Finding, Seen, View};
use mindseye_types::{Purpose, Stream};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A target that is in one look but not in its neighbour is credited with at most this much of the time between.
const LONGEST_GLIMPSE: f32 = 0.25;
/// Awareness below this is forgotten.
const FAINTEST: f32 = 1e-3;

/// What all eyes carry from one look to the next, by world and id. Store it through serde, in a format that names fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Histories(pub(crate) Vec<(EyeKey, History)>);

pub type HistoryMap = FxHashMap<EyeKey, History>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    /// When the eye last looked, if a request said so.
    pub time: Option<f64>,
    /// For `ava`: the colours of its last look, unless a GPU holds them.
    pub frame: Vec<u32>,
    /// Each target's awareness, by id.
    aware: Vec<Aware>,
    /// What holds the first place, and since when.
    gaze: Option<(u32, f64)>,
    /// What gaze has left, and when; the oldest first.
    inhibited: Vec<(u32, f64)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Aware {
    id: u32,
    level: f32,
    /// How fast it was rising at the last look, per second; `None` if it was out of sight.
    drive: Option<f32>,
    /// When a look last asked about targets.
    time: f64,
}

/// Turns what a backend found into an eye's sightings and targets. They are final unless the request keeps a history.
pub fn describe(pass: &Pass, task: &ViewTask, seen: &[Seen], lists: &mut Lists) {
    let request = &pass.request;
    lists.visible.sort_unstable_by_key(|visible| visible.id);
    lists.sightings.extend(seen.iter().map(|seen| sighting(&task.view, seen)));
    if let (Some(misses), Some(now)) = (request.misses, request.time) {
        lists.sightings.retain(|sighting| !misses.overlooks(task.key, sighting, now));
    }
    if lists.findings.is_empty() {
        return;
    }
    lists.targets.extend(found(pass, task, &lists.findings).map(|(target, finding)| Target {
        id: target.whole,
        pixels: finding.pixels,
        unoccluded: finding.unoccluded,
        salience: finding.salience,
        rank: Some(finding.rank),
        awareness: 0.0,
    }));
    if !request.keeps_history() {
        lists.targets.sort_unstable_by_key(|target| target.id);
    }
}

/// The targets that some ray has reached.
fn found<'a>(
    pass: &'a Pass,
    task: &ViewTask,
    findings: &'a [Finding],
) -> impl Iterator<Item = (&'a TargetInView, &'a Finding)> + use<'a> {
    pass.targets_of(task).iter().zip(findings).filter(|(_, finding)| finding.pixels > 0.0)
}

#[inline]
fn sighting(view: &View, seen: &Seen) -> Sighting {
    let Seen { point, id, salience, pixels, first_pixel, last_pixel } = *seen;
    let position = Vec3::from(view.position) + Quat::from_array(view.rotation) * Vec3::from(point);
    let bounds = [first_pixel & 0xffff, first_pixel >> 16, last_pixel & 0xffff, last_pixel >> 16];
    Sighting { id, salience, pixels, bounds, distance: Vec3::from(point).length(), position: position.into() }
}

impl Misses {
    fn overlooks(&self, key: EyeKey, sighting: &Sighting, now: f64) -> bool {
        let (world, eye) = key;
        let look = Stream::new(self.seed, u64::from(world) << 32 | u64::from(eye), now.to_bits(), Purpose::Miss).bits();
        let draw = Stream::new(look, sighting.id.into(), 0, Purpose::Miss).unit();
        draw >= (-(sighting.distance / self.half_distance).powi(2)).exp2()
    }
}

impl Awareness {
    /// How fast awareness rises, per second, for a target this many radians from the line of gaze.
    fn drive(&self, salience: f32, eccentricity: f32) -> f32 {
        salience / self.rise_seconds / (1.0 + (eccentricity.to_degrees() / self.half_angle_degrees).powi(2))
    }

    /// Solves da/dt = drive × (1 − a) in sight and −a / decay out of it, exactly, so the look rate does not matter.
    fn advance(&self, level: f32, before: Option<f32>, now: Option<f32>, seconds: f32) -> f32 {
        let rise = |level: f32, drive: f32, seconds: f32| 1.0 - (1.0 - level) * (-drive * seconds).exp();
        let decay = |level: f32, seconds: f32| level * (-seconds / self.decay_seconds).exp();
        let glimpse = (seconds / 2.0).min(LONGEST_GLIMPSE);
        match (before, now) {
            (Some(before), Some(now)) => rise(level, (before + now) / 2.0, seconds),
            (Some(before), None) => decay(rise(level, before, glimpse), seconds - glimpse),
            (None, Some(now)) => rise(decay(level, seconds - glimpse), now, glimpse),
            (None, None) => decay(level, seconds),
        }
    }
}

impl History {
    /// Takes in a look that has been [described](describe), and shapes its sightings and targets.
    pub fn add_look(&mut self, pass: &Pass, task: &ViewTask, lists: &mut Lists) {
        let request = &pass.request;
        if let Some(now) = request.time {
            if let Some(inhibition) = request.inhibition {
                self.inhibit(inhibition, now, &mut lists.sightings);
            }
            if request.has_targets() {
                let drives = found(pass, task, &lists.findings).map(|(target, finding)| {
                    (target.whole, request.awareness.drive(finding.salience, target.eccentricity))
                });
                self.update_awareness(request.awareness, now, drives, &mut lists.targets);
            }
            self.time = Some(now);
        }
        lists.sightings.truncate(request.max_sightings);
        lists.targets.sort_unstable_by_key(|target| target.id);
    }

    /// `drives` has the id and the drive of each of `targets`, in order. Those remembered out of sight are added.
    fn update_awareness(
        &mut self,
        settings: Awareness,
        now: f64,
        drives: impl Iterator<Item = (u32, f32)>,
        targets: &mut Vec<Target>,
    ) {
        let drives: Vec<(u32, f32)> = drives.collect();
        for (id, _) in &drives {
            if let Err(place) = self.aware.binary_search_by_key(id, |aware| aware.id) {
                self.aware.insert(place, Aware { id: *id, level: 0.0, drive: None, time: self.time.unwrap_or(now) });
            }
        }
        self.aware.retain_mut(|aware| {
            let in_sight = drives.iter().position(|(id, _)| *id == aware.id);
            let drive = in_sight.map(|index| drives[index].1);
            let level = settings.advance(aware.level, aware.drive, drive, (now - aware.time) as f32);
            *aware = Aware { id: aware.id, level, drive, time: now };
            match in_sight {
                Some(index) => targets[index].awareness = level,
                None if level >= FAINTEST => {
                    targets.push(Target { id: aware.id, awareness: level, ..Target::default() })
                }
                None => return false,
            }
            true
        });
    }

    fn inhibit(&mut self, settings: Inhibition, now: f64, sightings: &mut [Sighting]) {
        let recovered = |since: f64| (now - since) as f32 / settings.recovery_seconds;
        self.inhibited.retain(|(_, since)| recovered(*since) < 1.0);
        if let Some((id, _)) = self.gaze.take_if(|(_, since)| (now - *since) as f32 >= settings.dwell_seconds) {
            self.inhibited.retain(|(other, _)| *other != id);
            self.inhibited.drain(..self.inhibited.len().saturating_sub(Inhibition::MAX_PLACES - 1));
            self.inhibited.push((id, now));
        }
        for sighting in &mut *sightings {
            let inhibited = self.inhibited.iter().find(|(id, _)| *id == sighting.id);
            sighting.salience *= inhibited.map_or(1.0, |(_, since)| recovered(*since));
        }
        sightings.sort_by(|a, b| b.salience.total_cmp(&a.salience));
        let first = sightings.first().map(|sighting| sighting.id);
        if self.gaze.map(|(id, _)| id) != first {
            self.gaze = first.map(|id| (id, now));
        }
    }
}
