//! Where things may start at random.

use super::plan::FloorPlan;
use super::region::Region;
use glam::Vec2;
use mindseye_types::Stream;
use std::sync::Arc;

/// With fewer tiles than this, the share of them that lie inside says little.
const MIN_TILES: usize = 64;
const MAX_TILES: usize = 1 << 16;
/// Enough to bring both sides of a tile down to the precision of an `f32`.
const MAX_HALVINGS: usize = 48;
/// Drawing is quick enough if one point in this many lies inside.
const DRAWS_PER_HIT: usize = 4;

/// What lies within two corners, a region and a plan all at once, in the world's X and Z.
#[derive(Clone, Debug)]
pub struct Zone {
    region: Option<Arc<Region>>,
    floor: Option<Arc<FloorPlan>>,
    bounds: [Vec2; 2],
    /// Rectangles of one size that cover it, so that even a thin or scattered zone is soon hit.
    tiles: Vec<[Vec2; 2]>,
}

fn halves([min, max]: [Vec2; 2], axis: usize) -> [[Vec2; 2]; 2] {
    let mut lower_max = max;
    let mut upper_min = min;
    lower_max[axis] = min[axis].midpoint(max[axis]);
    upper_min[axis] = lower_max[axis];
    [[min, lower_max], [upper_min, max]]
}

impl Zone {
    /// `bounds` are the minimum and the maximum X and Z.
    pub fn new(bounds: [Vec2; 2], region: Option<Region>, floor: Option<Arc<FloorPlan>>) -> Self {
        let mut zone = Self { region: region.map(Arc::new), floor, bounds, tiles: vec![bounds] };
        if let Some(tiles) = zone.tighter_cover() {
            zone.tiles = tiles;
        }
        zone
    }

    fn areas(&self) -> impl Iterator<Item = &Region> {
        self.region.as_deref().into_iter().chain(self.floor.as_deref().map(|floor| &floor.area))
    }

    /// Halves the tiles, and drops those outside, until enough lie inside. `None` if the bounds serve as well.
    fn tighter_cover(&self) -> Option<Vec<[Vec2; 2]>> {
        let may_reach = |[min, max]: &[Vec2; 2]| {
            self.areas().all(|area| area.comes_within(min.midpoint(*max), min.distance(*max) / 2.0))
        };
        let mut tiles = vec![self.bounds];
        let mut share_of_bounds = 1.0;
        for _ in 0..MAX_HALVINGS {
            let [min, max] = tiles.first()?;
            let axis = (max - min).max_position();
            let before = tiles.len();
            tiles = tiles.into_iter().flat_map(|tile| halves(tile, axis)).filter(may_reach).collect();
            share_of_bounds *= tiles.len() as f32 / (2 * before) as f32;
            let hits = tiles.iter().filter(|[min, max]| self.contains(min.midpoint(*max))).count();
            if tiles.len() >= MAX_TILES || tiles.len() >= MIN_TILES && hits * DRAWS_PER_HIT >= tiles.len() {
                break;
            }
        }
        (!tiles.is_empty() && share_of_bounds < 1.0 / DRAWS_PER_HIT as f32).then_some(tiles)
    }

    /// Whether a point lies inside.
    pub fn contains(&self, point: Vec2) -> bool {
        let [min, max] = self.bounds;
        point.cmpge(min).all() && point.cmple(max).all() && self.areas().all(|area| area.contains(point))
    }

    /// A random point, which may lie outside. Those that lie inside are spread evenly.
    pub fn draw(&self, random: &mut Stream) -> Vec2 {
        let [min, max] = match self.tiles[..] {
            [only] => only,
            _ => self.tiles[random.below(self.tiles.len())],
        };
        Vec2::new(random.between(min.x, max.x), random.between(min.y, max.y))
    }
}
