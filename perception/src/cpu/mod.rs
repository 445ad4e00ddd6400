//! The CPU path: SIMD with run-time dispatch, one view per thread at a time. The stages have the names of their shaders.

pub mod ava;
mod beam;
pub mod cells;
pub mod contrast;
mod cull;
pub mod hits;
pub mod intersect;
mod layers;
pub mod learned;
pub mod mesh;
pub mod per_thread;
mod probe;
mod raster;
mod rays;
mod render;
mod samples;
mod shade;
pub mod smooth_map;
mod stages;
mod strips;
mod tally;
mod view;

use crate::history;
use crate::lens::Optics;
use crate::looks::Canvas;
use crate::pass::{Pass, ViewTask};
use crate::scene::Scene;
use fearless_simd::dispatch;
use mindseye_shaders::{Device, DeviceExt};
use per_thread::PerThread;
use rayon::prelude::*;
use rays::Rays;
use stages::Scratch;
use view::View;

/// About as many as stay in a core's own cache beside a view.
const CACHED_RECORDS: usize = 4096;

pub struct Renderer {
    columns: cull::Columns,
    scratch: PerThread<Scratch>,
}

impl Renderer {
    pub fn new(device: &Device) -> Self {
        Self { columns: cull::Columns::default(), scratch: PerThread::new(device) }
    }

    /// Fills the canvases of eyes that have one camera. Those that the deadline leaves out are marked as deferred.
    /// The scene must have been [placed](Scene::place).
    pub fn render(
        &mut self,
        device: &Device,
        scene: &Scene,
        pass: &Pass,
        optics: &Optics,
        mut work: Vec<(&mut ViewTask, Canvas<'_>)>,
    ) {
        if work.is_empty() {
            return;
        }
        self.columns.update(scene);
        let rays = Rays::new(optics);
        let render_view = |task: &mut ViewTask, canvas: &mut Canvas<'_>| {
            if pass.is_out_of_time(task) {
                task.deferred = true;
                return;
            }
            canvas.lists.clear();
            let view = View::new(scene, pass, optics, &rays, task);
            self.scratch.with(|scratch| {
                dispatch!(device.simd(), simd => scratch.run(simd, &view, &self.columns, &mut task.frame, canvas));
            });
            let seen = std::mem::take(&mut canvas.lists.seen);
            history::describe(pass, task, &seen, canvas.lists);
            canvas.lists.seen = seen;
        };
        device.install(|| {
            // Eyes that stand near each other read the same records, which then stay in the cache.
            if scene.records.len() > CACHED_RECORDS && pass.budget.deadline.is_none() {
                work.par_sort_by_cached_key(|(task, _)| neighbourhood(task, optics));
            }
            work.into_par_iter().with_max_len(16).for_each(|(task, mut canvas)| render_view(task, &mut canvas));
        });
    }
}

/// An eye's world, and the square of half its range that it stands in.
fn neighbourhood(task: &ViewTask, optics: &Optics) -> (u32, [i32; 2]) {
    let (world, _) = task.key;
    let [x, _, z] = task.view.position.map(|metres| (2.0 * metres / optics.camera.far).floor() as i32);
    (world, [z, x])
}
