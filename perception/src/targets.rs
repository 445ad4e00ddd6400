//! The bodies that a request asks about, and where they fall in a view.

use crate::lens::{Optics, Outline};
use crate::request::Request;
use crate::scene::{self, Scene};
use glam::{Mat3A, Vec2, Vec3A};
use mindseye_shaders::vision::Record;
use mindseye_types::{Invalid, check};
use mindseye_world::{EVERY_WORLD, World};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The placed records of each target's body, by world.
#[derive(Default)]
pub struct Targets(FxHashMap<u32, Vec<Vec<Record>>>);

impl Targets {
    pub fn find(scene: &Scene, world: &World, request: &Request) -> Result<Self, Invalid> {
        let mut targets = Self::default();
        if !request.has_targets() {
            return Ok(targets);
        }
        check_names(scene, world, request)?;
        let is_wanted = |tag: &String| request.target_tags.iter().any(|wanted| check::same(wanted, tag));
        let is_named = |row: usize| {
            let role = world.roles()[row];
            request.target_ids.iter().any(|id| [role.id, role.whole].contains(id))
                || world.tags()[row].iter().any(is_wanted)
        };
        for body in scene.index.bodies() {
            let rows = || body.iter().map(|part| part.row as usize);
            let role = world.roles()[body[0].row as usize];
            // The whole has no slot of its own if it is glass.
            let is_whole_named = || role.whole != role.id && world.row(role.world, role.whole).is_some_and(is_named);
            if rows().any(is_named) || is_whole_named() {
                targets.0.entry(role.world).or_default().push(rows().map(|row| scene.placed(row)).collect());
            }
        }
        Ok(targets)
    }

    /// Those of one world, and then those that all worlds share.
    pub fn in_world(&self, world: u32) -> impl Iterator<Item = &[Record]> {
        let local = self.0.get(&world).filter(|_| world != EVERY_WORLD);
        local.into_iter().chain(self.0.get(&EVERY_WORLD)).flatten().map(Vec::as_slice)
    }
}

/// Refuses an id or a tag that no entity has.
fn check_names(scene: &Scene, world: &World, request: &Request) -> Result<(), Invalid> {
    // Those that can be seen come first, since they may be few of all.
    let rows = || scene.index.members().iter().map(|member| member.row as usize).chain(0..world.len());
    for id in &request.target_ids {
        let exists = rows().any(|row| world.roles()[row].id == *id);
        check::that(exists, "target", format_args!("is {id}, which is no entity's id"))?;
    }
    let all_tags = || rows().flat_map(|row| &world.tags()[row]);
    for tag in &request.target_tags {
        if !all_tags().any(|known| check::same(known, tag)) {
            let known: BTreeSet<&str> = all_tags().map(String::as_str).collect();
            let suggestion = check::suggestion(tag, known);
            return Err(Invalid::new("target", format!("is `{tag}`, which is no entity's tag; {suggestion}")));
        }
    }
    Ok(())
}

/// A target that lies in an eye's field of view.
#[derive(Clone, Copy)]
pub struct TargetInView {
    /// The id of its body.
    pub whole: u32,
    /// Across a panorama's seam it goes on past the right edge.
    pub outline: Outline,
    /// Radians from the line of gaze.
    pub eccentricity: f32,
}

impl TargetInView {
    /// Outlines the parts of a body for an eye at `position`. `None` if they are out of view.
    pub fn project(parts: &[Record], optics: &Optics, to_eye: Mat3A, position: Vec3A) -> Option<Self> {
        let mut min = Vec3A::MAX;
        let mut max = Vec3A::MIN;
        for part in parts {
            let (centre, half) = scene::bounds(part, to_eye, position);
            min = min.min(centre - half);
            max = max.max(centre + half);
        }
        let join = |left: Outline, right: Outline| Outline { max: left.max + Vec2::X * optics.period(), ..right };
        let outline = match optics.project((min + max) / 2.0, (max - min) / 2.0) {
            [Some(a), Some(b)] if a.min.x < b.min.x => join(a, b),
            [Some(a), Some(b)] => join(b, a),
            [a, b] => a.or(b)?,
        };
        // The nearest point of the outline counts: a thing that covers the line of gaze is looked at.
        let nearest = optics.centre.clamp(outline.min, outline.max);
        let eccentricity = optics.culling_ray(nearest).angle_between(Vec3A::NEG_Z);
        let outline = optics.in_image(outline)?;
        Some(Self { whole: parts[0].whole, outline, eccentricity })
    }
}
