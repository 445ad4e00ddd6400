//! One tick of a world, copied so that it can be drawn while the world goes on.

use crate::catalogue::{Catalogue, Costume};
use crate::records::{KEYED, SHOWN, Thing};
use mindseye_shaders::vision::Pose;
use mindseye_shaders::{Device, wgpu};
use mindseye_types::Spread;
use mindseye_world::layout::pack;
use mindseye_world::{Lighting, World, WorldExt};
use rayon::prelude::*;
use std::sync::Arc;

/// Copying fewer rows than this is not worth waking a thread for.
const GRAIN: usize = 8192;

/// Gives a row a colour that stands for something, or leaves it its own.
pub type Paint<'a> = &'a (dyn Fn(usize) -> Option<[u8; 3]> + Sync);

pub(crate) enum Poses {
    OnHost(Vec<Pose>),
    /// On the renderer's own device.
    Resident(wgpu::Buffer),
}

/// What has not changed since the last one is shared with that, and a renderer does not upload it again.
pub struct Scene {
    pub(crate) catalogue: Arc<Catalogue>,
    /// These three are by the world's row.
    pub(crate) things: Arc<Vec<Thing>>,
    pub(crate) colors: Arc<Vec<u32>>,
    pub(crate) poses: Poses,
    pub(crate) time: f64,
}

/// Makes the scenes of one world, whose rows must keep their kinds and their sorts of shape.
pub struct SceneBuilder {
    workers: Device,
    catalogue: Arc<Catalogue>,
    costumes: Vec<Costume>,
    /// By row: its index among the costumes.
    kinds: Vec<u32>,
    things: Arc<Vec<Thing>>,
    colors: Arc<Vec<u32>>,
    /// The revision of the world's looks that those two show, and whether they show paint too.
    looks: u64,
    is_painted: bool,
}

/// Leaves `column` as it is, and shared, if it has these items already.
fn refresh<T: PartialEq + Send>(
    column: &mut Arc<Vec<T>>,
    workers: &Device,
    items: impl IndexedParallelIterator<Item = T>,
) {
    let mut fresh = Vec::new();
    items.spread_into(workers, GRAIN, &mut fresh);
    if fresh != **column {
        *column = fresh.into();
    }
}

impl SceneBuilder {
    /// `kinds` has each row's index among the `costumes`. `lighting` takes the place of the world's.
    pub fn new(workers: &Device, world: &World, costumes: Vec<Costume>, kinds: Vec<u32>, lighting: Lighting) -> Self {
        Self {
            workers: workers.clone(),
            catalogue: Catalogue::new(world, &costumes, |row| kinds[row] as usize, lighting).into(),
            costumes,
            kinds,
            things: Arc::default(),
            colors: Arc::default(),
            looks: 0,
            is_painted: false,
        }
    }

    /// The world as it is at `time`. Its poses may be `resident` on the renderer's device, as perception lays them out; the
    /// renderer must then be given the scene before they change.
    pub fn scene(
        &mut self,
        world: &World,
        time: f64,
        paint: Option<Paint<'_>>,
        resident: Option<wgpu::Buffer>,
    ) -> Scene {
        let rows = || (0..world.len()).into_par_iter();
        let has_new_looks = std::mem::replace(&mut self.looks, world.revisions().looks) != self.looks;
        let was_painted = std::mem::replace(&mut self.is_painted, paint.is_some());
        if has_new_looks {
            let thing = |row: usize| self.catalogue.thing(world, row, self.kinds[row] as usize);
            refresh(&mut self.things, &self.workers, rows().map(thing));
        }
        if has_new_looks || was_painted || self.is_painted {
            let color = |row: usize| {
                let shown = if world.visible()[row] && !world.roles()[row].glass { SHOWN } else { 0 };
                let own = || pack(color_in(&self.costumes[self.kinds[row] as usize], world, row));
                shown | paint.and_then(|paint| paint(row)).map_or_else(own, |color| pack(color) | KEYED)
            };
            refresh(&mut self.colors, &self.workers, rows().map(color));
        }
        let poses = resident.map(Poses::Resident).unwrap_or_else(|| {
            let mut poses = Vec::new();
            let pose = |row: usize| Pose { centre: world.centre(row), rotation: world.rotations()[row] };
            rows().map(pose).spread_into(&self.workers, GRAIN, &mut poses);
            Poses::OnHost(poses)
        });
        Scene {
            catalogue: self.catalogue.clone(),
            things: self.things.clone(),
            colors: self.colors.clone(),
            poses,
            time,
        }
    }
}

fn color_in(costume: &Costume, world: &World, row: usize) -> [u8; 3] {
    match &costume.colors[..] {
        [] => world.surfaces()[row].color,
        // Knuth's multiplicative hash, so that neighbours in a line do not repeat a pattern.
        colors => colors[((row as u32).wrapping_mul(2_654_435_761) >> 16) as usize % colors.len()],
    }
}
