//! Floor plans: a walkable area, as the user drew it.
//!
//! Within this module points are *local*: metres from the plan's origin, with y up the page. The world has Z = −y, so that
//! seen from above nothing is mirrored.

mod bitmap;
mod reach;
mod reading;
mod replay;
mod ways;

pub use reach::check_ways;
pub use reading::{Fields, parse_wkt};
pub use replay::Replay;
pub use ways::Ways;

use geo::{BoundingRect, Contains, MapCoords, MultiPolygon};
use glam::{DVec2, Quat, Vec2, Vec3};
use mindseye_types::Shape;
use mindseye_world::{Disc, Grid};

/// Walls stand just outside the walkable area. They are thin, so as not to reach through a partition.
const WALL_THICKNESS: f32 = 0.02;

/// How plan coordinates map onto the world.
#[derive(Clone, Copy, Debug)]
pub struct Chart {
    /// The plan's point, in metres, that is the world's origin. `f32` could not hold map coordinates.
    pub origin: DVec2,
    pub metres_per_unit: f64,
}

impl Default for Chart {
    fn default() -> Self {
        Self { origin: DVec2::ZERO, metres_per_unit: 1.0 }
    }
}

impl Chart {
    /// The world's X and Z of a point in the plan's own units.
    pub fn to_world(self, point: [f64; 2]) -> Vec2 {
        flip((DVec2::from(point) * self.metres_per_unit - self.origin).as_vec2())
    }

    /// The plan coordinates of the world's X and Z, in metres and to a tenth of a millimetre.
    pub fn to_plan(self, point: Vec2) -> [f64; 2] {
        (((flip(point).as_dvec2() + self.origin) * 1e4).round() / 1e4 + 0.0).into()
    }

    /// A place in words, as the user would look for it in their file.
    pub fn name(self, point: Vec2) -> String {
        let [x, y] = self.to_plan(point).map(|metres| (metres / self.metres_per_unit * 1e3).round() / 1e3);
        format!("({x}, {y})")
    }
}

/// From local coordinates to the world's X and Z, and back.
fn flip(point: Vec2) -> Vec2 {
    Vec2::new(point.x, 0.0 - point.y)
}

/// An area in the world's X and Z.
#[derive(Clone, Debug)]
pub struct Region(MultiPolygon);

impl Region {
    /// From the plan's own units.
    pub fn new(area: &MultiPolygon, chart: Chart) -> Self {
        Self(area.map_coords(|at| (DVec2::new(at.x, at.y) * chart.metres_per_unit - chart.origin).to_array().into()))
    }

    pub fn contains(&self, point: Vec2) -> bool {
        self.0.contains(&geo::Point::from(flip(point).as_dvec2().to_array()))
    }

    /// The least and the most X and Z.
    pub fn bounds(&self) -> [Vec2; 2] {
        let corners =
            self.0.bounding_rect().map_or([Vec2::ZERO; 2], |rect| [rect.min(), rect.max()].map(|at| flip(local(at))));
        [corners[0].min(corners[1]), corners[0].max(corners[1])]
    }

    /// The rings' corners. The walkable side is on the left of each, once the area has been oriented.
    fn rings(&self) -> impl Iterator<Item = Vec<Vec2>> {
        let rings = self.0.iter().flat_map(|polygon| [polygon.exterior()].into_iter().chain(polygon.interiors()));
        rings.map(|ring| {
            let mut corners: Vec<Vec2> = ring.coords().copied().map(local).collect();
            corners.dedup_by(|a, b| a.distance(*b) < 1e-3);
            corners.pop();
            corners
        })
    }
}

fn local(at: geo::Coord) -> Vec2 {
    Vec2::new(at.x as f32, at.y as f32)
}

#[derive(Debug)]
pub struct Floor {
    pub area: Region,
    pub height: f32,
    /// Each wall's ends, with the walkable side on the left.
    walls: Vec<[Vec2; 2]>,
    grid: Grid,
}

/// The point of a segment that is nearest to another.
fn nearest_on([start, end]: [Vec2; 2], point: Vec2) -> Vec2 {
    start.lerp(end, ((point - start).dot(end - start) / start.distance_squared(end).max(1e-12)).clamp(0.0, 1.0))
}

impl Floor {
    fn new(area: Region, height: f32) -> Self {
        let edges = |ring: Vec<Vec2>| (0..ring.len()).map(move |index| [ring[index], ring[(index + 1) % ring.len()]]);
        let (walls, mut grid): (Vec<[Vec2; 2]>, _) =
            (area.rings().filter(|ring| ring.len() > 2).flat_map(edges).collect(), Grid::default());
        let disc =
            |[a, b]: &[Vec2; 2]| Disc { centre: a.midpoint(*b), radius: (*a - *b).abs().max_element() / 2.0, world: 0 };
        grid.rebuild(&walls.iter().map(disc).collect::<Vec<_>>());
        Self { area, height, walls, grid }
    }

    /// Each wall as a box in the world, with its position and rotation.
    pub fn boxes(&self) -> impl Iterator<Item = (Shape, Vec3, Quat)> {
        self.walls.iter().map(|[start, end]| {
            let (along, length) = (*end - *start).normalize_and_length();
            let centre = flip(start.midpoint(*end) - along.perp() * WALL_THICKNESS / 2.0);
            let half_extents = [length, self.height, WALL_THICKNESS].map(|size| size / 2.0);
            (
                Shape::Box { half_extents },
                Vec3::new(centre.x, self.height / 2.0, centre.y),
                Quat::from_rotation_y(along.to_angle()),
            )
        })
    }

    /// Each wall's ends in the world's X and Z.
    pub fn outline(&self) -> impl Iterator<Item = [Vec2; 2]> {
        self.walls.iter().map(|wall| wall.map(flip))
    }

    /// Whether `test` holds of all walls that may come within `margin` of a segment.
    fn all_walls_near(&self, [from, to]: [Vec2; 2], margin: f32, test: impl Fn([Vec2; 2]) -> bool) -> bool {
        let mut holds = true;
        self.grid.spans(0, from.min(to) - margin, from.max(to) + margin, |span| {
            holds = holds
                && self.grid.order()[span.start as usize..span.end as usize]
                    .iter()
                    .all(|wall| test(self.walls[*wall as usize]));
        });
        holds
    }

    /// A local point, moved just inside if it is not; a sign, for one, lies in its wall.
    fn inside(&self, point: Vec2) -> Vec2 {
        let inwards = |wall: &[Vec2; 2]| {
            let (along, on_wall) = ((wall[1] - wall[0]).normalize(), nearest_on(*wall, point));
            on_wall.move_towards(wall[0].midpoint(wall[1]), 0.05) + along.perp() * 0.02
        };
        let nearest = || self.walls.iter().map(inwards).min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)));
        if self.area.contains(flip(point)) { point } else { nearest().unwrap_or(point) }
    }

    /// How far the world's X and Z lie outside the walkable area.
    pub fn distance_outside(&self, point: Vec2) -> f32 {
        self.inside(flip(point)).distance(flip(point))
    }
}
