//! The host's stage: it checks a call's eyes, sorts them by camera, and finds what each may see.

use crate::lens::Optics;
use crate::pass::{Budget, CameraGroup, Pass, ViewTask};
use crate::request::{Outputs, Request};
use crate::scene::Scene;
use crate::targets::{TargetInView, Targets};
use glam::{Mat3A, Quat, Vec3A};
use mindseye_shaders::vision::{NEUTRAL_WEIGHTS, View};
use mindseye_shaders::{Device, DeviceExt};
use mindseye_types::{Invalid, check};
use mindseye_world::{Area, Camera, Eye, World};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// More eyes than this are prepared in parts, on all threads: beside a GPU, the host's serial work is what limits a crowd.
pub const EYES_AT_A_TIME: usize = 2048;

/// `scene` must show `world` as it is now.
pub fn prepare(
    device: &Device,
    scene: &Scene,
    world: &World,
    eyes: &[Eye],
    request: &Request,
    budget: Budget,
) -> Result<(Pass, Vec<CameraGroup>), Invalid> {
    let targets = Targets::find(scene, world, request)?;
    let empty = || Builder {
        scene,
        world,
        targets: &targets,
        pass: Pass { request: request.clone(), budget, spans: Vec::new(), targets: Vec::new(), first_view: 0 },
        groups: Vec::new(),
        group_by_camera: FxHashMap::default(),
        views: 0,
    };
    // A budget is handed out in the order of the eyes.
    let whole = if eyes.len() <= EYES_AT_A_TIME || budget.max_views.is_some() {
        empty().with_eyes(0, eyes)?
    } else {
        let parts = eyes.par_chunks(EYES_AT_A_TIME).enumerate();
        let parts = parts.map(|(part, eyes)| empty().with_eyes(part * EYES_AT_A_TIME, eyes));
        let mut whole = empty();
        for part in device.install(|| parts.collect::<Vec<_>>()) {
            whole.append(part?);
        }
        whole
    };
    Ok((whole.pass, whole.groups))
}

/// A camera in a form that can be hashed.
#[derive(PartialEq, Eq, Hash)]
struct CameraKey {
    size: [u32; 2],
    lens: u8,
    /// The bits of its angles and its range.
    numbers: [u32; 4],
}

impl From<Camera> for CameraKey {
    fn from(camera: Camera) -> Self {
        let numbers = [camera.fov_x_degrees.unwrap_or(0.0), camera.fov_y_degrees, camera.near, camera.far];
        Self { size: [camera.width, camera.height], lens: camera.lens as u8, numbers: numbers.map(f32::to_bits) }
    }
}

/// A pass that grows eye by eye.
struct Builder<'a> {
    scene: &'a Scene,
    world: &'a World,
    targets: &'a Targets,
    pass: Pass,
    groups: Vec<CameraGroup>,
    group_by_camera: FxHashMap<CameraKey, usize>,
    /// The eyes so far that are not skipped.
    views: usize,
}

impl Builder<'_> {
    /// `first` is the index in the call of the first of `eyes`.
    fn with_eyes(mut self, first: usize, eyes: &[Eye]) -> Result<Self, Invalid> {
        for (index, eye) in (first..).zip(eyes) {
            eye.validate(self.world).map_err(|error| error.within(format_args!("eyes[{index}]")))?;
            self.add_eye(index, eye)?;
        }
        Ok(self)
    }

    fn add_eye(&mut self, index: usize, eye: &Eye) -> Result<(), Invalid> {
        let group = self.group_of(eye.camera);
        let optics = &self.groups[group].optics;
        let owner_row = eye.owner.and_then(|id| self.world.row(eye.world, id));
        let owner = owner_row.map_or(0, |row| self.world.roles()[row].whole);
        let rotation = check::rotation("rotation", eye.rotation)?;
        let position = Vec3A::from(eye.position);
        let to_world = Mat3A::from_quat(Quat::from_array(rotation));

        let first_target = self.pass.targets.len();
        for body in self.targets.in_world(eye.world) {
            let parts = &self.scene.records[body.clone()];
            if let Some(target) = TargetInView::project(parts, optics, to_world.transpose(), position)
                && target.whole != owner
            {
                self.pass.targets.push(target);
            }
        }
        let targets = first_target..self.pass.targets.len();

        let is_idle = targets.is_empty() && self.pass.request.outputs == Outputs::NONE;
        let deferred = !is_idle && Some(self.views) == self.pass.budget.max_views;
        let skipped = is_idle || deferred;
        let first_span = self.pass.spans.len();
        let mut slots = 0;
        if !skipped {
            let footprint = optics.footprint(position, to_world);
            slots = self.add_spans(eye.world, &footprint);
            if self.views == 0 {
                self.pass.first_view = index;
            }
            self.views += 1;
        }

        let mut weights = NEUTRAL_WEIGHTS;
        for (weight, focus) in weights.iter_mut().zip(eye.focus.weights()) {
            *weight *= focus;
        }
        let view = View {
            position: eye.position,
            owner,
            rotation,
            weights,
            first_span: first_span as u32,
            span_count: (self.pass.spans.len() - first_span) as u32,
            ..View::default()
        };
        let key = (eye.world, eye.id);
        let task = ViewTask { index, key, view, slots, targets, skipped, deferred, frame: Vec::new() };
        self.groups[group].tasks.push(task);
        Ok(())
    }

    /// Adds the runs of slots under an eye's footprint, joining those that touch. Gives their number of slots.
    fn add_spans(&mut self, world: u32, footprint: &Area<3>) -> usize {
        let spans = &mut self.pass.spans;
        let first = spans.len();
        let mut slots = 0;
        self.scene.grid.spans_within(world, footprint, |span| {
            slots += span.len();
            match spans[first..].last_mut() {
                Some([_, end]) if *end == span.start => *end = span.end,
                _ => spans.push([span.start, span.end]),
            }
        });
        slots
    }

    /// The index of a camera's group, which is made on first use.
    fn group_of(&mut self, camera: Camera) -> usize {
        *self.group_by_camera.entry(camera.into()).or_insert_with(|| {
            self.groups.push(CameraGroup { optics: Optics::new(camera), tasks: Vec::new() });
            self.groups.len() - 1
        })
    }

    /// Adds later eyes that were prepared apart.
    fn append(&mut self, part: Self) {
        let spans_before = self.pass.spans.len() as u32;
        let targets_before = self.pass.targets.len();
        for CameraGroup { optics, mut tasks } in part.groups {
            for task in &mut tasks {
                task.view.first_span += spans_before;
                task.targets.start += targets_before;
                task.targets.end += targets_before;
            }
            let group = self.group_of(optics.camera);
            self.groups[group].tasks.append(&mut tasks);
        }
        self.pass.spans.extend(part.pass.spans);
        self.pass.targets.extend(part.pass.targets);
    }
}
