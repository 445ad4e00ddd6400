//! Scenarios of people and exits, and the tracks that they leave.

use crate::{device, start};
use glam::Vec2;
use mindseye::{Backend, Device, Simulation};
use mindseye_shaders::DeviceExt;

/// A `person` goes to an `exit`, an `oncomer` goes to a `back_exit`, and a `stander` goes nowhere.
pub const KINDS: &str = include_str!("kinds.toml");
pub const RADIUS: f32 = 0.2;
/// That of the default walker.
pub const SPEED: f32 = 1.33;

/// A scenario, but for the usual kinds.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// Without one there is no plan.
    pub wkt: Option<&'a str>,
    /// Inline tables, with commas between them.
    pub spawns: &'a str,
    /// Further kinds.
    pub kinds: &'a str,
    pub ticks_per_second: u32,
    /// A run ends sooner once all with a mind have left.
    pub seconds: f32,
}

impl<'a> Scene<'a> {
    pub fn new(wkt: &'a str, spawns: &'a str) -> Self {
        Self { wkt: Some(wkt), spawns, kinds: "", ticks_per_second: 20, seconds: 120.0 }
    }

    pub fn toml(&self) -> String {
        let Self { spawns, kinds, ticks_per_second, seconds, .. } = self;
        let plan = self.wkt.map(|wkt| format!("plan.wkt = '{wkt}'")).unwrap_or_default();
        format!(
            "seconds = {seconds}\nticks_per_second = {ticks_per_second}\n{plan}\nspawn = [{spawns}]\n\n{KINDS}\n{kinds}"
        )
    }

    /// A track for each thing, in the order of the spawns.
    pub fn run(&self, seed: u64) -> Vec<Track> {
        let device = device(Backend::Cpu, 1);
        record(start(&self.toml(), &[], &device, seed), &device)
    }
}

pub fn rectangle(length: f32, width: f32) -> String {
    format!("POLYGON ((0 0, {length} 0, {length} {width}, 0 {width}, 0 0))")
}

/// Where a thing was at the start and after each tick, in plan coordinates.
pub struct Track {
    pub kind: String,
    pub places: Vec<Vec2>,
    /// The directions that it faced; none for what is no agent.
    pub forwards: Vec<Vec2>,
    pub has_mind: bool,
    /// Infinite if it never left.
    pub exit_time: f32,
}

impl Track {
    /// The furthest that it ever was from its start.
    pub fn displacement(&self) -> f32 {
        self.places.iter().map(|place| place.distance(self.places[0])).fold(0.0, f32::max)
    }

    /// The first tick at which it was beyond an x.
    pub fn tick_beyond(&self, x: f32) -> usize {
        let tick = self.places.iter().position(|place| place.x > x);
        tick.unwrap_or_else(|| panic!("a {} got only to {:?}", self.kind, self.places.last()))
    }

    /// The least distance between the centres at any one time.
    pub fn nearest_to(&self, other: &Self) -> f32 {
        self.places.iter().zip(&other.places).map(|(own, other)| own.distance(*other)).fold(f32::INFINITY, f32::min)
    }

    fn extend(&mut self, simulation: &Simulation, id: u32) {
        let agent = simulation.agent(id);
        if self.has_mind && agent.is_none() {
            self.exit_time = self.exit_time.min(simulation.time() as f32);
            return;
        }
        let [x, _, z] = simulation.world().positions()[id as usize - 1];
        self.places.push(Vec2::new(x, -z));
        self.forwards.extend(agent.map(|agent| Vec2::from_angle(agent.heading()).perp()));
    }
}

pub fn record(mut simulation: Simulation, device: &Device) -> Vec<Track> {
    let kinds = (1..).map_while(|id| simulation.kind_of(id).filter(|kind| !kind.starts_with("plan_")));
    let blank = |(id, kind): (u32, &str)| Track {
        kind: kind.into(),
        places: Vec::new(),
        forwards: Vec::new(),
        has_mind: simulation.agent(id).is_some_and(|agent| agent.needs().next().is_some()),
        exit_time: f32::INFINITY,
    };
    let mut tracks: Vec<Track> = (1..).zip(kinds).map(blank).collect();
    let has_minds = tracks.iter().any(|track| track.has_mind);
    // On the device's own thread, a tick need not wake another.
    device.install(move || {
        loop {
            for (id, track) in (1..).zip(&mut tracks) {
                track.extend(&simulation, id);
            }
            if simulation.time() >= simulation.scenario().seconds() || (has_minds && last_exit(&tracks).is_finite()) {
                return tracks;
            }
            simulation.tick().unwrap();
        }
    })
}

/// When the last with a mind left. It is infinite if one never did, or if there was none.
pub fn last_exit(tracks: &[Track]) -> f32 {
    let times = tracks.iter().filter(|track| track.has_mind).map(|track| track.exit_time);
    times.reduce(f32::max).unwrap_or(f32::INFINITY)
}

/// From a point to a rectangle along the axes.
pub fn distance_to_rectangle(point: Vec2, min: [f32; 2], max: [f32; 2]) -> f32 {
    point.distance(point.clamp(min.into(), max.into()))
}
