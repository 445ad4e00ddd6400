//! The graph of the corners that stick out into free space, and the shortest ways through it.

use super::mesh::{Cone, Located, NavMesh, Turn};
use geo::MultiPolygon;
use glam::{DVec2, Vec2};
use mindseye_types::{Graph, ShortestPaths, Way};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Arc, PoisonError, RwLock};

/// The radians by which a line may miss grazing a corner, for rounding.
const GRAZING_SLACK: f64 = 1e-6;
/// A way's next point is at least this far along it, so that the heading does not leap about at a corner.
const LOOK_AHEAD: f32 = 0.2;
/// A body that touches a wall lies up to this far outside the free space.
const TOUCHING: f32 = 0.03;
/// The distances of this many corners are kept, over all destinations.
const MAX_CACHED: usize = 1 << 22;
/// Fewer corners than this are linked on one thread.
const MIN_PARALLEL: usize = 1024;

struct Corner {
    place: DVec2,
    vertex: usize,
    /// A shortest way only grazes corners, so it leaves one in these directions or in the opposite ones.
    grazing: Cone,
}

impl Corner {
    /// The free side is on the left, so only a turn to the right sticks out.
    fn at(turn: &Turn) -> Option<Self> {
        let [before, place, after] = turn.points;
        let arriving = (place - before).try_normalize()?;
        let leaving = (after - place).try_normalize()?;
        let slack = DVec2::from_angle(GRAZING_SLACK);
        let grazing = Cone { right: DVec2::new(slack.x, -slack.y).rotate(leaving), left: slack.rotate(arriving) };
        (arriving.perp_dot(leaving) < GRAZING_SLACK / 2.0).then_some(Self { place, vertex: turn.vertex, grazing })
    }

    fn grazes(&self, other: DVec2) -> bool {
        self.grazing.contains(other - self.place) || self.grazing.contains(self.place - other)
    }
}

/// The shortest way from each corner to one destination.
struct Field {
    end: Located,
    paths: ShortestPaths,
}

/// Shortest ways through one free space.
pub struct NavGraph {
    mesh: NavMesh,
    corners: Vec<Corner>,
    /// By vertex of the mesh.
    corner_at: Vec<Option<u32>>,
    /// The corners that each corner is joined to.
    links: Vec<Vec<u32>>,
    /// By the bits of the destination. A field follows from those alone, so the cache cannot change a run.
    fields: RwLock<FxHashMap<[u32; 2], Arc<Field>>>,
}

impl Graph for NavGraph {
    fn neighbours(&self, corner: usize) -> impl Iterator<Item = (usize, f32)> {
        let others = self.links[corner].iter().map(|other| *other as usize);
        others.map(move |other| (other, self.corners[corner].place.distance(self.corners[other].place) as f32))
    }
}

/// A shortest way that has been found.
struct Found {
    start: Located,
    end: Located,
    /// Its first corner, and the field that leads on from there. A straight way has none.
    corners: Option<(usize, Arc<Field>)>,
    length: f32,
}

impl NavGraph {
    /// Each ring of `free` has the free side on its left.
    pub fn new(free: &MultiPolygon) -> Self {
        let (mesh, turns) = NavMesh::new(free);
        let mut corners = Vec::new();
        let mut corner_at = vec![None; mesh.vertex_count()];
        for turn in turns.iter().filter(|turn| turn.vertex < mesh.vertex_count()) {
            if let Some(corner) = Corner::at(turn) {
                corner_at[turn.vertex] = Some(corners.len() as u32);
                corners.push(corner);
            }
        }
        let mut graph = Self { mesh, corners, corner_at, links: Vec::new(), fields: RwLock::default() };
        // Outside a device's pool, rayon would start threads of its own.
        let found: Vec<Vec<u32>> = match rayon::current_thread_index() {
            Some(_) => graph.corners.par_iter().with_min_len(MIN_PARALLEL).map(|it| graph.links_of(it)).collect(),
            None => graph.corners.iter().map(|it| graph.links_of(it)).collect(),
        };
        graph.links = found.clone();
        for (corner, others) in (0..).zip(found) {
            for other in others {
                graph.links[other as usize].push(corner);
            }
        }
        graph
    }

    /// The corner at a vertex, if there is one and a line from a point grazes it.
    fn grazed(&self, vertex: usize, from: DVec2) -> Option<u32> {
        self.corner_at[vertex].filter(|corner| self.corners[*corner as usize].grazes(from))
    }

    /// Visits the corners that a point sees and grazes.
    fn corners_seen(&self, from: Located, mut visit: impl FnMut(usize)) {
        self.mesh.visible_from_point(from, |vertex| {
            if let Some(corner) = self.grazed(vertex, from.point) {
                visit(corner as usize);
            }
        });
    }

    /// Each link has an end from which it leads towards +X, so a corner need look only that way.
    fn links_of(&self, corner: &Corner) -> Vec<u32> {
        let mut links = Vec::new();
        let Cone { right, left } = corner.grazing;
        let cones = [corner.grazing, Cone { right: -right, left: -left }];
        for cone in cones.into_iter().filter(|cone| cone.right.x.max(cone.left.x) >= 0.0) {
            self.mesh
                .visible_from_vertex(corner.vertex, cone, |vertex| links.extend(self.grazed(vertex, corner.place)));
        }
        links
    }

    fn field(&self, destination: Vec2, end: Located) -> Arc<Field> {
        let key = destination.to_array().map(f32::to_bits);
        if let Some(field) = self.fields.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return field.clone();
        }
        let mut direct = vec![f32::INFINITY; self.corners.len()];
        self.corners_seen(end, |corner| direct[corner] = self.corners[corner].place.distance(end.point) as f32);
        let field = Arc::new(Field { end, paths: ShortestPaths::new(self, direct, None) });
        let mut fields = self.fields.write().unwrap_or_else(PoisonError::into_inner);
        if fields.len() * (self.corners.len() + 32) > MAX_CACHED {
            fields.clear();
        }
        fields.insert(key, field.clone());
        field
    }

    fn find(&self, from: Vec2, to: Vec2) -> Option<Found> {
        let start = self.mesh.nearest(from.as_dvec2())?;
        let end = self.mesh.nearest(to.as_dvec2())?;
        if self.mesh.sees(start, end) {
            return Some(Found { start, end, corners: None, length: start.point.distance(end.point) as f32 });
        }
        let field = self.field(to, end);
        let mut first = None;
        let mut length = f32::INFINITY;
        self.corners_seen(start, |corner| {
            let through = self.corners[corner].place.distance(start.point) as f32 + field.paths.lengths[corner];
            if through < length {
                first = Some(corner);
                length = through;
            }
        });
        Some(Found { start, end: field.end, corners: Some((first?, field)), length })
    }

    /// The points that a way turns at, and then its end.
    fn points(&self, found: &Found) -> impl Iterator<Item = Vec2> {
        let corners = found.corners.iter().flat_map(|(first, field)| {
            let next = |corner: &usize| Some(field.paths.next[*corner] as usize).filter(|next| next != corner);
            std::iter::successors(Some(*first), next)
        });
        corners.map(|corner| self.corners[corner].place).chain([found.end.point]).map(|place| place.as_vec2())
    }

    /// The shortest way, if there is one. An end that is not free stands for the nearest point that is; the length includes
    /// the stretch from there.
    pub fn way(&self, from: Vec2, to: Vec2) -> Option<Way> {
        let found = self.find(from, to)?;
        let start = found.start.point.as_vec2();
        let length = from.distance(start) + found.length + found.end.point.as_vec2().distance(to);
        let mut next = start;
        let mut left = LOOK_AHEAD - from.distance(start);
        for (index, point) in self.points(&found).chain([to]).enumerate() {
            if left <= 0.0 {
                break;
            }
            let leg = next.distance(point);
            next = if index == 0 { point } else { next.move_towards(point, left) };
            left -= leg;
        }
        Some(Way { next, length })
    }

    /// All points of that way after its start. The last is the free point nearest to `to`.
    pub fn path(&self, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        self.find(from, to).map(|found| self.points(&found).collect())
    }

    /// Whether `from` is free or as good as free, and so is the line from there to the free point nearest to `to`.
    pub fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let start = self.mesh.nearest(from.as_dvec2()).filter(|start| start.point.as_vec2().distance(from) <= TOUCHING);
        start.zip(self.mesh.nearest(to.as_dvec2())).is_some_and(|(start, end)| self.mesh.sees(start, end))
    }
}
