//! An index by place: a quad-tree over X and Z whose leaves are lists linked along Y (the AVA paper, 4.2).

use crate::saved::{self, Misfit, is_in_range, require};
use glam::{DVec2, I64Vec2, Vec3, Vec3Swizzles};

/// The side of the smallest square, in metres. Things within one share a column.
const CELL: f64 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Node {
    #[default]
    Empty,
    /// An index into `branches`.
    Branch(u32),
    /// The lowest key of a column. It sits as high in the tree as it can without meeting another.
    Column(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Entry {
    position: Vec3,
    above: Option<u32>,
}

/// A square of 2^`level` cells a side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Square {
    corner: I64Vec2,
    level: u32,
}

impl Square {
    fn holds(self, cell: I64Vec2) -> bool {
        (cell - self.corner) >> self.level == I64Vec2::ZERO
    }

    fn quadrant_of(self, cell: I64Vec2) -> usize {
        let half = (cell - self.corner) >> (self.level - 1);
        (half.x + 2 * half.y) as usize
    }

    fn quadrant(self, index: usize) -> Self {
        let offset = I64Vec2::new(index as i64 % 2, index as i64 / 2) << (self.level - 1);
        Self { corner: self.corner + offset, level: self.level - 1 }
    }

    fn distance_to(self, point: Vec3) -> f64 {
        let min = self.corner.as_dvec2() * CELL;
        let max = min + DVec2::splat((1_u64 << self.level) as f64 * CELL);
        let point = point.xz().as_dvec2();
        point.distance(point.clamp(min, max))
    }
}

fn cell_of(position: Vec3) -> I64Vec2 {
    (position.xz().as_dvec2() / CELL).floor().as_i64vec2()
}

/// Finds keys by position, exactly. Keys are small numbers: indices into the owner's arena.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct QuadGraph {
    root: Node,
    bounds: Square,
    branches: Vec<[Node; 4]>,
    spare_branches: Vec<u32>,
    /// By key.
    entries: Vec<Entry>,
}

impl QuadGraph {
    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.branches[..])
            + size_of_val(&self.spare_branches[..])
            + size_of_val(&self.entries[..])
    }

    pub(crate) fn prefetch(&self) {
        mindseye_types::prefetch::items(&self.branches);
        mindseye_types::prefetch::items(&self.entries);
    }

    /// Adds a key that is not in it. The position must be finite.
    pub fn insert(&mut self, key: u32, position: Vec3) {
        let cell = cell_of(position);
        if self.root == Node::Empty {
            self.bounds = Square { corner: cell, level: 0 };
        }
        while !self.bounds.holds(cell) {
            let Square { corner, level } = self.bounds;
            let back = I64Vec2::select(cell.cmplt(corner), I64Vec2::ONE << level, I64Vec2::ZERO);
            self.bounds = Square { corner: corner - back, level: level + 1 };
            if matches!(self.root, Node::Branch(_)) {
                self.root = Node::Branch(self.branch_with(self.bounds.quadrant_of(corner), self.root));
            }
        }
        self.insert_within_bounds(key, position);
    }

    fn insert_within_bounds(&mut self, key: u32, position: Vec3) {
        self.entries.resize(self.entries.len().max(key as usize + 1), Entry::default());
        self.entries[key as usize] = Entry { position, above: None };
        self.root = self.insert_under(self.root, self.bounds, key, cell_of(position));
    }

    fn branch_with(&mut self, quadrant: usize, child: Node) -> u32 {
        let index = self.spare_branches.pop().unwrap_or_else(|| {
            self.branches.push(Default::default());
            self.branches.len() as u32 - 1
        });
        self.branches[index as usize] = Default::default();
        self.branches[index as usize][quadrant] = child;
        index
    }

    fn insert_under(&mut self, node: Node, square: Square, key: u32, cell: I64Vec2) -> Node {
        let branch = match node {
            Node::Empty => return Node::Column(key),
            Node::Branch(branch) => branch,
            Node::Column(lowest) => match cell_of(self.entries[lowest as usize].position) {
                theirs if theirs == cell => return Node::Column(self.link(lowest, key)),
                theirs => self.branch_with(square.quadrant_of(theirs), node),
            },
        };
        let quadrant = square.quadrant_of(cell);
        let child = self.insert_under(self.branches[branch as usize][quadrant], square.quadrant(quadrant), key, cell);
        self.branches[branch as usize][quadrant] = child;
        Node::Branch(branch)
    }

    fn column(&self, lowest: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(lowest), |key| self.entries[*key as usize].above)
    }

    /// Puts a key into a column by height, and gives the column's lowest.
    fn link(&mut self, lowest: u32, key: u32) -> u32 {
        let height = |key: u32| self.entries[key as usize].position.y;
        let below = self.column(lowest).take_while(|other| height(*other) <= height(key)).last();
        self.entries[key as usize].above =
            below.map_or(Some(lowest), |below| self.entries[below as usize].above.replace(key));
        below.map_or(key, |_| lowest)
    }

    /// Takes out a key that is in it.
    pub fn remove(&mut self, key: u32) {
        self.root = self.remove_under(self.root, self.bounds, key);
    }

    fn remove_under(&mut self, node: Node, square: Square, key: u32) -> Node {
        let Entry { position, above } = self.entries[key as usize];
        match node {
            Node::Empty => node,
            Node::Column(lowest) if lowest == key => above.map_or(Node::Empty, Node::Column),
            Node::Column(lowest) => {
                let below = self.column(lowest).find(|other| self.entries[*other as usize].above == Some(key));
                if let Some(below) = below {
                    self.entries[below as usize].above = above;
                }
                node
            }
            Node::Branch(branch) => {
                let quadrant = square.quadrant_of(cell_of(position));
                let child = self.remove_under(self.branches[branch as usize][quadrant], square.quadrant(quadrant), key);
                self.branches[branch as usize][quadrant] = child;
                let mut children = self.branches[branch as usize].into_iter().filter(|child| *child != Node::Empty);
                match (children.next().unwrap_or_default(), children.next()) {
                    (only @ (Node::Empty | Node::Column(_)), None) => {
                        self.spare_branches.push(branch);
                        only
                    }
                    _ => node,
                }
            }
        }
    }

    /// Visits keys within `reach`, nearer squares first. Each visit gives the reach for the rest of the search.
    fn search(
        &self,
        node: Node,
        square: Square,
        point: Vec3,
        reach: &mut f32,
        visit: &mut impl FnMut(u32, f32) -> f32,
    ) {
        match node {
            // The slack covers the rounding of distances to `f32`.
            _ if square.distance_to(point) > f64::from(*reach) * 1.000_001 => {}
            Node::Empty => {}
            Node::Column(lowest) => {
                for key in self.column(lowest) {
                    let distance = self.entries[key as usize].position.distance(point);
                    if distance <= *reach {
                        *reach = visit(key, distance);
                    }
                }
            }
            Node::Branch(branch) => {
                let last = square.corner + ((1 << square.level) - 1);
                let nearest = square.quadrant_of(cell_of(point).clamp(square.corner, last));
                for quadrant in (0..4).map(|step| nearest ^ step) {
                    self.search(
                        self.branches[branch as usize][quadrant],
                        square.quadrant(quadrant),
                        point,
                        reach,
                        visit,
                    );
                }
            }
        }
    }

    /// The nearest key that `accept` takes.
    pub fn nearest(&self, point: Vec3, accept: impl Fn(u32) -> bool) -> Option<u32> {
        let mut nearest = None;
        let mut reach = f32::INFINITY;
        self.search(self.root, self.bounds, point, &mut { reach }, &mut |key, distance| {
            if accept(key) {
                nearest = Some(key);
                reach = distance;
            }
            reach
        });
        nearest
    }

    /// Visits every key within `radius` of a point.
    pub fn within(&self, point: Vec3, radius: f32, mut visit: impl FnMut(u32)) {
        self.search(self.root, self.bounds, point, &mut { radius }, &mut |key, _| {
            visit(key);
            radius
        });
    }

    pub(crate) fn save(&self) -> saved::Places {
        let mut entries = Vec::new();
        self.within(Vec3::ZERO, f32::INFINITY, |key| entries.push((key, self.entries[key as usize].position)));
        saved::Places { corner: self.bounds.corner, level: self.bounds.level, entries }
    }

    /// The tree follows from the bounds and the entries alone. Keys must differ.
    pub(crate) fn restore(saved: &saved::Places) -> Result<Self, Misfit> {
        const MAX_LEVEL: u32 = 48;
        let is_near = saved.corner.to_array().iter().all(|cell| cell.unsigned_abs() < 1 << MAX_LEVEL);
        require(is_near && saved.level <= MAX_LEVEL, "the area in memory")?;
        let mut graph = Self { bounds: Square { corner: saved.corner, level: saved.level }, ..Self::default() };
        for (key, position) in &saved.entries {
            require(is_in_range(*position) && graph.bounds.holds(cell_of(*position)), "a remembered place")?;
            graph.insert_within_bounds(*key, *position);
        }
        Ok(graph)
    }
}
