//! A call's eyes, sorted by camera, each with the runs of the grid and the targets that it may see.

use crate::lens::{Optics, Outline};
use crate::scene::{self, Scene};
use crate::{Camera, Device, Outputs, Request};
use glam::{Mat3A, Quat, Vec2, Vec3A};
use mindseye_shaders::DeviceExt;
use mindseye_shaders::vision::{MOTION_WEIGHT, View, YELLOW_BLUE_WEIGHT};
use mindseye_types::{Invalid, check};
use mindseye_world::{EVERY_WORLD, Eye, World};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::time::Instant;

/// What `contrast` makes of a neutral [`Focus`](crate::Focus).
pub const NEUTRAL_WEIGHTS: [f32; 8] = [1.0, 1.0, 1.0, 1.0, YELLOW_BLUE_WEIGHT, YELLOW_BLUE_WEIGHT, MOTION_WEIGHT, 0.0];

/// One eye's work.
pub struct Sight {
    /// The eye's index in the call.
    pub index: usize,
    /// The world and id that its history is kept under.
    pub key: (u32, u32),
    pub view: View,
    /// The slots in all its spans: an upper bound on its candidates.
    pub slots: usize,
    pub aims: Range<usize>,
    /// No backend works on it: only targets are wanted and none can be in view, or else it is `deferred`.
    pub skipped: bool,
    /// The ration did not reach it, so it has not looked.
    pub deferred: bool,
    /// For `ava`: the colours of its last look, and afterwards of this one. Empty before the first.
    pub frame: Vec<u32>,
}

/// A target that lies in an eye's field of view.
#[derive(Clone, Copy)]
pub struct Aim {
    pub whole: u32,
    /// Across a panorama's seam it goes on past the right edge.
    pub outline: Outline,
    /// Radians from the line of gaze.
    pub eccentricity: f32,
}

pub struct Group {
    pub optics: Optics,
    pub sights: Vec<Sight>,
}

/// Limits on one call's work. Eyes are served in their order.
#[derive(Clone, Copy, Default)]
pub struct Ration {
    pub most_views: Option<usize>,
    /// The CPU path starts no view after this, but for the first.
    pub deadline: Option<Instant>,
}

/// What all eyes of a call share.
pub struct Plan {
    pub request: Request,
    pub spans: Vec<[u32; 2]>,
    pub aims: Vec<Aim>,
    pub ration: Ration,
    /// For the ration: the eyes that are not skipped, and the index of the first.
    views: usize,
    pub first_view: usize,
}

/// The records of each target's body, by world.
type Targets = FxHashMap<u32, Vec<Range<usize>>>;

/// More eyes than this are planned in parts, on all threads: beside a GPU, the host's serial work is what limits a crowd.
pub const EYES_AT_A_TIME: usize = 2048;

/// The groups of a call, by camera.
#[derive(Default)]
struct Groups {
    all: Vec<Group>,
    places: FxHashMap<(u32, u32, u8, [u32; 4]), usize>,
}

impl Groups {
    fn of(&mut self, camera: Camera) -> &mut Group {
        let numbers = [camera.fov_x_degrees.unwrap_or(0.0), camera.fov_y_degrees, camera.near, camera.far];
        let key = (camera.width, camera.height, camera.lens as u8, numbers.map(f32::to_bits));
        let place = *self.places.entry(key).or_insert_with(|| {
            self.all.push(Group { optics: Optics::new(camera), sights: Vec::new() });
            self.all.len() - 1
        });
        &mut self.all[place]
    }
}

impl Plan {
    pub fn new(
        device: &Device,
        (scene, world): (&Scene, &World),
        eyes: &[Eye],
        request: &Request,
        ration: Ration,
    ) -> Result<(Self, Vec<Group>), Invalid> {
        let targets = if request.has_targets() { find_targets(scene, world, request)? } else { Targets::default() };
        let part = |first: usize, eyes: &[Eye]| {
            let mut plan =
                Self { request: request.clone(), spans: Vec::new(), aims: Vec::new(), ration, views: 0, first_view: 0 };
            let mut groups = Groups::default();
            for (index, eye) in (first..).zip(eyes) {
                eye.validate(world).map_err(|error| error.within(format_args!("eyes[{index}]")))?;
                let Group { optics, sights } = groups.of(eye.camera);
                let owner = eye.owner.and_then(|id| world.row(eye.world, id)).map_or(0, |row| world.roles()[row].whole);
                sights.push(plan.sight(scene, optics, index, eye, owner, &targets)?);
            }
            Ok((plan, groups))
        };
        // A ration is handed out in the order of the eyes.
        if eyes.len() <= EYES_AT_A_TIME || ration.most_views.is_some() {
            return part(0, eyes).map(|(plan, groups)| (plan, groups.all));
        }
        let parts = eyes.par_chunks(EYES_AT_A_TIME).enumerate().map(|(index, eyes)| part(index * EYES_AT_A_TIME, eyes));
        let (mut plan, mut groups) = part(0, &[])?;
        for part in device.install(|| parts.collect::<Vec<_>>()) {
            plan.append(&mut groups, part?);
        }
        Ok((plan, groups.all))
    }

    fn append(&mut self, groups: &mut Groups, (plan, own): (Self, Groups)) {
        for Group { optics, mut sights } in own.all {
            for Sight { view, aims, .. } in &mut sights {
                view.first_span += self.spans.len() as u32;
                *aims = aims.start + self.aims.len()..aims.end + self.aims.len();
            }
            groups.of(optics.camera).sights.append(&mut sights);
        }
        self.spans.extend(plan.spans);
        self.aims.extend(plan.aims);
    }

    fn sight(
        &mut self,
        scene: &Scene,
        optics: &Optics,
        index: usize,
        eye: &Eye,
        owner: u32,
        targets: &Targets,
    ) -> Result<Sight, Invalid> {
        let rotation = check::rotation("rotation", eye.rotation)?;
        let (position, to_world) = (Vec3A::from(eye.position), Mat3A::from_quat(Quat::from_array(rotation)));
        let first_aim = self.aims.len();
        let own = targets.get(&eye.world).filter(|_| eye.world != EVERY_WORLD);
        for body in own.into_iter().chain(targets.get(&EVERY_WORLD)).flatten() {
            let aim = aim(scene, optics, body.clone(), to_world.transpose(), position);
            self.aims.extend(aim.filter(|aim| aim.whole != owner));
        }
        let aims = first_aim..self.aims.len();
        let is_idle = aims.is_empty() && self.request.outputs == Outputs::NONE;
        let deferred = !is_idle && Some(self.views) == self.ration.most_views;
        let skipped = is_idle || deferred;
        self.first_view = if self.views == 0 { index } else { self.first_view };
        self.views += usize::from(!skipped);

        let (first_span, mut slots) = (self.spans.len(), 0);
        if !skipped {
            scene.grid.spans_within(eye.world, &optics.footprint(position, to_world), |span| {
                slots += span.len();
                match self.spans[first_span..].last_mut() {
                    Some([_, end]) if *end == span.start => *end = span.end,
                    _ => self.spans.push([span.start, span.end]),
                }
            });
        }
        let mut weights = NEUTRAL_WEIGHTS;
        weights.iter_mut().zip(eye.focus.weights()).for_each(|(weight, focus)| *weight *= focus);
        let (first_span, span_count) = (first_span as u32, (self.spans.len() - first_span) as u32);
        let view = View { position: eye.position, owner, rotation, weights, first_span, span_count, ..View::default() };
        Ok(Sight { index, key: (eye.world, eye.id), view, slots, aims, skipped, deferred, frame: Vec::new() })
    }

    pub fn spans_of(&self, view: &View) -> &[[u32; 2]] {
        &self.spans[view.first_span as usize..][..view.span_count as usize]
    }

    pub fn aims_of(&self, sight: &Sight) -> &[Aim] {
        &self.aims[sight.aims.clone()]
    }

    /// See `Batch::margin`.
    pub fn margin(&self) -> f32 {
        if self.request.has_targets() { 0.51 } else { 0.01 }
    }
}

fn find_targets(scene: &Scene, world: &World, request: &Request) -> Result<Targets, Invalid> {
    for id in &request.target_ids {
        let exists = world.roles().iter().any(|role| role.id == *id);
        check::that(exists, "target", format_args!("is {id}, which is no entity's id"))?;
    }
    let all_tags = || world.tags().iter().flatten();
    if let Some(tag) = request.target_tags.iter().find(|tag| !all_tags().any(|known| check::same(known, tag))) {
        let known: std::collections::BTreeSet<&str> = all_tags().map(String::as_str).collect();
        return Err(Invalid::new(
            "target",
            format!("is `{tag}`, which is no entity's tag; {}", check::suggestion(tag, known)),
        ));
    }
    let is_named = |row: usize| {
        let role = world.roles()[row];
        request.target_ids.iter().any(|id| [role.id, role.whole].contains(id))
            || world.tags()[row].iter().any(|tag| request.target_tags.iter().any(|wanted| check::same(wanted, tag)))
    };
    let mut targets = Targets::default();
    let mut first = 0;
    for body in scene.records.chunk_by(|_, next| next.parts_before > 0) {
        let records = first..first + body.len();
        first = records.end;
        let role = world.roles()[scene.rows[records.start] as usize];
        // The whole has no record of its own if it is glass.
        let mut rows = scene.rows[records.clone()].iter().map(|row| *row as usize);
        if rows.any(is_named) || (role.whole != role.id && world.row(role.world, role.whole).is_some_and(is_named)) {
            targets.entry(role.world).or_default().push(records);
        }
    }
    Ok(targets)
}

fn aim(scene: &Scene, optics: &Optics, body: Range<usize>, to_eye: Mat3A, position: Vec3A) -> Option<Aim> {
    let parts = &scene.records[body];
    let boxes = parts.iter().map(|part| scene::bounds(part, to_eye, position));
    let (least, most) =
        boxes.fold((Vec3A::MAX, Vec3A::MIN), |(least, most), (at, half)| (least.min(at - half), most.max(at + half)));
    let outline = match optics.project((least + most) / 2.0, (most - least) / 2.0) {
        [Some(a), Some(b)] => {
            let (left, right) = if a.least.x < b.least.x { (a, b) } else { (b, a) };
            Outline { most: left.most + Vec2::X * optics.period(), ..right }
        }
        [a, b] => a.or(b)?,
    };
    // The nearest point of the outline counts: a thing that covers the line of gaze is looked at.
    let nearest = (optics.size / 2.0).clamp(outline.least, outline.most);
    let eccentricity = Vec3A::from(optics.camera.ray(nearest.x, nearest.y)).angle_between(Vec3A::NEG_Z);
    Some(Aim { whole: parts[0].whole, outline, eccentricity })
}
