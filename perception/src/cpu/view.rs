//! What the stages know of the view that they work on.

use super::cells::Place;
use super::rays::Rays;
use crate::lens::{self, Optics};
use crate::pass::{Pass, ViewTask};
use crate::request::Request;
use crate::scene::Scene;
use crate::targets::TargetInView;
use glam::{Mat3A, Quat, Vec3A};
use mindseye_shaders::vision::CellGrid;
use mindseye_world::Light;

pub struct View<'a> {
    pub scene: &'a Scene,
    pub request: &'a Request,
    pub grid: CellGrid,
    pub optics: &'a Optics,
    pub rays: &'a Rays,
    /// The runs of the grid's slots that it may see.
    pub spans: &'a [[u32; 2]],
    pub targets: &'a [TargetInView],
    /// See [`Pass::margin`].
    pub margin: f32,
    pub position: Vec3A,
    pub to_world: Mat3A,
    /// The index of its world's light in the palette.
    pub lighting: u32,
    pub light: &'a Light,
    /// In the eye's frame.
    pub towards_sun: Vec3A,
    /// The id of the body that it does not see, or 0.
    pub owner: u32,
    /// Of the maps of `contrast`.
    pub weights: [f32; 7],
}

impl<'a> View<'a> {
    pub fn new(scene: &'a Scene, pass: &'a Pass, optics: &'a Optics, rays: &'a Rays, task: &ViewTask) -> Self {
        let to_world = Mat3A::from_quat(Quat::from_array(task.view.rotation));
        let light = &scene.palette.daylights[task.view.lighting as usize].light;
        Self {
            scene,
            lighting: task.view.lighting,
            light,
            request: &pass.request,
            grid: pass.request.grid(),
            optics,
            rays,
            spans: pass.spans_of(task),
            targets: pass.targets_of(task),
            margin: pass.margin(optics),
            position: task.view.position.into(),
            to_world,
            towards_sun: to_world.mul_transpose_vec3a(light.towards_sun.into()),
            owner: task.view.owner,
            weights: task.view.weights,
        }
    }

    pub fn has_a_pixel_per_cell(&self) -> bool {
        lens::has_a_pixel_per_cell(&self.optics.camera, self.grid)
    }

    /// Whether its lens and its light allow the plain way to look.
    pub fn is_plain(&self) -> bool {
        lens::is_plain(&self.optics.camera) && self.scene.palette.daylights[self.lighting as usize].is_plain
    }

    /// The cell of `contrast` under a pixel's centre.
    #[inline(always)]
    pub fn cell_under(&self, x: usize, y: usize) -> Place {
        Place::new(self.grid, self.rays.cell_of(self.grid, x, y))
    }
}
