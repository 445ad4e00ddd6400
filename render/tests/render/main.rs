//! The renderer's pictures, against closed forms and against what eyes see.

mod crowds;
mod figures;
mod layers;
mod surfaces;

use glam::Vec3;
use image::RgbImage;
use mindseye_perception::{Backend, Device, Entity, Lighting, Shape, World};
use mindseye_render::{Costume, Layers, Renderer, SceneBuilder, Shot, Viewpoint};
use mindseye_world::Figure;

const SIDE: u32 = 200;
const BALL: Shape = Shape::Sphere { radius: 0.5 };

/// A world on a renderer, with one shot of it.
struct Studio {
    world: World,
    builder: SceneBuilder,
    renderer: Renderer,
    shot: Shot,
}

impl Studio {
    /// What is not scenery is an agent, and is shown as `figure`. Each colour is a kind.
    fn new(world: World, figure: Figure, viewpoint: Viewpoint) -> Self {
        let device = Device::new(Backend::Gpu).unwrap();
        let mut colors = Vec::new();
        let mut costumes = Vec::new();
        let mut kinds = Vec::new();
        for (role, surface) in world.roles().iter().zip(world.surfaces()) {
            if !colors.contains(&surface.color) {
                colors.push(surface.color);
                costumes.push(if role.scenery {
                    Costume::default()
                } else {
                    Costume { figure, is_agent: true, colors: vec![] }
                });
            }
            kinds.push(colors.iter().position(|color| *color == surface.color).unwrap() as u32);
        }
        let lighting: Lighting = world.lighting(0).clone();
        let mut studio = Self {
            builder: SceneBuilder::new(&device, &world, costumes, kinds, lighting),
            renderer: Renderer::new(&device).unwrap(),
            shot: Shot { viewpoint, size: [SIDE; 2], time: 0.0, rider: None, layers: Layers::default() },
            world,
        };
        studio.show(0.0);
        studio
    }

    fn show(&mut self, time: f64) {
        self.shot.time = time;
        self.renderer.show(&self.builder.scene(&self.world, time, None, None)).unwrap();
    }

    /// Puts the last thing somewhere, and shows that as the tick at `time`.
    fn carry(&mut self, position: [f32; 3], time: f64) {
        let row = self.world.len() - 1;
        self.world.set_poses(row, &[position], &[self.world.rotations()[row]]).unwrap();
        self.show(time);
    }

    fn picture(&mut self) -> RgbImage {
        self.renderer.draw(&self.shot).unwrap();
        self.renderer.picture().unwrap()
    }

    fn pixel_of(&self, point: [f32; 3]) -> [f32; 2] {
        self.shot.viewpoint.project(point, [SIDE as f32; 2]).unwrap()
    }

    fn color_at(&mut self, point: [f32; 3]) -> [u8; 3] {
        let [x, y] = self.pixel_of(point);
        self.picture()[(x as u32, y as u32)].0
    }

    fn pick(&mut self, point: [f32; 3], reach: u32) -> Vec<usize> {
        self.renderer.pick(&self.shot, self.pixel_of(point), reach).unwrap()
    }
}

/// On white ground.
fn world_of(things: impl IntoIterator<Item = Entity>) -> World {
    let mut world = World::new();
    for entity in [Entity::new(u32::MAX, Shape::Plane).colored([255; 3]).as_scenery()].into_iter().chain(things) {
        world.add(entity).unwrap();
    }
    world
}

fn looking(centre: [f32; 3], yaw_degrees: f32, pitch_degrees: f32, distance: f32) -> Viewpoint {
    let [yaw, pitch] = [yaw_degrees, pitch_degrees].map(f32::to_radians);
    Viewpoint { centre: Vec3::from(centre), yaw, pitch, distance, field_degrees: 40.0 }
}

fn difference(a: [u8; 3], b: [u8; 3]) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

/// The pixels in which two pictures clearly differ.
fn changes(a: &RgbImage, b: &RgbImage) -> usize {
    a.pixels().zip(b.pixels()).filter(|(a, b)| difference(a.0, b.0) > 40).count()
}
