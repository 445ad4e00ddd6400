//! The AVA paper's comparisons: the quad-graph against a record list and an octree, and storing all that is seen
//! against storing only what is attended to.
//!
//! It prints the tables of docs/performance.md: `cargo run --release -p mindseye-benches --example memory`

use glam::Vec3;
use mindseye::perception::{Frame, Look, Outputs, Perception, Request};
use mindseye::{Backend, Device};
use mindseye_mind::{Memory, MemorySettings, QuadGraph};
use mindseye_types::{KindId, Percept, Purpose, Senses, Stream};
use std::hint::black_box;
use std::time::Instant;

/// A point octree with a position in each leaf. A child is 0 if empty, a branch's index, or a leaf's key inverted.
struct Octree {
    branches: Vec<[i32; 8]>,
    positions: Vec<Vec3>,
    root: Cube,
}

/// The space that a branch covers.
#[derive(Clone, Copy)]
struct Cube {
    centre: Vec3,
    half: f32,
}

impl Cube {
    fn index_of(self, point: Vec3) -> usize {
        point.cmpge(self.centre).bitmask() as usize
    }

    fn octant(self, index: usize) -> Self {
        let corner = [0, 1, 2].map(|axis| if index >> axis & 1 == 1 { self.half } else { -self.half });
        Self { centre: self.centre + Vec3::from_array(corner) / 2.0, half: self.half / 2.0 }
    }
}

struct Nearest {
    key: u32,
    distance_squared: f32,
}

impl Octree {
    fn new(positions: &[Vec3], half: f32) -> Self {
        let root = Cube { centre: Vec3::ZERO, half };
        let mut tree = Self { branches: vec![[0; 8]], positions: positions.into(), root };
        for key in 0..positions.len() {
            tree.insert(0, root, key);
        }
        tree
    }

    fn insert(&mut self, branch: usize, cube: Cube, key: usize) {
        let index = cube.index_of(self.positions[key]);
        match self.branches[branch][index] {
            0 => self.branches[branch][index] = !(key as i32),
            child @ 1.. => self.insert(child as usize, cube.octant(index), key),
            leaf => {
                let new = self.branches.len();
                self.branches[branch][index] = new as i32;
                self.branches.push([0; 8]);
                self.insert(new, cube.octant(index), !leaf as usize);
                self.insert(new, cube.octant(index), key);
            }
        }
    }

    fn search(&self, branch: usize, cube: Cube, point: Vec3, best: &mut Nearest) {
        if ((point - cube.centre).abs() - cube.half).max(Vec3::ZERO).length_squared() > best.distance_squared {
            return;
        }
        for index in (0..8).map(|step| cube.index_of(point) ^ step) {
            match self.branches[branch][index] {
                0 => {}
                child @ 1.. => self.search(child as usize, cube.octant(index), point, best),
                leaf => {
                    let distance_squared = self.positions[!leaf as usize].distance_squared(point);
                    if distance_squared < best.distance_squared {
                        *best = Nearest { key: !leaf as u32, distance_squared };
                    }
                }
            }
        }
    }

    fn nearest(&self, point: Vec3) -> u32 {
        let mut best = Nearest { key: 0, distance_squared: f32::INFINITY };
        self.search(0, self.root, point, &mut best);
        best.key
    }
}

/// The result of `work`, and its median time in seconds over five runs.
fn timed<T>(mut work: impl FnMut() -> T) -> (T, f64) {
    let mut runs = Vec::new();
    for _ in 0..5 {
        let start = Instant::now();
        let result = black_box(work());
        runs.push((result, start.elapsed().as_secs_f64()));
    }
    runs.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    runs.swap_remove(2)
}

fn structures() {
    println!(
        "| objects | list: bytes each | µs | octree: bytes each | µs | quad-graph: bytes each | µs |\n|---|---|---|---|---|---|---|"
    );
    let mut random = Stream::new(1, 0, 0, Purpose::Spawn);
    for count in [100, 1_000, 10_000, 100_000_usize] {
        // Stacks of four objects on shelves, with a stack to every four square metres.
        let half = (count as f32).sqrt() / 2.0;
        let mut place = || Vec3::new(random.between(-half, half), 0.0, random.between(-half, half));
        let positions: Vec<Vec3> =
            (0..count / 4).map(|_| place()).flat_map(|foot| [0.3, 0.8, 1.3, 1.8].map(|y| foot.with_y(y))).collect();
        let queries: Vec<Vec3> = (0..1000).map(|_| place().with_y(1.6)).collect();
        let octree = Octree::new(&positions, half);
        let mut graph = QuadGraph::default();
        for (key, position) in (0..).zip(&positions) {
            graph.insert(key, *position);
        }
        let by_list = |point: Vec3| {
            let nearest = (0..).zip(&positions).min_by_key(|(_, position)| position.distance_squared(point).to_bits());
            nearest.map_or(0, |(key, _)| key)
        };
        let expected: Vec<u32> = queries.iter().copied().map(by_list).collect();
        let searches: [(&dyn Fn(Vec3) -> u32, usize); 3] = [
            (&by_list, size_of_val(&positions[..])),
            (&|point| octree.nearest(point), size_of_val(&positions[..]) + size_of_val(&octree.branches[..])),
            (&|point| graph.nearest(point, |_| true).unwrap_or(0), graph.bytes()),
        ];
        let cells = searches.map(|(search, bytes)| {
            let (found, seconds) = timed(|| queries.iter().map(|point| search(*point)).collect::<Vec<_>>());
            assert!(found == expected, "the structures disagree");
            format!("{} | {:.2}", bytes / count, 1e6 * seconds / queries.len() as f64)
        });
        println!("| {count} | {} |", cells.join(" | "));
    }
}

/// One agent takes the plaza's 1,024 views in turn, stores what it sees, and looks up the nearest object after each.
fn attention() -> Result<(), mindseye::Error> {
    let Frame { world, eyes, .. } = Frame::parse(&mindseye_benches::plaza(1024, 1)?, "plaza")?;
    let mut options = mindseye::DeviceOptions::default();
    options.backend = Backend::Cpu;
    options.threads = Some(1);
    let mut perception = Perception::new(&Device::open(&options)?);
    let settings = MemorySettings { rehearsals: 1, budget: None, ..Default::default() };
    println!("\n| stored | objects a look | µs to look | µs to store and search | bytes |\n|---|---|---|---|---|");
    for (name, outputs) in [("all that is visible", Outputs::VISIBLE), ("the four best sightings", Outputs::SIGHTINGS)]
    {
        let (looks, looking) = timed(|| perception.look(&world, &eyes, &Request::new(outputs).most_sightings(4)));
        let percept = |id: u32| Percept::new(id, KindId(0), world.positions()[id as usize - 1].into(), Senses::SIGHT);
        let percepts = |look: Look<'_>| {
            let visible = look.visible().iter().map(|body| body.id);
            visible.chain(look.sightings().iter().map(|sighting| sighting.id)).map(percept).collect()
        };
        let seen: Vec<Vec<Percept>> = looks?.iter().map(percepts).collect();
        let (memory, storing) = timed(|| {
            let mut memory = Memory::default();
            for (time, (eye, percepts)) in (0..).zip(eyes.iter().zip(&seen)) {
                memory.pass_time(&settings, eye.position.into(), time.into());
                for percept in percepts {
                    memory.attend(&settings, *percept, time.into());
                }
                black_box(memory.nearest(eye.position.into(), |_| true));
            }
            memory
        });
        let views = eyes.len() as f64;
        let objects = seen.concat().len() as f64 / views;
        let looking = 1e6 * looking / views;
        let storing = 1e6 * storing / views;
        println!("| {name} | {objects:.1} | {looking:.1} | {storing:.1} | {} |", memory.bytes());
    }
    Ok(())
}

fn main() -> Result<(), mindseye::Error> {
    structures();
    attention()
}
