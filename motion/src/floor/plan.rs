//! A walkable area, and the walls around it.

use super::region::{Region, flip};
use super::routes::{self, Routes};
use crate::navigation::NavGraph;
use crate::solid::Solid;
use glam::{Quat, Vec2, Vec3};
use mindseye_types::Shape;
use std::sync::Arc;

/// Walls stand just outside the walkable area. They are thin, so as not to reach through a partition.
const WALL_THICKNESS: f32 = 0.02;

/// One floor of a building.
#[derive(Debug)]
pub struct FloorPlan {
    /// Where bodies can be.
    pub area: Region,
    /// Of the walls.
    pub height: f32,
    /// Each wall's ends, with the walkable side on the left.
    walls: Vec<[Vec2; 2]>,
    routes: Routes,
}

/// The point of a segment that is nearest to another.
pub fn nearest_on([start, end]: [Vec2; 2], point: Vec2) -> Vec2 {
    start.lerp(end, ((point - start).dot(end - start) / start.distance_squared(end).max(1e-12)).clamp(0.0, 1.0))
}

impl FloorPlan {
    /// Rooms that touch or overlap become one area, with no wall between them.
    pub fn new(rooms: Region, height: f32) -> Self {
        let area = rooms.joined();
        let edges = |ring: Vec<Vec2>| (0..ring.len()).map(move |index| [ring[index], ring[(index + 1) % ring.len()]]);
        let walls: Vec<[Vec2; 2]> = area.rings().filter(|ring| ring.len() > 2).flat_map(edges).collect();
        Self { area, height, walls, routes: Routes::default() }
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

    /// The shortest ways, in the world's X and Z, for a body of this radius. They are worked out when first asked for.
    pub fn routes(&self, radius: f32) -> Arc<NavGraph> {
        self.routes.for_radius(radius, |radius| {
            let walls = self.boxes().filter_map(|(shape, position, rotation)| Solid::new(shape, position, rotation));
            routes::among_walls(walls, self.area.bounds(), |point| self.area.contains(point), radius)
        })
    }

    /// Each wall's ends in the world's X and Z.
    pub fn outline(&self) -> impl Iterator<Item = [Vec2; 2]> {
        self.walls.iter().map(|wall| wall.map(flip))
    }

    /// A local point, moved just inside if it is not; a sign, for one, lies in its wall.
    pub(super) fn inside(&self, point: Vec2) -> Vec2 {
        let inwards = |wall: &[Vec2; 2]| {
            let along = (wall[1] - wall[0]).normalize();
            nearest_on(*wall, point).move_towards(wall[0].midpoint(wall[1]), 0.05) + along.perp() * 0.02
        };
        let nearest = || self.walls.iter().map(inwards).min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)));
        if self.area.contains(flip(point)) { point } else { nearest().unwrap_or(point) }
    }

    /// How far the world's X and Z lie outside the walkable area.
    pub fn distance_outside(&self, point: Vec2) -> f32 {
        self.inside(flip(point)).distance(flip(point))
    }
}
