//! The AVA paper's comparisons: the quad-graph against a record list and an octree, and storing all that is seen
//! against storing only what is attended to.
//!
//! It prints the tables of docs/performance.md: `cargo run --release -p mindseye-benches --example memory`

use glam::Vec3;
use mindseye::perception::{Frame, Outputs, Perception, Request};
use mindseye::{Backend, Device};
use mindseye_mind::{Memory, MemorySettings, QuadGraph};
use mindseye_types::{KindId, Percept, Purpose, Senses, Stream};
use std::hint::black_box;
use std::time::Instant;

/// A point octree with a position in each leaf. A child is 0 if empty, a branch's index, or a leaf's key inverted.
struct Octree {
    branches: Vec<[i32; 8]>,
    positions: Vec<Vec3>,
    half: f32,
}

fn octant(centre: Vec3, half: f32, index: usize) -> Vec3 {
    centre + Vec3::from_array([0, 1, 2].map(|axis| if index >> axis & 1 == 1 { half } else { -half })) / 2.0
}

impl Octree {
    fn new(positions: &[Vec3], half: f32) -> Self {
        let mut tree = Self { branches: vec![[0; 8]], positions: positions.into(), half };
        (0..positions.len()).for_each(|key| tree.insert(0, Vec3::ZERO, half, key));
        tree
    }

    fn insert(&mut self, branch: usize, centre: Vec3, half: f32, key: usize) {
        let index = self.positions[key].cmpge(centre).bitmask() as usize;
        let (child, inner) = (self.branches[branch][index], octant(centre, half, index));
        match child {
            0 => self.branches[branch][index] = !(key as i32),
            1.. => self.insert(child as usize, inner, half / 2.0, key),
            _ => {
                let new = self.branches.len();
                self.branches[branch][index] = new as i32;
                self.branches.push([0; 8]);
                [!child as usize, key].into_iter().for_each(|key| self.insert(new, inner, half / 2.0, key));
            }
        }
    }

    fn search(&self, branch: usize, centre: Vec3, half: f32, point: Vec3, best: &mut (f32, u32)) {
        if ((point - centre).abs() - half).max(Vec3::ZERO).length_squared() > best.0 {
            return;
        }
        for index in (0..8).map(|step| point.cmpge(centre).bitmask() as usize ^ step) {
            match self.branches[branch][index] {
                0 => {}
                child @ 1.. => self.search(child as usize, octant(centre, half, index), half / 2.0, point, best),
                leaf => {
                    let squared = self.positions[!leaf as usize].distance_squared(point);
                    *best = if squared < best.0 { (squared, !leaf as u32) } else { *best };
                }
            }
        }
    }

    fn nearest(&self, point: Vec3) -> u32 {
        let mut best = (f32::INFINITY, 0);
        self.search(0, Vec3::ZERO, self.half, point, &mut best);
        best.1
    }
}

/// The result of `work`, and its median time in seconds over five runs.
fn timed<T>(mut work: impl FnMut() -> T) -> (T, f64) {
    let mut runs: Vec<(T, f64)> = (0..5)
        .map(|_| (Instant::now(), black_box(work())))
        .map(|(start, it)| (it, start.elapsed().as_secs_f64()))
        .collect();
    runs.sort_by(|a, b| a.1.total_cmp(&b.1));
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
        let (octree, mut graph) = (Octree::new(&positions, half), QuadGraph::default());
        (0..).zip(&positions).for_each(|(key, position)| graph.insert(key, *position));
        let by_list = |point: Vec3| {
            (0..).zip(&positions).min_by_key(|(_, it)| it.distance_squared(point).to_bits()).map_or(0, |it| it.0)
        };
        let searches: [(&dyn Fn(Vec3) -> u32, usize); 3] = [
            (&by_list, size_of_val(&positions[..])),
            (&|point| octree.nearest(point), size_of_val(&positions[..]) + size_of_val(&octree.branches[..])),
            (&|point| graph.nearest(point, |_| true).unwrap_or(0), graph.bytes()),
        ];
        let results = searches
            .map(|(search, bytes)| (timed(|| queries.iter().map(|point| search(*point)).collect::<Vec<_>>()), bytes));
        assert!(results.iter().all(|((found, _), _)| *found == results[0].0.0), "the structures disagree");
        let cells = results
            .map(|((_, seconds), bytes)| format!("{} | {:.2}", bytes / count, 1e6 * seconds / queries.len() as f64));
        println!("| {count} | {} |", cells.join(" | "));
    }
}

/// One agent takes the plaza's 1,024 views in turn, stores what it sees, and looks up the nearest object after each.
fn attention() -> Result<(), mindseye::Error> {
    let Frame { world, eyes, .. } = Frame::parse(&mindseye_benches::plaza(1024, 1)?, "plaza")?;
    let mut options = mindseye::DeviceOptions::default();
    (options.backend, options.threads) = (Backend::Cpu, Some(1));
    let (mut perception, settings) = (
        Perception::new(&Device::open(&options)?),
        MemorySettings { rehearsals: 1, budget: None, ..Default::default() },
    );
    println!("\n| stored | objects a look | µs to look | µs to store and search | bytes |\n|---|---|---|---|---|");
    for (name, outputs) in [("all that is visible", Outputs::VISIBLE), ("the four best sightings", Outputs::SIGHTINGS)]
    {
        let (looks, looking) = timed(|| perception.look(&world, &eyes, &Request::new(outputs).most_sightings(4)));
        let percept = |id: u32| Percept::new(id, KindId(0), world.positions()[id as usize - 1].into(), Senses::SIGHT);
        let seen: Vec<Vec<Percept>> = (looks?.iter())
            .map(|look| {
                look.visible()
                    .iter()
                    .map(|it| it.id)
                    .chain(look.sightings().iter().map(|it| it.id))
                    .map(percept)
                    .collect()
            })
            .collect();
        let (memory, storing) = timed(|| {
            let mut memory = Memory::default();
            for (time, (eye, percepts)) in (0..).zip(eyes.iter().zip(&seen)) {
                memory.pass_time(&settings, eye.position.into(), time.into());
                percepts.iter().for_each(|percept| memory.attend(&settings, *percept, time.into()));
                black_box(memory.nearest(eye.position.into(), |_| true));
            }
            memory
        });
        let [objects, looking, storing] =
            [seen.concat().len() as f64, 1e6 * looking, 1e6 * storing].map(|total| total / eyes.len() as f64);
        println!("| {name} | {objects:.1} | {looking:.1} | {storing:.1} | {} |", memory.bytes());
    }
    Ok(())
}

fn main() -> Result<(), mindseye::Error> {
    structures();
    attention()
}
