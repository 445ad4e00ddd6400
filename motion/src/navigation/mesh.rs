//! Free space as triangles: where a point is in it, and what it sees from there.

use geo::MultiPolygon;
use glam::DVec2;
use mindseye_world::{Disc, Grid};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spade::handles::{DirectedEdgeHandle, FixedDirectedEdgeHandle, FixedFaceHandle, FixedVertexHandle, InnerTag};
use spade::{
    CdtEdge, ConstrainedDelaunayTriangulation, HierarchyHintGenerator, Point2, PositionInTriangulation, Triangulation,
};

/// Each face knows whether it is free. The hierarchy finds a point in logarithmic time, and the same on any thread.
type Triangles = ConstrainedDelaunayTriangulation<Point2<f64>, (), (), bool, HierarchyHintGenerator<f64>>;
type Edge<'a> = DirectedEdgeHandle<'a, Point2<f64>, (), CdtEdge<()>, bool>;

/// A point outside is moved this far inside.
const INSET: f64 = 1e-3;
/// Users' points have round coordinates, and would often lie exactly on an edge between two triangles.
const NUDGE: DVec2 = DVec2::new(1e-7, 0.618e-7);

fn vector(point: Point2<f64>) -> DVec2 {
    DVec2::new(point.x, point.y)
}

fn point(vector: DVec2) -> Point2<f64> {
    Point2::new(vector.x, vector.y)
}

/// A point within a free triangle.
#[derive(Clone, Copy)]
pub struct Located {
    pub point: DVec2,
    face: FixedFaceHandle<InnerTag>,
}

/// The directions from `right` anticlockwise to `left`, which are less than half a turn apart.
#[derive(Clone, Copy)]
pub struct Cone {
    pub right: DVec2,
    pub left: DVec2,
}

/// What lies to the right of an edge. Looking is the hot path, so this is laid out flat.
#[derive(Clone, Copy)]
struct Beyond {
    /// The far vertex of the triangle there.
    apex: u32,
    place: DVec2,
    /// That triangle's other edges, as seen through this one. A border has none.
    right: Option<u32>,
    left: Option<u32>,
}

/// The index of an edge, unless it is a border.
fn open(edge: Edge<'_>) -> Option<u32> {
    (!edge.is_constraint_edge()).then(|| edge.fix().index() as u32)
}

/// Edges that can be looked through, each with the directions in which that is so.
type Windows = SmallVec<[(u32, Cone); 32]>;

impl Cone {
    /// `from` lies on the edge's left.
    fn through(edge: Edge<'_>, from: DVec2) -> Self {
        let [right, left] = edge.positions().map(|end| vector(end) - from);
        Self { right, left }
    }

    pub fn contains(self, direction: DVec2) -> bool {
        self.right.perp_dot(direction) >= 0.0 && direction.perp_dot(self.left) >= 0.0
    }

    fn intersection(self, other: Self) -> Option<Self> {
        let right = if self.contains(other.right) { other.right } else { self.right };
        let left = if self.contains(other.left) { other.left } else { self.left };
        (self.contains(other.right) || other.contains(self.right)).then_some(Self { right, left })
    }
}

/// A vertex of the free space's edge, with the ones before and after it.
pub struct Turn {
    pub vertex: usize,
    pub points: [DVec2; 3],
}

pub struct NavMesh {
    triangles: Triangles,
    /// The edges of the free space, each with it on the left.
    borders: Vec<FixedDirectedEdgeHandle>,
    grid: Grid,
    /// By directed edge.
    beyond: Vec<Beyond>,
}

impl NavMesh {
    /// Also gives every turn of the edge.
    pub fn new(free: &MultiPolygon) -> (Self, Vec<Turn>) {
        let mut vertices = Vec::new();
        let mut indices = FxHashMap::default();
        let mut edges = Vec::new();
        let mut turns = Vec::new();
        for ring in free.iter().flat_map(|polygon| std::iter::once(polygon.exterior()).chain(polygon.interiors())) {
            let points: Vec<DVec2> = ring.coords().skip(1).map(|at| DVec2::new(at.x, at.y)).collect();
            // Rings may touch at a point.
            let mut index_of = |at: &DVec2| {
                *indices.entry((*at + 0.0).to_array().map(f64::to_bits)).or_insert_with(|| {
                    vertices.push(point(*at));
                    vertices.len() - 1
                })
            };
            let ids: Vec<usize> = points.iter().map(&mut index_of).collect();
            for index in 0..points.len() {
                let around = [points.len() - 1, 0, 1].map(|step| (index + step) % points.len());
                edges.push([ids[index], ids[around[2]]]);
                turns.push(Turn { vertex: ids[index], points: around.map(|index| points[index]) });
            }
        }
        edges.retain(|[from, to]| from != to);
        let triangles = Triangles::try_bulk_load_cdt(vertices, edges.clone(), |_| {}).unwrap_or_default();
        let beyond = |edge: Edge<'_>| {
            let apex = edge.rev().next().to();
            let [right, left] = [edge.rev().next(), edge.rev().prev()].map(open);
            Beyond { apex: apex.index() as u32, place: vector(apex.position()), right, left }
        };
        let beyond = triangles.directed_edges().map(beyond).collect();
        let mut mesh = Self { triangles, borders: Vec::new(), grid: Grid::default(), beyond };
        mesh.mark_free_faces(&edges);
        (mesh, turns)
    }

    /// Spreads from the left of the given edges up to any border.
    fn mark_free_faces(&mut self, edges: &[[usize; 2]]) {
        let triangles = &mut self.triangles;
        let left_face = |edge: &[usize; 2]| {
            let [from, to] = edge.map(FixedVertexHandle::from_index);
            triangles.get_vertex(from.max(to))?;
            triangles.get_edge_from_neighbors(from, to)?.face().fix().as_inner()
        };
        let mut waiting: Vec<_> = edges.iter().filter_map(left_face).collect();
        while let Some(face) = waiting.pop() {
            if std::mem::replace(triangles.face_data_mut(face), true) {
                continue;
            }
            for edge in triangles.face(face).adjacent_edges() {
                if edge.is_constraint_edge() {
                    self.borders.push(edge.fix());
                } else {
                    waiting.extend(edge.rev().face().fix().as_inner());
                }
            }
        }
        let disc = |border: &FixedDirectedEdgeHandle| {
            let [from, to] = triangles.directed_edge(*border).positions().map(|end| vector(end).as_vec2());
            Disc { centre: from.midpoint(to), radius: (to - from).abs().max_element() / 2.0, world: 0 }
        };
        self.grid.rebuild(&self.borders.iter().map(disc).collect::<Vec<_>>());
    }

    pub fn vertex_count(&self) -> usize {
        self.triangles.num_vertices()
    }

    /// `None` outside the free space.
    fn locate(&self, at: DVec2) -> Option<Located> {
        let nudged = at + NUDGE;
        let PositionInTriangulation::OnFace(face) = self.triangles.locate(point(nudged)) else { return None };
        self.triangles.face(face).data().then_some(Located { point: nudged, face })
    }

    /// A point, or else the nearest one that is free. `None` only if nothing is.
    pub fn nearest(&self, at: DVec2) -> Option<Located> {
        self.locate(at).or_else(|| {
            let (border, on_border) = self.nearest_border(at)?;
            let face = self.triangles.directed_edge(border).face().as_inner()?;
            let middle = vector(face.center());
            let inset = INSET.min(on_border.distance(middle) / 2.0);
            Some(Located { point: on_border.move_towards(middle, inset), face: face.fix() })
        })
    }

    fn nearest_border(&self, at: DVec2) -> Option<(FixedDirectedEdgeHandle, DVec2)> {
        let mut radius = 0.05_f32;
        while !self.borders.is_empty() && radius.is_finite() {
            let mut nearest = None;
            let mut reach = f64::from(radius);
            self.grid.near(0, at.as_vec2(), radius, |index| {
                let [from, to] = self.triangles.directed_edge(self.borders[index]).positions().map(vector);
                let on_border = from.lerp(to, ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0));
                if on_border.distance(at) < reach {
                    reach = on_border.distance(at);
                    nearest = Some((self.borders[index], on_border));
                }
            });
            if nearest.is_some() {
                return nearest;
            }
            radius *= 4.0;
        }
        None
    }

    /// Whether the line between two points is free.
    pub fn sees(&self, from: Located, to: Located) -> bool {
        let direction = to.point - from.point;
        let is_left = |vertex: Point2<f64>| direction.perp_dot(vector(vertex) - from.point) > 0.0;
        let mut face = self.triangles.face(from.face);
        while face.fix() != to.face {
            // The line leaves through the edge that crosses it from right to left.
            let mut edges = face.adjacent_edges().into_iter();
            let exit = edges.find(|edge| !is_left(edge.from().position()) && is_left(edge.to().position()));
            match exit.filter(|edge| !edge.is_constraint_edge()).and_then(|edge| edge.rev().face().as_inner()) {
                Some(next) => face = next,
                None => return false,
            }
        }
        true
    }

    /// Visits the vertices that a point sees.
    pub fn visible_from_point(&self, from: Located, mut visit: impl FnMut(usize)) {
        let mut windows = Windows::new();
        for edge in self.triangles.face(from.face).adjacent_edges() {
            visit(edge.from().index());
            windows.extend(open(edge).map(|index| (index, Cone::through(edge, from.point))));
        }
        self.spread(from.point, windows, visit);
    }

    /// Visits the vertices that a vertex sees within a cone; some of them twice.
    pub fn visible_from_vertex(&self, vertex: usize, within: Cone, mut visit: impl FnMut(usize)) {
        let vertex = self.triangles.vertex(FixedVertexHandle::from_index(vertex));
        let from = vector(vertex.position());
        let mut windows = Windows::new();
        for opposite in vertex.out_edges().filter(|edge| *edge.face().data()).map(|edge| edge.next()) {
            for end in opposite.vertices().into_iter().filter(|end| within.contains(vector(end.position()) - from)) {
                visit(end.index());
            }
            windows.extend(open(opposite).zip(Cone::through(opposite, from).intersection(within)));
        }
        self.spread(from, windows, visit);
    }

    /// Looks through each window into the triangle beyond, whose far vertex may split the window in two.
    fn spread(&self, from: DVec2, mut windows: Windows, mut visit: impl FnMut(usize)) {
        while let Some((first, mut cone)) = windows.pop() {
            let mut edge = Some(first);
            while let Some(beyond) = edge.map(|edge| &self.beyond[edge as usize]) {
                let direction = beyond.place - from;
                edge = if cone.right.perp_dot(direction) <= 0.0 {
                    beyond.left
                } else if direction.perp_dot(cone.left) <= 0.0 {
                    beyond.right
                } else {
                    visit(beyond.apex as usize);
                    windows.extend(beyond.left.map(|left| (left, Cone { right: direction, ..cone })));
                    cone.left = direction;
                    beyond.right
                };
            }
        }
    }
}
