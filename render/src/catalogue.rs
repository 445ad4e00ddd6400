//! Sorts a world's things into groups, each of which is drawn with one model.

use crate::model::Model;
use crate::records::{CASTS_SHADOW, FLIES, Group, HAS_CONTACT, IS_AGENT, IS_FIGURE, Thing};
use glam::{UVec3, Vec3};
use mindseye_shaders::vision::{BOX, CAPSULE, CYLINDER, ELLIPSOID, MESH, PLANE};
use mindseye_types::{MeshIndex, Shape};
use mindseye_world::layout::pack;
use mindseye_world::{Figure, Lighting, Material, MeshLayout, World};
use rustc_hash::FxHashMap;

/// What is lower than this, in metres, is a marking on the ground.
const MIN_HEIGHT: f32 = 0.04;

/// How the things of one kind are shown. They must differ only in shape, size and colour.
#[derive(Clone, Debug, Default)]
pub struct Costume {
    /// What stands in for their shape.
    pub figure: Figure,
    /// Only agents leave trails, and count towards density.
    pub is_agent: bool,
    /// Each thing gets one of these in place of its own, unless there are none.
    pub colors: Vec<[u8; 3]>,
}

/// All that stays the same through a run.
pub struct Catalogue {
    pub groups: Vec<Group>,
    /// By group.
    pub models: Vec<Model>,
    pub lighting: Lighting,
    /// The height of the first plane.
    pub ground: Option<f32>,
    /// A group's index, and half the height of the thing that its figure was made for, by its kind, shape and mesh.
    known: FxHashMap<Key, (u32, f32)>,
}

type Key = (usize, u32, u32);

/// A shape as the shaders know it.
struct Form {
    shape: u32,
    mesh: u32,
    size: Vec3,
}

impl Form {
    fn of(world: &World, row: usize) -> Self {
        let form = |shape: u32, size: [f32; 3]| Self {
            shape,
            mesh: 0,
            size: Vec3::from(size) * Vec3::from(world.scales()[row]),
        };
        match world.shapes()[row] {
            Shape::Box { half_extents } => form(BOX, half_extents),
            Shape::Sphere { radius } => form(ELLIPSOID, [radius; 3]),
            Shape::Ellipsoid { radii } => form(ELLIPSOID, radii),
            Shape::Capsule { radius, half_height } => form(CAPSULE, [radius, radius + half_height, radius]),
            Shape::Cylinder { radius, half_height } => form(CYLINDER, [radius, half_height, radius]),
            Shape::Mesh { mesh, scale } => Self { mesh: mesh.index(), ..form(MESH, scale) },
            Shape::Plane => form(PLANE, [1.0; 3]),
            other => unreachable!("{other:?} has no model"),
        }
    }

    fn model(&self, world: &World) -> Model {
        match self.shape {
            BOX => Model::cuboid(),
            CYLINDER => Model::cylinder(),
            PLANE => Model::plane(),
            MESH => Model::mesh(&world.meshes()[self.mesh as usize]),
            _ => Model::sphere(),
        }
    }
}

impl Catalogue {
    /// `kind_of` gives a row's index among the `costumes`.
    pub fn new(world: &World, costumes: &[Costume], kind_of: impl Fn(usize) -> usize, lighting: Lighting) -> Self {
        let plane = world.shapes().iter().position(|shape| *shape == Shape::Plane);
        let ground = plane.map(|row| world.positions()[row][1]);
        let mut catalogue = Self { groups: vec![], models: vec![], lighting, ground, known: FxHashMap::default() };
        let mut counts: Vec<u32> = Vec::new();
        for row in 0..world.len() {
            let form = Form::of(world, row);
            let key = (kind_of(row), form.shape, form.mesh);
            let (group, _) = *catalogue.known.entry(key).or_insert((counts.len() as u32, form.size.y));
            if group as usize == counts.len() {
                catalogue.add_group(world, row, &form, &costumes[key.0]);
                counts.push(0);
            }
            counts[group as usize] += 1;
        }
        let mut first = 0;
        for (group, count) in catalogue.groups.iter_mut().zip(counts) {
            group.first = first;
            first += count;
        }
        catalogue
    }

    fn add_group(&mut self, world: &World, row: usize, form: &Form, costume: &Costume) {
        let surface = world.surfaces()[row];
        let is_primitive = !matches!(form.shape, MESH | PLANE);
        let figure = Model::figure(costume.figure, form.size).filter(|_| is_primitive);
        let is_figure = figure.is_some();
        let mut model = figure.unwrap_or_else(|| form.model(world));
        if let Some(id) = surface.material {
            let own = &world.materials()[id.index() as usize];
            for part in model.levels.iter_mut().flatten() {
                let texture = own.texture.clone().or(part.material.texture.take()).filter(|_| !is_figure);
                part.material = own.clone();
                part.material.texture = texture;
            }
        }
        let is_see_through = |material: &Material| material.opacity < 1.0 && !material.cut_out;
        let is_clear = model.levels[0].iter().all(|part| is_see_through(&part.material));
        let stands = form.shape != PLANE && (form.shape == MESH || 2.0 * form.size.y > MIN_HEIGHT) && !is_clear;
        let flags = [
            (IS_AGENT, costume.is_agent),
            (IS_FIGURE, is_figure),
            (FLIES, is_figure && costume.figure == Figure::Bird),
            (CASTS_SHADOW, stands),
            (HAS_CONTACT, stands && self.ground.is_some() && (is_primitive || costume.is_agent)),
        ];
        let mesh = world.meshes().get(form.mesh as usize).filter(|_| form.shape == MESH);
        let checker = surface.checker.filter(|_| !is_figure);
        self.groups.push(Group {
            half: model.half.into(),
            shape: if is_figure { MESH } else { form.shape },
            centre: mesh.map_or([0.0; 3], |mesh| mesh.layout().centre.as_vec3().into()),
            radius: if is_figure { model.radius() } else { 0.0 },
            speck: model.speck.into(),
            flags: flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum(),
            checker_color: checker.map_or(0, |checker| pack(recolored(checker.color, surface.color, costume))),
            checker_size: checker.map_or(0.0, |checker| checker.size),
            glow: surface.glow,
            light: surface.light.unwrap_or(-1.0),
            stride: model.gait.stride,
            usual_speed: model.gait.usual_speed,
            mean_color: pack(if is_figure { [225; 3] } else { mean_color(&model) }),
            levels: model.levels.len() as u32,
            first: 0,
        });
        self.models.push(model);
    }

    /// A row of the world that it was made from, as that is now.
    pub fn thing(&self, world: &World, row: usize, kind: usize) -> Thing {
        let form = Form::of(world, row);
        let (group, usual_height) = self.known[&(kind, form.shape, form.mesh)];
        let is_figure = self.groups[group as usize].flags & IS_FIGURE != 0;
        Thing { size: if is_figure { [form.size.y / usual_height; 3] } else { form.size.into() }, group }
    }
}

/// A checker's colour keeps its distance from its thing's, where a costume changes that.
fn recolored(checker: [u8; 3], own: [u8; 3], costume: &Costume) -> [u8; 3] {
    let shown = costume.colors.first().unwrap_or(&own);
    [0, 1, 2].map(|at| (i32::from(checker[at]) + i32::from(shown[at]) - i32::from(own[at])).clamp(0, 255) as u8)
}

fn mean_color(model: &Model) -> [u8; 3] {
    let vertices = || model.levels[0].iter().flat_map(|part| &part.vertices);
    let sum = vertices().map(|vertex| UVec3::from_slice(&vertex.color.map(u32::from)).as_dvec3()).sum::<glam::DVec3>();
    (sum / vertices().count() as f64).to_array().map(|mean| mean as u8)
}
