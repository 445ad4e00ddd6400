//! Every stage the plain way: in double precision, one pixel at a time, against every entity and every triangle.

use glam::{DQuat, DVec2, DVec3, Quat, Vec3};
use mindseye_perception::*;
use mindseye_types::MeshIndex;

#[derive(Clone, Copy, Debug, Default)]
pub struct Hit {
    pub id: u32,
    pub depth: f64,
    pub normal: DVec3,
    pub flow: DVec2,
    pub color: [u8; 3],
}

fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

fn turn(rotation: [f32; 4]) -> DQuat {
    Quat::from_array(rotation).as_dquat().normalize()
}

/// Half the view's width and height: tangents for a pinhole, angles for a panorama.
fn half_field(camera: &Camera) -> DVec2 {
    let x = f64::from(camera.fov_x_degrees.unwrap_or(360.0));
    let y = f64::from(camera.fov_y_degrees);
    match camera.lens {
        Lens::Pinhole => {
            DVec2::new(f64::from(camera.width) / f64::from(camera.height), 1.0) * (y / 2.0).to_radians().tan()
        }
        _ => DVec2::new(x.to_radians(), y.to_radians()) / 2.0,
    }
}

/// The ray through a pixel's centre, in the world's frame.
pub fn ray(eye: &Eye, pixel: usize) -> DVec3 {
    let width = eye.camera.width as usize;
    let height = eye.camera.height as usize;
    let across =
        DVec2::new(((pixel % width) as f64 + 0.5) / width as f64, ((pixel / width) as f64 + 0.5) / height as f64);
    let at = DVec2::new(2.0 * across.x - 1.0, 1.0 - 2.0 * across.y) * half_field(&eye.camera);
    let panoramic = DQuat::from_rotation_y(-at.x) * DQuat::from_rotation_x(at.y) * DVec3::NEG_Z;
    turn(eye.rotation) * if eye.camera.lens == Lens::Pinhole { at.extend(-1.0) } else { panoramic }
}

/// Where a point falls, in pixels from the middle of the view.
fn project(eye: &Eye, point: DVec3) -> DVec2 {
    let local = turn(eye.rotation).inverse() * (point - wide(eye.position));
    let at = match eye.camera.lens {
        Lens::Pinhole => local.truncate() / -local.z,
        _ => DVec2::new(local.x.atan2(-local.z), (local.y / local.length()).asin()),
    };
    at / half_field(&eye.camera) * DVec2::new(eye.camera.width.into(), -f64::from(eye.camera.height)) / 2.0
}

/// The first root of |(origin + t ray) × weights| = 1.
fn first_root(origin: DVec3, ray: DVec3, weights: DVec3) -> Option<f64> {
    let origin = origin * weights;
    let ray = ray * weights;
    let a = ray.dot(ray);
    let b = origin.dot(ray);
    let c = origin.dot(origin) - 1.0;
    (b * b >= a * c).then(|| (-b - (b * b - a * c).sqrt()) / a)
}

/// Every place where the line passes into a shape, with the normal there, in the shape's frame.
fn entries(shape: Shape, meshes: &[MeshPart], origin: DVec3, ray: DVec3) -> Vec<(f64, DVec3)> {
    let at = |t: f64| origin + t * ray;
    let face = |axis: usize, half: f64| {
        let side = -ray[axis].signum();
        ((side * half - origin[axis]) / ray[axis], DVec3::AXES[axis] * side)
    };
    let ellipsoid = |centre: DVec3, radii: DVec3| {
        first_root(origin - centre, ray, radii.recip()).map(|t| (t, (at(t) - centre) / radii / radii))
    };
    let tube = |radius: f64, half: f64| {
        let level = DVec3::new(1.0, 0.0, 1.0);
        first_root(origin, ray, level / radius).filter(|t| at(*t).y.abs() <= half).map(|t| (t, at(t) * level))
    };
    match shape {
        Shape::Sphere { radius } => ellipsoid(DVec3::ZERO, DVec3::splat(radius.into())).into_iter().collect(),
        Shape::Ellipsoid { radii } => ellipsoid(DVec3::ZERO, wide(radii)).into_iter().collect(),
        Shape::Plane => vec![face(1, 0.0)],
        Shape::Box { half_extents } => {
            let faces = (0..3).map(|axis| face(axis, half_extents[axis].into()));
            faces.filter(|(t, _)| at(*t).abs().cmple(wide(half_extents) + 1e-9).all()).collect()
        }
        Shape::Cylinder { radius, half_height } => {
            let cap = Some(face(1, half_height.into())).filter(|(t, _)| at(*t).with_y(0.0).length() <= radius.into());
            tube(radius.into(), half_height.into()).into_iter().chain(cap).collect()
        }
        Shape::Capsule { radius, half_height } => {
            let radius = f64::from(radius);
            let half = f64::from(half_height);
            let cap = |side: f64| {
                ellipsoid(DVec3::Y * side * half, DVec3::splat(radius)).filter(|(t, _)| at(*t).y * side >= half)
            };
            [tube(radius, half), cap(1.0), cap(-1.0)].into_iter().flatten().collect()
        }
        Shape::Mesh { mesh, scale } => {
            let part = &meshes[mesh.index() as usize];
            let scale = wide(scale);
            let corner = |index: u32| DVec3::from(part.vertices[index as usize]) * scale;
            part.triangles
                .iter()
                .filter_map(|[a, b, c]| triangle([corner(*a), corner(*b), corner(*c)], origin, ray))
                .collect()
        }
        other => panic!("the reference lacks {other:?}"),
    }
}

/// Möller and Trumbore's test.
fn triangle([a, b, c]: [DVec3; 3], origin: DVec3, ray: DVec3) -> Option<(f64, DVec3)> {
    let first = b - a;
    let second = c - a;
    let offset = origin - a;
    let determinant = first.dot(ray.cross(second));
    let u = Some(offset.dot(ray.cross(second)) / determinant).filter(|u| (0.0..=1.0).contains(u))?;
    let v = ray.dot(offset.cross(first)) / determinant;
    (v >= 0.0 && u + v <= 1.0)
        .then(|| (second.dot(offset.cross(first)) / determinant, first.cross(second) * determinant.signum()))
}

/// A place where a ray passes into an entity.
struct Crossing<'a> {
    depth: f64,
    normal: DVec3,
    entity: &'a Entity,
}

/// `meshes` are the world's meshes, one white part each.
pub fn view(world: &World, meshes: &[MeshPart], eye: &Eye) -> Vec<Hit> {
    let entities = (0..world.len()).map(|row| world.entity(row));
    let is_seen = |entity: &Entity| {
        let whole = entity.part_of.unwrap_or(entity.id);
        [eye.world, EVERY_WORLD].contains(&entity.world) && !entity.glass && Some(whole) != eye.owner
    };
    let entities: Vec<Entity> = entities.filter(is_seen).collect();
    let light = world.light();
    let origin = wide(eye.position);
    let rgb = |color: [u8; 3]| DVec3::from(color.map(f64::from));
    let pixel = |pixel: usize| {
        let ray = ray(eye, pixel);
        let fogged = |color: DVec3, depth: f64| {
            let clear = (-f64::from(light.extinction) * depth * ray.length()).exp();
            rgb(light.fog_color).lerp(color, clear).round().to_array().map(|channel| channel as u8)
        };
        let crossings = entities.iter().flat_map(|entity| {
            let back = turn(entity.rotation).inverse();
            let entries = entries(entity.shape, meshes, back * (origin - wide(entity.position)), back * ray);
            entries.into_iter().map(move |(depth, normal)| Crossing {
                depth,
                normal: turn(entity.rotation) * normal.normalize(),
                entity,
            })
        });
        let range = f64::from(eye.camera.near)..=f64::from(eye.camera.far);
        let in_range = crossings.filter(|crossing| range.contains(&crossing.depth));
        let nearest = in_range.min_by(|a, b| a.depth.total_cmp(&b.depth).then(a.entity.id.cmp(&b.entity.id)));
        let Some(Crossing { depth, normal, entity }) = nearest else {
            return Hit { color: fogged(rgb(light.sky), eye.camera.far.into()), ..Hit::default() };
        };
        let daylight =
            f64::from(light.ambient) + f64::from(light.sun) * normal.dot(wide(light.towards_sun).normalize()).max(0.0);
        let lit = entity.surface.light.map_or(daylight, f64::from) + f64::from(entity.surface.glow);
        let point = origin + ray * depth;
        let velocity = wide(entity.velocity) + wide(entity.angular_velocity).cross(point - wide(entity.position));
        let flow = (project(eye, point + velocity * 1e-6) - project(eye, point)) / 1e-6;
        Hit { id: entity.id, depth, normal, flow, color: fogged(rgb(entity.surface.color) * lit, depth) }
    };
    (0..eye.camera.pixels()).map(pixel).collect()
}

/// The AVA paper's equations 1 to 6.
pub fn ava(color: [u8; 3], previous: [u8; 3]) -> f64 {
    let [red, green, blue] = color.map(|channel| f64::from(channel) / 255.0);
    let r = (red - (green + blue) / 2.0).max(0.0);
    let g = (green - (red + blue) / 2.0).max(0.0);
    let b = (blue - (red + green) / 2.0).max(0.0);
    let y = (red + green - 2.0 * ((red - green).abs() + blue)).max(0.0);
    ((r - g).abs() + (b - y).abs() + brightness(color) + (brightness(color) - brightness(previous)).abs()) / 4.0
}

pub fn brightness(color: [u8; 3]) -> f64 {
    color.map(f64::from).iter().sum::<f64>() / 765.0
}

/// A square of values whose border repeats outwards.
#[derive(Clone)]
pub struct Map(pub Vec<f64>);

impl Map {
    pub fn new(side: i32, value: impl Fn(i32, i32) -> f64) -> Self {
        Self((0..side * side).map(|index| value(index % side, index / side)).collect())
    }

    fn side(&self) -> i32 {
        self.0.len().isqrt() as i32
    }

    pub fn at(&self, x: i32, y: i32) -> f64 {
        let side = self.side();
        self.0[(y.clamp(0, side - 1) * side + x.clamp(0, side - 1)) as usize]
    }

    fn mean_with(&self, other: &Self) -> f64 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum::<f64>() / self.0.len() as f64
    }

    fn by_block(&self) -> Self {
        Self::new(self.side() / 4, |x, y| {
            (0..16).map(|cell| self.at(4 * x + cell % 4, 4 * y + cell / 4)).sum::<f64>() / 16.0
        })
    }
}

fn square(radius: i32) -> impl Iterator<Item = (i32, i32)> {
    (-radius..=radius).flat_map(move |y| (-radius..=radius).map(move |x| (x, y)))
}

/// The area-weighted mean of an image's bytes over each of `side`×`side` cells.
pub fn pool(pixels: &[[u8; 3]], width: usize, side: usize) -> Vec<[u8; 3]> {
    let height = pixels.len() / width;
    let cell = |cell: usize| {
        // Each pixel is cut into `side`×`side` pieces, so that every piece lies in one cell.
        let pieces = |cell: usize, size: usize| (cell * size..(cell + 1) * size).map(|piece| piece / side);
        let all =
            || pieces(cell / side, height).flat_map(|y| pieces(cell % side, width).map(move |x| pixels[y * width + x]));
        [0, 1, 2].map(|c| {
            (all().map(|pixel| usize::from(pixel[c])).sum::<usize>() as f64 / pixels.len() as f64).round() as u8
        })
    };
    (0..side * side).map(cell).collect()
}

/// The change of brightness that a still eye would have seen, from the colours and motion of a view with a pixel per cell.
pub fn change_from_flow(colors: &[[u8; 3]], flow: &[[f32; 2]]) -> Map {
    let light = Map(colors.iter().copied().map(brightness).collect());
    let side = light.side();
    // Movement counts in 64ths of the view on any grid.
    let scale = 0.1 * 64.0 / side as f32;
    Map::new(side, |x, y| {
        let shift = flow[(side * y + x) as usize]
            .map(|speed| (f64::from(speed.abs() * scale).min(1.0) * 255.0).round() / 255.0);
        let edge = |dx: i32, dy: i32| {
            (light.at(x + dx, y + dy) - light.at(x, y)).abs().max((light.at(x - dx, y - dy) - light.at(x, y)).abs())
        };
        shift[0] * edge(1, 0) + shift[1] * edge(0, 1)
    })
}

/// How far each value stands above its way out to the border: first along its column, or along its row and then a column.
fn excess(values: &Map) -> Map {
    let side = values.side();
    let blocks = values.by_block();
    let tent =
        |cell: i32, offset: i32| (2.0 - (f64::from(offset) - (f64::from(cell % 4) - 1.5) / 4.0).abs()).max(0.0) / 4.0;
    let surround = Map::new(side, |x, y| {
        square(2).map(|(dx, dy)| tent(x, dx) * tent(y, dy) * blocks.at(x / 4 + dx, y / 4 + dy)).sum()
    });
    let by_column = Map::new(side, |x, y| {
        let up = (0..=y).map(|y| values.at(x, y)).fold(surround.at(x, 0), f64::min);
        up.max((y..side).map(|y| values.at(x, y)).fold(surround.at(x, side - 1), f64::min))
    });
    Map::new(side, |x, y| {
        let walk = |path: &mut dyn Iterator<Item = i32>, border: i32| {
            let mut lowest = f64::MAX;
            let mut best = f64::MIN;
            for x in path {
                lowest = lowest.min(values.at(x, y));
                best = best.max(lowest.min(by_column.at(x, y)));
            }
            best.max(lowest.min(surround.at(border, y)))
        };
        let level = walk(&mut (0..=x).rev(), 0).max(walk(&mut (x..side), side - 1));
        values.at(x, y) - level + 0.15 * (level - surround.at(x, y)).max(0.0)
    })
}

/// The response of `contrast` to the colours of a square of cells, as docs/saliency.md describes it.
pub fn contrast(colors: &[[u8; 3]], change: &Map, focus: Focus) -> Map {
    let side = change.side();
    let mut whitened = Vec::<Map>::new();
    let mut maps = Vec::new();
    for mix in [DVec3::splat(1.0 / 3.0), DVec3::new(1.0, -1.0, 0.0), DVec3::new(0.5, 0.5, -1.0)] {
        let mut values = Map(colors.iter().map(|color| mix.dot(color.map(f64::from).into()) / 255.0).collect());
        for other in [Map::new(side, |_, _| 1.0)].iter().chain(&whitened) {
            let common = values.mean_with(other);
            values = Map::new(side, |x, y| values.at(x, y) - common * other.at(x, y));
        }
        let spread = (values.mean_with(&values) + 0.07 * 0.07).sqrt();
        maps.extend([1.0, -1.0].map(|sign| (excess(&Map::new(side, |x, y| sign * values.at(x, y) / spread)), spread)));
        whitened.push(Map::new(side, |x, y| values.at(x, y) / spread));
    }
    maps.push((Map::new(side, |x, y| change.at(x, y) / 0.1), 0.1));
    let weights = [1.0, 1.0, 1.0, 1.0, 0.5, 0.5, 2.0]
        .into_iter()
        .zip(focus.weights())
        .map(|(neutral, focus)| neutral * f64::from(focus));
    let mut sum = Map::new(side, |_, _| 0.0);
    for ((map, spread), weight) in maps.into_iter().zip(weights) {
        let energy = Map::new(side, |x, y| map.at(x, y).powi(2)).by_block();
        let ring = |x, y| {
            square(3)
                .filter(|(dx, dy)| dx.abs().max(dy.abs()) > 1)
                .map(|(dx, dy)| energy.at(x + dx, y + dy))
                .sum::<f64>()
                / 40.0
        };
        let quiet = Map::new(side / 4, |x, y| 1.0 / (1.0 + 8.0 * ring(x, y)));
        let overall = energy.mean_with(&quiet) + 0.4 * 0.4;
        sum = Map::new(side, |x, y| {
            sum.at(x, y) + weight * map.at(x, y) * ((quiet.at(x / 4, y / 4) / overall).sqrt() + 3.0 * spread)
        });
    }
    sum
}

pub fn smooth_map(response: &Map) -> Map {
    let side = response.side();
    let widening = if side == 16 { 0 } else { 1 };
    let tent = |offset: i32| f64::from(side / 16 - offset.abs()) / f64::from(side / 16).powi(2);
    let peaks = Map::new(side, |x, y| square(widening).map(|(dx, dy)| response.at(x + dx, y + dy)).fold(0.0, f64::max));
    Map::new(side, |x, y| {
        let blurred: f64 = square(side / 16 - 1).map(|(dx, dy)| tent(dx) * tent(dy) * peaks.at(x + dx, y + dy)).sum();
        1.0 / (1.0 + (12.0 / blurred).powi(2))
    })
}

/// A map of cells as an image, by linear interpolation.
pub fn stretch(map: &Map, width: u32, height: u32) -> Vec<f64> {
    let in_cells = |pixel: u32, size: u32| (f64::from(pixel) + 0.5) * f64::from(map.side()) / f64::from(size) - 0.5;
    let pixel = |pixel: u32| {
        let x = in_cells(pixel % width, width);
        let y = in_cells(pixel / width, height);
        let corners = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(dx, dy)| (x.floor() as i32 + dx, y.floor() as i32 + dy));
        let weight = |cell: i32, at: f64| 1.0 - (f64::from(cell) - at).abs();
        corners.into_iter().map(|(u, v)| weight(u, x) * weight(v, y) * map.at(u, v)).sum()
    };
    (0..width * height).map(pixel).collect()
}

/// The salience of a body that covers this share of a view.
pub fn salience(peak: f64, share: f64) -> f64 {
    1.0 / (1.0 + (6.0 / peak).powi(2) * (1.0 + 1.0 / (256.0 * share)))
}
