//! A walkable area, and the walls around it.

use super::region::{Region, coord, flip, local};
use super::routes::{self, Routes};
use crate::navigation::NavGraph;
use crate::solid::Solid;
use glam::{Quat, Vec2, Vec3};
use mindseye_types::Shape;
use std::sync::Arc;

/// Walls stand just outside the walkable area. They are thin, so as not to reach through a partition.
const WALL_THICKNESS: f32 = 0.02;
/// A point that is moved inside keeps this far from its wall, and this far from that wall's ends.
const OFF_WALL: f32 = 0.02;
const OFF_CORNER: f32 = 0.05;
/// How many of the nearest walls are tried for that.
const NEAREST_WALLS: usize = 8;

/// One floor of a building.
#[derive(Debug)]
pub struct FloorPlan {
    /// Where bodies can be.
    pub area: Region,
    /// Of the walls.
    pub height: f32,
    walls: Vec<Wall>,
    routes: Routes,
}

#[derive(Debug)]
struct Wall {
    /// With the walkable side on the left.
    ends: [Vec2; 2],
    /// How far to the right of those its middle lies. A partition stands on its line.
    offset: f32,
}

/// The point of a segment that is nearest to another.
fn nearest_on([start, end]: [Vec2; 2], point: Vec2) -> Vec2 {
    start.lerp(end, ((point - start).dot(end - start) / start.distance_squared(end).max(1e-12)).clamp(0.0, 1.0))
}

impl FloorPlan {
    /// No parts of `area` may touch or overlap, so drawn rooms must have been [joined](Region::joined).
    pub fn new(area: Region, height: f32) -> Self {
        let edges = |ring: Vec<Vec2>| (0..ring.len()).map(move |index| [ring[index], ring[(index + 1) % ring.len()]]);
        let outer = area.rings().filter(|ring| ring.len() > 2).flat_map(edges);
        let outer = outer.map(|ends| Wall { ends, offset: WALL_THICKNESS / 2.0 });
        let partitions = area.partitions.iter().map(|line| Wall { ends: ends_of(*line), offset: 0.0 });
        let walls = outer.chain(partitions).collect();
        Self { area, height, walls, routes: Routes::default() }
    }

    /// Each wall as a box in the world, with its position and rotation.
    pub fn boxes(&self) -> impl Iterator<Item = (Shape, Vec3, Quat)> {
        self.walls.iter().map(|Wall { ends: [start, end], offset }| {
            let (along, length) = (*end - *start).normalize_and_length();
            let centre = flip(start.midpoint(*end) - along.perp() * offset);
            let half_extents = [length, self.height, WALL_THICKNESS].map(|size| size / 2.0);
            (
                Shape::Box { half_extents },
                Vec3::new(centre.x, self.height / 2.0, centre.y),
                Quat::from_rotation_y(along.to_angle()),
            )
        })
    }

    /// The shortest ways, in the world's X and Z, for a body of this radius. They are worked out when first asked for.
    pub fn routes(&self, radius: f32) -> Arc<NavGraph> {
        self.routes.for_radius(radius, |radius| {
            let walls = self.boxes().filter_map(|(shape, position, rotation)| Solid::new(shape, position, rotation));
            routes::among_walls(walls, self.area.bounds(), |point| self.area.contains(point), radius)
        })
    }

    /// Each wall's ends in the world's X and Z.
    pub fn outline(&self) -> impl Iterator<Item = [Vec2; 2]> {
        self.walls.iter().map(|wall| wall.ends.map(flip))
    }

    /// The world's X and Z, moved just inside the walkable area if they lie outside it; a sign, for one, lies in its wall.
    pub fn nearest_walkable(&self, point: Vec2) -> Vec2 {
        if self.area.contains(point) {
            return point;
        }
        let inwards = |wall: [Vec2; 2]| {
            let along = (wall[1] - wall[0]).normalize_or_zero();
            let on_wall = nearest_on(wall, flip(point)).move_towards(wall[0].midpoint(wall[1]), OFF_CORNER);
            flip(on_wall + along.perp() * OFF_WALL)
        };
        let walls = self.area.edges.nearest_first(coord(flip(point))).take(NEAREST_WALLS).map(ends_of);
        walls.map(inwards).min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or(point)
    }

    /// How far the world's X and Z lie outside the walkable area.
    pub fn distance_outside(&self, point: Vec2) -> f32 {
        self.nearest_walkable(point).distance(point)
    }
}

fn ends_of(edge: geo::Line) -> [Vec2; 2] {
    [edge.start, edge.end].map(local)
}
