//! A walkable area, and the walls around it.

use super::region::{Region, flip};
use glam::{Quat, Vec2, Vec3};
use mindseye_types::Shape;
use mindseye_world::{Disc, Grid};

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
    grid: Grid,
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
        let mut grid = Grid::default();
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
    pub(super) fn all_walls_near(&self, [from, to]: [Vec2; 2], margin: f32, test: impl Fn([Vec2; 2]) -> bool) -> bool {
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
