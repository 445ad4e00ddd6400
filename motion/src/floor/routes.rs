//! A floor plan's routes, for each size of body that asks.

use crate::navigation::{NavGraph, free_space};
use crate::outline::{Outline, Prism, Span};
use crate::solid::Solid;
use glam::Vec2;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

/// Radii are rounded up to a multiple of this, so that people who differ share a few graphs.
const RADIUS_STEP: f32 = 0.005;

#[derive(Default)]
pub struct Routes {
    /// By the number of steps in the radius.
    graphs: RwLock<BTreeMap<u32, Arc<NavGraph>>>,
}

impl fmt::Debug for Routes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Routes").finish_non_exhaustive()
    }
}

impl Routes {
    /// `build` is called for a radius that is new. No lock is held meanwhile, since it runs on the caller's thread pool.
    pub fn for_radius(&self, radius: f32, build: impl FnOnce(f32) -> NavGraph) -> Arc<NavGraph> {
        let steps = (radius / RADIUS_STEP - 1e-3).ceil() as u32;
        if let Some(graph) = self.graphs.read().unwrap_or_else(PoisonError::into_inner).get(&steps) {
            return graph.clone();
        }
        let graph = Arc::new(build(steps as f32 * RADIUS_STEP));
        self.graphs.write().unwrap_or_else(PoisonError::into_inner).entry(steps).or_insert(graph).clone()
    }
}

/// Routes are found among the very walls that bodies run into, so the two agree on which gaps can be passed.
pub fn among_walls(
    walls: impl Iterator<Item = Solid>,
    [min, max]: [Vec2; 2],
    is_walkable: impl Fn(Vec2) -> bool,
    radius: f32,
) -> NavGraph {
    let any_height = Span { bottom: f32::MIN, top: f32::MAX };
    let outlines: Vec<Outline> = walls.filter_map(|wall| Prism::new(&wall).within(any_height)).collect();
    let mut free = free_space([min, max], &outlines, radius);
    // A corner of the window lies on the plan's bounds, and any other a radius away from every wall.
    free.0.retain(|part| {
        let mut corners = part.exterior().coords().map(|at| Vec2::new(at.x as f32, at.y as f32));
        corners
            .find(|at| at.cmpgt(min + radius / 2.0).all() && at.cmplt(max - radius / 2.0).all())
            .is_some_and(&is_walkable)
    });
    NavGraph::new(&free)
}
