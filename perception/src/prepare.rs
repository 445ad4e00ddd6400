//! The host's stage: it checks a call's eyes, sorts them by camera, and finds what each may see.

use crate::lens::{Optics, RayTables};
use crate::pass::{CameraGroup, Pass, Share, ViewTask};
use crate::request::Outputs;
use crate::scene::Scene;
use crate::targets::{TargetInView, Targets};
use glam::{Mat3A, Quat, Vec3A};
use mindseye_shaders::Device;
use mindseye_shaders::vision::{NEUTRAL_WEIGHTS, View};
use mindseye_types::{Invalid, Spread, check};
use mindseye_world::{Camera, Eye, RaysId, World, WorldExt};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, Ordering};

const EYES_PER_SHARE: usize = 256;

/// Fills `groups`, and the shares of `pass`. `scene` must show `world` as it is now.
pub fn prepare(
    device: &Device,
    scene: &Scene,
    world: &World,
    eyes: &[Eye],
    pass: &mut Pass,
    groups: &mut Vec<CameraGroup>,
) -> Result<(), Invalid> {
    let planner = Planner {
        scene,
        world,
        targets: Targets::find(scene, world, &pass.request)?,
        wants_only_targets: pass.request.outputs == Outputs::NONE,
        has_budget: pass.budget.max_views.is_some(),
    };
    let grouped = group_by_camera(device, world, eyes, &mut pass.ray_tables, groups);
    if grouped.is_err() || !planner.plan_all(device, eyes, groups, &mut pass.shares) {
        // The quick checks do not say which eye is the first at fault, or why.
        let validate = |(index, eye): (usize, &Eye)| {
            eye.validate(world).map_err(|error| error.within(format_args!("eyes[{index}]")))
        };
        return Err(eyes.iter().enumerate().try_for_each(validate).expect_err("both checks refuse the same eyes"));
    }
    if let Some(max_views) = pass.budget.max_views {
        planner.hand_out(max_views, groups, pass);
    }
    Ok(())
}

/// A camera in a form that can be hashed.
#[derive(PartialEq, Eq, Hash)]
struct CameraKey {
    counts: [u32; 3],
    lens: u8,
    rays: Option<RaysId>,
    /// The rest are the bits of its numbers.
    lengths: [Option<u32>; 2],
    intrinsics: [Option<[u32; 2]>; 2],
    numbers: [u32; 3],
    distortion: [u32; 8],
}

impl From<Camera> for CameraKey {
    fn from(camera: Camera) -> Self {
        Self {
            counts: [camera.width, camera.height, camera.samples],
            lens: camera.lens as u8,
            rays: camera.rays,
            lengths: [camera.fov_x_degrees, camera.view_height].map(|length| length.map(f32::to_bits)),
            intrinsics: [camera.focal_lengths, camera.principal_point].map(|pair| Some(pair?.map(f32::to_bits))),
            numbers: [camera.fov_y_degrees, camera.near, camera.far].map(f32::to_bits),
            distortion: camera.distortion.map(f32::to_bits),
        }
    }
}

/// Lists each camera's eyes, with the cameras in the order in which they first appear. Each is validated once.
fn group_by_camera(
    device: &Device,
    world: &World,
    eyes: &[Eye],
    tables: &mut RayTables,
    groups: &mut Vec<CameraGroup>,
) -> Result<(), Invalid> {
    let mut by_camera = FxHashMap::<CameraKey, usize>::default();
    let mut first = 0;
    // Most shares have one camera. The workers find those, which spares this thread reading their eyes.
    let mut are_alike = Vec::new();
    let shares = eyes.par_chunks(EYES_PER_SHARE);
    shares.map(|eyes| eyes.iter().all(|eye| eye.camera == eyes[0].camera)).spread_into(device, 16, &mut are_alike);
    let shares = eyes.chunks(EYES_PER_SHARE).zip(are_alike);
    for run in shares.flat_map(|(eyes, are_alike)| eyes.chunk_by(move |a, b| are_alike || a.camera == b.camera)) {
        let camera = run[0].camera;
        let known = by_camera.len();
        let index = *by_camera.entry(camera.into()).or_insert(known);
        if index == known {
            world.validate_camera(&camera)?;
            let optics = tables.optics(camera, world);
            match groups.get_mut(index) {
                Some(group) => group.optics = optics,
                None => groups.push(CameraGroup { optics, eyes: Vec::new(), tasks: Vec::new(), loads: Vec::new() }),
            }
            groups[index].eyes.clear();
        }
        groups[index].eyes.extend(first..first + run.len());
        first += run.len();
    }
    groups.truncate(by_camera.len());
    Ok(())
}

struct Planner<'a> {
    scene: &'a Scene,
    world: &'a World,
    targets: Targets,
    wants_only_targets: bool,
    /// Then most eyes may never need their spans.
    has_budget: bool,
}

impl Planner<'_> {
    /// Gives false if an eye is not valid.
    fn plan_all(&self, device: &Device, eyes: &[Eye], groups: &mut [CameraGroup], shares: &mut Vec<Share>) -> bool {
        let share_count = |group: &CameraGroup| group.eyes.len().div_ceil(EYES_PER_SHARE);
        shares.resize_with(groups.iter().map(share_count).sum(), Share::default);
        let mut work = Vec::with_capacity(shares.len());
        for CameraGroup { optics, eyes, tasks, loads } in groups {
            tasks.resize_with(eyes.len(), ViewTask::default);
            loads.resize(eyes.len(), None);
            let pieces = tasks.chunks_mut(EYES_PER_SHARE).zip(loads.chunks_mut(EYES_PER_SHARE));
            work.extend(eyes.chunks(EYES_PER_SHARE).zip(pieces).map(|(indices, piece)| (&*optics, indices, piece)));
        }
        let is_valid = AtomicBool::new(true);
        let all = work.into_par_iter().zip(shares).enumerate();
        all.spread(device, 2, |(number, ((optics, indices, (tasks, loads)), share))| {
            share.spans.clear();
            share.targets.clear();
            share.idle = 0;
            for ((index, task), load) in indices.iter().zip(tasks).zip(loads) {
                task.index = *index;
                task.share = number as u32;
                if self.plan(&eyes[*index], optics, task, share).is_none() {
                    is_valid.store(false, Ordering::Relaxed);
                }
                *load = task.load();
            }
        });
        is_valid.into_inner()
    }

    /// Writes over the task of the last call. Gives `None` for an eye that [`Eye::validate`] would refuse.
    fn plan(&self, eye: &Eye, optics: &Optics, task: &mut ViewTask, share: &mut Share) -> Option<()> {
        check::finite("position", &eye.position).ok()?;
        eye.focus.validate().ok()?;
        let rotation = check::rotation("rotation", eye.rotation).ok()?;
        let owner = match eye.owner {
            Some(id) => self.body_of(eye.world, id, &mut task.owner_row)?,
            None => 0,
        };
        let mut weights = NEUTRAL_WEIGHTS;
        for (weight, focus) in weights.iter_mut().zip(eye.focus.weights()) {
            *weight *= focus;
        }
        task.key = (eye.world, eye.id);
        let lighting = self.scene.palette.lighting_of(eye.world);
        task.view = View { position: eye.position, owner, rotation, weights, lighting, ..View::default() };
        task.slots = 0;
        task.deferred = false;
        self.find_targets(optics, task, share);
        task.skipped = self.wants_only_targets && task.targets.is_empty();
        share.idle += usize::from(task.skipped);
        if !task.skipped && !self.has_budget {
            self.find_spans(optics, task, share);
        }
        Some(())
    }

    /// The id of the body that an entity belongs to. Its `row` is mostly that of the last call, which saves a search.
    fn body_of(&self, world: u32, id: u32, row: &mut u32) -> Option<u32> {
        let roles = self.world.roles();
        if !roles.get(*row as usize).is_some_and(|role| role.id == id && role.world == world) {
            *row = self.world.row(world, id)? as u32;
        }
        Some(roles[*row as usize].whole)
    }

    fn find_targets(&self, optics: &Optics, task: &mut ViewTask, share: &mut Share) {
        let (world, _) = task.key;
        let first = share.targets.len() as u32;
        let mut bodies = self.targets.in_world(world).peekable();
        if bodies.peek().is_some() {
            let to_eye = Mat3A::from_quat(Quat::from_array(task.view.rotation)).transpose();
            let position = Vec3A::from(task.view.position);
            let in_view = bodies.filter_map(|parts| TargetInView::project(parts, optics, to_eye, position));
            share.targets.extend(in_view.filter(|target| target.whole != task.view.owner));
        }
        task.targets = first..share.targets.len() as u32;
    }

    /// Lists the runs of slots under an eye's footprint, joining those that touch.
    fn find_spans(&self, optics: &Optics, task: &mut ViewTask, share: &mut Share) {
        let (world, _) = task.key;
        let View { position, rotation, .. } = task.view;
        let footprint = || {
            let in_view = optics.footprint(position.into(), Mat3A::from_quat(Quat::from_array(rotation)));
            self.scene.with_shadow_casters(in_view, &task.view, optics.reach())
        };
        let spans = &mut share.spans;
        let first = spans.len();
        let mut slots = 0;
        self.scene.index.spans(world, footprint, |span| {
            slots += span.end - span.start;
            match spans[first..].last_mut() {
                Some([_, end]) if *end == span.start => *end = span.end,
                _ => spans.push([span.start, span.end]),
            }
        });
        task.slots = slots;
        task.view.first_span = first as u32;
        task.view.span_count = (spans.len() - first) as u32;
    }

    /// Serves the eyes in the order of the call, and defers those that come after `max_views`.
    fn hand_out(&self, max_views: usize, groups: &mut [CameraGroup], pass: &mut Pass) {
        let mut waiting = Vec::new();
        for CameraGroup { optics, tasks, loads, .. } in groups {
            let wanted = tasks.iter_mut().zip(loads).filter(|(task, _)| !task.skipped);
            waiting.extend(wanted.map(|(task, load)| (task, load, &*optics)));
        }
        waiting.sort_by_key(|(task, ..)| task.index);
        pass.first_view = waiting.first().map_or(0, |(task, ..)| task.index);
        for (place, (task, load, optics)) in waiting.into_iter().enumerate() {
            task.deferred = place >= max_views;
            task.skipped = task.deferred;
            if !task.deferred {
                self.find_spans(optics, task, &mut pass.shares[task.share as usize]);
            }
            *load = task.load();
        }
    }
}
