//! On any plan, everyone leaves in time, nobody is in a wall, and overlaps stay small.
//!
//! `WALKING_PLANS=1000 cargo test --release -p mindseye --test engine random_plans -- --nocapture` is the long run.

mod plan;

use super::tracks::{RADIUS, SPEED, Scene, Track, last_exit, record};
use glam::Vec2;
use mindseye::{Backend, Device, Error, Scenario, Simulation};
use mindseye_shaders::DeviceExt;
use mindseye_types::{Purpose, Stream};
use plan::{Plan, between};
use rayon::prelude::*;
use std::path::Path;

const USUAL_PLANS: u64 = 12;
/// Plans with a rare event: an arch at a door whose first must go back, and a walker who is pressed into another's step.
const RARE_PLANS: [u64; 2] = [780, 861];
/// In metres.
const MAX_OVERLAP: f32 = 0.02;
const MAX_DEPTH_IN_WALL: f32 = 0.01;
/// People a second through each metre of a door. That is about half of what people manage.
const SLOW_FLOW: f64 = 1.0;
/// Two who meet need this much width to pass each other with ease.
const TWO_ABREAST: f64 = 1.0;

/// A plan with its people.
struct Case {
    plan: Plan,
    /// Those in each room, who all go to the other.
    people: [usize; 2],
    ticks_per_second: u32,
}

impl Case {
    fn draw(seed: u64) -> Self {
        let random = &mut Stream::new(seed, 0, 0, Purpose::Spawn);
        let all = between(random, 5_f64.ln(), 200_f64.ln()).exp().round() as usize;
        let oncoming = if random.below(3) == 0 { 1 + random.below(all / 2) } else { 0 };
        let people = [all - oncoming, oncoming];
        Self { plan: Plan::draw(random, people), people, ticks_per_second: 10 + random.below(21) as u32 }
    }

    /// The seconds for twice the longest walk, and for all to pass the narrowest door slowly. Opposed streams may
    /// also take turns person by person, and each turn has to clear what only one can use at a time.
    fn bound(&self) -> f32 {
        let Self { plan, people: [going, oncoming], .. } = self;
        let walking = 2.0 * plan.longest_way() / f64::from(SPEED);
        let queueing = (going + oncoming) as f64 / (SLOW_FLOW * plan.narrowest_door);
        let single_file = 2.0 + if plan.corridor_width < TWO_ABREAST { plan.corridor_length } else { 0.0 };
        let taking_turns = 2.0 * *oncoming as f64 * single_file / f64::from(SPEED);
        (walking + queueing + taking_turns) as f32
    }

    /// It runs beyond the bound, to tell the late from the stuck.
    fn toml(&self) -> String {
        let [first, second] = &self.plan.rooms;
        let [going, oncoming] = self.people;
        let mut spawns = format!(
            "{{ kind = 'person', count = {going}, region = '{}' }},\n{{ kind = 'exit', at = {:.3} }},\n",
            first.wkt, second.exit
        );
        if oncoming > 0 {
            spawns += &format!(
                "{{ kind = 'oncomer', count = {oncoming}, region = '{}' }},\n{{ kind = 'back_exit', at = {:.3} }},\n",
                second.wkt, first.exit
            );
        }
        let scene = Scene::new(&self.plan.wkt, &spawns);
        Scene { ticks_per_second: self.ticks_per_second, seconds: (2.0 * self.bound()).ceil(), ..scene }.toml()
    }

    fn run(&self, device: &Device, seed: u64) -> Result<Outcome, Error> {
        let scenario = Scenario::parse(&self.toml(), "plan.toml", &[])?;
        let mut tracks = record(Simulation::new(scenario, device, seed)?, device);
        tracks.retain(|track| track.has_mind);
        assert_eq!(tracks.len(), self.people[0] + self.people[1]);
        let places = tracks.iter().flat_map(|track| &track.places);
        let depths = places.map(|place| RADIUS - self.plan.clearance(place.as_dvec2()) as f32);
        Ok(Outcome {
            share_of_bound: last_exit(&tracks) / self.bound(),
            depth_in_wall: depths.fold(0.0, f32::max),
            overlap: deepest_overlap(&tracks),
        })
    }
}

/// The worst of a run.
#[derive(Debug)]
struct Outcome {
    share_of_bound: f32,
    depth_in_wall: f32,
    overlap: f32,
}

impl Outcome {
    fn is_good(&self) -> bool {
        self.share_of_bound <= 1.0 && self.depth_in_wall <= MAX_DEPTH_IN_WALL && self.overlap <= MAX_OVERLAP
    }
}

fn deepest_overlap(tracks: &[Track]) -> f32 {
    let ticks = tracks.iter().map(|track| track.places.len()).max().unwrap();
    let mut deepest: f32 = 0.0;
    for tick in 0..ticks {
        let mut places: Vec<Vec2> = tracks.iter().filter_map(|track| track.places.get(tick).copied()).collect();
        places.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
        for (index, place) in places.iter().enumerate() {
            for other in places[index + 1..].iter().take_while(|other| other.x - place.x < 2.0 * RADIUS) {
                deepest = deepest.max(2.0 * RADIUS - place.distance(*other));
            }
        }
    }
    deepest
}

/// Leaves a case's scenario in a file, and says how to run it.
fn describe_failure(seed: u64, outcome: &Result<Outcome, Error>) -> String {
    let case = Case::draw(seed);
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-plan-{seed}.toml"));
    std::fs::write(&path, case.toml()).unwrap();
    format!(
        "mindseye run {} --seed {seed}: {:?} people, a door of {:.2} m and a corridor of {:.2} m, at most {:.0} s: {outcome:?}",
        path.display(),
        case.people,
        case.plan.narrowest_door,
        case.plan.corridor_width,
        case.bound()
    )
}

#[test]
fn everyone_leaves_in_time_and_keeps_out_of_walls_and_others() {
    let plans =
        std::env::var("WALKING_PLANS").map_or(USUAL_PLANS, |text| text.parse().expect("WALKING_PLANS is a count"));
    assert!(plans > 0);
    let device = Device::new(Backend::Cpu).unwrap();
    let run = |seed: u64| (seed, Case::draw(seed).run(&device, seed));
    let seeds: Vec<u64> = (1..=plans).chain(RARE_PLANS.into_iter().filter(|seed| *seed > plans)).collect();
    let outcomes: Vec<_> = device.install(|| seeds.into_par_iter().with_max_len(1).map(run).collect());

    let failed = outcomes.iter().filter(|(_, outcome)| !outcome.as_ref().is_ok_and(Outcome::is_good));
    let failures: Vec<String> = failed.map(|(seed, outcome)| describe_failure(*seed, outcome)).collect();
    let worst = |measure: fn(&Outcome) -> f32| {
        outcomes.iter().filter_map(|(_, outcome)| outcome.as_ref().ok()).map(measure).fold(0.0, f32::max)
    };
    println!(
        "{} of {} plans failed. At worst, a run took {:.0}% of its bound, two bodies overlapped by {:.1} mm, and one was {:.1} mm in a wall.",
        failures.len(),
        outcomes.len(),
        100.0 * worst(|outcome| outcome.share_of_bound),
        1000.0 * worst(|outcome| outcome.overlap),
        1000.0 * worst(|outcome| outcome.depth_in_wall)
    );
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
